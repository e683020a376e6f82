use std::time::{Duration, Instant};

use mcplumb_findings::{Code, Problem, Result, mask, text};
use mcplumb_web::{EventParser, Route};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

use crate::{Api, Conversation, Endpoint, KeyHeader, Reply};

/// The longest wait for the response, and for each part of it.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
const MAX_RESPONSE_BYTES: usize = 32 << 20;
const KEPT_BYTES: usize = 2000;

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
        let request = self
            .request(Method::POST, &self.url())?
            .header("content-type", "application/json")
            .header("accept", "text/event-stream");
        let started = Instant::now();
        let mut response =
            self.send(request.body(conversation.body(self.api, &self.model).to_string())).await?;
        let (mut events, mut reply, mut first_token, mut kept, mut total) =
            (EventParser::default(), Reply::default(), None, Vec::new(), 0);
        while total < MAX_RESPONSE_BYTES
            && !reply.finished
            && let Ok(Ok(Some(chunk))) = tokio::time::timeout(SILENCE_LIMIT, response.chunk()).await
        {
            total += chunk.len();
            kept.extend(chunk.iter().take(2 * KEPT_BYTES - kept.len()));
            events.push(&chunk).iter().for_each(|event| reply.read(self.api, &event.data));
            first_token = first_token.or(reply.has_content().then(|| started.elapsed()));
        }
        let location = response
            .headers()
            .get("location")
            .and_then(|to| to.to_str().ok())
            .map(|to| format!("Location: {to}\n"))
            .unwrap_or_default();
        let body = self.without_key(&format!(
            "{location}{}",
            reply.error.clone().unwrap_or_else(|| String::from_utf8_lossy(&kept).into())
        ));
        Ok(Attempt { status: response.status().as_u16(), reply, first_token, body })
    }

    fn request(&self, method: Method, url: &str) -> Result<RequestBuilder> {
        let url = mcplumb_web::parse_url(url)?;
        let mut request = mcplumb_web::client(&url, &Route::Usual)?.request(method, url);
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        Ok(match (&self.key, self.key_header) {
            (None, _) => request,
            (Some(key), KeyHeader::Bearer) => request.bearer_auth(key),
            (Some(key), KeyHeader::XApiKey) => request.header("x-api-key", key),
            (Some(key), KeyHeader::Both) => request.bearer_auth(key).header("x-api-key", key),
        })
    }

    async fn send(&self, request: RequestBuilder) -> Result<reqwest::Response> {
        let url = mcplumb_web::parse_url(&self.base)?;
        let seconds = SILENCE_LIMIT.as_secs();
        let silent = |_| {
            Problem::new(
                Code::NoAnswer,
                text!("No response came within {seconds} s.", "{seconds} 秒内没有收到响应。"),
            )
        };
        tokio::time::timeout(SILENCE_LIMIT, request.send())
            .await
            .map_err(silent)?
            .map_err(|error| mcplumb_web::explain(&url, &error))
    }

    /// Gateways quote the key that they refuse.
    fn without_key(&self, body: &str) -> String {
        let body = mask::text(
            &self.key.as_ref().map_or(body.to_owned(), |key| body.replace(key, mask::MASK)),
        );
        body[..body.floor_char_boundary(KEPT_BYTES)].to_owned()
    }
}

pub async fn list_models(endpoint: &Endpoint) -> Result<Vec<String>> {
    let mut response = endpoint
        .send(
            endpoint
                .request(Method::GET, &format!("{}/models", endpoint.base))?
                .timeout(SILENCE_LIMIT),
        )
        .await?;
    let body = mcplumb_web::read_limited(&mut response, MAX_RESPONSE_BYTES).await.bytes;
    let listed: Value = serde_json::from_slice(&body).unwrap_or_default();
    let models = listed["data"].as_array().ok_or_else(|| {
        let status = response.status();
        Problem::new(
            Code::NoModelList,
            text!(
                "The endpoint gave no list of models (HTTP {status}).",
                "该端点没有返回模型列表（HTTP {status}）。"
            ),
        )
        .fix(text!("Check the key, or type the model's name.", "请检查密钥，或直接输入模型名称。"))
        .evidence(&endpoint.without_key(&String::from_utf8_lossy(&body)))
    })?;
    let mut names: Vec<_> =
        models.iter().filter_map(|model| model["id"].as_str().map(str::to_owned)).collect();
    names.sort();
    names.dedup();
    Ok(names)
}
