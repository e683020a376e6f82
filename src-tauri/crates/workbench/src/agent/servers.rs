use mcplumb_findings::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::answer::{of_finding, page, shortened};
use crate::Workbench;

const COMMAND_BYTES: usize = 300;
const MAX_FILE_ERRORS: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    filter: Option<String>,
    cursor: Option<usize>,
}

pub async fn list(workbench: &Workbench, Listing { filter, cursor }: Listing) -> Result<Value> {
    let (overview, healths) = workbench.servers.overview_with_health().await?;
    let filter = filter.unwrap_or_default().to_lowercase();
    let mut rows = Vec::new();
    for (server, health) in overview.servers.iter().zip(healths) {
        let error = health.issues.iter().chain(&health.blocked_by).find(|it| it.finding.is_error());
        // The filter sees only what is masked, or it could be used to spell a secret out.
        let command = shortened(&server.summary, COMMAND_BYTES);
        let searched =
            format!("{} {} {command}", server.address, json!(health.status)).to_lowercase();
        if filter.split_whitespace().all(|word| searched.contains(word)) {
            rows.push(json!({
                "address": server.address,
                "status": health.status,
                "error": error.map(|issue| issue.finding.problem.code),
                "transport": server.transport,
                "command": command,
                "file": server.file.to_string_lossy(),
                "recording": server.recording.then_some(true),
            }));
        }
    }
    let mut answer = page("servers", &rows, cursor);
    let of_files = overview.findings.iter().filter(|it| it.is_error() && it.server.is_none());
    let of_files: Vec<Value> = of_files.take(MAX_FILE_ERRORS).map(of_finding).collect();
    if cursor.is_none() && !of_files.is_empty() {
        answer["file_errors"] = of_files.into();
    }
    Ok(answer)
}
