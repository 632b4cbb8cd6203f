"""Tools' own files and folders, from the command line to a verdict."""
import json
import subprocess

import pytest

from test_cli import BINARY, Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def answer(project, *arguments):
    return json.loads(subprocess.check_output([BINARY, *arguments, "--format", "json"], cwd=project.folder))


def rows_between(project, before, after, *options):
    """The rows between two results files, by scenario and metric."""
    for commit, text in zip(project.commits, (before, after)):
        project.write(f"runs/{commit}.txt", text)
    rows = answer(project, "diff", *project.commits[:2], "--results", "runs", *options)["rows"]
    return {(row["scenario"], row["metric"]): row for row in rows}


def test_an_asv_folder_names_its_own_commits(project):
    project.write("asv/benchmarks.json", '{"a.time_b": {"param_names": [], "unit": "seconds"}, "version": 2}')
    project.write("asv/runner/machine.json", '{"machine": "runner", "version": 1}')
    for name, commit, seconds in zip(("old", "new"), project.commits, (1, 2)):
        run = {"commit_hash": commit, "result_columns": ["result"], "results": {"a.time_b": [[seconds]]}}
        project.write(f"asv/runner/{name}.json", json.dumps(run))
    [row] = answer(project, "diff", *project.commits[:2], "--results", "asv")["rows"]
    assert (row["pre"], row["post"], row["band"]) == (1e9, 2e9, "regression")
    assert {sample["commit"] for sample in answer(project, "convert", "asv")["samples"]} == set(project.commits[:2])


def test_upload_sends_each_run_of_an_asv_folder(world):
    folder = world.folder / "asv/runner"
    folder.mkdir(parents=True)
    (folder / "machine.json").write_text('{"machine": "runner", "version": 1}')
    run = {"commit_hash": world.project.tip(), "result_columns": ["result"], "results": {"a.time_b": [[1]]}}
    (folder / "run.json").write_text(json.dumps(run))
    command = [BINARY, "upload", folder.parent, "--url", world.service.url, "--repo", "acme/keeper"]
    said = subprocess.check_output(command, env=world.service.environment(), text=True)
    assert said == f"{folder}/run.json: 1 sample in 1 run, stored\n"


@pytest.mark.parametrize("failures, band", [(4, "clean"), (20, "watch"), (90, "regression")])
def test_failed_requests_are_banded_in_points(project, failures, band):
    stats = "Type,Name,Request Count,Failure Count,Requests/s\nGET,/,10000,{},50\n"
    assert rows_between(project, stats.format(1), stats.format(failures))["GET /", "error_pct"]["band"] == band


def test_locusts_other_files_are_passed_over_in_a_folder(project):
    project.write("load/a_stats.csv", "Type,Name,Request Count,Failure Count,Requests/s\nGET,/,10,0,50\n")
    project.write("load/a_stats_history.csv", "Timestamp,User Count,Type,Name,Requests/s,50%\n")
    project.write("load/a_failures.csv", "Method,Name,Error,Occurrences\n")
    assert [sample["metric"] for sample in answer(project, "convert", "load")["samples"]] == ["rps", "error_pct"]


def google_benchmark(cpu_time):
    rows = [{"name": name, "real_time": 10, "cpu_time": cpu_time} for name in ("A", "B/real_time/threads:4")]
    return json.dumps({"benchmarks": rows})


def test_cpu_time_is_info_where_the_benchmark_asked_for_real_time(project):
    rows = rows_between(project, google_benchmark(10), google_benchmark(40))
    assert rows["A", "cpu_time"]["band"] == "regression"
    assert rows["B/real_time/threads:4", "cpu_time"]["band"] == "info"


def test_a_band_of_the_users_own_applies_there_too(project):
    project.write("own.toml", "[metrics]\ncpu_time = { clean = 5, watch = 10 }\n")
    rows = rows_between(project, google_benchmark(10), google_benchmark(40), "--rules", "own.toml")
    assert rows["B/real_time/threads:4", "cpu_time"]["band"] == "regression"


def test_a_rate_that_falls_under_smaller_is_better_is_a_regression(project):
    entries = [{"commit": {"id": commit}, "tool": "customSmallerIsBetter",
                "benches": [{"name": "received", "unit": "logs/sec", "value": value}]}
               for commit, value in zip(project.commits, (100, 57))]
    project.write("data.js", "window.BENCHMARK_DATA = " + json.dumps({"entries": {"Load": entries}}))
    [row] = answer(project, "diff", *project.commits[:2], "--results", "data.js")["rows"]
    assert row["band"] == "regression"


def test_several_machines_in_an_asv_folder_get_a_warning(project):
    for machine, commit in zip(("fast", "slow"), project.commits):
        project.write(f"asv/{machine}/machine.json", "{}")
        project.write(f"asv/{machine}/run.json", json.dumps({"commit_hash": commit, "results": {"a.time_b": 1}}))
    for command in (["convert", "asv"], ["diff", *project.commits[:2], "--results", "asv"]):
        done = subprocess.run([BINARY, *command], cwd=project.folder, capture_output=True, text=True, check=True)
        assert "2 machines share one history" in done.stderr


def test_benchmarkdotnets_other_reports_are_passed_over_in_a_folder(project):
    project.write("net/A-report-full.json", '{"Benchmarks": [{"FullName": "A.B", "Statistics": {"Mean": 2}}]}')
    project.write("net/A-report-github.md", "| Method | Mean | Error |\n")
    assert [sample["scenario"] for sample in answer(project, "convert", "net")["samples"]] == ["A.B"]


def k6_summary(failures):
    return json.dumps({"metrics": {
        "http_reqs": {"count": 1000, "rate": 100}, "http_reqs{status:500}": {"count": failures, "rate": failures / 10},
        "browser_http_req_failed": {"passes": failures, "fails": 1000 - failures, "value": failures / 1000}}})


def test_fewer_failed_requests_in_k6_are_no_loss_of_throughput(project):
    assert {key: row["band"] for key, row in rows_between(project, k6_summary(5), k6_summary(500)).items()} == {
        ("k6", "rps"): "clean", ("k6{status:500}", "rps"): "info", ("k6", "browser_error_pct"): "regression"}


def test_jmhs_slowest_call_is_not_judged(project):
    table = "Benchmark,Mode,Score,Unit\na:p0.50,sample,1,ms/op\na:p1.00,sample,{},ms/op\n"
    assert rows_between(project, table.format(5), table.format(9))["a/mode=sample", "p1.00"]["band"] == "info"
