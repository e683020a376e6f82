use clap::Subcommand;
use mcplumb_workbench::Action;
use mcplumb_workbench::checkup::{Checkup, CheckupOptions, Issue};
use mcplumb_workbench::findings::text;
use serde_json::json;

use crate::arguments::{Spelled, seconds};
use crate::changes::{Write, change_json, print_change};
use crate::output::{Output, merged};
use crate::{Context, Success};

#[derive(Subcommand)]
pub enum Command {
    /// Follow each failure to its layer, its cause and its fix
    Doctor {
        #[arg(value_name = "CLIENT/NAME")]
        address: Option<String>,
        /// Apply the safe fixes, and check again
        #[arg(long)]
        fix: bool,
        /// Also send each client's gateway one tiny request, which costs tokens
        #[arg(long)]
        models: bool,
        /// Print masked Markdown for a bug report
        #[arg(long, conflicts_with = "json")]
        report: bool,
        #[arg(long, value_parser = seconds)]
        timeout: Option<f64>,
        #[command(flatten)]
        write: Write,
        #[command(flatten)]
        server: Spelled,
    },
    /// Say which layer an error from a client belongs to
    Explain {
        #[arg(required = true, allow_hyphen_values = true)]
        error: String,
    },
    /// Show what each tool costs in context and how often it was called, as of the last probe
    Tools,
}

pub async fn run(context @ Context { workbench, out }: &Context, command: Command) -> Success {
    match command {
        Command::Doctor { address, fix, models, report, timeout, write, server } => {
            let (target, options) =
                (server.or_entry(address)?, CheckupOptions { timeout_seconds: timeout, test_models: models });
            let mut fixes = Vec::new();
            let mut tell = |outcome| match outcome {
                Ok(preview) => {
                    print_change(out, &preview, !write.dry_run);
                    fixes.push(change_json(out, &preview, !write.dry_run));
                }
                Err(problem) => out.aside(&mcplumb_workbench::findings::Text::same(&out.describe(&problem))),
            };
            let checkup = if fix && !write.dry_run {
                workbench.fix_safely(target, options, write.force, &mut tell).await?
            } else {
                workbench.checkup(target, options).await?
            };
            for repair in
                checkup.issues().filter(|issue| fix && write.dry_run && issue.safe).filter_map(|issue| issue.repair)
            {
                tell(workbench.preview(Action::Fix { repair }).await);
            }
            if report {
                out.line(workbench.markdown(&checkup))
            } else {
                print_checkup(out, &checkup)
            }
            let finding = |issue: &Issue| {
                merged(out.finding_json(&issue.finding), json!({ "fixable": issue.safe, "exchange": issue.exchange }))
            };
            let chains = checkup.servers.iter().map(|server| json!({ "name": server.name, "chain": server.chain }));
            out.value(json!({
                "findings": checkup.issues().map(finding).collect::<Vec<_>>(),
                "servers": chains.collect::<Vec<_>>(),
                "fixed": fixes,
            }));
            Ok(!checkup.issues().any(|issue| issue.finding.is_error()))
        }
        Command::Explain { error } => {
            let found = workbench.explain_error(error).await?;
            found.iter().for_each(|found| {
                out.line(format!(
                    "{}: {}\n  → {}",
                    json!(found.layer).as_str().unwrap_or_default(),
                    found.meaning.get(out.language),
                    found.command
                ))
            });
            if found.is_empty() {
                out.say(&text!(
                    "Cannot tell from this text. `mcplumb doctor` checks every layer.",
                    "无法根据这段文字判断。`mcplumb doctor` 会检查每一层。"
                ));
            }
            let entries = found.iter().map(|found| {
                json!({
                    "layer": found.layer,
                    "meaning": found.meaning.get(out.language),
                    "check": found.command,
                })
            });
            out.value(json!({ "explanations": entries.collect::<Vec<_>>() }));
            Ok(true)
        }
        Command::Tools => tools(context).await,
    }
}

fn print_checkup(out: &Output, checkup: &Checkup) {
    checkup.general.iter().for_each(|issue| out.finding(&issue.finding));
    for server in &checkup.servers {
        let links =
            server.chain.iter().map(|(layer, link)| format!("{} {}", link.mark(), layer.name().get(out.language)));
        out.line(format!("{}\n  {}", server.name, links.collect::<Vec<_>>().join("  ")));
        server.issues.iter().for_each(|issue| out.finding(&issue.finding));
    }
    let count = |counts: fn(&Issue) -> bool| checkup.issues().filter(|issue| counts(issue)).count();
    let (errors, warnings) = (count(|issue| issue.finding.is_error()), count(|issue| !issue.finding.is_error()));
    out.say(&text!("Errors: {errors}. Warnings: {warnings}.", "错误：{errors}。警告：{warnings}。"));
    if let safe @ 1.. = count(|issue| issue.safe) {
        out.say(&text!("`mcplumb doctor --fix` mends {safe}.", "`mcplumb doctor --fix` 可修复 {safe} 项。"));
    }
    if let others @ 1.. = count(|issue| issue.repair.is_some() && !issue.safe) {
        out.say(&text!("The window offers a fix for {others}.", "有 {others} 项可在窗口中修复。"));
    }
}

async fn tools(Context { workbench, out }: &Context) -> Success {
    let costs = workbench.tool_costs().await?;
    let header =
        [text!("tool", "工具"), text!("tokens (estimate)", "token（估算）"), text!("calls", "调用次数"), text!("", "")];
    let mut rows = vec![header.iter().map(|name| name.get(out.language).to_owned()).collect::<Vec<_>>()];
    let total = |name: String, tools: &[mcplumb_workbench::checkup::ToolCost]| {
        vec![name, tools.iter().filter(|tool| tool.enabled).map(|tool| tool.tokens).sum::<usize>().to_string()]
    };
    for client in costs.chunk_by(|a, b| a.client == b.client) {
        rows.push(total(client[0].client.into(), client));
        for server in client.chunk_by(|a, b| a.id == b.id) {
            rows.push(total(format!("  {}", server[0].server), server));
            rows.extend(server.iter().map(|tool| {
                let state = if !tool.enabled {
                    text!("off", "已关闭")
                } else if tool.changed.is_some() {
                    text!("changed", "有变化")
                } else {
                    text!("", "")
                };
                vec![
                    format!("    {}", tool.tool),
                    tool.tokens.to_string(),
                    tool.calls.map_or("-".into(), |calls| calls.to_string()),
                    state.get(out.language).into(),
                ]
            }));
        }
    }
    if costs.is_empty() {
        out.say(&text!(
            "No tools have been seen yet. Run `mcplumb probe` first.",
            "还没有见过任何工具。请先运行 `mcplumb probe`。"
        ))
    } else {
        out.table(rows)
    }
    out.value(json!({ "tools": costs }));
    Ok(true)
}
