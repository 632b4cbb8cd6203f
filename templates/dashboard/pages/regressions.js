import { ask, askAll, get } from "../api.js";
import { add, aside, entitle, folded, section } from "../dom.js";
import { numberedPulls } from "../parts/pulls.js";
import { regressionCard, regressionList } from "../parts/regressions.js";
import { formatTime } from "../quantities.js";
import { table } from "../table.js";
/** @import { AuditEntry, Regression, View } from "../types.js" */

const MOST_ENTRIES = 1000;
const FIRST_ROWS = 15;

/** @param {View} view */
async function auditLog(view) {
  const { body, more } = await get(`repos/${view.repo.name}/audit`, { per_page: MOST_ENTRIES });
  /** @type {AuditEntry[]} */
  const entries = body.entries;
  if (entries.length === 0) return aside("Nothing has been triaged or retracted.");
  return [
    table(entries, [
      ["When", (one) => formatTime(one.at), "bare"],
      ["Who", (one) => one.who, "bare"],
      ["Did", (one) => `${one.action} ${one.subject}`, "wide"],
      ["Why", (one) => one.why, "wide"],
    ]),
    more && aside(`The latest ${MOST_ENTRIES}. The API has them all.`),
  ];
}

/** @param {View} view @param {string} id */
async function showRegression(view, id) {
  entitle(view.main, `Regression ${id}`);
  /** @type {Regression} */
  const one = await ask(view, `regressions/${encodeURIComponent(id)}`);
  add(
    view.main,
    regressionCard(view, one, FIRST_ROWS),
    one.pulls.length > 0 && section("What landed", await numberedPulls(view, one.pulls)),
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
    section(`Open (${open.length})`, listed(open)),
    folded(`Acknowledged (${acknowledged.length})`, () => listed(acknowledged)),
    folded(`Dismissed (${dismissed.length})`, () => listed(dismissed)),
    folded(`Recovered (${recovered.length})`, () => listed(recovered)),
    section("Audit log", await auditLog(view)),
  );
}
