fn main() {
    println!("cargo:rerun-if-changed=src-tauri/build.rs");
    #[cfg(feature = "gui")]
    window::build();
}

#[cfg(feature = "gui")]
mod window {
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs};

    const INPUTS: [&str; 6] = [
        "package.json",
        "package-lock.json",
        "index.html",
        "vite.config.ts",
        "tsconfig.json",
        "src",
    ];

    /// Builds the UI outside the source tree, so that `cargo install` works, and tells Tauri where it is.
    pub fn build() {
        let work = PathBuf::from(env::var_os("OUT_DIR").expect("set by cargo")).join("ui");
        let lock_file = |folder: &Path| fs::read(folder.join("package-lock.json")).ok();
        let is_installed = lock_file(&work.join("node_modules")) == lock_file(Path::new("ui"));
        fs::remove_dir_all(work.join("src")).ok();
        for input in INPUTS {
            println!("cargo:rerun-if-changed=ui/{input}");
            copy(&Path::new("ui").join(input), &work.join(input));
        }
        if !is_installed {
            npm(&work, &["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
            copy(
                &work.join("package-lock.json"),
                &work.join("node_modules").join("package-lock.json"),
            );
        }
        npm(&work, &["run", "build"]);

        // Merged, because the Tauri CLI passes its own --config here.
        let mut config: serde_json::Value =
            serde_json::from_str(&env::var("TAURI_CONFIG").unwrap_or("{}".into())).expect("JSON");
        config["build"]["frontendDist"] = work.join("dist").to_string_lossy().into();
        println!("cargo:rustc-env=TAURI_CONFIG={config}");
        tauri_build::build();
    }

    fn copy(from: &Path, to: &Path) {
        if let Ok(entries) = from.read_dir() {
            return entries
                .flatten()
                .for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
        }
        to.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::copy(from, to))
            .expect("the UI's sources can be copied");
    }

    fn npm(folder: &Path, args: &[&str]) {
        let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
            .args(args)
            .current_dir(folder)
            .stdout(std::io::stderr())
            .status();
        let status =
            status.expect("the window needs Node.js and npm; add --no-default-features for the command line alone");
        assert!(status.success(), "npm {} failed", args.join(" "));
    }
}
