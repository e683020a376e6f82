//! The database of the user's own things. All its SQL is in this folder, with a file for each
//! table.

mod accepted_commands;
mod changes;
mod profiles;
mod saved_calls;
mod seen_tools;
mod settings;
mod typed_in_servers;

use std::fs::File;
use std::path::{Path, PathBuf};

use mcplumb_database::Database;
use mcplumb_findings::{Code, Problem, Result, text};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{FromRow, Sqlite, SqlitePool};
use tokio::sync::OnceCell;

pub use changes::{NewChange, StoredChange};
pub use profiles::StoredProfile;
pub use saved_calls::StoredCall;
pub use seen_tools::{SeenOutline, SeenTool};

const DATABASE: Database = Database {
    file_name: "user.sqlite",
    migrations: &[
        include_str!("../../migrations/1.sql"),
        include_str!("../../migrations/2.sql"),
        include_str!("../../migrations/3.sql"),
    ],
    durable: true,
};

type Statement<'q> = sqlx::query::Query<'q, Sqlite, SqliteArguments>;
type Selection<'q, Row> = sqlx::query::QueryAs<'q, Sqlite, Row, SqliteArguments>;

pub struct UserStore {
    folder: PathBuf,
    pool: OnceCell<SqlitePool>,
}

impl UserStore {
    /// Opens nothing yet.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), pool: OnceCell::new() }
    }

    pub fn file(&self) -> PathBuf {
        DATABASE.path(&self.folder)
    }

    pub fn is_read_only(&self) -> bool {
        DATABASE.is_read_only(&self.folder)
    }

    /// Keeps every other mcplumb from changing files, until the result is dropped.
    pub async fn lock(&self) -> Result<File> {
        self.pool().await?;
        DATABASE.lock_for_writing(&self.folder).await
    }

    /// Deleted bytes otherwise stay in free pages and in the write-ahead log.
    pub async fn erase_deleted_bytes(&self) -> Result<()> {
        self.execute(sqlx::query("VACUUM")).await?;
        self.execute(sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)")).await
    }

    async fn pool(&self) -> Result<&SqlitePool> {
        self.pool.get_or_try_init(|| DATABASE.pool(&self.folder)).await
    }

    async fn execute(&self, statement: Statement<'_>) -> Result<()> {
        match statement.execute(self.pool().await?).await {
            Ok(_) => Ok(()),
            Err(error) => Err(DATABASE.explain(&self.folder, error)),
        }
    }

    /// Creates the database if there is none.
    async fn rows<Row>(&self, selection: Selection<'_, Row>) -> Result<Vec<Row>>
    where
        Row: for<'r> FromRow<'r, SqliteRow> + Send + Unpin,
    {
        let rows = selection.fetch_all(self.pool().await?).await;
        rows.map_err(|error| DATABASE.explain(&self.folder, error))
    }

    /// For commands that only look, and so must create nothing.
    async fn rows_if_any<Row>(&self, selection: Selection<'_, Row>) -> Result<Vec<Row>>
    where
        Row: for<'r> FromRow<'r, SqliteRow> + Send + Unpin,
    {
        if !DATABASE.path(&self.folder).exists() {
            return Ok(Vec::new());
        }
        self.rows(selection).await
    }
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| {
        Problem::new(Code::BadInput, text!("This cannot be stored: {error}", "无法保存：{error}"))
    })
}

pub fn from_json<T: DeserializeOwned>(stored: &str) -> Result<T> {
    serde_json::from_str(stored).map_err(|error| {
        let message =
            text!("A stored value cannot be read: {error}", "无法读取已保存的值：{error}");
        Problem::new(Code::DatabaseDamaged, message)
    })
}
