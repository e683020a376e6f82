use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, Subcommand};
use mcplumb_findings::{Code, Problem, Text, mask, text};
use mcplumb_mcp::Identity;
use mcplumb_workbench::{Call, ConnectOptions, Operation, Target};
use serde_json::{Value, json};

use crate::arguments::{Spelled, no_target, read_text, revision, seconds};
use crate::{Context, Success};

#[derive(Subcommand)]
pub enum Command {
    /// Call a tool
    #[command(override_usage = "mcplumb call (CLIENT/NAME | --url URL) TOOL \
        [OPTIONS]\n       mcplumb call TOOL [OPTIONS] -- COMMAND...")]
    Call(WithArguments),
    /// Read a resource
    #[command(override_usage = "mcplumb read (CLIENT/NAME | --url URL) URI \
        [OPTIONS]\n       mcplumb read URI [OPTIONS] -- COMMAND...")]
    Read(Request),
    /// Get a prompt
    #[command(override_usage = "mcplumb prompt (CLIENT/NAME | --url URL) NAME \
        [OPTIONS]\n       mcplumb prompt NAME [OPTIONS] -- COMMAND...")]
    Prompt(WithArguments),
    /// List a server's tools, resources, templates and prompts
    Show {
        #[arg(value_name = "CLIENT/NAME")]
        address: Option<String>,
        #[command(flatten)]
        server: Spelled,
    },
    /// List, run or remove saved calls
    #[command(subcommand)]
    Saved(Saved),
    /// Sign in to a remote server through the browser
    Login {
        #[arg(value_name = "CLIENT/NAME")]
        address: Option<String>,
        /// A registered client id, or the address of a client metadata document
        #[arg(long)]
        client_id: Option<String>,
        /// Read the client's secret from stdin
        #[arg(long, requires = "client_id")]
        secret_stdin: bool,
        /// The port of the redirect address, http://127.0.0.1:PORT/callback
        #[arg(long)]
        port: Option<u16>,
        #[command(flatten)]
        server: Spelled,
    },
    /// Forget the login of a remote server
    Logout {
        #[arg(value_name = "CLIENT/NAME")]
        address: Option<String>,
        #[command(flatten)]
        server: Spelled,
    },
}

#[derive(Subcommand)]
pub enum Saved {
    /// With --json, prints what `saved run --file` reads, with variables in place of secrets
    List,
    /// Run them all, or those named. Exits with 1 if any fails
    Run {
        names: Vec<String>,
        /// Take the calls from this file
        #[arg(long)]
        file: Option<PathBuf>,
        /// Run them on this server, in place of the one that each was saved for
        #[arg(long, value_name = "CLIENT/NAME")]
        target: Option<String>,
    },
    Remove {
        name: String,
    },
}

#[derive(Args)]
pub struct WithArguments {
    /// A JSON object, or - to read one from stdin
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
    #[arg(long, value_parser = seconds)]
    timeout: Option<f64>,
    /// Speak only this revision
    #[arg(long, value_parser = revision())]
    protocol: Option<String>,
    /// Keep the call under this name
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// JSON that the result must contain when the saved call is run
    #[arg(long, value_name = "JSON", requires = "save")]
    expect: Option<String>,
    #[command(flatten)]
    server: Spelled,
}

pub async fn run(context @ Context { workbench, out }: &Context, command: Command) -> Success {
    let arguments =
        async |typed: String| if typed == "-" { read_text(None).await } else { Ok(typed) };
    let one = |server: Spelled, address| server.or_entry(address)?.ok_or_else(no_target);
    match command {
        Command::Call(WithArguments { args, request }) => {
            let arguments = arguments(args).await?;
            return call(context, request, |name| Operation::Tool { name, arguments }).await;
        }
        Command::Prompt(WithArguments { args, request }) => {
            let arguments = arguments(args).await?;
            return call(context, request, |name| Operation::Prompt { name, arguments }).await;
        }
        Command::Read(request) => {
            return call(context, request, |uri| Operation::Resource { uri }).await;
        }
        Command::Show { address, server } => return show(context, one(server, address)?).await,
        Command::Saved(command) => return saved(context, command).await,
        Command::Login { address, client_id, secret_stdin, port, server } => {
            let client_secret =
                if secret_stdin { Some(read_text(None).await?.trim().to_owned()) } else { None };
            let (out, browser) = (*out, workbench.logins.browser());
            let show_page = Arc::new(move |page: &str| {
                out.aside(&text!("Sign in at {page}", "请在此登录：{page}"));
                browser(page);
            });
            let signed_in = workbench
                .playground
                .sign_in(
                    one(server, address)?,
                    Identity { client_id, client_secret, callback_port: port },
                    show_page,
                )
                .await?;
            out.say(&if signed_in {
                text!("Signed in.", "已登录。")
            } else {
                text!("The server asks for no login.", "该服务器不需要登录。")
            });
            out.value(json!({ "signed_in": signed_in }));
        }
        Command::Logout { address, server } => {
            workbench.logins.sign_out(one(server, address)?).await?;
            out.say(&text!("Signed out.", "已退出登录。"));
            out.value(json!({ "signed_in": false }));
        }
    }
    Ok(true)
}

async fn call(
    Context { workbench, out }: &Context,
    request: Request,
    operation: impl FnOnce(String) -> Operation,
) -> Success {
    let (target, subject) = request.server.with_subject(request.words)?;
    let call = Call { target, operation: operation(subject) };
    if let Some(name) = request.save {
        workbench.saved_calls.save(name, call.clone(), request.expect).await?;
    }
    let outcome = workbench
        .playground
        .call_once(
            call,
            ConnectOptions {
                revision: request.protocol,
                timeout_seconds: request.timeout,
                sign_in: None,
            },
        )
        .await?;
    // A result is what was asked for, and stays exact. An error may repeat the key that it refuses.
    match (&outcome.result, &outcome.error.as_deref().map(mask::known_values)) {
        (Some(result), _) if out.json => out.raw_json(result),
        (Some(result), _) => out.line(mcplumb_workbench::result_as_text(result)),
        (_, Some(error)) if out.json => out.raw_json(&format!("{{\"error\":{error}}}")),
        (_, error) => out.aside(&text!(
            "The server answered with an error: {}",
            "服务器返回了错误：{}",
            error.as_deref().unwrap_or_default()
        )),
    }
    outcome
        .findings
        .iter()
        .for_each(|finding| out.aside(&Text::same(&out.describe_finding(finding))));
    Ok(!outcome.failed
        && !outcome
            .findings
            .iter()
            .any(|finding| finding.is_error() && finding.layer == mcplumb_findings::Layer::Results))
}

async fn show(Context { workbench, out }: &Context, target: Target) -> Success {
    let offerings = workbench.playground.offerings_once(target).await?;
    let lists = [
        ("tools", &offerings.tools, "name"),
        ("resources", &offerings.resources, "uri"),
        ("resourceTemplates", &offerings.templates, "uriTemplate"),
        ("prompts", &offerings.prompts, "name"),
    ];
    let masked =
        |items: &[String]| items.iter().map(|item| mask::known_values(item)).collect::<Vec<_>>();
    let lists = lists.map(|(kind, items, key)| (kind, masked(items), key));
    let row = |kind: &str, item: &str, key: &str| {
        let item: Value = serde_json::from_str(item).unwrap_or_default();
        [
            kind,
            item[key].as_str().unwrap_or("?"),
            item["description"].as_str().and_then(|text| text.lines().next()).unwrap_or_default(),
        ]
        .map(str::to_owned)
        .to_vec()
    };
    out.table(
        lists
            .iter()
            .flat_map(|(kind, items, key)| items.iter().map(|item| row(kind, item, key)))
            .collect(),
    );
    if out.json {
        out.raw_json(&format!(
            "{{{}}}",
            lists.map(|(kind, items, _)| format!("\"{kind}\":[{}]", items.join(","))).join(",")
        ));
    }
    offerings.problems.iter().for_each(|problem| out.aside(&Text::same(&out.describe(problem))));
    Ok(offerings.problems.is_empty())
}

async fn saved(Context { workbench, out }: &Context, command: Saved) -> Success {
    match command {
        Saved::List if out.json => {
            out.value(json!(workbench.saved_calls.for_file().await?));
            Ok(true)
        }
        Saved::List => {
            for name in workbench.saved_calls.names().await? {
                out.line(name);
            }
            Ok(true)
        }
        Saved::Remove { name } => workbench.saved_calls.remove(name).await.map(|()| true),
        Saved::Run { names, file, target } => {
            let calls = match file {
                Some(file) => {
                    workbench.saved_calls.read_file(&read_text(Some(&file)).await?, &names).await?
                }
                None => workbench.saved_calls.stored_calls(&names).await?,
            };
            // Passing with nothing run would hide a typing mistake from a server's CI.
            if calls.is_empty() || calls.len() < names.len() {
                return Err(Problem::new(
                    Code::NoSuchCall,
                    text!("There is no such saved call.", "没有这样的已保存调用。"),
                ));
            }
            let runs = workbench
                .saved_calls
                .run_unattended(calls, target.map(|id| Target::Entry { id }))
                .await;
            let mut last_server = None;
            for run in &runs {
                if let Some(server) = &run.server
                    && last_server.replace(server) != Some(server)
                {
                    out.say(&text!("On {server}:", "在 {server} 上："));
                }
                match &run.failure {
                    None => out.line(format!("✓ {}", run.name)),
                    Some(failure) => {
                        out.line(format!("✗ {}\n  {}", run.name, out.describe(failure)))
                    }
                }
            }
            let entries = runs.iter().map(|run| {
                json!({
                    "name": run.name,
                    "server": run.server,
                    "passed": run.failure.is_none(),
                    "failure": run.failure.as_ref().map(|failure| out.problem_json(failure)),
                })
            });
            out.value(json!({ "calls": entries.collect::<Vec<_>>() }));
            Ok(runs.iter().all(|run| run.failure.is_none()))
        }
    }
}
