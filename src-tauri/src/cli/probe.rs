use clap::Args;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use mcplumb_findings::{Finding, text};
use mcplumb_workbench::{ProbeOptions, ProbeReport, Target};
use serde_json::json;

use crate::arguments::{Spelled, revision, seconds};
use crate::output::Output;
use crate::{Context, Success};

#[derive(Args)]
pub struct Probe {
    #[arg(value_name = "CLIENT/NAME")]
    address: Option<String>,
    /// Seconds to wait, in place of the client's own limit
    #[arg(long, value_parser = seconds)]
    timeout: Option<f64>,
    /// Speak only this revision
    #[arg(long, value_parser = revision())]
    protocol: Option<String>,
    #[command(flatten)]
    server: Spelled,
}

pub async fn run(Context { workbench, out }: &Context, probe: Probe) -> Success {
    let target = probe.server.or_entry(probe.address)?;
    let options = ProbeOptions {
        timeout_seconds: probe.timeout,
        revision: probe.protocol,
        count_tokens: false,
    };
    let overview = workbench.servers.overview().await?;
    let enabled = overview
        .servers
        .iter()
        .filter(|server| server.enabled)
        .map(|server| Target::Entry { id: server.id.clone() });
    let (targets, findings): (Vec<_>, Vec<Finding>) = target.map_or_else(
        || (enabled.collect(), overview.findings.clone()),
        |target| (vec![target], Vec::new()),
    );
    let options = &options;
    let mut running: FuturesUnordered<_> = targets
        .into_iter()
        .enumerate()
        .map(|(index, target)| async move {
            (index, workbench.prober.probe(target, options.clone()).await)
        })
        .collect();
    let mut reports = Vec::new();
    while let Some((index, report)) = running.next().await {
        let report = report?;
        print_report(out, &report);
        reports.push((index, report));
    }
    reports.sort_by_key(|(index, _)| *index);
    let findings: Vec<_> = findings.iter().filter(|finding| finding.server.is_none()).collect();
    findings.iter().for_each(|finding| out.finding(finding));
    if reports.is_empty() {
        out.say(&text!("There is no enabled server to probe.", "没有已开启的服务器可供探测。"));
    }
    let entry = |(_, report): &(_, ProbeReport)| {
        let tools: Vec<_> = report
            .tools
            .iter()
            .map(|tool| json!({ "name": tool.name, "description": tool.description }))
            .collect();
        json!({
            "client": report.client,
            "name": report.name,
            "ok": report.ok,
            "protocol": report.protocol,
            "transport": report.transport,
            "startup_ms": report.startup_ms,
            "tools": tools,
            "findings": out.findings_json(&report.findings),
        })
    };
    out.value(json!({
        "servers": reports.iter().map(entry).collect::<Vec<_>>(),
        "findings": out.findings_json(findings.iter().copied()),
    }));
    Ok(reports.iter().all(|(_, report)| report.ok)
        && !reports
            .iter()
            .flat_map(|(_, report)| &report.findings)
            .chain(findings)
            .any(Finding::is_error))
}

fn print_report(out: &Output, report: &ProbeReport) {
    let name =
        report.client.map_or(report.name.clone(), |client| format!("{client}/{}", report.name));
    match report.protocol.as_ref().zip(report.startup_ms).filter(|_| report.ok) {
        Some((protocol, startup)) => {
            let tools =
                report.tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(", ");
            let mark = if report.findings.iter().any(Finding::is_error) { '!' } else { '✓' };
            out.say(&text!(
                "{mark} {name}  {protocol}  {startup} ms  tools ({}): {tools}",
                "{mark} {name}  {protocol}  {startup} 毫秒  工具（{}）：{tools}",
                report.tools.len()
            ));
        }
        None => out.line(format!("✗ {name}")),
    }
    report.findings.iter().for_each(|finding| out.finding(finding));
}
