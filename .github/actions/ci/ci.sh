#!/usr/bin/env bash
# The action's one step; action.yml sets its environment. It finds or downloads nightjar, and runs `nightjar ci`.
set +x -euo pipefail
shopt -s globstar nullglob

fail() {
  local text=${1//[[:cntrl:]]/ }
  printf '::error title=Nightjar::%s\n' "${text//%/%25}"
  exit 1
}

# Sets `nightjar`.
download() {
  local version=${INPUT_VERSION:-$ACTION_REF} releases name folder wanted
  version=${version#v}
  [[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] ||
    fail "set version to a release, such as 1.2.3; or use the action by a release's tag; or put nightjar on PATH"
  [[ $(uname -s) == Linux ]] || fail "releases are for Linux. Hand the results to a Linux job as an artifact"
  releases=${INPUT_RELEASES:-https://github.com/$ACTION_REPOSITORY/releases/download}
  name=nightjar-$version-linux-$(uname -m)
  folder=$(mktemp -d "$RUNNER_TEMP/nightjar.XXXXXX")
  get() {
    curl -q --fail --silent --show-error --location --retry 3 --output "$folder/$1" "${releases%/}/v$version/$1" ||
      fail "cannot download $1 of release $version from $releases"
  }
  get "$name.tar.gz"
  wanted=$INPUT_SHA256
  if [[ -z $wanted ]]; then
    get SHA256SUMS
    wanted=$(awk -v file="$name.tar.gz" '$2 == file {print $1}' "$folder/SHA256SUMS")
  fi
  [[ $(sha256sum <"$folder/$name.tar.gz") == "${wanted,,}  -" ]] ||
    fail "$name.tar.gz does not have the checksum ${wanted:-that its release should list}, and was not run"
  tar -xzf "$folder/$name.tar.gz" -C "$folder" --no-same-owner
  nightjar=$folder/$name/bin/nightjar
}

arguments=()
[[ -z $INPUT_FAIL_ON ]] || arguments+=(--fail-on "$INPUT_FAIL_ON")
while read -r option value; do
  [[ -z $option ]] || arguments+=("$option" ${value:+"$value"})
done <<<"${INPUT_OPTIONS//$'\r'/}"

arguments+=(--)
while read -r line; do
  [[ -n $line ]] || continue
  if [[ -e $line || ($line == *=* && -e ${line#*=}) ]]; then
    arguments+=("$line")
    continue
  fi
  mapfile -t matches < <(compgen -G "$line" | sort)
  ((${#matches[@]})) || fail "$line matches no file"
  arguments+=("${matches[@]}")
done <<<"${INPUT_FILES//$'\r'/}"

if [[ -n $INPUT_VERSION$INPUT_SHA256 ]] || ! nightjar=$(command -v nightjar); then download; fi
exec "$nightjar" ci "${arguments[@]}"
