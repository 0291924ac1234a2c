#!/bin/bash
event=$(cat)
tool=$(jq -r .tool_name <<<"$event")
path=$(jq -r '.tool_input.file_path // ""' <<<"$event")
if [[ $tool == Write && $path == *.js ]]; then
  echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"Use TypeScript"}}'
fi
