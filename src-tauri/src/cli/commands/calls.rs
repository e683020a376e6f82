use clap::{Args, Subcommand};
use mcplumb_clients::Pair;
use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_workbench::{
    Call, CallOutcome, CalledOnce, ConnectOptions, Expectation, Operation, result_as_text,
};

use super::show;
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
    #[command(override_usage = "mcplumb call (CLIENT/NAME | --url URL) TOOL [NAME=VALUE]... \
        [OPTIONS]\n       mcplumb call TOOL [NAME=VALUE]... [OPTIONS] -- COMMAND...")]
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
    #[command(override_usage = "mcplumb prompt (CLIENT/NAME | --url URL) NAME [NAME=VALUE]... \
        [OPTIONS]\n       mcplumb prompt NAME [NAME=VALUE]... [OPTIONS] -- COMMAND...")]
    Prompt(WithArguments),
    /// List a server's tools, resources, templates and prompts
    ///
    /// 列出服务器的工具、资源、模板和提示词
    Show(show::Show),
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
    #[arg(num_args = 1.., required = true, hide = true)]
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
    /// JSON that the result must contain, or the exit status is 1. It is saved with the call
    ///
    /// 结果必须包含的 JSON，否则以 1 退出；它会随调用一起保存
    #[arg(long, value_name = "JSON")]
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
        Command::Show(arguments) => show::run(context, arguments).await,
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
    let (target, subject, rest) = request.server.with_subject(request.words)?;
    let mut call = Call { target, operation: operation(subject) };
    let takes_assignments = !matches!(call.operation, Operation::Resource { .. });
    let mut assignments = Vec::new();
    for word in &rest {
        assignments
            .push(Pair::parse(word, '=').filter(|_| takes_assignments).ok_or_else(|| stray(word))?);
    }
    let expectation = Expectation::parse(request.expect.as_deref())?;
    request.answers.hand_over(context).await?;
    let options = ConnectOptions {
        revision: request.protocol,
        full_protocol: request.full_protocol,
        timeout_seconds: request.timeout,
        ..ConnectOptions::default()
    };
    let called = workbench.playground.call_once(call.clone(), &assignments, options).await;
    // The arguments' types are known only once the server has been asked.
    if let Some(name) = request.save.filter(|_| called.is_ok() || assignments.is_empty()) {
        if let Ok(called) = &called {
            call.operation = called.operation.clone();
        }
        workbench.saved_calls.save(name, call, request.expect.clone()).await?;
    }
    let CalledOnce { outcome, stderr, .. } = called?;
    let outcome = outcome.map_err(|problem| match problem.evidence {
        Some(_) => problem,
        None => problem.evidence(&stderr),
    })?;
    print_outcome(out, &outcome);
    let has_passed = match request.expect.map(|_| expectation.judge(&outcome)) {
        Some(Ok(())) if expectation.takes_any_failure() => {
            outcome.findings.iter().all(|it| it.problem.code != Code::NoSuchTool)
        }
        Some(Ok(())) => outcome.failed || outcome.is_usable(),
        Some(Err(mismatch)) => {
            out.aside(&Text::same(&out.describe(&mismatch)));
            false
        }
        None => outcome.is_usable(),
    };
    if !has_passed && !stderr.is_empty() {
        out.aside(&text!("The server's stderr:", "服务器的 stderr："));
        stderr.lines().for_each(|line| out.aside(&Text::same(&format!("  | {line}"))));
    }
    Ok(has_passed)
}

fn stray(word: &str) -> Problem {
    let word = mcplumb_findings::mask::text(word);
    let message = text!("{word} is one word too many.", "{word} 是多余的参数。");
    let fix = text!(
        "Name the server, then the tool or the prompt, then each argument as name=value.",
        "请依次给出服务器、工具或提示词，然后以 name=value 的形式给出各个参数。"
    );
    Problem::new(Code::Usage, message).fix(fix)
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
