//! Running saved calls in order, on one fresh connection for each server.

use std::sync::Arc;

use futures_util::future::join_all;
use mcplumb_findings::{Problem, Result};
use mcplumb_mcp::Envelope;
use serde::Serialize;
use ts_rs::TS;

use super::expectation::judge;
use super::{SavedCall, SavedCalls};
use crate::playground::{ConnectOptions, Operation, Session};
use crate::target::Target;

#[derive(Serialize, TS)]
pub struct SavedRun {
    pub name: String,
    /// The server that it ran on, if it got that far.
    pub server: Option<String>,
    /// None if it passed.
    pub failure: Option<Problem>,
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

#[derive(Default)]
struct Prepared {
    calls: Vec<(SavedCall, Opened)>,
    /// Each server is tried once.
    servers: Vec<(Target, Opened)>,
}

impl SavedCalls {
    /// For the window. A call of a destructive tool runs only if `allowed` names it.
    pub async fn run(&self, calls: Vec<SavedCall>, allowed: Vec<String>) -> SavedRuns {
        let prepared = self.prepare(calls, None).await;
        let mut names = Vec::new();
        for (saved, session) in &prepared.calls {
            if let Ok(session) = session
                && !allowed.contains(&saved.name)
                && may_destroy(session, &saved.call.operation).await
            {
                names.push(saved.name.clone());
            }
        }
        if names.is_empty() {
            return SavedRuns::Ran { runs: prepared.run().await };
        }
        prepared.close().await;
        SavedRuns::Unapproved { names }
    }

    /// For the command line, where nobody is asked. `target` takes the place of each call's own
    /// server.
    pub async fn run_unattended(
        &self,
        calls: Vec<SavedCall>,
        target: Option<Target>,
    ) -> Vec<SavedRun> {
        self.prepare(calls, target).await.run().await
    }

    async fn prepare(&self, calls: Vec<SavedCall>, instead: Option<Target>) -> Prepared {
        let mut prepared = Prepared::default();
        for saved in calls {
            let target = match &instead {
                Some(target) => Ok(target.clone()),
                None => self.destination_of(&saved).await.certain(),
            };
            let session = match target {
                Ok(target) => self.open_once(target, &mut prepared.servers).await,
                Err(problem) => Err(problem),
            };
            prepared.calls.push((saved, session));
        }
        prepared
    }

    async fn open_once(&self, target: Target, servers: &mut Vec<(Target, Opened)>) -> Opened {
        if let Some((_, opened)) = servers.iter().find(|(known, _)| *known == target) {
            return opened.clone();
        }
        let session =
            self.playground.open_unattended(target.clone(), ConnectOptions::default()).await;
        let opened = session.map(Arc::new);
        servers.push((target, opened.clone()));
        opened
    }
}

impl Prepared {
    async fn run(self) -> Vec<SavedRun> {
        let mut runs = Vec::new();
        for (saved, session) in &self.calls {
            let name = saved.name.clone();
            runs.push(match session {
                Ok(session) => SavedRun {
                    name,
                    server: Some(format!("{} · {}", session.server.name, session.server.place)),
                    failure: run_and_judge(session, saved).await.err(),
                },
                Err(problem) => SavedRun { name, server: None, failure: Some(problem.clone()) },
            });
        }
        self.close().await;
        runs
    }

    async fn close(&self) {
        let sessions = self.servers.iter().filter_map(|(_, opened)| opened.as_ref().ok());
        join_all(sessions.map(|session| session.close())).await;
    }
}

async fn run_and_judge(session: &Session, saved: &SavedCall) -> Result<()> {
    let outcome = session.run_after_listing(&saved.call.operation).await?;
    judge(&outcome, saved.expected.as_deref())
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
