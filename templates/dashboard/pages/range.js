import { ask } from "../api.js";
import { markOf } from "../conclusions.js";
import { add, aside, element, entitle, paragraph, section } from "../dom.js";
import { boundLabel, pageForm, seriesPattern } from "../links.js";
import { acknowledgeRow, actionBar } from "../parts/actions.js";
import { counterRemark, driftSection, failureSection } from "../parts/findings.js";
import { gateBanner, recentNightlies } from "../parts/gate.js";
import { firstSteps } from "../parts/nightlies.js";
import { pullTable } from "../parts/pulls.js";
import { regressionList } from "../parts/regressions.js";
import { comparison, tally } from "../parts/rows.js";
import { silentSection } from "../parts/silent.js";
import { statusOf } from "../marks.js";
import { counted, formatDay } from "../quantities.js";
/** @import { Range, RangeRow, View } from "../types.js" */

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

/** @param {View} view @param {RangeRow[]} rows @param {Bounds} bounds */
function gainsAndLosses(view, rows, bounds) {
  const blocking = rows.filter((row) => row.status === "regression" && !row.notes.includes("accepted"));
  const accept = (/** @type {RangeRow} */ row) =>
    acknowledgeRow({ ...bounds, branch: view.branch, series: seriesPattern(row) });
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
      actionBar(view, "Acknowledge", blocking.map(accept)),
    )
  );
}

/** @param {View} view */
export async function showRange(view) {
  entitle(view.main, "What changed between two releases?");
  const [from, to, fault] = ["from", "to", "fault"].map((key) => view.query.get(key)?.trim() ?? "");
  const nightlies = await recentNightlies(view);
  add(view.main, firstSteps(view, nightlies.length));
  const bounds = { from: from || formatDay(nightlies.at(-1)?.time ?? ""), to, fault };
  if (!bounds.from) return;
  add(view.main, boundsForm(view, bounds));
  /** @type {Range} */
  const range = await ask(view, "range", { ...bounds, compact: "true" });
  const { pulls, regressions, inherited } = range;
  const within = { ...view, bounds: { since: bounds.from, until: bounds.to } };
  add(
    view.main,
    gateBanner(view, range, [
      ["From ", boundLabel(bounds.from), " to ", boundLabel(bounds.to || view.branch)],
      `: ${counted(range.nightlies, "nightly", "nightlies")} and ${counted(pulls.length, "PR")}. `,
      counterRemark(range),
    ]),
    failureSection(within, range.failures),
    gainsAndLosses(within, range.rows, bounds),
    regressions.length > 0 && section("Regressions", await regressionList(view, regressions)),
    inherited.length > 0 && section("Still open from before", await regressionList(view, inherited)),
    silentSection(view, range.silent),
    driftSection(within, range.drifts),
    pulls.length > 0 && section("Pull requests", paragraph(tally(pulls.map(markOf))), pullTable(view, range)),
  );
}
