import { ask, get, isNotFound } from "../api.js";
import { add, aside, code, entitle, folded, paragraph, problem, section } from "../dom.js";
import { forgeLink, isJoint, landedLinks, nightlyLink, pullLinks, seriesLink, shortCommit } from "../links.js";
import { banner, HEADLINES } from "../marks.js";
import { runActions } from "../parts/actions.js";
import { auditEntries } from "../parts/decisions.js";
import { caveatSection, counterRemark, driftSection, failureSection, wordOf } from "../parts/findings.js";
import { recentNightlies } from "../parts/gate.js";
import { firstSteps } from "../parts/nightlies.js";
import { numberedPulls } from "../parts/pulls.js";
import { regressionList } from "../parts/regressions.js";
import { rowTable } from "../parts/rows.js";
import { sampleTable } from "../parts/samples.js";
import { counted, formatDay, formatTime } from "../quantities.js";
import { table } from "../table.js";
/** @import { NightlySummary, Run, View } from "../types.js" */

/** @param {View} view @param {NightlySummary} nightly */
function answer(view, nightly) {
  const { previous_commit, verdict, judged, likely, failure_window: failed } = nightly;
  if (!previous_commit && verdict !== "failure") {
    return banner("no-data", "The first nightly: there is nothing to compare it with", aside(counterRemark(nightly)));
  }
  return banner(
    verdict,
    HEADLINES[verdict],
    previous_commit &&
      paragraph(
        `${counted(judged, "series was", "series were")} judged. The nightly before is `,
        nightlyLink(view, previous_commit),
        ". ",
        counterRemark(nightly),
      ),
    failed &&
      landedLinks(view, failed) &&
      paragraph(
        "The failure may come from what landed since ",
        nightlyLink(view, failed.pre_commit),
        ": ",
        landedLinks(view, failed),
        ".",
      ),
    likely.length > 0 && paragraph("Branch runs point to ", pullLinks(view, likely), "."),
  );
}

/**
 * A series that skipped a night has a longer window, and more to share its change with.
 * @param {View} view
 * @param {NightlySummary} nightly
 */
function moves(view, { rows, windows, likely }) {
  return (
    rows.length > 0 &&
    section(
      "What moved",
      windows
        .filter(isJoint)
        .map((one) =>
          aside(
            windows.length > 1 ? `The ${one.kind} changes ` : "The changes ",
            one.testbed ? `on ${one.testbed} since ` : "since ",
            nightlyLink(view, one.pre_commit),
            " belong to ",
            landedLinks(view, one, likely),
            " together.",
          ),
        ),
      rowTable(view, rows, { joint: windows.some(isJoint) }),
    )
  );
}

/** @param {View} view @param {string} commit @returns {Promise<Run[]>} Retracted ones too. */
async function nightlyRuns(view, commit) {
  /** @type {Run[]} */
  const runs = (await get(`repos/${view.repo.name}/runs`, { commit, per_page: 1000 })).body.runs;
  return runs.filter((run) => run.nightly);
}

/**
 * For an address whose nightly is not there.
 * @param {View} view
 * @param {string} wanted
 * @param {unknown} error What the service said, which stands unless there is more to tell.
 */
async function showAbsent(view, wanted, error) {
  if (!wanted) return add(view.main, firstSteps(view, (await recentNightlies(view)).length) || problem(error));
  const runs = /^[0-9a-f]{7,}$/i.test(wanted) ? await nightlyRuns(view, wanted) : [];
  if (!runs.some((run) => run.standing === "retracted")) throw error;
  const names = [runs[0].commit, ...runs.map((run) => run.id)].map(shortCommit);
  const { entries } = await auditEntries(view);
  const word = entries.find((one) => one.action === "retract" && names.some((name) => one.subject.includes(name)));
  entitle(view.main, `Nightly of ${shortCommit(runs[0].commit)}`);
  add(
    view.main,
    banner(
      "no-data",
      "This nightly was retracted",
      paragraph("It was measured, but its results count in no answer."),
      wordOf("Retracted", word ?? null),
      runActions(view, runs),
    ),
  );
}

/** @param {View} view */
export async function showNightly(view) {
  const wanted = view.query.get("commit")?.trim() ?? "";
  return ask(view, `nightlies/${encodeURIComponent(wanted || "latest")}`).then(
    (nightly) => showSummary(view, nightly),
    (error) => (isNotFound(error) ? showAbsent(view, wanted, error) : Promise.reject(error)),
  );
}

/** @param {View} view @param {NightlySummary} nightly */
async function showSummary(view, nightly) {
  const { commit, missing, open_regressions: open } = nightly;
  entitle(view.main, `Nightly of ${formatDay(nightly.time)}`);
  add(
    view.main,
    aside(
      "Commit ",
      forgeLink(view, `commit/${commit}`, code(shortCommit(commit))),
      `, measured ${formatTime(nightly.time)} in ${counted(nightly.runs.length, "run")}.`,
    ),
    answer(view, nightly),
    view.mayWrite && (await nightlyRuns(view, commit).then((runs) => runActions(view, runs), problem)),
    !nightly.previous_commit && firstSteps(view, (await recentNightlies(view)).length),
    failureSection(view, nightly.failures),
    moves(view, nightly),
    missing.length > 0 &&
      section("Missing", table(missing, [["Reported before, but not now", (one) => seriesLink(view, one), "wide"]])),
    section(
      "What landed",
      await numberedPulls(view, nightly.pulls).catch(problem),
      nightly.other_commits > 0 && aside(`And ${counted(nightly.other_commits, "commit")} of no PR.`),
    ),
    driftSection(view, nightly.drifts),
    caveatSection(view, nightly.warnings),
    open.length > 0 &&
      folded(`${counted(open.length, "regression")} open on that night`, () => regressionList(view, open)),
    folded("Samples", () => sampleTable(view, { commit })),
  );
}
