"""What the stand-in for GitHub keeps of one repository, and its routes under /repos/OWNER/NAME."""
import itertools
import re
from collections import defaultdict
from datetime import datetime, timezone
from typing import Callable
from urllib.parse import unquote

from .github_app import APP_ID
from .loopback import Json, Reply, Request
from .project import Project, Pull, iso

VERDICT = "<!-- nightjar:verdict -->"
ALERT = "<!-- nightjar:alert"
SUMMARY = "<!-- nightjar:summary"

_ids = itertools.count(5_000_000_000)  # Past 32 bits, as GitHub's are.


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Reply:
    return Reply(status, {"message": message}, headers or {})


def invalid(resource: str, field: str, cause: str) -> Reply:
    """A 422, whose message says nothing of the cause."""
    return Reply(422, {"message": "Validation Failed",
                       "errors": [{"resource": resource, "field": field, "code": "custom", "message": cause}]})


def _now() -> str:
    return iso(datetime.now(timezone.utc))


def _written_by(login: str) -> Json:
    by_app = login.endswith("[bot]")
    return {"user": {"login": login, "type": "Bot" if by_app else "User"},
            "performed_via_github_app": {"id": APP_ID} if by_app else None}


class HostedRepo:
    def __init__(self, project: Project, web_url: str) -> None:
        self.project = project
        self.web_url = web_url
        self.id = next(_ids)
        self.name = project.name
        self.public = False
        self.comments: dict[int, Json] = {}
        self.issues: dict[int, Json] = {}  # Those opened through the API.
        self.deleted_issues: set[int] = set()
        self.transferred_issues: dict[int, str] = {}  # The API's address of each in its next repository.
        self.has_issues = True
        self.authors: dict[int, str] = defaultdict(lambda: "contributor")  # Of PRs.
        self.labels: dict[int, list[str]] = defaultdict(list)
        self.known_labels: set[str] = set()
        self.workflows = {"bench.yml": "active"}
        self.statuses: list[Json] = []
        self.check_runs: list[Json] = []
        self.dispatches: list[Json] = []
        self.locked: set[int] = set()
        self.permissions = {"maintainer": "write"}
        self.omitted_fields: set[str] = set()  # From every PR.

    def bodies(self, issue: int, marker: str = "") -> list[str]:
        return [comment["body"] for comment in self.thread(issue) if comment["body"].startswith(marker)]

    def thread(self, issue: int) -> list[Json]:
        return [comment for comment in list(self.comments.values()) if comment["issue"] == issue]

    def add_comment(self, issue: int, login: str, body: str) -> Json:
        number = next(_ids)
        page = f"{self.web_url}/{self.name}/{'pull' if issue in self.project.pulls else 'issues'}/{issue}"
        now = _now()
        self.comments[number] = {
            "id": number, "issue": issue, "body": body, **_written_by(login),
            "html_url": f"{page}#issuecomment-{number}", "created_at": now, "updated_at": now}
        return self.comments[number]

    def add_issue(self, login: str, title: str, body: str) -> Json:
        number, self.project.next_number = self.project.next_number, self.project.next_number + 1
        self.issues[number] = {"number": number, "title": title, "body": body, "state": "open", "state_reason": None,
                               **_written_by(login), "updated_at": _now()}
        return self._describe_issue(number)

    def delete_issue(self, number: int) -> None:
        del self.issues[number]
        self.deleted_issues.add(number)

    def transfer_issue(self, number: int, to: "HostedRepo") -> None:
        issue = self.issues.pop(number)
        there = to.add_issue(issue["user"]["login"], issue["title"], issue["body"])["number"]
        self.transferred_issues[number] = f"{self.web_url}/api/v3/repositories/{to.id}/issues/{there}"

    def describe(self) -> Json:
        return {"id": self.id, "full_name": self.name, "private": not self.public, "archived": False,
                "has_issues": self.has_issues, "default_branch": self.project.branch,
                "permissions": {"pull": True, "push": True}}

    def describe_pull(self, pull: Pull, in_list: bool = False) -> Json:
        merged_at = pull.merged_at and iso(pull.merged_at)
        fields = {
            "number": pull.number, "title": pull.title, "state": "closed" if merged_at else "open",
            "user": {"login": self.authors[pull.number]},
            "merged": bool(merged_at), "merged_at": merged_at, "closed_at": merged_at,
            "updated_at": iso(pull.updated_at), "merge_commit_sha": pull.merge_commit, "commits": len(pull.changes),
            "base": {"ref": pull.base, "repo": self.describe()},
            "head": {"ref": pull.branch, "sha": pull.head, "repo": self.describe()}, **pull.overrides}
        omitted = self.omitted_fields | ({"merged", "commits"} if in_list else set())
        return {name: value for name, value in fields.items() if name not in omitted}

    def merge_event(self, pull: Pull) -> Json:
        return {"action": "closed", "pull_request": self.describe_pull(pull), "repository": self.describe()}

    def comment_event(self, comment: Json) -> Json:
        issue = {"number": comment["issue"], **({"pull_request": {}} if comment["issue"] in self.project.pulls else {})}
        return {"action": "created", "issue": issue, "comment": comment, "repository": self.describe()}

    def permission_for(self, request: Request, path: str) -> str | None:
        """What an App must be allowed to write for this call."""
        if request.method == "GET":
            return None
        if thread := re.match(r"/issues/(\d+)/", path):
            new_label = path.endswith("/labels") and not self.known_labels.issuperset(request.json()["labels"])
            return "pull_requests" if int(thread[1]) in self.project.pulls and not new_label else "issues"
        if re.fullmatch(r"/issues(/\d+)?", path):
            return "issues"
        return {"check-runs": "checks", "statuses": "statuses", "actions": "actions"}.get(path.split("/")[1])

    def route(self, request: Request, path: str, login: str) -> Reply:
        """A reply whose body is a list is paged by the caller."""
        routes: dict[str, Callable[..., Reply]] = {
            r"GET ": lambda: Reply(200, self.describe()),
            r"GET /branches/(.+)": self._get_branch,
            r"GET /labels": lambda: Reply(200, [{"name": name} for name in sorted(self.known_labels)]),
            r"GET /pulls": lambda: self._list_pulls(request),
            r"GET /pulls/(\d+)": self._get_pull,
            r"GET /issues": lambda: self._list_issues(request),
            r"POST /issues": lambda: self._create_issue(request, login),
            r"(?:GET|PATCH) /issues/(\d+)": lambda number: self._serve_issue(request, int(number)),
            r"GET /issues/(\d+)/events": self._list_events,
            r"GET /issues/comments": lambda: self._list_comments(request, list(self.comments.values())),
            r"GET /issues/(\d+)/comments": lambda issue: self._list_comments(request, self.thread(int(issue))),
            r"POST /issues/(\d+)/comments": lambda issue: self._create_comment(request, int(issue), login),
            r"(?:PATCH|DELETE) /issues/comments/(\d+)": lambda number: self._change_comment(request, int(number)),
            r"(?:GET|POST) /issues/(\d+)/labels": lambda issue: self._add_labels(request, int(issue)),
            r"DELETE /issues/(\d+)/labels/([^/]+)": self._remove_label,
            r"GET /collaborators/([^/]+)/permission":
                lambda who: Reply(200, {"permission": self.permissions.get(who, "read")}),
            r"POST /statuses/(\w+)": lambda commit: self._create_status(request, commit),
            r"GET /commits/(\w+)/check-runs":
                lambda commit: Reply(200, {"check_runs": [r for r in self.check_runs if r["head_sha"] == commit]}),
            r"(?:POST|PATCH) /check-runs(?:/(\d+))?": lambda number: self._put_check_run(request, number, login),
            r"GET /actions/workflows/([^/]+)": self._get_workflow,
            r"POST /actions/workflows/([^/]+)/dispatches": lambda workflow: self._dispatch(request, workflow),
        }
        for pattern, handle in routes.items():
            if match := re.fullmatch(pattern, f"{request.method} {path}"):
                return handle(*(group and unquote(group) for group in match.groups()))
        return refusal(404, "Not Found")

    def _get_branch(self, name: str) -> Reply:
        try:
            return Reply(200, {"name": name, "commit": {"sha": self.project.tip(name)}})
        except FileNotFoundError:
            return refusal(404, "Branch not found")

    def _get_workflow(self, name: str) -> Reply:
        return Reply(200, {"state": self.workflows[name]}) if name in self.workflows else refusal(404, "Not Found")

    def _list_pulls(self, request: Request) -> Reply:
        by_update = request.query.get("sort") == "updated"
        pulls = sorted(list(self.project.pulls.values()), reverse=request.query.get("direction", "desc") == "desc",
                       key=lambda pull: (pull.updated_at.timestamp() if by_update else 0, pull.number))
        described = [self.describe_pull(pull, in_list=True) for pull in pulls]
        return Reply(200, [pull for pull in described if request.query.get("state", "open") in (pull["state"], "all")])

    def _get_pull(self, number: str) -> Reply:
        pull = self.project.pulls.get(int(number))
        return Reply(200, self.describe_pull(pull)) if pull else refusal(404, "Not Found")

    def _describe_issue(self, number: int) -> Json:
        return {"number": number, "state": "open", **self.issues.get(number, {}), "locked": number in self.locked,
                "repository_url": f"{self.web_url}/api/v3/repos/{self.name}"}

    def _list_issues(self, request: Request) -> Reply:
        return Reply(200, [self._describe_issue(number) for number, issue in sorted(self.issues.items(), reverse=True)
                           if self.has_issues and request.query.get("state", "open") in (issue["state"], "all")
                           and request.query.get("creator") in (issue["user"]["login"], None)
                           and issue["updated_at"] >= request.query.get("since", "")])

    def _create_issue(self, request: Request, login: str) -> Reply:
        if not self.has_issues:
            return refusal(410, "Issues are disabled for this repo")
        for field, limit in [("title", 256), ("body", 65536)]:
            if len(request.json()[field]) > limit:
                return invalid("Issue", field, f"{field} is too long (maximum is {limit} characters)")
        return Reply(201, self.add_issue(login, request.json()["title"], request.json()["body"]))

    def _serve_issue(self, request: Request, number: int) -> Reply:
        if number in self.transferred_issues:
            return refusal(301, "Moved Permanently", {"Location": self.transferred_issues[number]})
        if number in self.deleted_issues:
            return refusal(410, "This issue was deleted")
        if number >= self.project.next_number:
            return refusal(404, "Not Found")
        if not self.has_issues and number not in self.project.pulls:
            return refusal(410, "Issues are disabled for this repo")
        if request.method == "PATCH":
            self.issues[number].update(request.json(), updated_at=_now())
        return Reply(200, self._describe_issue(number))

    def _list_events(self, number: str) -> Reply:
        commit = self.project.pulls[int(number)].merge_commit
        return Reply(200, [{"event": "merged", "commit_id": commit}, {"event": "closed", "commit_id": None}])

    def _list_comments(self, request: Request, comments: list[Json]) -> Reply:
        return Reply(200, [comment for comment in comments if comment["updated_at"] >= request.query.get("since", "")])

    def _create_comment(self, request: Request, issue: int, login: str) -> Reply:
        if issue >= self.project.next_number:
            return refusal(404, "Not Found")
        if issue in self.locked:
            return refusal(403, "Unable to create comment because issue is locked.")
        if len(request.json()["body"]) > 65536:
            return invalid("IssueComment", "body", "Body is too long (maximum is 65536 characters)")
        return Reply(201, self.add_comment(issue, login, request.json()["body"]))

    def _change_comment(self, request: Request, number: int) -> Reply:
        if number not in self.comments:
            return refusal(404, "Not Found")
        if request.method == "DELETE":
            del self.comments[number]
            return Reply(204)
        self.comments[number].update(body=request.json()["body"], updated_at=_now())
        return Reply(200, self.comments[number])

    def _add_labels(self, request: Request, issue: int) -> Reply:
        if request.method == "POST":
            self.known_labels.update(request.json()["labels"])
            self.labels[issue] += [name for name in request.json()["labels"] if name not in self.labels[issue]]
        return Reply(200, [{"name": name} for name in self.labels[issue]])

    def _remove_label(self, issue: str, name: str) -> Reply:
        if name not in self.labels[int(issue)]:
            return refusal(404, "Label does not exist")
        self.labels[int(issue)].remove(name)
        return Reply(200, [])

    def _create_status(self, request: Request, commit: str) -> Reply:
        if len(request.json().get("description", "")) > 140:
            return invalid("Status", "description", "description is too long (maximum is 140 characters)")
        self.statuses.append({"sha": commit, **request.json()})
        return Reply(201, self.statuses[-1])

    def _put_check_run(self, request: Request, number: str | None, login: str) -> Reply:
        if not login.endswith("[bot]"):
            return refusal(403, "You must authenticate via a GitHub App.")
        if number is None:
            self.check_runs.append({"id": next(_ids), "app": {"id": APP_ID}, **request.json()})
            return Reply(201, self.check_runs[-1])
        run = next(run for run in self.check_runs if run["id"] == int(number))
        run.update(request.json())
        return Reply(200, run)

    def _dispatch(self, request: Request, workflow: str) -> Reply:
        if workflow not in self.workflows:
            return refusal(404, "Not Found")
        self.dispatches.append({"workflow": workflow, **request.json()})
        return Reply(204)
