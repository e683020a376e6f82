use std::collections::BTreeMap;

use mcplumb_clients::Server;
use mcplumb_findings::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{UserStore, from_json, to_json};
use crate::settings::Settings;

const SETTINGS: &str = "settings";
const SETS: &str = "sets";
const SEALING_KEY: &str = "sealing-key";
/// The migration from version 1 sets it.
const HAS_UNSEALED_SECRETS: &str = "has-unsealed-secrets";

impl UserStore {
    pub async fn settings(&self) -> Result<Settings> {
        self.value(SETTINGS).await
    }

    pub async fn set_settings(&self, settings: &Settings) -> Result<()> {
        self.set_value(SETTINGS, settings).await
    }

    /// The names of each set's servers.
    pub async fn sets(&self) -> Result<BTreeMap<String, Vec<String>>> {
        self.value(SETS).await
    }

    /// None removes it. The caller holds the lock.
    pub async fn put_set(&self, name: String, servers: Option<Vec<String>>) -> Result<()> {
        let mut sets = self.sets().await?;
        match servers {
            Some(servers) => sets.insert(name, servers),
            None => sets.remove(&name),
        };
        self.set_value(SETS, &sets).await
    }

    /// Where the vault has the key that it seals with.
    pub async fn sealing_key_reference(&self) -> Result<Option<String>> {
        self.value(SEALING_KEY).await
    }

    pub async fn set_sealing_key_reference(&self, reference: &str) -> Result<()> {
        self.set_value(SEALING_KEY, &reference).await
    }

    pub async fn has_unsealed_secrets(&self) -> Result<bool> {
        self.value(HAS_UNSEALED_SECRETS).await
    }

    pub async fn mark_secrets_sealed(&self) -> Result<()> {
        let statement = sqlx::query("DELETE FROM settings WHERE name = ?");
        self.execute(statement.bind(HAS_UNSEALED_SECRETS)).await
    }

    /// Version 1 kept them among the settings, in the clear.
    pub async fn unsealed_typed_in_servers(&self) -> Result<Vec<Server>> {
        let selection = sqlx::query_as("SELECT value FROM settings WHERE name LIKE 'direct/%'");
        let rows: Vec<(String,)> = self.rows(selection).await?;
        rows.iter().map(|(json,)| from_json(json)).collect()
    }

    pub async fn delete_unsealed_typed_in_servers(&self) -> Result<()> {
        self.execute(sqlx::query("DELETE FROM settings WHERE name LIKE 'direct/%'")).await
    }

    async fn value<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let selection = sqlx::query_as("SELECT value FROM settings WHERE name = ?").bind(name);
        let rows: Vec<(String,)> = self.rows_if_any(selection).await?;
        match rows.first() {
            Some((json,)) => from_json(json),
            None => Ok(T::default()),
        }
    }

    async fn set_value(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let statement = sqlx::query("REPLACE INTO settings VALUES (?, ?)");
        self.execute(statement.bind(name).bind(to_json(value)?)).await
    }
}
