"""How costs grow with ten times the series, the nights, or the PRs of one window."""
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from .process import cpu_of, cpu_of_restart, settle
from .report import cpu_ratio, figure
from .size import Size
from .suites import HEADER, NIGHTS_TO_LEARN, Measured, Suite, measured, timings

NAMES_A_NIGHT = 1000


def _bytes_of(project: Measured, path: str) -> int:
    reply = project.world.api("GET", path)
    reply.expect_success()
    return len(reply.body)


def _start(project: Measured) -> float:
    project.world.service.start()
    return settle(project.world)


def measure_series(folder: Path, size: Size) -> bool:
    """Three nightlies of a day's PRs each. In the second, one series in a hundred regresses."""
    counts, nights = (size.series, 10 * size.series), 3
    days = [1] * NIGHTS_TO_LEARN + [size.pulls_a_day] * nights
    suites = [timings(range(count)) for count in counts]
    seconds = [0.0, 0.0]
    with ExitStack() as stack:
        projects = [stack.enter_context(measured(folder / str(count), days, nights, "generic")) for count in counts]
        for project, suite in zip(projects, suites):
            project.import_results(project.nightly(day[-1], suite) for day in project.days[:NIGHTS_TO_LEARN])
            _start(project)
        for night in range(nights):
            for side, (project, suite) in enumerate(zip(projects, suites)):
                last = project.days[NIGHTS_TO_LEARN + night][-1]
                table = HEADER + project.nightly(last, suite, regressed=len(suite.series) // 100 if night else 0)
                seconds[side] += cpu_of(project.world, partial(project.world.upload, table)) / nights
        comments = [len(project.world.hosted.comments) for project in projects]
    if min(comments) < size.pulls_a_day:
        raise RuntimeError(f"only {min(comments)} comments were posted")
    small, large = ((f"with {count:,} series and {posted} comments in all", [spent])
                    for count, posted, spent in zip(counts, comments, seconds))
    return cpu_ratio(f"A nightly of {counts[1]:,} series, from upload to its last comment", 12, large, small)


def _names_of(night: int) -> Suite:
    return timings(name if name % 4 else f"{name}-{night}" for name in range(NAMES_A_NIGHT))


def measure_names(folder: Path, size: Size) -> bool:
    """One PR a night, and a quarter of each night's series have new names."""
    counts = size.nights, 10 * size.nights
    with ExitStack() as stack:
        projects = [stack.enter_context(measured(folder / str(count), [1] * count, count, "generic"))
                    for count in counts]
        for project in projects:
            project.import_results(project.nightly(pull, _names_of(night)) for night, pull in enumerate(project.pulls))
        first_starts = [[_start(project)] for project in projects]
        restarts: list[list[float]] = [[], []]
        for project, seconds in [*zip(projects, restarts)] * size.turns:
            seconds.append(cpu_of_restart(project.world))
        comments = [len(project.world.hosted.comments) for project in projects]
        small, large = (_bytes_of(project, f"pulls/{project.pulls[size.nights // 3].number}") for project in projects)
    if comments[1] < counts[1] / 2:
        raise RuntimeError(f"only {comments[1]} comments were posted")

    def against(name: str, seconds: list[list[float]]) -> bool:
        return cpu_ratio(f"{name}, with {counts[1]} nights of changing names", 15,
                         (f"with {counts[1]} nights", seconds[1]), (f"with {counts[0]} nights", seconds[0]))

    return all([against("Judging and commenting on every PR", first_starts), against("A restart", restarts),
                figure(f"An old PR's reply, with {counts[1]} nights of changing names",
                       f"{large / small:.2f} times its size with {counts[0]}", "at most 2", large <= 2 * small,
                       [f"{small:,} and {large:,} bytes"])])


def measure_window(folder: Path, size: Size) -> bool:
    """One series regresses in a window of many PRs, none of which has a comment."""
    counts, suite, before = (size.window, 10 * size.window), timings(range(20)), [1] * NIGHTS_TO_LEARN
    with ExitStack() as stack:
        projects = [stack.enter_context(measured(folder / str(count), [*before, count, 1, 1], 0, "generic"))
                    for count in counts]
        for project in projects:
            project.import_results(project.nightly(day[-1], suite, regressed=int(night >= NIGHTS_TO_LEARN))
                                   for night, day in enumerate(project.days))
            _start(project)
        paths = [f"{project.whole_range()}&compact=true" for project in projects]
        sizes = [_bytes_of(project, path) for project, path in zip(projects, paths)]
        seconds: list[list[float]] = [[], []]
        for project, path, spent in [*zip(projects, paths, seconds)] * size.turns:
            spent.append(cpu_of(project.world, partial(_bytes_of, project, path)))
    name = f"A compact range with {counts[1]:,} PRs in one window"
    return all([cpu_ratio(name, 12, (f"with {counts[1]:,}", seconds[1]), (f"with {counts[0]}", seconds[0])),
                figure(name, f"{sizes[1] / sizes[0]:.2f} times its size with {counts[0]}", "at most 12",
                       sizes[1] <= 12 * sizes[0], [f"{sizes[0]:,} and {sizes[1]:,} bytes"])])
