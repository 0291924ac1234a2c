#!/usr/bin/env bash
# Lists the functions that usual events run, which runtime/cli/build.rs has the linker lay side by side. It needs valgrind.
# A list that is out of date costs only time.
set -euo pipefail
cd "$(dirname "$0")/.."
repository=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir -p "$scratch"/{home,project/.git,project/.tenter}
cd "$scratch/project"
cp "$repository/target/wasm32-wasip2/guest/probe.wasm" .tenter
echo 'function onEvent() { return tenter.deny(String(Date.now())); }' >.tenter/guard.js
cat "$repository/runtime/cli/src/commands/init.toml" - >.tenter/hooks.toml <<'END'
[[hook]]
name = "component"
wasm = "probe.wasm"
on = ["pre-tool", "turn-end"]
grant.read = ["**"]
settings.steps = ["read-all .", "count session"]
[[hook]]
name = "script"
js = "guard.js"
on = ["pre-tool"]
[[hook]]
name = "command"
command = "true"
on = ["pre-tool"]
END
isolated() { env -i HOME="$scratch/home" PATH="$PATH" "$@"; }
isolated "$repository/target/release/tenter" trust --yes >/dev/null

for fixture in claude/{PreToolUse-{Bash,Write},PostToolUse-Bash,UserPromptSubmit,Stop} codex/PreToolUse-apply_patch gemini/BeforeTool-write_file; do
  sed "s|/home/dev/project|$PWD|g; s|\"command\": \"echo|\"command\": \"cd . \&\& ls \$HOME/* 2>\&1 \| git reset --hard; echo|" "$repository/tests/fixtures/$fixture.json" |
    isolated valgrind --tool=callgrind --demangle=no --compress-strings=no --callgrind-out-file="$scratch/calls.%p" --log-file="$scratch/log" \
      "$repository/target/release/tenter" hook "${fixture%/*}" --registered project --deadline 99s >/dev/null
done

# Rust's symbols, without the hashes that differ from one build to the next.
sed -nE "s/^fn=(_ZN.*17h)[0-9a-f]{16}E.*/\1/p; /^fn=_R/{s/^fn=([^'.]*).*/\1/; s/Cs[0-9a-zA-Z]+_/Cs*_/g; p}" "$scratch"/calls.* |
  LC_ALL=C sort -u >"$repository/runtime/cli/hot-functions.txt"
