//! Requests that a session makes for a tool's page, beside the user's own.

use mcplumb_doctor::Seen;
use mcplumb_mcp::{Envelope, Failure, RawObject};
use serde_json::value::RawValue;

use super::Session;
use crate::time_limit::no_answer;

/// Begins the progress token of each such request, which tells it from the user's in the log too.
pub const PAGE_TOKEN: &str = "mcplumb-page-";

impl Session {
    /// Each report of progress renews the time limit.
    pub async fn request_for_page(
        &self,
        method: &str,
        params: RawObject,
        on_progress: impl Fn(RawObject),
    ) -> Result<Box<RawValue>, Failure> {
        let token = format!("{PAGE_TOKEN}{}", uuid::Uuid::new_v4().simple());
        let mut reports = self.events.progress_for(&token);
        let mut meta: RawObject = params.get("_meta").unwrap_or_default();
        // These are the connection's to set.
        meta.0.retain(|key, _| !key.starts_with("io.modelcontextprotocol/"));
        let params = params.with("_meta", &meta.with("progressToken", &token));

        let mut answer = Box::pin(async {
            if method != "tools/call" {
                return self.connection.complete(method, params).await;
            }
            let name: String = params.get("name").unwrap_or_default();
            let tool = self.tools_named(&name).into_iter().next().unwrap_or_default();
            self.connection.call_tool(&tool, params).await
        });
        let limit = self.call_limit();
        loop {
            tokio::select! {
                biased;
                Some(report) = reports.recv() => on_progress(report),
                answer = &mut answer => return answer,
                () = self.silence_of(limit) => return Err(no_answer(limit).into()),
            }
        }
    }
}

pub(super) fn is_request_for_page(seen: &Seen) -> bool {
    let token = Envelope::parse(&seen.frame.bytes).meta("progressToken").unwrap_or_default();
    token.as_str().is_some_and(|token| token.starts_with(PAGE_TOKEN))
}
