"""Nightjar with no server: the action's own script, in jobs whose token behaves as that of Actions does."""
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest
from ci_job import DATA_BRANCH, WRITES, Jobs, bare_table, git

from sim.github_repo import ALERT, SUMMARY
from sim.project import iso
from sim.service import BINARY
from sim.world import CLEAN, REGRESSION, SCENARIO, SUMMARY_ISSUE

FORK = {"full_name": "stranger/keeper"}


@pytest.fixture
def world(make_world):
    return make_world(start=False, repo={"comment_since": None})


@pytest.fixture
def jobs(world):
    return Jobs(world)


def ask(world, *arguments, status=0):
    """A question in a developer's fresh clone, with no flag for the facts."""
    clone = world.folder / "developer"
    if not clone.exists():
        git(world.folder, "clone", "-q", world.project.path, clone)
    git(clone, "fetch", "-q")
    done = subprocess.run([BINARY, *map(str, arguments), "--format", "json"], cwd=clone, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout) if status == 0 else done.stderr


def change_data_branch(world, change):
    clone = world.folder / "editor"
    git(world.folder, "clone", "-q", "-b", DATA_BRANCH, world.project.path, clone)
    change(clone)
    git(clone, "add", "-A")
    git(clone, "commit", "-qm", "By hand")
    git(clone, "push", "-q")


def test_a_week_with_two_jobs_at_once_each_night_and_then_a_move_to_the_service(world, jobs):
    project = world.project
    options = f"--summary-issue {SUMMARY_ISSUE}\n--check"

    def night(rps):
        project.advance(days=1)
        header, *rows = project.nightly({SCENARIO: {"rps": rps}, "read-no-fault": {"rps": 500}}).splitlines()
        tables = [f"{header}\n{row}\n" for row in rows]
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(lambda table: jobs.passes(table, options=options), tables))

    earlier = project.merge()
    night(1000)
    calm = [project.merge(), project.merge()]
    night(1000)
    innocent, culprit = project.merge(), project.merge()
    assert any("regression" in done.summary for done in night(700))
    [issue] = world.hosted.issues.values()
    assert all(REGRESSION in world.comments(pull)[0] for pull in (innocent, culprit))

    # One command is heard by its own job, and one only by the next night's.
    said = world.hosted.add_comment(innocent.number, "contributor", "/nightjar not-mine it only logs")
    jobs.passes(None, "issue_comment", world.hosted.comment_event(said), options=options)
    assert "probably not from this PR" in world.comments(innocent)[0]
    world.hosted.add_comment(culprit.number, "maintainer", "/nightjar ack the price of checksums")
    later = []
    for _ in range(4):
        later.append(project.merge())
        night(700)

    assert issue["state"] == "closed" and list(world.hosted.issues.values()) == [issue]
    assert world.comments(earlier) == [] and "checksums" in world.comments(culprit)[0]
    assert all(CLEAN in world.comments(pull)[0] for pull in calm + later)
    assert all(len(world.comments(pull)) == 1 for pull in [*calm, innocent, culprit, *later])
    assert [len(world.comments(pull, "<!-- nightjar:reply")) for pull in (innocent, culprit)] == [1, 1]
    # Nothing shows that the first nightly is whole, so its summary waits for an hour, which never passes here.
    assert len(world.hosted.bodies(SUMMARY_ISSUE, SUMMARY)) == 6 and len(jobs.files("runs")) == 14
    assert not world.github.seen("^DELETE") and not world.github.seen("/user$") and jobs.files("state/lease") == []
    assert len(world.github.seen("/api/v3/")) < 200
    assert subprocess.run(["git", "-C", project.path, "merge-base", "master", DATA_BRANCH]).returncode == 1

    [regression] = ask(world, "regressions")["regressions"]
    assert (regression["state"], regression["suspects"]) == ("acknowledged", [culprit.number])
    verdicts = ask(world, "verdict", "--summary")["pulls"]

    world.config["summary_issue"] = SUMMARY_ISSUE
    world.config["regression_issues"] = True
    for _ in range(2):
        moved = world.service.run("backfill", "--data-branch", DATA_BRANCH, "--git", world.folder / "developer")
        assert moved.returncode == 0, moved.stderr
    writes = len(world.github.writes())
    world.service.start()
    world.settle()
    # That summary, and nothing else.
    assert len(world.github.writes()) == writes + 1 and len(world.hosted.bodies(SUMMARY_ISSUE, SUMMARY)) == 7
    assert world.get("pulls")["pulls"] == verdicts and len(world.get("audit")["entries"]) == 2
    pull = world.merge()
    world.nightly({SCENARIO: {"rps": 700}, "read-no-fault": {"rps": 500}})
    world.wait_for_comment(pull, CLEAN)


def test_many_first_jobs_at_once_lose_no_run(world, jobs):
    tables = [world.project.nightly({f"shard-{shard}": {"rps": 1000}}) for shard in range(5)]
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(jobs.passes, tables))
    assert len(jobs.files("runs")) == 5 and len(ask(world, "series")["series"]) == 5


def test_a_partial_clone_gets_the_files_that_it_needs(world, jobs):
    git(world.project.path, "config", "uploadpack.allowFilter", "true")
    world.project.push("Add rules", {"nightjar-rules.toml": 'extends = "keeper"\n'})
    jobs.nightly(1000, partial=True)
    documentation, pull = world.project.merge(world.project.open(path="README.md")), world.project.merge()
    done = jobs.nightly(600, partial=True)
    assert "::warning" not in done.stdout and git(done.clone, "config", "remote.origin.promisor") == "true"
    assert "probably not" in world.comments(documentation)[0] and "Fix or revert" in world.comments(pull)[0]


def test_fail_on_is_reached_after_all_is_stored_and_posted(world, jobs):
    jobs.nightly(1000, **{"fail-on": "regression"})
    pull = world.project.merge()
    done = jobs.run(bare_table(600), **{"fail-on": "regression"})
    assert done.returncode == 1 and "regression" in done.summary and REGRESSION in world.comments(pull)[0]
    assert git(done.clone, "status", "--porcelain") == "?? results.tsv"


def test_a_job_whose_record_was_lost_doubles_no_post_and_an_old_lease_holds_nobody_up(world, jobs):
    jobs.nightly(1000)
    state = git(world.project.path, "rev-parse", DATA_BRANCH)
    pull = world.project.merge()
    jobs.nightly(600)

    def as_if_killed(clone):
        git(clone, "checkout", state, "--", "state")
        (clone / "state/lease").write_text(f"{iso(datetime.now(timezone.utc) - timedelta(seconds=1))} killed\n")

    change_data_branch(world, as_if_killed)
    jobs.passes()
    assert len(world.comments(pull)) == 1 and len(world.hosted.issues) == 1 and world.comments(pull, ALERT) == []


def test_deleting_its_file_retracts_a_run(world, jobs):
    jobs.nightly(1000)
    pull = world.project.merge()
    jobs.nightly(600)
    [bad] = [path for path in jobs.files("runs") if pull.merge_commit[:8] in path]
    change_data_branch(world, lambda clone: (clone / bad).unlink())
    jobs.nightly(1000)
    assert CLEAN in world.comments(pull)[0] and [one["state"] for one in world.hosted.issues.values()] == ["closed"]


@pytest.mark.parametrize("damage, message", [
    (lambda text: text.replace("\t1000", "\t900"), "does not match its digest"),
    (lambda text: text[:40], "not as Nightjar wrote it"),
    (lambda text: text.replace('"format":1', '"format":2'), "a later release wrote it"),
])
def test_a_changed_file_is_named_and_nothing_is_built_on_it(world, jobs, damage, message):
    jobs.nightly(1000)
    [path] = jobs.files("runs")
    change_data_branch(world, lambda clone: (clone / path).write_text(damage((clone / path).read_text())))
    done = jobs.run(bare_table(1000))
    assert done.returncode != 0 and message in done.stdout and jobs.files("runs") == [path]
    assert message in ask(world, "nightlies", status=2)


def test_a_pr_is_answered_before_its_merge_and_the_same_comment_then_holds_the_nightlies(world, jobs):
    world.project.push("Add rules", {"nightjar-rules.toml": 'extends = "keeper"\n[pool]\nagainst = "nightly"\n'})
    base = world.project.tip()
    jobs.nightly(1000)
    pull = world.project.open()
    world.project.merge()
    jobs.nightly(2000)
    done = jobs.of_pull(pull, 700, options="--check", **{"fail-on": "regression"})
    assert done.returncode == 1 and "-30.0" in done.summary, done.stdout
    assert "::notice title=Nightjar::The verdict is regression." in done.stdout
    assert f"against the nightly [`{base[:8]}`]" in world.comments(pull)[0]
    assert [(one["sha"], one["state"]) for one in world.hosted.statuses if one["sha"] == pull.head] == [
        (pull.head, "failure")]
    world.project.merge(pull)
    jobs.nightly(1400)
    [comment] = world.comments(pull)
    assert "2,000" in comment and "Fix or revert" in comment and world.comments(pull, ALERT) == []


def test_a_run_with_no_pool_names_the_rule_that_would_give_it_a_baseline(world, jobs):
    jobs.nightly(1000)
    assert '`against = "nightly"`' in jobs.of_pull(world.project.open(), 500).summary


def test_a_probe_that_is_started_by_hand_finds_the_culprit(world, jobs):
    jobs.nightly(1000)
    innocent, culprit = world.project.merge(), world.project.merge()
    jobs.nightly(600)
    inputs = {"commit": innocent.merge_commit, "scenarios": "", "branch": "master"}
    jobs.passes(bare_table(1000), "workflow_dispatch", {"inputs": inputs}, innocent.merge_commit)
    assert CLEAN in world.comments(innocent)[0] and "Fix or revert" in world.comments(culprit)[0]


def test_a_forks_job_only_judges_and_its_artifact_speaks_for_its_own_head_alone(world, jobs):
    world.project.push("Add rules", {"nightjar-rules.toml": 'extends = "keeper"\n[pool]\nagainst = "nightly"\n'})
    jobs.nightly(1000)
    other, pull = world.project.open(), world.project.open()
    pull.overrides["head"] = {"ref": "master", "sha": pull.head, "repo": FORK}
    own = jobs.of_pull(pull, 600, permissions={})
    assert own.returncode == 0 and REGRESSION in own.summary and "workflow_run" in own.stdout, own.stdout
    assert world.comments(pull) == [] and len(jobs.files("runs")) == 1 and "Stored" not in own.stdout

    def follow(table, head=pull.head):
        run = {"id": 7, "event": "pull_request", "head_sha": head, "head_branch": "master", "head_repository": FORK,
               "pull_requests": []}
        return jobs.passes(table, "workflow_run", {"workflow_run": run})

    forged = world.project.nightly({SCENARIO: {"rps": 1}}) + world.project.pr_run(other, {SCENARIO: {"rps": 1}})
    assert "left out" in follow("\n".join(dict.fromkeys(forged.split("\n")))).stdout
    assert "No PR has" in follow(bare_table(1), "f" * 40).stdout and len(jobs.files("runs")) == 1
    follow(bare_table(600))
    assert REGRESSION in world.comments(pull)[0] and world.comments(other) == []
    heads = [json.loads(git(world.project.path, "show", f"{DATA_BRANCH}:{path}").split("\n")[0])
             for path in jobs.files("runs")]
    assert {(head["pr"], head["untrusted"]) for head in heads} == {(None, 0), (pull.number, 1)}


def test_a_missing_permission_is_named(world, jobs):
    done = jobs.run(bare_table(1000), permissions={})
    assert done.returncode == 3 and "contents: write" in done.stdout
    jobs.nightly(1000)
    pull = world.project.merge()
    done = jobs.nightly(600, permissions={**WRITES, "issues": "read"})
    assert "::warning" in done.stdout and "needs issues=write" in done.summary and len(world.comments(pull)) == 1
    jobs.passes()
    assert len(world.hosted.issues) == 1


def test_what_a_spent_quota_or_an_outage_leaves_is_posted_by_the_next_job(world, jobs):
    jobs.nightly(1000)
    pulls = [world.project.merge() for _ in range(6)]
    world.github.limit_rate(7, 3600)
    assert "waiting for a rate limit" in jobs.nightly(1000).stdout
    assert 0 < sum(len(world.comments(pull)) for pull in pulls) < 6
    done = jobs.run(bare_table(1000))
    assert done.returncode == 3 and "the next job will try again" in done.stdout and len(jobs.files("runs")) == 3
    world.github.limit_rate(0, -1)
    jobs.passes()
    assert [len(world.comments(pull)) for pull in pulls] == [1] * 6


@pytest.mark.parametrize("inputs, message", [
    ({"results": "no results here"}, "results.tsv"),
    ({"files": "*.json"}, "*.json matches no file"),
    ({"options": "--data-branch master"}, "a tracked branch"),
    ({"options": "--data-branch code"}, "not one that Nightjar made"),
    ({"options": "--track absent"}, "cannot fetch"),
    ({"on_path": False}, "set version to a release"),
])
def test_a_slip_changes_no_branch(world, jobs, inputs, message):
    world.project.reset(world.project.tip(), "code")
    before = git(world.project.path, "for-each-ref")
    done = jobs.run(**{"results": bare_table(1000), **inputs})
    assert done.returncode != 0 and message in done.stdout, done.stdout
    assert git(world.project.path, "for-each-ref") == before and world.github.writes() == []
