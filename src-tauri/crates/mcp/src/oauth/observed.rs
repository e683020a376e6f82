use mcplumb_findings::mask;
use rmcp::transport::auth::{
    AuthError, OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRequest, default_oauth_http_client,
};

use crate::link::Tracer;
use crate::{Content, HttpHead, Observer};

/// rmcp's HTTP client, with each request and response recorded and its secrets masked first.
pub struct Observed {
    client: Box<dyn OAuthHttpClient>,
    observer: Observer,
}

impl Observed {
    pub fn new(observer: Observer) -> Result<Self, AuthError> {
        Ok(Self { client: Box::new(default_oauth_http_client()?), observer })
    }
}

impl OAuthHttpClient for Observed {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move {
            let (method, url) = (request.request.method().to_string(), request.request.uri().to_string());
            let body = |bytes: &[u8]| masked(&String::from_utf8_lossy(bytes));
            let mut tracer = Tracer::new(&self.observer);
            tracer.request(
                HttpHead::new(&method, &url, None, request.request.headers()),
                Content::Http,
                body(request.request.body()).as_bytes(),
            );
            let outcome = self.client.execute(request).await;
            match &outcome {
                Ok(response) => {
                    tracer.response(HttpHead::new(&method, &url, Some(response.status().as_u16()), response.headers()));
                    tracer.received(Content::Http, body(response.body()));
                }
                Err(error) => tracer.received(Content::Failure, mask::text(&error.to_string())),
            }
            outcome
        })
    }
}

/// `code` is a secret only in this flow.
pub fn masked(text: &str) -> String {
    let parts = text.split_inclusive(['?', '&']).map(|part| match part.strip_prefix("code=") {
        Some(value) => format!("code={}{}", mask::MASK, if value.ends_with('&') { "&" } else { "" }),
        None => part.to_owned(),
    });
    mask::text(&parts.collect::<String>())
}
