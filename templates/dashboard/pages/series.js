import { askAll } from "../api.js";
import { chartFrame, drawChart } from "../charts.js";
import { add, aside, button, code, element, entitle, paragraph, problem, section, small } from "../dom.js";
import { address, isJoint, landedLinks, nightlyLink, pullLink, seriesLabel, shortCommit } from "../links.js";
import { mark } from "../marks.js";
import { numberedPulls } from "../parts/pulls.js";
import { remarks } from "../parts/rows.js";
import { sampleTable } from "../parts/samples.js";
import { seriesChart, seriesLegend, statusAt } from "../parts/series_chart.js";
import { counted, formatChange, formatDay, formatValue } from "../quantities.js";
import { table } from "../table.js";
import { roleOf } from "./series_list.js";
/** @import { Plot } from "../parts/series_chart.js" */
/** @import { Point, Series, SeriesName, View } from "../types.js" */

const EVERY_POINT = 100000;
const USUAL_POINTS = 90;
const SPANS = [30, USUAL_POINTS, 365, EVERY_POINT];

/**
 * The API's filters are globs, and a blank one matches all.
 * @param {SeriesName} name
 */
const isNamed = (name) => (/** @type {SeriesName} */ one) =>
  one.scenario === name.scenario &&
  one.backend === name.backend &&
  one.metric === name.metric &&
  one.testbed === name.testbed;

/**
 * Fetches the latest points, or all if `commit` is older than those.
 * @param {View} view
 * @param {SeriesName} name
 * @param {number} last
 * @param {string} commit
 * @returns {Promise<Plot>}
 */
async function fetchPlot(view, name, last, commit) {
  const series = /** @type {Series[]} */ (await askAll(view, "series", { ...name, last })).find(isNamed(name));
  const points = series?.points ?? [];
  if (!series || points.length === 0) throw new Error("No nightly of this branch has this series.");
  const found = commit ? points.findIndex((point) => point.commit.startsWith(commit)) : points.length - 1;
  if (found < 0 && points.length < series.n && last < EVERY_POINT) return fetchPlot(view, name, EVERY_POINT, commit);
  return { series, points, selected: found < 0 ? points.length - 1 : found, withBands: false };
}

/** @param {View} view @param {SeriesName} name @param {Series} series @param {Point} point */
async function pointDetails(view, name, series, point) {
  const [pulls, samples] = await Promise.all([
    numberedPulls(view, point.pulls),
    sampleTable(view, { ...name, commit: point.commit }, (one) => isNamed(name)(one) && one.role === "nightly"),
  ]);
  const change =
    point.pre === null
      ? ", with no earlier value to compare."
      : [", ", formatChange(point), ` from ${formatValue(point.pre, series.unit)}.`];
  return [
    element("h2", {}, "Nightly ", nightlyLink(view, point.commit, point.time)),
    paragraph(
      mark(statusAt(series, point)),
      " ",
      element("strong", {}, formatValue(point.value, series.unit)),
      change,
      isJoint(point) && [" The change belongs to ", landedLinks(view, point), " together."],
    ),
    aside(remarks(point)),
    point.confounds.map(({ pr, commit, reason }) =>
      paragraph("Known confound ", pr ? pullLink(view, pr) : code(shortCommit(commit ?? "")), reason && `: ${reason}`),
    ),
    point.pre !== null && element("div", {}, pulls),
    element("h3", {}, "Samples"),
    element("div", {}, samples),
  ];
}

/** @param {View} view @param {Plot} plot @param {(at: number) => void} select */
function pointTable(view, { series, points }, select) {
  return table([...points].reverse(), [
    ["Nightly", (point) => button(formatDay(point.time), () => select(points.indexOf(point))), "bare"],
    ["Status", (point) => mark(statusAt(series, point)), "bare"],
    ["Value", (point) => formatValue(point.value, series.unit), "number"],
    ["Change", formatChange, "number"],
    ["Landed, sharing the change", (point) => [landedLinks(view, point), small(remarks(point))], "wide"],
  ]);
}

/** @param {Plot} plot @param {string} judge @param {() => void} redraw */
function bandSwitch(plot, judge, redraw) {
  const { band } = plot.series;
  if (!band) return false;
  const box = element("input", { type: "checkbox", checked: plot.withBands && "" });
  box.addEventListener("change", () => {
    plot.withBands = box.checked;
    redraw();
  });
  const [clean, watch] = [band.clean, band.watch].map((edge) =>
    formatValue(edge, band.scale === "points" ? "points" : "%"),
  );
  return aside(
    element("label", {}, box, "Show the watch band:"),
    ` ${clean} to ${watch} worse than the nightly before. `,
    judge === "bands"
      ? "Beyond it is a regression."
      : "It decides only until the series has enough history to learn its noise from.",
  );
}

/** @param {View} view @param {SeriesName} name @param {Plot} plot */
function spanLinks(view, name, { series, points }) {
  const spans = SPANS.filter((last) => last < series.n || last === EVERY_POINT);
  return (
    spans.length > 1 &&
    element(
      "nav",
      { "aria-label": "How many nightlies" },
      spans.map((last) =>
        element(
          "a",
          {
            href: address(view, { page: "series", ...name, last }),
            "aria-current": Math.min(last, series.n) === points.length && "true",
          },
          last === EVERY_POINT ? "All" : `Last ${last}`,
        ),
      ),
    )
  );
}

/** @param {HTMLElement} frame @param {(step: number) => void} move */
function followArrowKeys(frame, move) {
  frame.tabIndex = 0;
  frame.addEventListener("keydown", (event) => {
    if (event.altKey || (event.key !== "ArrowLeft" && event.key !== "ArrowRight")) return;
    event.preventDefault();
    move(event.key === "ArrowLeft" ? -1 : 1);
  });
}

/** @param {View} view */
export async function showSeries(view) {
  const { scenario = "", backend = "", metric = "", testbed = "", commit = "", last } = Object.fromEntries(view.query);
  const name = { scenario, backend, metric, testbed };
  entitle(view.main, seriesLabel(name));
  const plot = await fetchPlot(view, name, Number(last) || USUAL_POINTS, commit);
  const { series, points } = plot;
  plot.withBands = series.band !== null && series.judge === "bands";
  const frame = chartFrame(`${seriesLabel(name)} by nightly. The table below has the same values.`);
  const details = element("section", { id: "point", tabindex: "-1", "aria-live": "polite" });
  const describe = async (/** @type {number} */ at) => {
    const content = await pointDetails(view, name, series, points[at]).catch(problem);
    if (at === plot.selected) details.replaceChildren(element("div", {}, content));
  };
  const select = (/** @type {number} */ at) => {
    if (!points[at]) return;
    plot.selected = at;
    history.replaceState(null, "", address(view, { page: "series", ...name, last, commit: points[at].commit }));
    redraw();
    describe(at);
  };
  followArrowKeys(frame, (step) => select(plot.selected + step));
  add(
    view.main,
    aside(`${counted(series.n, "nightly", "nightlies")}; ${roleOf(series)}.`),
    element(
      "section",
      {},
      spanLinks(view, name, plot),
      frame,
      seriesLegend(plot),
      bandSwitch(plot, series.judge, () => redraw()),
    ),
    details,
    section(
      "Every point",
      pointTable(view, plot, (at) => {
        select(at);
        details.focus();
      }),
    ),
  );
  const redraw = await drawChart(frame, () => seriesChart(plot, select));
  await describe(plot.selected);
}
