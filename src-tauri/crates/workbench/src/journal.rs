//! The journal of changes: what History shows, what undo reads, and what mends a crash.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::sync::Arc;

use mcplumb_clients::{Change, FileDiff, Record};
use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::changes::OwnChange;
use crate::client_files::ClientFiles;
use crate::store::{NewChange, StoredChange, UserStore, from_json, to_json};
use crate::vault::Vault;
use crate::{Surroundings, blocking};

#[derive(Serialize, TS)]
pub struct HistoryItem {
    pub id: i64,
    /// Microseconds.
    pub time: i64,
    pub summary: Text,
    pub diffs: Vec<FileDiff>,
    pub undone: bool,
    /// Servers that this change wrote and that something else has since removed.
    pub dropped: Vec<String>,
}

pub(crate) struct UndoableChange {
    pub id: i64,
    pub summary: Text,
    pub record: Record,
    pub own: Vec<OwnChange>,
}

/// It is stored in one object with the record.
#[derive(Deserialize)]
struct OwnPart {
    #[serde(default)]
    own: Vec<OwnChange>,
}

/// While it lives, no other mcplumb is between journalling a change and writing it.
pub(crate) struct WriteLock {
    _file: File,
}

struct WrittenChange {
    stored: StoredChange,
    undone: bool,
}

pub struct Journal {
    surroundings: Arc<Surroundings>,
    store: Arc<UserStore>,
    vault: Arc<Vault>,
    files: Arc<ClientFiles>,
    /// The changes whose secrets the mask knows.
    remembered: Mutex<HashSet<i64>>,
}

impl Journal {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        store: &Arc<UserStore>,
        vault: &Arc<Vault>,
        files: &Arc<ClientFiles>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            store: store.clone(),
            vault: vault.clone(),
            files: files.clone(),
            remembered: Mutex::default(),
        })
    }

    /// Newest first.
    pub async fn history(&self) -> Result<Vec<HistoryItem>> {
        // Taking the lock settles what a crash left.
        if !self.store.is_read_only() {
            drop(self.lock().await?);
        }
        let changes = self.written_changes().await?;
        let catalog = self.files.catalog().await;
        let records = self.records_in_force(&changes).await;
        let mut items = Vec::new();
        for (WrittenChange { stored, undone }, record) in changes.into_iter().zip(records) {
            let dropped = match record {
                Some(record) => catalog.dropped(&record),
                None => Vec::new(),
            };
            let (summary, diffs) = (stored.summary()?, stored.diffs()?);
            items.push(HistoryItem {
                id: stored.id,
                time: stored.time,
                summary,
                diffs,
                undone,
                dropped,
            });
        }
        Ok(items)
    }

    /// Traffic outlives the secrets that were replaced or removed since.
    pub(crate) async fn remember_former_secrets(&self) -> Result<()> {
        for change in self.store.changes_if_any().await? {
            if self.remembered.lock().contains(&change.id) {
                continue;
            }
            let json = self.vault.unseal(&change.record).await?;
            from_json::<Record>(&json)?.remember_secrets();
            for own in from_json::<OwnPart>(&json)?.own {
                if let OwnChange::Profile { before: Some(before), .. } = own {
                    before.key.iter().for_each(|key| mask::remember(key));
                }
            }
            self.remembered.lock().insert(change.id);
        }
        Ok(())
    }

    /// With the lock held, whatever is still pending was cut off by a crash, and is settled here.
    pub(crate) async fn lock(&self) -> Result<WriteLock> {
        let lock = WriteLock { _file: self.store.lock().await? };
        for change in self.store.pending_changes().await? {
            let happened = self.settle(&change).await.unwrap_or_else(|problem| {
                // It stays in History, and blocks nothing.
                tracing::warn!("change {} was cut off and cannot be settled: {problem}", change.id);
                true
            });
            self.close_pending(change.id, happened).await?;
        }
        Ok(lock)
    }

    /// The journal comes first: a change that could not be undone is not made. Returns its number.
    pub(crate) async fn write(
        &self,
        _lock: &WriteLock,
        change: Change,
        own: &[OwnChange],
        summary: &Text,
        undoes: Option<i64>,
    ) -> Result<i64> {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            record: &'a Record,
            own: &'a [OwnChange],
        }
        let whole = to_json(&Whole { record: &change.record, own })?;
        let sealed_record = &self.vault.seal(&whole).await?;
        let new = NewChange { summary, diffs: &change.diffs, sealed_record, undoes };
        let id = self.store.add_pending_change(new).await?;
        let written = blocking(move || change.write()).await;
        let closed = self.close_pending(id, written.is_ok()).await;
        written?;
        closed?;
        Ok(id)
    }

    /// Without a number, the latest change that stands and is no undo itself.
    pub(crate) async fn change_to_undo(&self, id: Option<i64>) -> Result<UndoableChange> {
        let mut changes = self.written_changes().await?.into_iter();
        let found = match id {
            Some(id) => changes.find(|change| change.stored.id == id),
            None => changes.find(|change| !change.undone && change.stored.undoes.is_none()),
        };
        let WrittenChange { stored, undone } = found.ok_or_else(no_such_change)?;
        let id = stored.id;
        if undone {
            let message = text!("Change {id} is undone already.", "更改 {id} 已被撤销。");
            return Err(Problem::new(Code::AlreadyUndone, message));
        }
        let OwnPart { own } = from_json(&self.vault.unseal(&stored.record).await?)?;
        let record = self.record_of(&stored).await?;
        Ok(UndoableChange { id, summary: stored.summary()?, record, own })
    }

    /// The part of a change that no later one has replaced.
    pub(crate) async fn record_in_force(&self, id: i64) -> Result<Record> {
        let changes = self.written_changes().await?;
        let Some(index) = changes.iter().position(|change| change.stored.id == id) else {
            return Err(no_such_change());
        };
        self.records_in_force(&changes).await.swap_remove(index).ok_or_else(no_such_change)
    }

    /// Finishes or takes back what a crash cut off. Returns whether the change stands.
    async fn settle(&self, change: &StoredChange) -> Result<bool> {
        let mut draft = self.files.draft().await;
        let record = self.record_of(change).await?;
        blocking(move || {
            record.remove_staged_copies()?;
            let is_whole = draft.settle(&record)?;
            draft.finish()?.write()?;
            Ok(is_whole)
        })
        .await
    }

    async fn close_pending(&self, id: i64, happened: bool) -> Result<()> {
        if happened {
            self.store.mark_change_written(id).await
        } else {
            self.store.delete_change(id).await
        }
    }

    async fn record_of(&self, change: &StoredChange) -> Result<Record> {
        let mut record: Record = from_json(&self.vault.unseal(&change.record).await?)?;
        if let Some(former) = self.surroundings.former_data_dir() {
            record.follow_move(&former, &self.surroundings.data_dir);
        }
        Ok(record)
    }

    /// For each change, its record without the values that later ones have set or removed.
    async fn records_in_force(&self, changes: &[WrittenChange]) -> Vec<Option<Record>> {
        let mut touched_later = HashMap::new();
        let mut records = Vec::new();
        for change in changes {
            // One that cannot be opened may have replaced any older one, and a locked keychain
            // should be asked only once.
            let Ok(json) = self.vault.unseal(&change.stored.record).await else { break };
            match from_json::<Record>(&json) {
                Ok(record) => records.push(Some(record.without(&mut touched_later))),
                Err(_) => records.push(None),
            }
        }
        records.resize(changes.len(), None);
        records
    }

    /// Newest first. An undo that was itself undone does not count.
    async fn written_changes(&self) -> Result<Vec<WrittenChange>> {
        let mut undone_ids = HashSet::new();
        let mut changes = Vec::new();
        for stored in self.store.changes().await? {
            if stored.pending {
                continue;
            }
            let undone = undone_ids.contains(&stored.id);
            if !undone && let Some(earlier) = stored.undoes {
                undone_ids.insert(earlier);
            }
            changes.push(WrittenChange { stored, undone });
        }
        Ok(changes)
    }
}

fn no_such_change() -> Problem {
    Problem::new(Code::NoSuchChange, text!("History has no such change.", "历史中没有这样的更改。"))
        .fix(text!("`mcplumb history` lists them.", "可用 `mcplumb history` 查看。"))
}
