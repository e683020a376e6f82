//! Waits for other processes to change the log.

use std::path::{Path, PathBuf};
use std::time::Duration;

use mcplumb_findings::Result;
use sqlx::SqliteConnection;

use crate::DATABASE;
use mcplumb_database::FileId;

const POLL: Duration = Duration::from_millis(50);

pub struct Changes {
    folder: PathBuf,
    connection: SqliteConnection,
    file: Option<FileId>,
    version: i64,
    is_new_log: bool,
}

impl Changes {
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
        loop {
            let file = DATABASE.file_id(&self.folder);
            if file.is_some()
                && file != self.file
                && let Ok(changes) = Self::of(&self.folder).await
            {
                *self = Self { is_new_log: true, ..changes };
                return;
            }
            let version = sqlx::query_scalar("PRAGMA data_version")
                .fetch_one(&mut self.connection)
                .await
                .unwrap_or(self.version);
            if std::mem::replace(&mut self.version, version) != version {
                return;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Whether the log that is being watched has been deleted.
    pub fn is_gone(&self) -> bool {
        DATABASE.file_id(&self.folder) != self.file
    }

    /// Whether the last change was that a new log took the place of a deleted one. Its ids start again.
    pub fn is_new_log(&self) -> bool {
        self.is_new_log
    }
}
