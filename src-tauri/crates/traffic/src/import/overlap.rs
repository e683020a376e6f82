//! Finds what a file has in common with the log, and with the other exports that were joined into
//! it.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use sqlx::SqliteConnection;

use super::summary::{ConnectionSummary, FileSummary, FrameHash, FrameSummary};

#[derive(Default)]
pub struct Overlap {
    /// Exchanges that were imported whole before, by their connection and their number.
    skipped: HashSet<(usize, i64)>,
    /// Their frames.
    pub repeated: i64,
    /// Frames of the other exchanges that the log holds already.
    pub doubled: i64,
    /// The size of the other exchanges.
    pub new_bytes: i64,
}

/// The frames in the log, and in the exports that come earlier in the file.
#[derive(Default)]
struct KnownFrames {
    all: HashSet<FrameHash>,
    /// With their sizes, so that nothing new is ever skipped.
    imported: HashSet<FrameSummary>,
}

#[derive(sqlx::FromRow)]
struct LoggedFrame {
    server: String,
    server_key: Option<String>,
    time: i64,
    direction: String,
    size: i64,
    is_imported: bool,
}

impl Overlap {
    pub async fn find(database: &mut SqliteConnection, file: &FileSummary) -> sqlx::Result<Self> {
        let mut known = KnownFrames::in_log(database, file).await?;
        let mut overlap = Self::default();
        let mut export_start = 0;
        for (index, connection) in file.connections.iter().enumerate() {
            // Two connections of one export are never copies of each other, so an export's frames
            // become known only when the next export begins.
            if connection.export != file.connections[export_start].export {
                known.add_export(&file.connections[export_start..index]);
                export_start = index;
            }
            overlap.add_connection(index, connection, &known);
        }
        Ok(overlap)
    }

    pub fn skips(&self, connection: usize, exchange: i64) -> bool {
        self.skipped.contains(&(connection, exchange))
    }

    fn add_connection(
        &mut self,
        index: usize,
        connection: &ConnectionSummary,
        known: &KnownFrames,
    ) {
        for (number, frames) in &connection.exchanges {
            if frames.iter().all(|frame| known.imported.contains(frame)) {
                self.skipped.insert((index, *number));
                self.repeated += frames.len() as i64;
                continue;
            }
            for frame in frames {
                self.new_bytes += frame.size;
                if known.all.contains(&frame.hash) {
                    self.doubled += 1;
                }
            }
        }
    }
}

impl KnownFrames {
    /// Only those from the time that the file covers.
    async fn in_log(database: &mut SqliteConnection, file: &FileSummary) -> sqlx::Result<Self> {
        let mut known = Self::default();
        let Some(times) = &file.times else { return Ok(known) };
        let query = sqlx::query_as::<_, LoggedFrame>(
            "SELECT c.server, c.server_key, f.time, f.direction, length(f.raw) AS size,
             c.origin IN ('import', 'import-page') AS is_imported
             FROM frames f CROSS JOIN exchanges e ON e.id = f.exchange_id
             CROSS JOIN connections c ON c.id = e.connection_id
             WHERE f.time BETWEEN ? AND ?",
        );
        let mut rows = query.bind(*times.start()).bind(*times.end()).fetch(database);
        while let Some(row) = rows.try_next().await? {
            let hash =
                FrameHash::new(&row.server, row.server_key.as_deref(), row.time, &row.direction);
            known.all.insert(hash);
            if row.is_imported {
                known.imported.insert(FrameSummary { hash, size: row.size });
            }
        }
        Ok(known)
    }

    fn add_export(&mut self, connections: &[ConnectionSummary]) {
        for connection in connections {
            for frame in connection.exchanges.values().flatten() {
                self.all.insert(frame.hash);
                self.imported.insert(*frame);
            }
        }
    }
}
