import { askPage } from "../api.js";
import { aside, code } from "../dom.js";
import { seriesLabel, shortCommit } from "../links.js";
import { formatTime, formatValue } from "../quantities.js";
import { table } from "../table.js";
/** @import { Parameters, Sample, View } from "../types.js" */

const SIGNIFICANT_DIGITS = 6;

/** @param {Sample[]} samples */
export function tableOfSamples(samples) {
  return table(samples, [
    ["Series", seriesLabel, "wide"],
    ["Value", (one) => formatValue(one.value, one.unit, SIGNIFICANT_DIGITS), "number"],
    ["Of", (one) => [`${one.role} `, code(shortCommit(one.commit))]],
    ["Run", (one) => (one.machine ? `${one.run}, on ${one.machine}` : one.run)],
    ["Time", (one) => formatTime(one.time), "bare"],
  ]);
}

/**
 * Fetches the stored values behind a figure.
 * @param {View} view
 * @param {Parameters} query
 */
export async function sampleTable(view, query) {
  const { body, more } = await askPage(view, "samples", query);
  return [
    tableOfSamples(body.samples),
    more && aside(`These are the first ${formatValue(body.samples.length)}. Each series' page has its own.`),
  ];
}
