"""Authentication, limits and the odd corners of GitHub's API."""
import contextlib
import time

import pytest

from sim.github import APP_LOGIN, TOKEN_LOGIN, FakeSlack
from sim.github_app import new_key
from sim.github_repo import VERDICT, invalid, refusal
from sim.loopback import Reply
from sim.project import Project
from sim.proxy import Proxy
from sim.service import wait_for
from sim.world import CLEAN, REGRESSION, SUMMARY_ISSUE

CREATE = "^POST .*/comments$"


def test_an_app_reuses_its_token_and_replaces_a_revoked_one(make_world):
    world = make_world(app=True, git_over_http=True)
    first = world.judged()
    world.wait_for_comment(first)
    assert world.hosted.thread(first.number)[0]["user"]["login"] == APP_LOGIN
    assert len(world.github.installation_tokens) == 1
    world.github.installation_tokens.update(dict.fromkeys(world.github.installation_tokens, 0))
    second = world.merge()
    world.nightly(rps=700)
    world.wait_for_comment(second, CLEAN)


def test_an_app_renews_its_token_before_it_expires(make_world):
    world = make_world(start=False, app=True, git_over_http=True)
    world.github.token_seconds = 8
    world.service.start()
    wait_for(lambda: len(world.github.installation_tokens) > 1)
    first_expiry = next(iter(world.github.installation_tokens.values()))
    assert world.github.seen("access_tokens")[1].at < first_expiry
    wait_for(lambda: time.time() > first_expiry)
    world.wait_for_comment(world.judged())


def test_a_wrong_key_is_reported(make_world):
    world = make_world(app=True, env={"NIGHTJAR_APP_KEY": new_key()})
    assert "401" in world.wait_for_error("poll")
    assert world.github.installation_tokens == {}


@pytest.mark.parametrize("app", [False, True])
def test_the_check_and_the_label_follow_the_verdict(make_world, app):
    world = make_world(app=app, repo={"check": True, "label": True})
    pull = world.judged(1000)
    world.hosted.labels[pull.number].append("bug")
    world.settle()
    world.nightly(rps=100)
    world.settle()
    world.service.restart()
    world.settle()
    assert world.hosted.labels[pull.number] == ["bug", "perf: regression"]
    runs = [(run["head_sha"], run["conclusion"]) for run in world.hosted.check_runs]
    statuses = [(status["sha"], status["state"]) for status in world.hosted.statuses]
    success, failure = (pull.merge_commit, "success"), (pull.merge_commit, "failure")
    assert (runs, statuses) == (([failure], []) if app else ([], [success, failure]))


@pytest.mark.parametrize("login", [TOKEN_LOGIN, APP_LOGIN])
def test_ours_means_marker_and_author_on_any_page_and_duplicates_go(make_world, login):
    world = make_world(app=login == APP_LOGIN)
    world.github.page_size = 2
    pull = world.project.open()
    for author in ["contributor"] * 5 + [login] * 2:
        world.hosted.add_comment(pull.number, author, f"{VERDICT}\nAn earlier text.")
    world.hosted.add_comment(pull.number, login, "Another tool uses this account too.")
    before = [comment["id"] for comment in world.hosted.thread(pull.number)]
    world.nightly(rps=1000)
    world.merge(pull)
    world.nightly(rps=700)
    world.wait_for_comment(pull, REGRESSION)
    assert [comment["id"] for comment in world.hosted.thread(pull.number)] == before[:6] + before[7:]
    assert [REGRESSION in body for body in world.comments(pull)] == [False] * 5 + [True]


def test_polling_alone_finds_every_merge_across_pages(make_world):
    world = make_world(start=False, config={"webhooks": False}, env={"NIGHTJAR_WEBHOOK_SECRET": None})
    world.github.page_size = 3
    base = world.project.nightly({"read": {"rps": 1000}})
    pulls = [world.project.merge(world.project.open(commits=2), method) for method in ["merge", "squash", "rebase"] * 3]
    world.service.start()
    world.upload(base)
    world.wait_for_polls()
    late = world.project.merge()
    late.updated_at = pulls[-2].updated_at  # It shows up in the list behind the cursor.
    world.nightly({"read": {"rps": 700}})
    for pull in [*pulls, late]:
        world.wait_for_comment(pull, "The joint change, and 9 co-merged PRs")
    assert world.get(f"pulls/{late.number}")["adjacent"]["windows"][0]["other_commits"] == 0
    assert world.service.webhook("ping", {}).status == 404


def test_an_idle_poll_is_conditional(world):
    world.wait_for_comment(world.judged())
    world.wait_for_polls()
    for pattern in ("/pulls$", "/acme/keeper$"):
        assert world.github.seen(pattern)[-2].status == 304


@pytest.mark.threads
def test_no_call_is_made_once_the_hourly_quota_is_spent(world):
    world.settle()
    reset = world.github.limit_rate(calls=1, seconds=2)
    pull = world.judged()
    world.wait_for_comment(pull)
    assert world.github.writes()[0].at >= reset
    assert [request.path for request in world.github.requests if request.status == 403] == []


@pytest.mark.parametrize("status", [403, 429])
def test_a_secondary_limit_pauses_every_call_for_as_long_as_it_asks(world, status):
    world.github.fail(CREATE, refusal(status, "You have exceeded a secondary rate limit.", {"Retry-After": "2"}))
    world.wait_for_comment(world.judged())
    refused = world.github.seen(CREATE)[0]
    assert min(request.at for request in world.github.requests if request.at > refused.at) >= refused.at + 2


def test_a_secondary_limit_that_names_no_time_pauses_for_a_minute(world):
    world.github.fail(CREATE, refusal(403, "You have exceeded a secondary rate limit."))
    world.judged()
    assert "rate limited for 60 s" in world.wait_for_error("publish")


@pytest.mark.threads
def test_writes_are_paced_across_repositories(make_world):
    world = make_world(start=False, forge={"write_interval_seconds": 0.5}, repo={"label": True})
    other = world.add_repo("acme/other", label=True)
    world.service.start()
    began = time.time()
    world.judged()
    other.judged()
    wait_for(lambda: len(world.github.writes()) == 4)
    assert all(write.at >= began + 0.5 * turn for turn, write in enumerate(world.github.writes()))


@pytest.mark.parametrize("app, name_taken", [(False, None), (True, None), (False, "visibly"), (False, "privately")])
def test_a_renamed_repository_keeps_its_comments(make_world, app, name_taken):
    world = make_world(app=app, git_over_http=True)
    first = world.judged()
    world.wait_for_comment(first)
    with world.github.lock:
        world.github.rename(world.hosted, "acme/renamed")
        if name_taken == "visibly":
            world.github.host(Project(world.folder / "newcomer"))
        elif name_taken:
            del world.github.repos["acme/keeper"]
    second = world.merge()
    wait_for(lambda: world.service.events("repository renamed"))
    world.nightly(rps=700)
    world.wait_for_comment(second, "/acme/renamed/commit/")
    world.service.restart()
    world.settle()
    assert [len(world.comments(pull, "")) for pull in (first, second)] == [1, 1]


def test_a_locked_thread_is_tried_once_and_again_on_request(world):
    world.hosted.locked.add(world.project.next_number)
    pull = world.judged()
    world.settle()
    world.service.restart()
    world.settle()
    assert len(world.github.seen(CREATE)) == 1 and world.get()["errors"] == []
    world.hosted.locked.clear()
    world.say(pull, "/nightjar recheck")
    world.wait_for_comment(pull, REGRESSION)


def test_a_deleted_comment_returns_only_when_there_is_news(world):
    pull = world.judged(1000)
    world.wait_for_comment(pull)
    world.hosted.comments.clear()
    world.settle()
    assert world.comments(pull) == []
    world.nightly(rps=100)
    world.wait_for_comment(pull, REGRESSION)
    world.settle()
    assert len(world.comments(pull, "")) == 1


def test_a_pr_from_a_deleted_fork(world):
    pull = world.project.open()
    pull.overrides["head"] = {"ref": pull.branch, "sha": pull.head, "repo": None, "user": None, "label": None}
    world.nightly(rps=1000)
    world.merge(pull)
    world.nightly(rps=700)
    world.wait_for_comment(pull, REGRESSION)


@pytest.mark.parametrize("where", ["webhook", "everywhere"])
def test_a_missing_merge_commit_is_looked_up(make_world, where):
    world = make_world(config={"poll_seconds": 3600})
    wait_for(lambda: world.get()["polled_at"])
    world.nightly(rps=1000)
    pull = world.project.merge(world.project.open(commits=2), "rebase")
    world.hosted.omitted_fields.add("merge_commit_sha")
    event = world.hosted.merge_event(pull)
    if where == "webhook":
        world.hosted.omitted_fields.clear()
    world.service.webhook("pull_request", event).expect_success()
    world.nightly(rps=700)
    world.wait_for_comment(pull, "regression, from this PR")
    assert world.get(f"pulls/{pull.number}")["merge_commit"] == pull.merge_commit


def test_a_merge_commit_that_is_learnt_after_its_nightly_still_brings_the_comment(make_world):
    world = make_world(config={"poll_seconds": 3600})
    world.hosted.omitted_fields.add("merge_commit_sha")
    wait_for(lambda: world.get()["polled_at"])
    world.nightly(rps=1000)
    pull = world.project.merge()
    world.nightly(rps=700)
    wait_for(lambda: len(world.get("nightlies")["nightlies"]) == 2)
    world.github.fail(f"/pulls/{pull.number}$", refusal(502, "Bad Gateway"))  # So that no fetch follows the answer.
    world.announce(pull)
    world.wait_for_comment(pull, REGRESSION)


@pytest.mark.parametrize("answer", [refusal(404, "Not Found"), refusal(500, "Server Error")])
def test_posts_that_always_fail_hold_up_no_others(make_world, answer):
    world = make_world(repo={"summary_issue": SUMMARY_ISSUE})
    world.github.fail(f"/issues/{SUMMARY_ISSUE}/", answer, times=10**6)
    for _ in range(8):
        world.project.push("Tidy up")
        world.nightly(rps=1000)
    wait_for(lambda: world.service.events("given up") if answer.status == 404
             else any(event["tries"] > 5 for event in world.service.events("stage failed")))
    world.wait_for_comment(world.judged(1000))


def test_a_token_reaches_only_its_repository_and_its_kind_of_run(make_world):
    tokens = {"OWN_TOKEN": "own-write-token", "FORK_TOKEN": "token-for-pr-runs"}
    world = make_world(start=False, env=tokens, repo={"write_token_env": "OWN_TOKEN", "pr_token_env": "FORK_TOKEN"})
    other = world.add_repo("acme/other")
    world.service.start()
    own, fork = tokens.values()
    values = {"read": {"rps": 1}}
    nightly, pr_run = world.project.nightly(values), world.project.pr_run(world.project.open(), values)
    mixed = pr_run + nightly.split("\n", 1)[1]
    for repo, table, token in [(world, nightly, fork), (world, mixed, fork), (other, pr_run, fork),
                               (other, nightly, own), (world, pr_run, world.service.read_token)]:
        assert repo.api("POST", "results", table, token).status == 403
    assert world.api("GET", "pulls", token=fork).status == 403
    assert world.api("POST", "results", pr_run, fork).json()["new_runs"] == 1
    assert world.api("POST", "results", nightly, own).json()["new_runs"] == 1


@pytest.fixture
def proxied(make_world):
    world = make_world(start=False, tls=True, git_over_http=True)
    with contextlib.closing(Proxy(world.github.url)) as proxy:
        world.service.config["forge"]["proxy"] = proxy.url
        yield world, proxy


@pytest.mark.parametrize("through_proxy", [False, True])
def test_an_untrusted_certificate_is_sent_nothing(proxied, through_proxy):
    world, proxy = proxied
    world.service.config["forge"].update(ca_file=None, proxy=proxy.url if through_proxy else None)
    world.service.start()
    assert "not trusted" in world.wait_for_error("poll")
    assert "certificate" in world.wait_for_error("fetch")
    assert world.github.requests == []


def test_the_api_and_git_go_through_a_proxy_whose_password_goes_no_further(proxied):
    world, proxy = proxied
    world.service.start()
    world.wait_for_comment(world.judged())
    world.service.stop()
    # Each call to the API has a tunnel of its own, so any more were git's.
    assert proxy.tunnels > len(world.github.seen("/api/"))
    assert proxy.password not in world.service.log()
    assert [request.path for request in world.github.requests if request.headers.get("proxy-authorization")] == []


def test_a_wrong_proxy_password_is_named_and_not_shown(proxied):
    world, proxy = proxied
    world.service.config["forge"]["proxy"] = proxy.url.replace(proxy.password, "not@the+password")
    world.service.start()
    assert "407" in world.wait_for_error("poll")
    assert "the+password" not in world.service.log()


def test_the_environments_proxy_is_not_used(make_world):
    with contextlib.closing(FakeSlack()) as bystander:
        world = make_world(env={"http_proxy": bystander.url, "ALL_PROXY": bystander.url})
        world.wait_for_comment(world.judged())
    assert bystander.requests == []


@pytest.mark.parametrize("headers", [{f"X-{n}": "x" * 1000 for n in range(1000)}, {"X-One": "x" * 10**6}],
                         ids=["many", "long"])
def test_a_reply_with_endless_headers_is_refused(make_world, headers):
    world = make_world(start=False)
    mend = world.github.fail("/acme/keeper$", Reply(200, world.hosted.describe(), headers), times=10**6)
    world.service.start()
    assert "is too large" in world.wait_for_error("poll")
    mend()
    world.wait_for_comment(world.judged())


def test_a_token_with_a_line_break_is_never_sent(make_world):
    world = make_world(env={"NIGHTJAR_FORGE_TOKEN": "first-line\nX-Second: line"})
    assert "Authorization would hold a line break" in world.wait_for_error("poll")
    assert world.github.requests == []


def test_new_content_that_comes_too_quickly_is_a_rate_limit(world):
    world.github.fail(CREATE, invalid("IssueComment", "base", "was submitted too quickly"))
    world.judged()
    assert "rate limited for 60 s" in world.wait_for_error("publish")


def test_one_installations_rate_limit_does_not_pause_another(make_world):
    world = make_world(start=False, app=True)
    other = world.add_repo("other/project")
    world.github.fail("/repos/other/project$", refusal(429, "Too many", {"Retry-After": "3000"}))
    world.service.start()
    assert "rate limit" in other.wait_for_error("poll")
    world.wait_for_comment(world.judged(), REGRESSION)


def test_a_repository_made_anew_under_its_name_is_watched_once_its_id_is_given(world):
    world.nightly(rps=1000)
    world.settle()
    world.hosted.id += 10**6
    remedy = f"set id = {world.hosted.id}"
    assert remedy in world.wait_for_error("poll")
    assert remedy in world.service.run("doctor").stdout
    world.config["id"] = world.hosted.id
    world.service.restart()
    assert world.get("nightlies")["nightlies"] == []
    world.wait_for_comment(world.judged(), REGRESSION)
