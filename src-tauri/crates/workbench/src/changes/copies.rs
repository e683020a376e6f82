//! Copying a server, and making its copies match it.

use mcplumb_clients::{Draft, Entry};
use mcplumb_findings::{Result, text};

use super::planner::{Effects, Planner, client_labels, find_sources};

impl Planner {
    pub(super) async fn copy(
        &self,
        draft: &mut Draft,
        id: &str,
        source_ids: &[String],
        new_name: Option<&str>,
    ) -> Result<Effects> {
        let entry = draft.catalog.entry(id)?;
        let sources = find_sources(draft, source_ids)?;
        if sources.iter().any(|source| !source.may_be_foreign()) {
            self.acceptance.check_accepted_for_copying(&entry).await?;
        }
        let is_accepted = self.acceptance.is_accepted(&entry).await?;
        let mut trusted_entries = Vec::new();
        for source in &sources {
            let copy = draft.copy(&entry, source, new_name.unwrap_or(entry.name_for_copy()))?;
            // A copy that needs the tap only to keep a tool off is better refused than broken.
            if draft.catalog.entry(&copy)?.is_recorded() {
                self.bridge_check.gets_through(&entry).await?;
            }
            if is_accepted {
                trusted_entries.push(copy);
            }
        }
        let (name, clients) = (&entry.name, client_labels(&sources));
        let summary = text!("Copy {name} to {clients}", "把 {name} 复制到 {clients}");
        Ok(Effects { trusted_entries, ..Effects::only(summary) })
    }

    pub(super) async fn replace_copies(
        &self,
        draft: &mut Draft,
        id: &str,
        source_ids: &[String],
        new_name: Option<&str>,
    ) -> Result<Effects> {
        let entry = draft.catalog.entry(id)?;
        let name = new_name.unwrap_or(entry.name_for_copy());
        let (mut others, mut lacking) = (Vec::new(), Vec::new());
        for source in find_sources(draft, source_ids)? {
            let better = source.client.better_name(name, &entry.server);
            match draft.catalog.entry(&source.entry_id(better.as_deref().unwrap_or(name))) {
                Ok(other) => others.push(other),
                Err(_) => lacking.push(source.id()),
            }
        }
        if source_ids.is_empty() {
            others = writable_differing_copies(draft, &entry);
        }
        let mut effects = self.copy(draft, id, &lacking, new_name).await?;
        if others.is_empty() && !lacking.is_empty() {
            return Ok(effects);
        }
        let is_accepted = self.acceptance.is_accepted(&entry).await?;
        for other in others.iter().filter(|other| other.id() != entry.id()) {
            if !other.source.may_be_foreign() {
                self.acceptance.check_accepted_for_copying(&entry).await?;
            }
            draft.overwrite_with_copy(&entry, &draft.catalog.entry(&other.id())?)?;
            if draft.catalog.entry(&other.id())?.is_recorded() {
                self.bridge_check.gets_through(&entry).await?;
            }
            if is_accepted {
                effects.trusted_entries.push(other.id());
            }
        }
        let address = &entry.address;
        effects.summary =
            text!("Make the copies of {name} match {address}", "让 {name} 的副本与 {address} 一致");
        Ok(effects)
    }
}

fn writable_differing_copies(draft: &mut Draft, entry: &Entry) -> Vec<Entry> {
    let mut others = Vec::new();
    for (other, _) in entry.differing_copies(&draft.catalog.entries()) {
        if other.source.is_writable() {
            others.push(other);
        } else {
            let address = &other.address;
            draft.note_omission(text!(
                "{address} stays as it is, since its file is not yours to change.",
                "{address} 保持不变，因为它的文件不归你修改。"
            ));
        }
    }
    others
}
