// What several pages report alike. Each function gives false when there is nothing to say.
import { aside, code, folded, list, paragraph, section, small } from "../dom.js";
import { nightlyLink, prose, seriesLabel, seriesLink, shortCommit } from "../links.js";
import { banner, mark } from "../marks.js";
import { counted, formatDay, formatSigned, formatValue } from "../quantities.js";
import { table } from "../table.js";
/** @import { Content } from "../dom.js" */
/** @import { Drift, Failure, Range, View, Word } from "../types.js" */

const FIRST_SENTENCES = 3;

/** @type {Record<string, string>} */
const GATES = {
  ship: "Ship: nothing stands in the way",
  wait: "Wait: the evidence is not all in",
  block: "Block: do not ship",
};

/**
 * The first few, with the rest folded.
 * @param {View} view
 * @param {string[]} texts
 * @param {string} what
 */
function sentences(view, texts, what) {
  const items = texts.map((text) => prose(view, text));
  const rest = items.length > FIRST_SENTENCES + 1 ? items.splice(FIRST_SENTENCES) : [];
  return [items.length > 0 && list(items), rest.length > 0 && folded(`${rest.length} more ${what}`, () => list(rest))];
}

/** @param {View} view @param {Range} range @param {Content} scope Which range this is. */
export function gateBanner(view, range, scope) {
  const { gate, reasons, inherited, silent } = range;
  const remark = (/** @type {string} */ text) => paragraph(mark("watch", text));
  return banner(
    gate,
    GATES[gate],
    aside(scope),
    sentences(view, reasons, "reasons"),
    inherited.length > 0 && remark(`${counted(inherited.length, "regression")} from before the range still open.`),
    silent.length > 0 && remark(`${counted(silent.length, "series", "series")} stopped reporting.`),
  );
}

/** @param {{failures: Failure[], counters_reported: boolean}} report */
export function counterRemark({ failures, counters_reported }) {
  return (
    failures.length === 0 &&
    (counters_reported ? "Every reported failure counter is zero." : "Failure counters were not reported.")
  );
}

/** @param {View} view @param {Failure[]} failures */
export function failureSection(view, failures) {
  const counter = (/** @type {Failure} */ one) => {
    const series = { ...one, metric: one.counter };
    return [
      one.in_own_run ? seriesLabel(series) : seriesLink(view, series, one.commit),
      one.preexisting && small("it was already non-zero before"),
      one.zero_at && small("still zero with this PR in ", nightlyLink(view, one.zero_at)),
    ];
  };
  return (
    failures.length > 0 &&
    section(
      "Failure counters",
      table(failures, [
        ["Counter", counter, "wide"],
        ["Value", (one) => mark("failure", formatValue(one.value)), "number"],
        [
          "In",
          (one) => (one.in_own_run ? ["branch run ", code(shortCommit(one.commit))] : nightlyLink(view, one.commit)),
        ],
      ]),
    )
  );
}

/** @param {string} verb @param {Word | null} word */
export function wordOf(verb, word) {
  return word && paragraph(`${verb} by ${word.who}`, word.at && ` on ${formatDay(word.at)}`, `: “${word.why}”`);
}

/** @param {View} view @param {Range["silent"]} silent */
export function silentSection(view, silent) {
  return (
    silent.length > 0 &&
    section(
      "Silent series",
      table(silent, [
        ["Series", (one) => seriesLink(view, one, one.last_commit), "wide"],
        ["Last reported", (one) => nightlyLink(view, one.last_commit)],
      ]),
    )
  );
}

/** @param {View} view @param {Drift[]} drifts */
export function driftSection(view, drifts) {
  return (
    drifts.length > 0 &&
    section(
      "Slow drifts",
      aside("No single night stands out, so no PR is named."),
      table(drifts, [
        ["Series", (one) => seriesLink(view, one, one.last_commit), "wide"],
        ["Change", (one) => formatSigned(one.delta_pct), "number"],
        ["From", (one) => formatValue(one.from, one.unit), "number"],
        ["To", (one) => formatValue(one.to, one.unit), "number"],
        ["Nightlies", (one) => formatValue(one.nightlies), "number"],
      ]),
    )
  );
}

/** @param {View} view @param {string[]} warnings */
export function caveatSection(view, warnings) {
  return warnings.length > 0 && section("Caveats", sentences(view, warnings, "caveats"));
}
