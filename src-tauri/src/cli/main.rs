//! The command line: arguments and printing. It must not link WebKit, because clients start it as
//! the tap.

mod answers;
mod asking;
mod client_answer;
mod commands;
mod context;
mod given_values;
mod health;
mod input;
mod output;
mod server_arguments;
mod tap;
mod terminal;
mod trace;
mod values;
mod writing;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use mcplumb_findings::{Code, Language, Problem, Result, text};
use mcplumb_mcp::relay::{Ending, Signals};
use mcplumb_workbench::{Surroundings, Workbench};

use context::Context;
use output::Output;

/// Find, edit, probe and record the MCP servers of your AI clients. Without a command, opens the
/// window.
#[derive(Parser)]
#[command(name = "mcplumb", version)]
struct Arguments {
    #[command(subcommand)]
    mode: Option<Mode>,
    /// Keep mcplumb's own data in this folder
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

/// The tap and completions read no config and no settings.
#[derive(Subcommand)]
enum Mode {
    #[command(flatten)]
    Command(commands::Command),
    /// Run a server, or bridge to a remote one, and record all that passes
    Tap(tap::Tap),
    /// Run a client once, and record its requests to the model and to its servers
    Trace(trace::Trace),
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

/// What the main thread has on the other systems.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    if !cfg!(windows) {
        return run();
    }
    // There it has 1 MiB, which a deeply nested config overflows.
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
    thread.expect("a thread can be started").join().unwrap_or(ExitCode::FAILURE)
}

fn run() -> ExitCode {
    let Arguments { mode, data_dir, json } = Arguments::parse_from(tap::own_arguments());
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .expect("a runtime can be started");
    let in_english = Output { json, language: Language::En };
    let mut surroundings = match Surroundings::current(data_dir) {
        Ok(surroundings) => surroundings,
        Err(problem) => return in_english.failure(&problem),
    };
    let moved = match mode {
        Some(Mode::Tap(_) | Mode::Completions { .. }) => Ok(()),
        _ => surroundings.move_former_data(),
    };
    mcplumb_workbench::start_own_log(&surroundings);
    if let Err(problem) = moved {
        tracing::info!("the data stays where it is until the next start: {problem}");
    }
    let status = match mode {
        Some(Mode::Command(commands::Command::Mcp { add_to, .. })) if add_to.is_empty() => {
            runtime.block_on(run_agent(surroundings))
        }
        Some(Mode::Command(command)) => runtime.block_on(run_command(command, surroundings, json)),
        Some(Mode::Tap(tap)) => runtime.block_on(run_tap(tap, &surroundings)),
        Some(Mode::Trace(trace)) => runtime.block_on(trace::run(trace, surroundings, json)),
        Some(Mode::Completions { shell }) => {
            let mut stdout = std::io::stdout();
            clap_complete::generate(shell, &mut Arguments::command(), "mcplumb", &mut stdout);
            ExitCode::SUCCESS
        }
        None => match open_window(&surroundings) {
            Ok(()) => ExitCode::SUCCESS,
            Err(problem) => in_english.failure(&problem),
        },
    };
    // A thread that still waits for input or for a lock must not keep us.
    runtime.shutdown_background();
    status
}

async fn run_command(
    command: commands::Command,
    surroundings: Surroundings,
    json: bool,
) -> ExitCode {
    let workbench = Workbench::new(surroundings);
    workbench.upgrade.finish().await;
    let out = Output { json, language: workbench.preferences.language().await };
    let context = Context { workbench, out };
    let mut signals = Signals::catch();
    let outcome = tokio::select! {
        outcome = commands::run(&context, command) => Ok(outcome),
        signal = signals.next() => Err(Ending::Signal(signal)),
    };
    if let Some(problem) = context.workbench.shut_down().await {
        out.aside(
            &text!("The traffic was not stored.", "流量未能保存。").followed_by(&problem.message),
        );
    }
    match outcome {
        Ok(Ok(true)) => ExitCode::SUCCESS,
        Ok(Ok(false)) => ExitCode::FAILURE,
        Ok(Err(problem)) => out.failure(&problem),
        Err(ending) => ending.exit(),
    }
}

async fn run_tap(tap: tap::Tap, surroundings: &Surroundings) -> ExitCode {
    match mcplumb_workbench::run_tap(surroundings, tap.into()).await {
        Ok(ending) => ending.exit(),
        Err(problem) => {
            // Stdout belongs to the server here, so even with --json a failure goes to stderr.
            Output { json: false, language: Language::En }.failure(&problem);
            ExitCode::from(if problem.code == Code::CommandNotFound { 127 } else { 1 })
        }
    }
}

async fn run_agent(surroundings: Surroundings) -> ExitCode {
    let mut signals = Signals::catch();
    tokio::select! {
        served = mcplumb_workbench::serve_agent(surroundings) => match served {
            Ok(()) => ExitCode::SUCCESS,
            Err(problem) => Output { json: false, language: Language::En }.failure(&problem),
        },
        signal = signals.next() => Ending::Signal(signal).exit(),
    }
}

fn open_window(surroundings: &Surroundings) -> Result<()> {
    let app = mcplumb_workbench::own_command_line()?
        .with_file_name(format!("mcplumb-app{}", std::env::consts::EXE_SUFFIX));
    if !surroundings.has_display() || !app.exists() {
        if let Err(error) = Arguments::command().print_help() {
            tracing::debug!("the help was not printed: {error}");
        }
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
