//! What a server says unasked: on the GET stream, which is kept open for as long as the link is,
//! and after an answer.

use std::sync::Arc;
use std::time::Instant;

use super::Streamable;
use super::post::EventCursor;
use super::session::HttpSession;
use crate::Envelope;
use crate::link::http::TracedResponse;
use crate::link::loss::answers_own_request;
use crate::link::{Backoff, Listening};

/// Some servers never end a POST's stream, and each one holds a connection.
const MAX_LINGERING_STREAMS: usize = 32;

/// What came of one try to open the GET stream.
enum ListenOutcome {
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
        let mut state = self.state.lock();
        if state.listener.is_none() {
            state.listener =
                Some(tokio::spawn(self.clone().listen_to_each_session()).abort_handle());
        }
    }

    pub(super) fn stop_listening(&self) {
        let mut state = self.state.lock();
        if let Some(listener) = state.listener.take() {
            listener.abort();
        }
        for reader in state.lingering.drain(..) {
            reader.abort();
        }
    }

    /// Passes on what follows the answer in a POST's stream, without holding up the request.
    pub(super) fn keep_reading(&self, mut response: TracedResponse) {
        if self.listening == Listening::Off {
            return;
        }
        response.tracer.flush();
        let inbox = self.inbox.clone();
        let reader = tokio::spawn(async move {
            while let Some(message) = response.next_message().await {
                inbox.deliver(message).await;
            }
        });
        let lingering = &mut self.state.lock().lingering;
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
            let changed = tokio::select! {
                () = self.listen(&session, &mut backoff) => {
                    self.state.lock().streamless_session = Some(session.number);
                    sessions.changed().await
                }
                changed = sessions.changed() => changed,
            };
            if changed.is_err() {
                return;
            }
        }
    }

    /// Returns when this session has no stream to give.
    async fn listen(&self, session: &HttpSession, backoff: &mut Backoff) {
        let mut cursor = EventCursor::default();
        let mut is_first_try = true;
        loop {
            let started = Instant::now();
            match self.listen_once(session, &mut cursor).await {
                ListenOutcome::Messages => *backoff = Backoff::new(),
                ListenOutcome::Nothing => backoff.stream_lasted(started.elapsed()),
                ListenOutcome::NoSuchStream => return,
                ListenOutcome::Refused if is_first_try => return,
                // The client may be waiting for news, and make no request that would renew the
                // session.
                ListenOutcome::Refused if self.is_forgotten(session).await => {
                    if self.renew(session).await.is_ok() {
                        return;
                    }
                }
                // It may be only the event that the server has forgotten.
                ListenOutcome::Refused if cursor.last_id.is_some() => cursor.last_id = None,
                ListenOutcome::Refused => return,
            }
            is_first_try = false;
            tokio::time::sleep(backoff.next_pause().max(cursor.retry.unwrap_or_default())).await;
        }
    }

    async fn listen_once(&self, session: &HttpSession, cursor: &mut EventCursor) -> ListenOutcome {
        // A failure is on the timeline.
        let Ok(response) = self.open_stream(session, cursor).await else {
            return ListenOutcome::Nothing;
        };
        if response.is_event_stream() {
            return self.pass_events_on(response, cursor).await;
        }
        match response.status().as_u16() {
            // With 409 the server has not yet noticed that our last stream is gone.
            408 | 409 | 429 | 500 | 502.. => ListenOutcome::Nothing,
            400 | 401 | 403 | 404 => ListenOutcome::Refused,
            _ => ListenOutcome::NoSuchStream,
        }
    }

    async fn pass_events_on(
        &self,
        mut response: TracedResponse,
        cursor: &mut EventCursor,
    ) -> ListenOutcome {
        response.tracer.flush();
        let mut outcome = ListenOutcome::Nothing;
        while let Some(event) = response.next_event().await {
            cursor.advance(&event);
            // Some servers answer a GET as legacy SSE does, and then close it.
            if event.name.as_deref() == Some("endpoint") {
                outcome = ListenOutcome::NoSuchStream;
            }
            if let Some(message) = response.tracer.event(event) {
                if !answers_own_request(&Envelope::parse(&message)) {
                    self.inbox.deliver(message).await;
                }
                outcome = ListenOutcome::Messages;
            }
        }
        outcome
    }
}
