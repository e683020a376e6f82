//! Closes what dead writers left open, and records the frames that they lost.
//!
//! Both are known from files in one folder: a lock for each writer, and a marker for each loss.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcplumb_database::{create_locked, is_locked, open_private};
use mcplumb_findings::{Problem, Result};
use sqlx::SqliteConnection;

use crate::batch::{Batch, LoggedConnection, WriterId};
use crate::{Label, Log, Origin, gaps};

const WRITERS_FOLDER: &str = "writers";
const LOSS_EXTENSION: &str = "lost";
/// Recovery can be left for later, so it does not hold up a reader for long.
const RECOVERY_TIMEOUT: Duration = Duration::from_secs(2);

/// A file that stays locked for as long as its writer lives, however that ends.
pub struct WriterLock {
    pub name: String,
    _file: File,
}

impl WriterLock {
    pub fn acquire(folder: &Path) -> Result<Self> {
        let name = uuid::Uuid::new_v4().to_string();
        let path = folder.join(WRITERS_FOLDER).join(&name);
        let file = create_locked(&path).map_err(|error| Problem::io(&path, &error))?;
        Ok(Self { name, _file: file })
    }
}

/// The count is in the name, which can often be written even on a full disk.
pub fn write_loss_marker(folder: &Path, label: &Label, frames: u64) {
    let name = format!("{frames}_{}.{LOSS_EXTENSION}", uuid::Uuid::new_v4());
    if let Err(error) = write_label(&folder.join(WRITERS_FOLDER).join(name), label) {
        tracing::warn!(%error, frames, "cannot write the marker for frames that were lost");
    }
}

fn write_label(path: &Path, label: &Label) -> io::Result<()> {
    open_private(path)?.write_all(&serde_json::to_vec(label)?)
}

/// None for a file that is no loss marker.
fn lost_frames(file_name: &str) -> Option<u64> {
    let (count, _) = file_name.split_once('_')?;
    count.parse().ok()
}

impl Log {
    /// Marks what a killed writer left pending as never answered, and turns the markers of lost
    /// frames into gaps.
    pub async fn settle(&self) -> Result<()> {
        for path in abandoned_files(&self.folder.join(WRITERS_FOLDER)) {
            self.recover(&path).await?;
        }
        Ok(())
    }

    async fn recover(&self, path: &Path) -> Result<()> {
        let (mut transaction, _write_lock) = self.begin_within(RECOVERY_TIMEOUT).await?;
        let content = match fs::read(path) {
            Ok(content) => content,
            // Another process may have been first.
            Err(error) => {
                tracing::debug!(%error, file = %path.display(), "cannot read a writer's file");
                return Ok(());
            }
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(frames) = lost_frames(&name) {
            self.checked(record_loss(&mut transaction, frames, &content).await)?;
        }
        self.checked(close_connections_of(&mut transaction, &name).await)?;
        self.checked(transaction.commit().await)?;
        if let Err(error) = fs::remove_file(path) {
            tracing::warn!(%error, file = %path.display(), "cannot remove a writer's file");
        }
        Ok(())
    }
}

/// Whether the writer of this name still holds its lock.
pub fn is_alive(folder: &Path, writer: &str) -> bool {
    is_locked(&folder.join(WRITERS_FOLDER).join(writer))
}

/// The loss markers, and the locks that nobody holds.
fn abandoned_files(folder: &Path) -> Vec<PathBuf> {
    match fs::read_dir(folder) {
        Ok(listing) => {
            listing.flatten().map(|entry| entry.path()).filter(|path| is_abandoned(path)).collect()
        }
        // Nothing has been recorded yet.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(error) => {
            tracing::warn!(%error, folder = %folder.display(), "cannot list the log's writers");
            Vec::new()
        }
    }
}

fn is_abandoned(path: &Path) -> bool {
    let is_lock_or_marker = path.extension().is_none_or(|extension| extension == LOSS_EXTENSION);
    is_lock_or_marker && File::open(path).is_ok_and(|file| file.try_lock().is_ok())
}

async fn record_loss(
    database: &mut SqliteConnection,
    frames: u64,
    marker: &[u8],
) -> sqlx::Result<()> {
    // On a full disk the marker has only its name.
    let unknown = Label { origin: Origin::Tap, client: None, server: "?".into(), identity: None };
    let label = serde_json::from_slice(marker).unwrap_or(unknown);
    let gap = gaps::unstored(frames);
    let connection = LoggedConnection::new(label, gap.frame.time);
    let batch = Batch { connection, frames: vec![gap], ending: Some(Vec::new()) };
    batch.write(database, &WriterId::ANONYMOUS).await?;
    Ok(())
}

async fn close_connections_of(database: &mut SqliteConnection, writer: &str) -> sqlx::Result<()> {
    let end_requests = "UPDATE exchanges SET status = 'unanswered' WHERE status = 'pending'
        AND connection_id IN (SELECT id FROM connections WHERE recorder = ?)";
    sqlx::query(end_requests).bind(writer).execute(&mut *database).await?;
    let end_connections = "UPDATE connections SET recorder = NULL WHERE recorder = ?";
    sqlx::query(end_connections).bind(writer).execute(database).await?;
    Ok(())
}
