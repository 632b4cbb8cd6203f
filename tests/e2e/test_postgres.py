"""The store on PostgreSQL, replicas, and moving there from SQLite."""
import contextlib
import http.client
import os
import subprocess
import threading

import pytest
from postgres_server import PASSWORD, PgBouncer, Postgres

from sim.loopback import Reply
from sim.service import BINARY, Service, wait_for
from sim.world import SCENARIO

pytestmark = pytest.mark.counterpart


@pytest.fixture
def postgres():
    server = Postgres()
    yield server
    server.close()


def test_the_store_suite_passes_on_postgres(postgres):
    done = subprocess.run([BINARY.parent / "store_test"], env={**os.environ, "NIGHTJAR_TEST_POSTGRES": postgres.url},
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "on PostgreSQL" in done.stdout


def replica_of(service):
    config = {key: value for key, value in service.config.items() if key != "listen"}
    twin = Service(service.folder.with_name("replica"), config, service.env)
    twin.webhook_secret, twin.write_token = service.webhook_secret, service.write_token
    return twin


def is_publishing(service):
    return service.request("GET", "/api/v1/repos/acme/keeper").json().get("publishing")


def until_acknowledged(services, send):
    """As a load balancer and a client that retries would."""
    def attempt():
        for service in services:
            try:
                if 200 <= send(service).status < 300:
                    return True
            except (OSError, http.client.HTTPException):
                continue
        return False

    wait_for(attempt, "a replica to take the request")


def test_replicas_lose_nothing_when_the_publisher_and_then_the_database_die(postgres, make_world):
    world = make_world(config={"database": postgres.url})
    first, second = world.service, replica_of(world.service)
    wait_for(lambda: is_publishing(first), "the first replica to publish")
    second.start()
    pulls, nightlies, enough = [], [], threading.Event()

    def load():
        while True:
            last = enough.is_set()
            table = world.project.nightly({SCENARIO: {"rps": 1000}})
            until_acknowledged([first, second], lambda s: s.request("POST", "/api/v1/repos/acme/keeper/results", table))
            nightlies.append(world.project.tip())
            if last:
                return
            for order in ([first, second], [second, first], [second, first]):
                pull = world.project.merge()
                until_acknowledged(order, lambda s: s.webhook("pull_request", world.hosted.merge_event(pull)))
                pulls.append(pull)
            enough.wait(0.1)

    def some_more_comments():
        goal = len(pulls) + 6
        wait_for(lambda: len(pulls) >= goal and world.comments(pulls[goal - 1]), "comments on new PRs")

    # With no list of PRs to poll, only an acknowledged webhook can bring one.
    world.github.fail("^GET .*/pulls$", Reply(200, []), times=10**9)
    sender = threading.Thread(target=load)
    sender.start()
    try:
        some_more_comments()
        assert not is_publishing(second)
        first.kill()
        some_more_comments()
        first.start()
        postgres.crash()
        assert second.request("GET", "/readyz").status == 503
        postgres.start()
        some_more_comments()
        enough.set()
        sender.join()
        for pull in pulls:
            world.wait_for_comment(pull, "No performance regression")
        wait_for(lambda: [len(world.comments(pull)) for pull in pulls] == [1] * len(pulls), "one comment each")
        wait_for(lambda: [is_publishing(first), is_publishing(second)].count(True) == 1, "one publisher")
        for service in (first, second):
            def listed():
                reply = service.request("GET", "/api/v1/repos/acme/keeper/nightlies?per_page=1000").expect_success()
                return [nightly["commit"] for nightly in reversed(reply["nightlies"])]
            wait_for(lambda: listed() == nightlies, "every acknowledged nightly")
            assert PASSWORD not in service.log()
    finally:
        enough.set()
        sender.join()
        assert second.stop() == 0


def test_migrate_moves_a_store_whole_and_repeats_no_comment(postgres, world):
    pull = world.judged()
    world.wait_for_comment(pull)
    world.api("POST", f"pulls/{pull.number}/ack", {"who": "dev", "why": "meant"}).expect_success()
    world.wait_for_comment(pull, "meant")
    world.settle()
    before = [world.get(path) for path in (f"pulls/{pull.number}", "audit", "nightlies")]
    writes = len(world.github.writes())

    assert "stop the service" in world.service.run("migrate", "--to", postgres.url).stderr
    world.service.stop()
    world.service.config["database"] = postgres.url
    assert "Copied and verified" in world.service.run("migrate").stdout
    assert "already holds" in world.service.run("migrate").stderr
    assert "PostgreSQL, format" in world.service.run("doctor").stdout

    (world.service.folder / "data/nightjar.db").unlink()
    world.service.start()
    world.settle()
    assert [world.get(path) for path in (f"pulls/{pull.number}", "audit", "nightlies")] == before
    assert len(world.github.writes()) == writes
    assert world.service.run("backup", world.folder / "from-postgres.db").returncode == 0


def test_a_wrong_password_is_not_shown(postgres, make_world):
    world = make_world(start=False, config={"database": postgres.url.replace(PASSWORD, "not-the-password")})
    for command in ("serve", "doctor"):
        done = world.service.run(command)
        assert done.returncode != 0
        assert "authentication failed" in done.stdout + done.stderr
        assert "not-the-password" not in done.stdout + done.stderr


@pytest.mark.parametrize("settings", [{"pool_mode": "transaction"}, {"pool_mode": "statement"},
                                      {"pool_mode": "transaction", "server_round_robin": 1, "min_pool_size": 5}])
def test_a_pooler_that_shares_sessions_is_refused(postgres, make_world, tmp_path, settings):
    with contextlib.closing(PgBouncer(postgres, tmp_path, **settings)) as pooler:
        service = make_world(start=False, config={"database": pooler.url}).service
        for command in ("doctor", "serve"):
            done = service.run(command)
            assert done.returncode == 2 and "pool_mode = session" in done.stdout + done.stderr


def test_a_pooler_in_session_mode_will_do(postgres, make_world, tmp_path):
    with contextlib.closing(PgBouncer(postgres, tmp_path, pool_mode="session")) as pooler:
        world = make_world(config={"database": pooler.url})
        world.wait_for_comment(world.judged())
        assert world.service.run("doctor").returncode == 0
