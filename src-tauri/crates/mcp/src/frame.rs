use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use mcplumb_findings::{Problem, mask};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue, WWW_AUTHENTICATE};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Exit, Note};

/// Sees everything that happens on a connection. It must not block.
pub type Observer = Arc<dyn Fn(Frame) + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    ToServer,
    ToClient,
}

impl Direction {
    pub fn opposite(self) -> Self {
        match self {
            Self::ToServer => Self::ToClient,
            Self::ToClient => Self::ToServer,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Stood where a message belongs: a line, an HTTP body or an event's data.
    Message,
    /// Was never delivered as a message, such as a line that had no end.
    Stray,
    Stderr,
    /// An HTTP request or response that carried no message.
    Http,
    /// A process was started; JSON of its command, folder and PATH.
    Start,
    Exit(Exit),
    Failure,
    /// Something that mcplumb itself did to the traffic.
    Note(Note),
    /// Passed between a client and its model's gateway.
    Model(ModelPart),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelPart {
    Request,
    /// It has only a time.
    FirstToken,
    /// The whole body of the response, as are the others below.
    Reply,
    Error,
    /// The client hung up before the reply was whole.
    Abandoned,
}

#[derive(Clone, Debug)]
pub struct Frame {
    /// Microseconds since 1970. The difference between two is a true duration, even if the clock
    /// was set in between.
    pub time: i64,
    pub direction: Direction,
    pub content: Content,
    pub bytes: Vec<u8>,
    /// On the first frame of an HTTP request or response.
    pub head: Option<Box<HttpHead>>,
    /// Numbers the HTTP exchange that carried it; zero on stdio.
    pub http_exchange: u64,
    /// Tells apart the sessions that share a proxy; zero elsewhere.
    pub session: u64,
    /// A relay said this itself, in the name of one side.
    pub by_mcplumb: bool,
}

impl Frame {
    pub fn new(direction: Direction, content: Content, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            time: crate::clock::frame_time(),
            direction,
            content,
            bytes: bytes.into(),
            head: None,
            http_exchange: 0,
            session: 0,
            by_mcplumb: false,
        }
    }

    /// A message that a relay says itself.
    pub(crate) fn own(direction: Direction, message: impl Into<Vec<u8>>) -> Self {
        Self { by_mcplumb: true, ..Self::new(direction, Content::Message, message) }
    }

    pub fn failure(problem: &Problem) -> Self {
        let words = match &problem.evidence {
            Some(evidence) => format!("{problem}\n{evidence}"),
            None => problem.to_string(),
        };
        Self::new(Direction::ToClient, Content::Failure, words)
    }

    pub fn is_over_http(&self) -> bool {
        self.http_exchange != 0
    }
}

pub fn now_micros() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as i64
}

/// Credentials are masked as this is made, so they are never stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HttpHead {
    pub method: String,
    pub url: String,
    /// None on a request.
    pub status: Option<u16>,
    pub headers: Vec<(String, String)>,
}

impl HttpHead {
    pub(crate) fn new(
        method: &str,
        url: &str,
        status: Option<u16>,
        headers: &HeaderMap,
    ) -> Box<Self> {
        let headers = headers.iter().map(|(name, value)| (name.to_string(), masked(name, value)));
        Box::new(Self {
            method: method.to_owned(),
            url: mask::text(url),
            status,
            headers: headers.collect(),
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

fn masked(name: &HeaderName, value: &HeaderValue) -> String {
    let text = String::from_utf8_lossy(value.as_bytes());
    // A challenge names a scheme too, but holds no credential.
    if name == WWW_AUTHENTICATE {
        text.into_owned()
    } else if let Some((scheme @ ("Bearer" | "Basic"), _)) = text.split_once(' ') {
        format!("{scheme} {}", mask::MASK)
    } else if value.is_sensitive() || mask::is_secret_name(name.as_str()) {
        mask::MASK.to_owned()
    } else {
        mask::text(&text)
    }
}
