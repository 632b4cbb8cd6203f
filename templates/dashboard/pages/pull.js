import { ask } from "../api.js";
import { blameOf, CLEARED, markOf, NEXT_STEPS } from "../conclusions.js";
import { add, aside, code, element, entitle, folded, list, paragraph, section } from "../dom.js";
import { forgeLink, landedLinks, nightlyLink, prose, pullLinks, shortCommit } from "../links.js";
import { banner, HEADLINES } from "../marks.js";
import { caveatSection, counterRemark, failureSection, wordOf } from "../parts/findings.js";
import { numberedPulls, sharers } from "../parts/pulls.js";
import { foremostOf, regressionCard } from "../parts/regressions.js";
import { comparison } from "../parts/rows.js";
import { sampleTable } from "../parts/samples.js";
import { counted, formatTime } from "../quantities.js";
/** @import { Pull, Regression, View } from "../types.js" */

const MOST_REGRESSIONS = 3;
/** @type {Record<string, string>} Where an open PR's differs. */
const OPEN_HEADLINES = {
  clean: "No performance regression in this PR's branch run",
  pending: "Waiting for a branch run that can be judged",
};

/** @param {View} view @param {Pull} pull @param {number[]} foremost */
function answer(view, pull, foremost) {
  const blame = blameOf(pull);
  const others = landedLinks(view, sharers(pull), foremost);
  const suspects = pull.likely.filter((pr) => pr !== pull.pr);
  const measured = pull.verdict !== "pending" && pull.verdict !== "unmapped";
  const next = NEXT_STEPS[pull.next_step];
  const open = pull.state === "open";
  return banner(
    markOf(pull),
    (open && OPEN_HEADLINES[pull.verdict]) || HEADLINES[pull.verdict] + (blame?.suffix ?? ""),
    paragraph(
      blame?.grounds,
      pull.cleared && ` This PR is cleared: ${CLEARED[pull.cleared]}.`,
      others && [" It landed with ", others, "."],
      suspects.length > 0 && [" Branch runs point to ", pullLinks(view, suspects), "."],
    ),
    wordOf("Acknowledged", pull.acknowledgement),
    next && paragraph(element("strong", {}, "Next: "), prose(view, next)),
    open && aside("This PR is open, so only its branch run is judged. After the merge, the nightlies decide."),
    !open && measured && aside(counterRemark(pull), !pull.final && " A nightly is still awaited, so this may change."),
  );
}

/** @param {View} view @param {Pull} pull @param {number[]} foremost */
function nightlies(view, pull, foremost) {
  const { windows, rows = [] } = pull.adjacent;
  const joint = windows.some((one) => one.co_merged.length + one.other_commits > 0);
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
      comparison(view, rows, { joint, calm: !pull.alarm }),
    )
  );
}

/** @param {View} view @param {Pull} pull */
function branchRun(view, { pr, alarm, isolated: { head_commit, against, baseline_commit, rows = [] } }) {
  const pooled = against === "pool";
  const baseline = pooled
    ? "the median of that week's other PRs"
    : [
        against === "nightly" ? "the nightly " : "a run of its base ",
        baseline_commit && code(shortCommit(baseline_commit)),
      ];
  const compared = rows.map((row) => ({ ...row, pre: row.pool_median, post: row.head }));
  return (
    head_commit &&
    section(
      "This PR's branch run",
      aside("Its run of ", code(shortCommit(head_commit)), ", against ", baseline, "."),
      comparison(view, compared, { before: pooled ? "Pool" : "Base", after: "This PR", calm: !alarm }),
      folded(`Samples of the run and its ${pooled ? "pool" : "base"}`, () => sampleTable(view, { pr })),
    )
  );
}

/** @param {View} view @param {Pull} pull */
async function nextProbe(view, { pr, verdict, state }) {
  if (verdict !== "regression" || state === "open") return false;
  const { next } = await ask(view, "bisect", { pr });
  return (
    next &&
    section(
      "To find the culprit",
      paragraph(
        "Measure ",
        forgeLink(view, `commit/${next.commit}`, code(shortCommit(next.commit))),
        ` on ${next.scenarios.join(", ")}, and upload the results. `,
        `${counted(next.most_runs, "run")} at most will tell ${counted(next.suspects, "suspect")} apart.`,
      ),
    )
  );
}

/** @param {View} view */
export async function showPull(view) {
  /** @type {Pull} */
  const pull = await ask(view, `pulls/${encodeURIComponent(view.query.get("pr") || "0")}`);
  const { pr, merge_commit } = pull;
  const others = sharers(pull).pulls;
  /** @type {Regression[]} */
  const regressions = await Promise.all(
    pull.regressions.slice(0, MOST_REGRESSIONS).map((id) => ask(view, `regressions/${id}`)),
  );
  const foremost = [...pull.likely, ...regressions.flatMap(foremostOf)];
  entitle(view.main, `#${pr} ${pull.title}`);
  add(
    view.main,
    aside(
      pull.merged_at ? `Merged ${formatTime(pull.merged_at)}` : "Not merged yet",
      merge_commit && [" as ", code(shortCommit(merge_commit))],
      ". ",
      view.repo.forge === "gitea"
        ? forgeLink(view, `pulls/${pr}`, "Open on Gitea")
        : forgeLink(view, `pull/${pr}`, "Open on GitHub"),
    ),
    answer(view, pull, foremost),
    failureSection(view, pull.failures),
    regressions.length > 0 &&
      section(
        regressions.length === 1 ? "The regression" : "The regressions",
        regressions.map((one) => regressionCard(view, one, 0, !pull.alarm)),
      ),
    nightlies(view, pull, foremost),
    branchRun(view, pull),
    await nextProbe(view, pull),
    caveatSection(view, pull.warnings),
    others.length > 0 && section("Landed with it", await numberedPulls(view, others)),
  );
}
