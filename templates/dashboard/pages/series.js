import { chartFrame, drawChart, releaseCharts } from "../charts.js";
import { add, aside, button, code, element, entitle, paragraph, problem, section, small } from "../dom.js";
import { address, boundLabel, landedLinks, nightlyLink, pageLink, seriesLabel, shortCommit } from "../links.js";
import { banner, mark } from "../marks.js";
import { seriesActions } from "../parts/actions.js";
import { pointDetails } from "../parts/point.js";
import { remarks } from "../parts/rows.js";
import { seriesChart, seriesLegend } from "../parts/series_chart.js";
import { fetchSeries } from "../parts/series_data.js";
import { statusAt } from "../parts/series_marks.js";
import { counted, formatChange, formatDay, formatValue } from "../quantities.js";
import { table } from "../table.js";
import { roleOf } from "./series_list.js";
/** @import { Plot } from "../parts/series_chart.js" */
/** @import { Series, SeriesName, View } from "../types.js" */

/** @typedef {SeriesName & Record<"commit" | "last" | "since" | "until" | "overlay", string>} Wanted Its address. */

const EVERY_POINT = 100000;
const USUAL_POINTS = 90;
const SPANS = [30, USUAL_POINTS, 365, EVERY_POINT];

/** @param {View} view @param {Wanted} wanted @param {Partial<Wanted>} change */
const addressOf = (view, wanted, change = {}) => address(view, { page: "series", ...wanted, ...change });

/**
 * Fetches the latest points, or those around `commit` if it is older.
 * @param {View} view
 * @param {Wanted} wanted
 * @returns {Promise<{plot: Plot, others: Series[]}>}
 */
async function fetchPlot(view, wanted) {
  const { commit, since, until } = wanted;
  const which = { since, until, last: Number(wanted.last) || (since ? EVERY_POINT : USUAL_POINTS) };
  const indexIn = (/** @type {Series | undefined} */ one) =>
    (one?.points ?? []).findIndex((point) => point.commit.startsWith(commit));
  let fetched = await fetchSeries(view, wanted, which);
  if (commit && indexIn(fetched.series) < 0 && fetched.series?.points?.length === which.last) {
    const around = await fetchSeries(view, wanted, { ...which, around: commit }).catch(() => fetched);
    if (indexIn(around.series) >= 0) fetched = around;
  }
  const { series, others } = fetched;
  const points = series?.points ?? [];
  if (!series) throw new Error("No nightly of this branch has this series.");
  if (points.length === 0) throw new Error("No nightly of this range has this series.");
  const selected = commit ? indexIn(series) : points.length - 1;
  const withBands = series.band !== null && series.judge === "bands";
  return { plot: { series, points, selected, withBands, others: wanted.overlay ? others : [], flags: [] }, others };
}

/** @param {View} view @param {string} commit */
function pointIsGone(view, commit) {
  return banner(
    "no-data",
    "The point in this address is gone",
    paragraph(
      ["This series has no value at ", code(shortCommit(commit)), " here. Its run may have been retracted, "],
      ["or the branch rewritten. See ", nightlyLink(view, commit), ", or select another point."],
    ),
  );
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

/** @param {string} text @param {boolean} checked @param {(checked: boolean) => void} change */
function checkbox(text, checked, change) {
  const box = element("input", { type: "checkbox", checked: checked && "" });
  box.addEventListener("change", () => change(box.checked));
  return element("label", {}, box, text);
}

/** @param {Plot} plot @param {() => void} redraw */
function bandSwitch(plot, redraw) {
  const { band, judge } = plot.series;
  if (!band) return false;
  const [clean, watch] = [band.clean, band.watch].map((edge) =>
    formatValue(edge, band.scale === "points" ? "points" : "%"),
  );
  return aside(
    checkbox("Show the watch band:", plot.withBands, (checked) => {
      plot.withBands = checked;
      redraw();
    }),
    ` ${clean} to ${watch} worse than the nightly before. `,
    judge === "bands"
      ? "Beyond it is a regression."
      : "It decides only until the series has enough history to learn its noise from.",
  );
}

/** @param {View} view @param {Wanted} wanted @param {Plot} plot */
function spanLinks(view, wanted, { series, points }) {
  const { since, until } = wanted;
  if (since) {
    return aside(
      ["In the range from ", boundLabel(since), " to ", boundLabel(until || view.branch), ". "],
      [pageLink(view, { page: "range", from: since, to: until }, "Back to the range"), " · "],
      element("a", { href: addressOf(view, wanted, { since: "", until: "" }) }, "Beyond the range"),
    );
  }
  const spans = SPANS.filter((last) => last < series.n || last === EVERY_POINT);
  const link = (/** @type {number} */ last) =>
    element(
      "a",
      {
        href: addressOf(view, wanted, { last: String(last) }),
        "aria-current": Math.min(last, series.n) === points.length && "true",
      },
      last === EVERY_POINT ? "All" : `${last} nightlies`,
    );
  return spans.length > 1 && element("nav", { "aria-label": "How many nightlies" }, spans.map(link));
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

/**
 * The chart with its controls, and the selected point beneath. The address follows both.
 * @param {View} view
 * @param {Wanted} wanted
 * @param {{plot: Plot, others: Series[]}} fetched
 */
async function explorer(view, wanted, { plot, others }) {
  const { series, points } = plot;
  const frame = chartFrame(`${seriesLabel(series)} by nightly. The table below has the same values.`);
  const [above, legend] = [element("div"), element("div")];
  const details = element("section", { id: "point", tabindex: "-1", "aria-live": "polite" });
  const redrawChart = await drawChart(frame, () => seriesChart(plot, select));
  const label = () => {
    above.replaceChildren(spanLinks(view, wanted, plot) || "");
    legend.replaceChildren(seriesLegend(plot, ["Click a point, or use the arrow keys, to see its PRs and samples."]));
  };
  const follow = (/** @type {Partial<Wanted>} */ change) => {
    history.replaceState(null, "", addressOf(view, Object.assign(wanted, change)));
    label();
    redrawChart();
  };
  const describe = async (/** @type {number} */ at) => {
    const content =
      at < 0 ? aside("No point is selected.") : await pointDetails(view, series, points[at]).catch(problem);
    const made = element("div", {}, content);
    releaseCharts(at === plot.selected ? details : made);
    if (at === plot.selected) details.replaceChildren(made);
  };
  /** @param {number} at */
  function select(at) {
    if (!points[at]) return;
    plot.selected = at;
    follow({ commit: points[at].commit });
    describe(at);
  }
  const overlay = (/** @type {boolean} */ checked) => {
    plot.others = checked ? others : [];
    follow({ overlay: checked ? "testbeds" : "" });
  };
  followArrowKeys(frame, (step) => select(plot.selected + step));
  label();
  await describe(plot.selected);
  const testbeds = others.length > 0 && aside(checkbox("Overlay the other testbeds", plot.others.length > 0, overlay));
  const rows = pointTable(view, plot, (at) => (select(at), details.focus()));
  return [
    element("section", {}, above, frame, legend, testbeds, bandSwitch(plot, redrawChart)),
    details,
    section("Every point", rows),
  ];
}

/** @param {View} view */
export async function showSeries(view) {
  const keys = ["scenario", "backend", "metric", "testbed", "commit", "last", "since", "until", "overlay"];
  const wanted = /** @type {Wanted} */ (Object.fromEntries(keys.map((key) => [key, view.query.get(key) ?? ""])));
  entitle(view.main, seriesLabel(wanted));
  const fetched = await fetchPlot(view, wanted);
  const { series, selected } = fetched.plot;
  add(
    view.main,
    aside(`${counted(series.n, "nightly", "nightlies")}; ${roleOf(series)}.`),
    seriesActions(view, series),
    selected < 0 && pointIsGone(view, wanted.commit),
    await explorer(view, wanted, fetched),
  );
}
