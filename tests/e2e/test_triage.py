"""Chat commands, retraction and bisection, as they show on GitHub."""
import pytest

from sim.github_repo import ALERT, VERDICT, refusal
from sim.world import CLEAN, REGRESSION, SCENARIO

REPLY = "<!-- nightjar:reply"


def audit(world):
    return [(entry["who"], entry["why"]) for entry in world.get("audit")["entries"]]


@pytest.mark.threads
def test_ack_and_reopen_edit_the_comment_and_are_audited_once(world):
    pull = world.judged()
    world.wait_for_comment(pull)
    world.say(pull, "/nightjar ack the price of checksums\r\nMore words.")  # Polling finds it as well.
    world.wait_for_comment(pull, "`the price of checksums`")
    world.settle()
    assert audit(world) == [("maintainer", "the price of checksums")]
    world.say(pull, "/nightjar reopen")
    world.wait_for_comment(pull, "**Next:**")
    world.settle()
    assert [len(world.comments(pull, marker)) for marker in (VERDICT, REPLY, ALERT, "<!--")] == [1, 2, 1, 4]


def test_a_command_whose_webhook_was_lost_is_polled(world):
    pull = world.judged()
    world.wait_for_comment(pull)
    world.hosted.add_comment(pull.number, "maintainer", "/nightjar ack intended")
    world.wait_for_comment(pull, "`intended`")


def test_a_strangers_command_gets_no_answer(world):
    pull = world.judged()
    world.wait_for_comment(pull)
    world.say(pull, "/nightjar ack fine by me", login="stranger")
    world.settle()
    assert audit(world) == [] and len(world.github.writes()) == 1


def test_an_author_clears_their_pr_once_although_the_reply_is_lost_and_the_service_killed(world):
    world.nightly(rps=1000)
    own, other = world.merge(), world.merge()
    world.nightly(rps=700)
    world.wait_for_comment(own, REGRESSION)
    world.settle()
    posting = f"POST .*/issues/{own.number}/comments$"
    world.github.fail(posting, "lost")
    world.say(own, "/nightjar not-mine it only renames a test", login="contributor")
    reply = world.wait_for_comment(own, marker=REPLY)
    world.service.kill()
    world.service.start()
    world.settle()
    assert "still blocks a release" in reply and f"#{other.number}" in reply
    assert world.comments(own, REPLY) == [reply]
    assert audit(world) == [("contributor", "it only renames a test")]
    assert [world.get(f"pulls/{pull.number}")["alarm"] for pull in (own, other)] == [False, True]


def test_recheck_restores_a_comment_that_was_changed_or_deleted(world):
    pull = world.judged()
    body = world.wait_for_comment(pull)
    world.hosted.thread(pull.number)[0]["body"] = "Overwritten."
    world.say(pull, "/nightjar recheck")
    assert world.wait_for_comment(pull) == body
    world.hosted.comments.clear()
    world.say(pull, "/nightjar recheck")
    assert world.wait_for_comment(pull) == body


@pytest.mark.threads
def test_a_retraction_corrects_the_comment_and_a_restoration_brings_it_back(world):
    world.nightly(rps=1000, KeeperCommitsFailed=0)
    pull = world.merge()
    commit = world.nightly(rps=1000, KeeperCommitsFailed=4)
    world.wait_for_comment(pull, "failure counter")
    deed = {"commit": commit, "who": "operator", "why": "the disk was full"}
    world.api("POST", "retractions", deed).expect_success()
    world.wait_for_comment(pull, "Waiting for a nightly")
    world.nightly(rps=1000, KeeperCommitsFailed=0)
    world.wait_for_comment(pull, CLEAN)
    world.api("POST", "restorations", deed).expect_success()
    world.wait_for_comment(pull, "failure counter")
    assert audit(world) == [("operator", "the disk was full")] * 2
    assert len(world.comments(pull)) == 1


def test_a_dispatch_names_its_commit_and_is_repeated_after_a_refusal_but_not_after_a_lost_reply(make_world):
    world = make_world(repo={"bisect": {"workflow": "bench.yml", "runs_per_day": 2}})  # None to spare for a rerun.
    world.github.fail("dispatches", refusal(422, "Workflow does not have 'workflow_dispatch' trigger"))
    world.github.fail("dispatches", "lost")
    world.nightly(rps=1000)
    pulls = [world.merge() for _ in range(4)]
    world.nightly(rps=700)
    world.wait_for_comment(pulls[0], REGRESSION)
    world.settle()
    assert [request.status for request in world.github.seen("dispatches")] == [422, 0]
    [dispatch] = world.hosted.dispatches
    assert (dispatch["workflow"], dispatch["ref"]) == ("bench.yml", "master")
    assert dispatch["inputs"] == {"commit": pulls[1].merge_commit, "scenarios": SCENARIO, "branch": "master"}
