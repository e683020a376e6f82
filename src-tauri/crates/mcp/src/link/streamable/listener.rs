//! What a server says unasked: on the GET stream, which is kept open for as long as the link is, and after an answer.

use std::sync::Arc;
use std::time::Instant;

use super::Streamable;
use super::post::Cursor;
use super::session::Session;
use crate::Envelope;
use crate::link::http::Reply;
use crate::link::loss::answers_own_request;
use crate::link::{Backoff, Incoming};

/// Some servers never end a POST's stream, and each one holds a connection.
const MAX_LINGERING_STREAMS: usize = 32;

/// What came of one try to listen.
enum Hearing {
    /// The stream was open, and brought messages.
    Messages,
    /// It ended with none, or the failure may pass.
    Nothing,
    /// The server turned the request down.
    Refused,
    NoSuchStream,
}

impl Streamable {
    /// Does nothing if it listens already.
    pub(super) fn start_listening(self: &Arc<Self>) {
        let mut state = self.state();
        if state.listener.is_none() {
            state.listener =
                Some(tokio::spawn(self.clone().listen_to_each_session()).abort_handle());
        }
    }

    pub(super) fn stop_listening(&self) {
        let mut state = self.state();
        if let Some(listener) = state.listener.take() {
            listener.abort();
        }
        for reader in state.lingering.drain(..) {
            reader.abort();
        }
    }

    /// Passes on what follows the answer in a POST's stream, without holding up the request.
    pub(super) fn keep_reading(&self, mut reply: Reply) {
        if !self.listens {
            return;
        }
        reply.tracer.flush();
        let inbox = self.inbox.clone();
        let reader = tokio::spawn(async move {
            while let Some(event) = reply.next_event().await {
                if let Some(message) = reply.tracer.event(event) {
                    inbox.send(Incoming::Message(message)).await.ok();
                }
            }
        });
        let lingering = &mut self.state().lingering;
        lingering.retain(|reader| !reader.is_finished());
        lingering.push_back(reader.abort_handle());
        if lingering.len() > MAX_LINGERING_STREAMS
            && let Some(oldest) = lingering.pop_front()
        {
            oldest.abort();
        }
    }

    async fn listen_to_each_session(self: Arc<Self>) {
        let mut sessions = self.session.subscribe();
        let mut backoff = Backoff::new();
        loop {
            let session = sessions.borrow_and_update().clone();
            tokio::select! {
                () = self.listen(&session, &mut backoff) => {
                    self.state().streamless_session = Some(session.number);
                    sessions.changed().await.ok()
                }
                changed = sessions.changed() => changed.ok(),
            };
        }
    }

    /// Returns when this session has no stream to give.
    async fn listen(&self, session: &Session, backoff: &mut Backoff) {
        let mut cursor = Cursor::default();
        let mut is_first_try = true;
        loop {
            let started = Instant::now();
            match self.hear(session, &mut cursor).await {
                Hearing::Messages => *backoff = Backoff::new(),
                Hearing::Nothing => backoff.stream_lasted(started.elapsed()),
                Hearing::NoSuchStream => return,
                Hearing::Refused if is_first_try => return,
                // The client may be waiting for news, and make no request that would renew the session.
                Hearing::Refused if self.is_forgotten(session).await => {
                    if self.renew(session).await.is_ok() {
                        return;
                    }
                }
                // It may be only the event that the server has forgotten.
                Hearing::Refused if cursor.last_id.is_some() => cursor.last_id = None,
                Hearing::Refused => return,
            }
            is_first_try = false;
            tokio::time::sleep(backoff.next_pause().max(cursor.retry.unwrap_or_default())).await;
        }
    }

    async fn hear(&self, session: &Session, cursor: &mut Cursor) -> Hearing {
        let Ok(reply) = self.open_stream(session, cursor).await else { return Hearing::Nothing };
        if reply.is_event_stream() {
            return self.pass_events_on(reply, cursor).await;
        }
        match reply.response.status().as_u16() {
            // With 409 the server has not yet noticed that our last stream is gone.
            408 | 409 | 429 | 500 | 502.. => Hearing::Nothing,
            400 | 401 | 403 | 404 => Hearing::Refused,
            _ => Hearing::NoSuchStream,
        }
    }

    async fn pass_events_on(&self, mut reply: Reply, cursor: &mut Cursor) -> Hearing {
        reply.tracer.flush();
        let mut hearing = Hearing::Nothing;
        while let Some(event) = reply.next_event().await {
            cursor.advance(&event);
            // Some servers greet a GET as legacy SSE does, and hang up.
            if event.name.as_deref() == Some("endpoint") {
                hearing = Hearing::NoSuchStream;
            }
            if let Some(message) = reply.tracer.event(event) {
                if !answers_own_request(&Envelope::parse(&message)) {
                    self.inbox.send(Incoming::Message(message)).await.ok();
                }
                hearing = Hearing::Messages;
            }
        }
        hearing
    }
}
