use std::net::Ipv4Addr;

use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::IntoResponse;
use mcplumb_findings::{Code, Problem, Result, text};
use tokio::net::TcpListener;
use tokio::sync::mpsc;

const PAGE: &str = "You can go back to mcplumb now.\n现在可以回到 mcplumb 了。\n";

/// The loopback address that the browser returns to.
pub struct Callback {
    pub url: String,
    listener: TcpListener,
}

impl Callback {
    pub async fn listen(port: u16) -> Result<Self> {
        let failed = |error| {
            Problem::new(
                Code::SignIn,
                text!(
                    "Cannot listen on port {port} for the browser: {error}",
                    "无法在端口 {port} 上等待浏览器：{error}"
                ),
            )
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        Ok(Self { url: format!("http://{address}/callback"), listener })
    }

    /// The address that the browser came back with. A request without our `state` is not ours, and
    /// is turned away.
    pub async fn wait(self, state: String) -> Result<String> {
        let (queries, mut returned) = mpsc::unbounded_channel();
        let router = axum::Router::new()
            .route("/callback", axum::routing::get(receive))
            .with_state(ExpectedReturn { state, queries });
        tokio::select! {
            Some(query) = returned.recv() => Ok(format!("{}?{query}", self.url)),
            _ = axum::serve(self.listener, router) => Err(no_return()),
        }
    }
}

#[derive(Clone)]
struct ExpectedReturn {
    /// OAuth's `state` parameter.
    state: String,
    queries: mpsc::UnboundedSender<String>,
}

async fn receive(State(expected): State<ExpectedReturn>, uri: Uri) -> impl IntoResponse {
    let query = uri.query().unwrap_or_default();
    let is_ours = url::form_urlencoded::parse(query.as_bytes())
        .any(|(name, value)| name == "state" && value == expected.state);
    let is_accepted = is_ours && expected.queries.send(query.to_owned()).is_ok();
    let status = if is_accepted { StatusCode::OK } else { StatusCode::BAD_REQUEST };
    (status, [(header::CONNECTION, "close")], PAGE)
}

fn no_return() -> Problem {
    Problem::new(Code::SignIn, text!("The browser did not come back.", "浏览器没有返回。"))
}
