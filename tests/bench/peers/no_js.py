import json
import sys

event = json.load(sys.stdin)
if event["tool_name"] == "Write" and event["tool_input"]["file_path"].endswith(".js"):
    answer = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "Use TypeScript"}
    print(json.dumps({"hookSpecificOutput": answer}))
