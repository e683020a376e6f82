name: Package

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, bundle: deb/*.deb }
          - { os: macos-latest, bundle: dmg/*.dmg }
          - { os: windows-latest, bundle: nsis/*.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchain
      - run: cargo xtask package
      - uses: actions/upload-artifact@v4
        with:
          name: mcplumb-${{ runner.os }}
          path: target/release/bundle/${{ matrix.bundle }}
          if-no-files-found: error
