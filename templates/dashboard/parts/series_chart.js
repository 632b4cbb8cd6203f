// The picture of one series. Its x is a nightly's place in the branch's order, because times may be out of order.
import { colour, valueTicks } from "../charts.js";
import { element } from "../dom.js";
import { shortCommit } from "../links.js";
import { isFlagged, mark } from "../marks.js";
import { counted, formatChange, formatDay, formatValue } from "../quantities.js";
import { FAINT, FLAG_HEIGHT, markerAt, seriesMarks, statusAt } from "./series_marks.js";
/** @import { PointStyle } from "chart.js" */
/** @import { LineConfiguration } from "../charts.js" */
/** @import { Content } from "../dom.js" */
/** @import { Point, Series } from "../types.js" */

/**
 * `selected` is -1 for none. `others` are overlaid. If `calm`, a regression is not red.
 * @typedef {{series: Series, points: Point[], selected: number, withBands: boolean, others: Series[],
 *   flags: {point: Point, text: string, fix: boolean}[], small?: boolean, calm?: boolean}} Plot
 */

/** @type {[shape: PointStyle, sign: string, colour: string][]} For machines. The rarest share the last. */
const MACHINE_LOOKS = [
  ["circle", "●", "accent"],
  ["rect", "■", "confound"],
  ["star", "✳", "good"],
  ["cross", "+", "text"],
];
/** @type {[dashes: number[], sign: string, colour: string][]} */
const TESTBED_LOOKS = [
  [[6, 3], "╌╌", "confound"],
  [[2, 2], "┈┈", "good"],
  [[10, 3, 2, 3], "─·", "muted"],
  [[], "──", "warn"],
];

/** @param {Point[]} points @returns {(string | null)[]} The commonest first. */
function machinesOf(points) {
  const nights = new Map();
  for (const { machine } of points) nights.set(machine, (nights.get(machine) ?? 0) + 1);
  return [...nights.keys()].sort((a, b) => nights.get(b) - nights.get(a));
}

/**
 * Where a band ends, measured from each point's previous nightly.
 * @param {Plot} plot
 * @param {"clean" | "watch"} edge
 */
function bandEdge({ series: { band, direction }, points }, edge) {
  const worse = (direction === "higher" ? -1 : 1) * (band?.[edge] ?? 0);
  return points.map(({ pre, index }) => ({
    x: index,
    y: pre === null ? null : pre + (band?.scale === "points" ? worse : (Math.abs(pre) * worse) / 100),
  }));
}

const dataOf = (/** @type {Point[]} */ points) => points.map(({ index, value }) => ({ x: index, y: value }));

/** @param {Plot} plot */
function ownLine(plot) {
  const { points } = plot;
  const machines = machinesOf(points);
  const markers = points.map((point) => markerAt(plot, point));
  const looks = points.map(({ machine }) => MACHINE_LOOKS[machines.indexOf(machine)] ?? MACHINE_LOOKS.at(-1));
  const colours = markers.map((marker, at) => colour(marker?.[1] ?? looks[at][2]));
  const dot = points.length > 120 || plot.small ? 1 : 2.5;
  return {
    data: dataOf(points),
    borderColor: colour("accent"),
    borderWidth: 1.5,
    clip: /** @type {const} */ (false),
    // Across a pause, nothing was compared.
    segment: { borderDash: (/** @type {any} */ part) => (points[part.p1DataIndex].pre === null ? [2, 4] : undefined) },
    pointStyle: markers.map((marker, at) => marker?.[0] ?? looks[at][0]),
    pointRadius: markers.map((marker, at) => (marker ? 6 : looks[at] === MACHINE_LOOKS[0] ? dot : 4)),
    pointHoverRadius: 7,
    pointBorderWidth: markers.map((marker) => (marker ? 2 : 1)),
    pointBorderColor: colours,
    pointBackgroundColor: colours,
  };
}

/** @param {Plot} plot @returns {LineConfiguration["data"]["datasets"]} The series, then the others, then the band. */
function datasets(plot) {
  const others = plot.others.map(({ points = [] }, at) => {
    const [borderDash, , tone] = TESTBED_LOOKS[at % TESTBED_LOOKS.length];
    return { data: dataOf(points), borderDash, borderColor: colour(tone), borderWidth: 1.5, pointRadius: 1 };
  });
  const edge = { stepped: /** @type {const} */ ("middle"), pointRadius: 0, pointHoverRadius: 0, borderWidth: 0 };
  const band = [
    { ...edge, data: bandEdge(plot, "clean") },
    { ...edge, data: bandEdge(plot, "watch"), fill: "-1", backgroundColor: colour("muted") + FAINT },
  ];
  return [ownLine(plot), ...others, ...(plot.withBands ? band : [])];
}

/** @param {Point[]} points @param {number} index @returns {number} Which of them is nearest to that nightly. */
function nearest(points, index) {
  const away = (/** @type {number} */ at) => Math.abs(points[at].index - index);
  return points.reduce((best, _, at) => (away(at) < away(best) ? at : best), 0);
}

/** @param {Plot} plot @returns {NonNullable<NonNullable<LineConfiguration["options"]>["plugins"]>["tooltip"]} */
function tooltip({ series, points, others }) {
  const lines = [{ ...series, points }, ...others];
  const pointOf = (/** @type {{datasetIndex: number, dataIndex: number}} */ item) =>
    (lines[item.datasetIndex].points ?? [])[item.dataIndex];
  return {
    displayColors: false,
    filter: (item) => item.datasetIndex < lines.length,
    callbacks: {
      title: ([item]) => (item ? `${formatDay(pointOf(item).time)} ${shortCommit(pointOf(item).commit)}` : ""),
      label: (item) => {
        const [point, line] = [pointOf(item), lines[item.datasetIndex]];
        const where = [others.length > 0 && (line.testbed || "the default testbed"), point.machine].filter(Boolean);
        const value = `${formatValue(point.value, series.unit)} (${formatChange(point)}, ${statusAt(line, point)})`;
        return where.length > 0 ? `${value} on ${where.join(", ")}` : value;
      },
      footer: ([item]) => (item ? `${counted(pointOf(item).pulls.length, "PR")} landed: click for details` : ""),
    },
  };
}

/** @param {Plot} plot @param {(at: number) => void} select @returns {LineConfiguration} */
export function seriesChart(plot, select) {
  const { series, points, small } = plot;
  const first = points[0].index;
  return {
    type: "line",
    data: { datasets: datasets(plot) },
    plugins: [seriesMarks(plot)],
    options: {
      interaction: { mode: "nearest", axis: "x", intersect: false },
      layout: { padding: { top: 8 + FLAG_HEIGHT * plot.flags.length, right: 8 } },
      // The chart is drawn afresh on a selection, which must wait until it has done with the event.
      onClick: ({ x }, _, chart) =>
        setTimeout(select, 0, nearest(points, chart.scales.x.getValueForPixel(x ?? 0) ?? 0)),
      scales: {
        x: {
          type: "linear",
          min: first,
          max: Math.max(first + 1, points[points.length - 1].index),
          grid: { display: false },
          // Only where the series has a point is a date known.
          afterBuildTicks: (axis) => (axis.ticks = points.map(({ index }) => ({ value: index }))),
          ticks: {
            maxRotation: 0,
            autoSkipPadding: 24,
            callback: (index) => formatDay(points[nearest(points, Number(index))].time).slice(small ? 5 : 0),
          },
        },
        y: { beginAtZero: series.counter, ticks: { ...valueTicks(series.unit), maxTicksLimit: small ? 3 : 7 } },
      },
      plugins: { legend: { display: false }, tooltip: tooltip(plot) },
    },
  };
}

/** @param {string} sign @param {string} tone @param {string} text */
const key = (sign, tone, text) => [element("span", { class: `mark tone-${tone}` }, sign), ` ${text}`];

/** @param {Point[]} points */
function machineKeys(points) {
  const names = machinesOf(points).map((machine) => machine ?? "an unnamed machine");
  if (names.length === 1) return [points[0].machine && `All on ${names[0]}`];
  const rest = names.length > MACHINE_LOOKS.length ? names.splice(MACHINE_LOOKS.length - 1) : [];
  if (rest.length > 0) names.push(`${rest.length} other machines`);
  return names.map((name, at) => key(MACHINE_LOOKS[at][1], MACHINE_LOOKS[at][2], `on ${name}`));
}

/**
 * Explains the marks that the chart has.
 * @param {Plot} plot
 * @param {Content[]} more
 */
export function seriesLegend({ series, points, others, calm }, more) {
  const flagged = [...new Set(points.map((point) => statusAt(series, point)))].filter(isFlagged);
  const items = [
    ...flagged.map((word) => [
      mark(calm && word === "regression" ? "no-alarm" : word, word),
      ", with its window shaded",
    ]),
    points.some((point) => point.confounds.length > 0) && key("┆ confound", "confound", "(a change to the harness)"),
    points.slice(1).some((point) => point.pre === null) &&
      key("┈", "accent", "a pause, across which nothing is judged"),
    ...machineKeys(points),
    ...others.map(({ testbed }, at) => {
      const [, sign, tone] = TESTBED_LOOKS[at % TESTBED_LOOKS.length];
      return key(sign, tone, testbed ? `testbed ${testbed}` : "the default testbed");
    }),
    ...more,
  ];
  return element(
    "ul",
    { class: "legend muted" },
    items.filter(Boolean).map((item) => element("li", {}, item)),
  );
}
