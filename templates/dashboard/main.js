// Finds out what may be read, then draws the page that the address names. Every link is an ordinary one.
import { get } from "./api.js";
import { releaseCharts } from "./charts.js";
import { add, element, problem } from "./dom.js";
import { keepFresh, timeStamp } from "./freshness.js";
import { showNightlies } from "./pages/nightlies.js";
import { showNightly } from "./pages/nightly.js";
import { showOverview } from "./pages/overview.js";
import { showPull } from "./pages/pull.js";
import { showRange } from "./pages/range.js";
import { showRegressions } from "./pages/regressions.js";
import { showSeries } from "./pages/series.js";
import { showSeriesList } from "./pages/series_list.js";
import { showSignIn } from "./pages/sign_in.js";
import { showStatus } from "./pages/status.js";
import { branchChooser, brand, navigation } from "./parts/header.js";
import { troubleRemark } from "./parts/health.js";
import { onOtherToken } from "./token.js";
/** @import { Content } from "./dom.js" */
/** @import { Access, Repo, View } from "./types.js" */

/** @type {Map<string, (view: View) => void | Promise<void>>} */
const PAGES = new Map(
  Object.entries({
    overview: showOverview,
    nightlies: showNightlies,
    nightly: showNightly,
    pull: showPull,
    range: showRange,
    regressions: showRegressions,
    series: (/** @type {View} */ view) => (view.query.has("metric") ? showSeries(view) : showSeriesList(view)),
    status: showStatus,
  }),
);

const [header, main] = ["header", "main"].map((id) => /** @type {HTMLElement} */ (document.getElementById(id)));

/** @param {HTMLElement} page What it is drawn into. */
async function fill(page) {
  const query = new URLSearchParams(location.search);
  const kind = query.get("page") ?? "overview";
  /** @type {Access} */
  const access = (await get("access")).body;
  const wanted = query.get("repo") ?? access.repos[0] ?? "";
  const name = access.repos.find((one) => one.toLowerCase() === wanted.toLowerCase());
  if (!name && access.reads_all) throw new Error(`This service does not watch “${wanted}”.`);
  if (!name || kind === "sign-in" || query.has("sign-in")) {
    header.replaceChildren(brand());
    return showSignIn(page, query);
  }

  /** @type {Repo[]} */
  const repos = (await get("repos")).body.repos;
  const repo = repos.find((one) => one.name === name) ?? repos[0];
  const branch = query.get("branch") ?? repo.branches[0];
  const view = { main: page, query, access, repos, repo, branch, mayWrite: access.writes.includes(name), redraw };
  try {
    const showPage = PAGES.get(kind);
    if (!showPage) throw new Error(`There is no page called “${kind}”.`);
    await showPage(view);
  } finally {
    // Last, since a PR's page may have gone to that PR's branch.
    header.replaceChildren(brand());
    add(header, navigation(view, kind));
    const trouble = kind !== "status" && troubleRemark(view);
    page.prepend(
      element(
        "div",
        { class: "context" },
        branchChooser(view),
        timeStamp(() => redraw()),
        trouble,
      ),
    );
  }
}

let latestTurn = 0;

/**
 * Draws the page out of sight, and then puts it in the place of the old one.
 * @param {Content} [notice] Goes above it.
 * @param {boolean} keepOld Whether to throw, and leave the old page, if that fails.
 */
async function redraw(notice, keepOld = false) {
  const turn = ++latestTurn;
  const page = element("div", { class: "page" });
  await fill(page).catch((error) => {
    if (!keepOld) return add(page, problem(error));
    releaseCharts(page);
    throw error;
  });
  releaseCharts(turn === latestTurn ? main : page);
  if (turn !== latestTurn) return;
  main.replaceChildren();
  add(main, notice, page);
  main.setAttribute("aria-busy", "false");
  main.querySelector("[autofocus]")?.closest("input")?.focus();
}

onOtherToken(() => {
  document.body.replaceChildren();
  location.reload();
});
add(header, brand());
redraw();
keepFresh(main, () => redraw(undefined, true));
