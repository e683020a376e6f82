//! OAuth for one server, through rmcp's manager, with every step on the timeline.

mod callback;
mod login;
pub mod metadata;
pub(crate) mod observed;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use mcplumb_findings::{Code, Problem, Result, text};
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, CredentialStore,
    InMemoryCredentialStore, OAuthClientConfig, WWWAuthenticateParams,
};
use serde::Deserialize;
use ts_rs::TS;

use crate::{Authorizer, Direction, Note, Observer};
use callback::Callback;
use login::Login;
pub use login::LoginStore;

/// Shows the user a page.
pub type Browser = Arc<dyn Fn(&str) + Send + Sync>;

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

/// A manager that knows the authorization server.
struct Discovered {
    manager: AuthorizationManager,
    /// Whether a client's id may be the address of its metadata document.
    takes_client_documents: bool,
}

struct OAuthClient {
    id: String,
    secret: Option<String>,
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
        Box::pin(self.get_new_token(token, status, challenge))
    }
}

impl OAuth {
    /// False if there is no way to get one.
    async fn get_new_token(
        &self,
        refused: Option<&str>,
        status: u16,
        challenge: &str,
    ) -> Result<bool> {
        let asked = WWWAuthenticateParams::parse(challenge, &mcplumb_web::parse_url(&self.url)?);
        if status == 401 && self.renew(refused, Some(challenge)).await {
            return Ok(true);
        }
        let Some(browser) = &self.browser else { return Ok(false) };
        let scopes = if status == 401 {
            Vec::new()
        } else if asked.is_insufficient_scope() {
            self.granted_scopes_and(asked.scope.as_deref())
        } else {
            return Ok(false);
        };
        self.sign_in(browser, challenge, scopes).await?;
        Ok(true)
    }

    /// A step-up asks for more without giving up what was granted.
    fn granted_scopes_and(&self, more: Option<&str>) -> Vec<String> {
        let mut scopes = match self.load() {
            Some(login) => login.credentials.granted_scopes,
            None => Vec::new(),
        };
        if let Some(more) = more {
            scopes.extend(more.split(' ').map(str::to_owned));
        }
        scopes.sort();
        scopes.dedup();
        scopes
    }

    fn load(&self) -> Option<Login> {
        Login::load(self.store.as_ref())
    }

    /// Stores what the manager has put in `memory`.
    async fn save(
        &self,
        memory: &InMemoryCredentialStore,
        client_secret: Option<String>,
        challenge: &str,
    ) -> Result<()> {
        let Some(credentials) = memory.load().await.map_err(explain)? else {
            return Err(explain(AuthError::AuthorizationRequired));
        };
        let login = Login { credentials, client_secret, challenge: challenge.to_owned() };
        login.save(self.store.as_ref())
    }

    async fn discover(
        &self,
        challenge: &str,
        memory: &InMemoryCredentialStore,
    ) -> std::result::Result<Discovered, AuthError> {
        let http = Arc::new(observed::ObservedHttpClient { observer: self.observer.clone() });
        let mut manager = AuthorizationManager::new_with_oauth_http_client(&self.url, http).await?;
        manager.set_credential_store(memory.clone());
        let challenge = if challenge.is_empty() { None } else { Some(challenge) };
        let metadata = manager.resolve_metadata_from_challenge(challenge).await?.metadata;
        let support = metadata.additional_fields.get("client_id_metadata_document_supported");
        let takes_client_documents = support == Some(&true.into());
        manager.set_metadata(metadata);
        Ok(Discovered { manager, takes_client_documents })
    }

    /// True if there is now a token other than `stale`, from this process or another.
    async fn renew(&self, stale: Option<&str>, challenge: Option<&str>) -> bool {
        if self.load().is_none() {
            return false;
        }
        let Some(_lock) = self.lock_store().await else { return false };
        // Another process may have renewed it while we waited for the lock.
        let Some(login) = self.load() else { return false };
        if login.token().as_deref() != stale {
            return true;
        }
        if !login.has_refresh_token() {
            return false;
        }
        let challenge = challenge.unwrap_or(&login.challenge);
        let memory = InMemoryCredentialStore::new();
        // The error is not logged: it may quote a token, and its steps are on the timeline.
        if self.refresh(&login, challenge, &memory).await.is_err() {
            tracing::warn!("a login could not be renewed");
            return false;
        }
        if let Err(problem) = self.save(&memory, login.client_secret.clone(), challenge).await {
            tracing::warn!(code = %problem.code, "a renewed login could not be stored");
            return false;
        }
        true
    }

    async fn lock_store(&self) -> Option<std::fs::File> {
        let store = self.store.clone();
        match tokio::task::spawn_blocking(move || store.lock()).await {
            Ok(Ok(lock)) => return Some(lock),
            Ok(Err(problem)) => tracing::warn!(code = %problem.code, "cannot lock a login"),
            Err(error) => tracing::warn!(%error, "the wait for a login's lock did not finish"),
        }
        None
    }

    /// Leaves the new tokens in `memory`.
    async fn refresh(
        &self,
        login: &Login,
        challenge: &str,
        memory: &InMemoryCredentialStore,
    ) -> std::result::Result<(), AuthError> {
        memory.save(login.credentials.clone()).await?;
        let mut manager = self.discover(challenge, memory).await?.manager;
        // False if the server now names another issuer, which must not see this token.
        if !manager.initialize_from_store().await? {
            return Err(AuthError::AuthorizationRequired);
        }
        if let Some(secret) = &login.client_secret {
            let client = OAuthClientConfig::new(&login.credentials.client_id, &self.url);
            manager.configure_client(client.with_client_secret(secret))?;
        }
        manager.refresh_token().await?;
        Ok(())
    }

    /// Without `scopes`, it asks for those that the server suggests.
    async fn sign_in(
        &self,
        browser: &Browser,
        challenge: &str,
        mut scopes: Vec<String>,
    ) -> Result<()> {
        let callback = Callback::listen(self.identity.callback_port.unwrap_or(0)).await?;
        let memory = InMemoryCredentialStore::new();
        let mut server = self.discover(challenge, &memory).await.map_err(explain)?;
        if scopes.is_empty() {
            scopes = server.manager.select_initial_scopes(&[]).await;
        }
        let client = self.own_or_new_client(&mut server, &callback.url, &scopes).await?;
        let mut request = AuthorizationRequest::new(&callback.url)
            .with_scopes(scopes)
            .with_preregistered_client(client.id);
        if let Some(secret) = &client.secret {
            request = request.with_client_secret(secret);
        }
        let session = AuthorizationSession::new(server.manager, request)
            .await
            .map_err(|(_, error)| explain(error))?;
        let returned = self.show_page(session.get_authorization_url(), browser, callback).await?;
        check_not_refused(&returned)?;
        session.handle_callback_url(&returned).await.map_err(explain)?;
        self.save(&memory, client.secret, challenge).await
    }

    /// Registers a client, unless the user has named one that this server can take.
    async fn own_or_new_client(
        &self,
        server: &mut Discovered,
        callback_url: &str,
        scopes: &[String],
    ) -> Result<OAuthClient> {
        if let Some(id) = &self.identity.client_id
            && (server.takes_client_documents || !id.starts_with("https://"))
        {
            return Ok(OAuthClient { id: id.clone(), secret: self.identity.client_secret.clone() });
        }
        let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
        let registering = server.manager.register_client("mcplumb", callback_url, &scopes);
        let registered = registering.await.map_err(explain)?;
        Ok(OAuthClient { id: registered.client_id, secret: registered.client_secret })
    }

    /// Shows the sign-in page, and gives the address that the browser comes back with.
    async fn show_page(&self, page: &str, browser: &Browser, callback: Callback) -> Result<String> {
        // The address comes from the server's side, and only a web page may be opened.
        let page = mcplumb_web::parse_url(page)?;
        let shown = observed::masked(page.as_str());
        (self.observer)(Note::SignInPageOpened.frame(Direction::ToServer, &shown));
        browser(page.as_str());
        let state = match page.query_pairs().find(|(name, _)| name == "state") {
            Some((_, state)) => state.into_owned(),
            None => String::new(),
        };
        let returned = callback.wait(state).await?;
        let shown = observed::masked(&returned);
        (self.observer)(Note::BrowserReturned.frame(Direction::ToClient, &shown));
        Ok(returned)
    }
}

fn check_not_refused(returned: &str) -> Result<()> {
    let returned = mcplumb_web::parse_url(returned)?;
    let member =
        |name: &str| returned.query_pairs().find(|(own, _)| own == name).map(|(_, value)| value);
    let Some(error) = member("error") else { return Ok(()) };
    let problem = if error == "access_denied" {
        let message =
            text!("Access was refused on the sign-in page.", "在登录页面上，访问被拒绝了。");
        Problem::new(Code::SignIn, message).fix(text!(
            "Sign in again and allow it, or ask who runs the server for access.",
            "请重新登录并允许访问，或向服务器的管理者申请权限。"
        ))
    } else {
        Problem::new(
            Code::SignIn,
            text!("The sign-in page returned an error.", "登录页面返回了错误。"),
        )
    };
    Err(problem.evidence(&format!("{error} {}", member("error_description").unwrap_or_default())))
}

fn explain(error: AuthError) -> Problem {
    if let AuthError::TokenExchangeFailed(_) = error {
        let message = text!(
            "You signed in, but the provider's token endpoint gave no token.",
            "你已登录，但提供方的令牌端点没有给出令牌。"
        );
        let fix = text!("Traffic has its status and its answer.", "流量页中有它的状态码和应答。");
        let words = error.to_string();
        // Where the answer is no JSON, the words are only the parser's.
        let words = if words.contains("at line ") { "" } else { &words };
        return Problem::new(Code::SignIn, message).fix(fix).evidence(words);
    }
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
