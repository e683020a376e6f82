//! The fixes on offer, and how each edits a draft.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcplumb_clients::{Draft, Entry, Source, Stray, fingerprint};
use mcplumb_doctor::decision::Decision;
use mcplumb_doctor::{Mend, Remedy};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use crate::target::client_and_project;
use crate::{Surroundings, installed_tap};

const KEPT_OFFERS: usize = 10_000;

#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Repair {
    /// For [`crate::Action::Fix`]. Issues that are mended together have the same one.
    pub id: u64,
    pub decision: Decision,
    pub why_offered: Option<Text>,
}

#[derive(Clone)]
struct Offer {
    target: FixTarget,
    steps: Vec<Mend>,
}

/// What a fix was worked out on. Once that has changed, the fix is stale.
#[derive(Clone)]
pub(crate) enum FixTarget {
    File { source: Box<Source>, text_fingerprint: String },
    Entry(Box<Entry>),
    Stray(Box<Stray>),
}

impl FixTarget {
    pub fn file(source: &Source, text: &str) -> Self {
        Self::File { source: Box::new(source.clone()), text_fingerprint: fingerprint(text) }
    }

    pub fn entry(entry: &Entry) -> Self {
        Self::Entry(Box::new(entry.clone()))
    }

    fn source(&self) -> &Source {
        match self {
            Self::File { source, .. } => source,
            Self::Entry(entry) => &entry.source,
            Self::Stray(stray) => &stray.home,
        }
    }
}

pub struct Repairs {
    surroundings: Arc<Surroundings>,
    /// They may hold secrets, so a front gets only their numbers.
    offers: Mutex<BTreeMap<u64, Offer>>,
}

impl Repairs {
    pub(crate) fn new(surroundings: &Arc<Surroundings>) -> Arc<Self> {
        Arc::new(Self { surroundings: surroundings.clone(), offers: Mutex::default() })
    }

    pub fn offer(&self, target: FixTarget, steps: Vec<Mend>, decision: Decision) -> Repair {
        let mut offers = self.offers.lock();
        let id = match offers.last_key_value() {
            Some((last, _)) => last + 1,
            None => 1,
        };
        offers.insert(id, Offer { target, steps });
        if offers.len() > KEPT_OFFERS {
            offers.pop_first();
        }
        let why_offered = match decision {
            Decision::Automatic => None,
            Decision::Offered(reason) => Some(reason.explanation()),
        };
        Repair { id, decision, why_offered }
    }

    /// The full address that the entry has after this fix, if the fix is about one.
    pub fn address_after(&self, id: u64) -> Option<String> {
        let offers = self.offers.lock();
        let Offer { target, steps } = offers.get(&id)?;
        let name = match (target, steps.first().map(|step| &step.remedy)) {
            (FixTarget::File { .. }, _) => return None,
            (FixTarget::Entry(_), Some(Remedy::Rename(name))) => name.clone(),
            (FixTarget::Entry(entry), _) => entry.name.clone(),
            (FixTarget::Stray(stray), _) => stray.name_at_home(),
        };
        Some(target.source().entry_id(&name))
    }

    /// `draft` must be a new one.
    pub fn apply(&self, draft: &mut Draft, id: u64) -> Result<Text> {
        let Offer { target, steps } = self.offers.lock().get(&id).cloned().ok_or_else(stale)?;
        let source = target.source();
        // A full address can name a project that is not otherwise looked at.
        if let Some(project) = &source.project
            && draft.catalog.source(&source.id()).is_err()
        {
            *draft = Draft::new(
                draft.catalog.clone().with_project(project),
                installed_tap::site(&self.surroundings.data_dir),
            );
        }
        let mut codes: Vec<&str> = steps.iter().map(|step| step.suspect.code.name()).collect();
        codes.dedup();
        let (codes, label) = (codes.join(", "), source.client.label);
        match &target {
            FixTarget::File { text_fingerprint, .. } => {
                for step in &steps {
                    mend_file(draft, source, text_fingerprint, &step.remedy)?;
                }
                Ok(text!("Fix {codes} in the file of {label}", "修复 {label} 文件中的 {codes}"))
            }
            FixTarget::Entry(seen) => {
                let entry = draft.catalog.entry(&seen.id()).map_err(|_| stale())?;
                if entry.value != seen.value {
                    return Err(stale());
                }
                mend_in_turn(draft, entry, &steps)?;
                let (name, place) = (&seen.name, client_and_project(seen));
                Ok(text!("Fix {codes} for {name} in {place}", "修复 {place} 中 {name} 的 {codes}"))
            }
            FixTarget::Stray(stray) => {
                let (entry, _) = draft.adopt(stray)?;
                mend_in_turn(draft, entry, &steps)?;
                Ok(text!(
                    "Move {} to where {label} reads it",
                    "把 {} 移到 {label} 会读取的位置",
                    stray.server.name
                ))
            }
        }
    }
}

fn mend_file(
    draft: &mut Draft,
    source: &Source,
    text_fingerprint: &str,
    remedy: &Remedy,
) -> Result<()> {
    let file = draft.catalog.file_text(source)?;
    if fingerprint(file.text) != text_fingerprint {
        return Err(stale());
    }
    let version = file.fingerprint;
    match remedy {
        Remedy::Rewrite { text, .. } => draft.replace_file(source, text, version.as_deref()),
        _ => draft.save_as_plain_utf8(source),
    }
}

fn mend_in_turn(draft: &mut Draft, mut entry: Entry, steps: &[Mend]) -> Result<()> {
    for step in steps {
        entry = mend_entry(draft, &entry, &step.remedy)?;
    }
    Ok(())
}

/// Trials and real fixes both edit through here. Returns the entry as it then stands.
pub fn mend_entry(draft: &mut Draft, entry: &Entry, remedy: &Remedy) -> Result<Entry> {
    let comments = draft.catalog.comments_in(&[&entry.source.file]);
    let mut name = &entry.name;
    match remedy {
        Remedy::Server(server) | Remedy::Substitute(server) | Remedy::Guess(server) => {
            draft.update(entry, name, server)?
        }
        Remedy::Rename(new) => {
            name = new;
            draft.update(entry, name, &entry.server)?;
        }
        Remedy::Respell(respelling) => draft.respell(entry, respelling)?,
        Remedy::DisableTool(tool) => draft.set_tool_enabled(entry, tool, false)?,
        Remedy::RecordAgain => draft.renew_tap(entry)?,
        Remedy::Rewrite { .. } | Remedy::PlainUtf8 { .. } | Remedy::Adopt(_) => return Err(stale()),
    }
    let mended = draft.catalog.entry(&entry.source.entry_id(name))?;
    draft.restore_comments(&mended, &comments)?;
    Ok(mended)
}

fn stale() -> Problem {
    let message = text!(
        "Things have changed since this fix was worked out.",
        "得出这个修复方案之后，情况已经变化。"
    );
    Problem::new(Code::StaleFix, message).fix(text!("Check again.", "请重新检查。"))
}
