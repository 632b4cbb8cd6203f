"""Open PRs, from real webhooks and clones. tests/unit/bot/open_pull_stories_test.cc covers when each post is due."""
import json
import subprocess

from sim.service import BINARY
from sim.world import CLEAN, REGRESSION, SCENARIO

AGAINST_NIGHTLY = 'extends = "keeper"\n[pool]\nagainst = "nightly"\n'


def test_the_service_fetches_a_head_to_find_its_merge_base_and_follows_a_rebase(make_world, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text(AGAINST_NIGHTLY)
    world = make_world(git_over_http=True, repo={"open_prs": True, "rules": rules})

    def deliver(action):
        event = {**world.hosted.merge_event(pull), "action": action}
        world.service.webhook("pull_request", event).expect_success()

    base = world.nightly(rps=1000)
    pull = world.project.open()
    deliver("opened")
    world.merge()
    later = world.nightly(rps=2000)
    world.pr_run(pull, rps=700)
    assert base[:8] in world.wait_for_comment(pull, "-30.0")
    answer = world.get(f"pulls/{pull.number}")
    assert (answer["state"], answer["verdict"], answer["final"]) == ("open", "regression", False)

    world.project.amend(pull)
    deliver("synchronize")
    world.wait_for_comment(pull, "Stale")
    world.pr_run(pull, rps=2000)
    assert later[:8] in world.wait_for_comment(pull, CLEAN)
    assert len(world.comments(pull, "")) == 1


def test_the_command_answers_for_an_open_pr_with_or_without_a_list(make_world):
    world = make_world(start=False)
    project, folder = world.project, world.folder
    (folder / "rules.toml").write_text(AGAINST_NIGHTLY)
    (folder / "nightly.tsv").write_text(project.nightly({SCENARIO: {"rps": 1000}}))
    pull = project.open()
    (folder / "pr.tsv").write_text(project.pr_run(pull, {SCENARIO: {"rps": 700}}))

    def ask(*options):
        command = [BINARY, "verdict", "--git", project.path, "--rules", "rules.toml", "--results", "nightly.tsv",
                   "--pr-results", "pr.tsv", "--pr", str(pull.number), *options]
        return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout

    def listed():
        (folder / "prs.csv").write_text(f"pr,mergedAt,mergeCommit,headRefOid\n{pull.number},,,{pull.head}\n")
        return json.loads(ask("--prs", "prs.csv", "--format", "json"))["pulls"][0]["verdict"]

    assert REGRESSION in ask() and listed() == "regression"
    project.advance(hours=1)
    project.amend(pull)
    assert listed() == "pending"


def test_an_open_prs_acknowledgement_is_among_the_decisions_in_force(make_world, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text(AGAINST_NIGHTLY)
    world = make_world(repo={"open_prs": True, "rules": rules})
    world.nightly(rps=1000)
    pull = world.project.open()
    world.service.webhook("pull_request", {**world.hosted.merge_event(pull), "action": "opened"}).expect_success()
    world.pr_run(pull, rps=700)
    world.wait_for_comment(pull, REGRESSION)

    world.api("POST", f"pulls/{pull.number}/ack", {"who": "maintainer", "why": "intended"}).expect_success()
    assert [one["pr"] for one in world.get("decisions")["decisions"]] == [pull.number]
