"""The dashboard in Chromium, against the real service. Any warning or error on the console fails a test."""
import re

import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from short_history import MARKUP, MIX, READS, served_history

pytestmark = pytest.mark.counterpart

RPS = f"page=series&scenario={MIX}&metric=rps"
# What each page must say.
PAGES = {
    "": "The gate over the last 9 nightlies",
    "page=nightlies": "the first",
    "page=nightly": "error_pct",
    "page=nightly&commit=v1": "nothing to compare it with",
    "page=pull&pr=5": "explained by a harness change",
    "page=pull&pr=6": "Zero again: a failure counter was non-zero",
    "page=pull&pr=8": "likely from this PR",
    "page=pull&pr=10": "Waiting for a nightly",
    "page=pull&pr=11": "This PR is open",
    "page=range": "Block",
    "page=range&from=v1&to=v2": "9 nightlies and 8 PRs",
    "page=regressions": "Open (1)",
    "page=series": "7 series",
    RPS: "5 % to 15 % worse",
    f"page=series&scenario={MIX}&metric=KeeperCommitsFailed": "failure, with its window shaded",
    "page=status": "Where the time goes",
}


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    with served_history(tmp_path_factory.mktemp("dashboard")) as served:
        yield served


@pytest.fixture
def stranger(history, tab):
    tab.use(history.world)
    return tab


@pytest.fixture
def browser(history, tab):
    tab.use(history.world, history.world.service.read_token)
    return tab


def test_from_the_overview_to_a_regression_s_pr_and_its_samples(browser):
    browser.visit()
    assert "Block" in browser.text(".banner") and "from #8, #9 together; likely #8" in browser.text(".finding")
    browser.click_link("#8", within=".finding")
    assert "Performance regression, likely from this PR" in browser.text(".banner")
    browser.click_link(f"{MIX} · rps")
    assert "regression 700" in browser.text("#point") and "Samples" in browser.text("#point")


def test_a_joint_delta_is_never_shown_as_one_pr_s(browser):
    browser.visit("page=pull&pr=9")
    assert "probably not from this PR" in browser.text(".banner") and "Branch runs point to #8" in browser.text()
    assert "jointly with #8" in browser.text() and "Joint change" in browser.text()
    browser.visit("page=pull&pr=5")
    assert "this PR alone" in browser.text() and "Joint" not in browser.text()


def test_only_an_alarmed_pr_is_red_and_its_regression_has_an_address(browser, history):
    browser.visit("page=pull&pr=8")
    assert browser.find_all(".banner.bad")
    browser.visit("page=pull&pr=9")
    assert "its own branch run is clean on what moved" in browser.text(".banner")
    assert [mark.text for mark in browser.find_all("main .bad")] == ["◆ regression"]  # That of #8, in the last table.
    [regression] = history.world.get("regressions")["regressions"]
    browser.follow(browser.find(".finding a[href*='id=']").click)
    assert browser.text("h1") == f"Regression {regression['id']}"
    assert "Suspect: #8." in browser.text() and "Cleared: #9 (clean in a branch run)" in browser.text()


def test_the_gate_shows_older_regressions_and_silent_series_and_a_recovery_its_fix(browser, make_world):
    world = make_world(repo={"public": True})
    world.nightly({MIX: {"rps": 1000}, READS: {"rps": 50}})
    world.merge()
    start = world.nightly({MIX: {"rps": 700}, READS: {"rps": 50}})
    for _ in range(3):
        last = world.merge()
        world.nightly(rps=700)
    world.wait_for_comment(last)
    browser.open(f"{world.service.url}/?repo=acme/keeper&page=range&from={start}")
    assert "nothing in this range blocks" not in browser.text(".banner")
    assert "1 regression from before the range still open" in browser.text(".banner")
    assert "1 series stopped reporting" in browser.text(".banner") and f"{READS} · rps" in browser.text()

    fix = world.merge()
    world.nightly(rps=1000)
    world.wait_for_comment(fix, "fixed a regression")
    browser.open(f"{world.service.url}/?repo=acme/keeper&page=regressions")
    browser.unfold()
    assert f"fixed by #{fix.number}" in browser.text() and not browser.find_all("main .bad")


def test_a_pr_s_page_and_its_comment_name_the_same_sharers_and_next_step(browser, make_world):
    world = make_world(repo={"public": True})
    fault = "prod-mix-fault"
    world.nightly({MIX: {"rps": 1000, "KeeperCommitsFailed": 0}, fault: {"rps": 400}})
    earlier = [world.merge(), world.merge()]
    world.nightly({fault: {"rps": 400}})
    pull = world.merge()
    world.nightly({MIX: {"rps": 1000, "KeeperCommitsFailed": 0}, fault: {"rps": 200}})
    assert "Nothing else landed" in world.wait_for_comment(pull, "Fix or revert it")
    browser.open(f"{world.service.url}/?repo=acme/keeper&page=pull&pr={pull.number}")
    assert "Nothing else landed" in browser.text(".banner") and "Next: Fix or revert it" in browser.text(".banner")
    assert "landed with" not in browser.text().lower()

    commit = world.nightly(KeeperCommitsFailed=1)
    browser.open(f"{world.service.url}/?repo=acme/keeper&page=nightly&commit={commit}")
    assert ", ".join(f"#{one.number}" for one in [*earlier, pull]) in browser.text(".banner")


def test_the_pages_have_words_for_every_blame_and_every_reason_to_clear(browser, history):
    schemas = history.world.service.request("GET", "/api/v1/openapi.json").json()["components"]["schemas"]
    schema = schemas["Pull"]
    browser.visit()
    script = "return import('/dashboard/conclusions.js').then((module) => Object.keys(module.{}))"
    assert {*browser.driver.execute_script(script.format("BLAMES")), None} == set(schema["properties"]["blame"]["enum"])
    assert browser.driver.execute_script(script.format("CLEARED")) == schemas["Cleared"]["enum"]


def test_every_pr_s_page_has_the_headline_and_next_step_of_its_comment(browser, history):
    for number in history.world.project.pulls:
        words = history.world.get(f"pulls/{number}?words=true")["words"]
        comment = history.world.api("GET", f"pulls/{number}?format=markdown").body.decode()
        unlinked = " ".join(re.sub(r"\[(.*?)\]\(.*?\)", r"\1", comment).replace("`", "").split())
        headline, step = (words[part].replace("`", "") for part in ("headline", "next"))
        browser.visit(f"page=pull&pr={number}")
        assert headline in unlinked and headline in browser.text(".banner h2")
        assert (step in unlinked or step == "Nothing to do.") and f"Next: {step}" in browser.text(".banner")


def test_markup_shows_as_text(browser, history):
    for query, text in (("page=pull&pr=8", MARKUP), ("page=range&from=v1", MARKUP),
                        (f"page=nightly&commit={history.commits[7]}", MARKUP),
                        (f"page=series&scenario={READS}&metric=read_p99_ms&commit={history.commits[4]}", "<i>now</i>"),
                        ("page=<b>bold</b>", "<b>bold</b>")):
        browser.visit(query)
        assert text in browser.text() and not browser.find_all("main img, main b, main i")


def test_the_token_is_asked_for_once_and_is_in_no_address(stranger, history):
    token = history.world.service.read_token
    stranger.visit("page=pull&pr=2")
    stranger.find("input[type=password]").send_keys("wrong", Keys.ENTER)
    stranger.wait_for_text("not accepted")
    field = stranger.find("input[type=password]")
    field.clear()
    stranger.follow(lambda: field.send_keys(token, Keys.ENTER))
    assert stranger.text("h1") == "#2 Change 2"
    fetched = stranger.driver.execute_script("return performance.getEntries().map((entry) => entry.name)")
    assert all(url.startswith(history.world.service.url) and token not in url for url in fetched if "/" in url)
    stranger.click_link("Overview", within="header")
    assert stranger.text("h1") == "Can we ship?"
    stranger.follow(stranger.find("header > button").click)
    assert stranger.text("h1") == "A token is needed"


def test_a_token_that_was_replaced_is_asked_for_again(stranger):
    stranger.driver.execute_script("localStorage['nightjar-token'] = 'old'")
    stranger.visit()
    assert "does not open this page" in stranger.text()


def test_a_public_repository_needs_no_token_even_when_it_is_empty(stranger):
    for page, text in {"overview": "No nightly yet", "nightlies": "No nightly yet", "range": "No nightly yet",
                       "series": "No nightly yet", "regressions": "Open (0)", "status": "acme/open"}.items():
        stranger.visit(f"page={page}", repo="acme/open")
        assert text in stranger.text() and "acme/keeper" not in stranger.text("body")


@pytest.mark.parametrize("query", PAGES)
def test_every_page_loads_and_fits_a_phone(browser, query):
    browser.emulate(width=375, scheme="dark")
    browser.visit(query)
    browser.unfold()
    text = browser.text()
    assert PAGES[query] in text and not browser.find_all("[role=alert]")
    assert not any(word in text for word in ("undefined", "NaN", "null", "[object"))
    overflow = "const root = document.documentElement; return root.scrollWidth - root.clientWidth"
    assert browser.driver.execute_script(overflow) == 0


def test_a_point_is_chosen_by_mouse_or_keyboard_and_its_address_can_be_shared(browser, history):
    browser.visit(RPS)
    offset = browser.driver.execute_script("""
        const canvas = document.querySelector("canvas");
        return Chart.getChart(canvas).scales.x.getPixelForValue(7) - canvas.clientWidth / 2""")
    ActionChains(browser.driver).move_to_element_with_offset(browser.find("canvas"), int(offset), 0).click().perform()
    browser.wait_for_text("The change belongs to #8, #9 together", "#point")
    browser.find(".chart").send_keys(Keys.ARROW_LEFT)
    browser.wait_for_text("#7 Change 7", "#point")
    browser.find("tbody tr:last-child button").send_keys(Keys.ENTER)
    browser.wait_for_text("no earlier value", "#point")
    assert browser.driver.switch_to.active_element == browser.find("#point")
    browser.open(browser.driver.current_url)
    assert history.commits[0][:8] in browser.text("#point h2")


def test_the_range_form_asks_and_survives_an_unknown_tag(browser, history):
    browser.visit("page=range&from=v9")
    assert "v9" in browser.text("[role=alert]")
    [logged] = browser.console()
    assert "404" in logged
    browser.find("input[name=from]").clear()
    browser.find("input[name=from]").send_keys("v1")
    browser.follow(lambda: browser.find("input[name=to]").send_keys(history.commits[3], Keys.ENTER))
    assert "Ship" in browser.text(".banner")


def test_quantities_have_sensible_units_and_absent_is_not_zero(browser):
    expected = {
        "formatValue(null, 'ms')": "–",
        "formatValue(0, 'ms')": "0 ms",
        "formatValue(1534000, 'ns/op')": "1.53 ms/op",
        "formatValue(0.25, 'GB')": "250 MB",
        "formatValue(170321.4, 'req/s')": "170,321 req/s",
        "formatValue(0.4, 'ns')": "0.4 ns",
        "formatValue(-2.5, 'constructor')": "−2.5 constructor",
        "formatChange({delta_pct: null, delta_abs: null})": "–",
        "formatChange({delta_pct: 0, delta_abs: 0})": "0 %",
        "formatChange({delta_pct: null, delta_abs: 3})": "from zero",
        "formatChange({delta_pct: -0.004, delta_abs: -1})": "−0.004 %",
        "formatChange({delta_pct: 300, delta_abs: 0.6, in_points: true})": "+0.60 points",
        "formatDuration(null)": "–",
        "formatDuration(0.0025)": "2.5 ms",
        "formatDuration(9000)": "2.5 h",
    }
    browser.visit()
    script = "return import('/dashboard/quantities.js').then((module) => module.{})"
    shown = {call: browser.driver.execute_script(script.format(call)) for call in expected}
    assert {call: text.replace("\N{NO-BREAK SPACE}", " ") for call, text in shown.items()} == expected
