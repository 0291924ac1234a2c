// The "New hook" dialog.
import { byId, call, make, runTable } from "./common.js";
import { showHooks } from "./hooks.js";

const TOOL_EVENTS = ["pre-tool", "permission-request", "post-tool"];

/** @type {Record<string, { script: string, sample: string }>} */
const STARTERS = {
  "pre-tool": {
    sample: "git push --force",
    script: `function onEvent(ctx) {
  for (const command of tenter.shell.commands(ctx)) {
    const words = command.arguments.map((word) => word.text);
    if (command.name === "git" && words.includes("push") && words.includes("--force")) {
      return tenter.deny("Use --force-with-lease.");
    }
  }
}
`,
  },
  prompt: {
    sample: "Deploy to production",
    script: `function onEvent(ctx) {
  if (/production/i.test(ctx.text)) return tenter.deny("Production is handled by hand.");
}
`,
  },
  other: { sample: "hello", script: "function onEvent(ctx) {\n  return tenter.pass({ notice: `Saw ${ctx.event}.` });\n}\n" },
};

const form = byId("draft");
const fields = form.elements;

function draft() {
  const sample = { [TOOL_EVENTS.includes(fields.on.value) ? fields.kind.value : "text"]: fields.sample.value };
  const effects = new FormData(form).getAll("effect");
  const inProject = fields.place.value === "project";
  return { name: fields.name.value, on: fields.on.value, script: fields.script.value, effects, in_project: inProject, sample };
}

/** A script that the user has touched is never replaced. */
function suggest() {
  byId("sample-kind").hidden = !TOOL_EVENTS.includes(fields.on.value);
  if (fields.script.value && !Object.values(STARTERS).some(({ script }) => script === fields.script.value)) return;
  const { script, sample } = STARTERS[fields.on.value] ?? STARTERS.other;
  fields.script.value = script;
  fields.sample.value = sample;
}

/** @param {() => Promise<Node[]>} work */
async function showResult(work) {
  byId("result").replaceChildren(make("p.quiet", "Working…"));
  byId("result").replaceChildren(...(await work().catch((error) => [make("p.problem", error.message)])));
}

async function tryOut() {
  const { hooks, context, notice, input, output } = await call("try", draft());
  const extras = Object.entries({ Context: context, Notice: notice, "New input": input && JSON.stringify(input), "New result": output });
  return [runTable(hooks), ...extras.filter(([, text]) => text).map(([title, text]) => make("pre", `${title}: ${text}`))];
}

async function save() {
  showHooks(await call("save", draft()));
  byId("editor").close();
  form.reset();
  return [];
}

/** @param {string[]} events */
export function setUpEditor(events) {
  fields.on.append(...events.map((event) => new Option(event, event, event === "pre-tool", event === "pre-tool")));
  fields.on.addEventListener("change", suggest);
  byId("new").addEventListener("click", () => {
    suggest();
    byId("editor").showModal();
  });
  byId("cancel").addEventListener("click", () => byId("editor").close());
  byId("try").addEventListener("click", () => showResult(tryOut));
  form.addEventListener("submit", (/** @type {Event} */ event) => {
    event.preventDefault();
    showResult(save);
  });
}
