"""The action that uploads results: what it files them under, and how it sends them."""

import os
import shutil
import subprocess

import pytest
import yaml

from action_runner import ACTION, run_action
from scratch_clone import ScratchClone
from sim.loopback import LoopbackServer, Reply

TOKEN = 'write-"token"\\of-the-action'
RESULTS = "BenchmarkGet-8 1000 250 ns/op\n"
ODD_BRANCH = "fix/é&pr=9#$(false)'%41+"


class Recorder(LoopbackServer):
    """Keeps each upload, and answers with the statuses of its script. 0 drops the connection."""

    def __init__(self):
        self.uploads, self.script = [], []
        super().__init__()

    def handle(self, request):
        authorization = request.headers["authorization"]
        self.uploads.append({**request.query, "body": request.body.decode(), "authorization": authorization})
        return Reply(self.script.pop(0) if self.script else 200, f"line\n::warning::{authorization}".encode())


@pytest.fixture
def recorder():
    recorder = Recorder()
    yield recorder
    recorder.close()


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    origin = ScratchClone(tmp_path_factory.mktemp("origin"))
    origin.git("config", "uploadpack.allowAnySHA1InWant", "true")
    at = origin.at = {"old": origin.commit("Start"), "base": origin.commit("Go on")}
    for name, parents in (("head", ["old"]), ("merge", ["base", "head"]), ("other", ["old"])):
        at[name] = origin.git("commit-tree", "-m", name, "HEAD^{tree}", *(f"-p{at[parent]}" for parent in parents))
    return origin


def check_out(workspace, origin, commit, ref=None):
    """Leaves what actions/checkout does: one commit, no parents, and the ref that it was asked for."""
    (workspace / "bench.txt").write_text(RESULTS)
    if commit:
        clone = ScratchClone(workspace, "unborn")
        clone.git("fetch", "-q", "--depth=1", origin.path.as_uri(), origin.at[commit] + (f":{ref}" if ref else ""))
        clone.git("checkout", "-q", ref[11:] if ref and ref.startswith("refs/heads/") else origin.at[commit])


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


def event_of(name, at):
    """The event's name, GITHUB_SHA, GITHUB_REF and the payload."""
    pull = {"number": 7, "merged": False, "merge_commit_sha": None, "head": {"sha": at["head"], "ref": ODD_BRANCH},
            "base": {"sha": at["old"], "ref": "master"}}
    trigger = {"event": "pull_request", "head_sha": at["head"], "head_branch": "master", "pull_requests": []}
    on_master = (at["base"], "refs/heads/master")
    return {
        "pull_request": (name, at["merge"], "refs/pull/7/merge", {"pull_request": pull}),
        "pull_request_target": (name, *on_master, {"pull_request": pull}),
        "merged": ("pull_request", *on_master,
                   {"pull_request": {**pull, "merged": True, "merge_commit_sha": at["base"]}}),
        "merge_group": (name, at["merge"], f"refs/heads/gh-readonly-queue/master/pr-7-{at['base']}", {}),
        "tag": ("push", at["base"], "refs/tags/v1", {}),
        "after_fork": ("workflow_run", *on_master, {"workflow_run": trigger}),
        "after_pull": ("workflow_run", *on_master,
                       {"workflow_run": {**trigger, "head_branch": "fix", "pull_requests": [{"number": 7}]}}),
        "after_push": ("workflow_run", *on_master, {"workflow_run": {
            **trigger, "event": "push", "head_sha": at["old"], "pull_requests": [{"number": 3}]}}),
    }.get(name, (name, *on_master, {}))


def upload(workspace, origin, recorder, event="schedule", env=None, **inputs):
    inputs = {"url": recorder.url + "/", "token": TOKEN, "files": "bench.txt", **inputs}
    inputs["commit"] = origin.at.get(inputs.get("commit"), inputs.get("commit", ""))
    done = run_action(workspace, inputs, *event_of(event, origin.at), env=env)
    assert TOKEN not in done.stdout
    return done


def test_a_testbed_and_a_machine_are_sent_as_given(workspace, origin, recorder):
    check_out(workspace, origin, "base", "refs/heads/master")
    assert upload(workspace, origin, recorder, testbed="arm&pr=9", machine="Fast chip").returncode == 0
    [sent] = recorder.uploads
    assert (sent["testbed"], sent["machine"], sent.get("pr")) == ("arm&pr=9", "Fast chip", None)


OWN = ("head", ODD_BRANCH, "7")


@pytest.mark.parametrize("event, checkout, inputs, expected", [
    ("schedule", ["base", "refs/heads/master"], {}, ("base", "master", None)),
    ("schedule", ["other", "refs/heads/release/1"], {}, ("other", "release/1", None)),
    ("schedule", [None], {}, ("base", "master", None)),
    ("tag", ["base"], {}, ("base", None, None)),
    ("workflow_dispatch", ["old"], {}, ("old", "master", None)),
    ("workflow_dispatch", ["base", "refs/heads/master"], {"commit": "old"}, ("old", "master", None)),
    ("workflow_dispatch", ["old", "refs/tags/v0"], {"commit": "v0"}, ("old", "master", None)),
    ("workflow_dispatch", [None], {}, "set commit"),
    ("issue_comment", ["merge", "refs/remotes/pull/7/merge"], {}, ("head", None, "7")),
    ("issue_comment", ["head"], {"pr": "7"}, ("head", None, "7")),
    ("pull_request", ["merge", "refs/remotes/pull/7/merge"], {}, OWN),
    ("pull_request", ["merge"], {"commit": "merge"}, OWN),
    ("pull_request", ["head"], {}, OWN),
    ("pull_request", [None], {}, OWN),
    ("pull_request", ["other", f"refs/heads/{ODD_BRANCH}"], {}, ("other", ODD_BRANCH, "7")),
    ("pull_request", ["other"], {}, "neither the head of PR 7"),
    ("pull_request", ["old"], {}, "is the base branch"),
    ("pull_request_target", ["base", "refs/heads/master"], {}, "is the base branch"),
    ("pull_request_target", ["base"], {"branch": "master"}, ("base", "master", None)),
    ("pull_request_target", ["head"], {}, OWN),
    ("pull_request_target", ["merge"], {}, OWN),
    ("pull_request_target", ["other", "refs/remotes/pull/7/head"], {}, ("other", ODD_BRANCH, "7")),
    ("merged", ["base"], {}, ("base", "master", None)),
    ("merge_group", ["merge"], {}, ("merge", "gh-readonly-queue", "7")),
    ("after_push", [None], {}, ("old", "master", None)),
    ("after_pull", ["head"], {}, ("head", "fix", "7")),
    ("after_pull", ["base"], {}, "not what the triggering run tested"),
    ("after_fork", [None], {}, "set pr"),
    ("after_fork", ["base"], {"commit": "head", "pr": "7"}, ("head", "master", "7")),
])
def test_results_go_under_what_was_tested(workspace, origin, recorder, event, checkout, inputs, expected):
    check_out(workspace, origin, *checkout)
    done = upload(workspace, origin, recorder, event, **inputs)
    if isinstance(expected, str):
        assert (done.returncode, recorder.uploads) == (1, []) and expected in done.stdout
        return
    assert done.returncode == 0, done.stdout
    [sent] = recorder.uploads
    commit, branch, pr = expected
    if event == "merge_group":
        branch += f"/master/pr-7-{origin.at['base']}"
    assert (sent["commit"], sent.get("branch"), sent.get("pr")) == (origin.at[commit], branch, pr)
    assert done.outputs == {"commit": origin.at[commit], "branch": branch or "", "pr": pr or "", "run": sent["run"]}


def test_a_retry_repeats_the_very_request_and_a_refusal_is_final(workspace, origin, recorder):
    check_out(workspace, origin, None)
    recorder.script = [0, 503, 422]
    done = upload(workspace, origin, recorder)
    assert done.returncode == 1 and "the service answered 422" in done.stdout
    assert "\n::warning" not in done.stdout
    assert recorder.uploads == [recorder.uploads[0]] * 3
    assert (recorder.uploads[0]["body"], recorder.uploads[0]["authorization"]) == (RESULTS, f"Bearer {TOKEN}")


def test_curl_gets_the_token_in_no_argument_or_variable(workspace, origin, recorder, tmp_path):
    check_out(workspace, origin, None)
    (tmp_path / "curl").write_text(f'#!/bin/sh\n(printf "%s\\n" "$@"; env) >seen\nexec {shutil.which("curl")} "$@"\n')
    (tmp_path / "curl").chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SHELLOPTS": "xtrace"}
    assert upload(workspace, origin, recorder, env=env).returncode == 0
    seen = (workspace / "seen").read_text()
    assert "/api/v1/repos/acme/kv/results?" in seen and TOKEN not in seen


def test_files_are_lines_of_paths_and_globs(workspace, origin, recorder):
    for name in ("my [1].txt", "-", "out a.json", "out b.json"):
        (workspace / name).write_text(name)
    assert upload(workspace, origin, recorder, files=" my [1].txt\r\n\n-\nout *.json\n").returncode == 0
    assert [sent["body"] for sent in recorder.uploads] == ["my [1].txt", "-", "out a.json", "out b.json"]
    assert len({(sent["run"], sent["time"]) for sent in recorder.uploads}) == 1


@pytest.mark.parametrize("inputs, message", [
    ({"token": ""}, "token is empty"),
    ({"files": "bench.txt\n*.json"}, "*.json is no readable file"),
    ({"files": "\n"}, "files is empty"),
    ({"commit": "nowhere"}, "is no hash"),
    ({"checkout": "elsewhere"}, "is no clone"),
    ({"repository": "kv"}, "OWNER/NAME"),
    ({"branch": "a\npr=1"}, "one line"),
    ({"url": "127.0.0.1"}, "url must be"),
])
def test_a_wrong_input_sends_nothing(workspace, origin, recorder, inputs, message):
    check_out(workspace, origin, None)
    done = upload(workspace, origin, recorder, **inputs)
    assert (done.returncode, recorder.uploads) == (1, []) and message in done.stdout


def test_the_real_service_judges_what_the_action_sends(make_world, workspace):
    world = make_world(repo={"name": "acme/kv", "rules": "generic"})
    clone = ScratchClone(workspace, "unborn")

    def measure(commit, nanoseconds, *event, token=world.service.write_token):
        clone.git("fetch", "-q", world.project.path, "master")
        clone.git("checkout", "-q", commit)
        (workspace / "bench.txt").write_text(RESULTS.replace("250", str(nanoseconds)))
        inputs = {"url": world.service.url, "token": token, "files": "bench.txt"}
        return run_action(workspace, inputs, *(event or ("schedule", commit, "refs/heads/master")))

    assert measure(world.project.tip(), 250).returncode == 0
    pull = world.merge(world.project.open(), "merge")
    event = {"pull_request": {"number": pull.number, "head": {"sha": pull.head, "ref": ODD_BRANCH}}}
    own = measure(pull.merge_commit, 400, "pull_request", pull.merge_commit, f"refs/pull/{pull.number}/merge", event)
    [sample] = world.get(f"samples?commit={pull.head}")["samples"]
    assert [sample[key] for key in ("role", "pr", "branch", "run")] == [
        "pr-run", pull.number, ODD_BRANCH, own.outputs["run"]]

    # The job is run three times: the second only uploads again, and the third measures again.
    for nanoseconds in (500, 500, 510):
        assert measure(pull.merge_commit, nanoseconds).returncode == 0
    world.wait_for_comment(pull, "egression")
    assert "answered 401" in measure(pull.merge_commit, 1, token="not-the-token").stdout
    assert sorted(s["value"] for s in world.get(f"samples?commit={pull.merge_commit}")["samples"]) == [500, 510]


@pytest.mark.counterpart
def test_actionlint_accepts_the_example_and_checks_its_inputs(workspace):
    ScratchClone(workspace)
    shutil.copytree(ACTION, workspace / ".github/actions/upload")
    (workspace / ".github/workflows").mkdir()

    def lint(text):
        (workspace / ".github/workflows/bench.yml").write_text(text)
        return subprocess.run(["actionlint"], cwd=workspace, capture_output=True, text=True)

    example = (ACTION / "example-workflow.yml").read_text()
    done = lint(example)
    assert done.returncode == 0, done.stdout + done.stderr
    assert 'missing input "files"' in lint(example.replace("files:", "run:")).stdout


def test_the_example_files_a_dispatched_run_under_the_branch_that_was_asked_for():
    checkout, _, upload = yaml.safe_load((ACTION / "example-workflow.yml").read_text())["jobs"]["bench"]["steps"]
    assert upload["with"]["branch"] == "${{ inputs.branch }}"
    assert checkout["with"]["ref"].startswith("${{ inputs.commit || inputs.branch ||")
