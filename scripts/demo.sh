#!/usr/bin/env bash
# Shows a tenter binary denying a command. It touches nothing outside a scratch folder.
set -euo pipefail
tenter=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
mkdir "$scratch"/{home,project}
cd "$scratch/project"

show() {
  local last=${*: -1}
  echo "\$ tenter ${*:1:$#-1} ${last@Q}"
  env -i HOME="$scratch/home" "$tenter" "$@"
}
show hooks add --name guard-shell --builtin guard-shell
show hooks test --shell 'cd / && sudo rm -rf *'
