"""A simulated history of Keeper's size: each day 30 merged PRs and a nightly of 1,780 values."""
import random
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

from sim.github_repo import HostedRepo
from sim.loopback import Json, Reply, Request
from sim.project import START, Project, Pull, iso
from sim.world import World

PULLS_A_DAY = 30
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


class History:
    """`days` that end at the same time whatever their number. PRs of the last `commented_days` get comments."""

    def __init__(self, folder: Path, days: int, commented_days: int) -> None:
        self.world = World(folder, config={"poll_seconds": 3600}, git_over_http=True,
                           repo={"comment_since": START - timedelta(days=commented_days)})
        self.project: Project = self.world.project
        self.began = START - timedelta(days=days)
        self._random = random.Random(1)
        self._cells = [f"{self._random.gauss(1000, 15):.2f}" for _ in range(5000)]
        self.pulls = self._merge_all(days)
        hosted = LongListRepo(self.project, self.world.github.url)
        hosted.listed = [hosted.describe_pull(pull) for pull in reversed(self.pulls)]
        self.world.hosted = self.world.github.repos[hosted.name] = hosted

    def backfill(self, whole_pr_runs: bool = False) -> None:
        """Imports it all, as a new user would."""
        pr_runs = self.world.folder / "pr-runs.tsv"
        pr_runs.write_text(self._whole_pr_runs() if whole_pr_runs else self.pr_runs(self.pulls[9::10]))
        service = self.world.service
        subprocess.run(service.command("backfill", self.write_nightlies("first"), pr_runs), env=service.environment(),
                       check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def write_nightlies(self, run: str) -> Path:
        path = self.world.folder / f"nightlies-{run}.tsv"
        with path.open("w") as table:
            table.write(NIGHTLY_HEADER)
            table.writelines(self.nightly_rows(pull, run) for pull in self.pulls[PULLS_A_DAY - 1::PULLS_A_DAY])
        return path

    def nightly_rows(self, last: Pull, run: str) -> str:
        ended = last.updated_at + timedelta(hours=6)
        kind = "fault" if ended.weekday() in (0, 2, 4) else "no-fault"
        return "".join("\t".join([f"{run}-{ended:%F}", f"{base}-{kind}", backend, str(last.merge_commit), iso(ended),
                                  *self._random.choices(self._cells, k=len(METRICS)), *"0" * len(COUNTERS)]) + "\n"
                       for base in BASES for backend in ("default", "rocks"))

    def pr_runs(self, pulls: list[Pull]) -> str:
        return PR_RUN_HEADER + "".join(
            "\t".join([pull.branch, f"{base}-no-fault[default]", pull.head[:8],
                       iso(pull.updated_at - timedelta(minutes=5)), *self._random.choices(self._cells, k=3), "0"])
            + "\n" for pull in pulls for base in BASES[:3])

    def _whole_pr_runs(self) -> str:
        return "pr\t" + NIGHTLY_HEADER + "".join(
            f"{pull.number}\t{row.replace(str(pull.merge_commit), pull.head)}\n"
            for pull in self.pulls for row in self.nightly_rows(pull, "pr").splitlines())

    def _merge_all(self, days: int) -> list[Pull]:
        """By git fast-import, since a file for each of 100,000 commits would take minutes."""
        def merged_at(index: int) -> datetime:
            return self.began + timedelta(days=index // PULLS_A_DAY, minutes=1 + index % PULLS_A_DAY)

        project, first, count = self.project, self.project.next_number, days * PULLS_A_DAY
        root, git = project.tip(), ["git", "-C", str(project.path)]
        script = "".join(
            f"commit refs/heads/{project.branch}\n"
            f"committer Simulation <simulation@example.invalid> {merged_at(index).timestamp():.0f} +0000\n"
            f"data <<END\nChange {first + index} (#{first + index})\nEND\n" + ("" if index else f"from {root}\n")
            for index in range(count))
        subprocess.run([*git, "fast-import", "--quiet"], input=script, text=True, check=True)
        commits = subprocess.check_output([*git, "rev-list", "--reverse", f"{root}..HEAD"], text=True).split()
        project.git.files[commits[-1]] = project.git.files[root]
        project.next_number += count
        return [Pull(first + index, f"Change {first + index}", project.branch, f"change-{first + index}", commit[::-1],
                     [{}], merged_at(index), merged_at(index), commit) for index, commit in enumerate(commits)]
