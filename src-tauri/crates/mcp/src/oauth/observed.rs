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

/// Carries rmcp's requests with our proxy and certificates. Each is recorded, with its secrets masked first.
pub struct Observed {
    pub observer: Observer,
}

impl OAuthHttpClient for Observed {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move {
            let (method, url) =
                (request.request.method().to_string(), request.request.uri().to_string());
            let body = |bytes: &[u8]| masked(&String::from_utf8_lossy(bytes));
            let mut tracer = Tracer::new(&self.observer);
            tracer.request(
                HttpHead::new(&method, &url, None, request.request.headers()),
                Content::Http,
                body(request.request.body()).as_bytes(),
            );
            let outcome = fetch(request.request, request.redirect_policy).await;
            match &outcome {
                Ok(response) => {
                    tracer.response(HttpHead::new(
                        &method,
                        &url,
                        Some(response.status().as_u16()),
                        response.headers(),
                    ));
                    tracer.received(Content::Http, body(response.body()));
                }
                Err(error) => tracer.received(Content::Failure, mask::text(&error.to_string())),
            }
            outcome
        })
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

/// `code` is a secret only in this flow.
pub fn masked(text: &str) -> String {
    let parts = text.split_inclusive(['?', '&']).map(|part| match part.strip_prefix("code=") {
        Some(value) => {
            format!("code={}{}", mask::MASK, if value.ends_with('&') { "&" } else { "" })
        }
        None => part.to_owned(),
    });
    mask::text(&parts.collect::<String>())
}
