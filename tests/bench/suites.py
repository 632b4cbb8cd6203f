"""Simulated suites of any width, and projects that have run them."""
import random
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Iterable, Iterator, Sequence

from sim.project import Pull, iso

from .history import BASES, COUNTERS, METRICS, MergedDays

HEADER = "commit\ttime\tpr\tscenario\tbackend\tmetric\tunit\tvalue\n"
KEEPER_SERIES = 1780
NIGHTS_TO_LEARN = 12  # From then on, the learned judge knows a series' noise.


@dataclass(frozen=True)
class Suite:
    rules: str
    series: Sequence[str]  # Cells of a table: scenario, backend, metric and unit.
    zeros: Sequence[str] = ()  # Further series, which are always zero.
    worse: float = 2  # The factor of a regression of its first series.


def keeper_suite() -> Suite:
    """1,780 series, of which the bands judge 100."""
    def named(metrics: list[str]) -> list[str]:
        return [f"{base}-no-fault\t{backend}\t{metric}\t"
                for metric in metrics for base in BASES for backend in ("default", "rocks")]

    return Suite("keeper", named(METRICS), named(COUNTERS), worse=0.5)


def timings(names: Iterable[object]) -> Suite:
    """Every series is judged, by its own history."""
    return Suite("generic", [f"case-{name}\t\ttime\tns" for name in names])


class Measured(MergedDays):
    """Each day ends with a nightly. A result is rows of a long table, which lack the HEADER."""

    def nightly(self, last: Pull, suite: Suite, regressed: int = 0) -> str:
        """`regressed` counts series from the suite's first."""
        ended = last.updated_at + timedelta(hours=6)
        return self._rows(f"{last.merge_commit}\t{iso(ended)}\t", suite, regressed, 0.5)

    def pr_run(self, pull: Pull, suite: Suite, regressed: int = 0, noise_pct: float = 0.5) -> str:
        return self._rows(f"{pull.head}\t{iso(pull.updated_at)}\t{pull.number}", suite, regressed, noise_pct)

    def import_results(self, results: Iterable[str]) -> None:
        path = self.world.folder / "results.tsv"
        with path.open("w") as table:
            table.write(HEADER)
            table.writelines(results)
        self.import_files(path)
        path.unlink()

    def expect_comments(self, count: int) -> None:
        """A figure means nothing unless the service did the work."""
        if len(self.world.hosted.comments) != count:
            raise RuntimeError(f"there are {len(self.world.hosted.comments)} comments, not {count}")

    def _rows(self, run: str, suite: Suite, regressed: int, noise_pct: float) -> str:
        # By the run alone, so that two projects which differ in their PR runs have the same nightlies.
        gauss = random.Random(run).gauss
        rows = [f"{run}\t{series}\t{gauss(1000, 10 * noise_pct) * (suite.worse if index < regressed else 1):.2f}\n"
                for index, series in enumerate(suite.series)]
        return "".join(rows + [f"{run}\t{series}\t0\n" for series in suite.zeros])


@contextmanager
def measured(folder: Path, pulls_by_day: Sequence[int], commented_days: int, rules: str) -> Iterator[Measured]:
    project = Measured(folder, pulls_by_day, commented_days, rules)
    try:
        yield project
    finally:
        project.world.close()
