"""What the dashboard draws, in Chromium."""
import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from sim.project import iso
from sim.world import SCENARIO

pytestmark = pytest.mark.counterpart

RPS = f"page=series&scenario={SCENARIO}&metric=rps"
HEADER = "commit\ttime\tscenario\tmetric\tvalue\tmachine\ttestbed\n"


def measure(world, values, machine="", testbed=""):
    """A nightly of the tip. `values` are by scenario, and a list holds repetitions."""
    world.project.advance(hours=1)
    run = f"{world.project.tip()}\t{iso(world.project.now)}"
    world.upload(HEADER + "".join(f"{run}\t{scenario}\trps\t{value}\t{machine}\t{testbed}\n"
                                  for scenario, some in values.items()
                                  for value in (some if isinstance(some, list) else [some])))
    return world.project.tip()


def nights(world, *values):
    commits = []
    for value in values:
        world.project.push("A night")
        commits.append(measure(world, value if isinstance(value, dict) else {SCENARIO: value}))
    world.wait_for_polls()
    return commits


def chart(tab, selector, expression):
    return tab.driver.execute_script(f"const chart = Chart.getChart(arguments[0]); return {expression}",
                                     tab.find(f"{selector} canvas"))


def lines_of(tab, selector):
    return chart(tab, selector, "chart.data.datasets.map(({data}) => data.map(({x, y}) => [x, y]))")


def test_a_step_is_drawn_with_its_suspects_machines_and_fix(world, tab):
    measure(world, {SCENARIO: 1000}, "old box")
    suspects = [world.merge(), world.merge()]
    measure(world, {SCENARIO: 700}, "old box")
    world.wait_for_comment(suspects[0])
    tab.use(world, world.service.read_token)
    tab.visit()
    assert lines_of(tab, ".finding") == [[[0, 1000], [1, 700]]]
    [cell] = tab.find_all(".grid .regression")
    assert cell.text == "◆" and "regression" in cell.get_attribute("title")

    for _ in range(25):
        world.project.push("A night")
        measure(world, {SCENARIO: 700}, "old box")
    fix = world.merge()
    measure(world, {SCENARIO: 1000}, "new box")
    for _ in range(20):
        world.project.push("A night")
        measure(world, {SCENARIO: 1000}, "new box")
    world.wait_for_polls()
    [regression] = world.get("regressions")["regressions"]
    for query in (f"page=regressions&id={regression['id']}", f"page=pull&pr={suspects[0].number}"):
        tab.visit(query)
        legend = tab.text(".finding .legend")
        assert "Suspected in the window: " + ", ".join(f"#{one.number}" for one in suspects) in legend
        assert f"fixed by #{fix.number}, at the green line" in legend and "on old box" in legend
        assert "on new box" in legend and len(set(chart(tab, ".finding", "chart.data.datasets[0].pointStyle"))) == 3


def test_a_small_chart_draws_the_series_that_is_named_beneath_it(world, tab):
    world.nightly(rps=1000, read_p99_ms=100)
    pull = world.merge()
    world.nightly(rps=700, read_p99_ms=140)
    world.wait_for_comment(pull)
    tab.use(world, world.service.read_token)
    tab.visit()
    assert "read_p99_ms" in tab.text(".finding tbody tr")
    assert lines_of(tab, ".finding") == [[[0, 100], [1, 140]]]


def test_a_point_shows_its_repetitions_beside_those_before(world, tab):
    nights(world, [990, 1000, 1010], [690, 700, 710, 900])
    tab.use(world, world.service.read_token)
    tab.visit(RPS)
    before, median_before, after, median_after = ([x for x, _ in line] for line in lines_of(tab, "#point"))
    assert (sorted(before), sorted(after)) == ([990, 1000, 1010], [690, 700, 710, 900])
    assert (median_before, median_after) == ([1000, 1000], [705, 705])


def test_testbeds_are_overlaid_at_their_own_nightlies(world, tab):
    for testbed, rps in (("x86", 1000), ("arm", 500), ("x86", 1010), ("arm", 510)):
        world.project.push("A night")
        measure(world, {SCENARIO: rps}, testbed=testbed)
    world.wait_for_polls()
    tab.use(world, world.service.read_token)
    tab.visit(f"{RPS}&testbed=x86")
    tab.find("input[type=checkbox]").click()
    tab.open(tab.driver.current_url)
    assert lines_of(tab, ".chart")[:2] == [[[0, 1000], [2, 1010]], [[1, 500], [3, 510]]]
    assert "testbed arm" in tab.text(".legend")


def test_the_list_of_5000_series_is_sorted_and_searched_by_the_service(world, tab):
    suite = {f"case-{number}-no-fault": 1000 for number in range(5000)}
    nights(world, *({**suite, "wild-no-fault": 1000 + 400 * (night % 2), "worse-no-fault": 1000 - 500 * (night > 3)}
                    for night in range(8)))
    tab.use(world, world.service.read_token)
    tab.visit("page=series")
    assert "5,002 series" in tab.text() and len(tab.find_all("svg.sparkline")) == 50
    for order, first in (("noise", "wild"), ("change", "worse")):
        Select(tab.find("select")).select_by_value(order)
        tab.wait_for_text(first, "tbody tr")
    assert "−50.0 %" in tab.text("tbody tr")
    tab.find("input[type=search]").send_keys("CASE-49 rps")
    tab.wait_for_text("111 series")
    tab.press("Show more (61 left)")
    tab.wait_for_text("Show more (11 left)")
    assert len(tab.find_all("tbody tr")) == 100
    tab.visit()
    assert len(tab.find_all(".grid .cells")) == 40 and "5,002 judged series" in tab.text()


def test_a_series_keeps_its_point_across_spans_and_its_range_from_a_report(world, tab):
    commits = nights(world, *[1000] * 37, 700, 700, 700)
    tab.use(world, world.service.read_token)
    tab.visit(f"{RPS}&commit={commits[3]}")
    tab.find(".chart").send_keys(Keys.ARROW_LEFT)
    tab.wait_for_text(commits[2][:8], "#point h2")
    tab.click_link("30 nightlies")
    assert commits[2][:8] in tab.text("#point h2") and len(lines_of(tab, ".chart")[0]) == 30

    tab.visit(f"page=range&from={commits[30]}&to={commits[38]}")
    tab.click_link(f"{SCENARIO} · rps", within=".page > section:nth-of-type(2)")
    assert [x for x, _ in lines_of(tab, ".chart")[0]] == list(range(30, 39))
    tab.click_link("Back to the range")
    assert "9 nightlies" in tab.text(".banner")


def test_a_point_that_is_gone_is_not_replaced_by_another(world, tab):
    commits = nights(world, 1000, 700, 1000)
    world.retract(commits[1])
    tab.use(world, world.service.read_token)
    tab.visit(f"{RPS}&commit={commits[1]}")
    assert "The point in this address is gone" in tab.text(".banner") and tab.text("#point") == "No point is selected."


def test_a_step_after_a_pause_has_its_prs_and_the_true_reason(world, tab):
    nights(world, {SCENARIO: 1000, "other-no-fault": 5}, *[{"other-no-fault": 5}] * 15)
    pull = world.merge()
    nights(world, {SCENARIO: 700, "other-no-fault": 5})
    tab.use(world, world.service.read_token)
    tab.visit(RPS)
    point = tab.text("#point")
    assert "after a pause" in point and "It was 1,000" in point and f"#{pull.number} Change" in point


@pytest.mark.parametrize("values", [(123456.01, 123456.03), (1.00001, 1.00002), (5, 5), (0, 0)])
def test_no_two_ticks_of_a_flat_series_read_alike(world, tab, values):
    nights(world, *values)
    tab.use(world, world.service.read_token)
    tab.visit(RPS)
    tab.find("input[type=checkbox]").click()
    labels = chart(tab, ".chart", "chart.scales.y.ticks.map(({label}) => label)")
    assert len(labels) == len(set(labels)) > 1


def test_a_change_near_a_bands_edge_has_the_digits_of_the_comment(world, tab):
    pull = world.judged(rps=849.6)
    assert "-15.04" in world.wait_for_comment(pull)
    tab.use(world, world.service.read_token)
    for query in (f"page=pull&pr={pull.number}", RPS, "page=nightly", ""):
        tab.visit(query)
        assert "−15.04 %" in tab.text() and "−15.0 %" not in tab.text()


def test_a_counter_that_rose_from_zero_says_so_once(world, tab):
    for failed in (0, 5):
        world.project.push("A night")
        world.nightly(KeeperCommitsFailed=failed)
    world.wait_for_polls()
    tab.use(world, world.service.read_token)
    tab.visit(f"page=series&scenario={SCENARIO}&metric=KeeperCommitsFailed")
    assert "failure 5, after zero." in tab.text("#point")
