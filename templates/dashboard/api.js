import { queryString } from "./links.js";
import { storedToken } from "./token.js";
/** @import { Parameters, View } from "./types.js" */

const MOST_RETRIES = 3;

/**
 * Waits and asks again while the service says that it is busy.
 * @param {string} url
 * @param {Record<string, string>} headers
 */
async function fetchWithRetries(url, headers) {
  for (let retries = 0; ; ++retries) {
    const reply = await fetch(url, { headers });
    if (reply.status !== 429 || retries === MOST_RETRIES) return reply;
    await new Promise((resolve) => setTimeout(resolve, 1000 * (Number(reply.headers.get("Retry-After")) || 1)));
  }
}

/**
 * Addresses are relative, so that the service works under a proxy's prefix.
 * @param {string} route
 * @param {Parameters} parameters
 * @returns {Promise<{body: any, more: boolean}>} With `more` if a next page exists.
 */
export async function get(route, parameters = {}, token = storedToken()) {
  /** @type {Record<string, string>} */
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const reply = await fetchWithRetries(`api/v1/${route}${queryString(parameters)}`, headers).catch(() => {
    throw new Error("The service did not answer. Reload to try again.");
  });
  if (!reply.ok) {
    const problem = await reply.json().catch(() => ({}));
    throw new Error(problem.detail ?? `The service answered with status ${reply.status}.`);
  }
  return { body: await reply.json(), more: (reply.headers.get("Link") ?? "").includes('rel="next"') };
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
