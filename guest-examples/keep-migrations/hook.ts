// Protects paths, in TypeScript: a new migration is fine, and an old one may already have run somewhere.

export function onEvent(ctx: tenter.Context): tenter.Decision {
  const byTools = ctx.actions.flatMap((action) => (action.kind === "write" || action.kind === "delete" ? [action.path] : []));
  const byCommands = tenter.shell.commands(ctx).flatMap((command) => command.files);
  const changed = [...byTools, ...byCommands.filter(({ access }) => access === "write" || access === "delete").map(({ path }) => path)];
  const isMigration = (file: string) => ctx.roots.some((root) => `${file}/`.startsWith(`${root}/migrations/`));
  const old = changed.find(({ resolved }) => isMigration(resolved) && tenter.fs.exists(resolved));
  if (old) return tenter.deny(`${old.written} may have run already. Add a new migration.`);
  const isMentioned = ctx.actions.some((action) => action.kind === "shell" && action.command.includes("migrations"));
  return isMentioned && !tenter.shell.complete(ctx) ? tenter.ask("This line is too tangled to check.") : tenter.pass();
}
