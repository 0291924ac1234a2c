#!/usr/bin/env bash
# Builds every Rust hook in the workspace into target/wasm32-wasip2/guest.
set -euo pipefail
cd "$(dirname "$0")/.."

[[ -d "$(rustc --print sysroot)/lib/rustlib/wasm32-wasip2" ]] || rustup target add wasm32-wasip2

# Panic messages name source files, and a component that is shared should not name this machine's folders.
flags=("--remap-path-prefix=$PWD=.")
for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
  flags+=("--remap-path-prefix=$registry=crates")
done
CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}")
export CARGO_ENCODED_RUSTFLAGS

packages=()
for manifest in $(grep -l cdylib {guest-examples,runtime/builtins,tests/guests}/*/Cargo.toml); do
  packages+=(--package "$(basename "$(dirname "$manifest")")")
done
cargo build --target wasm32-wasip2 --profile guest "${packages[@]}"
