//! Reads the providers that CC Switch has stored. Its files are never written.

use std::path::{Path, PathBuf};

use mcplumb_clients::{CcSwitchProvider, Encoding, Host};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde_json::Value;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};
use sqlx::{Connection, Row};

use super::found::Kept;
use super::{ProfileNotes, Profiles};

impl Profiles {
    /// There is one note for each provider. Without a `folder`, CC Switch's own settings name it.
    pub async fn import_cc_switch(&self, folder: Option<PathBuf>) -> Result<ProfileNotes> {
        let folder = folder.unwrap_or_else(|| usual_folder(&self.surroundings.host));
        let mut notes = Vec::new();
        for provider in providers(&folder).await? {
            notes.push(self.import_provider(&provider).await?);
        }
        if notes.is_empty() {
            notes.push(text!("CC Switch has no providers.", "CC Switch 中没有任何供应商。"));
        }
        Ok(ProfileNotes { notes })
    }

    async fn import_provider(&self, provider: &CcSwitchProvider) -> Result<Text> {
        let which = format!("{} ({})", provider.name, provider.app);
        let mut found = match provider.gateway() {
            Ok(found) => found,
            Err(reason) => {
                return Ok(text!("Skipped {which}.", "已跳过 {which}。").followed_by(&reason));
            }
        };
        let mut remarks = std::mem::take(&mut found.notes);
        if found.key.is_none() && remarks.is_empty() {
            remarks.push(text!("It has no key.", "它没有密钥。"));
        }
        let outcome = match self.keep(found).await? {
            Kept::Already(name) => {
                return Ok(text!(
                    "{which} is here already, as {name}.",
                    "{which} 已存在，名为 {name}。"
                ));
            }
            Kept::Now(name) if name == provider.name => {
                text!("Imported {which}.", "已导入 {which}。")
            }
            Kept::Now(name) => text!("Imported {which} as {name}.", "已把 {which} 导入为 {name}。"),
        };
        Ok(remarks.iter().fold(outcome, |note, remark| note.followed_by(remark)))
    }
}

/// As CC Switch does, it passes over a chosen folder that is gone (`app_store.rs`).
fn usual_folder(host: &Host) -> PathBuf {
    for app_data in [host.config_dir(), host.local_data_dir()] {
        let paths = read_json(&app_data.join("com.ccswitch.desktop").join("app_paths.json"));
        let paths = paths.unwrap_or_default();
        let Some(chosen) = paths["app_config_dir_override"].as_str().map(str::trim) else {
            continue;
        };
        let folder = match chosen.strip_prefix('~') {
            Some(rest) => host.home.join(rest.trim_start_matches(['/', '\\'])),
            None => PathBuf::from(chosen),
        };
        if folder.is_dir() {
            return folder;
        }
    }
    host.home.join(".cc-switch")
}

async fn providers(folder: &Path) -> Result<Vec<CcSwitchProvider>> {
    let database = if folder.is_file() { folder.to_owned() } else { folder.join("cc-switch.db") };
    if database.exists() {
        return providers_in_database(&database).await.map_err(|error| unreadable(folder, &error));
    }
    // Its earlier releases kept one JSON file.
    let config = read_json(&folder.join("config.json"));
    Ok(providers_in_config(&config.map_err(|problem| unreadable(folder, &problem))?))
}

fn read_json(file: &Path) -> Result<Value> {
    let bytes = std::fs::read(file).map_err(|error| Problem::io(file, &error))?;
    let (_, json) = Encoding::decode(&bytes)?;
    serde_json::from_str(&json).map_err(|error| Problem::io(file, &error.into()))
}

async fn providers_in_database(database: &Path) -> sqlx::Result<Vec<CcSwitchProvider>> {
    let options = SqliteConnectOptions::new().filename(database).read_only(true);
    let mut connection = SqliteConnection::connect_with(&options).await?;
    let mut providers = Vec::new();
    for row in sqlx::query("SELECT * FROM providers").fetch_all(&mut connection).await? {
        let json_in = |column| {
            serde_json::from_str(row.try_get(column).unwrap_or_default()).unwrap_or_default()
        };
        providers.push(CcSwitchProvider {
            app: row.try_get("app_type")?,
            name: row.try_get("name")?,
            settings: json_in("settings_config"),
            meta: json_in("meta"),
        });
    }
    Ok(providers)
}

fn providers_in_config(config: &Value) -> Vec<CcSwitchProvider> {
    let mut providers = Vec::new();
    for (app, section) in config.as_object().into_iter().flatten() {
        for (id, provider) in section["providers"].as_object().into_iter().flatten() {
            providers.push(CcSwitchProvider {
                app: app.clone(),
                name: provider["name"].as_str().unwrap_or(id).to_owned(),
                settings: provider["settingsConfig"].clone(),
                meta: provider["meta"].clone(),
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
    let fix = text!(
        "If it is elsewhere, name its folder: `mcplumb profile import --from FOLDER`.",
        "如果数据在别处，请指定其文件夹：`mcplumb profile import --from FOLDER`。"
    );
    Problem::new(Code::NoCcSwitch, message).fix(fix).evidence(&error.to_string())
}
