"""One regression from its first nightly to its closed issue, on a real forge, with the service killed at each write."""
import base64
import contextlib
import http.client
import re
import threading
from urllib.parse import urlsplit

import pytest
from gitea_server import USER, Gitea

from sim.github_repo import ALERT, VERDICT
from sim.loopback import LoopbackServer, Reply
from sim.service import Service, wait_for
from sim.world import SCENARIO

pytestmark = pytest.mark.counterpart
NAME = f"{USER}/keeper"
REPO = f"repos/{NAME}"


class DeadlyRelay(LoopbackServer):
    """Passes the service's calls on to Gitea. When Gitea has made a write, the service dies before it hears of that."""

    def __init__(self, gitea):
        super().__init__()
        self.gitea = urlsplit(gitea.url)
        self.service = None
        self.fatal = []
        self.lock = threading.Lock()

    def handle(self, request):
        with contextlib.closing(http.client.HTTPConnection(self.gitea.hostname, self.gitea.port)) as connection:
            connection.request(request.method, request.target, request.body or None, request.headers)
            reply = connection.getresponse()
            body = reply.read()
        write = (request.method, request.path, request.body)
        # An edit or a status may rightly be sent again, and the story would not end if that were fatal too.
        if request.method == "GET" or write in self.fatal:
            return Reply(reply.status, body, {"Link": reply.getheader("Link", "")})
        with self.lock:
            self.fatal.append(write)
            self.service.kill()
        return Reply(0)


class Story:
    def __init__(self, gitea, relay, folder):
        self.gitea, self.relay = gitea, relay
        gitea.insist("POST", "user/repos", {"name": "keeper", "auto_init": True, "default_branch": "master"})
        self.tokens = {name: gitea.add_user(name) for name in ("contributor", "owner")}
        self.tokens["bot"] = gitea.add_user("bot", "write:repository,write:issue,read:user")  # As docs/setup.md says.
        gitea.call("PUT", f"{REPO}/collaborators/bot", {"permission": "admin"})
        gitea.call("PUT", f"{REPO}/collaborators/contributor", {"permission": "read"})
        rules = folder / "rules.toml"
        rules.write_text('extends = "keeper"\n[[series]]\nowners = ["@owner"]\n')
        self.service = relay.service = Service(folder, {
            "poll_seconds": 0.5, "settle_seconds": 0, "webhooks": False,
            "forge": {"kind": "gitea", "api_url": f"{relay.url}/api/v1", "web_url": gitea.url, "timeout_seconds": 5},
            "repos": [{"name": NAME, "branches": ["master"], "rules": rules, "regression_issues": True, "label": True,
                       "check": True}]}, {"NIGHTJAR_FORGE_TOKEN": self.tokens["bot"]})

    def until(self, condition, what):
        """Starts the service again whenever it has been killed."""
        def attempt():
            with self.relay.lock:
                if self.service.process is None:
                    self.service.start()
            # It may be killed in the middle of an answer.
            with contextlib.suppress(ConnectionError, http.client.HTTPException):
                return condition()

        return wait_for(attempt, what)

    def kill(self):
        with self.relay.lock:
            self.service.kill()

    def ask(self, path=""):
        reply = self.service.request("GET", f"/api/v1/{REPO}{path}")
        return reply.json() if reply.status == 200 else {}

    def merge(self, title, path, login=None):
        """The branch is pushed for `login`, who needs only read access to open the PR."""
        branch = re.sub(r"\W+", "-", title).strip("-")
        self.gitea.call("POST", f"{REPO}/contents/{path}",
                        {"new_branch": branch, "content": base64.b64encode(title.encode()).decode()})
        pull = self.gitea.call("POST", f"{REPO}/pulls", {"base": "master", "head": branch, "title": title},
                               self.tokens.get(login))
        self.gitea.insist("POST", f"{REPO}/pulls/{pull['number']}/merge", {"Do": "squash"})
        self.until(lambda: self.ask(f"/pulls/{pull['number']}").get("verdict") == "pending", "the merge to be found")
        return pull["number"]

    def nightly(self, rps):
        commit = self.gitea.call("GET", f"{REPO}/branches/master")["commit"]["id"]
        self.until(lambda: self.service.request("POST", f"/api/v1/{REPO}/results?commit={commit}",
                                                f"scenario,metric,value\n{SCENARIO},rps,{rps}\n").status < 300,
                   "the upload")
        self.kill()
        return commit

    def issues(self):
        return self.gitea.call("GET", f"{REPO}/issues?type=issues&state=all")

    def comments(self, number, marker="<!-- nightjar:"):
        return [comment["body"] for comment in self.gitea.call("GET", f"{REPO}/issues/{number}/comments")
                if comment["body"].startswith(marker)]

    def shows(self, number):
        """A PR's labels, and the state of its check."""
        commit = self.gitea.call("GET", f"{REPO}/pulls/{number}")["merge_commit_sha"]
        statuses = self.gitea.call("GET", f"{REPO}/commits/{commit}/statuses")
        return ([label["name"] for label in self.gitea.call("GET", f"{REPO}/issues/{number}/labels")],
                max(statuses, key=lambda status: status["id"])["status"] if statuses else None)

    def events(self, number, kind):
        return [event for event in self.gitea.call("GET", f"{REPO}/issues/{number}/timeline") or []
                if re.fullmatch(kind, event["type"]) and event["user"]["login"] == "bot"]


@pytest.fixture
def story(tmp_path):
    with contextlib.closing(Gitea()) as gitea, contextlib.closing(DeadlyRelay(gitea)) as relay:
        story = Story(gitea, relay, tmp_path)
        yield story
        story.kill()
        print(story.service.log()[-2500:])
        assert story.service.log_faults([]) == [] and relay.crashes == []


def test_from_a_shared_regression_through_not_mine_and_a_revert_to_the_closed_issue(story):
    red, resolved = (["perf: regression"], "failure"), (["perf: resolved"], "success")
    first = story.nightly(1000)
    innocent = story.merge("Log slow requests", "src/log.cc", "contributor")
    culprit = story.merge("Check ACLs under the lock", "src/storage.cc")
    manual = story.merge("Describe the commands", "docs/commands.md")
    slow = story.nightly(700)
    story.until(lambda: [story.shows(pr) for pr in (innocent, culprit, manual)]
                == [red, red, (["perf: watch"], "success")], "the alarms")
    [issue] = story.issues()
    assert issue["state"] == "open" and "2 suspects" in issue["body"] and "```mermaid" in issue["body"]
    assert f"/issues/{issue['number']}/" in story.comments(manual)[0]

    assert story.gitea.call("GET", f"{REPO}/collaborators/contributor/permission")["permission"] == "read"
    story.gitea.call("POST", f"{REPO}/issues/{innocent}/comments", {"body": "/nightjar not-mine it only logs"},
                     story.tokens["contributor"])
    story.kill()
    story.until(lambda: story.shows(innocent) == resolved and "it only logs" in story.issues()[0]["body"],
                "the contributor to be cleared")
    assert story.shows(culprit) == red and story.issues()[0]["state"] == "open"
    assert story.until(lambda: story.ask(f"/range?from={first}&to={slow}"), "the range")["gate"] == "block"

    revert = story.merge(f'Revert "Check ACLs under the lock (#{culprit})"', "src/storage_before.cc")
    story.kill()
    story.until(lambda: "has been reverted" in story.issues()[0]["body"], "the issue to tell of the revert")
    story.nightly(1000)
    story.until(lambda: story.shows(culprit) == resolved and story.shows(revert) == (["perf: clean"], "success")
                and story.issues()[0]["state"] == "closed" and story.ask().get("waiting") == 0, "the end")

    [issue] = story.issues()
    assert issue["state"] == "closed" and f"Recovered with the revert `#{revert}`" in issue["body"]
    assert len(story.events(issue["number"], "close|reopen")) == 1 and story.comments(issue["number"]) == []
    for pr in (innocent, culprit, manual, revert):
        [comment] = story.comments(pr, VERDICT)
        assert "🔴" not in comment.partition("<details>")[0] and story.comments(pr, ALERT) == []
        assert story.events(pr, r"\w+_ref") == []
    assert len(story.comments(innocent, "<!-- nightjar:reply")) == 1
    audit = story.until(lambda: story.ask("/audit"), "the audit log")
    assert [entry["who"] for entry in audit["entries"]] == ["contributor"]
    told = wait_for(lambda: story.gitea.call("GET", "notifications", token=story.tokens["owner"]), "the mention")
    assert [one["subject"]["title"] for one in told] == [issue["title"]]

    # Had a creation been sent twice, a later clean-up could have hidden that from the threads.
    creations = [(request.path, request.body) for request in story.relay.seen("^POST .*/(issues|comments)$")]
    assert len(creations) == 6 and not story.relay.seen("^DELETE .*/comments/")
    assert len(story.relay.fatal) > 20
