"""Regressions' issues over HTTP, against the stand-in for GitHub. tests/unit/bot/ covers when each change is due."""
import re

import pytest

from sim.github import APP_LOGIN, TOKEN_LOGIN
from sim.service import wait_for
from sim.world import REGRESSION

ISSUES = {"regression_issues": True}


def only_issue(world, state="open", holding=""):
    def found():
        return [issue for issue in list(world.hosted.issues.values())
                if issue["user"]["login"] in (APP_LOGIN, TOKEN_LOGIN)]

    wait_for(lambda: any(issue["state"] == state and holding in issue["body"] for issue in found()),
             f"an issue that is {state} and holds {holding!r}")
    [issue] = found()
    return issue


@pytest.mark.parametrize("app", [False, True])
def test_a_lost_reply_and_a_copied_marker_leave_one_issue_of_ours(make_world, app):
    world = make_world(app=app, repo=ISSUES)
    world.github.page_size = 1
    mend = world.github.fail("^POST .*/issues$", "lost", 10**6)
    world.nightly(rps=1000)
    pull = world.merge(world.project.open("Thanks @someone, fixes #1"))
    world.nightly(rps=700)
    issue = only_issue(world)
    world.service.kill()
    copy = world.hosted.add_issue("stranger", issue["title"], issue["body"])
    mend()
    world.service.start()
    world.wait_for_comment(pull, f"/issues/{issue['number']}")
    assert not re.search(r"#\d|@\w|/pulls?/", re.sub("`[^`]*`", "", issue["body"]))

    world.merge()
    world.nightly(rps=1000)
    assert only_issue(world, "closed", "Recovered")["state_reason"] == "completed"
    assert world.hosted.issues[copy["number"]]["state"] == "open"


def test_a_command_on_the_issue_is_found_by_polling(make_world):
    world = make_world(repo=ISSUES)
    world.judged()
    world.hosted.add_comment(only_issue(world)["number"], "maintainer", "/nightjar noise a faulty disk")
    assert only_issue(world, "closed", "a faulty disk")["state_reason"] == "not_planned"


def test_a_transferred_issue_is_left_alone_but_one_in_a_renamed_repository_is_not(make_world):
    world = make_world(start=False, repo=ISSUES)
    elsewhere = world.add_repo("acme/elsewhere").hosted
    world.service.start()
    pull = world.judged()
    number = only_issue(world)["number"]
    world.github.rename(world.hosted, "acme/renamed")
    world.say(pull, "/nightjar not-mine it only logs")
    only_issue(world, holding="it only logs")

    world.hosted.transfer_issue(number, elsewhere)
    world.say(pull, "/nightjar ack intended")
    world.wait_for_comment(pull, "intended")
    world.settle()
    [moved] = elsewhere.issues.values()
    assert world.hosted.issues == {} and moved["state"] == "open" and "intended" not in moved["body"]


def test_a_deleted_issue_returns_with_the_next_change(make_world):
    world = make_world(repo=ISSUES)
    pull = world.judged()
    world.hosted.delete_issue(only_issue(world)["number"])
    world.say(pull, "/nightjar not-mine it only logs")
    world.wait_for_comment(pull, f"/issues/{only_issue(world, holding='it only logs')['number']}")


def test_disabled_issues_are_a_standing_error_that_doctor_explains(make_world):
    world = make_world(app=True, repo=ISSUES)

    def disabled_during(step):
        world.hosted.has_issues = False
        step()
        wait_for(lambda: "gave up" in world.wait_for_error("publish"), "the issue to be given up")
        assert "disabled" in world.wait_for_error("publish")
        assert "FAIL  acme/keeper issues: the repository's issues are disabled" in world.service.run("doctor").stdout
        world.hosted.has_issues = True
        world.service.restart()

    disabled_during(lambda: world.wait_for_comment(world.judged(), REGRESSION))
    only_issue(world)
    disabled_during(lambda: (world.merge(), world.nightly(rps=1000)))
    only_issue(world, "closed")

    assert world.service.run("doctor").returncode == 0
    world.github.app_permissions["issues"] = "read"
    assert "lacks issues:write" in world.service.run("doctor").stdout


def test_a_dry_run_shows_the_issue_and_its_end(make_world):
    world = make_world(start=False, repo=ISSUES)
    world.service.start("--dry-run")
    world.judged()
    wait_for(lambda: "would open an issue in acme/keeper" in world.service.output())
    world.merge()
    world.nightly(rps=1000)
    wait_for(lambda: "would close the issue" in world.service.output())
    assert world.service.output().count("would open an issue") == 1 and world.github.writes() == []
