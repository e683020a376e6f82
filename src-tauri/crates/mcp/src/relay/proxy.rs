//! A loopback reverse proxy that changes nothing but the address.

mod oauth;
mod recording;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures_util::StreamExt;
use hyper_util::client::legacy::Client;
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_web::{MAX_MESSAGE_BYTES, TcpConnector, is_loopback};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use url::Url;

use self::oauth::{OAuthFront, Route};
use self::recording::{ResponseRecorder, as_stored};
use crate::link::Tracer;
use crate::{Content, HttpHead, Observer};

const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// Hyper's own client, because reqwest would add an Accept header where the client sent none.
type HyperClient = Client<hyper_rustls::HttpsConnector<TcpConnector>, Body>;

pub struct Proxy {
    /// The address to give to the client.
    pub url: Url,
    listener: TcpListener,
    forwarder: Forwarder,
}

/// Passes requests on to the server.
struct Forwarder {
    server_url: Url,
    own_origin: String,
    client: HyperClient,
    oauth: OAuthFront,
    observer: Observer,
    stopped: CancellationToken,
}

impl Proxy {
    /// Port 0 takes any free port.
    pub async fn bind(upstream: &str, port: u16, observer: Observer) -> Result<Self> {
        let upstream = mcplumb_web::parse_url(upstream)?;
        let cannot_listen = |error| {
            Problem::new(
                Code::PortTaken,
                text!("Cannot listen on port {port}: {error}", "无法监听端口 {port}：{error}"),
            )
            .fix(text!("Choose another port.", "请换一个端口。"))
        };
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(cannot_listen)?;
        let own_origin = format!("http://{}", listener.local_addr().map_err(cannot_listen)?);
        let url = mcplumb_web::parse_url(&format!("{own_origin}{}", upstream.path()))?;
        let forwarder = Forwarder {
            client: hyper_client(&upstream)?,
            oauth: OAuthFront::new(&upstream, &own_origin, &observer),
            server_url: upstream,
            own_origin,
            observer,
            stopped: CancellationToken::new(),
        };
        Ok(Self { url, listener, forwarder })
    }

    /// Runs until it is dropped.
    pub async fn serve(self) {
        // Axum closes idle connections then, but would let an open event stream run on.
        let _stop = self.forwarder.stopped.clone().drop_guard();
        let router = axum::Router::new().fallback(forward).with_state(Arc::new(self.forwarder));
        if let Err(error) = axum::serve(self.listener.tap_io(set_nodelay), router).await {
            tracing::warn!(%error, "the proxy stopped");
        }
    }
}

fn hyper_client(server_url: &Url) -> Result<HyperClient> {
    let tls =
        mcplumb_web::tls_config().map_err(|error| mcplumb_web::explain(server_url, &error))?;
    let mut tcp = mcplumb_web::tcp_connector();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let connector = hyper_rustls::HttpsConnectorBuilder::new()
        .with_tls_config(tls)
        .https_or_http()
        .enable_http1()
        .wrap_connector(tcp);
    Ok(Client::builder(hyper_util::rt::TokioExecutor::new()).build(connector))
}

pub fn set_nodelay(stream: &mut TcpStream) {
    if let Err(error) = stream.set_nodelay(true) {
        tracing::debug!(%error, "cannot turn off the delay of a client's connection");
    }
}

async fn forward(State(forwarder): State<Arc<Forwarder>>, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    let mut url = forwarder.server_url_for(&parts.uri);
    let method = parts.method.clone();
    let head = |url: &Url, status, headers: &HeaderMap| {
        HttpHead::new(method.as_str(), url.as_str(), status, headers)
    };
    let mut tracer = Tracer::new(&forwarder.observer);
    if is_foreign(&parts.headers) {
        tracer.request(head(&url, None, &parts.headers), Content::Http, &[]);
        return own_response(StatusCode::FORBIDDEN, &tracer.failed(foreign_origin()));
    }
    let Ok(mut body) = axum::body::to_bytes(body, MAX_MESSAGE_BYTES).await else {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    };
    let mut is_resource_metadata = false;
    match forwarder.oauth.route(&parts.uri, &url, &body).await {
        Ok(Route::Untouched) => {}
        Ok(Route::Answered(response)) => return response,
        Ok(Route::ResourceMetadata(real)) => {
            parts.headers.remove(header::ACCEPT_ENCODING);
            (url, is_resource_metadata) = (real, true);
        }
        Ok(Route::Token { url: real, body: form }) => {
            parts.headers.remove(header::CONTENT_LENGTH);
            (url, body) = (real, form.into());
        }
        Err(problem) => return own_response(StatusCode::BAD_GATEWAY, &tracer.failed(problem)),
    }
    tracer.session = session_number(&parts.headers);
    let (content, stored) = as_stored(&body);
    tracer.request(head(&url, None, &parts.headers), content, &stored);

    remove_hop_by_hop(&mut parts.headers);
    parts.headers.remove(header::HOST);
    parts.version = axum::http::Version::HTTP_11;
    let Ok(uri) = url.as_str().parse() else { return StatusCode::BAD_REQUEST.into_response() };
    parts.uri = uri;
    match forwarder.client.request(Request::from_parts(parts, Body::from(body))).await {
        Ok(response) => {
            tracer.response(head(&url, Some(response.status().as_u16()), response.headers()));
            let response = forwarder.pass_response_on(response.map(Body::new), &method, tracer);
            if is_resource_metadata {
                forwarder.with_own_resource(response).await
            } else {
                response
            }
        }
        Err(error) => {
            let problem = tracer.failed(mcplumb_web::explain(&url, &error));
            own_response(StatusCode::BAD_GATEWAY, &problem)
        }
    }
}

impl Forwarder {
    /// The server's own query is kept only for its own path, and only if the client sends none.
    fn server_url_for(&self, requested: &Uri) -> Url {
        let mut url = self.server_url.clone();
        url.set_path(requested.path());
        if requested.query().is_some() || url.path() != self.server_url.path() {
            url.set_query(requested.query());
        }
        url
    }

    async fn with_own_resource(&self, response: Response) -> Response {
        let (mut parts, body) = response.into_parts();
        let Ok(body) = axum::body::to_bytes(body, MAX_MESSAGE_BYTES).await else {
            return StatusCode::BAD_GATEWAY.into_response();
        };
        parts.headers.remove(header::CONTENT_LENGTH);
        Response::from_parts(
            parts,
            self.oauth.resource_metadata(&body).map_or(body, Bytes::from).into(),
        )
    }

    fn pass_response_on(&self, response: Response, method: &Method, tracer: Tracer) -> Response {
        let (mut parts, body) = response.into_parts();
        remove_hop_by_hop(&mut parts.headers);
        self.oauth.rewrite_challenge(&mut parts.headers);
        let mut rewrite = OriginRewrite {
            server: format!("{}/", self.server_url.origin().ascii_serialization()),
            proxy: format!("{}/", self.own_origin),
            awaits_endpoint: false,
        };
        if let Some(location) = rewrite.location(&parts.headers) {
            parts.headers.insert(header::LOCATION, location);
        }
        let mut recorder = ResponseRecorder::new(tracer, &parts.headers);
        if method == Method::GET && recorder.is_uncompressed_event_stream() {
            rewrite.awaits_endpoint = true;
            parts.headers.remove(header::CONTENT_LENGTH);
            recorder.tracer.flush();
        }
        // When the client leaves, this stream is dropped, and the server's connection closes too.
        let chunks = body.into_data_stream().map(move |chunk| {
            let chunk = chunk?;
            recorder.push(&chunk);
            Ok::<_, axum::Error>(rewrite.endpoint(chunk))
        });
        let until_stopped = chunks.take_until(self.stopped.clone().cancelled_owned());
        Response::from_parts(parts, Body::from_stream(until_stopped))
    }
}

/// A server that names an address of its own in full would lead the client around the proxy.
struct OriginRewrite {
    /// Both end with a slash.
    server: String,
    proxy: String,
    /// The response may be a legacy SSE stream, whose first data is the address for messages.
    awaits_endpoint: bool,
}

impl OriginRewrite {
    /// None unless the response redirects within the server.
    fn location(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        let path = headers.get(header::LOCATION)?.to_str().ok()?.strip_prefix(&self.server)?;
        format!("{}{path}", self.proxy).try_into().ok()
    }

    fn endpoint(&mut self, chunk: Bytes) -> Bytes {
        if self.awaits_endpoint
            && let Ok(text) = str::from_utf8(&chunk)
            && text.contains("data:")
        {
            self.awaits_endpoint = false;
            let (from, to) = (format!("data: {}", self.server), format!("data: {}", self.proxy));
            return text.replacen(&from, &to, 1).into();
        }
        chunk
    }
}

/// The server sees its own Host, so the check against DNS rebinding has to happen here.
fn is_foreign(headers: &HeaderMap) -> bool {
    let is_local = |address: &str| Url::parse(address).is_ok_and(|url| is_loopback(&url));
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let has_local_host = text(header::HOST).is_some_and(|host| is_local(&format!("http://{host}")));
    let has_foreign_origin = text(header::ORIGIN).is_some_and(|origin| !is_local(origin));
    !has_local_host || has_foreign_origin
}

/// Zero outside a session.
fn session_number(headers: &HeaderMap) -> u64 {
    match headers.get("mcp-session-id") {
        Some(id) => BuildHasherDefault::<DefaultHasher>::default().hash_one(id.as_bytes()),
        None => 0,
    }
}

pub fn remove_hop_by_hop(headers: &mut HeaderMap) {
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
}

fn own_response(status: StatusCode, problem: &Problem) -> Response {
    (status, problem.to_string()).into_response()
}

fn foreign_origin() -> Problem {
    Problem::new(
        Code::ForeignOrigin,
        text!(
            "The proxy refused a request whose Host or Origin is not this machine.",
            "代理拒绝了一个 Host 或 Origin 不是本机的请求。"
        ),
    )
}
