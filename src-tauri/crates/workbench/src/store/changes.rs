use mcplumb_clients::FileDiff;
use mcplumb_findings::{Result, Text};

use super::{UserStore, from_json, to_json};

pub struct NewChange<'a> {
    pub summary: &'a Text,
    pub diffs: &'a [FileDiff],
    pub sealed_record: &'a str,
    pub undoes: Option<i64>,
}

#[derive(sqlx::FromRow)]
pub struct StoredChange {
    pub id: i64,
    /// Microseconds.
    pub time: i64,
    summary: String,
    diffs: String,
    /// Sealed, unless version 1 stored it and the upgrade is not finished.
    pub record: String,
    pub undoes: Option<i64>,
    /// Set from just before the files are written until just after.
    pub pending: bool,
}

impl StoredChange {
    pub fn summary(&self) -> Result<Text> {
        from_json(&self.summary)
    }

    pub fn diffs(&self) -> Result<Vec<FileDiff>> {
        from_json(&self.diffs)
    }
}

impl UserStore {
    /// Newest first, the pending ones too.
    pub async fn changes(&self) -> Result<Vec<StoredChange>> {
        self.rows(sqlx::query_as("SELECT * FROM changes ORDER BY id DESC")).await
    }

    /// The same, but it creates no database.
    pub async fn changes_if_any(&self) -> Result<Vec<StoredChange>> {
        self.rows_if_any(sqlx::query_as("SELECT * FROM changes ORDER BY id DESC")).await
    }

    /// Newest first.
    pub async fn pending_changes(&self) -> Result<Vec<StoredChange>> {
        self.rows(sqlx::query_as("SELECT * FROM changes WHERE pending ORDER BY id DESC")).await
    }

    /// Returns its number.
    pub async fn add_pending_change(&self, change: NewChange<'_>) -> Result<i64> {
        let insertion = sqlx::query_as(
            "INSERT INTO changes (time, summary, diffs, record, undoes, pending)
            VALUES (?, ?, ?, ?, ?, 1) RETURNING id",
        )
        .bind(mcplumb_mcp::now_micros())
        .bind(to_json(change.summary)?)
        .bind(to_json(&change.diffs)?)
        .bind(change.sealed_record)
        .bind(change.undoes);
        // Read to the end, which is when SQLite commits.
        let (id,) = self.rows(insertion).await?.remove(0);
        Ok(id)
    }

    pub async fn mark_change_written(&self, id: i64) -> Result<()> {
        self.execute(sqlx::query("UPDATE changes SET pending = 0 WHERE id = ?").bind(id)).await
    }

    pub async fn delete_change(&self, id: i64) -> Result<()> {
        self.execute(sqlx::query("DELETE FROM changes WHERE id = ?").bind(id)).await
    }

    pub async fn replace_change_contents(
        &self,
        id: i64,
        diffs: &[FileDiff],
        sealed_record: &str,
    ) -> Result<()> {
        let statement = sqlx::query("UPDATE changes SET diffs = ?, record = ? WHERE id = ?");
        self.execute(statement.bind(to_json(&diffs)?).bind(sealed_record).bind(id)).await
    }
}
