use clap::{Args, Subcommand};
use mcplumb_doctor::decision::Decision;
use mcplumb_findings::{Code, Severity, Text, text};
use mcplumb_workbench::{Checkup, CheckupOptions, FixOptions, Fixed, Health, Issue, Repair};
use serde_json::{Value, json};

use crate::answers::AnswerArguments;
use crate::client_answer::{answer_json, print_answer};
use crate::context::{Context, Success};
use crate::health::{health_json, print_chain, print_links};
use crate::output::{Output, merged};
use crate::server_arguments::ServerArguments;
use crate::values::seconds;
use crate::writing::{WriteFlags, change_json, print_change};

#[derive(Subcommand)]
pub enum Command {
    /// Follow each failure to its layer, its cause and its fix
    ///
    /// 追查每个故障所在的环节、原因和解决办法
    Doctor(Box<Doctor>),
}

#[derive(Args)]
pub struct Doctor {
    #[arg(value_name = "CLIENT/NAME")]
    address: Option<String>,
    /// Apply the fixes that were tried and lose nothing, and check again
    ///
    /// 应用已经试过且不会丢失内容的修复，然后重新检查
    #[arg(long)]
    fix: bool,
    /// Also apply the fix that is only offered for the finding with this code
    ///
    /// 同时应用此代码对应的、不会自动应用的修复
    #[arg(long, value_name = "CODE", value_parser = code, requires = "fix")]
    pick: Vec<Code>,
    /// Also send each client's gateway one tiny request, which costs tokens
    ///
    /// 同时向每个客户端的网关发送一个极小的请求（会消耗 token）
    #[arg(long)]
    models: bool,
    /// Also run each client's own listing command, and report where it disagrees
    ///
    /// 同时运行各客户端自己的列表命令，并报告不一致之处
    #[arg(long, conflicts_with = "dry_run")]
    ask_client: bool,
    /// Print masked Markdown for a bug report
    ///
    /// 输出已遮盖密钥的 Markdown，用于报告问题
    #[arg(long, conflicts_with = "json")]
    report: bool,
    #[arg(long, value_parser = seconds)]
    timeout: Option<f64>,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    inputs: AnswerArguments,
    #[command(flatten)]
    server: ServerArguments,
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::Doctor(arguments) => doctor(context, *arguments).await,
    }
}

fn code(name: &str) -> Result<Code, &'static str> {
    Code::named(name).ok_or("no such code; `mcplumb doctor` shows each finding's in brackets")
}

async fn doctor(context: &Context, arguments: Doctor) -> Success {
    let Context { workbench, out } = context;
    let Doctor { address, fix, pick, models, ask_client, report, timeout, write, inputs, server } =
        arguments;
    let target = server.or_entry(address)?;
    inputs.hand_over(context).await?;
    if target.is_none() {
        workbench.inputs.ask_for_every_server().await?;
    }
    let print_health = if target.is_some() { print_links } else { print_chain };
    let options =
        CheckupOptions { timeout_seconds: timeout, test_models: models, dry_run: write.dry_run };
    let mut changes = Vec::new();
    let Fixed { mut checkup, refusals } = if fix {
        let tell = |made| {
            print_change(out, &made);
            changes.push(change_json(out, &made));
        };
        workbench
            .fixer
            .fix(target.clone(), options, FixOptions { picked: pick, force: write.force }, tell)
            .await?
    } else {
        Fixed {
            checkup: workbench.checkups.check(target.clone(), options).await?,
            refusals: Vec::new(),
        }
    };
    let mut answers = Vec::new();
    if ask_client {
        answers = workbench.asker.ask_about(&mut checkup, target.as_ref()).await?;
    }

    if report {
        out.line(workbench.checkups.markdown(&checkup).await);
    } else {
        print_checkup(out, &checkup, print_health);
        for (client, answer) in &answers {
            print_answer(out, client, answer);
        }
    }
    for refusal in &refusals {
        out.aside(&Text::same(&out.describe(refusal)));
    }
    let chains = checkup.servers.iter().map(|server| {
        let project = server.project.as_ref().map(|project| project.to_string_lossy());
        let chain: Vec<_> = server.chain.iter().map(|link| (link.layer, link.state)).collect();
        json!({
            "name": server.name,
            "id": server.id,
            "project": project,
            "chain": chain,
            "health": health_json(out, server),
        })
    });
    out.value(json!({
        "findings": checkup.issues().map(|issue| issue_json(out, issue)).collect::<Vec<_>>(),
        "servers": chains.collect::<Vec<_>>(),
        "asked": answers.iter().map(|(client, it)| answer_json(out, client, it)).collect::<Value>(),
        "fixed": changes,
        "refused": refusals.iter().map(|refusal| out.problem_json(refusal)).collect::<Vec<_>>(),
    }));
    Ok(refusals.is_empty() && !checkup.issues().any(|issue| issue.finding.is_error()))
}

fn issue_json(out: &Output, issue: &Issue) -> Value {
    let offered = match &issue.repair {
        Some(Repair { decision: Decision::Offered(reason), .. }) => {
            json!({ "reason": reason, "message": reason.explanation().get(out.language) })
        }
        _ => Value::Null,
    };
    let more = json!({
        "project": issue.finding.project.as_ref().map(|project| project.to_string_lossy()),
        "fixable": issue.is_mended_automatically(),
        "offered": offered,
        "next_step": issue.next_step,
        "exchange": issue.exchange,
    });
    merged(out.finding_json(&issue.finding), more)
}

fn print_checkup(out: &Output, checkup: &Checkup, print_health: fn(&Output, &Health)) {
    for issue in &checkup.general {
        print_issue(out, issue, address_of(issue).as_deref());
    }
    for server in &checkup.servers {
        print_health(out, server);
        for issue in &server.issues {
            print_issue(out, issue, Some(&server.name));
        }
    }
    let errors = checkup.issues().filter(|issue| issue.finding.is_error()).count();
    let warnings =
        checkup.issues().filter(|issue| issue.finding.severity == Severity::Warning).count();
    out.say(&text!(
        "Errors: {errors}. Warnings: {warnings}.",
        "错误：{errors}。警告：{warnings}。"
    ));
    let automatic = checkup.issues().filter(|issue| issue.is_mended_automatically()).count();
    if automatic > 0 {
        out.say(&text!(
            "`mcplumb doctor --fix` mends {automatic}.",
            "`mcplumb doctor --fix` 可修复 {automatic} 项。"
        ));
    }
}

/// For a stray, or a server that is switched off.
fn address_of(Issue { finding, .. }: &Issue) -> Option<String> {
    Some(format!("{}/{}", finding.client.as_ref()?, finding.server.as_ref()?))
}

fn print_issue(out: &Output, issue: &Issue, address: Option<&str>) {
    out.finding(&issue.finding);
    let Some(why) = issue.repair.as_ref().and_then(|repair| repair.why_offered.as_ref()) else {
        return;
    };
    let command = issue.command_to_see_fix(address);
    out.say(&text!("  A fix is only offered.", "  有一项修复，但不会自动应用。").followed_by(why));
    out.say(&text!("  To see it: {command}", "  查看方法：{command}"));
}
