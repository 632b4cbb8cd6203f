"""People's decisions through the REST API, and as flags of the command line."""
import pytest
from test_cli import MIX, Project

from sim.world import REGRESSION, SCENARIO

DEED = {"who": "release team", "why": "looked into it"}


class Shared:
    """Two PRs share a regression."""

    def __init__(self, world):
        self.world = world
        self.first = world.nightly(rps=1000, KeeperCommitsFailed=0)
        self.one, self.other = world.merge(), world.merge()
        world.nightly(rps=700, KeeperCommitsFailed=0)
        world.wait_for_comment(self.one, REGRESSION)
        self.path = "regressions/" + world.get("regressions")["regressions"][0]["id"]

    def send(self, method, path, **fields):
        return self.world.api(method, path, {**DEED, **fields})

    def gate(self):
        return self.world.get(f"range?from={self.first}")["gate"]

    def audit(self):
        return [entry["action"] for entry in reversed(self.world.get("audit")["entries"])]


@pytest.fixture
def shared(world):
    return Shared(world)


@pytest.mark.parametrize("action, state", [("ack", "acknowledged"), ("dismiss", "dismissed")])
def test_a_decision_on_a_regression_opens_the_gate_outlasts_a_kill_and_is_withdrawn(world, shared, action, state):
    assert shared.send("POST", f"{shared.path}/{action}").expect_success() == {"status": state}
    world.service.kill()
    world.service.start()
    assert (world.get(shared.path)["state"], shared.gate()) == (state, "ship")
    [decision] = world.get("decisions")["decisions"]
    assert (decision["why"], decision["pre_commit"]) == (DEED["why"], shared.first)
    assert [(one["metric"], one["worse_by"]) for one in decision["series"]] == [("rps", 30)]
    shared.send("DELETE", f"{shared.path}/{action}").expect_success()
    assert (world.get(shared.path)["state"], shared.gate()) == ("open", "block")
    assert shared.send("DELETE", f"{shared.path}/{action}").status == 404
    assert len(shared.audit()) == 2


def test_reopening_a_regression_withdraws_every_acknowledgement_that_covers_it(world, shared):
    for path in (f"pulls/{shared.one.number}", f"pulls/{shared.other.number}", shared.path):
        shared.send("POST", f"{path}/ack").expect_success()
    assert len(world.get("decisions")["decisions"]) == 3
    shared.send("DELETE", f"{shared.path}/ack").expect_success()
    assert (world.get("decisions")["decisions"], shared.gate()) == ([], "block")
    assert shared.audit() == ["acknowledge"] * 3 + ["reopen"]


def test_the_later_of_not_mine_and_blame_counts_and_neither_opens_the_gate(world, shared):
    one, other = shared.one.number, shared.other.number
    for method, action, suspects in [("POST", "not-mine", [other]), ("POST", "blame", [one]),
                                     ("POST", "not-mine", [other]), ("DELETE", "not-mine", [one]),
                                     ("DELETE", "blame", [one, other])]:
        shared.send(method, f"pulls/{one}/{action}").expect_success()
        assert (world.get(shared.path)["suspects"], shared.gate()) == (suspects, "block")


def test_a_mute_and_a_retirement_show_on_their_series(world, shared):
    def rps():
        return world.get("series?metric=rps")["series"][0]

    shared.send("POST", "mutes", series=SCENARIO, until="2999-01-01").expect_success()
    shared.send("POST", "retirements", series="* rps").expect_success()
    assert (rps()["mute"]["reason"], rps()["retired"]) == (DEED["why"], True)
    assert world.api("GET", shared.path).status == 404
    assert [len(one["series"]) for one in world.get("decisions")["decisions"]] == [1, 1]
    for path in ("mutes", "retirements"):
        shared.send("DELETE", path, series=SCENARIO).expect_success()
    assert (rps().get("mute"), rps()["retired"], shared.gate()) == (None, False, "block")


def test_a_slow_decline_is_acknowledged_as_a_row_at_its_size(world):
    commits = []
    for rps in (1000, 1000, 1000, 920, 850, 780, 780, 780):
        world.project.push("A little slower")
        commits.append(world.nightly(rps=rps))
    world.wait_for_polls()
    rows = {"from": commits[0], "series": f"{SCENARIO} rps", **DEED}

    def gate():
        return world.get(f"range?from={commits[0]}")["gate"]

    assert gate() == "block"
    assert world.api("POST", "range/ack", {**rows, "to": commits[2]}).status == 409
    world.api("POST", "range/ack", rows).expect_success()
    assert gate() == "ship"
    world.api("DELETE", "range/ack", {**rows, "series": "*", "to": commits[-1]}).expect_success()
    assert gate() == "block"
    world.api("POST", "range/ack", {**rows, "fault": True}).expect_success()
    for rps in (700, 630, 570, 570, 570):
        world.project.push("Slower again")
        world.nightly(rps=rps)
    world.wait_for_polls()
    assert gate() == "block"


def test_a_regression_of_a_release_branch_is_found_without_naming_the_branch(make_world):
    world = make_world(start=False, repo={"branches": ["master", "release"]})
    world.project.reset(world.project.tip(), "release")
    world.service.start()
    world.project.push("Prepare", branch="release")
    world.nightly(rps=1000, branch="release")
    world.project.push("Backport", branch="release")
    world.nightly(rps=700, branch="release")
    world.wait_for_polls()
    path = "regressions/" + world.get("regressions?branch=release")["regressions"][0]["id"]
    world.api("POST", f"{path}/dismiss", DEED).expect_success()
    assert world.get(path)["state"] == "dismissed"
    assert world.api("GET", f"{path}?branch=master").status == 404
    for form in ("markdown", "tsv"):
        assert SCENARIO in world.api("GET", f"{path}?format={form}").body.decode()


def test_what_is_refused_stores_nothing(world, shared):
    clean = world.merge()
    world.nightly(rps=700, KeeperCommitsFailed=0)
    failed = world.merge()
    world.nightly(rps=700, KeeperCommitsFailed=1)
    world.wait_for_polls()
    for path, fields, status, words in [
        (f"{shared.path}/dismiss", {"why": " "}, 400, '"who" and "why"'),
        ("regressions/0123abcd/ack", {}, 404, "no regression has the id"),
        (f"pulls/{clean.number}/not-mine", {}, 409, "in no regression"),
        (f"pulls/{failed.number}/not-mine", {}, 409, "failure counter"),
        ("pulls/99/blame", {}, 404, "no PR 99"),
        ("mutes", {}, 400, "series is needed"),
        ("mutes", {"series": f"{SCENARIO} rsp"}, 404, f'did you mean "{SCENARIO} rps"'),
        ("mutes", {"series": "* KeeperCommitsFailed"}, 409, "cannot be muted"),
        ("mutes", {"series": "*", "until": "2020-01-01"}, 400, "in the future"),
        ("mutes", {"series": "*", "until": "soon"}, 400, "no date"),
        ("retirements", {"series": "*", "until": "2999-01-01"}, 400, "unknown parameter"),
        ("range/ack", {"series": "*"}, 400, "from is needed"),
    ]:
        reply = shared.send("POST", path, **fields)
        assert (reply.status, words in reply.json()["detail"]) == (status, True), (path, reply.json())
        assert world.api("POST", path, {**DEED, **fields}, token=world.service.read_token).status == 403
    assert shared.audit() == []


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("decisions"))


@pytest.mark.parametrize("flags, state, suspects, gate", [
    ("--not-mine 6", "open", [7], "block"),
    ("--blame 6", "open", [6], "block"),
    ("--not-mine 6 --not-mine 7", "open", [], "block"),
    ("--dismiss {id}", "dismissed", [6, 7], "ship"),
    ("--ack-regression {id}", "acknowledged", [6, 7], "ship"),
])
def test_flags_decide_as_the_api_does(project, flags, state, suspects, gate):
    flags = flags.format(**project.json("regressions")["regressions"][0]).split()
    [regression] = project.json("regressions", *flags)["regressions"]
    assert (regression["state"], regression["suspects"]) == (state, suspects)
    assert project.json("range", "--from", "v1", "--to", "v2", *flags)["gate"] == gate


def test_flags_that_name_series(project):
    def results(name, values):
        return project.write(name, "commit\ttime\tscenario\tmetric\tvalue\n" + "".join(
            f"{project.commits[at]}\t2026-05-0{at + 1}T22:00:00Z\t{MIX}\trps\t{rps}\n"
            for at, rps in enumerate(values)))

    declining = results("declining.tsv", [1000, 1000, 1000, 920, 850, 780, 780, 780])
    for flags, gate in [((), "block"), (("--ack-row", f"{MIX} rps"), "ship")]:
        assert project.json("range", "--from", "v1", "--to", "v2", *flags, results=declining)["gate"] == gate
    assert project.json("regressions", "--mute", MIX)["regressions"] == []
    assert project.json("series", "--retire", "prod-*")["series"][0]["retired"]


@pytest.mark.parametrize("flags, words", [
    ("--not-mine 1", "--not-mine: PR 1 is in no regression"), ("--blame 99", "--blame: "),
    ("--not-mine 6 --blame 6", "both"), ("--dismiss nope", "--dismiss: no regression has the id"),
    ("--ack-row prod-mix-no-falt", f'did you mean "{MIX}"'),
])
def test_a_flag_that_names_nothing_is_refused(project, flags, words):
    assert words in project.refusal("verdict", *flags.split())
