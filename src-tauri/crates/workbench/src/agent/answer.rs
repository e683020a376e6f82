//! Every answer is masked, and small.

use mcplumb_findings::{Finding, Problem, mask};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

/// About 3,000 tokens.
pub const PAGE_BYTES: usize = 12_000;
const LONG_TEXT_BYTES: usize = 1500;

pub fn success(value: Value) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(tidied(value).to_string())])
}

pub fn failure(problem: &Problem) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(tidied(of_problem(problem)).to_string())])
}

/// Each part has masked its own text. This is a last look for secrets that are known.
fn tidied(value: Value) -> Value {
    match value {
        Value::String(text) => mask::known_values(&text).into(),
        Value::Array(items) => items.into_iter().map(tidied).collect(),
        Value::Object(members) => {
            let filled = members.into_iter().filter(|(_, member)| !member.is_null());
            filled.map(|(key, member)| (key, tidied(member))).collect()
        }
        other => other,
    }
}

/// It is masked first, so that no cut leaves half a secret.
pub fn shortened(text: &str, bytes: usize) -> String {
    let text = mask::known_values(text);
    if text.len() <= bytes {
        return text;
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)])
}

pub fn of_problem(Problem { code, message, fix, evidence }: &Problem) -> Value {
    json!({
        "code": code,
        "message": shortened(&message.en, LONG_TEXT_BYTES),
        "evidence": evidence.as_ref().map(|text| shortened(text, LONG_TEXT_BYTES)),
        "fix": fix.as_ref().map(|fix| shortened(&fix.en, LONG_TEXT_BYTES)),
    })
}

pub fn of_finding(finding: &Finding) -> Value {
    let mut value = of_problem(&finding.problem);
    value["severity"] = json!(finding.severity);
    value["client"] = json!(finding.client);
    value["server"] = json!(finding.server);
    value["file"] = json!(finding.file.as_ref().map(|file| file.to_string_lossy()));
    value["line"] = json!(finding.position.map(|position| position.line));
    value
}

/// As many of the items from `cursor` on as fit, and at least one.
pub fn page(key: &str, items: &[Value], cursor: Option<usize>) -> Value {
    let start = cursor.unwrap_or(0).min(items.len());
    let (mut end, mut bytes) = (start, 0);
    for item in &items[start..] {
        bytes += item.to_string().len();
        if bytes > PAGE_BYTES && end > start {
            break;
        }
        end += 1;
    }
    json!({ "total": items.len(), key: items[start..end], "next_cursor": (end < items.len()).then_some(end) })
}
