name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: ubuntu-24.04
            command: .ci/run
          # On a real arm64 kernel, confinement is tested too. qemu has neither Landlock nor seccomp.
          - runner: ubuntu-24.04-arm
            command: make test && scripts/test_platforms.sh musl
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: sigstore/cosign-installer@v4.0.0
        with:
          cosign-release: v3.0.4
      - uses: oras-project/setup-oras@v1
        with:
          version: 1.2.3
      - name: Allow user namespaces, in which the tests isolate themselves
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the tests as root, which those that mount a disk need
        env:
          COMMAND: ${{ matrix.command }}
        run: |
          git config --global --add safe.directory "$PWD"
          sudo env "PATH=$PATH:/usr/sbin" "HOME=$HOME" CARGO_INCREMENTAL=0 bash -c "$COMMAND"

  libraries:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel, windows-2025]
    steps:
      # The sources hold links, and tests compare bytes.
      - run: git config --global core.symlinks true && git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: cargo clippy --locked --package tenter -- --deny warnings
      - run: cargo test --locked --no-fail-fast --lib --package tenter-glob --package tenter-core --package tenter-host

  packages:
    uses: ./.github/workflows/packages.yml
