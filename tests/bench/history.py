"""A simulated history of Keeper's size: each day 30 merged PRs, a run of each, and a nightly of 1,780 values."""
import itertools
import random
import subprocess
from datetime import datetime, timedelta
from pathlib import Path
from typing import Sequence

from sim.github_repo import HostedRepo
from sim.loopback import Json, Reply, Request
from sim.project import START, Project, Pull, iso
from sim.world import World

PULLS_A_DAY = 30
# Runs of the whole suite for ten years of PRs would be 195 million values, so older PRs have small ones.
DAYS_OF_WHOLE_RUNS = 30
BASES = "prod-mix read write read-multi write-multi list-heavy churn large-payload single-hot-get multi-large".split()
METRICS = ["rps", "read_p99_ms", "write_p99_ms", "peak_mem_gb", *(f"deeper_{i}_avg" for i in range(80))]
COUNTERS = ["error_pct", "CommitsFailed_max", "SnapshotCreationsFailed_max", "SnapshotApplysFailed_max",
            "RejectedSoftMemLimit_max"]
NIGHTLY_HEADER = "\t".join(["run", "scenario", "backend", "commit_sha", "run_ended", *METRICS, *COUNTERS]) + "\n"
PR_RUN_HEADER = "branch\tscenario\tsha8\trun_ended\trps\tread_p99\twrite_p99\terror_pct\n"


class LongListRepo(HostedRepo):
    """Lists a fixed set of PRs, without describing them all anew for each page."""

    listed: list[Json] = []

    def route(self, request: Request, path: str, login: str) -> Reply:
        return Reply(200, self.listed) if path == "/pulls" else super().route(request, path, login)


class MergedDays:
    """A project that has merged so many PRs on each day, and the service for it, which is not started.

    The days end at the same time whatever their number. PRs of the last `commented_days` get comments.
    """

    def __init__(self, folder: Path, pulls_by_day: Sequence[int], commented_days: int, rules: str = "keeper") -> None:
        self.world = World(folder, config={"poll_seconds": 3600}, git_over_http=True,
                           repo={"comment_since": START - timedelta(days=commented_days), "rules": rules})
        self.project: Project = self.world.project
        self.began = START - timedelta(days=len(pulls_by_day))
        self.pulls = self._merge_all([self.began + timedelta(days=day, minutes=30 * turn / count)
                                      for day, count in enumerate(pulls_by_day) for turn in range(1, count + 1)])
        remaining = iter(self.pulls)
        self.days = [list(itertools.islice(remaining, count)) for count in pulls_by_day]
        hosted = LongListRepo(self.project, self.world.github.url)
        hosted.listed = [hosted.describe_pull(pull) for pull in reversed(self.pulls)]
        self.world.hosted = self.world.github.repos[hosted.name] = hosted

    def whole_range(self) -> str:
        return f"range?from={self.began:%F}&to={self.project.now:%F}"

    def import_files(self, *files: Path) -> None:
        """With the PRs, as a new user would."""
        service = self.world.service
        done = subprocess.run(service.command("backfill", *files), env=service.environment(), capture_output=True)
        if done.returncode != 0:
            raise RuntimeError(f"the backfill failed: {done.stderr[-500:]!r}")

    def _merge_all(self, times: list[datetime]) -> list[Pull]:
        """By git fast-import, since a file for each of 100,000 commits would take minutes."""
        project, first = self.project, self.project.next_number
        root, git = project.tip(), ["git", "-C", str(project.path)]
        script = "".join(
            f"commit refs/heads/{project.branch}\n"
            f"committer Simulation <simulation@example.invalid> {time.timestamp():.0f} +0000\n"
            f"data <<END\nChange {first + index} (#{first + index})\nEND\n" + ("" if index else f"from {root}\n")
            for index, time in enumerate(times))
        subprocess.run([*git, "fast-import", "--quiet"], input=script, text=True, check=True)
        commits = subprocess.check_output([*git, "rev-list", "--reverse", f"{root}..HEAD"], text=True).split()
        project.git.files[commits[-1]] = project.git.files[root]
        project.next_number += len(times)
        return [Pull(first + index, f"Change {first + index}", project.branch, f"change-{first + index}", commit[::-1],
                     [{}], times[index], times[index], commit) for index, commit in enumerate(commits)]


class History(MergedDays):
    """With results in the wide tables that Keeper writes."""

    def __init__(self, folder: Path, days: int, commented_days: int) -> None:
        super().__init__(folder, [PULLS_A_DAY] * days, commented_days)
        self._random = random.Random(1)
        self._cells = [f"{self._random.gauss(1000, 15):.2f}" for _ in range(5000)]

    def backfill(self) -> None:
        recent = DAYS_OF_WHOLE_RUNS * PULLS_A_DAY
        files = [self.write_nightlies("first"), self.world.folder / "whole-pr-runs.tsv"]
        files[-1].write_text(self.whole_pr_runs(self.pulls[-recent:]))
        if older := self.pulls[:-recent]:
            files.append(self.world.folder / "small-pr-runs.tsv")
            files[-1].write_text(self.small_pr_runs(older))
        self.import_files(*files)

    def write_nightlies(self, run: str) -> Path:
        path = self.world.folder / f"nightlies-{run}.tsv"
        with path.open("w") as table:
            table.write(NIGHTLY_HEADER)
            table.writelines(self.nightly_rows(pull, run) for *_, pull in self.days)
        return path

    def nightly_rows(self, last: Pull, run: str) -> str:
        ended = last.updated_at + timedelta(hours=6)
        kind = "fault" if ended.weekday() in (0, 2, 4) else "no-fault"
        return "".join("\t".join([f"{run}-{ended:%F}", f"{base}-{kind}", backend, str(last.merge_commit), iso(ended),
                                  *self._random.choices(self._cells, k=len(METRICS)), *"0" * len(COUNTERS)]) + "\n"
                       for base in BASES for backend in ("default", "rocks"))

    def small_pr_runs(self, pulls: list[Pull]) -> str:
        """Of 12 values each."""
        return PR_RUN_HEADER + "".join(
            "\t".join([pull.branch, f"{base}-no-fault[default]", pull.head[:8],
                       iso(pull.updated_at - timedelta(minutes=5)), *self._random.choices(self._cells, k=3), "0"])
            + "\n" for pull in pulls for base in BASES[:3])

    def whole_pr_runs(self, pulls: list[Pull]) -> str:
        return "pr\t" + NIGHTLY_HEADER + "".join(
            f"{pull.number}\t{row.replace(str(pull.merge_commit), pull.head)}\n"
            for pull in pulls for row in self.nightly_rows(pull, "pr").splitlines())
