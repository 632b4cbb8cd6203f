"""Times a night's `nightjar ci` with a year stored, beside `nightjar verdict --summary` on the same data."""
import os
import subprocess
from pathlib import Path
from statistics import median

from sim.project import iso
from sim.service import BINARY

from .history import NIGHTLY_HEADER, PULLS_A_DAY, History, LongListRepo
from .report import cpu_ratio, tails
from .size import Size


def _cpu_seconds(command: list[str | Path], folder: Path, env: dict[str, str]) -> float:
    """With those of its children, such as git on both ends of a push."""
    with (folder.parent / "out").open("w+") as out:
        with subprocess.Popen(command, cwd=folder, env={**os.environ, **env}, stdout=out, stderr=out) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            out.seek(0)
            raise RuntimeError(f"{command[1]} failed: {out.read()[-500:]}")
    return float(usage.ru_utime + usage.ru_stime)


def measure_job(folder: Path, size: Size) -> bool:
    history = History(folder, size.command_days, commented_days=0)
    project, github, hosted = history.project, history.world.github, history.world.hosted
    assert isinstance(hosted, LongListRepo)
    nightlies = history.write_nightlies("first")
    env = {"GITHUB_REPOSITORY": project.name, "GITHUB_API_URL": github.api_url, "GITHUB_SERVER_URL": github.url,
           "GITHUB_TOKEN": github.issue_job_token(pull_requests="write", issues="write"), "GITHUB_RUN_ID": "1",
           "GITHUB_EVENT_NAME": "schedule", "GITHUB_REF": f"refs/heads/{project.branch}"}
    # The jobs follow every PR of the year. The clean ones get no comment, or the first job would have 11,000 to post.
    # The year arrives a moment before the timed jobs, and must not count as still arriving.
    job: list[str | Path] = [BINARY, "ci", "--comment-on", "regression", "--comment-since", iso(history.began),
                             "--settle-seconds", "0"]
    ask: list[str | Path] = [BINARY, "verdict", "--summary", "--format", "json"]

    def fresh_clone(name: str) -> Path:
        subprocess.run(["git", "clone", "-q", project.path.as_uri(), folder / name], check=True)
        return folder / name

    jobs, from_branch, from_table = [], [], []
    try:
        _cpu_seconds([*job, nightlies], fresh_clone("first"), env)
        for night in range(size.command_runs):
            project.advance(days=1)
            pulls = [project.merge() for _ in range(PULLS_A_DAY)]
            hosted.listed[:0] = [hosted.describe_pull(pull) for pull in reversed(pulls)]
            rows = history.nightly_rows(pulls[-1], "first")
            (folder / "tonight.tsv").write_text(NIGHTLY_HEADER + rows)
            with nightlies.open("a") as table:
                table.write(rows)
            clone = fresh_clone(f"night-{night}")
            jobs.append(_cpu_seconds([*job, folder / "tonight.tsv"], clone, env))
            from_branch.append(_cpu_seconds(ask, clone, {}))
            from_table.append(_cpu_seconds([*ask, "--results", nightlies], clone, {}))
    finally:
        history.world.close()
    holds = cpu_ratio("A job", 3, ("the job", jobs), ("of verdict --summary on its branch", from_branch))
    print(f"    {median(jobs) / median(from_table):.2f} times that of the same on one table: {tails(from_table)}")
    return holds
