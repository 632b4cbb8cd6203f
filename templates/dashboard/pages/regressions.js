import { ask, askAll } from "../api.js";
import { add, aside, entitle, folded, problem, section } from "../dom.js";
import { triageHint } from "../parts/actions.js";
import { auditTable, decisionTable } from "../parts/decisions.js";
import { recentNightlies } from "../parts/gate.js";
import { firstSteps } from "../parts/nightlies.js";
import { numberedPulls } from "../parts/pulls.js";
import { regressionCard, regressionList } from "../parts/regressions.js";
/** @import { Regression, View } from "../types.js" */

const FIRST_ROWS = 15;

/** @param {View} view @param {string} id */
async function showRegression(view, id) {
  entitle(view.main, `Regression ${id}`);
  /** @type {Regression} */
  const one = await ask(view, `regressions/${encodeURIComponent(id)}`);
  add(
    view.main,
    section("What happened", await regressionCard(view, one, { rows: FIRST_ROWS, chart: "full" }), triageHint(view)),
    one.pulls.length > 0 && section("What landed", await numberedPulls(view, one.pulls).catch(problem)),
  );
}

/** @param {View} view */
export async function showRegressions(view) {
  const id = view.query.get("id");
  if (id) return showRegression(view, id);
  entitle(view.main, "Regressions");
  /** @type {Regression[]} */
  const all = await askAll(view, "regressions");
  const [open, acknowledged, dismissed, recovered] = ["open", "acknowledged", "dismissed", "recovered"].map((state) =>
    all.filter((one) => one.state === state),
  );
  const listed = (/** @type {Regression[]} */ some) => (some.length > 0 ? regressionList(view, some) : aside("None."));
  add(
    view.main,
    all.length === 0 && firstSteps(view, (await recentNightlies(view)).length),
    section(`Open (${open.length})`, await listed(open), open.length > 0 && triageHint(view)),
    folded(`Acknowledged (${acknowledged.length})`, () => listed(acknowledged)),
    folded(`Dismissed (${dismissed.length})`, () => listed(dismissed)),
    folded(`Recovered (${recovered.length})`, () => listed(recovered)),
    section("Decisions in force", await decisionTable(view).catch(problem)),
    section("Audit log", await auditTable(view).catch(problem)),
  );
}
