"""A simulated project: a real git repository, its pull requests and its benchmark results."""
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Mapping

from .git_objects import BareRepository, Files

# By scenario, which may end in "[backend]", then by metric.
Values = Mapping[str, Mapping[str, float]]

START = datetime(2026, 5, 4, 9, tzinfo=timezone.utc)  # A Monday.


def iso(time: datetime) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class Pull:
    number: int
    title: str
    base: str
    branch: str
    head: str
    changes: list[Files]  # One for each of its commits.
    updated_at: datetime
    merged_at: datetime | None = None
    merge_commit: str | None = None
    # Fields of GitHub's payload to replace.
    overrides: dict[str, object] = field(default_factory=dict)


class Project:
    """Its clock, `now`, moves on a minute with each commit and an hour with each run; `advance` moves it further."""

    def __init__(self, folder: Path, name: str = "acme/keeper", branch: str = "master", now: datetime = START) -> None:
        self.name = name
        self.branch = branch
        self.now = now
        self.path = folder / f"{name.replace('/', '-')}.git"
        self.git = BareRepository(self.path, branch)
        self.pulls: dict[int, Pull] = {}
        self.next_number = 2  # The first is left for an issue.
        self.reset(self._commit(f"Start {name}", [], {"README": "A simulated project.\n"}))

    def advance(self, **span: float) -> None:
        self.now += timedelta(**span)

    def tip(self, branch: str | None = None) -> str:
        return self.git.ref(f"refs/heads/{branch or self.branch}")

    def reset(self, commit: str, branch: str | None = None) -> str:
        """Moves a branch anywhere, as a force-push does, or makes it."""
        self.git.set_ref(f"refs/heads/{branch or self.branch}", commit)
        return commit

    def tag(self, name: str, commit: str | None = None) -> None:
        self.git.set_ref(f"refs/tags/{name}", commit or self.tip())

    def push(self, subject: str, files: Files | None = None, branch: str | None = None) -> str:
        """A commit that belongs to no PR."""
        return self.reset(self._commit(subject, [self.tip(branch)], files or {}), branch)

    def open(self, title: str = "", path: str = "src/server.cc", commits: int = 1, base: str | None = None,
             files: Files | None = None) -> Pull:
        """Each of its commits writes `files`, or else something to `path`."""
        number, self.next_number = self.next_number, self.next_number + 1
        changes = [files or {path: f"{number}.{step}\n"} for step in range(commits)]
        pull = Pull(number, title or f"Change {number}", base or self.branch, f"change-{number}", "", changes, self.now)
        pull.head = self._replay(pull)
        self.git.set_ref(f"refs/pull/{number}/head", pull.head)
        self.pulls[number] = pull
        return pull

    def amend(self, pull: Pull) -> None:
        """A further push, which also rebases it."""
        pull.head = self._replay(pull)
        pull.updated_at = self.now
        self.git.set_ref(f"refs/pull/{pull.number}/head", pull.head)

    def merge(self, pull: Pull | None = None, method: str = "squash") -> Pull:
        """Merges `pull`, or a new one, by "merge", "squash" or "rebase"."""
        pull = pull or self.open()
        tip = self.tip(pull.base)
        if method == "rebase":
            commit = self._replay(pull)
        elif method == "merge":
            subject = f"Merge pull request #{pull.number} from acme/{pull.branch}\n\n{pull.title}"
            commit = self._commit(subject, [tip, pull.head], pull.changes[-1])
        elif method == "squash":
            commit = self._commit(f"{pull.title} (#{pull.number})", [tip], pull.changes[-1])
        else:
            raise ValueError(f"{method} is no way to merge")
        pull.merge_commit = self.reset(commit, pull.base)
        pull.updated_at = pull.merged_at = self.now
        return pull

    def nightly(self, values: Values, commit: str | None = None, branch: str | None = None) -> str:
        """The table that a nightly of the branch's tip, or of `commit`, would upload."""
        return self._table(values, commit or self.tip(branch), branch or self.branch, "")

    def pr_run(self, pull: Pull, values: Values) -> str:
        return self._table(values, pull.head, pull.branch, str(pull.number))

    def _table(self, values: Values, commit: str, branch: str, pr: str) -> str:
        self.advance(hours=1)
        lines = ["commit\ttime\tbranch\tpr\tscenario\tmetric\tvalue"]
        lines += [f"{commit}\t{iso(self.now)}\t{branch}\t{pr}\t{scenario}\t{metric}\t{value}"
                  for scenario, metrics in values.items() for metric, value in metrics.items()]
        return "\n".join(lines) + "\n"

    def _replay(self, pull: Pull) -> str:
        commit = self.tip(pull.base)
        for step, files in enumerate(pull.changes, 1):
            commit = self._commit(f"{pull.title}, step {step}", [commit], files)
        return commit

    def _commit(self, subject: str, parents: list[str], files: Files) -> str:
        self.advance(minutes=1)
        return self.git.commit(subject, parents, files, self.now)
