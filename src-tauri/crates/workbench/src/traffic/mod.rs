//! The traffic log as the fronts ask for it.

mod connections;
mod files;
mod layout;
mod model_requests;
mod previews;
mod reuse;
mod stream;

use std::collections::BTreeSet;
use std::sync::Arc;

use mcplumb_doctor::RecordedExchange;
use mcplumb_findings::{Finding, Problem, Result};
use mcplumb_mcp::{Direction, HttpHead};
use mcplumb_system::code_page;
use mcplumb_traffic::{
    ConnectionRow, Exchange, FRAMES_AT_EACH_END, Filter, FrameKind, Origin, Status, StoredFrame,
    Suggestion, ToolStats, Usage,
};
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

pub use connections::{CallPair, ConnectionComparison};
pub use files::{ExportSummary, ImportSummary};
pub use model_requests::TracedRequest;
pub use previews::CallPreview;
pub use reuse::{Comparison, Copied, CopyAs};
pub use stream::{FrameStreamOptions, StreamedFrame};

use crate::known_secrets::KnownSecrets;
use crate::replay::Replays;
use crate::traffic_log::{JUDGED_BYTES, TrafficLog, as_evidence};
use crate::{blocking, recorded};

pub const PAGE_ROWS: u32 = 200;
/// A frame up to this size goes to the window whole. A larger one is paged through.
const WHOLE_FRAME_BYTES: i64 = 4 << 20;
const SLICE_BYTES: i64 = 64 << 10;
#[derive(Serialize, TS)]
pub struct ExchangeDetail {
    pub exchange: Exchange,
    pub frames: Vec<FrameView>,
    /// Of a long exchange, only the first and the last frames are given.
    pub omitted: Option<Omitted>,
    pub findings: Vec<Finding>,
    /// For a client's request to its model.
    pub model: Option<TracedRequest>,
}

#[derive(Serialize, TS)]
pub struct Omitted {
    pub frames: i64,
    /// How many of the given frames come before them.
    pub after: usize,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FrameView {
    pub id: i64,
    pub time: i64,
    pub direction: Direction,
    pub kind: FrameKind,
    pub head: Option<HttpHead>,
    pub size: i64,
    pub by_mcplumb: bool,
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

pub struct TrafficView {
    log: Arc<TrafficLog>,
    secrets: Arc<KnownSecrets>,
    replays: Arc<Replays>,
    /// The ids of the servers whose secrets have been read, for a list that showed them.
    listed_servers: Mutex<BTreeSet<Option<String>>>,
}

impl TrafficView {
    pub(crate) fn new(
        log: &Arc<TrafficLog>,
        secrets: &Arc<KnownSecrets>,
        replays: &Arc<Replays>,
    ) -> Arc<Self> {
        Arc::new(Self {
            log: log.clone(),
            secrets: secrets.clone(),
            replays: replays.clone(),
            listed_servers: Mutex::default(),
        })
    }

    /// Marks as gaps what taps could not store. Returns why that was not possible.
    pub async fn settle(&self) -> Result<Option<Problem>> {
        Ok(self.log.reader().await?.settle().await.err())
    }

    pub async fn page(&self, filter: String, before: Option<i64>) -> Result<Vec<Exchange>> {
        let page =
            self.log.reader().await?.exchanges(&Filter::parse(&filter)?, before, PAGE_ROWS).await?;
        let servers: BTreeSet<_> = page.iter().map(|exchange| exchange.server_id.clone()).collect();
        // To read every client's file for each page would be slow.
        if !servers.is_subset(&self.listed_servers.lock()) {
            self.secrets.remember_for_traffic().await?;
            self.listed_servers.lock().extend(servers);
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
        let frames = frames.into_iter().map(FrameView::from).collect();
        let model = self.model_request(&exchange).await?;
        Ok(ExchangeDetail { exchange, frames, omitted, findings, model })
    }

    /// Those of the exchanges in which the doctor's rules find something.
    pub async fn flagged(&self, ids: Vec<i64>) -> Result<Vec<i64>> {
        let mut flagged = Vec::new();
        for id in ids {
            // It may have been pruned since it was listed.
            let Ok((exchange, frames)) = self.log.exchange_with_frames(id, JUDGED_BYTES).await
            else {
                continue;
            };
            if !self.judge(&exchange, &frames).await.is_empty() {
                flagged.push(id);
            }
        }
        Ok(flagged)
    }

    pub async fn frame_slice(&self, frame: i64, offset: i64) -> Result<Slice> {
        let mut bytes = self.log.reader().await?.frame_bytes(frame, offset, SLICE_BYTES).await?;
        // A character that the cut went through belongs to the next slice.
        if bytes.len() == SLICE_BYTES as usize
            && let Some(last) = bytes.utf8_chunks().last()
        {
            bytes.truncate(bytes.len() - last.invalid().len());
        }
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

    pub async fn set_limit(&self, bytes: i64) -> Result<()> {
        self.log.reader().await?.set_size_limit(bytes).await
    }

    pub async fn clear(&self) -> Result<()> {
        self.log.reader().await?.clear().await
    }

    /// The doctor's rules on one exchange. A call is judged with what went on around it.
    async fn judge(&self, exchange: &Exchange, frames: &[StoredFrame]) -> Vec<Finding> {
        if exchange.label.origin == Origin::Trace || model_requests::is_with_model(exchange) {
            return Vec::new();
        }
        let frames: Vec<_> = frames.iter().map(as_evidence).collect();
        let client = exchange.label.client.as_ref().and_then(|id| mcplumb_clients::client(id).ok());
        let recorded = RecordedExchange { client, server: &exchange.label.server, frames: &frames };
        // What a page and its host say is no server's doing. Only mcplumb's notes are judged.
        if exchange.label.origin.is_page() && exchange.status != Status::Event {
            return Vec::new();
        }
        if exchange.method.as_deref() != Some("tools/call") {
            return recorded.findings();
        }
        // The playground calls in a client's name, but waits and answers in its own way.
        let caller = if exchange.label.origin == Origin::Playground { None } else { client };
        match recorded::surroundings_of_call(&self.log, exchange).await {
            Ok(session) => RecordedExchange { client: caller, ..recorded }
                .findings_as_call(exchange.id, &session),
            Err(problem) => {
                tracing::debug!("a call is judged without its session: {problem}");
                recorded.findings()
            }
        }
    }
}

impl From<StoredFrame> for FrameView {
    fn from(frame: StoredFrame) -> Self {
        let is_whole = frame.size <= WHOLE_FRAME_BYTES;
        // A message that is not UTF-8 is a fault, and is shown as its bytes.
        let decoded = code_page::decode(&frame.raw).filter(|_| frame.kind == FrameKind::Stderr);
        Self {
            id: frame.id,
            time: frame.time,
            direction: frame.direction,
            kind: frame.kind,
            head: frame.head,
            size: frame.size,
            by_mcplumb: frame.by_mcplumb,
            text: if is_whole { decoded.or(String::from_utf8(frame.raw).ok()) } else { None },
        }
    }
}

/// Bytes that are not UTF-8 are written as `\xNN`.
fn escaped(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}
