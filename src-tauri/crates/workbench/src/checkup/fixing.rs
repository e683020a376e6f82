//! `doctor --fix`: applies fixes and checks again. A dry run takes the same rounds through a copy in memory.

use std::collections::HashMap;

use mcplumb_clients::{Catalog, Draft, Entry};
use mcplumb_findings::{Code, Finding, Problem, Result, text};

use super::{Checkup, CheckupOptions, Issue, Stage, environment};
use crate::{Action, Preview, Target, Workbench, blocking};

/// Mending one layer uncovers the next.
const MAX_ROUNDS: usize = 12;

#[derive(Clone, Default)]
pub struct FixOptions {
    /// The codes of offered fixes to apply as well.
    pub picked: Vec<String>,
    /// Go ahead despite a warning.
    pub force: bool,
}

pub struct Fixed {
    /// Of the files as they are on disk: after the fixes, or before them in a dry run.
    pub checkup: Checkup,
    /// Why fixes were not applied.
    pub refusals: Vec<Problem>,
}

impl Workbench {
    /// `tell` hears of each change as it is made.
    pub async fn fix(
        &self,
        mut target: Option<Target>,
        options: CheckupOptions,
        FixOptions { picked, force }: FixOptions,
        mut tell: impl FnMut(Preview),
    ) -> Result<Fixed> {
        let mut catalog = self.catalog_of(target.as_ref()).await;
        let mut checkup =
            self.go_round(&mut catalog, target.as_ref(), &options, Stage::Fixing).await?;
        let mut before_dry_run = None;
        let mut choice = Choice { picked, ..Choice::default() };
        for _ in 0..MAX_ROUNDS {
            let chosen = choice.next(&checkup);
            if chosen.is_empty() {
                break;
            }
            let are_picked = !checkup
                .issues()
                .any(|issue| issue.is_mended_automatically() && !choice.is_done(issue));
            let before_picks =
                if options.dry_run && are_picked { Some(catalog.entries()) } else { None };
            let mut is_last_round = false;
            let mut has_changed = false;
            for (id, finding) in chosen {
                let outcome = if options.dry_run {
                    self.rehearse(&mut catalog, id, force).await
                } else {
                    self.changes.perform(Action::Fix { repair: id }, force).await
                };
                match outcome {
                    // An earlier fix may be in the way, so the next round works this one out anew.
                    Err(_) if has_changed => continue,
                    Err(problem) => choice.refusals.push(problem),
                    Ok(mut preview) => {
                        has_changed = true;
                        if before_picks
                            .as_ref()
                            .is_some_and(|before| hands_over_secrets(before, &catalog))
                        {
                            is_last_round = true;
                            preview.notes.push(text!(
                                "A dry run hands over no variable, so it stops here. The real run may find more to fix.",
                                "试运行不会交出任何变量，因此到此为止。实际运行时可能还会发现其他需要修复的问题。"
                            ));
                        }
                        tell(preview);
                        if let (Some(Target::Entry { id: address }), Some(new)) =
                            (&mut target, self.repairs.address_after(id))
                        {
                            *address = new;
                        }
                    }
                }
                choice.done.push(finding);
            }
            if is_last_round {
                break;
            }
            if !has_changed {
                continue;
            }
            if options.dry_run {
                let next = self
                    .go_round(&mut catalog, target.as_ref(), &options, Stage::Rehearsing)
                    .await?;
                before_dry_run.get_or_insert(std::mem::replace(&mut checkup, next));
            } else {
                catalog = self.catalog_of(target.as_ref()).await;
                checkup =
                    self.go_round(&mut catalog, target.as_ref(), &options, Stage::Fixing).await?;
            }
        }
        if !options.dry_run {
            self.seen_tools.note_as_reported(&checkup.listings).await;
        }
        Ok(Fixed { checkup: before_dry_run.unwrap_or(checkup), refusals: choice.into_refusals() })
    }

    /// Does to `catalog` what performing the fix would do to the files.
    async fn rehearse(&self, catalog: &mut Catalog, id: u64, force: bool) -> Result<Preview> {
        let (before, tap) =
            (catalog.clone(), crate::installed_tap::site(&self.surroundings.data_dir));
        let mut draft = blocking(move || Draft::new(before, tap)).await;
        let summary = self.repairs.apply(&mut draft, id)?;
        let after = draft.catalog.clone();
        let change = blocking(move || draft.finish()).await?;
        let warnings =
            crate::changes::warnings::about_machine(&self.surroundings.host, &change).await;
        if let Some(warning) = warnings.first()
            && !force
        {
            let fix = text!(
                "This fix would be applied only with --force.",
                "只有加上 --force 才会应用这项修复。"
            );
            return Err(warning
                .clone()
                .fix(warning.fix.as_ref().map_or(fix.clone(), |own| own.then(&fix))));
        }
        *catalog = after.as_if_written(&change)?;
        Ok(Preview { id: 0, summary, diffs: change.diffs, notes: change.notes, warnings })
    }
}

/// Whether starting the servers of `after` would give one of them a secret in a way that is new.
fn hands_over_secrets(before: &[Entry], after: &Catalog) -> bool {
    let before: HashMap<String, &Entry> = before.iter().map(|entry| (entry.id(), entry)).collect();
    after.entries().iter().any(|entry| {
        !environment::possible_secrets(&after.host, before.get(&entry.id()).copied(), entry)
            .is_empty()
    })
}

/// Which fixes to apply. Each finding gets one try, so the rounds end.
#[derive(Default)]
struct Choice {
    picked: Vec<String>,
    done: Vec<Finding>,
    refusals: Vec<Problem>,
}

impl Choice {
    /// The automatic fixes, and once none is left, the picked ones.
    fn next(&mut self, checkup: &Checkup) -> Vec<(u64, Finding)> {
        let open: Vec<&Issue> = checkup
            .issues()
            .filter(|issue| issue.repair.is_some() && !self.is_done(issue))
            .collect();
        let mut chosen: Vec<&Issue> =
            open.iter().copied().filter(|issue| issue.is_mended_automatically()).collect();
        if chosen.is_empty() {
            for code in self.picked.clone() {
                chosen.extend(self.pick(&code, &open));
            }
        }
        chosen
            .into_iter()
            .filter_map(|issue| Some((issue.repair.as_ref()?.id, issue.finding.clone())))
            .collect()
    }

    /// A pick is consent for one server or one file.
    fn pick<'c>(&mut self, code: &str, open: &[&'c Issue]) -> Vec<&'c Issue> {
        let mut issues: Vec<&Issue> = open
            .iter()
            .copied()
            .filter(|issue| issue.finding.problem.code.name() == code)
            .collect();
        if let Some(earlier) = self.done.iter().find(|done| done.problem.code.name() == code) {
            issues.retain(|issue| has_same_subject(&issue.finding, earlier));
        }
        if issues.iter().all(|issue| has_same_subject(&issue.finding, &issues[0].finding)) {
            return issues;
        }
        let message = text!(
            "A fix for {code} is on offer in several places, so none was picked.",
            "有多处提供了 {code} 的修复，因此没有选用任何一项。"
        );
        let fix = text!(
            "Name one server, as in `mcplumb doctor CLIENT:SCOPE/NAME --fix --pick {code}`.",
            "请指定一个服务器，例如 `mcplumb doctor CLIENT:SCOPE/NAME --fix --pick {code}`。"
        );
        self.refusals.push(Problem::new(Code::Ambiguous, message).fix(fix));
        self.picked.retain(|picked| picked != code);
        Vec::new()
    }

    fn is_done(&self, Issue { finding, .. }: &Issue) -> bool {
        self.done
            .iter()
            .any(|done| done.problem == finding.problem && has_same_subject(done, finding))
    }

    fn into_refusals(mut self) -> Vec<Problem> {
        for code in &self.picked {
            if !self.done.iter().any(|done| done.problem.code.name() == code) {
                let message = text!(
                    "No fix for {code} is on offer here.",
                    "此处没有针对 {code} 的修复可选。"
                );
                let fix = text!(
                    "`mcplumb doctor` shows the offered fixes.",
                    "可用 `mcplumb doctor` 查看可选的修复。"
                );
                self.refusals.push(Problem::new(Code::NoSuchFix, message).fix(fix));
            }
        }
        self.refusals
    }
}

fn has_same_subject(a: &Finding, b: &Finding) -> bool {
    (&a.file, &a.project, &a.server) == (&b.file, &b.project, &b.server)
}
