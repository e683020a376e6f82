use clap::{Args, Subcommand, ValueEnum};
use mcplumb_clients::Pair;
use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Api, Extra, KeyHeader, Profile, presets};
use mcplumb_workbench::{Action, ProfileNotes};
use serde_json::json;

use crate::arguments::{assignment, read_text};
use crate::changes::{Write, change};
use crate::{Context, Success};

#[derive(Subcommand)]
pub enum Command {
    /// Save a gateway as a profile
    Add(Box<Add>),
    /// Show the profiles, and what each client uses now
    List,
    /// Switch clients to a profile
    Use {
        name: String,
        #[command(flatten)]
        clients: Clients,
    },
    /// Return clients to their own login
    Reset(Clients),
    /// Send one tiny request as the client would. Without a name, with what its files say now
    Test {
        name: Option<String>,
        #[arg(long)]
        client: String,
    },
    /// List the models that a profile's endpoint offers
    Models { name: String },
    /// Remove a profile and its key
    Remove { name: String },
    /// Copy CC Switch's providers. Its files are only read
    Import,
}

#[derive(Args)]
pub struct Clients {
    #[arg(long, value_delimiter = ',', required_unless_present = "all", conflicts_with = "all")]
    client: Vec<String>,
    /// Every installed client whose switch is verified
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    write: Write,
}

#[derive(Args)]
pub struct Add {
    name: String,
    #[arg(long, value_name = "URL", required_unless_present = "preset")]
    base_url: Option<String>,
    /// Anthropic, OpenAI, OpenRouter, DeepSeek, TaoToken or Ollama
    #[arg(long, value_parser = preset)]
    preset: Option<Profile>,
    #[arg(long)]
    model: String,
    /// Read the key from stdin
    #[arg(long)]
    key_stdin: bool,
    /// The header that carries the key to the Anthropic API
    #[arg(long)]
    key_header: Option<Header>,
    /// Another base URL for one API: anthropic, chat or responses
    #[arg(long, value_name = "API=URL", value_parser = assignment)]
    api_url: Vec<Pair>,
    /// Another model for one API
    #[arg(long, value_name = "API=MODEL", value_parser = assignment)]
    api_model: Vec<Pair>,
    /// The API for a client that speaks several
    #[arg(long, value_name = "API")]
    prefer: Option<String>,
    /// A client's setting that comes and goes with the profile
    #[arg(long, value_name = "CLIENT:NAME=VALUE", value_parser = extra)]
    extra: Vec<Extra>,
    /// Replace the profile of this name
    #[arg(long)]
    replace: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Header {
    Bearer,
    XApiKey,
}

pub async fn run(context @ Context { workbench, out }: &Context, command: Command) -> Success {
    let tell = |ProfileNotes { notes }| {
        notes.iter().for_each(|note| out.say(note));
        out.value(json!({ "notes": out.texts_json(&notes) }));
    };
    match command {
        Command::Add(add) => {
            let key = if add.key_stdin { Some(read_text(None).await?) } else { None };
            let replaces = add.replace.then(|| add.name.clone());
            let mut saved = workbench.profiles.save(add.profile()?, key, replaces).await?;
            saved.notes.push(text!("Saved.", "已保存。"));
            tell(saved);
        }
        Command::Import => tell(workbench.profiles.import_cc_switch().await?),
        Command::List => list(context).await?,
        Command::Use { name, clients } => {
            return change(
                context,
                Action::UseProfile { profile: name, clients: clients.client },
                clients.write,
            )
            .await;
        }
        Command::Reset(clients) => {
            return change(context, Action::ResetModel { clients: clients.client }, clients.write)
                .await;
        }
        Command::Remove { name } => workbench
            .profiles
            .remove(name)
            .await
            .map(|()| tell(ProfileNotes { notes: vec![text!("Removed.", "已删除。")] }))?,
        Command::Models { name } => {
            let models = workbench.models.list_for_profile(&name).await?;
            models.iter().for_each(|model| out.line(model));
            out.value(json!({ "models": models }));
        }
        Command::Test { name, client } => {
            let report = workbench.models.test(name, client).await?;
            out.say(&match &report.problem {
                Some(problem) => Text::same(&format!(
                    "✗ {} [{}]\n  {}",
                    report.url,
                    json!(report.verdict).as_str().unwrap_or_default(),
                    out.describe(problem)
                )),
                None => text!(
                    "✓ {}: first token after {} ms",
                    "✓ {}：首个 token 用时 {} 毫秒",
                    report.url,
                    report.first_token_ms.unwrap_or_default()
                ),
            });
            let problem = report.problem.as_ref().map(|problem| out.problem_json(problem));
            out.value(json!({
                "ok": problem.is_none(),
                "verdict": report.verdict,
                "url": report.url,
                "first_token_ms": report.first_token_ms,
                "working_base_url": report.working_base,
                "problem": problem,
            }));
            return Ok(report.problem.is_none());
        }
    }
    Ok(true)
}

async fn list(Context { workbench, out }: &Context) -> Result<()> {
    let models = workbench.models.overview().await?;
    out.table(
        models
            .profiles
            .iter()
            .map(|row| {
                vec![
                    row.profile.name.clone(),
                    row.profile.base_url.clone(),
                    row.profile.model.clone(),
                    json!(row.key_store).as_str().unwrap_or("-").into(),
                ]
            })
            .collect(),
    );
    let mut clients = Vec::new();
    for client in &models.clients {
        let label = client.label;
        if client.uses.is_empty() && client.installed {
            out.say(&text!("{label}: its own login", "{label}：官方登录"));
        }
        for gateway in &client.uses {
            let part = gateway
                .part
                .as_ref()
                .map(|part| format!(" ({})", part.get(out.language)))
                .unwrap_or_default();
            let name = gateway.profile.as_deref().map_or(text!("not saved", "未保存"), Text::same);
            out.line(format!(
                "{label}{part}: {}  {}  {}",
                name.get(out.language),
                gateway.url,
                gateway.model
            ));
        }
        client.overrides.iter().for_each(|note| out.line(format!("  {}", note.get(out.language))));
        client.problems.iter().for_each(|problem| out.line(format!("  {}", out.describe(problem))));
        let uses: Vec<_> = client
            .uses
            .iter()
            .map(|gateway| json!({ "profile": gateway.profile, "url": gateway.url, "model": gateway.model }))
            .collect();
        clients.push(json!({ "client": client.client, "uses": uses, "overrides": out.texts_json(&client.overrides) }));
    }
    let profiles = models.profiles.iter().map(|row| {
        json!({
            "name": row.profile.name,
            "base_url": row.profile.base_url,
            "model": row.profile.model,
            "key_store": row.key_store,
        })
    });
    out.value(json!({ "profiles": profiles.collect::<Vec<_>>(), "clients": clients }));
    Ok(())
}

impl Add {
    fn profile(self) -> Result<Profile> {
        let api = |name: &str| {
            serde_json::from_value::<Api>(name.into()).map_err(|_| {
                Problem::new(
                    Code::Usage,
                    text!(
                        "The APIs are anthropic, chat and responses.",
                        "可用的 API 有 anthropic、chat 和 responses。"
                    ),
                )
            })
        };
        let mut profile = Profile {
            name: self.name,
            model: self.model,
            extras: self.extra,
            ..self.preset.unwrap_or_default()
        };
        if let Some(base_url) = self.base_url {
            profile.move_to(base_url);
        }
        profile.preferred_api =
            self.prefer.as_deref().map(api).transpose()?.or(profile.preferred_api);
        for pair in self.api_url {
            profile.apis.entry(api(&pair.name)?).or_default().base_url = Some(pair.value);
        }
        for pair in self.api_model {
            profile.apis.entry(api(&pair.name)?).or_default().model = Some(pair.value);
        }
        if let Some(header) = self.key_header {
            profile.apis.entry(Api::Anthropic).or_default().key_header =
                if let Header::Bearer = header { KeyHeader::Bearer } else { KeyHeader::XApiKey };
        }
        Ok(profile)
    }
}

fn preset(name: &str) -> std::result::Result<Profile, &'static str> {
    presets()
        .into_iter()
        .find(|preset| preset.name.eq_ignore_ascii_case(name))
        .ok_or("no such preset")
}

fn extra(text: &str) -> std::result::Result<Extra, &'static str> {
    let (client, pair) = text
        .split_once(':')
        .and_then(|(client, rest)| Some((client, Pair::parse(rest, '=')?)))
        .ok_or("expected CLIENT:NAME=VALUE")?;
    Ok(Extra { client: client.into(), name: pair.name, value: pair.value })
}
