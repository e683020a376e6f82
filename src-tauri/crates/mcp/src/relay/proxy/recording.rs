//! Records a copy of what passes through the proxy.

use std::borrow::Cow;
use std::io::Write;

use axum::http::{HeaderMap, HeaderName, header};
use flate2::write::GzDecoder;

use mcplumb_web::{EventParser, MAX_MESSAGE_BYTES};

use crate::link::Tracer;
use crate::oauth::observed::masked;
use crate::{Content, Envelope, Kind};

/// Reads a copy of a response as it streams past. What is left is recorded when this is dropped.
pub struct ResponseRecorder {
    pub tracer: Tracer,
    gzip: Option<GzDecoder<Vec<u8>>>,
    body: BodyCopy,
}

enum BodyCopy {
    Events(EventParser),
    Whole(Vec<u8>),
}

impl ResponseRecorder {
    pub fn new(tracer: Tracer, headers: &HeaderMap) -> Self {
        let is_gzip = header_starts_with(headers, header::CONTENT_ENCODING, "gzip");
        let gzip = if is_gzip { Some(GzDecoder::new(Vec::new())) } else { None };
        let body = if header_starts_with(headers, header::CONTENT_TYPE, "text/event-stream") {
            BodyCopy::Events(EventParser::default())
        } else {
            BodyCopy::Whole(Vec::new())
        };
        Self { tracer, gzip, body }
    }

    pub fn is_uncompressed_event_stream(&self) -> bool {
        matches!(self.body, BodyCopy::Events(_)) && self.gzip.is_none()
    }

    pub fn push(&mut self, chunk: &[u8]) {
        match &mut self.gzip {
            Some(gzip) => {
                let unpacked = unpack(gzip, chunk);
                self.push_unpacked(&unpacked);
            }
            None => self.push_unpacked(chunk),
        }
    }

    fn push_unpacked(&mut self, chunk: &[u8]) {
        match &mut self.body {
            BodyCopy::Events(parser) => {
                for event in parser.push(chunk) {
                    self.tracer.event(event);
                }
            }
            BodyCopy::Whole(body) => {
                if body.len() < MAX_MESSAGE_BYTES {
                    body.extend_from_slice(chunk);
                }
            }
        }
    }
}

impl Drop for ResponseRecorder {
    fn drop(&mut self) {
        match &mut self.body {
            BodyCopy::Events(parser) => {
                if let Some(event) = parser.finish() {
                    self.tracer.event(event);
                }
            }
            BodyCopy::Whole(body) => {
                if !body.is_empty() {
                    let (content, stored) = as_stored(body);
                    self.tracer.received(content, stored);
                }
            }
        }
    }
}

/// A body that is no message is masked, because it may be a token request or response on the same
/// origin.
pub fn as_stored(body: &[u8]) -> (Content, Cow<'_, [u8]>) {
    if Envelope::parse(body).kind == Kind::Junk {
        (Content::Http, masked(&String::from_utf8_lossy(body)).into_bytes().into())
    } else {
        (Content::Message, body.into())
    }
}

/// As much as can be unpacked so far. The client gets the bytes as they came in any case.
fn unpack(gzip: &mut GzDecoder<Vec<u8>>, chunk: &[u8]) -> Vec<u8> {
    if let Err(error) = gzip.write_all(chunk).and_then(|()| gzip.flush()) {
        tracing::warn!(%error, "a response cannot be unpacked, and is not recorded whole");
    }
    std::mem::take(gzip.get_mut())
}

fn header_starts_with(headers: &HeaderMap, name: HeaderName, start: &str) -> bool {
    headers.get(name).is_some_and(|value| value.as_bytes().starts_with(start.as_bytes()))
}
