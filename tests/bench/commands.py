"""Times `nightjar verdict --summary`, beside a floor: git listing the commits and awk reading every cell."""
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from sim.project import iso
from sim.service import BINARY

from .history import History
from .report import figure, tails
from .size import Size

FLOOR = "git -C *.git rev-list --parents HEAD && awk '{for (i = 1; i <= NF; i++) s += $i} END {print s}' *.tsv"


@dataclass
class Sample:
    seconds: float
    peak_mb: float
    stats: str


def _write_files(folder: Path, days: int) -> list[str | Path]:
    """Returns the command that judges them, less the rules' name."""
    history = History(folder, days, commented_days=0)
    history.world.close()
    (folder / "pr-runs.tsv").write_text(history.small_pr_runs(history.pulls))
    (folder / "prs.tsv").write_text("pr\ttitle\tmergedAt\tmergeCommit\tbase\theadRefName\theadRefOid\n" + "".join(
        f"{pull.number}\t{pull.title}\t{iso(pull.updated_at)}\t{pull.merge_commit}\t{pull.base}\t{pull.branch}\t"
        f"{pull.head}\n" for pull in history.pulls))
    return [BINARY, "verdict", "--summary", "--stats", "--format", "json", "--git", history.project.path, "--results",
            history.write_nightlies("first"), "--pr-results", "pr-runs.tsv", "--prs", "prs.tsv", "--rules"]


def _run(command: list[str | Path], folder: Path) -> Sample:
    with (folder / "out").open("w") as out:
        began = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=out, stderr=subprocess.PIPE, text=True) as process:
            stats = "".join(process.stderr or [])
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    if status != 0:
        raise RuntimeError(f"{command[0]} failed: {stats}")
    return Sample(seconds, usage.ru_maxrss / 1024, stats)


def measure_commands(folder: Path, size: Size) -> bool:
    days, runs = size.command_days, size.command_runs
    year, decade = folder / "year", folder / "decade"
    short, long = _write_files(year, days), _write_files(decade, days * 10)
    commands: dict[str, tuple[list[str | Path], Path]] = {
        "floor": (["sh", "-c", FLOOR], year), "a year": ([*short, "keeper"], year),
        "generic rules": ([*short, "generic"], year), "ten years": ([*long, "keeper"], decade)}
    rounds = [{name: _run(*command) for name, command in commands.items()} for _ in range(runs)]
    seconds = {name: [samples[name].seconds for samples in rounds] for name in commands}

    def against(name: str, base: str, most: int) -> bool:
        ratio = median(seconds[name]) / median(seconds[base])
        return figure(f"verdict --summary, {name}", f"{ratio:.2f} times {base}", f"at most {most}", ratio <= most,
                      [f"{base}: {tails(seconds[base])}", f"{name}: {tails(seconds[name])}",
                       *(f"    {line}" for line in rounds[-1][name].stats.splitlines())])

    peak = max(samples["ten years"].peak_mb for samples in rounds)
    return all([against("a year", "floor", 3), against("generic rules", "a year", 2),
                against("ten years", "a year", 12),
                figure("verdict --summary, ten years' peak memory", f"{peak:.0f} MB", "at most 600", peak <= 600, [])])
