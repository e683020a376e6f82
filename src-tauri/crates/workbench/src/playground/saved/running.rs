//! Running saved calls in order, on one fresh connection for each server.

use mcplumb_findings::{Problem, Result};
use mcplumb_mcp::Envelope;
use serde::Serialize;
use ts_rs::TS;

use super::SavedCall;
use super::expectation::judge;
use crate::playground::{ConnectOptions, Session};
use crate::{Operation, Target, Workbench};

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

/// The calls, each with the connection that it will use or why it has none.
struct Prepared {
    calls: Vec<(SavedCall, Result<usize>)>,
    sessions: Vec<Session>,
}

impl Workbench {
    /// For the window. A call of a destructive tool runs only if `allowed` names it.
    pub async fn run_saved(
        &self,
        calls: Vec<SavedCall>,
        allowed: Vec<String>,
    ) -> Result<SavedRuns> {
        let prepared = self.prepare(calls, None).await;
        let mut names = Vec::new();
        for (saved, session) in &prepared.calls {
            if let Ok(index) = session
                && !allowed.contains(&saved.name)
                && may_destroy(&prepared.sessions[*index], &saved.call.operation).await
            {
                names.push(saved.name.clone());
            }
        }
        if names.is_empty() {
            return Ok(SavedRuns::Ran { runs: prepared.run().await });
        }
        prepared.close().await;
        Ok(SavedRuns::Unapproved { names })
    }

    /// For the command line, where nobody is asked. `target` takes the place of each call's own server.
    pub async fn run_saved_unattended(
        &self,
        calls: Vec<SavedCall>,
        target: Option<Target>,
    ) -> Vec<SavedRun> {
        self.prepare(calls, target).await.run().await
    }

    async fn prepare(&self, calls: Vec<SavedCall>, instead: Option<Target>) -> Prepared {
        let mut prepared = Prepared { calls: Vec::new(), sessions: Vec::new() };
        let mut tried: Vec<(Target, Result<usize>)> = Vec::new();
        for saved in calls {
            let target = match &instead {
                Some(target) => Ok(target.clone()),
                None => self.destination_of(&saved).await.certain(),
            };
            let session = match target {
                Err(problem) => Err(problem),
                Ok(target) => match tried.iter().find(|(known, _)| *known == target) {
                    Some((_, session)) => session.clone(),
                    None => {
                        let opened = self.open_session(
                            target.clone(),
                            ConnectOptions::default(),
                            self.logins.browser(),
                            false,
                        );
                        let session = opened.await.map(|session| prepared.add(session));
                        tried.push((target, session.clone()));
                        session
                    }
                },
            };
            prepared.calls.push((saved, session));
        }
        prepared
    }
}

impl Prepared {
    fn add(&mut self, session: Session) -> usize {
        self.sessions.push(session);
        self.sessions.len() - 1
    }

    async fn run(self) -> Vec<SavedRun> {
        let mut runs = Vec::new();
        for (saved, session) in &self.calls {
            let outcome = match session {
                Ok(index) => self.sessions[*index].run_afresh(&saved.call.operation).await,
                Err(problem) => Err(problem.clone()),
            };
            let failure =
                outcome.and_then(|outcome| judge(&outcome, saved.expected.as_deref())).err();
            let ran_on = session.as_ref().ok().map(|index| &self.sessions[*index].server);
            let server = ran_on.map(|server| format!("{} · {}", server.name, server.place));
            runs.push(SavedRun { name: saved.name.clone(), server, failure });
        }
        self.close().await;
        runs
    }

    async fn close(&self) {
        futures_util::future::join_all(self.sessions.iter().map(Session::close)).await;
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
    let is_unlisted = session.tools.lock().is_empty();
    if is_unlisted && session.list_tools().await.is_err() {
        return true;
    }
    session
        .tools
        .lock()
        .iter()
        .any(|tool| tool["name"] == name && tool["annotations"]["destructiveHint"] == true)
}
