import { aside, button, element, folded, list } from "../dom.js";
import { address, queryString } from "../links.js";
import { forgetToken, storedToken } from "../token.js";
/** @import { Parameters, View } from "../types.js" */

const TABS = {
  overview: "Overview",
  nightlies: "Nightlies",
  regressions: "Regressions",
  series: "Series",
  range: "Range",
  status: "Status",
};

export function brand() {
  const icon = element("img", { src: "dashboard/icon.svg", alt: "", width: "24", height: "24" });
  return element("a", { class: "brand", href: ".", "aria-label": "Nightjar" }, icon, element("span", {}, "Nightjar"));
}

/**
 * A link that is worked out when it is used, as a page may change its own address.
 * @param {(parameters: Parameters) => Parameters} change
 * @param {string} text
 */
function linkFromHere(change, text) {
  const link = element("a", {}, text);
  const aim = () => (link.href = queryString(change(Object.fromEntries(new URLSearchParams(location.search)))));
  for (const event of ["pointerdown", "focus"]) link.addEventListener(event, aim);
  aim();
  return link;
}

/** @param {string} text It leads back to this page. */
export const signInLink = (text) => linkFromHere((here) => ({ ...here, "sign-in": 1 }), text);

function tokenControl() {
  if (!storedToken()) return signInLink("Enter a token");
  return button("Forget token", () => {
    forgetToken();
    location.reload();
  });
}

/**
 * It names no branch, so that the PR's own answers.
 * @param {View} view
 */
function pullBox(view) {
  return element(
    "form",
    {},
    element("input", { type: "hidden", name: "repo", value: view.repo.name }),
    element("input", { type: "hidden", name: "page", value: "pull" }),
    element("input", { name: "pr", required: "", placeholder: "PR number", "aria-label": "PR number" }),
    element("button", {}, "Go"),
  );
}

/** @param {View} view @param {string} current */
export function navigation(view, current) {
  const tabs = Object.entries(TABS).map(([page, title]) =>
    element("a", { href: address(view, { page }), "aria-current": page === current && "page" }, title),
  );
  return [element("nav", { "aria-label": "Pages" }, tabs), pullBox(view), tokenControl()];
}

/**
 * What can be kept of a page's address. Another branch has other nightlies and regressions, and another repository
 * has nothing in common but the tabs.
 * @param {Parameters} here
 * @param {boolean} sameRepo
 */
function carriedOver(here, sameRepo) {
  if (sameRepo) return { ...here, commit: null, id: null, part: null };
  return { page: Object.hasOwn(TABS, here.page ?? "") ? here.page : null };
}

/**
 * Says which branch is shown, and leads to the same page of the others.
 * @param {View} view
 */
export function branchChooser(view) {
  const all = view.repos.flatMap((repo) => repo.branches.map((branch) => ({ repo: repo.name, branch })));
  const label = (/** @type {{repo: string, branch: string}} */ { repo, branch }) => `${repo} · ${branch}`;
  const current = label({ repo: view.repo.name, branch: view.branch });
  if (all.length === 1) return aside(current);
  const links = () =>
    list(
      all.map((one) =>
        linkFromHere((here) => ({ ...carriedOver(here, one.repo === view.repo.name), ...one }), label(one)),
      ),
    );
  return element("div", { class: "muted" }, folded(current, links));
}
