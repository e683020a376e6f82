//! Stores one connection's frames in bulk.

use std::collections::HashMap;
use std::sync::Arc;

use mcplumb_findings::ServerId;
use mcplumb_system::code_page;
use serde_json::json;
use sqlx::{QueryBuilder, SqliteConnection};

use crate::model::direction_name;
use crate::pairing::{ExchangeEnd, ExchangeStart, PairedFrame};
use crate::row_id::RowId;
use crate::{FrameKind, Label, Status, gaps, negotiation};

const ROWS_PER_STATEMENT: usize = 100;

/// Who writes a batch.
pub struct WriterId<'w> {
    /// The name of its lock file.
    pub name: &'w str,
    /// How often it has found the log deleted, and begun a new one.
    pub generation: u32,
}

impl WriterId<'_> {
    /// For connections that begin and end in one transaction.
    pub const ANONYMOUS: Self = Self { name: "", generation: 0 };
}

pub struct LoggedConnection {
    pub label: Label,
    pub started: i64,
    pub setup: Option<String>,
    pub row: RowId,
}

impl LoggedConnection {
    pub fn new(label: Label, started: i64) -> Arc<Self> {
        Self::with_setup(label, started, None)
    }

    pub fn with_setup(label: Label, started: i64, setup: Option<String>) -> Arc<Self> {
        Arc::new(Self { label, started, setup, row: RowId::default() })
    }
}

/// What has happened on one connection since the last commit.
pub struct Batch {
    pub connection: Arc<LoggedConnection>,
    pub frames: Vec<PairedFrame>,
    /// Set when the connection has ended: the requests that never got an answer.
    pub ending: Option<Vec<ExchangeEnd>>,
}

/// Row ids become true only with the commit, so they are noted afterwards and a failed batch can
/// be tried again.
pub struct UncommittedRows {
    generation: u32,
    connection: Arc<LoggedConnection>,
    connection_id: i64,
    exchanges: Vec<ExchangeRow>,
}

impl UncommittedRows {
    pub fn mark_committed(self) {
        self.connection.row.set(self.generation, self.connection_id);
        for row in self.exchanges {
            row.start.row.set(self.generation, row.id);
        }
    }
}

impl Batch {
    pub fn new(connection: Arc<LoggedConnection>) -> Self {
        Self { connection, frames: Vec::new(), ending: None }
    }

    /// Puts a gap in the place of each frame that would push most of the log out. Returns how many
    /// there were.
    pub fn drop_oversized(&mut self, size_limit: i64) -> usize {
        let largest = size_limit as usize / 4;
        let mut dropped = 0;
        for mut paired in std::mem::take(&mut self.frames) {
            if paired.frame.bytes.len() > largest {
                dropped += 1;
                let gap = gaps::oversized(&paired.frame, size_limit);
                // Its exchange keeps its status and its duration, and says what is missing.
                paired.kind = FrameKind::Note;
                paired.frame.bytes = gap.frame.bytes.clone();
                self.frames.extend([paired, gap]);
            } else {
                self.frames.push(paired);
            }
        }
        dropped
    }

    /// Inside a write transaction.
    pub async fn write(
        &self,
        database: &mut SqliteConnection,
        writer: &WriterId<'_>,
    ) -> sqlx::Result<UncommittedRows> {
        let connection_id = self.upsert_connection(database, writer).await?;
        let last_id = last_exchange_id(database).await?;
        let (exchanges, exchange_ids) = self.exchange_rows(last_id, writer.generation);
        for rows in exchanges.chunks(ROWS_PER_STATEMENT) {
            upsert_exchanges(database, connection_id, rows).await?;
        }
        let frame_chunks = self.frames.chunks(ROWS_PER_STATEMENT);
        for (frames, ids) in frame_chunks.zip(exchange_ids.chunks(ROWS_PER_STATEMENT)) {
            insert_frames(database, frames, ids).await?;
        }
        if exchanges.iter().any(|row| negotiation::may_settle(&row.start, row.status)) {
            negotiation::mark(database, connection_id).await?;
        }
        Ok(UncommittedRows {
            generation: writer.generation,
            connection: self.connection.clone(),
            connection_id,
            exchanges,
        })
    }

    async fn upsert_connection(
        &self,
        database: &mut SqliteConnection,
        writer: &WriterId<'_>,
    ) -> sqlx::Result<i64> {
        let Label { origin, client, server, identity } = &self.connection.label;
        let kept_open_by = if self.ending.is_none() { Some(writer.name) } else { None };
        sqlx::query_scalar(
            "INSERT INTO connections
             (id, started, origin, client, server, identity, server_key, recorder, setup)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET recorder = excluded.recorder RETURNING id",
        )
        .bind(self.connection.row.in_generation(writer.generation))
        .bind(self.connection.started)
        .bind(origin)
        .bind(client)
        .bind(server)
        .bind(identity.as_ref().map(|identity| json!(identity).to_string()))
        .bind(identity.as_ref().map(ServerId::key))
        .bind(kept_open_by)
        .bind(&self.connection.setup)
        .fetch_one(database)
        .await
    }

    /// One row for each exchange that the batch touches, and the id of each frame's exchange.
    fn exchange_rows(&self, last_id: i64, generation: u32) -> (Vec<ExchangeRow>, Vec<i64>) {
        let mut table =
            ExchangeRows { rows: Vec::new(), indexes: HashMap::new(), last_id, generation };
        let mut exchange_ids = Vec::new();
        for paired in &self.frames {
            let row = table.row_of(&paired.exchange);
            row.size += paired.frame.bytes.len() as i64;
            row.by_mcplumb |= paired.frame.by_mcplumb;
            exchange_ids.push(row.id);
            for end in &paired.ends {
                table.row_of(&end.exchange).end(end.status, Some(paired.frame.time));
            }
        }
        if let Some(ends) = &self.ending {
            for end in ends {
                table.row_of(&end.exchange).end(end.status, None);
            }
        }
        (table.rows, exchange_ids)
    }
}

/// What a batch adds to one exchange.
struct ExchangeRow {
    start: Arc<ExchangeStart>,
    id: i64,
    size: i64,
    status: Status,
    duration: Option<i64>,
    by_mcplumb: bool,
}

impl ExchangeRow {
    fn end(&mut self, status: Status, time: Option<i64>) {
        self.status = status;
        self.duration = match time {
            Some(time) if status != Status::Unanswered => Some(time - self.start.time),
            _ => None,
        };
    }
}

/// Gives each exchange one row, and an id if it is not stored yet.
struct ExchangeRows {
    rows: Vec<ExchangeRow>,
    indexes: HashMap<*const ExchangeStart, usize>,
    last_id: i64,
    generation: u32,
}

impl ExchangeRows {
    fn row_of(&mut self, start: &Arc<ExchangeStart>) -> &mut ExchangeRow {
        let index = *self.indexes.entry(Arc::as_ptr(start)).or_insert(self.rows.len());
        if index == self.rows.len() {
            let id = match start.row.in_generation(self.generation) {
                Some(id) => id,
                None => {
                    self.last_id += 1;
                    self.last_id
                }
            };
            let status = start.status;
            self.rows.push(ExchangeRow {
                start: start.clone(),
                id,
                size: 0,
                status,
                duration: None,
                by_mcplumb: false,
            });
        }
        &mut self.rows[index]
    }
}

async fn last_exchange_id(database: &mut SqliteConnection) -> sqlx::Result<i64> {
    let query = sqlx::query_scalar("SELECT seq FROM sqlite_sequence WHERE name = 'exchanges'");
    Ok(query.fetch_optional(database).await?.unwrap_or(0))
}

/// An upsert, because the start of a long call may have been pruned before its answer came.
async fn upsert_exchanges(
    database: &mut SqliteConnection,
    connection_id: i64,
    rows: &[ExchangeRow],
) -> sqlx::Result<()> {
    let mut insert = QueryBuilder::new(
        "INSERT INTO exchanges
         (id, connection_id, time, direction, method, subject, status, duration, size, by_mcplumb) ",
    );
    insert.push_values(rows, |mut values, row| {
        values
            .push_bind(row.id)
            .push_bind(connection_id)
            .push_bind(row.start.time)
            .push_bind(direction_name(row.start.direction))
            .push_bind(&row.start.method)
            .push_bind(&row.start.subject)
            .push_bind(row.status)
            .push_bind(row.duration)
            .push_bind(row.size)
            .push_bind(row.by_mcplumb);
    });
    insert.push(
        " ON CONFLICT DO UPDATE SET size = size + excluded.size,
          duration = coalesce(excluded.duration, duration),
          by_mcplumb = max(by_mcplumb, excluded.by_mcplumb),
          status = iif(
              excluded.status IN ('pending', 'notification', 'event') OR status = 'negotiation',
              status,
              excluded.status
          )",
    );
    insert.build().persistent(is_worth_caching(rows.len())).execute(database).await?;
    Ok(())
}

async fn insert_frames(
    database: &mut SqliteConnection,
    frames: &[PairedFrame],
    exchange_ids: &[i64],
) -> sqlx::Result<()> {
    let mut insert = QueryBuilder::new(
        "INSERT INTO frames
         (exchange_id, time, direction, kind, method, head, decoded, raw, by_mcplumb) ",
    );
    insert.push_values(frames.iter().zip(exchange_ids), |mut values, (paired, exchange_id)| {
        let frame = &paired.frame;
        let head = frame.head.as_ref().map(|head| serde_json::to_string(head).expect("plain data"));
        values
            .push_bind(exchange_id)
            .push_bind(frame.time)
            .push_bind(direction_name(frame.direction))
            .push_bind(paired.kind)
            .push_bind(&paired.method)
            .push_bind(head)
            .push_bind(code_page::decode(&frame.bytes).or_else(|| decoded_strings(&frame.bytes)))
            .push_bind(&frame.bytes)
            .push_bind(frame.by_mcplumb);
    });
    insert.build().persistent(is_worth_caching(frames.len())).execute(database).await?;
    Ok(())
}

/// Each number of rows makes another statement, and only the smallest and the full ones recur.
fn is_worth_caching(rows: usize) -> bool {
    rows <= 4 || rows == ROWS_PER_STATEMENT
}

/// Python's `json.dumps` writes Chinese as `\uXXXX` and PHP writes `/` as `\/`, which a search of
/// the bytes would miss.
fn decoded_strings(raw: &[u8]) -> Option<String> {
    let mut rest = str::from_utf8(raw).ok()?;
    if !has_escapes(rest) {
        return None;
    }
    let mut strings = Vec::new();
    while let Some(quote) = rest.find('"') {
        let mut values = serde_json::Deserializer::from_str(&rest[quote..]).into_iter::<String>();
        let Some(Ok(string)) = values.next() else { break };
        let (written, after) = rest[quote..].split_at(values.byte_offset());
        if has_escapes(written) {
            // A result is often JSON inside a JSON string.
            if let Some(inner) = decoded_strings(string.as_bytes()) {
                strings.push(inner);
            }
            strings.push(string);
        }
        rest = after;
    }
    Some(strings.join("\n"))
}

fn has_escapes(text: &str) -> bool {
    text.contains("\\u") || text.contains("\\/")
}
