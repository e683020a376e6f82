//! What both HTTP transports do with one request: credentials, redirects, recording and refusals.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use mcplumb_web::{Event, EventParser, MAX_MESSAGE_BYTES};
use reqwest::header::{
    AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION, WWW_AUTHENTICATE,
};
use reqwest::{Method, Response, StatusCode};
use url::Url;

use super::{Authorizer, Remote};
use crate::{Content, Direction, Frame, HttpHead, Observer};

const MAX_REDIRECTS: usize = 5;
const MAX_AUTHORIZATIONS: usize = 3;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// Records one HTTP exchange, putting each head on the first frame that follows it.
pub struct Tracer {
    observer: Observer,
    http_exchange: u64,
    pub session: u64,
    head: Option<Box<HttpHead>>,
}

impl Tracer {
    pub fn new(observer: &Observer) -> Self {
        static HTTP_EXCHANGES: AtomicU64 = AtomicU64::new(1);
        Self {
            observer: observer.clone(),
            http_exchange: HTTP_EXCHANGES.fetch_add(1, Ordering::Relaxed),
            session: 0,
            head: None,
        }
    }

    pub fn request(&mut self, head: Box<HttpHead>, content: Content, body: &[u8]) {
        self.head = Some(head);
        self.emit(Frame::new(
            Direction::ToServer,
            if body.is_empty() { Content::Http } else { content },
            body,
        ));
    }

    pub fn response(&mut self, head: Box<HttpHead>) {
        self.head = Some(head);
    }

    pub fn received(&mut self, content: Content, bytes: impl Into<Vec<u8>>) {
        self.emit(Frame::new(Direction::ToClient, content, bytes));
    }

    /// Records an event, and returns its data if it is a message.
    pub fn event(&mut self, event: Event) -> Option<Vec<u8>> {
        if !event.stray.is_empty() {
            self.received(Content::Stray, event.stray);
        }
        match event.name.as_deref() {
            _ if event.data.is_empty() => None,
            None | Some("message" | "") => {
                self.received(Content::Message, event.data.clone());
                Some(event.data)
            }
            Some(name) => {
                self.received(
                    Content::Http,
                    format!(
                        "event: {name}\ndata: {}",
                        mask::text(&String::from_utf8_lossy(&event.data))
                    ),
                );
                None
            }
        }
    }

    pub fn failed(&mut self, problem: Problem) -> Problem {
        self.flush();
        self.emit(Frame::failure(&problem));
        problem
    }

    /// Records a head that no frame has carried yet.
    pub fn flush(&mut self) {
        if self.head.is_some() {
            self.received(Content::Http, []);
        }
    }

    fn emit(&mut self, frame: Frame) {
        (self.observer)(Frame {
            head: self.head.take(),
            http_exchange: self.http_exchange,
            session: self.session,
            ..frame
        });
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        self.flush();
    }
}

pub struct Endpoint {
    pub url: Url,
    client: reqwest::Client,
    headers: HeaderMap,
    authorizer: Option<Arc<dyn Authorizer>>,
    observer: Observer,
}

pub struct Reply {
    pub response: Response,
    pub tracer: Tracer,
    events: EventParser,
    parsed: std::collections::VecDeque<Event>,
}

impl Endpoint {
    pub fn new(remote: &Remote, observer: &Observer) -> Result<Self> {
        let url = mcplumb_web::parse_url(&remote.url)?;
        let mut headers = mcplumb_web::header_map(
            remote.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())),
        )?;
        // A header that the user had to configure is a credential unless it is plainly something else.
        let is_plain = |name: &str| {
            ["accept", "content-type", "user-agent", "origin", "host", "mcp-protocol-version"]
                .contains(&name)
        };
        headers.iter_mut().for_each(|(name, value)| value.set_sensitive(!is_plain(name.as_str())));
        let authorizer = remote.authorizer.clone().filter(|_| !headers.contains_key(AUTHORIZATION));
        Ok(Self {
            client: mcplumb_web::client(&url, &remote.route)?,
            url,
            headers,
            authorizer,
            observer: observer.clone(),
        })
    }

    /// Any status is a reply. Redirects are followed only within the origin.
    pub async fn send(
        &self,
        method: Method,
        url: &Url,
        mut headers: HeaderMap,
        body: &[u8],
    ) -> Result<Reply> {
        if !body.is_empty() {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        headers.extend(self.headers.clone());
        let mut tracer = Tracer::new(&self.observer);
        let (mut url, mut redirects, mut authorizations) = (url.clone(), 0, 0);
        loop {
            let token = if let Some(authorizer) = &self.authorizer {
                authorizer.token().await
            } else {
                None
            };
            if let Some(Ok(bearer)) =
                token.as_ref().map(|token| format!("Bearer {token}").try_into())
            {
                headers.insert(AUTHORIZATION, bearer);
            }
            // A repeat belongs to the exchange that its first attempt opened.
            let content =
                if redirects + authorizations == 0 { Content::Message } else { Content::Http };
            tracer.request(
                HttpHead::new(method.as_str(), url.as_str(), None, &headers),
                content,
                body,
            );
            let request = self.client.request(method.clone(), url.clone()).headers(headers.clone());
            let request =
                if method == Method::POST { request.body(body.to_vec()) } else { request };
            let response = request
                .send()
                .await
                .map_err(|error| tracer.failed(mcplumb_web::explain(&url, &error)))?;
            let status = response.status().as_u16();
            tracer.response(HttpHead::new(
                method.as_str(),
                url.as_str(),
                Some(status),
                response.headers(),
            ));

            let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
            let next = header(LOCATION)
                .and_then(|location| url.join(location).ok())
                .filter(|next| next.origin() == url.origin());
            let keeps_method = matches!(status, 307 | 308)
                || (method == Method::GET && matches!(status, 301..=303));
            match (status, next, &self.authorizer) {
                (_, Some(next), _) if keeps_method && redirects < MAX_REDIRECTS => {
                    (url, redirects) = (next, redirects + 1);
                }
                (401 | 403, _, Some(authorizer)) if authorizations < MAX_AUTHORIZATIONS => {
                    tracer.flush();
                    let renewed = authorizer
                        .refused(
                            token.as_deref(),
                            status,
                            header(WWW_AUTHENTICATE).unwrap_or_default(),
                        )
                        .await;
                    if !renewed.map_err(|problem| tracer.failed(problem))? {
                        return Ok(Reply::new(response, tracer));
                    }
                    authorizations += 1;
                }
                _ => return Ok(Reply::new(response, tracer)),
            }
            tracer.flush();
        }
    }
}

impl Reply {
    fn new(response: Response, tracer: Tracer) -> Self {
        Self { response, tracer, events: EventParser::default(), parsed: Default::default() }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.response.headers().get(name)?.to_str().ok()
    }

    pub fn is_event_stream(&self) -> bool {
        self.response.status().is_success()
            && self
                .header("content-type")
                .is_some_and(|kind| kind.to_ascii_lowercase().starts_with("text/event-stream"))
    }

    /// None once the stream has ended or broken.
    pub async fn next_event(&mut self) -> Option<Event> {
        while self.parsed.is_empty() {
            match self.response.chunk().await {
                Ok(Some(chunk)) => self.parsed.extend(self.events.push(&chunk)),
                _ => return self.events.finish(),
            }
        }
        self.parsed.pop_front()
    }

    pub async fn body(&mut self) -> Result<Vec<u8>> {
        let mut body = mcplumb_web::read_limited(&mut self.response, MAX_MESSAGE_BYTES).await.bytes;
        if body.len() > MAX_MESSAGE_BYTES {
            return Err(self.tracer.failed(too_large()));
        }
        // Like compression, the mark belongs to the encoding: `fetch` drops it.
        if body.starts_with(BYTE_ORDER_MARK) {
            body.drain(..BYTE_ORDER_MARK.len());
        }
        Ok(body)
    }

    /// Records a response that is not what was asked for, and says why.
    pub fn refusal(&mut self, body: &[u8]) -> Problem {
        if !body.is_empty() {
            self.tracer.received(Content::Http, body);
        }
        let status = self.response.status();
        let (code, cause, fix) = self.cause(status);
        let challenge = self
            .header("www-authenticate")
            .map(|challenge| format!("WWW-Authenticate: {challenge}\n"))
            .unwrap_or_default();
        let shown = String::from_utf8_lossy(&body[..body.len().min(1000)]);
        let message = text!("HTTP {status}:", "HTTP {status}：").then(&cause);
        self.tracer
            .failed(Problem::new(code, message).fix(fix).evidence(&format!("{challenge}{shown}")))
    }

    fn cause(&self, status: StatusCode) -> (Code, Text, Text) {
        let see_body = text!("The response usually says why.", "响应内容通常会说明原因。");
        let check_path = text!(
            "Check the path (often /mcp or /sse) and the transport.",
            "请检查路径（通常是 /mcp 或 /sse）和传输方式。"
        );
        match status.as_u16() {
            200..300 => (
                Code::NotMcp,
                text!("the response is not an MCP answer.", "响应不是 MCP 应答。"),
                check_path,
            ),
            300..400 => {
                let to = self
                    .header("location")
                    .and_then(|to| self.response.url().join(to).ok())
                    .map(|to| mask::text(to.as_str()))
                    .unwrap_or_default();
                (
                    Code::HttpRedirect,
                    text!("the server redirects to {to}.", "服务器重定向到 {to}。"),
                    text!(
                        "Use that address directly, if you trust it.",
                        "如果信任该地址，请直接使用它。"
                    ),
                )
            }
            400 => (
                Code::HttpBadRequest,
                text!("the server rejects the request.", "服务器拒绝了该请求。"),
                see_body,
            ),
            401 => (
                Code::HttpUnauthorized,
                text!(
                    "the server wants credentials, or refuses these.",
                    "服务器需要凭据，或拒绝了当前凭据。"
                ),
                text!(
                    "Sign in, or check the token in the headers.",
                    "请登录，或检查请求头中的令牌。"
                ),
            ),
            403 => (
                Code::HttpForbidden,
                text!("these credentials may not do this.", "当前凭据无权执行此操作。"),
                text!(
                    "Check the token's scopes, and the hosts that the server allows.",
                    "请检查令牌的权限范围以及服务器允许的主机。"
                ),
            ),
            404 => (
                Code::HttpNotFound,
                text!("nothing is served at this path.", "该路径下没有服务。"),
                check_path,
            ),
            405 => (
                Code::HttpMethod,
                text!(
                    "this address does not take this transport's requests.",
                    "该地址不接受此传输方式的请求。"
                ),
                check_path,
            ),
            406 => (
                Code::HttpNotAcceptable,
                text!("the server refuses the Accept header.", "服务器拒绝了 Accept 请求头。"),
                text!(
                    "It must reach the server with both application/json and text/event-stream.",
                    "它到达服务器时必须同时包含 application/json 和 text/event-stream。"
                ),
            ),
            502..=504 => (
                Code::HttpGateway,
                text!(
                    "a proxy or gateway could not reach the server.",
                    "代理或网关无法连接到服务器。"
                ),
                text!(
                    "Check that the server behind it runs, and your proxy settings.",
                    "请确认其后的服务器在运行，并检查代理设置。"
                ),
            ),
            _ => (Code::HttpStatus, text!("the request failed.", "请求失败。"), see_body),
        }
    }
}

pub fn too_large() -> Problem {
    let limit = MAX_MESSAGE_BYTES >> 20;
    Problem::new(
        Code::MessageTooLarge,
        text!(
            "The server sent a message longer than the limit of {limit} MiB.",
            "服务器发送的消息超过了 {limit} MiB 的上限。"
        ),
    )
    .fix(text!(
        "Have the tool return less, or a link to a resource.",
        "请让工具返回更少的内容，或返回资源链接。"
    ))
}

pub fn accept(types: &'static str) -> HeaderMap {
    HeaderMap::from_iter([(reqwest::header::ACCEPT, HeaderValue::from_static(types))])
}
