//! Sends a request to a model's endpoint, and reads what comes back.

use std::time::{Duration, Instant};

use mcplumb_findings::{Code, Problem, Result, mask, text};
use mcplumb_web::EventParser;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::Value;

use crate::reply::items;
use crate::{Api, Conversation, Endpoint, KeyHeader, Reply};

/// The longest wait for the response, and for each part of it.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
const MAX_RESPONSE_BYTES: usize = 32 << 20;
const KEPT_BYTES: usize = 2000;
/// Of a list of models. Anthropic's has 20 on a page.
const MAX_PAGES: usize = 100;
const SHORTEST_HEADER_KEY: usize = 8;

/// What came back, whatever it was.
pub struct Attempt {
    pub status: u16,
    pub reply: Reply,
    pub first_token: Option<Duration>,
    /// The start of the response, without the key.
    pub body: String,
}

impl Endpoint {
    pub(crate) async fn attempt(&self, conversation: &Conversation) -> Result<Attempt> {
        let mut body = conversation.body(self.api, self.sent_model());
        self.style.add_members(&mut body);
        let request = self
            .request(Method::POST, &self.url())?
            .header("content-type", "application/json")
            .header("accept", "text/event-stream")
            .body(body.to_string());
        let started = Instant::now();
        let mut response = self.send(request).await?;

        let mut parser = EventParser::default();
        let mut reply = Reply::default();
        let mut first_token = None;
        let mut first_bytes = Vec::new();
        let mut total_bytes = 0;
        while total_bytes < MAX_RESPONSE_BYTES && !reply.finished {
            // A reply that breaks off or falls silent stays unfinished, which the verdict reports.
            let read = tokio::time::timeout(SILENCE_LIMIT, response.chunk()).await;
            let Ok(Ok(Some(chunk))) = read else { break };
            total_bytes += chunk.len();
            // More than is shown, so that the cut goes through no key before that is masked.
            first_bytes.extend(chunk.iter().take(2 * KEPT_BYTES - first_bytes.len()));
            for event in parser.push(&chunk) {
                reply.read(self.api, &event.data);
            }
            if first_token.is_none() && reply.has_content() {
                first_token = Some(started.elapsed());
            }
        }
        let body = self.without_key(&evidence(&response, &reply, &first_bytes));
        Ok(Attempt { status: response.status().as_u16(), reply, first_token, body })
    }

    fn request(&self, method: Method, url: &str) -> Result<RequestBuilder> {
        let mut url = mcplumb_web::parse_url(url)?;
        if !self.style.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.style.query);
        }
        let mut request = mcplumb_web::client(&url, &self.route(&url))?.request(method, url);
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        if let Some(betas) = self.style.beta_header() {
            request = request.header("anthropic-beta", betas);
        }
        for (name, value) in self.style.features.iter().filter_map(|feature| feature.header) {
            request = request.header(name, value);
        }
        request = match (&self.key, self.key_header) {
            (None, _) => request,
            (Some(key), KeyHeader::Bearer) => request.bearer_auth(key),
            (Some(key), KeyHeader::XApiKey) => request.header("x-api-key", key),
            (Some(key), KeyHeader::Both) => request.bearer_auth(key).header("x-api-key", key),
        };
        let own = self.style.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        Ok(request.headers(mcplumb_web::header_map(own)?))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let url = mcplumb_web::parse_url(&self.base)?;
        let Ok(sent) = tokio::time::timeout(SILENCE_LIMIT, request.send()).await else {
            let seconds = SILENCE_LIMIT.as_secs();
            let message =
                text!("No response came within {seconds} s.", "{seconds} 秒内没有收到响应。");
            return Err(Problem::new(Code::NoAnswer, message));
        };
        sent.map_err(|error| mcplumb_web::explain(&url, &error))
    }

    /// Gateways quote the key that they refuse.
    fn without_key(&self, body: &str) -> String {
        let mut body = body.to_owned();
        let of_headers = self.style.headers.iter().chain(&self.style.query).map(|(_, value)| value);
        let long_values = of_headers.filter(|value| value.len() >= SHORTEST_HEADER_KEY);
        for secret in self.key.iter().chain(long_values) {
            body = body.replace(secret, mask::MASK);
        }
        let body = mask::text(&body);
        body[..body.floor_char_boundary(KEPT_BYTES)].to_owned()
    }
}

/// The error that the stream brought, or else the start of the response.
fn evidence(response: &Response, reply: &Reply, first_bytes: &[u8]) -> String {
    let body = match &reply.error {
        Some(error) => error.clone(),
        None => String::from_utf8_lossy(first_bytes).into_owned(),
    };
    match response.headers().get("location").and_then(|to| to.to_str().ok()) {
        Some(to) => format!("Location: {to}\n{body}"),
        None => body,
    }
}

pub async fn list_models(endpoint: &Endpoint) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut after = None;
    for _ in 0..MAX_PAGES {
        let page = page_of_models(endpoint, after.as_deref()).await?;
        let ids = items(&page["data"]).iter().filter_map(|model| model["id"].as_str());
        names.extend(ids.map(str::to_owned));
        let last = page["last_id"].as_str().map(str::to_owned).or(names.last().cloned());
        if page["has_more"] != true || last == after {
            break;
        }
        after = last;
    }
    names.sort();
    names.dedup();
    Ok(names)
}

async fn page_of_models(endpoint: &Endpoint, after: Option<&str>) -> Result<Value> {
    let mut url = mcplumb_web::parse_url(&format!("{}/models", endpoint.base))?;
    if let Some(id) = after {
        url.query_pairs_mut().append_pair("after_id", id);
    }
    let request = endpoint.request(Method::GET, url.as_str())?;
    let mut response = endpoint.send(request.timeout(SILENCE_LIMIT)).await?;
    let body = mcplumb_web::read_limited(&mut response, MAX_RESPONSE_BYTES).await.bytes;
    let page: Value = serde_json::from_slice(&body).unwrap_or_default();
    if page["data"].is_array() {
        return Ok(page);
    }
    let status = response.status();
    let message = text!(
        "The endpoint gave no list of models (HTTP {status}).",
        "该端点没有返回模型列表（HTTP {status}）。"
    );
    let fix = text!("Check the key, or type the model's name.", "请检查密钥，或直接输入模型名称。");
    let evidence = endpoint.without_key(&String::from_utf8_lossy(&body));
    Err(Problem::new(Code::NoModelList, message).fix(fix).evidence(&evidence))
}
