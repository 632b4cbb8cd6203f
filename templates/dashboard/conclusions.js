// The short words of tables for what the service has concluded about a PR. Nothing is decided here. A PR's own page
// quotes its comment instead.
/** @import { ListedPull, Pull } from "./types.js" */

/** @type {Record<string, string>} Most suspect first. */
export const BLAMES = {
  sole: "from this PR",
  "own-run": "in its branch run",
  likely: "likely this PR",
  joint: "shared",
  unlikely: "probably not this PR",
  "later-change": "probably a later change",
  "earlier-change": "as before this PR",
  harness: "harness change",
  runner: "may be the runner",
  recovered: "since recovered",
};

/** @type {Record<string, string>} Why a PR is no suspect. */
export const CLEARED = {
  "not-mine": "ruled out by a person",
  "other-window": "landed before or after the step, as other nightlies show",
  "inert-paths": "changed no file that the benchmarks depend on",
  "branch-run": "clean in a branch run",
  "blamed-other": "another PR was named",
};

/** @type {Record<string, string>} By next step, what stands for the blame where a regression asks nothing. */
const CALM = {
  cleared: "cleared",
  "one-of-many": "one of many suspects",
  dismissed: "dismissed",
  recovered: BLAMES.recovered,
};

/** @param {ListedPull} pull */
export function blameOf({ verdict, alarm, blame, next_step }) {
  if (verdict === "regression" && !alarm && next_step in CALM) return CALM[next_step];
  if (blame === "joint" && next_step === "fix-or-revert") return BLAMES.likely;
  return blame && BLAMES[blame];
}

/**
 * The word whose mark a PR gets. Only an alarm is red.
 * @param {Pull | ListedPull} pull
 */
export const markOf = ({ verdict, alarm }) => (verdict === "regression" && !alarm ? "no-alarm" : verdict);
