//! Puts a reply together, from its events or from one whole body. It does no I/O.

mod anthropic;
mod chat;
mod responses;

use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::Api;

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub usage: TokenUsage,
    /// In the API's own word.
    pub stop_reason: Option<String>,
    /// Its blocks or items in order, as they came. Thinking is signed, and has to go back unchanged.
    pub(crate) parts: Vec<Value>,
    /// What a Chat message has beside its text and its calls.
    pub(crate) other_members: Map<String, Value>,
    /// The model has begun to think or to call a tool, which may bring no text.
    pub(crate) has_begun: bool,
    /// An event of this API has been seen.
    pub(crate) recognised: bool,
    pub(crate) finished: bool,
    pub(crate) error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON text, as the model wrote it.
    pub arguments: String,
    /// Gemini's signature of the thinking that led to it.
    #[serde(skip)]
    #[ts(skip)]
    pub(crate) extra_content: Option<Value>,
}

/// As the gateway counted. None where it did not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct TokenUsage {
    /// With those that were cached.
    pub input: Option<u64>,
    pub cached: Option<u64>,
    pub output: Option<u64>,
}

impl Reply {
    pub fn has_content(&self) -> bool {
        self.has_begun || !self.text.is_empty() || !self.calls.is_empty()
    }

    /// Takes the data of one event.
    pub fn read(&mut self, api: Api, data: &[u8]) {
        // What is no JSON, such as `[DONE]`, has none of the members that are looked for.
        let event: Value = serde_json::from_slice(data).unwrap_or_default();
        if !event["error"].is_null() || event["type"] == "error" {
            self.error = Some(event.to_string());
        } else if event["type"] == "response.failed" {
            // The rest repeats the request.
            self.error =
                Some(serde_json::json!({ "error": event["response"]["error"] }).to_string());
        } else {
            match api {
                Api::Anthropic => self.read_anthropic(&event),
                Api::Chat if data == b"[DONE]" => self.finished = true,
                Api::Chat => self.read_chat(&event, &event["choices"][0]["delta"]),
                Api::Responses => self.read_responses(&event),
            }
        }
    }

    /// For a request that asked for no stream.
    pub(crate) fn read_whole(&mut self, api: Api, body: &Value) {
        if !body["error"].is_null() {
            self.error = Some(body.to_string());
        }
        match api {
            Api::Anthropic => self.read_whole_anthropic(body),
            Api::Chat => self.read_chat(body, &body["choices"][0]["message"]),
            Api::Responses => self.read_whole_responses(body),
        }
        self.finished = self.recognised;
    }
}

/// Empty for anything but a list.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Empty for anything but a string.
pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Adds the next piece of a text that comes in pieces.
fn append(whole: &mut Value, piece: &str) {
    match whole {
        Value::String(text) => text.push_str(piece),
        _ => *whole = piece.into(),
    }
}
