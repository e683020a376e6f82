use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use mcplumb_findings::{Result, text};
use mcplumb_workbench::{Action, SetupReading, SetupRequest};
use serde_json::json;

use crate::asking::{Terminal, agrees};
use crate::context::{Context, Success};
use crate::given_values::GivenValues;
use crate::input::read_file;
use crate::output::{Output, merged};
use crate::writing::{WriteFlags, change_json, make_change, print_change};

#[derive(Subcommand)]
pub enum Command {
    /// Write your servers, sets and profiles to a file, without secrets or your home's path
    ///
    /// 把你的服务器、组合和配置写入文件，不含密钥和主目录路径
    Export {
        /// Or - for stdout
        ///
        /// 用 - 则写到标准输出
        file: PathBuf,
        /// Only print what the file would hold
        ///
        /// 只输出文件将会包含的内容
        #[arg(long)]
        dry_run: bool,
    },
    /// Add what such a file has and this machine lacks. It starts nothing
    ///
    /// 添加该文件中有而本机没有的内容，不启动任何程序
    Import(Import),
}

#[derive(Args)]
pub struct Import {
    file: PathBuf,
    /// Put every server here, and not into the clients that the file names
    ///
    /// 把所有服务器放到这里，而不是文件中指定的客户端
    #[arg(long, value_name = "CLIENT[:SCOPE]", value_delimiter = ',')]
    to: Vec<String>,
    #[command(flatten)]
    values: GivenValues,
    /// Ask nothing, even at a terminal
    ///
    /// 即使在终端中也不提问
    #[arg(long)]
    no_input: bool,
    #[command(flatten)]
    write: WriteFlags,
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::Export { file, dry_run } => export(context, file, dry_run).await,
        Command::Import(arguments) => import(context, arguments).await,
    }
}

async fn export(Context { workbench, out }: &Context, file: PathBuf, dry_run: bool) -> Success {
    let is_printed = dry_run || file == Path::new("-");
    let exported = workbench.setups.export((!is_printed).then(|| file.clone())).await?;
    if is_printed {
        out.raw_json(exported.text.trim_end());
    } else {
        out.say(&exported.summary);
        out.value(
            json!({ "file": file.to_string_lossy(), "notes": out.texts_json(&exported.notes) }),
        );
    }
    for note in &exported.notes {
        out.aside(note);
    }
    Ok(true)
}

async fn import(context: &Context, arguments: Import) -> Success {
    let Import { file, to, values, no_input, write } = arguments;
    let Context { workbench, out } = context;
    let (text, answers) = (read_file(&file).await?, values.read().await?);
    let mut request = SetupRequest { text, sources: to, answers };
    let reading = workbench.setups.read(request.clone()).await?;
    print_what_it_adds(out, &reading);
    let adds_something = !reading.servers.is_empty() || !reading.profiles.is_empty();
    if let Some(terminal) =
        Terminal::open(out).filter(|_| adds_something && !no_input && !write.dry_run)
    {
        let question = text!(
            "Your clients will run these. Add them? [y/N] ",
            "你的客户端将会运行以上内容。要添加吗？[y/N] "
        );
        if !agrees(out, &terminal, &question).await? {
            out.say(&text!("Nothing was written.", "未写入任何内容。"));
            return Ok(false);
        }
        ask_for_secrets(out, &terminal, &reading, &mut request).await?;
    }
    let is_missing = |id: &&String| request.answers.get(*id).is_none_or(|it| it.trim().is_empty());
    let missing: Vec<_> =
        reading.secrets.iter().map(|secret| &secret.id).filter(is_missing).collect();
    let made = make_change(context, Action::ImportSetup(request.clone()), write).await?;
    print_change(out, &made);
    if let Some(id) = missing.first() {
        out.say(&text!(
            "Give a secret with an option such as --value-env {id}=VARIABLE.",
            "可用 --value-env {id}=VARIABLE 这样的选项提供密钥。"
        ));
    }
    let more = json!({ "servers": reading.servers, "missing": missing });
    out.value(merged(change_json(out, &made), more));
    Ok(write.dry_run || made.report.omissions.iter().all(|it| reading.kept.contains(it)))
}

fn print_what_it_adds(out: &Output, reading: &SetupReading) {
    let indented = |lines: &str| lines.replace('\n', "\n    ");
    for server in &reading.servers {
        let (name, clients) = (&server.name, server.clients.join(", "));
        out.line(format!("{name} → {clients}\n    {}", indented(&server.command)));
    }
    for profile in &reading.profiles {
        out.line(format!("profile/{}\n    {}", profile.name, indented(&profile.settings)));
    }
}

async fn ask_for_secrets(
    out: &Output,
    terminal: &Terminal,
    reading: &SetupReading,
    request: &mut SetupRequest,
) -> Result<()> {
    for secret in &reading.secrets {
        if !request.answers.contains_key(&secret.id) {
            let (id, users) = (&secret.id, secret.used_by.join(", "));
            let prompt = text!(
                "{id}, for {users} (Enter leaves it for later): ",
                "{id}，用于 {users}（直接回车则留待以后填写）："
            );
            request.answers.insert(id.clone(), terminal.secret(prompt.get(out.language)).await?);
        }
    }
    Ok(())
}
