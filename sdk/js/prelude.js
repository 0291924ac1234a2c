// Between the WIT and a hook's `onEvent`. Both the bundled engine and `tenter build` start from here.
import { api } from "./api.js";
import "./web.js";

Object.assign(globalThis, { tenter: api });

const KEYS = ["verdict", "reason", "context", "notice", "command", "input", "output"];

/**
 * @param {{ tag: any, val: any }} action
 * @param {number} index
 * @returns {tenter.Action}
 */
function toAction({ tag: kind, val }, index) {
  if (kind === "shell") return { index, kind, command: val.text, cwd: val.cwd };
  if (kind === "fetch") return { index, kind, url: val };
  if (kind === "mcp") return { index, kind, ...val };
  return kind === "other" ? { index, kind, name: val } : { index, kind, path: val };
}

/**
 * @param {any} context
 * @returns {tenter.Context}
 */
function toContext({ event: { tag, val }, settings, ...rest }) {
  const call = val?.call ?? (val?.actions ? val : null);
  /** @type {tenter.Action[]} */
  const actions = call?.actions.map(toAction) ?? [];
  return {
    ...rest,
    event: tag,
    text: typeof val === "string" ? val : "",
    tool: call && { id: call.id, name: call.name, failed: val.failed ?? false },
    actions,
    writes: actions.flatMap((action) => (action.kind === "write" ? [action.path] : [])),
    settings: JSON.parse(settings),
  };
}

/** @param {unknown} value */
const isGiven = (value) => value !== undefined && value !== null;

/** @param {unknown} value */
const text = (value) => (isGiven(value) ? String(value).toWellFormed() : null);

/**
 * An answer that is not understood is a failure, so that a slip never passes for "no opinion".
 * @param {tenter.Decision} decision
 * @param {tenter.Context} [ctx]
 */
function fromDecision(decision, ctx) {
  if (decision instanceof Promise) throw new TypeError("onEvent must not be async");
  if (typeof decision !== "object" || Array.isArray(decision)) throw new TypeError("onEvent must return a decision, such as tenter.deny(…), or nothing");
  const slip = Object.keys(decision).find((key) => !KEYS.includes(key));
  if (slip) throw new TypeError(`a decision has no key \`${slip}\`; it has ${KEYS.join(", ")}`);
  const { verdict = "pass", reason, command, input, output } = decision;
  const hasReason = ["ask", "deny", "halt", "fail"].includes(verdict);
  if (!hasReason && (reason || !["pass", "approve"].includes(verdict))) throw new TypeError(`\`${verdict}\` is no verdict with a reason`);

  const [index, line] = Array.isArray(command) ? command : [ctx?.actions.find(({ kind }) => kind === "shell")?.index ?? 0, command];
  const rewrites = [
    isGiven(line) && { tag: "command", val: [index, text(line)] },
    isGiven(input) && { tag: "input", val: JSON.stringify(input) },
    isGiven(output) && { tag: "output", val: text(output) },
  ].filter(Boolean);
  if (rewrites.length > 1) throw new TypeError("a decision has only one of command, input and output");
  return {
    verdict: hasReason ? { tag: verdict, val: text(reason) ?? "" } : { tag: verdict },
    rewrite: rewrites[0] ?? null,
    context: text(decision.context),
    notice: text(decision.notice),
  };
}

/**
 * Runs a script, and returns the `onEvent` that it defines.
 * @param {string} source
 * @returns {(ctx: tenter.Context) => tenter.Decision | undefined}
 */
export function load(source) {
  // oxlint-disable-next-line no-eval -- running the hook's own code is the point
  const onEvent = (0, eval)(`${source}\n;typeof onEvent === "function" ? onEvent : null`);
  if (!onEvent) throw new Error("the script defines no `function onEvent(ctx)`");
  return onEvent;
}

/**
 * @param {any} context
 * @param {() => ReturnType<typeof load>} getHook
 * @param {(line: number) => string} place The file and line that a line of the script stands for.
 */
export function handle(context, getHook, place) {
  let stage = " (the script does not load)";
  try {
    const [ctx, onEvent] = [toContext(context), getHook()];
    stage = "";
    return fromDecision(onEvent(ctx) ?? {}, ctx);
  } catch (/** @type {any} */ error) {
    // Evaluated code has no file name, and everything else here has one.
    const line = /<input>:(\d+)/.exec(error?.stack ?? "")?.[1];
    return fromDecision({ verdict: "fail", reason: `${line ? `${place(Number(line))}: ` : ""}${error}${stage}` });
  }
}
