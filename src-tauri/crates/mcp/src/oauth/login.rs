//! What is kept of a sign-in.

use mcplumb_findings::Result;
use rmcp::transport::auth::StoredCredentials;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::now_micros;

/// A token this close to its end is renewed first.
const RENEW_SECONDS: u64 = 30;

/// Keeps one server's login, shared among processes.
pub trait LoginStore: Send + Sync {
    fn load(&self) -> Option<String>;
    fn save(&self, login: &str) -> Result<()>;
    /// Blocks until no other process is renewing. A refresh token works only once.
    fn lock(&self) -> Result<std::fs::File>;
}

#[derive(Serialize, Deserialize)]
pub struct Login {
    pub credentials: StoredCredentials,
    pub client_secret: Option<String>,
    /// The refusal that led to the authorization server.
    pub challenge: String,
}

impl Login {
    pub fn load(store: &dyn LoginStore) -> Option<Self> {
        // The error is not logged: it may quote a token.
        let Ok(login) = serde_json::from_str(&store.load()?) else {
            tracing::warn!("a stored login cannot be read, and is not used");
            return None;
        };
        Some(login)
    }

    pub fn save(&self, store: &dyn LoginStore) -> Result<()> {
        store.save(&json!(self).to_string())
    }

    pub fn token(&self) -> Option<String> {
        self.token_field("access_token").as_str().map(str::to_owned)
    }

    pub fn has_refresh_token(&self) -> bool {
        self.token_field("refresh_token").is_string()
    }

    pub fn is_expiring(&self) -> bool {
        let Some(lifetime) = self.token_field("expires_in").as_u64() else { return false };
        let Some(received) = self.credentials.token_received_at else { return false };
        let now = now_micros() as u64 / 1_000_000;
        now + RENEW_SECONDS.min(lifetime / 2) >= received + lifetime
    }

    /// Read as JSON, because its accessors belong to a crate that rmcp does not export.
    fn token_field(&self, name: &str) -> Value {
        json!(self.credentials.token_response)[name].take()
    }
}
