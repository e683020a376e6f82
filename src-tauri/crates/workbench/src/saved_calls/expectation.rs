//! Whether a result is the one that was expected.

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::Value;

use crate::playground::CallOutcome;

const SHOWN_BYTES: usize = 2000;

pub(super) fn parse_expected(expected: &str) -> Result<Value> {
    serde_json::from_str(expected).map_err(|error| {
        Problem::new(
            Code::Usage,
            text!("The expected result is not JSON: {error}", "预期结果不是 JSON：{error}"),
        )
    })
}

pub(super) fn judge(outcome: &CallOutcome, expected: Option<&str>) -> Result<()> {
    let actual = match &outcome.error {
        Some(error) => format!("{{\"error\":{error}}}"),
        None => outcome.result.clone().unwrap_or_default(),
    };
    let expected = parse_expected(expected.unwrap_or("{}"))?;
    let unexpected = |message| {
        let shown = &actual[..actual.floor_char_boundary(SHOWN_BYTES)];
        Problem::new(Code::UnexpectedResult, message).evidence(shown)
    };
    let expects_failure = expected["isError"] == true || expected.get("error").is_some();
    if outcome.failed && !expects_failure {
        return Err(unexpected(text!("The call failed.", "调用失败。")));
    }
    match first_difference(&expected, &serde_json::from_str(&actual).unwrap_or_default(), "") {
        Some(path) => Err(unexpected(text!(
            "The result differs from the expected one at {path}.",
            "结果在 {path} 处与预期不同。"
        ))),
        None => Ok(()),
    }
}

/// An object may have more members than expected. A list must have as many items.
fn first_difference(expected: &Value, actual: &Value, path: &str) -> Option<String> {
    match (expected, actual) {
        (Value::Object(members), Value::Object(_)) => members.iter().find_map(|(key, value)| {
            first_difference(value, &actual[key], &format!("{path}/{key}"))
        }),
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            items.iter().enumerate().find_map(|(index, item)| {
                first_difference(item, &others[index], &format!("{path}/{index}"))
            })
        }
        _ if mcplumb_clients::document::same(expected, actual) => None,
        _ if path.is_empty() => Some("/".to_owned()),
        _ => Some(path.to_owned()),
    }
}
