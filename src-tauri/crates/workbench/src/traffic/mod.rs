//! The traffic log as the window asks for it.

mod files;
mod layout;
mod proxies;
mod reuse;

use std::collections::BTreeSet;

use mcplumb_doctor::RecordedExchange;
use mcplumb_findings::{Finding, Problem, Result};
use mcplumb_mcp::{Direction, HttpHead};
use mcplumb_traffic::{
    ConnectionRow, Exchange, FRAMES_AT_EACH_END, Filter, FrameKind, Log, StoredFrame, Suggestion,
    ToolStats, Usage,
};
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

pub use files::{Exported, Imported};
pub use proxies::ProxyRow;
pub(crate) use proxies::RunningProxy;
pub use reuse::{Comparison, Copied, CopyAs};

use crate::traffic_log::{JUDGED_BYTES, as_evidence};
use crate::{Workbench, blocking};

const PAGE_ROWS: u32 = 200;
/// A frame up to this size goes to the window whole. A larger one is paged through.
const WHOLE_FRAME_BYTES: i64 = 4 << 20;
const SLICE_BYTES: i64 = 64 << 10;
/// The ids of the servers that have been in a list. Like the secrets read for them, they last as long as the process.
static LISTED_SERVERS: Mutex<BTreeSet<Option<String>>> = Mutex::new(BTreeSet::new());

#[derive(Serialize, TS)]
pub struct ExchangeDetail {
    pub exchange: Exchange,
    pub frames: Vec<FrameView>,
    /// Of a long exchange, only the first and the last frames are given.
    pub omitted: Option<Omitted>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize, TS)]
pub struct Omitted {
    pub frames: i64,
    /// How many of the given frames come before them.
    pub after: usize,
}

#[derive(Serialize, TS)]
pub struct FrameView {
    pub id: i64,
    pub time: i64,
    pub direction: Direction,
    pub kind: FrameKind,
    pub head: Option<HttpHead>,
    pub size: i64,
    /// None if it is too large, or not UTF-8.
    pub text: Option<String>,
}

/// A stretch of a frame.
#[derive(Serialize, TS)]
pub struct Slice {
    /// Bytes that are not UTF-8 are written as `\xNN`.
    pub text: String,
    /// Where the next one starts.
    pub end: i64,
}

#[derive(Serialize, TS)]
pub struct Storage {
    pub usage: Usage,
    /// Why this process cannot store frames at present.
    pub trouble: Option<Problem>,
    /// Changes when a new log takes the place of a deleted one. An id then means another exchange.
    pub generation: u32,
}

impl Workbench {
    pub async fn reader(&self) -> Result<&Log> {
        self.log.reader().await
    }

    pub async fn remember_logged_secrets(&self) -> Result<()> {
        self.secrets.remember_for_traffic().await
    }

    pub async fn traffic_page(&self, filter: String, before: Option<i64>) -> Result<Vec<Exchange>> {
        let page =
            self.log.reader().await?.exchanges(&Filter::parse(&filter)?, before, PAGE_ROWS).await?;
        let servers: BTreeSet<_> = page.iter().map(|exchange| exchange.server_id.clone()).collect();
        // To read every client's file for each page would be slow.
        if !servers.is_subset(&LISTED_SERVERS.lock()) {
            self.remember_logged_secrets().await?;
            LISTED_SERVERS.lock().extend(servers);
        }
        Ok(blocking(move || page.into_iter().map(Exchange::masked).collect()).await)
    }

    pub async fn exchange(&self, id: i64) -> Result<ExchangeDetail> {
        let (exchange, frames) = self.log.exchange_with_frames(id, WHOLE_FRAME_BYTES).await?;
        let findings = self.judge(&exchange, &frames).await;
        let mut omitted = None;
        if frames.len() == 2 * FRAMES_AT_EACH_END {
            let count = self.log.reader().await?.count_frames_of(id).await? - frames.len() as i64;
            if count > 0 {
                omitted = Some(Omitted { frames: count, after: FRAMES_AT_EACH_END });
            }
        }
        let view = |frame: StoredFrame| FrameView {
            id: frame.id,
            time: frame.time,
            direction: frame.direction,
            kind: frame.kind,
            head: frame.head,
            size: frame.size,
            text: String::from_utf8(frame.raw).ok().filter(|_| frame.size <= WHOLE_FRAME_BYTES),
        };
        Ok(ExchangeDetail {
            exchange,
            frames: frames.into_iter().map(view).collect(),
            omitted,
            findings,
        })
    }

    /// Those of the exchanges in which the doctor's rules find something.
    pub async fn flagged(&self, ids: Vec<i64>) -> Result<Vec<i64>> {
        let mut flagged = Vec::new();
        for id in ids {
            if let Ok((exchange, frames)) = self.log.exchange_with_frames(id, JUDGED_BYTES).await {
                flagged.extend((!self.judge(&exchange, &frames).await.is_empty()).then_some(id));
            }
        }
        Ok(flagged)
    }

    pub async fn frame_slice(&self, frame: i64, offset: i64) -> Result<Slice> {
        let mut bytes = self.log.reader().await?.frame_bytes(frame, offset, SLICE_BYTES).await?;
        // A character that the cut went through belongs to the next slice.
        let torn = bytes
            .utf8_chunks()
            .last()
            .filter(|_| bytes.len() == SLICE_BYTES as usize)
            .map_or(0, |last| last.invalid().len());
        bytes.truncate(bytes.len() - torn);
        Ok(Slice { text: escaped(&bytes), end: offset + bytes.len() as i64 })
    }

    pub async fn connections(&self) -> Result<Vec<ConnectionRow>> {
        self.log.reader().await?.connections(None, PAGE_ROWS).await
    }

    pub async fn tool_stats(&self, filter: String) -> Result<Vec<ToolStats>> {
        self.log.reader().await?.tool_stats(&Filter::parse(&filter)?).await
    }

    pub async fn suggest_filter(&self, filter: String) -> Result<Vec<Suggestion>> {
        self.log.reader().await?.suggest(&filter).await
    }

    pub async fn pin(&self, id: i64, pinned: bool) -> Result<()> {
        self.log.reader().await?.pin(id, pinned).await
    }

    pub async fn storage(&self) -> Result<Storage> {
        let log = self.log.reader().await?;
        let (usage, generation) = (log.usage().await?, log.generation().await?);
        Ok(Storage { usage, generation, trouble: self.log.trouble() })
    }

    pub async fn set_log_limit(&self, bytes: i64) -> Result<()> {
        self.log.reader().await?.set_size_limit(bytes).await
    }

    pub async fn clear_log(&self) -> Result<()> {
        self.log.reader().await?.clear().await
    }

    /// The doctor's rules on one exchange, with the tools that its connection listed.
    async fn judge(&self, exchange: &Exchange, frames: &[StoredFrame]) -> Vec<Finding> {
        let frames: Vec<_> = frames.iter().map(as_evidence).collect();
        let client = exchange.label.client.as_ref().and_then(|id| mcplumb_clients::client(id).ok());
        let recorded = RecordedExchange { client, server: &exchange.label.server, frames: &frames };
        if exchange.method.as_deref() != Some("tools/call") {
            return recorded.findings();
        }
        let listing: Vec<_> =
            self.listing_of(exchange).await.iter().flatten().map(as_evidence).collect();
        recorded.findings_as_call(exchange.subject.as_deref(), &listing)
    }

    async fn listing_of(&self, exchange: &Exchange) -> Option<Vec<StoredFrame>> {
        let log = self.log.reader().await.ok()?;
        log.frames_of(
            log.first_with_method(exchange.connection_id, "tools/list").await.ok()??,
            WHOLE_FRAME_BYTES,
        )
        .await
        .ok()
    }
}

/// Bytes that are not UTF-8 are written as `\xNN`.
fn escaped(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}
