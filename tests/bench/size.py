"""How much each benchmark does."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Size:
    # Of commands.py.
    command_days: int = 365
    command_runs: int = 5
    # Of ten_years.py.
    long_days: int = 3650
    short_days: int = 30
    nightlies: int = 14
    reads: int = 2000
    webhooks: int = 4000
    requests: int = 100_000
    range_reports: int = 3
    uploads: int = 9
    branch_days: int = 30
    # Of pr_runs.py.
    turns: int = 5
    week_days: int = 7
    pulls_a_day: int = 30
    suspects: int = 200
    # Of growth.py. Each is held against ten times as much.
    series: int = 5000
    nights: int = 30
    window: int = 200


QUICK = Size(command_days=1, command_runs=1, long_days=8, short_days=3, nightlies=1, reads=12, webhooks=40,
             requests=200, range_reports=1, uploads=1, branch_days=1, turns=1, week_days=2, pulls_a_day=3, suspects=3,
             series=20, nights=3, window=3)
