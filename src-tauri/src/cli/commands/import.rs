//! `mcplumb import`: the choice of a way, the values to fill in, a trial, and then the change.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use mcplumb_clients::import::{FoundServer, ImportReading, ImportRequest, Need, Question};
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_workbench::{Action, ImportTrial};
use serde_json::{Value, json};

use super::changes::Place;
use crate::asking::{Terminal, agrees};
use crate::context::{Context, Success};
use crate::given_values::GivenValues;
use crate::input::{read_file, read_stdin};
use crate::output::{Output, merged};
use crate::writing::{WriteFlags, change_json, make_change, print_change};

/// Among more, an optional value is asked for only if it is a secret.
const FEW_QUESTIONS: usize = 5;

#[derive(Args)]
pub struct Import {
    file: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
    #[arg(long)]
    name: Option<String>,
    /// Where the text offers several ways to run a server, take this one, such as docker or http
    ///
    /// 文本提供多种运行方式时选用这一种，例如 docker 或 http
    #[arg(long)]
    way: Vec<String>,
    #[command(flatten)]
    values: GivenValues,
    /// Start each server first as the client would, and write nothing unless all of them work
    ///
    /// 先按客户端的方式启动每个服务器，全部正常才写入
    #[arg(long = "try")]
    try_first: bool,
    /// Ask nothing, even at a terminal
    ///
    /// 即使在终端中也不提问
    #[arg(long)]
    no_input: bool,
    #[command(flatten)]
    write: WriteFlags,
}

pub async fn run(context: &Context, import: Import) -> Success {
    let Context { workbench, out } = context;
    let mut request = import.request().await?;
    let terminal = Terminal::open(out).filter(|_| !import.no_input);
    let mut has_asked = false;
    if let Some(terminal) = &terminal {
        has_asked = interview(context, terminal, &mut request, import.try_first).await?;
    }
    let reading = workbench.imports.read(request.clone()).await?;
    check_every_answer_is_wanted(&request, &reading)?;
    // A pipe that needed no answer is most likely a script's.
    let is_attended = has_asked || std::io::stdin().is_terminal();
    let terminal = terminal.filter(|_| is_attended);

    let mut wants_trial = import.try_first;
    if let Some(terminal) = &terminal
        && !wants_trial
        && reading.missing.is_empty()
    {
        print_commands(out, &reading);
        let question = text!("Try it before it is written? [y/N] ", "写入之前先试用吗？[y/N] ");
        wants_trial = agrees(out, terminal, &question).await?;
        if wants_trial {
            interview(context, terminal, &mut request, true).await?;
        }
    } else if wants_trial {
        print_commands(out, &reading);
    }
    let trials =
        if wants_trial { try_each(context, &request, &reading).await? } else { Vec::new() };
    let details = details_json(out, &reading, &trials);
    if trials.iter().any(|trial| !trial.ok)
        && !goes_ahead(out, terminal.as_ref(), import.write).await?
    {
        out.say(&text!(
            "Nothing was written. Add --force to write it all the same.",
            "未写入任何内容。加上 --force 可照样写入。"
        ));
        out.value(merged(json!({ "id": null, "applied": false }), details));
        return Ok(false);
    }

    let made = make_change(context, Action::Import(request.clone()), import.write).await;
    let made = made.inspect_err(|problem| {
        if problem.code == Code::Placeholder {
            print_what_is_left(out, &reading, &request);
        }
    })?;
    print_change(out, &made);
    if !has_asked {
        print_other_ways(out, &reading, &request);
    }
    print_what_is_left(out, &reading, &request);
    out.value(merged(change_json(out, &made), details));
    Ok(import.write.dry_run || reading.missing.is_empty())
}

impl Import {
    async fn request(&self) -> Result<ImportRequest> {
        let text = match &self.file {
            Some(file) => read_file(file).await?,
            None => read_stdin().await?,
        };
        Ok(ImportRequest {
            sources: vec![self.place.source()],
            text,
            name: self.name.clone(),
            ways: self.way.clone(),
            answers: self.values.read().await?,
        })
    }
}

fn check_every_answer_is_wanted(request: &ImportRequest, reading: &ImportReading) -> Result<()> {
    let ids: Vec<&str> = reading.questions.iter().map(|question| question.id.as_str()).collect();
    let Some(unknown) = request.answers.keys().find(|id| !ids.contains(&id.as_str())) else {
        return Ok(());
    };
    let message = text!("The text does not ask for {unknown}.", "文本没有要求提供 {unknown}。");
    let fix = match ids.join(", ") {
        ids if ids.is_empty() => text!("It asks for nothing.", "它不需要任何值。"),
        ids => text!("It asks for: {ids}", "它需要的是：{ids}"),
    };
    Err(Problem::new(Code::Usage, message).fix(fix))
}

/// Returns whether there was anything to ask.
async fn interview(
    Context { workbench, out }: &Context,
    terminal: &Terminal,
    request: &mut ImportRequest,
    is_for_trial: bool,
) -> Result<bool> {
    let mut has_asked = false;
    for server in workbench.imports.read(request.clone()).await?.servers {
        if server.ways.len() > 1 && !request.ways.contains(&server.chosen) {
            request.ways.push(ask_for_way(out, terminal, &server).await?);
            has_asked = true;
        }
    }
    let mut asked = HashSet::new();
    // An answer may bring up another question, as a relative path does.
    loop {
        let questions = workbench.imports.read(request.clone()).await?.questions;
        let are_few = questions.len() <= FEW_QUESTIONS;
        let is_open = |question: &Question| {
            let is_worth_asking = match question.need {
                Need::Required => true,
                Need::Optional => question.secret || are_few,
                Need::ForTrying => is_for_trial,
            };
            is_worth_asking
                && !request.answers.contains_key(&question.id)
                && !asked.contains(&question.id)
        };
        let Some(question) = questions.into_iter().find(is_open) else { return Ok(has_asked) };
        if let Some(answer) = ask_for_value(out, terminal, &question).await? {
            request.answers.insert(question.id.clone(), answer);
        }
        asked.insert(question.id);
        has_asked = true;
    }
}

async fn ask_for_way(out: &Output, terminal: &Terminal, server: &FoundServer) -> Result<String> {
    let (name, first) = (&server.name, &server.chosen);
    out.say(&text!("{name} can be run in several ways:", "{name} 有多种运行方式："));
    print_ways(out, server);
    loop {
        let answer = terminal
            .line(text!("Which? [{first}] ", "选哪一种？[{first}] ").get(out.language))
            .await?;
        if answer.is_empty() {
            return Ok(first.clone());
        }
        if server.ways.iter().any(|way| way.id == answer) {
            return Ok(answer);
        }
    }
}

/// None leaves the question open.
async fn ask_for_value(
    out: &Output,
    terminal: &Terminal,
    question: &Question,
) -> Result<Option<String>> {
    out.line(format!("{}: {}", question.server, question.description.get(out.language)));
    out.say(&match (&question.default, question.need) {
        (Some(_), _) if question.secret => {
            text!("  Enter takes the default.", "  直接回车则使用默认值。")
        }
        (Some(default), _) => text!("  Enter takes {default}.", "  直接回车则使用 {default}。"),
        (None, Need::Required) => text!(
            "  Enter leaves it for later, and - leaves it out.",
            "  直接回车则留待以后填写，输入 - 则不使用它。"
        ),
        (None, _) => text!("  Enter skips it.", "  直接回车则跳过。"),
    });
    let prompt = match question.choices.join(", ") {
        choices if choices.is_empty() => format!("{}: ", question.id),
        choices => format!("{} ({choices}): ", question.id),
    };
    loop {
        let answer = if question.secret {
            terminal.secret(&prompt).await?
        } else {
            terminal.line(&prompt).await?
        };
        match answer.as_str() {
            "" => return Ok(question.default.clone()),
            "-" => return Ok(Some(String::new())),
            _ if question.choices.is_empty() || question.choices.contains(&answer) => {
                return Ok(Some(answer));
            }
            _ => {}
        }
    }
}

/// After a trial that failed.
async fn goes_ahead(out: &Output, terminal: Option<&Terminal>, write: WriteFlags) -> Result<bool> {
    match terminal {
        Some(terminal) if !write.force && !write.dry_run => {
            agrees(out, terminal, &text!("Write it all the same? [y/N] ", "仍要写入吗？[y/N] "))
                .await
        }
        _ => Ok(write.force),
    }
}

async fn try_each(
    Context { workbench, out }: &Context,
    request: &ImportRequest,
    reading: &ImportReading,
) -> Result<Vec<ImportTrial>> {
    let mut trials = Vec::new();
    for FoundServer { name, .. } in &reading.servers {
        let trial = workbench.imports.try_out(request.clone(), name.clone()).await?;
        if trial.ok {
            let names: Vec<&str> = trial.tools.iter().map(|tool| tool.name.as_str()).collect();
            let (count, tools) = (names.len(), names.join(", "));
            out.say(&text!(
                "✓ {name}  tools ({count}): {tools}",
                "✓ {name}  工具（{count}）：{tools}"
            ));
        } else {
            out.line(format!("✗ {name}"));
        }
        for finding in &trial.findings {
            out.finding(finding);
        }
        trials.push(trial);
    }
    Ok(trials)
}

fn print_commands(out: &Output, reading: &ImportReading) {
    for server in &reading.servers {
        for way in server.ways.iter().filter(|way| way.id == server.chosen) {
            out.line(format!("{}: {}", server.name, way.command.replace('\n', "\n  ")));
        }
    }
}

fn print_ways(out: &Output, server: &FoundServer) {
    let mut rows = Vec::new();
    for way in &server.ways {
        let command = way.command.lines().next().unwrap_or_default();
        rows.push(vec![format!("  {}", way.id), command.to_owned()]);
    }
    out.table(&rows);
}

fn print_other_ways(out: &Output, reading: &ImportReading, request: &ImportRequest) {
    for server in &reading.servers {
        if server.ways.len() > 1 && !request.ways.contains(&server.chosen) {
            let name = &server.name;
            out.say(&text!(
                "{name} can be run in several ways. This is the first; choose with --way:",
                "{name} 有多种运行方式。这里用的是第一种，可用 --way 选择："
            ));
            print_ways(out, server);
        }
    }
}

fn print_what_is_left(out: &Output, reading: &ImportReading, request: &ImportRequest) {
    let row = |question: &Question| {
        vec![format!("  {}", question.id), question.description.get(out.language).to_owned()]
    };
    let is_missing = |question: &&Question| reading.missing.contains(&question.id);
    let required: Vec<_> = reading.questions.iter().filter(is_missing).map(row).collect();
    if !required.is_empty() {
        out.say(&text!(
            "These values are missing. Edit the entry, or import it anew with --value NAME=VALUE, \
             and --value-env NAME for a secret:",
            "还缺少以下值。请编辑该条目，或在重新导入时用 --value NAME=VALUE 提供，密钥则用 --value-env NAME："
        ));
        out.table(&required);
    }
    let is_unused = |question: &&Question| {
        question.need == Need::Optional && !request.answers.contains_key(&question.id)
    };
    let optional: Vec<_> = reading.questions.iter().filter(is_unused).map(row).collect();
    if !optional.is_empty() {
        out.say(&text!(
            "These values are optional. Each has its default, or was left out:",
            "以下值是可选的，均使用了默认值或未写入："
        ));
        out.table(&optional);
    }
}

fn details_json(out: &Output, reading: &ImportReading, trials: &[ImportTrial]) -> Value {
    let mut questions = Vec::new();
    for question in &reading.questions {
        let description = question.description.get(out.language);
        questions.push(merged(json!(question), json!({ "description": description })));
    }
    let mut tried = Vec::new();
    for (server, trial) in reading.servers.iter().zip(trials) {
        tried.push(json!({
            "name": server.name,
            "ok": trial.ok,
            "tools": trial.tools.iter().map(|tool| tool.name.as_str()).collect::<Value>(),
            "findings": out.findings_json(&trial.findings),
        }));
    }
    json!({
        "servers": reading.servers,
        "questions": questions,
        "missing": reading.missing,
        "trials": tried,
    })
}
