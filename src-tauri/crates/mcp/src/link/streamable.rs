//! Streamable HTTP. It learns the session and the revision by watching messages, so the bridge can
//! use it as it is.

mod listener;
mod post;
mod session;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use mcplumb_findings::Result;
use parking_lot::Mutex;
use reqwest::Method;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::http::HttpClient;
use super::loss::SessionLoss;
use super::mirror::MirroredHeaders;
use super::standing::StandingRequests;
use super::{Asker, Inbox, Listening};
use crate::Envelope;
use post::Posted;
use session::{HttpSession, ProvenLoss};

const JSON_OR_EVENTS: &str = "application/json, text/event-stream";
const DELETE_LIMIT: Duration = Duration::from_secs(2);

pub struct Streamable {
    client: HttpClient,
    inbox: Inbox,
    listening: Listening,
    /// A lost session stays here until a new one is open, so after a failed try the next request
    /// tries again.
    session: watch::Sender<HttpSession>,
    /// Held while a session is renewed, so that all who lost it share one new one.
    renewal: tokio::sync::Mutex<()>,
    /// Held while a ping finds out whether a session is lost.
    last_loss: tokio::sync::Mutex<Option<ProvenLoss>>,
    state: Mutex<StreamableState>,
}

#[derive(Default)]
struct StreamableState {
    /// The client's own handshake, sent again if the server forgets the session.
    handshake: Vec<Vec<u8>>,
    standing: StandingRequests,
    mirror: MirroredHeaders,
    listener: Option<AbortHandle>,
    /// The number of a session in which the server gives no GET stream.
    streamless_session: Option<u64>,
    /// The readers of POST streams that have brought their answer and are still open, oldest first.
    lingering: VecDeque<AbortHandle>,
}

impl Streamable {
    pub fn new(client: HttpClient, listening: Listening, inbox: Inbox) -> Arc<Self> {
        Arc::new(Self {
            client,
            inbox,
            listening,
            session: watch::Sender::default(),
            renewal: tokio::sync::Mutex::default(),
            last_loss: tokio::sync::Mutex::default(),
            state: Mutex::default(),
        })
    }

    pub async fn send(self: &Arc<Self>, message: Vec<u8>) -> Result<()> {
        let sent = Envelope::parse(&message);
        if sent.is("initialize") {
            return self.initialize(message).await;
        }
        // An answer means nothing in another session.
        if sent.is_answer() {
            let posted = self.post(&sent, &message, &mut self.session(), Asker::Client).await?;
            return self.finish_post(posted).await;
        }
        let ends_handshake = sent.is("notifications/initialized");
        if ends_handshake {
            let mut state = self.state.lock();
            state.handshake.truncate(1);
            state.handshake.push(message.clone());
        }
        self.send_in_session(&sent, &message).await?;
        self.state.lock().standing.note(&sent);
        if ends_handshake && self.listening == Listening::On {
            self.start_listening();
        }
        Ok(())
    }

    pub async fn close(&self) {
        self.stop_listening();
        let session = self.session.send_replace(HttpSession::default());
        if session.id.is_none() {
            return;
        }
        let headers = session.headers(JSON_OR_EVENTS);
        let delete = self.client.send(Method::DELETE, &self.client.url, headers, &[]);
        if !matches!(tokio::time::timeout(DELETE_LIMIT, delete).await, Ok(Ok(_))) {
            tracing::debug!("the server did not answer the request to end its session");
        }
    }

    async fn initialize(self: &Arc<Self>, message: Vec<u8>) -> Result<()> {
        self.stop_listening();
        self.state.lock().handshake = vec![message.clone()];
        self.state.lock().standing = StandingRequests::default();
        let sent = Envelope::parse(&message);
        let posted =
            self.post(&sent, &message, &mut self.session().successor(), Asker::Client).await?;
        self.finish_post(posted).await
    }

    /// A message is sent again only if the server turned it away unread, so no tool is run twice.
    async fn send_in_session(self: &Arc<Self>, sent: &Envelope<'_>, message: &[u8]) -> Result<()> {
        let mut session = self.session();
        let mut posted = self.post(sent, message, &mut session, Asker::Client).await?;
        if let Posted::Refused(refusal) = &mut posted {
            match self.judge_loss(&session, refusal.wording()).await {
                SessionLoss::Unproven => {}
                // For the next call's sake. This one keeps its own error.
                SessionLoss::PerhapsAfterReading => {
                    if let Err(problem) = self.renew(&session).await {
                        tracing::debug!(code = %problem.code, "cannot renew a lost session");
                    }
                }
                SessionLoss::BeforeReading => {
                    refusal.record();
                    self.renew(&session).await?;
                    posted = self.post(sent, message, &mut self.session(), Asker::Client).await?;
                }
            }
        }
        self.finish_post(posted).await
    }

    fn session(&self) -> HttpSession {
        self.session.borrow().clone()
    }
}
