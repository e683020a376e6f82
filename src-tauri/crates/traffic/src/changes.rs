//! Waits for other processes to change the log.

use std::path::{Path, PathBuf};
use std::time::Duration;

use mcplumb_database::FileId;
use mcplumb_findings::Result;
use sqlx::SqliteConnection;

use crate::DATABASE;

const POLL: Duration = Duration::from_millis(50);

pub struct LogChanges {
    folder: PathBuf,
    connection: SqliteConnection,
    file: Option<FileId>,
    version: i64,
    is_new_log: bool,
}

impl LogChanges {
    pub(crate) async fn of(folder: &Path) -> Result<Self> {
        let connection = DATABASE.connect(folder, POLL).await?;
        Ok(Self {
            folder: folder.to_owned(),
            connection,
            file: DATABASE.file_id(folder),
            version: 0,
            is_new_log: false,
        })
    }

    /// Polls, because a file event can come before the commit that caused it.
    pub async fn next(&mut self) {
        self.is_new_log = false;
        while !self.follow_new_log().await && !self.has_new_commit().await {
            tokio::time::sleep(POLL).await;
        }
    }

    /// Whether another file has taken the log's place, and is watched from now on.
    async fn follow_new_log(&mut self) -> bool {
        let file = DATABASE.file_id(&self.folder);
        if file.is_none() || file == self.file {
            return false;
        }
        match Self::of(&self.folder).await {
            Ok(changes) => {
                *self = Self { is_new_log: true, ..changes };
                true
            }
            Err(problem) => {
                tracing::debug!(code = %problem.code, "the new log cannot be opened yet");
                false
            }
        }
    }

    async fn has_new_commit(&mut self) -> bool {
        match sqlx::query_scalar("PRAGMA data_version").fetch_one(&mut self.connection).await {
            Ok(version) => {
                let has_changed = version != self.version;
                self.version = version;
                has_changed
            }
            Err(error) => {
                tracing::debug!(%error, "cannot read the log's version");
                false
            }
        }
    }

    /// Whether the log that is being watched has been deleted.
    pub fn is_gone(&self) -> bool {
        DATABASE.file_id(&self.folder) != self.file
    }

    /// Whether the last change was that a new log took the place of a deleted one. Its ids start
    /// again.
    pub fn is_new_log(&self) -> bool {
        self.is_new_log
    }
}
