//! Records a copy of one request and its response. It has a thread of its own, so that unpacking and
//! parsing hold nothing up.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, Sender};

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, StatusCode, header};
use mcplumb_findings::{Problem, mask};
use mcplumb_mcp::{Content, ModelPart, Observer, Tracer, now_micros};
use mcplumb_models::{Api, ModelExchange, Reply, SentRequest};
use mcplumb_web::{EventParser, MAX_MESSAGE_BYTES};
use url::Url;

use super::credentials::{Credentials, had_credentials};

const BUFFER_BYTES: usize = 16 << 10;

pub struct Sent {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// What becomes of a request. If these stop before `End`, the client has hung up.
pub enum Passing {
    Failure(Problem),
    Head(StatusCode, HeaderMap),
    Chunk(Bytes),
    End,
}

/// Of a request to the model.
pub struct Outcome {
    /// In microseconds.
    pub time: i64,
    pub exchange: ModelExchange,
    pub is_abandoned: bool,
}

pub struct Copy(Sender<Passing>);

impl Copy {
    pub fn send(&self, passing: Passing) {
        if self.0.send(passing).is_err() {
            tracing::debug!("the rest of a response passes without a copy");
        }
    }
}

pub fn start(sent: Sent, observer: &Observer, outcomes: Sender<Outcome>) -> Copy {
    let (sender, passing) = mpsc::channel();
    let tracer = Tracer::new(observer);
    std::thread::spawn(move || {
        let credentials = Credentials::of(&sent);
        let outcome = Recording { sent, credentials, tracer }.run(passing);
        if outcome.is_some_and(|outcome| outcomes.send(outcome).is_err()) {
            tracing::debug!("a request ended after its trace");
        }
    });
    Copy(sender)
}

struct Recording {
    sent: Sent,
    credentials: Credentials,
    tracer: Tracer,
}

impl Recording {
    fn run(mut self, passing: Receiver<Passing>) -> Option<Outcome> {
        let (time, head) = (now_micros(), self.credentials.request_head(&self.sent));
        let body = self.credentials.masked_in(self.request_body());
        let api = Api::of_url(&head.url).filter(|_| self.sent.method == Method::POST);
        let Some(api) = api else {
            self.tracer.request(head, Content::Http, &masked(&body));
            self.record_other_response(&passing);
            return None;
        };
        self.tracer.request(head.clone(), Content::Model(ModelPart::Request), &body);
        let request =
            SentRequest { url: &head.url, body: &body, has_credentials: had_credentials(&head) };
        let (ending, response) = match passing.recv() {
            Ok(Passing::Head(status, headers)) => {
                let (ending, body) = self.record_reply(api, status, &headers, &passing);
                (ending, Some(Ok((status, body))))
            }
            Ok(Passing::Failure(problem)) => {
                (ModelPart::Error, Some(Err(self.tracer.failed(problem))))
            }
            _ => {
                self.tracer.received(Content::Model(ModelPart::Abandoned), []);
                (ModelPart::Abandoned, None)
            }
        };
        let mut exchange = ModelExchange::of_request(&request)?;
        match response {
            Some(Ok((status, body))) => exchange.read_response(&request, status.as_u16(), &body),
            Some(Err(problem)) => exchange.problem = Some(problem),
            None => {}
        }
        let is_abandoned = ending == ModelPart::Abandoned;
        exchange.problem = exchange.problem.filter(|_| ending == ModelPart::Error);
        Some(Outcome { time, exchange, is_abandoned })
    }

    /// As it came, if it cannot be unpacked.
    fn request_body(&self) -> Vec<u8> {
        let mut body = Vec::new();
        match unpacking(&self.sent.headers, &self.sent.body[..]).read_to_end(&mut body) {
            Ok(_) => body,
            Err(_) => self.sent.body.to_vec(),
        }
    }

    fn record_reply(
        &mut self,
        api: Api,
        status: StatusCode,
        headers: &HeaderMap,
        passing: &Receiver<Passing>,
    ) -> (ModelPart, Vec<u8>) {
        self.tracer.response(self.credentials.response_head(&self.sent, status.as_u16(), headers));
        let (mut parser, mut start) = (EventParser::default(), Reply::default());
        let tracer = &mut self.tracer;
        let (body, has_ended) = read_body(headers, passing, |chunk| {
            if start.has_content() {
                return;
            }
            parser.push(chunk).iter().for_each(|event| start.read(api, &event.data));
            if start.has_content() {
                tracer.received(Content::Model(ModelPart::FirstToken), []);
            }
        });
        let body = self.credentials.masked_in(body);
        let reply = Reply::of_body(api, &body);
        let ending = if status.is_redirection() || (status.is_success() && reply.is_whole()) {
            ModelPart::Reply
        } else if has_ended || !status.is_success() || reply.has_error() {
            ModelPart::Error
        } else {
            ModelPart::Abandoned
        };
        self.tracer.received(Content::Model(ending), body.clone());
        (ending, body)
    }

    fn record_other_response(&mut self, passing: &Receiver<Passing>) {
        match passing.recv() {
            Ok(Passing::Head(status, headers)) => {
                let head = self.credentials.response_head(&self.sent, status.as_u16(), &headers);
                self.tracer.response(head);
                let (body, _) = read_body(&headers, passing, |_| {});
                self.tracer.received(Content::Http, masked(&self.credentials.masked_in(body)));
            }
            Ok(Passing::Failure(problem)) => drop(self.tracer.failed(problem)),
            _ => {}
        }
    }
}

/// What is no message to a model may be about a login.
fn masked(body: &[u8]) -> Vec<u8> {
    mask::text(&String::from_utf8_lossy(body)).into_bytes()
}

/// Gives the unpacked body, and whether it was the gateway that ended it.
fn read_body(
    headers: &HeaderMap,
    passing: &Receiver<Passing>,
    mut on_chunk: impl FnMut(&[u8]),
) -> (Vec<u8>, bool) {
    let length = headers.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    let mut chunks = Chunks { passing, rest: Bytes::new(), total: 0, has_ended: false };
    let (mut body, mut buffer) = (Vec::new(), vec![0; BUFFER_BYTES]);
    let mut reader = unpacking(headers, &mut chunks);
    while let Ok(count @ 1..) = reader.read(&mut buffer) {
        on_chunk(&buffer[..count]);
        body.extend_from_slice(&buffer[..count]);
    }
    drop(reader);
    // Packed data may end before the response does.
    while let Ok(1..) = chunks.read(&mut buffer) {}
    (body, chunks.has_ended || length == Some(chunks.total))
}

fn unpacking<'r>(headers: &HeaderMap, packed: impl Read + 'r) -> impl Read + 'r {
    let encoding = headers.get(header::CONTENT_ENCODING).map(|value| value.as_bytes());
    let unpacked: Box<dyn Read> = match encoding {
        Some(b"gzip") => Box::new(flate2::read::MultiGzDecoder::new(packed)),
        Some(b"deflate") => Box::new(flate2::read::ZlibDecoder::new(packed)),
        Some(b"br") => Box::new(brotli_decompressor::Decompressor::new(packed, BUFFER_BYTES)),
        Some(b"zstd") => match ruzstd::decoding::StreamingDecoder::new(packed) {
            Ok(decoder) => Box::new(decoder),
            Err(_) => Box::new(io::empty()),
        },
        _ => Box::new(packed),
    };
    unpacked.take(MAX_MESSAGE_BYTES as u64)
}

/// Blocks until the next chunk has passed.
struct Chunks<'p> {
    passing: &'p Receiver<Passing>,
    rest: Bytes,
    total: usize,
    has_ended: bool,
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.rest.is_empty() && !self.has_ended {
            match self.passing.recv() {
                Ok(Passing::Chunk(chunk)) => self.rest = chunk,
                Ok(_) => self.has_ended = true,
                Err(_) => break,
            }
        }
        let part = self.rest.split_to(self.rest.len().min(buffer.len()));
        buffer[..part.len()].copy_from_slice(&part);
        self.total += part.len();
        Ok(part.len())
    }
}
