#!/usr/bin/env bash
# The action's one step; action.yml sets its environment. It keeps to bash 3.2, which macOS runners have.
set +x -euo pipefail
export LC_ALL=C

token=$INPUT_TOKEN
unset INPUT_TOKEN
commit=$INPUT_COMMIT branch=$INPUT_BRANCH pr=$INPUT_PR
files=()

# One line, whatever the text, or it could pose as a workflow command.
say() { printf '%s\n' "${1//[[:cntrl:]]/ }"; }

fail() {
  say "::error title=Nightjar upload::${1//%/%25}"
  exit 1
}

url_encode() {
  local i
  for ((i = 0; i < ${#1}; i++)); do
    case ${1:i:1} in
      [a-zA-Z0-9._~-]) printf %s "${1:i:1}" ;;
      *) printf %%%02X $(($(printf %d "'${1:i:1}") & 255)) ;;
    esac
  done
}

# In a container job the workspace belongs to another user.
in_clone() { git -c safe.directory='*' -C "$INPUT_CHECKOUT" "$@" 2>/dev/null; }

resolve() { in_clone rev-parse --verify --quiet --end-of-options "$1^{commit}"; }

# Read from the commit's text, because a shallow clone hides its parents.
second_parent() { in_clone cat-file commit "$1" | sed -n '/^$/q; s/^parent //p' | sed -n 2p || true; }

is_tested() { [[ -n $1 && $1 == "$commit"* ]]; }

check_inputs() {
  [[ $INPUT_URL =~ ^https?://[^@?#[:space:]]+$ ]] || fail "url must be an http or https address with no user or query"
  token=${token%$'\n'}
  [[ -n $token ]] || fail "token is empty. A workflow that a fork's PR starts gets no secrets"
  [[ $token != *[[:cntrl:]]* ]] || fail "token holds a control character"
  [[ $INPUT_REPOSITORY =~ ^[A-Za-z0-9._-]+/[A-Za-z0-9._-]+$ ]] || fail "repository must be OWNER/NAME"
  [[ $pr =~ ^[0-9]*$ ]] || fail "pr must be a number"
  [[ $INPUT_RETRIES =~ ^[0-9]+$ ]] || fail "retries must be a number"
  [[ $branch$INPUT_RUN != *[[:cntrl:]]* ]] || fail "branch and run must each be one line"
  [[ $INPUT_TESTBED$INPUT_MACHINE != *[[:cntrl:]]* ]] || fail "testbed and machine must each be one line"
}

find_files() {
  local line file matches IFS=$'\n'
  shopt -s globstar 2>/dev/null || true
  while IFS=$' \t' read -r line; do
    [[ -n $line ]] || continue
    matches=("$line")
    # shellcheck disable=SC2206 # The line is a glob.
    [[ -e $line ]] || matches=($line)
    for file in "${matches[@]}"; do
      [[ -f $file && -r $file ]] || fail "$file is no readable file"
      files+=("$file")
    done
  done <<<"${INPUT_FILES//$'\r'/}"
  ((${#files[@]})) || fail "files is empty"
}

# GITHUB_SHA is only what started the workflow. The clone knows what was built.
find_commit() {
  if [[ -n $commit ]]; then
    commit=$(resolve "$commit" || resolve "origin/$commit" || tr A-F a-f <<<"$commit")
    [[ $commit =~ ^[0-9a-f]{7,64}$ ]] || fail "commit $INPUT_COMMIT is no hash, and no name that the clone knows"
  elif [[ -e $INPUT_CHECKOUT/.git ]]; then
    commit=$(resolve HEAD) || fail "git cannot read the clone in $INPUT_CHECKOUT; set commit"
  elif [[ $INPUT_CHECKOUT != . ]]; then
    fail "checkout $INPUT_CHECKOUT is no clone"
  else
    case $GITHUB_EVENT_NAME in
      push | schedule | pull_request | merge_group | release) commit=$GITHUB_SHA ;;
      workflow_run) commit=$TRIGGER_SHA ;;
      *) fail "there is no clone here, and a $GITHUB_EVENT_NAME event does not say what was tested; set commit" ;;
    esac
  fi
}

# actions/checkout leaves a ref behind when it is given refs/pull/N/head or refs/pull/N/merge.
place_by_pull_ref() {
  local ref
  ref=$(in_clone for-each-ref --count=1 --points-at "$commit" --format='%(refname)' refs/remotes/pull) || return 1
  [[ $ref =~ /([0-9]+)/(head|merge)$ ]] || return 1
  pr=${pr:-${BASH_REMATCH[1]}}
  if [[ $ref == */merge ]]; then commit=$(second_parent "$commit"); fi
  [[ -n $commit ]] || fail "$ref is no merge; set commit"
}

place_in_pull() {
  local parent
  if [[ $PULL_MERGED == true ]] && is_tested "$PULL_MERGE_SHA"; then
    branch=${branch:-$PULL_BASE_REF}
    return
  fi
  parent=$(second_parent "$commit")
  if is_tested "$PULL_HEAD_SHA" || place_by_pull_ref; then
    :
  elif [[ $GITHUB_REF == refs/pull/*/merge ]] && is_tested "$GITHUB_SHA"; then
    commit=${parent:-$PULL_HEAD_SHA}
  elif is_tested "$GITHUB_SHA" || is_tested "$PULL_BASE_SHA"; then
    [[ -n $branch && -z $pr ]] ||
      fail "$commit is the base branch, not PR $PULL_NUMBER. Check out the PR's head, or set branch to file it there"
    return
  elif [[ $parent == "$PULL_HEAD_SHA" ]]; then
    commit=$parent
  elif [[ $(in_clone symbolic-ref --short HEAD) != "$PULL_HEAD_REF" || $PULL_HEAD_REF == "$PULL_BASE_REF" ]]; then
    [[ -n $branch$pr ]] || fail "$commit is neither the head of PR $PULL_NUMBER nor its test merge; set pr or branch"
    return
  fi
  pr=${pr:-$PULL_NUMBER} branch=${branch:-$PULL_HEAD_REF}
}

place_in_triggering_run() {
  if ! is_tested "$TRIGGER_SHA"; then
    [[ -n $INPUT_COMMIT && -n $branch$pr ]] ||
      fail "$commit is not what the triggering run tested, $TRIGGER_SHA. Set commit to that, or set commit and branch"
    return
  fi
  branch=${branch:-$TRIGGER_BRANCH}
  [[ $TRIGGER_EVENT == pull_request* ]] || return 0
  pr=${pr:-$TRIGGER_PULL}
  # Without its number, a fork's branch could pass for the tracked branch of the same name.
  [[ -n $pr ]] || fail "GitHub does not say which PR the triggering run was for; set pr"
}

place_on_branch() {
  [[ -z $branch$pr ]] || return 0
  if is_tested "$(resolve HEAD)"; then branch=$(in_clone symbolic-ref HEAD) || true; fi
  branch=${branch:-$GITHUB_REF}
  if [[ $branch == refs/heads/* ]]; then branch=${branch#refs/heads/}; else branch=; fi
}

place_results() {
  if [[ -n $PULL_NUMBER ]]; then
    place_in_pull
  elif place_by_pull_ref; then
    :
  elif [[ -n $TRIGGER_SHA ]]; then
    place_in_triggering_run
  else
    place_on_branch
  fi
  # A merge queue's commit may join the tracked branch, but it ran as a check of a PR and is no nightly.
  if [[ $branch =~ ^gh-readonly-queue/.*/pr-([0-9]+)-[0-9a-f]+$ ]]; then pr=${pr:-${BASH_REMATCH[1]}}; fi
}

# The service counts a run's values once, so it is safe to send them again when a reply was lost.
send() {
  local status
  : >"$reply"
  status=$(curl -q --silent --show-error --globoff --connect-timeout 20 --max-time 600 \
    --retry "$INPUT_RETRIES" --retry-all-errors --output "$reply" --write-out '%{http_code}' \
    --header @- --header 'Content-Type: application/octet-stream' --data-binary "@$2" "$1" \
    < <(printf 'Authorization: Bearer %s\n' "$token")) || fail "$2: no answer from $INPUT_URL"
  local answer
  answer=$(head -c 2000 "$reply")
  answer=${answer//"$token"/***}
  [[ $status == 2?? ]] || fail "$2: the service answered $status: $answer"
  say "Sent $2: $answer"
}

check_inputs
find_files
find_commit
place_results

# Named by content, not by attempt: a rerun that measures again is a new run, and one that only uploads again is not.
run=${INPUT_RUN:-$GITHUB_RUN_ID-$(for file in "${files[@]}"; do cat <"$file"; done | cksum | cut -d' ' -f1)}
query="time=$(url_encode "${INPUT_TIME:-$(date -u +%Y-%m-%dT%H:%M:%SZ)}")"
if [[ -n $INPUT_TESTBED ]]; then query+="&testbed=$(url_encode "$INPUT_TESTBED")"; fi
if [[ -n $INPUT_MACHINE ]]; then query+="&machine=$(url_encode "$INPUT_MACHINE")"; fi
for name in commit branch pr run; do
  if [[ -n ${!name} ]]; then query+="&$name=$(url_encode "${!name}")"; fi
  printf '%s=%s\n' "$name" "${!name}" >>"$GITHUB_OUTPUT"
done

reply=$(mktemp)
trap 'rm -f "$reply"' EXIT
say "Run $run of commit $commit${branch:+, branch $branch}${pr:+, PR $pr}"
for file in "${files[@]}"; do
  # To curl, a bare "-" is standard input.
  [[ $file != - ]] || file=./-
  send "${INPUT_URL%/}/api/v1/repos/$INPUT_REPOSITORY/results?$query" "$file"
done
