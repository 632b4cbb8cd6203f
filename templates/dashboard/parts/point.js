// One point of a series: its change, what landed, and the samples on both sides.
import { aside, code, element, paragraph } from "../dom.js";
import { isJoint, landedLinks, nightlyLink, pullLink, shortCommit } from "../links.js";
import { mark } from "../marks.js";
import { formatChange, formatValue } from "../quantities.js";
import { distribution } from "./distribution.js";
import { numberedPulls } from "./pulls.js";
import { remarks } from "./rows.js";
import { tableOfSamples } from "./samples.js";
import { fetchSamples } from "./series_data.js";
import { statusAt } from "./series_marks.js";
/** @import { Point, Series, View } from "../types.js" */

/** @param {View} view @param {Series} series @param {Point} point */
function change(view, { unit }, point) {
  const { pre, previous } = point;
  if (!previous) return ", with no earlier value to compare.";
  if (pre === null) {
    const last = [`It was ${formatValue(previous.value, unit)} at `, nightlyLink(view, previous.commit)];
    return [", after a pause that is too long for a verdict. ", last, "."];
  }
  return pre === 0 ? ", after zero." : `, ${formatChange(point)} from ${formatValue(pre, unit)}.`;
}

/** @param {View} view @param {Series} series @param {Point} point */
export async function pointDetails(view, series, point) {
  const { previous } = point;
  const samplesAt = async (/** @type {string} */ commit) =>
    (await fetchSamples(view, series, { commit })).filter((one) => one.role === "nightly");
  const [pulls, after, before] = await Promise.all([
    numberedPulls(view, point.pulls),
    samplesAt(point.commit),
    previous ? samplesAt(previous.commit) : [],
  ]);
  // A counter's value is its highest sample.
  const side = (/** @type {string} */ label, /** @type {typeof after} */ samples, /** @type {number} */ value) => ({
    label,
    values: samples.map((one) => one.value),
    median: series.counter ? null : value,
  });
  const sides = [...(previous ? [side("Before", before, previous.value)] : []), side("After", after, point.value)];
  return [
    element("h2", {}, "Nightly ", nightlyLink(view, point.commit, point.time)),
    paragraph(
      [mark(statusAt(series, point)), " ", element("strong", {}, formatValue(point.value, series.unit))],
      change(view, series, point),
      point.machine && ` It ran on ${point.machine}.`,
      isJoint(point) && [" The change belongs to ", landedLinks(view, point), " together."],
    ),
    aside(remarks(point)),
    point.confounds.map(({ pr, commit, reason }) =>
      paragraph("Known confound ", pr ? pullLink(view, pr) : code(shortCommit(commit ?? "")), reason && `: ${reason}`),
    ),
    previous && element("div", {}, pulls),
    element("h3", {}, "Samples"),
    await distribution(sides, series.unit),
    tableOfSamples([...after, ...before]),
  ];
}
