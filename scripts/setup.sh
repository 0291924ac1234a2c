#!/usr/bin/env bash
# Installs what the tests, the linters and the benchmark need, and does nothing the second time.
# Only Debian packages and Rust components go outside this checkout.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
for need in /usr/bin/chromium:chromium docker-registry:docker-registry htpasswd:apache2-utils jq:jq git:git \
  /usr/bin/time:time /usr/bin/python3:python3 unshare:util-linux node:nodejs npm:npm openssl:openssl \
  lowntfs-3g:ntfs-3g nsenter:util-linux qemu-aarch64-static:qemu-user-static \
  fish:fish zsh:zsh wine:wine /usr/lib/wine/wine64:wine64 x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64; do
  command -v "${need%:*}" >/dev/null || missing+=("${need#*:}")
done
if ((${#missing[@]})); then
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
fi

cargo fmt --version >/dev/null && cargo clippy --version >/dev/null || rustup component add rustfmt clippy
scripts/setup_packages.sh
[[ -x target/tools/bin/wit-bindgen ]] ||
  cargo install wit-bindgen-cli --version 0.61.1 --locked --debug --no-default-features --features c --root target/tools

# cargo-deny is slow to compile, so conda-forge's build comes first where micromamba is at hand.
deny_version=0.19.0
if [[ $(target/tools/bin/cargo-deny --version 2>/dev/null) != "cargo-deny $deny_version" ]]; then
  if command -v micromamba >/dev/null && micromamba create --yes --quiet --prefix "$PWD/target/tools/cargo-deny" \
    --override-channels --channel conda-forge "cargo-deny==$deny_version"; then
    ln --symbolic --force ../cargo-deny/bin/cargo-deny target/tools/bin/cargo-deny
  else
    cargo install cargo-deny --version "$deny_version" --locked --debug --force --root target/tools
  fi
fi

# Agents on Windows start hooks in PowerShell, which Debian does not have.
powershell_version=7.6.6
if [[ ! -x target/tools/bin/pwsh ]]; then
  if command -v micromamba >/dev/null && micromamba create --yes --quiet --prefix "$PWD/target/tools/powershell" \
    --override-channels --channel conda-forge "powershell==$powershell_version"; then
    ln --symbolic --force ../powershell/powershell/pwsh target/tools/bin/pwsh
  elif command -v pwsh >/dev/null; then
    ln --symbolic --force "$(command -v pwsh)" target/tools/bin/pwsh
  else
    echo "Install PowerShell 7, or micromamba, and run this again." >&2
    exit 1
  fi
fi

# Go 1.21 is the first that builds for WASI, and Debian 12 has an older one.
go_version=1.26.3
if [[ ! -x target/tools/bin/go ]]; then
  if command -v micromamba >/dev/null && micromamba create --yes --quiet --prefix "$PWD/target/tools/go" \
    --override-channels --channel conda-forge "go-nocgo==$go_version"; then
    ln --symbolic --force ../go/bin/go ../go/bin/gofmt target/tools/bin
  elif go tool dist list 2>/dev/null | grep wasip1/wasm >/dev/null; then
    ln --symbolic --force "$(go env GOROOT)"/bin/{go,gofmt} target/tools/bin
  else
    echo "Install Go 1.21 or later, or micromamba, and run this again." >&2
    exit 1
  fi
fi

actionlint_version=1.7.12
if [[ ! -x target/tools/bin/actionlint ]]; then
  if command -v micromamba >/dev/null && micromamba create --yes --quiet --prefix "$PWD/target/tools/actionlint" \
    --override-channels --channel conda-forge "actionlint==$actionlint_version"; then
    ln --symbolic --force ../actionlint/bin/actionlint target/tools/bin
  else
    GOBIN=$PWD/target/tools/bin target/tools/bin/go install "github.com/rhysd/actionlint/cmd/actionlint@v$actionlint_version"
  fi
fi

# The makers' own clients, which must accept what tenter publishes and signs.
for package in cosign==3.0.4 oras==1.2.3; do
  program=${package%==*}
  if [[ -x target/tools/bin/$program ]]; then
    continue
  elif command -v micromamba >/dev/null && micromamba create --yes --quiet --prefix "$PWD/target/tools/$program" \
    --override-channels --channel conda-forge "$package"; then
    ln --symbolic --force "../$program/bin/$program" target/tools/bin
  elif command -v "$program" >/dev/null; then
    ln --symbolic --force "$(command -v "$program")" target/tools/bin
  else
    echo "Install $program ${package#*==}, or micromamba, and run this again." >&2
    exit 1
  fi
done
