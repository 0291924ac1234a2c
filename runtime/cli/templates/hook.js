/** @param {tenter.Context} ctx */
function onEvent(ctx) {
  for (const { written, resolved } of ctx.writes) {
    if (written.endsWith("/.env") || resolved.endsWith("/.env")) {
      return tenter.deny(`${written} holds secrets. Ask the user to change it.`);
    }
  }
}
