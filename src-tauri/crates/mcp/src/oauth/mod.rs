//! OAuth for one server, through rmcp's manager, with every step on the timeline.

mod callback;
mod observed;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use mcplumb_findings::{Code, Problem, Result, text};
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, CredentialStore,
    InMemoryCredentialStore, OAuthClientConfig, StoredCredentials, WWWAuthenticateParams,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Authorizer, Direction, Note, Observer, now_micros};
use callback::Callback;

/// A token this close to its end is renewed first.
const RENEW_SECONDS: u64 = 30;

/// Shows the user a page.
pub type Browser = Arc<dyn Fn(&str) + Send + Sync>;

/// Keeps one server's login, shared among processes.
pub trait LoginStore: Send + Sync {
    fn load(&self) -> Option<String>;
    fn save(&self, login: &str) -> Result<()>;
    /// Blocks until no other process is renewing. A refresh token works only once.
    fn lock(&self) -> Result<std::fs::File>;
}

/// Who we say we are. With nothing here, we register with the authorization server.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Identity {
    /// A registered id, or the https address of a client metadata document.
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// For a registered client whose redirect address is fixed.
    pub callback_port: Option<u16>,
}

pub struct OAuth {
    pub url: String,
    pub store: Arc<dyn LoginStore>,
    pub observer: Observer,
    /// Without one, a stored login is used and renewed, but nobody is asked to sign in.
    pub browser: Option<Browser>,
    pub identity: Identity,
}

#[derive(Serialize, Deserialize)]
struct Login {
    credentials: StoredCredentials,
    client_secret: Option<String>,
    /// The refusal that led to the authorization server.
    challenge: String,
}

impl Login {
    fn field(&self, name: &str) -> serde_json::Value {
        serde_json::json!(self.credentials.token_response)[name].take()
    }

    fn token(&self) -> Option<String> {
        self.field("access_token").as_str().map(str::to_owned)
    }

    fn is_expiring(&self) -> bool {
        let lifetime = self.field("expires_in").as_u64().zip(self.credentials.token_received_at);
        lifetime.is_some_and(|(lifetime, received)| {
            now_micros() as u64 / 1_000_000 + RENEW_SECONDS.min(lifetime / 2) >= received + lifetime
        })
    }
}

impl Authorizer for OAuth {
    fn token(&self) -> BoxFuture<'_, Option<String>> {
        Box::pin(async {
            let login = self.load()?;
            if login.is_expiring() && self.renew(login.token().as_deref(), None).await {
                self.load()?.token()
            } else {
                login.token()
            }
        })
    }

    fn refused<'a>(
        &'a self,
        token: Option<&'a str>,
        status: u16,
        challenge: &'a str,
    ) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            let asked =
                WWWAuthenticateParams::parse(challenge, &mcplumb_web::parse_url(&self.url)?);
            if status == 401 && self.renew(token, Some(challenge)).await {
                return Ok(true);
            }
            let Some(browser) =
                self.browser.as_ref().filter(|_| status == 401 || asked.is_insufficient_scope())
            else {
                return Ok(false);
            };
            // A step-up asks for more without giving up what was granted.
            let mut scopes = Vec::new();
            if status == 403 {
                scopes =
                    self.load().map(|login| login.credentials.granted_scopes).unwrap_or_default();
                scopes.extend(
                    asked.scope.iter().flat_map(|scope| scope.split(' ')).map(str::to_owned),
                );
                scopes.sort();
                scopes.dedup();
            }
            self.sign_in(browser, challenge, scopes).await.map(|()| true)
        })
    }
}

impl OAuth {
    fn load(&self) -> Option<Login> {
        serde_json::from_str(&self.store.load()?).ok()
    }

    async fn save(
        &self,
        memory: &InMemoryCredentialStore,
        client_secret: Option<String>,
        challenge: &str,
    ) -> Result<()> {
        let credentials = memory
            .load()
            .await
            .and_then(|stored| stored.ok_or(AuthError::AuthorizationRequired))
            .map_err(explain)?;
        self.store.save(
            &serde_json::json!(Login {
                credentials,
                client_secret,
                challenge: challenge.to_owned()
            })
            .to_string(),
        )
    }

    async fn manager(
        &self,
        challenge: &str,
        memory: &InMemoryCredentialStore,
    ) -> std::result::Result<(AuthorizationManager, bool), AuthError> {
        let http = observed::Observed { observer: self.observer.clone() };
        let mut manager =
            AuthorizationManager::new_with_oauth_http_client(&self.url, Arc::new(http)).await?;
        manager.set_credential_store(memory.clone());
        let metadata = manager
            .resolve_metadata_from_challenge(
                Some(challenge).filter(|challenge| !challenge.is_empty()),
            )
            .await?
            .metadata;
        let takes_documents =
            metadata.additional_fields.get("client_id_metadata_document_supported")
                == Some(&true.into());
        manager.set_metadata(metadata);
        Ok((manager, takes_documents))
    }

    /// True if there is now a token other than `stale`, from this process or another.
    async fn renew(&self, stale: Option<&str>, challenge: Option<&str>) -> bool {
        let store = self.store.clone();
        let Some(Ok(Ok(_lock))) = (if self.load().is_some() {
            Some(tokio::task::spawn_blocking(move || store.lock()).await)
        } else {
            None
        }) else {
            return false;
        };
        let Some(login) = self.load() else { return false };
        if login.token().as_deref() != stale {
            return true;
        }
        let challenge = challenge.unwrap_or(&login.challenge);
        let memory = InMemoryCredentialStore::new();
        let refresh = async {
            memory.save(login.credentials.clone()).await?;
            let (mut manager, _) = self.manager(challenge, &memory).await?;
            // False if the server now names another issuer, which must not see this token.
            if !manager.initialize_from_store().await? {
                return Err(AuthError::AuthorizationRequired);
            }
            if let Some(secret) = &login.client_secret {
                manager.configure_client(
                    OAuthClientConfig::new(&login.credentials.client_id, &self.url)
                        .with_client_secret(secret),
                )?;
            }
            manager.refresh_token().await
        };
        login.field("refresh_token").is_string()
            && refresh.await.is_ok()
            && self.save(&memory, login.client_secret.clone(), challenge).await.is_ok()
    }

    async fn sign_in(&self, browser: &Browser, challenge: &str, scopes: Vec<String>) -> Result<()> {
        let callback = Callback::listen(self.identity.callback_port.unwrap_or(0)).await?;
        let memory = InMemoryCredentialStore::new();
        let (mut manager, takes_documents) =
            self.manager(challenge, &memory).await.map_err(explain)?;
        let scopes =
            if scopes.is_empty() { manager.select_initial_scopes(&[]).await } else { scopes };
        let (client_id, client_secret) = match self
            .identity
            .client_id
            .clone()
            .filter(|id| takes_documents || !id.starts_with("https://"))
        {
            Some(client_id) => (client_id, self.identity.client_secret.clone()),
            None => {
                let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
                let registered = manager
                    .register_client("mcplumb", &callback.url, &scopes)
                    .await
                    .map_err(explain)?;
                (registered.client_id, registered.client_secret)
            }
        };
        let mut request = AuthorizationRequest::new(&callback.url)
            .with_scopes(scopes)
            .with_preregistered_client(client_id);
        if let Some(secret) = &client_secret {
            request = request.with_client_secret(secret);
        }
        let session = AuthorizationSession::new(manager, request)
            .await
            .map_err(|(_, error)| explain(error))?;
        // The address comes from the server's side, and only a web page may be opened.
        let page = mcplumb_web::parse_url(session.get_authorization_url())?;
        let shown = observed::masked(page.as_str());
        (self.observer)(Note::SignInPageOpened.frame(Direction::ToServer, &shown));
        browser(page.as_str());
        let state = page
            .query_pairs()
            .find(|(name, _)| name == "state")
            .map(|(_, state)| state.into_owned());
        let returned = callback.wait(state.unwrap_or_default()).await?;
        let shown = observed::masked(&returned);
        (self.observer)(Note::BrowserReturned.frame(Direction::ToClient, &shown));
        session.handle_callback_url(&returned).await.map_err(explain)?;
        self.save(&memory, client_secret, challenge).await
    }
}

fn explain(error: AuthError) -> Problem {
    let fix = match error {
        AuthError::RegistrationFailed(_) => {
            text!(
                "Register a client with the provider, and give its id.",
                "请在提供方处注册一个客户端，并填写其 id。"
            )
        }
        _ => text!(
            "Traffic shows each step and the one that failed.",
            "流量页会显示每一步以及失败的那一步。"
        ),
    };
    Problem::new(Code::SignIn, text!("Signing in failed.", "登录失败。"))
        .fix(fix)
        .evidence(&error.to_string())
}
