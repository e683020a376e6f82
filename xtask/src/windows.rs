//! The tests for Windows: on Windows itself, or built for it on Linux and run under Wine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::setup::{self, conda_package, debian_packages, once};
use crate::shell::{Run, cargo, command, files, root, target_dir};
use crate::wine;

const TARGET: &str = "x86_64-pc-windows-gnu";
const RUSTFLAGS: &str = "CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS";
const RUNNER: &str = "CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER";
/// The main thread gets what Microsoft's linker gives it, which is half of GNU's default.
const STACK: &str = "-Clink-arg=-Wl,--stack,1048576";

pub fn test() -> Result<()> {
    setup::windows_clients()?;
    let tests = files(&root().join("tests/windows"), ".test.mjs")?;
    ensure!(!tests.is_empty(), "tests/windows has no tests");
    let (mut node, programs) = if cfg!(windows) { build_here()? } else { build_for_wine()? };
    node.args(["--test", "--test-reporter=spec", "--test-concurrency=2"]);
    for test in &tests {
        node.arg(test.strip_prefix(root())?);
    }
    node.env("MCPLUMB_TEST_BIN", programs).run()
}

/// Gives Node, and the folder of the programs.
fn build_here() -> Result<(Command, PathBuf)> {
    cargo(&["build", "--locked", "--workspace", "--bins"]).run()?;
    Ok((command("node", &[]), target_dir().join("debug")))
}

/// The same, after the crates' tests, which on Windows itself `cargo xtask test` runs.
fn build_for_wine() -> Result<(Command, PathBuf)> {
    debian_packages("gcc-mingw-w64-x86-64-win32 nasm")?;
    wine::set_up()?;
    let xtask = std::env::current_exe()?;
    cargo(&["test", "--locked", "--target", TARGET, "--workspace", "--exclude", "xtask"])
        .args(["--no-default-features", "--lib", "--tests"])
        .env(RUSTFLAGS, format!("{STACK} {}", standard_library()?))
        .env(RUNNER, format!("{} wine", xtask.display()))
        .run()?;
    Ok((command(xtask, &["wine", "node.exe"]), target_dir().join(TARGET).join("debug")))
}

/// Gives the flag that finds it. Where rustup has not installed it, it is built from its source.
fn standard_library() -> Result<String> {
    if Path::new(&rustc(&["--print", "target-libdir", "--target", TARGET])?).exists() {
        return Ok(String::new());
    }
    let version = rustc(&["--version"])?.split(' ').nth(1).unwrap_or_default().to_owned();
    let (source, sysroot) = (wine::folder().join("rust-src"), wine::folder().join("sysroot"));
    let flag = format!("--sysroot={}", sysroot.display());
    conda_package(&source, &["--no-deps", &format!("rust-src={version}")])?;
    once(&sysroot, &version, || {
        let library = source.join("lib/rustlib/src/rust/library");
        build_standard_library(
            &library,
            &sysroot.join("lib/rustlib").join(TARGET).join("lib"),
            &flag,
        )
    })?;
    Ok(flag)
}

fn build_standard_library(source: &Path, destination: &Path, sysroot_flag: &str) -> Result<()> {
    let work = wine::folder().join("std-build");
    fs::create_dir_all(destination)?;
    for name in ["rsbegin", "rsend"] {
        command("rustc", &["--target", TARGET, "--emit=obj", "--out-dir"])
            .args([destination, &source.join(format!("rtstartup/{name}.rs"))])
            .env("RUSTC_BOOTSTRAP", "1")
            .run()?;
    }
    cargo(&[
        "build",
        "--quiet",
        "--locked",
        "--release",
        "--target",
        TARGET,
        "--features=backtrace",
    ])
    .arg("--manifest-path")
    .arg(source.join("sysroot/Cargo.toml"))
    .env("CARGO_TARGET_DIR", &work)
    .envs([("RUSTC_BOOTSTRAP", "1"), ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1")])
    .env(RUSTFLAGS, format!("-Zforce-unstable-if-unmarked {sysroot_flag}"))
    .run()?;
    for library in files(&work.join(TARGET).join("release/deps"), ".rlib")? {
        fs::copy(&library, destination.join(library.file_name().unwrap_or_default()))?;
    }
    Ok(fs::remove_dir_all(work)?)
}

fn rustc(args: &[&str]) -> Result<String> {
    Ok(String::from_utf8(command("rustc", args).output()?.stdout)?.trim().to_owned())
}
