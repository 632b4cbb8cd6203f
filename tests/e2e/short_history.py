"""A simulated history with one of everything that the API and the dashboard can show."""
from contextlib import contextmanager
from pathlib import Path

from sim.world import World

MIX, READS = "prod-mix-no-fault", "read-multi-no-fault"
MARKUP = "<img src=x onerror=alert(1)> <b>Faster</b> & `safer` " + "W" * 80
KEEPER_RULES = Path(__file__).parents[2] / "rules/keeper.toml"


class ShortHistory:
    """Nine nightlies. In turn: quiet PRs, a harness change, a failure, a joint regression, a PR that waits,
    and one that is still open."""

    def __init__(self, world):
        self.world = world
        self.commits = []
        self.nightly_tables, self.pr_tables = [], []
        self.nightly()
        world.project.tag("v1")
        for rps in (1010, 990, 1005):
            self.merged(rps=1100)
            self.nightly(rps=rps)
        self.harness = self.merged()
        self.nightly(p99=15)
        self.breakage = self.merged()
        self.nightly(p99=15, failed=2)
        self.revert = self.merged()
        self.nightly(p99=15)
        self.culprit, self.bystander = self.merged(MARKUP, rps=750), self.merged(rps=1100)
        self.nightly(p99=15, rps=700, lock_wait=900)
        world.project.push("Update the changelog")
        self.nightly(p99=15, rps=700, lock_wait=900, error_pct=None)
        world.project.tag("v2")
        self.waiting = self.merged()
        self.open = world.project.open()
        self.pr_tables.append(world.project.pr_run(self.open, {READS: {"read_p99_ms": 15}}))
        world.upload(self.pr_tables[-1])

    def merged(self, title="", rps=None):
        pull = self.world.project.open(title)
        if rps:
            self.pr_tables.append(self.world.project.pr_run(pull, {MIX: {"rps": rps}}))
            self.world.upload(self.pr_tables[-1])
        return self.world.merge(pull)

    def nightly(self, rps=1000, p99=10, failed=0, lock_wait=300, error_pct=0, commit=None):
        mix = {"rps": rps, "error_pct": error_pct, "KeeperCommitsFailed": failed, "peak_mem_gb": 2,
               "KeeperApproximateDataSize": 5e8, "StorageLockWait_us_per_s_avg": lock_wait}
        self.world.project.advance(hours=12)
        values = {MIX: {name: value for name, value in mix.items() if value is not None}, READS: {"read_p99_ms": p99}}
        self.commits.append(commit or self.world.project.tip())
        self.nightly_tables.append(self.world.project.nightly(values, commit))
        self.world.upload(self.nightly_tables[-1])


@contextmanager
def served_history(folder):
    """Serves it as the private acme/keeper, beside acme/open, which is public and empty."""
    rules = folder / "rules.toml"
    rules.write_text(KEEPER_RULES.read_text() + '\n[[confounds]]\npr = 5\nmetrics = ["read_p99_ms"]\n'
                     'reason = "The client <i>now</i> counts its own queue"\n')
    world = World(folder, repo={"rules": rules, "open_prs": True})
    try:
        world.add_repo("acme/open", public=True)
        world.service.start()
        history = ShortHistory(world)
        world.settle()
        yield history
    finally:
        faults = world.close()
    assert not faults, "\n".join(faults)
