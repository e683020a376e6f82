//! Two connections, call by call.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_mcp::Envelope;
use mcplumb_traffic::{Exchange, FrameKind, Status};
use serde::Serialize;
use serde_json::{Map, Value};

use ts_rs::TS;

use super::TrafficView;

const MAX_CALLS: usize = 2000;

#[derive(Serialize, TS)]
pub struct ConnectionComparison {
    pub pairs: Vec<CallPair>,
    pub notes: Vec<Text>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CallPair {
    pub first: Option<Exchange>,
    pub second: Option<Exchange>,
    /// Ids and progress tokens do not count. Both are false for a call that only one has.
    pub requests_differ: bool,
    pub answers_differ: bool,
}

/// With digests of its messages, which may be large.
struct Call {
    exchange: Exchange,
    request: Option<u64>,
    answer: Option<u64>,
}

impl TrafficView {
    /// In the first one's order. A request is paired with an equal one, or else with the next of its
    /// method and subject.
    pub async fn compare_connections(
        &self,
        first: i64,
        second: i64,
    ) -> Result<ConnectionComparison> {
        let mut notes = Vec::new();
        let firsts = self.calls_of(first, &mut notes).await?;
        let mut seconds = self.calls_of(second, &mut notes).await?;
        let mut partners: Vec<Option<Call>> = firsts.iter().map(|_| None).collect();
        for must_be_equal in [true, false] {
            for (call, partner) in firsts.iter().zip(&mut partners).filter(|(_, it)| it.is_none()) {
                let fits = |other: &Call| {
                    call.is_like(other) && (!must_be_equal || call.request == other.request)
                };
                *partner = seconds.iter().position(fits).map(|index| seconds.remove(index));
            }
        }
        let mut pairs = Vec::new();
        pairs.extend(
            firsts.into_iter().zip(partners).map(|(call, other)| CallPair::of(Some(call), other)),
        );
        pairs.extend(seconds.into_iter().map(|call| CallPair::of(None, Some(call))));
        Ok(ConnectionComparison { pairs, notes })
    }

    /// Oldest first.
    async fn calls_of(&self, connection: i64, notes: &mut Vec<Text>) -> Result<Vec<Call>> {
        let filter = format!("connection:{connection} method:* -method:ping -status:notification");
        let mut calls: Vec<Exchange> = Vec::new();
        while calls.len() <= MAX_CALLS {
            let page = self.page(filter.clone(), calls.last().map(|call| call.id)).await?;
            if page.is_empty() {
                break;
            }
            calls.extend(page);
        }
        if calls.is_empty() {
            let message = text!(
                "The log has no request of connection {connection}.",
                "日志中没有连接 {connection} 的请求。"
            );
            return Err(Problem::new(Code::BadInput, message));
        }
        if calls.len() > MAX_CALLS {
            calls.truncate(MAX_CALLS);
            notes.push(text!(
                "Of connection {connection}, only the last {MAX_CALLS} requests are compared.",
                "连接 {connection} 只比较了最后 {MAX_CALLS} 个请求。"
            ));
        }
        let mut read = Vec::new();
        for exchange in calls.into_iter().rev().filter(|call| call.status != Status::Negotiation) {
            read.extend(self.read_call(exchange).await?);
        }
        Ok(read)
    }

    /// None for a request of the tap's own.
    async fn read_call(&self, exchange: Exchange) -> Result<Option<Call>> {
        let frames = self.log.reader().await?.all_frames_of(exchange.id).await?;
        if frames.first().is_some_and(|first| first.by_mcplumb) {
            return Ok(None);
        }
        let digest = |kinds: &[FrameKind]| {
            let frame = frames.iter().find(|frame| kinds.contains(&frame.kind))?;
            let body = Envelope::parse(&frame.raw).body.map_or("{}", |body| body.get());
            let mut members: Map<String, Value> = serde_json::from_str(body).ok()?;
            // It has the progress token, and what a client says of itself.
            if frame.kind == FrameKind::Request {
                members.shift_remove("_meta");
            }
            Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(members))
        };
        let (request, answer) =
            (digest(&[FrameKind::Request]), digest(&[FrameKind::Response, FrameKind::Error]));
        Ok(Some(Call { exchange, request, answer }))
    }
}

impl Call {
    fn is_like(&self, other: &Self) -> bool {
        let (own, other) = (&self.exchange, &other.exchange);
        own.method == other.method
            && own.subject == other.subject
            && own.from_server == other.from_server
    }
}

impl CallPair {
    fn of(first: Option<Call>, second: Option<Call>) -> Self {
        let both = first.as_ref().zip(second.as_ref());
        Self {
            requests_differ: both.is_some_and(|(one, other)| one.request != other.request),
            answers_differ: both.is_some_and(|(one, other)| one.answer != other.answer),
            first: first.map(|call| call.exchange),
            second: second.map(|call| call.exchange),
        }
    }
}
