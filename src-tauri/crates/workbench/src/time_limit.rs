//! How long a server is waited for.

use std::time::Duration;

use mcplumb_findings::{Problem, text};
use mcplumb_mcp::Failure;

pub fn seconds(seconds: Option<f64>) -> Option<Duration> {
    // A day is as good as for ever, and cannot overflow a clock.
    Duration::try_from_secs_f64(seconds?.min(86_400.0)).ok()
}

pub async fn within<T>(
    limit: Duration,
    request: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    match tokio::time::timeout(limit, request).await {
        Ok(answer) => answer,
        Err(_) => Err(no_answer(limit).into()),
    }
}

pub fn no_answer(limit: Duration) -> Problem {
    mcplumb_mcp::no_answer(limit).fix(text!(
        "Look at its stderr in Traffic, or allow more time.",
        "请在流量页查看它的 stderr，或放宽时间限制。"
    ))
}
