"""Follows one regression of a simulated project to its end: the real service, a git repository and signed webhooks."""
import argparse
import contextlib
import signal
import sys
import tempfile
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

from .github_repo import SUMMARY
from .keeper_story import P99_NOISE, RPS_NOISE, KeeperStory
from .loopback import Json
from .ports import reserve_port
from .project import START, Pull
from .service import BINARY, wait_for
from .terminal import for_terminal
from .world import SUMMARY_ISSUE, World

RULES = 'extends = "keeper"\njudge = "learned"\n'
QUIET_DAYS = 33  # So that the story's first nightly is of the same kind as the next.
STORY_DAYS = QUIET_DAYS + 7
RELEASE = "v1.0"
STORAGE = "src/Coordination/KeeperStorage.cpp"
RED = "🔴"


class Demo:
    def __init__(self, world: World, first_day: datetime, raw: bool) -> None:
        self.world = world
        self.raw = raw
        self.story = KeeperStory(world, first_day)
        self.surprises: list[str] = []

    def play(self) -> None:
        self._quiet_weeks()
        docs = self.story.merge("Document the snapshot settings", "docs/snapshots.md")
        bystander = self.story.merge("Log slow session closes", "src/Coordination/SessionTracker.cpp")
        culprit = self.story.merge("Check ACLs while holding the storage lock", STORAGE)
        self.story.slowed = "list-heavy"  # No PR run covers it, so only the nightlies can tell.
        self._nightlies_of_both_kinds()
        issue = self._regression_is_shared(docs, bystander, culprit)
        self._bystander_speaks(bystander, culprit)
        self._revert_ends_it(culprit, issue)
        wait_for(lambda: not self.world.get()["waiting"], "the last edits")
        for pull in self.world.project.pulls.values():
            comments = self.world.comments(pull)
            self._expect(f"#{pull.number} has one comment, which is not red",
                         len(comments) == 1 and RED not in comments[0])

    def leave_one_open(self) -> None:
        """So that the dashboard has something to triage."""
        self.story.merge("Check quotas on every write", STORAGE)
        self.story.merge("Shorten the session timeout", "src/Coordination/SessionTracker.cpp")
        self.story.slowed = "write-multi"
        self._nightlies_of_both_kinds()
        self._expect("a regression is open", len(self.world.get("regressions?state=open")["regressions"]) == 1)

    def _quiet_weeks(self) -> None:
        for day in range(QUIET_DAYS):
            self._nightly()
            if day == QUIET_DAYS - 14:
                self.world.project.tag(RELEASE)
            self.story.merge_harmless_pulls()
        self._nightly()
        pulls = self.world.get("pulls?per_page=1000")["pulls"]
        print(f"\n{QUIET_DAYS + 1} nightlies and {len(pulls)} harmless PRs go by, and "
              f"{sum(pull['alarm'] for pull in pulls)} of those PRs are alarmed.", flush=True)
        self._expect("noise alarms nobody", not any(pull["alarm"] for pull in pulls))

    def _regression_is_shared(self, docs: Pull, bystander: Pull, culprit: Pull) -> int:
        issue = wait_for(self._issues, "the regression's issue")[0]["number"]
        self._show_issue("1. Three PRs land on one day, and the next nightly is slower. The regression gets an issue.",
                         issue, "open")
        self._show_comment("2. The two that changed code are alarmed.", bystander, f"#{issue}", alarm=True)
        self._expect_of(culprit, alarm=True)
        self._show_comment("3. The one that changed documentation is not.", docs, f"#{issue}", cleared="inert-paths")
        return int(issue)

    def _bystander_speaks(self, bystander: Pull, culprit: Pull) -> None:
        command = "/nightjar not-mine It only adds a log line"
        self.world.say(bystander, command, login=self.world.hosted.authors[bystander.number])
        self._show_comment(f"4. The author of #{bystander.number} comments: {command}", bystander, "ruled it out",
                           cleared="not-mine")
        self._show_comment("5. That leaves one suspect.", culprit, "Fix or revert", alarm=True)
        self._show_gate("6. The gate stays shut.", "block")

    def _revert_ends_it(self, culprit: Pull, issue: int) -> None:
        revert = self.story.merge(f'Revert "{culprit.title} (#{culprit.number})"', STORAGE)
        self.story.slowed = None
        self._nightlies_of_both_kinds()
        self._show_issue(f"7. #{revert.number} reverts it, and the nightlies are back. The issue closes.",
                         issue, "closed")
        self._show_comment("8. The alarm ends.", culprit, "recovered", alarm=False, reverted_by=revert.number)
        self._show_comment("9. The revert gets the credit.", revert, "fixed a regression", alarm=False)
        self._show_gate("10. The gate opens.", "ship")

    def _nightly(self) -> None:
        marker = f"{SUMMARY} {self.story.run_nightly()}"
        wait_for(lambda: self.world.hosted.bodies(SUMMARY_ISSUE, marker), "the nightly's summary")

    def _nightlies_of_both_kinds(self) -> None:
        """Only an alarm is posted before each kind has measured the PR."""
        self._nightly()
        self.world.project.push("Update the changelog", {"CHANGELOG.md": f"Day {self.story.day}\n"})
        self._nightly()

    def _issues(self) -> list[Json]:
        return [issue for number, issue in self.world.hosted.issues.items() if number != SUMMARY_ISSUE]

    def _print(self, heading: str, text: str) -> None:
        print(f"\n{'=' * 100}\n{heading}\n{'-' * 100}\n{text.strip() if self.raw else for_terminal(text)}", flush=True)

    def _expect(self, what: str, holds: bool) -> None:
        if not holds:
            self.surprises.append(f"expected that {what}")

    def _expect_of(self, pull: Pull, **expected: object) -> None:
        verdict = self.world.get(f"pulls/{pull.number}")
        for key, value in expected.items():
            self._expect(f"the {key} of #{pull.number} is {value}, not {verdict[key]}", verdict[key] == value)

    def _show_comment(self, heading: str, pull: Pull, holding: str, **expected: object) -> None:
        self._print(f"{heading}\nThe comment on #{pull.number}, {pull.title}:",
                    self.world.wait_for_comment(pull, holding))
        self._expect_of(pull, **expected)

    def _show_issue(self, heading: str, number: int, state: str) -> None:
        wait_for(lambda: bool(self.world.hosted.issues[number]["state"] == state),
                 f"issue #{number} to be {state}")
        issue = self.world.hosted.issues[number]
        self._print(f"{heading}\nIssue #{number}, {state}: {issue['title']}", issue["body"])

    def _show_gate(self, heading: str, gate: str) -> None:
        path = f"range?from={RELEASE}"
        report = self.world.api("GET", f"{path}&format=markdown&length=line")
        self._print(f"{heading}\nGET {path}", report.body.decode())
        self._expect(f"the gate is {gate}", self.world.get(path)["gate"] == gate)


def _run(world: World, first_day: datetime, options: argparse.Namespace) -> list[str]:
    print("All of this is simulated: the project, its PRs and its benchmark results. GitHub is a local stand-in.\n"
          "The service, the git repository and the signed webhooks are real. The results have noise like ClickHouse\n"
          f"Keeper's, {RPS_NOISE} % on throughput and {P99_NOISE} % on latency, and the learned judge weighs them.",
          flush=True)
    world.service.start()
    demo = Demo(world, first_day, options.raw)
    demo.play()
    if options.serve:
        demo.leave_one_open()
    if options.serve and not demo.surprises:
        with contextlib.suppress(KeyboardInterrupt):
            print(f"\nThen a new regression comes. To triage it, enter this demo's token: {world.service.write_token}")
            print(f"The dashboard is at {world.service.url}/ until you press Ctrl-C.", flush=True)
            # In short naps, because a signal that another thread takes would not end a long one.
            while True:
                time.sleep(0.2)
    return demo.surprises


def main() -> int:
    parser = argparse.ArgumentParser(prog="demo", description=__doc__)
    parser.add_argument("--serve", action="store_true", help="keep the service up, to look at the dashboard")
    parser.add_argument("--port", type=int, help="for --serve; default: a free one")
    parser.add_argument("--raw", action="store_true", help="print each comment whole, as it was posted")
    options = parser.parse_args()
    if not BINARY.is_file():
        parser.error(f"{BINARY} is missing; `./run build` makes it")
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    # Fixed dates give the README's commits. The dashboard would call those nightlies stale, so it gets recent ones.
    day = datetime.now(timezone.utc) - timedelta(days=STORY_DAYS) if options.serve else START
    first_day = day.replace(hour=0, minute=0, second=0, microsecond=0)
    config: Json = {"poll_seconds": 60}
    if options.serve:
        address = f"127.0.0.1:{options.port or reserve_port(options)}"
        config |= {"listen": address, "public_url": f"http://{address}"}
    with tempfile.TemporaryDirectory(prefix="nightjar-demo-") as folder:
        rules = Path(folder) / "keeper-learned.toml"
        rules.write_text(RULES)
        world = World(Path(folder), config, first_commit_at=first_day - timedelta(days=1),
                      repo={"summary_issue": SUMMARY_ISSUE, "public": options.serve, "rules": rules,
                            "regression_issues": True})
        try:
            problems = _run(world, first_day, options)
        except KeyboardInterrupt:
            return 130
        except (TimeoutError, RuntimeError) as error:
            problems = [str(error), world.service.log()[-2000:]]
        finally:
            faults = world.close()
    for problem in problems + faults:
        print(f"demo: {problem}", file=sys.stderr)
    if problems or faults:
        return 1
    print("\nEvery verdict is the one that the simulation planted.")
    if not options.serve:
        print("To browse all this in the dashboard: ./run demo --serve")
    return 0


if __name__ == "__main__":
    sys.exit(main())
