//! Reads our own JSON Lines back in: all of a file or none of it, and only into room that is free.

mod overlap;
mod reader;

use std::collections::HashMap;
use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use sqlx::SqliteConnection;

use self::overlap::Overlap;
use self::reader::{Line, Reader};
use crate::pairing::{self, Pairing};
use crate::writer::{Batch, Connection, Writer};
use crate::{FrameKind, Log, Usage, upkeep};

const FRAMES_PER_WRITE: usize = 2000;
const BYTES_PER_WRITE: usize = 8 << 20;

/// What an import added, and what it did not.
#[derive(Debug, Default, Serialize)]
pub struct ImportReport {
    pub frames: i64,
    /// Frames that an earlier import had brought.
    pub repeated: i64,
    /// Frames that were added although the log held them: as they were recorded, or as part of an exchange.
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
                "Frames that the log held already, and now lists twice: {doubled}. Statistics count each call once.",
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
        let mut reader = Reader::open(path, &self.folder, self.usage().await?)?;
        let survey = reader.survey()?;
        let promised: i64 =
            survey.headers.iter().filter_map(|header| header.frames).fold(0, i64::saturating_add);

        let (mut transaction, _turn) = self.begin().await?;
        let before = self.checked(upkeep::usage(&mut transaction).await)?;
        let overlap = self.checked(overlap::find(&mut transaction, &survey).await)?;
        let report = ImportReport {
            repeated: overlap.repeated,
            doubled: overlap.doubled,
            missing: promised.saturating_sub(survey.frames).max(0),
            filter: survey
                .headers
                .into_iter()
                .map(|header| header.filter)
                .reduce(Option::and)
                .flatten(),
            ..ImportReport::default()
        };
        let mut new = HashMap::new();
        for (index, connection) in survey.connections.into_iter().enumerate() {
            if connection
                .exchanges
                .keys()
                .any(|exchange| !overlap.skipped.contains(&(index, *exchange)))
            {
                let batch = Batch::new(Connection::new(connection.label, connection.started));
                new.insert(index, (batch, Pairing::default()));
            }
        }

        let mut importer =
            Importer { log: self, database: &mut transaction, before, overlap, report };
        importer.copy(reader, new).await?;
        let report = importer.report;
        self.checked(transaction.commit().await)?;
        Ok(report)
    }
}

struct Importer<'i> {
    log: &'i Log,
    database: &'i mut SqliteConnection,
    before: Usage,
    overlap: Overlap,
    report: ImportReport,
}

impl Importer<'_> {
    async fn copy(
        &mut self,
        mut reader: Reader<'_>,
        mut connections: HashMap<usize, (Batch, Pairing)>,
    ) -> Result<()> {
        let (mut current, mut waiting_bytes) = (None, 0);
        while let Some(Line { frame, connection, rest }) = reader.next_frame()? {
            if self.overlap.skipped.contains(&(connection, rest.exchange)) {
                continue;
            }
            // Writing at each change of connection keeps the rows in the order of the file.
            if let Some((batch, _)) = current.and_then(|number| connections.get_mut(&number))
                && (current != Some(connection)
                    || batch.steps.len() >= FRAMES_PER_WRITE
                    || waiting_bytes >= BYTES_PER_WRITE)
            {
                self.write(batch).await?;
                waiting_bytes = 0;
            }
            current = Some(connection);
            let Some((batch, pairing)) = connections.get_mut(&connection) else { continue };
            waiting_bytes += frame.bytes.len();
            batch.steps.push(match rest.kind {
                FrameKind::Gap => pairing::gap(frame),
                _ => pairing.place_imported(frame, rest.method, rest.unstored),
            });
            self.report.frames += 1;
        }
        for (mut batch, mut pairing) in connections.into_values() {
            batch.ending = Some(pairing.finish());
            self.write(&mut batch).await?;
        }
        Ok(())
    }

    async fn write(&mut self, batch: &mut Batch) -> Result<()> {
        let oversized = batch.drop_oversized(self.before.limit) as i64;
        self.report.oversized += oversized;
        self.report.frames -= oversized;
        self.log.checked(batch.write(self.database, &Writer::PASSING).await)?.committed();
        batch.steps.clear();
        let usage = self.log.checked(upkeep::usage(self.database).await)?;
        if usage.bytes > usage.limit {
            return Err(no_room(
                self.overlap.new_bytes.max(usage.bytes - self.before.bytes),
                self.before,
            ));
        }
        Ok(())
    }
}

fn no_room(needed: i64, usage: Usage) -> Problem {
    let mebibytes = |bytes: i64| bytes.max(0) as f64 / f64::from(1 << 20);
    let (needed, free, limit) =
        (mebibytes(needed), mebibytes(usage.limit - usage.bytes), mebibytes(usage.limit));
    Problem::new(
        Code::LogFull,
        text!(
            "The file needs at least {needed:.1} MiB, and the log has {free:.1} of its {limit:.0} MiB free. \
             Nothing was imported.",
            "该文件至少需要 {needed:.1} MiB，而日志的 {limit:.0} MiB 中只剩 {free:.1} MiB。未导入任何内容。"
        ),
    )
    .fix(text!(
        "Raise the limit in Settings or with mcplumb log --max-size, or clear the log.",
        "请在设置中或用 mcplumb log --max-size 提高上限，或者清空日志。"
    ))
}
