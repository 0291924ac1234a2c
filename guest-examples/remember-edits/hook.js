// Saves state before compaction, which makes the model forget what it has touched.

/** @param {tenter.Context} ctx */
function onEvent(ctx) {
  const { session } = tenter.state;
  const edited = session.get("edited") ?? [];
  if (ctx.writes.length > 0) session.set("edited", [...new Set([...edited, ...ctx.writes.map((path) => path.written)])].slice(-100));
  if (ctx.event === "pre-compact" && edited.length > 0) session.set("saved", edited);
  const saved = ctx.event === "prompt" && session.get("saved");
  if (!saved) return tenter.pass();
  session.delete("saved");
  return tenter.pass({ context: `Before the summary you edited: ${saved.join(", ")}` });
}
