//! Our own JSON Lines: a header, then a frame on each line.

use base64::prelude::{BASE64_STANDARD, Engine};
use mcplumb_findings::ServerId;
use mcplumb_mcp::{Direction, HttpHead};
use mcplumb_system::code_page;
use serde::{Deserialize, Serialize};

use crate::{FrameKind, Origin, StoredFrame, Unstored};

pub const FORMAT_NAME: &str = "mcplumb-traffic";
pub const FORMAT_VERSION: u64 = 2;

/// An export of version 1 has only the first two.
#[derive(Default, Serialize, Deserialize)]
pub struct ExportHeader {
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
    /// On the note that stands for a frame too large for the log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unstored: Option<Unstored>,
    /// A relay said it itself, in the name of one side.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_mcplumb: bool,
    pub via: Origin,
    pub connection: i64,
    pub exchange: i64,
}

impl From<StoredFrame> for FrameLine {
    fn from(frame: StoredFrame) -> Self {
        let (raw, raw_base64) = match String::from_utf8(frame.raw) {
            Ok(raw) => (raw, None),
            Err(error) => (
                code_page::readable(error.as_bytes()),
                Some(BASE64_STANDARD.encode(error.as_bytes())),
            ),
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
            unstored: frame.unstored,
            by_mcplumb: frame.by_mcplumb,
            via: frame.label.origin,
            connection: frame.connection_id,
            exchange: frame.exchange_id,
        }
    }
}

pub fn timestamp(micros: i64) -> String {
    format!("{:.6}", jiff::Timestamp::from_microsecond(micros).unwrap_or_default())
}
