use std::time::Duration;

use axum::http::{Request, Response};
use mcplumb_findings::mask;
use mcplumb_web::Route;
use rmcp::transport::auth::{
    OAuthHttpClient, OAuthHttpClientError, OAuthHttpClientFuture, OAuthHttpRedirectPolicy,
    OAuthHttpRequest,
};

use crate::link::Tracer;
use crate::{Content, HttpHead, Observer};

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_BODY_BYTES: usize = 1 << 20;

/// Carries rmcp's requests with our proxy and certificates. Each is recorded, with its secrets
/// masked first.
pub struct ObservedHttpClient {
    pub observer: Observer,
}

impl OAuthHttpClient for ObservedHttpClient {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(self.fetch_and_record(request))
    }
}

impl ObservedHttpClient {
    async fn fetch_and_record(
        &self,
        OAuthHttpRequest { request, redirect_policy, .. }: OAuthHttpRequest,
    ) -> Result<Response<Vec<u8>>, OAuthHttpClientError> {
        let (method, url) = (request.method().to_string(), request.uri().to_string());
        let mut tracer = Tracer::new(&self.observer);
        let head = HttpHead::new(&method, &url, None, request.headers());
        tracer.request(head, Content::Http, masked_body(request.body()).as_bytes());
        let outcome = fetch(request, redirect_policy).await;
        match &outcome {
            Ok(response) => {
                let status = Some(response.status().as_u16());
                tracer.response(HttpHead::new(&method, &url, status, response.headers()));
                tracer.received(Content::Http, masked_body(response.body()));
            }
            Err(error) => tracer.received(Content::Failure, mask::text(&error.to_string())),
        }
        outcome
    }
}

async fn fetch(
    request: Request<Vec<u8>>,
    redirects: OAuthHttpRedirectPolicy,
) -> Result<Response<Vec<u8>>, OAuthHttpClientError> {
    let request = reqwest::Request::try_from(request)?;
    let mut builder = mcplumb_web::client_builder(request.url(), &Route::Usual)
        .map_err(|problem| problem.to_string())?;
    if matches!(redirects, OAuthHttpRedirectPolicy::Follow) {
        builder = builder.redirect(reqwest::redirect::Policy::default());
    }
    let mut response = builder.timeout(TIME_LIMIT).build()?.execute(request).await?;
    let body = mcplumb_web::read_limited(&mut response, MAX_BODY_BYTES).await;
    if !body.is_whole {
        return Err("the response broke off, or is too long".into());
    }
    let mut answer = Response::new(body.bytes);
    *answer.status_mut() = response.status();
    *answer.headers_mut() = response.headers().clone();
    Ok(answer)
}

fn masked_body(body: &[u8]) -> String {
    masked(&String::from_utf8_lossy(body))
}

/// `code` is a secret only in this flow.
pub fn masked(text: &str) -> String {
    let mut without_code = String::new();
    for part in text.split_inclusive(['?', '&']) {
        if part.starts_with("code=") {
            let separator = if part.ends_with('&') { "&" } else { "" };
            without_code += &format!("code={}{separator}", mask::MASK);
        } else {
            without_code += part;
        }
    }
    mask::text(&without_code)
}
