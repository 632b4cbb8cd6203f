"""Holds Nightjar, and so the stand-in, to GitHub's published OpenAPI description and example webhooks."""
import json
import re
from pathlib import Path

import jsonschema
import pytest

from sim.github import API, APP_LOGIN, TOKEN_LOGIN
from sim.github_repo import VERDICT
from sim.loopback import Request
from sim.service import wait_for
from sim.world import SUMMARY_ISSUE

pytestmark = pytest.mark.counterpart
PACKAGES = Path(__file__).parents[1] / "node_modules/@octokit"  # From `npm install --prefix tests`.


class Description:
    def __init__(self):
        self.document = json.loads((PACKAGES / "openapi/generated/api.github.com.json").read_bytes())

    def resolved(self, node):
        if isinstance(node, dict) and "$ref" in node:
            _, components, kind, name = node["$ref"].split("/")
            return self.resolved(self.document[components][kind][name])
        if isinstance(node, dict):
            return {key: self.resolved(value) for key, value in node.items()}
        return list(map(self.resolved, node)) if isinstance(node, list) else node

    def check(self, request):
        """Returns the operation's id."""
        # Paging links and redirects name a repository by its id, which the description leaves out.
        path = re.sub(r"^/repositories/\d+", "/repos/acme/keeper", request.path.removeprefix(API))
        fitting = [(template.count("{"), match, methods[request.method.lower()])
                   for template, methods in self.document["paths"].items() if request.method.lower() in methods
                   and (match := re.fullmatch(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", template), path))]
        assert fitting, f"{request.method} {path} is no operation"
        _, match, operation = min(fitting, key=lambda fit: fit[0])
        assert not operation.get("deprecated")
        parameters = {one["name"]: one["schema"] for one in self.resolved(operation.get("parameters", []))}
        for name, text in (match.groupdict() | request.query).items():
            schema = parameters[name]
            jsonschema.Draft4Validator(schema).validate(int(text) if schema.get("type") == "integer" else text)
            assert schema.get("format") != "date-time" or re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", text)
        if request.body or operation.get("requestBody", {}).get("required"):
            schema = self.resolved(operation["requestBody"]["content"][request.headers["content-type"]]["schema"])
            jsonschema.Draft4Validator(schema).validate(request.json())
            named = {name for option in [schema, *schema.get("oneOf", [])] for name in option.get("properties", {})}
            assert set(request.json()) <= named
        assert request.headers["x-github-api-version"] == "2022-11-28"
        return operation["operationId"]


@pytest.fixture(scope="module")
def description():
    return Description()


def exercise(world, login):
    world.github.page_size = 2
    world.hosted.omitted_fields.add("merge_commit_sha")
    world.nightly(rps=1000)
    pull = world.project.open()
    for _ in range(3):
        world.hosted.add_comment(pull.number, login, VERDICT)
    world.merge(pull)
    world.merge()
    world.nightly(rps=1000)
    world.settle()
    world.nightly(rps=100)
    wait_for(lambda: world.hosted.dispatches)
    world.say(pull, "/nightjar recheck")
    world.say(pull, "/nightjar not-mine it only logs", "contributor")
    wait_for(lambda: world.hosted.issues)
    for line, state in [("ack intended", "closed"), ("reopen", "open")]:
        world.say(pull, f"/nightjar {line}")
        wait_for(lambda: [issue["state"] for issue in world.hosted.issues.values()] == [state])
    world.settle()
    world.service.stop()
    assert world.service.run("doctor").returncode == 0
    world.github.app_permissions["issues"] = "read"
    world.config["summary_issue"] = world.config["regression_issues"] = None
    world.service.run("doctor")


def test_every_request_fits_the_description(make_world, description):
    used = set()
    for login in (APP_LOGIN, TOKEN_LOGIN):
        world = make_world(app=login == APP_LOGIN, git_over_http=True, config={"public_url": "https://nj.example"},
                           repo={"check": True, "label": True, "summary_issue": SUMMARY_ISSUE,
                                 "regression_issues": True, "bisect": {"workflow": "bench.yml"}})
        exercise(world, login)
        distinct = {(request.method, request.target, request.body): request for request in world.github.seen(API)}
        used |= set(map(description.check, distinct.values()))
    assert used >= {
        "actions/create-workflow-dispatch", "apps/create-installation-access-token", "apps/get-authenticated",
        "apps/get-repo-installation", "checks/create", "checks/list-for-ref", "checks/update", "issues/add-labels",
        "issues/create-comment", "issues/delete-comment", "issues/list-comments", "issues/list-comments-for-repo",
        "issues/list-events", "issues/list-labels-on-issue", "issues/remove-label", "issues/update-comment",
        "pulls/get", "pulls/list", "repos/create-commit-status", "repos/get", "repos/get-collaborator-permission-level",
        "users/get-authenticated", "repos/get-branch", "actions/get-workflow", "issues/list-labels-for-repo",
        "issues/list-for-repo", "issues/create", "issues/get", "issues/update"}


def test_the_check_refuses_a_wrong_request(description):
    request = Request("POST", f"{API}/repos/a/b/statuses/abc", {"content-type": "application/json"},
                      b'{"state": "neutral"}')
    with pytest.raises(jsonschema.ValidationError):
        description.check(request)


def test_every_example_webhook_is_accepted_and_a_merge_is_read(make_world):
    events = json.loads((PACKAGES / "webhooks-examples/api.github.com/index.json").read_bytes())
    examples = [(event["name"], example) for event in events for example in event["examples"]]
    closed = next(example for name, example in examples if name == "pull_request" and example["action"] == "closed")
    world = make_world(start=False, repo={"name": closed["repository"]["full_name"]})
    world.hosted.id = closed["repository"]["id"]
    world.service.start()
    assert len(examples) > 200
    for index, (name, example) in enumerate(examples):
        # Of a PR that is not merged, only the head is stored.
        accepted = (200, 202) if name == "pull_request" else (200,)
        assert world.service.webhook(name, example, form=index % 5 == 0).status in accepted, name
    assert world.get("pulls")["pulls"] == []

    # None of the examples is a merge, so one is made into one.
    commit = world.project.push("Update the README")
    closed["pull_request"].update(merged=True, merged_at=closed["pull_request"]["closed_at"], merge_commit_sha=commit)
    assert world.service.webhook("pull_request", closed).status == 202
    pull = world.get(f"pulls/{closed['number']}")
    assert (pull["title"], pull["merge_commit"]) == (closed["pull_request"]["title"], commit)
