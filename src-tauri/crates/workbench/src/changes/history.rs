//! The journal of changes.

use std::collections::HashSet;

use mcplumb_clients::{FileDiff, Record};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use ts_rs::TS;

use crate::store::{StoredChange, from_json};
use crate::{Workbench, blocking};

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

struct Row {
    stored: StoredChange,
    undone: bool,
}

impl Workbench {
    /// Newest first.
    pub async fn history(&self) -> Result<Vec<HistoryItem>> {
        drop(self.write_turn().await?);
        let (rows, catalog) = (self.journal().await?, self.files.catalog().await);
        let item = |(row, record): (&Row, Option<Record>)| {
            let dropped = record.map(|record| catalog.dropped(&record)).unwrap_or_default();
            Ok(HistoryItem {
                id: row.stored.id,
                time: row.stored.time,
                summary: row.stored.summary()?,
                diffs: row.stored.diffs()?,
                undone: row.undone,
                dropped,
            })
        };
        rows.iter().zip(self.last_words(&rows).await).map(item).collect()
    }

    pub(super) async fn change_to_undo(&self, id: Option<i64>) -> Result<(i64, Text, Record)> {
        let rows = self.journal().await?;
        let row = rows
            .iter()
            .find(|row| {
                id.map_or(!row.undone && row.stored.undoes.is_none(), |id| id == row.stored.id)
            })
            .ok_or_else(no_such_change)?;
        if row.undone {
            return Err(Problem::new(
                Code::AlreadyUndone,
                text!("Change {} is undone already.", "更改 {} 已被撤销。", row.stored.id),
            ));
        }
        Ok((
            row.stored.id,
            row.stored.summary()?,
            from_json(&self.vault.unseal(&row.stored.record).await?)?,
        ))
    }

    /// The part of a change that no later one has replaced.
    pub(super) async fn still_wanted(&self, id: i64) -> Result<Record> {
        let rows = self.journal().await?;
        rows.iter()
            .zip(self.last_words(&rows).await)
            .find(|(row, _)| row.stored.id == id)
            .and_then(|(_, record)| record)
            .ok_or_else(no_such_change)
    }

    /// Finishes or takes back what a crash cut off.
    pub(super) async fn settle_pending(&self) -> Result<()> {
        for StoredChange { id, record, .. } in self.store.pending_changes().await? {
            let mut draft = self.files.draft().await;
            let record =
                self.vault.unseal(&record).await.and_then(|record| from_json::<Record>(&record));
            let settled = blocking(move || {
                let record = record?;
                record.remove_staged_copies()?;
                let is_whole = draft.settle(&record)?;
                draft.finish()?.write()?;
                Ok::<_, Problem>(is_whole)
            })
            .await;
            // One that cannot be settled stays in History, and blocks nothing.
            self.close_pending(id, settled.unwrap_or(true)).await?;
        }
        Ok(())
    }

    pub(super) async fn close_pending(&self, id: i64, happened: bool) -> Result<()> {
        if happened {
            self.store.mark_change_written(id).await
        } else {
            self.store.delete_change(id).await
        }
    }

    /// Each record without the values that later ones have set or removed.
    async fn last_words(&self, rows: &[Row]) -> Vec<Option<Record>> {
        let mut spoken_for = HashSet::new();
        let mut records = Vec::new();
        for row in rows {
            // One that cannot be opened may speak for any older one, and a locked keychain should be asked only once.
            let Ok(json) = self.vault.unseal(&row.stored.record).await else { break };
            records.push(
                from_json::<Record>(&json).ok().map(|record| record.without(&mut spoken_for)),
            );
        }
        records.resize(rows.len(), None);
        records
    }

    async fn journal(&self) -> Result<Vec<Row>> {
        let stored = self.store.changes().await?.into_iter().filter(|change| !change.pending);
        let mut rows: Vec<Row> = stored.map(|stored| Row { stored, undone: false }).collect();
        let mut undone = HashSet::new();
        for row in &mut rows {
            row.undone = undone.contains(&row.stored.id);
            undone.extend(row.stored.undoes.filter(|_| !row.undone));
        }
        Ok(rows)
    }
}

fn no_such_change() -> Problem {
    Problem::new(Code::NoSuchChange, text!("History has no such change.", "历史中没有这样的更改。"))
        .fix(text!("`mcplumb history` lists them.", "可用 `mcplumb history` 查看。"))
}
