import { ask } from "../api.js";
import { markOf } from "../conclusions.js";
import { add, aside, code, element, entitle, paragraph, section } from "../dom.js";
import { pageForm, shortCommit } from "../links.js";
import {
  caveatSection,
  counterRemark,
  driftSection,
  failureSection,
  gateBanner,
  silentSection,
} from "../parts/findings.js";
import { noNightlies, RECENT_NIGHTLIES } from "../parts/nightlies.js";
import { pullTable } from "../parts/pulls.js";
import { regressionList } from "../parts/regressions.js";
import { comparison, tally } from "../parts/rows.js";
import { statusOf } from "../marks.js";
import { counted, formatDay } from "../quantities.js";
/** @import { Nightly, Range, RangeRow, View } from "../types.js" */

/** @typedef {{from: string, to: string, fault: string}} Bounds */

/** @param {View} view @param {Bounds} bounds */
function boundsForm(view, { from, to, fault }) {
  return pageForm(
    view,
    "range",
    element(
      "label",
      {},
      "From",
      element("input", { name: "from", value: from, required: "", placeholder: "date, tag or commit" }),
    ),
    element("label", {}, "To", element("input", { name: "to", value: to, placeholder: "the branch's tip" })),
    element(
      "label",
      {},
      element("input", { type: "checkbox", name: "fault", value: "true", checked: fault === "true" && "" }),
      "Fault scenarios too",
    ),
    element("button", {}, "Compare"),
  );
}

/** @param {View} view @param {RangeRow[]} rows */
function gainsAndLosses(view, rows) {
  const backends = [...new Set(rows.map((row) => row.backend))].sort();
  return (
    rows.length > 0 &&
    section(
      "From the start to the end",
      aside(
        "The median of each series' first nightlies against that of its last. These changes belong to the whole range.",
      ),
      backends.map((backend) => {
        const own = rows
          .filter((row) => row.backend === backend)
          .map((row) => ({ ...row, pre: row.baseline, post: row.current }));
        return element(
          "div",
          {},
          backend && element("h3", {}, `Backend ${backend}`),
          paragraph(tally(own.map(statusOf))),
          comparison(view, own, { before: "Start", after: "End" }),
        );
      }),
    )
  );
}

/**
 * The day of the first of the recent nightlies.
 * @param {View} view
 */
async function usualStart(view) {
  /** @type {Nightly[]} */
  const nightlies = (await ask(view, "nightlies", { per_page: RECENT_NIGHTLIES })).nightlies;
  return formatDay(nightlies.at(-1)?.time ?? "");
}

/** @param {View} view */
export async function showRange(view) {
  entitle(view.main, "What changed between two releases?");
  const { query } = view;
  const bounds = {
    from: query.get("from") || (await usualStart(view)),
    to: query.get("to") ?? "",
    fault: query.get("fault") ?? "",
  };
  if (!bounds.from) return add(view.main, noNightlies());
  add(view.main, boundsForm(view, bounds));
  /** @type {Range} */
  const range = await ask(view, "range", { ...bounds, compact: "true" });
  const { pulls, regressions } = range;
  const label = (/** @type {string} */ bound) => code(/^[0-9a-f]{40,}$/.test(bound) ? shortCommit(bound) : bound);
  add(
    view.main,
    gateBanner(view, range, [
      "From ",
      label(bounds.from),
      " to ",
      label(bounds.to || view.branch),
      `: ${counted(range.nightlies, "nightly", "nightlies")} and ${counted(pulls.length, "PR")}. `,
      counterRemark(range),
    ]),
    failureSection(view, range.failures),
    gainsAndLosses(view, range.rows),
    regressions.length > 0 && section("Regressions", regressionList(view, regressions)),
    range.inherited.length > 0 && section("Still open from before", regressionList(view, range.inherited)),
    silentSection(view, range.silent),
    driftSection(view, range.drifts),
    pulls.length > 0 && section("Pull requests", paragraph(tally(pulls.map(markOf))), pullTable(view, range)),
    caveatSection(view, range.warnings),
  );
}
