#!/usr/bin/env bash
# Runs the binary's tests (tests/cli) on a platform that this machine stands in for.
#
#   scripts/test_platforms.sh PLATFORM [--smoke | OPTION...]
#
#   musl         the static binary, as it is released
#   arm64        the same for arm64, under qemu. It needs Linux 6.7, which gives a namespace its own binfmt_misc
#   windows      the Windows binary, under Wine. The tests in tests/platforms run too
#   ignore-case  with every home and project on a disk that ignores case
#
# --smoke runs a few tests, on a build that is quick to make. Other options go to the tests. TENTER names a binary to test, in place of
# the one that would be built. tests/platforms lists the smoke tests, and the tests that cannot apply.
set -euo pipefail
cd "$(dirname "$0")/.."
platform=${1:?name a platform}
shift
if [[ $platform == windows && ${WINEPREFIX:-} != "$(pwd)/target/wine" ]]; then
  exec scripts/with_wine.sh scripts/test_platforms.sh windows "$@"
fi

# Prints the tests that a file of tests/platforms lists for this platform.
listed() {
  awk -v platform="$platform" '
    /^[a-z]/ { applies = index(" " substr($0, 1, index($0, ":") - 1) " ", " " platform " ") }
    /^ / && applies { print $1 }' "tests/platforms/$1"
}

# Sets `tests` to the tests' own program, and `options` to its arguments. Cargo's options are passed on.
build_tests() {
  tests=$(cargo test --workspace --locked --test cli --no-run --message-format json-render-diagnostics "$@" |
    jq --raw-output 'select(.target.name == "cli" and .executable) | .executable')
}

# A name that no test has would otherwise stay in a list for ever, or leave a smoke test with nothing to run.
check_lists() {
  local all unknown
  all=$("$@" --list --format terse | sed 's/: test\r\?$//')
  # A name that ends with `::` is a module's.
  all+=$'\n'$(sed 's/[^:]*$//p; s/::.*/::/' <<<"$all")
  unknown=$({ listed smoke.txt && listed not-applicable.txt; } | grep --invert-match -Fx "$all" || true)
  [[ -z $unknown ]] || { echo "tests/platforms names tests that do not exist:" "$unknown" >&2 && exit 1; }
}

if [[ ${1:-} == --smoke ]]; then
  profile=smoke
  mapfile -t options < <(listed smoke.txt)
  options+=(--exact)
else
  profile=dist
  mapfile -t options < <(listed not-applicable.txt | sed 's/^/--skip=/')
  echo "Leaving out ${#options[@]} tests or modules, for the reasons in tests/platforms/not-applicable.txt" >&2
  options+=("$@")
fi

# Runs the tests in a mount namespace, after the commands in $1. There $TENTER lies over the debug binary, so the tests,
# and the scripts and settings that they write, reach it by the path that they know.
run_in_namespace() {
  local setup=$1 debug=${tests%/deps/*}/tenter
  shift
  check_lists "$tests"
  [[ -z ${TENTER:-} ]] || setup+="; mount --bind $(printf '%q ' "$(realpath "$TENTER")" "$debug")"
  ((EUID == 0)) || set -- --map-root-user
  unshare --mount "$@" bash -ec "$setup"'; cd runtime/cli; "$@"' - "$tests" "${options[@]}"
}

case $platform in
  musl)
    TENTER=${TENTER:-$(scripts/release/build.sh "$(uname -m)-unknown-linux-musl" $profile)}
    build_tests
    run_in_namespace true
    ;;
  arm64)
    TENTER=${TENTER:-$(scripts/release/build.sh aarch64-unknown-linux-musl $profile)}
    build_tests
    # Only in a user namespace is the registration private.
    run_in_namespace 'mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
      cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register' --map-root-user
    ;;
  windows)
    TENTER_EXE=$(realpath "${TENTER:-$(scripts/release/build.sh x86_64-pc-windows-gnu $profile)}")
    export TENTER_EXE TENTER=$WINEPREFIX/tenter
    sed "s|@WINEPREFIX@|$WINEPREFIX|; s|@TENTER@|Z:$TENTER_EXE|" tests/platforms/under_wine.sh >"$TENTER"
    chmod +x "$TENTER"
    build_tests
    run_in_namespace true
    target/venv/bin/pytest -p no:cacheprovider tests/platforms/windows
    target/venv/bin/pytest -p no:cacheprovider tests/platforms/registration
    ;;
  ignore-case)
    ((EUID == 0)) || { echo "Only root can mount a disk that both ignores case and has owners. Use sudo." >&2 && exit 1; }
    build_tests
    scratch=$(mktemp --directory)
    trap 'rm "$scratch/image"; rmdir "$scratch/disk" "$scratch"' EXIT
    chmod 755 "$scratch"
    mkdir "$scratch/disk"
    truncate --size 8G "$scratch/image"
    mkntfs --force --quick --quiet "$scratch/image" 2>/dev/null
    # tenter tries a name at the top of a disk in the other case, which for a moment respells it for every process.
    # So that is the file `a`, and the tests' folders are below a name with no letters.
    TMPDIR=$scratch/disk/0 run_in_namespace 'disk=${TMPDIR%/*}
      lowntfs-3g -o ignore_case,permissions,allow_other "${disk%/*}/image" "$disk"
      trap "umount --lazy $disk" EXIT
      mkdir --mode 1777 "$TMPDIR"; touch "$disk/a"; test -f "$disk/A"'
    ;;
  *)
    echo "There is no platform \`$platform\`." >&2
    exit 2
    ;;
esac
