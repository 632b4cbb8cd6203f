# A fork's own job can write nothing. This workflow stores and posts its results, as untrusted.
# The benchmark job hands them over with actions/upload-artifact, under the name "results".
name: Benchmarks of forks

on:
  workflow_run:
    workflows: [Benchmarks]
    types: [completed]

permissions:
  actions: read
  contents: write
  issues: write
  pull-requests: write

jobs:
  post:
    if: github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    steps:
      # The default branch. The fork's code must never run here.
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: results
          path: ${{ runner.temp }}/results
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: ./.github/actions/ci
        with:
          files: ${{ runner.temp }}/results/bench.txt
