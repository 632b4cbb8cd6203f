"""Who is sent the token, and when a fetch is not needed."""
import base64
import contextlib

import pytest

from scratch_clone import ScratchClone
from sim.github import FakeGitHub
from sim.github_repo import refusal
from sim.loopback import Reply
from sim.service import wait_for
from sim.world import REGRESSION

GIT = r"\.git/"


def credentials_in(requests):
    return {base64.b64decode(request.headers.get("authorization", "").removeprefix("Basic ")).decode()
            for request in requests}


@pytest.fixture
def public(make_world):
    """Not started."""
    world = make_world(start=False, git_over_http=True)
    world.hosted.public = True
    return world


@pytest.fixture
def elsewhere(public):
    """Another server that has the same repository."""
    with contextlib.closing(FakeGitHub()) as server:
        server.host(public.project).public = True
        server.anonymous_fetches = 10**6
        yield server


def test_a_public_repository_is_fetched_with_the_token(public):
    public.github.anonymous_fetches = 0
    assert public.service.run("doctor").returncode == 0
    public.service.start()
    public.wait_for_comment(public.judged(), REGRESSION)
    assert credentials_in(public.github.seen(GIT)) == {f"x-access-token:{public.github.personal_token}"}


def test_credentials_in_the_clone_url_come_first(public):
    public.github.installation_tokens["a+token-of-its-own"] = float("inf")
    public.config["clone_url"] = public.github.url.replace("//", "//me:a+token-of-its-own@") + "/acme/keeper.git"
    public.service.start()
    public.wait_for_comment(public.judged(), REGRESSION)
    assert credentials_in(public.github.seen(GIT)) == {"me:a+token-of-its-own"}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_the_token_follows_no_redirect_to_another_host_or_port(public, elsewhere, host):
    location = f"{elsewhere.url.replace('127.0.0.1', host)}/acme/keeper.git/info/refs?service=git-upload-pack"
    public.github.fail(GIT, Reply(301, b"", {"Location": location}), times=10**6)
    public.service.start()
    assert "redirect" in public.wait_for_error("fetch")
    assert elsewhere.requests == []


def test_a_redirect_within_the_forge_is_followed(public):
    public.config["clone_url"] = f"{public.github.url}/acme/old.git"
    location = f"{public.github.url}/acme/keeper.git/info/refs?service=git-upload-pack"
    public.github.fail("acme/old" + GIT, Reply(301, b"", {"Location": location}), times=10**6)
    public.service.start()
    public.wait_for_comment(public.judged(), REGRESSION)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_public_mirror_on_another_host_or_port_is_not_sent_the_token(public, elsewhere, host):
    public.config["clone_url"] = elsewhere.url.replace("127.0.0.1", host) + "/acme/keeper.git"
    public.service.start()
    public.wait_for_comment(public.judged(), REGRESSION)
    assert credentials_in(elsewhere.requests) == {""}


def test_a_throttled_fetch_is_not_called_a_refusal_of_the_credentials(public):
    public.github.fail(GIT, refusal(429, "Too many requests"), times=10**6)
    public.service.start()
    error = public.wait_for_error("fetch")
    assert "429" in error and "credentials" not in error


def test_nothing_is_fetched_while_the_tips_stand_still(public):
    public.project.reset(public.project.tip(), "release/1")
    public.config["branches"] = ["master", "release/1"]
    public.service.start()
    public.wait_for_comment(public.judged())
    public.settle()
    fetches, asked = len(public.github.seen(GIT)), len(public.github.seen("/branches/"))
    wait_for(lambda: len(public.github.seen("/branches/")) > asked + 8)
    assert len(public.github.seen(GIT)) == fetches
    assert {request.status for request in public.github.seen("/branches/")[asked + 2:asked + 8]} == {304}

    pushed = public.project.push("Prepare the release", branch="release/1")
    mirrored = public.service.folder / "data/git/1.git/refs/heads/release/1"
    wait_for(lambda: mirrored.read_text().strip() == pushed)


def test_without_the_apis_word_it_fetches(public):
    public.github.fail("/branches/", refusal(403, "Resource not accessible"), times=10**6)
    public.service.start()
    wait_for(lambda: len(public.github.seen("/info/refs")) > 3)
    assert public.get()["errors"] == []


def test_a_sha_256_repository_is_named_as_such(public):
    newer = ScratchClone(public.folder / "newer", object_format="sha256")
    newer.commit("Start")
    public.project.path = newer.path / ".git"
    assert "SHA-256" in public.service.run("doctor").stdout.partition("FAIL  acme/keeper clone: ")[2]
