//! Writes the log to a file, with secrets masked.

use std::path::Path;

use futures_util::TryStreamExt;
use mcplumb_findings::{Result, Text, mask, text};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::{QueryBuilder, SqliteConnection};
use ts_rs::TS;

use crate::export_file::ExportFile;
use crate::jsonl::{ExportHeader, FORMAT_NAME, FORMAT_VERSION};
use crate::log::{WHOLE, select_exchanges, select_frames, select_frames_of};
use crate::{Exchange, Filter, FrameLine, Log, Masker, StoredFrame, gaps, har};

const EXCHANGES_PER_PAGE: u32 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    Jsonl,
    Har,
}

/// What an export holds, and what it does not.
#[derive(Debug, Serialize)]
pub struct ExportReport {
    pub frames: i64,
    pub exchanges: i64,
    /// Masked, since one may well search for a secret.
    pub filter: Option<String>,
    /// The frames of the log that the filter kept out.
    pub left_out: i64,
    /// Places where the log itself lacks frames.
    pub gaps: i64,
    /// Frames of the exported exchanges that were too large for the log.
    pub unstored: i64,
}

impl ExportReport {
    /// A sentence for each thing that is not in the file.
    pub fn omissions(&self) -> Vec<Text> {
        let Self { left_out, gaps, unstored, .. } = self;
        let mut omissions = Vec::new();
        if let Some(filter) = &self.filter {
            omissions.push(text!(
                "The filter “{filter}” applied. Frames of the log that it left out: {left_out}.",
                "已应用筛选条件“{filter}”。日志中因此未导出的帧：{left_out}。"
            ));
        }
        if *gaps > 0 {
            omissions.push(text!(
                "Gaps, where the log itself lacks frames: {gaps}. The filter status:gap shows \
                 them.",
                "日志本身缺少帧的缺口：{gaps} 处。可用筛选条件 status:gap 查看。"
            ));
        }
        if *unstored > 0 {
            omissions.push(text!(
                "Frames that were too large for the log, and have only a note in their place: \
                 {unstored}.",
                "因过大而未存入日志、仅以一条说明代替的帧：{unstored}。"
            ));
        }
        omissions
    }
}

impl Log {
    /// Exports the log as it is now, whatever is added or pruned meanwhile.
    pub async fn export(
        &self,
        filter: &Filter,
        format: ExportFormat,
        path: &Path,
    ) -> Result<ExportReport> {
        let mut snapshot = self.checked(self.pool().await?.begin().await)?;
        let report = self.checked(count(&mut snapshot, filter).await)?;
        let mut output = ExportFile::create(path, &self.folder)?;
        match format {
            ExportFormat::Jsonl => {
                self.write_jsonl(&mut snapshot, filter, &report, &mut output).await?
            }
            ExportFormat::Har => {
                self.write_har(&mut snapshot, filter, &report, &mut output).await?
            }
        }
        output.finish()?;
        Ok(report)
    }

    async fn write_jsonl(
        &self,
        snapshot: &mut SqliteConnection,
        filter: &Filter,
        report: &ExportReport,
        output: &mut ExportFile<'_>,
    ) -> Result<()> {
        output.line(&ExportHeader {
            format: FORMAT_NAME.to_owned(),
            version: FORMAT_VERSION,
            frames: Some(report.frames),
            filter: report.filter.clone(),
            left_out: report.left_out,
        })?;
        let mut query = select_frames(WHOLE);
        query.push(" +f.exchange_id IN (SELECT id FROM exchanges e WHERE 1");
        filter.push_to(&mut query);
        query.push(") ORDER BY f.id");
        let mut frames = query.build_query_as::<StoredFrame>().fetch(snapshot);
        let mut masker = Masker::default();
        while let Some(frame) = self.checked(frames.try_next().await)? {
            output.line(&FrameLine::from(masker.mask(frame)))?;
        }
        Ok(())
    }

    async fn write_har(
        &self,
        snapshot: &mut SqliteConnection,
        filter: &Filter,
        report: &ExportReport,
        output: &mut ExportFile<'_>,
    ) -> Result<()> {
        let creator = json!({ "name": "mcplumb", "version": env!("CARGO_PKG_VERSION") });
        let mut comment = "Secrets are masked.".to_owned();
        for omission in report.omissions() {
            comment = format!("{comment} {}", omission.en);
        }
        let comment = json!(comment);
        output.text(&format!(
            r#"{{"log":{{"version":"1.2","creator":{creator},"comment":{comment},"entries":["#
        ))?;

        let mut masker = Masker::default();
        let mut separator = "\n";
        let mut after = 0;
        loop {
            let exchanges = self.checked(exchanges_after(snapshot, filter, after).await)?;
            let Some(last) = exchanges.last() else { break };
            after = last.id;
            for exchange in &exchanges {
                let frames = self.checked(frames_with_heads(snapshot, exchange).await)?;
                for entry in har::entries(exchange, frames, &mut masker) {
                    output.text(separator)?;
                    output.line(&entry)?;
                    separator = ",";
                }
            }
        }
        output.text("]}}\n")
    }
}

async fn exchanges_after(
    snapshot: &mut SqliteConnection,
    filter: &Filter,
    after: i64,
) -> sqlx::Result<Vec<Exchange>> {
    let mut query = select_exchanges();
    query.push(" e.id > ").push_bind(after);
    filter.push_to(&mut query);
    query.push(" ORDER BY e.id LIMIT ").push_bind(EXCHANGES_PER_PAGE);
    query.build_query_as().fetch_all(snapshot).await
}

#[derive(sqlx::FromRow)]
struct Counts {
    exchanges: i64,
    frames: i64,
    gaps: i64,
    frames_in_log: i64,
}

async fn count(snapshot: &mut SqliteConnection, filter: &Filter) -> sqlx::Result<ExportReport> {
    let mut query = QueryBuilder::new(
        "SELECT count(*) AS exchanges,
         coalesce(sum((SELECT count(*) FROM frames WHERE exchange_id = e.id)), 0) AS frames,
         coalesce(sum(e.status = 'gap'), 0) AS gaps,
         (SELECT count(*) FROM frames) AS frames_in_log
         FROM exchanges e WHERE 1",
    );
    filter.push_to(&mut query);
    let Counts { exchanges, frames, gaps, frames_in_log } =
        query.build_query_as().fetch_one(&mut *snapshot).await?;

    let mut query = QueryBuilder::new(
        "SELECT count(*) FROM frames f CROSS JOIN exchanges e ON e.id = f.exchange_id WHERE",
    );
    gaps::push_is_oversized(&mut query);
    filter.push_to(&mut query);
    let unstored = query.build_query_scalar().fetch_one(snapshot).await?;
    let filter = filter.as_typed().map(mask::text);
    Ok(ExportReport { frames, exchanges, filter, left_out: frames_in_log - frames, gaps, unstored })
}

/// In a log of format 1, a response's head is only on the notification that came before the answer.
async fn frames_with_heads(
    snapshot: &mut SqliteConnection,
    exchange: &Exchange,
) -> sqlx::Result<Vec<StoredFrame>> {
    let mut frames: Vec<StoredFrame> =
        select_frames_of(exchange.id).build_query_as().fetch_all(&mut *snapshot).await?;
    if let [request, replies @ ..] = frames.as_mut_slice()
        && request.head.as_ref().is_some_and(|head| head.status.is_none())
        && replies.iter().all(|reply| reply.head.is_none())
        && let Some(first_reply) = replies.first_mut()
    {
        let mut query = select_frames(0);
        query.push(" f.id > ").push_bind(request.id).push(" AND f.id < ").push_bind(first_reply.id);
        query.push(" AND +e.connection_id = ").push_bind(exchange.connection_id);
        query.push(
            " AND e.direction = 'to-client' AND f.direction = 'to-client' AND f.head IS NOT NULL",
        );
        query.push(" ORDER BY f.id LIMIT 1");
        let notification: Option<StoredFrame> =
            query.build_query_as().fetch_optional(snapshot).await?;
        first_reply.head = notification.and_then(|frame| frame.head);
    }
    Ok(frames)
}
