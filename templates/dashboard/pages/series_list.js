// The service searches, sorts and pages, so that a suite's size makes no difference here.
import { askPage } from "../api.js";
import { add, aside, button, element, entitle, problem, small } from "../dom.js";
import { address, seriesLink } from "../links.js";
import { noNightlies } from "../parts/nightlies.js";
import { sparkline } from "../parts/sparkline.js";
import { ABSENT, formatDay, formatSigned, formatValue } from "../quantities.js";
import { table } from "../table.js";
/** @import { Series, Trend, View } from "../types.js" */

const PAGE = 50;
const TYPING_MS = 150;
const ORDERS = { name: "name", noise: "noise, highest first", change: "change, worst first" };

/** @param {Series} series */
export function roleOf({ counter, band, direction, mute, retired }) {
  if (retired) return "retired";
  if (mute) return `muted${mute.until ? ` until ${formatDay(mute.until)}` : ""}: ${mute.reason}`;
  if (counter) return "a failure counter: any value above zero fails";
  return band ? `${direction} is better` : "evidence only: it decides nothing";
}

/** @param {View} view @param {Trend[]} trends */
function trendTable(view, trends) {
  return table(
    trends,
    [
      ["Series", (one) => [seriesLink(view, one), small(roleOf(one))], "wide"],
      ["Latest nightlies", (one) => sparkline(one.recent, one.unit), "bare"],
      ["Latest", (one) => formatValue(one.recent.at(-1), one.unit), "number"],
      ["Noise", (one) => formatValue(one.usual_pct, "%", 2), "number"],
      ["Change", (one) => (one.change_pct === null ? ABSENT : formatSigned(one.change_pct)), "number"],
    ],
    PAGE,
  );
}

/**
 * @param {View} view
 * @param {{find: string, sort: string}} wanted
 * @returns {Promise<{total: number, rows: HTMLElement}>} The rows fetch more on request.
 */
async function search(view, wanted) {
  const rows = element("div");
  const fetchPage = async (/** @type {number} */ page) => {
    const { body, more } = await askPage(view, "trends", { ...wanted, page, per_page: PAGE });
    const part = trendTable(view, body.series);
    const shown = rows.querySelector("tbody");
    if (shown) shown.append(...part.querySelectorAll("tbody tr"));
    else add(rows, body.total > 0 ? part : aside("No series has all those words in its name."));
    const next = button(`Show more (${formatValue(body.total - page * PAGE)} left)`, () => {
      next.disabled = true;
      fetchPage(page + 1).then(
        () => {
          next.remove();
          rows.querySelectorAll("tbody tr")[page * PAGE]?.querySelector("a")?.focus();
        },
        (error) => next.replaceWith(problem(error)),
      );
    });
    add(rows, more && next);
    return body.total;
  };
  return { total: await fetchPage(1), rows };
}

/** @param {View} view */
export async function showSeriesList(view) {
  entitle(view.main, "Series");
  const field = element("input", {
    type: "search",
    value: view.query.get("find") ?? "",
    placeholder: "words of its name",
  });
  const order = element(
    "select",
    {},
    Object.entries(ORDERS).map(([value, text]) =>
      element("option", { value, selected: value === view.query.get("sort") && "" }, text),
    ),
  );
  const count = element("span", { class: "muted", role: "status" });
  const results = element("section");
  const wanted = () => ({ find: field.value.trim(), sort: order.value });
  let [turn, timer] = [0, 0];
  const update = async () => {
    const mine = ++turn;
    const { total, rows } = await search(view, wanted());
    if (mine !== turn) return total;
    count.textContent = `${formatValue(total)} series`;
    results.replaceChildren(rows);
    return total;
  };
  const follow = () => {
    history.replaceState(null, "", address(view, { page: "series", ...wanted() }));
    clearTimeout(timer);
    timer = setTimeout(() => update().catch((error) => results.replaceChildren(problem(error))), TYPING_MS);
  };
  field.addEventListener("input", follow);
  order.addEventListener("change", follow);
  if ((await update()) === 0 && !wanted().find) return add(view.main, noNightlies(view));
  add(
    view.main,
    element(
      "div",
      { class: "controls" },
      element("label", {}, "Find", field),
      element("label", {}, "Sort by", order),
      count,
    ),
    results,
    aside(
      "Of each series' last 30 values: the noise is the usual change from one to the next, and the change is from " +
        "the median of the first few to that of the last few. Neither is a verdict.",
    ),
  );
}
