//! What a client has asked of a session that a new session must be told again.

use std::time::Duration;

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::loss::own_request;
use crate::Envelope;

/// Calls wait for these requests, and are worth more than they are.
pub const REPLAY_LIMIT: Duration = Duration::from_secs(10);

/// Each is kept as the `params` of its request.
#[derive(Default)]
pub struct StandingRequests {
    log_level: Option<Box<RawValue>>,
    /// By the resource's URI.
    subscriptions: IndexMap<String, Box<RawValue>>,
}

impl StandingRequests {
    pub fn note(&mut self, sent: &Envelope) {
        let (Some(method), Some(params)) = (&sent.method, sent.body) else { return };
        match (method.as_str(), sent.get::<String>("uri")) {
            ("logging/setLevel", _) => self.log_level = Some(params.to_owned()),
            ("resources/subscribe", Some(uri)) => {
                self.subscriptions.insert(uri, params.to_owned());
            }
            ("resources/unsubscribe", Some(uri)) => {
                self.subscriptions.shift_remove(&uri);
            }
            _ => {}
        }
    }

    pub fn to_messages(&self) -> Vec<String> {
        let mut messages = Vec::new();
        if let Some(params) = &self.log_level {
            messages.push(own_request("logging/setLevel").with("params", params).to_line());
        }
        for params in self.subscriptions.values() {
            messages.push(own_request("resources/subscribe").with("params", params).to_line());
        }
        messages
    }
}
