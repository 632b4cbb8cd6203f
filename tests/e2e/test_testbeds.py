"""Testbeds and machines, from each way of sending results through the store to the answers."""
import json
import subprocess

from openapi_contract import Contract
from sim.service import BINARY
from sim.world import SCENARIO


def send(world, rps, query):
    return world.api("POST", f"results?{query}", world.project.nightly({SCENARIO: {"rps": rps}})).expect_success()


def runners(samples):
    return sorted((one["testbed"], one["machine"]) for one in samples["samples"])


def test_a_comment_waits_for_each_testbed_and_all_survives_a_restart(world):
    send(world, 1000, "testbed=x86")
    send(world, 500, "testbed=arm&machine=Oldchip")
    pull = world.merge()
    send(world, 1000, "testbed=x86")
    world.settle()
    assert not world.comments(pull)
    send(world, 300, "testbed=arm&machine=Newchip")
    comment = world.wait_for_comment(pull)
    assert all(word in comment for word in ("regression", "@arm", "Oldchip", "Newchip"))
    world.service.restart()
    world.settle()
    rows = world.get(f"pulls/{pull.number}")["adjacent"]["rows"]
    assert [(row["testbed"], row["status"]) for row in rows] == [("arm", "regression"), ("x86", "clean")]
    contract = Contract(world.service.request("GET", "/api/v1/openapi.json").json())
    for path in (f"pulls/{pull.number}", "nightlies/latest", "series?testbed=arm&metric=rps", "noise?testbed=arm"):
        contract.check("GET", f"/api/v1/repos/{world.config['name']}/{path}", None, world.api("GET", path))
    assert world.api("POST", "results?testbed=a%0Ab", "").status == 400


def test_upload_and_backfill_take_a_testbed_and_a_machine(world, tmp_path):
    results = tmp_path / "results.tsv"
    results.write_text(world.project.nightly({SCENARIO: {"rps": 1000}}))
    done = world.service.run("backfill", "--no-pulls", results, "--testbed", "x86", "--machine", "Fastchip")
    assert done.returncode == 0, done.stderr
    subprocess.run([BINARY, "upload", results, "--url", world.service.url, "--repo", world.config["name"],
                    "--testbed", "arm", "--machine", "Slow chip"], env=world.service.environment(), check=True)
    world.settle()
    assert runners(world.get(f"samples?commit={world.project.tip()}")) == [("arm", "Slow chip"), ("x86", "Fastchip")]


def test_as_a_filter_the_flag_never_merges_two_histories(make_world, tmp_path):
    project = make_world(start=False).project
    plain, arm = tmp_path / "plain.tsv", tmp_path / "arm.tsv"
    plain.write_text(project.nightly({SCENARIO: {"rps": 1000}}))

    def run(*arguments):
        return subprocess.run([BINARY, *arguments], capture_output=True, text=True, check=True).stdout

    def samples(*files):
        return json.loads(run("samples", "--git", project.path, "--commit", project.tip(), "--testbed", "arm",
                              "--format", "json", *(f"--results={file}" for file in files)))

    arm.write_text(run("convert", plain, "--testbed", "arm", "--machine", "Slowchip", "--format", "tsv"))
    assert runners(samples(plain)) == [("arm", None)]
    assert runners(samples(plain, arm)) == [("arm", "Slowchip")]
