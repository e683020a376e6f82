//! The database of the user's own things.

use std::path::PathBuf;

use mcplumb_database::Database;
use mcplumb_findings::{Code, Problem, Result, text};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::SqlitePool;

use crate::Workbench;

pub const DATABASE: Database = Database {
    file_name: "user.sqlite",
    migrations: &[include_str!("../migrations/1.sql"), include_str!("../migrations/2.sql")],
    durable: true,
};

pub struct Store {
    pub pool: SqlitePool,
    folder: PathBuf,
}

impl Store {
    pub fn checked<T>(&self, result: sqlx::Result<T>) -> Result<T> {
        result.map_err(|error| DATABASE.explain(&self.folder, error))
    }
}

impl Workbench {
    pub(crate) async fn store(&self) -> Result<&Store> {
        let folder = &self.surroundings.data_dir;
        self.store
            .get_or_try_init(async || {
                Ok(Store { pool: DATABASE.pool(folder).await?, folder: folder.clone() })
            })
            .await
    }

    /// Looking at things creates nothing.
    pub(crate) async fn existing_store(&self) -> Result<Option<&Store>> {
        if DATABASE.path(&self.surroundings.data_dir).exists() {
            self.store().await.map(Some)
        } else {
            Ok(None)
        }
    }

    /// Runs a statement whose parameters are all text.
    pub(crate) async fn execute(
        &self,
        statement: &'static str,
        parameters: &[Option<&str>],
    ) -> Result<()> {
        let store = self.store().await?;
        let query = parameters
            .iter()
            .fold(sqlx::query(statement), |query, parameter| query.bind(*parameter));
        store.checked(query.execute(&store.pool).await).map(drop)
    }

    pub(crate) async fn setting<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let Some(store) = self.existing_store().await? else { return Ok(T::default()) };
        let stored: Option<String> = store.checked(
            sqlx::query_scalar("SELECT value FROM settings WHERE name = ?")
                .bind(name)
                .fetch_optional(&store.pool)
                .await,
        )?;
        stored.as_deref().map_or(Ok(T::default()), from_json)
    }

    pub(crate) async fn set_setting(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.execute("REPLACE INTO settings VALUES (?, ?)", &[Some(name), Some(&to_json(value)?)])
            .await
    }
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| {
        Problem::new(Code::BadInput, text!("This cannot be stored: {error}", "无法保存：{error}"))
    })
}

pub fn from_json<T: DeserializeOwned>(stored: &str) -> Result<T> {
    serde_json::from_str(stored).map_err(|error| {
        Problem::new(
            Code::DatabaseDamaged,
            text!("A stored value cannot be read: {error}", "无法读取已保存的值：{error}"),
        )
    })
}
