//! A view of a JSON-RPC message that borrows its bytes and accepts anything.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::RawObject;
use crate::revision::VERSION_KEY;

/// Bounds the search for an answer inside a line of other output.
const MAX_OBJECTS_TRIED: usize = 16;

// The error codes of JSON-RPC.
pub(crate) const SERVER_ERROR: i64 = -32000;
pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;
pub const INTERNAL_ERROR: i64 = -32603;
/// The modern revision's, for a request whose headers do not mirror its body.
pub(crate) const HEADER_MISMATCH: i64 = -32020;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Request,
    Notification,
    Response,
    Error,
    Batch,
    Junk,
}

type Members<'a> = HashMap<Cow<'a, str>, &'a RawValue>;

pub struct Envelope<'a> {
    pub kind: Kind,
    /// As JSON, so `1` and `"1"` differ. None for null too.
    pub id: Option<String>,
    pub method: Option<String>,
    /// `params`, `result` or `error`.
    pub body: Option<&'a RawValue>,
    /// The messages of a batch.
    pub parts: Vec<&'a RawValue>,
    top: Members<'a>,
    inner: Members<'a>,
}

impl<'a> Envelope<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        // What does not parse has no members, and so comes out as junk.
        let top: Members = serde_json::from_slice(bytes).unwrap_or_default();
        let parts: Vec<&RawValue> = if top.is_empty() {
            serde_json::from_slice(bytes).unwrap_or_default()
        } else {
            Vec::new()
        };
        let method = top.get("method").and_then(|method| read::<String>(method));
        let id = top.get("id").and_then(|id| canonical(id));
        let kind = match (&method, &id) {
            (Some(_), Some(_)) => Kind::Request,
            (Some(_), None) => Kind::Notification,
            (None, _) => kind_without_method(&top, &parts),
        };
        let body = match kind {
            Kind::Request | Kind::Notification => top.get("params").copied(),
            Kind::Response => top.get("result").copied(),
            Kind::Error => top.get("error").copied(),
            Kind::Batch | Kind::Junk => None,
        };
        let inner = body.and_then(|body| serde_json::from_str(body.get()).ok()).unwrap_or_default();
        Self { kind, id, method, body, parts, top, inner }
    }

    pub fn is_answer(&self) -> bool {
        matches!(self.kind, Kind::Response | Kind::Error)
    }

    /// The id of a request, or those of the requests in a batch.
    pub(crate) fn request_ids(&self) -> Vec<String> {
        self.ids_of(&[Kind::Request])
    }

    /// The ids that this answer, or this batch, settles.
    pub(crate) fn answer_ids(&self) -> Vec<String> {
        self.ids_of(&[Kind::Response, Kind::Error])
    }

    fn ids_of(&self, kinds: &[Kind]) -> Vec<String> {
        if kinds.contains(&self.kind)
            && let Some(id) = &self.id
        {
            return vec![id.clone()];
        }
        let parts = self.parts.iter().map(|part| Envelope::parse(part.get().as_bytes()));
        parts.filter(|part| kinds.contains(&part.kind)).filter_map(|part| part.id).collect()
    }

    pub fn is(&self, method: &str) -> bool {
        self.method.as_deref() == Some(method)
    }

    /// A member of the message itself.
    pub fn member(&self, key: &str) -> Option<&'a RawValue> {
        self.top.get(key).copied()
    }

    /// A member of the body, as text.
    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.inner.get(key).copied()
    }

    /// A member of the body.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        read(self.raw(key)?)
    }

    /// A member of the body that names an id or a token, comparable with [`Self::id`].
    pub fn reference(&self, key: &str) -> Option<String> {
        canonical(self.raw(key)?)
    }

    /// The id of the request that this message cancels, if it is a cancellation.
    pub fn cancelled_id(&self) -> Option<String> {
        if self.is("notifications/cancelled") { self.reference("requestId") } else { None }
    }

    pub fn meta(&self, key: &str) -> Option<serde_json::Value> {
        self.get::<serde_json::Value>("_meta")?.get_mut(key).map(serde_json::Value::take)
    }

    /// Whether it names its revision, as every request of the modern era does.
    pub fn is_modern(&self) -> bool {
        self.meta(VERSION_KEY).is_some()
    }

    /// The tool, prompt, resource or task that a request is about.
    pub fn subject(&self) -> Option<String> {
        match self.kind {
            Kind::Request | Kind::Notification => {
                ["name", "uri", "taskId"].iter().find_map(|key| self.get(key))
            }
            _ => None,
        }
    }

    /// The answer inside a line that other output ran into, as when a print lacks its line feed.
    pub fn buried_answer(line: &'a [u8]) -> Option<Self> {
        for start in memchr::memmem::find_iter(line, b"{\"").take(MAX_OBJECTS_TRIED) {
            let mut values =
                serde_json::Deserializer::from_slice(&line[start..]).into_iter::<&RawValue>();
            let Some(Ok(object)) = values.next() else { continue };
            let message = Self::parse(object.get().as_bytes());
            if message.is_answer() && message.id.is_some() {
                return Some(message);
            }
        }
        None
    }
}

fn kind_without_method(top: &Members, parts: &[&RawValue]) -> Kind {
    if parts.first().is_some_and(|part| part.get().contains("\"jsonrpc\"")) {
        Kind::Batch
    } else if !top.contains_key("id") && !top.contains_key("jsonrpc") {
        // A line of a structured log may well have a member called `error`.
        Kind::Junk
    } else if top.get("error").is_some_and(|error| error.get() != "null") {
        Kind::Error
    } else if top.contains_key("result") {
        Kind::Response
    } else {
        Kind::Junk
    }
}

/// The start of any message.
pub(crate) fn new_message() -> RawObject {
    RawObject::default().with("jsonrpc", "2.0")
}

/// `id` is JSON, as in an [`Envelope`].
pub(crate) fn error_answer(id: &str, error: &RawValue) -> String {
    let id = RawValue::from_string(id.to_owned()).unwrap_or_default();
    new_message().with("id", &id).with("error", error).to_line()
}

pub(crate) fn batch_of(messages: &[String]) -> String {
    format!("[{}]", messages.join(","))
}

fn read<T: DeserializeOwned>(raw: &RawValue) -> Option<T> {
    serde_json::from_str(raw.get()).ok()
}

/// A string can be escaped in several ways; a number stays as it was written.
fn canonical(id: &RawValue) -> Option<String> {
    match read::<String>(id) {
        Some(string) => Some(serde_json::Value::from(string).to_string()),
        None if id.get() == "null" => None,
        None => Some(id.get().to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_kinds_apart() {
        for (line, kind) in [
            (r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#, Kind::Request),
            (r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#, Kind::Notification),
            (r#"{"jsonrpc":"2.0","id":1,"result":null}"#, Kind::Response),
            (r#"{"id":1,"result":{},"error":null}"#, Kind::Response),
            (r#"{"jsonrpc":"2.0","id":null,"error":{"code":1}}"#, Kind::Error),
            (r#"[{"jsonrpc":"2.0","id":1,"result":{}}]"#, Kind::Batch),
            (r#"{"level":"warn","error":"a log line"}"#, Kind::Junk),
            ("[1]", Kind::Junk),
            ("ready", Kind::Junk),
        ] {
            assert_eq!(Envelope::parse(line.as_bytes()).kind, kind, "{line}");
        }
    }

    #[test]
    fn ids_keep_their_type_and_their_digits() {
        let id =
            |id: &str| Envelope::parse(format!(r#"{{"id":{id},"result":{{}}}}"#).as_bytes()).id;
        assert_ne!(id("1"), id(r#""1""#));
        assert_eq!(id(r#""\u4f60""#), id(r#""你""#));
        assert_eq!(id("9007199254740993999").as_deref(), Some("9007199254740993999"));
    }

    #[test]
    fn nesting_does_not_hide_an_answer() {
        let line = format!(
            r#"{{"id":1,"result":{{"deep":{}{}}}}}"#,
            "[".repeat(100_000),
            "]".repeat(100_000)
        );
        assert_eq!(Envelope::parse(line.as_bytes()).kind, Kind::Response);
    }

    #[test]
    fn finds_an_answer_that_a_print_ran_into() {
        let answer = Envelope::buried_answer(
            br#"loading {"a":1}...{"jsonrpc":"2.0","id":7,"result":{}}done"#,
        );
        assert_eq!(answer.and_then(|answer| answer.id).as_deref(), Some("7"));
    }
}
