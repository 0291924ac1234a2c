// What `tenter build` runs: node build.mjs TOOLS ENTRY WIT OUTPUT
//
// It bundles a hook with its imports into one script, and puts that into a component after the prelude. TOOLS is a
// folder from which esbuild and componentize-qjs can be required.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { SourceMap, createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const [tools, entry, wit, output] = process.argv.slice(2);
const { buildSync } = createRequire(join(tools, "x"))("esbuild");
const common = { bundle: true, target: "es2023", logLevel: "warning", mainFields: ["module", "main"], platform: "neutral" };

/** @param {import("esbuild").BuildOptions} options */
function bundle(options) {
  try {
    return buildSync({ ...common, ...options, write: false }).outputFiles;
  } catch {
    // esbuild has said why.
    process.exit(1);
  }
}

// A plain script does not export its function, and a module need not.
const contents = `${readFileSync(entry, "utf8")}\n;globalThis.onEvent = onEvent;`;
const stdin = { contents, sourcefile: basename(entry), resolveDir: dirname(entry), loader: entry.endsWith("ts") ? "ts" : "js" };
const [map, script] = bundle({ stdin, format: "iife", sourcemap: "external", outfile: "hook.js", absWorkingDir: dirname(entry) });
const sourceMap = new SourceMap(JSON.parse(map.text));
const places = script.text.split("\n").map((line, index) => {
  const { originalSource, originalLine } = sourceMap.findEntry(index, line.length);
  return `${originalSource}:${originalLine + 1}`;
});

// The script runs at each event, as it does in a `js` entry: while the component is built there is no host to call.
const main = `
  import { handle, load } from "./prelude.js";
  const source = ${JSON.stringify(script.text)}, places = ${JSON.stringify(places)};
  export const handler = { onEvent: (context) => handle(context, () => load(source), (line) => places[line - 1]) };`;
const resolveDir = dirname(fileURLToPath(import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "tenter-"));
try {
  writeFileSync(join(scratch, "main.js"), bundle({ stdin: { contents: main, resolveDir }, format: "esm", external: ["tenter:*"] })[0].text);
  const componentize = join(tools, "node_modules/.bin/componentize-qjs");
  execFileSync(componentize, ["--sync", "--wit", wit, "--world", "hook", "--js", "main.js", "--output", output], { cwd: scratch, stdio: "inherit" });
} finally {
  rmSync(scratch, { recursive: true });
}
