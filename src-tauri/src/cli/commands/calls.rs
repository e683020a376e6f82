use clap::{Args, Subcommand};
use mcplumb_findings::{Result, Text, text};
use mcplumb_workbench::{Call, CallOutcome, ConnectOptions, Operation, Target, result_as_text};
use serde_json::Value;

use crate::answers::AnswerArguments;
use crate::context::{Context, Success};
use crate::input::read_stdin;
use crate::output::Output;
use crate::server_arguments::ServerArguments;
use crate::values::{revision, seconds};

#[derive(Subcommand)]
pub enum Command {
    /// Call a tool
    ///
    /// 调用工具
    #[command(override_usage = "mcplumb call (CLIENT/NAME | --url URL) TOOL \
        [OPTIONS]\n       mcplumb call TOOL [OPTIONS] -- COMMAND...")]
    Call(WithArguments),
    /// Read a resource
    ///
    /// 读取资源
    #[command(override_usage = "mcplumb read (CLIENT/NAME | --url URL) URI \
        [OPTIONS]\n       mcplumb read URI [OPTIONS] -- COMMAND...")]
    Read(Request),
    /// Get a prompt
    ///
    /// 获取提示词
    #[command(override_usage = "mcplumb prompt (CLIENT/NAME | --url URL) NAME \
        [OPTIONS]\n       mcplumb prompt NAME [OPTIONS] -- COMMAND...")]
    Prompt(WithArguments),
    /// List a server's tools, resources, templates and prompts
    ///
    /// 列出服务器的工具、资源、模板和提示词
    Show {
        #[arg(value_name = "CLIENT/NAME")]
        address: Option<String>,
        /// Speak all that mcplumb can, and not as the entry's client does
        ///
        /// 使用 mcplumb 支持的全部协议功能，而不模仿条目所属的客户端
        #[arg(long)]
        full_protocol: bool,
        #[command(flatten)]
        answers: AnswerArguments,
        #[command(flatten)]
        server: ServerArguments,
    },
}

#[derive(Args)]
pub struct WithArguments {
    /// A JSON object, or - to read one from stdin
    ///
    /// 一个 JSON 对象；用 - 则从标准输入读取
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,
    #[command(flatten)]
    request: Request,
}

#[derive(Args)]
pub struct Request {
    #[arg(num_args = 1..=2, required = true, hide = true)]
    words: Vec<String>,
    /// Seconds to wait without an answer or progress
    ///
    /// 在没有应答或进度时等待的秒数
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
    /// Keep the call under this name
    ///
    /// 以此名称保存该调用
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// JSON that the result must contain when the saved call is run
    ///
    /// 运行已保存的调用时，结果必须包含的 JSON
    #[arg(long, value_name = "JSON", requires = "save")]
    expect: Option<String>,
    #[command(flatten)]
    answers: AnswerArguments,
    #[command(flatten)]
    server: ServerArguments,
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::Call(WithArguments { args, request }) => {
            let arguments = typed_or_piped(args).await?;
            call(context, request, |name| Operation::Tool { name, arguments }).await
        }
        Command::Prompt(WithArguments { args, request }) => {
            let arguments = typed_or_piped(args).await?;
            call(context, request, |name| Operation::Prompt { name, arguments }).await
        }
        Command::Read(request) => call(context, request, |uri| Operation::Resource { uri }).await,
        Command::Show { address, full_protocol, answers, server } => {
            answers.hand_over(context).await?;
            let options = ConnectOptions { full_protocol, ..ConnectOptions::default() };
            show(context, server.target(address)?, options).await
        }
    }
}

async fn typed_or_piped(typed: String) -> Result<String> {
    if typed == "-" { read_stdin().await } else { Ok(typed) }
}

async fn call(
    context: &Context,
    request: Request,
    operation: impl FnOnce(String) -> Operation,
) -> Success {
    let Context { workbench, out } = context;
    let (target, subject) = request.server.with_subject(request.words)?;
    request.answers.hand_over(context).await?;
    let call = Call { target, operation: operation(subject) };
    if let Some(name) = request.save {
        workbench.saved_calls.save(name, call.clone(), request.expect).await?;
    }
    let options = ConnectOptions {
        revision: request.protocol,
        full_protocol: request.full_protocol,
        timeout_seconds: request.timeout,
        sign_in: None,
    };
    let outcome = workbench.playground.call_once(call, options).await?;
    print_outcome(out, &outcome);
    Ok(outcome.is_usable())
}

fn print_outcome(out: &Output, outcome: &CallOutcome) {
    if let Some(result) = &outcome.result {
        if out.json {
            out.raw_json(result);
        } else {
            out.line(result_as_text(result));
        }
    } else if let Some(error) = &outcome.error {
        if out.json {
            out.raw_json(&format!("{{\"error\":{error}}}"));
        } else {
            out.aside(&text!(
                "The server answered with an error: {error}",
                "服务器返回了错误：{error}"
            ));
        }
    }
    for finding in &outcome.findings {
        out.aside(&Text::same(&out.describe_finding(finding)));
    }
}

async fn show(
    Context { workbench, out }: &Context,
    target: Target,
    options: ConnectOptions,
) -> Success {
    let offerings = workbench.playground.offerings_once(target, options).await?;
    let lists = [
        ("tools", &offerings.tools, "name"),
        ("resources", &offerings.resources, "uri"),
        ("resourceTemplates", &offerings.templates, "uriTemplate"),
        ("prompts", &offerings.prompts, "name"),
    ];
    let mut rows = Vec::new();
    // Joined as text, so that each item stays as the server wrote it.
    let mut members = Vec::new();
    for (kind, items, name_key) in lists {
        rows.extend(items.iter().map(|item| offering_row(kind, item, name_key)));
        members.push(format!("\"{kind}\":[{}]", items.join(",")));
    }
    out.table(&rows);
    if out.json {
        out.raw_json(&format!("{{{}}}", members.join(",")));
    }
    for problem in &offerings.problems {
        out.aside(&Text::same(&out.describe(problem)));
    }
    Ok(offerings.problems.is_empty())
}

fn offering_row(kind: &str, json: &str, name_key: &str) -> Vec<String> {
    let item: Value = serde_json::from_str(json).unwrap_or_default();
    let name = item[name_key].as_str().unwrap_or("?");
    let description = item["description"].as_str().unwrap_or_default();
    let first_line = description.lines().next().unwrap_or_default();
    vec![kind.to_owned(), name.to_owned(), first_line.to_owned()]
}
