//! Passes a client's requests to its gateway and the responses back, as they come.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures_util::{StreamExt, stream};
use mcplumb_clients::{Host, Upstream};
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_mcp::Observer;
use mcplumb_mcp::relay::{remove_hop_by_hop, set_nodelay};
use mcplumb_models::ClientProxy;
use mcplumb_web::{MAX_MESSAGE_BYTES, Route};
use serde_json::json;
use tokio::net::TcpListener;
use url::Url;

use super::recording::{self, Outcome, Passing, Sent};
use super::same_gateway::SameGateway;

/// After the relay's own prefix, these stand for the gateway's base URL and for its origin.
const AT_BASE: &str = "/base";
const AT_ORIGIN: &str = "/origin";

pub struct Relay {
    listener: TcpListener,
    forwarder: Forwarder,
}

struct Forwarder {
    own_origin: String,
    /// Random, so that no other program or web page on this machine can use the relay. It also
    /// keeps the gateway's path, which may hold a secret, out of the client's arguments.
    prefix: String,
    usual: Gateway,
    by_header: Option<(&'static str, Gateway)>,
    same_gateway: SameGateway,
    observer: Observer,
    outcomes: Sender<Outcome>,
}

struct Gateway {
    base: Url,
    client: reqwest::Client,
}

impl Relay {
    /// `environment` is the client's, whose proxy the requests still go through.
    pub async fn bind(
        upstream: &Upstream,
        environment: &Host,
        same_gateway: SameGateway,
        observer: Observer,
        outcomes: Sender<Outcome>,
    ) -> Result<Self> {
        let cannot_listen = |error| {
            let message = text!("Cannot listen on loopback: {error}", "无法监听本机端口：{error}");
            Problem::new(Code::PortTaken, message)
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot_listen)?;
        let mut forwarder = Forwarder {
            own_origin: format!("http://{}", listener.local_addr().map_err(cannot_listen)?),
            prefix: format!("/{}", uuid::Uuid::new_v4().simple()),
            usual: Gateway::new(&upstream.base, environment)?,
            by_header: None,
            same_gateway,
            observer,
            outcomes,
        };
        if let Some((name, base)) = upstream.by_header {
            forwarder.by_header = Some((name, Gateway::new(base, environment)?));
        }
        Ok(Self { listener, forwarder })
    }

    /// For the client, in place of the gateway's.
    pub fn base_url(&self) -> String {
        self.forwarder.own_url(AT_BASE)
    }

    /// Runs until it is dropped.
    pub async fn serve(self) {
        let router = axum::Router::new().fallback(forward).with_state(Arc::new(self.forwarder));
        if let Err(error) = axum::serve(self.listener.tap_io(set_nodelay), router).await {
            tracing::warn!(%error, "the relay stopped");
        }
    }
}

impl Gateway {
    fn new(base: &str, environment: &Host) -> Result<Self> {
        let url = mcplumb_web::parse_url(base)?;
        if url.query().is_some() || url.fragment().is_some() || !url.username().is_empty() {
            let message = text!(
                "Its base URL holds a query or a login.",
                "它的 Base URL 中含有查询参数或登录信息。"
            );
            return Err(Problem::new(Code::BadUrl, message));
        }
        let route = match ClientProxy::for_url(base, |name| environment.env.get(name).cloned()) {
            Some(proxy) if !mcplumb_web::is_loopback(&url) => Route::Proxy(proxy.address),
            _ => Route::Direct,
        };
        Ok(Self { client: mcplumb_web::relaying_client(&url, &route)?, base: url })
    }
}

impl Forwarder {
    fn own_url(&self, path: &str) -> String {
        format!("{}{}{path}", self.own_origin, self.prefix)
    }

    fn gateway_for(&self, headers: &HeaderMap) -> &Gateway {
        match &self.by_header {
            Some((name, gateway)) if headers.contains_key(*name) => gateway,
            _ => &self.usual,
        }
    }

    /// Only the path and the query come from the request, so it never leaves the gateway's origin.
    fn url_at(&self, gateway: &Gateway, requested: &axum::http::Uri) -> Option<Url> {
        let path = requested.path().strip_prefix(&self.prefix)?;
        let mut url = gateway.base.clone();
        match path.strip_prefix(AT_BASE) {
            Some(rest) => url.set_path(&format!("{}{rest}", url.path().trim_end_matches('/'))),
            None => url.set_path(path.strip_prefix(AT_ORIGIN)?),
        }
        url.set_query(requested.query());
        Some(url)
    }

    /// A redirect within the gateway stays in the trace. Any other is the client's to decide on.
    fn own_location(&self, requested: &Url, headers: &HeaderMap) -> Option<HeaderValue> {
        let target = requested.join(headers.get(header::LOCATION)?.to_str().ok()?).ok()?;
        if target.origin() != requested.origin() {
            return None;
        }
        let rest = &target[url::Position::BeforePath..];
        self.own_url(&format!("{AT_ORIGIN}{rest}")).try_into().ok()
    }
}

async fn forward(State(forwarder): State<Arc<Forwarder>>, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    let gateway = forwarder.gateway_for(&parts.headers);
    let Some(url) = forwarder.url_at(gateway, &parts.uri) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    // This tells a client that tries a WebSocket first to use HTTP.
    if parts.headers.contains_key(header::UPGRADE) {
        return StatusCode::UPGRADE_REQUIRED.into_response();
    }
    let Ok(body) = axum::body::to_bytes(body, MAX_MESSAGE_BYTES).await else {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    };
    remove_hop_by_hop(&mut parts.headers);
    parts.headers.remove(header::HOST);
    let sent = Sent { method: parts.method, url: url.clone(), headers: parts.headers, body };
    let request = gateway.client.request(sent.method.clone(), url.clone());
    let request = request.headers(sent.headers.clone()).body(sent.body.clone());
    let copy = recording::start(sent, &forwarder.observer, forwarder.outcomes.clone());
    if let Err(problem) = forwarder.same_gateway.check().await {
        let body =
            json!({ "type": "error", "error": { "message": format!("mcplumb trace: {problem}") } });
        copy.send(Passing::Failure(problem));
        return (StatusCode::BAD_REQUEST, body.to_string()).into_response();
    }
    let response = match request.send().await {
        Ok(response) => response,
        Err(error) => {
            let problem = mcplumb_web::explain(&url, &error.without_url());
            let words = format!("mcplumb trace: {problem}");
            copy.send(Passing::Failure(problem));
            return (StatusCode::BAD_GATEWAY, words).into_response();
        }
    };
    let (status, mut headers) = (response.status(), response.headers().clone());
    copy.send(Passing::Head(status, headers.clone()));
    remove_hop_by_hop(&mut headers);
    if let Some(location) = forwarder.own_location(&url, &headers) {
        headers.insert(header::LOCATION, location);
    }
    // When the client leaves, this stream is dropped, and the gateway's connection closes too.
    let chunks = response.bytes_stream().map(Some).chain(stream::iter([None]));
    let chunks = chunks.filter_map(move |chunk| {
        copy.send(match &chunk {
            Some(Ok(bytes)) => Passing::Chunk(bytes.clone()),
            Some(Err(_)) | None => Passing::End,
        });
        std::future::ready(chunk)
    });
    let mut passed_on = Response::new(Body::from_stream(chunks));
    (*passed_on.status_mut(), *passed_on.headers_mut()) = (status, headers);
    passed_on
}
