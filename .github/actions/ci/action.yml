name: Nightjar
description: Stores benchmark results on a branch, and tells each pull request whether it hurt. It needs no server.

inputs:
  files:
    description: Results in any supported format; one path, glob or COMMIT=PATH a line. With none, it only answers commands
  fail-on:
    description: Fail the step at this verdict or worse, such as regression
  options:
    description: Further options of `nightjar ci`, one a line, such as `--rules bench/rules.toml`
  version:
    description: The release to download, such as 1.2.3. By default, a nightjar on PATH, else the action's own release
  sha256:
    description: The checksum that the download must have. By default, the one that its release lists
  releases:
    description: Where releases are, for a mirror. By default, those of the action's repository
  token:
    description: It needs to write contents, pull requests and issues
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - shell: bash
      # Strangers choose branch names, so no expression may stand in the command.
      run: bash "$GITHUB_ACTION_PATH/ci.sh"
      env:
        INPUT_FILES: ${{ inputs.files }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_RELEASES: ${{ inputs.releases }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GITHUB_TOKEN: ${{ inputs.token }}
