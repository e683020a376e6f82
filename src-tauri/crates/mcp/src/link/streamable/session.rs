//! Telling when the server has forgotten a session, and opening the next one.

use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use reqwest::header::{HeaderMap, HeaderValue};

use super::Streamable;
use super::post::{Posted, Refusal};
use crate::link::Asker;
use crate::link::http::accept;
use crate::link::loss::{PING_LIMIT, RefusalWording, SessionLoss, own_request};
use crate::link::standing::REPLAY_LIMIT;
use crate::message::METHOD_NOT_FOUND;
use crate::{Envelope, no_answer};

pub const SESSION_HEADER: &str = "mcp-session-id";
/// All requests wait for a renewal, so a server that leaves it hanging must not hold them for ever.
const RENEWAL_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Default)]
pub struct HttpSession {
    /// Counts the handshakes, since a server may give the same id again.
    pub number: u64,
    pub id: Option<String>,
    pub revision: Option<String>,
}

impl HttpSession {
    pub fn successor(&self) -> Self {
        Self { number: self.number + 1, id: None, revision: None }
    }

    pub fn headers(&self, accepted: &'static str) -> HeaderMap {
        let mut headers = accept(accepted);
        for (name, value) in [(SESSION_HEADER, &self.id), ("mcp-protocol-version", &self.revision)]
        {
            if let Some(Ok(value)) = value.as_deref().map(HeaderValue::from_str) {
                headers.insert(name, value);
            }
        }
        headers
    }
}

/// A session that a ping has shown to be lost.
pub struct ProvenLoss {
    session_number: u64,
    of_ping: RefusalWording,
}

impl Streamable {
    /// One ping serves all the calls that a lost session has turned away.
    pub(super) async fn judge_loss(
        &self,
        session: &HttpSession,
        wording: RefusalWording,
    ) -> SessionLoss {
        if session.id.is_none() || !wording.may_blame_session() {
            return SessionLoss::Unproven;
        }
        let mut last_loss = self.last_loss.lock().await;
        if let Some(proven) = &*last_loss
            && proven.session_number == session.number
        {
            return wording.judge(&proven.of_ping);
        }
        let Some(refusal) = self.refusal_of_ping(session).await else {
            return SessionLoss::Unproven;
        };
        let of_ping = refusal.wording();
        let loss = wording.judge(&of_ping);
        if loss != SessionLoss::Unproven {
            *last_loss = Some(ProvenLoss { session_number: session.number, of_ping });
        }
        loss
    }

    /// For when no request of the client's is at hand to find out.
    pub(super) async fn is_forgotten(&self, session: &HttpSession) -> bool {
        if session.id.is_none() {
            return false;
        }
        let Some(refusal) = self.refusal_of_ping(session).await else { return false };
        let lacks_ping =
            Envelope::parse(&refusal.body).get::<i64>("code") == Some(METHOD_NOT_FOUND);
        refusal.wording().may_blame_session() && !lacks_ping
    }

    async fn refusal_of_ping(&self, session: &HttpSession) -> Option<Box<Refusal>> {
        let ping = own_request("ping").to_line();
        let sent = Envelope::parse(ping.as_bytes());
        let mut session = session.clone();
        let posting = self.post(&sent, ping.as_bytes(), &mut session, Asker::Ourselves);
        let Ok(Ok(Posted::Refused(mut refusal))) = tokio::time::timeout(PING_LIMIT, posting).await
        else {
            return None;
        };
        refusal.record();
        Some(refusal)
    }

    /// Returns at once if another request has replaced `lost` already.
    pub(super) async fn renew(&self, lost: &HttpSession) -> Result<()> {
        let _renewal = self.renewal.lock().await;
        if self.session().number != lost.number {
            return Ok(());
        }
        let renewed =
            tokio::time::timeout(RENEWAL_LIMIT, self.repeat_handshake(lost.successor())).await;
        let mut session = renewed.map_err(|_| no_answer(RENEWAL_LIMIT))??;
        let replay = self.repeat_standing_requests(&mut session);
        if tokio::time::timeout(REPLAY_LIMIT, replay).await.is_err() {
            tracing::warn!(
                "a renewed session did not take its subscriptions and log level in time"
            );
        }
        self.session.send_replace(session);
        Ok(())
    }

    /// A failure is on the timeline, and is no reason to give up the session.
    async fn repeat_standing_requests(&self, session: &mut HttpSession) {
        let messages = self.state.lock().standing.to_messages();
        for message in messages {
            let sent = Envelope::parse(message.as_bytes());
            if let Ok(Posted::Refused(mut refusal)) =
                self.post(&sent, message.as_bytes(), session, Asker::Ourselves).await
            {
                refusal.record();
            }
        }
    }

    async fn repeat_handshake(&self, mut session: HttpSession) -> Result<HttpSession> {
        let handshake = self.state.lock().handshake.clone();
        for message in handshake {
            let sent = Envelope::parse(&message);
            let posted = self.post(&sent, &message, &mut session, Asker::Ourselves).await?;
            if let Posted::Refused(mut refusal) = posted {
                return Err(refusal.record());
            }
            if session.revision.is_none() {
                return Err(Problem::new(
                    Code::RpcError,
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
