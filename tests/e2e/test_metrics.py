"""What the service tells about itself: /metrics, the status, --stats and the events of NIGHTJAR_PERF_METRICS."""
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from sim.github_repo import refusal
from sim.service import BINARY, wait_for

CACHE = BINARY.with_name("CMakeCache.txt")
PERF_BUILD = CACHE.exists() and "NIGHTJAR_PERF_METRICS:BOOL=ON" in CACHE.read_text()
PASS_STAGES = ["poll", "fetch", "map", "compare", "render", "publish", "store"]


def scrape(world):
    text = world.service.request("GET", "/metrics", token="").body.decode()
    return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2]) for line in text.splitlines() if line[0] != "#"}


def work(world):
    world.github.limit_rate(5000, 3600)
    pull = world.judged()
    world.wait_for_comment(pull)
    world.settle()
    return pull


def test_metrics_count_the_work_and_name_no_repository(world):
    assert not [name for name in scrape(world) if "quota" in name or "comment" in name or "samples" in name]
    pull = work(world)
    world.get(f"pulls/{pull.number}")
    world.service.request("GET", "/api/v1/repos/acme/other/pulls/1", token="")
    metrics = scrape(world)
    assert metrics['nightjar_requests_total{route="upload",status="201"}'] == 2
    assert metrics['nightjar_requests_total{route="webhook",status="202"}'] == 1
    assert metrics['nightjar_requests_total{route="pull",status="401"}'] == 1
    assert metrics['nightjar_request_seconds_count{route="pull"}'] == 2
    assert metrics["nightjar_ingested_samples_total"] == 2
    assert metrics["nightjar_nightly_to_comment_seconds_count"] == 1
    assert metrics["nightjar_queue_depth"] == 0
    assert 0 < metrics["nightjar_forge_quota_remaining"] < 5000
    assert all(metrics[f'nightjar_stage_seconds_total{{stage="{stage}"}}'] > 0 for stage in [*PASS_STAGES, "read"])
    assert all(name.startswith("nightjar_") and "acme" not in name for name in metrics)


def test_a_comment_that_cannot_be_posted_ages_in_the_queue(world):
    world.github.fail("^POST .*/comments", refusal(422, "No"), times=10**6)
    world.judged()
    world.wait_for_error("publish")
    wait_for(lambda: scrape(world).get("nightjar_queue_age_seconds", 0) >= 1, "the queue to age")
    metrics = scrape(world)
    assert metrics["nightjar_queue_depth"] == 1
    assert metrics['nightjar_forge_calls_total{status="4xx"}'] >= 1
    assert "nightjar_nightly_to_comment_seconds_count" not in metrics


@pytest.mark.counterpart
def test_promtool_accepts_the_metrics(world):
    work(world)
    check = subprocess.run(["promtool", "check", "metrics"], input=world.service.request("GET", "/metrics").body,
                           capture_output=True)
    assert (check.returncode, check.stderr) == (0, b"")


def test_the_status_is_open_only_if_every_repository_is(make_world):
    world = make_world(repo={"public": True})
    world.nightly(rps=1000)
    status = world.service.request("GET", "/api/v1/status", token="").expect_success()
    assert status["totals"]["samples"] == sum(minute["samples"] for minute in status["trend"]) == 1
    assert "route: upload" in [latency["name"] for latency in status["latency"]]
    world.add_repo("acme/private")
    world.service.restart()
    assert world.service.request("GET", "/api/v1/status", token="").status == 401
    assert world.service.request("GET", "/api/v1/status", token=world.service.read_token).status == 200


def test_stats_go_to_standard_error_and_change_no_output(make_world, tmp_path):
    project = make_world(start=False).project
    (tmp_path / "before.tsv").write_text(project.nightly({"read": {"rps": 1000}}))
    project.merge()
    (tmp_path / "after.tsv").write_text(project.nightly({"read": {"rps": 700}}))
    command = [BINARY, "verdict", "--git", project.path, "--results", "before.tsv", "--results", "after.tsv"]
    plain, measured = (subprocess.run(command + flags, cwd=tmp_path, capture_output=True, text=True, check=True)
                       for flags in ([], ["--stats"]))
    assert measured.stdout == plain.stdout
    seconds = {row[0]: float(row[1]) for row in map(str.split, measured.stderr.splitlines()[1:])}
    assert list(seconds) == ["map", "compare", "render", "read", "other", "total"]
    assert sum(seconds.values()) == pytest.approx(2 * seconds["total"], abs=0.004)


def test_only_a_build_with_the_option_holds_the_recorder():
    binary = BINARY.read_bytes()
    # Symbols are mangled as the length of a class's name, the name, and then that of a member.
    marks = [b"perf.stage", b"perf.job", b"timer_late_us", b"out_of_time", b"12PerfRecorder5Cross", b"8JobTrace6DueNow",
             b"WritePerfEvent"]
    assert [mark for mark in marks if mark in binary] == (marks if PERF_BUILD else [])


def test_only_a_build_with_the_option_emits_events(world):
    pull = work(world)
    world.service.stop()
    stages, jobs = world.service.events("perf.stage"), world.service.events("perf.job")
    assert bool(stages) == bool(jobs) == PERF_BUILD
    assert [event["stage"] for event in stages] == PASS_STAGES * (len(stages) // 7)
    assert set(Counter(event["pass"] for event in stages).values()) <= {7}
    assert any(job["kind"] == "urgent_pull" and job["outcome"] == "done" for job in jobs) == PERF_BUILD
    assert not [word for word in ("acme", "master", pull.title, pull.merge_commit[:7]) if word in str(stages + jobs)]


def test_the_benchmark_runs():
    bench = subprocess.run([sys.executable, "-m", "tests.bench", "--quick"], cwd=Path(__file__).parents[2],
                           capture_output=True, text=True)
    assert bench.returncode == 0, bench.stderr
    assert bench.stdout.count("(target: ") == 32
