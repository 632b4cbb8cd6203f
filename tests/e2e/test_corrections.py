"""What is posted when the facts change again while a post is failing, or across a change of settings."""
from datetime import timedelta

import pytest

from sim.github_repo import ALERT, refusal
from sim.project import START
from sim.service import wait_for
from sim.world import CLEAN, REGRESSION

WAITING = "Waiting for a nightly"
ALWAYS = 10**6


def test_an_edit_whose_reply_was_lost_is_taken_back(world):
    pull = world.judged(1000)
    original = world.wait_for_comment(pull, CLEAN)
    mend = world.github.fail("^PATCH", "lost", ALWAYS)
    table = f"commit,run,scenario,metric,value\n{pull.merge_commit},bad,prod-mix-no-fault,KeeperCommitsFailed,3\n"
    world.upload(table)
    world.wait_for_comment(pull, "failure counter is non-zero")
    world.retract(pull.merge_commit, run="bad")
    world.wait_for_polls()
    mend()
    world.settle()
    assert world.comments(pull, "") == [original]
    assert world.get()["errors"] == []


def test_a_comment_that_was_never_created_is_not_created_as_a_placeholder(make_world):
    world = make_world(forge={"timeout_seconds": 1})
    mend = world.github.fail("^POST", refusal(502, "Bad Gateway"), ALWAYS)
    pull = world.judged(700)
    world.wait_for_error("publish")
    world.retract(pull.merge_commit)
    world.wait_for_polls()
    mend()
    world.settle()
    assert world.comments(pull, "") == []
    world.nightly(rps=1000)
    world.wait_for_comment(pull, CLEAN)


def test_bad_news_after_a_retraction_gets_a_follow_up_but_only_once(world):
    world.nightly(rps=1000)
    pull = world.merge()
    world.nightly(rps=1000, KeeperCommitsFailed=3)
    world.wait_for_comment(pull, "failure counter")
    for rps in (600, 500):
        world.retract(pull.merge_commit)
        world.wait_for_comment(pull, WAITING)
        world.nightly(rps=rps)
        world.wait_for_comment(pull, REGRESSION)
        world.settle()
        assert len(world.comments(pull, ALERT)) == 1


@pytest.mark.parametrize("failing", ["^PATCH", "."])
def test_an_owed_correction_outlives_a_change_of_settings(world, failing):
    pull = world.judged(700)
    world.wait_for_comment(pull, REGRESSION)
    world.settle()
    mend = world.github.fail(failing, refusal(502, "Bad Gateway"), ALWAYS)
    if failing == ".":  # Then the edit is never even tried.
        world.service.restart()
    world.retract(pull.merge_commit)
    world.wait_for_error("poll" if failing == "." else "publish")
    world.service.stop()
    mend()
    world.service.config["public_url"] = "https://nightjar.example.org"
    world.service.start()
    world.wait_for_comment(pull, WAITING)


def test_a_recovery_that_came_during_an_outage_outlives_a_change_of_settings(world):
    pull = world.judged(700)
    before = world.wait_for_comment(pull, REGRESSION)
    world.settle()
    mend = world.github.fail(".", refusal(502, "Bad Gateway"), ALWAYS)
    world.service.restart()
    world.project.merge()
    world.nightly(rps=1000)
    world.service.stop()
    mend()
    world.service.config["public_url"] = "https://nightjar.example.org"
    world.service.start()
    world.settle()
    assert "recovered" not in before.lower() and "recovered" in world.comments(pull)[0].lower()


def test_an_owed_follow_up_outlives_a_change_of_settings(world):
    pull = world.judged(1000)
    world.wait_for_comment(pull, CLEAN)
    mend = world.github.fail("^POST", refusal(422, "Validation Failed"), ALWAYS)
    world.nightly(rps=100)
    wait_for(lambda: world.service.events("given up"))
    world.service.stop()
    mend()
    world.service.config["public_url"] = "https://nightjar.example.org"
    world.service.start()
    world.wait_for_comment(pull, marker=ALERT)


def test_a_rerun_that_changed_nothing_does_not_let_new_rules_rewrite_the_comment(world):
    pull = world.judged(970)
    world.wait_for_comment(pull, CLEAN)
    world.service.sql("UPDATE posts SET posted_at = posted_at - 60")
    world.nightly(rps=970)
    world.settle()
    writes = len(world.github.writes())
    world.config["rules"] = world.folder / "strict.toml"
    world.config["rules"].write_text('extends = "keeper"\n[metrics]\nrps = { clean = 1, watch = 2 }\n')
    world.service.restart()
    world.settle()
    assert world.get(f"pulls/{pull.number}")["verdict"] == "regression"
    assert len(world.github.writes()) == writes


@pytest.mark.parametrize("restart", [False, True])
def test_a_requested_comment_on_an_old_pr_is_delivered_and_kept_right(make_world, restart):
    world = make_world(repo={"comment_since": START + timedelta(days=10)})
    pull = world.judged(700)
    mend = world.github.fail("^POST", refusal(502, "Bad Gateway"), ALWAYS)
    world.say(pull, "/nightjar recheck")
    world.wait_for_error("publish")
    if restart:
        world.service.restart()
    mend()
    world.wait_for_comment(pull, REGRESSION)
    world.retract(pull.merge_commit)
    world.nightly(rps=1000)
    world.wait_for_comment(pull, CLEAN)


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_blocked_access_is_not_taken_for_a_locked_thread(world, method):
    world.github.fail(rf"^{method} .*/issues/\d+/comments", refusal(403, "Repository access blocked"))
    world.wait_for_comment(world.judged(), REGRESSION)


def test_a_failing_label_withholds_no_check(make_world):
    world = make_world(repo={"label": True, "check": True})
    world.github.fail("/labels", refusal(403, "Resource not accessible"), ALWAYS)
    world.judged()
    assert wait_for(lambda: world.hosted.statuses)[0]["state"] == "failure"


def test_a_retried_command_keeps_its_turn(make_world):
    world = make_world(config={"poll_seconds": 1})
    pull = world.judged()
    world.wait_for_comment(pull)
    world.github.fail("/permission", refusal(502, "Bad Gateway"))
    world.say(pull, "/nightjar ack intended")
    world.say(pull, "/nightjar reopen")
    wait_for(lambda: len(world.get("audit")["entries"]) == 2)
    assert [entry["action"] for entry in world.get("audit")["entries"]] == ["reopen", "acknowledge"]


def test_commands_are_polled_again_after_a_404(world):
    pull = world.judged()
    world.github.fail("/issues/comments$", refusal(404, "Not Found"))
    world.wait_for_polls()
    world.hosted.add_comment(pull.number, "maintainer", "/nightjar ack intended")
    world.wait_for_comment(pull, "Acknowledged")


def test_one_pr_that_cannot_be_looked_up_holds_up_no_other(world):
    world.hosted.omitted_fields = {"merge_commit_sha"}
    world.nightly(rps=1000)
    broken = world.project.open()
    world.github.fail(f"/pulls/{broken.number}$", refusal(500, "Server Error"), ALWAYS)
    world.merge(broken)
    later = world.merge()
    world.nightly(rps=700)
    world.wait_for_comment(later, "regression")
