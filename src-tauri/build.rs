fn main() {
    println!("cargo:rerun-if-changed=src-tauri/build.rs");
    #[cfg(feature = "gui")]
    window::build();
}

#[cfg(feature = "gui")]
mod frontend_dist;

#[cfg(feature = "gui")]
mod window {
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs, io};

    use crate::frontend_dist::frontend_dist;

    const INPUTS: [&str; 7] = [
        "package.json",
        "package-lock.json",
        "index.html",
        "page.html",
        "vite.config.ts",
        "tsconfig.json",
        "src",
    ];

    /// Builds the UI outside the source tree, so that `cargo install` works, and tells Tauri where
    /// it is.
    pub fn build() {
        let work = PathBuf::from(env::var_os("OUT_DIR").expect("set by cargo")).join("ui");
        let lock_file = |folder: &Path| fs::read(folder.join("package-lock.json")).ok();
        let is_installed = lock_file(&work.join("node_modules")) == lock_file(Path::new("ui"));
        // A file that was deleted from the UI must not live on in the copy.
        if work.join("src").exists() {
            fs::remove_dir_all(work.join("src")).expect("the old copy can be removed");
        }
        for input in INPUTS {
            println!("cargo:rerun-if-changed=ui/{input}");
            copy(&Path::new("ui").join(input), &work.join(input)).expect("the UI can be copied");
        }
        if !is_installed {
            npm(&work, &["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
            let lock = "package-lock.json";
            copy(&work.join(lock), &work.join("node_modules").join(lock))
                .expect("npm has made the folder");
        }
        npm(&work, &["run", "build"]);

        // Merged, because the Tauri CLI passes its own --config here.
        let mut config: serde_json::Value =
            serde_json::from_str(&env::var("TAURI_CONFIG").unwrap_or("{}".into())).expect("JSON");
        config["build"]["frontendDist"] = frontend_dist(&work.join("dist")).into();
        println!("cargo:rustc-env=TAURI_CONFIG={config}");
        tauri_build::build();
    }

    fn copy(from: &Path, to: &Path) -> io::Result<()> {
        if from.is_dir() {
            for entry in from.read_dir()? {
                let entry = entry?;
                copy(&entry.path(), &to.join(entry.file_name()))?;
            }
            return Ok(());
        }
        if let Some(folder) = to.parent() {
            fs::create_dir_all(folder)?;
        }
        fs::copy(from, to)?;
        Ok(())
    }

    fn npm(folder: &Path, args: &[&str]) {
        let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
            .args(args)
            .current_dir(folder)
            .stdout(std::io::stderr())
            .status();
        let status = status.expect(
            "the window needs Node.js and npm; \
             add --no-default-features for the command line alone",
        );
        assert!(status.success(), "npm {} failed", args.join(" "));
    }
}
