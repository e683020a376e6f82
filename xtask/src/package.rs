use std::fs;

use anyhow::{Result, ensure};

use crate::setup;
use crate::shell::{Run, cargo, command, target_dir};

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "/usr/share/bash-completion/completions/mcplumb"),
    ("zsh", "/usr/share/zsh/vendor-completions/_mcplumb"),
    ("fish", "/usr/share/fish/vendor_completions.d/mcplumb.fish"),
];

/// The bundle holds both programs, because the Tauri CLI packs every binary of the package.
pub fn build() -> Result<()> {
    setup::window()?;
    let mut tauri = command("node", &[]);
    tauri.arg(setup::tauri_cli()?).args(["build", "--ci", "--features", "gui", "--bundles"]);
    match std::env::consts::OS {
        "linux" => tauri.args(["deb", "--config", &with_completions()?]),
        "macos" => tauri.arg("dmg"),
        _ => tauri.arg("nsis"),
    };
    tauri.args(["--", "--locked"]).run()
}

fn with_completions() -> Result<String> {
    cargo(&["build", "--locked", "--release", "--bins"]).run()?;
    let folder = target_dir().join("completions");
    fs::create_dir_all(&folder)?;
    let mut files = Vec::new();
    for (shell, installed_as) in COMPLETIONS {
        let script =
            command(target_dir().join("release/mcplumb"), &["completions", shell]).env("HOME", &folder).output()?;
        ensure!(script.status.success(), "no completions for {shell}");
        fs::write(folder.join(shell), script.stdout)?;
        files.push(format!("{installed_as:?}: {:?}", folder.join(shell)));
    }
    Ok(format!(r#"{{"bundle": {{"linux": {{"deb": {{"files": {{{}}}}}}}}}}}"#, files.join(", ")))
}
