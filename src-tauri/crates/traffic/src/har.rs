//! An exchange as entries of HAR 1.2, with secrets masked.

use mcplumb_mcp::{Direction, HttpHead};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::jsonl::timestamp;
use crate::{Exchange, FrameKind, FrameLine, Masker, StoredFrame};

/// A URL parser lets these through, but they are not valid in a URI.
const NOT_IN_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');
const NOT_AFTER_HOST: &AsciiSet = &NOT_IN_URI.add(b'[').add(b']');
const NOT_IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
const NOT_IN_METHOD: &AsciiSet = &NOT_IN_NAME.remove(b'/');
const ACCEPTED: u16 = 202;

/// One HTTP request with its response, or messages that had no request of their own.
#[derive(Default)]
struct RoundTrip {
    request: HttpMessage,
    response: HttpMessage,
}

#[derive(Default)]
struct HttpMessage {
    head: Option<HttpHead>,
    frames: Vec<FrameLine>,
    first_time: Option<i64>,
    last_time: Option<i64>,
}

/// An exchange can take several HTTP requests: a retry, a cancellation, or the answer to a server's
/// question.
pub fn entries(exchange: &Exchange, frames: Vec<StoredFrame>, masker: &mut Masker) -> Vec<Value> {
    let mut trips: Vec<RoundTrip> = Vec::new();
    for frame in frames {
        let time = frame.time;
        let mut frame = FrameLine::from(masker.mask(frame));
        if frame.http.as_ref().is_some_and(|head| head.status.is_none()) {
            let mut trip = RoundTrip::default();
            trip.request.push(frame, time);
            trips.push(trip);
            continue;
        }
        if trips.is_empty() {
            // The head on a server's own message is that of the stream that carried it, which is
            // another entry.
            frame.http = None;
            trips.push(RoundTrip::default());
        }
        let index = trip_of(&trips, &frame);
        trips[index].message_of(&frame, exchange).push(frame, time);
    }
    trips.iter().map(|trip| entry(exchange, trip)).collect()
}

impl RoundTrip {
    fn message_of(&mut self, frame: &FrameLine, exchange: &Exchange) -> &mut HttpMessage {
        // An HTTP request always goes to the server, even in an exchange that the server began.
        let request_direction = if self.request.head.is_none() && exchange.from_server {
            Direction::ToClient
        } else {
            Direction::ToServer
        };
        if frame.direction == request_direction { &mut self.request } else { &mut self.response }
    }
}

/// `trips` is not empty.
fn trip_of(trips: &[RoundTrip], frame: &FrameLine) -> usize {
    let is_waiting = |trip: &RoundTrip| trip.request.head.is_some() && trip.response.head.is_none();
    let found = match frame.http.as_ref().and_then(|head| head.status) {
        // A cancellation is accepted while its call still waits.
        Some(ACCEPTED) => trips.iter().rposition(is_waiting),
        Some(_) => trips.iter().position(is_waiting),
        None => trips
            .iter()
            .rposition(|trip| trip.response.status().is_some_and(|status| status != ACCEPTED)),
    };
    found.unwrap_or(0)
}

fn entry(exchange: &Exchange, RoundTrip { request, response }: &RoundTrip) -> Value {
    let started = request.first_time.unwrap_or(exchange.time);
    let answered = response.first_time.unwrap_or(started).max(started);
    let ended = response.last_time.unwrap_or(answered).max(answered);
    let milliseconds = |micros: i64| micros as f64 / 1000.0;
    let mut entry = json!({
        "startedDateTime": timestamp(started),
        "time": milliseconds(ended - started),
        "request": har_request(exchange, request),
        "response": har_response(response),
        "cache": {},
        "timings": {
            "send": 0,
            "wait": milliseconds(answered - started),
            "receive": milliseconds(ended - answered),
        },
        "connection": exchange.connection_id.to_string(),
        "_exchange": exchange.id,
        "_status": exchange.status,
        "_client": exchange.label.client,
        "_server": exchange.label.server,
        "_identity": exchange.label.identity,
    });
    let mut comments = Vec::new();
    for frame in request.frames.iter().chain(&response.frames) {
        if frame.unstored.is_some() || (request.head.is_some() && is_our_remark(frame)) {
            comments.push(frame.raw.as_str());
        } else if frame.raw_base64.is_some() {
            comments
                .push("Bytes that are not UTF-8 are replaced. An export as JSON Lines keeps them.");
        }
    }
    if !comments.is_empty() {
        comments.dedup();
        entry["comment"] = comments.join("\n").into();
    }
    entry
}

/// A message with no HTTP request of its own gets an `mcp:` address.
fn har_request(exchange: &Exchange, message: &HttpMessage) -> Value {
    let (method, url) = match &message.head {
        Some(head) => (head.method.as_str(), valid_uri(&head.url)),
        None => {
            let server = utf8_percent_encode(&exchange.label.server, NOT_IN_NAME);
            let method =
                utf8_percent_encode(exchange.method.as_deref().unwrap_or_default(), NOT_IN_METHOD);
            ("POST", format!("mcp:///{server}/{method}"))
        }
    };
    let query = query_parameters(&url);
    let body = message.body();
    let mut request = json!({
        "method": method,
        "url": url,
        "httpVersion": "",
        "cookies": [],
        "queryString": query,
        "headers": message.headers(),
        "headersSize": -1,
        "bodySize": body.len(),
    });
    if !body.is_empty() {
        request["postData"] = json!({ "mimeType": message.mime_type(), "text": body });
    }
    request
}

fn query_parameters(url: &str) -> Vec<Value> {
    let without_fragment = url.split('#').next().unwrap_or(url);
    let Some((_, query)) = without_fragment.split_once('?') else { return Vec::new() };
    form_urlencoded::parse(query.as_bytes()).map(|(name, value)| pair(&name, &value)).collect()
}

/// Status 0 stands for no HTTP response, as it does in browsers.
fn har_response(message: &HttpMessage) -> Value {
    let status = message.status().unwrap_or(0);
    let reason =
        http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    let body = message.body();
    json!({
        "status": status,
        "statusText": reason.unwrap_or_default(),
        "httpVersion": "",
        "cookies": [],
        "redirectURL": message.header("location").unwrap_or_default(),
        "headers": message.headers(),
        "headersSize": -1,
        "bodySize": -1,
        "content": { "size": body.len(), "mimeType": message.mime_type(), "text": body },
    })
}

impl HttpMessage {
    fn push(&mut self, mut frame: FrameLine, time: i64) {
        let head = frame.http.take();
        if self.head.is_none() {
            self.head = head;
        }
        self.first_time.get_or_insert(time);
        self.last_time = Some(time);
        self.frames.push(frame);
    }

    fn status(&self) -> Option<u16> {
        self.head.as_ref()?.status
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.head.as_ref()?.header(name)
    }

    fn headers(&self) -> Vec<Value> {
        let Some(head) = &self.head else { return Vec::new() };
        head.headers.iter().map(|(name, value)| pair(name, value)).collect()
    }

    fn mime_type(&self) -> &str {
        if let Some(declared) = self.header("content-type") {
            declared
        } else if !self.frames.iter().all(|frame| frame.kind.is_json_rpc()) {
            "text/plain"
        } else if self.frames.len() > 1 {
            "application/x-ndjson"
        } else {
            "application/json"
        }
    }

    /// The log holds an event stream as its messages, so their framing is made anew.
    fn body(&self) -> String {
        let is_stream = self.mime_type().starts_with("text/event-stream");
        let mut parts = Vec::new();
        for frame in &self.frames {
            if frame.raw.is_empty()
                || frame.unstored.is_some()
                || (self.head.is_some() && is_our_remark(frame))
            {
                continue;
            }
            if !is_stream || frame.kind.is_model_response() {
                parts.push(frame.raw.clone());
            } else if matches!(frame.kind, FrameKind::Http | FrameKind::Fragment) {
                parts.push(format!("{}\n\n", frame.raw));
            } else {
                parts.push(format!("data: {}\n\n", frame.raw.replace('\n', "\ndata: ")));
            }
        }
        parts.join(if is_stream { "" } else { "\n" })
    }
}

/// What mcplumb said about the traffic, which was never part of a body.
fn is_our_remark(frame: &FrameLine) -> bool {
    matches!(frame.kind, FrameKind::Failure | FrameKind::Note | FrameKind::Gap)
}

fn pair(name: &str, value: &str) -> Value {
    json!({ "name": name, "value": value })
}

fn valid_uri(url: &str) -> String {
    let after_host = url.match_indices('/').nth(2).map_or(url.len(), |(slash, _)| slash);
    let (start, rest) = url.split_at(after_host);
    let encoded = format!(
        "{}{}",
        utf8_percent_encode(start, NOT_IN_URI),
        utf8_percent_encode(rest, NOT_AFTER_HOST)
    );
    // A percent sign that starts no escape has to be escaped itself.
    let mut uri = String::new();
    for (index, part) in encoded.split('%').enumerate() {
        let is_escape = part
            .get(..2)
            .is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        if index > 0 {
            uri.push_str(if is_escape { "%" } else { "%25" });
        }
        uri.push_str(part);
    }
    uri
}
