// Each verdict, status, gate and state has a shape and a word as well as a colour.
import { element } from "./dom.js";
/** @import { Content } from "./dom.js" */
/** @import { Judgement } from "./types.js" */

/** @type {Record<string, [shape: string, tone: string]>} Worst first. */
const MARKS = {
  failure: ["✖", "bad"],
  block: ["✖", "bad"],
  failing: ["✖", "bad"],
  regression: ["◆", "bad"],
  open: ["◆", "bad"],
  watch: ["▲", "warn"],
  incomplete: ["◐", "warn"],
  wait: ["◐", "warn"],
  acknowledged: ["■", "warn"],
  "no-alarm": ["◇", "plain"],
  dismissed: ["□", "plain"],
  unmapped: ["?", "plain"],
  pending: ["○", "plain"],
  better: ["★", "good"],
  clean: ["✓", "good"],
  ship: ["✓", "good"],
  stalled: ["◐", "warn"],
  loading: ["◐", "warn"],
  healthy: ["✓", "good"],
  recovered: ["✓", "good"],
  "no-data": ["–", "plain"],
  info: ["·", "plain"],
};
const RANKS = Object.keys(MARKS);

/** @type {Record<string, string>} Of a nightly. A PR's is that of its comment. */
export const HEADLINES = {
  clean: "No performance regression",
  incomplete: "Not a pass: the evidence is incomplete",
  watch: "Watch: a change for the worse",
  regression: "Performance regression",
  failure: "A failure counter is non-zero",
};

/**
 * For sorting, worst first.
 * @param {string} word
 */
export const rank = (word) => RANKS.indexOf(word);

/** @param {Judgement} row */
export const statusOf = (row) => (row.improved ? "better" : row.status);

/** @param {string} word */
export const isFlagged = (word) => ["watch", "regression", "failure"].includes(word);

export const shapeOf = (/** @type {string} */ word) => MARKS[word][0];

/** @param {string} word */
export function mark(word, text = word) {
  const [shape, tone] = MARKS[word] ?? MARKS.info;
  return element("span", { class: `mark ${tone}` }, element("span", { "aria-hidden": "true" }, `${shape} `), text);
}

/**
 * A page's answer, at its top.
 * @param {string} word
 * @param {string} headline
 * @param {...Content} children
 */
export function banner(word, headline, ...children) {
  const [shape, tone] = MARKS[word] ?? MARKS.info;
  return element(
    "section",
    { class: `banner ${tone}` },
    element("h2", {}, element("span", { "aria-hidden": "true" }, `${shape} `), headline),
    ...children,
  );
}
