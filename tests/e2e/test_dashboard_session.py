"""The dashboard around its pages, in Chromium: tokens, getting about, freshness, and a service in trouble."""
import os
import subprocess

import pytest
from selenium.webdriver.common.keys import Keys

from sim.loopback import Reply
from sim.service import BINARY, wait_for
from sim.world import SCENARIO

pytestmark = pytest.mark.counterpart


def sign_in(tab, token):
    field = tab.find("input[type=password]")
    field.clear()
    field.send_keys(token, Keys.ENTER)


def ask_for_pr(tab, text):
    tab.follow(lambda: tab.find("header [name=pr]").send_keys(text, Keys.ENTER))


def test_a_forgotten_token_leaves_nothing_behind_back_or_in_another_tab(world, tab):
    pull = world.judged()
    world.wait_for_comment(pull)
    tab.use(world, world.service.read_token)
    tab.visit(f"page=pull&pr={pull.number}")
    tab.click_link("Overview", within="header")
    first = tab.driver.current_window_handle
    tab.driver.switch_to.new_window("tab")
    tab.visit("page=nightlies")
    second = tab.driver.current_window_handle
    tab.driver.switch_to.window(first)
    tab.follow(lambda: tab.press("Forget token", "header"))
    tab.driver.back()
    tab.wait_for_text("A token is needed", "body")
    assert pull.title not in tab.driver.page_source
    tab.driver.switch_to.window(second)
    tab.wait_for_text("A token is needed", "body")
    tab.driver.close()
    tab.driver.switch_to.window(first)


def test_a_public_service_takes_only_its_own_tokens_and_keeps_the_page(make_world, tab):
    world = make_world(repo={"public": True})
    pull = world.judged()
    world.wait_for_comment(pull)
    tab.use(world)
    tab.visit(f"page=pull&pr={pull.number}")
    tab.click_link("Enter a token", within="header")
    sign_in(tab, "anything")
    tab.wait_for_text("not accepted")
    tab.follow(lambda: sign_in(tab, world.service.write_token))
    assert tab.text("h1").startswith(f"#{pull.number}") and "Acknowledge" in tab.text(".actions")


def test_the_pr_box_and_the_branch_chooser_go_where_they_are_asked(make_world, tab):
    world = make_world(start=False, repo={"branches": ["master", "release"]})
    world.project.reset(world.project.tip(), "release")
    world.service.start()
    world.nightly(rps=1000)
    backport = world.merge(world.project.open(base="release"))
    world.nightly(rps=700, branch="release")
    world.wait_for_comment(backport)
    tab.use(world, world.service.read_token)
    for typed in (f" #{backport.number} ", f"https://github.com/acme/keeper/pull/{backport.number}/files"):
        tab.visit("branch=master")
        ask_for_pr(tab, typed)
        assert "Performance regression" in tab.text(".banner") and "acme/keeper · release" in tab.text(".context")
    ask_for_pr(tab, "soon")
    assert "“soon” is no PR" in tab.text("[role=alert]")

    tab.visit(f"branch=master&page=series&scenario={SCENARIO}&metric=rps")
    tab.unfold()
    tab.click_link("acme/keeper · release")
    assert tab.text("h1") == f"{SCENARIO} · rps" and "regression 700" in tab.text("#point")


def test_the_gate_shows_the_warnings_that_the_command_line_prints(world, tab):
    world.nightly(rps=1000)
    world.project.reset(world.project.tip(), "release")
    world.project.tag("v1", world.project.push("A fix for the release", branch="release"))
    pull = world.merge()
    world.nightly(rps=1000)
    world.wait_for_comment(pull)
    report = world.get("range?from=v1")
    tab.use(world, world.service.read_token)
    tab.visit("page=range&from=+v1+&to=+")
    tab.unfold()
    assert report["gate"] == "ship" and "Ship, but read this first" in tab.text(".banner")
    assert any("v1" in warning for warning in report["warnings"])
    assert all(warning.replace("`", "") in tab.text(".banner") for warning in report["warnings"])


def test_a_pr_page_outlives_a_further_question_that_fails(world, tab):
    world.nightly(rps=1000)
    pull, _ = world.merge(), world.merge()
    world.nightly(rps=700)
    world.wait_for_comment(pull)
    tab.use(world, world.service.read_token)
    with tab.blocking("*/bisect*"):
        tab.visit(f"page=pull&pr={pull.number}")
    assert "one of 2 suspects" in tab.text(".banner") and "What to measure next could not" in tab.text("[role=alert]")
    assert all("bisect" in line for line in tab.console())


def test_the_first_steps_work_as_written(world, tab):
    clone = world.folder / "clone"
    subprocess.run(["git", "clone", "-q", world.project.path, clone], check=True)
    (clone / "results.txt").write_text("BenchmarkGet-8 1000 250 ns/op\n")
    tab.use(world, world.service.read_token)
    for count, heading in enumerate(("No nightly yet", "One nightly so far"), 1):
        for page in ("overview", "nightlies", "regressions", "range", "nightly"):
            tab.visit(f"page={page}")
            assert heading in tab.text()
        world.project.push("Later")
        env = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}", "NIGHTJAR_WRITE_TOKEN": world.service.write_token}
        subprocess.run(["sh", "-ec", "git pull -q\n" + tab.text("pre")], cwd=clone, env=env, check=True)
        wait_for(lambda: len(world.get("nightlies")["nightlies"]) == count, "the nightly")
    assert all("404" in line for line in tab.console())


def test_a_page_has_its_time_and_refreshes_unless_it_is_in_use(world, tab):
    world.nightly(rps=1000)
    world.wait_for_polls()
    tab.use(world, world.service.read_token)
    with tab.holding_intervals() as minute_passes:
        tab.visit("page=regressions")
        assert "As of 20" in tab.text(".stamp")
        pull = world.merge()
        world.nightly(rps=700)
        world.wait_for_comment(pull)
        tab.follow(minute_passes, ".page")
        assert "Open (1)" in tab.text()

        tab.find("header [name=pr]").send_keys("1")
        tab.driver.execute_script("window.asked = 0; window.fetch = () => Promise.reject(++window.asked)")
        minute_passes()
        assert tab.driver.execute_script("return window.asked") == 0
        tab.find("h1").click()
        minute_passes()
        tab.wait_for_text("This is out of date. The service did not answer.")
        assert "Open (1)" in tab.text()


def test_posts_that_an_outage_holds_back_are_counted(make_world, tab):
    world = make_world(git_over_http=True)
    world.nightly(rps=1000)
    world.settle()
    mend = world.github.fail(".", Reply(503), 10**6)
    pulls = [world.merge() for _ in range(5)]
    world.nightly(rps=700)
    wait_for(lambda: world.get()["waiting"] == 5, "five posts to wait")
    assert "nightjar_queue_depth 5" in world.service.request("GET", "/metrics").body.decode()
    tab.use(world, world.service.read_token)
    tab.visit()
    assert "The service is behind" in tab.text(".context") and "5 posts waiting" in tab.text(".context")
    mend()
    world.wait_for_comment(pulls[0])
    world.settle()


def test_a_forge_that_hangs_is_not_called_healthy(world, tab):
    world.settle()
    world.github.fail("/pulls$", "timeout")
    assert wait_for(lambda: world.get()["busy"], "the poll to hang")["stage"] == "poll"
    tab.use(world, world.service.read_token)
    tab.visit("page=status")
    assert "“poll” has been under way for" in tab.text()
    # As if it had hung for half a minute.
    tab.driver.execute_script("""
        const parse = Response.prototype.json;
        Response.prototype.json = async function () {
          const body = await parse.call(this);
          if (body.version) body.repos[0].busy.seconds = 30;
          return body;
        }""")
    tab.follow(lambda: tab.press("Refresh"), ".page")
    assert "Something is not answering" in tab.text(".banner") and "healthy" not in tab.text()


@pytest.mark.parametrize("width", [320, 375])
def test_the_header_takes_two_rows_on_a_phone(make_world, tab, width):
    world = make_world(repo={"public": True})
    tab.emulate(width=width)
    for token in (None, world.service.read_token):
        tab.use(world, token)
        tab.visit()
        boxes = [part.rect for part in tab.find_all("header > :not(nav), header nav a")]
        assert len({round(box["y"] + box["height"] / 2) // 10 for box in boxes}) == 2
