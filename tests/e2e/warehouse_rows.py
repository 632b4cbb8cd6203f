"""Simulated raw rows of Keeper's warehouse, and what they should reduce to, worked out without SQL."""

import itertools
import math
import random
import statistics
from collections import defaultdict

COLUMNS = """ts DateTime, run_id String, commit_sha String, branch String, backend String, scenario String,
    topology Int32, node String, stage String, source String, name String, value Float64, labels_json String"""
table_numbers = itertools.count()

LOCK_WAIT = "ClickHouseProfileEvents_KeeperStorageLockWaitMicroseconds"
COMMITS_FAILED = "ClickHouseProfileEvents_KeeperCommitsFailed"
DATA_SIZE = "ClickHouseAsyncMetrics_KeeperApproximateDataSize"
OUTSTANDING = "ClickHouseMetrics_KeeperOutstandingRequests"


class Table:
    """Ordered as Keeper's is, with no partitions."""

    def __init__(self, server, more_columns=""):
        self.server = server
        self.name = f"stress.samples_{next(table_numbers)}"
        server.sql(f"CREATE TABLE {self.name} ({COLUMNS}{more_columns}) ENGINE = MergeTree "
                   "ORDER BY (run_id, scenario, node, stage, name, ts)")

    def add(self, rows):
        self.server.insert(self.name, random.Random(1).sample(rows, len(rows)))
        return rows


def simulate_run(run_id, commit, start, rps=5000.0, failed=0, **columns):
    """Five minutes of one scenario on three nodes, of which keeper2 restarts half way. Rows are in order of time.

    As Keeper's harness writes it, the scenario ends in the backend.
    """
    chance = random.Random(f"{run_id} {start}")
    shared = {"run_id": run_id, "commit_sha": commit, "branch": "master", "backend": "default",
              "scenario": "prod-mix-no-fault", "topology": 3, "labels_json": "{}", **columns}
    shared["scenario"] += f"[{shared['backend']}]"
    rows = []

    def add(second, node, source, name, value, stage="run"):
        rows.append({**shared, "ts": start + second, "node": node, "stage": stage, "source": source, "name": name,
                     "value": value})

    for node in ("keeper1", "keeper2", "keeper3"):
        cpu = waited = packets = 7e9
        for step in range(60):
            second = step * 5 + chance.randrange(3)
            if node == "keeper2" and step == 30:
                cpu = waited = packets = 0
            cpu += chance.randrange(20_000_000)
            waited += chance.randrange(9000)
            packets += chance.randrange(500)
            add(second, node, "container", "container_cpu_usage_usec", cpu)
            add(second, node, "container", "container_memory_bytes", 1e9 + step * 1e7 + chance.randrange(10**6))
            add(second, node, "mntr", "zk_max_latency", chance.randrange(900))
            add(second, node, "mntr", "zk_packets_sent", packets)
            if step % 3 == 0:
                add(second, node, "prom", LOCK_WAIT, waited)
                add(second, node, "prom", DATA_SIZE, 5e8 + chance.randrange(10**6))
                add(second, node, "prom", OUTSTANDING, chance.randrange(70))
                add(second, node, "prom", COMMITS_FAILED, failed if node == "keeper2" and 9 <= step < 30 else 0)
                add(second, node, "prom", "ClickHouseMetrics_Unrelated", 1)
    add(100, "all", "container", "container_memory_bytes", 9e9)
    add(101, "keeper1", "container", "container_memory_bytes", math.nan)
    add(102, "keeper1", "dirs", "bytes", 77)
    add(150, "bench", "bench", "ops", rps * 900)
    summary = {"rps": rps, "read_p99_ms": 600.5, "error_rate": 0.0002, "ops": rps * 300, "bench_duration": 300}
    for name, value in summary.items():
        add(305, "bench", "bench", name, value, "summary")
    add(320, "keeper1", "mntr", "zk_max_latency", 1, "post")
    return sorted(rows, key=lambda row: row["ts"])


def p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def expected_values(rows):
    """Every metric of one whole simulated run."""
    samples = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        if row["node"] != "all" and math.isfinite(row["value"]):
            samples[row["name"]][row["node"]][row["ts"]] = row["value"]

    def values(name):
        return [value for node in samples[name].values() for value in node.values()]

    def latest(name):
        return max(samples[name]["bench"].items())[1]

    def rates_by_node(name):
        for node in samples[name].values():
            ordered = sorted(node.items())
            yield [(b - a) / (u - t) for (t, a), (u, b) in zip(ordered, ordered[1:]) if b >= a]

    cores = [rate / 1e6 for rate in sum(rates_by_node("container_cpu_usage_usec"), [])]
    return {
        "rps": latest("rps"),
        "read_p99_ms": latest("read_p99_ms"),
        "ops": latest("ops"),
        "error_pct": latest("error_rate") * 100,
        "bench_duration_s": latest("bench_duration"),
        "peak_mem_gb": max(values("container_memory_bytes")) / 1e9,
        "avg_mem_gb": statistics.mean(values("container_memory_bytes")) / 1e9,
        "avg_cpu_cores": statistics.mean(cores),
        "p95_cpu_cores": p95(cores),
        "max_cpu_cores": max(cores),
        "zk_max_latency_max": max(values("zk_max_latency")),
        "zk_max_latency_avg": statistics.mean(values("zk_max_latency")),
        "zk_packets_sent_per_s": statistics.mean(sum(rates_by_node("zk_packets_sent"), [])),
        "StorageLockWait_us_per_s_avg": max(map(statistics.mean, rates_by_node(LOCK_WAIT))),
        "StorageLockWait_us_per_s_p95": max(map(p95, rates_by_node(LOCK_WAIT))),
        "KeeperApproximateDataSize": max(values(DATA_SIZE)),
        "OutstandingRequests_max": max(values(OUTSTANDING)),
        "KeeperCommitsFailed": max(values(COMMITS_FAILED)),
    }
