"""Keeper's main job: a simulated year in ClickHouse, under the public server's quota, on a public repository.

The schedule and the names are Keeper's. A run has its summary and one sample of a counter, not twenty minutes of them.
"""
import random
from datetime import datetime, timedelta, timezone

import pytest

from clickhouse_server import PASSWORD
from sim.keeper_story import BACKENDS, FAULT_DAYS, PR_MACHINE_SPEED, PR_SCENARIOS
from sim.service import wait_for
from sim.world import CLEAN, REGRESSION
from warehouse_rows import COMMITS_FAILED

pytestmark = pytest.mark.counterpart

BOTH_KINDS = ("prod-mix", "read", "write", "read-multi", "write-multi", "list-heavy", "churn", "large-payload",
              "single-hot-get", "multi-large")
FAULT_ONLY = ("latency-multi-region", "latency-wan", "latency-jitter", "latency-slow-follower",
              "latency-single-follower", "latency-wan-client", "prod-mix-cpu-leader", "write-multi-cpu-all",
              "large-payload-mem", "prod-mix-mem", "write-disk-latency")
DAYS = 365
# From the first Monday. Each is merged after that day's nightly: a Wednesday's, and a Sunday's.
SLOWDOWN_DAY, FAILURE_DAY = 49 * 7 + 2, 50 * 7 + 6
FIRST_COMMENTED_DAY = 48 * 7


class Year:
    def __init__(self, project, first_monday):
        self.project = project
        self.chance = random.Random(1)
        self.rows = []
        self.pulls = {}  # By day.
        for day in range(DAYS):
            project.now = first_monday + timedelta(days=day, hours=1, minutes=17)
            self.run_nightly(day)
            project.advance(hours=8)
            if day < DAYS - 3:
                self.merge_pull(day)

    def run_nightly(self, day):
        names = [f"{name}-no-fault" for name in BOTH_KINDS]
        if day % 7 in FAULT_DAYS:
            names = [f"{name}-fault" for name in BOTH_KINDS + FAULT_ONLY]
        for name in names:
            for backend, speed in BACKENDS.items():
                slowed = day > SLOWDOWN_DAY and (name, backend) == ("write-multi-no-fault", "default")
                failed = day == FAILURE_DAY + 1 and (name, backend) == ("prod-mix-fault", "rocks")
                self.run(name, backend, self.project.tip(), "master", speed * (0.7 if slowed else 1), int(failed))

    def merge_pull(self, day):
        pull = self.pulls[day] = self.project.open()
        for name in PR_SCENARIOS:
            slowed = name == "write-multi" and (day == SLOWDOWN_DAY or day // 7 > SLOWDOWN_DAY // 7)
            self.run(f"{name}-no-fault", "default", pull.head, pull.branch, PR_MACHINE_SPEED * (0.7 if slowed else 1))
        self.project.merge(pull, "merge")

    def run(self, name, backend, commit, branch, speed, failures=0):
        scenario = f"{name}[{backend}]"
        shared = {"ts": int(self.project.now.timestamp()), "commit_sha": commit, "branch": branch, "backend": backend,
                  "scenario": scenario, "run_id": f"{scenario}-{commit}-{self.chance.getrandbits(32):08x}"}
        summary = {"rps": 5000 * speed * self.chance.uniform(0.99, 1.01), "error_rate": 0}
        self.rows += [{**shared, "node": "bench", "stage": "summary", "source": "bench", "name": metric, "value": value}
                      for metric, value in summary.items()]
        self.rows.append({**shared, "node": "keeper1", "stage": "run", "source": "prom", "name": COMMITS_FAILED,
                          "value": failures})


def test_a_year_ends_in_correct_comments(make_world, table, relay):
    midnight = datetime.now(timezone.utc).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=DAYS)
    first_monday = midnight - timedelta(days=midnight.weekday())
    world = make_world(
        start=False, app=True, git_over_http=True, first_commit_at=first_monday - timedelta(days=1),
        config={"poll_seconds": 300}, env={"NIGHTJAR_WAREHOUSE_PASSWORD": PASSWORD},
        repo={"warehouse": {"url": relay.url, "table": table.name, "user": "reader"},
              "comment_since": first_monday + timedelta(days=FIRST_COMMENTED_DAY)})
    world.hosted.public = True
    world.github.anonymous_fetches = 0
    relay.per_shape = 100
    year = Year(world.project, first_monday)
    table.add(year.rows)

    world.service.start()
    commented = {day: pull for day, pull in year.pulls.items() if day >= FIRST_COMMENTED_DAY}
    bodies = {day: world.wait_for_comment(pull) for day, pull in commented.items()}
    wait_for(lambda: world.get()["waiting"] == 0)

    assert max(relay.shapes.values()) == 53 and world.get()["errors"] == []
    assert len(world.get("nightlies?per_page=1000")["nightlies"]) == len(year.pulls) + 1
    # Each comment was right the first time: none was edited, and nobody else got one.
    assert len(world.github.writes()) == len(commented)
    # Wednesday's PR shares its no-fault window with Tuesday's. Sunday's shares its fault window with two others.
    assert f"{REGRESSION}, likely from this PR" in bodies[SLOWDOWN_DAY]
    assert "`write-multi-no-fault[default]` `rps`" in bodies[SLOWDOWN_DAY]
    assert world.get(f"pulls/{year.pulls[SLOWDOWN_DAY - 1].number}")["attribution"] == "unlikely"
    failed = {day for day, body in bodies.items() if "`prod-mix-fault[rocks]`" in body and "🚨" in body}
    assert failed == {FAILURE_DAY - 2, FAILURE_DAY - 1, FAILURE_DAY}
    clean = {day for day, body in bodies.items() if CLEAN in body}
    assert clean == set(commented) - failed - {SLOWDOWN_DAY - 1, SLOWDOWN_DAY}
