//! Running saved calls in order, on one fresh connection for each server.

use std::sync::Arc;
use std::time::Instant;

use futures_util::future::join_all;
use mcplumb_findings::{Problem, Result};
use mcplumb_mcp::Envelope;
use serde::Serialize;
use ts_rs::TS;

use super::{Expectation, SavedCall, SavedCalls};
use crate::playground::{ConnectOptions, Operation, Playground, Session};
use crate::target::Target;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SavedRun {
    pub name: String,
    /// The server that it ran on, if it got that far.
    pub server: Option<String>,
    /// None if it passed.
    pub failure: Option<Problem>,
    pub duration_ms: u64,
}

#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum SavedRuns {
    Ran {
        runs: Vec<SavedRun>,
    },
    /// Nothing ran: these calls are of destructive tools, and have to be allowed first.
    Unapproved {
        names: Vec<String>,
    },
}

/// A connection, or why there is none.
type Opened = Result<Arc<Session>>;

/// One connection for each server, for as long as it lives.
struct Connections<'p> {
    playground: &'p Playground,
    options: ConnectOptions,
    opened: Vec<(Target, Opened)>,
}

impl SavedCalls {
    /// For the window. A call of a destructive tool runs only if `allowed` names it.
    pub async fn run(&self, calls: Vec<SavedCall>, allowed: Vec<String>) -> SavedRuns {
        let mut connections = self.connections(ConnectOptions::default());
        let mut names = Vec::new();
        for saved in calls.iter().filter(|saved| !allowed.contains(&saved.name)) {
            if let Ok(target) = self.destination_of(saved).await.certain()
                && let Ok(session) = connections.to(&target).await
                && may_destroy(&session, &saved.call.operation).await
            {
                names.push(saved.name.clone());
            }
        }
        if names.is_empty() {
            return SavedRuns::Ran { runs: self.run_all(&calls, None, connections).await };
        }
        connections.close().await;
        SavedRuns::Unapproved { names }
    }

    /// For the command line, where nobody is asked. `instead` takes the place of each call's own
    /// server.
    pub async fn run_unattended(
        &self,
        calls: &[SavedCall],
        instead: Option<Target>,
        options: ConnectOptions,
    ) -> Vec<SavedRun> {
        self.run_all(calls, instead, self.connections(options)).await
    }

    fn connections(&self, options: ConnectOptions) -> Connections<'_> {
        Connections { playground: &self.playground, options, opened: Vec::new() }
    }

    async fn run_all(
        &self,
        calls: &[SavedCall],
        instead: Option<Target>,
        mut connections: Connections<'_>,
    ) -> Vec<SavedRun> {
        let mut runs = Vec::new();
        for saved in calls {
            let target = match &instead {
                Some(target) => Ok(target.clone()),
                None => self.destination_of(saved).await.certain(),
            };
            let session = match target {
                Ok(target) => connections.to(&target).await,
                Err(problem) => Err(problem),
            };
            let (started, name) = (Instant::now(), saved.name.clone());
            let (server, failure) = match session {
                Ok(session) => {
                    let server = format!("{} · {}", session.server.name, session.server.place);
                    (Some(server), run_and_judge(&session, saved).await.err())
                }
                Err(problem) => (None, Some(problem)),
            };
            runs.push(SavedRun {
                name,
                server,
                failure,
                duration_ms: started.elapsed().as_millis() as u64,
            });
        }
        connections.close().await;
        runs
    }
}

impl Connections<'_> {
    /// A server that has ended is started again. One that does not start is tried only once.
    async fn to(&mut self, target: &Target) -> Opened {
        self.opened.retain(|(_, opened)| !opened.as_ref().is_ok_and(|session| session.has_ended()));
        if let Some((_, opened)) = self.opened.iter().find(|(known, _)| known == target) {
            return opened.clone();
        }
        let opened = self
            .playground
            .open_unattended(target.clone(), self.options.clone())
            .await
            .map(Arc::new);
        self.opened.push((target.clone(), opened.clone()));
        opened
    }

    async fn close(&self) {
        let sessions = self.opened.iter().filter_map(|(_, opened)| opened.as_ref().ok());
        join_all(sessions.map(|session| session.close())).await;
    }
}

async fn run_and_judge(session: &Session, saved: &SavedCall) -> Result<()> {
    let expectation = Expectation::parse(saved.expected.as_deref())?;
    let outcome = match session.run_after_listing(&saved.call.operation).await {
        Ok(outcome) => outcome,
        // A server that hangs would fail the next call too.
        Err(problem) => {
            session.end(&problem).await;
            return Err(problem);
        }
    };
    match (expectation.judge(&outcome), session.unlisted_tool(&saved.call.operation)) {
        (Ok(()), Some(unlisted)) if expectation.takes_any_failure() => Err(unlisted),
        (Err(mismatch), Some(Problem { message, fix, .. })) => {
            Err(mismatch.fix(fix.iter().fold(message, |all, fix| all.followed_by(fix))))
        }
        (judged, _) => judged,
    }
}

/// The server marks the tool as destructive, or does not let us see whether it does.
async fn may_destroy(session: &Session, operation: &Operation) -> bool {
    let name = match operation {
        Operation::Tool { name, .. } => name.clone(),
        Operation::Raw { message } if message.contains("tools/call") => {
            let Some(name) = Envelope::parse(message.as_bytes()).subject() else { return true };
            name
        }
        _ => return false,
    };
    if session.list_tools_once().await.is_err() {
        return true;
    }
    session.tools_named(&name).iter().any(|tool| tool["annotations"]["destructiveHint"] == true)
}
