//! `cargo xtask`: each command first sets up whatever it needs.

mod package;
mod setup;
mod shell;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use shell::{Run, cargo, command, files, root, target_dir};

const HELP: &str = "\
    cargo xtask run [--release]    build and open the app
cargo xtask test [--interop]   check formatting and lints, and run the tests; --interop adds the real clients
cargo xtask conformance        run the official conformance suite
cargo xtask bench [NAME...]    measure a release build
cargo xtask package            build the installer for this system
cargo xtask format             format all code";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let outcome = dispatch(&args.iter().map(String::as_str).collect::<Vec<_>>());
    outcome
        .inspect_err(|error| eprintln!("{error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn dispatch(args: &[&str]) -> Result<()> {
    match args {
        ["run"] | ["run", "--release"] => run(&args[1..]),
        ["test"] => test(),
        ["test", "--interop"] => test().and_then(|()| interop()),
        ["conformance"] => conformance(),
        ["bench", names @ ..] => bench(names),
        ["package"] => package::build(),
        ["format"] => setup::linters().and_then(|()| check_format(false)),
        _ => bail!("{HELP}"),
    }
}

fn run(profile: &[&str]) -> Result<()> {
    setup::window()?;
    // Both programs: the app installs the other as the tap.
    cargo(&["build", "--workspace", "--bins"]).args(profile).run()?;
    command(
        target_dir().join(if profile.is_empty() { "debug" } else { "release" }).join("mcplumb-app"),
        &[],
    )
    .run()
}

fn test() -> Result<()> {
    setup::window()?;
    setup::linters()?;
    check_format(true)?;
    npx("ui", &["tsc"]).run()?;
    cargo(&["clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"]).run()?;
    cargo(&["test", "--locked", "--workspace"]).run()?;
    if !cfg!(target_os = "linux") {
        println!("The end-to-end tests need Linux, and were not run.");
        return Ok(());
    }
    prepare_end_to_end(&["--workspace"])?;
    node_tests(command("node", &[]), "tests/cli", 2)?;
    node_tests(command("node", &[]), "tests/window", 1)
}

fn interop() -> Result<()> {
    setup::real_clients()?;
    node_tests(node_without_network(), "tests/interop", 1)
}

fn conformance() -> Result<()> {
    setup::window()?;
    setup::real_clients()?;
    setup::conformance_server()?;
    prepare_end_to_end(&["--workspace", "--example", "conformance_driver"])?;
    node_tests(node_without_network(), "tests/conformance", 1)
}

fn bench(names: &[&str]) -> Result<()> {
    setup::window()?;
    setup::rivals()?;
    prepare_end_to_end(&["--release", "--example", "empty_window"])?;
    command("node", &["tests/bench/run.mjs"])
        .args(names)
        .env("MCPLUMB_TEST_BIN", target_dir().join("release"))
        .env("MCPLUMB_TEST_TOOLS", setup::tools_dir())
        .run()
}

fn prepare_end_to_end(build_flags: &[&str]) -> Result<()> {
    setup::test_servers()?;
    cargo(&["build", "--locked", "--bins"]).args(build_flags).run()
}

fn check_format(only_check: bool) -> Result<()> {
    // Named one by one, because rustfmt does not follow a module that a macro declares.
    let sources: Vec<PathBuf> = ["src-tauri", "xtask"]
        .iter()
        .flat_map(|folder| files(&root().join(folder), ".rs"))
        .collect();
    for some in sources.chunks(50) {
        command("rustfmt", &["--edition", "2024"])
            .args(only_check.then_some("--check"))
            .args(some)
            .run()?;
    }
    npx("tests", &["biome", "check", "--error-on-warnings", ".."])
        .args((!only_check).then_some("--write"))
        .run()
}

fn npx(folder: &str, args: &[&str]) -> std::process::Command {
    let mut npx = command("npm", &["exec", "--no", "--"]);
    npx.args(args).current_dir(root().join(folder));
    npx
}

/// With a bad config a real client turns to its vendor, and Cline can leave a daemon behind.
fn node_without_network() -> std::process::Command {
    let namespaces =
        ["--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"];
    command(
        "unshare",
        &[
            &namespaces[..],
            &["sh", "-c", "PATH=$PATH:/sbin ip link set lo up && node \"$@\"; exit $?", "sh"],
        ]
        .concat(),
    )
}

fn node_tests(mut node: std::process::Command, folder: &str, side_by_side: usize) -> Result<()> {
    node.args(["--test", "--test-reporter=spec", &format!("--test-concurrency={side_by_side}")]);
    node.env("MCPLUMB_TEST_BIN", target_dir().join("debug"))
        .env("MCPLUMB_TEST_TOOLS", setup::tools_dir());
    // Given no files, Node would run whatever tests it finds, those of downloaded packages too.
    let tests = files(&root().join(folder), ".test.mjs");
    ensure!(!tests.is_empty(), "{folder} has no tests");
    node.args(tests).run()
}
