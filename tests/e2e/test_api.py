"""The REST API of the real service. Every reply that these tests get is also held to the OpenAPI document."""
import csv
import io
import json
import random
import re
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import pytest
from jsonschema import ValidationError
from openapi_contract import Contract
from short_history import MIX, READS, served_history

from sim.project import iso
from sim.service import BINARY

SOURCE = Path(__file__).parents[2] / "service"
REPO = "/api/v1/repos/acme/keeper"
REPO_PATTERN = "/api/v1/repos/{owner}/{name}"
DEED = {"who": "a maintainer", "why": "the price of checksums"}
# Each as a route, and as a command.
QUESTIONS = {
    "pulls?verdict=regression,failure": "pulls --verdict regression,failure",
    "range?from=v1&to=v2": "range --from v1 --to v2",
    "pulls?compact=true": "pulls --compact",
    "range?from=v1&to=v2&compact=true": "range --from v1 --to v2 --compact",
    "diff?a=v1&b=v2": "diff v1 v2",
    "explain?metric=read_p99_ms&at=2026-05-06": "explain --metric read_p99_ms --at 2026-05-06",
    "regressions": "regressions",
    "bisect?pr=8": "bisect --pr 8",
    "nightlies?since=v1": "nightlies --since v1",
    "nightlies/latest": "nightly",
    "noise": "noise",
    "series": "series",
    "series?scenario=*": "series --scenario *",
    "samples?pr=8": "samples --pr 8",
}


def hold_to_contract(service):
    contract = Contract(service.request("GET", "/api/v1/openapi.json", token="").expect_success())
    send = service.request

    def request(method, path, body=None, token=None, headers=None):
        reply = send(method, path, body, token, headers)
        contract.check(method, path, body, reply)
        return reply

    service.request, service.unchecked_request = request, send
    return contract


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Shared, so for tests that change nothing."""
    with served_history(tmp_path_factory.mktemp("api")) as served:
        served.contract = hold_to_contract(served.world.service)
        yield served


@pytest.fixture
def own_history(tmp_path):
    with served_history(tmp_path) as served:
        served.contract = hold_to_contract(served.world.service)
        yield served


def numbers(reply):
    return [pull["pr"] for pull in reply["pulls"]]


def test_every_operation_answers_as_documented(own_history):
    world, pr = own_history.world, own_history.culprit.number
    for path in ("/", "/dashboard/main.js", "/healthz", "/readyz", "/metrics", "/api/v1/openapi.json", "/api/v1/status",
                 "/api/v1/access", "/api/v1/repos"):
        assert world.service.request("GET", path).status == 200
    run = {"commit": own_history.commits[1], **DEED}
    for method, path, body in (("POST", f"pulls/{pr}/ack", DEED), ("POST", f"pulls/{pr}/recheck", None),
                               ("POST", "recheck", DEED), ("POST", "retractions", run), ("POST", "restorations", run)):
        world.api(method, path, body).expect_success()
    regression = "regressions/" + world.get("regressions?state=acknowledged")["regressions"][0]["id"]
    decisions = {f"{regression}/ack": DEED, f"{regression}/dismiss": DEED, f"pulls/{pr}/not-mine": DEED,
                 f"pulls/{pr}/blame": DEED, "range/ack": {"from": "v1", "to": "v2", "series": MIX, **DEED},
                 "mutes": {"series": READS, **DEED}, "retirements": {"series": MIX, **DEED}}
    for path, body in decisions.items():
        world.api("POST", path, body).expect_success()
    assert len(world.get("decisions")["decisions"]) == len(decisions) + 1
    for path, body in decisions.items():
        world.api("DELETE", path, body).expect_success()
    assert world.api("GET", "badge.svg").status == 200
    for path in ("", "audit", "runs", "grid", "trends", f"pulls/{pr}?words=true", regression, *QUESTIONS,
                 *(f"pulls/{number}" for number in world.project.pulls),
                 *(f"nightlies/{commit}" for commit in own_history.commits)):
        world.get(path)
    for method in ("POST", "DELETE"):
        world.api(method, f"pulls/{pr}/ack", DEED).expect_success()
    world.merge()
    world.nightly(rps=700)
    assert own_history.contract.succeeded == set(own_history.contract.operations)


def test_a_drift_and_a_learned_verdict_answer_as_documented(make_world):
    world = make_world(repo={"rules": "generic"})
    hold_to_contract(world.service)
    noise = random.Random(1)
    for night in range(40):
        world.merge()
        world.nightly(rps=1000 - 5 * night + noise.gauss(0, 5))
    world.wait_for_polls()
    assert [drift["metric"] for drift in world.get("nightlies/latest")["drifts"]] == ["rps"]
    pull = world.merge()
    world.nightly(rps=400)
    world.wait_for_polls()
    [row] = world.get(f"pulls/{pull.number}")["adjacent"]["rows"]
    assert row["usual_pct"] > 0 and row["usual_level"] > row["post"]


def test_the_document_lists_the_routes_of_the_router_and_no_others(history):
    routes = re.findall(r'\{"(GET|POST|PUT|PATCH|DELETE)",\s+"([^"]*)"', (SOURCE / "server/router.cc").read_text())
    table = (SOURCE / "report/answers/questions.cc").read_text()
    questions = re.findall(r'^ {6}\{"[\w-]+",\s+"([\w-]+)",', table, re.M)
    served = {(method, path if path.startswith("/") else f"{REPO_PATTERN}/{path}".rstrip("/"))
              for method, path in routes + [("GET", route) for route in questions]}

    def shapes(keys):
        return {(method, re.sub(r"\{\w*\}|\*", "{}", path)) for method, path in keys}

    assert shapes(served) == shapes(history.contract.operations)


def test_the_document_lists_the_parameters_that_each_route_takes(history):
    with_parameters = [key for key in history.contract.operations if history.contract.query_names(key)]
    assert len(with_parameters) > 10
    for method, pattern in with_parameters:
        path = pattern.format(owner="acme", name="keeper", number=2, commit="latest", id="pr-2")
        detail = history.world.service.request(method, f"{path}?misspelt=1").json()["detail"]
        assert set(detail.split("this route takes: ")[1].split(", ")) == history.contract.query_names((method, pattern))


def test_the_contract_refuses_an_undocumented_or_a_lacking_field(history):
    schema = {"$ref": "#/components/schemas/Pull"}
    for spoil in (lambda row: row.update(surprise=1), lambda row: row.pop("status"), lambda row: row.update(pre="1")):
        pull = history.world.get("pulls/2")
        spoil(pull["adjacent"]["rows"][0])
        with pytest.raises(ValidationError):
            history.contract.validate(pull, schema)


def test_filters(history):
    get = history.world.get
    regressed = [history.culprit.number, history.bystander.number]
    assert numbers(get("pulls?verdict=regression")) == regressed
    assert numbers(get("pulls?verdict=failure&verdict=pending")) == [history.breakage.number, history.waiting.number]
    assert numbers(get("pulls?numbers=4,2")) == [2, 4]
    assert numbers(get("pulls?since=v2")) == [history.waiting.number]
    assert numbers(get(f"pulls?since={history.commits[1]}&until={history.commits[3]}")) == [3, 4]
    assert numbers(get("pulls?until=2026-05-04")) == [2]
    assert [one["pulls"] for one in get("regressions?state=open")["regressions"]] == [regressed]
    assert get("regressions?state=recovered")["regressions"] == []
    first, second = history.commits[:2]
    assert [one["commit"] for one in get(f"nightlies?until={second}")["nightlies"]] == [second, first]
    assert [one["metric"] for one in get("noise?scenario=read-*")["series"]] == ["read_p99_ms"]
    assert [one["value"] for one in get("series?metric=rps&last=3")["series"][0]["points"]] == [1000, 700, 700]


@pytest.mark.parametrize("path, key", [("pulls?verdict=clean,regression&", "pulls"), ("nightlies?", "nightlies"),
                                       ("series?", "series"), ("samples?commit=v1&", "samples")])
def test_following_the_links_gives_each_item_once(history, path, key):
    items, pages, target = [], 0, f"{REPO}/{path}per_page=2"
    while target:
        reply = history.world.service.request("GET", target)
        links = {rel: url for url, rel in re.findall(r'<([^>]+)>; rel="(\w+)"', reply.headers["Link"])}
        assert ("prev" in links) == (pages > 0)
        items, pages, target = items + reply.json()[key], pages + 1, links.get("next")
    assert pages > 1 and items == history.world.get(path[:-1])[key]
    assert history.world.get(f"{path}per_page=2&page={pages + 1}")[key] == []


def test_an_etag_holds_until_the_answer_changes(own_history):
    world, path = own_history.world, f"{REPO}/pulls/{own_history.waiting.number}"
    known = {"If-None-Match": world.service.request("GET", path).headers["ETag"]}
    assert world.service.request("GET", path, headers=known).status == 304
    assert world.service.request("GET", path, token="", headers=known).status == 401
    assert world.service.request("GET", f"{path}?format=tsv", headers=known).status == 200
    world.nightly(rps=700)
    assert world.service.request("GET", path, headers=known).json()["verdict"] != "pending"


@pytest.mark.parametrize("path, status, cause", [
    ("pulls/999", 404, "999"), ("pulls/two", 404, "two"), ("pulls?verdict=bad", 400, "bad"),
    ("pulls?per_page=0", 400, "per_page"), ("pulls?page=x", 400, "page"), ("pulls?verdcit=clean", 400, "verdcit"),
    ("pulls?format=xml", 400, "xml"), ("pulls?branch=other", 404, "other"), ("range", 400, "from"),
    ("range?from=v9", 404, "v9"), ("range?from=v1&length=long", 400, "long"), ("series?metric=rsp", 404, "rsp"),
    ("samples", 400, "commit"), ("regressions?state=shut", 400, "shut"), ("audit?per_page=5000", 400, "per_page")])
def test_a_bad_request_gets_a_problem_that_names_the_cause(history, path, status, cause):
    reply = history.world.api("GET", path)
    assert (reply.status, reply.json()["status"]) == (status, status)
    assert cause in reply.json()["detail"]


def test_unknown_routes_methods_and_files_get_problems(history):
    request = history.world.service.unchecked_request
    for path in ("/api/v2", f"{REPO}/nothing", "/dashboard/none.js", "/dashboard/../comment.md", "/dashboard/"):
        reply = request("GET", path)
        assert (reply.status, reply.headers.get_content_type()) == (404, "application/problem+json")
    reply = request("DELETE", f"{REPO}/pulls")
    assert (reply.status, reply.headers["Allow"]) == (405, "GET")


def test_each_operation_needs_the_token_that_the_document_says(history):
    service = history.world.service
    for (method, pattern), operation in history.contract.operations.items():
        if pattern in ("/webhook", "/api/v1/access", "/api/v1/repos"):
            continue
        path = pattern.format(owner="acme", name="keeper", number=2, commit="latest", file="style.css", id="pr-2")
        anonymous, wrong, reader = (service.request(method, path, token=token).status
                                    for token in ("", "wrong", service.read_token))
        security = operation.get("security")
        assert anonymous == wrong == (200 if security == [] else 401), pattern
        assert (reader == 403) == bool(security) and reader != 401, pattern


def test_a_stranger_reads_only_public_repositories_and_learns_of_no_other(history):
    service = history.world.service

    def get(path, token=""):
        return service.request("GET", f"/api/v1/{path}", token=token)

    assert get("access").json() == get("access", "wrong").json() == {
        "repos": ["acme/open"], "reads_all": False, "writes": [], "token_reads": False}
    both = ["acme/keeper", "acme/open"]
    for token, writes in ((service.read_token, []), (service.write_token, both)):
        assert get("access", token).json() == {"repos": both, "reads_all": True, "writes": writes, "token_reads": True}
    assert [repo["name"] for repo in get("repos").json()["repos"]] == ["acme/open"]
    assert get("repos/acme/open/pulls").json()["pulls"] == []
    assert get("repos/acme/keeper/pulls").body == get("repos/acme/absent/pulls").body
    assert service.request("POST", "/api/v1/repos/acme/open/recheck", token="").status == 401


@pytest.mark.parametrize("question", [*QUESTIONS, "pulls/8"])
def test_each_question_comes_in_three_formats(history, question):
    bodies = {}
    for name, media in {"json": "application/json", "markdown": "text/markdown",
                        "tsv": "text/tab-separated-values"}.items():
        asked = history.world.api("GET", f"{question}{'&' if '?' in question else '?'}format={name}")
        accepted = history.world.service.request("GET", f"{REPO}/{question}", headers={"Accept": media})
        assert (asked.status, asked.headers.get_content_type(), asked.body) == (200, media, accepted.body)
        bodies[name] = asked.body.decode()
    header, *lines = csv.reader(io.StringIO(bodies["tsv"]), delimiter="\t")
    assert lines and all(len(line) == len(header) for line in lines)
    assert len(set(bodies.values())) == 3 and bodies["markdown"].strip()


@pytest.fixture(scope="module")
def command_line(history):
    """Runs a command on files that hold what the service was sent."""
    world = history.world
    nightlies, pr_runs, pulls = (world.folder / name for name in ("nightlies.tsv", "pr-runs.tsv", "pulls.tsv"))
    for path, tables in ((nightlies, history.nightly_tables), (pr_runs, history.pr_tables)):
        path.write_text(tables[0] + "".join(table.split("\n", 1)[1] for table in tables[1:]))
    pulls.write_text("pr\ttitle\tmergedAt\tmergeCommit\tbase\theadRefName\theadRefOid\n" + "".join(
        f"{one.number}\t{one.title}\t{iso(one.merged_at) if one.merged_at else ''}\t{one.merge_commit or ''}\t"
        f"{one.base}\t{one.branch}\t{one.head}\n"
        for one in world.project.pulls.values()))
    inputs = ["--git", world.project.path, "--results", nightlies, "--pr-results", pr_runs, "--prs", pulls,
              "--rules", world.config["rules"]]
    return lambda command: subprocess.run([BINARY, *command.split(), *inputs], capture_output=True, check=True).stdout


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_command_line_gives_the_same_answers(history, command_line, question):
    assert json.loads(command_line(f"{QUESTIONS[question]} --format json")) == history.world.get(question)
    table = history.world.service.request("GET", f"{REPO}/{question}", headers={"Accept": "text/tab-separated-values"})
    assert command_line(f"{QUESTIONS[question]} --format tsv") == table.body


def test_the_command_line_gives_the_same_verdicts(history, command_line):
    pulls = json.loads(command_line("verdict --format json"))["pulls"]
    pulls += json.loads(command_line(f"verdict --pr {history.open.number} --format json"))["pulls"]
    assert pulls == [history.world.get(f"pulls/{number}") for number in history.world.project.pulls]


def test_every_figure_leads_back_to_its_samples(own_history):
    world = own_history.world
    for rps in (640, 720):  # Reruns, so that a median is more than its one sample.
        world.nightly(commit=own_history.commits[7], rps=rps)

    def median(row, role="nightly", **where):
        query = urlencode({"scenario": row["scenario"], "metric": row["metric"], **where})
        samples = world.get(f"samples?{query}")["samples"]
        return statistics.median(one["value"] for one in samples if one["role"] == role)

    pull = world.get(f"pulls/{own_history.culprit.number}")
    assert {row["scenario"] for row in pull["adjacent"]["rows"]} == {MIX, READS}
    for row in pull["adjacent"]["rows"]:
        assert [row["pre"], row["post"]] == [median(row, commit=row[key]) for key in ("pre_commit", "post_commit")]
    [row] = pull["isolated"]["rows"]
    assert [row["head"], row["pool_median"]] == [median(row, role, pr=pull["pr"]) for role in ("head", "pool")]
    [row] = [row for row in world.get("range?from=v1&to=v2")["rows"] if row["metric"] == "rps"]
    for side in ("baseline", "current"):
        assert row[side] == statistics.median(median(row, commit=commit) for commit in row[f"{side}_commits"])


def audit_log(world):
    return [(entry["action"], entry["who"], entry["why"]) for entry in world.get("audit")["entries"]]


def test_acknowledging_opens_the_gate_and_reopening_shuts_it(own_history):
    world, ack = own_history.world, f"pulls/{own_history.culprit.number}/ack"

    def standing():
        gate = world.get(f"range?from={own_history.commits[6]}&to=v2")["gate"]
        return gate, [one["state"] for one in world.get("regressions")["regressions"]]

    assert standing() == ("block", ["open"])
    world.api("POST", ack, DEED).expect_success()
    world.service.restart()
    assert standing() == ("ship", ["acknowledged"])
    assert DEED.items() <= world.get(f"pulls/{own_history.culprit.number}")["acknowledgement"].items()
    world.api("DELETE", ack, {"who": "another", "why": "too dear"}).expect_success()
    assert standing() == ("block", ["open"])
    assert audit_log(world) == [("reopen", "another", "too dear"), ("acknowledge", *DEED.values())]


def test_refused_triage_changes_nothing(history):
    failed, regressed = (f"pulls/{pull.number}/ack" for pull in (history.breakage, history.culprit))
    for method, path, body, status in (
            ("POST", failed, DEED, 409), ("POST", "pulls/2/ack", DEED, 409), ("POST", "pulls/999/ack", DEED, 404),
            ("POST", regressed, {"who": "me"}, 400), ("POST", regressed, {**DEED, "why": " "}, 400),
            ("POST", regressed, {**DEED, "why": 1}, 400), ("POST", regressed, {**DEED, "why": "x" * 1001}, 400),
            ("POST", regressed, "{", 400), ("DELETE", regressed, DEED, 404), ("POST", "retractions", DEED, 400),
            ("POST", "retractions", {**DEED, "commit": "0" * 40}, 404),
            ("POST", "retractions", {**DEED, "commit": history.commits[0], "run": "other"}, 404),
            ("POST", "restorations", {**DEED, "commit": history.commits[0]}, 404)):
        assert history.world.api(method, path, body).status == status, (path, body)
    assert audit_log(history.world) == []


def test_only_retracting_its_run_clears_a_failure(own_history):
    world, commit, pull = own_history.world, own_history.commits[5], f"pulls/{own_history.breakage.number}"
    own_history.nightly(p99=15, commit=commit)
    assert world.get(pull)["verdict"] == "failure"
    samples = world.get(f"samples?commit={commit}&metric=KeeperCommitsFailed")["samples"]
    [run] = [{"commit": commit[:7], "run": one["run"], **DEED} for one in samples if one["value"] > 0]
    world.api("POST", "retractions", run).expect_success()
    assert world.get(pull)["verdict"] == "clean"
    assert world.upload(own_history.nightly_tables[5])["new_runs"] == 0
    assert world.get(pull)["verdict"] == "clean"
    world.api("POST", "restorations", run).expect_success()
    assert world.get(pull)["verdict"] == "failure"
    assert audit_log(world) == [("restore", *DEED.values()), ("retract", *DEED.values())]


def test_the_dashboard_is_served_whole_under_a_strict_policy(history):
    request = history.world.service.unchecked_request
    policy = request("GET", "/?repo=acme/keeper&page=pull&pr=2", token="").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and not re.search(r"unsafe|\*|http", policy)
    templates = SOURCE.parent / "templates"
    for path in filter(Path.is_file, (templates / "dashboard").rglob("*")):
        assert request("GET", f"/{path.relative_to(templates)}", token="").body == path.read_bytes()
    assert b"Chart.js v" in request("GET", "/dashboard/chart.min.js", token="").body[:100]


@pytest.mark.threads
def test_each_report_is_of_one_moment_while_results_come_and_go(world):
    world.nightly(rps=1000)
    pulls = [world.merge() for _ in range(3)]
    commit = world.nightly(rps=500)
    world.wait_for_comment(pulls[0])

    def retract_and_restore():
        for route in ["retractions", "restorations"] * 10:
            world.api("POST", route, {"commit": commit, "who": "ops", "why": "a trial"}).expect_success()
            world.pr_run(world.project.open(), rps=1000)

    def read():
        while not writing.done():
            report = world.get("range?from=2026-01-01")
            assert (report["gate"], {pull["verdict"] for pull in report["pulls"]}) in [
                ("block", {"regression"}), ("wait", {"pending"})]

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(retract_and_restore)
        for task in [writing, *(pool.submit(read) for _ in range(3))]:
            task.result()
    assert world.get("range?from=2026-01-01")["gate"] == "block"
