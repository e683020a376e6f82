//! The tap, the journal and the vault, tested through the built `mcplumb` on every system.
//!
//! This program is also the server that the tests start, so it has a `main` of its own. An example
//! would not be rebuilt by `cargo test NAME`, and a binary would be packed into the installer.

/// Takes the place of `#[test]`. A test that is left out of the list is reported as dead code.
macro_rules! tests {
    ($($(#[$condition:meta])* $test:ident,)*) => {
        pub fn tests() -> Vec<libtest_mimic::Trial> {
            vec![$($(#[$condition])* crate::trial(module_path!(), stringify!($test), $test)),*]
        }
    };
}

mod database;
mod embedding;
mod fixture;
mod journal;
mod process;
mod scratch;
mod tap;
mod vault;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, rest @ ..] = args.as_slice()
        && flag == fixture::FLAG
    {
        return fixture::run(rest).expect("the fixture can use its streams and files");
    }
    let tests = [tap::tests(), journal::tests(), vault::tests(), embedding::tests()]
        .into_iter()
        .flatten()
        .collect();
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}

fn trial(module: &str, name: &str, test: fn()) -> Trial {
    let module = module.trim_start_matches("portable::");
    Trial::test(format!("{module}::{name}"), move || {
        test();
        Ok(())
    })
}
