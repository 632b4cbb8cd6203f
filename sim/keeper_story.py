"""A simulated project like ClickHouse Keeper, on its schedule and with its noise.

Each night at 01:17 UTC one nightly runs: fault scenarios on three days of the week, else the no-fault ones.
"""
import itertools
import random
from datetime import datetime, timedelta

from .project import Pull, Values
from .world import Repo

FAULT_DAYS = (0, 2, 4)
BACKENDS = {"default": 1.0, "rocks": 0.8}
PR_SCENARIOS = ("prod-mix", "read-multi", "write-multi")
PR_MACHINE_SPEED = 1.12
RUN_SECONDS = 1200
# Standard deviations, in percent.
RPS_NOISE, P99_NOISE = 3, 5
COUNTERS = ("KeeperCommitsFailed", "KeeperSnapshotCreationsFailed", "KeeperSnapshotApplysFailed",
            "KeeperRequestRejectedDueToSoftMemoryLimitCount")
# Requests a second, the p99 in milliseconds, and peak memory in GB.
SCENARIOS = {"prod-mix": (5000, 600, 2.4), "read-multi": (170_000, 11, 1.1), "write-multi": (3200, 900, 12.9),
             "list-heavy": (42_000, 48, 1.6)}

VERBS = ("Simplify", "Tidy", "Speed up tests of", "Add tests for", "Log errors in", "Rename fields of", "Split up")
PARTS = ("the changelog reader", "session expiry", "the watch manager", "four-letter commands", "the Raft settings",
         "the request dispatcher", "ephemeral nodes", "the snapshot index", "feature flags", "the client handshake",
         "quota checks", "log compaction", "leader election")


class KeeperStory:
    def __init__(self, repo: Repo, first_day: datetime, seed: int = 1) -> None:
        self.repo = repo
        self.first_day = first_day
        self.day = -1  # Of the last nightly, from the first day.
        self.slowed: str | None = None  # The scenario that the branch has slowed down.
        self._random = random.Random(seed)
        titles = [f"{verb} {part}" for verb, part in itertools.product(VERBS, PARTS)]
        self._titles = itertools.cycle(self._random.sample(titles, len(titles)))

    def run_nightly(self) -> str:
        """Starts the next day. Returns the commit that its nightly measured."""
        self.day += 1
        midnight = self.first_day + timedelta(days=self.day)
        self.repo.project.now = midnight + timedelta(hours=1, minutes=17)
        kind = "fault" if self.day % 7 in FAULT_DAYS else "no-fault"
        commit = self.repo.nightly({f"{name}-{kind}[{backend}]": self._measure(name, kind, backend)
                                    for name in SCENARIOS for backend in BACKENDS})
        self.repo.project.now = midnight + timedelta(hours=9)
        return commit

    def merge_harmless_pulls(self) -> None:
        """A day's worth, each with a run of its branch."""
        for _ in range(self._random.randint(1, 3) if self.day % 7 < 5 else 1):
            pull = self.repo.project.open(next(self._titles), "src/Coordination/Server.cpp", self._random.randint(1, 3))
            self.repo.pr_run(pull, self._branch_run())
            self.repo.merge(pull, self._random.choice(("merge", "merge", "squash", "rebase")))

    def merge(self, title: str, path: str) -> Pull:
        return self.repo.merge(self.repo.project.open(title, path))

    def _branch_run(self) -> Values:
        runs = {name: self._measure(name, "no-fault", "default", PR_MACHINE_SPEED) for name in PR_SCENARIOS}
        return {f"{name}-no-fault[default]": {metric: run[metric] for metric in ("rps", "read_p99_ms", "write_p99_ms")
                                              if metric in run} for name, run in runs.items()}

    def _measure(self, name: str, kind: str, backend: str, speed: float = 1) -> dict[str, float]:
        def noisy(value: float, percent: float) -> float:
            return round(value * self._random.gauss(1, percent / 100), 3)

        rps, p99, memory = SCENARIOS[name]
        speed *= BACKENDS[backend] * (0.6 if kind == "fault" else 1)
        # Under faults or on RocksDB, other waits hide the lock.
        slowed = (name, kind, backend) == (self.slowed, "no-fault", "default")
        latency = "read_p99_ms" if name in ("read-multi", "list-heavy") else "write_p99_ms"
        metrics = {
            "rps": noisy(rps * speed * (0.75 if slowed else 1), RPS_NOISE),
            latency: noisy(p99 / speed * (1.5 if slowed else 1), P99_NOISE),
            "error_pct": noisy(0.2, 3) if kind == "fault" else 0,
            "peak_mem_gb": noisy(memory, 1),
            "KeeperApproximateDataSize": round(noisy(memory * 3e8, 0.3)),
            "StorageLockWait_us_per_s_avg": noisy(21_000 * (3.4 if slowed else 1), 5),
            "ChangelogFsync_us_per_s_avg": noisy(90_000, 5),
            "p95_cpu_cores": noisy(3.1, 3),
            "bench_duration_s": RUN_SECONDS,
            **dict.fromkeys(COUNTERS, 0)}
        metrics["ops"] = round(metrics["rps"] * RUN_SECONDS)
        return metrics
