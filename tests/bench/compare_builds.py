"""Runs the same 50 fresh jobs with NIGHTJAR_PERF_METRICS off and on. Exits with 1 if more than the events differs."""
import argparse
import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from sim.loopback import Json

from .history import History

ROOT = Path(__file__).parents[2]
JOBS = 50


@dataclass
class Run:
    cpu_seconds: float
    events: list[Json]
    event_bytes: int
    calls: dict[str, int]  # By stage.
    forge_calls: list[tuple[str, str, bytes]]
    digest: str


def build(folder: Path, option: str) -> Path:
    subprocess.run(["cmake", "-S", ROOT, "-B", folder, f"-DNIGHTJAR_PERF_METRICS={option}"], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "nightjar", "run_jobs", "--parallel",
                    str(len(os.sched_getaffinity(0)))], check=True)
    return folder


class Jobs:
    """A store whose last 50 PRs await their comments."""

    def __init__(self, history: History, binary: Path) -> None:
        self.world = history.world
        self.world.config["comment_since"] = history.pulls[-JOBS].merged_at
        service = self.world.service
        nightlies = history.write_nightlies("first")
        # Without these, the last verdicts would not be final.
        for _ in range(2):
            history.project.advance(days=1)
            later = history.project.open()
            later.merge_commit = history.project.push("A later commit")
            with nightlies.open("a") as table:
                table.write(history.nightly_rows(later, "later"))
        subprocess.run([binary, *service.command("backfill", nightlies)[1:]], env=service.environment(), check=True,
                       capture_output=True)
        self.now = int(time.time())
        # A start records when the service first saw the repository. Without this one, each run would store its own.
        subprocess.run([binary.with_name("run_jobs"), service.config_path], env=service.environment(), check=True)
        self.data = service.folder / "data"
        self.fresh = self.data.rename(service.folder / "fresh")

    def run(self, folder: Path) -> Run:
        shutil.rmtree(self.data, ignore_errors=True)
        shutil.copytree(self.fresh, self.data)
        self.world.hosted.comments.clear()
        service, earlier = self.world.service, len(self.world.github.seen("/api/"))
        # Its own use alone: the stand-in for GitHub starts children too.
        with tempfile.TemporaryFile() as log, subprocess.Popen(
                [folder / "run_jobs", service.config_path, str(self.now)], env=service.environment(),
                stdout=subprocess.PIPE, stderr=log, text=True) as process:
            _, status, usage = os.wait4(process.pid, 0)
            calls = {stage: int(count) for stage, count in map(str.split, process.stdout or [])}
            log.seek(0)
            lines = log.readlines()
        if status != 0 or len(self.world.hosted.comments) != JOBS:
            raise RuntimeError(f"{len(self.world.hosted.comments)} jobs were done: {b''.join(lines[-10:]).decode()}")
        events = [line for line in lines if b'"event":"perf.' in line]
        return Run(usage.ru_utime + usage.ru_stime, [json.loads(line) for line in events], sum(map(len, events)), calls,
                   [(call.method, call.target, call.body) for call in self.world.github.seen("/api/")[earlier:]],
                   self._digest())

    def _digest(self) -> str:
        """Of every row. The forge numbers comments anew in each run, so a comment's place stands for its id."""
        with closing(sqlite3.connect(next(self.data.glob("*.db")))) as store:
            store.execute("UPDATE posts SET remote_id = remote_id - ? WHERE remote_id > 0",
                          [min(self.world.hosted.comments) - 1])
            return hashlib.sha256("".join(store.iterdump()).encode()).hexdigest()[:16]


def measure(off: Path, on: Path, runs: int) -> dict[str, list[Run]]:
    with tempfile.TemporaryDirectory() as folder:
        history = History(Path(folder), days=14, commented_days=0)
        try:
            jobs = Jobs(history, off / "nightjar")
            pairs = [(jobs.run(off), jobs.run(on)) for _ in range(runs)]
        finally:
            history.world.close()
    return {"off": [pair[0] for pair in pairs], "on": [pair[1] for pair in pairs]}


def report(builds: dict[str, list[Run]]) -> bool:
    print(f"{JOBS} fresh jobs on a simulated history, {len(builds['on'])} alternating runs of each build")
    print("build  CPU ms: median  range        event rows  event bytes  store calls  forge calls  store digest")
    cpu = {name: sorted(run.cpu_seconds * 1000 for run in runs) for name, runs in builds.items()}
    for name, (run, *_) in builds.items():
        print(f"{name:<7}{median(cpu[name]):>14.1f}  {f'{cpu[name][0]:.1f}-{cpu[name][-1]:.1f}':<13}"
              f"{len(run.events):>10}{run.event_bytes:>13}{run.calls['store']:>13}{len(run.forge_calls):>13}"
              f"  {run.digest}")
    print(f"The events cost {(median(cpu['on']) / median(cpu['off']) - 1) * 100:+.1f} % of CPU (aim: under 3 %).")
    first = builds["off"][0]
    differing = [name for name in ("calls", "forge_calls", "digest")
                 if any(getattr(run, name) != getattr(first, name) for runs in builds.values() for run in runs)]
    print(f"The runs DIFFER in: {', '.join(differing)}." if differing else "Counts and digests match in every run.")
    if first.events or not builds["on"][0].events:
        print("The builds are not one without the option and one with it.")
        return False
    return not differing


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests.bench.compare_builds", description=__doc__)
    parser.add_argument("--built", nargs=2, type=Path, metavar=("OFF", "ON"), help="build folders to use as they are")
    parser.add_argument("--runs", type=int, default=31, help="of each build; at least 3")
    options = parser.parse_args()
    if options.runs < 3:
        parser.error("--runs must be at least 3")
    off, on = options.built or (build(ROOT / "build", "OFF"), build(ROOT / "build-perf", "ON"))
    return 0 if report(measure(off, on, options.runs)) else 1


if __name__ == "__main__":
    sys.exit(main())
