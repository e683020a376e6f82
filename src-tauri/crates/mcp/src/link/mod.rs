//! The three transports behind one shape: send bytes, receive bytes.

mod backoff;
mod http;
mod http_status;
mod inbox;
pub(crate) mod loss;
mod mirror;
mod rehearsal;
mod sse;
pub(crate) mod standing;
mod stderr_tail;
mod stdio;
mod streamable;
mod tracer;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_web::{MAX_MESSAGE_BYTES, Route};
use serde::Serialize;
use ts_rs::TS;

pub(crate) use backoff::Backoff;
pub(crate) use inbox::{Inbox, Incoming, inbox};
pub use mirror::invalid_annotation;
pub use rehearsal::rehearse;
pub(crate) use sse::closed as sse_closed;
pub use stderr_tail::begins_complaint;
pub use tracer::Tracer;

use crate::{Envelope, Observer, Program, RawObject};

#[derive(Clone)]
pub enum LinkTarget {
    Stdio(Program),
    Remote(Remote),
}

#[derive(Clone)]
pub struct Remote {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// The transports to try, in order.
    pub wires: Vec<Wire>,
    pub route: Route,
    pub authorizer: Option<Arc<dyn Authorizer>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Wire {
    Stdio,
    Http,
    Sse,
}

/// Supplies bearer tokens for one server.
pub trait Authorizer: Send + Sync {
    fn token(&self) -> BoxFuture<'_, Option<String>>;

    /// After a 401 or 403 to `token`. True means that there is a new one to try.
    fn refused<'a>(
        &'a self,
        token: Option<&'a str>,
        status: u16,
        challenge: &'a str,
    ) -> BoxFuture<'a, Result<bool>>;
}

/// Whether Streamable HTTP also opens the stream for messages that answer no request.
#[derive(Clone, Copy, PartialEq)]
pub enum Listening {
    On,
    Off,
}

/// Who sent a request, and so gets its answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Asker {
    Client,
    /// The client knows nothing of this request.
    Ourselves,
}

pub enum Link {
    Stdio(stdio::Stdio),
    Http(Arc<streamable::Streamable>),
    Sse(Box<sse::Sse>),
}

impl Link {
    pub fn spawn(program: &Program, observer: &Observer, inbox: Inbox) -> Result<Self> {
        stdio::Stdio::spawn(program, observer, inbox).map(Self::Stdio)
    }

    pub async fn connect(
        remote: &Remote,
        wire: Wire,
        listening: Listening,
        observer: &Observer,
        inbox: Inbox,
    ) -> Result<Self> {
        let client = http::HttpClient::new(remote, observer)?;
        if wire == Wire::Sse {
            Ok(Self::Sse(Box::new(sse::Sse::open(client, inbox).await?)))
        } else {
            Ok(Self::Http(streamable::Streamable::new(client, listening, inbox)))
        }
    }

    pub fn wire(&self) -> Wire {
        match self {
            Self::Stdio(_) => Wire::Stdio,
            Self::Http(_) => Wire::Http,
            Self::Sse(_) => Wire::Sse,
        }
    }

    /// Over Streamable HTTP this lasts until the answer is in the inbox or is promised for the GET
    /// stream. Dropping it closes the request's stream.
    pub async fn send(&self, message: Vec<u8>) -> Result<()> {
        match self {
            Self::Stdio(stdio) => stdio.send(message),
            Self::Http(http) => http.send(message).await,
            Self::Sse(sse) => sse.send(message).await,
        }
    }

    /// The end of what a local server has printed outside its messages.
    pub fn output(&self) -> String {
        if let Self::Stdio(stdio) = self { stdio.output() } else { String::new() }
    }

    pub async fn close(&self) {
        match self {
            Self::Stdio(stdio) => stdio.close().await,
            Self::Http(http) => http.close().await,
            Self::Sse(sse) => sse.close(),
        }
    }
}

/// The refusals with which a legacy SSE server meets a POST to its stream's address.
pub fn suggests_sse(problem: &Problem) -> bool {
    [Code::HttpBadRequest, Code::HttpNotFound, Code::HttpMethod].contains(&problem.code)
}

/// Failures that may pass by themselves, as while a server restarts.
pub fn is_transient(problem: &Problem) -> bool {
    [
        Code::Unreachable,
        Code::ConnectionBroken,
        Code::StreamCut,
        Code::SseClosed,
        Code::HttpGateway,
        Code::HttpStatus,
    ]
    .contains(&problem.code)
}

/// Each caller adds the fix that suits the moment.
pub fn no_answer(limit: Duration) -> Problem {
    let seconds = limit.as_secs_f64();
    let message =
        text!("The server did not answer within {seconds} s.", "服务器在 {seconds} 秒内没有应答。");
    Problem::new(Code::NoAnswer, message)
}

fn too_large() -> Problem {
    let limit = MAX_MESSAGE_BYTES >> 20;
    Problem::new(
        Code::MessageTooLarge,
        text!(
            "The server sent a message longer than the limit of {limit} MiB.",
            "服务器发送的消息超过了 {limit} MiB 的上限。"
        ),
    )
    .fix(text!(
        "Have the tool return less, or a link to a resource.",
        "请让工具返回更少的内容，或返回资源链接。"
    ))
}

/// Over HTTP, clients take `"1"` for an answer to request `1`. Such an answer gets the request's
/// own id.
pub(crate) fn with_request_id(message: Vec<u8>, is_open: impl Fn(&str) -> bool) -> Vec<u8> {
    let received = Envelope::parse(&message);
    let Some(id) = &received.id else { return message };
    let Ok(number) = id.trim_matches('"').parse::<i64>() else { return message };
    if !received.is_answer() || is_open(id) || !is_open(&number.to_string()) {
        return message;
    }
    match serde_json::from_slice::<RawObject>(&message) {
        Ok(answer) => answer.with("id", &number).to_line().into(),
        Err(_) => message,
    }
}
