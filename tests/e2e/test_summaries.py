"""What the tracking issue and Slack hear of each nightly."""
import pytest

from sim.github_repo import SUMMARY
from sim.loopback import Reply
from sim.service import wait_for
from sim.world import SCENARIO, SUMMARY_ISSUE

TO_ISSUE = {"summary_issue": SUMMARY_ISSUE}


def summaries(world, commit=""):
    return world.hosted.bodies(SUMMARY_ISSUE, f"{SUMMARY} {commit}")


@pytest.mark.threads
def test_each_nightly_has_one_summary_in_both_places(make_world):
    world = make_world(slack=True, repo=TO_ISSUE)
    pull = world.judged()
    world.settle()
    world.project.push("Tidy up")
    later = world.nightly({SCENARIO: {"rps": 700}, "<!channel>": {"KeeperCommitsFailed": 1}})
    world.settle()
    world.service.restart()
    world.settle()
    assert len(summaries(world)) == len(world.slack.messages) == 3
    [night] = summaries(world, pull.merge_commit)
    assert "Verdict: regression" in night and f"#{pull.number}" in night
    [next_night] = summaries(world, later)
    assert next_night.index("KeeperCommitsFailed") < next_night.index("Verdict") < next_night.index("still open")
    assert "&lt;!channel&gt;" in world.slack.messages[2] and "<!channel>" not in world.slack.messages[2]


def test_a_lost_reply_does_not_repeat_a_summary(make_world):
    world = make_world(slack=True, repo=TO_ISSUE, forge={"timeout_seconds": 1})
    world.github.fail("^POST", "lost")
    world.slack.fail("^POST", "lost")
    world.nightly(rps=1000)
    world.settle()
    assert len(summaries(world)) == len(world.slack.messages) == 1


def test_slack_is_tried_again_when_it_asks_and_delays_no_comment(make_world):
    world = make_world(slack=True, repo=TO_ISSUE)
    world.slack.fail("^POST", Reply(429, b"rate_limited", {"Retry-After": "2"}))
    world.nightly(rps=1000)
    wait_for(lambda: world.slack.messages)
    refused, accepted = world.slack.requests
    assert world.github.writes()[0].at < accepted.at >= refused.at + 2
