name: Package

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: [tauri.conf.json, src-tauri/*.rs, xtask/src/package.rs, .github/workflows/package.yml]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, bundle: deb/*.deb }
          - { os: macos-15, bundle: dmg/*.dmg }
          - { os: macos-15-intel, bundle: dmg/*.dmg }
          - { os: windows-latest, bundle: nsis/*.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchain
      - run: cargo xtask package
      - name: Install and open on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install --yes xvfb dbus-x11 ./target/release/bundle/deb/*.deb
          xvfb-run --auto-servernum dbus-run-session node tests/installed/opens.mjs /usr/bin/mcplumb-app
      - name: Install and open on macOS
        if: runner.os == 'macOS'
        run: |
          # The disk image asks to agree to the licence.
          yes | hdiutil attach -nobrowse -mountpoint "$RUNNER_TEMP/image" target/release/bundle/dmg/*.dmg
          ditto "$RUNNER_TEMP/image/mcplumb.app" /Applications/mcplumb.app
          codesign --verify --deep --strict /Applications/mcplumb.app
          /Applications/mcplumb.app/Contents/MacOS/mcplumb --version
          node tests/installed/opens.mjs /Applications/mcplumb.app/Contents/MacOS/mcplumb-app
      - name: Install and open on Windows
        if: runner.os == 'Windows'
        run: |
          Start-Process -Wait (Get-Item target/release/bundle/nsis/*.exe).FullName /S
          & "$env:LOCALAPPDATA/mcplumb/mcplumb.exe" --version
          node tests/installed/opens.mjs "$env:LOCALAPPDATA/mcplumb/mcplumb-app.exe"
      - uses: actions/upload-artifact@v4
        with:
          name: mcplumb-${{ matrix.os }}
          path: target/release/bundle/${{ matrix.bundle }}
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum -- * > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "$GITHUB_REF_NAME" ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
