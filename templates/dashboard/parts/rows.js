// Tables of compared series, for all three comparisons.
import { aside, folded, joined, small } from "../dom.js";
import { seriesLink } from "../links.js";
import { isFlagged, mark, rank, statusOf } from "../marks.js";
import { formatChange, formatSigned, formatValue } from "../quantities.js";
import { table } from "../table.js";
/** @import { Judgement, Row, View } from "../types.js" */

/** @typedef {{before?: string, after?: string, joint?: boolean, calm?: boolean}} Titles */

/** @type {Record<string, string>} */
const NOTES = {
  missing: "missing from the later nightly",
  new: "no earlier value",
  "cross-kind": "the other kind of scenario is shown, and not judged",
  "stale-head": "the run is not of the PR's last commit",
  "small-pool": "too few other PRs ran",
  "few-nightlies": "too few nightlies",
  "not-corroborated": "its witness did not move with it",
  unchecked: "its witness was not reported",
  confound: "a known change to the harness",
  "harness-changed": "the harness changed too",
  "synchronised-step": "many scenarios stepped at once",
  suspect: "the data is suspect",
  "short-history": "too little usable history, so the bands decide",
  "machine-slow": "most of the suite was slow that night",
  rebound: "the nightly before was the odd one",
  familiar: "the series has been as bad on a few earlier nights",
  "borrowed-noise": "its history is short, so the rest of the suite lent its noise",
  "new-machine": "it ran on a machine that it had not run on before",
  "pre-rose-too": "the earlier commit was about as bad when measured again",
  "timer-tick": "it moved by one tick of the timer",
  "uncertain-night": "a nearby nightly may have brought the step",
  "within-noise": "it differs by no more than noise and machines explain",
  "common-in-suite": "single runs of this suite often have a series that stands out as much",
  "base-moved": "the tracked branch itself got worse after the baseline was measured",
  "not-in-nightlies": "it stood out in one branch run, and the nightlies did not bear that out",
  "no-baseline": "the baseline lacks this series",
  "below-min-change": "less than the least change that the rules set for it",
  accepted: "it was acknowledged or dismissed, and does not block",
  unconfirmed: "no later nightly has confirmed it yet",
  confirmed: "the next nightly confirmed it",
  recovered: "the next nightly was back to normal",
};

/**
 * What a reader should know before quoting the row.
 * @param {Judgement & Partial<Row>} row
 */
export function remarks(row) {
  const { witness, usual_pct, usual_level, new_level, confirmation, pool_size, deeper = [] } = row;
  const words = [...row.notes, ...(confirmation ? [confirmation] : [])];
  const flagged = isFlagged(row.status);
  return [
    ...words.map((word) => (word === "muted" ? `muted: ${row.mute?.reason}` : (NOTES[word] ?? word))),
    isFlagged(row.band) &&
      row.status === "clean" &&
      words.length === 0 &&
      "beyond the bands, but not judged a real change",
    flagged && typeof usual_pct === "number" && !row.in_points && `usual noise ${formatValue(usual_pct, "%", 2)}`,
    flagged &&
      usual_level &&
      typeof new_level === "number" &&
      `a step of ${formatSigned(((new_level - usual_level) / Math.abs(usual_level)) * 100)} from its usual level`,
    witness &&
      (flagged || row.notes.length > 0) &&
      `${witness.metric} ${formatValue(witness.pre)} → ${formatValue(witness.post)}`,
    pool_size !== undefined && `a pool of ${pool_size}`,
    deeper.length > 0 && `moved with it: ${deeper.map((one) => `${one.metric} ${formatChange(one)}`).join(", ")}`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** @param {Row} a @param {Row} b */
export function worstFirst(a, b) {
  return rank(statusOf(a)) - rank(statusOf(b)) || Math.abs(b.delta_pct ?? 0) - Math.abs(a.delta_pct ?? 0);
}

/** @param {Row} row @param {boolean} calm Whether its regression alarms nobody here. */
function statusMark(row, calm) {
  const settled = row.status === "regression" && (calm || row.notes.includes("accepted"));
  return mark(settled ? "no-alarm" : statusOf(row), statusOf(row));
}

/** @param {View} view @param {Row[]} rows @param {Titles} titles */
export function rowTable(
  view,
  rows,
  { before = "Before", after = "After", joint = false, calm = false } = {},
  first = 15,
) {
  return table(
    [...rows].sort(worstFirst),
    [
      ["Series", (row) => [seriesLink(view, row, row.post_commit), small(remarks(row))], "wide"],
      ["Status", (row) => statusMark(row, calm), "bare"],
      [joint ? "Joint change" : "Change", formatChange, "number"],
      [before, (row) => formatValue(row.pre, row.unit), "number"],
      [after, (row) => formatValue(row.post, row.unit), "number"],
    ],
    first,
  );
}

/**
 * Such as "2 regression, 14 clean".
 * @param {string[]} words
 */
export function tally(words) {
  const distinct = [...new Set(words)].sort((a, b) => rank(a) - rank(b));
  return joined(
    distinct.map((word) => {
      const count = formatValue(words.filter((one) => one === word).length);
      return mark(word, `${count} ${word === "no-alarm" ? "regression with no alarm" : word}`);
    }),
    " \u2003",
  );
}

/**
 * What moved or went missing, with the rest folded beneath.
 * @param {View} view
 * @param {Row[]} rows
 * @param {Titles} titles
 */
export function comparison(view, rows, titles) {
  const notable = (/** @type {Row} */ row) =>
    isFlagged(row.status) || row.improved || row.notes.includes("missing") || row.notes.includes("muted");
  const [moved, rest] = [rows.filter(notable), rows.filter((row) => !notable(row))];
  const judged = rows.some((row) => row.status === "clean");
  const others = `${formatValue(rest.length)} ${moved.length > 0 ? "other " : ""}series`;
  return [
    moved.length > 0
      ? rowTable(view, moved, titles)
      : aside(judged ? "No judged series moved." : "No series could be judged."),
    rest.length > 0 && folded(others, () => rowTable(view, rest, titles, 50)),
  ];
}
