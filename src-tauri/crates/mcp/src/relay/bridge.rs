//! The stdio-to-HTTP bridge: a client starts it as a local server, and it speaks to a remote one.

mod legacy;
mod streams;
mod upstream;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use mcplumb_findings::{Code, Problem, text};
use parking_lot::Mutex;
use serde_json::value::RawValue;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{Ending, HiddenTools, Signals};
use crate::lines::Line;
use crate::link::{self, Inbox, Incoming};
use crate::message::{SERVER_ERROR, batch_of, error_answer, new_message};
use crate::{Content, Direction, Envelope, Frame, Kind, Observer, RawObject, Remote, RpcError};
use upstream::Upstream;

/// How long answers may still arrive after the client has closed our input.
const LINGER: Duration = Duration::from_secs(10);
/// How long later messages wait for the end of the handshake, which must reach the server first.
const HANDSHAKE_WAIT: Duration = Duration::from_secs(60);
/// How long they wait for any other notification, to keep their order.
const NOTIFICATION_WAIT: Duration = Duration::from_secs(1);
const LINGER_POLL: Duration = Duration::from_millis(10);
const MAX_OPEN_REQUESTS: usize = 1000;
/// Notifications and answers that the server may leave hanging.
const MAX_UNSENT: usize = 256;

pub struct BridgeOptions {
    pub hidden: HiddenTools,
    /// False for a client that answers a server's requests over HTTP, but not over stdio. The
    /// bridge then does.
    pub client_answers: bool,
}

/// Serves this process's own standard streams until the client closes them.
pub async fn bridge(remote: Remote, options: BridgeOptions, observer: Observer) -> Ending {
    let mut signals = Signals::catch();
    let (inbox, incoming) = link::inbox();
    let bridge = Arc::new(Bridge {
        upstream: Upstream::new(remote, observer.clone(), inbox.clone()),
        options,
        observer,
        inbox,
        open_requests: Mutex::default(),
        sending_slots: Arc::new(Semaphore::new(MAX_UNSENT)),
        ending: CancellationToken::new(),
    });
    let ending = tokio::select! {
        () = bridge.serve_client() => Ending::Code(0),
        () = bridge.serve_server(incoming) => Ending::Code(1),
        signal = signals.next() => Ending::Signal(signal),
    };
    bridge.ending.cancel();
    bridge.upstream.close().await;
    ending
}

struct Bridge {
    upstream: Upstream,
    options: BridgeOptions,
    observer: Observer,
    /// All that the client is to get.
    inbox: Inbox,
    /// The client's requests that have no answer yet.
    open_requests: Mutex<HashMap<String, Cancelling>>,
    sending_slots: Arc<Semaphore>,
    ending: CancellationToken,
}

/// How the server learns that the client has given up a request.
enum Cancelling {
    ByNotification,
    ByClosingStream(CancellationToken),
}

/// The requests in one line from the client.
struct SentRequests {
    ids: Vec<String>,
    is_batch: bool,
}

impl Bridge {
    async fn serve_client(self: &Arc<Self>) {
        let mut lines = streams::read_lines();
        while let Some(Line { bytes, ended }) = lines.recv().await {
            if !ended {
                self.record_unsent(Content::Stray, bytes);
            } else if let Some(message) = self.without_hidden_calls(bytes).await {
                self.forward(message).await;
            }
        }
        let all_done = async {
            while !self.open_requests.lock().is_empty() {
                sleep(LINGER_POLL).await;
            }
        };
        if timeout(LINGER, all_done).await.is_err() {
            tracing::debug!("the bridge ends with requests unanswered");
        }
    }

    async fn serve_server(self: &Arc<Self>, mut incoming: mpsc::Receiver<Incoming>) {
        while let Some(Incoming::Message(message)) = incoming.recv().await {
            let message =
                link::with_request_id(message, |id| self.open_requests.lock().contains_key(id));
            let received = Envelope::parse(&message);
            if received.kind == Kind::Request && !self.options.client_answers {
                self.send_unanswered(plain_answer(&received).into(), Duration::ZERO).await;
                continue;
            }
            let answered = received.answer_ids();
            streams::write_line(self.options.hidden.filter(message, &self.observer)).await;
            for id in answered {
                self.open_requests.lock().remove(&id);
            }
        }
    }

    /// Answers the calls to hidden tools, and returns what is left for the server.
    async fn without_hidden_calls(&self, message: Vec<u8>) -> Option<Vec<u8>> {
        let Some(refused) = self.options.hidden.refuse(&message) else { return Some(message) };
        self.record_unsent(Content::Message, refused.calls.clone());
        refused.record_answer(&self.observer);
        if let Some(answer) = refused.answer {
            // Open until they are written, so that the bridge does not end before.
            for id in Envelope::parse(&answer).answer_ids() {
                self.open_requests.lock().insert(id, Cancelling::ByNotification);
            }
            self.inbox.deliver(answer).await;
        }
        refused.rest
    }

    async fn forward(self: &Arc<Self>, message: Vec<u8>) {
        let sent = Envelope::parse(&message);
        if sent.kind == Kind::Junk {
            self.record_unsent(Content::Stray, message);
        } else if !sent.request_ids().is_empty() {
            self.send_request(message).await;
        } else if let Some(stream) = self.take_stream_cancelled_by(&sent) {
            stream.cancel();
            self.record_unsent(Content::Message, message);
        } else if sent.is("notifications/initialized") {
            self.send_unanswered(message, HANDSHAKE_WAIT).await;
        } else {
            self.send_unanswered(message, NOTIFICATION_WAIT).await;
        }
    }

    /// Forgets the request that a message cancels. Gives its stream, if closing that is the way to
    /// tell the server.
    fn take_stream_cancelled_by(&self, message: &Envelope) -> Option<CancellationToken> {
        let id = message.cancelled_id()?;
        match self.open_requests.lock().remove(&id)? {
            Cancelling::ByClosingStream(stream) => Some(stream),
            Cancelling::ByNotification => None,
        }
    }

    /// Requests run side by side.
    async fn send_request(self: &Arc<Self>, message: Vec<u8>) {
        let sent = Envelope::parse(&message);
        let requests = SentRequests { ids: sent.request_ids(), is_batch: sent.kind == Kind::Batch };
        let is_handshake = sent.is("initialize");
        let is_over_limit = self.open_requests.lock().len() >= MAX_OPEN_REQUESTS;
        let stream = self.ending.child_token();
        let closes_to_cancel = sent.is_modern() && self.upstream.is_streamable();
        for id in &requests.ids {
            let cancelling = if closes_to_cancel {
                Cancelling::ByClosingStream(stream.clone())
            } else {
                Cancelling::ByNotification
            };
            self.open_requests.lock().insert(id.clone(), cancelling);
        }
        if is_over_limit {
            self.record_unsent(Content::Message, message);
            self.fail(&requests, &too_many_requests()).await;
            return;
        }

        let bridge = self.clone();
        let sending = tokio::spawn(stream.run_until_cancelled_owned(async move {
            if let Err(problem) = bridge.upstream.send(message).await {
                bridge.fail(&requests, &problem).await;
            }
        }));
        if is_handshake && timeout(HANDSHAKE_WAIT, sending).await.is_err() {
            tracing::debug!("later messages no longer wait for the handshake");
        }
    }

    /// Sends a message that gets no answer, and waits for at most `wait` until the server has it.
    async fn send_unanswered(self: &Arc<Self>, message: Vec<u8>, wait: Duration) {
        let Ok(slot) = self.sending_slots.clone().try_acquire_owned() else {
            self.record_unsent(Content::Stray, message);
            return;
        };
        let bridge = self.clone();
        let sending = tokio::spawn(self.ending.clone().run_until_cancelled_owned(async move {
            // A failure is on the timeline, and the client has no request to pin it on.
            if !matches!(timeout(HANDSHAKE_WAIT, bridge.upstream.send(message)).await, Ok(Ok(()))) {
                tracing::debug!("the server did not take a notification or an answer");
            }
            drop(slot);
        }));
        if timeout(wait, sending).await.is_err() {
            tracing::debug!("later messages no longer wait for a notification or an answer");
        }
    }

    /// An answer of our own, so that the client falls back or fails at once instead of waiting.
    async fn fail(&self, requests: &SentRequests, problem: &Problem) {
        let error = error_of(problem);
        let mut answers = Vec::new();
        for id in &requests.ids {
            if self.open_requests.lock().contains_key(id) {
                answers.push(error_answer(id, &error));
            }
        }
        let answer = match answers.as_slice() {
            [] => return,
            [only] if !requests.is_batch => only.clone(),
            several => batch_of(several),
        };
        (self.observer)(Frame::new(Direction::ToClient, Content::Message, answer.clone()));
        self.inbox.deliver(answer.into()).await;
    }

    /// For what the client wrote and the server does not get. The link records all else.
    fn record_unsent(&self, content: Content, bytes: Vec<u8>) {
        (self.observer)(Frame::new(Direction::ToServer, content, bytes));
    }
}

/// A server that could not name the request may still have said what was wrong with it.
fn error_of(problem: &Problem) -> Box<RawValue> {
    let response = Envelope::parse(problem.evidence.as_deref().unwrap_or_default().as_bytes());
    match response.body {
        Some(error) if response.get::<i64>("code").is_some() => error.to_owned(),
        _ => RpcError::new(SERVER_ERROR, &format!("mcplumb: {problem}")).0,
    }
}

/// What the official SDKs say for a client that offers nothing.
fn plain_answer(request: &Envelope) -> String {
    let answer = new_message().with("id", &request.member("id"));
    if request.is("ping") {
        answer.with("result", &RawObject::default()).to_line()
    } else {
        answer.with("error", &RpcError::method_not_found().0).to_line()
    }
}

fn too_many_requests() -> Problem {
    Problem::new(
        Code::TooManyRequests,
        text!(
            "{MAX_OPEN_REQUESTS} requests are waiting for the server already.",
            "已有 {MAX_OPEN_REQUESTS} 个请求在等待服务器应答。"
        ),
    )
}
