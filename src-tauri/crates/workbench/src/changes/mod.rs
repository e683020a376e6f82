//! Every change to a client's file goes through here: plan, preview, journal, write.

mod action;
mod bridge_check;
mod copies;
mod imports;
mod own;
mod planner;
mod reload;
mod rotation;
mod sets;
mod several;
mod tools;
pub(crate) mod warnings;

use std::collections::VecDeque;
use std::sync::Arc;

use mcplumb_clients::FileDiff;
use mcplumb_findings::{Code, Problem, Result, Text, text};
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

pub use action::{Action, Job};
pub(crate) use bridge_check::BridgeCheck;
pub use imports::{ImportTrial, Imports};
pub(crate) use own::{OwnChange, OwnThings};
use planner::Plan;
pub(crate) use planner::{Planner, projects_of};
pub(crate) use tools::ToolNames;

use crate::acceptance::Acceptance;
use crate::events::Events;
use crate::journal::{Journal, WriteLock};
use crate::preferences::Preferences;
use crate::{Surroundings, installed_tap, ownership};

const KEPT_PREVIEWS: usize = 8;
/// The client itself may write between our reading and our writing.
const MAX_RETRIES: usize = 5;

#[derive(Serialize, TS)]
pub struct Preview {
    /// For [`Changes::apply`].
    pub id: i64,
    #[serde(flatten)]
    pub report: ChangeReport,
}

pub struct MadeChange {
    /// In History. None if nothing was written.
    pub number: Option<i64>,
    pub report: ChangeReport,
}

#[derive(Serialize, TS)]
pub struct ChangeReport {
    pub summary: Text,
    /// Empty if nothing would change.
    pub diffs: Vec<FileDiff>,
    /// The omissions are among them.
    pub notes: Vec<Text>,
    /// What was asked for and not done.
    pub omissions: Vec<Text>,
    /// What the user has to agree to first.
    pub warnings: Vec<Problem>,
}

#[derive(Default)]
struct Previews {
    last_id: i64,
    /// Newest first.
    plans: VecDeque<(i64, Plan)>,
}

impl Previews {
    fn keep(&mut self, plan: Plan) -> i64 {
        self.last_id += 1;
        self.plans.push_front((self.last_id, plan));
        self.plans.truncate(KEPT_PREVIEWS);
        self.last_id
    }

    fn take(&mut self, wanted: i64) -> Option<Plan> {
        let index = self.plans.iter().position(|(id, _)| *id == wanted)?;
        let (_, plan) = self.plans.remove(index)?;
        Some(plan)
    }
}

pub struct Changes {
    surroundings: Arc<Surroundings>,
    planner: Arc<Planner>,
    journal: Arc<Journal>,
    own: Arc<OwnThings>,
    acceptance: Arc<Acceptance>,
    preferences: Arc<Preferences>,
    events: Arc<Events>,
    previews: Mutex<Previews>,
}

impl Changes {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        planner: &Arc<Planner>,
        journal: &Arc<Journal>,
        own: &Arc<OwnThings>,
        acceptance: &Arc<Acceptance>,
        preferences: &Arc<Preferences>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            planner: planner.clone(),
            journal: journal.clone(),
            own: own.clone(),
            acceptance: acceptance.clone(),
            preferences: preferences.clone(),
            events: events.clone(),
            previews: Mutex::default(),
        })
    }

    pub async fn preview(&self, action: Action) -> Result<Preview> {
        let plan = self.planner.plan(&action).await?;
        let report = self.describe(&plan).await;
        Ok(Preview { id: self.previews.lock().keep(plan), report })
    }

    /// Writes exactly what was previewed. Returns its number in History, if anything changed.
    pub async fn apply(&self, preview: i64) -> Result<Option<i64>> {
        let Some(plan) = self.previews.lock().take(preview) else {
            let message = text!("This preview has expired.", "该预览已过期。");
            return Err(Problem::new(Code::ChangedMeanwhile, message));
        };
        let lock = self.journal.lock().await?;
        self.commit(&lock, plan).await
    }

    /// Plans and writes under one lock, so that many at once all land. Without `force`, a warning
    /// stops it.
    pub async fn perform(&self, action: Action, force: bool) -> Result<MadeChange> {
        let lock = self.journal.lock().await?;
        let mut retries = 0;
        loop {
            let plan = self.planner.plan(&action).await?;
            let report = self.describe(&plan).await;
            if !force && let Some(warning) = report.warnings.first() {
                let advice = text!(
                    "Nothing was written. Add --force to go ahead.",
                    "未写入任何内容。加上 --force 可继续。"
                );
                return Err(warnings::refusal(warning, advice));
            }
            match self.commit(&lock, plan).await {
                Ok(number) => return Ok(MadeChange { number, report }),
                Err(problem) if problem.code == Code::ChangedMeanwhile && retries < MAX_RETRIES => {
                    retries += 1;
                }
                Err(problem) => return Err(problem),
            }
        }
    }

    async fn describe(&self, Plan { change, summary, .. }: &Plan) -> ChangeReport {
        let mut warnings = change.warnings.clone();
        warnings.extend(warnings::about_machine(&self.surroundings.host, change).await);
        ChangeReport {
            summary: summary.clone(),
            diffs: change.diffs.clone(),
            notes: change.notes.clone(),
            omissions: change.omissions.clone(),
            warnings,
        }
    }

    /// Whatever the new files rely on is in place before they are written.
    async fn commit(&self, lock: &WriteLock, plan: Plan) -> Result<Option<i64>> {
        if plan.change.is_empty() {
            return Ok(None);
        }
        ownership::check_may_change(&self.surroundings.host)?;
        self.own.check_unchanged(&plan.own).await?;
        if plan.change.uses_tap {
            installed_tap::install(&self.surroundings.data_dir)?;
        }
        for profile in plan.new_profiles {
            self.own.profiles.put(profile, None).await?;
        }
        if let Some(project) = plan.project_to_keep {
            self.preferences.add_place(project, None).await?;
        }
        let Plan { change, own, summary, undoes, .. } = plan;
        let id = self.journal.write(lock, change, &own, &summary, undoes).await?;
        self.own.write(own).await?;
        for fingerprint in plan.accepted_commands {
            self.acceptance.accept(fingerprint).await?;
        }
        self.events.announce_files_everywhere();
        Ok(Some(id))
    }
}
