"""Jobs of GitHub Actions that run Nightjar's action, against the stand-in for GitHub."""
import itertools
import json
import os
import subprocess

from action_runner import ACTION, run_action
from sim.service import BINARY
from sim.world import SCENARIO

CI_ACTION = ACTION.parent / "ci"
DATA_BRANCH = "nightjar-data"
WRITES = {"contents": "write", "pull_requests": "write", "issues": "write", "statuses": "write", "actions": "write"}


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


class Jobs:
    def __init__(self, world):
        self.world = world
        self.ids = itertools.count(1)

    def run(self, results=None, event_name="schedule", event=None, commit=None, permissions=WRITES, ref=None,
            on_path=True, partial=False, **inputs):
        """One job in a fresh checkout, shallow or `partial`, with no credentials. Returns its process and `summary`."""
        project, github = self.world.project, self.world.github
        run_id = next(self.ids)
        folder = self.world.folder / f"job-{run_id}"
        clone = folder / "clone"
        clone.mkdir(parents=True)
        commit = commit or project.tip()
        git(clone, "init", "-q")
        git(clone, "remote", "add", "origin", project.path.as_uri())
        wanted = ["--filter=blob:none", "origin"] if partial else ["--depth=1", "origin", commit]
        git(clone, "-c", "protocol.version=2", "fetch", "-q", *wanted)
        git(clone, "checkout", "-q", commit)
        git(clone, "remote", "set-url", "origin", f"{github.url}/{project.name}.git")
        if results:
            (clone / "results.tsv").write_text(results)
            inputs = {"files": "results.tsv", **inputs}
        event = {"repository": self.world.hosted.describe(), **(event or {})}
        (folder / "event.json").write_text(json.dumps(event))
        token = github.issue_job_token(**permissions)
        env = {"GITHUB_REPOSITORY": project.name, "GITHUB_API_URL": github.api_url, "GITHUB_SERVER_URL": github.url,
               "GITHUB_EVENT_PATH": str(folder / "event.json"), "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
               "GITHUB_RUN_ID": str(run_id), "RUNNER_TEMP": str(folder), "TMPDIR": str(folder), "HOME": str(folder),
               "PATH": f"{BINARY.parent}:{os.environ['PATH']}" if on_path else os.environ["PATH"]}
        done = run_action(clone, inputs, event_name, commit, ref or f"refs/heads/{project.branch}", event, env,
                          CI_ACTION, {"token": token})
        done.summary = (folder / "summary.md").read_text() if (folder / "summary.md").exists() else ""
        done.clone = clone
        assert token not in done.stdout + done.summary and not list(folder.glob("nightjar-??????"))
        return done

    def passes(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stdout
        return done

    def nightly(self, rps, **options):
        self.world.project.advance(days=1)
        return self.passes(self.world.project.nightly({SCENARIO: {"rps": rps}}), **options)

    def of_pull(self, pull, rps, **options):
        """The job of a PR's own event, whose file names neither commit nor PR."""
        event = {"pull_request": self.world.hosted.describe_pull(pull)}
        return self.run(bare_table(rps), "pull_request", event, pull.head, ref=f"refs/pull/{pull.number}/merge",
                        **options)

    def files(self, folder):
        return git(self.world.project.path, "ls-tree", "-r", "--name-only", DATA_BRANCH, folder).split()


def bare_table(rps):
    return f"scenario\tmetric\tvalue\n{SCENARIO}\trps\t{rps}\n"
