//! Reading the log. Pages go by id, never by offset, so their cost does not grow with the log.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use mcplumb_database::{FileId, WRITE_TIMEOUT};
use mcplumb_findings::{Result, ServerId};
use sqlx::{QueryBuilder, Sqlite, SqlitePool, Transaction};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout_at};

use crate::namesakes::{Namesakes, ServerPlaces};
use crate::{ConnectionRow, DATABASE, Exchange, Filter, Label, LogChanges, StoredFrame};

/// Most pages fill from this many exchanges.
const RECENT: i64 = 2000;
/// A follower that is fewer frames behind reads them all.
const FAR_BEHIND: i64 = 20_000;
const FRAMES_PER_PAGE: usize = 200;

/// How many frames of each end of an exchange [`Log::frames_of`] gives.
pub const FRAMES_AT_EACH_END: usize = 100;
/// As a limit on a frame's bytes: none.
pub const WHOLE: i64 = i32::MAX as i64;

#[derive(Clone)]
pub struct Log {
    pub(crate) folder: PathBuf,
    open: Arc<Mutex<OpenPool>>,
}

struct OpenPool {
    pool: SqlitePool,
    file: Option<FileId>,
    namesakes: Namesakes,
    generation: u32,
}

impl OpenPool {
    async fn new(folder: &Path) -> Result<Self> {
        let pool = DATABASE.pool(folder).await?;
        Ok(Self {
            pool,
            file: DATABASE.file_id(folder),
            namesakes: Namesakes::default(),
            generation: 0,
        })
    }
}

impl Log {
    pub async fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            folder: folder.to_owned(),
            open: Arc::new(Mutex::new(OpenPool::new(folder).await?)),
        })
    }

    pub async fn changes(&self) -> Result<LogChanges> {
        LogChanges::of(&self.folder).await
    }

    /// Rises when a new log takes the place of a deleted one, whose ids it uses again.
    pub async fn generation(&self) -> Result<u32> {
        self.pool().await?;
        Ok(self.open.lock().await.generation)
    }

    /// What tells apart the servers that share a name.
    pub async fn places(&self) -> Result<Arc<ServerPlaces>> {
        let pool = self.pool().await?;
        self.checked(self.open.lock().await.namesakes.update(&pool).await)
    }

    /// Newest first, from just below `before`.
    pub async fn exchanges(
        &self,
        filter: &Filter,
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<Exchange>> {
        let ends = "SELECT coalesce((SELECT min(id) FROM exchanges), 0),
            coalesce((SELECT max(id) FROM exchanges), 0)";
        let (oldest, newest): (i64, i64) =
            self.checked(sqlx::query_as(ends).fetch_one(&self.pool().await?).await)?;
        let end = before.unwrap_or(newest + 1);
        let recent = end.saturating_sub(RECENT);
        let mut found = self.exchanges_in(filter, recent..end, limit).await?;
        let mut older = Vec::new();
        if found.len() < limit as usize && oldest < recent {
            let candidates = self.candidates(filter).await?;
            older = candidates.map_or(Vec::from_iter(std::iter::once(oldest..recent)), |it| it.0);
        }
        while found.len() < limit as usize
            && let Some(range) = older.pop()
        {
            let (start, end) = (range.start, range.end.min(recent));
            if start >= end {
                continue;
            }
            // What is rare takes a scan of all of it, which two cores share.
            let middle = start.midpoint(end);
            let (newer, older) = tokio::try_join!(
                self.exchanges_in(filter, middle..end, limit),
                self.exchanges_in(filter, start..middle, limit)
            )?;
            found.extend(newer.into_iter().chain(older).take(limit as usize - found.len()));
        }
        let places = self.places().await?;
        for exchange in &mut found {
            exchange.place = places.of(exchange.server_id.as_deref());
        }
        Ok(found)
    }

    async fn exchanges_in(
        &self,
        filter: &Filter,
        ids: Range<i64>,
        limit: u32,
    ) -> Result<Vec<Exchange>> {
        let mut query = select_exchanges();
        query.push(" e.id < ").push_bind(ids.end).push(" AND e.id >= ").push_bind(ids.start);
        filter.push_to(&mut query);
        query.push(" ORDER BY e.id DESC LIMIT ").push_bind(limit);
        self.checked(query.build_query_as().fetch_all(&self.pool().await?).await)
    }

    /// An exchange's first and last frames, each cut to `byte_limit`.
    pub async fn frames_of(&self, exchange: i64, byte_limit: i64) -> Result<Vec<StoredFrame>> {
        let mut query = select_frames(byte_limit);
        query
            .push(" f.id IN (SELECT id FROM (SELECT id FROM frames WHERE exchange_id = ")
            .push_bind(exchange);
        query.push(format!(" ORDER BY id LIMIT {FRAMES_AT_EACH_END})"));
        query
            .push(" UNION SELECT id FROM (SELECT id FROM frames WHERE exchange_id = ")
            .push_bind(exchange);
        query.push(format!(" ORDER BY id DESC LIMIT {FRAMES_AT_EACH_END})) ORDER BY f.id"));
        self.checked(query.build_query_as().fetch_all(&self.pool().await?).await)
    }

    /// Every frame of an exchange, whole.
    pub async fn all_frames_of(&self, exchange: i64) -> Result<Vec<StoredFrame>> {
        let mut query = select_frames_of(exchange);
        self.checked(query.build_query_as().fetch_all(&self.pool().await?).await)
    }

    pub async fn count_frames_of(&self, exchange: i64) -> Result<i64> {
        let query =
            sqlx::query_scalar("SELECT count(*) FROM frames WHERE exchange_id = ?").bind(exchange);
        self.checked(query.fetch_one(&self.pool().await?).await)
    }

    pub async fn frame_bytes(&self, frame: i64, offset: i64, length: i64) -> Result<Vec<u8>> {
        let query = sqlx::query_scalar("SELECT substr(raw, ? + 1, ?) FROM frames WHERE id = ?")
            .bind(offset)
            .bind(length)
            .bind(frame);
        Ok(self.checked(query.fetch_optional(&self.pool().await?).await)?.unwrap_or_default())
    }

    /// The next frames of matching exchanges, oldest first. Moves `cursor` past all that it has
    /// looked at.
    pub async fn frames_after(
        &self,
        filter: &Filter,
        cursor: &mut i64,
    ) -> Result<Vec<StoredFrame>> {
        let newest = sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM frames");
        let newest: i64 = self.checked(newest.fetch_one(&self.pool().await?).await)?;
        let mut query = select_frames(WHOLE);
        query.push(" f.id > ").push_bind(*cursor).push(" AND f.id <= ").push_bind(newest);
        if newest - *cursor > FAR_BEHIND
            && let Some(candidates) = self.candidates(filter).await?
        {
            candidates.push_to(&mut query);
        }
        filter.push_to(&mut query);
        query.push(format!(" ORDER BY f.id LIMIT {FRAMES_PER_PAGE}"));
        let frames: Vec<StoredFrame> =
            self.checked(query.build_query_as().fetch_all(&self.pool().await?).await)?;
        let last_looked_at = match frames.last() {
            Some(last) if frames.len() == FRAMES_PER_PAGE => last.id,
            _ => newest,
        };
        *cursor = last_looked_at.max(*cursor);
        Ok(frames)
    }

    /// The cursor from which the last `count` matching frames follow.
    pub async fn cursor_before_last(&self, filter: &Filter, count: u32) -> Result<i64> {
        let mut query = QueryBuilder::new(
            "SELECT f.id FROM frames f CROSS JOIN exchanges e ON e.id = f.exchange_id WHERE 1",
        );
        if let Some(candidates) = self.candidates(filter).await? {
            candidates.push_to(&mut query);
        }
        filter.push_to(&mut query);
        query.push(" ORDER BY f.id DESC LIMIT 1 OFFSET ").push_bind(count);
        let found = query.build_query_scalar().fetch_optional(&self.pool().await?).await;
        Ok(self.checked(found)?.unwrap_or(0))
    }

    /// The newest connections, or the newest with this label.
    pub async fn connections(
        &self,
        label: Option<&Label>,
        limit: u32,
    ) -> Result<Vec<ConnectionRow>> {
        let mut query = QueryBuilder::new(
            "SELECT c.*, recorder IS NOT NULL AS open, (SELECT count(*) FROM exchanges \
             WHERE connection_id = c.id) AS exchanges FROM connections c",
        );
        if let Some(Label { origin, client, server, identity }) = label {
            query.push(" WHERE origin = ").push_bind(origin);
            query.push(" AND client IS ").push_bind(client);
            query.push(" AND server = ").push_bind(server);
            query.push(" AND server_key IS ").push_bind(identity.as_ref().map(ServerId::key));
        }
        query.push(" ORDER BY id DESC LIMIT ").push_bind(limit);
        let mut rows: Vec<ConnectionRow> =
            self.checked(query.build_query_as().fetch_all(&self.pool().await?).await)?;
        let places = self.places().await?;
        for row in &mut rows {
            row.place = places.of(row.label.identity.as_ref().map(ServerId::key).as_deref());
        }
        Ok(rows)
    }

    /// The projects whose servers were recorded here. What an import names cannot be trusted, and
    /// is left out.
    pub async fn projects(&self) -> Result<Vec<PathBuf>> {
        let query = "SELECT DISTINCT identity ->> 'project' AS project FROM connections
            WHERE origin NOT IN ('import', 'import-page') AND project IS NOT NULL";
        let projects: Vec<String> =
            self.checked(sqlx::query_scalar(query).fetch_all(&self.pool().await?).await)?;
        Ok(projects.into_iter().map(PathBuf::from).collect())
    }

    /// A connection's opening frames and its latest ones, each cut to `byte_limit`.
    pub async fn sample(&self, connection: i64, byte_limit: i64) -> Result<Vec<StoredFrame>> {
        let mut query = select_frames(byte_limit);
        let its_exchanges = "SELECT id FROM (SELECT id FROM exchanges WHERE connection_id = ";
        query.push(" f.exchange_id IN (");
        query.push(its_exchanges).push_bind(connection).push(" ORDER BY id LIMIT 100) UNION ");
        query.push(its_exchanges).push_bind(connection).push(" ORDER BY id DESC LIMIT 400)");
        query.push(") ORDER BY f.id LIMIT 5000");
        self.checked(query.build_query_as().fetch_all(&self.pool().await?).await)
    }

    /// What mcplumb has noted on a connection, each cut to `byte_limit`.
    pub async fn notes_of(&self, connection: i64, byte_limit: i64) -> Result<Vec<StoredFrame>> {
        let mut query = select_frames(byte_limit);
        query.push(" f.exchange_id IN (SELECT id FROM exchanges WHERE connection_id = ");
        query.push_bind(connection).push(" AND status = 'event')");
        query.push(" AND f.kind = 'note' ORDER BY f.id LIMIT 500");
        self.checked(query.build_query_as().fetch_all(&self.pool().await?).await)
    }

    /// Among a connection's opening exchanges.
    pub async fn first_with_method(&self, connection: i64, method: &str) -> Result<Option<i64>> {
        let query = "SELECT id FROM (SELECT id, method FROM exchanges WHERE \
            connection_id = ? ORDER BY id LIMIT 500) WHERE method = ?";
        let query = sqlx::query_scalar(query).bind(connection).bind(method);
        self.checked(query.fetch_optional(&self.pool().await?).await)
    }

    /// Follows the file if it has been deleted or replaced, which a connection that is open would
    /// not notice.
    pub(crate) async fn pool(&self) -> Result<SqlitePool> {
        let mut open = self.open.lock().await;
        if open.file != DATABASE.file_id(&self.folder) {
            *open =
                OpenPool { generation: open.generation + 1, ..OpenPool::new(&self.folder).await? };
        }
        Ok(open.pool.clone())
    }

    /// A write transaction, and the lock that keeps our other writers out while it lasts.
    pub(crate) async fn begin(&self) -> Result<(Transaction<'static, Sqlite>, File)> {
        self.begin_within(WRITE_TIMEOUT).await
    }

    /// The wait for our own writers and the wait for other programs share one limit.
    pub(crate) async fn begin_within(
        &self,
        timeout: Duration,
    ) -> Result<(Transaction<'static, Sqlite>, File)> {
        let pool = self.pool().await?;
        let deadline = Instant::now() + timeout;
        let write_lock = DATABASE.lock_for_writing_within(&self.folder, timeout).await?;
        match timeout_at(deadline, pool.begin_with("BEGIN IMMEDIATE")).await {
            Ok(transaction) => Ok((self.checked(transaction)?, write_lock)),
            Err(_) => Err(DATABASE.locked(&self.folder)),
        }
    }

    pub(crate) fn checked<T>(&self, result: sqlx::Result<T>) -> Result<T> {
        result.map_err(|error| DATABASE.explain(&self.folder, error))
    }
}

/// Up to and including WHERE.
pub fn select_exchanges() -> QueryBuilder<Sqlite> {
    QueryBuilder::new(
        "SELECT e.*, e.direction = 'to-client' AS from_server, c.origin, c.client, c.server,
         c.identity, c.server_key AS server_id
         FROM exchanges e CROSS JOIN connections c ON c.id = e.connection_id WHERE",
    )
}

pub fn select_frames_of(exchange: i64) -> QueryBuilder<Sqlite> {
    let mut query = select_frames(WHOLE);
    query.push(" f.exchange_id = ").push_bind(exchange).push(" ORDER BY f.id");
    query
}

/// Up to and including WHERE.
pub fn select_frames(byte_limit: i64) -> QueryBuilder<Sqlite> {
    let mut query = QueryBuilder::new(
        "SELECT f.id, f.exchange_id, f.time, f.direction, f.kind, f.method, \
         f.head, f.by_mcplumb, length(f.raw) AS size, coalesce(substr(f.raw, 1, ",
    );
    query.push_bind(byte_limit).push(
        "), x'') AS raw, e.connection_id, e.status, e.subject,
         c.origin, c.client, c.server, c.identity
         FROM frames f CROSS JOIN exchanges e ON e.id = f.exchange_id
         CROSS JOIN connections c ON c.id = e.connection_id WHERE",
    );
    query
}
