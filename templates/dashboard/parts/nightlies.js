import { aside, code, element, paragraph, section } from "../dom.js";
import { landedLinks, nightlyLink } from "../links.js";
import { mark } from "../marks.js";
import { formatValue } from "../quantities.js";
import { table } from "../table.js";
/** @import { Nightly, View } from "../types.js" */

/** @param {View} view @param {Nightly[]} nightlies */
export function nightlyTable(view, nightlies) {
  return table(
    nightlies,
    [
      ["Nightly", (one) => nightlyLink(view, one.commit, one.time), "bare"],
      [
        "Verdict",
        (one) => (one.previous_commit || one.failures.length > 0 ? mark(one.verdict) : mark("no-data", "the first")),
        "bare",
      ],
      ["Series judged", (one) => formatValue(one.judged), "number"],
      ["Landed", (one) => landedLinks(view, one), "wide"],
    ],
    nightlies.length,
  );
}

/** @param {string} word As a shell takes it. */
const quoted = (word) => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {View} view @param {string} which The commit to measure. */
function uploadSteps(view, which) {
  const url = new URL(".", location.href).href.replace(/\/$/, "");
  const command = [
    `nightjar upload --url ${quoted(url)} --repo ${quoted(view.repo.name)}`,
    `--branch ${quoted(view.branch)} --commit "$(git rev-parse HEAD)" results.txt`,
  ];
  return [
    paragraph(
      element("strong", {}, "Next: "),
      [`Check out ${which} of `, code(view.branch), ", and save your benchmarks' output as ", code("results.txt")],
      [". Then, with the service's ", code("NIGHTJAR_WRITE_TOKEN"), " in the environment:"],
    ),
    element("pre", {}, command.join(" \\\n  ")),
    aside("Its format is detected, whatever the file is called."),
  ];
}

/** @param {View} view */
export function noNightlies(view) {
  return section(
    "No nightly yet",
    paragraph("Nothing can be judged until this branch has results."),
    uploadSteps(view, "any pushed commit"),
  );
}

/**
 * The next step for a branch that has too few nightlies to compare, else false.
 * @param {View} view
 * @param {number} count
 */
export function firstSteps(view, count) {
  if (count === 0) return noNightlies(view);
  return (
    count === 1 &&
    section(
      "One nightly so far",
      paragraph("The PRs that are merged after it get their verdicts from the second."),
      uploadSteps(view, "a later pushed commit"),
    )
  );
}
