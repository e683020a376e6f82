//! A client's side of one server, in either era of the protocol.

mod calls;
mod channel;
mod length_framing;
mod manner;
mod opening;
mod pending;
mod receiver;
mod tasks;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use mcplumb_findings::{Code, Problem, text};
use parking_lot::Mutex;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

pub use calls::Listing;
use channel::Channel;
pub use length_framing::answers_length_framing;
pub use manner::Manner;

use crate::link::Link;
use crate::message::METHOD_NOT_FOUND;
use crate::revision::MODERN;
use crate::{Envelope, Observer, RawObject, Wire};

#[derive(Clone)]
pub struct Options {
    /// Speak only this revision. None leaves it to the manner.
    pub revision: Option<String>,
    pub manner: Manner,
    pub startup_limit: Duration,
    /// Also hear what the server says between requests.
    pub listen: bool,
    pub peer: Arc<dyn Peer>,
    pub observer: Observer,
}

/// Answers what a server asks of its client.
pub trait Peer: Send + Sync {
    fn capabilities(&self) -> Value;
    fn answer(
        &self,
        method: String,
        params: RawObject,
    ) -> BoxFuture<'_, Result<Box<RawValue>, RpcError>>;
    /// Whether this request gets no answer at all, be it only a `ping`.
    fn ignores(&self, _method: &str) -> bool {
        false
    }
    fn notified(&self, _notification: &Envelope) {}
    fn closed(&self, _why: &Problem) {}
}

/// A client that offers nothing.
pub struct Silent;

impl Peer for Silent {
    fn capabilities(&self) -> Value {
        json!({})
    }

    fn answer(&self, _: String, _: RawObject) -> BoxFuture<'_, Result<Box<RawValue>, RpcError>> {
        Box::pin(async { Err(RpcError::method_not_found()) })
    }
}

/// An error object, as the server sent it.
#[derive(Clone, Debug)]
pub struct RpcError(pub Box<RawValue>);

impl RpcError {
    pub fn new(code: i64, message: &str) -> Self {
        let error = json!({ "code": code, "message": message });
        Self(serde_json::value::to_raw_value(&error).expect("plain data"))
    }

    pub(crate) fn method_not_found() -> Self {
        Self::new(METHOD_NOT_FOUND, "Method not found")
    }

    /// Null if it is nested too deeply to be read.
    pub fn value(&self) -> Value {
        serde_json::from_str(self.0.get()).unwrap_or_default()
    }
}

/// "The server said no" is kept apart from "no answer came".
#[derive(Clone, Debug)]
pub enum Failure {
    Refused(RpcError),
    Broken(Problem),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Broken(problem)
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Broken(problem) => problem,
            Failure::Refused(error) => {
                let code = &error.value()["code"];
                let shown = error.0.get();
                Problem::new(
                    Code::RpcError,
                    text!("The server answered with error {code}.", "服务器返回了错误 {code}。"),
                )
                .evidence(&shown[..shown.floor_char_boundary(2000)])
            }
        }
    }
}

/// What a server said of itself.
#[derive(Clone, Debug, Default)]
pub struct Greeting {
    pub revision: String,
    pub info: Value,
    pub capabilities: Value,
    pub instructions: Option<String>,
    /// The whole answer.
    pub result: Value,
}

pub struct Connection {
    pub greeting: Greeting,
    has_negotiated: bool,
    channel: Channel,
    peer: Arc<dyn Peer>,
    manner: Manner,
    /// Cancelled once a GET has had its response.
    stream_answered: CancellationToken,
    log_level: Mutex<Option<String>>,
}

impl Connection {
    pub fn is_modern(&self) -> bool {
        self.greeting.revision == MODERN
    }

    pub fn wire(&self) -> Wire {
        self.channel.link.wire()
    }

    pub fn offers(&self, capability: &str) -> bool {
        self.greeting.capabilities.get(capability).is_some()
    }

    /// Waits until the server has opened or refused the GET stream, which may be never.
    pub async fn stream_is_answered(&self) {
        self.stream_answered.cancelled().await;
    }

    /// The end of a local server's stderr.
    pub fn output(&self) -> String {
        self.channel.link.output()
    }

    /// The same, without what an older server has logged about `server/discover`.
    pub fn output_since_handshake(&self) -> String {
        if let Link::Stdio(stdio) = &*self.channel.link { stdio.evidence() } else { String::new() }
    }

    /// Its server was first asked in the modern way, and then greeted in the older one.
    pub fn has_negotiated(&self) -> bool {
        self.has_negotiated
    }

    pub fn has_closed(&self) -> bool {
        self.channel.has_closed()
    }

    /// One request and its answer. Dropping it cancels the request.
    pub async fn request(&self, method: &str, params: RawObject) -> Result<Box<RawValue>, Failure> {
        self.channel.request(method, self.with_meta(params)).await
    }

    /// Sends any bytes as they are. If they are a request, waits for its answer.
    pub async fn send_raw(&self, message: &str) -> Result<Option<Box<RawValue>>, Failure> {
        self.channel.send_raw(message).await
    }

    /// Returns once the server and all that it started have gone.
    pub async fn close(&self) {
        self.channel.link.close().await;
    }

    /// Adds what every request of the modern era carries. The caller's own `_meta` wins.
    fn with_meta(&self, params: RawObject) -> RawObject {
        if !self.is_modern() {
            return params;
        }
        let mut meta = self.manner.modern_meta(self.peer.as_ref());
        if let Some(level) = self.log_level.lock().as_ref() {
            meta = meta.with("io.modelcontextprotocol/logLevel", level);
        }
        meta.0.extend(params.get::<RawObject>("_meta").unwrap_or_default().0);
        params.with("_meta", &meta)
    }
}
