//! Keeps the log within its size, and closes what dead writers left open.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use serde::Serialize;
use sqlx::{Executor, SqliteConnection};
use ts_rs::TS;

use crate::writer::{Batch, Connection, Writer};
use crate::{Label, Log, Origin, gaps};
use mcplumb_database::open_private;

const WRITERS: &str = "writers";
const LOST: &str = "lost";
const SMALLEST_LIMIT: i64 = 1 << 20;
/// Settling can be left for later, so it does not hold up a reader for long.
const SETTLE_PATIENCE: Duration = Duration::from_secs(2);
const USAGE: &str =
    "SELECT (page_count - freelist_count) * page_size AS bytes, size_limit AS \"limit\"
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size, settings";
const DELETE_EMPTY_CONNECTIONS: &str = "DELETE FROM connections WHERE recorder IS NULL AND NOT EXISTS (SELECT 1 \
    FROM exchanges WHERE connection_id = connections.id)";

#[derive(Clone, Copy, Debug, Serialize, TS, sqlx::FromRow)]
pub struct Usage {
    pub bytes: i64,
    pub limit: i64,
}

/// A file that stays locked for as long as its writer lives, however that ends.
pub struct Presence {
    pub id: String,
    _lock: File,
}

impl Presence {
    pub fn announce(folder: &Path) -> Result<Self> {
        let id = uuid::Uuid::new_v4().to_string();
        let path = folder.join(WRITERS).join(&id);
        // Locked under another name first, so it is never seen unlocked.
        let staged = path.with_extension("new");
        let lock = open_private(&staged)
            .and_then(|file| file.lock().and_then(|()| fs::rename(&staged, &path)).map(|()| file));
        Ok(Self { id, _lock: lock.map_err(|error| Problem::io(&path, &error))? })
    }
}

/// The count is in the name, which can often be written even on a full disk.
pub fn leave_word_of_loss(folder: &Path, label: &Label, frames: u64) {
    let path = folder.join(WRITERS).join(format!("{frames}_{}.{LOST}", uuid::Uuid::new_v4()));
    open_private(&path).and_then(|mut file| file.write_all(&serde_json::to_vec(label)?)).ok();
}

pub async fn usage(database: &mut SqliteConnection) -> sqlx::Result<Usage> {
    sqlx::query_as(USAGE).fetch_one(database).await
}

pub async fn size_limit(database: &mut SqliteConnection) -> sqlx::Result<i64> {
    sqlx::query_scalar("SELECT size_limit FROM settings").fetch_one(database).await
}

/// Deletes the oldest exchanges that are not pinned, until a tenth of the limit is free again.
pub async fn prune(database: &mut SqliteConnection) -> sqlx::Result<()> {
    let mut usage: Usage = sqlx::query_as(USAGE).fetch_one(&mut *database).await?;
    if usage.bytes <= usage.limit {
        return Ok(());
    }
    let goal = usage.limit - (usage.limit / 10).min(8 << 20);
    while usage.bytes > goal {
        // Each row also takes some bytes of its own.
        let last: Option<i64> = sqlx::query_scalar(
            "SELECT max(id) FROM (SELECT id, sum(size + 200) OVER (ORDER BY id) - size - 200 AS freed
             FROM (SELECT id, size FROM exchanges WHERE NOT pinned ORDER BY id LIMIT 20000)) WHERE freed < ?",
        )
        .bind(usage.bytes - goal)
        .fetch_one(&mut *database)
        .await?;
        let Some(last) = last else { break };
        delete_through(database, last).await?;
        usage = sqlx::query_as(USAGE).fetch_one(&mut *database).await?;
    }
    database.execute("PRAGMA incremental_vacuum").await.map(drop)
}

async fn delete_through(database: &mut SqliteConnection, last: i64) -> sqlx::Result<()> {
    let frames = "DELETE FROM frames WHERE exchange_id <= ?1 AND exchange_id NOT IN \
        (SELECT id FROM exchanges WHERE id <= ?1 AND pinned)";
    sqlx::query(frames).bind(last).execute(&mut *database).await?;
    sqlx::query("DELETE FROM exchanges WHERE id <= ? AND NOT pinned")
        .bind(last)
        .execute(&mut *database)
        .await?;
    database.execute(DELETE_EMPTY_CONNECTIONS).await.map(drop)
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
        let (mut transaction, _turn) = self.begin().await?;
        self.checked(
            sqlx::query("UPDATE settings SET size_limit = ?")
                .bind(bytes)
                .execute(&mut *transaction)
                .await,
        )?;
        self.checked(prune(&mut transaction).await)?;
        self.checked(transaction.commit().await)
    }

    /// Deletes all but the pinned exchanges, and gives the space back.
    pub async fn clear(&self) -> Result<()> {
        let (mut transaction, _turn) = self.begin().await?;
        self.checked(delete_through(&mut transaction, i64::MAX).await)?;
        self.checked(transaction.execute("PRAGMA incremental_vacuum").await)?;
        self.checked(transaction.commit().await)?;
        self.checked(self.pool().await?.execute("PRAGMA wal_checkpoint(TRUNCATE)").await).map(drop)
    }

    pub async fn pin(&self, exchange: i64, pinned: bool) -> Result<()> {
        self.checked(
            sqlx::query("UPDATE exchanges SET pinned = ? WHERE id = ?")
                .bind(pinned)
                .bind(exchange)
                .execute(&self.pool().await?)
                .await,
        )
        .map(drop)
    }

    /// Marks what a killed writer left pending as never answered, and turns word of lost frames into gaps.
    pub async fn settle(&self) -> Result<()> {
        let files = fs::read_dir(self.folder.join(WRITERS))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let is_dead = |path: &PathBuf| {
            path.extension().is_none_or(|ending| ending == LOST)
                && File::open(path).is_ok_and(|file| file.try_lock().is_ok())
        };
        for path in files.filter(is_dead).collect::<Vec<_>>() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let (mut transaction, _turn) = self.begin_within(SETTLE_PATIENCE).await?;
            let Ok(content) = fs::read(&path) else { continue };
            if let Some(lost) = name.split_once('_').and_then(|(count, _)| count.parse().ok()) {
                let label = serde_json::from_slice(&content).unwrap_or(Label {
                    identity: None,
                    origin: Origin::Tap,
                    client: None,
                    server: "?".into(),
                });
                let step = gaps::unstored(lost);
                let connection = Connection::new(label, step.frame.time);
                self.checked(
                    Batch { connection, steps: vec![step], ending: Some(Vec::new()) }
                        .write(&mut transaction, &Writer::PASSING)
                        .await,
                )?;
            }
            for statement in [
                "UPDATE exchanges SET status = 'unanswered' WHERE status = 'pending' AND \
                 connection_id IN (SELECT id FROM connections WHERE recorder = ?)",
                "UPDATE connections SET recorder = NULL WHERE recorder = ?",
            ] {
                self.checked(sqlx::query(statement).bind(&*name).execute(&mut *transaction).await)?;
            }
            self.checked(transaction.commit().await)?;
            fs::remove_file(&path).ok();
        }
        Ok(())
    }
}
