// Fetches one series' points and samples. The API's filters are globs and a blank one matches all, so it sends more.
import { askAll, askPage } from "../api.js";
/** @import { Parameters, Sample, Series, SeriesName, View } from "../types.js" */

/** @param {SeriesName} series @returns {SeriesName} Without the other fields of a row. */
export const nameOf = ({ scenario, backend, metric, testbed }) => ({ scenario, backend, metric, testbed });

/** @param {SeriesName} a @param {SeriesName} b */
const differInTestbedAtMost = (a, b) => a.scenario === b.scenario && a.backend === b.backend && a.metric === b.metric;

/** @param {SeriesName} name */
export const isNamed = (name) => (/** @type {SeriesName} */ one) =>
  differInTestbedAtMost(one, name) && one.testbed === name.testbed;

/**
 * @param {View} view
 * @param {SeriesName} name
 * @param {Parameters} which Of its points.
 * @returns {Promise<{series: Series | undefined, others: Series[]}>} The others are the same on other testbeds.
 */
export async function fetchSeries(view, name, which) {
  /** @type {Series[]} */
  const all = await askAll(view, "series", { ...nameOf(name), testbed: null, ...which });
  const others = all.filter((one) => differInTestbedAtMost(one, name) && one.testbed !== name.testbed);
  return { series: all.find(isNamed(name)), others };
}

/** @param {View} view @param {SeriesName} name @param {Parameters} source @returns {Promise<Sample[]>} */
export async function fetchSamples(view, name, source) {
  return (await askPage(view, "samples", { ...nameOf(name), ...source })).body.samples.filter(isNamed(name));
}
