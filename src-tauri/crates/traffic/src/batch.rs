//! Stores one connection's steps in bulk.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use sqlx::{QueryBuilder, SqliteConnection};

use crate::model::direction_name;
use crate::pairing::{Opening, Step};
use crate::{FrameKind, Label, Status, gaps};

const ROWS_PER_STATEMENT: usize = 100;

/// Who writes a batch.
pub struct Writer<'w> {
    pub id: &'w str,
    /// How often it has found the log deleted, and begun a new one.
    pub generation: u32,
}

impl Writer<'_> {
    /// For connections that begin and end in one transaction.
    pub const PASSING: Self = Self { id: "", generation: 0 };
}

/// Where something is stored, once it is. The number means nothing in the next generation of the log.
#[derive(Debug, Default)]
pub struct RowId(Mutex<Option<(u32, i64)>>);

impl RowId {
    pub fn latest(&self) -> Option<i64> {
        self.stored().map(|(_, id)| id)
    }

    /// Forgets a row of an earlier generation, and says whether there was one.
    pub fn forget_if_before(&self, generation: u32) -> bool {
        self.stored().take_if(|(stored_in, _)| *stored_in < generation).is_some()
    }

    fn of(&self, generation: u32) -> Option<i64> {
        let (stored_in, id) = (*self.stored())?;
        if stored_in == generation { Some(id) } else { None }
    }

    fn set(&self, generation: u32, id: i64) {
        *self.stored() = Some((generation, id));
    }

    fn stored(&self) -> MutexGuard<'_, Option<(u32, i64)>> {
        self.0.lock().expect("not poisoned")
    }
}

pub struct Connection {
    pub label: Label,
    pub started: i64,
    pub row: RowId,
}

impl Connection {
    pub fn new(label: Label, started: i64) -> Arc<Self> {
        Arc::new(Self { label, started, row: RowId::default() })
    }
}

/// What has happened on one connection since the last commit.
pub struct Batch {
    pub connection: Arc<Connection>,
    pub steps: Vec<Step>,
    /// Set when the connection has ended: the requests that never got an answer.
    pub ending: Option<Vec<(Arc<Opening>, Status)>>,
}

/// Row ids become true only with the commit, so they are noted afterwards and a failed batch can be tried again.
pub struct Written {
    generation: u32,
    connection: (Arc<Connection>, i64),
    exchanges: Vec<Row>,
}

struct Row {
    opening: Arc<Opening>,
    id: i64,
    size: i64,
    status: Option<Status>,
    duration: Option<i64>,
}

impl Written {
    pub fn committed(self) {
        self.connection.0.row.set(self.generation, self.connection.1);
        for row in self.exchanges {
            row.opening.row.set(self.generation, row.id);
        }
    }
}

impl Batch {
    pub fn new(connection: Arc<Connection>) -> Self {
        Self { connection, steps: Vec::new(), ending: None }
    }

    /// Puts a gap in the place of each frame that would push most of the log out. Returns how many there were.
    pub fn drop_oversized(&mut self, size_limit: i64) -> usize {
        let largest = size_limit as usize / 4;
        let mut dropped = 0;
        for mut step in std::mem::take(&mut self.steps) {
            if step.frame.bytes.len() > largest {
                dropped += 1;
                let gap = gaps::oversized(&step.frame, size_limit);
                // Its exchange keeps its status and its duration, and says what is missing.
                step.kind = FrameKind::Note;
                step.frame.bytes = gap.frame.bytes.clone();
                self.steps.extend([step, gap]);
            } else {
                self.steps.push(step);
            }
        }
        dropped
    }

    /// Inside a write transaction.
    pub async fn write(
        &self,
        database: &mut SqliteConnection,
        writer: &Writer<'_>,
    ) -> sqlx::Result<Written> {
        let Label { origin, client, server, identity } = &self.connection.label;
        let connection_id: i64 = sqlx::query_scalar(
            "INSERT INTO connections (id, started, origin, client, server, identity, server_key, recorder)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET recorder = excluded.recorder RETURNING id",
        )
        .bind(self.connection.row.of(writer.generation))
        .bind(self.connection.started)
        .bind(origin)
        .bind(client)
        .bind(server)
        .bind(identity.as_ref().map(|identity| serde_json::json!(identity).to_string()))
        .bind(identity.as_ref().map(mcplumb_findings::ServerId::key))
        .bind(self.ending.is_none().then_some(writer.id))
        .fetch_one(&mut *database)
        .await?;

        let last_id: Option<i64> =
            sqlx::query_scalar("SELECT seq FROM sqlite_sequence WHERE name = 'exchanges'")
                .fetch_optional(&mut *database)
                .await?;
        let (exchanges, frame_exchanges) = self.rows(last_id.unwrap_or(0), writer.generation);
        // An upsert, because the start of a long call may have been pruned before its answer came.
        for rows in exchanges.chunks(ROWS_PER_STATEMENT) {
            let mut insert = QueryBuilder::new(
                "INSERT INTO exchanges (id, connection_id, time, direction, method, subject, status, duration, size) ",
            );
            insert.push_values(rows, |mut values, Row { opening, id, size, status, duration }| {
                values
                    .push_bind(id)
                    .push_bind(connection_id)
                    .push_bind(opening.time)
                    .push_bind(direction_name(opening.direction));
                values
                    .push_bind(&opening.method)
                    .push_bind(&opening.subject)
                    .push_bind(status.unwrap_or(opening.status))
                    .push_bind(duration)
                    .push_bind(size);
            });
            insert.push(
                " ON CONFLICT DO UPDATE SET size = size + excluded.size, duration = coalesce(excluded.duration, duration),
                  status = iif(excluded.status IN ('pending', 'notification', 'event'), status, excluded.status)",
            );
            insert
                .build()
                .persistent(rows.len() <= 4 || rows.len() == ROWS_PER_STATEMENT)
                .execute(&mut *database)
                .await?;
        }
        for (steps, ids) in
            self.steps.chunks(ROWS_PER_STATEMENT).zip(frame_exchanges.chunks(ROWS_PER_STATEMENT))
        {
            let mut insert = QueryBuilder::new(
                "INSERT INTO frames (exchange_id, time, direction, kind, method, head, decoded, raw) ",
            );
            insert.push_values(
                steps.iter().zip(ids),
                |mut values, (Step { frame, kind, method, .. }, id)| {
                    values
                        .push_bind(id)
                        .push_bind(frame.time)
                        .push_bind(direction_name(frame.direction))
                        .push_bind(kind)
                        .push_bind(method);
                    values
                        .push_bind(
                            frame.head.as_ref().and_then(|head| serde_json::to_string(head).ok()),
                        )
                        .push_bind(decoded(&frame.bytes))
                        .push_bind(&frame.bytes);
                },
            );
            insert
                .build()
                .persistent(steps.len() <= 4 || steps.len() == ROWS_PER_STATEMENT)
                .execute(&mut *database)
                .await?;
        }
        Ok(Written {
            generation: writer.generation,
            connection: (self.connection.clone(), connection_id),
            exchanges,
        })
    }

    /// One row for each exchange that the batch touches, and the exchange of each step.
    fn rows(&self, mut last_id: i64, generation: u32) -> (Vec<Row>, Vec<i64>) {
        let mut rows: Vec<Row> = Vec::new();
        let mut indexes = HashMap::new();
        let mut update = |opening: &Arc<Opening>,
                          size: usize,
                          end: Option<(Status, Option<i64>)>| {
            let index = *indexes.entry(Arc::as_ptr(opening)).or_insert_with(|| {
                let stored = opening.row.of(generation);
                last_id += i64::from(stored.is_none());
                rows.push(Row {
                    opening: opening.clone(),
                    id: stored.unwrap_or(last_id),
                    size: 0,
                    status: None,
                    duration: None,
                });
                rows.len() - 1
            });
            let row = &mut rows[index];
            row.size += size as i64;
            if let Some((status, time)) = end {
                (row.status, row.duration) = (
                    Some(status),
                    time.filter(|_| status != Status::Unanswered).map(|time| time - opening.time),
                );
            }
            row.id
        };
        let mut frame_exchanges = Vec::new();
        for step in &self.steps {
            frame_exchanges.push(update(&step.exchange, step.frame.bytes.len(), None));
            for (opening, status) in &step.ends {
                update(opening, 0, Some((*status, Some(step.frame.time))));
            }
        }
        for (opening, status) in self.ending.iter().flatten() {
            update(opening, 0, Some((*status, None)));
        }
        (rows, frame_exchanges)
    }
}

/// Python's `json.dumps` writes Chinese as `\uXXXX` and PHP writes `/` as `\/`, which a search of the bytes would miss.
fn decoded(raw: &[u8]) -> Option<String> {
    let is_escaped = |text: &str| text.contains("\\u") || text.contains("\\/");
    let mut rest = str::from_utf8(raw).ok().filter(|text| is_escaped(text))?;
    let mut strings = Vec::new();
    while let Some(quote) = rest.find('"') {
        let mut values = serde_json::Deserializer::from_str(&rest[quote..]).into_iter::<String>();
        let Some(Ok(string)) = values.next() else { break };
        let (written, after) = rest[quote..].split_at(values.byte_offset());
        if is_escaped(written) {
            // A result is often JSON inside a JSON string.
            strings.extend(decoded(string.as_bytes()));
            strings.push(string);
        }
        rest = after;
    }
    Some(strings.join("\n"))
}
