//! Whether a result is the one that was expected.

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::Value;

use crate::Outcome;

pub(super) fn parse_expected(expected: &str) -> Result<Value> {
    serde_json::from_str(expected).map_err(|error| {
        Problem::new(
            Code::Usage,
            text!("The expected result is not JSON: {error}", "预期结果不是 JSON：{error}"),
        )
    })
}

pub(super) fn judge(outcome: &Outcome, expected: Option<&str>) -> Result<()> {
    let actual = outcome.error.as_ref().map_or_else(
        || outcome.result.clone().unwrap_or_default(),
        |error| format!("{{\"error\":{error}}}"),
    );
    let expected =
        expected.map(parse_expected).transpose()?.unwrap_or(Value::Object(Default::default()));
    let expects_failure = expected["isError"] == true || expected.get("error").is_some();
    let message = match first_difference(
        &expected,
        &serde_json::from_str(&actual).unwrap_or_default(),
        String::new(),
    ) {
        _ if outcome.failed && !expects_failure => text!("The call failed.", "调用失败。"),
        Some(path) => text!(
            "The result differs from the expected one at {path}.",
            "结果在 {path} 处与预期不同。"
        ),
        None => return Ok(()),
    };
    Err(Problem::new(Code::UnexpectedResult, message)
        .evidence(&actual[..actual.floor_char_boundary(2000)]))
}

/// An object may have more members than expected. A list must have as many items.
fn first_difference(expected: &Value, actual: &Value, path: String) -> Option<String> {
    match (expected, actual) {
        (Value::Object(members), Value::Object(_)) => members.iter().find_map(|(key, value)| {
            first_difference(value, &actual[key], format!("{path}/{key}"))
        }),
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            items.iter().zip(others).enumerate().find_map(|(index, (item, other))| {
                first_difference(item, other, format!("{path}/{index}"))
            })
        }
        _ => (!mcplumb_clients::document::same(expected, actual))
            .then(|| if path.is_empty() { "/".into() } else { path }),
    }
}
