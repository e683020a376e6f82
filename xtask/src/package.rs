//! The installer for this system.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::setup;
use crate::shell::{Run, command, target_dir};

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "/usr/share/bash-completion/completions/mcplumb"),
    ("zsh", "/usr/share/zsh/vendor-completions/_mcplumb"),
    ("fish", "/usr/share/fish/vendor_completions.d/mcplumb.fish"),
];

/// The bundle holds both programs, because the Tauri CLI packs every binary of the package.
pub fn build() -> Result<()> {
    setup::window()?;
    let cli = setup::tauri_cli()?;
    tauri(&cli, "build", &["--no-bundle", "--", "--locked"])?;
    match std::env::consts::OS {
        "linux" => tauri(&cli, "bundle", &["--bundles", "deb", "--config", &write_completions()?]),
        "macos" => tauri(&cli, "bundle", &["--bundles", "dmg"]),
        _ => tauri(&cli, "bundle", &["--bundles", "nsis"]),
    }
}

fn tauri(cli: &Path, job: &str, args: &[&str]) -> Result<()> {
    command("node", &[]).arg(cli).args([job, "--ci", "--features", "gui"]).args(args).run()
}

/// Returns the Tauri config that puts them into the Debian package.
fn write_completions() -> Result<String> {
    let folder = target_dir().join("completions");
    fs::create_dir_all(&folder)?;
    let mut files = Vec::new();
    for (shell, installed_as) in COMPLETIONS {
        let script = command(target_dir().join("release/mcplumb"), &["completions", shell])
            .env("HOME", &folder)
            .output()?;
        ensure!(script.status.success(), "no completions for {shell}");
        fs::write(folder.join(shell), script.stdout)?;
        files.push(format!("{installed_as:?}: {:?}", folder.join(shell)));
    }
    Ok(format!(r#"{{"bundle": {{"linux": {{"deb": {{"files": {{{}}}}}}}}}}}"#, files.join(", ")))
}
