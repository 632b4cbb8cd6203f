name: Upload results to Nightjar
description: Sends benchmark results to a Nightjar service, under the commit that was really tested.

inputs:
  url:
    description: The service, such as https://nightjar.example.org
    required: true
  token:
    description: The service's write token
    required: true
  files:
    description: Results in any supported format; one path or glob a line
    required: true
  repository:
    description: OWNER/NAME as the service knows it
    default: ${{ github.repository }}
  checkout:
    description: The folder of the clone that was tested
    default: .
  commit:
    description: The tested commit, if it is not the clone's HEAD
  branch:
    description: The branch that the results belong to, if it is not the event's
  pr:
    description: The PR that the results belong to, if it is not the event's
  run:
    description: The run's id. By default, the workflow run's id and a checksum of the files
  time:
    description: When the run ended, in ISO 8601. By default, now
  testbed:
    description: A name for results that are kept apart on purpose, such as x86 or arm
  machine:
    description: The hardware that ran them, such as a CPU model, for files that record none. Not a host name
  retries:
    description: How often to try again after a failure that may pass
    default: "6"

outputs:
  commit:
    description: The commit that the results were filed under
    value: ${{ steps.upload.outputs.commit }}
  branch:
    description: Their branch, if any
    value: ${{ steps.upload.outputs.branch }}
  pr:
    description: Their PR, if any
    value: ${{ steps.upload.outputs.pr }}
  run:
    description: The run's id, by which it can be retracted
    value: ${{ steps.upload.outputs.run }}

runs:
  using: composite
  steps:
    - id: upload
      shell: bash
      # Strangers choose branch names, so no expression may stand in the command.
      run: bash "$GITHUB_ACTION_PATH/upload.sh"
      env:
        INPUT_URL: ${{ inputs.url }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_REPOSITORY: ${{ inputs.repository }}
        INPUT_CHECKOUT: ${{ inputs.checkout }}
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_PR: ${{ inputs.pr }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_TIME: ${{ inputs.time }}
        INPUT_TESTBED: ${{ inputs.testbed }}
        INPUT_MACHINE: ${{ inputs.machine }}
        INPUT_RETRIES: ${{ inputs.retries }}
        PULL_NUMBER: ${{ github.event.pull_request.number }}
        PULL_HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        PULL_HEAD_REF: ${{ github.event.pull_request.head.ref }}
        PULL_BASE_SHA: ${{ github.event.pull_request.base.sha }}
        PULL_BASE_REF: ${{ github.event.pull_request.base.ref }}
        PULL_MERGED: ${{ github.event.pull_request.merged }}
        PULL_MERGE_SHA: ${{ github.event.pull_request.merge_commit_sha }}
        TRIGGER_EVENT: ${{ github.event.workflow_run.event }}
        TRIGGER_SHA: ${{ github.event.workflow_run.head_sha }}
        TRIGGER_BRANCH: ${{ github.event.workflow_run.head_branch }}
        TRIGGER_PULL: ${{ github.event.workflow_run.pull_requests[0].number }}
