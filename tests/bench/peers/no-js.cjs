const event = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
if (event.tool_name === "Write" && event.tool_input.file_path.endsWith(".js")) {
  const answer = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: "Use TypeScript" };
  console.log(JSON.stringify({ hookSpecificOutput: answer }));
}
