// Adds project context. A plain script: it needs no build.

/** @returns {tenter.Decision} */
function onEvent() {
  const branch = tenter.run(["git", "branch", "--show-current"]).stdout.trim();
  const notes = tenter.fs.exists("NOTES.md") ? tenter.fs.readText("NOTES.md") : "";
  return { context: `The branch is ${branch || "unknown"}.\n${notes}` };
}
