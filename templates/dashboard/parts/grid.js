// The whole suite against the latest nightlies. A mark is a verdict; a shade only describes the values.
import { ask } from "../api.js";
import { aside, element, section } from "../dom.js";
import { address, pageLink, scenarioLabel, seriesLabel, seriesLink, seriesPage, shortCommit } from "../links.js";
import { mark, shapeOf } from "../marks.js";
import { counted, formatDay, formatValue } from "../quantities.js";
/** @import { Grid, GridCell, GridRow, View } from "../types.js" */

// Where each deeper shade begins, in percent.
const SHADES = [3, 10, 20];
const MARKED = ["failure", "regression", "watch", "incomplete"];

/** @param {GridCell} cell */
function shadeOf({ reported, worse_pct }) {
  if (reported === 0) return "absent";
  const depth = SHADES.filter((least) => Math.abs(worse_pct ?? 0) >= least).length;
  return depth === 0 ? "level" : `${(worse_pct ?? 0) > 0 ? "worse" : "better"}-${depth}`;
}

/** @param {GridRow} row @param {GridCell} cell */
function describe({ count }, { verdict, reported, flagged, missing, worse_pct, worst }) {
  const side = (worse_pct ?? 0) > 0 ? "worse" : "better";
  return [
    verdict ?? (reported === 0 ? "not measured" : "not judged"),
    count > 1 && flagged > 0 && `${flagged} of ${count} flagged`,
    missing > 0 && `${missing} missing`,
    count > 1 && worst && `such as ${seriesLabel(worst)}`,
    worse_pct !== null && `${formatValue(Math.abs(worse_pct), "%", 2)} ${side} than its median`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** @param {View} view @param {GridRow} row @param {GridCell} cell @param {Grid["nightlies"][0]} nightly */
function cellLink(view, row, cell, { commit, time }) {
  const series = cell.worst ?? (row.count === 1 ? row.first : null);
  const hasPoint = series && cell.reported > 0 && cell.verdict !== "incomplete";
  const marked = MARKED.includes(cell.verdict ?? "");
  const title = `${formatDay(time)} ${shortCommit(commit)}: ${describe(row, cell)}`;
  return element(
    "a",
    {
      href: address(view, hasPoint ? seriesPage(series, commit) : { page: "nightly", commit }),
      class: marked ? `${shadeOf(cell)} ${cell.verdict}` : shadeOf(cell),
      title,
      "aria-label": title,
      // The keyboard would have a thousand cells to pass.
      tabindex: !marked && "-1",
    },
    marked && shapeOf(cell.verdict ?? ""),
  );
}

/** @param {View} view @param {GridRow} row */
function rowLabel(view, { count, counters, first, last }) {
  if (counters) return element("span", {}, `Failure counters (${formatValue(count)})`);
  if (count === 1) return seriesLink(view, first);
  const [from, to] = [first, last].map(scenarioLabel);
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) ++shared;
  const link = pageLink(view, { page: "series", find: from.slice(0, shared) }, from === to ? from : `${from} …`);
  link.title = `${count} series, from ${seriesLabel(first)} to ${seriesLabel(last)}`;
  return link;
}

/** @param {Grid} grid */
function gridLegend({ rows }) {
  const swatch = (/** @type {string} */ shade, /** @type {string} */ text) =>
    element("li", {}, element("span", { class: `swatch ${shade}` }), text);
  const present = MARKED.filter((word) => rows.some((row) => row.cells.some((cell) => cell.verdict === word)));
  return element(
    "ul",
    { class: "legend muted" },
    present.map((word) => element("li", {}, mark(word, word === "incomplete" ? "missing" : word))),
    swatch("worse-2", `worse than its median by ${SHADES.join(", ")} %`),
    swatch("better-2", "better"),
    swatch("absent", "not measured"),
  );
}

/** @param {View} view */
export async function gridSection(view) {
  /** @type {Grid} */
  const grid = await ask(view, "grid");
  const { nightlies, rows } = grid;
  const judged = rows.filter((row) => !row.counters);
  const count = judged.reduce((sum, row) => sum + row.count, 0);
  const days = [nightlies[0], nightlies.at(-1)].map((one) => element("span", {}, formatDay(one?.time ?? "")));
  return (
    rows.length > 0 &&
    section(
      "The suite",
      aside(
        `${formatValue(count)} judged series, over ${counted(nightlies.length, "nightly", "nightlies")}.`,
        count > judged.length && " A row of several shows their worst mark, and their median.",
      ),
      element(
        "div",
        { class: "grid" },
        rows.map((row) => [
          rowLabel(view, row),
          element(
            "div",
            { class: "cells" },
            row.cells.map((cell, at) => cellLink(view, row, cell, nightlies[at])),
          ),
        ]),
        element("div", { class: "days muted" }, days),
      ),
      gridLegend(grid),
    )
  );
}
