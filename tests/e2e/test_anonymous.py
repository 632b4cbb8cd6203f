"""Readers of a public repository who have no token: their work and their replies are bounded, and harm nobody else."""
import contextlib
import http.client
import json
import re
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sim.service import PATIENCE_SECONDS, wait_for
from sim.world import SCENARIO

REPO = "/api/v1/repos/acme/keeper"
MB = 1 << 20
CROWD = 60


def public_world(make_world, series=0, **limits):
    """`world.large` is a question whose answer has about 500 bytes for each of `series`."""
    world = make_world(repo={"public": True}, config={"limits": {"request_seconds": 3600, **limits}})
    suite = {SCENARIO: {"rps": 1000}, **{f"{i:0100}": {"ops": 1} for i in range(series)}}
    first = world.nightly(suite)
    world.pull = world.merge()
    world.large = f"diff?a={first}&b={world.nightly(suite)}"
    world.settle()
    return world


def memory_mb(world, field):
    status = Path(f"/proc/{world.service.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1024


def cap_memory(world, more_mb, connections):
    """From here on the service can get only `more_mb`, beside the stacks of the connections' threads."""
    pid = world.service.process.pid
    stack = resource.prlimit(pid, resource.RLIMIT_STACK)[0]
    stacks = (connections + 4) * (2 * MB if stack == resource.RLIM_INFINITY else stack)
    cap = int((memory_mb(world, "VmData") + more_mb) * MB) + stacks
    resource.prlimit(pid, resource.RLIMIT_DATA, (cap, cap))


def ask(world, path, token=None):
    """A connection that has sent the question, and takes little until it is read."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 << 10)
    connection.settimeout(PATIENCE_SECONDS)
    connection.connect(("127.0.0.1", world.service.port))
    authorization = f"Authorization: Bearer {token}\r\n" if token else ""
    # Held back, so that a close right after it arrives with it.
    connection.sendall(f"GET {REPO}/{path} HTTP/1.1\r\n{authorization}\r\n".encode(), socket.MSG_MORE)
    return connection


def head_on(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    return reply


@contextlib.contextmanager
def slow_readers(world, count):
    """Their replies, of which only the headers have been read."""
    connections = [ask(world, world.large) for _ in range(count)]
    replies = []
    try:
        replies += map(head_on, connections)
        yield replies
    finally:
        for one in replies + connections:
            one.close()


def answered(world, status):
    metrics = world.service.request("GET", "/metrics", token="").body.decode()
    return sum(map(int, re.findall(rf'nightjar_requests_total{{.*status="{status}"}} (\d+)', metrics)))


def others_are_served(world):
    for path in ("/healthz", "/readyz", "/", "/dashboard/chart.min.js", f"{REPO}/nightlies"):
        assert world.service.request("GET", path, token="").status == 200
    assert world.api("GET", world.large, token=world.service.read_token).status == 200
    world.wait_for_comment(world.judged())


def test_slow_readers_share_a_budget_that_spares_others(make_world):
    world = public_world(make_world, series=8000, anonymous_mb=24)
    size = len(world.api("GET", world.large).body)
    assert CROWD * size > 200 * MB
    cap_memory(world, 100, CROWD)
    with slow_readers(world, CROWD) as replies:
        taken = [reply for reply in replies if reply.status == 200]
        assert 2 <= len(taken) < 24 * MB / size
        assert {(reply.status, reply.headers["Retry-After"]) for reply in replies} == {(200, None), (429, "2")}
        others_are_served(world)
        assert len(taken[0].read()) == size
    wait_for(lambda: world.api("GET", world.large, token="").status == 200, "the budget to come back")


@pytest.mark.parametrize("form", ["json", "tsv", "markdown"])
def test_an_answer_that_could_never_fit_needs_a_token(make_world, form):
    world = public_world(make_world, series=5000, anonymous_mb=1)
    question = f"noise?format={form}"
    cap_memory(world, 100, 1)
    for token in ("", "no-token-of-this-service"):
        reply = world.api("GET", question, token=token)
        assert reply.status == 413 and "send a token" in reply.json()["detail"]
    assert len(world.api("GET", question, token=world.service.read_token).body) > MB / 2


def test_the_pr_token_reads_as_a_stranger(make_world):
    world = make_world(repo={"public": True}, env={"NIGHTJAR_PR_TOKEN": "the-token-of-forks"})
    world.judged()
    world.settle()
    reply = world.api("GET", "range?from=master~1001", token="the-token-of-forks")
    assert reply.status == 400 and "without a token" in reply.json()["detail"]
    assert world.api("GET", "range?from=master~1", token="the-token-of-forks").status == 200


@pytest.mark.parametrize("with_token", [False, True])
def test_abandoned_questions_are_dropped(make_world, with_token):
    world = public_world(make_world, series=2000)
    cap_memory(world, 100, CROWD)
    for _ in range(CROWD):
        ask(world, world.large, with_token and world.service.read_token).close()
    wait_for(lambda: answered(world, 499) == CROWD, "every question to be dropped")
    assert world.api("GET", world.large, token="").status == 200


def test_a_client_that_has_only_finished_sending_gets_its_answer(make_world):
    world = public_world(make_world, series=500)
    with ask(world, world.large) as connection:
        connection.shutdown(socket.SHUT_WR)
        reply = head_on(connection)
        assert reply.status == 200 and len(json.loads(reply.read())["rows"]) == 501


def test_unknown_tags_share_one_fetch(make_world):
    world = make_world(repo={"public": True}, config={"poll_seconds": 3600}, git_over_http=True)
    world.wait_for_comment(world.judged())
    cap_memory(world, 100, 1)

    def status(tag, token=""):
        world.project.tag(tag)
        return world.api("GET", f"range?from={tag}", token=token).status

    status("v1")
    wait_for(lambda: world.api("GET", "range?from=v1", token="").status == 200, "the first tag to be fetched")
    fetches = len(world.github.seen("info/refs"))
    assert fetches > 0 and {status(f"v2.{i}") for i in range(20)} == {404}
    assert len(world.github.seen("info/refs")) == fetches
    status("v3", world.service.read_token)
    wait_for(lambda: world.api("GET", "range?from=v3", token="").status == 200, "a token holder's tag to be fetched")


def test_strangers_connections_are_closed_before_a_slow_upload(make_world):
    world = public_world(make_world)
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 4096), hard))
    table = world.project.nightly({f"s{i}": {"ops": 1} for i in range(10)}).encode()
    cap_memory(world, 100, 600)
    with contextlib.ExitStack() as stack:
        def connect(raw):
            connection = socket.create_connection(("127.0.0.1", world.service.port), PATIENCE_SECONDS)
            stack.enter_context(connection).sendall(raw)
            return connection

        upload = connect(f"POST {REPO}/results HTTP/1.1\r\nAuthorization: Bearer {world.service.write_token}\r\n"
                         f"Expect: 100-continue\r\nContent-Length: {len(table)}\r\n\r\n".encode())
        assert upload.recv(100).startswith(b"HTTP/1.1 100")
        crowd = [connect(b"POST /webhook HTTP/1.1\r\nContent-Length: 9\r\n\r\n{") for _ in range(600)]
        assert crowd[0].recv(1) == b""
        upload.sendall(table)
        assert head_on(upload).status == 201


@pytest.mark.threads
def test_many_visitors_at_once_meet_no_429(make_world):
    world = public_world(make_world, series=100)
    page = ["/", "/dashboard/main.js", "/dashboard/chart.min.js", "/api/v1/access", "/api/v1/repos", *(
        f"{REPO}/{path}" for path in ("nightlies", "range?from=2000-01-01&compact=true", "pulls?compact=true",
                                      "regressions?state=open", f"pulls/{world.pull.number}", "series"))]
    with ThreadPoolExecutor(30) as pool:
        replies = pool.map(lambda path: world.service.request("GET", path, token=""), page * 10)
        assert {reply.status for reply in replies} == {200}


@pytest.mark.threads
def test_readers_that_stall_or_leave_do_not_stop_the_rest(make_world):
    world = public_world(make_world, series=800, anonymous_mb=2)
    for _ in range(10):
        ask(world, world.large).close()
    with slow_readers(world, 10) as replies:
        assert {reply.status for reply in replies} == {200, 429}
        others_are_served(world)
