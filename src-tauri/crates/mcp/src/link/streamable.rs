//! Streamable HTTP. It learns the session and the revision by watching messages, so the bridge can use it as it is.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use mcplumb_findings::{Problem, Result, text};
use reqwest::Method;
use reqwest::header::HeaderMap;
use tokio::task::AbortHandle;

use super::http::{Endpoint, Reply, accept};
use super::mirror::Mirror;
use super::{Inbox, Incoming};
use crate::revision::VERSION_KEY;
use crate::{Content, Envelope, Kind};

const SESSION: &str = "mcp-session-id";
const DEFAULT_RETRY: Duration = Duration::from_secs(1);
/// Resumptions in a row that bring nothing new.
const MAX_IDLE_RESUMPTIONS: usize = 3;

pub struct Streamable {
    endpoint: Endpoint,
    inbox: Inbox,
    listens: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    session: Option<String>,
    revision: Option<String>,
    /// The client's own handshake, sent again if the server forgets the session.
    handshake: Vec<Vec<u8>>,
    mirror: Mirror,
    listener: Option<AbortHandle>,
}

/// How far a stream got, for taking it up again.
#[derive(Default)]
struct Cursor {
    last_id: Option<String>,
    retry: Option<Duration>,
}

impl Streamable {
    pub fn new(endpoint: Endpoint, listens: bool, inbox: Inbox) -> Arc<Self> {
        Arc::new(Self { endpoint, inbox, listens, state: Mutex::default() })
    }

    pub async fn send(self: &Arc<Self>, message: Vec<u8>) -> Result<()> {
        let sent = Envelope::parse(&message);
        if sent.is("initialize") {
            self.forget_session().handshake = vec![message.clone()];
        }
        let had_session = self.state().session.is_some();
        let mut outcome = self.post(&message, true).await;
        if had_session && outcome.as_ref().is_err_and(|problem| problem.code == "http-not-found") {
            let handshake = self.forget_session().handshake.clone();
            for earlier in handshake {
                self.post(&earlier, false).await?;
            }
            self.start_listening();
            outcome = self.post(&message, true).await;
        }
        if outcome.is_ok() && sent.is("notifications/initialized") {
            self.state().handshake.push(message.clone());
            self.start_listening();
        }
        outcome
    }

    pub async fn close(&self) {
        let headers = self.headers("application/json, text/event-stream");
        drop(self.forget_session());
        if headers.contains_key(SESSION) {
            tokio::time::timeout(
                Duration::from_secs(2),
                self.endpoint.send(Method::DELETE, &self.endpoint.url, headers, &[]),
            )
            .await
            .ok();
        }
    }

    async fn post(&self, message: &[u8], forward_answer: bool) -> Result<()> {
        let sent = Envelope::parse(message);
        let mut headers = self.headers("application/json, text/event-stream");
        let modern = sent.meta(VERSION_KEY).and_then(|revision| revision.as_str().map(str::to_owned));
        if let Some(revision) = &modern {
            let mirrored = self.state().mirror.headers(&sent, revision);
            headers
                .extend(mcplumb_web::header_map(mirrored.iter().map(|(name, value)| (name.as_str(), value.as_str())))?);
        }
        let mut reply = self.endpoint.send(Method::POST, &self.endpoint.url, headers, message).await?;
        let status = reply.response.status();
        if sent.is("initialize") && status.is_success() {
            self.state().session = reply.header(SESSION).map(str::to_owned);
        }
        let awaited = (sent.kind == Kind::Request).then_some((&sent, forward_answer));
        if !reply.is_event_stream() {
            let body = reply.body().await?;
            let received = Envelope::parse(&body);
            let is_answer = received.kind == Kind::Batch || (received.is_answer() && received.id == sent.id);
            let is_done = status.is_success() && awaited.is_none();
            if is_answer && ![401, 403].contains(&status.as_u16()) && (status != 404 || self.state().session.is_none())
            {
                reply.tracer.received(Content::Message, body.clone());
                self.deliver(body, awaited).await;
            } else if !is_done {
                return Err(reply.refusal(&body));
            } else if !body.is_empty() {
                reply.tracer.received(Content::Http, body);
            }
            return Ok(());
        }

        let mut cursor = Cursor::default();
        let mut idle = 0;
        loop {
            let before = cursor.last_id.clone();
            if self.read_stream(&mut reply, &mut cursor, awaited).await || awaited.is_none() {
                return Ok(());
            }
            idle = if cursor.last_id == before { idle + 1 } else { 0 };
            if cursor.last_id.is_none() || modern.is_some() || idle >= MAX_IDLE_RESUMPTIONS {
                let problem = Problem::new(
                    "stream-cut",
                    text!("The event stream ended before the answer came.", "事件流在应答到达之前就结束了。"),
                );
                return Err(reply.tracer.failed(problem.fix(text!(
                    "Each event must end with an empty line. Check the server's log, and any proxy's time limit.",
                    "每个事件必须以空行结束。请检查服务器日志以及代理的时间限制。"
                ))));
            }
            tokio::time::sleep(cursor.retry.unwrap_or(DEFAULT_RETRY)).await;
            reply = self.open_stream(&cursor).await?;
            if !reply.is_event_stream() {
                let body = reply.body().await?;
                return Err(reply.refusal(&body));
            }
        }
    }

    /// True once the awaited answer has come.
    async fn read_stream(
        &self,
        reply: &mut Reply,
        cursor: &mut Cursor,
        awaited: Option<(&Envelope<'_>, bool)>,
    ) -> bool {
        while let Some(event) = reply.next_event().await {
            cursor.last_id = event.id.clone().or(cursor.last_id.take());
            cursor.retry = event.retry_ms.map(Duration::from_millis).or(cursor.retry);
            if let Some(message) = reply.tracer.event(event)
                && self.deliver(message, awaited).await
            {
                return true;
            }
        }
        false
    }

    /// True if this is the awaited answer.
    async fn deliver(&self, message: Vec<u8>, awaited: Option<(&Envelope<'_>, bool)>) -> bool {
        let received = Envelope::parse(&message);
        let answered = awaited.filter(|(sent, _)| received.is_answer() && received.id == sent.id);
        match answered {
            Some((sent, _)) if sent.is("initialize") => self.state().revision = received.get("protocolVersion"),
            Some((sent, _)) if sent.is("tools/list") && sent.meta(VERSION_KEY).is_some() => {
                self.state().mirror.learn(&received)
            }
            _ => {}
        }
        if answered.is_none_or(|(_, forward)| forward) {
            self.inbox.send(Incoming::Message(message)).await.ok();
        }
        answered.is_some()
    }

    async fn open_stream(&self, cursor: &Cursor) -> Result<Reply> {
        let mut headers = self.headers("text/event-stream");
        headers.extend(mcplumb_web::header_map(cursor.last_id.as_deref().map(|id| ("last-event-id", id)))?);
        self.endpoint.send(Method::GET, &self.endpoint.url, headers, &[]).await
    }

    fn start_listening(self: &Arc<Self>) {
        let link = self.clone();
        let listen = async move {
            let mut cursor = Cursor::default();
            while let Some(mut reply) = link.open_stream(&cursor).await.ok().filter(Reply::is_event_stream) {
                reply.tracer.flush();
                let (opened, before) = (Instant::now(), cursor.last_id.clone());
                link.read_stream(&mut reply, &mut cursor, None).await;
                // A server that hangs up at once with nothing to resume has no such stream.
                if cursor.last_id == before && opened.elapsed() < 5 * DEFAULT_RETRY {
                    break;
                }
                tokio::time::sleep(cursor.retry.unwrap_or(DEFAULT_RETRY)).await;
            }
        };
        if self.listens {
            self.state().listener = Some(tokio::spawn(listen).abort_handle());
        }
    }

    fn headers(&self, accepted: &'static str) -> HeaderMap {
        let state = self.state();
        let known = [(SESSION, &state.session), ("mcp-protocol-version", &state.revision)];
        let mut headers = accept(accepted);
        headers.extend(
            known
                .iter()
                .filter_map(|(name, value)| mcplumb_web::header_map([(*name, value.as_deref()?)]).ok())
                .flatten(),
        );
        headers
    }

    fn forget_session(&self) -> MutexGuard<'_, State> {
        let mut state = self.state();
        (state.session, state.revision) = (None, None);
        state.listener.take().inspect(AbortHandle::abort);
        state
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("not poisoned")
    }
}
