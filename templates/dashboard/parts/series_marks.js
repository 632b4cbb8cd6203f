// What is drawn behind a series' line: flagged windows, confounds, the selected point, and a step's suspects and fix.
import { colour } from "../charts.js";
import { statusOf } from "../marks.js";
/** @import { Chart, Plugin, PointStyle } from "chart.js" */
/** @import { Plot } from "./series_chart.js" */
/** @import { Point, Series } from "../types.js" */

/** @type {Record<string, [shape: PointStyle, colour: string]>} */
const MARKERS = { failure: ["crossRot", "bad"], regression: ["rectRot", "bad"], watch: ["triangle", "warn"] };
export const FAINT = "26"; // An alpha, to follow #rrggbb.
export const FLAG_HEIGHT = 15;

/** @param {Series} series @param {Point} point */
export function statusAt(series, point) {
  if (series.counter) return point.value === 0 ? "clean" : "failure";
  return point.pre === null ? "no-data" : statusOf(point);
}

/** @param {Plot} plot @param {Point} point @returns {[shape: PointStyle, colour: string] | undefined} */
export function markerAt({ series, calm }, point) {
  const status = statusAt(series, point);
  return calm && status === "regression" ? [MARKERS.regression[0], "muted"] : MARKERS[status];
}

/** @param {Chart} chart @param {number} index @param {string} tone @param {number[]} dashes */
function rule({ ctx, chartArea, scales }, index, tone, dashes = [], lineWidth = 2) {
  Object.assign(ctx, { strokeStyle: colour(tone), lineWidth }).setLineDash(dashes);
  ctx.stroke(new Path2D(`M${scales.x.getPixelForValue(index)} ${chartArea.top}v${chartArea.height}`));
}

/**
 * Each on a line of its own above the chart, so that two cannot overlap.
 * @param {Chart} chart
 * @param {Plot["flags"]} flags
 */
function writeFlags({ ctx, chartArea, scales, width }, flags) {
  flags.forEach(({ point, text, fix }, line) => {
    const room = ctx.measureText(text).width;
    const left = Math.min(Math.max(0, scales.x.getPixelForValue(point.index) - room / 2), width - room);
    ctx.fillStyle = colour(fix ? "good" : "text");
    ctx.fillText(text, left, chartArea.top - 6 - FLAG_HEIGHT * line);
  });
}

/** @param {Plot} plot @returns {Plugin<"line">} */
export function seriesMarks(plot) {
  return {
    id: "marks",
    beforeDatasetsDraw(chart) {
      const { ctx, chartArea, scales } = chart;
      ctx.save();
      plot.points.forEach((point, at) => {
        const before = plot.points[at - 1]?.index ?? point.index;
        const marker = markerAt(plot, point);
        if (marker) {
          const from = scales.x.getPixelForValue(before);
          ctx.fillStyle = colour(marker[1]) + FAINT;
          ctx.fillRect(from, chartArea.top, scales.x.getPixelForValue(point.index) - from, chartArea.height);
        }
        if (point.confounds.length > 0) rule(chart, (before + point.index) / 2, "confound", [6, 4]);
        if (at === plot.selected) rule(chart, point.index, "text", [], 1);
      });
      for (const flag of plot.flags) if (flag.fix) rule(chart, flag.point.index, "good");
      ctx.font = "12px system-ui, sans-serif";
      writeFlags(chart, plot.flags);
      ctx.restore();
    },
  };
}
