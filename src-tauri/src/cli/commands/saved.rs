use std::path::PathBuf;

use clap::Subcommand;
use mcplumb_findings::{Code, Problem, text};
use mcplumb_workbench::{SavedRun, Target};
use serde_json::{Value, json};

use crate::answers::AnswerArguments;
use crate::context::{Context, Success};
use crate::input::read_file;
use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// With --json, prints what `saved run --file` reads, with variables in place of secrets
    ///
    /// 列出已保存的调用；加上 --json 则输出 `saved run --file` 可读取的内容，密钥以变量代替
    List,
    /// Run them all, or those named. Exits with 1 if any fails
    ///
    /// 运行全部或指定的调用；有任何失败则以 1 退出
    Run {
        names: Vec<String>,
        /// Take the calls from this file
        ///
        /// 从此文件读取调用
        #[arg(long)]
        file: Option<PathBuf>,
        /// Run them on this server, in place of the one that each was saved for
        ///
        /// 在此服务器上运行，而不是各自保存时的服务器
        #[arg(long, value_name = "CLIENT/NAME")]
        target: Option<String>,
        #[command(flatten)]
        answers: AnswerArguments,
    },
    /// Remove a saved call
    ///
    /// 删除已保存的调用
    Remove { name: String },
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::List => list(context).await,
        Command::Run { names, file, target, answers } => {
            answers.hand_over(context).await?;
            run_calls(context, &names, file, target).await
        }
        Command::Remove { name } => {
            context.workbench.saved_calls.remove(name).await?;
            Ok(true)
        }
    }
}

async fn list(Context { workbench, out }: &Context) -> Success {
    if out.json {
        out.value(json!(workbench.saved_calls.for_file().await?));
    } else {
        for name in workbench.saved_calls.names().await? {
            out.line(name);
        }
    }
    Ok(true)
}

async fn run_calls(
    Context { workbench, out }: &Context,
    names: &[String],
    file: Option<PathBuf>,
    target: Option<String>,
) -> Success {
    let calls = match file {
        Some(file) => workbench.saved_calls.read_file(&read_file(&file).await?, names).await?,
        None => workbench.saved_calls.stored_calls(names).await?,
    };
    // Passing with nothing run would hide a typing mistake from a server's CI.
    if calls.is_empty() || calls.len() < names.len() {
        let message = text!("There is no such saved call.", "没有这样的已保存调用。");
        return Err(Problem::new(Code::NoSuchCall, message));
    }
    let target = target.map(|id| Target::Entry { id });
    let runs = workbench.saved_calls.run_unattended(calls, target).await;
    print_runs(out, &runs);
    let entries: Value = runs.iter().map(|run| run_json(out, run)).collect();
    out.value(json!({ "calls": entries }));
    Ok(runs.iter().all(|run| run.failure.is_none()))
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
