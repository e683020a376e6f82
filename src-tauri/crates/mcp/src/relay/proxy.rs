//! A loopback reverse proxy that changes nothing but the address.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures_util::StreamExt;
use hyper_util::client::legacy::Client;
use mcplumb_findings::{Code, Problem, Result, mask, text};
use mcplumb_web::{EventParser, MAX_MESSAGE_BYTES, TcpConnector, is_loopback};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::link::Tracer;
use crate::{Content, Envelope, HttpHead, Kind, Observer};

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

pub struct Proxy {
    /// The address to give to the client.
    pub url: Url,
    listener: TcpListener,
    upstream: Upstream,
}

struct Upstream {
    url: Url,
    own_origin: String,
    /// Hyper's own client, because reqwest would add an Accept header where the client sent none.
    client: Client<hyper_rustls::HttpsConnector<TcpConnector>, Body>,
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
        let tls =
            mcplumb_web::tls_config().map_err(|error| mcplumb_web::explain(&upstream, &error))?;
        let tls = hyper_rustls::HttpsConnectorBuilder::new().with_tls_config(tls);
        let mut tcp = mcplumb_web::tcp_connector();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let client = Client::builder(hyper_util::rt::TokioExecutor::new())
            .build(tls.https_or_http().enable_http1().wrap_connector(tcp));
        let url = mcplumb_web::parse_url(&format!("{own_origin}{}", upstream.path()))?;
        Ok(Self {
            url,
            listener,
            upstream: Upstream {
                url: upstream,
                own_origin,
                client,
                observer,
                stopped: CancellationToken::new(),
            },
        })
    }

    /// Runs until it is dropped.
    pub async fn serve(self) {
        // Axum closes idle connections then, but would let an open event stream run on.
        let _stop = self.upstream.stopped.clone().drop_guard();
        let router = axum::Router::new().fallback(forward).with_state(Arc::new(self.upstream));
        axum::serve(self.listener.tap_io(|stream| drop(stream.set_nodelay(true))), router)
            .await
            .ok();
    }
}

async fn forward(State(upstream): State<Arc<Upstream>>, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    let mut url = upstream.url.clone();
    url.set_path(parts.uri.path());
    if parts.uri.query().is_some() || url.path() != upstream.url.path() {
        url.set_query(parts.uri.query());
    }
    let method = parts.method.to_string();
    let head = |status: Option<StatusCode>, headers: &HeaderMap| {
        HttpHead::new(&method, url.as_str(), status.map(|status| status.as_u16()), headers)
    };
    let mut tracer = Tracer::new(&upstream.observer);
    if is_foreign(&parts.headers) {
        tracer.request(head(None, &parts.headers), Content::Http, &[]);
        let problem = Problem::new(
            Code::ForeignOrigin,
            text!(
                "The proxy refused a request whose Host or Origin is not this machine.",
                "代理拒绝了一个 Host 或 Origin 不是本机的请求。"
            ),
        );
        return (StatusCode::FORBIDDEN, tracer.failed(problem).to_string()).into_response();
    }
    let Ok(body) = axum::body::to_bytes(body, MAX_MESSAGE_BYTES).await else {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    };
    let session = parts.headers.get("mcp-session-id").map(|id| id.as_bytes());
    tracer.session =
        session.map_or(0, |id| BuildHasherDefault::<DefaultHasher>::default().hash_one(id));
    let (content, stored) = as_stored(&body);
    tracer.request(head(None, &parts.headers), content, &stored);

    end_to_end(&mut parts.headers);
    parts.headers.remove(header::HOST);
    parts.version = axum::http::Version::HTTP_11;
    let Ok(uri) = url.as_str().parse() else { return StatusCode::BAD_REQUEST.into_response() };
    parts.uri = uri;
    let (mut parts, body) =
        match upstream.client.request(Request::from_parts(parts, Body::from(body))).await {
            Ok(response) => response.into_parts(),
            Err(error) => {
                return (
                    StatusCode::BAD_GATEWAY,
                    tracer.failed(mcplumb_web::explain(&url, &error)).to_string(),
                )
                    .into_response();
            }
        };
    tracer.response(head(Some(parts.status), &parts.headers));
    end_to_end(&mut parts.headers);
    let origins =
        (format!("{}/", url.origin().ascii_serialization()), format!("{}/", upstream.own_origin));
    let location = parts.headers.get(header::LOCATION).and_then(|location| {
        Some(format!("{}{}", origins.1, location.to_str().ok()?.strip_prefix(&origins.0)?))
    });
    if let Some(Ok(location)) = location.map(TryInto::try_into) {
        parts.headers.insert(header::LOCATION, location);
    }

    let mut copy = Transcript::new(tracer, &parts.headers);
    let mut readdress =
        (method == "GET" && copy.events.is_some() && copy.gzip.is_none()).then_some(origins);
    if readdress.is_some() {
        copy.tracer.flush();
        parts.headers.remove(header::CONTENT_LENGTH);
    }
    // When the client leaves, this stream is dropped, and the upstream connection closes with it.
    let chunks = Body::new(body).into_data_stream().map(move |chunk| {
        let chunk = chunk?;
        copy.push(&chunk);
        Ok::<_, axum::Error>(readdress_endpoint(chunk, &mut readdress))
    });
    Response::from_parts(
        parts,
        Body::from_stream(chunks.take_until(upstream.stopped.clone().cancelled_owned())),
    )
}

/// The upstream sees its own Host, so the check against DNS rebinding has to happen here.
fn is_foreign(headers: &HeaderMap) -> bool {
    let is_local = |address: &str| Url::parse(address).is_ok_and(|url| is_loopback(&url));
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    !text(header::HOST).is_some_and(|host| is_local(&format!("http://{host}")))
        || text(header::ORIGIN).is_some_and(|origin| !is_local(origin))
}

fn end_to_end(headers: &mut HeaderMap) {
    HOP_BY_HOP.iter().for_each(|name| drop(headers.remove(*name)));
}

/// A body that is no message is masked, because it may be a token request or response on the same origin.
fn as_stored(body: &[u8]) -> (Content, Cow<'_, [u8]>) {
    match Envelope::parse(body).kind {
        Kind::Junk => {
            (Content::Http, mask::text(&String::from_utf8_lossy(body)).into_bytes().into())
        }
        _ => (Content::Message, body.into()),
    }
}

/// A legacy server that names its message address in full would lead the client around the proxy.
fn readdress_endpoint(chunk: Bytes, origins: &mut Option<(String, String)>) -> Bytes {
    let Some(text) = origins
        .as_ref()
        .and_then(|_| str::from_utf8(&chunk).ok())
        .filter(|text| text.contains("data:"))
    else {
        return chunk;
    };
    let Some((from, to)) = origins.take() else { return chunk };
    text.replacen(&format!("data: {from}"), &format!("data: {to}"), 1).into()
}

/// Reads a copy of a response as it streams past.
struct Transcript {
    tracer: Tracer,
    events: Option<EventParser>,
    gzip: Option<flate2::write::GzDecoder<Vec<u8>>>,
    body: Vec<u8>,
}

impl Transcript {
    fn new(tracer: Tracer, headers: &HeaderMap) -> Self {
        let has = |name, prefix: &str| {
            headers.get(name).is_some_and(|value| value.as_bytes().starts_with(prefix.as_bytes()))
        };
        let gzip = has(header::CONTENT_ENCODING, "gzip")
            .then(|| flate2::write::GzDecoder::new(Vec::new()));
        Self {
            tracer,
            events: has(header::CONTENT_TYPE, "text/event-stream").then(EventParser::default),
            gzip,
            body: Vec::new(),
        }
    }

    fn push(&mut self, chunk: &[u8]) {
        let unpacked = self.gzip.as_mut().map(|gzip| {
            gzip.write_all(chunk).and_then(|()| gzip.flush()).ok();
            std::mem::take(gzip.get_mut())
        });
        let chunk = unpacked.as_deref().unwrap_or(chunk);
        match &mut self.events {
            Some(events) => {
                events.push(chunk).into_iter().for_each(|event| drop(self.tracer.event(event)))
            }
            None if self.body.len() < MAX_MESSAGE_BYTES => self.body.extend_from_slice(chunk),
            None => {}
        }
    }
}

impl Drop for Transcript {
    fn drop(&mut self) {
        self.events.as_mut().and_then(EventParser::finish).map(|event| self.tracer.event(event));
        if !self.body.is_empty() {
            let (content, stored) = as_stored(&self.body);
            self.tracer.received(content, stored);
        }
    }
}
