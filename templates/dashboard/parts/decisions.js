// What people have decided: what is in force, and the whole record.
import { get } from "../api.js";
import { aside, element, small } from "../dom.js";
import { formatDay, formatTime } from "../quantities.js";
import { table } from "../table.js";
import * as actions from "./actions.js";
import { actionButton } from "./dialog.js";
/** @import { Action } from "./dialog.js" */
/** @import { AuditEntry, Decision, View } from "../types.js" */

const MOST_ENTRIES = 1000;

/** @param {string} subject Such as "rps in v1..v2 of main". */
function rowOf(subject) {
  const [, series, from, to, branch] = /^(.*) in (.*)\.\.(.*) of (\S+)$/.exec(subject) ?? [];
  return actions.acknowledgeRow({ series, from, to, branch });
}

/** @type {Record<string, (decision: Decision) => Action>} By kind, the action that made it. */
const ORIGINS = {
  acknowledge: ({ subject, pr }) =>
    subject === `PR ${pr}` ? actions.acknowledgePull(Number(pr)) : actions.acknowledgeRegression(subject),
  "acknowledge-row": ({ subject }) => rowOf(subject),
  dismiss: ({ subject }) => actions.dismiss(subject),
  "not-mine": ({ pr }) => actions.clear(Number(pr)),
  blame: ({ pr }) => actions.blame(Number(pr)),
  mute: ({ subject }) => actions.mute(subject),
  retire: ({ subject }) => actions.retire(subject),
};

/** @param {View} view @param {"decisions" | "audit"} route */
const fetchLatest = (view, route) => get(`repos/${view.repo.name}/${route}`, { per_page: MOST_ENTRIES });
const cutRemark = () => aside(`The latest ${MOST_ENTRIES}. The API has them all.`);

/** @param {View} view */
export async function decisionTable(view) {
  const { body, more } = await fetchLatest(view, "decisions");
  /** @type {Decision[]} */
  const decisions = body.decisions;
  if (decisions.length === 0) return aside("None.");
  const undo = (/** @type {Decision} */ one) =>
    actionButton(view, "Withdraw", [actions.withdrawal(ORIGINS[one.kind](one), `“${one.kind}” for ${one.subject}`)]);
  return [
    table(decisions, [
      ["When", (one) => formatDay(one.at), "bare"],
      ["Who", (one) => one.who, "bare"],
      ["Decided", (one) => [`${one.kind} ${one.subject}`, one.until && small(`until ${formatDay(one.until)}`)], "wide"],
      ["Why", (one) => one.why, "wide"],
      [view.mayWrite ? "Undo" : "", undo, "bare"],
    ]),
    more && cutRemark(),
  ];
}

/** @param {View} view @returns {Promise<{entries: AuditEntry[], more: boolean}>} */
export async function auditEntries(view) {
  const { body, more } = await fetchLatest(view, "audit");
  return { entries: body.entries, more };
}

/** @param {View} view */
export async function auditTable(view) {
  const { entries, more } = await auditEntries(view);
  if (entries.length === 0) return aside("Nothing has been triaged or retracted.");
  return [
    table(entries, [
      ["When", (one) => element("span", { class: "whole" }, formatTime(one.at)), "bare"],
      ["Who", (one) => one.who, "bare"],
      ["Did", (one) => `${one.action} ${one.subject}`, "wide"],
      ["Why", (one) => one.why, "wide"],
    ]),
    more && cutRemark(),
  ];
}
