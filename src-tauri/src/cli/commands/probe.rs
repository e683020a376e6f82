use std::collections::BTreeMap;

use clap::Args;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use mcplumb_findings::{Code, Finding, Result, text};
use mcplumb_workbench::{ProbeOptions, ProbeReport, Target};
use serde_json::{Value, json};

use crate::answers::AnswerArguments;
use crate::context::{Context, Success};
use crate::output::Output;
use crate::server_arguments::ServerArguments;
use crate::values::{revision, seconds};

#[derive(Args)]
pub struct Probe {
    #[arg(value_name = "CLIENT/NAME")]
    address: Option<String>,
    /// Seconds to wait, in place of the client's own limit
    ///
    /// 等待的秒数，代替客户端自己的时限
    #[arg(long, value_parser = seconds)]
    timeout: Option<f64>,
    /// Speak only this revision
    ///
    /// 只使用此协议版本
    #[arg(long, value_parser = revision())]
    protocol: Option<String>,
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

struct Wanted {
    target: Target,
    /// Its client refuses the file that it is in.
    is_blocked: bool,
}

pub async fn run(context: &Context, probe: Probe) -> Success {
    let Context { workbench, out } = context;
    let mut targets = Vec::new();
    let mut of_files = Vec::new();
    probe.answers.hand_over(context).await?;
    match probe.server.or_entry(probe.address)? {
        Some(Target::Entry { id }) => {
            let health = workbench.health.of(&id).await?;
            of_files.extend(health.blocked_by.iter().map(|issue| issue.finding.clone()));
            let is_blocked = !of_files.is_empty();
            targets.push(Wanted { target: Target::Entry { id }, is_blocked });
        }
        Some(target) => targets.push(Wanted { target, is_blocked: false }),
        None => {
            workbench.inputs.ask_for_every_server().await?;
            let (overview, healths) = workbench.servers.overview_to_check().await?;
            of_files = overview.findings;
            // A server's own findings come with its report.
            of_files.retain(|finding| finding.server.is_none());
            for (server, health) in overview.servers.into_iter().zip(healths) {
                if !server.enabled {
                    continue;
                }
                let is_blocked = !health.blocked_by.is_empty();
                targets.push(Wanted { target: Target::Entry { id: server.id }, is_blocked });
                for issue in health.blocked_by {
                    if !of_files.contains(&issue.finding) {
                        of_files.push(issue.finding);
                    }
                }
            }
        }
    }
    let options = ProbeOptions {
        timeout_seconds: probe.timeout,
        revision: probe.protocol,
        full_protocol: probe.full_protocol,
    };
    let reports = probe_side_by_side(context, targets, &options).await?;
    for finding in &of_files {
        out.finding(finding);
    }
    if reports.is_empty() {
        out.say(&text!("There is no enabled server to probe.", "没有已开启的服务器可供探测。"));
    }
    out.value(json!({
        "servers": reports.iter().map(|report| report_json(out, report)).collect::<Value>(),
        "findings": out.findings_json(&of_files),
    }));
    let all_work = reports.iter().all(|report| report.ok && !has_error(&report.findings));
    Ok(all_work && !has_error(&of_files))
}

/// As their clients would start them. Prints each report.
pub async fn check_entries(context: &Context, ids: Vec<String>) -> Result<Vec<ProbeReport>> {
    let wanted =
        ids.into_iter().map(|id| Wanted { target: Target::Entry { id }, is_blocked: false });
    let options = ProbeOptions { timeout_seconds: None, revision: None, full_protocol: false };
    probe_side_by_side(context, wanted.collect(), &options).await
}

/// Prints each report as it comes, and returns them in the order of the targets.
async fn probe_side_by_side(
    Context { workbench, out }: &Context,
    targets: Vec<Wanted>,
    options: &ProbeOptions,
) -> Result<Vec<ProbeReport>> {
    let mut running = FuturesUnordered::new();
    for (index, Wanted { target, is_blocked }) in targets.into_iter().enumerate() {
        running.push(async move {
            (index, is_blocked, workbench.prober.probe(target, options.clone()).await)
        });
    }
    let mut reports = BTreeMap::new();
    while let Some((index, is_blocked, report)) = running.next().await {
        let report = report?;
        print_report(out, &report, is_blocked);
        reports.insert(index, report);
    }
    Ok(reports.into_values().collect())
}

fn print_report(out: &Output, report: &ProbeReport, is_blocked: bool) {
    let name = match report.client {
        Some(client) => format!("{client}/{}", report.name),
        None => report.name.clone(),
    };
    if report.ok
        && let Some(protocol) = &report.protocol
        && let Some(startup) = report.startup_ms
    {
        let names: Vec<&str> = report.tools.iter().map(|tool| tool.name.as_str()).collect();
        let (count, tools) = (names.len(), names.join(", "));
        let mark = if is_blocked || has_error(&report.findings) { '!' } else { '✓' };
        out.say(&text!(
            "{mark} {name}  {protocol}  {startup} ms  tools ({count}): {tools}",
            "{mark} {name}  {protocol}  {startup} 毫秒  工具（{count}）：{tools}"
        ));
    } else if report.findings.iter().any(lacks_command) {
        out.say(&text!("? {name}  not checked", "? {name}  未检查"));
    } else {
        out.line(format!("✗ {name}"));
    }
    for finding in &report.findings {
        out.finding(finding);
    }
}

pub fn report_json(out: &Output, report: &ProbeReport) -> Value {
    let mut tools = Vec::new();
    for tool in &report.tools {
        tools.push(json!({ "name": tool.name, "description": tool.description }));
    }
    json!({
        "client": report.client,
        "name": report.name,
        "ok": report.ok,
        "protocol": report.protocol,
        "transport": report.transport,
        "startup_ms": report.startup_ms,
        "tools": tools,
        "differs": out.texts_json(&report.differs),
        "findings": out.findings_json(&report.findings),
    })
}

fn has_error(findings: &[Finding]) -> bool {
    findings.iter().any(Finding::is_error)
}

/// The server was not started, because a part of its command is not known.
fn lacks_command(finding: &Finding) -> bool {
    matches!(finding.problem.code, Code::NeedsInput | Code::UnknownCommand)
}
