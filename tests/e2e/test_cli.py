"""The question commands, run as a user runs them, on a real clone of a simulated project."""
import csv
import hashlib
import itertools
import json
import os
import subprocess
from pathlib import Path

import pytest

BINARY = Path(os.environ.get("NIGHTJAR", Path(__file__).parents[2] / "build/nightjar")).resolve()
MIX = "prod-mix-no-fault"


class Project:
    """Seven nightlies. PRs 1 to 5 are harmless, 6 and 7 share a regression, and 8 has no nightly yet."""

    def __init__(self, folder):
        self.folder = folder
        self.commits = []
        self.git("init", "-q", "-b", "main")
        self.commit("Start")
        self.git("tag", "v1")
        for number in range(1, 9):
            self.commit(f"Change {number} (#{number})")
        self.git("tag", "v2", self.commits[7])
        self.rps = {0: 1000, 1: 1010, 2: 990, 3: 1000, 4: 1005, 5: 1000, 7: 700}
        self.write("results.tsv", "commit\ttime\tscenario\tmetric\tvalue\n" + "".join(
            f"{self.commits[at]}\t2026-05-0{at + 1}T22:00:00Z\t{MIX}\trps\t{rps}\n" for at, rps in self.rps.items()))

    def git(self, *arguments, stdin=None):
        date = f"2026-05-{len(self.commits) + 1:02}T12:00:00Z"
        env = dict(os.environ, GIT_CONFIG_GLOBAL=os.devnull, GIT_COMMITTER_DATE=date)
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *arguments]
        return subprocess.check_output(command, cwd=self.folder, env=env, input=stdin, text=True).strip()

    def commit(self, subject):
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        self.commits.append(self.git("rev-parse", "HEAD"))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return name

    def run(self, *arguments, status=0, results="results.tsv"):
        command = [BINARY, *map(str, arguments), *(["--results", results] if results else [])]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=60)
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **how):
        return json.loads(self.run(*arguments, "--format", "json", **how).stdout)

    def verdicts(self, *arguments, **how):
        return {pull["pr"]: pull["verdict"] for pull in self.json("verdict", *arguments, **how)["pulls"]}

    def refusal(self, *arguments, **how):
        done = self.run(*arguments, status=2, **how)
        assert done.stdout == ""
        return done.stderr


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


# The command; words of its markdown; a path into its JSON and the value there; cells of one line of its TSV.
QUESTIONS = [
    ("verdict --pr 6", "Performance regression: this PR is one of 2 suspects", "pulls.0.adjacent.rows.0.delta_pct", -30,
     dict(pr="6", co_merged="7", delta_pct="-30")),
    ("verdict --summary", "🔴 regression", "pulls.7.verdict", "pending", dict(pr="7", attribution="joint")),
    ("pulls --numbers 7,1", "`Change 7`", "pulls.1.co_merged", [6], dict(pr="1", verdict="clean")),
    ("range --from v1 --to v2", "Block: `v1` to `v2`", "rows.0.baseline", 1000, dict(gate="block", pr="6")),
    ("range --from 2026-05-01 --to 2026-05-06 --length line", "Ship", "gate", "ship", dict(part="row", post="1000")),
    ("diff v1 v2", "7 PRs, which share", "rows.0.status", "regression", dict(pre="1000", post="700")),
    ("explain --metric rps --at 2026-05-08", "`Change 6`", "pulls", [6, 7], dict(part="row", pulls="6 7")),
    ("regressions --state open", "**open**", "regressions.0.pulls", [6, 7], dict(state="open", metric="rps")),
    ("bisect --pr 7", f"Measure `{MIX}`", "next.most_runs", 1, dict(scenario=MIX, suspects="2")),
    ("nightlies --since 2026-05-06", "(2026-05-08)", "nightlies.1.verdict", "clean", dict(pulls="6 7")),
    ("nightly", "Verdict: regression", "rows.0.post", 700, dict(part="row", status="regression")),
    ("noise", "1,000", "series.0.n", 7, dict(metric="rps", median="1000")),
    ("series --metric rps --last 2", "-30.0", "series.0.points.1.value", 700, dict(value="700", pulls="6 7")),
    ("samples --commit v2", "| 700 |", "samples.0.run", "2026-05-08T22:00:00Z", dict(role="nightly", value="700")),
]


@pytest.mark.parametrize("command, words, path, value, cells", QUESTIONS, ids=[one[0] for one in QUESTIONS])
def test_each_question_in_each_format(project, command, words, path, value, cells):
    arguments = command.split()
    assert words in project.run(*arguments).stdout

    found = project.json(*arguments)
    for step in path.split("."):
        found = found[int(step) if step.isdigit() else step]
    assert found == value

    lines = list(csv.DictReader(project.run(*arguments, "--format", "tsv").stdout.splitlines(), delimiter="\t"))
    assert any(cells.items() <= line.items() for line in lines), lines


@pytest.mark.parametrize("command, level, status", [
    ("verdict", "regression", 1), ("verdict", "failure", 0), ("verdict --pr 1", "pending", 0),
    ("verdict --pr 8", "pending", 1), ("verdict --pr 8", "watch", 0), ("pulls --numbers 6", "watch", 1),
    ("range --from v1 --to v2", "block", 1), ("range --from v1 --to v2 --ack 7", "wait", 0),
    ("range --from v2", "block", 0), ("range --from v2", "wait", 1), ("range --from v1", "failure", 0),
    ("diff v1 v2", "regression", 1), ("diff v2 v1", "watch", 0), ("nightly", "regression", 1),
    ("regressions", "regression", 1), ("regressions --ack 6", "regression", 0),
    ("verdict --ack 6", "watch", 0), ("verdict --ack 1", "regression", 1), ("pulls --ack 7", "regression", 0),
])
def test_fail_on(project, command, level, status):
    assert project.run(*command.split(), "--fail-on", level, status=status).stdout


def test_a_range_fails_on_a_watched_pr(project):
    rules = project.write("own.toml", 'extends = "keeper"\nmetrics.rps.watch = 40\n')
    project.run("range", "--from", "v1", "--to", "v2", "--rules", rules, "--fail-on", "block")
    project.run("range", "--from", "v1", "--to", "v2", "--rules", rules, "--fail-on", "watch", status=1)


@pytest.mark.parametrize("command, words", [
    ("verdict --pr 99", "no PR 99"), ("verdict --pr six", '"six" is not a PR number'),
    ("verdict --format xml", "--format"), ("verdict --fail-on block", "--fail-on"),
    ("verdict --branch gone", 'has no branch "gone"'), ("verdict --git /", "not a git clone"),
    ("verdict --results gone.tsv", "gone.tsv: cannot read"), ("verdict --rules keper", "keper"),
    ("range", "--from is required"), ("range --from v2 --to v1", "backwards"),
    ("range --from v1 --length epic", "full, short or line"), ("noise --metric rsp", 'did you mean "rps"'),
])
def test_bad_usage(project, command, words):
    assert words in project.refusal(*command.split())


def test_a_bad_value_is_refused_with_its_file_and_line(project):
    bad = project.write("bad.csv", f"commit,time,scenario,metric,value\n{project.commits[0]},2026-05-01,a,rps,fast\n")
    assert "bad.csv:2" in project.refusal("verdict", results=bad)


def test_a_shallow_clone(project):
    project.git("clone", "-q", "--depth", "1", project.folder.as_uri(), "shallow")
    assert "git -C shallow fetch --unshallow" in project.refusal("verdict", "--git", "shallow")


def test_unknown_and_unmeasured_commits(project):
    assert project.commits[7] in project.refusal("diff", "v1", "0123456789")
    nearest = project.refusal("diff", "v1", project.commits[6])
    assert project.commits[5] in nearest and project.commits[7] in nearest

    stray = project.write("stray.csv", f"commit,time,scenario,metric,value\n0123456789,2026-05-01,{MIX},rps,1\n")
    assert "0123456789" in project.json("verdict", "--results", stray)["warnings"][0]
    assert "fetch" in project.run("verdict", "--results", stray).stderr


def test_an_ambiguous_prefix(project):
    head = f"tree {project.git('write-tree')}\nauthor T <t> 1 +0000\ncommitter T <t> 1 +0000\n\n"
    seen = {}
    for salt in itertools.count():
        body = f"{head}{salt}\n"
        prefix = hashlib.sha1(f"commit {len(body)}\0{body}".encode()).hexdigest()[:7]
        if seen.setdefault(prefix, body) != body:
            break
    for twin in (body, seen[prefix]):
        commit = project.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=twin)
        project.git("merge", "-q", "--allow-unrelated-histories", "-m", "Merge", commit)

    short = project.write("short.csv", f"commit,time,scenario,metric,value\n{prefix},2026-05-01,{MIX},rps,1\n")
    assert f"short.csv: the prefix {prefix} is ambiguous" in project.refusal("verdict", results=short)
    assert "give more digits" in project.refusal("diff", "v1", prefix)


def go_output(ns):
    return f"BenchmarkGet-8 \t 1000 \t {ns} ns/op\n"


def test_a_file_gets_its_commit_from_its_argument(project):
    before, after = project.write("a.txt", go_output(100)), project.write("b.txt", go_output(200))
    verdicts = project.verdicts("--results", f"v1={before}", results=f"{project.commits[1][:8]}={after}")
    assert (verdicts[1], verdicts[2]) == ("regression", "pending")
    assert "commit" in project.refusal("verdict", results=before)
    assert '"v9" is no commit' in project.refusal("verdict", results=f"v9={before}")


def test_a_folder_of_files_named_by_commit(project):
    project.write(f"runs/bench-20260501-{project.commits[0][:12]}.txt", go_output(100))
    project.write(f"runs/{project.commits[1]}/go.txt", go_output(120))
    project.write("runs/.DS_Store", "\0")
    assert project.verdicts(results="runs")[1] == "watch"


@pytest.mark.parametrize("name", ["20260102-9149888", "9149888-20260102030000", "17787726001/9149888"])
def test_a_hash_of_digits_is_told_from_a_date_or_a_build_number(project, name):
    project.write(f"runs/{name}.txt", go_output(100))
    assert "`9149888`" in " ".join(project.json("verdict", results="runs")["warnings"])


def test_a_list_of_prs_and_their_branch_runs(project):
    prs = project.write("prs.tsv", "pr\ttitle\tmergedAt\tmergeCommit\tbase\theadRefName\n" + "".join(
        f"{n}\tListed\t2026-05-08T12:00:00Z\t{project.commits[n]}\tmain\ttopic-{n}\n" for n in (6, 7)))
    runs = project.write("runs.tsv", "branch\tscenario\tsha8\trun_ended\trps\n" + "".join(
        f"topic-{n}\t{MIX}\t{n:a>8}\t2026-05-07 10:00:00\t{rps}\n"
        for n, rps in [(6, 1100), (7, 800), (50, 1100), (51, 1110)]))
    pulls = project.json("verdict", "--prs", prs, "--pr-results", runs, "--branch", "refs/heads/main")["pulls"]
    assert [(pull["pr"], pull["attribution"]) for pull in pulls] == [(6, "unlikely"), (7, "likely")]


def test_templates_replace_the_built_in_ones(project):
    project.write("own/part-next.md", "Ask in the performance channel about \\\n  PR {{pr}}.\n")
    comment = project.run("verdict", "--pr", 6, "--templates", "own").stdout
    assert "**Next:** Ask in the performance channel about PR 6.\n" in comment
    project.write("own/part-row.md", "{{#moved}}")
    assert "own/part-row.md" in project.refusal("verdict", "--templates", "own")


def test_a_rules_file_extends_another(project):
    project.write("ci/team.toml", 'extends = "keeper"\n[metrics.rps]\nwatch = 40\n')
    rules = project.write("ci/own.toml", 'extends = "team.toml"\n[metrics.rps]\nclean = 1\n')
    verdicts = project.verdicts("--rules", rules)
    assert (verdicts[1], verdicts[2], verdicts[6]) == ("clean", "watch", "watch")
    project.write("ci/team.toml", 'extends = "keeper"\n[metrics.rps]\nwach = 40\n')
    assert 'ci/team.toml:3: metrics.rps.wach: unknown key; did you mean "watch"?' in project.refusal(
        "verdict", "--rules", rules)


def test_links_come_from_origin_without_its_credentials(project):
    project.git("remote", "add", "origin", "https://me:hunter2@github.com/acme/keeper.git")
    comment = project.run("verdict", "--pr", 6).stdout
    assert f"https://github.com/acme/keeper/commit/{project.commits[7]}" in comment
    assert "hunter2" not in comment


def test_output_that_cannot_be_written_is_no_success(project):
    with open("/dev/full", "w") as full:
        done = subprocess.run([BINARY, "noise", "--results", "results.tsv"], cwd=project.folder, stdout=full,
                              stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "cannot write" in done.stderr) == (3, True)


@pytest.mark.parametrize("merged_back", [False, True])
def test_a_tag_on_a_release_branch_stands_for_where_that_left_the_line(project, merged_back):
    project.git("checkout", "-q", "-b", "release", project.commits[3])
    project.commit("Prepare the release")
    project.git("merge", "-q", "-m", "Catch up", project.commits[5])
    project.git("tag", "v1.5")
    project.git("checkout", "-q", "main")
    if merged_back:
        project.git("merge", "-q", "-m", "Merge the release", "v1.5")
    since = project.json("range", "--from", "v1.5")
    assert (since["gate"], [pull["pr"] for pull in since["pulls"]]) == ("block", [6, 7, 8])
    assert any("side branch" in warning for warning in since["warnings"])
    line = project.run("range", "--from", "v1", "--to", "v1.5", "--length", "line").stdout
    assert f"Ship: `v1` to `v1.5` (branched at `{project.commits[5][:8]}`)" in line


def test_a_merge_commit_names_the_head_of_its_pr(project):
    project.git("checkout", "-q", "-b", "topic")
    project.commit("Work")
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge pull request #9 from dev/topic", "topic")
    for commit in (project.commits[-1], "abcdef012345"):
        project.write(f"branches/{commit}.csv", f"scenario,metric,value\n{MIX},KeeperCommitsFailed,1\n")
    answer = project.json("verdict", "--pr", 9, "--pr-results", "branches")
    assert answer["pulls"][0]["verdict"] == "failure"
    assert "1 commit are left out, as they have no time" in answer["warnings"][0]
    project.write("branches/abcdef012345.csv", f"time,scenario,metric,value\n2026-05-04,{MIX},rps,1\n")
    answer = project.json("verdict", "--pr", 9, "--pr-results", "branches")
    assert "1 commit belong to no merged PR, and count only in pools: `abcdef012345`" in answer["warnings"][0]


def test_a_unit_column_changes_neither_points_nor_identities(project):
    rules = project.write("own.toml", 'extends = "keeper"\n[metrics]\n'
                          'lag_ms = { better = "lower", scale = "points", clean = 5, watch = 20, unit = "ms" }\n')

    def judged(with_units):
        table = project.write("units.csv", "commit,scenario,metric,value,unit\n" + "".join(
            f"{project.commits[at]},{MIX},{metric},{value},{unit if with_units else ''}\n"
            for at, rps, lag in [(0, 1000, 100), (1, 1500, 110)]
            for metric, value, unit in [("rps", rps, "req/s"), ("bench_duration_s", 1200, "s"),
                                        ("ops", rps * 1200, ""), ("lag_ms", lag, "ms")]))
        rows = project.json("verdict", "--pr", 1, "--rules", rules, results=table)["pulls"][0]["adjacent"]["rows"]
        return [(row["unit"], row["delta_abs"], row["status"], row["notes"]) for row in rows if row["band"] != "info"]

    assert judged(True) == judged(False) == [("ms", 10, "watch", []), ("req/s", 500, "clean", [])]


@pytest.mark.parametrize("branch", [[], ["--branch", "v2"]])
def test_a_detached_head_still_waits_for_a_pr_that_it_lost(project, branch):
    project.git("checkout", "-q", "--detach")
    prs = project.write("prs.csv", "pr,title,mergedAt,mergeCommit,base,headRefName\n" + "".join(
        f"{n},Listed,2026-05-03T12:00:00Z,{commit},{base},topic-{n}\n"
        for n, commit, base in [(2, project.commits[2], "main"), (20, "a" * 40, "main"), (21, "b" * 40, "stable")]))
    answer = project.json("range", "--from", "2026-05-01", "--to", "2026-05-05", "--prs", prs, *branch)
    assert (answer["gate"], [pull["pr"] for pull in answer["pulls"]]) == ("wait", [2, 20])


def test_a_history_that_names_no_pr_says_so_and_still_shows_its_regression(tmp_path):
    project = Project(tmp_path)
    project.git("checkout", "-q", "--orphan", "plain")
    for subject, time in [("Start", 100), ("Slow down", 200)]:
        project.commit(subject)
        project.write(f"go/{project.commits[-1]}.txt", f"pkg: example.org/kv\nBenchmarkGet-8 10 {time} ns/op\n")
    assert "--prs" in project.run("verdict", "--pr", 4, results="go", status=2).stderr
    for length in ("line", "short", "full"):
        report = project.run("range", "--from", "HEAD~1", "--length", length, results="go").stdout
        assert "A regression stands in `example.org/kv.BenchmarkGet-8 time`" in report
        assert f"The suspect is the commit `{project.commits[-1][:8]}`" in report
        assert "zero for `benchmark_errors`; no other counter is set up" in report
    guess = project.run("series", "--scenario", "BenchmarkGet", "--metric", "time", results="go", status=2).stderr
    assert '"BenchmarkGet time"; did you mean "example.org/kv.BenchmarkGet-8"' in guess
    assert "--results go" in project.run("init", "go", results=None).stdout
    assert "is a folder" in project.run("verdict", "--prs", "go", results="go", status=2).stderr
    console = project.write("console.txt", "Benchmark   Time     CPU   Iterations\nBM_Sort   12 ns   12 ns   1000\n")
    assert "--benchmark_format=json" in project.run("convert", console, results=None, status=2).stderr
