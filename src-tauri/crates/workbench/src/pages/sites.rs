//! The two servers behind a page's window. Each has a port of its own on loopback, and so an origin
//! of its own, and answers only under its token.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use mcplumb_mcp::apps::BlockedLoad;
use tokio::net::TcpListener;

use super::messages::{MAX_PAGE_MESSAGE, NetworkAccess};
use super::socket;
use super::viewer::Viewer;

/// Without `allow-same-origin`, so that no cookie or storage is shared between pages.
const SANDBOX: &str = "sandbox allow-scripts allow-forms";
/// One unit of a message takes at most three bytes, or two where it is escaped.
const MAX_SOCKET_BYTES: usize = MAX_PAGE_MESSAGE * 4;

#[derive(Clone)]
pub struct Site {
    pub origin: String,
    pub token: String,
}

impl Site {
    fn of(listener: &TcpListener) -> io::Result<Self> {
        let token = uuid::Uuid::new_v4().simple().to_string();
        Ok(Self { origin: format!("http://{}", listener.local_addr()?), token })
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}/{}/{path}", self.origin, self.token)
    }

    fn behind_token(&self, routes: Router<Arc<Viewer>>, viewer: &Arc<Viewer>) -> Router {
        Router::new().nest(&format!("/{}", self.token), routes).with_state(viewer.clone())
    }
}

pub struct Sites {
    pub host: Site,
    pub page: Site,
    host_listener: TcpListener,
    page_listener: TcpListener,
}

impl Sites {
    pub async fn listen() -> io::Result<Self> {
        let host_listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let page_listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (host, page) = (Site::of(&host_listener)?, Site::of(&page_listener)?);
        Ok(Self { host, page, host_listener, page_listener })
    }

    /// Until it is dropped.
    pub async fn serve(self, viewer: &Arc<Viewer>) {
        let for_host = Router::new()
            .route("/page.html", get(host_document))
            .route("/assets/{name}", get(asset))
            .route("/socket", get(connect))
            .route("/report", post(report_of_host));
        let for_page = Router::new()
            .route("/{showing}/", get(page_document))
            .route("/{showing}/report", post(report_of_page))
            .route("/{showing}/offline", post(report_offline));
        let (of_host, of_page) = tokio::join!(
            axum::serve(self.host_listener, self.host.behind_token(for_host, viewer)),
            axum::serve(self.page_listener, self.page.behind_token(for_page, viewer)),
        );
        if let Err(error) = of_host.and(of_page) {
            tracing::warn!("a page is no longer served: {error}");
        }
    }
}

/// Its `frame-src` is what keeps the page from going to another address.
async fn host_document(State(viewer): State<Arc<Viewer>>) -> Response {
    let Some(asset) = viewer.desktop.asset("page.html") else { return not_found() };
    let socket = viewer.host_site.url("socket").replacen("http", "ws", 1);
    let (page, report) = (viewer.page_site.url(""), viewer.host_site.url("report"));
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
         connect-src {socket}; frame-src {page}; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'; report-uri {report}"
    );
    document(&policy, asset.bytes)
}

async fn page_document(State(viewer): State<Arc<Viewer>>, Path(id): Path<u64>) -> Response {
    let loadable = viewer.with_showing(|showing| {
        let page = showing.loadable().filter(|_| showing.id == id)?;
        Some((page.clone(), showing.network))
    });
    let Some(Some((page, network))) = loadable else { return not_found() };
    let reports_to = |path| format!("report-uri {}", viewer.page_site.url(&format!("{id}/{path}")));
    let (own, host) = (page.policy.directives(), &viewer.host_site.origin);
    let mut policy = format!("{own}; {SANDBOX}; frame-ancestors {host}; {}", reports_to("report"));
    // A second policy, so that the first still reports what the page's own does not allow.
    if network == NetworkAccess::Off {
        let offline = page.policy.without_network().directives();
        policy += &format!(", {offline}; {}", reports_to("offline"));
    }
    document(&policy, page.html.clone())
}

async fn asset(State(viewer): State<Arc<Viewer>>, Path(name): Path<String>) -> Response {
    match viewer.desktop.asset(&format!("assets/{name}")) {
        Some(asset) => ([(header::CONTENT_TYPE, asset.media_type)], asset.bytes).into_response(),
        None => not_found(),
    }
}

async fn connect(
    State(viewer): State<Arc<Viewer>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if headers.get(header::ORIGIN).is_none_or(|origin| *origin != viewer.host_site.origin) {
        return StatusCode::FORBIDDEN.into_response();
    }
    let upgrade = upgrade.max_message_size(MAX_SOCKET_BYTES).max_frame_size(MAX_SOCKET_BYTES);
    upgrade.on_upgrade(|socket| socket::talk(viewer, socket))
}

async fn report_of_page(State(viewer): State<Arc<Viewer>>, Path(id): Path<u64>, report: Bytes) {
    viewer.note_blocked(id, |page| BlockedLoad::reported(&report, page, &viewer.page_site.origin));
}

async fn report_offline(State(viewer): State<Arc<Viewer>>, Path(id): Path<u64>, report: Bytes) {
    let load = BlockedLoad::reported(&report, "", &viewer.page_site.origin);
    if let Some(load) = load.filter(BlockedLoad::is_of_network) {
        viewer.note_kept_offline(id, &load);
    }
}

async fn report_of_host(State(viewer): State<Arc<Viewer>>, report: Bytes) {
    let Some(id) = viewer.with_showing(|showing| showing.id) else { return };
    viewer.note_blocked(id, |page| {
        let load = BlockedLoad::reported(&report, page, &viewer.page_site.origin)?;
        let is_navigation = load.directive == "frame-src";
        is_navigation.then(|| BlockedLoad::new(BlockedLoad::NAVIGATION, &load.address, page))
    });
}

/// No referrer is sent, since it would hold the token.
fn document(policy: &str, html: Vec<u8>) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_DNS_PREFETCH_CONTROL, "off"),
    ];
    (headers, html).into_response()
}

fn not_found() -> Response {
    StatusCode::NOT_FOUND.into_response()
}
