import { ask, askPage } from "../api.js";
import { add, aside, entitle, paragraph, problem, section } from "../dom.js";
import { nightlyLink, pageLink, pullLinks } from "../links.js";
import { counted } from "../quantities.js";
import { triageHint } from "../parts/actions.js";
import { caveatSection, counterRemark, driftSection, failureSection } from "../parts/findings.js";
import { endsOf, gateBanner, RECENT_NIGHTLIES } from "../parts/gate.js";
import { gridSection } from "../parts/grid.js";
import { firstSteps, nightlyTable } from "../parts/nightlies.js";
import { regressionList } from "../parts/regressions.js";
import { silentSection } from "../parts/silent.js";
/** @import { Nightly, PullList, Range, Regression, View } from "../types.js" */

const MOST_REGRESSIONS = 25;
const STALE_DAYS = 3;
const DAY_MS = 24 * 60 * 60 * 1000;

/**
 * What lies beyond the range, and so beyond its gate.
 * @param {Range} range
 * @param {Regression[]} open
 * @param {Nightly} last
 */
function beyond(range, open, last) {
  const known = new Set([...range.regressions, ...range.inherited].map((one) => one.id));
  const later = open.filter((one) => !known.has(one.id)).length;
  const days = Math.floor((Date.now() - Date.parse(last.time)) / DAY_MS);
  return [
    ...(later > 0 ? [`${counted(later, "regression")} outside the range open.`] : []),
    ...(days > STALE_DAYS ? [`The latest nightly is ${counted(days, "day")} old.`] : []),
  ];
}

/** @param {View} view @param {Nightly[]} nightlies @param {Range} range @param {Regression[]} open */
async function gate(view, nightlies, range, open) {
  const [first, last] = [nightlies[nightlies.length - 1], nightlies[0]];
  /** @type {PullList} */
  const later = await ask(view, "pulls", { since: last.commit, per_page: 1000, compact: "true" });
  const scope = [
    `The gate over the last ${counted(nightlies.length, "nightly", "nightlies")}, from `,
    [nightlyLink(view, first.commit, first.time), " to ", nightlyLink(view, last.commit, last.time)],
    `, with ${counted(range.pulls.length, "PR")}. `,
    counterRemark(range),
  ];
  const banner = gateBanner(view, range, scope, beyond(range, open, last));
  const waiting = later.pulls.map((pull) => pull.pr);
  add(
    banner,
    waiting.length > 0 && aside("Merged since, and in no nightly yet: ", pullLinks(view, waiting), "."),
    paragraph(pageLink(view, { page: "range", ...endsOf(nightlies) }, "The full report, or another range")),
  );
  return banner;
}

/** @param {View} view @param {Regression[]} open @param {boolean} more */
async function openSection(view, open, more) {
  const text = more ? "Older ones are open too: see them all" : "All regressions, decisions and the audit log";
  return section(
    "Open regressions",
    open.length > 0 ? await regressionList(view, open) : aside("None."),
    open.length > 0 && triageHint(view),
    paragraph(pageLink(view, { page: "regressions" }, text)),
  );
}

/** @param {View} view */
export async function showOverview(view) {
  entitle(view.main, "Can we ship?");
  /** @type {{nightlies: Nightly[], warnings: string[]}} */
  const { nightlies, warnings } = await ask(view, "nightlies", { per_page: RECENT_NIGHTLIES });
  add(view.main, firstSteps(view, nightlies.length));
  if (nightlies.length === 0) return add(view.main, caveatSection(view, warnings));
  const [range, { body, more }, grid] = await Promise.all([
    /** @type {Promise<Range>} */ (ask(view, "range", { ...endsOf(nightlies), compact: "true" })),
    askPage(view, "regressions", { state: "open", per_page: MOST_REGRESSIONS }),
    gridSection(view).catch(problem),
  ]);
  const [banner, open] = await Promise.all([
    gate(view, nightlies, range, body.regressions),
    openSection(view, body.regressions, more),
  ]);
  add(
    view.main,
    banner,
    failureSection(view, range.failures),
    open,
    grid,
    silentSection(view, range.silent),
    driftSection(view, range.drifts),
    section("Latest nightlies", nightlyTable(view, nightlies)),
  );
}
