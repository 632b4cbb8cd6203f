"""What the service's process has used, and whether it is at rest."""
import ctypes
import re
import time
from pathlib import Path
from typing import Callable

from sim.service import Service, wait_for
from sim.world import World

from .report import stage_totals

REST_SECONDS = 0.3  # Longer than the service waits between two fetches.
IDLE_CPU_SECONDS = 0.001  # An idle service still looks for new facts.


def resident_mb(service: Service) -> float:
    assert service.process
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024


def cpu_seconds(service: Service) -> float:
    """Of all its threads since it started. /proc counts only in ticks of 10 ms, which is too coarse."""
    assert service.process
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(service.process.pid, ctypes.byref(clock)):
        raise OSError(error, "the service has no CPU clock")
    return time.clock_gettime(clock.value)


def is_idle(service: Service, seconds: float) -> bool:
    """Watches from outside, as a request would add to the time that is being measured."""
    before = cpu_seconds(service)
    time.sleep(seconds)
    return cpu_seconds(service) - before < IDLE_CPU_SECONDS


def settle(world: World) -> float:
    """Waits until the service has fetched, and has stopped working on its posts. Returns its CPU time by then."""
    def at_rest() -> float | None:
        if not is_idle(world.service, REST_SECONDS):
            return None
        used, repo = cpu_seconds(world.service), world.get()
        return used if repo["fetched_at"] and repo["waiting"] == 0 else None

    return wait_for(at_rest, "the service to rest")


def cpu_of(world: World, act: Callable[[], object]) -> float:
    """What the service, which is at rest, spends on `act` and on all that follows from it."""
    before = cpu_seconds(world.service)
    act()
    return settle(world) - before


def cpu_of_restart(world: World) -> float:
    world.service.restart()
    return settle(world)


def renders(service: Service) -> int:
    """How many texts it has rendered since it started."""
    return stage_totals(service).get("render", (0, 0))[1]
