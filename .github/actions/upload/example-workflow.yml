name: Benchmarks

on:
  schedule:
    - cron: "17 1 * * *"
  pull_request:
  workflow_dispatch:
    inputs:
      commit:
        description: An earlier commit to measure, such as one that `nightjar bisect` names
      # GitHub refuses the service's dispatch unless the workflow declares these too.
      scenarios:
        description: The benchmarks that matter, one a line; this workflow runs them all
      branch:
        description: The tracked branch that holds the commit
      pr:
        description: The open PR whose head the commit is, after `/nightjar run`

permissions:
  contents: read

jobs:
  bench:
    # A fork's PR gets no secrets.
    if: ${{ !github.event.pull_request.head.repo.fork }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ inputs.commit || inputs.branch || github.event.pull_request.head.sha }}
      - id: bench
        shell: bash
        run: go test -run '^$' -bench . ./... | tee bench.txt
      # A benchmark that failed is a result too.
      - if: ${{ !cancelled() && steps.bench.outcome != 'skipped' }}
        uses: ./.github/actions/upload
        with:
          url: ${{ vars.NIGHTJAR_URL }}
          token: ${{ secrets.NIGHTJAR_WRITE_TOKEN }}
          files: bench.txt
          branch: ${{ inputs.branch }}
          pr: ${{ inputs.pr }}
