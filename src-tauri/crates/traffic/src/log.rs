//! Reading the log. Pages go by id, never by offset, so their cost does not grow with the log.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcplumb_findings::{Result, ServerId};
use sqlx::{QueryBuilder, Sqlite, SqlitePool, Transaction};

use crate::{ConnectionRow, DATABASE, Exchange, Filter, Label, StoredFrame};

const POLL: Duration = Duration::from_millis(50);
/// Most pages fill from this many exchanges.
const RECENT: i64 = 20_000;

#[derive(Clone)]
pub struct Log {
    pub(crate) pool: SqlitePool,
    pub(crate) folder: PathBuf,
}

/// Wakes when any process has changed the log.
pub struct Changes {
    connection: sqlx::SqliteConnection,
    version: i64,
}

impl Changes {
    /// Polls, because a file event can come before the commit that caused it.
    pub async fn next(&mut self) {
        loop {
            let version =
                sqlx::query_scalar("PRAGMA data_version").fetch_one(&mut self.connection).await.unwrap_or(self.version);
            if std::mem::replace(&mut self.version, version) != version {
                return;
            }
            tokio::time::sleep(POLL).await;
        }
    }
}

impl Log {
    pub async fn open(folder: &Path) -> Result<Self> {
        Ok(Self { pool: DATABASE.pool(folder).await?, folder: folder.to_owned() })
    }

    pub async fn changes(&self) -> Result<Changes> {
        Ok(Changes { connection: DATABASE.connect(&self.folder, POLL).await?, version: 0 })
    }

    /// Newest first, from just below `before`.
    pub async fn exchanges(&self, filter: &Filter, before: Option<i64>, limit: u32) -> Result<Vec<Exchange>> {
        let ends = "SELECT coalesce((SELECT min(id) FROM exchanges), 0), coalesce((SELECT max(id) FROM exchanges), 0)";
        let (oldest, newest): (i64, i64) = self.checked(sqlx::query_as(ends).fetch_one(&self.pool).await)?;
        let end = before.unwrap_or(newest + 1);
        let recent = end.saturating_sub(RECENT);
        let mut found = self.exchanges_in(filter, recent..end, limit).await?;
        // What is rare takes a scan of all the rest, which two cores share.
        if found.len() < limit as usize && oldest < recent {
            let middle = oldest.midpoint(recent);
            let (newer, older) = tokio::try_join!(
                self.exchanges_in(filter, middle..recent, limit),
                self.exchanges_in(filter, oldest..middle, limit)
            )?;
            found.extend(newer.into_iter().chain(older).take(limit as usize - found.len()));
        }
        Ok(found)
    }

    async fn exchanges_in(&self, filter: &Filter, ids: Range<i64>, limit: u32) -> Result<Vec<Exchange>> {
        let mut query = QueryBuilder::new(
            "SELECT e.*, e.direction = 'to-client' AS from_server, c.origin, c.client, c.server, c.identity
             FROM exchanges e CROSS JOIN connections c ON c.id = e.connection_id WHERE e.id < ",
        );
        filter.push_to(query.push_bind(ids.end).push(" AND e.id >= ").push_bind(ids.start));
        query.push(" ORDER BY e.id DESC LIMIT ").push_bind(limit);
        self.checked(query.build_query_as().fetch_all(&self.pool).await)
    }

    /// An exchange's first and last frames, each cut to `byte_limit`.
    pub async fn frames_of(&self, exchange: i64, byte_limit: i64) -> Result<Vec<StoredFrame>> {
        let mut query = select_frames(byte_limit);
        query.push(" f.id IN (SELECT id FROM (SELECT id FROM frames WHERE exchange_id = ").push_bind(exchange);
        query
            .push(" ORDER BY id LIMIT 100) UNION SELECT id FROM (SELECT id FROM frames WHERE exchange_id = ")
            .push_bind(exchange);
        self.checked(
            query.push(" ORDER BY id DESC LIMIT 100)) ORDER BY f.id").build_query_as().fetch_all(&self.pool).await,
        )
    }

    pub async fn frame_bytes(&self, frame: i64, offset: i64, length: i64) -> Result<Vec<u8>> {
        let query = sqlx::query_scalar("SELECT substr(raw, ? + 1, ?) FROM frames WHERE id = ?")
            .bind(offset)
            .bind(length)
            .bind(frame);
        Ok(self.checked(query.fetch_optional(&self.pool).await)?.unwrap_or_default())
    }

    /// The next frames of matching exchanges, oldest first. Moves `cursor` past all that it has looked at.
    pub async fn frames_after(&self, filter: &Filter, cursor: &mut i64) -> Result<Vec<StoredFrame>> {
        const PAGE: usize = 200;
        let newest: Option<i64> =
            self.checked(sqlx::query_scalar("SELECT max(id) FROM frames").fetch_one(&self.pool).await)?;
        let mut query = select_frames(i32::MAX.into());
        filter.push_to(query.push(" f.id > ").push_bind(*cursor).push(" AND f.id <= ").push_bind(newest));
        let frames: Vec<StoredFrame> = self
            .checked(query.push(format!(" ORDER BY f.id LIMIT {PAGE}")).build_query_as().fetch_all(&self.pool).await)?;
        *cursor = frames.get(PAGE - 1).map(|last| last.id).or(newest).unwrap_or(*cursor).max(*cursor);
        Ok(frames)
    }

    /// The cursor from which the last `count` matching frames follow.
    pub async fn cursor_before_last(&self, filter: &Filter, count: u32) -> Result<i64> {
        let mut query =
            QueryBuilder::new("SELECT f.id FROM frames f CROSS JOIN exchanges e ON e.id = f.exchange_id WHERE 1");
        filter.push_to(&mut query);
        query.push(" ORDER BY f.id DESC LIMIT 1 OFFSET ").push_bind(count);
        Ok(self.checked(query.build_query_scalar().fetch_optional(&self.pool).await)?.unwrap_or(0))
    }

    /// The newest connections, or the newest with this label.
    pub async fn connections(&self, label: Option<&Label>, limit: u32) -> Result<Vec<ConnectionRow>> {
        let mut query = QueryBuilder::new(
            "SELECT c.*, recorder IS NOT NULL AS open, (SELECT count(*) FROM exchanges \
             WHERE connection_id = c.id) AS exchanges FROM connections c",
        );
        if let Some(Label { origin, client, server, identity }) = label {
            query
                .push(" WHERE origin = ")
                .push_bind(origin)
                .push(" AND client IS ")
                .push_bind(client)
                .push(" AND server = ")
                .push_bind(server)
                .push(" AND server_key IS ")
                .push_bind(identity.as_ref().map(ServerId::key));
        }
        self.checked(
            query.push(" ORDER BY id DESC LIMIT ").push_bind(limit).build_query_as().fetch_all(&self.pool).await,
        )
    }

    /// A connection's opening frames and its latest ones, each cut to `byte_limit`.
    pub async fn sample(&self, connection: i64, byte_limit: i64) -> Result<Vec<StoredFrame>> {
        let mut query = select_frames(byte_limit);
        query
            .push(" f.exchange_id IN (SELECT id FROM (SELECT id FROM exchanges WHERE connection_id = ")
            .push_bind(connection);
        query
            .push(" ORDER BY id LIMIT 100) UNION SELECT id FROM (SELECT id FROM exchanges WHERE connection_id = ")
            .push_bind(connection);
        self.checked(
            query
                .push(" ORDER BY id DESC LIMIT 400)) ORDER BY f.id LIMIT 5000")
                .build_query_as()
                .fetch_all(&self.pool)
                .await,
        )
    }

    /// Among a connection's opening exchanges.
    pub async fn first_with_method(&self, connection: i64, method: &str) -> Result<Option<i64>> {
        let query = "SELECT id FROM (SELECT id, method FROM exchanges WHERE \
            connection_id = ? ORDER BY id LIMIT 500) WHERE method = ?";
        self.checked(sqlx::query_scalar(query).bind(connection).bind(method).fetch_optional(&self.pool).await)
    }

    pub(crate) async fn begin(&self) -> Result<(Transaction<'static, Sqlite>, File)> {
        let turn = DATABASE.take_turn(&self.folder).await?;
        Ok((self.checked(self.pool.begin_with("BEGIN IMMEDIATE").await)?, turn))
    }

    pub(crate) fn checked<T>(&self, result: sqlx::Result<T>) -> Result<T> {
        result.map_err(|error| DATABASE.explain(&self.folder, error))
    }
}

/// Up to and including WHERE.
fn select_frames(byte_limit: i64) -> QueryBuilder<Sqlite> {
    let mut query = QueryBuilder::new(
        "SELECT f.id, f.exchange_id, f.time, f.direction, f.kind, f.method, \
         f.head, length(f.raw) AS size, coalesce(substr(f.raw, 1, ",
    );
    query.push_bind(byte_limit).push(
        "), x'') AS raw, e.connection_id, c.origin, c.client, c.server, c.identity
         FROM frames f CROSS JOIN exchanges e ON e.id = f.exchange_id
         CROSS JOIN connections c ON c.id = e.connection_id WHERE",
    );
    query
}
