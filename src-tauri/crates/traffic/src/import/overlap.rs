//! Finds what a file has in common with the log, and with the other exports that were joined into it.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use futures_util::TryStreamExt;
use sqlx::SqliteConnection;

use super::reader::Survey;

/// Tells a frame from others: by its server, its time and its direction. Masking does not change it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mark(u64);

impl Mark {
    pub fn new(server: &str, server_key: Option<&str>, time: i64, direction: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        (server, server_key, time, direction).hash(&mut hasher);
        Self(hasher.finish())
    }
}

#[derive(Default)]
pub struct Overlap {
    /// Exchanges that were imported whole before, by their connection and their number.
    pub skipped: HashSet<(usize, i64)>,
    /// Their frames.
    pub repeated: i64,
    /// Frames of the other exchanges that the log holds already.
    pub doubled: i64,
    /// The size of the other exchanges.
    pub new_bytes: i64,
}

/// The frames in the log. Only one with the same size counts as imported, so that nothing new is ever skipped.
#[derive(Default)]
struct Held {
    all: HashSet<Mark>,
    imported: HashSet<(Mark, i64)>,
}

pub async fn find(database: &mut SqliteConnection, survey: &Survey) -> sqlx::Result<Overlap> {
    let mut held = held_frames(database, survey).await?;
    let mut overlap = Overlap::default();
    for (index, connection) in survey.connections.iter().enumerate() {
        for (number, frames) in &connection.exchanges {
            if frames.iter().all(|frame| held.imported.contains(frame)) {
                overlap.skipped.insert((index, *number));
                overlap.repeated += frames.len() as i64;
            } else {
                overlap.doubled +=
                    frames.iter().filter(|(mark, _)| held.all.contains(mark)).count() as i64;
                overlap.new_bytes += frames.iter().map(|(_, size)| size).sum::<i64>();
            }
        }
        // Two connections of one export are never copies of each other.
        if survey.connections.get(index + 1).is_some_and(|next| next.export != connection.export) {
            let same_export = survey.connections[..=index]
                .iter()
                .rev()
                .take_while(|other| other.export == connection.export);
            for frame in same_export.flat_map(|other| other.exchanges.values()).flatten() {
                held.all.insert(frame.0);
                held.imported.insert(*frame);
            }
        }
    }
    Ok(overlap)
}

async fn held_frames(database: &mut SqliteConnection, survey: &Survey) -> sqlx::Result<Held> {
    let mut held = Held::default();
    let Some((earliest, latest)) = survey.times else { return Ok(held) };
    let query = "SELECT c.server, c.server_key, f.time, f.direction, length(f.raw), c.origin = 'import'
        FROM frames f CROSS JOIN exchanges e ON e.id = f.exchange_id CROSS JOIN connections c ON c.id = e.connection_id
        WHERE f.time BETWEEN ? AND ?";
    let query = sqlx::query_as::<_, (String, Option<String>, i64, String, i64, bool)>(query);
    let mut rows = query.bind(earliest).bind(latest).fetch(database);
    while let Some((server, server_key, time, direction, size, is_imported)) =
        rows.try_next().await?
    {
        let mark = Mark::new(&server, server_key.as_deref(), time, &direction);
        held.all.insert(mark);
        if is_imported {
            held.imported.insert((mark, size));
        }
    }
    Ok(held)
}
