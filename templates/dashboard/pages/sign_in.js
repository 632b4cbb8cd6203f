import { get } from "../api.js";
import { add, aside, code, element, entitle, paragraph } from "../dom.js";
import { storedToken, storeToken } from "../token.js";
/** @import { Access } from "../types.js" */

/**
 * Keeps the token if the service knows it and the wanted repository is then open, and throws if not.
 * @param {string} token
 * @param {string | null} repo
 */
async function tryToken(token, repo) {
  if (!/^[ -~]+$/.test(token)) throw new Error("A token has only ASCII letters, digits and punctuation.");
  /** @type {Access} */
  const access = (await get("access", {}, token)).body;
  const opens = !repo || access.reads_all || access.repos.some((one) => one.toLowerCase() === repo);
  if (!access.token_reads || !opens) throw new Error("That token was not accepted.");
  storeToken(token);
}

/** @param {HTMLElement} main @param {URLSearchParams} query */
export function showSignIn(main, query) {
  const back = new URLSearchParams(query);
  back.delete("sign-in");
  if (back.get("page") === "sign-in") back.delete("page");
  const chosen = back.toString() !== query.toString();
  // The field has no name, so that no submission can put it in an address.
  const field = element("input", { type: "password", autocomplete: "current-password", required: "", autofocus: "" });
  const form = element("form", {}, element("label", {}, "Token", field), element("button", {}, "Continue"));
  const refused = !chosen && storedToken() && "The token that this browser holds does not open this page.";
  const notice = element("p", { role: "alert" }, refused);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await tryToken(field.value.trim(), query.get("repo")?.toLowerCase() ?? null);
      history.replaceState(null, "", `?${back}`);
      location.reload();
    } catch (error) {
      notice.textContent = /** @type {Error} */ (error).message;
    }
  });
  entitle(main, chosen ? "Enter a token" : "A token is needed");
  add(
    main,
    element(
      "section",
      {},
      paragraph(
        ["The service's ", code("NIGHTJAR_READ_TOKEN"), " shows the pages. "],
        ["With ", code("NIGHTJAR_WRITE_TOKEN"), " you can triage too. Whoever runs the service has them."],
      ),
      form,
      notice,
      aside("It stays in this browser until you press “Forget token”."),
    ),
  );
}
