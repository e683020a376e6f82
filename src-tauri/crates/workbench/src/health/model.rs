//! A server's health, as the fronts get it.

use std::path::PathBuf;
use std::sync::Arc;

use mcplumb_clients::{Owner, Transport};
use mcplumb_doctor::decision::Decision;
use mcplumb_doctor::{Diagnosis, Link, LogExcerpt, NextStep, Status};
use mcplumb_findings::{Finding, Text};
use mcplumb_system::shell;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Subject;
use crate::probe::ToolSummary;
use crate::repairs::Repair;

#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub name: String,
    /// The entry's full address. None for a server in no file.
    pub id: Option<String>,
    pub project: Option<PathBuf>,
    pub status: Status,
    pub chain: Vec<Link>,
    pub issues: Vec<Issue>,
    /// What makes its client refuse the file that it is in.
    pub blocked_by: Vec<Issue>,
    /// The latest check, as long as all that it rests on is unchanged.
    pub checked: Option<Checked>,
    /// Why an earlier check no longer counts.
    pub expired: Option<Text>,
    /// The client's latest attempt to start it, from its own log.
    pub log: Option<LogExcerpt>,
    /// It holds secrets, so no front gets it.
    #[serde(skip)]
    pub(crate) subject: Arc<Subject>,
}

impl Health {
    /// The name, with the folder for a project's server.
    pub fn title(&self) -> String {
        match &self.project {
            Some(project) => format!("{} ({})", self.name, project.display()),
            None => self.name.clone(),
        }
    }
}

/// What a check learnt of the server.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    /// In microseconds.
    pub time: i64,
    pub protocol: Option<String>,
    pub transport: Option<Transport>,
    /// The server's own name and version.
    pub identity: Option<String>,
    pub startup_ms: Option<u64>,
    /// None if it did not list them.
    pub tools: Option<Vec<ToolSummary>>,
    /// What the server adds to every request. Only the window's health has this.
    pub tokens: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    pub finding: Finding,
    /// Only the process that worked it out can apply it.
    #[serde(skip_deserializing)]
    pub repair: Option<Repair>,
    /// Where there is no `repair`, a new check would bring one.
    pub has_fix: bool,
    pub next_step: NextStep,
    pub exchange: Option<i64>,
}

impl Issue {
    pub(crate) fn new(diagnosis: Diagnosis, repair: Option<Repair>) -> Self {
        let Diagnosis { finding, mend, next_step, exchange } = diagnosis;
        Self { finding, repair, has_fix: mend.is_some(), next_step, exchange }
    }

    /// For a file that is not the user's: nothing is offered that would edit it.
    pub(crate) fn leave_to(&mut self, owner: &Owner) {
        let Some(advice) = owner.advice() else { return };
        let is_edit = matches!(self.next_step, NextStep::Edit(_) | NextStep::EditFile);
        let fix = &mut self.finding.problem.fix;
        if is_edit || self.has_fix {
            *fix = match fix.take() {
                Some(own) if own.en.ends_with(&*advice.en) => Some(own),
                Some(own) => Some(own.followed_by(&advice)),
                None => Some(advice),
            };
        }
        if is_edit || self.next_step == NextStep::Record {
            self.next_step = NextStep::CheckAgain;
        }
        (self.repair, self.has_fix) = (None, false);
    }

    pub fn is_mended_automatically(&self) -> bool {
        self.repair.as_ref().is_some_and(|repair| repair.decision == Decision::Automatic)
    }

    pub fn command_to_see_fix(&self, address: Option<&str>) -> String {
        let mut words = vec!["mcplumb", "doctor"];
        words.extend(address);
        words.extend(["--fix", "--pick", self.finding.problem.code.name(), "--dry-run"]);
        shell::join(words)
    }
}
