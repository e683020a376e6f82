//! One call on a session, from its arguments to its judged result.

use std::time::{Duration, Instant};

use mcplumb_doctor::{Case, Seen};
use mcplumb_findings::{Code, Finding, Layer, Result};
use mcplumb_mcp::{Content, Envelope, Failure, Kind, RawObject};
use serde_json::Value;
use serde_json::value::RawValue;

use super::Session;
use super::for_page::is_request_for_page;
use super::operation::{CallOutcome, Operation, parse_arguments};
use crate::time_limit::{no_answer, seconds};

const DEFAULT_LIMIT: Duration = Duration::from_secs(60);
const TICK: Duration = Duration::from_millis(50);

impl Session {
    pub async fn run(&self, operation: &Operation) -> Result<CallOutcome> {
        let limit = self.call_limit();
        // Earlier messages have been judged, but junk and stderr since then have not.
        let mut frames = self.capture.take();
        frames.retain(|seen| !is_sound_message(seen));
        self.events.state().progress = None;
        self.events.state().users_time = Duration::ZERO;
        self.events.state().is_signing_in = false;
        self.events.state().unmet_in_call.clear();

        let started = Instant::now();
        let answer = tokio::select! {
            biased;
            answer = self.send(operation) => answer,
            () = self.silence_of(limit) => Err(no_answer(limit).into()),
        };
        let mut outcome = CallOutcome {
            duration_ms: started
                .elapsed()
                .saturating_sub(self.events.state().users_time)
                .as_millis() as u64,
            ..CallOutcome::default()
        };
        self.events.changed();
        let unmet = std::mem::take(&mut self.events.state().unmet_in_call);
        match answer {
            Ok(Some(result)) => {
                outcome.failed = says_error(&result);
                outcome.result = Some(result.get().to_owned());
            }
            Ok(None) => {}
            Err(Failure::Refused(error)) => {
                outcome.failed = true;
                outcome.error = Some(error.0.get().to_owned());
            }
            Err(Failure::Broken(problem)) => {
                // We may have stopped the server ourselves.
                let problem = self.events.state().ended.clone().unwrap_or(problem);
                let is_for_lack_of_answer =
                    matches!(problem.code, Code::NoAnswer | Code::InputNotGiven);
                return match unmet.into_iter().next() {
                    Some(cause) if is_for_lack_of_answer => Err(cause),
                    _ => Err(problem),
                };
            }
        }
        frames.extend(self.capture.take());
        frames.retain(|seen| !is_request_for_page(seen));
        outcome.findings = self.findings(operation, &frames);
        if !unmet.is_empty() {
            // The rules may have seen the same in the frames.
            outcome.findings.retain(|finding| {
                !matches!(finding.problem.code, Code::NeedsCapability | Code::RequestRefused)
            });
            outcome.findings.extend(unmet.into_iter().map(|it| it.warning(Layer::Handshake)));
        }
        Ok(outcome)
    }

    /// A tool's definition says how to call it. If listing fails, the call is tried all the same.
    pub async fn run_after_listing(&self, operation: &Operation) -> Result<CallOutcome> {
        if matches!(operation, Operation::Tool { .. })
            && let Err(problem) = self.list_tools_once().await
        {
            tracing::debug!("a tool is called without its definition: {problem}");
        }
        self.run(operation).await
    }

    pub(super) fn call_limit(&self) -> Duration {
        seconds(self.options.timeout_seconds)
            .or(seconds(self.resolved.server.timeout))
            .unwrap_or(DEFAULT_LIMIT)
    }

    /// Time that the server reports progress in, or that the user takes to answer it, does not
    /// count. The end of the session ends it too.
    pub(super) async fn silence_of(&self, limit: Duration) {
        let (mut progress_before, mut since) = (None, Instant::now());
        while since.elapsed() < limit && !self.has_ended() {
            tokio::time::sleep(TICK.min(limit)).await;
            let progress = self.events.state().progress.as_ref().map(|progress| progress.done);
            if progress != progress_before || self.events.is_waiting_for_user() {
                (progress_before, since) = (progress, Instant::now());
            }
        }
    }

    async fn send(
        &self,
        operation: &Operation,
    ) -> std::result::Result<Option<Box<RawValue>>, Failure> {
        let connection = &self.connection;
        let result = match operation {
            Operation::Raw { message } => return connection.send_raw(message).await,
            Operation::Tool { name, arguments } => {
                let tool = self.tools_named(name).into_iter().next().unwrap_or_default();
                let token = format!("p{}", mcplumb_mcp::now_micros());
                let meta = RawObject::default().with("progressToken", &token);
                connection.call_tool(&tool, params(name, arguments)?.with("_meta", &meta)).await?
            }
            Operation::Resource { uri } => {
                connection.complete("resources/read", RawObject::default().with("uri", uri)).await?
            }
            Operation::Prompt { name, arguments } => {
                connection.complete("prompts/get", params(name, arguments)?).await?
            }
        };
        Ok(Some(result))
    }

    fn findings(&self, operation: &Operation, frames: &[Seen]) -> Vec<Finding> {
        let called: Vec<Value> = match operation {
            Operation::Tool { name, .. } => self.tools_named(name),
            _ => Vec::new(),
        };
        let case = Case::of_traffic(self.resolved.client(), &self.resolved.name, &called, frames);
        mcplumb_doctor::diagnose(&case).into_iter().map(|diagnosis| diagnosis.finding).collect()
    }
}

fn params(name: &str, arguments: &str) -> Result<RawObject> {
    Ok(RawObject::default().with("name", name).with("arguments", &parse_arguments(arguments)?))
}

fn is_sound_message(seen: &Seen) -> bool {
    seen.frame.content == Content::Message && Envelope::parse(&seen.frame.bytes).kind != Kind::Junk
}

fn says_error(result: &RawValue) -> bool {
    RawObject::parse(result.get()).is_ok_and(|result| result.get("isError") == Some(true))
}
