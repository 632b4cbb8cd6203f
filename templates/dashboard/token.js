// The token, and the name that its holder signs decisions with. They are kept for the whole browser, because each link
// in a comment opens a new tab.

const TOKEN = "nightjar-token";
const NAME = "nightjar-name";

/** @param {string} key @returns {string | null} Null also where the browser forbids storage. */
function stored(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export const storedToken = () => stored(TOKEN);
export const storeToken = (/** @type {string} */ token) => localStorage.setItem(TOKEN, token);
export const storedName = () => stored(NAME);
export const storeName = (/** @type {string} */ name) => localStorage.setItem(NAME, name);

export function forgetToken() {
  localStorage.removeItem(TOKEN);
  localStorage.removeItem(NAME);
}

/**
 * Calls `react` if the token is no longer the one that this page began with: after a change in another tab, or when
 * Back brings the page out of the browser's memory.
 * @param {() => void} react
 */
export function onOtherToken(react) {
  const first = storedToken();
  const check = () => storedToken() !== first && react();
  addEventListener("storage", check);
  addEventListener("pageshow", check);
}
