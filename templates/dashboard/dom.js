// Every element is made here. A string becomes a text node, so nothing from a reply is ever parsed as markup.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Content */

/**
 * Appends what is there, and skips what is not.
 * @param {Element} parent
 * @param {...Content} children
 */
export function add(parent, ...children) {
  for (const child of children) {
    if (Array.isArray(child)) child.forEach((one) => add(parent, one));
    else if (child) parent.append(child);
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | false | undefined>} attributes
 * @param {...Content} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") made.setAttribute(name, value);
  }
  add(made, ...children);
  return made;
}

export const paragraph = (/** @type {Content[]} */ ...children) => element("p", {}, ...children);
export const aside = (/** @type {Content[]} */ ...children) => element("p", { class: "muted" }, ...children);
export const span = (/** @type {Content[]} */ ...children) => element("span", {}, ...children);
export const small = (/** @type {Content[]} */ ...children) => element("small", {}, ...children);
export const code = (/** @type {string} */ text) => element("code", {}, text);
export const list = (/** @type {Content[]} */ items) =>
  element(
    "ul",
    {},
    items.map((one) => element("li", {}, one)),
  );

/** @param {string} title @param {...Content} children */
export function section(title, ...children) {
  return element("section", {}, element("h2", {}, title), ...children);
}

/** @param {string} text @param {() => void} onClick */
export function button(text, onClick) {
  const made = element("button", { type: "button" }, text);
  made.addEventListener("click", onClick);
  return made;
}

/** @param {Leaf[]} items @param {string} separator */
export function joined(items, separator = ", ") {
  return span(items.filter(Boolean).map((item, at) => [at > 0 && separator, item]));
}

/**
 * Sets the page's heading and the tab's title.
 * @param {HTMLElement} main
 * @param {string} title
 */
export function entitle(main, title) {
  document.title = `${title} · Nightjar`;
  add(main, element("h1", {}, title));
}

/** @param {unknown} error */
export function problem(error, title = "This could not be shown") {
  const text = error instanceof Error ? error.message : String(error);
  return element(
    "section",
    { class: "banner bad", role: "alert" },
    element("h2", {}, title),
    paragraph(text.charAt(0).toUpperCase() + text.slice(1)),
  );
}

/**
 * Folded depth, which is made, and fetched, only when first opened.
 * @param {string} title
 * @param {() => Content | Promise<Content>} make
 */
export function folded(title, make) {
  const details = element("details", {}, element("summary", {}, title));
  const fill = async () => add(details, await Promise.resolve().then(make).catch(problem));
  details.addEventListener("toggle", fill, { once: true });
  return details;
}
