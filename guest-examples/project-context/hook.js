// Adds project context. A plain script: it needs no build.

/** @returns {tenter.Decision} */
function onEvent() {
  const git = tenter.run(["git", "branch", "--show-current"]);
  const notes = tenter.fs.exists("NOTES.md") ? tenter.fs.readText("NOTES.md") : "";
  if (git.status !== 0) return { context: notes, notice: `git failed: ${git.stderr}` };
  return { context: `The branch is ${git.stdout.trim() || "detached"}.\n${notes}` };
}
