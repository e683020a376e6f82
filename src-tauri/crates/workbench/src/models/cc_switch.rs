//! Reads the providers that CC Switch has stored. Its files are never written.

use std::path::Path;

use mcplumb_clients::document::{Document, Format};
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_models::{Api, Endpoint, Extra, KeyHeader, Profile};
use serde_json::Value;
use sqlx::Connection;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};

use super::Saved;
use super::profiles::free_name;
use crate::Workbench;

/// Its name for the client, the provider's name, and the settings that it would write.
type Provider = (String, String, Value);

impl Workbench {
    pub async fn import_cc_switch(&self) -> Result<Saved> {
        let folder = self.surroundings.host.home.join(".cc-switch");
        let mut notes = Vec::new();
        for (app, name, settings) in providers(&folder).await? {
            let Some((profile, key)) = read_provider(&app, &name, &settings) else {
                notes.push(text!(
                    "{name} ({app}) was skipped: it names no gateway for a client that is switched here.",
                    "已跳过 {name}（{app}）：它没有为这里支持的客户端指定网关。"
                ));
                continue;
            };
            let known = self.store.profiles().await?;
            let is_known = known.iter().any(|stored| {
                Profile { name: name.clone(), ..stored.profile.clone() }.endpoint(Api::Chat, None)
                    == profile.endpoint(Api::Chat, None)
                    && stored.profile.preferred_api == profile.preferred_api
                    && stored.key_fingerprint == key.as_deref().map(mcplumb_clients::fingerprint)
            });
            if !is_known {
                let name = free_name(&name, &known);
                notes.push(text!("Imported {name} ({app}).", "已导入 {name}（{app}）。"));
                self.store_profile(Profile { name, ..profile }, key, None).await?;
            }
        }
        notes.extend(
            notes
                .is_empty()
                .then(|| text!("CC Switch has nothing new.", "CC Switch 中没有新的内容。")),
        );
        Ok(Saved { notes })
    }
}

async fn providers(folder: &Path) -> Result<Vec<Provider>> {
    let unreadable = |error: &dyn std::fmt::Display| {
        Problem::new(
            Code::NoCcSwitch,
            text!(
                "No data of CC Switch could be read in {}.",
                "无法在 {} 中读取 CC Switch 的数据。",
                folder.display()
            ),
        )
        .evidence(&error.to_string())
    };
    let database = folder.join("cc-switch.db");
    if database.exists() {
        let mut connection = SqliteConnection::connect_with(
            &SqliteConnectOptions::new().filename(database).read_only(true),
        )
        .await
        .map_err(|error| unreadable(&error))?;
        let rows = sqlx::query_as("SELECT app_type, name, settings_config FROM providers")
            .fetch_all(&mut connection)
            .await;
        let rows: Vec<(String, String, String)> = rows.map_err(|error| unreadable(&error))?;
        return Ok(rows
            .into_iter()
            .map(|(app, name, settings)| {
                (app, name, serde_json::from_str(&settings).unwrap_or_default())
            })
            .collect());
    }
    // Its earlier releases kept one JSON file.
    let config = std::fs::read(folder.join("config.json")).map_err(|error| unreadable(&error))?;
    let config: Value = serde_json::from_str(&mcplumb_clients::Encoding::decode(&config)?.1)
        .map_err(|error| unreadable(&error))?;
    let of_app = |(app, section): (&String, &Value)| -> Vec<Provider> {
        let providers = section["providers"].as_object().into_iter().flatten();
        providers
            .map(|(id, provider)| {
                (
                    app.clone(),
                    provider["name"].as_str().unwrap_or(id).to_owned(),
                    provider["settingsConfig"].clone(),
                )
            })
            .collect()
    };
    Ok(config.as_object().into_iter().flatten().flat_map(of_app).collect())
}

fn read_provider(app: &str, name: &str, settings: &Value) -> Option<(Profile, Option<String>)> {
    let text = |value: &Value| {
        value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
    };
    let base = |value: &Value| text(value).map(|url| url.trim_end_matches('/').to_owned());
    let (endpoint, extras) = match app {
        "claude" => {
            let env = &settings["env"];
            let token = text(&env["ANTHROPIC_AUTH_TOKEN"]);
            let key_header = if token.is_some() { KeyHeader::Bearer } else { KeyHeader::XApiKey };
            let key = token.or_else(|| text(&env["ANTHROPIC_API_KEY"]));
            let own = [
                "ANTHROPIC_BASE_URL",
                "ANTHROPIC_AUTH_TOKEN",
                "ANTHROPIC_API_KEY",
                "ANTHROPIC_MODEL",
            ];
            let extras = env.as_object()?.iter().filter(|(name, _)| !own.contains(&name.as_str()));
            let extras = extras.map(|(name, value)| Extra {
                client: "claude-code".into(),
                name: name.clone(),
                value: value.as_str().map_or(value.to_string(), str::to_owned),
            });
            let base = format!("{}/v1", base(&env["ANTHROPIC_BASE_URL"])?.trim_end_matches("/v1"));
            (
                Endpoint {
                    api: Api::Anthropic,
                    base,
                    key,
                    key_header,
                    model: text(&env["ANTHROPIC_MODEL"]).unwrap_or_default(),
                },
                extras.collect(),
            )
        }
        "codex" => {
            let config = Document::new(text(&settings["config"])?, Format::Toml).get(&[])?;
            let provider = &config["model_providers"][config["model_provider"].as_str()?];
            let key = text(&provider["experimental_bearer_token"])
                .or_else(|| text(&settings["auth"]["OPENAI_API_KEY"]));
            let effort = text(&config["model_reasoning_effort"]).map(|value| Extra {
                client: "codex".into(),
                name: "model_reasoning_effort".into(),
                value,
            });
            let model = text(&config["model"]).unwrap_or_default();
            (
                Endpoint {
                    api: Api::Responses,
                    base: base(&provider["base_url"])?,
                    key,
                    key_header: KeyHeader::Bearer,
                    model,
                },
                effort.into_iter().collect(),
            )
        }
        _ => return None,
    };
    Some((Profile { extras, ..Profile::of(name.to_owned(), &endpoint) }, endpoint.key))
}
