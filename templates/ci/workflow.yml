# Runs the benchmarks each night, and has Nightjar tell each merged PR whether it hurt.
name: Benchmarks

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      commit:
        description: The full hash of an earlier commit to measure, such as one that a regression's issue names
      # Nightjar sends these too, if you let it start runs with the option --workflow.
      scenarios:
        description: The benchmarks that matter, one a line; this workflow runs them all
      branch:
        description: The tracked branch that holds the commit
        default: ~BRANCH~
  issue_comment:
    types: [created]
  # To measure each PR before its merge too:
  # pull_request:

permissions:
  contents: write # The results are kept on the branch nightjar-data.
  pull-requests: write
  issues: write

jobs:
  bench:
    if: github.event_name != 'issue_comment'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ~REF~
          persist-credentials: false
      - id: bench
        shell: bash
        run: ~COMMAND~
      # A benchmark that failed is a result too.
      - if: ${{ !cancelled() && steps.bench.outcome != 'skipped' }}
        uses: ~ACTION~
        with:
          files: ~FILES~
          options: ~OPTIONS~

  commands:
    if: github.event_name == 'issue_comment' && startsWith(github.event.comment.body, '/nightjar')
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ~ACTION~
        with:
          options: ~OPTIONS~
