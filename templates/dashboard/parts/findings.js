// What several pages report alike. Each function gives false when there is nothing to say.
import { aside, code, folded, list, paragraph, section, small } from "../dom.js";
import { nightlyLink, prose, seriesLabel, seriesLink, shortCommit } from "../links.js";
import { mark } from "../marks.js";
import { formatDay, formatSigned, formatValue } from "../quantities.js";
import { table } from "../table.js";
/** @import { Drift, Failure, View, Word } from "../types.js" */

const FIRST_SENTENCES = 3;

/**
 * The first few, with the rest folded.
 * @param {View} view
 * @param {string[]} texts
 * @param {string} what
 */
export function sentences(view, texts, what) {
  const items = texts.map((text) => prose(view, text));
  const rest = items.length > FIRST_SENTENCES + 1 ? items.splice(FIRST_SENTENCES) : [];
  return [items.length > 0 && list(items), rest.length > 0 && folded(`${rest.length} more ${what}`, () => list(rest))];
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
