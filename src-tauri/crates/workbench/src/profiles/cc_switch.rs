//! Reads the providers that CC Switch has stored. Its files are never written.

use std::path::Path;

use mcplumb_clients::CcSwitchProvider;
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_models::Api;
use serde_json::Value;
use sqlx::Connection;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};

use super::{KeyedProfile, ProfileNotes, Profiles, free_profile_name};
use crate::store::StoredProfile;

struct Provider {
    /// CC Switch's name for the client.
    app: String,
    name: String,
    /// What it would write into the client's files.
    settings: Value,
}

impl Profiles {
    pub async fn import_cc_switch(&self) -> Result<ProfileNotes> {
        let folder = self.surroundings.host.home.join(".cc-switch");
        let mut notes = Vec::new();
        for Provider { app, name, settings } in providers(&folder).await? {
            let Some(CcSwitchProvider { profile, key }) =
                CcSwitchProvider::read(&app, &name, &settings)
            else {
                notes.push(text!(
                    "{name} ({app}) was skipped: it names no gateway for a client that is \
                     switched here.",
                    "已跳过 {name}（{app}）：它没有为这里支持的客户端指定网关。"
                ));
                continue;
            };
            let mut imported = KeyedProfile { profile, key };
            let known = self.all().await?;
            if known.iter().any(|stored| is_same_gateway(stored, &imported)) {
                continue;
            }
            let name = free_profile_name(&name, &known);
            notes.push(text!("Imported {name} ({app}).", "已导入 {name}（{app}）。"));
            imported.profile.name = name;
            self.put(imported, None).await?;
        }
        if notes.is_empty() {
            notes.push(text!("CC Switch has nothing new.", "CC Switch 中没有新的内容。"));
        }
        Ok(ProfileNotes { notes })
    }
}

fn is_same_gateway(stored: &StoredProfile, KeyedProfile { profile, key }: &KeyedProfile) -> bool {
    stored.profile.endpoint(Api::Chat, None) == profile.endpoint(Api::Chat, None)
        && stored.profile.preferred_api == profile.preferred_api
        && stored.key_fingerprint == key.as_deref().map(mcplumb_clients::fingerprint)
}

async fn providers(folder: &Path) -> Result<Vec<Provider>> {
    let database = folder.join("cc-switch.db");
    if database.exists() {
        return providers_in_database(&database).await.map_err(|error| unreadable(folder, &error));
    }
    // Its earlier releases kept one JSON file.
    let bytes =
        std::fs::read(folder.join("config.json")).map_err(|error| unreadable(folder, &error))?;
    let (_, json) = mcplumb_clients::Encoding::decode(&bytes)?;
    let config = serde_json::from_str(&json).map_err(|error| unreadable(folder, &error))?;
    Ok(providers_in_config(&config))
}

async fn providers_in_database(database: &Path) -> sqlx::Result<Vec<Provider>> {
    let options = SqliteConnectOptions::new().filename(database).read_only(true);
    let mut connection = SqliteConnection::connect_with(&options).await?;
    let selection = sqlx::query_as::<_, (String, String, String)>(
        "SELECT app_type, name, settings_config FROM providers",
    );
    let mut providers = Vec::new();
    for (app, name, settings) in selection.fetch_all(&mut connection).await? {
        // Settings that do not parse name no gateway, and the provider is reported as skipped.
        let settings = serde_json::from_str(&settings).unwrap_or_default();
        providers.push(Provider { app, name, settings });
    }
    Ok(providers)
}

fn providers_in_config(config: &Value) -> Vec<Provider> {
    let mut providers = Vec::new();
    let Some(sections) = config.as_object() else { return providers };
    for (app, section) in sections {
        let Some(listed) = section["providers"].as_object() else { continue };
        for (id, provider) in listed {
            providers.push(Provider {
                app: app.clone(),
                name: provider["name"].as_str().unwrap_or(id).to_owned(),
                settings: provider["settingsConfig"].clone(),
            });
        }
    }
    providers
}

fn unreadable(folder: &Path, error: &dyn std::fmt::Display) -> Problem {
    let folder = folder.display();
    let message = text!(
        "No data of CC Switch could be read in {folder}.",
        "无法在 {folder} 中读取 CC Switch 的数据。"
    );
    Problem::new(Code::NoCcSwitch, message).evidence(&error.to_string())
}
