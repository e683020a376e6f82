//! Telling when the server has forgotten a session, and opening the next one.

use std::time::Duration;

use mcplumb_findings::{Problem, Result, text};
use reqwest::header::{HeaderMap, HeaderValue};

use super::Streamable;
use super::post::{Asker, Posted, Refusal};
use crate::link::http::accept;
use crate::{Envelope, RawObject, no_answer};

pub const SESSION_HEADER: &str = "mcp-session-id";
/// All requests wait for a renewal, so a server that leaves it hanging must not hold them for ever.
const RENEWAL_LIMIT: Duration = Duration::from_secs(30);
const PING_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
pub struct Session {
    /// Counts the handshakes, since a server may give the same id again.
    pub number: u64,
    pub id: Option<String>,
    pub revision: Option<String>,
}

impl Session {
    pub fn successor(&self) -> Self {
        Self { number: self.number + 1, id: None, revision: None }
    }

    pub fn headers(&self, accepted: &'static str) -> HeaderMap {
        let mut headers = accept(accepted);
        for (name, value) in [(SESSION_HEADER, &self.id), ("mcp-protocol-version", &self.revision)] {
            if let Some(Ok(value)) = value.as_deref().map(HeaderValue::from_str) {
                headers.insert(name, value);
            }
        }
        headers
    }
}

impl Refusal {
    /// The protocol prescribes 404 for an unknown session, but many servers send 400.
    fn may_blame_session(&self) -> bool {
        self.status() == 404 || (self.status() == 400 && (self.says("session") || self.says("not initialized")))
    }

    fn says(&self, words: &str) -> bool {
        String::from_utf8_lossy(&self.body).to_lowercase().contains(words)
    }

    /// The part that does not depend on the request.
    fn reason(&self) -> (u16, &[u8]) {
        match Envelope::parse(&self.body).member("error") {
            Some(error) => (self.status(), error.get().as_bytes()),
            None => (self.status(), &self.body),
        }
    }
}

impl Streamable {
    /// Whether the message was turned away unread because the session is gone.
    pub(super) async fn is_lost(&self, session: &Session, refusal: &Refusal) -> bool {
        if session.id.is_none() || !refusal.may_blame_session() {
            return false;
        }
        if !refusal.is_answer && (refusal.status() == 404 || refusal.says("no valid session")) {
            return true;
        }
        // A tool that ran and failed may speak of some session too. Then a ping fares differently.
        match self.refusal_of_ping(session).await {
            Some(of_ping) => of_ping.reason() == refusal.reason(),
            None => false,
        }
    }

    /// For when no request of the client's is at hand to find out.
    pub(super) async fn is_forgotten(&self, session: &Session) -> bool {
        if session.id.is_none() {
            return false;
        }
        let Some(refusal) = self.refusal_of_ping(session).await else { return false };
        let lacks_ping = Envelope::parse(&refusal.body).get::<i64>("code") == Some(-32601);
        refusal.may_blame_session() && !lacks_ping
    }

    async fn refusal_of_ping(&self, session: &Session) -> Option<Box<Refusal>> {
        let id = format!("mcplumb-{}", uuid::Uuid::new_v4());
        let ping = RawObject::default().with("jsonrpc", "2.0").with("id", &id).with("method", "ping").to_line();
        let (sent, mut session) = (Envelope::parse(ping.as_bytes()), session.clone());
        let posting = self.post(&sent, ping.as_bytes(), &mut session, Asker::Ourselves);
        let Ok(Ok(Posted::Refused(mut refusal))) = tokio::time::timeout(PING_LIMIT, posting).await else { return None };
        refusal.record();
        Some(refusal)
    }

    /// Returns at once if another request has replaced `lost` already.
    pub(super) async fn renew(&self, lost: &Session) -> Result<()> {
        let _turn = self.renewal.lock().await;
        if self.session().number != lost.number {
            return Ok(());
        }
        let renewed = tokio::time::timeout(RENEWAL_LIMIT, self.repeat_handshake(lost.successor())).await;
        self.session.send_replace(renewed.map_err(|_| no_answer(RENEWAL_LIMIT))??);
        Ok(())
    }

    async fn repeat_handshake(&self, mut session: Session) -> Result<Session> {
        let handshake = self.state().handshake.clone();
        for message in handshake {
            let posted = self.post(&Envelope::parse(&message), &message, &mut session, Asker::Ourselves).await?;
            if let Posted::Refused(mut refusal) = posted {
                return Err(refusal.record());
            }
            if session.revision.is_none() {
                return Err(Problem::new(
                    "rpc-error",
                    text!(
                        "The server forgot the session, and refused a new one.",
                        "服务器丢失了会话，并拒绝建立新会话。"
                    ),
                ));
            }
        }
        Ok(session)
    }
}
