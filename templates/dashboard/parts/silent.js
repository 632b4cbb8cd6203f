// The series that have stopped reporting, which a person can retire.
import { section } from "../dom.js";
import { nightlyLink, seriesLink, seriesPattern } from "../links.js";
import { table } from "../table.js";
import { actionBar, retire } from "./actions.js";
/** @import { Range, View } from "../types.js" */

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
      actionBar(view, "Retire", silent.map(seriesPattern).map(retire)),
    )
  );
}
