//! Keeps the log within its size.

use mcplumb_findings::{Code, Problem, Result, text};
use serde::Serialize;
use sqlx::{Executor, SqliteConnection};
use ts_rs::TS;

use crate::Log;
use crate::search::blocks;

const SMALLEST_LIMIT: i64 = 1 << 20;
/// Pruning frees a tenth of the limit, or this much if that is less.
const MAX_HEADROOM: i64 = 8 << 20;
const USAGE: &str =
    "SELECT (page_count - freelist_count) * page_size AS bytes, size_limit AS \"limit\"
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size, settings";
/// The last of the oldest exchanges that together free the given bytes. Each row is taken to need
/// 200 bytes of its own.
const LAST_TO_PRUNE: &str = "SELECT max(id) FROM (
        SELECT id, sum(size + 200) OVER (ORDER BY id) - size - 200 AS freed
        FROM (SELECT id, size FROM exchanges WHERE NOT pinned ORDER BY id LIMIT 20000)
    ) WHERE freed < ?";

#[derive(Clone, Copy, Debug, Serialize, TS, sqlx::FromRow)]
pub struct Usage {
    pub bytes: i64,
    pub limit: i64,
}

impl Log {
    pub async fn usage(&self) -> Result<Usage> {
        self.checked(sqlx::query_as(USAGE).fetch_one(&self.pool().await?).await)
    }

    pub async fn set_size_limit(&self, bytes: i64) -> Result<()> {
        if bytes < SMALLEST_LIMIT {
            return Err(Problem::new(
                Code::BadInput,
                text!("The size limit must be at least 1 MiB.", "大小上限不能小于 1 MiB。"),
            ));
        }
        let (mut transaction, _write_lock) = self.begin().await?;
        let update = sqlx::query("UPDATE settings SET size_limit = ?").bind(bytes);
        self.checked(update.execute(&mut *transaction).await)?;
        self.checked(prune(&mut transaction).await)?;
        self.checked(transaction.commit().await)
    }

    /// Deletes all but the pinned exchanges, and gives the space back.
    pub async fn clear(&self) -> Result<()> {
        let (mut transaction, _write_lock) = self.begin().await?;
        self.checked(delete_through(&mut transaction, i64::MAX).await)?;
        self.checked(transaction.execute("PRAGMA incremental_vacuum").await)?;
        self.checked(transaction.commit().await)?;
        self.checked(self.pool().await?.execute("PRAGMA wal_checkpoint(TRUNCATE)").await)?;
        Ok(())
    }

    pub async fn pin(&self, exchange: i64, pinned: bool) -> Result<()> {
        let update =
            sqlx::query("UPDATE exchanges SET pinned = ? WHERE id = ?").bind(pinned).bind(exchange);
        self.checked(update.execute(&self.pool().await?).await)?;
        Ok(())
    }
}

pub async fn usage(database: &mut SqliteConnection) -> sqlx::Result<Usage> {
    sqlx::query_as(USAGE).fetch_one(database).await
}

pub async fn size_limit(database: &mut SqliteConnection) -> sqlx::Result<i64> {
    sqlx::query_scalar("SELECT size_limit FROM settings").fetch_one(database).await
}

/// If the log is over its limit, deletes the oldest exchanges that are not pinned.
pub async fn prune(database: &mut SqliteConnection) -> sqlx::Result<()> {
    let Usage { mut bytes, limit } = usage(database).await?;
    if bytes <= limit {
        return Ok(());
    }
    let goal = limit - (limit / 10).min(MAX_HEADROOM);
    while bytes > goal {
        let query = sqlx::query_scalar(LAST_TO_PRUNE).bind(bytes - goal);
        let Some(last) = query.fetch_one(&mut *database).await? else { break };
        delete_through(database, last).await?;
        bytes = usage(database).await?.bytes;
    }
    database.execute("PRAGMA incremental_vacuum").await?;
    Ok(())
}

async fn delete_through(database: &mut SqliteConnection, last: i64) -> sqlx::Result<()> {
    let frames = "DELETE FROM frames WHERE exchange_id <= ?1
        AND exchange_id NOT IN (SELECT id FROM exchanges WHERE id <= ?1 AND pinned)";
    sqlx::query(frames).bind(last).execute(&mut *database).await?;
    blocks::remove_empty(database, last).await?;
    let exchanges = "DELETE FROM exchanges WHERE id <= ? AND NOT pinned";
    sqlx::query(exchanges).bind(last).execute(&mut *database).await?;
    let empty_connections = "DELETE FROM connections WHERE recorder IS NULL
        AND NOT EXISTS (SELECT 1 FROM exchanges WHERE connection_id = connections.id)";
    database.execute(empty_connections).await?;
    Ok(())
}
