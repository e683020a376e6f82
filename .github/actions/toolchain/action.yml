name: Toolchain
description: Rust and Node. cargo xtask installs the rest.

runs:
  using: composite
  steps:
    - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      shell: bash
    - uses: actions/setup-node@v4
      with:
        node-version: 22
    - uses: Swatinem/rust-cache@v2
