//! The command line: arguments and printing. It must not link WebKit, because clients start it as the tap.

mod arguments;
mod calls;
mod changes;
mod checks;
mod listing;
mod log;
mod output;
mod probe;
mod profiles;
mod tap;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser};
use mcplumb_findings::{Code, Language, Problem, Result, text};
use mcplumb_mcp::relay::{Ending, Signals};
use mcplumb_workbench::{Surroundings, Workbench, run_tap};

use arguments::{Arguments, Command};
use output::Output;

/// Whether the job went well. A problem that stops it is an error instead.
type Success = Result<bool>;

pub struct Context {
    workbench: Arc<Workbench>,
    out: Output,
}

fn main() -> ExitCode {
    let Arguments { command, data_dir, json } = Arguments::parse();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .expect("a runtime can be started");
    let plain = Output { json, language: Language::En };
    let surroundings = match Surroundings::current(data_dir) {
        Ok(surroundings) => surroundings,
        Err(problem) => return plain.failure(&problem),
    };
    mcplumb_workbench::start_own_log(&surroundings);
    let status = match command {
        None => open_window(&surroundings)
            .map_or_else(|problem| plain.failure(&problem), |()| ExitCode::SUCCESS),
        Some(Command::Completions { shell }) => {
            clap_complete::generate(
                shell,
                &mut Arguments::command(),
                "mcplumb",
                &mut std::io::stdout(),
            );
            ExitCode::SUCCESS
        }
        // Stdout belongs to the server here, so even a failure goes to stderr.
        Some(Command::Tap(tap)) => match runtime.block_on(run_tap(&surroundings, tap.into())) {
            Ok(ending) => ending.exit(),
            Err(problem) => {
                Output { json: false, ..plain }.failure(&problem);
                ExitCode::from(if problem.code == Code::CommandNotFound { 127 } else { 1 })
            }
        },
        Some(command) => runtime.block_on(run(command, surroundings, json)),
    };
    // A thread that still waits for input or for a lock must not keep us.
    runtime.shutdown_background();
    status
}

async fn run(command: Command, surroundings: Surroundings, json: bool) -> ExitCode {
    let workbench = Workbench::new(surroundings);
    workbench.upgrade.finish().await;
    let context = Context {
        out: Output { json, language: workbench.preferences.language().await },
        workbench,
    };
    let mut signals = Signals::catch();
    let outcome = tokio::select! {
        outcome = dispatch(&context, command) => Ok(outcome),
        signal = signals.next() => Err(Ending::Signal(signal)),
    };
    if let Some(problem) = context.workbench.shut_down().await {
        context
            .out
            .aside(&text!("The traffic was not stored:", "流量未能保存：").then(&problem.message));
    }
    match outcome {
        Ok(Ok(true)) => ExitCode::SUCCESS,
        Ok(Ok(false)) => ExitCode::FAILURE,
        Ok(Err(problem)) => context.out.failure(&problem),
        Err(ending) => ending.exit(),
    }
}

async fn dispatch(context: &Context, command: Command) -> Success {
    match command {
        Command::Listing(command) => listing::run(context, command).await,
        Command::Change(command) => changes::run(context, command).await,
        Command::Probe(probe) => probe::run(context, probe).await,
        Command::Check(command) => checks::run(context, command).await,
        Command::Call(command) => calls::run(context, command).await,
        Command::Log(command) => log::run(context, command).await,
        Command::Profile(command) => profiles::run(context, command).await,
        Command::Tap(_) | Command::Completions { .. } => {
            unreachable!("these run without a workbench")
        }
    }
}

fn open_window(surroundings: &Surroundings) -> Result<()> {
    let app = std::env::current_exe()
        .unwrap_or_default()
        .with_file_name(format!("mcplumb-app{}", std::env::consts::EXE_SUFFIX));
    if !surroundings.has_display() || !app.exists() {
        Arguments::command().print_help().ok();
        return Ok(());
    }
    let mut command = std::process::Command::new(&app);
    command.env("MCPLUMB_DATA_DIR", &surroundings.data_dir);
    #[cfg(unix)]
    let started = Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(windows)]
    let started = command.spawn().map(drop);
    started.map_err(|error| Problem::io(&app, &error))
}
