//! One call, from its arguments to its judged result.

use std::time::{Duration, Instant};

use mcplumb_doctor::{Case, Violation};
use mcplumb_findings::{Code, Finding, Problem, Result, text};
use mcplumb_mcp::{Failure, RawObject};
use mcplumb_traffic::Filter;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use ts_rs::TS;

use super::{ConnectOptions, Session};
use crate::time_limit::{no_answer, seconds};
use crate::{Target, Workbench, blocking};

const DEFAULT_LIMIT: Duration = Duration::from_secs(60);
/// A larger result is left to Traffic, which pages through it.
const MAX_SHOWN_BYTES: usize = 16 << 20;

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
pub struct Outcome {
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
}

impl Session {
    pub(super) async fn run(
        &self,
        operation: &Operation,
        limit: Option<Duration>,
    ) -> Result<Outcome> {
        let limit = limit
            .or(seconds(self.options.timeout_seconds))
            .or(seconds(self.resolved.server.timeout))
            .unwrap_or(DEFAULT_LIMIT);
        let mut frames = self.capture.take();
        frames.retain(|seen| {
            seen.frame.content != mcplumb_mcp::Content::Message
                || mcplumb_mcp::Envelope::parse(&seen.frame.bytes).kind == mcplumb_mcp::Kind::Junk
        });
        let started = Instant::now();
        // Time that the server reports progress in, or that the user takes to answer it, does not count.
        let overdue = async {
            let mut seen = None;
            loop {
                tokio::time::sleep(limit).await;
                let now = self.desk.state().progress.as_ref().map(|progress| progress.done);
                if std::mem::replace(&mut seen, now) == now && !self.desk.is_waiting_for_user() {
                    break no_answer(limit);
                }
            }
        };
        self.desk.state().progress = None;
        let answer = tokio::select! {
            answer = self.send(operation) => answer,
            problem = overdue => Err(problem.into()),
        };
        let duration_ms = started.elapsed().as_millis() as u64;
        self.desk.changed();
        let (result, error) = match answer {
            Ok(result) => (result.map(|result| result.get().to_owned()), None),
            Err(Failure::Refused(error)) => (None, Some(error.0.get().to_owned())),
            Err(Failure::Broken(problem)) => return Err(problem),
        };
        frames.extend(self.capture.take());
        let tools = self.tools.lock();
        let called: Vec<_> = tools
            .iter()
            .filter(
                |tool| matches!(operation, Operation::Tool { name, .. } if tool["name"] == *name),
            )
            .cloned()
            .collect();
        let diagnoses = mcplumb_doctor::diagnose(&Case::of_traffic(
            self.resolved.client(),
            &self.resolved.name,
            &called,
            &frames,
        ));
        let says_error = result
            .as_deref()
            .and_then(|result| RawObject::parse(result).ok()?.get("isError"))
            .unwrap_or(false);
        Ok(Outcome {
            failed: error.is_some() || says_error,
            result,
            error,
            duration_ms,
            findings: diagnoses.into_iter().map(|diagnosis| diagnosis.finding).collect(),
            exchange: None,
        })
    }

    async fn send(
        &self,
        operation: &Operation,
    ) -> std::result::Result<Option<Box<RawValue>>, Failure> {
        let named = |name: &str, arguments: &str| {
            Ok::<_, Problem>(
                RawObject::default()
                    .with("name", name)
                    .with("arguments", &parse_arguments(arguments)?),
            )
        };
        let connection = &self.connection;
        match operation {
            Operation::Tool { name, arguments } => {
                let tool = self
                    .tools
                    .lock()
                    .iter()
                    .find(|tool| tool["name"] == *name)
                    .cloned()
                    .unwrap_or_default();
                let token = RawObject::default()
                    .with("progressToken", &format!("p{}", mcplumb_mcp::now_micros()));
                connection
                    .call_tool(&tool, named(name, arguments)?.with("_meta", &token))
                    .await
                    .map(Some)
            }
            Operation::Resource { uri } => connection
                .complete("resources/read", RawObject::default().with("uri", uri))
                .await
                .map(Some),
            Operation::Prompt { name, arguments } => {
                connection.complete("prompts/get", named(name, arguments)?).await.map(Some)
            }
            Operation::Raw { message } => connection.send_raw(message).await,
        }
    }
}

/// Any JSON goes: a tester may send bad input on purpose.
fn parse_arguments(arguments: &str) -> Result<Box<RawValue>> {
    serde_json::from_str(if arguments.trim().is_empty() { "{}" } else { arguments }).map_err(
        |error| {
            Problem::new(
                Code::Usage,
                text!("The arguments are not JSON: {error}", "参数不是 JSON：{error}"),
            )
        },
    )
}

impl Workbench {
    pub async fn call(&self, session: u64, operation: Operation) -> Result<Outcome> {
        let session = self.session(session)?;
        let mut outcome = session.run(&operation, None).await?;
        if outcome.result.take_if(|result| result.len() > MAX_SHOWN_BYTES).is_some() {
            let problem = Problem::new(
                Code::ResultTooLarge,
                text!("The result is too large to show here.", "结果太大，无法在此显示。"),
            )
            .fix(text!("Traffic has all of it.", "流量页中有它的全部内容。"));
            outcome.findings.insert(0, problem.warning(mcplumb_findings::Layer::Results));
        }
        Ok(Outcome { exchange: self.latest_exchange(&session).await, ..outcome })
    }

    /// Connects, calls and disconnects.
    pub async fn call_once(
        &self,
        Call { target, operation }: Call,
        revision: Option<String>,
        timeout_seconds: Option<f64>,
    ) -> Result<Outcome> {
        if let Operation::Tool { arguments, .. } | Operation::Prompt { arguments, .. } = &operation
        {
            parse_arguments(arguments)?;
        }
        let session = self
            .open_session(
                target,
                ConnectOptions { revision, timeout_seconds, sign_in: None },
                self.logins.browser(),
                false,
            )
            .await?;
        let outcome = session.run_afresh(&operation).await;
        // Gives a cancellation the chance to go out first.
        tokio::task::yield_now().await;
        session.close().await;
        outcome
    }

    /// A server's resources, templates and prompts, without a session.
    pub async fn offerings_once(&self, target: Target) -> Result<super::Offerings> {
        let session = self
            .open_session(target, ConnectOptions::default(), self.logins.browser(), false)
            .await?;
        let offerings = session.offerings().await;
        session.close().await;
        Ok(offerings)
    }

    /// How a value falls short of a schema. Both are JSON text.
    pub async fn validate(&self, schema: String, value: String) -> Result<Vec<Violation>> {
        let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
        Ok(blocking(move || mcplumb_doctor::violations(&parse(&schema)?, &parse(&value)?))
            .await
            .unwrap_or_default())
    }

    async fn latest_exchange(&self, session: &Session) -> Option<i64> {
        self.log.flush(Duration::from_millis(300)).await;
        let filter = Filter::parse(&format!(
            "connection:{} method:tools/call,resources/read,prompts/get",
            session.capture.recording.id()?
        ))
        .ok()?;
        Some(self.log.reader().await.ok()?.exchanges(&filter, None, 1).await.ok()?.first()?.id)
    }
}

impl Session {
    /// A tool's definition says how to call it. If listing fails, the call is tried all the same.
    pub(super) async fn run_afresh(&self, operation: &Operation) -> Result<Outcome> {
        if matches!(operation, Operation::Tool { .. }) && self.tools.lock().is_empty() {
            self.list_tools().await.ok();
        }
        self.run(operation, None).await
    }
}

/// The text of a result, for a terminal or a model. What has none is named by its kind, or left as JSON.
pub fn result_as_text(result: &str) -> String {
    let parsed: Value = serde_json::from_str(result).unwrap_or_default();
    let block = |item: &Value| {
        let block = item.get("content").unwrap_or(item);
        let text = [&block["text"], &block["resource"]["text"]]
            .into_iter()
            .find_map(Value::as_str)
            .map(str::to_owned);
        let name = [&block["mimeType"], &block["uri"], &block["resource"]["uri"]]
            .into_iter()
            .find_map(Value::as_str);
        text.or_else(|| Some(format!("[{}]", name?)))
    };
    let items = ["content", "contents", "messages"]
        .iter()
        .find_map(|key| parsed[key].as_array().filter(|items| !items.is_empty()));
    items
        .and_then(|items| items.iter().map(block).collect::<Option<Vec<_>>>())
        .map_or(result.to_owned(), |texts| texts.join("\n"))
}
