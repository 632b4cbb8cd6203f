// Says when a page was drawn, and draws it again each minute unless somebody is at work in it.
import { button, element } from "./dom.js";
import { mark } from "./marks.js";
import { formatTime } from "./quantities.js";

const REFRESH_MS = 60_000;

/** @param {() => void} refresh */
export function timeStamp(refresh) {
  const now = new Date().toISOString();
  const time = element("time", { datetime: now }, formatTime(now));
  return element("p", { class: "stamp muted" }, "As of ", time, " ", button("Refresh", refresh));
}

/**
 * Whether a new page would take something from its reader: an open fold, a half-written reason, an undo.
 * @param {HTMLElement} main
 */
function isInUse(main) {
  const focused = document.activeElement;
  const atWork = focused !== main && focused?.closest("main, header form") && !focused.closest("a");
  return Boolean(atWork || document.querySelector("details[open], dialog, .notice") || getSelection()?.toString());
}

/** @param {HTMLElement} main @param {() => Promise<void>} refresh Throws if it has left the old page. */
export function keepFresh(main, refresh) {
  const tick = () => {
    if (document.hidden || isInUse(main)) return;
    refresh().catch((/** @type {Error} */ error) => {
      main.querySelector(".stale")?.remove();
      const warning = mark("watch", "This is out of date.");
      main.querySelector(".context")?.append(element("p", { class: "stale" }, warning, " ", error.message));
    });
  };
  setInterval(tick, REFRESH_MS);
  document.addEventListener("visibilitychange", () => {
    const drawn = Date.parse(main.querySelector("time")?.dateTime ?? "");
    if (Date.now() - drawn > REFRESH_MS) tick();
  });
}
