"""The service with ten simulated years stored, against the same with a month."""
import itertools
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from statistics import linear_regression, median
from typing import Callable, Iterable, Iterator

from sim.service import BINARY, wait_for

from . import load
from .history import NIGHTLY_HEADER, PULLS_A_DAY, History
from .process import resident_mb, settle
from .report import Timings, adding_stages, figure, percentile, tails
from .size import Size

API = "/api/v1/repos/acme/keeper"
WEBHOOKS_A_SECOND = 200  # Beside other work.
REPORT_HEAD_START_SECONDS = 0.2
MEMORY_READINGS = 20
TURNS_FOR_EACH_REPORT = 20


def memory_of_branches(folder: Path, days: int) -> bool:
    """Every PR has a run of the whole suite, which all the branches must share."""
    history, resident = History(folder, days, commented_days=0), {}
    world = history.world
    try:
        history.backfill()
        for count in (2, 20):
            world.config["branches"] = ["master", *(f"release-{number}" for number in range(1, count))]
            for branch in world.config["branches"][1:]:
                history.project.reset(history.project.tip(), branch)
            world.service.start()
            settle(history.world)
            resident[count] = resident_mb(world.service)
            world.service.stop()
    finally:
        world.close()
    ratio = resident[20] / resident[2]
    return figure("Memory with 20 tracked branches", f"{ratio:.2f} times that with 2", "at most 2", ratio <= 2,
                  [f"{resident[20]:.0f} MB and {resident[2]:.0f} MB, with {len(history.pulls):,} PR runs"])


def against_a_month(name: str, short: Timings, long: Timings) -> bool:
    ratio = median(long.seconds) / median(short.seconds)
    return figure(name, f"{ratio:.2f} times that with a month stored", "at most 2", ratio <= 2,
                  short.lines("a month") + long.lines("ten years"))


class Benchmark:
    def __init__(self, size: Size, short: History, long: History) -> None:
        self.size = size
        self.histories = short, long
        self.long = long
        self.service = long.world.service
        self.new_numbers = itertools.count(1_000_000)

    def webhooks(self, numbers: Iterable[int]) -> Iterator[bytes]:
        return load.merge_webhooks(self.service.webhook_secret, self.long.world.hosted.describe(), numbers)

    def new_nightly(self) -> bool:
        merged, judged, posted = ((Timings(), Timings()) for _ in range(3))
        for _ in range(self.size.nightlies):
            for turn in zip(self.histories, merged, judged, posted):
                self._play_day(*turn)
        return all([against_a_month("A day's merges and PR runs, until they are fetched and placed", *merged),
                    against_a_month("A new nightly, from upload to all its verdicts", *judged),
                    against_a_month("A new nightly, from upload to its last comment", *posted)])

    def _play_day(self, history: History, merged: Timings, judged: Timings, posted: Timings) -> None:
        world = history.world
        with adding_stages(world.service, merged.stages):
            began = time.perf_counter()
            pulls = [world.merge() for _ in range(PULLS_A_DAY)]
            world.upload(history.whole_pr_runs(pulls))
            placed = f"pulls?numbers={pulls[-1].number}&until={pulls[-1].merge_commit}"
            wait_for(lambda: world.api("GET", placed).status == 200, "the service to fetch the merges")
            merged.seconds.append(time.perf_counter() - began)
        table = NIGHTLY_HEADER + history.nightly_rows(pulls[-1], "new")
        world.project.advance(hours=23)
        settle(history.world)
        writes = len(world.github.writes())
        with adding_stages(world.service, posted.stages):
            with adding_stages(world.service, judged.stages):
                began, began_at = time.perf_counter(), time.time()
                world.upload(table)
                answer = world.get(f"pulls?numbers={','.join(str(pull.number) for pull in pulls)}")
                judged.seconds.append(time.perf_counter() - began)
            if sum(pull["verdict"] not in ("pending", "unmapped") for pull in answer["pulls"]) != len(pulls):
                raise RuntimeError("the nightly left some of its PRs without a verdict")
            settle(history.world)
        posted.seconds += [write.at - began_at for write in world.github.writes()[writes:][-1:]]

    def get_pull(self) -> bool:
        timings, choose, rounds = (Timings(), Timings()), random.Random(1), 4
        for _ in range(rounds):
            for history, timing in zip(self.histories, timings):
                service = history.world.service
                requests = [load.get(f"{API}/pulls/{pull.number}", service.read_token)
                            for pull in choose.choices(history.pulls, k=self.size.reads // rounds)]
                with adding_stages(service, timing.stages):
                    timing.seconds += load.send(service.port, requests, connections=1).latencies
        return against_a_month("GET pulls/N, of any PR", *timings)

    def _mixed_requests(self) -> Iterator[bytes]:
        choose, token = random.Random(2), self.service.read_token
        repeated = self.webhooks(itertools.cycle(range(900_000, 900_020)))
        for turn in itertools.count():
            first, second = choose.sample(self.long.pulls, 2)
            paths = [f"{API}/pulls/{first.number}", f"{API}/pulls?numbers={second.number}", API, "/metrics", "/readyz"]
            if turn % TURNS_FOR_EACH_REPORT == 0:
                last = choose.choice(self.long.days)[-1]
                paths += [f"{API}/nightlies/{last.merge_commit}",
                          f"{API}/range?from={last.updated_at - timedelta(days=6):%F}&to={last.updated_at:%F}"]
            yield from (load.get(path, token) for path in paths)
            yield from itertools.islice(repeated, 5)

    def memory(self) -> bool:
        """A share of a large process would hide a slow rise, so the trend of the second half has a target too."""
        timing, resident, requests = Timings(), [], self._mixed_requests()
        batch = self.size.requests // MEMORY_READINGS
        with adding_stages(self.service, timing.stages):
            for _ in range(MEMORY_READINGS):
                timing.seconds += load.send(self.service.port, itertools.islice(requests, batch)).latencies
                resident.append(resident_mb(self.service))
        growth = (resident[-1] / resident[MEMORY_READINGS // 10 - 1] - 1) * 100
        trend = linear_regression(range(MEMORY_READINGS // 2), resident[MEMORY_READINGS // 2:]).slope * 2**20 / batch
        return figure(f"Memory over {self.size.requests:,} requests",
                      f"{growth:+.1f} % after the first tenth, and {trend:+.0f} bytes a request in the second half",
                      "flat, within 5 % and 50 bytes", growth <= 5 and trend <= 50,
                      [f"resident MB after each {batch:,}: {' '.join(f'{mb:.1f}' for mb in resident)}",
                       *timing.lines("requests")])

    def webhook_rate(self) -> bool:
        bare_loads, loads, timing = [], [], Timings()
        command = [BINARY.with_name("bare_webhooks"), self.service.folder / "bare.db"]
        with ExitStack() as stack:
            bare = subprocess.Popen(command, env=self.service.environment(), stdout=subprocess.PIPE)
            stack.enter_context(bare)
            stack.callback(bare.terminate)
            assert bare.stdout
            port = int(bare.stdout.readline())
            for _ in range(3):
                numbers = list(itertools.islice(self.new_numbers, self.size.webhooks))
                bare_loads.append(load.send(port, self.webhooks(numbers)))
                with adding_stages(self.service, timing.stages):
                    loads.append(load.send(self.service.port, self.webhooks(numbers)))
                timing.seconds += loads[-1].latencies
                settle(self.long.world)
        bare_rate, rate = (median(one.rate for one in side) for side in (bare_loads, loads))
        share = max(one.own_cpu_seconds / one.seconds for one in bare_loads + loads)
        return figure(f"Signed 25 KB webhooks, stored durably, {load.CONNECTIONS} connections",
                      f"{rate / bare_rate:.2f} times the bare handler's rate", "at least 0.5", rate >= bare_rate / 2,
                      [f"bare, {bare_rate:,.0f} a second: {tails([s for one in bare_loads for s in one.latencies])}",
                       *timing.lines(f"service, {rate:,.0f} a second"),
                       f"the load generator used at most {share:.0%} of a core"])

    def webhooks_during(self, name: str, work: Callable[[], None]) -> bool:
        timing = Timings()
        with adding_stages(self.service, timing.stages), ThreadPoolExecutor() as pool:
            working = pool.submit(work)
            numbers = itertools.chain([next(self.new_numbers)],
                                      itertools.takewhile(lambda _: not working.done(), self.new_numbers))
            sent = load.send(self.service.port, self.webhooks(numbers), rate=WEBHOOKS_A_SECOND)
            working.result()
        timing.seconds = sent.latencies
        p99 = percentile(timing.seconds, 0.99)
        return figure(f"Webhook p99 during {name}", f"{p99 * 1000:.0f} ms", "under 1 s", p99 < 1,
                      timing.lines(f"{WEBHOOKS_A_SECOND} a second for {sent.seconds:.1f} s"))

    def _report_whole_range(self) -> None:
        reply = self.long.world.api("GET", self.long.whole_range())
        if reply.status != 200:
            raise RuntimeError(f"the range report failed: {reply.body[:500]!r}")

    def during_range_report(self) -> bool:
        def report() -> None:
            for _ in range(self.size.range_reports):
                self._report_whole_range()

        return self.webhooks_during("range reports of the whole history", report)

    def upload_during_range_report(self) -> bool:
        idle, busy, overlapped = Timings(), Timings(), 0

        def upload(timing: Timings, run: str) -> None:
            table = NIGHTLY_HEADER + self.long.nightly_rows(self.long.pulls[-1], run)
            began = time.perf_counter()
            self.long.world.upload(table)
            timing.seconds.append(time.perf_counter() - began)

        with ThreadPoolExecutor() as pool:
            for turn in range(self.size.uploads):
                settle(self.long.world)
                upload(idle, f"idle-{turn}")
                settle(self.long.world)
                reporting = pool.submit(self._report_whole_range)
                time.sleep(REPORT_HEAD_START_SECONDS)
                overlapped += not reporting.done()
                upload(busy, f"busy-{turn}")
                reporting.result()
        ratio = median(busy.seconds) / median(idle.seconds)
        return figure("A nightly's upload during a range report of the whole history",
                      f"{ratio:.2f} times its idle time", "at most 2",
                      ratio <= 2 and overlapped == self.size.uploads,
                      [f"idle: {tails(idle.seconds)}", f"during a report: {tails(busy.seconds)}",
                       f"{overlapped} of {self.size.uploads} uploads began while their report was running"])

    def during_backfill(self) -> bool:
        command = self.service.command("backfill", "--no-pulls", self.long.write_nightlies("second"))

        def backfill() -> None:
            subprocess.run(command, env=self.service.environment(), check=True, capture_output=True)
            self.long.world.get(f"pulls/{self.long.pulls[0].number}")  # Waits until the service has taken it in.

        return self.webhooks_during("a backfill of a second run for every nightly", backfill)


def start(stack: ExitStack, folder: Path, days: int, size: Size) -> History:
    history = History(folder, days, size.short_days)
    stack.callback(history.world.close)
    began = time.perf_counter()
    history.backfill()
    imported = time.perf_counter()
    history.world.service.start()
    settle(history.world)
    print(f"{days:,} simulated nightlies and {len(history.pulls):,} PRs: imported in {imported - began:.1f} s; "
          f"cloned, loaded and commented in {time.perf_counter() - imported:.1f} s", flush=True)
    return history


def measure_ten_years(folder: Path, size: Size) -> bool:
    with ExitStack() as stack:
        bench = Benchmark(size, start(stack, folder / "short", size.short_days, size),
                          start(stack, folder / "long", size.long_days, size))
        held = [bench.new_nightly(), bench.get_pull(), bench.memory(), bench.upload_during_range_report(),
                bench.webhook_rate(), bench.during_range_report(), bench.during_backfill()]
    return all([*held, memory_of_branches(folder / "branches", size.branch_days)])
