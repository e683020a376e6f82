//! One job on a connection of its own, for the command line.

use mcplumb_clients::Pair;
use mcplumb_findings::{Layer, Result, mask};

use super::assignments::with_assignments;
use super::operation::parse_arguments;
use super::{Call, CallOutcome, ConnectOptions, Offerings, Operation, Playground, Session};
use crate::target::Target;

const STDERR_LINES: usize = 40;

pub struct CalledOnce {
    /// As it was sent.
    pub operation: Operation,
    pub outcome: Result<CallOutcome>,
    /// The last lines, masked.
    pub stderr: String,
}

impl Playground {
    /// `assignments` are added to the operation's arguments. An error means that no call was made.
    pub async fn call_once(
        &self,
        call: Call,
        assignments: &[Pair],
        options: ConnectOptions,
    ) -> Result<CalledOnce> {
        // Bad arguments are refused before anything starts.
        if let Operation::Tool { arguments, .. } | Operation::Prompt { arguments, .. } =
            &call.operation
        {
            parse_arguments(arguments)?;
        }
        let session = self.open_unattended(call.target, options).await?;
        let operation = match completed(&session, call.operation, assignments).await {
            Ok(operation) => operation,
            Err(problem) => {
                session.close().await;
                return Err(problem);
            }
        };
        let mut outcome = session.run_after_listing(&operation).await;
        // Gives a cancellation the chance to go out first.
        tokio::task::yield_now().await;
        session.close().await;
        if let Ok(outcome) = &mut outcome {
            // A result is what was asked for, and stays exact. An error may repeat the key that it refuses.
            outcome.error = outcome.error.as_deref().map(mask::known_values);
            let unlisted = session.unlisted_tool(&operation).filter(|_| outcome.failed);
            if let Some(problem) = unlisted {
                outcome.findings = vec![problem.warning(Layer::Results)];
            }
        }
        let stderr = mask::text(&session.connection.output_since_handshake());
        let lines: Vec<_> = stderr.lines().collect();
        let stderr = lines[lines.len().saturating_sub(STDERR_LINES)..].join("\n");
        Ok(CalledOnce { operation, outcome, stderr })
    }

    /// Connects, lists and disconnects. A server may put its key into a list, so they are masked.
    pub async fn offerings_once(
        &self,
        target: Target,
        options: ConnectOptions,
    ) -> Result<Offerings> {
        let session = self.open_unattended(target, options).await?;
        let mut offerings = session.offerings().await;
        session.close().await;
        let Offerings { tools, resources, templates, prompts, .. } = &mut offerings;
        for item in [tools, resources, templates, prompts].into_iter().flatten() {
            *item = mask::known_values(item);
        }
        Ok(offerings)
    }
}

async fn completed(
    session: &Session,
    mut operation: Operation,
    assignments: &[Pair],
) -> Result<Operation> {
    match &mut operation {
        _ if assignments.is_empty() => {}
        Operation::Tool { name, arguments } => {
            session.list_tools_once().await?;
            let tool = session.tools_named(name).pop().unwrap_or_default();
            *arguments = with_assignments(arguments, assignments, Some(&tool["inputSchema"]))?;
        }
        Operation::Prompt { arguments, .. } => {
            *arguments = with_assignments(arguments, assignments, None)?
        }
        Operation::Resource { .. } | Operation::Raw { .. } => {}
    }
    Ok(operation)
}
