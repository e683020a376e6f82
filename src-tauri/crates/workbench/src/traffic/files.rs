//! Exports and imports, with what to tell the user about them.

use std::path::PathBuf;

use mcplumb_findings::{Result, Text, text};
use mcplumb_traffic::{ExportFormat, ExportReport, Filter, ImportReport};
use serde::Serialize;
use ts_rs::TS;

use super::TrafficView;

#[derive(Serialize, TS)]
pub struct ExportSummary {
    pub summary: Text,
    /// What is not in the file.
    pub omissions: Vec<Text>,
    #[serde(skip)]
    pub report: ExportReport,
}

#[derive(Serialize, TS)]
pub struct ImportSummary {
    pub summary: Text,
    /// What did not come into the log.
    pub omissions: Vec<Text>,
    #[serde(skip)]
    pub report: ImportReport,
}

impl TrafficView {
    pub async fn export(
        &self,
        filter: String,
        format: ExportFormat,
        path: PathBuf,
    ) -> Result<ExportSummary> {
        let filter = Filter::parse(&filter)?;
        self.secrets.remember_for_traffic().await?;
        let report = self.log.reader().await?.export(&filter, format, &path).await?;
        let (frames, path) = (report.frames, path.display());
        let summary = match frames {
            1 => text!(
                "Exported 1 frame to {path}, with secrets masked.",
                "已向 {path} 导出 1 帧，密钥已遮盖。"
            ),
            _ => text!(
                "Exported {frames} frames to {path}, with secrets masked.",
                "已向 {path} 导出 {frames} 帧，密钥已遮盖。"
            ),
        };
        Ok(ExportSummary { summary, omissions: report.omissions(), report })
    }

    pub async fn import(&self, path: PathBuf) -> Result<ImportSummary> {
        let report = self.log.reader().await?.import(&path).await?;
        let summary = match report.frames {
            1 => text!("Imported 1 frame.", "已导入 1 帧。"),
            frames => text!("Imported {frames} frames.", "已导入 {frames} 帧。"),
        };
        Ok(ImportSummary { summary, omissions: report.omissions(), report })
    }
}
