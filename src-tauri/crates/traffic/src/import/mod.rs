//! Reads our own JSON Lines back in: all of a file or none of it, and only into room that is free.

mod reader;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use mcplumb_findings::{Problem, Result, ServerId, Text, text};
use serde::Serialize;
use sqlx::SqliteConnection;

use self::reader::{Reader, Survey, Surveyed};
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
        let Self { repeated, oversized, missing, .. } = *self;
        let mut omissions = Vec::new();
        if repeated > 0 {
            omissions.push(text!(
                "Frames that were imported before, and are not added again: {repeated}.",
                "之前已导入、因此没有再次添加的帧：{repeated}。"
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
        let Survey { header, connections, frames } = reader.survey()?;
        let missing = (header.frames.unwrap_or(0) - frames).max(0);
        let mut report = ImportReport { missing, filter: header.filter, ..ImportReport::default() };

        let (mut transaction, _turn) = self.begin().await?;
        let before = self.checked(upkeep::usage(&mut transaction).await)?;
        let earlier = self.checked(earlier_imports(&mut transaction).await)?;
        let mut new = HashMap::new();
        let mut least_bytes = 0;
        for (number, connection) in connections {
            if earlier.contains(&Outline::of(&connection)) {
                report.repeated += connection.frames;
            } else {
                least_bytes += connection.bytes;
                let batch = Batch::new(Connection::new(connection.label, connection.started));
                new.insert(number, (batch, Pairing::default()));
            }
        }

        let mut importer = Importer { log: self, database: &mut transaction, before, least_bytes, report };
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
    /// The frames alone, without what the database adds to them.
    least_bytes: i64,
    report: ImportReport,
}

impl Importer<'_> {
    async fn copy(&mut self, mut reader: Reader<'_>, mut connections: HashMap<i64, (Batch, Pairing)>) -> Result<()> {
        let (mut current, mut waiting_bytes) = (None, 0);
        while let Some((frame, line)) = reader.next_frame()? {
            // Writing at each change of connection keeps the rows in the order of the file.
            if let Some((batch, _)) = current.and_then(|number| connections.get_mut(&number))
                && (current != Some(line.connection)
                    || batch.steps.len() >= FRAMES_PER_WRITE
                    || waiting_bytes >= BYTES_PER_WRITE)
            {
                self.write(batch).await?;
                waiting_bytes = 0;
            }
            current = Some(line.connection);
            let Some((batch, pairing)) = connections.get_mut(&line.connection) else { continue };
            waiting_bytes += frame.bytes.len();
            batch.steps.push(if line.kind == FrameKind::Gap { pairing::gap(frame) } else { pairing.place(frame) });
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
            return Err(no_room(self.least_bytes.max(usage.bytes - self.before.bytes), self.before));
        }
        Ok(())
    }
}

/// Enough of a connection to know it again.
#[derive(PartialEq, Eq, Hash, sqlx::FromRow)]
struct Outline {
    started: i64,
    server: String,
    server_key: Option<String>,
    frames: i64,
    bytes: i64,
}

impl Outline {
    fn of(&Surveyed { ref label, started, frames, bytes }: &Surveyed) -> Self {
        let server_key = label.identity.as_ref().map(ServerId::key);
        Self { started, server: label.server.clone(), server_key, frames, bytes }
    }
}

async fn earlier_imports(database: &mut SqliteConnection) -> sqlx::Result<HashSet<Outline>> {
    let query = "SELECT c.started, c.server, c.server_key, count(*) AS frames, sum(length(f.raw)) AS bytes
        FROM connections c CROSS JOIN exchanges e ON e.connection_id = c.id CROSS JOIN frames f ON f.exchange_id = e.id
        WHERE c.origin = 'import' GROUP BY c.id";
    Ok(sqlx::query_as(query).fetch_all(database).await?.into_iter().collect())
}

fn no_room(needed: i64, usage: Usage) -> Problem {
    let mebibytes = |bytes: i64| bytes.max(0) as f64 / f64::from(1 << 20);
    let (needed, free, limit) = (mebibytes(needed), mebibytes(usage.limit - usage.bytes), mebibytes(usage.limit));
    Problem::new(
        "log-full",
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
