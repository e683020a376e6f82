//! One POST, and all that comes back for it.

use std::sync::Arc;
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_web::Event;
use reqwest::header::HeaderMap;
use reqwest::{Method, StatusCode};

use super::session::{SESSION_HEADER, Session};
use super::{JSON_OR_EVENTS, Streamable};
use crate::link::http::Reply;
use crate::link::loss::Reason;
use crate::link::{Incoming, may_pass, with_request_id};
use crate::revision::VERSION_KEY;
use crate::{Content, Envelope, Kind};

const DEFAULT_RETRY: Duration = Duration::from_secs(1);
/// Resumptions in a row that bring nothing new.
const MAX_IDLE_RESUMPTIONS: usize = 3;

/// Who gets the answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Asker {
    Client,
    /// The client knows nothing of this request.
    Ourselves,
}

pub enum Posted {
    Done,
    /// The server has accepted the request, and may answer on the GET stream.
    Deferred,
    /// The status was no success. Nothing of it has been delivered or recorded yet.
    Refused(Box<Refusal>),
}

pub struct Refusal {
    pub reply: Reply,
    pub body: Vec<u8>,
    /// The body is a JSON-RPC answer to the message.
    pub is_answer: bool,
}

impl Refusal {
    pub fn status(&self) -> u16 {
        self.reply.response.status().as_u16()
    }

    pub fn reason(&self) -> Reason {
        Reason::new(self.status(), &self.body)
    }

    pub fn record(&mut self) -> Problem {
        self.reply.refusal(&self.body)
    }
}

/// How far a stream got, for taking it up again.
#[derive(Default)]
pub struct Cursor {
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

impl Cursor {
    pub fn advance(&mut self, event: &Event) {
        if event.id.is_some() {
            self.last_id = event.id.clone();
        }
        if let Some(millis) = event.retry_ms {
            self.retry = Some(Duration::from_millis(millis));
        }
    }
}

struct Exchange<'e> {
    sent: &'e Envelope<'e>,
    session: &'e mut Session,
    asker: Asker,
    /// The ids of its requests that have no answer yet.
    awaited: Vec<String>,
}

impl Exchange<'_> {
    fn awaits(&self, id: &str) -> bool {
        self.awaited.iter().any(|awaited| awaited == id)
    }

    fn is_answered_by(&self, received: &Envelope) -> bool {
        if received.kind == Kind::Batch {
            return true;
        }
        let unquoted_id = received.id.as_deref().map(|id| id.trim_matches('"'));
        received.is_answer()
            && (received.id == self.sent.id || unquoted_id == self.sent.id.as_deref())
    }
}

impl Streamable {
    /// For `initialize`, `session` takes on what the server says.
    pub(super) async fn post(
        &self,
        sent: &Envelope<'_>,
        message: &[u8],
        session: &mut Session,
        asker: Asker,
    ) -> Result<Posted> {
        let headers = self.post_headers(sent, session)?;
        let mut reply =
            self.endpoint.send(Method::POST, &self.endpoint.url, headers, message).await?;
        let is_success = reply.response.status().is_success();
        if sent.is("initialize") && is_success {
            session.id = reply.header(SESSION_HEADER).map(str::to_owned);
            self.share_opening(session, asker);
        }
        let mut exchange = Exchange { sent, session, asker, awaited: sent.request_ids() };
        if reply.is_event_stream() {
            self.follow_stream(reply, &mut exchange).await?;
            return Ok(Posted::Done);
        }

        let body = reply.body().await?;
        let received = Envelope::parse(&body);
        let is_answer = exchange.is_answered_by(&received);
        if !is_success {
            return Ok(Posted::Refused(Box::new(Refusal { reply, body, is_answer })));
        }
        if exchange.awaited.is_empty() {
            if !body.is_empty() {
                reply.tracer.received(Content::Http, body);
            }
        } else if is_answer || (sent.kind == Kind::Batch && received.is_answer()) {
            reply.tracer.received(Content::Message, body.clone());
            self.deliver(body, &mut exchange).await;
        } else if reply.response.status() == StatusCode::ACCEPTED
            && self.may_have_stream(exchange.session)
        {
            reply.tracer.received(Content::Http, body);
            return Ok(Posted::Deferred);
        } else {
            return Err(reply.refusal(&body));
        }
        Ok(Posted::Done)
    }

    /// The GET stream comes after the handshake.
    fn may_have_stream(&self, session: &Session) -> bool {
        session.revision.is_some() && self.state().streamless_session != Some(session.number)
    }

    /// A refusal that is the server's answer to the request goes to the client. Any other is an error.
    pub(super) async fn settle(self: &Arc<Self>, posted: Posted) -> Result<()> {
        let mut refusal = match posted {
            Posted::Done => return Ok(()),
            Posted::Deferred => {
                self.start_listening();
                return Ok(());
            }
            Posted::Refused(refusal) => refusal,
        };
        if !refusal.is_answer || [401, 403].contains(&refusal.status()) {
            return Err(refusal.record());
        }
        refusal.reply.tracer.received(Content::Message, refusal.body.clone());
        self.inbox.send(Incoming::Message(refusal.body)).await.ok();
        Ok(())
    }

    /// Asks for the events that follow the cursor.
    pub(super) async fn open_stream(&self, session: &Session, cursor: &Cursor) -> Result<Reply> {
        let mut headers = session.headers("text/event-stream");
        headers.extend(mcplumb_web::header_map(
            cursor.last_id.as_deref().map(|id| ("last-event-id", id)),
        )?);
        self.endpoint.send(Method::GET, &self.endpoint.url, headers, &[]).await
    }

    fn post_headers(&self, sent: &Envelope, session: &Session) -> Result<HeaderMap> {
        let mut headers = session.headers(JSON_OR_EVENTS);
        if let Some(serde_json::Value::String(revision)) = sent.meta(VERSION_KEY) {
            let mirrored = self.state().mirror.headers(sent, &revision);
            headers.extend(mcplumb_web::header_map(
                mirrored.iter().map(|(name, value)| (name.as_str(), value.as_str())),
            )?);
        }
        Ok(headers)
    }

    /// The server has the request by now, so whatever fails here, it is not posted again.
    async fn follow_stream(&self, mut reply: Reply, exchange: &mut Exchange<'_>) -> Result<()> {
        let mut cursor = Cursor::default();
        let mut idle_resumptions = 0;
        loop {
            let before = cursor.last_id.clone();
            self.read_stream(&mut reply, &mut cursor, exchange).await;
            if exchange.awaited.is_empty() {
                self.keep_reading(reply);
                return Ok(());
            }
            idle_resumptions = if cursor.last_id == before { idle_resumptions + 1 } else { 0 };
            let is_modern = exchange.sent.meta(VERSION_KEY).is_some();
            if cursor.last_id.is_none() || is_modern || idle_resumptions >= MAX_IDLE_RESUMPTIONS {
                return Err(reply.tracer.failed(stream_cut()));
            }
            reply = self.resume(exchange.session, &cursor).await?;
        }
    }

    async fn resume(&self, session: &Session, cursor: &Cursor) -> Result<Reply> {
        let mut tries = 0;
        loop {
            tokio::time::sleep(cursor.retry.unwrap_or(DEFAULT_RETRY)).await;
            let problem = match self.open_stream(session, cursor).await {
                Ok(reply) if reply.is_event_stream() => return Ok(reply),
                Ok(mut reply) => {
                    let body = reply.body().await?;
                    reply.refusal(&body)
                }
                Err(problem) => problem,
            };
            tries += 1;
            if tries == MAX_IDLE_RESUMPTIONS || !may_pass(&problem) {
                return Err(problem);
            }
        }
    }

    /// Until the stream ends or the last awaited answer has come.
    async fn read_stream(
        &self,
        reply: &mut Reply,
        cursor: &mut Cursor,
        exchange: &mut Exchange<'_>,
    ) {
        while !exchange.awaited.is_empty()
            && let Some(event) = reply.next_event().await
        {
            cursor.advance(&event);
            if let Some(message) = reply.tracer.event(event) {
                self.deliver(message, exchange).await;
            }
        }
    }

    /// Clients take a list in answer to a single request over HTTP, but not over stdio.
    async fn deliver(&self, message: Vec<u8>, exchange: &mut Exchange<'_>) {
        let received = Envelope::parse(&message);
        if received.kind != Kind::Batch || exchange.sent.kind == Kind::Batch {
            return self.deliver_one(message, exchange).await;
        }
        for part in received.parts {
            self.deliver_one(part.get().into(), exchange).await;
        }
    }

    async fn deliver_one(&self, message: Vec<u8>, exchange: &mut Exchange<'_>) {
        let message = with_request_id(message, |id| exchange.awaits(id));
        let received = Envelope::parse(&message);
        let answered = received.answer_ids();
        let is_awaited = answered.iter().any(|id| exchange.awaits(id));
        exchange.awaited.retain(|id| !answered.contains(id));
        if is_awaited && exchange.sent.is("initialize") {
            exchange.session.revision = received.get("protocolVersion");
            self.share_opening(exchange.session, exchange.asker);
        }
        if is_awaited && exchange.sent.is("tools/list") && exchange.sent.meta(VERSION_KEY).is_some()
        {
            self.state().mirror.learn(&received);
        }
        if !is_awaited || exchange.asker == Asker::Client {
            self.inbox.send(Incoming::Message(message)).await.ok();
        }
    }

    /// The client may use its session as soon as it hears of it. A renewed one is shared once it is complete.
    fn share_opening(&self, session: &Session, asker: Asker) {
        if asker == Asker::Client {
            self.session.send_replace(session.clone());
        }
    }
}

fn stream_cut() -> Problem {
    Problem::new(
        Code::StreamCut,
        text!("The event stream ended before the answer came.", "事件流在应答到达之前就结束了。"),
    )
    .fix(text!(
        "Each event must end with an empty line. Check the server's log, and any proxy's time limit.",
        "每个事件必须以空行结束。请检查服务器日志以及代理的时间限制。"
    ))
}
