"""Comments, from real webhooks and merges. The stories of tests/unit/bot/ cover when each is due."""
import re

import pytest

from sim.world import CLEAN, REGRESSION, SUMMARY_ISSUE


def use_rules(world, text):
    world.config["rules"] = world.folder / "rules.toml"
    world.config["rules"].write_text(f'extends = "keeper"\n{text}\n')


@pytest.mark.threads
@pytest.mark.parametrize("app", [False, True])
def test_each_way_of_merging_ends_with_one_comment(make_world, app):
    world = make_world(app=app, tls=app, git_over_http=True)
    world.nightly(rps=1000)
    for method, rps in [("merge", 700), ("squash", 500), ("rebase", 300)]:
        pull = world.merge(world.project.open(commits=3), method)
        world.nightly(rps=rps)
        world.wait_for_comment(pull, REGRESSION)
    world.settle()
    for pull in world.project.pulls.values():
        assert len(world.comments(pull, "")) == 1
        assert world.get(f"pulls/{pull.number}")["attribution"] == "sole"


def test_repeated_and_reordered_webhooks_change_nothing(world):
    pull = world.project.open()
    opened = {**world.hosted.merge_event(pull), "action": "opened"}
    world.nightly(rps=1000)
    world.merge(pull)
    world.nightly(rps=700)
    world.wait_for_comment(pull)
    world.service.webhook("pull_request", world.hosted.merge_event(pull), form=True).expect_success()
    world.service.webhook("pull_request", opened).expect_success()
    world.settle()
    assert len(world.github.writes()) == 1
    assert world.get(f"pulls/{pull.number}")["verdict"] == "regression"


def test_new_rules_change_the_api_at_once_and_calm_comments_only_on_request(world):
    pull = world.judged(900)
    world.wait_for_comment(pull, "Watch")
    world.settle()
    old_hash = world.get()["rules_hash"]
    use_rules(world, "[metrics]\nrps = { clean = 40, watch = 50 }")
    world.service.restart()
    world.settle()
    assert world.get()["rules_hash"] != old_hash
    assert world.get(f"pulls/{pull.number}")["verdict"] == "clean"
    assert len(world.github.writes()) == 1
    world.api("POST", "recheck").expect_success()
    world.wait_for_comment(pull, CLEAN)


def test_a_force_push_orphans_a_pr_and_its_nightly(world):
    base = world.project.tip()
    orphan = world.judged(500)
    world.wait_for_comment(orphan, REGRESSION)
    world.project.reset(base)
    pull = world.merge()
    world.nightly(rps=1000)
    world.wait_for_comment(pull, CLEAN)
    world.wait_for_comment(orphan, "Not on the tracked branch")
    assert world.get(f"pulls/{pull.number}")["adjacent"]["windows"][0]["pre_commit"] == base


def test_comment_paths_limits_comments_but_not_the_co_merged(make_world):
    world = make_world(start=False)
    use_rules(world, 'comment_paths = ["src/keeper/"]')
    world.service.start()
    world.nightly(rps=1000)
    outside = world.merge(world.project.open(path="docs/index.md"))
    # Only the first of its commits touches the component.
    inside = world.project.open(commits=2)
    inside.changes[0] = {"src/keeper/log.cc": "changed"}
    world.merge(inside, "rebase")
    world.nightly(rps=700)
    world.wait_for_comment(inside, f"#{outside.number}")
    world.settle()
    assert world.comments(outside) == []


def test_a_long_list_of_co_merged_prs_folds_and_leaves_no_backlinks(world):
    world.nightly(rps=1000)
    pulls = [world.merge(world.project.open("Thanks @someone, fixes #1")) for _ in range(15)]
    world.nightly(rps=700)
    body = world.wait_for_comment(pulls[0], "14 co-merged PRs</summary>")
    assert not re.search(r"#\d|@\w|(?<!redirect\.)github\.com/\S+/pull/", re.sub("`[^`]*`", "", body))


def test_a_dry_run_prints_and_leaves_the_posting_to_a_real_one(make_world):
    world = make_world(start=False, slack=True, repo={"summary_issue": SUMMARY_ISSUE, "label": True, "check": True})
    world.service.start("--dry-run")
    pull = world.judged()
    world.settle()
    printed = world.service.output()
    assert printed.count(f"would comment on acme/keeper#{pull.number}\n") == 1
    assert REGRESSION in printed and "perf: regression" in printed
    assert world.github.writes() == [] and world.slack.requests == []
    world.service.restart()
    world.wait_for_comment(pull, REGRESSION)
