"""What a run of the whole suite on every PR costs: in edits, and in CPU time against a project without PR runs."""
import itertools
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from sim.service import wait_for

from .process import cpu_of, cpu_of_restart, is_idle, renders, settle
from .report import cpu_ratio, figure
from .size import Size
from .suites import HEADER, KEEPER_SERIES, NIGHTS_TO_LEARN, Measured, Suite, keeper_suite, measured, timings

SUITES = [keeper_suite(), timings(range(KEEPER_SERIES))]
MOST_WITH_RUNS = 4
# With 20 series of throughput, about half the PRs then have one near the edge of its band.
HOVERING_NOISE_PCT = 2.5
NIGHTS_TO_CONFIRM = 3
PAUSE_AFTER_RUN_SECONDS = 0.03


def _against_no_runs(name: str, suite: Suite, without: list[float], with_runs: list[float]) -> bool:
    return cpu_ratio(f"{name}, {suite.rules} rules", MOST_WITH_RUNS, ("with a run of each PR", with_runs),
                     ("without PR runs", without))


def measure_edits(folder: Path, size: Size) -> bool:
    """A week as it happens: the service acts on each run before the next one comes."""
    suite = keeper_suite()
    with measured(folder, [1], 0, suite.rules) as project:
        world = project.world
        project.import_results([project.nightly(project.pulls[-1], suite)])
        world.service.start()
        for _ in range(size.week_days):
            for _ in range(size.pulls_a_day):
                pull = world.merge()
                world.upload(HEADER + project.pr_run(pull, suite, noise_pct=HOVERING_NOISE_PCT))
                wait_for(lambda: is_idle(world.service, PAUSE_AFTER_RUN_SECONDS), "the service to act on a run")
            settle(world)
            world.upload(HEADER + project.nightly(pull, suite))
            settle(world)
            world.project.advance(hours=22)
        comments = size.week_days * size.pulls_a_day
        project.expect_comments(comments)
        edits = len(world.github.seen("^PATCH "))
        flagged = len(world.get("pulls?verdict=watch&per_page=1000")["pulls"])
    return figure("Edits in a week with a noisy run of each PR", f"{edits / comments:.2f} for each comment", "under 1",
                  edits < comments, [f"{edits:,} edits of {comments} comments; {flagged} PRs end as a watch"])


class Week:
    """A service at rest with one week stored, and what each thing has cost it."""

    def __init__(self, project: Measured, suite: Suite, has_runs: bool) -> None:
        self.project, self.world, self.suite = project, project.world, suite
        pulls = project.pulls[1:]
        project.import_results(itertools.chain((project.nightly(day[-1], suite) for day in project.days),
                                               (project.pr_run(pull, suite) for pull in pulls if has_runs)))
        self.world.service.start()
        settle(self.world)
        project.expect_comments(len(pulls))
        self.restarts: list[float] = []
        self.ranges: list[float] = []
        self.runs: list[float] = []
        self.rendered = 0

    def restart_and_report(self) -> None:
        self.restarts.append(cpu_of_restart(self.world))
        self.rendered += renders(self.world.service)
        self.ranges.append(cpu_of(self.world, partial(self.world.get, self.project.whole_range())))

    def run_one_more(self) -> None:
        pull = self.world.project.open()
        pull.updated_at = self.project.pulls[-1].updated_at
        table = HEADER + self.project.pr_run(pull, self.suite)
        self.runs.append(cpu_of(self.world, partial(self.world.upload, table)))


def _measure_week(folder: Path, size: Size, suite: Suite) -> bool:
    days = [1] + [size.pulls_a_day] * size.week_days
    with ExitStack() as stack:
        bare, full = (Week(stack.enter_context(measured(folder / str(runs), days, size.week_days, suite.rules)), suite,
                           runs) for runs in (False, True))
        for step in (Week.restart_and_report, Week.run_one_more):
            for week in (bare, full) * size.turns:
                step(week)
    rendered = bare.rendered + full.rendered
    return all([_against_no_runs("A range report of the week", suite, bare.ranges, full.ranges),
                _against_no_runs("A restart", suite, bare.restarts, full.restarts),
                _against_no_runs("One more PR run", suite, bare.runs, full.runs),
                figure(f"Texts rendered in restarts, {suite.rules} rules", f"{rendered:,}", "none", rendered == 0, [])])


def measure_week(folder: Path, size: Size) -> bool:
    return all([_measure_week(folder / suite.rules, size, suite) for suite in SUITES])


def _cpu_for_each_suspect(folder: Path, size: Size, suite: Suite, has_runs: bool) -> float:
    """One series regresses in a window of many PRs. Where they have runs, that of the first shows it too."""
    days = [1] * NIGHTS_TO_LEARN + [size.suspects] + [1] * (NIGHTS_TO_CONFIRM - 1)
    with measured(folder, days, NIGHTS_TO_CONFIRM, suite.rules) as project:
        world, window = project.world, project.days[NIGHTS_TO_LEARN]
        project.import_results(itertools.chain(
            (project.nightly(day[-1], suite) for day in project.days[:NIGHTS_TO_LEARN]),
            (project.pr_run(pull, suite, regressed=int(pull is window[0])) for pull in window if has_runs)))
        world.service.start()
        settle(world)
        nightlies = "".join(project.nightly(day[-1], suite, regressed=1) for day in project.days[NIGHTS_TO_LEARN:])
        seconds = cpu_of(world, partial(world.upload, HEADER + nightlies))
        if not all(world.comments(pull) for pull in window):
            raise RuntimeError("some PRs of the window have no comment")
        if world.get(f"pulls/{window[-1].number}")["verdict"] != "regression":
            raise RuntimeError("the regression was not found")
    return seconds / len(window)


def measure_suspects(folder: Path, size: Size) -> bool:
    return all([_against_no_runs(f"Each comment of a regression among {size.suspects} PRs", suite,
                                 *([_cpu_for_each_suspect(folder / f"{suite.rules}-{runs}", size, suite, runs)]
                                   for runs in (False, True))) for suite in SUITES])
