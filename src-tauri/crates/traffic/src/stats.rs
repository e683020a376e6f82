//! Calls, errors and latency per tool.

use std::collections::BTreeMap;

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
    pub server: String,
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

#[derive(sqlx::FromRow)]
struct Call {
    server: String,
    tool: String,
    time: i64,
    duration: Option<i64>,
    status: Status,
}

impl Log {
    pub async fn tool_stats(&self, filter: &Filter) -> Result<Vec<ToolStats>> {
        let mut query = QueryBuilder::new(
            "SELECT c.server, coalesce(e.subject, '') AS tool, e.time, e.duration, e.status
             FROM exchanges e CROSS JOIN connections c ON c.id = e.connection_id WHERE e.method = 'tools/call'",
        );
        filter.push_to(&mut query);
        let calls: Vec<Call> = self.checked(
            query.push(" ORDER BY e.id DESC LIMIT ").push_bind(MAX_CALLS).build_query_as().fetch_all(&self.pool).await,
        )?;
        let times = || calls.iter().map(|call| call.time);
        let (from, to) = (times().min().unwrap_or(0), times().max().unwrap_or(0));
        let mut by_tool: BTreeMap<_, Vec<&Call>> = BTreeMap::new();
        calls.iter().for_each(|call| by_tool.entry((&call.server, &call.tool)).or_default().push(call));

        let summarise = |((server, tool), calls): ((&String, &String), Vec<&Call>)| {
            let mut buckets = vec![(0, 0); BUCKETS];
            for call in &calls {
                let bucket =
                    &mut buckets[((call.time - from) as i128 * BUCKETS as i128 / (to - from + 1) as i128) as usize];
                let failed = !matches!(call.status, Status::Ok | Status::Pending | Status::Cancelled);
                *bucket = (bucket.0 + 1, bucket.1 + usize::from(failed));
            }
            let mut durations: Vec<_> = calls.iter().filter_map(|call| call.duration).collect();
            durations.sort_unstable();
            let percentile =
                |percent: usize| durations.get((durations.len() * percent).div_ceil(100).saturating_sub(1)).copied();
            let errors = buckets.iter().map(|(_, errors)| errors).sum();
            ToolStats {
                server: server.clone(),
                tool: tool.clone(),
                calls: calls.len(),
                errors,
                p50: percentile(50),
                p95: percentile(95),
                buckets,
                from,
                to,
            }
        };
        let mut stats: Vec<_> = by_tool.into_iter().map(summarise).collect();
        stats.sort_by_key(|tool| std::cmp::Reverse(tool.calls));
        Ok(stats)
    }

    pub async fn tool_use(&self) -> Result<Vec<ToolUse>> {
        let query = "SELECT c.client, c.server, c.identity, e.subject AS tool, count(*) AS calls
            FROM exchanges e CROSS JOIN connections c ON c.id = e.connection_id
             WHERE e.method = 'tools/call' AND e.subject IS NOT NULL AND c.origin = 'tap' GROUP BY 1, 2, 3, 4";
        self.checked(sqlx::query_as(query).fetch_all(&self.pool).await)
    }
}
