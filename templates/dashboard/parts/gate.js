// The release gate, with all that the command line prints beside it.
import { ask } from "../api.js";
import { aside, paragraph } from "../dom.js";
import { banner, mark } from "../marks.js";
import { counted } from "../quantities.js";
import { sentences } from "./findings.js";
/** @import { Content } from "../dom.js" */
/** @import { Nightly, Range, View } from "../types.js" */

// How far back the overview's gate, and the range page at first, look.
export const RECENT_NIGHTLIES = 14;

/** @type {Record<string, string>} */
const GATES = {
  ship: "Ship: nothing in this range blocks it",
  wait: "Wait: the evidence is not all in",
  block: "Block: do not ship",
};

/** @param {View} view @returns {Promise<Nightly[]>} Newest first. */
export async function recentNightlies(view) {
  return (await ask(view, "nightlies", { per_page: RECENT_NIGHTLIES })).nightlies;
}

/** @param {Nightly[]} nightlies Newest first. */
export const endsOf = (nightlies) => ({ from: nightlies[nightlies.length - 1].commit, to: nightlies[0].commit });

/** @param {View} view @returns {Promise<string | null>} That of the overview. Null with no nightly. */
export async function recentGate(view) {
  const nightlies = await recentNightlies(view);
  return nightlies.length > 0 ? (await ask(view, "range", { ...endsOf(nightlies), compact: "true" })).gate : null;
}

/**
 * @param {View} view
 * @param {Range} range
 * @param {Content} scope Which range this is.
 * @param {string[]} further What else a release manager should weigh, beyond the range.
 */
export function gateBanner(view, range, scope, further = []) {
  const { gate, reasons, inherited, silent, warnings } = range;
  const remarks = [
    inherited.length > 0 && `${counted(inherited.length, "regression")} from before the range still open.`,
    silent.length > 0 && `${counted(silent.length, "series", "series")} stopped reporting.`,
    ...further,
  ].filter((text) => text !== false);
  const doubted = gate === "ship" && remarks.length + warnings.length > 0;
  return banner(
    doubted ? "watch" : gate,
    doubted ? "Ship, but read this first" : GATES[gate],
    aside(scope),
    sentences(view, reasons, "reasons"),
    remarks.map((text) => paragraph(mark("watch", ""), text)),
    warnings.length > 0 && paragraph(mark("watch", "Caveats")),
    sentences(view, warnings, "caveats"),
  );
}
