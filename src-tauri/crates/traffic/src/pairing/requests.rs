//! The requests that wait for an answer, and the messages that refer to them.

use std::collections::HashMap;
use std::sync::Arc;

use mcplumb_mcp::{Direction, Envelope, Frame, Kind};
use serde_json::value::RawValue;

use super::{ExchangeEnd, ExchangeStart};
use crate::Status;

/// How many earlier requests with one id are still matched.
const MAX_SAME_ID: usize = 1024;

#[derive(Default)]
pub struct OpenRequests {
    /// Oldest first, since a careless peer may use an id again while it is open.
    by_id: HashMap<RequestKey, Vec<OpenRequest>>,
    by_progress_token: HashMap<RequestKey, Arc<ExchangeStart>>,
}

/// Both sides number their own requests, and so does each session behind a proxy.
#[derive(Clone, PartialEq, Eq, Hash)]
struct RequestKey {
    direction: Direction,
    session: u64,
    /// An id or a progress token, as JSON.
    id: String,
}

struct OpenRequest {
    exchange: Arc<ExchangeStart>,
    http_exchange: u64,
    progress_token: Option<RequestKey>,
    /// Cancelled or failed. A late answer still joins it.
    ended: bool,
}

impl RequestKey {
    /// For a request of the side that sent `frame`.
    fn of_sender(frame: &Frame, id: String) -> Self {
        Self { direction: frame.direction, session: frame.session, id }
    }

    /// For a request of the side that gets `frame`.
    fn of_receiver(frame: &Frame, id: String) -> Self {
        Self { direction: frame.direction.opposite(), session: frame.session, id }
    }
}

impl OpenRequest {
    fn shares_http_exchange_with(&self, frame: &Frame) -> bool {
        frame.is_over_http() && self.http_exchange == frame.http_exchange
    }
}

impl OpenRequests {
    /// How many ids are open.
    pub fn count(&self) -> usize {
        self.by_id.len()
    }

    pub fn open(&mut self, frame: &Frame, request: &Envelope, exchange: &Arc<ExchangeStart>) {
        let token = request.meta("progressToken");
        let progress_token = token.map(|token| RequestKey::of_sender(frame, token.to_string()));
        if let Some(token) = &progress_token {
            self.by_progress_token.insert(token.clone(), exchange.clone());
        }
        let key = RequestKey::of_sender(frame, request.id.clone().unwrap_or_default());
        let same_id = self.by_id.entry(key).or_default();
        same_id.retain(|request| !request.ended);
        same_id.drain(..same_id.len().saturating_sub(MAX_SAME_ID));
        same_id.push(OpenRequest {
            exchange: exchange.clone(),
            http_exchange: frame.http_exchange,
            progress_token,
            ended: false,
        });
    }

    /// The request that a notification is about. A cancellation ends it.
    pub fn notify(
        &mut self,
        frame: &Frame,
        notification: &Envelope,
        ends: &mut Vec<ExchangeEnd>,
    ) -> Option<Arc<ExchangeStart>> {
        if notification.is("notifications/progress") {
            let token = RequestKey::of_receiver(frame, notification.reference("progressToken")?);
            return self.by_progress_token.get(&token).cloned();
        }
        let key = RequestKey::of_sender(frame, notification.cancelled_id()?);
        let request = self.by_id.get_mut(&key)?.iter_mut().find(|request| !request.ended)?;
        request.ended = true;
        ends.push(ExchangeEnd::new(&request.exchange, Status::Cancelled));
        Some(request.exchange.clone())
    }

    /// The request that an answer is for, which is then open no longer.
    pub fn answer(
        &mut self,
        frame: &Frame,
        answer: &Envelope,
        ends: &mut Vec<ExchangeEnd>,
    ) -> Option<Arc<ExchangeStart>> {
        let key = self.key_of_answered(frame, answer)?;
        let same_id = self.by_id.get_mut(&key)?;
        let index = same_id.iter().position(|request| request.shares_http_exchange_with(frame));
        let request = same_id.remove(index.unwrap_or(0));
        if same_id.is_empty() {
            self.by_id.remove(&key);
        }
        if let Some(token) = &request.progress_token {
            self.by_progress_token.remove(token);
        }
        if !request.ended {
            ends.push(ExchangeEnd::new(&request.exchange, status_of(answer)));
        }
        Some(request.exchange)
    }

    pub fn mark_ended(&mut self, exchange: &Arc<ExchangeStart>) {
        for request in self.by_id.values_mut().flatten() {
            if Arc::ptr_eq(&request.exchange, exchange) {
                request.ended = true;
            }
        }
    }

    /// Gives the exchange of the requests that it marked, if there were any.
    pub fn mark_http_exchange_ended(&mut self, http_exchange: u64) -> Option<Arc<ExchangeStart>> {
        let mut exchange = None;
        for request in self.by_id.values_mut().flatten() {
            if request.http_exchange == http_exchange {
                request.ended = true;
                exchange = Some(request.exchange.clone());
            }
        }
        exchange
    }

    /// How the requests end that still wait when their connection does.
    pub fn into_unanswered(self) -> Vec<ExchangeEnd> {
        let mut ends = Vec::new();
        for OpenRequest { exchange, ended, .. } in self.by_id.into_values().flatten() {
            if ended {
                continue;
            }
            // A subscription is meant to last as long as its connection.
            let is_subscription = exchange.method.as_deref() == Some("subscriptions/listen");
            let status = if is_subscription { Status::Ok } else { Status::Unanswered };
            ends.push(ExchangeEnd { exchange, status });
        }
        ends
    }

    fn key_of_answered(&self, frame: &Frame, answer: &Envelope) -> Option<RequestKey> {
        if let Some(id) = &answer.id {
            let key = RequestKey::of_receiver(frame, id.clone());
            if self.by_id.contains_key(&key) {
                return Some(key);
            }
        }
        // An error over HTTP often cannot name its request, but it comes in that one's response.
        if answer.kind == Kind::Error {
            for (key, requests) in &self.by_id {
                if requests.iter().any(|request| request.shares_http_exchange_with(frame)) {
                    return Some(key.clone());
                }
            }
        }
        None
    }
}

fn status_of(answer: &Envelope) -> Status {
    if answer.kind == Kind::Error {
        Status::ProtocolError
    } else if answer.raw("isError").map(RawValue::get) == Some("true") {
        Status::ToolError
    } else {
        Status::Ok
    }
}
