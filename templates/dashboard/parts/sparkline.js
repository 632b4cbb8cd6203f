import { element, small } from "../dom.js";
import { formatValue } from "../quantities.js";

const [WIDTH, HEIGHT] = [120, 24];
// It spans at least this share of its largest value, so that slight noise does not look like a cliff.
const LEAST_SPAN = 0.1;

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/**
 * With the range that it spans.
 * @param {number[]} values Oldest first.
 * @param {string | null | undefined} unit
 */
export function sparkline(values, unit) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const span = Math.max(high - low, LEAST_SPAN * Math.max(Math.abs(low), Math.abs(high))) || 1;
  const places = values.map((value, at) => [
    values.length > 1 ? (at * WIDTH) / (values.length - 1) : WIDTH,
    HEIGHT * (0.5 - (value - (low + high) / 2) / span),
  ]);
  const [cx, cy] = places[places.length - 1];
  const picture = shape("svg", { class: "sparkline", width: WIDTH, height: HEIGHT, "aria-hidden": "true" });
  picture.append(shape("polyline", { points: places.join(" ") }), shape("circle", { cx, cy, r: 2 }));
  const ends = new Set([low, high].map((value) => formatValue(value, unit)));
  return element("div", { class: "whole" }, picture, small([...ends].join(" to ")));
}
