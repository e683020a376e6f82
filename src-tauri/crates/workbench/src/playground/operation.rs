//! A call, and what came of it.

use mcplumb_findings::{Code, Finding, Layer, Problem, Result, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use ts_rs::TS;

use crate::target::Target;

/// Arguments are JSON text, so they arrive as they were typed.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Operation {
    Tool {
        name: String,
        arguments: String,
    },
    Resource {
        uri: String,
    },
    Prompt {
        name: String,
        arguments: String,
    },
    /// Any message at all.
    Raw {
        message: String,
    },
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct Call {
    pub target: Target,
    pub operation: Operation,
}

#[derive(Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CallOutcome {
    /// JSON text, as the server sent it. None for a message that gets no answer.
    pub result: Option<String>,
    /// A JSON-RPC error, in place of a result.
    pub error: Option<String>,
    /// There is an error, or the result says that the tool failed.
    pub failed: bool,
    pub duration_ms: u64,
    pub findings: Vec<Finding>,
    /// Where its frames are in Traffic.
    pub exchange: Option<i64>,
    /// How often the session had been restarted by then.
    pub restarts: u64,
    /// The address of the tool's page, where the window has shown it.
    pub page: Option<String>,
}

impl CallOutcome {
    /// The call did not fail, and a client would take its result.
    pub fn is_usable(&self) -> bool {
        let spoils_result =
            |finding: &Finding| finding.is_error() && finding.layer == Layer::Results;
        !self.failed && !self.findings.iter().any(spoils_result)
    }
}

/// Any JSON goes: a tester may send bad input on purpose.
pub(crate) fn parse_arguments(arguments: &str) -> Result<Box<RawValue>> {
    let json = if arguments.trim().is_empty() { "{}" } else { arguments };
    serde_json::from_str(json).map_err(|error| {
        let message = text!("The arguments are not JSON: {error}", "参数不是 JSON：{error}");
        Problem::new(Code::Usage, message)
    })
}

/// The text of a result, for a terminal or a model. What has none is named by its kind, or left as
/// JSON.
pub fn result_as_text(result: &str) -> String {
    let parsed: Value = serde_json::from_str(result).unwrap_or_default();
    for key in ["content", "contents", "messages"] {
        if let Some(items) = parsed[key].as_array()
            && !items.is_empty()
        {
            let texts: Option<Vec<String>> = items.iter().map(item_as_text).collect();
            return match texts {
                Some(texts) => texts.join("\n"),
                None => result.to_owned(),
            };
        }
    }
    result.to_owned()
}

fn item_as_text(item: &Value) -> Option<String> {
    // A prompt's message wraps its block.
    let block = item.get("content").unwrap_or(item);
    if let Some(text) = block["text"].as_str().or(block["resource"]["text"].as_str()) {
        return Some(text.to_owned());
    }
    let names = [&block["mimeType"], &block["uri"], &block["resource"]["uri"]];
    let name = names.into_iter().find_map(Value::as_str)?;
    Some(format!("[{name}]"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_without_text_are_named_by_their_kind() {
        let result = r#"{"content": [{"text": "a"}, {"mimeType": "image/png", "data": ""}]}"#;
        assert_eq!(result_as_text(result), "a\n[image/png]");
    }

    #[test]
    fn a_result_with_a_block_that_cannot_be_named_stays_json() {
        let result = r#"{"content": [{"text": "a"}, {"type": "new"}]}"#;
        assert_eq!(result_as_text(result), result);
    }
}
