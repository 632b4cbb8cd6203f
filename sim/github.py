"""A stateful stand-in for GitHub: the REST API under /api/v3, and git over HTTP."""
import base64
import hashlib
import math
import os
import re
import secrets
import subprocess
import threading
import time
from datetime import datetime, timezone
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from .github_app import APP_ID, APP_SLUG, is_valid_jwt
from .github_repo import HostedRepo, refusal
from .loopback import Json, LoopbackServer, Reply, Request
from .project import Project, iso

API = "/api/v3"
TOKEN_LOGIN = "nightjar-account"
APP_LOGIN = f"{APP_SLUG}[bot]"
JOB_LOGIN = "github-actions[bot]"
_INSTALLATION = 77


class FakeGitHub(LoopbackServer):
    def __init__(self, certificate: Path | None = None) -> None:
        super().__init__(certificate)
        self.api_url = self.url + API
        self.personal_token = "ghp_" + secrets.token_hex(18)
        self.installation_tokens: dict[str, float] = {}  # When each expires.
        self.job_tokens: dict[str, dict[str, str]] = {}  # Of CI jobs, each with its permissions.
        self.token_seconds = 3600
        self.app_permissions = {"metadata": "read", "contents": "read", "pull_requests": "write", "issues": "write",
                                "checks": "write", "actions": "write"}
        self.token_permission = "write"  # Of the personal token's user, in every repository.
        self.anonymous_fetches = 3  # How many more requests for a public repository need no credentials.
        self.page_size = 100
        self.repos: dict[str, HostedRepo] = {}  # Under former names too.
        self.lock = threading.RLock()
        self._quota = 0
        self._quota_reset = 0

    def host(self, project: Project) -> HostedRepo:
        self.repos[project.name] = HostedRepo(project, self.url)
        return self.repos[project.name]

    def issue_job_token(self, **permissions: str) -> str:
        """As Actions makes one for each job: it cannot ask who it is, and may write only what is named."""
        token = "ghs_" + secrets.token_hex(18)
        self.job_tokens[token] = permissions
        return token

    def rename(self, repo: HostedRepo, name: str) -> None:
        with self.lock:
            self.repos[name] = repo
            repo.name = name

    def limit_rate(self, calls: int, seconds: float) -> int:
        """The primary rate limit: only so many more calls until the time that it returns."""
        with self.lock:
            self._quota, self._quota_reset = calls, math.ceil(time.time() + seconds)
            return self._quota_reset

    def writes(self) -> list[Request]:
        return self.seen(f"^(POST|PATCH|PUT|DELETE) {API}/repos")

    def handle(self, request: Request) -> Reply:
        if not request.path.startswith(API + "/"):
            return self._serve_git(request)
        if "user-agent" not in request.headers:
            return refusal(403, "Please make sure your request has a User-Agent header")
        with self.lock:
            limited = time.time() < self._quota_reset
            if limited and self._quota == 0:
                reply = refusal(403, "API rate limit exceeded")
            else:
                reply = _conditional(request, self._serve_api(request, request.path.removeprefix(API)))
                self._quota -= limited and reply.status != 304
            if limited:
                reply.headers |= {"x-ratelimit-remaining": str(self._quota),
                                  "x-ratelimit-reset": str(self._quota_reset)}
            return reply

    def _login_of(self, token: str) -> str | None:
        if token == self.personal_token:
            return TOKEN_LOGIN
        if token in self.job_tokens:
            return JOB_LOGIN
        return APP_LOGIN if time.time() < self.installation_tokens.get(token, 0) else None

    def _serve_api(self, request: Request, path: str) -> Reply:
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        if re.fullmatch(r"/app(/.*)?|/repos/[^/]+/[^/]+/installation", path):
            return self._serve_app(request, path) if is_valid_jwt(token) else refusal(401, "A JWT is needed")
        login = self._login_of(token)
        if login is None:
            return refusal(401, "Bad credentials")
        if path == "/user":
            return Reply(200, {"login": login}) if login == TOKEN_LOGIN else refusal(403, "Not for an integration")
        match = re.fullmatch(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(.*)", path)
        repo = next((repo for name, repo in self.repos.items()
                     if match and (name == match[1] or str(repo.id) == match[2])), None)
        if not match or not repo:
            return refusal(404, "Not Found")
        by_id = f"{self.api_url}/repositories/{repo.id}{match[3]}"
        if match[1] not in (None, repo.name):
            location = f"{by_id}?{urlencode(request.query)}"
            return refusal(301 if request.method == "GET" else 307, "Moved Permanently", {"Location": location})
        reply = self._lacking_permission(request, match[3], repo, token) or repo.route(request, match[3], login)
        return self._page(request, reply.body, by_id) if isinstance(reply.body, list) else reply

    def _lacking_permission(self, request: Request, path: str, repo: HostedRepo, token: str) -> Reply | None:
        if token == self.personal_token:
            if path.startswith("/collaborators/") and self.token_permission == "read":
                return refusal(403, "Must have push access to view collaborator permission.")
            return None
        needed = repo.permission_for(request, path)
        if needed is None or self.job_tokens.get(token, self.app_permissions).get(needed) == "write":
            return None
        return refusal(403, "Resource not accessible by integration",
                       {"X-Accepted-GitHub-Permissions": f"{needed}=write"})

    def _serve_app(self, request: Request, path: str) -> Reply:
        if path == "/app":
            return Reply(200, {"id": APP_ID, "slug": APP_SLUG, "permissions": self.app_permissions,
                               "events": ["pull_request", "issue_comment", "push"]})
        if path.removeprefix("/repos/").removesuffix("/installation") in self.repos:
            return Reply(200, {"id": _INSTALLATION, "permissions": self.app_permissions})
        if (request.method, path) != ("POST", f"/app/installations/{_INSTALLATION}/access_tokens"):
            return refusal(404, "Not Found")
        token = f"ghs_{APP_ID}_{secrets.token_urlsafe(30)}.{secrets.token_urlsafe(30)}"
        self.installation_tokens[token] = expiry = math.ceil(time.time() + self.token_seconds)
        return Reply(201, {"token": token, "expires_at": iso(datetime.fromtimestamp(expiry, timezone.utc)),
                           "permissions": self.app_permissions})

    def _page(self, request: Request, items: list[Json], url: str) -> Reply:
        size = min(int(request.query.get("per_page", 30)), self.page_size)
        page, last = int(request.query.get("page", 1)), math.ceil(len(items) / size)
        links = [f'<{url}?{urlencode({**request.query, "page": number})}>; rel="{relation}"'
                 for relation, number in [("prev", page - 1), ("next", page + 1), ("last", last)]
                 if 1 <= number <= last and number != page]
        return Reply(200, items[(page - 1) * size:page * size], {"Link": ", ".join(links)} if links else {})

    def _serve_git(self, request: Request) -> Reply:
        name, _, rest = request.path[1:].partition(".git/")
        credentials = base64.b64decode(request.headers.get("authorization", "").removeprefix("Basic ")).decode()
        if not credentials and name in self.repos and self.repos[name].public and self.anonymous_fetches > 0:
            self.anonymous_fetches -= 1
        elif not credentials and name in self.repos and self.repos[name].public:
            return refusal(403, "Too many requests without credentials")
        elif self._login_of(credentials.partition(":")[2]) is None:
            return refusal(401, "Authentication is needed", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if name not in self.repos:
            return refusal(404, "Repository not found")
        may_push = self.job_tokens.get(credentials.partition(":")[2], {}).get("contents") == "write"
        if "git-receive-pack" in request.target and not may_push:
            return refusal(403, "Write access to repository not granted.")
        environment = {
            "REMOTE_USER": JOB_LOGIN, "CONTENT_LENGTH": str(len(request.body)),
            "PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": str(self.repos[name].project.path),
            "GIT_HTTP_EXPORT_ALL": "1", "PATH_INFO": "/" + rest, "REQUEST_METHOD": request.method,
            "QUERY_STRING": urlsplit(request.target).query, "CONTENT_TYPE": request.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", "")}
        output = subprocess.run(["git", "http-backend"], input=request.body, env=environment, capture_output=True)
        head, _, body = output.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(int(headers.pop("Status", "200")[:3]), body, headers)


def _conditional(request: Request, reply: Reply) -> Reply:
    body = reply.encoded()
    if request.method != "GET" or reply.status != 200:
        return Reply(reply.status, body, reply.headers)
    etag = f'W/"{hashlib.sha256(body).hexdigest()}"'
    if request.headers.get("if-none-match") == etag:
        return Reply(304, b"", {"ETag": etag})
    return Reply(200, body, {**reply.headers, "ETag": etag})


class FakeSlack(LoopbackServer):
    def __init__(self) -> None:
        super().__init__()
        self.webhook_url = f"{self.url}/services/{secrets.token_hex(12)}"
        self.messages: list[str] = []

    def handle(self, request: Request) -> Reply:
        if self.url + request.path != self.webhook_url:
            return Reply(404, b"no_service")
        self.messages.append(request.json()["text"])
        return Reply(200, b"ok")
