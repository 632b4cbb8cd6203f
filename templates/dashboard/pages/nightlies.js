import { askPage } from "../api.js";
import { add, element, entitle } from "../dom.js";
import { pageLink } from "../links.js";
import { firstSteps, nightlyTable } from "../parts/nightlies.js";
/** @import { View } from "../types.js" */

/** @param {View} view */
export async function showNightlies(view) {
  entitle(view.main, "Nightlies");
  const part = Number(view.query.get("part") ?? 1);
  const { body, more } = await askPage(view, "nightlies", { per_page: 50, page: part });
  add(
    view.main,
    part === 1 && firstSteps(view, body.nightlies.length),
    body.nightlies.length > 0 && element("section", {}, nightlyTable(view, body.nightlies)),
    element(
      "p",
      { class: "controls" },
      part > 1 && pageLink(view, { page: "nightlies", part: part - 1 }, "← Newer"),
      more && pageLink(view, { page: "nightlies", part: part + 1 }, "Older →"),
    ),
  );
}
