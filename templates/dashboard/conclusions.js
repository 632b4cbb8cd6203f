// The words for what the service has concluded about a PR. Nothing is decided here.
/** @import { ListedPull, Pull } from "./types.js" */

/**
 * Most suspect first. Each has a note for a table, the end of a headline, and the grounds.
 * @type {Record<string, {note: string, suffix: string, grounds: string}>}
 */
export const BLAMES = {
  sole: {
    note: "from this PR",
    suffix: ", from this PR",
    grounds: "Nothing else landed between the nightlies that show it.",
  },
  "own-run": { note: "in its branch run", suffix: " in this PR's branch run", grounds: "" },
  likely: { note: "likely this PR", suffix: ", likely from this PR", grounds: "This PR's own branch run shows it." },
  joint: {
    note: "shared",
    suffix: ", shared with other changes",
    grounds: "The nightlies cannot tell apart what landed between them.",
  },
  unlikely: {
    note: "probably not this PR",
    suffix: ", probably not from this PR",
    grounds: "This PR's own branch run is clean on what moved.",
  },
  "later-change": {
    note: "probably a later change",
    suffix: ", probably from a later change",
    grounds: "A nightly with this PR had the counter at zero.",
  },
  "earlier-change": { note: "as before this PR", suffix: ", as it was before this PR", grounds: "" },
  harness: { note: "harness change", suffix: ", explained by a harness change", grounds: "" },
  runner: {
    note: "may be the runner",
    suffix: ", which may come from the runner",
    grounds: "The runner is new, or was as slow on the earlier commit.",
  },
  recovered: {
    note: "since recovered",
    suffix: ", since recovered",
    grounds: "A later nightly was back at the earlier level.",
  },
};

/** @type {Record<string, string>} Why a PR is no suspect. */
export const CLEARED = {
  "not-mine": "ruled out by a person",
  "other-window": "landed before or after the step, as other nightlies show",
  "inert-paths": "changed no file that the benchmarks depend on",
  "branch-run": "clean in a branch run",
  "blamed-other": "another PR was named",
};

const NEARBY = " nearby, probably not from this PR";

/**
 * By next step, what stands for the blame where a regression asks nothing of the author.
 * @type {Record<string, {note: string, suffix: string, grounds: string}>}
 */
const CALM = {
  cleared: { note: "cleared", suffix: NEARBY, grounds: "" },
  "one-of-many": { note: "one of many suspects", suffix: NEARBY, grounds: "It is one of too many suspects to alarm." },
  dismissed: { note: "dismissed", suffix: ", dismissed", grounds: "It was put down to noise or the environment." },
  recovered: BLAMES.recovered,
};

/** @param {Pull | ListedPull} pull */
export function blameOf({ verdict, alarm, blame, next_step }) {
  if (verdict === "regression" && !alarm && next_step in CALM) return CALM[next_step];
  if (blame === "joint" && next_step === "fix-or-revert") {
    return { ...BLAMES.likely, grounds: "It was named as the cause, or is the only suspect left." };
  }
  return blame ? BLAMES[blame] : null;
}

/**
 * The word whose mark a PR gets. Only an alarm is red.
 * @param {Pull | ListedPull} pull
 */
export const markOf = ({ verdict, alarm }) => (verdict === "regression" && !alarm ? "no-alarm" : verdict);

/** @type {Record<string, string>} The steps that ask for nothing are left out. */
export const NEXT_STEPS = {
  "check-branch": "For maintainers: check that the tracked branch has this PR.",
  "find-missing-series": "For maintainers: find out why some series stopped reporting.",
  "set-directions": "For maintainers: say in the rules which way is better for these metrics.",
  "review-mutes": "For maintainers: check the mutes. Only muted series were left to judge this PR.",
  "read-own-run-logs": "Read that run's logs, then fix or revert.",
  "read-nightly-logs": "Read that nightly's logs, then fix or revert.",
  "search-nightly-logs": "Read that nightly's logs for a sign of your change.",
  "mend-earlier-change": "Probably nothing for you. An earlier change needs mending.",
  "look-at-later-changes": "Probably nothing for you. The cause probably landed after it.",
  "look-at-own-regression": "Look at the regression in this PR's branch run.",
  "check-runner": "Nothing for you so far. Both commits, measured on one machine at one time, tell the cause.",
  "await-evidence": "Nothing yet. Later nightlies will confirm it or withdraw it.",
  "check-own-run": "Probably nothing to do. The nightlies are clean on the same series as the branch run.",
  "await-revert": "Nothing more to do. It has been reverted, and the alarm ends once a nightly shows the recovery.",
  "one-of-many": "Nothing to do for now. If you can rule this PR out, comment `/nightjar not-mine REASON` on it.",
  "fix-or-revert": "Fix or revert it. If the cost is intended, ask a maintainer to comment `/nightjar ack REASON`.",
  "confirm-expected": "Check that you expected this; it is short of a regression.",
  "check-your-change":
    "Check whether your change touches these benchmarks. If not, comment `/nightjar not-mine REASON`.",
  "look-at-others": "Look first at the PRs whose branch runs show the same.",
  "watch-machine": "Wait for the next nightly. Most of the suite was slow, which may be the machine.",
  "nothing-urgent": "Nothing urgent; it is short of a regression.",
  "probably-not-yours": "Probably nothing for you.",
  "run-again": "One run cannot tell this from noise. If your change could cause it, measure the branch again.",
  "fix-before-merge":
    "Fix it before the merge. If the cost is intended, ask a maintainer to comment `/nightjar ack REASON`.",
};
