//! Putting entries behind the tap, without breaking one that works.

use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_clients::{Draft, Entry};
use mcplumb_findings::{Problem, Result, Text, mask, text};

use crate::Workbench;

const REACH_LIMIT: Duration = Duration::from_secs(5);

impl Workbench {
    /// A client may have a login or a trust that the bridge lacks, and only the server can say so.
    /// One that is merely down is no reason to refuse.
    pub(super) async fn check_bridge_gets_through(&self, entry: &Entry) -> Result<()> {
        if !entry.server.is_remote() || entry.wrapper.is_some() {
            return Ok(());
        }
        let visit = self.visit(&self.resolve_entry(entry.clone()), Some(REACH_LIMIT), None).await;
        let Some(failure) = visit.probed.failure else { return Ok(()) };
        let address = &entry.address;
        match failure.code {
            "http-unauthorized" if !has_token(entry) => {
                let message = text!(
                    "{address} wants a login, and the client's own would not pass through the bridge.",
                    "{address} 需要登录，而客户端自己的登录无法通过桥接。"
                );
                let fix = text!(
                    "Sign in first, in the playground or with `mcplumb login {address}`.",
                    "请先在调试台中登录，或运行 `mcplumb login {address}`。"
                );
                Err(Problem::new("not-recordable", message).fix(fix))
            }
            "tls" | "http-redirect" => {
                let message = text!(
                    "The bridge cannot reach {address}, so putting it in between would break the server.",
                    "桥接无法连接 {address}，因此经由桥接会使该服务器无法工作。"
                );
                Err(Problem { code: "not-recordable", message: message.then(&failure.message), ..failure })
            }
            _ => Ok(()),
        }
    }

    pub(super) async fn start_recording_all(&self, draft: &mut Draft) -> Text {
        let mut entries = draft.catalog.entries();
        entries.retain(|entry| entry.enabled && entry.source.unread.is_none());
        let (shared, own): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.source.shared);
        for entry in &shared {
            let reason =
                text!("It is in a project's shared file; record it by name.", "它位于项目的共享文件中；请指名记录。");
            note_left_alone(draft, entry, &reason);
        }
        let checks = join_all(own.iter().map(|entry| self.check_bridge_gets_through(entry))).await;
        for (entry, check) in own.iter().zip(checks) {
            if let Err(problem) = check.and_then(|()| draft.start_recording(entry)) {
                note_left_alone(draft, entry, &problem.message);
            }
        }
        text!("Start recording every server", "开始记录所有服务器")
    }
}

pub(super) fn stop_recording_all(draft: &mut Draft) -> Text {
    for entry in draft.catalog.entries() {
        if let Err(problem) = draft.stop_recording(&entry) {
            note_left_alone(draft, &entry, &problem.message);
        }
    }
    text!("Stop recording every server", "停止记录所有服务器")
}

fn note_left_alone(draft: &mut Draft, entry: &Entry, reason: &Text) {
    let address = &entry.address;
    draft.note(text!("{address} was left as it is.", "{address} 保持不变。").then(reason));
}

fn has_token(entry: &Entry) -> bool {
    let mut headers = entry.server.headers.iter().chain(&entry.server.env_headers);
    entry.server.bearer_env.is_some() || headers.any(|header| mask::is_secret_name(&header.name))
}
