//! Copies of one server that differ.

use mcplumb_clients::{Difference, Entry};
use mcplumb_findings::{Result, Text};
use serde::Serialize;
use ts_rs::TS;

use crate::servers::Servers;

#[derive(Serialize, TS)]
pub struct DifferingCopy {
    /// The address of the entry that it is compared with.
    pub from: String,
    pub id: String,
    pub address: String,
    pub writable: bool,
    pub differences: Vec<Difference>,
}

#[derive(Serialize, TS)]
pub struct DifferingCopies {
    pub copies: Vec<DifferingCopy>,
    /// On the files that could not be compared.
    pub notes: Vec<Text>,
}

impl Servers {
    /// Without an id, the copies of every name are compared with the first of them.
    pub async fn differences(&self, id: Option<String>) -> Result<DifferingCopies> {
        let catalog = self.files.catalog_for(id.as_deref().unwrap_or_default()).await;
        let all = catalog.entries();
        let mut chosen: Vec<Entry> = Vec::new();
        if let Some(id) = &id {
            chosen.push(catalog.entry(id)?);
        }
        for entry in all.iter().filter(|entry| id.is_none() && !entry.is_only_a_switch()) {
            let is_copy = |it: &Entry| {
                it.has_name_of_copy(entry) && it.source.project == entry.source.project
            };
            if !chosen.iter().any(is_copy) {
                chosen.push(entry.clone());
            }
        }
        let mut copies = Vec::new();
        for entry in chosen {
            for (other, differences) in entry.differing_copies(&all) {
                copies.push(DifferingCopy {
                    from: entry.address.clone(),
                    id: other.id(),
                    writable: other.source.is_writable(),
                    address: other.address,
                    differences,
                });
            }
        }
        Ok(DifferingCopies { copies, notes: catalog.notes_on_unreadable_files() })
    }
}
