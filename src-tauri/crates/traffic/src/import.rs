//! Reads our own JSON Lines back in.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use mcplumb_findings::{Problem, Result, text};
use mcplumb_mcp::Frame;
use serde_json::Value;

use crate::export::{FORMAT_NAME, FORMAT_VERSION};
use crate::pairing::{self, Pairing};
use crate::writer::{Batch, Connection};
use crate::{FrameKind, FrameLine, Label, Log, Origin};

const FRAMES_PER_WRITE: usize = 2000;

impl Log {
    /// All of the file or none of it. Returns the number of frames.
    pub async fn import(&self, path: &Path) -> Result<usize> {
        let failed = |error| Problem::io(path, &error);
        let (mut transaction, _turn) = self.begin().await?;
        let mut connections: BTreeMap<i64, (Batch, Pairing)> = BTreeMap::new();
        let (mut count, mut current) = (0, None);
        for (index, line) in BufReader::new(File::open(path).map_err(failed)?).lines().enumerate() {
            let Some((frame, line)) = read_line(line.map_err(failed)?.trim_start_matches('\u{FEFF}'), index + 1)?
            else {
                continue;
            };
            // Writing at each change of connection keeps the rows in the order of the file.
            let switches = current
                .replace(line.connection)
                .filter(|previous| *previous != line.connection || count % FRAMES_PER_WRITE == 0);
            if let Some((batch, _)) = switches.and_then(|previous| connections.get_mut(&previous)) {
                self.checked(batch.write(&mut transaction, "").await)?.committed();
                batch.steps.clear();
            }
            let label =
                Label { origin: Origin::Import, client: line.client, server: line.server, identity: line.identity };
            let connection = || Arc::new(Connection { label, started: frame.time, row: OnceLock::new() });
            let (batch, pairing) =
                connections.entry(line.connection).or_insert_with(|| (Batch::new(connection()), Pairing::default()));
            batch.steps.push(if line.kind == FrameKind::Gap { pairing::gap_at(frame) } else { pairing.place(frame) });
            count += 1;
        }
        for (mut batch, mut pairing) in connections.into_values() {
            batch.ending = Some(pairing.finish());
            self.checked(batch.write(&mut transaction, "").await)?;
        }
        self.checked(transaction.commit().await)?;
        Ok(count)
    }
}

/// None for a blank line and for the line that names the format.
fn read_line(text: &str, number: usize) -> Result<Option<(Frame, FrameLine)>> {
    let unreadable = || {
        Problem::new(
            "not-an-export",
            text!(
                "Line {number} is not a frame of a mcplumb export. Nothing was imported.",
                "第 {number} 行不是 mcplumb 导出的帧。未导入任何内容。"
            ),
        )
        .fix(text!("Import a file that was exported as JSON Lines.", "请导入以 JSON Lines 格式导出的文件。"))
    };
    let Ok(mut line) = serde_json::from_str::<FrameLine>(text) else {
        let header: Value = serde_json::from_str(text).unwrap_or_default();
        return match header["version"].as_u64().filter(|_| header["format"] == FORMAT_NAME) {
            Some(..=FORMAT_VERSION) => Ok(None),
            Some(version) => Err(Problem::new(
                "newer-format",
                text!("This export is of a newer format ({version}).", "该导出文件的格式（{version}）较新。"),
            )
            .fix(text!("Upgrade mcplumb.", "请升级 mcplumb。"))),
            None if text.trim().is_empty() => Ok(None),
            None => Err(unreadable()),
        };
    };
    let time = line.time.parse::<jiff::Timestamp>().map_err(|_| unreadable())?.as_microsecond();
    let exact =
        line.raw_base64.as_ref().map(|exact| BASE64_STANDARD.decode(exact).map_err(|_| unreadable())).transpose()?;
    let bytes = exact.unwrap_or_else(|| std::mem::take(&mut line.raw).into());
    let frame = Frame {
        time,
        head: line.http.take().map(Box::new),
        lane: line.exchange as u64,
        ..Frame::new(line.direction, line.kind.content(), bytes)
    };
    Ok(Some((frame, line)))
}
