#!/usr/bin/env bash
# Shows a tenter binary denying a captured Claude Code event. It works in a scratch folder.
set -euo pipefail
tenter=$(realpath "$1")
event=$(realpath "$(dirname "$0")/../tests/fixtures/claude/PreToolUse-Bash.json")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
mkdir "$scratch"/{home,project}
cd "$scratch/project"

run() { env -i HOME="$scratch/home" "$tenter" "$@"; }
echo '$ tenter hooks add --name guard-shell --builtin guard-shell'
run hooks add --name guard-shell --builtin guard-shell
echo '$ tenter hook claude < event.json    # Claude Code is about to run: cd / && sudo rm -rf *'
sed 's|"command": *"[^"]*"|"command": "cd / \&\& sudo rm -rf *"|' "$event" | run hook claude
echo
