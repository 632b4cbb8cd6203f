"""Acting in the dashboard, in Chromium: each decision with its reason, its effect on the gate, and its undo."""
import pytest
from selenium.webdriver.support.select import Select

from sim.world import SCENARIO

pytestmark = pytest.mark.counterpart

READS = "read-no-fault"
RPS = f"page=series&scenario={SCENARIO}&metric=rps"


@pytest.fixture
def blocked(world, tab):
    """Two PRs share an open regression. The browser has the write token."""
    world.nightly({SCENARIO: {"rps": 1000}, READS: {"rps": 50}})
    world.suspects = [world.merge().number, world.merge()]
    world.slow = world.nightly({SCENARIO: {"rps": 700}, READS: {"rps": 50}})
    world.wait_for_comment(world.suspects[1])
    world.suspects[1] = world.suspects[1].number
    tab.use(world, world.service.write_token)
    return world


def decide(tab, verb, why="for a good reason", choice=None):
    """Returns what the dialog said beforehand, and what the page says afterwards."""
    tab.press(verb, "main .page")
    if choice:
        Select(tab.find("dialog select")).select_by_visible_text(choice)
    before = tab.text("dialog")
    tab.find("dialog [name=why]").send_keys(why)
    tab.find("dialog [name=who]").clear()
    tab.find("dialog [name=who]").send_keys("on call")
    tab.follow(lambda: tab.press(verb, "dialog"), ".page")
    return before, tab.text(".notice")


def undo(tab):
    tab.follow(lambda: tab.press("Undo", ".notice"), ".page")
    return tab.text(".notice")


def regression(world):
    return world.get("regressions")["regressions"][0]


@pytest.mark.parametrize("verb, state", [("Acknowledge", "acknowledged"), ("Dismiss", "dismissed")])
def test_a_regression_is_let_through_and_blocks_again(blocked, tab, verb, state):
    tab.visit()
    foretold, said = decide(tab, verb, "<b>checksums</b>")
    assert "The gate: This regression no longer blocks" in foretold and "now says ✓ ship" in said
    assert regression(blocked)["state"] == state and "Ship" in tab.text(".banner")
    [entry] = blocked.get("audit")["entries"]
    assert (entry["who"], entry["why"]) == ("on call", "<b>checksums</b>")
    assert "now says ✖ block" in undo(tab) and regression(blocked)["state"] == "open"


def test_blaming_and_clearing_change_the_suspects_and_not_the_gate(blocked, tab):
    first, second = blocked.suspects
    tab.visit()
    foretold, said = decide(tab, "Blame", choice=f"#{second}")
    assert f"names #{second}" in foretold and "stays as it is" in foretold and "still says ✖ block" in said
    assert regression(blocked)["suspects"] == [second]
    undo(tab)
    tab.visit(f"page=pull&pr={second}")
    decide(tab, "Clear")
    assert regression(blocked)["suspects"] == [first] and "probably not from this PR" in tab.text(".banner")


def test_a_mute_withdraws_the_regression_and_a_retirement_does_not(blocked, tab):
    tab.visit(RPS)
    assert "still says ✖ block" in decide(tab, "Retire")[1] and "retired" in tab.text(".page")
    undo(tab)
    assert "now says ✓ ship" in decide(tab, "Mute", "flaky disks")[1] and "muted: flaky disks" in tab.text(".page")
    assert "now says ✖ block" in decide(tab, "Withdraw")[1]


def test_a_retracted_night_says_so_and_can_be_restored(blocked, tab):
    tab.visit(f"page=nightly&commit={blocked.slow}")
    assert "now says ◐ wait" in decide(tab, "Retract", "the disk was failing")[1]
    assert "This nightly was retracted" in tab.text(".banner") and "by on call" in tab.text(".banner")
    assert "the disk was failing" in tab.text(".banner")
    assert "was retracted" in blocked.api("GET", f"nightlies/{blocked.slow}").json()["detail"]
    assert "now says ✖ block" in decide(tab, "Restore")[1] and "Performance regression" in tab.text(".banner")
    assert all("404" in line for line in tab.console())


def test_every_kind_of_decision_in_force_can_be_withdrawn_later(blocked, tab):
    first, second = blocked.suspects
    for rps in (700, 700, 700):
        blocked.merge()
        blocked.nightly({SCENARIO: {"rps": rps}, READS: {"rps": 50}})
    start = blocked.get("nightlies")["nightlies"][-1]["commit"]
    for rps in (600, 500, 400):
        last = blocked.merge()
        blocked.nightly({SCENARIO: {"rps": rps}, READS: {"rps": 50}})
    blocked.wait_for_comment(last)
    tab.visit(f"page=range&from={start}")
    decide(tab, "Acknowledge")
    assert "it was acknowledged or dismissed" in tab.text(".page")
    ids = [one["id"] for one in blocked.get("regressions")["regressions"]]
    signed = {"who": "ops", "why": "as agreed"}
    for path in (f"pulls/{first}/not-mine", f"pulls/{second}/blame", f"pulls/{last.number}/ack",
                 f"regressions/{ids[1]}/ack", f"regressions/{ids[2]}/dismiss"):
        blocked.api("POST", path, signed).expect_success()
    for path in ("mutes", "retirements"):
        blocked.api("POST", path, {**signed, "series": READS}).expect_success()
    tab.visit("page=regressions")
    for left in reversed(range(8)):
        decide(tab, "Withdraw")
        assert len(blocked.get("decisions")["decisions"]) == left


def test_a_refusal_stays_in_the_dialog(blocked, tab):
    tab.visit(RPS)
    tab.press("Mute")
    for name, text in (("why", " "), ("who", "on call")):
        tab.find(f"dialog [name={name}]").send_keys(text)
    tab.press("Mute", "dialog")
    tab.wait_for_text("Nothing was changed: the audit log needs both", "dialog")
    assert blocked.get("decisions")["decisions"] == [] and ["400" in line for line in tab.console()] == [True]


def test_the_read_token_is_offered_no_action(blocked, tab):
    tab.use(blocked, blocked.service.read_token)
    for query in (RPS, f"page=pull&pr={blocked.suspects[0]}", "page=nightly", ""):
        tab.visit(query)
        assert not tab.find_all(".actions")
    assert "Enter a write token to triage" in tab.text()


def test_a_long_reason_leaves_the_other_columns_readable(blocked, tab):
    blocked.api("POST", "mutes", {"who": "maintainer", "why": "because " * 120, "series": READS}).expect_success()
    tab.visit("page=regressions")
    for cell in tab.find_all("section:last-child tbody td")[:3]:
        lines = "const all = document.createRange(); all.selectNodeContents(arguments[0]); return all.getClientRects()"
        assert len({box["top"] for box in tab.driver.execute_script(lines, cell)}) == 1, cell.text
