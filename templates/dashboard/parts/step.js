// The picture of one finding: the step in its series' nightlies, or a branch run beside its baseline.
import { chartFrame, drawChart } from "../charts.js";
import { element } from "../dom.js";
import { address, pullLinks, seriesLabel, seriesLink, seriesPage } from "../links.js";
import { mark } from "../marks.js";
import { distribution } from "./distribution.js";
import { worstFirst } from "./rows.js";
import { seriesChart, seriesLegend } from "./series_chart.js";
import { fetchSamples, fetchSeries } from "./series_data.js";
/** @import { Plot } from "./series_chart.js" */
/** @import { Regression, Row, View } from "../types.js" */

const POINTS = 40;
const MOST_POINTS = 200;
const POINTS_PAST_FIX = 5;
const MOST_NAMED = 3;

/** @typedef {Pick<Regression, "suspects" | "fixed_by" | "recovered_commit">} Cast Whom a step's chart names. */

/** @param {string} one @param {string} many @param {number[]} pulls */
function caption(one, many, pulls) {
  if (pulls.length > MOST_NAMED) return `${pulls.length} ${many}`;
  return pulls.length === 0 ? "" : `${pulls.length === 1 ? one : many} ${pulls.map((pr) => `#${pr}`).join(", ")}`;
}

/** @param {View} view @param {Cast | null} cast @param {boolean} fixShown */
function castLegend(view, cast, fixShown) {
  const fixers = cast && cast.fixed_by.length > 0 && [" by ", pullLinks(view, cast.fixed_by)];
  return [
    cast && cast.suspects.length > 0 && ["Suspected in the window: ", pullLinks(view, cast.suspects)],
    cast?.recovered_commit && [mark("recovered", "fixed"), fixers, fixShown ? ", at the green line" : ", later on"],
  ];
}

/**
 * The points around a step, and on past its fix if that is in reach.
 * @param {View} view
 * @param {Row} row
 * @param {string | null} [fix]
 */
async function fetchStep(view, row, fix) {
  const { series } = await fetchSeries(view, row, { around: row.post_commit, last: fix ? MOST_POINTS : POINTS });
  const points = series?.points ?? [];
  const [post, end] = [row.post_commit, fix].map((commit) => points.findIndex((one) => one.commit === commit));
  const [first, last] = [post - POINTS / 2, Math.max(post + POINTS / 2, end + POINTS_PAST_FIX)];
  return { series, points: fix ? points.slice(Math.max(0, first), last) : points };
}

/**
 * @param {View} view
 * @param {Row} row It has a post.
 * @param {Cast | null} cast
 * @param {{small?: boolean, calm?: boolean}} looks
 */
export async function stepFigure(view, row, cast, { small = false, calm = false } = {}) {
  const { series, points } = await fetchStep(view, row, cast?.recovered_commit);
  if (!series || points.length === 0) return false;
  const [post, fix] = [row.post_commit, cast?.recovered_commit].map((at) => points.find((one) => one.commit === at));
  const suspects = cast && (caption("suspect", "suspects", cast.suspects) || "no PR suspected");
  /** @type {Plot} */
  const plot = { series, points, selected: -1, withBands: false, others: [], small, calm, flags: [] };
  if (post) plot.flags.push({ point: post, text: suspects ?? caption("with", "PRs", post.pulls), fix: false });
  if (fix) plot.flags.push({ point: fix, text: caption("fix", "fixes", cast?.fixed_by ?? []) || "back", fix: true });
  const frame = chartFrame(`${seriesLabel(row)} around the step`, small ? "small" : "medium");
  const open = (/** @type {number} */ at) => location.assign(address(view, seriesPage(row, points[at].commit)));
  await drawChart(frame, () => seriesChart(plot, open));
  if (small) return element("figure", { title: seriesLabel(row) }, frame);
  const legend = seriesLegend(plot, castLegend(view, cast, Boolean(fix)));
  return element("figure", {}, element("figcaption", {}, seriesLink(view, row, row.post_commit)), frame, legend);
}

/** @param {View} view @param {number} pr @param {Row} row Of that PR's branch run. */
export async function branchRunFigure(view, pr, row) {
  const samples = await fetchSamples(view, row, { pr });
  const values = (/** @type {string[]} */ ...roles) =>
    samples.filter((one) => roles.includes(one.role)).map((one) => one.value);
  const sides = [
    { label: "Baseline", values: values("pool", "nightly", "merge-base"), median: row.pre },
    { label: `#${pr}`, values: values("head"), median: row.post },
  ];
  return element("div", {}, await distribution(sides, row.unit));
}

/** @param {View} view @param {Regression} one @param {{small?: boolean, calm?: boolean}} looks */
export function regressionFigure(view, one, looks) {
  // The row that heads the table beneath, which is all that names a small chart.
  const [row] = [...one.rows].sort(worstFirst);
  return one.own_run ? branchRunFigure(view, one.pulls[0], row) : stepFigure(view, row, one, looks);
}
