import { ask, askPage } from "../api.js";
import { add, aside, entitle, paragraph, section } from "../dom.js";
import { nightlyLink, pageLink, pullLinks } from "../links.js";
import { mark } from "../marks.js";
import { counted } from "../quantities.js";
import { caveatSection, counterRemark, driftSection, failureSection, gateBanner } from "../parts/findings.js";
import { nightlyTable, noNightlies, RECENT_NIGHTLIES } from "../parts/nightlies.js";
import { regressionList } from "../parts/regressions.js";
/** @import { Nightly, PullList, Range, Regression, View } from "../types.js" */

const MOST_REGRESSIONS = 5;
const STALE_DAYS = 3;
const DAY_MS = 24 * 60 * 60 * 1000;

/** @param {View} view @param {Nightly[]} nightlies Newest first. */
async function gate(view, nightlies) {
  const [first, last] = [nightlies[nightlies.length - 1], nightlies[0]];
  const ends = { from: first.commit, to: last.commit };
  /** @type {[Range, PullList]} */
  const [range, later] = await Promise.all([
    ask(view, "range", { ...ends, compact: "true" }),
    ask(view, "pulls", { since: last.commit, per_page: 1000, compact: "true" }),
  ]);
  const banner = gateBanner(view, range, [
    `The gate over the last ${counted(nightlies.length, "nightly", "nightlies")}, from `,
    nightlyLink(view, first.commit, first.time),
    " to ",
    nightlyLink(view, last.commit, last.time),
    `, with ${counted(range.pulls.length, "PR")}. `,
    counterRemark(range),
  ]);
  const waiting = later.pulls.map((pull) => pull.pr);
  const days = Math.floor((Date.now() - Date.parse(last.time)) / DAY_MS);
  add(
    banner,
    days > STALE_DAYS && paragraph(mark("watch", `The latest nightly is ${counted(days, "day")} old.`)),
    waiting.length > 0 && aside("Merged since, and in no nightly yet: ", pullLinks(view, waiting), "."),
    paragraph(pageLink(view, { page: "range", ...ends }, "The full report, or another range")),
  );
  return { banner, range };
}

/** @param {View} view */
async function openRegressions(view) {
  const { body, more } = await askPage(view, "regressions", { state: "open", per_page: MOST_REGRESSIONS });
  /** @type {Regression[]} */
  const open = body.regressions;
  return section(
    "Open regressions",
    open.length > 0 ? regressionList(view, open) : aside("None."),
    paragraph(
      pageLink(
        view,
        { page: "regressions" },
        more ? "Older ones are open too: see them all" : "All regressions, and the audit log",
      ),
    ),
  );
}

/** @param {View} view */
export async function showOverview(view) {
  entitle(view.main, "Can we ship?");
  /** @type {{nightlies: Nightly[], warnings: string[]}} */
  const { nightlies, warnings } = await ask(view, "nightlies", { per_page: RECENT_NIGHTLIES });
  if (nightlies.length === 0) return add(view.main, noNightlies(), caveatSection(view, warnings));
  const [{ banner, range }, regressions] = await Promise.all([gate(view, nightlies), openRegressions(view)]);
  add(
    view.main,
    banner,
    failureSection(view, range.failures),
    regressions,
    driftSection(view, range.drifts),
    section("Latest nightlies", nightlyTable(view, nightlies)),
    caveatSection(view, warnings),
  );
}
