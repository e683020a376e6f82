//! A recorder's connection to the log.

use std::path::Path;
use std::time::Duration;

use mcplumb_findings::Result;
use sqlx::{Connection as _, SqliteConnection};

use crate::upkeep::{self, Presence};
use crate::writer::{Batch, Writer};
use crate::{DATABASE, gaps};
use mcplumb_database::FileId;

pub struct Store<'f> {
    folder: &'f Path,
    open: Option<Open>,
    generation: u32,
}

struct Open {
    connection: SqliteConnection,
    presence: Presence,
    file: Option<FileId>,
}

impl<'f> Store<'f> {
    pub fn new(folder: &'f Path) -> Self {
        Self { folder, open: None, generation: 0 }
    }

    /// After a failure it can be called again with the same batches.
    pub async fn commit(&mut self, batches: &mut [Batch]) -> Result<()> {
        let folder = self.folder;
        // SQLite would go on writing to a deleted file, which nobody can read.
        if let Some(deleted) = self.open.take_if(|open| open.file != DATABASE.file_id(folder)) {
            deleted.connection.close().await.ok();
            self.generation += 1;
        }
        let open = match &mut self.open {
            Some(open) => open,
            None => self.open.insert(Open {
                connection: DATABASE.connect(folder, Duration::from_secs(1)).await?,
                presence: Presence::announce(folder)?,
                file: DATABASE.file_id(folder),
            }),
        };

        let explain = |error| DATABASE.explain(folder, error);
        let _turn = DATABASE.take_turn(folder).await?;
        let mut transaction =
            open.connection.begin_with("BEGIN IMMEDIATE").await.map_err(explain)?;
        // A newer mcplumb may have moved the format on while this one kept running.
        DATABASE.check_version(folder, &mut transaction).await?;
        let size_limit = upkeep::size_limit(&mut transaction).await.map_err(explain)?;
        let writer = Writer { id: &open.presence.id, generation: self.generation };
        let mut written = Vec::new();
        for batch in batches {
            if batch.connection.row.forget_if_before(self.generation) {
                let time = batch
                    .steps
                    .first()
                    .map_or_else(mcplumb_mcp::now_micros, |step| step.frame.time);
                batch.steps.insert(0, gaps::deleted(time));
            }
            batch.drop_oversized(size_limit);
            written.push(batch.write(&mut transaction, &writer).await.map_err(explain)?);
        }
        upkeep::prune(&mut transaction).await.map_err(explain)?;
        transaction.commit().await.map_err(explain)?;
        for rows in written {
            rows.committed();
        }
        Ok(())
    }
}
