"""The service in the open: what is too large, too slow or malformed gets a quick refusal and harms nobody else."""
import gzip
import hashlib
import hmac
import http.client
import json
import resource
import socket
import threading

import pytest

from sim.service import PATIENCE_SECONDS, wait_for
from sim.world import SCENARIO

RESULTS = "/api/v1/repos/acme/keeper/results"
MB = 1 << 20


def connect(world):
    return socket.create_connection(("127.0.0.1", world.service.port), timeout=PATIENCE_SECONDS)


def reply_on(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    return reply.status, reply.read()


def exchange(world, raw):
    with connect(world) as connection:
        connection.sendall(raw)
        return reply_on(connection)


def head(world, path, *headers):
    return "\r\n".join([f"POST {path} HTTP/1.1", "Host: test", f"Authorization: Bearer {world.service.write_token}",
                        *headers, "", ""]).encode()


def chunked(*pieces):
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


def signed(world, body):
    signature = hmac.new(world.service.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
    return world.service.request("POST", "/webhook", body, "", {
        "X-GitHub-Event": "pull_request", "X-Hub-Signature-256": f"sha256={signature}"})


def peak_mb(world):
    with open(f"/proc/{world.service.process.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


@pytest.mark.parametrize("framing", [("Content-Length: 0", "content-length: 30"), ("Content-Length: 30",) * 2,
                                     ("Transfer-Encoding: chunked", "Transfer-Encoding: identity")])
def test_two_lengths_are_refused_and_the_body_is_no_request(world, framing):
    with connect(world) as connection:
        connection.sendall(head(world, RESULTS, *framing) + b"GET /healthz HTTP/1.1\r\n\r\n")
        status, body = reply_on(connection)
        assert status == 400 and "twice" in json.loads(body)["detail"]
        assert connection.recv(1) == b""


def test_a_declared_length_is_refused_before_the_body_comes(world):
    for path, length in [("/webhook", 25 * MB + 1), (RESULTS, 64 * MB + 1), (RESULTS, 10**15)]:
        status, body = exchange(world, head(world, path, f"Content-Length: {length}"))
        assert (status, json.loads(body)["status"]) == (413, 413)


def test_chunks_and_compression_do_not_get_round_the_limit(make_world):
    world = make_world(config={"limits": {"results_mb": 1}})
    world.wait_for_polls()
    before = peak_mb(world)
    bomb = gzip.compress(bytes(200 * MB), 1)
    assert len(bomb) < MB
    assert exchange(world, head(world, RESULTS, "Transfer-Encoding: chunked") + chunked(*[bytes(MB)] * 64))[0] == 413
    assert world.service.request("POST", RESULTS, bomb, headers={"Content-Encoding": "gzip"}).status == 413
    assert world.service.request("POST", RESULTS, bomb).status == 413
    endless_chunk_header = head(world, RESULTS, "Transfer-Encoding: chunked") + b"0" * (64 * MB)
    assert exchange(world, endless_chunk_header)[0] == 400
    assert peak_mb(world) < before + 32


def test_chunked_and_compressed_uploads_within_the_limit_are_read(world):
    tables = [world.project.nightly({SCENARIO: {"rps": rps}}).encode() for rps in (1, 2, 3)]
    in_chunks = head(world, RESULTS, "Transfer-Encoding: chunked") + chunked(tables[0][:9], tables[0][9:])
    assert exchange(world, in_chunks)[0] == 201
    packed = gzip.compress(tables[1])
    assert world.service.request("POST", RESULTS, packed, headers={"Content-Encoding": "gzip"}).status == 201
    with connect(world) as connection:
        connection.sendall(head(world, RESULTS, "Expect: 100-continue", f"Content-Length: {len(tables[2])}"))
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        connection.sendall(tables[2])
        assert reply_on(connection)[0] == 201


@pytest.mark.parametrize("raw, status", [
    (b"GET /healthz HTTP/1.1\r\nX: " + b"a" * (64 * MB) + b"\r\n\r\n", 431),
    (b"GET /healthz HTTP/1.1\r\n" + b"X: a\r\n" * 101 + b"\r\n", 431),
    (b"GET /" + b"a" * 7000 + b" HTTP/1.1\r\n\r\n", 414),
    (b"GET /healthz?" + b"a" * 100000 + b" HTTP/1.1\r\n\r\n", 414),
    (b"GET /healthz HTTP/1.1\r\nRange: bytes=" + b"0-1," * 1900 + b"0-1\r\n\r\n", 200),
    (b"GET /%0d%0aX:%20y HTTP/1.1\r\n\r\n", 404),
    (b"\x16\x03\x01 not HTTP\r\n\r\n", 400),
    (b"POST /webhook HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 400),
    (b"POST /webhook HTTP/1.1\r\nContent-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400),
    (b"POST /webhook HTTP/1.1\r\nContent-Type: multipart/form-data; boundary=a\r\nContent-Length: 1\r\n\r\na", 415),
    (b"POST /webhook HTTP/1.1\r\n\r\n", 401),
    (b"PUT /webhook HTTP/1.1\r\nContent-Length: 1\r\n\r\na", 405),
], ids=lambda value: str(value)[:44])
def test_a_strange_request_gets_a_plain_answer(world, raw, status):
    answer, body = exchange(world, raw)
    assert answer == status
    assert status == 200 or json.loads(body)["status"] == status
    assert world.service.request("GET", "/healthz").status == 200


def test_an_unread_body_is_not_taken_for_the_next_request(world):
    smuggled = b"GET /healthz HTTP/1.1\r\n\r\n"
    for start in (f"POST {RESULTS}".encode(), b"GET /healthz"):
        with connect(world) as connection:
            connection.sendall(b"%s HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (start, len(smuggled), smuggled))
            assert connection.makefile("rb").read().count(b"HTTP/1.1 ") == 1


def test_one_connection_serves_many_requests(world):
    with connect(world) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\n\r\n" * 20)
        connection.sendall(b"GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n")
        assert connection.makefile("rb").read().count(b"HTTP/1.1 200") == 21


def test_deep_json_and_too_many_series_are_refused(make_world):
    world = make_world(config={"limits": {"series": 10}})
    deep = b"[" * 100000 + b"]" * 100000
    assert signed(world, deep).status == 400
    assert world.api("POST", f"results?commit={world.project.tip()}", deep).status == 400
    assert world.api("POST", "results", world.project.nightly({f"s{i}": {"rps": 1} for i in range(11)})).status == 413
    assert world.get("nightlies")["nightlies"] == []


def test_a_large_webhook_is_taken_as_json_and_as_a_form(world):
    for form in (False, True):
        event = world.hosted.merge_event(world.project.merge())
        event["pull_request"]["body"] = "x" * (3 * MB)
        assert world.service.webhook("pull_request", event, form).status == 202


def test_a_request_that_trickles_runs_out_of_time(make_world):
    world = make_world(config={"limits": {"request_seconds": 0.5}})
    assert exchange(world, b"GET /healthz HTTP/1.1\r\nX: ")[0] == 408
    assert exchange(world, head(world, "/webhook", "Content-Length: 10") + b"12345")[0] == 408


@pytest.mark.threads
def test_idle_and_slow_clients_make_way_for_a_webhook(make_world):
    world = make_world(config={"limits": {"request_seconds": 3600}})
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 4096), hard))
    crowd = [connect(world) for _ in range(100)]
    for _ in range(600):
        crowd.append(connect(world))
        crowd[-1].sendall(head(world, "/webhook", "Content-Length: 1000") + b"{")
    try:
        # The slow ones would hold their places for an hour.
        world.wait_for_comment(world.judged())
    finally:
        for connection in crowd:
            connection.close()


def test_strangers_large_bodies_share_a_budget_that_spares_others(make_world):
    world = make_world(config={"limits": {"request_seconds": 3600}})
    crowd = []
    for _ in range(12):
        crowd.append(connect(world))  # No sooner, or it might be closed for being idle.
        crowd[-1].sendall(head(world, "/webhook", f"Content-Length: {25 * MB}") + bytes(24 * MB))
    assert reply_on(crowd[-1])[0] == 429
    wait_for(lambda: sum(event["status"] == 429 for event in world.service.events("request")) >= 8, "eight refusals")
    world.wait_for_comment(world.judged())
    assert peak_mb(world) < 280
    for connection in crowd:
        connection.close()


def test_a_second_service_gets_neither_the_port_nor_the_store(make_world):
    world, other = make_world(), make_world(start=False)
    other.service.config["listen"] = f"127.0.0.1:{world.service.port}"
    assert "cannot listen" in other.service.run("serve").stderr
    assert "another Nightjar" in world.service.run("serve").stderr


@pytest.mark.threads
def test_sigterm_finishes_the_request_under_way(world):
    table = world.project.nightly({SCENARIO: {"rps": 1000}}).encode()
    with connect(world) as idle, connect(world) as busy:
        busy.sendall(head(world, RESULTS, "Expect: 100-continue", f"Content-Length: {len(table)}"))
        assert busy.recv(100).startswith(b"HTTP/1.1 100")
        statuses = []
        stopping = threading.Thread(target=lambda: statuses.append(world.service.stop()))
        stopping.start()
        wait_for(lambda: world.service.events("draining"))
        assert idle.recv(1) == b""
        busy.sendall(table)
        assert reply_on(busy)[0] == 201
        stopping.join()
    assert statuses == [0]
    world.service.start()
    wait_for(lambda: world.get("nightlies")["nightlies"], "the nightly that came while draining")


def test_a_full_disk_gives_5xx_and_damages_nothing(world):
    first = world.judged()
    world.wait_for_comment(first)
    world.settle()
    process = world.service.process.pid
    # No file may grow, which is how a full disk looks to SQLite. The log is smaller than this, and can go on.
    full = (world.service.folder / "data/nightjar.db-wal").stat().st_size
    resource.prlimit(process, resource.RLIMIT_FSIZE, (full, resource.RLIM_INFINITY))
    second = world.project.merge()
    table = world.project.nightly({SCENARIO: {"rps": 700}, **{f"s{i}": {"ops": i} for i in range(5000)}})
    assert world.api("POST", "results", table).status == 503
    assert world.service.webhook("pull_request", world.hosted.merge_event(second)).status == 503
    assert world.get(f"pulls/{first.number}")["verdict"] == "regression"
    assert len(world.get("nightlies")["nightlies"]) == 2

    resource.prlimit(process, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    assert world.upload(table)["new_runs"] == 1
    world.wait_for_comment(second)
    assert "ok    database" in world.service.run("doctor").stdout


def test_a_pr_token_cannot_turn_the_nightlies_direction_round(make_world):
    world = make_world(repo={"rules": "generic"}, env={"NIGHTJAR_PR_TOKEN": "the-token-of-forks"})
    pull = world.judged(rps=500)
    forged = f"commit,scenario,backend,metric,value,direction,pr\nabcdef0,{SCENARIO},default,rps,1,lower,99\n"
    assert world.api("POST", "results", forged, "the-token-of-forks").status == 201
    world.settle()
    assert world.get(f"pulls/{pull.number}")["verdict"] == "regression"


@pytest.mark.parametrize("accepted, used", [("gzip, deflate, br, zstd", "gzip"), ("br", None), ("gzip;q=0, br", None),
                                            ("br;q=1.0, GZIP;q=0.5", "gzip")])
def test_replies_are_never_packed_with_brotli_which_costs_seconds(world, accepted, used):
    reply = world.service.request("GET", "/api/v1/openapi.json", headers={"Accept-Encoding": accepted})
    assert reply.headers["Content-Encoding"] == used
    assert b'"openapi"' in (gzip.decompress(reply.body) if used else reply.body)
