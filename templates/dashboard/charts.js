import { element } from "./dom.js";
import { formatValue } from "./quantities.js";
/** @import { Chart, ChartConfiguration } from "chart.js" */

/** @typedef {ChartConfiguration<"line", {x: number, y: number | null}[]>} LineConfiguration */
/** @typedef {Chart<"line", {x: number, y: number | null}[]>} LineChart */

/** @type {Promise<typeof Chart> | undefined} */
let library;

/** Chart.js is the largest file, so only pages with a chart fetch it. It defines a global and exports nothing. */
function loadLibrary() {
  library ??= import(new URL("chart.min.js", import.meta.url).href).then(() => Reflect.get(window, "Chart"));
  return library;
}

/**
 * A colour of style.css, as the light or dark scheme now has it.
 * @param {string} name
 */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * The box for a chart.
 * @param {string} description For those who cannot see it.
 * @param {"" | "medium" | "small" | "strip"} size
 */
export function chartFrame(description, size = "") {
  return element("div", { class: `chart ${size}` }, element("canvas", { role: "img", "aria-label": description }));
}

/**
 * The ticks of an axis of values, with as many digits as it takes to tell them apart.
 * @param {string | null | undefined} unit
 */
export function valueTicks(unit) {
  const [least, most] = [3, 15];
  /** @param {number | string} value @param {number} _ @param {{value: number}[]} ticks */
  const callback = (value, _, ticks) => {
    const step = Math.abs((ticks[1]?.value ?? 0) - ticks[0].value);
    const needed = Math.floor(Math.log10(Math.abs(Number(value)) / step)) + 2;
    return formatValue(Number(value), unit, Number.isFinite(needed) ? Math.min(Math.max(needed, least), most) : least);
  };
  return { maxTicksLimit: 7, callback };
}

/** @type {Map<HTMLCanvasElement, {draw: () => void, destroy: () => void}>} */
const drawn = new Map();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawn.forEach(({ draw }) => draw()));

/**
 * Draws a chart in a frame, which may come onto the page later, and again when the colour scheme changes.
 * @param {HTMLElement} frame
 * @param {() => LineConfiguration} configure
 * @returns {Promise<() => void>} What draws it afresh.
 */
export async function drawChart(frame, configure) {
  const Library = await loadLibrary();
  const canvas = /** @type {HTMLCanvasElement} */ (frame.firstElementChild);
  const destroy = () => Library.getChart(canvas)?.destroy();
  const draw = () => {
    Object.assign(Library.defaults, { color: colour("muted"), borderColor: colour("line") });
    Object.assign(Library.defaults, { animation: false, maintainAspectRatio: false });
    destroy();
    new Library(canvas, configure());
  };
  draw();
  drawn.set(canvas, { draw, destroy });
  return draw;
}

/**
 * For a part that is thrown away. Chart.js would hold on to its charts, and a page may be refreshed for weeks.
 * @param {Element} part
 */
export function releaseCharts(part) {
  for (const canvas of part.querySelectorAll("canvas")) {
    drawn.get(canvas)?.destroy();
    drawn.delete(canvas);
  }
}
