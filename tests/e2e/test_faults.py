"""Nothing acknowledged is lost and nothing is posted twice, whatever fails."""
import contextlib
import http.client
import itertools
import random
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sim.github_repo import ALERT, SUMMARY, refusal
from sim.loopback import LoopbackServer, Reply
from sim.service import BINARY, wait_for
from sim.world import CLEAN, REGRESSION, SCENARIO, SUMMARY_ISSUE

EVERYTHING = {"check": True, "label": True, "summary_issue": SUMMARY_ISSUE}
FAULTS = {"5xx": refusal(502, "Bad Gateway"), "timeout": "timeout", "lost": "lost"}
# Each call of the story below, by whether an App makes it or a personal token.
APP_CALLS = [
    "GET .*/installation$", "POST .*/access_tokens$", "GET .*/app$", "GET .*/acme/keeper$", "GET .*/pulls$",
    "GET .*/pulls/2$", "GET .*/issues/2/events$", "GET .*/issues/comments$", "GET .*/issues/2/comments$",
    "POST .*/issues/2/comments$", "GET .*/issues/1/comments$", "POST .*/issues/1/comments$", "PATCH .*/comments/",
    "GET .*/labels$", "POST .*/labels$", "DELETE .*/labels/", "GET .*/check-runs$", "POST .*/check-runs$",
    "PATCH .*/check-runs/", "GET .*/permission$", "GET .*/info/refs$", "POST .*/git-upload-pack$",
    "GET .*/branches/master$"]
TOKEN_CALLS = ["GET .*/user$", "POST .*/statuses/"]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("app", [True, False])
def test_each_call_fails_in_turn(make_world, app, fault):
    world = make_world(start=False, app=app, git_over_http=True, repo=EVERYTHING, forge={"timeout_seconds": 0.5})
    world.hosted.omitted_fields.add("merge_commit_sha")
    calls = APP_CALLS if app else TOKEN_CALLS
    for call in calls:
        world.github.fail(call, FAULTS[fault])
    world.service.start()
    pull = world.judged(1000)
    world.wait_for_comment(pull, CLEAN)
    world.settle()
    world.github.fail("POST .*/issues/2/comments$", FAULTS[fault])  # The follow-up.
    world.nightly(rps=100)
    world.wait_for_comment(pull, marker=ALERT)
    world.say(pull, "/nightjar ack intended")
    world.wait_for_comment(pull, "`intended`")
    world.settle()

    for call in calls:
        assert any(request.status in (0, 502) for request in world.github.seen(call)), call
    assert not app or all(any(map(request.matches, calls)) for request in world.github.requests)
    assert (len(world.comments(pull)), len(world.comments(pull, ALERT))) == (1, 1)
    assert len(world.hosted.bodies(SUMMARY_ISSUE)) == 2
    assert world.hosted.labels[pull.number] == ["perf: resolved"]
    assert "This alarm has ended" in world.comments(pull, ALERT)[0]
    assert len(world.hosted.check_runs) == (1 if app else 0)
    assert REGRESSION in (world.hosted.check_runs[0]["output"]["title"] if app
                          else world.hosted.statuses[-1]["description"])


@pytest.mark.threads
def test_a_comment_that_lands_after_its_timeout_and_its_retry_is_deleted(make_world):
    world = make_world(forge={"timeout_seconds": 2})
    posts = itertools.count()

    def delay_the_first(request, proceed):
        if request.matches("^POST") and next(posts) == 0:
            wait_for(lambda: world.hosted.comments)
        return proceed()

    world.github.interceptors.append(delay_the_first)
    pull = world.judged()
    wait_for(lambda: world.github.seen("^DELETE"))
    world.settle()
    assert len(world.comments(pull)) == 1


@pytest.mark.threads
def test_an_outage_delays_comments_and_loses_none(make_world):
    world = make_world(app=True, git_over_http=True)
    world.wait_for_comment(world.judged(1000))
    mend = world.github.fail("", refusal(503, "Service Unavailable"), times=10**6)
    for rps in (700, 700, 400, 400):
        world.merge()
        world.project.merge()  # Its webhook is lost in the outage.
        world.nightly(rps=rps)
    world.service.restart()
    world.wait_for_error("poll")
    mend()
    for pull in world.project.pulls.values():
        world.wait_for_comment(pull)
    world.settle()
    assert [len(world.comments(pull, "")) for pull in world.project.pulls.values()] == [1] * 9
    assert world.get()["errors"] == []


@pytest.mark.threads
@pytest.mark.parametrize("app", [False, True])
def test_many_clients_and_repositories_at_once(make_world, app):
    world = make_world(start=False, app=app, git_over_http=True, repo=EVERYTHING)
    repos = [world, *(world.add_repo(f"acme/other-{n}", **EVERYTHING) for n in range(2))]
    deliveries = []
    for repo in repos:
        for night in range(6):
            pull = repo.project.merge()
            table = repo.project.nightly({SCENARIO: {"rps": 1000 if night < 3 else 700}})
            deliveries += [(repo.announce, pull), (repo.upload, table), (repo.get, "pulls")] * 2
    random.Random(1).shuffle(deliveries)
    world.service.start()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda delivery: delivery[0](delivery[1]), deliveries))
    for repo in repos:
        repo.settle()
        verdicts = [repo.get(f"pulls/{number}")["verdict"] for number in repo.project.pulls]
        assert verdicts == ["incomplete", "clean", "clean", "regression", "clean", "clean"]
        assert [repo.hosted.labels[number] for number in repo.project.pulls] == [[f"perf: {v}"] for v in verdicts]
        assert [len(repo.comments(pull)) for pull in repo.project.pulls.values()] == [1] * 6


class Killer:
    """Kills the service at a random point: before or after GitHub handles a request, or after a random time."""

    def __init__(self, world, seed):
        self.service = world.service
        self.random = random.Random(seed)
        self.countdown = None
        self.process = None
        self.killed_at = set()  # The methods of the requests.
        world.github.interceptors.append(self._intercept)

    def start_service(self):
        self.service.kill()
        self.countdown = None
        self.service.start()
        self.process = self.service.process
        by_time = self.random.random() < 0.4
        # A write counts for more than a read, because most harm can be done around one.
        self.countdown = None if by_time else self.random.randint(1, 40)
        self.timer = threading.Timer(self.random.uniform(0, 0.15) if by_time else 1, self.process.kill)
        self.timer.start()

    def wait(self):
        self.process.wait()
        self.timer.cancel()

    def _intercept(self, request, proceed):
        self._tick(request)
        reply = proceed()
        self._tick(request)
        return reply

    def _tick(self, request):
        countdown = self.countdown
        if countdown is not None:
            self.countdown = countdown = countdown - (1 if request.method == "GET" else 6)
            if countdown <= 0:
                self.killed_at.add(request.method)
                self.process.kill()


@pytest.mark.parametrize("seed", range(4))
def test_kill_9_at_50_random_points(make_world, seed):
    world = make_world(start=False, repo=EVERYTHING, forge={"timeout_seconds": 1})
    # With nothing to be found by polling, a PR is known only if its webhook survived.
    world.github.fail("^GET .*/pulls$", Reply(200, []), times=10**6)
    killer = Killer(world, seed)
    unacknowledged = [(world.upload, world.project.nightly({SCENARIO: {"rps": 1000}}))]
    expected = {}
    rps = 1000
    for kill in range(50):
        if kill % 2 == 0:
            pull = world.project.merge(method=killer.random.choice(["merge", "squash", "rebase"]))
            expected[pull.number] = killer.random.choice([CLEAN, REGRESSION])
            rps *= 0.8 if expected[pull.number] == REGRESSION else 1
            unacknowledged += [(world.announce, pull), (world.upload, world.project.nightly({SCENARIO: {"rps": rps}}))]
        killer.start_service()
        with contextlib.suppress(OSError, http.client.HTTPException):
            while unacknowledged:
                send, fact = unacknowledged[0]
                send(fact)
                del unacknowledged[0]
        killer.wait()
    world.service.kill()
    killer.countdown = None
    assert "POST" in killer.killed_at
    world.service.start()
    for send, fact in unacknowledged:
        send(fact)
    world.settle()

    for number, headline in expected.items():
        [body] = world.hosted.bodies(number)
        assert headline in body
        assert world.hosted.labels[number] == ["perf: clean" if headline == CLEAN else "perf: regression"]
    markers = [body.splitlines()[0] for body in world.hosted.bodies(SUMMARY_ISSUE, SUMMARY)]
    assert len(markers) == len(set(markers)) == len(expected) + 1
    world.service.stop()
    assert world.service.sql("PRAGMA integrity_check") == [("ok",)]
    assert world.service.sql("SELECT COUNT(*) FROM runs") == [(len(expected) + 1,)]


def test_a_killed_service_comes_back_on_its_port_and_no_other_test_gets_it_meanwhile(world):
    url = world.service.url
    world.service.kill()
    for _ in range(30_000):
        with socket.create_server(("127.0.0.1", 0)) as other:
            assert other.getsockname()[1] != world.service.port
    world.service.start()
    assert world.service.url == url


def test_a_second_process_on_the_same_folder_is_refused(world):
    second = world.service.run("serve")
    assert second.returncode == 2 and "another Nightjar" in second.stderr
    world.wait_for_comment(world.judged())


def test_a_database_of_a_newer_release_is_refused(world):
    world.wait_for_comment(world.judged())
    world.service.stop()
    world.service.sql("INSERT INTO schema_versions VALUES (1000)")
    refused = world.service.run("serve")
    assert refused.returncode != 0 and "later release" in refused.stderr


class Relay(LoopbackServer):
    """Stands in front of the service, as a reverse proxy does."""

    def __init__(self, service):
        super().__init__()
        self.service = service

    def handle(self, request):
        response = self.service.request(request.method, request.target, request.body, "", request.headers)
        return Reply(response.status, response.body)


@pytest.mark.parametrize("fault, said", [("lost", "nothing new"), ("5xx", "stored")])
def test_upload_tries_again_and_the_run_counts_once(world, fault, said):
    results = world.folder / "results.csv"
    results.write_text("scenario,metric,value\nread,rps,1000\n")  # With neither a time nor a run id.
    with contextlib.closing(Relay(world.service)) as relay:
        relay.fail("^POST", FAULTS[fault])
        done = subprocess.run(
            [BINARY, "upload", results, "--url", relay.url, "--repo", "acme/keeper", "--commit", world.project.tip()],
            env=world.service.environment(), capture_output=True, text=True)
    assert done.returncode == 0 and "trying again" in done.stderr and said in done.stdout
    assert [event["new_runs"] for event in world.service.events("results stored")] in ([1], [1, 0])
