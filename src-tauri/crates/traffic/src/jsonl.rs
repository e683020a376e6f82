//! Our own JSON Lines: a header, then a frame on each line.

use base64::prelude::{BASE64_STANDARD, Engine};
use mcplumb_findings::{ServerId, mask};
use mcplumb_mcp::{Direction, HttpHead};
use serde::{Deserialize, Serialize};

use crate::{FrameKind, Origin, StoredFrame};

pub const FORMAT_NAME: &str = "mcplumb-traffic";
pub const FORMAT_VERSION: u64 = 2;

/// An export of version 1 has only the first two.
#[derive(Default, Serialize, Deserialize)]
pub struct Header {
    pub format: String,
    pub version: u64,
    /// How many follow, so that a file that was cut short can be told from a whole one.
    pub frames: Option<i64>,
    pub filter: Option<String>,
    /// The frames of the log that the filter kept out.
    #[serde(default)]
    pub left_out: i64,
}

/// A frame as `mcplumb log --json` prints it and as an export holds it.
#[derive(Debug, Serialize, Deserialize)]
pub struct FrameLine {
    pub time: String,
    pub client: Option<String>,
    pub server: String,
    pub identity: Option<ServerId>,
    /// For the filter `server-id:`.
    #[serde(skip_deserializing)]
    pub server_id: Option<String>,
    pub direction: Direction,
    pub kind: FrameKind,
    pub method: Option<String>,
    pub raw: String,
    /// The exact bytes, where they are not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_base64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http: Option<HttpHead>,
    pub via: Origin,
    pub connection: i64,
    pub exchange: i64,
}

impl From<StoredFrame> for FrameLine {
    fn from(frame: StoredFrame) -> Self {
        let (raw, raw_base64) = match String::from_utf8(frame.raw) {
            Ok(raw) => (raw, None),
            Err(error) => {
                (String::from_utf8_lossy(error.as_bytes()).into_owned(), Some(BASE64_STANDARD.encode(error.as_bytes())))
            }
        };
        Self {
            time: timestamp(frame.time),
            client: frame.label.client,
            server: frame.label.server,
            server_id: frame.label.identity.as_ref().map(ServerId::key),
            identity: frame.label.identity,
            direction: frame.direction,
            kind: frame.kind,
            method: frame.method,
            raw,
            raw_base64,
            http: frame.head,
            via: frame.label.origin,
            connection: frame.connection_id,
            exchange: frame.exchange_id,
        }
    }
}

impl FrameLine {
    pub fn masked(self) -> Self {
        let raw = mask::message(&self.raw);
        // The exact bytes would give away what was masked.
        let raw_base64 = if raw == self.raw { self.raw_base64 } else { None };
        Self { raw, raw_base64, http: self.http.map(masked_head), ..self }
    }
}

/// It was masked when it was stored, but by a process that may not have known every secret.
pub fn masked_head(head: HttpHead) -> HttpHead {
    let mut headers = head.headers;
    for (name, value) in &mut headers {
        *value = mask::value(name, value);
    }
    HttpHead { url: mask::text(&head.url), headers, ..head }
}

pub fn timestamp(micros: i64) -> String {
    format!("{:.6}", jiff::Timestamp::from_microsecond(micros).unwrap_or_default())
}
