import os

import pytest

from browser import Browser
from clickhouse_server import ClickHouse, Relay
from sim.service import BINARY
from sim.world import World
from warehouse_rows import Table

os.environ["NIGHTJAR"] = str(BINARY)


@pytest.fixture
def make_world(tmp_path):
    """Makes worlds, with World's arguments. A crash, a sanitizer's report or a secret in a log fails the test."""
    worlds = []

    def make(start=True, **options):
        worlds.append(World(tmp_path / f"world-{len(worlds)}", **options))
        if start:
            worlds[-1].service.start()
        return worlds[-1]

    yield make
    faults = [fault for world in worlds for fault in world.close()]
    for world in worlds:
        print(world.service.log()[-2500:])  # Shown only if the test fails.
    assert not faults, "\n".join(faults)


@pytest.fixture
def world(make_world):
    return make_world()


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.driver.quit()


@pytest.fixture
def tab(chromium):
    """A browser in which any warning or error on the console fails the test. Name it after the test's world."""
    chromium.emulate()
    chromium.console()
    yield chromium
    logged = chromium.console()
    # Or the page would go on refreshing from a service that has stopped.
    chromium.driver.get("about:blank")
    assert logged == []


@pytest.fixture(scope="module")
def clickhouse(tmp_path_factory):
    server = ClickHouse(tmp_path_factory.mktemp("clickhouse"))
    try:
        server.sql("CREATE DATABASE stress")
        yield server
    finally:
        server.stop()


@pytest.fixture
def table(clickhouse):
    return Table(clickhouse)


@pytest.fixture
def relay(clickhouse):
    relay = Relay(clickhouse)
    yield relay
    relay.close()
