// The samples behind the two sides of a change, as a strip plot: every sample a dot, and each median a bar.
import { chartFrame, colour, drawChart, valueTicks } from "../charts.js";
import { aside, element } from "../dom.js";
import { counted, formatValue } from "../quantities.js";
/** @import { LineConfiguration } from "../charts.js" */

/** @typedef {{label: string, values: number[], median: number | null}} Side The median is the service's. */

// Spreads dots evenly across their strip, with no randomness.
const GOLDEN_RATIO = 0.618;
const STRIP = 0.5;

/** @param {Side[]} sides @param {string | null | undefined} unit @returns {LineConfiguration} */
function stripChart(sides, unit) {
  const datasets = sides.flatMap(({ values, median }, y) => {
    const tone = colour(y === sides.length - 1 ? "accent" : "muted");
    const dots = values.map((x, at) => ({ x, y: y + STRIP * (((0.5 + at * GOLDEN_RATIO) % 1) - 0.5) }));
    const bar = median === null ? [] : [-0.35, 0.35].map((end) => ({ x: median, y: y + end }));
    return [
      { data: dots, showLine: false, pointRadius: 3.5, pointBorderWidth: 0, pointBackgroundColor: `${tone}aa` },
      { data: bar, pointRadius: 0, borderWidth: 2, borderColor: colour("text") },
    ];
  });
  const y = {
    reverse: true,
    min: -0.5,
    max: sides.length - 0.5,
    grid: { display: false },
    afterBuildTicks: (/** @type {{ticks: object[]}} */ axis) => (axis.ticks = sides.map((_, value) => ({ value }))),
    ticks: { callback: (/** @type {number | string} */ at) => sides[Number(at)].label },
  };
  const label = (/** @type {{parsed: {x: number}}} */ item) => formatValue(item.parsed.x, unit, 6);
  return {
    type: "line",
    data: { datasets },
    options: {
      scales: { x: { type: "linear", grace: "5%", ticks: { ...valueTicks(unit), maxRotation: 0 } }, y },
      plugins: { legend: { display: false }, tooltip: { displayColors: false, callbacks: { title: () => "", label } } },
    },
  };
}

/** @param {Side[]} sides @param {string | null | undefined} unit */
export async function distribution(sides, unit) {
  const counts = sides.map(({ label, values }) => `${label}: ${counted(values.length, "sample")}`).join(". ");
  if (sides.every(({ values }) => values.length < 2)) return aside(`${counts}. Repetitions would show their spread.`);
  const frame = chartFrame(`The distribution of the samples. ${counts}.`, "strip");
  await drawChart(frame, () => stripChart(sides, unit));
  return element("figure", {}, frame, element("figcaption", { class: "muted" }, `${counts}. A bar is the median.`));
}
