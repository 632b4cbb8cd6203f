"""The PR token in the hands of forks: what it sends counts only if the forge bears it out, and within limits."""
import gzip
import hashlib
import json
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest

from sim.service import BINARY, wait_for
from sim.world import SCENARIO

PR_TOKEN = "the-token-of-forks"
MB = 1 << 20
HEADER = "commit,pr,run,scenario,metric,value,unit,testbed\n"
DEED = {"who": "ops", "why": "forged"}


def cap_memory(world, more_mb):
    """Lets the service's data grow by that much from now on. An allocation beyond it fails."""
    process = world.service.process.pid
    with open(f"/proc/{process}/status") as status:
        used = next(int(line.split()[1]) for line in status if line.startswith("VmData")) * 1024
    resource.prlimit(process, resource.RLIMIT_DATA, (used + more_mb * MB, resource.RLIM_INFINITY))


@pytest.fixture
def make_capped(make_world):
    """Worlds that live now, so that a run can be in time for its merge. Memory must not run out in any."""
    worlds = []

    def make(limits=None, more_mb=250, **options):
        world = make_world(env={"NIGHTJAR_PR_TOKEN": PR_TOKEN}, config={"limits": limits or {}},
                           first_commit_at=datetime.now(timezone.utc).replace(microsecond=0), **options)
        world.wait_for_polls()
        cap_memory(world, more_mb)
        worlds.append(world)
        return world

    yield make
    for world in worlds:
        assert world.service.request("GET", "/readyz").status == 200


def row(commit, pr, run="r", scenario=SCENARIO, metric="rps", value=1000, unit="", testbed=""):
    return f"{commit},{pr},{run},{scenario},{metric},{value},{unit},{testbed}\n"


def send(world, rows, token=PR_TOKEN):
    return world.api("POST", "results", HEADER + "".join(rows), token)


def announce(world, pull, action="opened", **more):
    event = {**world.hosted.merge_event(pull), "action": action, **more}
    world.service.webhook("pull_request", event).expect_success()
    return pull


def opened(world):
    return announce(world, world.project.open())


def push(world, pull):
    before, pull.head = pull.head, hashlib.sha1(pull.head.encode()).hexdigest()
    announce(world, pull, "synchronize", before=before)


def standings(world, query):
    return [run["standing"] for run in world.get(f"runs?{query}")["runs"]]


def assert_refused(world, rows, words, status=413):
    before = world.service.sql("SELECT COUNT(*) FROM runs")
    reply = send(world, rows)
    assert (reply.status, words in reply.json().get("detail", "")) == (status, True), reply.body[:300]
    assert world.service.sql("SELECT COUNT(*) FROM runs") == before


def test_only_runs_that_the_forge_confirms_count_and_the_others_say_why(make_capped):
    world = make_capped()
    world.nightly(rps=1000)
    pull, by_webhook = opened(world), opened(world)
    first_head = by_webhook.head
    push(world, by_webhook)
    by_poll = world.project.open()
    send(world, [row(pull.head, pull.number), row(first_head, by_webhook.number),
                 row(by_poll.head, by_poll.number)]).expect_success()
    forged = [row("a" * 40, number, value=5000) for number in range(900, 930)]
    reply = send(world, [*forged, row("b" * 40, pull.number, metric="KeeperCommitsFailed")]).expect_success()
    assert "has not yet done so for 31 runs" in reply["warnings"][-1]
    world.merge(pull)
    world.nightly(rps=1000)
    for _ in range(2):
        world.settle()
        verdict = world.get(f"pulls/{pull.number}")
        assert (verdict["verdict"], verdict["isolated"]["rows"][0]["pool_size"]) == ("clean", 2)
        assert standings(world, f"pr={pull.number}").count("not-head") == 1
        assert standings(world, "pr=900") == ["unknown-pr"]
        world.service.restart()


def test_a_forged_counter_on_a_pr_merged_long_ago_is_late(make_world):
    world = make_world(env={"NIGHTJAR_PR_TOKEN": PR_TOKEN}, first_commit_at=datetime(2020, 1, 6, tzinfo=timezone.utc))
    pull = world.judged(rps=1000)
    reply = send(world, [row(pull.head, pull.number, metric="KeeperCommitsFailed")]).expect_success()
    assert "do not count" in reply["warnings"][-1]
    world.settle()
    assert standings(world, f"pr={pull.number}") == ["late"]
    assert world.get("range?from=2020-01-01")["gate"] == "ship"


def test_a_copy_of_a_nightlys_run_is_retracted_alone(make_capped):
    world = make_capped()
    pull, tip = opened(world), world.project.tip()
    send(world, [row(tip, "", "8841")], None).expect_success()
    send(world, [row(tip, pull.number, "8841")]).expect_success()
    world.api("POST", "retractions", {"pr": pull.number, **DEED}).expect_success()
    copy, nightly = world.get(f"runs?commit={tip}")["runs"]
    assert (copy["standing"], copy["token"], nightly["standing"], nightly["nightly"]) == (
        "retracted", "pr", "counts", True)
    world.api("POST", "restorations", {"id": copy["id"], **DEED}).expect_success()
    assert standings(world, "token=pr") == ["not-head"]
    assert world.api("POST", "retractions", {"token": "pr", **DEED}).status == 400


def test_forks_that_share_a_branch_name_keep_their_own_runs(make_capped):
    world = make_capped()
    pulls = [world.project.open() for _ in range(2)]
    for pull in pulls:
        pull.branch = "patch-1"
        announce(world, pull)
        table = f"commit,branch,scenario,metric,value\n{pull.head[:9]},patch-1,{SCENARIO},rps,1000\n"
        world.api("POST", "results", table, PR_TOKEN).expect_success()
        push(world, pull)
    world.api("POST", "retractions", {"pr": pulls[1].number, "token": "pr", **DEED}).expect_success()
    assert [standings(world, f"pr={pull.number}") for pull in pulls] == [["counts"], ["retracted"]]


def test_a_pr_on_a_branch_with_the_trunks_name_does_not_own_the_nightlies(make_capped):
    world = make_capped()
    world.nightly(rps=1000)
    pull = world.project.open()
    pull.branch = "master"
    announce(world, pull)
    assert standings(world, f"pr={pull.number}") == []
    assert world.api("POST", "retractions", {"pr": pull.number, **DEED}).status == 404


@pytest.mark.parametrize("token", [PR_TOKEN, None])
def test_a_pr_runs_unit_refuses_no_nightly_and_a_conflict_names_its_run(make_capped, token):
    world = make_capped(repo={"rules": "generic"})
    pull, tip = opened(world), world.project.tip()
    send(world, [row(pull.head, pull.number, unit="MB/s")], token).expect_success()
    send(world, [row(tip, "", "bare"), row(tip, "", "bare", "other", unit="s")], None).expect_success()
    send(world, [row(tip, "", "8841", unit="ops/s")], None).expect_success()
    assert standings(world, f"pr={pull.number}") == ["other-unit"]
    assert "another unit" in send(world, [row(pull.head, pull.number, unit="s")], token).json()["warnings"][-1]
    reply = send(world, [row(tip, "", "8842", unit="MB/s")], None)
    assert reply.status == 409 and f'run "8841" of commit {tip}' in reply.json()["detail"]


def test_a_pr_run_gives_no_unit_or_direction_to_a_nightly_in_the_same_file(make_capped):
    world = make_capped(repo={"rules": "generic"})
    before, pull = world.project.tip(), world.merge()
    world.upload(f"commit,pr,scenario,metric,value,unit,direction\n{pull.head},{pull.number},s,lag,1,ms,higher\n"
                 f"{pull.head},{pull.number},s,size,1,ms,\n{before},,s,size,1,MB,\n"
                 f"{before},,s,lag,1,ms,\n{world.project.tip()},,s,lag,3,ms,\n")
    world.settle()
    assert world.get(f"pulls/{pull.number}")["adjacent"]["rows"][0]["band"] == "regression"


def test_the_command_line_leaves_out_a_pr_run_in_another_unit(make_world, tmp_path):
    project = make_world(start=False).project
    before, pull = project.tip(), project.merge()
    files = {"pr": [row(pull.head, pull.number, metric="lag", unit="MB/s"), row("abcdef0", 9, metric="lag", unit="s")],
             "nights": [row(before, "", "first", metric="lag", value=1, unit="ms"),
                        row(project.tip(), "", metric="lag", value=3, unit="ms")],
             "wrong": [row(before, "", metric="lag", unit="MB")]}
    for name, rows in files.items():
        (tmp_path / name).write_text(HEADER + "".join(rows))
    command = [BINARY, "verdict", "--git", project.path, "--rules", "generic", "--format", "json"]
    for options in (["--pr-results", "pr"], ["--results", "pr"]):
        done = subprocess.run([*command, *options, "--results", "nights"], cwd=tmp_path, capture_output=True, text=True)
        answer = json.loads(done.stdout)
        assert answer["pulls"][0]["adjacent"]["rows"][0]["band"] == "regression"
        assert "their unit is not that of their series" in " ".join(answer["warnings"])
    done = subprocess.run([*command, "--results", "nights", "--results", "wrong"], cwd=tmp_path, capture_output=True,
                          text=True)
    assert done.returncode == 2 and f'run "first" of commit {before}, from nights' in done.stderr


def test_the_limits_on_one_upload(make_capped):
    world = make_capped()
    pull = opened(world)
    assert_refused(world, [row("abcdef0", number) for number in range(1, 100_001)], "1000 runs at once")
    assert_refused(world, [row("abcdef0", number) for number in range(1, 252)], "250 PRs at once")
    assert_refused(world, [row(pull.head, pull.number, scenario="s" * 501)], "500 bytes")
    bomb = gzip.compress((HEADER + row(pull.head, pull.number) * 250_000).encode())
    assert world.api("POST", "results", bomb, PR_TOKEN).status == 413
    wide = "commit_sha,run_ended,scenario,backend," + ",".join(f"{n:m>900}" for n in range(300)) + "\n"
    wide += "".join(f"{pull.head},2026-05-04T03:00:00Z,{n:s>900},b" + ",1" * 300 + "\n" for n in range(300))
    reply = world.api("POST", f"results?pr={pull.number}", wide, PR_TOKEN)
    assert reply.status == 413 and "the names of its series" in reply.json()["detail"]


def test_the_limits_on_a_commit_and_a_pr_spare_the_others(make_capped):
    world = make_capped()
    pull, honest = opened(world), opened(world)
    assert_refused(world, [row(pull.head, pull.number, run) for run in range(251)], "250 runs for one commit")
    for _ in range(8):
        push(world, pull)
        send(world, [row(pull.head, pull.number, run) for run in range(250)]).expect_success()
    push(world, pull)
    assert_refused(world, [row(pull.head, pull.number)], "2000 runs for one PR")
    send(world, [row(honest.head, honest.number)]).expect_success()
    send(world, [row(pull.head, pull.number)], None).expect_success()
    world.api("POST", "retractions", {"pr": pull.number, "token": "pr", **DEED}).expect_success()
    send(world, [row(pull.head, pull.number, "again")]).expect_success()


def test_new_names_are_bounded_and_the_last_room_is_for_prs_that_bring_few(make_capped):
    world = make_capped(more_mb=450)

    def names(pull, count):
        return [row(pull.head, pull.number, scenario=f"{pull.number}-{n:x>480}") for n in range(count)]

    world.nightly(rps=1000)
    assert_refused(world, names(opened(world), 5001), "5000 series that no nightly has for one PR")
    for count in (5000, 5000, 5000, 3750):
        send(world, names(opened(world), count)).expect_success()
    assert_refused(world, names(opened(world), 501), "25000 series that no nightly has in this repository")
    for _ in range(12):
        send(world, names(opened(world), 500)).expect_success()
    assert_refused(world, names(opened(world), 251), "in this repository")
    honest = opened(world)
    send(world, [row(honest.head, honest.number)]).expect_success()
    world.nightly({f"new-{n}": {"rps": 1} for n in range(6000)})


def test_one_name_has_a_bounded_number_of_testbeds(make_capped):
    world = make_capped()
    pull = opened(world)
    send(world, [row("a" * 40, 99999, testbed=f"invented-{n}") for n in range(100)]).expect_success()
    assert_refused(world, [row("a" * 40, 99999, testbed="one more")], "100 testbeds")
    send(world, [row(pull.head, pull.number, testbed=n) for n in range(100)]).expect_success()
    assert_refused(world, [row(pull.head, pull.number, testbed="one more")], "100 testbeds")


def test_bytes_are_bounded_for_a_commit_a_pr_and_the_repository(make_capped):
    world = make_capped(limits={"pr_mb": 4, "pr_total_mb": 8})

    def values(pull, count=20_000):
        return [row(pull.head, pull.number, value=n) for n in range(count)]

    def fill(pull, commits):
        for _ in range(commits):
            send(world, values(pull)).expect_success()
            push(world, pull)
        return pull

    assert_refused(world, values(opened(world), 25_000), "bytes of runs for one commit")
    assert_refused(world, values(fill(opened(world), 4)), "bytes of runs for one PR")
    assert_refused(world, values(fill(opened(world), 3)), "bytes of runs in this repository")
    send(world, values(opened(world), 2000)).expect_success()
    world.judged()


def test_invented_prs_fill_only_their_own_room(make_capped):
    world = make_capped()
    known = opened(world)
    for upload in range(2):
        send(world, [row("abcdef0", 9000 + n % 250, f"{upload}-{n}") for n in range(1000)]).expect_success()
    assert_refused(world, [row("abcdef0", 9999)], "only 2000 runs", 429)
    for upload in range(2):
        send(world, [row("abcdef0", 10 + n % 50, f"{upload}-{n}") for n in range(1000)]).expect_success()
    assert_refused(world, [row("abcdef0", 10)], "only 4000 runs", 429)
    send(world, [row(known.head, known.number)]).expect_success()
    world.wait_for_comment(world.judged())
    assert len(world.github.seen(r"^GET .*/pulls/\d{2,}$")) <= 30


def test_only_so_many_uploads_of_forks_wait_their_turn(make_capped):
    world = make_capped()
    pull = opened(world)
    cap_memory(world, 1000)  # Each connection has a stack.
    with world.service.open_store() as store, ThreadPoolExecutor(70) as pool:
        store.execute("BEGIN IMMEDIATE")  # The first upload waits for the store, and the others for that one.
        replies = [pool.submit(send, world, [row(pull.head, pull.number, run)]) for run in range(70)]
        wait_for(lambda: any(reply.done() and reply.result().status == 429 for reply in replies), "a refusal")
        store.rollback()
    assert sum(reply.result().status == 201 for reply in replies) >= 60


def test_a_hundred_thousand_trusted_pr_numbers_on_one_commit_are_taken_in(make_world):
    world = make_world()
    for value in (1, 2):
        send(world, [row("abcdef0", number, value=value) for number in range(100, 100_000, value * value)],
             None).expect_success()
        assert standings(world, "pr=100") == ["counts"] * value


def test_the_service_is_not_ready_while_memory_has_run_out_and_loses_nothing(make_world):
    world = make_world(repo={"rules": "generic"})
    world.wait_for_polls()
    table = world.project.nightly({f"{n:x>200}": {"rps": 1} for n in range(50_000)})
    cap_memory(world, 40)
    assert world.api("POST", "results", table).status == 503
    assert "memory" in world.service.request("GET", "/readyz").json()["detail"]
    cap_memory(world, 4000)
    world.upload(table)
    wait_for(lambda: world.service.request("GET", "/readyz").status == 200)
    assert len(world.get("nightlies")["nightlies"]) == 1
