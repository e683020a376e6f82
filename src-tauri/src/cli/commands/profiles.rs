use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use mcplumb_clients::Pair;
use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Api, Extra, KeyHeader, Profile, presets};
use mcplumb_system::shell;
use mcplumb_workbench::{Action, ClientModel, ProfileTest, Standing};
use serde_json::{Value, json};

use crate::context::{Context, Success};
use crate::input::{read_file, read_stdin};
use crate::output::{Output, json_name};
use crate::values::assignment;
use crate::writing::{WriteFlags, change};

#[derive(Subcommand)]
pub enum Command {
    /// Save a gateway as a profile
    ///
    /// 把网关保存为配置
    Add(Box<Add>),
    /// Change some of a profile's settings, and keep the others
    ///
    /// 修改配置的部分设置，其余保持不变
    Edit(Box<Edit>),
    /// Show the profiles, and what each client uses now
    ///
    /// 显示各个配置，以及每个客户端当前使用什么
    List,
    /// Switch clients to a profile
    ///
    /// 把客户端切换到某个配置
    Use {
        name: String,
        #[command(flatten)]
        clients: Clients,
    },
    /// Return clients to their own login
    ///
    /// 让客户端恢复使用自己的登录
    Reset(Clients),
    /// Send one tiny request as the client would. Without a name, with what its files say now
    ///
    /// 按客户端的方式发送一个极小的请求；不指定名称则使用其文件中的当前设置
    Test {
        name: Option<String>,
        #[arg(long, required_unless_present = "all")]
        client: Option<String>,
        /// Every profile at once, the quickest first. Without a client, each as one that suits it
        ///
        /// 同时测试所有配置，最快的排在最前；不指定客户端则各自选用合适的客户端
        #[arg(long, conflicts_with = "name")]
        all: bool,
    },
    /// List the models that a profile's endpoint offers
    ///
    /// 列出配置的端点提供的模型
    Models { name: String },
    /// Remove a profile and its key
    ///
    /// 删除配置及其密钥
    Remove { name: String },
    /// Copy CC Switch's providers. Its files are only read
    ///
    /// 复制 CC Switch 的供应商；只读取它的文件
    Import {
        /// The folder of cc-switch.db, if that is not where CC Switch's settings say
        ///
        /// cc-switch.db 所在的文件夹（如果不在 CC Switch 设置所指的位置）
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct Clients {
    #[arg(long, value_delimiter = ',', required_unless_present = "all", conflicts_with = "all")]
    client: Vec<String>,
    /// Every installed client whose switch is verified
    ///
    /// 所有已安装且切换方式经过验证的客户端
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    write: WriteFlags,
}

#[derive(Args)]
pub struct Add {
    name: String,
    #[arg(long, value_name = "URL", required_unless_present_any = ["preset", "from"])]
    base_url: Option<String>,
    /// Read the gateway from a snippet, such as `export ANTHROPIC_BASE_URL=…` lines. `-` is stdin
    ///
    /// 从片段（例如几行 `export ANTHROPIC_BASE_URL=…`）中读取网关；`-` 表示标准输入
    #[arg(long, value_name = "FILE", conflicts_with_all = ["preset", "base_url"])]
    from: Option<PathBuf>,
    /// Anthropic, OpenAI, OpenRouter, DeepSeek, TaoToken or Ollama
    ///
    /// Anthropic、OpenAI、OpenRouter、DeepSeek、TaoToken 或 Ollama
    #[arg(long, value_parser = preset)]
    preset: Option<Profile>,
    #[command(flatten)]
    settings: Settings,
    /// Replace the profile of this name whole, but for its key
    ///
    /// 整个替换同名配置，但保留其密钥
    #[arg(long)]
    replace: bool,
}

#[derive(Args)]
pub struct Edit {
    name: String,
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    #[command(flatten)]
    settings: Settings,
    /// Remove an extra setting
    ///
    /// 删除一项附加设置
    #[arg(long, value_name = "CLIENT:NAME")]
    without: Vec<String>,
}

#[derive(Args)]
struct Settings {
    /// Without one, a client that has a default uses that
    ///
    /// 不指定时，有默认模型的客户端使用其默认模型
    #[arg(long)]
    model: Option<String>,
    /// Read the key from stdin
    ///
    /// 从标准输入读取密钥
    #[arg(long)]
    key_stdin: bool,
    /// The header that carries the key to the Anthropic API
    ///
    /// 向 Anthropic API 传递密钥所用的请求头
    #[arg(long)]
    key_header: Option<KeyHeaderName>,
    /// Another base URL for one API: anthropic, chat or responses
    ///
    /// 为某一种 API 另设 Base URL：anthropic、chat 或 responses
    #[arg(long, value_name = "API=URL", value_parser = assignment)]
    api_url: Vec<Pair>,
    /// Another model for one API
    ///
    /// 为某一种 API 另设模型
    #[arg(long, value_name = "API=MODEL", value_parser = assignment)]
    api_model: Vec<Pair>,
    /// The API for a client that speaks several
    ///
    /// 客户端支持多种 API 时选用哪一种
    #[arg(long, value_name = "API")]
    prefer: Option<String>,
    /// A client's setting that comes and goes with the profile
    ///
    /// 随配置一起写入和移除的客户端设置
    #[arg(long, value_name = "CLIENT:NAME=VALUE", value_parser = extra)]
    extra: Vec<Extra>,
}

#[derive(Clone, Copy, ValueEnum)]
enum KeyHeaderName {
    Bearer,
    XApiKey,
}

pub async fn run(context: &Context, command: Command) -> Success {
    let Context { workbench, out } = context;
    match command {
        Command::Add(arguments) => add(context, *arguments).await,
        Command::Edit(arguments) => edit(context, *arguments).await,
        Command::List => list(context).await,
        Command::Use { name, clients } => {
            let action = Action::UseProfile { profile: name, clients: clients.client };
            change(context, action, clients.write).await
        }
        Command::Reset(clients) => {
            change(context, Action::ResetModel { clients: clients.client }, clients.write).await
        }
        Command::Test { name, client: Some(client), all: false } => {
            test(context, name, client).await
        }
        Command::Test { client, .. } => test_all(context, client).await,
        Command::Models { name } => models(context, &name).await,
        Command::Remove { name } => {
            workbench.profiles.remove(name).await?;
            print_notes(out, &[text!("Removed.", "已删除。")]);
            Ok(true)
        }
        Command::Import { from } => {
            print_notes(out, &workbench.profiles.import_cc_switch(from).await?.notes);
            Ok(true)
        }
    }
}

async fn add(context: &Context, add: Add) -> Success {
    let workbench = &context.workbench;
    let (mut start, mut key, mut notes) =
        (add.preset.clone().unwrap_or_default(), None, Vec::new());
    if let Some(file) = &add.from {
        let pasted = workbench.profiles.read_pasted(read_file(file).await?).await?;
        (start, key, notes) = (pasted.profile, pasted.key, pasted.notes);
    }
    if add.settings.key_stdin {
        key = Some(read_stdin().await?);
    }
    let replaces = if add.replace { Some(add.name.clone()) } else { None };
    let profile = add.settings.applied_to(Profile { name: add.name, ..start }, add.base_url)?;
    save(context, profile, key, replaces, notes).await
}

async fn edit(context: &Context, edit: Edit) -> Success {
    let mut profile = context.workbench.profiles.for_editing(&edit.name).await?;
    for unwanted in &edit.without {
        let Some(index) = profile.extras.iter().position(|it| name_of(it) == *unwanted) else {
            let message =
                text!("It has no extra setting {unwanted}.", "它没有附加设置 {unwanted}。");
            return Err(Problem::new(Code::BadInput, message));
        };
        profile.extras.remove(index);
    }
    let key = if edit.settings.key_stdin { Some(read_stdin().await?) } else { None };
    let profile = edit.settings.applied_to(profile, edit.base_url)?;
    save(context, profile, key, Some(edit.name), Vec::new()).await
}

fn name_of(extra: &Extra) -> String {
    format!("{}:{}", extra.client, extra.name)
}

async fn save(
    Context { workbench, out }: &Context,
    profile: Profile,
    key: Option<String>,
    replaces: Option<String>,
    mut notes: Vec<Text>,
) -> Success {
    let name = profile.name.trim().to_owned();
    notes.extend(workbench.profiles.save(profile, key, replaces).await?.notes);
    notes.push(text!("Saved.", "已保存。"));
    let behind = workbench.models.clients_behind(name.clone()).await?.join(",");
    if !behind.is_empty() {
        let command = use_command(&name, &behind);
        notes.push(text!(
            "Some clients still have its old settings. `{command}` updates them.",
            "部分客户端仍在使用它的旧设置。可运行 `{command}` 更新。"
        ));
    }
    print_notes(out, &notes);
    Ok(true)
}

fn use_command(profile: &str, clients: &str) -> String {
    format!("mcplumb profile use {} --client {clients}", shell::quote(profile))
}

fn print_notes(out: &Output, notes: &[Text]) {
    for note in notes {
        out.say(note);
    }
    out.value(json!({ "notes": out.texts_json(notes) }));
}

async fn models(Context { workbench, out }: &Context, profile: &str) -> Success {
    let models = workbench.models.list_for_profile(profile).await?;
    for model in &models {
        out.line(model);
    }
    out.value(json!({ "models": models }));
    Ok(true)
}

async fn test(
    Context { workbench, out }: &Context,
    profile: Option<String>,
    client: String,
) -> Success {
    let report = workbench.models.test(profile, client).await?;
    let url = &report.url;
    match &report.problem {
        Some(problem) => {
            let verdict = json_name(&report.verdict);
            out.line(format!("✗ {url} [{verdict}]\n  {}", out.describe(problem)));
        }
        None => {
            let delay = report.first_token_ms.unwrap_or_default();
            out.say(&text!(
                "✓ {url}: first token after {delay} ms",
                "✓ {url}：首个 token 用时 {delay} 毫秒"
            ));
        }
    }
    out.value(json!({
        "ok": report.problem.is_none(),
        "verdict": report.verdict,
        "url": url,
        "first_token_ms": report.first_token_ms,
        "working_base_url": report.working_base,
        "problem": report.problem.as_ref().map(|problem| out.problem_json(problem)),
    }));
    Ok(report.problem.is_none())
}

async fn test_all(Context { workbench, out }: &Context, client: Option<String>) -> Success {
    let tests = workbench.models.test_all(client).await?;
    let mut rows = Vec::new();
    let mut results = Vec::new();
    for ProfileTest { profile, client, label, first_token_ms, problem } in &tests {
        let (mark, outcome) = match problem {
            Some(problem) => ("✗", problem.code.to_string()),
            None => ("✓", format!("{} ms", first_token_ms.unwrap_or_default())),
        };
        rows.push(vec![format!("{mark} {profile}"), (*label).to_owned(), outcome]);
        results.push(json!({
            "profile": profile,
            "client": client,
            "ok": problem.is_none(),
            "first_token_ms": first_token_ms,
            "problem": problem.as_ref().map(|problem| out.problem_json(problem)),
        }));
    }
    if tests.is_empty() {
        out.say(&text!("There are no profiles.", "还没有配置。"));
    }
    out.table(&rows);
    for test in &tests {
        if let Some(problem) = &test.problem {
            out.line(format!("\n{}: {}", test.profile, out.describe(problem)));
        }
    }
    out.value(json!({ "tests": results }));
    Ok(tests.iter().all(|test| test.problem.is_none()))
}

async fn list(Context { workbench, out }: &Context) -> Success {
    let overview = workbench.models.overview().await?;
    let mut rows = Vec::new();
    let mut profiles = Vec::new();
    for row in overview.profiles {
        let Profile { name, base_url, model, extras, .. } = row.profile;
        let extras: Vec<String> = extras.iter().map(name_of).collect();
        profiles.push(json!({
            "name": name,
            "base_url": base_url,
            "model": model,
            "key_store": row.key_store,
            "extras": extras,
        }));
        rows.push(vec![name, base_url, model, json_name(&row.key_store), extras.join(" ")]);
    }
    out.table(&rows);
    for client in &overview.clients {
        print_client(out, client);
    }
    let clients: Value = overview.clients.iter().map(|client| client_json(out, client)).collect();
    out.value(json!({ "profiles": profiles, "clients": clients }));
    Ok(true)
}

fn print_client(out: &Output, client: &ClientModel) {
    let label = client.label;
    if client.standing == Standing::Unreadable {
        out.say(&text!("{label}: its settings cannot be read", "{label}：无法读取其设置"));
    } else if client.uses.is_empty() && client.installed {
        out.say(&text!("{label}: its own login", "{label}：官方登录"));
    }
    for gateway in &client.uses {
        let who = match &gateway.part {
            Some(part) => format!("{label} ({})", part.get(out.language)),
            None => label.to_owned(),
        };
        let profile = match &gateway.profile {
            Some(name) => Text::same(name),
            None => text!("not saved", "未保存"),
        };
        out.line(format!(
            "{who}: {}  {}  {}",
            profile.get(out.language),
            gateway.url,
            gateway.model
        ));
    }
    if let Some(note) = note_on_standing(client) {
        out.line(format!("  {}", note.get(out.language)));
    }
    for note in &client.overrides {
        out.line(format!("  {}", note.get(out.language)));
    }
    for problem in client.all_problems() {
        out.line(format!("  {}", out.describe(problem)));
    }
}

fn note_on_standing(client: &ClientModel) -> Option<Text> {
    let command = |profile| use_command(profile, client.client);
    match &client.standing {
        Standing::OutOfDate { profile } => Some(text!(
            "It is out of date: {profile} has been edited since. `{}` applies it again.",
            "已过期：{profile} 之后被修改过。可运行 `{}` 重新应用。",
            command(profile)
        )),
        Standing::ChangedOutside { profile } => Some(text!(
            "It was changed outside mcplumb after {profile} was applied. `{}` applies that again.",
            "应用 {profile} 之后，它在 mcplumb 之外被修改过。可运行 `{}` 重新应用。",
            command(profile)
        )),
        Standing::Removed { profile } => Some(text!(
            "These are the settings of {profile}, which has been removed. The next switch drops them.",
            "这些是已删除的配置 {profile} 的设置，下次切换时不会保留。"
        )),
        _ => None,
    }
}

fn client_json(out: &Output, client: &ClientModel) -> Value {
    let mut uses = Vec::new();
    for used in &client.uses {
        uses.push(json!({ "profile": used.profile, "url": used.url, "model": used.model }));
    }
    json!({
        "client": client.client,
        "standing": client.standing,
        "uses": uses,
        "overrides": out.texts_json(&client.overrides),
        "problems": client.all_problems().map(|it| out.problem_json(it)).collect::<Value>(),
    })
}

impl Settings {
    fn applied_to(self, mut profile: Profile, base_url: Option<String>) -> Result<Profile> {
        profile.model = self.model.unwrap_or(profile.model);
        profile.extras.retain(|old| self.extra.iter().all(|new| name_of(new) != name_of(old)));
        profile.extras.extend(self.extra);
        if let Some(base_url) = base_url {
            profile.move_to(base_url);
        }
        if let Some(name) = &self.prefer {
            profile.preferred_api = Some(api(name)?);
        }
        for pair in self.api_url {
            profile.apis.entry(api(&pair.name)?).or_default().base_url = Some(pair.value);
        }
        for pair in self.api_model {
            profile.apis.entry(api(&pair.name)?).or_default().model = Some(pair.value);
        }
        if let Some(header) = self.key_header {
            profile.apis.entry(Api::Anthropic).or_default().key_header = match header {
                KeyHeaderName::Bearer => KeyHeader::Bearer,
                KeyHeaderName::XApiKey => KeyHeader::XApiKey,
            };
        }
        Ok(profile)
    }
}

fn api(name: &str) -> Result<Api> {
    serde_json::from_value(name.into()).map_err(|_| {
        let message = text!(
            "The APIs are anthropic, chat and responses.",
            "可用的 API 有 anthropic、chat 和 responses。"
        );
        Problem::new(Code::Usage, message)
    })
}

fn preset(name: &str) -> std::result::Result<Profile, &'static str> {
    presets()
        .into_iter()
        .find(|preset| preset.name.eq_ignore_ascii_case(name))
        .ok_or("no such preset")
}

fn extra(text: &str) -> std::result::Result<Extra, &'static str> {
    const EXPECTED: &str = "expected CLIENT:NAME=VALUE";
    let (client, rest) = text.split_once(':').ok_or(EXPECTED)?;
    let pair = Pair::parse(rest, '=').ok_or(EXPECTED)?;
    Ok(Extra { client: client.into(), name: pair.name, value: pair.value })
}
