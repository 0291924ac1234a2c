// What the views share. Nothing in this page is ever parsed as HTML: outside text goes into text nodes.

/**
 * @param {string} path
 * @param {unknown} [body]
 */
export async function call(path, body = {}) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("tenter ui has stopped. Start it again, and open its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/** @param {unknown} [error] Nothing clears it. */
export function showError(error) {
  Object.assign(byId("error"), { hidden: !error, textContent: error instanceof Error ? error.message : "" });
}

/**
 * @param {string} tag With any classes, as in `p.quiet`.
 * @param {...(Node | string | false | undefined)} children
 */
export function make(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.className = classes.join(" ");
  for (const child of children) {
    // Marks that reorder text could make a name or a path read as another.
    if (child) element.append(typeof child === "string" ? child.replace(/\p{Bidi_Control}/gu, "\ufffd") : child);
  }
  return element;
}

/** @param {number} micros */
export const duration = (micros) => `${(micros / 1000).toFixed(micros < 10_000 ? 2 : 0)} ms`;

/** @param {string} verdict */
export const verdictTag = (verdict) => make(`span.tag.${verdict}`, verdict);

/**
 * Each hook's part in one event.
 * @param {any[]} runs
 */
export function runTable(runs) {
  /** @type {(used: number, limit?: number) => string} */
  const share = (used, limit) => (limit ? ` (${used < limit / 100 ? "<1" : Math.round((100 * used) / limit)}%)` : "");
  const rows = runs.map((run) => {
    const notes = [run.reason, ...(run.refused ?? []).map((/** @type {string} */ what) => `Refused: ${what}`), run.output];
    const cells = [
      run.name + (run.observed ? " (observed)" : ""),
      verdictTag(run.verdict),
      make("pre", notes.filter(Boolean).join("\n")),
      duration(run.micros) + share(run.micros, run.limits?.micros),
      run.fuel ? run.fuel.toLocaleString() + share(run.fuel, run.limits?.fuel) : "",
      run.memory ? `${(run.memory / 2 ** 20).toFixed(1)} MiB${share(run.memory, run.limits?.memory)}` : "",
    ];
    return make("tr", ...cells.map((cell) => make("td", cell)));
  });
  const titles = ["Hook", "Verdict", "Reason", "Time (of limit)", "Fuel", "Memory"];
  return make("table", make("tr", ...titles.map((title) => make("th", title))), ...rows);
}
