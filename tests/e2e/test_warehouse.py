"""Results from a real ClickHouse server, by the command line and by the service. The rows are simulated."""

import json
import os
import subprocess
import time

import pytest

from clickhouse_server import PASSWORD
from scratch_clone import ScratchClone
from sim.loopback import Reply
from sim.service import wait_for
from sim.world import CLEAN, REGRESSION
from warehouse_rows import Table, expected_values, simulate_run

pytestmark = pytest.mark.counterpart

DAY = 86400
TODAY = int(time.time()) // DAY * DAY


def night(days_ago):
    return TODAY - days_ago * DAY + 4620


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    clone = ScratchClone(tmp_path_factory.mktemp("clone"))
    clone.commits = [clone.commit(subject) for subject in ("Start", "Tune the log (#7)", "Fix a typo (#8)")]
    return clone


def ask(clone, table, *arguments, password="", status=0):
    command = [os.environ["NIGHTJAR"], *arguments, "--git", clone.path, "--format", "json"]
    for flag, value in (("--warehouse", table.server.url), ("--warehouse-table", table.name)):
        command += [] if flag in arguments else [flag, value]
    done = subprocess.run(command, env={**os.environ, "NIGHTJAR_WAREHOUSE_PASSWORD": password}, capture_output=True,
                          text=True, errors="replace")
    assert done.returncode == status, done.stderr
    return done


def by_run(samples):
    runs = {}
    for sample in samples:
        assert sample["metric"] not in runs.setdefault(sample["run"], {}), "a run has one value a metric"
        runs[sample["run"]][sample["metric"]] = sample["value"]
    return runs


def samples_at(clone, table, commit, *arguments, **options):
    # Keeper's rules would hide max_cpu_cores.
    done = ask(clone, table, "samples", "--commit", commit, "--rules", "generic", *arguments, **options)
    return json.loads(done.stdout)["samples"]


def whole(rows):
    return pytest.approx(expected_values(rows), rel=1e-9)


def test_each_source_is_reduced_and_reruns_stay_apart(clone, table):
    commit = clone.commits[0]
    first = table.add(simulate_run("first", commit, night(2), failed=4))
    rerun = table.add(simulate_run("it's \\ a ré-run'); --", commit, night(2) + 60, rps=4000))
    samples = samples_at(clone, table, commit)
    assert by_run(samples) == {"first": whole(first), "it's \\ a ré-run'); --": whole(rerun)}
    ended = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(night(2) + 305))
    assert {(s["role"], s["time"]) for s in samples if s["run"] == "first"} == {("nightly", ended)}


def test_a_run_across_midnight_and_a_chunk_sent_twice_count_once(clone, table):
    rows = table.add(simulate_run("late", clone.commits[0], TODAY - DAY - 140))
    table.add(rows[:300])
    assert by_run(samples_at(clone, table, clone.commits[0])) == {"late": whole(rows)}


def test_of_two_readings_in_one_second_the_higher_counts(clone, table):
    rows = table.add(simulate_run("one", clone.commits[0], night(1)))
    table.add([{**row, "value": row["value"] - 1} for row in rows[::7]])
    assert by_run(samples_at(clone, table, clone.commits[0])) == {"one": whole(rows)}


@pytest.mark.parametrize("backend_column", ["rocks", ""])
def test_the_backend_is_split_off_and_the_kinds_stay_apart(clone, table, backend_column):
    for days_ago, kind, commit in [(4, "no-fault", 0), (3, "fault", 0), (2, "no-fault", 1), (1, "fault", 2)]:
        rows = simulate_run(f"run-{days_ago}", clone.commits[commit], night(days_ago), scenario=f"prod-mix-{kind}",
                            backend="rocks")
        table.add([{**row, "backend": backend_column} for row in rows])
    pull = json.loads(ask(clone, table, "verdict", "--pr", "7").stdout)["pulls"][0]
    assert (pull["verdict"], pull["final"]) == ("clean", True)
    assert {(row["scenario"], row["backend"], row["baseline_kind"]) for row in pull["adjacent"]["rows"]} == {
        ("prod-mix-no-fault", "rocks", "no-fault"), ("prod-mix-fault", "rocks", "fault")}


def test_a_single_sample_has_no_rate(clone, table):
    rows = simulate_run("short", clone.commits[0], night(1))
    table.add([row for row in rows if row["ts"] < night(1) + 5 or row["source"] == "bench"])
    metrics = by_run(samples_at(clone, table, clone.commits[0]))["short"]
    assert "peak_mem_gb" in metrics
    assert not [name for name in metrics if "cores" in name or "per_s" in name]


def test_verdicts_follow_and_a_crashed_run_keeps_its_failures(clone, table):
    table.add(simulate_run("a", clone.commits[0], night(3)))
    table.add(simulate_run("b", clone.commits[1], night(2), rps=4000))
    table.add([row for row in simulate_run("c", clone.commits[2], night(1), failed=2) if row["source"] != "bench"])
    pulls = json.loads(ask(clone, table, "verdict").stdout)["pulls"]
    assert [(pull["pr"], pull["verdict"]) for pull in pulls] == [(7, "regression"), (8, "failure")]
    assert by_run(samples_at(clone, table, clone.commits[2])) == {"c": {"KeeperCommitsFailed": 2}}


@pytest.mark.parametrize("column_type, number", [(None, None), ("UInt32", 7), ("String", "7"), ("Nullable(Int64)", 7)])
def test_pr_runs_with_and_without_the_newer_columns(clone, clickhouse, column_type, number):
    table = Table(clickhouse, f", job_type String, pull_request_number {column_type}" if column_type else "")
    # With a number, even a fork's branch called master is a PR's.
    columns = {"pull_request_number": number, "job_type": "pr"} if column_type else {"branch": "patch-1"}
    table.add(simulate_run("own", "ab" * 20, night(1), **columns) + simulate_run("night", clone.commits[0], night(1)))
    assert {(s["role"], s["pr"]) for s in samples_at(clone, table, "ab" * 20)} == {("pr-run", column_type and 7)}
    assert {(s["role"], s["pr"]) for s in samples_at(clone, table, clone.commits[0])} == {("nightly", None)}


def test_more_runs_than_a_slice_and_since(clone, table):
    def summary(run_id, start):
        return [row for row in simulate_run(run_id, clone.commits[0], start) if row["name"] == "rps"]

    rows = summary("old", night(400))
    table.add(rows + [{**rows[0], "run_id": f"run-{n}", "ts": night(1), "value": n} for n in range(1100)])
    recent = {f"run-{n}": {"rps": n} for n in range(1100)}
    assert by_run(samples_at(clone, table, clone.commits[0])) == {"old": {"rps": 5000}, **recent}
    since = time.strftime("%Y-%m-%d", time.gmtime(night(1)))
    assert by_run(samples_at(clone, table, clone.commits[0], "--warehouse-since", since)) == recent


def test_unusable_runs_are_named_and_hold_up_no_other(clone, table):
    good = table.add(simulate_run("good", clone.commits[0], night(1)))
    row = next(row for row in good if row["name"] == "rps")
    table.add([{**row, "run_id": "laptop", "commit_sha": "local"}, {**row, "run_id": ""}, {**row, "run_id": "\udcff"},
               {**row, "run_id": "nameless", "scenario": ""}, {**row, "run_id": "padded "}])
    done = ask(clone, table, "samples", "--commit", clone.commits[0], "--rules", "generic")
    assert by_run(json.loads(done.stdout)["samples"]) == {"good": whole(good)}
    assert done.stderr.count("left out") == 5
    assert 'run "laptop" is left out: "local" is not a commit' in done.stderr


@pytest.mark.parametrize("user", ["reader", "tuner"])
def test_read_only_accounts(clone, table, user):
    rows = table.add(simulate_run("one", clone.commits[0], night(1)))
    samples = samples_at(clone, table, clone.commits[0], "--warehouse-user", user, password=PASSWORD)
    assert by_run(samples) == {"one": whole(rows)}


def test_an_answer_that_a_limit_cut_is_refused(clone, table):
    rows = simulate_run("one", clone.commits[0], night(1))
    for node in ("keeper1", "keeper2", "keeper3", "bench"):  # The server checks its limit between parts.
        table.add([row for row in rows if row["node"] == node])
    done = ask(clone, table, "noise", "--warehouse-user", "capped", password=PASSWORD, status=3)
    assert "a limit cut the answer" in done.stderr


def test_slices_shrink_until_the_server_takes_them(clone, table):
    runs = {f"run-{n}": table.add(simulate_run(f"run-{n}", clone.commits[0], night(1 + n % 3))) for n in range(9)}
    samples = samples_at(clone, table, clone.commits[0], "--warehouse-user", "small", password=PASSWORD)
    assert by_run(samples) == {name: whole(rows) for name, rows in runs.items()}


def test_a_command_sits_out_the_servers_own_quota(clone, table):
    runs = {f"run-{n}": table.add(simulate_run(f"run-{n}", clone.commits[0], night(1 + 10 * n))) for n in range(2)}
    done = ask(clone, table, "samples", "--commit", clone.commits[0], "--rules", "generic", "--warehouse-user",
               "rationed", password=PASSWORD)
    assert "Code: 201" in done.stderr and "asking again at" in done.stderr
    assert by_run(json.loads(done.stdout)["samples"]) == {name: whole(rows) for name, rows in runs.items()}


def test_mistakes_are_explained_and_show_no_password(clone, table):
    table.server.sql("CREATE TABLE stress.other (ts DateTime, name String) ENGINE = Memory")
    for arguments, status, message in [
        (["--warehouse-user", "reader"], 3, "check the user and NIGHTJAR_WAREHOUSE_PASSWORD"),
        (["--warehouse", table.server.url.replace("//", "//reader:hunter22@")], 2, "NIGHTJAR_WAREHOUSE_PASSWORD"),
        (["--warehouse", table.server.url + "/?password=hunter22"], 2, "NIGHTJAR_WAREHOUSE_PASSWORD"),
        (["--warehouse-table", "stress.other; DROP TABLE x"], 2, "is not TABLE or DATABASE.TABLE"),
        (["--warehouse-since", "May"], 2, "is no date"),
    ]:
        done = ask(clone, table, "noise", *arguments, password="hunter22", status=status)
        assert message in done.stderr and "hunter22" not in done.stderr
    assert "no column run_id" in ask(clone, table, "noise", "--warehouse-table", "stress.other", status=3).stderr
    assert "stress.absent" in ask(clone, table, "noise", "--warehouse-table", "stress.absent", status=3).stderr
    assert "holds no finished run" in ask(clone, table, "noise").stderr


@pytest.fixture
def world(make_world, relay, table):
    """Not started."""
    world = make_world(start=False, env={"NIGHTJAR_WAREHOUSE_PASSWORD": PASSWORD},
                       repo={"warehouse": {"url": relay.url, "table": table.name, "user": "reader"}})
    yield world
    assert PASSWORD not in world.service.log() + "".join(request.target for request in relay.requests)


def stored(world, commit):
    return by_run(world.get(f"samples?commit={commit}&per_page=1000")["samples"])


def quoted(rows):
    return pytest.approx({name: value for name, value in expected_values(rows).items() if name != "max_cpu_cores"})


def test_a_late_chunk_replaces_what_half_a_run_gave(world, relay, table):
    table.add(simulate_run("before", world.project.tip(), night(2)))
    pull = world.project.merge()
    rows = simulate_run("after", pull.merge_commit, night(1), rps=4000)
    late = [row for row in rows if row["source"] != "bench" and row["ts"] > night(1) + 100]
    table.add([row for row in rows if row["ts"] <= night(1) + 100])
    table.add([row for row in rows if row["stage"] == "summary"])
    world.service.start()
    world.wait_for_comment(pull, "egression")
    assert stored(world, pull.merge_commit)["after"]["peak_mem_gb"] < 1.3 < expected_values(rows)["peak_mem_gb"]

    table.add(late)
    relay.wait_for_polls()
    assert stored(world, pull.merge_commit) == {"after": quoted(rows)}
    world.service.restart()
    relay.wait_for_polls()
    assert stored(world, pull.merge_commit) == {"after": quoted(rows)}
    assert sorted(relay.reduced_runs()) == ["after", "after", "before"]
    assert len(world.comments(pull)) == 1


def test_an_import_goes_on_after_a_crash(world, relay, table):
    commit = world.project.tip()
    runs = {f"run-{n}": table.add(simulate_run(f"run-{n}", commit, night(40 - 10 * n))) for n in range(4)}
    relay.interceptors.append(lambda request, proceed: Reply(503) if b"'run-2'" in request.body else proceed())
    world.service.start()
    [error] = wait_for(lambda: world.get()["errors"])
    assert error["stage"] == "warehouse" and "503" in error["message"]
    assert list(stored(world, commit)) == ["run-0", "run-1"]

    world.service.kill()
    relay.interceptors.clear()
    world.service.start()
    relay.wait_for_polls()
    assert stored(world, commit) == {name: quoted(rows) for name, rows in runs.items()}
    assert [relay.reduced_runs().count(name) for name in ("run-0", "run-1", "run-3")] == [1, 1, 1]
    assert world.get()["errors"] == []


def test_an_answer_that_breaks_off_stores_nothing_and_is_asked_for_again(world, relay, table):
    rows = table.add(simulate_run("one", world.project.tip(), night(1)))
    endings = [
        lambda body: Reply(200, body[:len(body) // 2] + b"Code: 241. DB::Exception: Memory limit exceeded"),
        lambda body: Reply(200, {**json.loads(body), "exception": "Code: 159. Timeout exceeded"}),
        lambda body: Reply(200, body[:99] + b"\r\n__exception__\r\ntag\r\nCode: 394. Query was cancelled\n99 tag\r\n",
                           breaks_off=True)]

    def break_off(request, proceed):
        return endings.pop()(proceed().body) if endings and b"'one'" in request.body else proceed()

    relay.interceptors.append(break_off)
    world.service.start()
    wait_for(lambda: world.service.events("warehouse read"))
    assert relay.reduced_runs() == ["one"] * 4
    assert [event["error"].partition("200: ")[2] for event in world.service.events("stage failed")] == [
        "Code: 394. Query was cancelled", "Code: 159. Timeout exceeded",
        "Code: 241. DB::Exception: Memory limit exceeded"]
    assert stored(world, world.project.tip()) == {"one": quoted(rows)}


@pytest.mark.parametrize("timeout", [Reply(504, b"<h1>Gateway Time-out</h1>"), "silence"])
def test_a_slice_that_takes_too_long_is_halved(world, relay, table, timeout):
    runs = {name: table.add(simulate_run(name, world.project.tip(), night(1))) for name in ("one", "two")}
    world.config["warehouse"]["timeout_seconds"] = 5

    def too_slow_for_both(request, proceed):
        if b"'one', 'two'" not in request.body:
            return proceed()
        if timeout == "silence":
            relay.closed.wait()
            return Reply(0)
        return timeout

    relay.interceptors.append(too_slow_for_both)
    world.service.start()
    wait_for(lambda: len(world.service.events("warehouse read")) == 2)
    assert stored(world, world.project.tip()) == {name: quoted(rows) for name, rows in runs.items()}


def half_a_history(world, table):
    """A PR whose first nightly is -30 %, until a rerun in a later week, and so a later slice, makes it clean."""
    table.add(simulate_run("before", world.project.tip(), night(30)))
    pull = world.project.merge()
    table.add(simulate_run("after", pull.merge_commit, night(29), rps=3500))
    for name in ("rerun-1", "rerun-2"):
        table.add(simulate_run(name, pull.merge_commit, night(10)))
    return pull


def test_posts_wait_for_the_quota_also_across_a_restart(world, relay, table):
    pull = half_a_history(world, table)
    relay.per_shape = 1
    world.service.start()
    for _ in range(2):
        assert "Code: 201" in world.wait_for_error("warehouse")
        wait_for(lambda: world.api("GET", f"pulls/{pull.number}").json().get("verdict") == "regression")
        world.wait_for_polls()
        world.service.restart()
    assert not world.github.writes()
    relay.per_shape = None
    world.wait_for_comment(pull, CLEAN)
    assert len(world.github.writes()) == 1


def test_a_store_that_is_rolled_back_during_an_import_misses_no_run(world, relay, table):
    pull = half_a_history(world, table)
    relay.per_shape = 0
    world.service.start()
    world.wait_for_error("warehouse")
    assert world.service.run("backup", world.folder / "backup.db").returncode == 0
    relay.shapes.clear()
    relay.per_shape = 1
    wait_for(lambda: world.service.events("warehouse read"))
    world.service.roll_back(world.folder / "backup.db")
    relay.per_shape = None
    relay.wait_for_polls()
    assert set(stored(world, pull.merge_commit)) == {"after", "rerun-1", "rerun-2"}


def test_a_warehouse_that_keeps_failing_holds_posts_only_for_a_while(world, relay, table):
    pull = half_a_history(world, table)
    relay.interceptors.append(lambda request, proceed: Reply(503) if b"'rerun-1'" in request.body else proceed())
    world.service.start()
    world.wait_for_comment(pull, REGRESSION)
    assert len([one for one in relay.requests if one.status == 503 and one.at < world.github.writes()[0].at]) > 5


def test_rows_past_the_look_back_wait_for_a_new_import(world, relay, table):
    commit = world.project.tip()
    kept = table.add(simulate_run("kept", commit, night(1)))
    world.service.start()
    relay.wait_for_polls()
    overdue = table.add(simulate_run("overdue", commit, night(10)))
    relay.wait_for_polls()
    assert list(stored(world, commit)) == ["kept"]

    world.config["warehouse"]["since"] = "2020-01-01"
    world.service.restart()
    relay.wait_for_polls()
    assert stored(world, commit) == {"kept": quoted(kept), "overdue": quoted(overdue)}


def test_the_first_poll_after_a_stop_reaches_back_to_the_last(world, relay, table):
    # A look-back that shrinks leaves the same gap as days of downtime.
    world.config["warehouse"]["lookback_days"] = 20
    world.service.start()
    relay.wait_for_polls()
    world.service.stop()
    missed = table.add(simulate_run("missed", world.project.tip(), night(10)))
    world.config["warehouse"]["lookback_days"] = 1
    world.service.start()
    relay.wait_for_polls()
    assert stored(world, world.project.tip()) == {"missed": quoted(missed)}


def test_doctor_examines_the_warehouse(world, table):
    rows = table.add(simulate_run("one", world.project.tip(), night(1)))
    assert f"ok    acme/keeper warehouse: {table.name} has {len(rows)} rows" in world.service.run("doctor").stdout
    world.service.env["NIGHTJAR_WAREHOUSE_PASSWORD"] = "hunter22"
    done = world.service.run("doctor")
    assert done.returncode == 2 and "FAIL  acme/keeper warehouse" in done.stdout and "hunter22" not in done.stdout


def test_a_retracted_run_stays_so_when_it_grows(world, relay, table):
    commit = world.project.tip()
    good = table.add(simulate_run("good", commit, night(1)))
    rows = simulate_run("bad", commit, night(1), failed=1)
    table.add(rows[400:])
    world.service.start()
    relay.wait_for_polls()
    retraction = {"commit": commit, "run": "bad", "who": "test", "why": "a bad disk"}
    world.api("POST", "retractions", retraction).expect_success()
    table.add(rows[:400])
    relay.wait_for_polls()
    assert stored(world, commit) == {"good": quoted(good)}


def test_a_warehouse_that_hangs_delays_no_comment(world, relay):
    relay.fail("POST", "timeout")
    world.service.start()
    world.wait_for_comment(world.judged(), "egression")
    assert [request.status for request in relay.requests] == [0]
    relay.closed.set()
