import { code, element, joined, span } from "./dom.js";
import { counted, formatDay } from "./quantities.js";
/** @import { Content } from "./dom.js" */
/** @import { Landed, Parameters, SeriesName, View } from "./types.js" */

/**
 * Leaves out what is absent or empty.
 * @param {Parameters} parameters
 */
export function queryString(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text.replaceAll("%2F", "/")}`;
}

/** @param {View} view @param {Parameters} parameters */
export function address(view, parameters = {}) {
  return queryString({ repo: view.repo.name, branch: view.branch, ...parameters });
}

/** @param {View} view @param {Parameters} parameters @param {...Content} children */
export function pageLink(view, parameters, ...children) {
  return element("a", { href: address(view, parameters) }, ...children);
}

/**
 * A form that leads to a page.
 * @param {View} view
 * @param {string} page
 * @param {...Content} fields
 */
export function pageForm(view, page, ...fields) {
  const fixed = Object.entries({ repo: view.repo.name, branch: view.branch, page });
  return element(
    "form",
    {},
    fixed.map(([name, value]) => element("input", { type: "hidden", name, value })),
    ...fields,
  );
}

/** @param {View} view @param {string} path @param {...Content} children */
export function forgeLink(view, path, ...children) {
  return element("a", { href: `${view.repo.url}/${path}` }, ...children);
}

export const shortCommit = (/** @type {string} */ commit) => commit.slice(0, 8);

/** @param {View} view @param {number} pr */
export function pullLink(view, pr) {
  return element("a", { href: address(view, { page: "pull", pr }), class: "whole" }, `#${pr}`);
}

const MOST_PULLS = 8;

/**
 * @param {View} view
 * @param {number[]} pulls
 * @param {number[]} foremost A list that must be cut keeps these first.
 */
export function pullLinks(view, pulls, foremost = []) {
  const all = new Set(pulls);
  const kept = new Set([...new Set([...foremost.filter((pr) => all.has(pr)), ...pulls])].slice(0, MOST_PULLS));
  const rest = pulls.length > MOST_PULLS && ` and ${pulls.length - MOST_PULLS} more`;
  return span(joined(pulls.filter((pr) => kept.has(pr)).map((pr) => pullLink(view, pr))), rest);
}

/**
 * Whether several changes share one delta.
 * @param {Landed} landed
 */
export const isJoint = (landed) => landed.pulls.length + landed.other_commits > 1;

/**
 * Everything that shares a delta.
 * @param {View} view
 * @param {Landed} landed
 * @param {number[]} foremost
 */
export function landedLinks(view, { pulls, other_commits }, foremost = []) {
  if (pulls.length === 0) return other_commits > 0 ? `${counted(other_commits, "commit")} of no PR` : "";
  return span(pullLinks(view, pulls, foremost), other_commits > 0 && ` and ${counted(other_commits, "other commit")}`);
}

/** @param {View} view @param {string} commit @param {string | null} [time] */
export function nightlyLink(view, commit, time) {
  return element(
    "a",
    { href: address(view, { page: "nightly", commit }), class: "whole" },
    time && `${formatDay(time)} `,
    code(shortCommit(commit)),
  );
}

/** @param {string} bound One end of a range. */
export const boundLabel = (bound) => code(/^[0-9a-f]{40,}$/.test(bound) ? shortCommit(bound) : bound);

/** @param {SeriesName} series */
export function scenarioLabel({ scenario, backend, testbed }) {
  return `${scenario}${backend && `[${backend}]`}${testbed && `@${testbed}`}`;
}

export const seriesLabel = (/** @type {SeriesName} */ series) => `${scenarioLabel(series)} · ${series.metric}`;
/** As comments print it, and as decisions name it. */
export const seriesPattern = (/** @type {SeriesName} */ series) => `${scenarioLabel(series)} ${series.metric}`;

/** @param {SeriesName} series @param {string | null} [commit] The point to select. */
export function seriesPage({ scenario, backend, metric, testbed }, commit) {
  return { page: "series", scenario, backend, metric, testbed, commit };
}

/** @param {View} view @param {SeriesName} series @param {string | null} [commit] The point to select. */
export function seriesLink(view, series, commit) {
  return pageLink(view, { ...seriesPage(series, commit), ...view.bounds }, seriesLabel(series));
}

/**
 * A sentence of the API's, with its `code` set as code and its #numbers linked.
 * @param {View} view
 * @param {string} text
 */
export function prose(view, text) {
  const pieces = [...text.matchAll(/(`+)(.+?)\1(?!`)|(?<=^|[\s(])#\d+\b|[^`#]+|./gs)].map(([whole, , quoted]) => {
    const pr = /^#(\d+)$/.exec(quoted ?? whole);
    if (pr) return pullLink(view, Number(pr[1]));
    return quoted ? code(quoted.trim()) : whole;
  });
  return span(pieces);
}
