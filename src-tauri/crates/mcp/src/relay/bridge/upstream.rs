//! The bridge's side towards the server: which transport it is, and what may be tried again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mcplumb_findings::{Problem, Result};
use tokio::sync::OnceCell;

use super::legacy::LegacySse;
use crate::link::{self, Inbox, Link, Listening};
use crate::{Content, Direction, Envelope, Frame, Observer, Remote, Wire};

/// Clients ride out a short failure while they connect over HTTP, but give up on a local server at
/// once.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// These change nothing on the server, so it does no harm if one arrives twice.
const REPEATABLE: [&str; 7] = [
    "initialize",
    "notifications/initialized",
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
];

pub struct Upstream {
    remote: Remote,
    observer: Observer,
    inbox: Inbox,
    uses_legacy: AtomicBool,
    streamable: OnceCell<Link>,
    legacy: Arc<LegacySse>,
}

impl Upstream {
    pub fn new(remote: Remote, observer: Observer, inbox: Inbox) -> Self {
        Self {
            uses_legacy: AtomicBool::new(remote.wires.first() == Some(&Wire::Sse)),
            streamable: OnceCell::new(),
            legacy: LegacySse::new(remote.clone(), observer.clone(), inbox.clone()),
            remote,
            observer,
            inbox,
        }
    }

    pub fn is_streamable(&self) -> bool {
        !self.uses_legacy.load(Ordering::Relaxed)
    }

    /// Lasts until the answer is in the inbox, or is promised for the GET stream.
    pub async fn send(&self, message: Vec<u8>) -> Result<()> {
        let method = Envelope::parse(&message).method.unwrap_or_default();
        if REPEATABLE.contains(&method.as_str()) {
            for pause in RETRY_PAUSES {
                match self.send_once(&method, message.clone()).await {
                    Err(problem) if link::is_transient(&problem) => tokio::time::sleep(pause).await,
                    outcome => return outcome,
                }
            }
        }
        self.send_once(&method, message).await
    }

    pub async fn close(&self) {
        self.legacy.close();
        if let Some(link) = self.streamable.get() {
            link.close().await;
        }
    }

    async fn send_once(&self, method: &str, message: Vec<u8>) -> Result<()> {
        if !self.is_streamable() {
            return self.legacy.send(message).await;
        }
        let link = match self.streamable.get_or_try_init(|| self.connect()).await {
            Ok(link) => link,
            Err(problem) => {
                (self.observer)(Frame::new(Direction::ToServer, Content::Message, message));
                return Err(problem);
            }
        };
        if method != "initialize" || !self.remote.wires.contains(&Wire::Sse) {
            return link.send(message).await;
        }
        match link.send(message.clone()).await {
            Err(problem) if link::suggests_sse(&problem) => self.fall_back(message, problem).await,
            outcome => outcome,
        }
    }

    async fn connect(&self) -> Result<Link> {
        let inbox = self.inbox.clone();
        Link::connect(&self.remote, Wire::Http, Listening::On, &self.observer, inbox).await
    }

    /// Tries `initialize` over legacy SSE. If that fails too, the first `refusal` stands.
    async fn fall_back(&self, initialize: Vec<u8>, refusal: Problem) -> Result<()> {
        // Set first, because the client may go on as soon as the answer is in the inbox.
        self.uses_legacy.store(true, Ordering::Relaxed);
        if let Err(problem) = self.legacy.send(initialize).await {
            tracing::debug!(code = %problem.code, "the server does not speak legacy SSE either");
            self.uses_legacy.store(false, Ordering::Relaxed);
            return Err(refusal);
        }
        Ok(())
    }
}
