import { ask, isNotFound } from "../api.js";
import { markOf } from "../conclusions.js";
import { add, aside, code, element, entitle, folded, list, paragraph, problem, section } from "../dom.js";
import { forgeLink, landedLinks, nightlyLink, prose, pullLinks, shortCommit } from "../links.js";
import { banner, isFlagged } from "../marks.js";
import { pullActions } from "../parts/actions.js";
import { caveatSection, counterRemark, failureSection, wordOf } from "../parts/findings.js";
import { numberedPulls, sharers } from "../parts/pulls.js";
import { foremostOf, regressionCard } from "../parts/regressions.js";
import { comparison, worstFirst } from "../parts/rows.js";
import { sampleTable } from "../parts/samples.js";
import { branchRunFigure, stepFigure } from "../parts/step.js";
import { counted, formatTime } from "../quantities.js";
/** @import { Pull, Regression, Row, View } from "../types.js" */

const MOST_REGRESSIONS = 3;
const MOST_SCENARIOS = 3;

/** @param {Row[]} rows */
const worstFlagged = (rows) => rows.filter((row) => isFlagged(row.status)).sort(worstFirst)[0];

/**
 * Its headline and next step are the comment's own.
 * @param {View} view
 * @param {Pull} pull
 * @param {number[]} foremost
 */
function answer(view, pull, foremost) {
  const others = landedLinks(view, sharers(pull), foremost);
  const suspects = pull.likely.filter((pr) => pr !== pull.pr);
  const measured = pull.verdict !== "pending" && pull.verdict !== "unmapped";
  const open = pull.state === "open";
  return banner(
    markOf(pull),
    pull.words.headline,
    paragraph(element("strong", {}, "Next: "), prose(view, pull.words.next)),
    paragraph(
      others && ["It landed with ", others, "."],
      suspects.length > 0 && [" Branch runs point to ", pullLinks(view, suspects), "."],
    ),
    wordOf("Acknowledged", pull.acknowledgement),
    open && aside("This PR is open, so only its branch run is judged. After the merge, the nightlies decide."),
    !open && measured && aside(counterRemark(pull), !pull.final && " A nightly is still awaited, so this may change."),
    pullActions(view, pull),
  );
}

/** @param {View} view @param {Pull} pull @param {number[]} foremost */
async function nightlies(view, pull, foremost) {
  const { windows, rows = [] } = pull.adjacent;
  const joint = windows.some((one) => one.co_merged.length + one.other_commits > 0);
  // A regression has its chart in a section of its own.
  const step = pull.regressions.length === 0 && worstFlagged(rows);
  return (
    rows.length > 0 &&
    section(
      "The nightlies before and after",
      list(
        windows.map((one) => {
          const shared = landedLinks(view, { pulls: one.co_merged, other_commits: one.other_commits }, foremost);
          return [
            windows.length > 1 && `${one.kind}${one.testbed && ` on ${one.testbed}`}: `,
            nightlyLink(view, one.pre_commit),
            " → ",
            nightlyLink(view, one.post_commit),
            shared ? [", jointly with ", shared] : ", this PR alone",
          ];
        }),
      ),
      step && (await stepFigure(view, step, null, { calm: !pull.alarm }).catch(problem)),
      comparison(view, rows, { joint, calm: !pull.alarm }),
    )
  );
}

/** @param {View} view @param {Pull} pull */
async function branchRun(view, { pr, alarm, isolated: { head_commit, against, baseline_commit, rows = [] } }) {
  const pooled = against === "pool";
  const baseline = pooled
    ? "the median of that week's other PRs"
    : [
        against === "nightly" ? "the nightly " : "a run of its base ",
        baseline_commit && code(shortCommit(baseline_commit)),
      ];
  const compared = rows.map((row) => ({ ...row, pre: row.pool_median, post: row.head }));
  const worst = worstFlagged(compared);
  return (
    head_commit &&
    section(
      "This PR's branch run",
      aside("Its run of ", code(shortCommit(head_commit)), ", against ", baseline, "."),
      comparison(view, compared, { before: pooled ? "Pool" : "Base", after: "This PR", calm: !alarm }),
      worst && (await branchRunFigure(view, pr, worst).catch(problem)),
      folded(`Samples of the run and its ${pooled ? "pool" : "base"}`, () => sampleTable(view, { pr })),
    )
  );
}

/** @param {View} view @param {Pull} pull */
async function nextProbe(view, { pr, verdict, state }) {
  if (verdict !== "regression" || state === "open") return false;
  const { next } = await ask(view, "bisect", { pr });
  const scenarios = next?.scenarios ?? [];
  return (
    next &&
    section(
      "To find the culprit",
      paragraph(
        "Measure ",
        forgeLink(view, `commit/${next.commit}`, code(shortCommit(next.commit))),
        ` on ${scenarios.length > MOST_SCENARIOS ? `${scenarios.length} scenarios` : scenarios.join(", ")}`,
        ", and upload the results. ",
        `${counted(next.most_runs, "run")} at most will tell ${counted(next.suspects, "suspect")} apart.`,
      ),
      scenarios.length > MOST_SCENARIOS && folded("The scenarios", () => list(scenarios)),
    )
  );
}

/**
 * From the branch that the address names; if that lacks the PR, or none is named, from the PR's own.
 * @param {View} view
 * @returns {Promise<Pull>}
 */
async function fetchPull(view) {
  const typed = view.query.get("pr") ?? "";
  const [, number] = /^\s*(?:#|.*\/pulls?\/)?(\d+)(?:[/?#].*)?\s*$/.exec(typed) ?? [];
  if (!number) throw new Error(`“${typed}” is no PR. Give its number, such as 64 or #64, or its address.`);
  const from = (/** @type {string | null} */ branch) => ask(view, `pulls/${number}`, { branch, words: "true" });
  const named = view.query.get("branch");
  return from(named).catch((error) => (named && isNotFound(error) ? from(null) : Promise.reject(error)));
}

/** @param {View} view @param {Pull} pull @param {string | null} named The branch in the address. */
function origin(view, { pr, merged_at, merge_commit, branch }, named) {
  return aside(
    merged_at ? `Merged ${formatTime(merged_at)}` : "Not merged yet",
    merge_commit && [" as ", code(shortCommit(merge_commit))],
    named && named !== branch && [". It is not on ", code(named), ", so this is its verdict on ", code(branch)],
    ". ",
    view.repo.forge === "gitea"
      ? forgeLink(view, `pulls/${pr}`, "Open on Gitea")
      : forgeLink(view, `pull/${pr}`, "Open on GitHub"),
  );
}

/** @param {View} view */
export async function showPull(view) {
  const pull = await fetchPull(view);
  view.branch = pull.branch;
  entitle(view.main, `#${pull.pr} ${pull.title}`);
  // The verdict stands even if one of the further questions fails.
  const asked = await Promise.allSettled(
    pull.regressions.slice(0, MOST_REGRESSIONS).map((id) => ask(view, `regressions/${id}`)),
  );
  /** @type {Regression[]} */
  const regressions = asked.flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
  const foremost = [...pull.likely, ...regressions.flatMap(foremostOf)];
  const others = sharers(pull).pulls;
  const looks = /** @type {const} */ ({ rows: 0, chart: "full", calm: !pull.alarm, plain: true });
  const [cards, ...parts] = await Promise.all([
    Promise.all(regressions.map((one) => regressionCard(view, one, looks))),
    nightlies(view, pull, foremost),
    branchRun(view, pull),
    nextProbe(view, pull).catch((error) => problem(error, "What to measure next could not be shown")),
  ]);
  add(
    view.main,
    origin(view, pull, view.query.get("branch")),
    answer(view, pull, foremost),
    failureSection(view, pull.failures),
    cards.length > 0 && section(cards.length === 1 ? "The regression" : "The regressions", cards),
    asked.map((one) => one.status === "rejected" && problem(one.reason, "A regression could not be shown")),
    parts,
    caveatSection(view, pull.warnings),
    others.length > 0 && section("Landed with it", await numberedPulls(view, others).catch(problem)),
  );
}
