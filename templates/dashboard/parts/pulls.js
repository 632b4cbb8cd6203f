import { ask } from "../api.js";
import { blameOf, BLAMES, markOf } from "../conclusions.js";
import { aside, small } from "../dom.js";
import { landedLinks, pullLink } from "../links.js";
import { mark, rank } from "../marks.js";
import { formatDay } from "../quantities.js";
import { table } from "../table.js";
/** @import { Landed, ListedPull, Pull, PullList, View } from "../types.js" */

// More would not fit in an address.
const MOST_NUMBERS = 500;

/**
 * What else landed with the PR's finding; with no finding, in any of its windows.
 * @param {Pull} pull
 * @returns {Landed}
 */
export function sharers(pull) {
  return (
    pull.shared_with ?? {
      pulls: pull.co_merged,
      other_commits: Math.max(0, ...pull.adjacent.windows.map((one) => one.other_commits)),
    }
  );
}

/**
 * The same for a PR of a list.
 * @param {ListedPull} pull
 * @param {Landed[]} groups
 * @returns {Landed}
 */
function listedSharers(pull, groups) {
  const { pulls, other_commits } = groups[pull.shared_with_group ?? pull.co_merged_group];
  return { pulls: pulls.filter((pr) => pr !== pull.pr), other_commits };
}

/** @param {ListedPull} pull */
function qualifiers(pull) {
  const { alarm, acknowledgement, final, verdict } = pull;
  const provisional = !final && verdict !== "pending" && verdict !== "unmapped";
  return [alarm && "alarm", blameOf(pull), acknowledgement && "acknowledged", provisional && "so far"]
    .filter(Boolean)
    .join(", ");
}

/**
 * Worst first, then newest.
 * @param {View} view
 * @param {PullList} list
 */
export function pullTable(view, { pulls, groups }) {
  const alarmed = pulls.filter((pull) => pull.alarm).map((pull) => pull.pr);
  const suspicion = (/** @type {ListedPull} */ pull) => Object.keys(BLAMES).indexOf(pull.blame ?? "");
  return table(
    [...pulls].sort((a, b) => rank(markOf(a)) - rank(markOf(b)) || suspicion(a) - suspicion(b) || b.pr - a.pr),
    [
      ["PR", (pull) => [pullLink(view, pull.pr), " ", pull.title], "wide"],
      ["Verdict", (pull) => [mark(markOf(pull), pull.verdict), small(qualifiers(pull))], "bare"],
      ["Merged", (pull) => (pull.merged_at ? formatDay(pull.merged_at) : "not yet"), "number"],
      [
        "Landed with",
        (pull) => landedLinks(view, listedSharers(pull, groups), [...groups[pull.likely_group].pulls, ...alarmed]),
      ],
    ],
  );
}

/**
 * Fetches these PRs' titles and verdicts.
 * @param {View} view
 * @param {number[]} numbers
 */
export async function numberedPulls(view, numbers) {
  if (numbers.length === 0) return aside("No PR landed.");
  const list = await ask(view, "pulls", {
    numbers: numbers.slice(0, MOST_NUMBERS).join(),
    per_page: MOST_NUMBERS,
    compact: "true",
  });
  return [
    pullTable(view, list),
    numbers.length > MOST_NUMBERS && aside(`The first ${MOST_NUMBERS} of ${numbers.length}.`),
  ];
}
