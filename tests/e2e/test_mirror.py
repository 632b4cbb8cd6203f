"""The git mirror, when the remote hangs or refuses and when its files are damaged."""
import contextlib
import os
import shutil
import signal
import subprocess

import pytest

from sim.github_repo import refusal
from sim.service import wait_for
from sim.world import CLEAN, REGRESSION, SCENARIO

GIT = r"\.git/"


def mirror_of(world):
    return world.service.folder / "data/git/1.git"


def overwrite(paths, keep):
    for path in list(paths):
        content = path.read_bytes()
        path.unlink()
        path.write_bytes(keep(content))


def garbled_index(data):
    """Its table of where each first byte's objects start points far beyond the file."""
    return data[:8] + b"".join((0x7F000000 + n * 0x4000).to_bytes(4, "big") for n in range(255)) + data[1028:]


DAMAGES = {
    "empty reference": lambda git: overwrite([git / "refs/heads/master"], lambda text: b""),
    "empty HEAD": lambda git: overwrite([git / "HEAD"], lambda text: b""),
    "half a config": lambda git: overwrite([git / "config"], lambda text: text[:4]),
    "half a pack": lambda git: overwrite(git.glob("objects/pack/*.pack"), lambda data: data[:len(data) // 2]),
    "zeros in a pack": lambda git: overwrite(git.glob("objects/pack/*.pack"),
                                             lambda data: data[:12] + bytes(len(data) - 32) + data[-20:]),
    "garbage in an index": lambda git: overwrite(git.glob("objects/pack/*.idx"), garbled_index),
    "empty index": lambda git: overwrite(git.glob("objects/pack/*.idx"), lambda data: b""),
    "no objects": lambda git: shutil.rmtree(git / "objects"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_mirror_heals_and_no_comment_wavers(world, damage):
    first = world.judged()
    world.wait_for_comment(first, REGRESSION)
    world.service.stop()
    DAMAGES[damage](mirror_of(world))
    world.service.start()
    second = world.merge()
    world.nightly(rps=700)
    world.wait_for_comment(second, CLEAN)
    world.settle()
    assert world.get()["errors"] == []
    assert all(REGRESSION in edit.json()["body"] for edit in world.github.seen("^PATCH"))


@pytest.mark.threads
def test_a_mirror_that_is_deleted_while_in_use_returns(world):
    world.wait_for_comment(world.judged())
    mirror_of(world).rename(world.folder / "removed")
    pull = world.merge()
    world.nightly(rps=700)
    world.wait_for_comment(pull, CLEAN)


def cut_short(index):
    os.truncate(index, 0)


def garble(index):
    with index.open("r+b") as file:
        content = garbled_index(file.read())
        file.seek(0)
        file.write(content)


def crash_on(world, mirror, damage):
    """Damages the indexes in place, under the service's mapping of them, and has them read."""
    starts = len(world.service.events("listening"))
    for index in mirror.glob("objects/pack/*.idx"):
        index.chmod(0o600)
        damage(index)
    with contextlib.suppress(OSError):
        world.api("GET", f"diff?a=master~1&b={world.project.tip()[:8]}")
    wait_for(lambda: len(world.service.events("listening")) > starts, "the service to start again")


@pytest.mark.parametrize("damage", [cut_short, garble])
def test_a_mirror_damaged_in_use_costs_one_restart_and_heals(make_world, damage):
    world = make_world(start=False, git_over_http=True)
    other = world.add_repo("acme/other")
    world.service.start()
    first = world.judged()
    world.wait_for_comment(first, REGRESSION)
    world.settle()
    mend = world.github.fail("keeper" + GIT, refusal(500, "Server Error"), times=10**6)
    crash_on(world, mirror_of(world), damage)
    other.wait_for_comment(other.judged())
    assert world.service.request("GET", "/readyz").status == 200
    mend()
    second = world.merge()
    world.nightly(rps=700)
    world.wait_for_comment(second, CLEAN)
    world.settle()
    assert world.get()["errors"] == [] and len(world.comments(first)) == 1
    assert [event["repo"] for event in world.service.events("restarted after a fault in the mirror")] == ["acme/keeper"]


def test_a_second_crash_in_a_row_gives_the_mirror_a_rest(make_world):
    world = make_world(git_over_http=True, config={"poll_seconds": 600})
    pull = world.judged()
    for _ in range(2):
        wait_for(lambda: world.api("GET", f"pulls/{pull.number}").json().get("verdict") == "regression")
        crash_on(world, mirror_of(world), cut_short)
    assert "crashed the service twice" in world.wait_for_error("fetch")


def test_a_signal_from_elsewhere_still_ends_the_service(make_world):
    world = make_world()
    world.service.process.send_signal(signal.SIGSEGV)
    assert world.service.process.wait() == -signal.SIGSEGV
    world.service.kill()


def test_the_operators_damaged_mirror_is_left_unread_until_it_is_replaced(make_world):
    world = make_world(start=False, repo={"mirror": "../own.git"})
    other = world.add_repo("acme/other")
    own = world.folder / "own.git"
    tables = [world.project.nightly({SCENARIO: {"rps": 1000}})]
    pull = world.project.merge()
    tables.append(world.project.nightly({SCENARIO: {"rps": 700}}))
    clone = ["git", "clone", "-q", "--mirror", f"file://{world.project.path}"]
    subprocess.run([*clone, own], check=True)
    world.service.start()
    for table in tables:
        world.upload(table)
    world.wait_for_comment(pull, REGRESSION)
    crash_on(world, own, garble)
    assert "has a damaged pack" in world.wait_for_error("fetch")
    assert "has a damaged pack" in world.service.run("doctor").stdout
    assert world.api("GET", f"pulls/{pull.number}").status == 503
    other.wait_for_comment(other.judged())
    shutil.rmtree(own)
    subprocess.run([*clone, world.folder / "new.git"], check=True)
    (world.folder / "new.git").rename(own)
    wait_for(lambda: world.get()["errors"] == [])
    assert world.get(f"pulls/{pull.number}")["verdict"] == "regression"
    assert len(world.service.events("listening")) == 2


def test_half_a_download_is_cleared_away(world):
    world.wait_for_comment(world.judged())
    leftover = mirror_of(world) / "objects/pack/pack_git2_0123456789abcdef"
    leftover.write_bytes(b"PACK")
    wait_for(lambda: not leftover.exists())
    assert world.service.events("mirror damaged") == []


@pytest.mark.threads
def test_packs_are_joined_while_the_mirror_is_read(make_world):
    world = make_world(git_over_http=True)
    world.project.tag("v1", world.nightly(rps=1000))
    for night in range(34):
        world.project.push("Tidy up", {"src/server.cc": str(night)})
        world.project.tag(f"night-{night}", world.nightly(rps=1000))
        wait_for(lambda: world.api("GET", f"diff?a=v1&b=night-{night}").status == 200)
    wait_for(lambda: len(list(mirror_of(world).glob("objects/pack/*.pack"))) < 10)
    world.wait_for_comment(world.judged(), REGRESSION)
    assert world.get("diff?a=v1&b=night-3")["rows"][0]["delta_pct"] == 0
    assert '"level":"warning"' not in world.service.log()


def test_a_tag_of_an_untracked_release_branch_bounds_a_range(world):
    world.project.reset(world.nightly(rps=1000), "release")
    world.project.tag("v1", world.project.push("Prepare the release", branch="release"))
    world.merge()
    world.nightly(rps=500)
    wait_for(lambda: world.get("range?from=v1")["gate"] == "block")
    assert any("side branch" in warning for warning in world.get("range?from=v1")["warnings"])


def test_a_failed_fetch_changes_nothing(make_world):
    world = make_world(git_over_http=True)
    first = world.judged()
    world.wait_for_comment(first)
    mend = world.github.fail(GIT, refusal(500, "Server Error"), times=10**6)
    second = world.merge()
    world.wait_for_error("fetch")
    world.nightly(rps=700)
    world.service.restart()
    world.wait_for_polls()
    assert [world.get(f"pulls/{pull.number}")["verdict"] for pull in (first, second)] == ["regression", "pending"]
    assert len(world.github.writes()) == 1
    mend()
    world.wait_for_comment(second, CLEAN)


@pytest.mark.parametrize("tls", [False, True])
def test_a_hung_fetch_times_out(make_world, tls):
    world = make_world(start=False, git_over_http=True, tls=tls, forge={"timeout_seconds": 0.5})
    world.github.fail("git-upload-pack$", "timeout")
    world.service.start()
    world.wait_for_comment(world.judged())
    assert any("was silent for 2 s" in event["error"] for event in world.service.events("stage failed"))


@pytest.mark.threads
def test_a_hung_first_clone_stalls_neither_other_repositories_nor_sigterm(make_world):
    world = make_world(start=False, git_over_http=True, forge={"timeout_seconds": 3600})
    world.add_repo("acme/hung")
    world.add_repo("acme/broken")
    world.github.fail("acme/hung" + GIT, "timeout")
    world.github.fail("acme/broken", refusal(500, "Server Error"), times=10**6)
    world.service.start()
    wait_for(lambda: world.github.seen("acme/hung" + GIT))
    world.wait_for_comment(world.judged())
    assert world.get()["errors"] == []
    assert world.service.stop() == 0


def test_a_partial_mirror_of_the_operators_is_read_and_never_written(make_world):
    world = make_world(start=False, repo={"mirror": "../own.git"})
    own = world.folder / "own.git"
    subprocess.run(["git", "-C", world.project.path, "config", "uploadpack.allowFilter", "true"], check=True)
    subprocess.run(["git", "clone", "-q", "--mirror", "--filter=blob:none", f"file://{world.project.path}", own],
                   check=True)
    world.service.start()
    pull = world.judged()
    world.settle()
    assert world.get(f"pulls/{pull.number}")["verdict"] == "unmapped"
    subprocess.run(["git", "-C", own, "fetch", "-q"], check=True)
    world.wait_for_comment(pull, "regression")
    assert "your own mirror" in world.service.run("doctor").stdout


def test_no_answer_is_given_while_a_lost_mirror_is_cloned_again(make_world):
    world = make_world(git_over_http=True)
    pull = world.judged()
    world.wait_for_comment(pull, REGRESSION)
    world.service.stop()
    shutil.rmtree(mirror_of(world))
    mend = world.github.fail(GIT, refusal(500, "Server Error"), times=10**6)
    world.service.start()
    world.say(pull, "/nightjar ack intended")
    world.wait_for_error("fetch")
    assert world.api("GET", f"pulls/{pull.number}").status == world.api("GET", "regressions").status == 503
    assert world.service.request("GET", "/readyz").status == 200
    mend()
    world.wait_for_comment(pull, "`intended`")
    assert world.get(f"pulls/{pull.number}")["verdict"] == "regression"


def test_a_branch_that_the_remote_has_lost_is_reported_and_keeps_its_verdicts(make_world):
    world = make_world(git_over_http=True)
    pull = world.judged()
    world.wait_for_comment(pull, REGRESSION)
    subprocess.run(["git", "-C", world.project.path, "branch", "-m", "master", "main"], check=True)
    world.service.restart()
    assert "no branch master" in world.wait_for_error("map")
    assert world.get(f"pulls/{pull.number}")["verdict"] == "regression"
