//! Whether a result is the one that was expected.

use mcplumb_findings::{Code, Problem, Result, text};
use regex::Regex;
use serde_json::{Value, json};

use crate::playground::{CallOutcome, result_as_text};

const SHOWN_BYTES: usize = 2000;
const CONTAINS: &str = "$contains";
const MATCHES: &str = "$matches";
/// Stands for all the text of a result.
const TEXT: &str = "$text";
/// Stands for the words of a failure, whether that is a tool's or the protocol's.
const ERROR: &str = "$error";

pub struct Expectation(Value);

struct Difference<'v> {
    path: String,
    expected: &'v Value,
    /// None where there is nothing at that path.
    actual: Option<&'v Value>,
}

impl Expectation {
    /// Without one, a call only has to succeed.
    pub fn parse(json: Option<&str>) -> Result<Self> {
        let value = serde_json::from_str(json.unwrap_or("{}")).map_err(|error| {
            let message =
                text!("The expected result is not JSON: {error}", "预期结果不是 JSON：{error}");
            Problem::new(Code::Usage, message).fix(text!(
                "For a result's text, write {{\"$text\": \"…\"}}.",
                "要匹配结果的文本，请写 {{\"$text\": \"…\"}}。"
            ))
        })?;
        check_patterns(&value)?;
        Ok(Self(value))
    }

    /// Any failure would do, even that of a tool that is not there.
    pub fn takes_any_failure(&self) -> bool {
        [json!({ ERROR: true }), json!({ "isError": true }), json!({ "error": {} })]
            .contains(&self.0)
    }

    pub fn judge(&self, outcome: &CallOutcome) -> Result<()> {
        let came = match &outcome.error {
            Some(error) => format!("{{\"error\":{error}}}"),
            None => outcome.result.clone().unwrap_or_default(),
        };
        let mut expected = self.0.clone();
        let expects_failure = expected["isError"] == true
            || expected.get("error").is_some()
            || expected.get(ERROR).is_some_and(|error| *error != false);
        if outcome.failed != expects_failure {
            let message = if outcome.failed {
                text!("The call failed.", "调用失败。")
            } else {
                text!(
                    "The call was expected to fail, and did not.",
                    "预期该调用失败，但它没有失败。"
                )
            };
            let evidence = format!(
                "expected: {}\n     got: {}",
                if expected == json!({}) { "success".into() } else { shown(&expected.to_string()) },
                shown(&came)
            );
            return Err(Problem::new(Code::UnexpectedResult, message).evidence(&evidence));
        }

        let mut actual: Value = serde_json::from_str(&came).unwrap_or_default();
        let words = match outcome.error {
            Some(_) => actual["error"]["message"].clone(),
            None => result_as_text(&came).into(),
        };
        if let (Some(wanted), Some(members)) = (expected.as_object_mut(), actual.as_object_mut()) {
            wanted.retain(|key, value| key != ERROR || !value.is_boolean());
            members.extend([TEXT, ERROR].map(|key| (key.to_owned(), words.clone())));
        }
        // A notification has no answer.
        if came.is_empty() {
            actual = json!({});
        }
        let Some(Difference { path, expected, actual }) = difference(&expected, Some(&actual), "")
        else {
            return Ok(());
        };
        let path = if path.is_empty() { "/" } else { &path };
        let message = text!(
            "The result differs from the expected one at {path}.",
            "结果在 {path} 处与预期不同。"
        );
        let actual = actual.map_or("(absent)".to_owned(), Value::to_string);
        let evidence = format!(
            "expected: {}\n     got: {}\n  result: {}",
            shown(&expected.to_string()),
            shown(&actual),
            shown(&came)
        );
        Err(Problem::new(Code::UnexpectedResult, message).evidence(&evidence))
    }
}

fn shown(json: &str) -> String {
    let end = json.floor_char_boundary(SHOWN_BYTES);
    format!("{}{}", &json[..end], if end < json.len() { "…" } else { "" })
}

fn check_patterns(expected: &Value) -> Result<()> {
    let is_operator = |key: &&String| [CONTAINS, MATCHES].contains(&key.as_str());
    if let Some(members) = expected.as_object().filter(|it| it.keys().any(|key| is_operator(&key)))
        && let Some(other) = members.keys().find(|key| !is_operator(key))
    {
        let message = text!(
            "{other} means nothing beside {CONTAINS} or {MATCHES}.",
            "{other} 与 {CONTAINS} 或 {MATCHES} 并列时没有意义。"
        );
        return Err(Problem::new(Code::Usage, message));
    }
    if let Some(pattern) = expected.get(MATCHES)
        && pattern.as_str().is_none_or(|pattern| Regex::new(pattern).is_err())
    {
        let message = text!("{pattern} is no regular expression.", "{pattern} 不是正则表达式。");
        let reason = pattern.as_str().and_then(|it| Regex::new(it).err()).map(|it| it.to_string());
        return Err(Problem::new(Code::Usage, message).evidence(&reason.unwrap_or_default()));
    }
    match expected {
        Value::Array(items) => items.iter().try_for_each(check_patterns),
        Value::Object(members) => members.values().try_for_each(check_patterns),
        _ => Ok(()),
    }
}

/// The first one. An object may have more members than expected. A list must have as many items.
fn difference<'v>(
    expected: &'v Value,
    actual: Option<&'v Value>,
    path: &str,
) -> Option<Difference<'v>> {
    let here = || Some(Difference { path: path.to_owned(), expected, actual });
    let Some(value) = actual else { return here() };
    if expected.get(CONTAINS).or(expected.get(MATCHES)).is_some() {
        let holds = expected.get(CONTAINS).is_none_or(|part| contains(value, part))
            && expected.get(MATCHES).is_none_or(|pattern| matches(value, pattern));
        return if holds { None } else { here() };
    }
    match (expected, value) {
        (Value::Object(members), Value::Object(others)) => {
            members.iter().find_map(|(key, member)| {
                difference(member, others.get(key), &format!("{path}/{key}"))
            })
        }
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            items.iter().enumerate().find_map(|(index, item)| {
                difference(item, others.get(index), &format!("{path}/{index}"))
            })
        }
        _ if mcplumb_clients::document::same(expected, value) => None,
        _ => here(),
    }
}

fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => whole.contains(part),
        (Value::Array(items), _) => {
            items.iter().any(|item| difference(part, Some(item), "").is_none())
        }
        _ => false,
    }
}

fn matches(value: &Value, pattern: &Value) -> bool {
    let pattern = pattern.as_str().and_then(|pattern| Regex::new(pattern).ok());
    value.as_str().zip(pattern).is_some_and(|(text, pattern)| pattern.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(expected: &str, outcome: &CallOutcome) -> bool {
        Expectation::parse(Some(expected)).unwrap().judge(outcome).is_ok()
    }

    #[test]
    fn a_result_is_matched_in_part() {
        let result = r#"{"content":[{"text":"sum: 42"},{"text":"done"}],"n":9007199254740993}"#;
        let outcome = CallOutcome { result: Some(result.into()), ..CallOutcome::default() };
        for (expected, is_met) in [
            (r#"{"$text":"sum: 42\ndone"}"#, true),
            (r#"{"$text":{"$contains":"42","$matches":"^sum: \\d+"}}"#, true),
            (r#"{"$text":{"$contains":"43"}}"#, false),
            (r#"{"content":{"$contains":{"text":"done"}}}"#, true),
            (r#"{"n":9007199254740992}"#, false),
            (r#"{"absent":null}"#, false),
            (r#"{"$error":true}"#, false),
            (r#"{"$error":false}"#, true),
        ] {
            assert_eq!(passes(expected, &outcome), is_met, "{expected}");
        }
    }

    #[test]
    fn either_kind_of_failure_can_be_expected() {
        let failed = || CallOutcome { failed: true, ..CallOutcome::default() };
        let of_tool = r#"{"isError":true,"content":[{"text":"no city"}]}"#;
        for outcome in [
            CallOutcome { result: Some(of_tool.into()), ..failed() },
            CallOutcome { error: Some(r#"{"code":1,"message":"no city"}"#.into()), ..failed() },
        ] {
            assert!(passes(r#"{"$error":true}"#, &outcome));
            assert!(passes(r#"{"$error":{"$contains":"city"}}"#, &outcome));
            assert!(!passes(r#"{"$error":"other"}"#, &outcome));
            assert!(!passes(r#"{"$text":"no city"}"#, &outcome));
        }
    }
}
