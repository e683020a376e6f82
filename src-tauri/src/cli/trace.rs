//! `mcplumb trace`. Stdout and the exit status are the client's, so all of ours goes to stderr.

use std::process::ExitCode;

use clap::Args;
use mcplumb_findings::{Code, Result, Text, text};
use mcplumb_mcp::relay::Ending;
use mcplumb_workbench::{Surroundings, TraceSummary, Workbench};
use serde_json::{Value, json};

use crate::output::Output;

#[derive(Args)]
pub struct Trace {
    /// claude, codex, opencode or kilo, and its arguments
    ///
    /// claude、codex、opencode 或 kilo，及其参数
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub async fn run(trace: Trace, surroundings: Surroundings, json: bool) -> ExitCode {
    let workbench = Workbench::new(surroundings);
    workbench.upgrade.finish().await;
    let out = Output { json: false, language: workbench.preferences.language().await };
    match run_client(trace, &workbench, &out, json).await {
        Ok(ending) => ending.exit(),
        Err(problem) => {
            out.failure(&problem);
            ExitCode::from(if problem.code == Code::CommandNotFound { 127 } else { 1 })
        }
    }
}

async fn run_client(
    trace: Trace,
    workbench: &Workbench,
    out: &Output,
    json: bool,
) -> Result<Ending> {
    let ready = workbench.traces.prepare(&trace.command[0], trace.command[1..].to_vec()).await?;
    let mut omissions = ready.omissions.clone();
    if !json {
        omissions.drain(..).for_each(|omission| say(out, &omission));
    }
    let (ending, summary) = workbench.traces.run(ready).await?;
    if let Some(problem) = workbench.shut_down().await {
        let lost = text!("The traffic was not stored.", "流量未能保存。");
        omissions.push(lost.followed_by(&problem.message));
    }
    if json {
        let mut value = json!(summary);
        value["omissions"] = out.texts_json(&omissions);
        value["problems"] =
            summary.findings.problems().map(|it| out.problem_json(it)).collect::<Value>();
        out.aside(&Text::same(&value.to_string()));
    } else {
        omissions.iter().for_each(|omission| say(out, omission));
        print_summary(out, &summary);
    }
    Ok(ending)
}

fn print_summary(out: &Output, summary: &TraceSummary) {
    say(out, &summary.headline());
    for problem in summary.findings.problems() {
        say(out, &Text::same(&out.describe(problem)));
    }
    if summary.requests > 0 {
        let next = text!(
            "`mcplumb log --models` lists them, and Traffic shows them among the servers' messages.",
            "可用 `mcplumb log --models` 列出这些请求，流量页会把它们与服务器的消息一起显示。"
        );
        say(out, &next);
    }
}

fn say(out: &Output, text: &Text) {
    out.aside(&Text::same(&format!("mcplumb: {}", text.get(out.language))));
}
