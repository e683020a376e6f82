//! A recorder's connection to the log.

use std::path::Path;
use std::time::Duration;

use mcplumb_database::FileId;
use mcplumb_findings::Result;
use sqlx::{Connection, SqliteConnection};

use crate::batch::{Batch, WriterId};
use crate::recovery::WriterLock;
use crate::search::blocks;
use crate::{DATABASE, gaps, upkeep};

/// Short, because the recorder reports a failure and tries again.
const BUSY_TIMEOUT: Duration = Duration::from_secs(1);

pub struct LogWriter<'f> {
    folder: &'f Path,
    database: Option<OpenDatabase>,
    generation: u32,
    /// Stored since it last looked for a block to sum up.
    unindexed_bytes: usize,
}

struct OpenDatabase {
    connection: SqliteConnection,
    writer_lock: WriterLock,
    file: Option<FileId>,
}

impl OpenDatabase {
    async fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            connection: DATABASE.connect(folder, BUSY_TIMEOUT).await?,
            writer_lock: WriterLock::acquire(folder)?,
            file: DATABASE.file_id(folder),
        })
    }
}

impl<'f> LogWriter<'f> {
    pub fn new(folder: &'f Path) -> Self {
        Self { folder, database: None, generation: 0, unindexed_bytes: blocks::BLOCK_BYTES }
    }

    /// After a failure it can be called again with the same batches.
    pub async fn commit(&mut self, batches: &mut [Batch]) -> Result<()> {
        let folder = self.folder;
        self.close_if_deleted().await;
        let database = match &mut self.database {
            Some(database) => database,
            None => self.database.insert(OpenDatabase::open(folder).await?),
        };

        let explain = |error| DATABASE.explain(folder, error);
        let _write_lock = DATABASE.lock_for_writing(folder).await?;
        let mut transaction =
            database.connection.begin_with("BEGIN IMMEDIATE").await.map_err(explain)?;
        // A newer mcplumb may have moved the format on while this one kept running.
        DATABASE.check_version(folder, &mut transaction).await?;
        let size_limit = upkeep::size_limit(&mut transaction).await.map_err(explain)?;
        let writer = WriterId { name: &database.writer_lock.name, generation: self.generation };
        let mut written = Vec::new();
        for batch in batches {
            add_gap_if_log_was_deleted(batch, self.generation);
            batch.drop_oversized(size_limit);
            for paired in &batch.frames {
                self.unindexed_bytes += paired.frame.bytes.len() + blocks::FRAME_BYTES;
            }
            written.push(batch.write(&mut transaction, &writer).await.map_err(explain)?);
        }
        if self.unindexed_bytes >= blocks::BLOCK_BYTES / 2 {
            // Its own share, and a little of what others have left.
            let most = std::mem::take(&mut self.unindexed_bytes) * 2 / blocks::BLOCK_BYTES + 1;
            blocks::index(&mut transaction, most).await.map_err(explain)?;
        }
        upkeep::prune(&mut transaction).await.map_err(explain)?;
        transaction.commit().await.map_err(explain)?;
        for rows in written {
            rows.mark_committed();
        }
        Ok(())
    }

    /// SQLite would go on writing to a deleted file, which nobody can read.
    async fn close_if_deleted(&mut self) {
        let is_deleted = |open: &mut OpenDatabase| open.file != DATABASE.file_id(self.folder);
        let Some(deleted) = self.database.take_if(is_deleted) else { return };
        if let Err(error) = deleted.connection.close().await {
            tracing::debug!(%error, "cannot close the log that was deleted");
        }
        self.generation += 1;
    }
}

fn add_gap_if_log_was_deleted(batch: &mut Batch, generation: u32) {
    if !batch.connection.row.forget_if_before(generation) {
        return;
    }
    let time = match batch.frames.first() {
        Some(first) => first.frame.time,
        None => mcplumb_mcp::now_micros(),
    };
    batch.frames.insert(0, gaps::deleted(time));
}
