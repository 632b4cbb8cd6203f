// What a person can decide, in which words, and by which routes. docs/triage.md has the same for comments.
import { aside, element } from "../dom.js";
import { seriesPattern, shortCommit } from "../links.js";
import { actionButton } from "./dialog.js";
import { signInLink } from "./header.js";
/** @import { Action, Call } from "./dialog.js" */
/** @import { Content } from "../dom.js" */
/** @import { Pull, Regression, Run, Series, View } from "../types.js" */

const STILL_BLOCKS = "It stays as it is. The regression blocks until it recovers, or is acknowledged or dismissed.";

/**
 * One that DELETE on the same route withdraws.
 * @param {string} route
 * @param {Omit<Action, "call">} words
 * @param {Record<string, string>} [fields]
 * @returns {Action}
 */
function decision(route, words, fields) {
  return { ...words, call: { method: "POST", route, fields }, undo: { method: "DELETE", route, fields } };
}

/** @param {Action} action @param {string} title @returns {Action} */
export function withdrawal({ undo }, title) {
  return {
    title,
    meaning: "The audit log keeps both the decision and its withdrawal.",
    gate: "It becomes what it would be without that decision, which may be block.",
    call: /** @type {Call} */ (undo),
    done: `Withdrew ${title}.`,
  };
}

export const acknowledgeRegression = (/** @type {string} */ id) =>
  decision(`regressions/${id}/ack`, {
    title: `regression ${id}`,
    meaning: "This says that the cost is intended, and ends its alarms.",
    gate: "This regression no longer blocks, while it stays about this size.",
    done: `Acknowledged regression ${id}.`,
  });

export const dismiss = (/** @type {string} */ id) =>
  decision(`regressions/${id}/dismiss`, {
    title: `regression ${id}`,
    meaning: "This says that it is noise, or comes from the environment, and ends its alarms.",
    gate: "This regression no longer blocks.",
    done: `Dismissed regression ${id}.`,
  });

export const acknowledgePull = (/** @type {number} */ pr) =>
  decision(`pulls/${pr}/ack`, {
    title: `#${pr}`,
    meaning: "This accepts the PR's verdict, for the other PRs that share its regressions too.",
    gate: "This PR and its regressions no longer hold it, while they stay about this size.",
    done: `Acknowledged #${pr}.`,
  });

export const blame = (/** @type {number} */ pr) =>
  decision(`pulls/${pr}/blame`, {
    title: `#${pr}`,
    meaning: `This names #${pr} as the cause of all its regressions. It alarms its author, and clears the others.`,
    gate: STILL_BLOCKS,
    done: `Named #${pr} as the cause.`,
  });

export const clear = (/** @type {number} */ pr) =>
  decision(`pulls/${pr}/not-mine`, {
    title: `#${pr}`,
    meaning: `This rules #${pr} out of all its regressions. The suspects that are left may be alarmed.`,
    gate: STILL_BLOCKS,
    done: `Cleared #${pr}.`,
  });

export const mute = (/** @type {string} */ series) =>
  decision(
    "mutes",
    {
      title: series,
      meaning: "Each series that this name matches is still stored and drawn, but no longer judged.",
      gate: "It ignores them, and their open regressions are withdrawn. A real slowdown there would ship.",
      done: `Muted ${series}.`,
      dated: true,
    },
    { series },
  );

export const retire = (/** @type {string} */ series) =>
  decision(
    "retirements",
    {
      title: series,
      meaning: "This says that each series that this name matches has ended.",
      gate: "It no longer waits for them. Their open regressions still block.",
      done: `Retired ${series}.`,
    },
    { series },
  );

/** @param {{series: string, from: string, to: string, branch: string, fault?: string}} fields */
export const acknowledgeRow = (fields) =>
  decision(
    "range/ack",
    {
      title: fields.series,
      meaning: "This accepts what the series lost from the start of the range to its end.",
      gate: "That loss no longer blocks, while it stays about this size. An open regression within it still does.",
      done: `Acknowledged the loss of ${fields.series}.`,
    },
    fields,
  );

/**
 * By id, so that an undo restores no run that had been retracted before.
 * @param {Run} run
 * @param {boolean} restoring
 * @returns {Action}
 */
function retraction(run, restoring) {
  const title = `run ${run.run || run.time} of ${shortCommit(run.commit)} (${run.samples} samples)`;
  const routes = restoring ? ["restorations", "retractions"] : ["retractions", "restorations"];
  const [call, undo] = routes.map((route) => /** @type {Call} */ ({ method: "POST", route, fields: { id: run.id } }));
  return restoring
    ? {
        title,
        call,
        undo,
        meaning: "It counts again.",
        gate: "It is decided with this run.",
        done: `Restored ${title}.`,
      }
    : {
        title,
        call,
        undo,
        meaning: "This takes the run out of every answer and comment, with any failure that it showed.",
        gate: "It is decided without this run. Its PRs are judged by the next nightly, and wait if there is none.",
        done: `Retracted ${title}.`,
      };
}

/** @param {Content[]} buttons */
const bar = (...buttons) => buttons.some(Boolean) && element("p", { class: "actions" }, ...buttons);

/** @param {View} view */
export const triageHint = (view) => !view.mayWrite && aside(signInLink("Enter a write token"), " to triage here.");

/** @param {View} view @param {Regression} one */
export function regressionActions(view, one) {
  const { id, state, suspects } = one;
  const undoing = (/** @type {Action} */ action, /** @type {string} */ what) =>
    bar(actionButton(view, "Withdraw", [withdrawal(action, `the ${what} of regression ${id}`)]));
  if (state === "acknowledged") return undoing(acknowledgeRegression(id), "acknowledgement");
  if (state === "dismissed") return undoing(dismiss(id), "dismissal");
  return (
    state === "open" &&
    bar(
      actionButton(view, "Acknowledge", [acknowledgeRegression(id)]),
      actionButton(view, "Dismiss", [dismiss(id)]),
      actionButton(view, "Blame", one.own_run ? [] : [...new Set([...suspects, ...one.pulls])].map(blame)),
      actionButton(view, "Clear", one.own_run ? [] : suspects.map(clear)),
      actionButton(view, "Mute", one.rows.map(seriesPattern).map(mute)),
    )
  );
}

/** @param {View} view @param {Pull} pull */
export function pullActions(view, { pr, verdict, acknowledgement, regressions, cleared }) {
  const acceptable = !acknowledgement && ["watch", "regression", "incomplete", "unmapped"].includes(verdict);
  const suspectable = regressions.length > 0 && verdict !== "failure";
  const own = acknowledgement?.pr === pr;
  return bar(
    acceptable && actionButton(view, "Acknowledge", [acknowledgePull(pr)]),
    suspectable && actionButton(view, "Blame", [blame(pr)]),
    suspectable && !cleared && actionButton(view, "Clear", [clear(pr)]),
    own && actionButton(view, "Withdraw", [withdrawal(acknowledgePull(pr), `the acknowledgement of #${pr}`)]),
  );
}

/** @param {View} view @param {Series} series */
export function seriesActions(view, series) {
  const pattern = seriesPattern(series);
  const withdrawn = [
    ...(series.mute ? [withdrawal(mute(pattern), `the mute of ${pattern}`)] : []),
    ...(series.retired ? [withdrawal(retire(pattern), `the retirement of ${pattern}`)] : []),
  ];
  return bar(
    series.band && !series.mute && actionButton(view, "Mute", [mute(pattern)]),
    !series.retired && actionButton(view, "Retire", [retire(pattern)]),
    actionButton(view, "Withdraw", withdrawn),
  );
}

/** @param {View} view @param {Run[]} runs */
export function runActions(view, runs) {
  const those = (/** @type {boolean} */ retracted) =>
    runs.filter((run) => (run.standing === "retracted") === retracted).map((run) => retraction(run, retracted));
  return bar(actionButton(view, "Retract", those(false)), actionButton(view, "Restore", those(true)));
}

/** @param {View} view @param {string} verb @param {Action[]} actions */
export const actionBar = (view, verb, actions) => bar(actionButton(view, verb, actions));
