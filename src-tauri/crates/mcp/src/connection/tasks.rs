//! Follows a task, which a server may give in place of a result, to its end.

use std::collections::HashSet;
use std::time::Duration;

use mcplumb_findings::{Code, Problem, text};
use serde_json::value::RawValue;

use super::channel::Channel;
use super::{Connection, Failure, RpcError};
use crate::RawObject;

const CANCEL_LIMIT: Duration = Duration::from_secs(5);

impl Connection {
    /// Dropping it cancels the task.
    pub(super) async fn follow_task(&self, mut task: RawObject) -> Result<Box<RawValue>, Failure> {
        let id = RawObject::default().with("taskId", &task.raw("taskId"));
        let mut cancel = CancelTaskOnDrop { connection: self, params: Some(id.clone()) };
        // The legacy request for the result waits by itself.
        if !self.is_modern() {
            let outcome = self.request("tasks/result", id).await;
            cancel.params = None;
            return outcome;
        }
        let mut answered = HashSet::new();
        loop {
            if let Some(outcome) = outcome_of(&task) {
                cancel.params = None;
                return outcome;
            }
            let update = self.with_inputs(id.clone(), &task, &mut answered).await?;
            if update.raw("inputResponses").is_some() {
                self.request("tasks/update", update).await?;
            }
            tokio::time::sleep(poll_interval(&task)).await;
            task = RawObject::members_of(&self.request("tasks/get", id.clone()).await?);
        }
    }
}

/// None while the task goes on.
fn outcome_of(task: &RawObject) -> Option<Result<Box<RawValue>, Failure>> {
    let outcome = match task.get::<String>("status")?.as_str() {
        "completed" => Ok(task.raw("result")?.to_owned()),
        "failed" => Err(Failure::Refused(RpcError(task.raw("error")?.to_owned()))),
        "cancelled" => {
            let message = text!("The server cancelled the task.", "服务器取消了该任务。");
            Err(Problem::new(Code::Cancelled, message).into())
        }
        _ => return None,
    };
    Some(outcome)
}

fn poll_interval(task: &RawObject) -> Duration {
    Duration::from_millis(task.get("pollIntervalMs").unwrap_or(500).clamp(50, 10_000))
}

/// A task outlives its request, so giving up has to be said separately.
struct CancelTaskOnDrop<'c> {
    connection: &'c Connection,
    /// None once the task has ended.
    params: Option<RawObject>,
}

impl Drop for CancelTaskOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(params) = self.params.take() {
            let params = self.connection.with_meta(params);
            tokio::spawn(cancel_task(self.connection.channel.clone(), params));
        }
    }
}

async fn cancel_task(channel: Channel, params: RawObject) {
    let cancelling = channel.request("tasks/cancel", params);
    if !matches!(tokio::time::timeout(CANCEL_LIMIT, cancelling).await, Ok(Ok(_))) {
        tracing::debug!("the server did not confirm that a task is cancelled");
    }
}
