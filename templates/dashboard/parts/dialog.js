// Asks who makes a change and why, sends it, and then says what it did to the gate, with an undo.
import { Refusal, send } from "../api.js";
import { add, button, element, paragraph } from "../dom.js";
import { mark } from "../marks.js";
import { storedName, storeName } from "../token.js";
import { recentGate } from "./gate.js";
/** @import { View } from "../types.js" */

/** @typedef {{method: "POST" | "DELETE", route: string, fields?: Record<string, string>}} Call */
/**
 * A change that a person can make. `done` and `undone` are sentences for afterwards.
 * @typedef {{title: string, meaning: string, gate: string, call: Call, done: string, undo?: Call, undone?: string,
 *   dated?: boolean}} Action
 */

/**
 * @param {View} view
 * @param {Action} action
 * @param {Record<string, string>} signed Who, why, and until when.
 */
async function carryOut(view, action, signed) {
  const before = await recentGate(view).catch(() => null);
  await send(view, action.call.method, action.call.route, { ...action.call.fields, ...signed });
  const after = await recentGate(view).catch(() => null);
  const notice = element(
    "section",
    { class: "notice", role: "status", tabindex: "-1" },
    paragraph(
      action.done,
      after && [" The gate on the overview ", before === after ? "still says " : "now says ", mark(after), "."],
    ),
  );
  const { undo, undone = "Undone." } = action;
  if (undo) {
    const undoing = button("Undo", () => {
      undoing.disabled = true;
      const why = { who: signed.who, why: "undone at once" };
      carryOut(view, { ...action, call: undo, done: undone, undo: undefined }, why).catch((error) => {
        add(notice, element("p", { role: "alert" }, error.message));
        undoing.disabled = false;
      });
    });
    add(notice, undoing);
  }
  await view.redraw(notice);
  document.querySelector("dialog")?.close();
  notice.focus();
}

/** @param {string} text @param {HTMLElement} control */
const field = (text, control) => element("label", {}, text, control);

/** @param {Action[]} actions @param {HTMLSelectElement} choice */
function explanation(actions, choice) {
  const box = element("div");
  const explain = () => {
    const { meaning, gate } = actions[Math.max(0, choice.selectedIndex)];
    box.replaceChildren(paragraph(meaning), paragraph(element("strong", {}, "The gate: "), gate));
  };
  choice.addEventListener("change", explain);
  explain();
  return box;
}

/** @param {View} view @param {string} verb @param {Action[]} actions The reader picks one. */
function openDialog(view, verb, actions) {
  const options = actions.map((one) => element("option", {}, one.title));
  const choice = element("select", { "aria-label": "What it is about" }, options);
  const who = element("input", { name: "who", required: "", value: storedName() ?? "", autocomplete: "name" });
  const why = element("input", { name: "why", required: "", autocomplete: "off" });
  const until = element("input", { name: "until", type: "date" });
  const refusal = element("p", { role: "alert", class: "refusal" });
  const confirm = element("button", { class: "primary" }, verb);
  const form = element(
    "form",
    {},
    element("h2", { id: "dialog-title" }, actions.length === 1 ? `${verb} ${actions[0].title}` : verb),
    actions.length > 1 && choice,
    explanation(actions, choice),
    [field("Reason", why), actions[0].dated && field("Until (optional)", until), field("Your name", who)],
    refusal,
    paragraph(
      confirm,
      " ",
      button("Cancel", () => dialog.close()),
    ),
  );
  const dialog = element("dialog", { "aria-labelledby": "dialog-title" }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    storeName(who.value);
    const signed = { who: who.value, why: why.value, ...(until.value && { until: until.value }) };
    await carryOut(view, actions[Math.max(0, choice.selectedIndex)], signed).catch((error) => {
      refusal.textContent = error instanceof Refusal ? `Nothing was changed: ${error.message}` : error.message;
      confirm.disabled = false;
    });
  });
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  if (actions.length === 1) why.focus();
}

/**
 * False for a reader who may not write, and where there is nothing to do it to.
 * @param {View} view
 * @param {string} verb
 * @param {Action[]} actions
 */
export function actionButton(view, verb, actions) {
  return view.mayWrite && actions.length > 0 && button(verb, () => openDialog(view, verb, actions));
}
