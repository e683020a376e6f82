use std::collections::BTreeMap;

use mcplumb_clients::{Catalog, Draft, Entry};
use mcplumb_doctor::{Diagnosis, Remedy};
use mcplumb_findings::{Problem, Result, Text, text};

use super::{Checkup, CheckupOptions, Issue};
use crate::{Action, Preview, Target, Workbench, locked};

const KEPT_REPAIRS: usize = 2000;
/// Mending one layer uncovers the next, so `--fix` goes round again.
const MAX_ROUNDS: usize = 12;

/// The repairs on offer. They may hold secrets, so a front gets only their numbers.
#[derive(Default)]
pub(crate) struct Repairs {
    offers: BTreeMap<u64, Offer>,
    /// Each server's latest checkup, for the report.
    pub(super) latest: BTreeMap<String, super::ServerCheckup>,
}

#[derive(Clone)]
struct Offer {
    code: &'static str,
    remedy: Remedy,
    entry: Option<Entry>,
    /// Of the file that a rewrite was made from.
    fingerprint: Option<String>,
}

impl Workbench {
    pub(super) fn offer(
        &self,
        catalog: &Catalog,
        Diagnosis { finding, repair, exchange }: Diagnosis,
        entry: Option<&Entry>,
    ) -> Issue {
        let safe = repair.as_ref().is_some_and(|repair| repair.safe);
        let repair = repair.map(|repair| {
            let named = || catalog.entries().into_iter().find(|entry| entry.is_subject_of(&finding));
            let fingerprint = if let Remedy::Rewrite { source, .. } = &repair.remedy {
                catalog.source(source).and_then(|source| catalog.text(source)).ok().and_then(|file| file.3)
            } else {
                None
            };
            let offers = &mut locked(&self.repairs).offers;
            let number = offers.last_key_value().map_or(1, |(last, _)| last + 1);
            offers.insert(
                number,
                Offer {
                    code: finding.problem.code,
                    remedy: repair.remedy,
                    entry: entry.cloned().or_else(named),
                    fingerprint,
                },
            );
            if offers.len() > KEPT_REPAIRS {
                offers.pop_first();
            }
            number
        });
        Issue { finding, repair, safe, exchange }
    }

    pub(crate) fn repair(&self, draft: &mut Draft, number: u64) -> Result<Text> {
        let stale = || {
            Problem::new(
                "stale-fix",
                text!("Things have changed since this fix was worked out.", "得出这个修复方案之后，情况已经变化。"),
            )
            .fix(text!("Check again.", "请重新检查。"))
        };
        let Offer { code, remedy, entry, fingerprint } =
            locked(&self.repairs).offers.get(&number).cloned().ok_or_else(stale)?;
        let current = || {
            entry
                .as_ref()
                .and_then(|seen| draft.catalog.entry(&seen.id()).ok().filter(|now| now.value == seen.value))
                .ok_or_else(stale)
        };
        let file_of = |source: &mcplumb_clients::Source| {
            text!("Fix {code} in the file of {}", "修复 {} 文件中的 {code}", source.client.label)
        };
        let entry = match remedy {
            Remedy::Rewrite { source, text } => {
                let source = draft.catalog.source(&source)?.clone();
                return draft
                    .replace_file(&source, &text, fingerprint.as_deref())
                    .map(|()| file_of(&source))
                    .map_err(|_| stale());
            }
            Remedy::PlainUtf8 { source } => {
                let source = draft.catalog.source(&source)?.clone();
                return draft.save_as_plain_utf8(&source).map(|()| file_of(&source));
            }
            Remedy::Adopt(stray) => {
                return draft.adopt(&stray).map(|()| {
                    text!(
                        "Move {} to where {} reads it",
                        "把 {} 移到 {} 会读取的位置",
                        stray.server.name,
                        stray.home.client.label
                    )
                });
            }
            Remedy::Server(server) => {
                current().and_then(|entry| draft.update(&entry, &entry.name, &server).map(|()| entry))
            }
            Remedy::Rename(name) => {
                current().and_then(|entry| draft.update(&entry, &name, &entry.server).map(|()| entry))
            }
            Remedy::Respell => current().and_then(|entry| draft.respell(&entry).map(|()| entry)),
            Remedy::DisableTool(tool) => {
                current().and_then(|entry| draft.set_tool_enabled(&entry, &tool, false).map(|()| entry))
            }
            Remedy::RecordAgain => current().and_then(|entry| draft.start_recording(&entry).map(|()| entry)),
        }?;
        Ok(crate::changes::about(text!("Fix {code} for", "修复 {code}："), &entry))
    }

    /// Applies the safe repairs and checks again, until none is left. Returns the last checkup.
    pub async fn fix_safely(
        &self,
        target: Option<Target>,
        options: CheckupOptions,
        force: bool,
        mut tell: impl FnMut(Result<Preview>),
    ) -> Result<Checkup> {
        // Each repair gets one try at each fault, so the rounds end even if one does not help.
        let mut tried = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let checkup = self.checkup(target.clone(), options.clone()).await?;
            let mut mended = false;
            let untried: Vec<_> =
                checkup.issues().filter(|issue| issue.safe && !tried.contains(&issue.finding)).cloned().collect();
            for (repair, finding) in untried.into_iter().filter_map(|issue| Some((issue.repair?, issue.finding))) {
                let outcome = self.perform(Action::Fix { repair }, force).await;
                if !outcome.as_ref().is_err_and(|problem| problem.code == "stale-fix") {
                    mended |= outcome.is_ok();
                    tried.push(finding);
                    tell(outcome);
                }
            }
            if !mended {
                return Ok(checkup);
            }
        }
        self.checkup(target, options).await
    }
}
