//! Every change to a client's file goes through here: plan, preview, journal, write.

mod actions;
mod history;
mod recording;
mod warnings;

use std::collections::VecDeque;
use std::fs::File;

use mcplumb_clients::{Change, FileDiff};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use ts_rs::TS;

pub use actions::Action;
pub(crate) use actions::about;
pub use history::HistoryItem;

use crate::store::{NewChange, to_json};
use crate::{Workbench, blocking};

const KEPT_PREVIEWS: usize = 8;

#[derive(Serialize, TS)]
pub struct Preview {
    /// Applies it. After [`Workbench::perform`], its number in History.
    pub id: i64,
    pub summary: Text,
    /// Empty if nothing would change.
    pub diffs: Vec<FileDiff>,
    pub notes: Vec<Text>,
    /// What the user has to agree to first.
    pub warnings: Vec<Problem>,
}

pub(crate) struct Plan {
    change: Change,
    intent: Intent,
    /// The fingerprints of the commands that count as accepted once it is written.
    accepted: Vec<String>,
}

/// What an action does beyond its edits.
pub(crate) struct Intent {
    pub summary: Text,
    pub undoes: Option<i64>,
    /// Gateways that would be lost, to be kept as profiles first.
    pub unsaved: Vec<crate::profiles::KeyedProfile>,
    /// The entries whose command the user has typed, or had accepted before this change.
    pub authored: Vec<String>,
}

impl From<Text> for Intent {
    fn from(summary: Text) -> Self {
        Self { summary, undoes: None, unsaved: Vec::new(), authored: Vec::new() }
    }
}

#[derive(Default)]
pub(crate) struct Previews {
    last_id: i64,
    plans: VecDeque<(i64, Plan)>,
}

impl Workbench {
    pub async fn preview(&self, action: Action) -> Result<Preview> {
        let plan = self.plan(&action).await?;
        let preview = self.describe(&plan).await;
        let mut previews = self.previews.lock();
        previews.last_id += 1;
        let id = previews.last_id;
        previews.plans.push_front((id, plan));
        previews.plans.truncate(KEPT_PREVIEWS);
        Ok(Preview { id, ..preview })
    }

    /// Writes exactly what was previewed. Returns its number in History.
    pub async fn apply(&self, preview: i64) -> Result<i64> {
        let plan = {
            let plans = &mut self.previews.lock().plans;
            plans.iter().position(|(id, _)| *id == preview).and_then(|index| plans.remove(index))
        };
        let (_, plan) = plan.ok_or_else(|| {
            Problem::new(
                Code::ChangedMeanwhile,
                text!("This preview has expired.", "该预览已过期。"),
            )
        })?;
        let _turn = self.write_turn().await?;
        self.commit(plan).await
    }

    /// Plans and writes in one turn, so that many at once all land. Without `force`, a warning stops it.
    pub async fn perform(&self, action: Action, force: bool) -> Result<Preview> {
        let _turn = self.write_turn().await?;
        // The client itself may write between our reading and our writing.
        let mut retries = 5;
        loop {
            let plan = self.plan(&action).await?;
            let preview = self.describe(&plan).await;
            if let Some(warning) = preview.warnings.first().filter(|_| !force) {
                let fix = text!(
                    "Nothing was written. Add --force to go ahead.",
                    "未写入任何内容。加上 --force 可继续。"
                );
                return Err(warning
                    .clone()
                    .fix(warning.fix.as_ref().map_or(fix.clone(), |own| own.then(&fix))));
            }
            match self.commit(plan).await {
                Err(problem) if problem.code == Code::ChangedMeanwhile && retries > 0 => {
                    retries -= 1
                }
                outcome => return outcome.map(|id| Preview { id, ..preview }),
            }
        }
    }

    async fn plan(&self, action: &Action) -> Result<Plan> {
        let catalog = match action.entry_id() {
            Some(id) => self.files.catalog_for(id).await,
            None => self.files.catalog().await,
        };
        let mut draft = self.files.draft_of(catalog).await;
        let intent = self.carry_out(action, &mut draft).await?;
        let mut accepted = Vec::new();
        for id in &intent.authored {
            let entry = draft.catalog.entry(id)?;
            if entry.needs_acceptance() {
                accepted.push(entry.command_fingerprint());
            }
        }
        Ok(Plan { change: blocking(move || draft.finish()).await?, intent, accepted })
    }

    async fn describe(&self, Plan { change, intent, .. }: &Plan) -> Preview {
        Preview {
            id: 0,
            summary: intent.summary.clone(),
            diffs: change.diffs.clone(),
            notes: change.notes.clone(),
            warnings: [change.warnings.clone(), self.warnings(change).await].concat(),
        }
    }

    /// Holding the turn, nobody else is between journalling and writing, so what is pending was cut off by a crash.
    async fn write_turn(&self) -> Result<File> {
        let turn = self.store.lock().await?;
        self.settle_pending().await?;
        Ok(turn)
    }

    /// The journal comes first: a change that could not be undone is not made.
    async fn commit(&self, Plan { change, intent, accepted }: Plan) -> Result<i64> {
        if change.is_empty() {
            return Ok(0);
        }
        crate::ownership::check_may_change(&self.surroundings.host)?;
        if change.uses_tap {
            crate::installed_tap::install(&self.surroundings.data_dir)?;
        }
        for unsaved in intent.unsaved {
            self.profiles.put(unsaved, None).await?;
        }
        let record = self.vault.seal(&to_json(&change.record)?).await?;
        let new = NewChange {
            summary: &intent.summary,
            diffs: &change.diffs,
            sealed_record: &record,
            undoes: intent.undoes,
        };
        let id = self.store.add_pending_change(new).await?;
        let written = blocking(move || change.write()).await;
        let closed = self.close_pending(id, written.is_ok()).await;
        written.and(closed)?;
        for fingerprint in accepted {
            self.acceptance.accept(fingerprint).await?;
        }
        self.events.announce_files_everywhere();
        Ok(id)
    }
}
