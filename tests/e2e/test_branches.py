"""Merge queues and release branches, through the service and the command line."""
import json
import subprocess

import pytest

from sim.service import BINARY
from sim.world import SCENARIO

PR_TOKEN = "the-token-of-forks"


@pytest.mark.parametrize("from_fork", [False, True])
def test_a_merge_queues_run_is_a_nightly_unless_the_pr_token_sent_it(make_world, from_fork):
    world = make_world(env={"NIGHTJAR_PR_TOKEN": PR_TOKEN})
    base = world.nightly(rps=1000)
    pull = world.merge()
    queue = f"gh-readonly-queue/master/pr-1-{base}"
    table = world.project.nightly({SCENARIO: {"rps": 500}}, world.project.tip(), queue)
    reply = world.api("POST", "results", table, PR_TOKEN).expect_success() if from_fork else world.upload(table)
    assert reply["pr_runs"] == int(from_fork)
    world.settle()
    assert world.get(f"pulls/{pull.number}")["verdict"] == ("pending" if from_fork else "regression")


def test_a_dropped_queue_entry_causes_no_warning(world):
    pull = world.judged(rps=1000)
    world.upload(world.project.nightly({SCENARIO: {"rps": 1}}, "abcdef0123", "gh-readonly-queue/master/pr-9-abcdef0"))
    world.settle()
    assert world.get("pulls")["warnings"] == []
    assert world.get(f"pulls/{pull.number}")["verdict"] == "clean"


def test_a_body_names_the_pr_that_is_reverted(world):
    culprit = world.judged()
    revert = world.project.merge()
    event = world.hosted.merge_event(revert)
    event["pull_request"]["body"] = f"Reverts #{culprit.number}\r\n\r\nIt was slow."
    world.service.webhook("pull_request", event).expect_success()
    world.settle()
    assert world.get(f"pulls/{culprit.number}")["reverted_by"] == revert.number


def test_the_command_line_lets_a_release_branch_inherit_from_the_trunk(world, tmp_path):
    project = world.project
    tables = [project.nightly({SCENARIO: {"rps": 1000}})]
    project.reset(project.tip(), "release")
    project.push("Go on")
    tables.append(project.nightly({SCENARIO: {"rps": 2000}}))
    pull = project.merge(project.open(base="release"))
    tables.append(project.nightly({SCENARIO: {"rps": 700}}, branch="release"))
    command = [BINARY, "verdict", "--pr", str(pull.number), "--git", project.git.path, "--branch", "release",
               "--format", "json"]
    for index, table in enumerate(tables):
        (tmp_path / f"{index}.tsv").write_text(table)
        command += ["--results", tmp_path / f"{index}.tsv"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    answer = json.loads(done.stdout)
    assert (answer["pulls"][0]["verdict"], answer["warnings"], done.stderr) == ("regression", [], "")
