"""Starting, doctor, backfill, backup and restore, as an operator uses them."""
import json
import shutil
import struct
import threading
import time
from datetime import datetime, timezone
from urllib.parse import quote

import pytest

from sim.loopback import Reply
from sim.service import wait_for
from sim.world import SCENARIO, SUMMARY_ISSUE


@pytest.mark.parametrize("name", ["NIGHTJAR_WEBHOOK_SECRET", "NIGHTJAR_WRITE_TOKEN", "NIGHTJAR_FORGE_TOKEN"])
def test_it_refuses_to_start_without_a_secret(make_world, name):
    done = make_world(start=False, env={name: None}).service.run("serve")
    assert done.returncode == 2 and name in done.stderr


def test_secrets_can_come_from_files(make_world, tmp_path):
    (tmp_path / "token").write_text("a-token-from-a-file\n")
    world = make_world(env={"NIGHTJAR_READ_TOKEN": None, "NIGHTJAR_READ_TOKEN_FILE": str(tmp_path / "token")})
    assert world.api("GET", "", token="a-token-from-a-file").status == 200


def test_it_becomes_ready_and_logs_json(world):
    wait_for(lambda: world.service.request("GET", "/readyz", token="").status == 200)
    world.wait_for_comment(world.judged())
    world.service.stop()
    lines = [json.loads(line) for line in world.service.log().splitlines()]
    assert all({"time", "level", "event"} <= line.keys() for line in lines)
    assert {"listening", "results stored", "comment created", "stopped"} <= {line["event"] for line in lines}


@pytest.mark.parametrize("app", [False, True])
def test_doctor_passes_a_sound_setup_and_changes_nothing(make_world, app):
    world = make_world(start=False, app=app, git_over_http=True, repo={"summary_issue": SUMMARY_ISSUE, "check": True})
    done = world.service.run("doctor")
    assert done.returncode == 0 and "All is well" in done.stdout, done.stdout
    assert not world.github.writes() and not (world.service.folder / "data").exists()


def damage_database(world):
    (world.service.folder / "data").mkdir()
    (world.service.folder / "data/nightjar.db").write_bytes(b"not a database" * 100)


def use_a_token_that_only_reads(world):
    world.service.env.update(NIGHTJAR_APP_ID=None, NIGHTJAR_APP_KEY=None,
                             NIGHTJAR_FORGE_TOKEN=world.github.personal_token)
    world.github.token_permission = "read"


def ask_for_labels_that_it_cannot_make(world):
    world.config["label"] = True
    world.github.app_permissions["issues"] = "read"


@pytest.mark.parametrize("spoil, subject, words", [
    (lambda w: w.service.config.update(pol_seconds=1), "configuration", "poll_seconds"),
    (lambda w: w.service.env.update(NIGHTJAR_WRITE_TOKEN=None), "secrets", "NIGHTJAR_WRITE_TOKEN"),
    (lambda w: w.service.env.update(NIGHTJAR_APP_ID="999"), "credentials", "401"),
    (lambda w: w.service.config.update(data_dir="nightjar.toml/data"), "data folder", "write"),
    (damage_database, "database", "nightjar restore"),
    (lambda w: w.config.update(name="acme/other"), "acme/other", "install the App"),
    (lambda w: w.github.app_permissions.update(pull_requests="read"), "acme/keeper permissions", "pull_requests:write"),
    (ask_for_labels_that_it_cannot_make, "acme/keeper permissions", 'create the labels "perf: clean"'),
    (use_a_token_that_only_reads, "acme/keeper commands", "push access"),
    (lambda w: w.config.update(bisect={"workflow": "absent.yml"}), "acme/keeper workflow", "404"),
    (lambda w: w.config.update(branches=["trunk"]), "acme/keeper clone", "trunk"),
    (lambda w: w.config.update(clone_url="absent"), "acme/keeper clone", "clone_url"),
])
def test_doctor_names_each_fault_and_its_remedy(make_world, spoil, subject, words):
    world = make_world(start=False, app=True)
    spoil(world)
    done = world.service.run("doctor")
    finding = done.stdout.partition(f"FAIL  {subject}: ")[2]
    assert done.returncode == 2 and words in finding and "To mend: " in finding, done.stdout


def test_labels_made_by_hand_need_no_further_permission(make_world):
    world = make_world(start=False, app=True)
    ask_for_labels_that_it_cannot_make(world)
    world.hosted.known_labels = {f"perf: {name}" for name in ("clean", "incomplete", "watch", "regression", "failure")}
    assert world.service.run("doctor").returncode == 0
    world.service.start()
    pull = world.judged()
    wait_for(lambda: world.hosted.labels[pull.number] == ["perf: regression"])


def test_a_page_of_zeros_in_a_run_is_found_and_never_judged(make_world):
    world = make_world(start=False)
    other = world.add_repo("acme/other")
    world.service.start()
    pull = world.judged(1000)
    bad = world.nightly({f"scenario-{n}": {"rps": 1234.5} for n in range(600)}, world.project.push("Tidy up"))
    world.wait_for_comment(pull)
    world.service.stop()
    # The blob's last page, which points to no other: SQLite's own check passes it.
    store = world.service.folder / "data/nightjar.db"
    content = store.read_bytes()
    page = content.rindex(struct.pack("<d", 1234.5)) // 4096 * 4096
    store.write_bytes(content[:page] + bytes(4096) + content[page + 4096:])
    assert world.service.sql("PRAGMA integrity_check") == [("ok",)]

    finding = f'of commit "{bad}" does not match its digest'
    assert finding in world.service.run("doctor").stdout.partition("FAIL  database: ")[2]
    backup = world.service.run("backup", world.folder / "backup.db")
    assert backup.returncode == 3 and finding in backup.stderr and not list(world.folder.glob("backup.db*"))
    world.service.start()
    assert finding in world.wait_for_error("store")
    assert world.api("GET", "nightlies").status == 503
    wait_for(lambda: world.service.request("GET", "/readyz").status == 200)
    other.wait_for_comment(other.judged())
    world.retract(bad)
    wait_for(lambda: world.api("GET", f"pulls/{pull.number}").status == 200)
    assert world.service.run("backup", world.folder / "backup.db").returncode == 0


def test_a_store_that_is_rolled_back_while_a_pr_is_unfetched(make_world):
    world = make_world(git_over_http=True)
    world.wait_for_comment(world.judged(1000))
    world.settle()
    assert world.service.run("backup", world.folder / "backup.db").returncode == 0
    mend = world.github.fail(r"\.git/", Reply(500), times=10**6)
    pull = world.merge()
    world.wait_for_error("fetch")
    world.wait_for_polls()
    hide = world.github.fail("/pulls$", Reply(500), times=10**6)
    world.wait_for_error("poll")
    world.service.roll_back(world.folder / "backup.db")
    wait_for(lambda: world.api("GET", f"pulls/{pull.number}").status == 404)
    mend()
    world.nightly(rps=700)
    wait_for(lambda: len(world.get("nightlies")["nightlies"]) == 3)
    hide()
    world.wait_for_comment(pull, "Performance regression")


def past(world, nights):
    """A file of nightlies with three PRs between each two, of which no webhook told."""
    tables, pulls = [], []
    for night in range(nights):
        pulls += [world.project.merge() for _ in range(3)]
        tables.append(world.project.nightly({SCENARIO: {"rps": 1000 if night < nights - 1 else 500}}))
    path = world.folder / "history.tsv"
    path.write_text(tables[0] + "".join(table.partition("\n")[2] for table in tables[1:]))
    return path, pulls


@pytest.mark.threads
def test_backfill_beside_the_service_is_judged_and_not_commented(make_world):
    world = make_world(repo={"comment_since": datetime(2030, 1, 1, tzinfo=timezone.utc),
                             "summary_issue": SUMMARY_ISSUE})
    path, pulls = past(world, 4)
    assert world.service.run("backfill", "--dry-run", path).returncode == 0
    assert world.get("nightlies")["nightlies"] == []
    done = world.service.run("backfill", path)
    assert done.returncode == 0 and "12 merged PRs" in done.stderr and "4 of 4 runs, 4 new" in done.stderr
    wait_for(lambda: world.get(f"pulls/{pulls[-1].number}")["verdict"] == "regression")
    assert "4 of 4 runs, 0 new" in world.service.run("backfill", path).stderr
    world.settle()
    assert not world.github.writes()


def test_backfill_goes_on_where_it_stopped(make_world):
    world = make_world(start=False)
    world.github.page_size = 3
    past(world, 4)
    world.github.interceptors.append(
        lambda request, proceed: Reply(403, {"message": "no"}) if request.query.get("page") == "3" else proceed())
    done = world.service.run("backfill")
    assert done.returncode == 3 and "6 merged PRs, 6 new" in done.stderr and "run this again" in done.stderr
    world.github.interceptors.clear()
    done = world.service.run("backfill")
    assert done.returncode == 0 and "going on" in done.stderr
    assert done.stderr.splitlines()[-1].startswith("acme/keeper: 6 merged PRs, 6 new")


def test_backfill_stores_nothing_if_one_file_is_bad(make_world):
    world = make_world(start=False)
    path, _ = past(world, 2)
    bad = world.folder / "bad.tsv"
    bad.write_text(path.read_text().replace("500", "fast"))
    done = world.service.run("backfill", path, bad)
    assert done.returncode == 2 and "bad.tsv:3" in done.stderr
    assert "2 of 2 runs, 2 new" in world.service.run("backfill", path).stderr


@pytest.mark.threads
def test_a_backup_taken_while_serving_restores_and_repeats_no_comment(world):
    early = world.judged()
    world.wait_for_comment(early)
    verdict = world.get(f"pulls/{early.number}")["verdict"]
    backup, done = world.folder / "backup.db", threading.Event()

    def keep_writing():
        while not done.wait(0.01):
            world.pr_run(early, rps=1000)

    writer = threading.Thread(target=keep_writing)
    writer.start()
    result = world.service.run("backup", backup)
    done.set()
    writer.join()
    assert result.returncode == 0, result.stderr
    assert "exists already" in world.service.run("backup", backup).stderr
    late = world.merge()
    table = world.project.nightly({SCENARIO: {"rps": 700}})
    world.upload(table)
    world.wait_for_comment(late)

    assert "stop the service" in world.service.run("restore", backup).stderr
    world.service.stop()
    assert "already holds" in world.service.run("restore", backup).stderr
    shutil.rmtree(world.service.folder / "data")
    assert "not a whole backup" in world.service.run("restore", world.service.config_path).stderr
    assert world.service.run("restore", backup).returncode == 0
    world.service.start()
    world.upload(table)
    world.settle()
    assert world.get(f"pulls/{early.number}")["verdict"] == verdict
    assert [len(world.comments(pull)) for pull in (early, late)] == [1, 1]


def test_a_nightly_that_came_during_a_change_of_rules_still_reaches_the_comment(world):
    pull = world.judged(rps=1000)
    world.wait_for_comment(pull, "No performance regression")
    world.settle()
    world.service.stop()
    posted = int(time.time())
    wait_for(lambda: int(time.time()) > posted)
    world.service.start("--dry-run")
    for _ in range(2):
        world.nightly(rps=500)
    world.service.stop()
    (world.service.folder / "own.toml").write_text('extends = "keeper"\n')
    world.config["rules"] = "own.toml"
    world.service.start()
    world.wait_for_comment(pull, "Performance regression")


def test_a_nightly_under_the_wrong_trunk_gets_a_warning(world):
    table = f"commit,branch,scenario,metric,value\n{world.project.tip()},main,read,rps,1\n"
    assert world.upload(table)["warnings"] == ["`main` is not tracked, so its rows count as PR runs. "
                                               "Nightlies are of `master`."]


@pytest.mark.parametrize("written", [
    quote("2026-05-04 05:00:00 +0200"), "2026-05-04%2005:00:00%20+0200", "2026-05-04+05:00:00++0200",
    quote("2026-05-03 22:00:00 -0500"), "2026-05-04T05:00:00+02:00", quote("Mon May 4 05:00:00 2026 +0200"),
    "Mon,%204%20May%202026%2005:00:00%20+0200", "1777863600"])
def test_a_runs_time_is_read_in_each_of_gits_forms(world, written):
    commit = world.project.tip()
    world.api("POST", f"results?commit={commit}&time={written}", "scenario,metric,value\na,rps,1\n").expect_success()
    [nightly] = wait_for(lambda: world.api("GET", "nightlies").json().get("nightlies"))
    assert nightly["time"] == "2026-05-04T03:00:00Z"


def test_a_nightly_dated_too_early_for_a_summary_gets_a_warning(make_world):
    world = make_world(repo={"summary_issue": SUMMARY_ISSUE})

    def warnings(query):
        path = f"results?commit={world.project.tip()}&{query}"
        return world.api("POST", path, "scenario,metric,value\na,rps,1\n").expect_success()["warnings"]

    [warning] = warnings("time=2026-01-01")
    assert "gets no summary" in warning and "2026-05-04T09:00:00Z" in warning and "2026-01-01" in warning
    assert warnings("time=2026-05-05") == warnings("time=2026-01-01&pr=7") == []
