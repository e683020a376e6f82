//! Legacy SSE for the bridge. A session there ends with its stream, so a new stream gets the handshake again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Once};
use std::time::{Duration, Instant};

use mcplumb_findings::{Code, Problem, Result, text};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::link::loss::{Loss, PING_LIMIT, Reason, own_request};
use crate::link::standing::{REPLAY_LIMIT, StandingRequests};
use crate::link::{self, Backoff, Inbox, Incoming, Link};
use crate::{Content, Direction, Envelope, Frame, Observer, Remote, Wire};

const OPENING_LIMIT: Duration = Duration::from_secs(30);

pub struct Legacy {
    remote: Remote,
    observer: Observer,
    inbox: Inbox,
    /// Locked while a stream is opened, so that all who wait share it.
    current: tokio::sync::Mutex<Option<Arc<Stream>>>,
    handshake: Mutex<Vec<Vec<u8>>>,
    standing: Mutex<StandingRequests>,
    keeper: Once,
    closed: CancellationToken,
}

struct Stream {
    link: Link,
    waiting: Mutex<HashMap<String, Waiter>>,
    ended: CancellationToken,
}

struct Waiter {
    /// Dropped when the request is answered or cancelled.
    _done: oneshot::Sender<()>,
    /// The client is not waiting for this answer.
    is_own: bool,
}

impl Legacy {
    pub fn new(remote: Remote, observer: Observer, inbox: Inbox) -> Arc<Self> {
        let (current, handshake, standing, closed) = Default::default();
        Arc::new(Self {
            remote,
            observer,
            inbox,
            current,
            handshake,
            standing,
            keeper: Once::new(),
            closed,
        })
    }

    /// Lasts until the answer is in the inbox. A request that the server has accepted is never sent again.
    pub async fn send(self: &Arc<Self>, message: Vec<u8>) -> Result<()> {
        let sent = Envelope::parse(&message);
        if sent.is("initialize") {
            self.handshake().clear();
            *self.standing() = StandingRequests::default();
        }
        let stream = self.stream_for(&message).await?;
        if let Err(problem) = stream.exchange(&message, false).await {
            let loss =
                if sent.is_answer() { Loss::Unproven } else { stream.judge_loss(&problem).await };
            if loss != Loss::Unproven {
                stream.ended.cancel();
            }
            if loss != Loss::BeforeReading {
                return Err(problem);
            }
            self.stream_for(&message).await?.exchange(&message, false).await?;
        }
        self.standing().note(&sent);
        if sent.is("initialize") {
            *self.handshake() = vec![message];
        } else if sent.is("notifications/initialized") {
            self.handshake().truncate(1);
            self.handshake().push(message);
            self.keeper.call_once(|| {
                tokio::spawn(
                    self.closed.clone().run_until_cancelled_owned(self.clone().keep_open()),
                );
            });
        }
        Ok(())
    }

    pub fn close(&self) {
        self.closed.cancel();
    }

    /// The client may be waiting for news, and make no request that would open a stream.
    async fn keep_open(self: Arc<Self>) {
        let mut backoff = Backoff::new();
        loop {
            if let Ok(stream) = self.stream().await {
                let opened = Instant::now();
                stream.ended.cancelled().await;
                backoff.stream_lasted(opened.elapsed());
            }
            tokio::time::sleep(backoff.next_pause()).await;
        }
    }

    /// A message that finds no stream still belongs on the timeline.
    async fn stream_for(&self, message: &[u8]) -> Result<Arc<Stream>> {
        let stream = self.stream().await;
        if stream.is_err() {
            (self.observer)(Frame::new(Direction::ToServer, Content::Message, message));
        }
        stream
    }

    async fn stream(&self) -> Result<Arc<Stream>> {
        let mut current = self.current.lock().await;
        if let Some(stream) = &*current
            && !stream.ended.is_cancelled()
        {
            return Ok(stream.clone());
        }
        let Ok(opened) = tokio::time::timeout(OPENING_LIMIT, self.open()).await else {
            let message =
                text!("The server did not open its event stream.", "服务器没有打开事件流。");
            return Err(Problem::new(Code::NoAnswer, message));
        };
        Ok(current.insert(opened?).clone())
    }

    async fn open(&self) -> Result<Arc<Stream>> {
        let (own_inbox, incoming) = link::inbox();
        let link = Link::connect(&self.remote, Wire::Sse, true, &self.observer, own_inbox).await?;
        let stream =
            Arc::new(Stream { link, waiting: Mutex::default(), ended: self.closed.child_token() });
        tokio::spawn(stream.clone().pass_on(incoming, self.inbox.clone()));

        let end_on_failure = stream.ended.clone().drop_guard();
        let handshake = self.handshake().clone();
        for message in handshake {
            stream.exchange(&message, true).await?;
        }
        tokio::time::timeout(REPLAY_LIMIT, self.repeat_standing_requests(&stream)).await.ok();
        end_on_failure.disarm();
        Ok(stream)
    }

    /// A failure is on the timeline, and is no reason to give up the stream.
    async fn repeat_standing_requests(&self, stream: &Stream) {
        let messages = self.standing().to_messages();
        for message in messages {
            stream.exchange(message.as_bytes(), true).await.ok();
        }
    }

    fn standing(&self) -> MutexGuard<'_, StandingRequests> {
        self.standing.lock().expect("not poisoned")
    }

    fn handshake(&self) -> MutexGuard<'_, Vec<Vec<u8>>> {
        self.handshake.lock().expect("not poisoned")
    }
}

impl Stream {
    async fn exchange(&self, message: &[u8], is_own: bool) -> Result<()> {
        let sent = Envelope::parse(message);
        if sent.is("notifications/cancelled")
            && let Some(id) = sent.reference("requestId")
        {
            self.waiting().remove(&id);
        }
        let ids = sent.request_ids();
        let mut answers = Vec::new();
        for id in &ids {
            let (done, answer) = oneshot::channel();
            self.waiting().insert(id.clone(), Waiter { _done: done, is_own });
            answers.push(answer);
        }
        if let Err(problem) = self.link.send(message.to_vec()).await {
            self.waiting().retain(|id, _| !ids.contains(id));
            return Err(problem);
        }
        tokio::select! {
            biased;
            _ = futures_util::future::join_all(answers) => Ok(()),
            () = self.ended.cancelled() => Err(link::sse_closed()),
        }
    }

    async fn judge_loss(&self, problem: &Problem) -> Loss {
        let Some(reason) = suspect_reason(problem) else { return Loss::Unproven };
        let ping = own_request("ping").to_line();
        let Ok(Err(refusal)) =
            tokio::time::timeout(PING_LIMIT, self.exchange(ping.as_bytes(), true)).await
        else {
            return Loss::Unproven;
        };
        match suspect_reason(&refusal) {
            Some(of_ping) => reason.judge(&of_ping),
            None => Loss::Unproven,
        }
    }

    async fn pass_on(self: Arc<Self>, mut incoming: mpsc::Receiver<Incoming>, inbox: Inbox) {
        while let Some(Some(Incoming::Message(message))) =
            self.ended.run_until_cancelled(incoming.recv()).await
        {
            let message = link::with_request_id(message, |id| self.waiting().contains_key(id));
            let answered = Envelope::parse(&message).answer_ids();
            let waiters: Vec<_> =
                answered.iter().filter_map(|id| self.waiting().remove(id)).collect();
            if !waiters.iter().any(|waiter| waiter.is_own) {
                inbox.send(Incoming::Message(message)).await.ok();
            }
        }
        self.ended.cancel();
        self.link.close().await;
    }

    fn waiting(&self) -> MutexGuard<'_, HashMap<String, Waiter>> {
        self.waiting.lock().expect("not poisoned")
    }
}

/// None for a failure that cannot mean a lost session.
fn suspect_reason(problem: &Problem) -> Option<Reason> {
    let status = match problem.code {
        Code::HttpBadRequest => 400,
        Code::HttpNotFound => 404,
        _ => return None,
    };
    let reason = Reason::new(status, problem.evidence.as_deref().unwrap_or_default().as_bytes());
    if reason.may_blame_session() { Some(reason) } else { None }
}
