//! Legacy SSE for the bridge. A session there ends with its stream, so a new stream gets the
//! handshake again.

use std::collections::HashMap;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use mcplumb_findings::{Code, Problem, Result, text};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::link::loss::{PING_LIMIT, RefusalWording, SessionLoss, own_request};
use crate::link::standing::{REPLAY_LIMIT, StandingRequests};
use crate::link::{self, Asker, Backoff, Inbox, Incoming, Link, Listening};
use crate::{Content, Direction, Envelope, Frame, Observer, Remote, Wire};

const OPENING_LIMIT: Duration = Duration::from_secs(30);

pub struct LegacySse {
    remote: Remote,
    observer: Observer,
    inbox: Inbox,
    /// Locked while a stream is opened, so that all who wait share it.
    current: tokio::sync::Mutex<Option<Arc<SseSession>>>,
    handshake: Mutex<Vec<Vec<u8>>>,
    standing: Mutex<StandingRequests>,
    /// Starts the task that opens the stream again whenever it ends.
    reopening: Once,
    closed: CancellationToken,
}

struct SseSession {
    link: Link,
    waiting: Mutex<HashMap<String, Waiter>>,
    ended: CancellationToken,
}

struct Waiter {
    /// Dropped when the request is answered or cancelled.
    _done: oneshot::Sender<()>,
    asker: Asker,
}

impl LegacySse {
    pub fn new(remote: Remote, observer: Observer, inbox: Inbox) -> Arc<Self> {
        Arc::new(Self {
            remote,
            observer,
            inbox,
            current: tokio::sync::Mutex::default(),
            handshake: Mutex::default(),
            standing: Mutex::default(),
            reopening: Once::new(),
            closed: CancellationToken::new(),
        })
    }

    /// Lasts until the answer is in the inbox. A request that the server has accepted is never sent
    /// again.
    pub async fn send(self: &Arc<Self>, message: Vec<u8>) -> Result<()> {
        let sent = Envelope::parse(&message);
        if sent.is("initialize") {
            self.handshake.lock().clear();
            *self.standing.lock() = StandingRequests::default();
        }
        self.send_in_session(&sent, &message).await?;
        self.standing.lock().note(&sent);
        if sent.is("initialize") {
            *self.handshake.lock() = vec![message];
        } else if sent.is("notifications/initialized") {
            let mut handshake = self.handshake.lock();
            handshake.truncate(1);
            handshake.push(message);
            self.reopening.call_once(|| {
                let keep_open = self.clone().keep_open();
                tokio::spawn(self.closed.clone().run_until_cancelled_owned(keep_open));
            });
        }
        Ok(())
    }

    /// A message is sent again only if the server turned it away unread, so no tool is run twice.
    async fn send_in_session(&self, sent: &Envelope<'_>, message: &[u8]) -> Result<()> {
        let stream = self.stream_for(message).await?;
        let Err(problem) = stream.exchange(message, Asker::Client).await else { return Ok(()) };
        // An answer means nothing in another session.
        if sent.is_answer() {
            return Err(problem);
        }
        match stream.judge_loss(&problem).await {
            SessionLoss::Unproven => Err(problem),
            SessionLoss::PerhapsAfterReading => {
                stream.ended.cancel();
                Err(problem)
            }
            SessionLoss::BeforeReading => {
                stream.ended.cancel();
                self.stream_for(message).await?.exchange(message, Asker::Client).await
            }
        }
    }

    pub fn close(&self) {
        self.closed.cancel();
    }

    /// The client may be waiting for news, and make no request that would open a stream.
    async fn keep_open(self: Arc<Self>) {
        let mut backoff = Backoff::new();
        loop {
            match self.stream().await {
                Ok(stream) => {
                    let opened = Instant::now();
                    stream.ended.cancelled().await;
                    backoff.stream_lasted(opened.elapsed());
                }
                Err(problem) => tracing::debug!(code = %problem.code, "cannot reopen the stream"),
            }
            tokio::time::sleep(backoff.next_pause()).await;
        }
    }

    /// A message that finds no stream still belongs on the timeline.
    async fn stream_for(&self, message: &[u8]) -> Result<Arc<SseSession>> {
        let stream = self.stream().await;
        if stream.is_err() {
            (self.observer)(Frame::new(Direction::ToServer, Content::Message, message));
        }
        stream
    }

    async fn stream(&self) -> Result<Arc<SseSession>> {
        let mut current = self.current.lock().await;
        if let Some(stream) = &*current
            && !stream.ended.is_cancelled()
        {
            return Ok(stream.clone());
        }
        let Ok(opened) = timeout(OPENING_LIMIT, self.open()).await else {
            let message =
                text!("The server did not open its event stream.", "服务器没有打开事件流。");
            return Err(Problem::new(Code::NoAnswer, message));
        };
        Ok(current.insert(opened?).clone())
    }

    async fn open(&self) -> Result<Arc<SseSession>> {
        let (own_inbox, incoming) = link::inbox();
        let link = Link::connect(&self.remote, Wire::Sse, Listening::On, &self.observer, own_inbox)
            .await?;
        let stream = Arc::new(SseSession {
            link,
            waiting: Mutex::default(),
            ended: self.closed.child_token(),
        });
        tokio::spawn(stream.clone().pass_on(incoming, self.inbox.clone()));

        let end_on_failure = stream.ended.clone().drop_guard();
        let handshake = self.handshake.lock().clone();
        for message in handshake {
            stream.exchange(&message, Asker::Ourselves).await?;
        }
        if timeout(REPLAY_LIMIT, self.repeat_standing_requests(&stream)).await.is_err() {
            tracing::warn!("a new stream did not take its subscriptions and log level in time");
        }
        end_on_failure.disarm();
        Ok(stream)
    }

    /// A failure is on the timeline, and is no reason to give up the stream.
    async fn repeat_standing_requests(&self, stream: &SseSession) {
        let messages = self.standing.lock().to_messages();
        for message in messages {
            if let Err(problem) = stream.exchange(message.as_bytes(), Asker::Ourselves).await {
                tracing::debug!(code = %problem.code, "cannot repeat a request on a new stream");
            }
        }
    }
}

impl SseSession {
    /// Sends a message, and waits until all its requests are answered or cancelled.
    async fn exchange(&self, message: &[u8], asker: Asker) -> Result<()> {
        let sent = Envelope::parse(message);
        if let Some(id) = sent.cancelled_id() {
            self.waiting.lock().remove(&id);
        }
        let ids = sent.request_ids();
        let mut answers = Vec::new();
        for id in &ids {
            let (done, answer) = oneshot::channel();
            self.waiting.lock().insert(id.clone(), Waiter { _done: done, asker });
            answers.push(answer);
        }
        if let Err(problem) = self.link.send(message.to_vec()).await {
            self.waiting.lock().retain(|id, _| !ids.contains(id));
            return Err(problem);
        }
        tokio::select! {
            biased;
            _ = futures_util::future::join_all(answers) => Ok(()),
            () = self.ended.cancelled() => Err(link::sse_closed()),
        }
    }

    async fn judge_loss(&self, problem: &Problem) -> SessionLoss {
        let Some(wording) = wording_of(problem) else { return SessionLoss::Unproven };
        let ping = own_request("ping").to_line();
        let pinging = self.exchange(ping.as_bytes(), Asker::Ourselves);
        let Ok(Err(refusal)) = timeout(PING_LIMIT, pinging).await else {
            return SessionLoss::Unproven;
        };
        match wording_of(&refusal) {
            Some(of_ping) => wording.judge(&of_ping),
            None => SessionLoss::Unproven,
        }
    }

    async fn pass_on(self: Arc<Self>, mut incoming: mpsc::Receiver<Incoming>, inbox: Inbox) {
        while let Some(Some(Incoming::Message(message))) =
            self.ended.run_until_cancelled(incoming.recv()).await
        {
            let message = link::with_request_id(message, |id| self.waiting.lock().contains_key(id));
            let answered = Envelope::parse(&message).answer_ids();
            let waiters: Vec<_> =
                answered.iter().filter_map(|id| self.waiting.lock().remove(id)).collect();
            if waiters.iter().all(|waiter| waiter.asker == Asker::Client) {
                inbox.deliver(message).await;
            }
        }
        self.ended.cancel();
        self.link.close().await;
    }
}

/// None for a failure that cannot mean a lost session.
fn wording_of(problem: &Problem) -> Option<RefusalWording> {
    let status = match problem.code {
        Code::HttpBadRequest => 400,
        Code::HttpNotFound => 404,
        _ => return None,
    };
    let wording =
        RefusalWording::new(status, problem.evidence.as_deref().unwrap_or_default().as_bytes());
    if wording.may_blame_session() { Some(wording) } else { None }
}
