//! Calls, errors and latency per tool.

use std::collections::{BTreeMap, HashMap};

use mcplumb_findings::{Result, ServerId};
use serde::Serialize;
use sqlx::sqlite::SqliteRow;
use sqlx::{FromRow, QueryBuilder, Row};
use ts_rs::TS;

use crate::{Filter, Log, Status};

/// The figures cover this many of the newest calls.
const MAX_CALLS: u32 = 200_000;
const BUCKETS: usize = 30;

#[derive(Debug, Serialize, TS)]
pub struct ToolStats {
    pub client: Option<String>,
    pub server: String,
    /// For the filter `server-id:`.
    pub server_id: Option<String>,
    /// What tells its server from a namesake.
    pub place: Option<String>,
    pub tool: String,
    pub calls: usize,
    pub errors: usize,
    /// Microseconds, by nearest rank.
    pub p50: Option<i64>,
    pub p95: Option<i64>,
    /// Calls and errors in equal slices of the time from `from` to `to`, which all tools share.
    pub buckets: Vec<(usize, usize)>,
    pub from: i64,
    pub to: i64,
}

/// How often a real client has called a tool.
#[derive(Debug)]
pub struct ToolUse {
    pub client: Option<String>,
    pub server: String,
    pub identity: Option<ServerId>,
    pub tool: String,
    pub calls: i64,
}

impl FromRow<'_, SqliteRow> for ToolUse {
    fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        Ok(Self {
            client: row.try_get("client")?,
            server: row.try_get("server")?,
            identity: crate::model::identity_in(row)?,
            tool: row.try_get("tool")?,
            calls: row.try_get("calls")?,
        })
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, FromRow)]
struct ToolKey {
    server: String,
    client: Option<String>,
    server_key: Option<String>,
    name: String,
}

#[derive(FromRow)]
struct CallRow {
    #[sqlx(flatten)]
    tool: ToolKey,
    time: i64,
    duration: Option<i64>,
    status: Status,
    connection_id: i64,
    is_imported: bool,
}

impl Log {
    /// A page's call counts once, where it was passed on to its server.
    pub async fn tool_stats(&self, filter: &Filter) -> Result<Vec<ToolStats>> {
        let mut query = QueryBuilder::new(
            "SELECT c.server, c.client, c.server_key, coalesce(e.subject, '') AS name, e.time,
             e.duration, e.status, e.connection_id, c.origin = 'import' AS is_imported
             FROM exchanges e CROSS JOIN connections c ON c.id = e.connection_id
             WHERE e.method = 'tools/call' AND c.origin NOT IN ('page', 'import-page')",
        );
        filter.push_to(&mut query);
        query.push(" ORDER BY e.id DESC LIMIT ").push_bind(MAX_CALLS);
        let calls: Vec<CallRow> =
            self.checked(query.build_query_as().fetch_all(&self.pool().await?).await)?;
        let from = calls.iter().map(|call| call.time).min().unwrap_or(0);
        let to = calls.iter().map(|call| call.time).max().unwrap_or(0);
        let mut by_tool: BTreeMap<&ToolKey, Vec<&CallRow>> = BTreeMap::new();
        for call in &calls {
            by_tool.entry(&call.tool).or_default().push(call);
        }

        let places = self.places().await?;
        let mut stats = Vec::new();
        for (tool, calls) in by_tool {
            let calls = without_copies(calls);
            let buckets = buckets(&calls, from, to);
            let mut durations: Vec<_> = calls.iter().filter_map(|call| call.duration).collect();
            durations.sort_unstable();
            let ToolKey { server, client, server_key, name } = tool.clone();
            stats.push(ToolStats {
                client,
                server,
                place: places.of(server_key.as_deref()),
                server_id: server_key,
                tool: name,
                calls: calls.len(),
                errors: buckets.iter().map(|(_, errors)| errors).sum(),
                p50: percentile(&durations, 50),
                p95: percentile(&durations, 95),
                buckets,
                from,
                to,
            });
        }
        stats.sort_by_key(|tool| std::cmp::Reverse(tool.calls));
        Ok(stats)
    }

    pub async fn tool_use(&self) -> Result<Vec<ToolUse>> {
        let query = "SELECT c.client, c.server, c.identity, e.subject AS tool, count(*) AS calls
            FROM exchanges e CROSS JOIN connections c ON c.id = e.connection_id
            WHERE e.method = 'tools/call' AND e.subject IS NOT NULL AND c.origin = 'tap'
            GROUP BY 1, 2, 3, 4";
        self.checked(sqlx::query_as(query).fetch_all(&self.pool().await?).await)
    }
}

/// An import can bring a call that the log holds already. The recorded one counts, or else the
/// latest import.
fn without_copies(mut calls: Vec<&CallRow>) -> Vec<&CallRow> {
    if calls.iter().all(|call| !call.is_imported) {
        return calls;
    }
    calls.sort_by_key(|call| call.is_imported);
    // A copy has the time of its original, on another connection.
    let mut connection_at = HashMap::new();
    calls.retain(|call| {
        let first = *connection_at.entry(call.time).or_insert(call.connection_id);
        !call.is_imported || first == call.connection_id
    });
    calls
}

fn buckets(calls: &[&CallRow], from: i64, to: i64) -> Vec<(usize, usize)> {
    let mut buckets = vec![(0, 0); BUCKETS];
    for call in calls {
        let index = i128::from(call.time - from) * BUCKETS as i128 / i128::from(to - from + 1);
        let (count, errors) = &mut buckets[index as usize];
        *count += 1;
        if !matches!(call.status, Status::Ok | Status::Pending | Status::Cancelled) {
            *errors += 1;
        }
    }
    buckets
}

fn percentile(sorted: &[i64], percent: usize) -> Option<i64> {
    sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied()
}
