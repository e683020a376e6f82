//! `cargo xtask`: each command first sets up whatever it needs.

mod end_to_end;
mod format;
mod package;
mod setup;
mod shell;
mod windows;
mod wine;

use std::process::ExitCode;

use anyhow::{Result, bail};

use shell::{Run, cargo, command, npm, target_dir};

const HELP: &str = "\
cargo xtask run [--release]    build and open the app
cargo xtask test [--interop]   check formatting and lints, and run the tests; \
                               --interop adds real clients and popular servers
cargo xtask test --windows     run the tests for Windows; on Linux, under Wine
cargo xtask wine PROGRAM...    run a Windows program in that Wine
cargo xtask conformance        run the official conformance suite
cargo xtask differential       compare with each real client over 200 generated configs
cargo xtask bench [NAME...]    measure a release build
cargo xtask package            build the installer for this system
cargo xtask format             format all code";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match dispatch(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(args: &[&str]) -> Result<()> {
    match args {
        ["run"] => run(&[], "debug"),
        ["run", "--release"] => run(&["--release"], "release"),
        ["test"] => test(),
        ["test", "--interop"] => {
            test()?;
            end_to_end::interop()
        }
        ["test", "--windows"] => windows::test(),
        ["wine", words @ ..] => wine::run(words),
        ["conformance"] => end_to_end::conformance(),
        ["differential", arguments @ ..] => end_to_end::differential(arguments),
        ["bench", names @ ..] => end_to_end::bench(names),
        ["package"] => package::build(),
        ["format"] => {
            setup::linters()?;
            format::apply()
        }
        _ => bail!("{HELP}"),
    }
}

fn run(build_flags: &[&str], profile: &str) -> Result<()> {
    setup::window()?;
    // Both programs: the app installs the other as the tap.
    cargo(&["build", "--workspace", "--bins"]).args(build_flags).run()?;
    command(target_dir().join(profile).join("mcplumb-app"), &[]).run()
}

fn test() -> Result<()> {
    setup::window()?;
    setup::linters()?;
    format::check()?;
    npm("ui", &["exec", "--no", "--", "tsc"]).run()?;
    npm("ui", &["test"]).run()?;
    cargo(&["clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"]).run()?;
    cargo(&["test", "--locked", "--workspace"]).run()?;
    if !cfg!(target_os = "linux") {
        println!(
            "The tests of the tap, the journal and the vault have run (tests/portable). \
             Those in tests/cli and tests/window need Linux, and were not run."
        );
        return Ok(());
    }
    end_to_end::both_programs()
}
