//! rustfmt for Rust, and Biome, which also lints, for the rest.

use anyhow::Result;

use crate::shell::{Run, command, files, npm, root};

const RUST_FOLDERS: [&str; 3] = ["src-tauri", "tests/portable", "xtask"];
/// Windows limits the length of a command line.
const FILES_AT_ONCE: usize = 50;

pub fn check() -> Result<()> {
    rustfmt(&["--check"])?;
    biome(&[])
}

pub fn apply() -> Result<()> {
    rustfmt(&[])?;
    biome(&["--write"])
}

fn rustfmt(flags: &[&str]) -> Result<()> {
    // Named one by one, because rustfmt does not follow a module that a macro declares.
    let mut sources = Vec::new();
    for folder in RUST_FOLDERS {
        sources.extend(files(&root().join(folder), ".rs")?);
    }
    for batch in sources.chunks(FILES_AT_ONCE) {
        command("rustfmt", &["--edition", "2024"]).args(flags).args(batch).run()?;
    }
    Ok(())
}

fn biome(flags: &[&str]) -> Result<()> {
    npm("tests", &["exec", "--no", "--", "biome", "check", "--error-on-warnings", ".."])
        .args(flags)
        .run()
}
