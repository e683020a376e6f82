//! The journal of changes.

use std::collections::HashSet;

use mcplumb_clients::{FileDiff, Record};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use ts_rs::TS;

use crate::store::from_json;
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

#[derive(sqlx::FromRow)]
struct Row {
    id: i64,
    time: i64,
    summary: String,
    diffs: String,
    record: String,
    undoes: Option<i64>,
    pending: bool,
    #[sqlx(skip)]
    undone: bool,
}

impl Workbench {
    /// Newest first.
    pub async fn history(&self) -> Result<Vec<HistoryItem>> {
        drop(self.write_turn().await?);
        let (rows, catalog) = (self.journal().await?, self.catalog().await);
        let item = |(row, record): (&Row, Option<Record>)| {
            let dropped = record.map(|record| catalog.dropped(&record)).unwrap_or_default();
            Ok(HistoryItem {
                id: row.id,
                time: row.time,
                summary: from_json(&row.summary)?,
                diffs: from_json(&row.diffs)?,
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
            .find(|row| id.map_or(!row.undone && row.undoes.is_none(), |id| id == row.id))
            .ok_or_else(no_such_change)?;
        if row.undone {
            return Err(Problem::new(
                Code::AlreadyUndone,
                text!("Change {} is undone already.", "更改 {} 已被撤销。", row.id),
            ));
        }
        Ok((row.id, from_json(&row.summary)?, from_json(&self.unseal(&row.record).await?)?))
    }

    /// The part of a change that no later one has replaced.
    pub(super) async fn still_wanted(&self, id: i64) -> Result<Record> {
        let rows = self.journal().await?;
        rows.iter()
            .zip(self.last_words(&rows).await)
            .find(|(row, _)| row.id == id)
            .and_then(|(_, record)| record)
            .ok_or_else(no_such_change)
    }

    /// Finishes or takes back what a crash cut off.
    pub(super) async fn settle_pending(&self) -> Result<()> {
        let store = self.store().await?;
        let pending: Vec<(i64, String)> = store.checked(
            sqlx::query_as("SELECT id, record FROM changes WHERE pending ORDER BY id DESC")
                .fetch_all(&store.pool)
                .await,
        )?;
        for (id, record) in pending {
            let mut draft = self.draft().await;
            let record = self.unseal(&record).await.and_then(|record| from_json::<Record>(&record));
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
        let statement = if happened {
            "UPDATE changes SET pending = 0 WHERE id = ?"
        } else {
            "DELETE FROM changes WHERE id = ?"
        };
        self.execute(statement, &[Some(&id.to_string())]).await
    }

    /// Each record without the values that later ones have set or removed.
    async fn last_words(&self, rows: &[Row]) -> Vec<Option<Record>> {
        let mut spoken_for = HashSet::new();
        let mut records = Vec::new();
        for row in rows {
            // One that cannot be opened may speak for any older one, and a locked keychain should be asked only once.
            let Ok(json) = self.unseal(&row.record).await else { break };
            records.push(
                from_json::<Record>(&json).ok().map(|record| record.without(&mut spoken_for)),
            );
        }
        records.resize(rows.len(), None);
        records
    }

    async fn journal(&self) -> Result<Vec<Row>> {
        let store = self.store().await?;
        let mut rows: Vec<Row> = store.checked(
            sqlx::query_as("SELECT * FROM changes ORDER BY id DESC").fetch_all(&store.pool).await,
        )?;
        rows.retain(|row| !row.pending);
        let mut undone = HashSet::new();
        for row in &mut rows {
            row.undone = undone.contains(&row.id);
            undone.extend(row.undoes.filter(|_| !row.undone));
        }
        Ok(rows)
    }
}

fn no_such_change() -> Problem {
    Problem::new(Code::NoSuchChange, text!("History has no such change.", "历史中没有这样的更改。"))
        .fix(text!("`mcplumb history` lists them.", "可用 `mcplumb history` 查看。"))
}
