// A regression: what moved, its suspects, who was cleared, and how it ended.
import { CLEARED } from "../conclusions.js";
import { code, element, folded, joined, list, paragraph, problem, span } from "../dom.js";
import { forgeLink, isJoint, landedLinks, nightlyLink, pageLink, pullLinks, shortCommit } from "../links.js";
import { mark } from "../marks.js";
import { counted } from "../quantities.js";
import { regressionActions } from "./actions.js";
import { wordOf } from "./findings.js";
import { rowTable } from "./rows.js";
import { regressionFigure } from "./step.js";
/** @import { Content } from "../dom.js" */
/** @import { Regression, View } from "../types.js" */

const FIRST_REGRESSIONS = 10;
const FIRST_ROWS = 1;
const MOST_COMMITS = 3;

/**
 * The PRs that a list must not leave out, most telling first.
 * @param {Regression} one
 */
export const foremostOf = (one) => [...one.named, ...one.likely, ...one.suspects];

/** @param {View} view @param {string} commit */
const commitLink = (view, commit) => forgeLink(view, `commit/${commit}`, code(shortCommit(commit)));

/** @param {View} view @param {Regression} one */
function suspects(view, one) {
  if (one.own_run) return false;
  if (one.points_at_environment) return paragraph("No suspect is left: look at the environment or a dependency.");
  const commits = one.suspect_commits;
  return paragraph(
    one.suspects.length + commits.length === 1 ? "Suspect: " : "Suspects: ",
    joined([
      one.suspects.length > 0 && pullLinks(view, one.suspects, foremostOf(one)),
      ...(commits.length > MOST_COMMITS
        ? [`${counted(commits.length, "commit")} of no PR`]
        : commits.map((commit) => commitLink(view, commit))),
    ]),
    ".",
  );
}

/** @param {View} view @param {Regression} one */
function cleared(view, one) {
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  for (const { pr, reason, who, why } of one.cleared) {
    const grounds = who ? `ruled out by ${who}: “${why}”` : CLEARED[reason];
    groups.set(grounds, [...(groups.get(grounds) ?? []), pr]);
  }
  const items = [...groups].map(([grounds, pulls]) => span("Cleared: ", pullLinks(view, pulls), ` (${grounds}).`));
  return items.length > 0 && list(items);
}

/** @param {View} view @param {Regression} one */
function ending(view, { recovered_commit, revert_commit, fixed_by }) {
  const fix = fixed_by.length > 0 ? pullLinks(view, fixed_by) : revert_commit && commitLink(view, revert_commit);
  return (
    recovered_commit &&
    paragraph(
      "Back at ",
      nightlyLink(view, recovered_commit),
      fix && [revert_commit ? ", fixed by the revert " : ", fixed by ", fix, fixed_by.length > 1 && " together"],
      ".",
    )
  );
}

/** @param {View} view @param {Regression} one @param {boolean} calm */
function opening(view, one, calm) {
  const joint = isJoint(one);
  const since =
    one.post_commit && !one.own_run
      ? span(one.state === "recovered" ? ". It began at " : " since ", nightlyLink(view, one.post_commit, one.since))
      : " in a branch run";
  return paragraph(
    mark(calm && one.state === "open" ? "no-alarm" : one.state, one.state),
    since,
    ", from ",
    landedLinks(view, one, foremostOf(one)),
    joint && " together",
    joint && one.likely.length > 0 && ["; likely ", pullLinks(view, one.likely)],
    ". Id: ",
    pageLink(view, { page: "regressions", id: one.id }, code(one.id)),
  );
}

/**
 * @param {View} view
 * @param {Regression} one
 * @param {{rows?: number, chart?: "small" | "full", calm?: boolean, plain?: boolean}} looks `rows` are shown before a
 *   fold; with none, there is no table. `calm` keeps red out of it, as on the page of a PR that is not alarmed. `plain`
 *   leaves out its buttons.
 */
export async function regressionCard(view, one, looks = {}) {
  const { rows = FIRST_ROWS, chart = "small", calm = one.state !== "open", plain = false } = looks;
  const small = chart === "small";
  const titles = one.own_run ? { before: "Baseline", after: "This PR", calm } : { joint: isJoint(one), calm };
  const story = element(
    "div",
    {},
    [opening(view, one, calm), suspects(view, one), cleared(view, one)],
    [wordOf("Acknowledged", one.acknowledgement), wordOf("Dismissed", one.dismissal), ending(view, one)],
    !plain && regressionActions(view, one),
  );
  const figure = await regressionFigure(view, one, { small, calm }).catch(problem);
  return element(
    "div",
    { class: "finding" },
    element("div", { class: small && "beside" }, story, figure),
    rows > 0 && rowTable(view, one.rows, titles, rows),
  );
}

/** @param {View} view @param {Regression[]} regressions Newest first. @returns {Promise<Content>} */
export async function regressionList(view, regressions) {
  const older = regressions.slice(FIRST_REGRESSIONS);
  return [
    ...(await Promise.all(regressions.slice(0, FIRST_REGRESSIONS).map((one) => regressionCard(view, one)))),
    older.length > 0 && folded(`${older.length} older`, () => regressionList(view, older)),
  ];
}
