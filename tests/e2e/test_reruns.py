"""The reruns that an unconfirmed finding buys, as GitHub sees them."""
from sim.service import wait_for
from sim.world import CLEAN, REGRESSION, SCENARIO


def test_a_rerun_of_both_ends_is_dispatched_once_and_settles_the_finding(make_world):
    world = make_world(repo={"bisect": {"workflow": "bench.yml"}})
    pre = world.nightly({SCENARIO: {"rps": 1000}, "read-no-fault": {"rps": 500}})
    pull = world.merge()
    post = world.nightly({SCENARIO: {"rps": 840}, "read-no-fault": {"rps": 500}})
    world.wait_for_comment(pull, REGRESSION)
    wait_for(lambda: len(world.hosted.dispatches) == 2)
    world.service.kill()
    world.service.start()
    world.settle()
    assert world.hosted.dispatches == [
        {"workflow": "bench.yml", "ref": "master", "inputs": {"commit": end, "scenarios": SCENARIO, "branch": "master"}}
        for end in (pre, post)]

    world.nightly(commit=pre, rps=900)
    world.nightly(commit=post, rps=1000)
    world.wait_for_comment(pull, CLEAN)
    world.settle()
    assert len(world.hosted.dispatches) == 2
