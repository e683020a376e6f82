use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_workbench::{ConnectOptions, SavedRun, junit_report};
use serde_json::{Value, json};

use crate::answers::AnswerArguments;
use crate::context::{Context, Success};
use crate::input::read_file;
use crate::output::Output;
use crate::server_arguments::ServerArguments;
use crate::values::seconds;

#[derive(Subcommand)]
pub enum Command {
    /// With --json, prints what `saved run --file` reads, with variables in place of secrets
    ///
    /// 列出已保存的调用；加上 --json 则输出 `saved run --file` 可读取的内容，密钥以变量代替
    List,
    /// Run them all, or those named. Exits with 1 if any fails
    ///
    /// 运行全部或指定的调用；有任何失败则以 1 退出
    Run(Box<Run>),
    /// Remove a saved call
    ///
    /// 删除已保存的调用
    Remove { name: String },
}

#[derive(Args)]
pub struct Run {
    names: Vec<String>,
    /// Take the calls from this file, and run them in its order
    ///
    /// 从此文件读取调用，并按其中的顺序运行
    #[arg(long)]
    file: Option<PathBuf>,
    /// Write a JUnit report to this file
    ///
    /// 把 JUnit 报告写入此文件
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Run them on this server, in place of their own. So do --url and a command
    ///
    /// 在此服务器上运行，而不是各自的服务器；--url 和命令也有同样的作用
    #[arg(long, value_name = "CLIENT/NAME")]
    target: Option<String>,
    /// Seconds to wait for each call without an answer or progress
    ///
    /// 每个调用在没有应答或进度时等待的秒数
    #[arg(long, value_parser = seconds)]
    timeout: Option<f64>,
    /// Speak all that mcplumb can, and not as the entry's client does
    ///
    /// 使用 mcplumb 支持的全部协议功能，而不模仿条目所属的客户端
    #[arg(long)]
    full_protocol: bool,
    #[command(flatten)]
    answers: AnswerArguments,
    #[command(flatten)]
    server: ServerArguments,
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::List => list(context).await,
        Command::Run(run) => run_calls(context, *run).await,
        Command::Remove { name } => {
            context.workbench.saved_calls.remove(name).await?;
            Ok(true)
        }
    }
}

async fn list(Context { workbench, out }: &Context) -> Success {
    if out.json {
        out.raw_json(&workbench.saved_calls.as_file().await?);
    } else {
        for name in workbench.saved_calls.names().await? {
            out.line(name);
        }
    }
    Ok(true)
}

async fn run_calls(context @ Context { workbench, out }: &Context, run: Run) -> Success {
    let Run { names, file, junit, target, timeout, full_protocol, answers, server } = run;
    let (saved, target) = (&workbench.saved_calls, server.or_entry(target)?);
    // If this run is refused, an earlier one's report must not stand for it.
    if let Some(file) = &junit {
        let failure =
            Some(Problem::new(Code::BadInput, text!("The run did not finish.", "运行没有完成。")));
        write_report(
            file,
            &[SavedRun { name: "saved run".into(), server: None, failure, duration_ms: 0 }],
        )?;
    }
    answers.hand_over(context).await?;
    let calls = match file {
        Some(file) => saved.read_file(&read_file(&file).await?, &names, target.as_ref()).await?,
        None => saved.stored_calls(&names).await?,
    };
    // Passing with nothing run would hide a typing mistake from a server's CI.
    if calls.is_empty() || names.iter().any(|name| calls.iter().all(|call| call.name != *name)) {
        let message = text!("There is no such saved call.", "没有这样的已保存调用。");
        return Err(Problem::new(Code::NoSuchCall, message));
    }
    let options =
        ConnectOptions { timeout_seconds: timeout, full_protocol, ..ConnectOptions::default() };
    let runs = saved.run_unattended(&calls, target, options).await;
    print_runs(out, &runs);
    if let Some(file) = junit {
        write_report(&file, &runs)?;
    }
    let entries: Value = runs.iter().map(|run| run_json(out, run)).collect();
    out.value(json!({ "calls": entries }));
    Ok(runs.iter().all(|run| run.failure.is_none()))
}

fn write_report(file: &Path, runs: &[SavedRun]) -> Result<()> {
    std::fs::create_dir_all(file.with_file_name(""))
        .and_then(|()| std::fs::write(file, junit_report(runs)))
        .map_err(|error| Problem::io(file, &error))
}

fn print_runs(out: &Output, runs: &[SavedRun]) {
    let mut last_server = None;
    for run in runs {
        if let Some(server) = &run.server
            && last_server != Some(server)
        {
            out.say(&text!("On {server}:", "在 {server} 上："));
            last_server = Some(server);
        }
        match &run.failure {
            None => out.line(format!("✓ {}", run.name)),
            Some(failure) => out.line(format!("✗ {}\n  {}", run.name, out.describe(failure))),
        }
    }
}

fn run_json(out: &Output, run: &SavedRun) -> Value {
    json!({
        "name": run.name,
        "server": run.server,
        "passed": run.failure.is_none(),
        "failure": run.failure.as_ref().map(|failure| out.problem_json(failure)),
    })
}
