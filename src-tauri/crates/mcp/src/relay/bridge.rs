//! The stdio-to-HTTP bridge: a client starts it as a local server, and it speaks to a remote one.

mod legacy;
mod streams;
mod upstream;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use mcplumb_findings::{Code, Problem, text};
use serde_json::value::RawValue;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{Ending, HiddenTools, Signals};
use crate::lines::Line;
use crate::link::{self, Inbox, Incoming};
use crate::message::{batch_of, error_answer};
use crate::revision::VERSION_KEY;
use crate::{Content, Direction, Envelope, Frame, Kind, Observer, RawObject, Remote, RpcError};
use upstream::Upstream;

/// How long answers may still arrive after the client has closed our input.
const LINGER: Duration = Duration::from_secs(10);
/// How long later messages wait for the end of the handshake, which must reach the server first.
const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(60);
/// How long they wait for any other notification, to keep their order.
const NOTIFICATION_PATIENCE: Duration = Duration::from_secs(1);
const MAX_OPEN_REQUESTS: usize = 1000;
/// Notifications and answers that the server may leave hanging.
const MAX_UNSENT: usize = 256;

pub struct BridgeOptions {
    pub hidden: HiddenTools,
    /// False for a client that answers a server's requests over HTTP, but not over stdio. The bridge then does.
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
        open: Mutex::default(),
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
    open: Mutex<HashMap<String, Cancelling>>,
    sending_slots: Arc<Semaphore>,
    ending: CancellationToken,
}

/// How the server learns that the client has given up a request.
enum Cancelling {
    ByNotification,
    ByClosingStream(CancellationToken),
}

impl Bridge {
    async fn serve_client(self: &Arc<Self>) {
        let mut lines = streams::read_lines();
        while let Some(Line { bytes, ended }) = lines.recv().await {
            if !ended {
                (self.observer)(Frame::new(Direction::ToServer, Content::Stray, bytes));
            } else if let Some(message) = self.without_hidden_calls(bytes).await {
                self.forward(message).await;
            }
        }
        let all_done = async {
            while !self.open().is_empty() {
                sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(LINGER, all_done).await.ok();
    }

    async fn serve_server(self: &Arc<Self>, mut incoming: mpsc::Receiver<Incoming>) {
        while let Some(Incoming::Message(message)) = incoming.recv().await {
            let message = link::with_request_id(message, |id| self.open().contains_key(id));
            let received = Envelope::parse(&message);
            if received.kind == Kind::Request && !self.options.client_answers {
                self.send_unanswered(plain_answer(&received).into(), Duration::ZERO).await;
                continue;
            }
            let answered = received.answer_ids();
            streams::write_line(self.options.hidden.filter(message, &self.observer)).await;
            for id in answered {
                self.open().remove(&id);
            }
        }
    }

    /// Answers the calls to hidden tools, and returns what is left for the server.
    async fn without_hidden_calls(&self, message: Vec<u8>) -> Option<Vec<u8>> {
        let Some(refused) = self.options.hidden.refuse(&message) else { return Some(message) };
        (self.observer)(Frame::new(Direction::ToServer, Content::Message, refused.calls.clone()));
        refused.record_answer(&self.observer);
        if let Some(answer) = refused.answer {
            for id in Envelope::parse(&answer).answer_ids() {
                self.open().insert(id, Cancelling::ByNotification);
            }
            self.inbox.send(Incoming::Message(answer)).await.ok();
        }
        refused.rest
    }

    async fn forward(self: &Arc<Self>, message: Vec<u8>) {
        let sent = Envelope::parse(&message);
        if sent.kind == Kind::Junk {
            return (self.observer)(Frame::new(Direction::ToServer, Content::Stray, message));
        }
        if !sent.request_ids().is_empty() {
            return self.send_request(message).await;
        }
        if sent.is("notifications/cancelled")
            && let Some(id) = sent.reference("requestId")
            && let Some(Cancelling::ByClosingStream(stream)) = self.open().remove(&id)
        {
            stream.cancel();
            return (self.observer)(Frame::new(Direction::ToServer, Content::Message, message));
        }
        let patience = if sent.is("notifications/initialized") {
            HANDSHAKE_PATIENCE
        } else {
            NOTIFICATION_PATIENCE
        };
        self.send_unanswered(message, patience).await;
    }

    /// Requests run side by side.
    async fn send_request(self: &Arc<Self>, message: Vec<u8>) {
        let sent = Envelope::parse(&message);
        let (ids, is_batch, is_handshake) =
            (sent.request_ids(), sent.kind == Kind::Batch, sent.is("initialize"));
        let is_crowded = self.open().len() >= MAX_OPEN_REQUESTS;
        let stream = self.ending.child_token();
        let closes_to_cancel = sent.meta(VERSION_KEY).is_some() && self.upstream.is_streamable();
        for id in &ids {
            let cancelling = if closes_to_cancel {
                Cancelling::ByClosingStream(stream.clone())
            } else {
                Cancelling::ByNotification
            };
            self.open().insert(id.clone(), cancelling);
        }
        if is_crowded {
            (self.observer)(Frame::new(Direction::ToServer, Content::Message, message));
            return self.fail(&ids, is_batch, &too_many_requests()).await;
        }

        let bridge = self.clone();
        let sending = tokio::spawn(stream.run_until_cancelled_owned(async move {
            if let Err(problem) = bridge.upstream.send(message).await {
                bridge.fail(&ids, is_batch, &problem).await;
            }
        }));
        if is_handshake {
            timeout(HANDSHAKE_PATIENCE, sending).await.ok();
        }
    }

    /// Sends a message that gets no answer, and waits for at most `patience` until the server has it.
    async fn send_unanswered(self: &Arc<Self>, message: Vec<u8>, patience: Duration) {
        let Ok(slot) = self.sending_slots.clone().try_acquire_owned() else {
            return (self.observer)(Frame::new(Direction::ToServer, Content::Stray, message));
        };
        let bridge = self.clone();
        let sending = tokio::spawn(self.ending.clone().run_until_cancelled_owned(async move {
            // A failure is on the timeline, and the client has no request to pin it on.
            timeout(HANDSHAKE_PATIENCE, bridge.upstream.send(message)).await.ok();
            drop(slot);
        }));
        timeout(patience, sending).await.ok();
    }

    /// An answer of our own, so that the client falls back or fails at once instead of waiting.
    async fn fail(&self, ids: &[String], is_batch: bool, problem: &Problem) {
        let error = error_of(problem);
        let mut answers = Vec::new();
        for id in ids {
            if self.open().contains_key(id) {
                answers.push(error_answer(id, &error));
            }
        }
        let answer = match answers.as_slice() {
            [] => return,
            [only] if !is_batch => only.clone(),
            several => batch_of(several),
        };
        (self.observer)(Frame::new(Direction::ToClient, Content::Message, answer.clone()));
        self.inbox.send(Incoming::Message(answer.into())).await.ok();
    }

    fn open(&self) -> MutexGuard<'_, HashMap<String, Cancelling>> {
        self.open.lock().expect("not poisoned")
    }
}

/// A server that could not name the request may still have said what was wrong with it.
fn error_of(problem: &Problem) -> Box<RawValue> {
    let response = Envelope::parse(problem.evidence.as_deref().unwrap_or_default().as_bytes());
    match response.body {
        Some(error) if response.get::<i64>("code").is_some() => error.to_owned(),
        _ => RpcError::new(-32000, &format!("mcplumb: {problem}")).0,
    }
}

/// What the official SDKs say for a client that offers nothing.
fn plain_answer(request: &Envelope) -> String {
    let answer = RawObject::default().with("jsonrpc", "2.0").with("id", &request.member("id"));
    if request.is("ping") {
        answer.with("result", &RawObject::default()).to_line()
    } else {
        answer.with("error", &RpcError::new(-32601, "Method not found").0).to_line()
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
