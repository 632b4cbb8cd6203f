"""Measures a command and the service on simulated histories. Exits with 1 if a target is missed."""
import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Callable

from sim.service import BINARY

from . import growth, pr_runs
from .commands import measure_commands
from .job import measure_job
from .size import QUICK, Size
from .ten_years import measure_ten_years

Part = Callable[[Path, Size], bool]

LOAD: dict[str, Part] = {
    "edits": pr_runs.measure_edits, "week": pr_runs.measure_week, "suspects": pr_runs.measure_suspects,
    "series": growth.measure_series, "names": growth.measure_names, "window": growth.measure_window}
PARTS: dict[str, Part] = {"commands": measure_commands, "job": measure_job, "service": measure_ten_years, **LOAD}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests.bench", description=__doc__,
                                     epilog="The variable NIGHTJAR names another binary than build/nightjar.")
    parser.add_argument("--quick", action="store_true", help="a few days, to see that it runs; misses are no error")
    parser.add_argument("--only", nargs="+", choices=[*PARTS, "load"], default=list(PARTS), metavar="PART",
                        help=f"any of {', '.join(PARTS)}; load stands for the last {len(LOAD)}")
    options = parser.parse_args()
    quick = options.quick
    print(f"{BINARY} on {len(os.sched_getaffinity(0))} cores{'; the quick size measures nothing' * quick}")
    held = []
    for name, measure in PARTS.items():
        if name in options.only or (name in LOAD and "load" in options.only):
            # Beside the binary, since the usual temporary folder may be in memory, where a commit costs nothing.
            with tempfile.TemporaryDirectory(prefix="bench-", dir=BINARY.parent) as folder:
                held.append(measure(Path(folder), QUICK if quick else Size()))
    return 0 if all(held) or quick else 1


if __name__ == "__main__":
    sys.exit(main())
