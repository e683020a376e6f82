//! Reads our own JSON Lines back in: all of a file or none of it, and only into room that is free.

mod overlap;
mod reader;
mod summary;

use std::collections::HashMap;
use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use sqlx::SqliteConnection;

use self::overlap::Overlap;
use self::reader::{ExportReader, ImportedFrame};
use self::summary::ConnectionSummary;
use crate::batch::{Batch, LoggedConnection, WriterId};
use crate::pairing::{PairedFrame, Pairing};
use crate::{FrameKind, Log, Usage, upkeep};

const FRAMES_PER_WRITE: usize = 2000;
const BYTES_PER_WRITE: usize = 8 << 20;

/// What an import added, and what it did not.
#[derive(Debug, Default, Serialize)]
pub struct ImportReport {
    pub frames: i64,
    /// Frames that an earlier import had brought.
    pub repeated: i64,
    /// Frames that were added although the log held them: as they were recorded, or as part of an
    /// exchange.
    pub doubled: i64,
    /// Frames too large for the log, which are gaps now.
    pub oversized: i64,
    /// Frames that the file's first line promises and the file lacks.
    pub missing: i64,
    /// The filter that the file was exported with.
    pub filter: Option<String>,
}

impl ImportReport {
    /// A sentence for each thing that did not come into the log.
    pub fn omissions(&self) -> Vec<Text> {
        let Self { repeated, doubled, oversized, missing, .. } = *self;
        let mut omissions = Vec::new();
        if repeated > 0 {
            omissions.push(text!(
                "Frames that were imported before, and are not added again: {repeated}.",
                "之前已导入、因此没有再次添加的帧：{repeated}。"
            ));
        }
        if doubled > 0 {
            omissions.push(text!(
                "Frames that the log held already, and now lists twice: {doubled}. Statistics \
                 count each call once.",
                "日志中已有、现在会列出两次的帧：{doubled}。统计时每次调用只计一次。"
            ));
        }
        if oversized > 0 {
            omissions.push(text!(
                "Frames over a quarter of the log's size limit, which show as gaps: {oversized}.",
                "超过日志大小上限的四分之一、因此显示为缺口的帧：{oversized}。"
            ));
        }
        if missing > 0 {
            omissions.push(text!(
                "The file was cut short or edited. Frames that it no longer holds: {missing}.",
                "该文件被截断或编辑过。其中缺少的帧：{missing}。"
            ));
        }
        if let Some(filter) = &self.filter {
            omissions.push(text!(
                "The file holds only what matched the filter “{filter}”.",
                "该文件只包含符合筛选条件“{filter}”的内容。"
            ));
        }
        omissions
    }
}

impl Log {
    pub async fn import(&self, path: &Path) -> Result<ImportReport> {
        let mut reader = ExportReader::open(path, &self.folder, self.usage().await?)?;
        let summary = reader.summarize()?;

        let (mut transaction, _write_lock) = self.begin().await?;
        let usage_before = self.checked(upkeep::usage(&mut transaction).await)?;
        let overlap = self.checked(Overlap::find(&mut transaction, &summary).await)?;
        let report = ImportReport {
            repeated: overlap.repeated,
            doubled: overlap.doubled,
            missing: summary.missing_frames(),
            filter: summary.filter(),
            ..ImportReport::default()
        };
        let connections = connections_to_add(summary.connections, &overlap);

        let mut importer =
            Importer { log: self, database: &mut transaction, usage_before, overlap, report };
        importer.copy(reader, connections).await?;
        let report = importer.report;
        self.checked(transaction.commit().await)?;
        Ok(report)
    }
}

struct ImportedConnection {
    batch: Batch,
    pairing: Pairing,
}

/// Those with an exchange that is not skipped, by their index in the file.
fn connections_to_add(
    in_file: Vec<ConnectionSummary>,
    overlap: &Overlap,
) -> HashMap<usize, ImportedConnection> {
    let mut connections = HashMap::new();
    for (index, summary) in in_file.into_iter().enumerate() {
        if summary.exchanges.keys().all(|exchange| overlap.skips(index, *exchange)) {
            continue;
        }
        let batch = Batch::new(LoggedConnection::new(summary.label, summary.started));
        connections.insert(index, ImportedConnection { batch, pairing: Pairing::default() });
    }
    connections
}

struct Importer<'i> {
    log: &'i Log,
    database: &'i mut SqliteConnection,
    usage_before: Usage,
    overlap: Overlap,
    report: ImportReport,
}

impl Importer<'_> {
    async fn copy(
        &mut self,
        mut reader: ExportReader<'_>,
        mut connections: HashMap<usize, ImportedConnection>,
    ) -> Result<()> {
        let mut previous = None;
        let mut unwritten_bytes = 0;
        while let Some(ImportedFrame { frame, connection, line }) = reader.next_frame()? {
            if self.overlap.skips(connection, line.exchange) {
                continue;
            }
            if let Some(previous) = previous
                && let Some(ImportedConnection { batch, .. }) = connections.get_mut(&previous)
            {
                let is_full =
                    batch.frames.len() >= FRAMES_PER_WRITE || unwritten_bytes >= BYTES_PER_WRITE;
                // Writing at each change of connection keeps the rows in the order of the file.
                if is_full || previous != connection {
                    self.write(batch).await?;
                    unwritten_bytes = 0;
                }
            }
            previous = Some(connection);
            let Some(current) = connections.get_mut(&connection) else { continue };
            unwritten_bytes += frame.bytes.len();
            let paired = match line.kind {
                FrameKind::Gap => PairedFrame::gap(frame),
                _ => current.pairing.pair_imported(frame, line.method, line.unstored),
            };
            current.batch.frames.push(paired);
            self.report.frames += 1;
        }
        for mut connection in connections.into_values() {
            connection.batch.ending = Some(connection.pairing.finish());
            self.write(&mut connection.batch).await?;
        }
        Ok(())
    }

    async fn write(&mut self, batch: &mut Batch) -> Result<()> {
        let oversized = batch.drop_oversized(self.usage_before.limit) as i64;
        self.report.oversized += oversized;
        self.report.frames -= oversized;
        // The import is one transaction, and its later batches need these ids.
        self.log.checked(batch.write(self.database, &WriterId::ANONYMOUS).await)?.mark_committed();
        batch.frames.clear();
        let usage = self.log.checked(upkeep::usage(self.database).await)?;
        if usage.bytes > usage.limit {
            let needed = self.overlap.new_bytes.max(usage.bytes - self.usage_before.bytes);
            return Err(no_room(needed, self.usage_before));
        }
        Ok(())
    }
}

fn no_room(needed: i64, usage: Usage) -> Problem {
    let mebibytes = |bytes: i64| bytes.max(0) as f64 / f64::from(1 << 20);
    let needed = mebibytes(needed);
    let free = mebibytes(usage.limit - usage.bytes);
    let limit = mebibytes(usage.limit);
    Problem::new(
        Code::LogFull,
        text!(
            "The file needs at least {needed:.1} MiB, and the log has {free:.1} of its \
             {limit:.0} MiB free. Nothing was imported.",
            "该文件至少需要 {needed:.1} MiB，而日志的 {limit:.0} MiB 中只剩 {free:.1} MiB。未导入任何内容。"
        ),
    )
    .fix(text!(
        "Raise the limit in Settings or with mcplumb log --max-size, or clear the log.",
        "请在设置中或用 mcplumb log --max-size 提高上限，或者清空日志。"
    ))
}
