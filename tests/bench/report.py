"""Prints a figure, with its tails and its breakdown beneath."""
import math
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median
from typing import Iterator

from sim.service import Service

Stages = dict[str, tuple[float, int]]  # Seconds and calls.


def stage_totals(service: Service) -> Stages:
    status = service.request("GET", "/api/v1/status").expect_success()
    return {stage["stage"]: (stage["seconds"], stage["calls"]) for stage in status["stages"]}


@contextmanager
def adding_stages(service: Service, spent: Stages) -> Iterator[None]:
    """Adds to `spent` what the service spends in each stage meanwhile."""
    before = stage_totals(service)
    yield
    for stage, (seconds, calls) in stage_totals(service).items():
        earlier, so_far = before.get(stage, (0, 0)), spent.get(stage, (0, 0))
        spent[stage] = so_far[0] + seconds - earlier[0], so_far[1] + calls - earlier[1]


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[max(math.ceil(share * len(values)) - 1, 0)]


def tails(seconds: list[float]) -> str:
    """Leaves out a percentile that so few values cannot tell from the maximum."""
    shares = [share for share in (0.5, 0.9, 0.99, 0.999) if share == 0.5 or len(seconds) * (1 - share) >= 1]
    parts = [f"p{share * 100:g} {percentile(seconds, share) * 1000:.2f}" for share in shares]
    return f"{', '.join(parts)}, max {max(seconds) * 1000:.2f} ms (n = {len(seconds):,})"


def breakdown(spent: Stages, count: int) -> str:
    parts = [f"{stage} {seconds / count * 1000:.2f} ({calls / count:.4g})"
             for stage, (seconds, calls) in sorted(spent.items(), key=lambda item: -item[1][0])
             if seconds / count >= 5e-6]
    return f"ms (calls) each: {', '.join(parts)}"


@dataclass
class Timings:
    seconds: list[float] = field(default_factory=list)
    stages: Stages = field(default_factory=dict)

    def lines(self, name: str) -> list[str]:
        return [f"{name}: {tails(self.seconds)}", f"    {breakdown(self.stages, len(self.seconds))}"]


def figure(name: str, value: str, target: str, holds: bool, details: list[str]) -> bool:
    print(f"\n{name}: {value} (target: {target}) {'holds' if holds else 'MISSED'}")
    print("".join(f"    {line}\n" for line in details), end="", flush=True)
    return holds


def cpu_ratio(name: str, most: float, measured: tuple[str, list[float]], base: tuple[str, list[float]]) -> bool:
    """Holds the medians of two named lists of CPU times against each other."""
    ratio = median(measured[1]) / median(base[1])
    return figure(name, f"{ratio:.2f} times the CPU time {base[0]}", f"at most {most}", ratio <= most,
                  [f"{side}: {tails(seconds)}" for side, seconds in (base, measured)])
