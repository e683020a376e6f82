//! Whether a remote server that works would still work with our bridge in between.

use std::sync::Arc;
use std::time::Duration;

use mcplumb_clients::{Entry, Launch};
use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use mcplumb_system::shell;

use crate::launcher::Launcher;
use crate::probe::{ProbeRun, Prober};

const REACH_LIMIT: Duration = Duration::from_secs(5);

pub struct BridgeCheck {
    launcher: Arc<Launcher>,
    prober: Arc<Prober>,
}

impl BridgeCheck {
    pub(crate) fn new(launcher: &Arc<Launcher>, prober: &Arc<Prober>) -> Arc<Self> {
        Arc::new(Self { launcher: launcher.clone(), prober: prober.clone() })
    }

    /// A client may have a login, a trusted certificate or a place on an allow-list that the bridge
    /// lacks, and only the server can say so.
    /// One that is merely down is no reason to refuse.
    pub async fn gets_through(&self, entry: &Entry) -> Result<()> {
        if !entry.server.is_remote() || entry.wrapper.is_some() {
            return Ok(());
        }
        let resolved = self.launcher.resolve_entry(entry.clone());
        let run = self.prober.run(&resolved, REACH_LIMIT).await;
        let Some(failure) = &run.probed.failure else { return Ok(()) };
        let is_unauthorized = failure.code == Code::HttpUnauthorized;
        if [Code::Tls, Code::HttpRedirect].contains(&failure.code) {
            return Err(cannot_get_through(entry, failure));
        }
        if is_unauthorized && !has_token(entry) {
            return Err(wants_login(entry));
        }
        if lacks_values(&resolved.launch) || !was_refused(&run, failure) {
            return Ok(());
        }
        let is_challenged = failure
            .evidence
            .as_ref()
            .is_some_and(|evidence| evidence.starts_with("WWW-Authenticate"));
        if is_unauthorized && is_challenged && !sends_authorization(&resolved.launch) {
            return Err(wants_login(entry));
        }
        Err(cannot_get_through(entry, failure))
    }
}

/// A server may list its tools for anyone, or be down just now, and still want a login later.
pub(super) fn note_on_login(entry: &Entry) -> Option<Text> {
    let is_secure = entry.server.url()?.starts_with("https://");
    if !is_secure || entry.wrapper.is_some() || has_token(entry) {
        return None;
    }
    let (address, label) = (shell::quote(&entry.address), entry.source.client.label);
    Some(text!(
        "If {label} signs in to this server, that login does not pass through the bridge. Sign in \
         with `mcplumb login {address}` then.",
        "如果 {label} 会登录该服务器，那次登录无法通过桥接。届时请运行 `mcplumb login {address}` 登录。"
    ))
}

/// The server is up and turns us away, as opposed to being down or busy.
fn was_refused(run: &ProbeRun, failure: &Problem) -> bool {
    match failure.code {
        Code::NotMcp | Code::SignIn => true,
        code if code.is_http_status() => {
            matches!(last_status(run), Some(400..=407 | 409..=428 | 430..=499))
        }
        _ => false,
    }
}

fn last_status(run: &ProbeRun) -> Option<u16> {
    let heads = run.frames.iter().filter_map(|seen| seen.frame.head.as_ref());
    heads.filter(|head| head.method != "DELETE").rev().find_map(|head| head.status)
}

/// The client will hand the bridge values that our probe went without, so a refusal of it proves
/// nothing.
fn lacks_values(launch: &Launch) -> bool {
    !launch.unresolved.is_empty() || !launch.gaps.is_empty() || !launch.blanked.is_empty()
}

fn sends_authorization(launch: &Launch) -> bool {
    launch.server.headers().iter().any(|header| header.name.eq_ignore_ascii_case("authorization"))
}

fn wants_login(entry: &Entry) -> Problem {
    let address = &entry.address;
    let message = text!(
        "{address} wants a login, and the client's own would not pass through the bridge.",
        "{address} 需要登录，而客户端自己的登录无法通过桥接。"
    );
    let address = shell::quote(address);
    let fix = text!(
        "Sign in first, in the playground or with `mcplumb login {address}`.",
        "请先在调试台中登录，或运行 `mcplumb login {address}`。"
    );
    Problem::new(Code::NotRecordable, message).fix(fix.followed_by(&proxy_advice()))
}

fn cannot_get_through(entry: &Entry, failure: &Problem) -> Problem {
    let address = &entry.address;
    let message = text!(
        "The bridge cannot get through to {address}, so putting it in between could break the \
         server.",
        "桥接无法连通 {address}，因此经由桥接可能会使该服务器无法工作。"
    );
    let fix = match &failure.fix {
        Some(fix) => fix.followed_by(&proxy_advice()),
        None => proxy_advice(),
    };
    Problem {
        code: Code::NotRecordable,
        message: message.followed_by(&failure.message),
        ..failure.clone()
    }
    .fix(fix)
}

fn proxy_advice() -> Text {
    text!(
        "To record the client's own requests, run `mcplumb proxy URL` and give the client the \
         address that it prints.",
        "要记录客户端自己的请求，请运行 `mcplumb proxy URL`，并让客户端使用它输出的地址。"
    )
}

fn has_token(entry: &Entry) -> bool {
    let Some(remote) = entry.server.as_remote() else { return false };
    let mut headers = remote.headers.iter().chain(&remote.env_headers);
    remote.bearer_env.is_some() || headers.any(|header| mask::is_secret_name(&header.name))
}
