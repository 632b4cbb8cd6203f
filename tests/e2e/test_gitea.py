"""The main job against a real forge: a private repository, its own webhooks, and its three ways of merging."""
import base64
import contextlib

import pytest
from gitea_server import USER, Gitea

from sim.github_repo import VERDICT
from sim.service import Service, wait_for
from sim.world import CLEAN, REGRESSION, SCENARIO

pytestmark = pytest.mark.counterpart
NAME = f"{USER}/keeper"
REPO = f"repos/{NAME}"


@pytest.fixture
def gitea():
    with contextlib.closing(Gitea()) as server:
        server.insist("POST", "user/repos",
                      {"name": "keeper", "private": True, "auto_init": True, "default_branch": "master"})
        yield server


@pytest.fixture
def service(gitea, tmp_path):
    service = Service(tmp_path, {
        "poll_seconds": 3600, "settle_seconds": 0, "forge": {"kind": "gitea", "api_url": f"{gitea.url}/api/v1"},
        "repos": [{"name": NAME, "branches": ["master"], "rules": "keeper", "check": True, "label": True}]},
        {"NIGHTJAR_FORGE_TOKEN": gitea.token})
    service.start()
    yield service
    assert service.stop() == 0
    print(service.log()[-2500:])
    assert service.log_faults([]) == [] and service.events("stage failed") == []


def merge(gitea, method, branch):
    """Returns the PR's number. A rebased one has two commits, which must both count as its own."""
    content = base64.b64encode(b"text").decode()
    gitea.call("POST", f"{REPO}/contents/{branch}", {"new_branch": branch, "content": content})
    if method == "rebase":
        gitea.call("POST", f"{REPO}/contents/another", {"branch": branch, "content": content})
    number = gitea.call("POST", f"{REPO}/pulls", {"base": "master", "head": branch, "title": branch})["number"]
    gitea.insist("POST", f"{REPO}/pulls/{number}/merge", {"Do": method, "delete_branch_after_merge": True})
    return number


def nightly(gitea, service, rps):
    commit = gitea.call("GET", f"{REPO}/branches/master")["commit"]["id"]
    service.request("POST", f"/api/v1/{REPO}/results?commit={commit}",
                    f"scenario,metric,value\n{SCENARIO},rps,{rps}\n").expect_success()
    return commit


def comments(gitea, number):
    return [comment["body"] for comment in gitea.call("GET", f"{REPO}/issues/{number}/comments")
            if comment["body"].startswith(VERDICT)]


def test_each_way_of_merging_ends_with_one_correct_comment(gitea, service):
    gitea.call("POST", f"{REPO}/hooks", {
        "type": "gitea", "active": True, "events": ["pull_request", "issue_comment", "push"],
        "config": {"url": f"{service.url}/webhook", "content_type": "json", "secret": service.webhook_secret}})
    expected = {}
    commit = nightly(gitea, service, 1000)
    for method, rps, words in [("merge", 1000, [CLEAN]), ("squash", 800, [f"{REGRESSION}, from this PR", "-20.0"]),
                               ("rebase", 400, [f"{REGRESSION}, from this PR", "-50.0"])]:
        number, before = merge(gitea, method, f"by-{method}"), commit
        commit = nightly(gitea, service, rps)
        expected[number] = [*words, before, commit]
        wait_for(lambda: gitea.call("GET", f"{REPO}/commits/{commit}/statuses"), "the commit status")
    assert expected[number].pop(0) in comments(gitea, number)[0]  # The acknowledgement changes that headline.
    gitea.call("POST", f"{REPO}/issues/{number}/comments", {"body": "/nightjar ack intended"})
    wait_for(lambda: "`intended`" in comments(gitea, number)[0], "the acknowledgement")
    acknowledged = number

    # With no webhook, the poll at the next start finds this one.
    service.stop()
    polled = merge(gitea, "squash", "while-down")
    expected[polled] = [CLEAN]
    service.start()
    nightly(gitea, service, 400)
    wait_for(lambda: comments(gitea, polled) and service.request("GET", f"/api/v1/{REPO}").json()["waiting"] == 0)
    for number, words in expected.items():
        [body] = comments(gitea, number)
        assert [word for word in words if word not in body] == []
        wanted = ["perf: " + ("clean" if CLEAN in words else "resolved" if number == acknowledged else "regression")]
        wait_for(lambda: [label["name"] for label in gitea.call("GET", f"{REPO}/issues/{number}/labels")] == wanted)


def test_an_idle_mirror_is_not_fetched_and_a_push_with_no_webhook_still_is(gitea, service):
    def wait_for_checks():
        before = service.request("GET", f"/api/v1/{REPO}").json()["fetched_at"]
        wait_for(lambda: service.request("GET", f"/api/v1/{REPO}").json()["fetched_at"] != before)

    service.config["poll_seconds"] = 0.2
    service.restart()
    wait_for_checks()
    wait_for_checks()
    tag = gitea.call("POST", f"{REPO}/tags", {"tag_name": "v1", "target": "master"})
    wait_for_checks()
    wait_for_checks()
    fetched_tag = service.folder / "data/git/1.git/refs/tags" / tag["name"]
    assert not fetched_tag.exists()
    gitea.call("POST", f"{REPO}/contents/file", {"content": base64.b64encode(b"text").decode()})
    wait_for(fetched_tag.exists)


def test_doctor_wants_a_token_that_may_read_permissions(gitea, service):
    service.env["NIGHTJAR_FORGE_TOKEN"] = gitea.add_user("bot")
    gitea.call("PUT", f"{REPO}/collaborators/bot", {"permission": "write"})
    assert "does not administer" in service.run("doctor").stdout.partition(f"FAIL  {NAME} commands: ")[2]
    gitea.call("PUT", f"{REPO}/collaborators/bot", {"permission": "admin"})
    assert service.run("doctor").returncode == 0
