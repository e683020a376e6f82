//! Streamable HTTP. It learns the session and the revision by watching messages, so the bridge can use it as it is.

mod listener;
mod post;
mod session;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use mcplumb_findings::Result;
use reqwest::Method;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::Inbox;
use super::http::Endpoint;
use super::loss::{Loss, Reason};
use super::mirror::Mirror;
use super::standing::StandingRequests;
use crate::Envelope;
use post::{Asker, Posted};
use session::Session;

const JSON_OR_EVENTS: &str = "application/json, text/event-stream";
const FAREWELL_LIMIT: Duration = Duration::from_secs(2);

pub struct Streamable {
    endpoint: Endpoint,
    inbox: Inbox,
    listens: bool,
    /// A lost session stays here until a new one is open, so after a failed try the next request tries again.
    session: watch::Sender<Session>,
    /// Held while a session is renewed, so that all who lost it share one new one.
    renewal: tokio::sync::Mutex<()>,
    /// The number of the last session that proved to be lost, and the words in which a ping was refused in it.
    last_loss: tokio::sync::Mutex<Option<(u64, Reason)>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The client's own handshake, sent again if the server forgets the session.
    handshake: Vec<Vec<u8>>,
    standing: StandingRequests,
    mirror: Mirror,
    listener: Option<AbortHandle>,
    /// The number of a session in which the server gives no GET stream.
    streamless_session: Option<u64>,
    /// The readers of POST streams that have brought their answer and are still open, oldest first.
    lingering: VecDeque<AbortHandle>,
}

impl Streamable {
    pub fn new(endpoint: Endpoint, listens: bool, inbox: Inbox) -> Arc<Self> {
        let (session, renewal, last_loss, state) = Default::default();
        Arc::new(Self { endpoint, inbox, listens, session, renewal, last_loss, state })
    }

    pub async fn send(self: &Arc<Self>, message: Vec<u8>) -> Result<()> {
        let sent = Envelope::parse(&message);
        if sent.is("initialize") {
            return self.initialize(message).await;
        }
        // An answer means nothing in another session.
        if sent.is_answer() {
            let posted = self.post(&sent, &message, &mut self.session(), Asker::Client).await?;
            return self.settle(posted).await;
        }
        let ends_handshake = sent.is("notifications/initialized");
        if ends_handshake {
            let mut state = self.state();
            state.handshake.truncate(1);
            state.handshake.push(message.clone());
        }
        self.send_in_session(&sent, &message).await?;
        self.state().standing.note(&sent);
        if ends_handshake && self.listens {
            self.start_listening();
        }
        Ok(())
    }

    pub async fn close(&self) {
        self.stop_listening();
        let session = self.session.send_replace(Session::default());
        if session.id.is_some() {
            let farewell = self.endpoint.send(
                Method::DELETE,
                &self.endpoint.url,
                session.headers(JSON_OR_EVENTS),
                &[],
            );
            tokio::time::timeout(FAREWELL_LIMIT, farewell).await.ok();
        }
    }

    async fn initialize(self: &Arc<Self>, message: Vec<u8>) -> Result<()> {
        self.stop_listening();
        self.state().handshake = vec![message.clone()];
        self.state().standing = StandingRequests::default();
        let sent = Envelope::parse(&message);
        let posted =
            self.post(&sent, &message, &mut self.session().successor(), Asker::Client).await?;
        self.settle(posted).await
    }

    /// A message is sent again only if the server turned it away unread, so no tool is run twice.
    async fn send_in_session(self: &Arc<Self>, sent: &Envelope<'_>, message: &[u8]) -> Result<()> {
        let mut session = self.session();
        let mut posted = self.post(sent, message, &mut session, Asker::Client).await?;
        if let Posted::Refused(refusal) = &mut posted {
            match self.judge_loss(&session, refusal.reason()).await {
                Loss::Unproven => {}
                // For the next call's sake. This one keeps its own error.
                Loss::PerhapsAfterReading => self.renew(&session).await.unwrap_or_default(),
                Loss::BeforeReading => {
                    refusal.record();
                    self.renew(&session).await?;
                    posted = self.post(sent, message, &mut self.session(), Asker::Client).await?;
                }
            }
        }
        self.settle(posted).await
    }

    fn session(&self) -> Session {
        self.session.borrow().clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("not poisoned")
    }
}
