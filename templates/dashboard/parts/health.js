// Whether the service keeps up with a repository.
import { paragraph } from "../dom.js";
import { pageLink } from "../links.js";
import { mark } from "../marks.js";
import { counted, formatDuration } from "../quantities.js";
/** @import { Repo, View } from "../types.js" */

// A call that hangs fails only after minutes, so this long is taken as a sign.
const STALLED_SECONDS = 10;

/** @param {Repo} repo @returns {"failing" | "loading" | "stalled" | "healthy"} */
export function healthOf({ errors, loaded, busy }) {
  if (errors.length > 0) return "failing";
  if (!loaded) return "loading";
  return busy && busy.seconds >= STALLED_SECONDS ? "stalled" : "healthy";
}

/** @param {Repo} repo */
export function busyRemark({ busy }) {
  return busy && `“${busy.stage}” has been under way for ${formatDuration(busy.seconds)}`;
}

/**
 * For the top of every page, whose facts may be behind.
 * @param {View} view
 */
export function troubleRemark(view) {
  const { repo } = view;
  const health = healthOf(repo);
  const cause = health === "failing" ? `“${repo.errors[0].stage}” is failing` : busyRemark(repo);
  return (
    (health === "failing" || health === "stalled") &&
    paragraph(
      mark("watch", "The service is behind:"),
      ` ${cause}`,
      repo.waiting > 0 && `, with ${counted(repo.waiting, "post")} waiting`,
      ". ",
      pageLink(view, { page: "status" }, "Status"),
    )
  );
}
