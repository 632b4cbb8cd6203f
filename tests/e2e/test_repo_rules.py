"""Rules that live in the repository."""
from sim.service import wait_for
from sim.world import CLEAN

PATH = ".github/nightjar-rules.toml"
STRICT = "extends = 'keeper'\nmetrics.rps = {clean = 1, watch = 2}\n"


def propose(world, text):
    return world.project.open(files={PATH: text})


def test_a_merged_pr_changes_the_rules_and_a_broken_one_does_not(make_world):
    world = make_world(start=False, git_over_http=True, repo={"rules_path": PATH})
    assert f"{PATH} will be read once master has been fetched" in world.service.run("doctor").stdout
    world.service.start()
    pull = world.judged(970)
    comment = world.wait_for_comment(pull, CLEAN)
    assert f"{PATH}: there is no such file" in world.wait_for_error("rules")

    def verdict():
        return world.get(f"pulls/{pull.number}")["verdict"]

    stricter = propose(world, STRICT)
    world.project.reset(stricter.head, stricter.branch)
    world.project.push("Tidy up")
    world.settle()
    assert verdict() == "clean"

    world.merge(stricter)
    wait_for(lambda: verdict() == "regression")
    world.settle()
    assert (world.get()["rules"], world.get()["errors"]) == ("nightjar-rules.toml", [])
    assert world.hosted.bodies(pull.number, "") == [comment]
    assert f"ok    acme/keeper rules: {PATH} is good" in world.service.run("doctor").stdout

    world.merge(propose(world, "extends = 'keeper'\njudg = 'bands'\n"))
    fault = f"{PATH}:2: judg: unknown key"
    assert fault in world.wait_for_error("rules")
    done = world.service.run("doctor")
    assert done.returncode == 2 and f"FAIL  acme/keeper rules: {fault}" in done.stdout
    world.service.kill()
    world.service.start()
    assert fault in world.wait_for_error("rules")
    assert verdict() == "regression"
