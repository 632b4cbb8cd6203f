import { queryString } from "./links.js";
import { storedToken } from "./token.js";
/** @import { Parameters, View } from "./types.js" */

const MOST_RETRIES = 3;

/**
 * Waits and asks again while the service says that it is busy.
 * @param {string} url
 * @param {RequestInit} options
 */
async function fetchWithRetries(url, options) {
  for (let retries = 0; ; ++retries) {
    const reply = await fetch(url, options);
    if (reply.status !== 429 || retries === MOST_RETRIES) return reply;
    await new Promise((resolve) => setTimeout(resolve, 1000 * (Number(reply.headers.get("Retry-After")) || 1)));
  }
}

export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const isNotFound = (error) => error instanceof Refusal && error.status === 404;

/**
 * Addresses are relative, so that the service works under a proxy's prefix.
 * @param {string} path
 * @param {string | null} token
 * @param {RequestInit} options
 * @returns {Promise<{body: any, more: boolean}>} With `more` if a next page exists.
 */
async function call(path, token, options = {}) {
  /** @type {RequestInit} What a token opened must not stay in the browser's cache, where Back would find it. */
  const secret = token ? { headers: { Authorization: `Bearer ${token}` }, cache: "no-store" } : { cache: "no-cache" };
  const reply = await fetchWithRetries(`api/v1/${path}`, { ...options, ...secret }).catch(() => {
    throw new Error("The service did not answer.");
  });
  if (!reply.ok) {
    const problem = await reply.json().catch(() => ({}));
    throw new Refusal(problem.detail ?? `The service answered with status ${reply.status}.`, reply.status);
  }
  return { body: await reply.json(), more: (reply.headers.get("Link") ?? "").includes('rel="next"') };
}

/** @param {string} route @param {Parameters} parameters */
export const get = (route, parameters = {}, token = storedToken()) => call(route + queryString(parameters), token);

/**
 * Changes something in the view's repository.
 * @param {View} view
 * @param {string} method
 * @param {string} route
 * @param {Record<string, string>} fields
 */
export function send(view, method, route, fields) {
  return call(`repos/${view.repo.name}/${route}`, storedToken(), { method, body: JSON.stringify(fields) });
}

/**
 * One page of a question about the view's branch.
 * @param {View} view
 * @param {string} route
 * @param {Parameters} query
 */
export function askPage(view, route, query = {}) {
  return get(`repos/${view.repo.name}/${route}`, { branch: view.branch, ...query });
}

/** @param {View} view @param {string} route @param {Parameters} query */
export async function ask(view, route, query = {}) {
  return (await askPage(view, route, query)).body;
}

/**
 * Every page of a list.
 * @param {View} view
 * @param {"pulls" | "regressions" | "series"} route
 * @param {Parameters} query
 * @returns {Promise<any[]>}
 */
export async function askAll(view, route, query = {}) {
  const items = [];
  for (let page = 1; ; ++page) {
    const { body, more } = await askPage(view, route, { ...query, per_page: 1000, page });
    items.push(...body[route]);
    if (!more) return items;
  }
}
