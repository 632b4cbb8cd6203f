// Numbers and times as people read them. What is absent is a dash, never a zero.
/** @import { Judgement } from "./types.js" */

export const ABSENT = "–";
const NO_BREAK = "\u00a0";

/** @type {Record<string, number>[]} Each from its largest unit down. */
const SCALES = [
  { s: 1e9, ms: 1e6, µs: 1e3, ns: 1 },
  { TB: 1e12, GB: 1e9, MB: 1e6, kB: 1e3, B: 1 },
];

/**
 * Whole numbers in full.
 * @param {number} value
 * @param {number} significant
 */
function digits(value, significant) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size !== 0 && size < 1e-4)) return value.toExponential(significant - 1);
  const options =
    size >= 10 ** (significant - 1) ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: significant };
  return (value + 0).toLocaleString("en-US", options).replace("-", "−");
}

/**
 * In the largest unit of its kind that it fills.
 * @param {number | null | undefined} value
 * @param {string | null} [unit]
 */
export function formatValue(value, unit, significant = 3) {
  if (value === null || value === undefined) return ABSENT;
  if (!unit) return digits(value, significant);
  const base = unit.split("/")[0];
  const scale = SCALES.find((one) => Object.hasOwn(one, base));
  if (!scale || value === 0) return digits(value, significant) + NO_BREAK + unit;
  const size = value * scale[base];
  const [name, step] = Object.entries(scale).find(([, one]) => Math.abs(size) >= one || one === 1) ?? [base, 1];
  return digits(size / step, significant) + NO_BREAK + name + unit.slice(base.length);
}

/**
 * A change too small for the decimals keeps one digit, and is not shown as none.
 * @param {number} delta
 */
export function formatSigned(delta, unit = "%", decimals = 1) {
  const size = Math.abs(delta);
  const sign = ["−", "", "+"][Math.sign(delta) + 1];
  return (
    sign + (size < 0.5 * 10 ** -decimals || size >= 1000 ? digits(size, 1) : size.toFixed(decimals)) + NO_BREAK + unit
  );
}

/** @param {Judgement} row */
export function formatChange({ delta_pct, delta_abs, in_points, decimals }) {
  if (delta_abs === null) return ABSENT;
  if (in_points) return formatSigned(delta_abs, "points", decimals ?? 2);
  return delta_pct === null && delta_abs !== 0 ? "from zero" : formatSigned(delta_pct ?? 0, "%", decimals);
}

/** @param {number | null | undefined} seconds */
export function formatDuration(seconds) {
  if (seconds === null || seconds === undefined) return ABSENT;
  const [unit, size] = Object.entries({ days: 86400, h: 3600, min: 60 }).find(([, one]) => seconds >= 2 * one) ?? [
    "s",
    1,
  ];
  return formatValue(seconds / size, unit);
}

export const formatDay = (/** @type {string} */ time) => time.slice(0, 10);
export const formatClock = (/** @type {string} */ time) => time.slice(11, 16);

/** @param {string | null} time */
export function formatTime(time) {
  return time ? [formatDay(time), formatClock(time), "UTC"].join(NO_BREAK) : ABSENT;
}

/** @param {number} count @param {string} one */
export function counted(count, one, many = `${one}s`) {
  return `${formatValue(count)} ${count === 1 ? one : many}`;
}
