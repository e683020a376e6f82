//! A client's requests to its model, as a trace has stored them.

use mcplumb_findings::{Code, Problem, Result, Text};
use mcplumb_mcp::MAX_MESSAGE_BYTES;
use mcplumb_models::{ModelExchange, SentRequest};
use mcplumb_traffic::{Exchange, Filter, FrameKind, StoredFrame};
use serde::Serialize;
use ts_rs::TS;

use super::{PAGE_ROWS, TrafficView};
use crate::blocking;
use crate::trace::had_credentials;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TracedRequest {
    #[serde(flatten)]
    pub said: ModelExchange,
    pub http_status: Option<u16>,
    /// In microseconds. None for a reply that was not streamed.
    pub first_token: Option<i64>,
}

impl TrafficView {
    /// The latest that match the filter, oldest first.
    pub async fn model_requests(&self, filter: &str) -> Result<Vec<(Exchange, TracedRequest)>> {
        let filter = Filter::parse(&format!("{filter} method:model/*"))?;
        let mut requests = Vec::new();
        for exchange in self.log.reader().await?.exchanges(&filter, None, PAGE_ROWS).await? {
            if let Some(traced) = self.model_request(&exchange).await? {
                requests.push((exchange, traced));
            }
        }
        requests.reverse();
        Ok(requests)
    }

    /// None for any other exchange.
    pub(super) async fn model_request(&self, exchange: &Exchange) -> Result<Option<TracedRequest>> {
        if !is_with_model(exchange) {
            return Ok(None);
        }
        let log = self.log.reader().await?;
        let frames = log.frames_of(exchange.id, MAX_MESSAGE_BYTES as i64).await?;
        Ok(blocking(move || read(&frames)).await)
    }
}

pub(super) fn is_with_model(exchange: &Exchange) -> bool {
    exchange.method.as_ref().is_some_and(|method| method.starts_with("model/"))
}

fn read(frames: &[StoredFrame]) -> Option<TracedRequest> {
    let of_kind = |kind| frames.iter().find(|frame| frame.kind == kind);
    let sent = of_kind(FrameKind::ModelRequest)?;
    let head = sent.head.as_ref()?;
    let request =
        SentRequest { url: &head.url, body: &sent.raw, has_credentials: had_credentials(head) };
    let mut said = ModelExchange::of_request(&request)?;
    let http_status = frames.iter().find_map(|frame| frame.head.as_ref()?.status);
    if let Some(response) = frames.iter().find(|frame| frame.kind.is_model_response()) {
        said.read_response(&request, http_status.unwrap_or_default(), &response.raw);
        said.problem = said.problem.filter(|_| response.kind == FrameKind::ModelError);
    }
    if let Some(failure) = of_kind(FrameKind::Failure) {
        let words = Text::same(&String::from_utf8_lossy(&failure.raw));
        said.problem = Some(Problem::new(Code::Unreachable, words));
    }
    let first_token = of_kind(FrameKind::FirstToken).map(|frame| frame.time - sent.time);
    Some(TracedRequest { said, http_status, first_token })
}
