// The list of hooks.
import { byId, call, make, showError } from "./common.js";

/** @type {Record<string, [string, string]>} */
const TRUST = {
  own: ["", "from your config"],
  bare: ["", "needs no approval"],
  approved: ["good", "approved"],
  new: ["warn", "not approved"],
  changed: ["warn", "changed since approval"],
  ignored: ["", "project turned off"],
};

/** @param {any} hook */
function row(hook) {
  const [tone, trust] = hook.layer === "machine" ? ["", "from this machine"] : TRUST[hook.trust];
  const toggle = Object.assign(make("input"), { type: "checkbox", role: "switch", ariaLabel: hook.name });
  Object.assign(toggle, { checked: hook.enabled, disabled: Boolean(hook.origin) || hook.layer === "machine" });
  toggle.addEventListener("change", () => flip(hook, toggle));
  const powers = hook.powers.map((/** @type {string} */ power) => `It may ${power}.`).join(" ");
  const details = make(
    "div",
    make(
      "div.title",
      make("h3", hook.name),
      make(`span.tag.${hook.fullRights ? "bad" : "good"}`, hook.runs),
      make(`span.tag.${tone}`, trust),
      hook.mode === "observe" && make("span.tag.warn", "observes only"),
    ),
    make("p", make("code", hook.source), ` on ${hook.on.join(", ")}`),
    make("p", hook.fullRights ? `It runs programs with all of your rights. ${powers}` : powers || "It has no grants."),
    ...hook.dangers.map((/** @type {string} */ danger) => make("p.warn", danger)),
    tone === "warn" && make("p.warn", "It does not run until you review it with ", make("code", "tenter trust"), "."),
    make("p.quiet", make("code", hook.origin ? `included from ${hook.origin}` : `${hook.file}:${hook.line}`)),
  );
  return make("li", details, toggle);
}

/**
 * @param {any} hook
 * @param {any} toggle
 */
async function flip({ file, name }, toggle) {
  const switches = () => [...byId("hook-list").querySelectorAll("input")];
  const position = switches().indexOf(toggle);
  try {
    showHooks(await call("switch", { file, name, enabled: toggle.checked }));
    switches()[position]?.focus();
    showError();
  } catch (error) {
    toggle.checked = !toggle.checked;
    showError(error);
  }
}

/** @param {{ project: string, hooks: any[], problems: string[] }} listing */
export function showHooks({ project, hooks, problems }) {
  byId("project").textContent = project;
  byId("problems").replaceChildren(...problems.map((problem) => make("p.problem", problem)));
  const none = make("li.quiet", "No hooks yet. Make one here, or run tenter init for the bundled guards.");
  byId("hook-list").replaceChildren(...(hooks.length ? hooks.map(row) : [none]));
}
