//! Judging whether a refused message was turned away unread, because its session is gone.
//!
//! A tool that ran and failed may answer 404, or speak of some session too. So a refusal proves
//! nothing by itself: a ping in the same session has to be refused in the same words.

use std::time::Duration;

use crate::message::new_message;
use crate::{Envelope, RawObject};

pub const PING_LIMIT: Duration = Duration::from_secs(10);
const OWN_ID_PREFIX: &str = "mcplumb-";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SessionLoss {
    /// The session is alive, or nothing shows that it is not.
    Unproven,
    /// The message was not read, and can be sent again.
    BeforeReading,
    /// The session is gone, but the message may have been carried out first.
    PerhapsAfterReading,
}

/// What a refusal says, without the parts that change from one request to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct RefusalWording {
    status: u16,
    words: String,
}

impl RefusalWording {
    pub fn new(status: u16, body: &[u8]) -> Self {
        let text = match Envelope::parse(body).member("error") {
            Some(error) => error.get().to_lowercase(),
            None => String::from_utf8_lossy(body).to_lowercase(),
        };
        let mut words = Vec::new();
        for word in text.split(|letter: char| !letter.is_alphanumeric() && letter != '-') {
            // Times and trace ids have digits.
            if !word.is_empty() && !word.contains(|letter: char| letter.is_ascii_digit()) {
                words.push(word);
            }
        }
        Self { status, words: words.join(" ") }
    }

    /// The protocol prescribes 404 for an unknown session, but many servers send 400.
    pub fn may_blame_session(&self) -> bool {
        self.status == 404 || (self.status == 400 && self.names_session())
    }

    pub fn judge(&self, of_ping: &Self) -> SessionLoss {
        if self == of_ping {
            SessionLoss::BeforeReading
        } else if of_ping.may_blame_session() && of_ping.names_session() {
            SessionLoss::PerhapsAfterReading
        } else {
            SessionLoss::Unproven
        }
    }

    fn names_session(&self) -> bool {
        self.words.contains("session") || self.words.contains("not initialized")
    }
}

/// A request that the client knows nothing of.
pub fn own_request(method: &str) -> RawObject {
    let id = format!("{OWN_ID_PREFIX}{}", uuid::Uuid::new_v4());
    new_message().with("id", &id).with("method", method)
}

pub fn answers_own_request(message: &Envelope) -> bool {
    let id = message.id.as_deref().unwrap_or_default();
    message.is_answer() && id.trim_start_matches('"').starts_with(OWN_ID_PREFIX)
}
