//! Calls that are kept by name, with what they should return.

use mcplumb_findings::{Problem, Result, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Call, ConnectOptions, Outcome, Session};
use crate::store::{from_json, to_json};
use crate::{Target, Topic, Workbench};

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SavedCall {
    pub name: String,
    #[serde(flatten)]
    pub call: Call,
    /// JSON text that the result, or `{"error": …}`, must contain. None asks only that the call does not fail.
    #[serde(default)]
    pub expected: Option<String>,
}

#[derive(Serialize, TS)]
pub struct SavedRun {
    pub name: String,
    /// None if it passed.
    pub failure: Option<Problem>,
}

impl Workbench {
    pub async fn saved_calls(&self) -> Result<Vec<SavedCall>> {
        let store = self.store().await?;
        let calls: Vec<String> = store
            .checked(sqlx::query_scalar("SELECT call FROM saved_calls ORDER BY name").fetch_all(&store.pool).await)?;
        calls.iter().map(|call| from_json(call)).collect()
    }

    /// Replaces a call of the same name.
    pub async fn save_call(&self, call: SavedCall) -> Result<()> {
        if call.name.trim().is_empty() {
            return Err(Problem::new("bad-input", text!("A saved call needs a name.", "保存的调用需要一个名称。")));
        }
        call.expected.as_deref().map(parse_expected).transpose()?;
        self.execute("REPLACE INTO saved_calls VALUES (?, ?)", &[Some(&call.name), Some(&to_json(&call)?)])
            .await
            .inspect(|()| self.announce(Topic::Playground))
    }

    pub async fn remove_saved_call(&self, name: String) -> Result<()> {
        self.execute("DELETE FROM saved_calls WHERE name = ?", &[Some(&name)])
            .await
            .inspect(|()| self.announce(Topic::Playground))
    }

    /// Runs them in order, on one fresh connection for each server.
    pub async fn run_saved(&self, calls: Vec<SavedCall>) -> Result<Vec<SavedRun>> {
        let mut sessions: Vec<(Target, Result<Session>)> = Vec::new();
        let mut runs = Vec::new();
        for SavedCall { name, call: Call { target, operation }, expected } in calls {
            if !sessions.iter().any(|(known, _)| *known == target) {
                sessions.push((
                    target.clone(),
                    self.open_session(target.clone(), ConnectOptions::default(), self.browser(), false).await,
                ));
            }
            let outcome = match sessions.iter().find(|(known, _)| *known == target).map(|(_, session)| session) {
                Some(Ok(session)) => session.run_afresh(&operation).await,
                other => Err(other.and_then(|failed| failed.as_ref().err().cloned()).expect("opened above")),
            };
            runs.push(SavedRun {
                name,
                failure: outcome.and_then(|outcome| judge(&outcome, expected.as_deref())).err(),
            });
        }
        futures_util::future::join_all(sessions.iter().filter_map(|(_, session)| Some(session.as_ref().ok()?.close())))
            .await;
        Ok(runs)
    }
}

fn parse_expected(expected: &str) -> Result<Value> {
    serde_json::from_str(expected).map_err(|error| {
        Problem::new("usage", text!("The expected result is not JSON: {error}", "预期结果不是 JSON：{error}"))
    })
}

fn judge(outcome: &Outcome, expected: Option<&str>) -> Result<()> {
    let actual = outcome
        .error
        .as_ref()
        .map_or_else(|| outcome.result.clone().unwrap_or_default(), |error| format!("{{\"error\":{error}}}"));
    let expected = expected.map(parse_expected).transpose()?.unwrap_or(Value::Object(Default::default()));
    let expects_failure = expected["isError"] == true || expected.get("error").is_some();
    let message = match first_difference(&expected, &serde_json::from_str(&actual).unwrap_or_default(), String::new()) {
        _ if outcome.failed && !expects_failure => text!("The call failed.", "调用失败。"),
        Some(path) => text!("The result differs from the expected one at {path}.", "结果在 {path} 处与预期不同。"),
        None => return Ok(()),
    };
    Err(Problem::new("unexpected-result", message).evidence(&actual[..actual.floor_char_boundary(2000)]))
}

/// An object may have more members than expected. A list must have as many items.
fn first_difference(expected: &Value, actual: &Value, path: String) -> Option<String> {
    match (expected, actual) {
        (Value::Object(members), Value::Object(_)) => {
            members.iter().find_map(|(key, value)| first_difference(value, &actual[key], format!("{path}/{key}")))
        }
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => items
            .iter()
            .zip(others)
            .enumerate()
            .find_map(|(index, (item, other))| first_difference(item, other, format!("{path}/{index}"))),
        _ => (!mcplumb_clients::document::same(expected, actual))
            .then(|| if path.is_empty() { "/".into() } else { path }),
    }
}
