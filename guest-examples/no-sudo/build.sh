#!/usr/bin/env bash
# Builds hook.wasm, or the file that is named. It needs wit-bindgen, zig, and the wasm-component-ld that comes with Rust.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
read -ra zig <<<"${ZIG:-zig}"
rust=$(rustc --print sysroot)/lib/rustlib

wit-bindgen c --world hook --out-dir "$scratch" "$here/../../wit"
for source in "$here/no_sudo.c" "$scratch/hook.c"; do
  "${zig[@]}" cc -target wasm32-wasi -Os -I"$scratch" -c "$source" -o "$scratch/$(basename "$source").o"
done
tools=$rust/$(rustc --print host-tuple)/bin
"$tools/wasm-component-ld" --wasm-ld-path "$tools/gcc-ld/wasm-ld" --no-entry --strip-all \
  "$scratch"/*.o "$rust/wasm32-wasip2/lib/self-contained/libc.a" -o "${1:-$here/hook.wasm}"
