"""The routes that show a suite at a glance: the grid, the trends and the badge."""
from xml.etree import ElementTree

from sim.service import wait_for
from sim.world import SCENARIO

READS = "read-no-fault"


def night(world, values):
    world.merge()
    commit = world.nightly(values)
    wait_for(lambda: [one for one in world.get("nightlies")["nightlies"] if one["commit"] == commit], "its place")
    return commit


def badge(world):
    reply = world.api("GET", "badge.svg", token="")
    assert reply.headers["Content-Type"] == "image/svg+xml" and "no-cache" in reply.headers["Cache-Control"]
    return ElementTree.fromstring(reply.body).get("aria-label").removeprefix("performance: ")


def test_the_badge_is_green_only_with_evidence(make_world):
    world = make_world(repo={"public": True})
    assert badge(world) == "no data"
    for mix, reads, said in (({"rps": 1000}, 50, "incomplete"), ({"rps": 1000}, 50, "no open regression"),
                             ({"rps": 700}, 50, "1 open regression"),
                             ({"rps": 700, "KeeperCommitsFailed": 1}, 50, "failing"),
                             ({"rps": 1000, "KeeperCommitsFailed": 0}, 50, "no open regression"),
                             ({"rps": 1000, "KeeperCommitsFailed": 0}, None, "incomplete")):
        night(world, {SCENARIO: mix, READS: {"rps": reads} if reads else {}})
        assert badge(world) == said


def test_the_grid_says_of_each_night_what_its_summary_does(world):
    for rps, reads, failed in ((1000, 50, 0), (1000, None, 0), (900, 50, 0), (500, 50, 2)):
        night(world, {SCENARIO: {"rps": rps, "KeeperCommitsFailed": failed}, READS: {"rps": reads} if reads else {}})
    mix, reads, counters = world.get("grid")["rows"]
    assert [cell["verdict"] for cell in mix["cells"]] == [None, "clean", "watch", "regression"]
    assert [round(cell["worse_pct"]) for cell in mix["cells"]] == [-5, -5, 5, 47]
    assert [(cell["verdict"], cell["worse_pct"]) for cell in reads["cells"]] == [
        (None, 0), ("incomplete", None), ("clean", 0), ("clean", 0)]
    assert counters["counters"] and counters["cells"][3]["worst"]["metric"] == "KeeperCommitsFailed"
    assert len(world.get("grid?last=2")["nightlies"]) == 2


def test_a_wide_suite_has_a_row_for_each_scenario(world):
    night(world, {f"case-{number}-no-fault": {"rps": 1, "read_p99_ms": 1, "write_p99_ms": 1} for number in range(15)})
    assert [row["count"] for row in world.get("grid")["rows"]] == [3] * 15


def test_trends_leave_what_cannot_be_told_null(world):
    night(world, {SCENARIO: {"rps": 1000}})
    [trend] = world.get("trends")["series"]
    assert (trend["recent"], trend["usual_pct"], trend["change_pct"]) == ([1000], None, None)
    assert world.get("trends?find=absent") == {"total": 0, "series": []}
    assert "is not name, noise or change" in world.api("GET", "trends?sort=size").json()["detail"]


def test_points_can_be_centred_on_a_commit(world):
    commits = [night(world, {SCENARIO: {"rps": 1000 + number}}) for number in range(7)]
    for around, first in ((0, 0), (3, 2), (6, 4)):
        [series] = world.get(f"series?metric=rps&last=3&around={commits[around]}")["series"]
        assert [point["index"] for point in series["points"]] == [first, first + 1, first + 2]
