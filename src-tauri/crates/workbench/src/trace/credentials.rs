//! Keeps a request's credentials out of the log. A gateway may want its key under any name, so all
//! is taken for one that is not known to be harmless.

use axum::http::HeaderMap;
use mcplumb_findings::mask;
use mcplumb_mcp::HttpHead;
use url::Url;

use super::recording::Sent;

/// How the names of the clients' own headers start.
const HARMLESS_HEADERS: [&str; 20] = [
    "accept",
    "content-",
    "user-agent",
    "anthropic-version",
    "anthropic-beta",
    "anthropic-dangerous-direct-browser-access",
    "openai-beta",
    "originator",
    "version",
    "session-id",
    "session_id",
    "thread-id",
    "sec-fetch-",
    "x-claude-code-",
    "x-client-request-id",
    "x-codex-",
    "x-openai-internal-",
    "x-session-affinity",
    "x-session-id",
    "x-stainless-",
];
const HARMLESS_PARAMETERS: [&str; 3] = ["beta", "api-version", "client_version"];
/// A shorter value would be found in texts that have nothing to do with it.
const SHORTEST_IN_BODY: usize = 8;

pub struct Credentials {
    /// The longest first.
    values: Vec<String>,
}

impl Credentials {
    pub fn of(sent: &Sent) -> Self {
        let mut values = Vec::new();
        for (name, value) in texts_of(&sent.headers) {
            if !is_harmless_header(&name) {
                values.push(without_scheme(&value).to_owned());
            }
        }
        for (name, value) in sent.url.query_pairs() {
            if !HARMLESS_PARAMETERS.contains(&&*name) {
                values.push(value.into_owned());
            }
        }
        values.retain(|value| value.len() >= SHORTEST_IN_BODY);
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self { values }
    }

    /// Gateways quote the key that they refuse, and a tool's result may hold it.
    pub fn masked_in(&self, body: Vec<u8>) -> Vec<u8> {
        let text = String::from_utf8_lossy(&body);
        let masked = self.masked(&text);
        if masked == text { body } else { masked.into_bytes() }
    }

    pub fn request_head(&self, sent: &Sent) -> Box<HttpHead> {
        let mut headers = texts_of(&sent.headers);
        for (_, value) in headers.iter_mut().filter(|(name, _)| !is_harmless_header(name)) {
            let scheme = &value[..value.len() - without_scheme(value).len()];
            *value = format!("{scheme}{}", mask::MASK);
        }
        let (method, url) = (sent.method.to_string(), self.masked_url(&sent.url));
        Box::new(HttpHead { method, url, status: None, headers })
    }

    pub fn response_head(&self, sent: &Sent, status: u16, headers: &HeaderMap) -> Box<HttpHead> {
        let mut headers = texts_of(headers);
        for (name, value) in &mut headers {
            *value = mask::value(name, &self.masked(value));
        }
        Box::new(HttpHead { status: Some(status), headers, ..*self.request_head(sent) })
    }

    fn masked(&self, text: &str) -> String {
        self.values.iter().fold(text.to_owned(), |text, value| text.replace(value, mask::MASK))
    }

    fn masked_url(&self, url: &Url) -> String {
        let mut parameters = Vec::new();
        for (name, value) in url.query_pairs() {
            let shown = if HARMLESS_PARAMETERS.contains(&&*name) { &value } else { mask::MASK };
            parameters.push(format!("{name}={shown}"));
        }
        let address = mask::text(&self.masked(&url[..url::Position::AfterPath]));
        if parameters.is_empty() { address } else { format!("{address}?{}", parameters.join("&")) }
    }
}

/// Whether a request with this stored head carried anything that may be one.
pub fn had_credentials(head: &HttpHead) -> bool {
    head.url.contains(mask::MASK) || head.headers.iter().any(|(_, it)| it.contains(mask::MASK))
}

fn is_harmless_header(name: &str) -> bool {
    let is_about_secret = ["key", "token", "secret", "auth"].iter().any(|word| name.contains(word));
    name == "x-app"
        || (HARMLESS_HEADERS.iter().any(|start| name.starts_with(start)) && !is_about_secret)
}

fn without_scheme(value: &str) -> &str {
    value.strip_prefix("Bearer ").or(value.strip_prefix("Basic ")).unwrap_or(value)
}

fn texts_of(headers: &HeaderMap) -> Vec<(String, String)> {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    headers.iter().map(|(name, value)| (name.to_string(), text(value.as_bytes()))).collect()
}
