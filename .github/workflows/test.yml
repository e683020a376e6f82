name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchain
      - if: runner.os == 'Linux'
        run: |
          # The real clients run in a network namespace, which Ubuntu denies to ordinary users.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          cargo xtask test --interop
          cargo xtask conformance
      - if: runner.os != 'Linux'
        run: cargo xtask test
      - if: runner.os == 'Windows'
        run: cargo xtask test --windows
        env:
          MCPLUMB_TEST_SPARE_MACHINE: "1"
