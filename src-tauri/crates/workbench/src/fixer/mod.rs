//! `doctor --fix`: applies fixes and checks again. A dry run takes the same rounds through a copy
//! in memory.

mod choice;

use std::collections::HashMap;
use std::sync::Arc;

use mcplumb_clients::{Catalog, Entry};
use mcplumb_findings::{Code, Problem, Result, text};

use choice::{Choice, ChosenFix};

use crate::blocking;
use crate::changes::{Action, ChangeReport, Changes, MadeChange, warnings};
use crate::checkup::{Checkup, CheckupOptions, Checkups};
use crate::client_files::ClientFiles;
use crate::investigator::{Stage, possible_secrets};
use crate::repairs::Repairs;
use crate::target::Target;

/// Mending one layer uncovers the next.
const MAX_ROUNDS: usize = 12;

#[derive(Clone, Default)]
pub struct FixOptions {
    /// The codes of offered fixes to apply as well.
    pub picked: Vec<Code>,
    /// Go ahead despite a warning.
    pub force: bool,
}

pub struct Fixed {
    /// Of the files as they are on disk: after the fixes, or before them in a dry run.
    pub checkup: Checkup,
    /// Why fixes were not applied.
    pub refusals: Vec<Problem>,
}

/// What carries over from one round to the next.
struct FixRun {
    target: Option<Target>,
    /// In a dry run it has the fixes so far. Otherwise it is read again after each round.
    catalog: Catalog,
    choice: Choice,
    dry_run: bool,
    force: bool,
}

#[derive(PartialEq)]
enum RoundOutcome {
    Unchanged,
    Changed,
    /// Checking again would start a server with a secret that it has not had in this way.
    DryRunMustStop,
}

pub struct Fixer {
    files: Arc<ClientFiles>,
    checkups: Arc<Checkups>,
    repairs: Arc<Repairs>,
    changes: Arc<Changes>,
}

impl Fixer {
    pub(crate) fn new(
        files: &Arc<ClientFiles>,
        checkups: &Arc<Checkups>,
        repairs: &Arc<Repairs>,
        changes: &Arc<Changes>,
    ) -> Arc<Self> {
        Arc::new(Self {
            files: files.clone(),
            checkups: checkups.clone(),
            repairs: repairs.clone(),
            changes: changes.clone(),
        })
    }

    /// `tell` hears of each change as it is made.
    pub async fn fix(
        &self,
        target: Option<Target>,
        options: CheckupOptions,
        FixOptions { picked, force }: FixOptions,
        mut tell: impl FnMut(MadeChange),
    ) -> Result<Fixed> {
        let catalog = self.checkups.catalog_for(target.as_ref()).await;
        let choice = Choice::new(picked);
        let mut run = FixRun { target, catalog, choice, dry_run: options.dry_run, force };
        let mut checkup = self.check(&mut run, &options, Stage::Fixing).await?;
        let mut before_dry_run = None;
        for _ in 0..MAX_ROUNDS {
            let chosen = run.choice.next(&checkup);
            if chosen.is_empty() {
                break;
            }
            match self.apply_round(&mut run, &checkup, chosen, &mut tell).await {
                RoundOutcome::Unchanged => {}
                RoundOutcome::DryRunMustStop => break,
                RoundOutcome::Changed if run.dry_run => {
                    let next = self.check(&mut run, &options, Stage::InMemory).await?;
                    let previous = std::mem::replace(&mut checkup, next);
                    before_dry_run.get_or_insert(previous);
                }
                RoundOutcome::Changed => {
                    run.catalog = self.checkups.catalog_for(run.target.as_ref()).await;
                    checkup = self.check(&mut run, &options, Stage::Fixing).await?;
                }
            }
        }
        if !run.dry_run {
            self.checkups.note_as_reported(&checkup).await;
        }
        Ok(Fixed {
            checkup: before_dry_run.unwrap_or(checkup),
            refusals: run.choice.into_refusals(),
        })
    }

    async fn check(
        &self,
        run: &mut FixRun,
        options: &CheckupOptions,
        stage: Stage,
    ) -> Result<Checkup> {
        self.checkups.run_round(&mut run.catalog, run.target.as_ref(), options, stage).await
    }

    async fn apply_round(
        &self,
        run: &mut FixRun,
        checkup: &Checkup,
        chosen: Vec<ChosenFix>,
        tell: &mut impl FnMut(MadeChange),
    ) -> RoundOutcome {
        // An automatic fix hands over no secret, but a picked one may.
        let mut before_picks = None;
        if run.dry_run && !run.choice.has_automatic_fixes(checkup) {
            before_picks = Some(run.catalog.entries());
        }
        let mut outcome = RoundOutcome::Unchanged;
        for ChosenFix { repair, finding } in chosen {
            let applied = if run.dry_run {
                self.apply_in_memory(&mut run.catalog, repair, run.force).await
            } else {
                self.changes.perform(Action::Fix { repair }, run.force).await
            };
            let mut made = match applied {
                Ok(made) => made,
                // An earlier fix may be in the way, so the next round works this one out anew.
                Err(_) if outcome != RoundOutcome::Unchanged => continue,
                Err(problem) => {
                    run.choice.refusals.push(problem);
                    run.choice.done.push(finding);
                    continue;
                }
            };
            if let Some(before) = &before_picks
                && hands_over_secrets(before, &run.catalog)
            {
                outcome = RoundOutcome::DryRunMustStop;
                made.report.notes.push(text!(
                    "A dry run hands over no variable, so it stops here. The real run may find \
                     more to fix.",
                    "试运行不会交出任何变量，因此到此为止。实际运行时可能还会发现其他需要修复的问题。"
                ));
            } else if outcome == RoundOutcome::Unchanged {
                outcome = RoundOutcome::Changed;
            }
            tell(made);
            // The fix may have renamed or moved the server that was asked about.
            if let Some(Target::Entry { id }) = &mut run.target
                && let Some(new_address) = self.repairs.address_after(repair)
            {
                *id = new_address;
            }
            run.choice.done.push(finding);
        }
        outcome
    }

    /// Does to `catalog` what performing the fix would do to the files.
    async fn apply_in_memory(
        &self,
        catalog: &mut Catalog,
        repair: u64,
        force: bool,
    ) -> Result<MadeChange> {
        let mut draft = self.files.draft_of(catalog.clone()).await;
        let summary = self.repairs.apply(&mut draft, repair)?;
        let after = draft.catalog.clone();
        let change = blocking(move || draft.finish()).await?;
        let warnings = warnings::about_machine(&catalog.host, &change).await;
        if !force && let Some(warning) = warnings.first() {
            let advice = text!(
                "This fix would be applied only with --force.",
                "只有加上 --force 才会应用这项修复。"
            );
            return Err(warnings::refusal(warning, advice));
        }
        *catalog = after.as_if_written(&change)?;
        let report = ChangeReport {
            summary,
            diffs: change.diffs,
            notes: change.notes,
            omissions: change.omissions,
            warnings,
        };
        Ok(MadeChange { number: None, report })
    }
}

/// Whether starting the servers of `after` would give one of them a secret in a way that is new.
fn hands_over_secrets(before: &[Entry], after: &Catalog) -> bool {
    let before: HashMap<String, &Entry> = before.iter().map(|entry| (entry.id(), entry)).collect();
    after.entries().iter().any(|entry| {
        !possible_secrets(&after.host, before.get(&entry.id()).copied(), entry).is_empty()
    })
}
