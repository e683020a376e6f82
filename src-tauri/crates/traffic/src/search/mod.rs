//! Rules out most of the log before a search reads any of it.

pub mod blocks;
mod bloom;

use std::ops::Range;
use std::time::Duration;

use futures_util::TryStreamExt;
use mcplumb_findings::Result;
use sqlx::{QueryBuilder, Row, Sqlite, SqlitePool};

use crate::{Filter, Log};

/// More frames without a filter come only from an import or an older version.
const BACKLOG_FRAMES: i64 = 20_000;
const BLOCKS_PER_TRANSACTION: usize = 64;
const LOCK_TIMEOUT: Duration = Duration::from_secs(1);
/// Beyond this, listing the exchanges costs more than it saves.
const MOST_LISTED: i64 = 200_000;

/// Ids of exchanges, in order and apart from each other.
pub struct Candidates(pub Vec<Range<i64>>);

impl Candidates {
    fn of(mut ranges: Vec<Range<i64>>) -> Self {
        ranges.sort_by_key(|range| range.start);
        let mut joined: Vec<Range<i64>> = Vec::new();
        for range in ranges {
            match joined.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => joined.push(range),
            }
        }
        Self(joined)
    }

    fn shared_with(&self, other: &Self) -> Self {
        let mut shared = Vec::new();
        for own in &self.0 {
            let overlaps = other.0.iter().map(|it| own.start.max(it.start)..own.end.min(it.end));
            shared.extend(overlaps.filter(|overlap| !overlap.is_empty()));
        }
        Self(shared)
    }

    /// Continues a WHERE clause in which `f` is the frame.
    pub fn push_to(&self, query: &mut QueryBuilder<Sqlite>) {
        if self.0.iter().map(|range| range.end - range.start).sum::<i64>() > MOST_LISTED {
            return;
        }
        query.push(" AND f.exchange_id IN (SELECT x.id FROM json_each(");
        query.push_bind(serde_json::to_string(&self.0).expect("plain data"));
        query.push(") r CROSS JOIN exchanges x ON x.id >= r.value ->> 'start' AND x.id < r.value ->> 'end')");
    }
}

impl Log {
    /// The exchanges that may hold all of the filter's words. None where that could be any.
    pub(crate) async fn candidates(&self, filter: &Filter) -> Result<Option<Candidates>> {
        let words: Vec<_> = filter.words().filter(|it| it.len() >= bloom::SHORTEST_WORD).collect();
        if words.is_empty() {
            return Ok(None);
        }
        if let Err(problem) = self.index_backlog().await {
            tracing::debug!("this search reads more than it would have to: {problem}");
        }
        self.checked(candidates(&self.pool().await?, &words).await)
    }

    async fn index_backlog(&self) -> Result<()> {
        let pool = self.pool().await?;
        let indexed: i64 =
            self.checked(sqlx::query_scalar(blocks::LAST_INDEXED).fetch_one(&pool).await)?;
        let beyond = sqlx::query("SELECT 1 FROM frames WHERE id > ? LIMIT 1 OFFSET ?");
        let beyond = beyond.bind(indexed).bind(BACKLOG_FRAMES).fetch_optional(&pool).await;
        let mut has_more = self.checked(beyond)?.is_some();
        while has_more {
            let (mut transaction, _write_lock) = self.begin_within(LOCK_TIMEOUT).await?;
            has_more =
                self.checked(blocks::index(&mut transaction, BLOCKS_PER_TRANSACTION).await)?;
            self.checked(transaction.commit().await)?;
        }
        Ok(())
    }
}

/// Each word by itself, since an exchange may have them in different blocks.
async fn candidates(pool: &SqlitePool, words: &[&str]) -> sqlx::Result<Option<Candidates>> {
    let mut of_words = vec![Vec::new(); words.len()];
    let mut indexed: i64 = 0;
    let query = "SELECT last_frame, first_exchange, last_exchange + 1, bits FROM search_blocks";
    let mut blocks = sqlx::query(query).fetch(pool);
    while let Some(block) = blocks.try_next().await? {
        indexed = indexed.max(block.try_get(0)?);
        for (word, ranges) in words.iter().zip(&mut of_words) {
            if bloom::may_hold(block.try_get(3)?, word) {
                ranges.push(block.try_get(1)?..block.try_get(2)?);
            }
        }
    }
    drop(blocks);
    // In groups, so that one late answer does not bring in all that lies between.
    let query = "SELECT min(exchange_id), max(exchange_id) + 1 FROM frames NOT INDEXED
        WHERE id > ? GROUP BY exchange_id / 1024";
    let newest: Vec<(i64, i64)> = sqlx::query_as(query).bind(indexed).fetch_all(pool).await?;
    let with_newest = |mut ranges: Vec<Range<i64>>| {
        ranges.extend(newest.iter().map(|(start, end)| *start..*end));
        Candidates::of(ranges)
    };
    Ok(of_words.into_iter().map(with_newest).reduce(|one, other| one.shared_with(&other)))
}
