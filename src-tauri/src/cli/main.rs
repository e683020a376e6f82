//! The command line: arguments and printing. It must not link WebKit, because clients start it as
//! the tap.

// A release build lays out the nested futures of a command in one query.
#![recursion_limit = "256"]

mod answers;
mod asking;
mod client_answer;
mod commands;
mod context;
mod given_values;
mod health;
mod help;
mod input;
mod output;
mod reload;
mod server_arguments;
mod tap;
mod terminal;
mod trace;
mod values;
mod writing;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use mcplumb_findings::{Code, Language, Problem, Result, text};
use mcplumb_mcp::relay::{Ending, Signals};
use mcplumb_workbench::{Surroundings, Workbench};
use tokio::runtime::Runtime;

use context::Context;
use output::Output;

/// Find, edit, probe and record the MCP servers of your AI clients. Without a command, opens the
/// window.
///
/// 查找、编辑、探测并记录你的 AI 客户端的 MCP 服务器；不带命令则打开窗口
#[derive(Parser)]
#[command(name = "mcplumb", version)]
struct Arguments {
    #[command(subcommand)]
    mode: Option<Mode>,
    /// Keep mcplumb's own data in this folder
    ///
    /// 把 mcplumb 自己的数据存放在此文件夹
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Print JSON
    ///
    /// 输出 JSON
    #[arg(long, global = true)]
    json: bool,
}

/// The tap and completions read no config and no settings.
#[derive(Subcommand)]
enum Mode {
    #[command(flatten)]
    Command(commands::Command),
    /// Run a server, or bridge to a remote one, and record all that passes
    ///
    /// 运行服务器或桥接到远程服务器，并记录经过的一切
    Tap(tap::Tap),
    /// Run a client once, and record its requests to the model and to its servers
    ///
    /// 运行一次客户端，并记录它对模型和服务器的请求
    Trace(trace::Trace),
    /// Print a completion script
    ///
    /// 输出命令补全脚本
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
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .expect("a runtime can be started");
    let Arguments { mode, data_dir, json } = parse_arguments(&runtime);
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
            let mut command = help::in_language(Arguments::command(), Language::En);
            clap_complete::generate(shell, &mut command, "mcplumb", &mut stdout);
            ExitCode::SUCCESS
        }
        None => match open_window(&runtime, &surroundings) {
            Ok(()) => ExitCode::SUCCESS,
            Err(problem) => in_english.failure(&problem),
        },
    };
    // A thread that still waits for input or for a lock must not keep us.
    runtime.shutdown_background();
    status
}

/// Only help needs the language, which is in the settings.
fn parse_arguments(runtime: &Runtime) -> Arguments {
    Arguments::try_parse_from(tap::own_arguments()).unwrap_or_else(|error| {
        let helps = [ErrorKind::DisplayHelp, ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand];
        if helps.contains(&error.kind()) {
            command_for_help(runtime, Surroundings::current(None))
                .get_matches_from(tap::own_arguments());
        }
        error.exit()
    })
}

fn command_for_help(runtime: &Runtime, surroundings: Result<Surroundings>) -> clap::Command {
    let chosen = async { Some(Workbench::new(surroundings.ok()?).preferences.language().await) };
    help::in_language(Arguments::command(), runtime.block_on(chosen).unwrap_or(Language::En))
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

fn open_window(runtime: &Runtime, surroundings: &Surroundings) -> Result<()> {
    let app = mcplumb_workbench::own_command_line()?
        .with_file_name(format!("mcplumb-app{}", std::env::consts::EXE_SUFFIX));
    if !surroundings.has_display() || !app.exists() {
        if let Err(error) = command_for_help(runtime, Ok(surroundings.clone())).print_help() {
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
