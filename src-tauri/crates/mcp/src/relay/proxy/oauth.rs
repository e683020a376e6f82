//! Lets a client sign in through the proxy. The client insists that the resource is the address that
//! it was given, and the provider that it is the server's. So the proxy stands before the provider
//! too, and swaps the one for the other.

use std::sync::Arc;

use axum::http::{HeaderMap, HeaderValue, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use mcplumb_findings::{Code, Problem, Result, text};
use parking_lot::Mutex;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, WWWAuthenticateParams,
};
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::Observer;
use crate::oauth::observed::ObservedHttpClient;

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const ISSUER: &str = "/mcplumb-oauth";
const ISSUER_METADATA: &str = "/.well-known/oauth-authorization-server/mcplumb-oauth";
const AUTHORIZE: &str = "/mcplumb-oauth/authorize";
const TOKEN: &str = "/mcplumb-oauth/token";

pub struct OAuthFront {
    server_url: Url,
    own_origin: String,
    observer: Observer,
    /// The server's last one.
    challenge: Mutex<Option<String>>,
    /// As the server's metadata names it.
    resource: Mutex<Option<String>>,
}

/// What becomes of a request.
pub enum Route {
    Untouched,
    Answered(Response),
    /// It is fetched from there, and its answer goes through [`OAuthFront::resource_metadata`].
    ResourceMetadata(Url),
    Token {
        url: Url,
        body: String,
    },
}

impl OAuthFront {
    pub fn new(server_url: &Url, own_origin: &str, observer: &Observer) -> Self {
        Self {
            server_url: server_url.clone(),
            own_origin: own_origin.to_owned(),
            observer: observer.clone(),
            challenge: Mutex::default(),
            resource: Mutex::default(),
        }
    }

    /// `usual` is where it would go otherwise.
    pub async fn route(&self, uri: &Uri, usual: &Url, body: &[u8]) -> Result<Route> {
        Ok(match uri.path() {
            path if path.starts_with(RESOURCE_METADATA) => {
                Route::ResourceMetadata(self.named_metadata().unwrap_or(usual.clone()))
            }
            ISSUER_METADATA => {
                let metadata = self.with_own_endpoints(&self.provider().await?).to_string();
                Route::Answered(
                    ([(header::CONTENT_TYPE, "application/json")], metadata).into_response(),
                )
            }
            AUTHORIZE => {
                let mut page =
                    mcplumb_web::parse_url(&self.provider().await?.authorization_endpoint)?;
                let query = self.with_real_resource(uri.query().unwrap_or_default().as_bytes());
                page.query_pairs_mut().extend_pairs(form_urlencoded::parse(query.as_bytes()));
                Route::Answered(Redirect::temporary(page.as_str()).into_response())
            }
            TOKEN => Route::Token {
                url: mcplumb_web::parse_url(&self.provider().await?.token_endpoint)?,
                body: self.with_real_resource(body),
            },
            _ => Route::Untouched,
        })
    }

    /// Points a challenge at the proxy's copy of the metadata.
    pub fn rewrite_challenge(&self, headers: &mut HeaderMap) {
        let challenge = headers.get(header::WWW_AUTHENTICATE).and_then(|it| it.to_str().ok());
        let Some(challenge) = challenge.map(str::to_owned) else { return };
        let Some((before, rest)) = challenge.split_once("resource_metadata=\"") else { return };
        let Some((_, after)) = rest.split_once('"') else { return };
        let own = format!("{}{RESOURCE_METADATA}{}", self.own_origin, self.server_url.path());
        if let Ok(rewritten) =
            HeaderValue::try_from(format!("{before}resource_metadata=\"{own}\"{after}"))
        {
            headers.insert(header::WWW_AUTHENTICATE, rewritten);
        }
        *self.challenge.lock() = Some(challenge);
    }

    /// None for what is no such metadata, or is another server's, which the client should refuse as
    /// it would without the proxy.
    pub fn resource_metadata(&self, body: &[u8]) -> Option<String> {
        let mut metadata: Value = serde_json::from_slice(body).ok()?;
        let resource = metadata.get("resource")?.as_str()?.to_owned();
        let path = resource.strip_prefix(&self.server_url.origin().ascii_serialization())?;
        if !path.is_empty() && !path.starts_with('/') {
            return None;
        }
        metadata["resource"] = format!("{}{path}", self.own_origin).into();
        metadata["authorization_servers"] = json!([format!("{}{ISSUER}", self.own_origin)]);
        *self.resource.lock() = Some(resource);
        Some(metadata.to_string())
    }

    fn named_metadata(&self) -> Option<Url> {
        WWWAuthenticateParams::parse(self.challenge.lock().as_ref()?, &self.server_url)
            .resource_metadata_url
    }

    /// Looked up each time, since a client may come with a login from an earlier run of the proxy.
    async fn provider(&self) -> Result<AuthorizationMetadata> {
        let failed = |error: AuthError| {
            let message = text!(
                "The server's sign-in provider was not found.",
                "未找到该服务器的登录提供方。"
            );
            Problem::new(Code::SignIn, message).evidence(&error.to_string())
        };
        let http = Arc::new(ObservedHttpClient { observer: self.observer.clone() });
        let manager =
            AuthorizationManager::new_with_oauth_http_client(self.server_url.as_str(), http);
        let (manager, challenge) = (manager.await.map_err(failed)?, self.challenge.lock().clone());
        let found = manager.resolve_metadata_from_challenge(challenge.as_deref()).await;
        Ok(found.map_err(failed)?.metadata)
    }

    fn with_own_endpoints(&self, provider: &AuthorizationMetadata) -> Value {
        let mut metadata = json!(provider);
        for (key, path) in
            [("issuer", ISSUER), ("authorization_endpoint", AUTHORIZE), ("token_endpoint", TOKEN)]
        {
            metadata[key] = format!("{}{path}", self.own_origin).into();
        }
        if let Some(members) = metadata.as_object_mut() {
            members.retain(|_, value| !value.is_null());
        }
        metadata
    }

    fn with_real_resource(&self, form: &[u8]) -> String {
        let mut rewritten = form_urlencoded::Serializer::new(String::new());
        for (name, value) in form_urlencoded::parse(form) {
            let real =
                value.strip_prefix(&self.own_origin).filter(|_| name == "resource").map(|path| {
                    let on_server =
                        format!("{}{path}", self.server_url.origin().ascii_serialization());
                    self.resource.lock().clone().unwrap_or(on_server)
                });
            rewritten.append_pair(&name, real.as_deref().unwrap_or(&value));
        }
        rewritten.finish()
    }
}
