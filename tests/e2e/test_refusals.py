"""A call that can never succeed is given up, is shown to the operator, and holds up nothing."""
import pytest

from sim.github_repo import refusal
from sim.loopback import Reply
from sim.service import wait_for
from sim.world import CLEAN, REGRESSION

ALWAYS = 10**6


def given_up(world):
    wait_for(lambda: "gave up" in world.wait_for_error("publish"), "a post to be given up")
    return world.wait_for_error("publish")


def assert_no_more(world, requests):
    made = len(requests())
    world.wait_for_polls(6)
    assert len(requests()) == made >= 3


@pytest.mark.parametrize("remedy", ["recheck", "restart"])
def test_a_label_that_the_app_cannot_make(make_world, remedy):
    world = make_world(app=True, repo={"label": True})
    world.github.app_permissions["issues"] = "read"
    pull = world.judged()
    error = given_up(world)
    assert f"label:{pull.number}" in error and "needs issues=write" in error
    tries = len(world.github.seen("^POST .*/labels"))
    world.project.push("Tidy up")
    world.nightly(rps=700)
    world.wait_for_comment(pull, "confirmed")
    world.wait_for_polls(6)
    assert len(world.github.seen("^POST .*/labels")) == tries and world.get()["waiting"] == 1

    world.github.app_permissions["issues"] = "write"
    if remedy == "recheck":
        world.api("POST", "recheck", {}).expect_success()
    else:
        world.service.restart()
    world.settle()
    assert world.hosted.labels[pull.number] == ["perf: regression"] and world.get()["errors"] == []


def test_an_ended_alarm_makes_do_with_the_labels_that_there_are(make_world):
    world = make_world(app=True, repo={"label": True})
    world.github.app_permissions["issues"] = "read"
    world.hosted.known_labels |= {"perf: regression", "perf: watch"}
    pull = world.judged()
    wait_for(lambda: world.hosted.labels[pull.number] == ["perf: regression"])
    world.say(pull, "/nightjar ack intended")
    wait_for(lambda: world.hosted.labels[pull.number] == ["perf: watch"])
    world.settle()
    assert world.get()["errors"] == []


def test_a_failed_validation_names_its_causes_and_new_content_is_tried(world):
    causes = [{"resource": "IssueComment", "field": "body", "code": "missing_field"}, {"message": "Body is odd"},
              "Text"]
    mend = world.github.fail("^POST", Reply(422, {"message": "Validation Failed", "errors": causes}), ALWAYS)
    pull = world.judged(1000)
    assert "422 Validation Failed; body missing_field; Body is odd; Text" in given_up(world)
    mend()
    world.nightly(rps=100)
    world.wait_for_comment(pull, REGRESSION)
    world.settle()
    assert world.get()["errors"] == []


def test_a_command_whose_author_cannot_be_checked_gets_a_reply_and_lets_the_next_pass(world):
    world.github.token_permission = "read"
    world.nightly(rps=1000)
    pulls = [world.merge(), pull := world.merge()]
    world.nightly(rps=700)
    for one in pulls:
        world.wait_for_comment(one)
    for one in pulls:
        world.say(one, "/nightjar ack intended")
    for one in pulls:
        world.wait_for_comment(one, "may not look up who has write access", "<!-- nightjar:reply")
    assert "push access" in world.service.events("given up")[0]["error"]
    assert_no_more(world, lambda: world.github.seen("/permission"))
    world.settle()
    assert world.get("audit")["entries"] == [] and world.get()["errors"] == []
    world.github.token_permission = "write"
    world.say(pull, "/nightjar ack intended")
    world.wait_for_comment(pull, "`intended`")
    world.settle()
    assert world.get()["errors"] == []


def test_an_archived_slack_channel(make_world):
    world = make_world(slack=True)
    world.slack.fail("^POST", Reply(410, b"channel_is_archived"), ALWAYS)
    world.nightly(rps=1000)
    assert "channel_is_archived" in given_up(world)
    assert_no_more(world, lambda: world.slack.requests)


def test_a_workflow_that_does_not_exist(make_world):
    world = make_world(repo={"bisect": {"workflow": "absent.yml"}})
    world.nightly(rps=1000)
    pulls = [world.merge() for _ in range(3)]
    world.nightly(rps=700)
    assert "absent.yml/dispatches: 404" in given_up(world)
    for pull in pulls:
        world.wait_for_comment(pull, REGRESSION)
    assert_no_more(world, lambda: world.github.seen("dispatches"))


@pytest.mark.parametrize("outages_between", [0, 2])
def test_posts_resume_by_themselves_when_the_whole_repository_is_back(world, outages_between):
    world.wait_for_polls()
    mend = world.github.fail("/repos/", refusal(403, "This installation has been suspended"), ALWAYS)
    pull = world.judged()
    given_up(world)
    world.github.fail("/pulls$", Reply(502), outages_between)
    mend()
    world.wait_for_comment(pull, REGRESSION)


def test_a_refused_list_of_comments_does_not_stop_the_search_for_merges(make_world):
    world = make_world(start=False, config={"webhooks": False})
    world.github.fail("/issues/comments$", refusal(403, "Resource not accessible"), ALWAYS)
    world.service.start()
    assert "403" in world.wait_for_error("poll commands")
    world.nightly(rps=1000)
    pull = world.project.merge()
    world.nightly(rps=1000)
    world.wait_for_comment(pull, CLEAN)
    assert world.get()["polled_at"] and [error["stage"] for error in world.get()["errors"]] == ["poll commands"]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_blocked_access_is_not_taken_for_a_locked_thread(world, method):
    world.github.fail(rf"^{method} .*/issues/\d+/comments", refusal(403, "Repository access blocked"))
    world.wait_for_comment(world.judged(), REGRESSION)


def test_commands_are_polled_again_after_a_404(world):
    pull = world.judged()
    world.github.fail("/issues/comments$", refusal(404, "Not Found"))
    world.wait_for_polls()
    world.hosted.add_comment(pull.number, "maintainer", "/nightjar ack intended")
    world.wait_for_comment(pull, "`intended`")


def test_one_pr_that_cannot_be_looked_up_holds_up_no_other(world):
    world.hosted.omitted_fields = {"merge_commit_sha"}
    world.nightly(rps=1000)
    broken = world.project.open()
    world.github.fail(f"/pulls/{broken.number}$", refusal(500, "Server Error"), ALWAYS)
    world.merge(broken)
    later = world.merge()
    world.nightly(rps=700)
    world.wait_for_comment(later, "regression")
