//! Reads and checks an export's lines.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_mcp::{Frame, MAX_MESSAGE_BYTES};

use super::no_room;
use super::summary::FileSummary;
use crate::jsonl::{ExportHeader, FORMAT_NAME, FORMAT_VERSION};
use crate::{FrameLine, Usage};

/// The largest message, with room for its escapes.
const MAX_LINE_BYTES: usize = 2 * MAX_MESSAGE_BYTES;

pub struct ImportedFrame {
    pub frame: Frame,
    /// Numbers the file's connections in the order of their first frames.
    pub connection: usize,
    /// Its bytes and its head have moved into the frame.
    pub line: FrameLine,
}

/// Every log numbers its connections from one, so the number alone does not tell them apart in a
/// joined file.
#[derive(PartialEq, Eq, Hash)]
struct ConnectionKey {
    export: usize,
    number: i64,
    client: Option<String>,
    server: String,
}

pub struct ExportReader<'p> {
    path: &'p Path,
    file: BufReader<File>,
    line_number: usize,
    headers: Vec<ExportHeader>,
    connections: HashMap<ConnectionKey, usize>,
}

impl<'p> ExportReader<'p> {
    /// The file is read twice, so what comes through a pipe is first copied into `folder`.
    pub fn open(path: &'p Path, folder: &Path, usage: Usage) -> Result<Self> {
        let failed = |error| Problem::io(path, &error);
        let mut file = File::open(path).map_err(failed)?;
        if !file.metadata().map_err(failed)?.is_file() {
            // Escapes and repeated labels make an export larger than its log.
            let most = 4 * usage.limit as u64;
            let mut copy = tempfile::tempfile_in(folder).map_err(failed)?;
            if io::copy(&mut file.take(most), &mut copy).map_err(failed)? == most {
                return Err(no_room(usage.limit, usage));
            }
            copy.rewind().map_err(failed)?;
            file = copy;
        }
        Ok(Self {
            path,
            file: BufReader::new(file),
            line_number: 0,
            headers: Vec::new(),
            connections: HashMap::new(),
        })
    }

    /// Reads to the end, and goes back to the start.
    pub fn summarize(&mut self) -> Result<FileSummary> {
        let mut summary = FileSummary::default();
        while let Some(imported) = self.next_frame()? {
            summary.add(imported, self.headers.len());
        }
        if summary.frames == 0 && self.headers.is_empty() {
            return Err(not_an_export(text!(
                "The file is empty. Nothing was imported.",
                "该文件是空的。未导入任何内容。"
            )));
        }
        summary.headers = std::mem::take(&mut self.headers);
        self.file.rewind().map_err(|error| Problem::io(self.path, &error))?;
        self.line_number = 0;
        Ok(summary)
    }

    pub fn next_frame(&mut self) -> Result<Option<ImportedFrame>> {
        while let Some(bytes) = self.next_line()? {
            let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
            if let Ok(mut line) = serde_json::from_slice::<FrameLine>(bytes) {
                let frame = take_frame(&mut line).ok_or_else(|| self.unreadable())?;
                let connection = self.connection_of(&line);
                return Ok(Some(ImportedFrame { frame, connection, line }));
            }
            if !bytes.trim_ascii().is_empty() {
                self.headers.push(self.read_header(bytes)?);
            }
        }
        Ok(None)
    }

    fn connection_of(&mut self, line: &FrameLine) -> usize {
        let (client, server) = (line.client.clone(), line.server.clone());
        let key =
            ConnectionKey { export: self.headers.len(), number: line.connection, client, server };
        let next = self.connections.len();
        *self.connections.entry(key).or_insert(next)
    }

    fn next_line(&mut self) -> Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        let mut limited = (&mut self.file).take(MAX_LINE_BYTES as u64);
        limited.read_until(b'\n', &mut line).map_err(|error| Problem::io(self.path, &error))?;
        if line.is_empty() {
            return Ok(None);
        }
        self.line_number += 1;
        if line.len() == MAX_LINE_BYTES {
            let (number, limit) = (self.line_number, MAX_LINE_BYTES >> 20);
            return Err(not_an_export(text!(
                "Line {number} is longer than {limit} MiB. Nothing was imported.",
                "第 {number} 行超过 {limit} MiB。未导入任何内容。"
            )));
        }
        Ok(Some(line))
    }

    fn read_header(&self, line: &[u8]) -> Result<ExportHeader> {
        /// What a header has in every version, later ones included.
        #[derive(serde::Deserialize)]
        struct AnyHeader {
            format: String,
            version: u64,
        }
        let AnyHeader { format, version } =
            serde_json::from_slice(line).map_err(|_| self.unreadable())?;
        if format != FORMAT_NAME {
            return Err(self.unreadable());
        }
        if version > FORMAT_VERSION {
            let message = text!(
                "This export is of a newer format ({version}).",
                "该导出文件的格式（{version}）较新。"
            );
            return Err(Problem::new(Code::NewerFormat, message)
                .fix(text!("Upgrade mcplumb.", "请升级 mcplumb。")));
        }
        serde_json::from_slice(line).map_err(|_| self.unreadable())
    }

    fn unreadable(&self) -> Problem {
        let number = self.line_number;
        not_an_export(text!(
            "Line {number} is not a frame of a mcplumb export. Nothing was imported.",
            "第 {number} 行不是 mcplumb 导出的帧。未导入任何内容。"
        ))
    }
}

/// Moves the bytes and the head out of the line.
fn take_frame(line: &mut FrameLine) -> Option<Frame> {
    let time = line.time.parse::<jiff::Timestamp>().ok()?.as_microsecond();
    let bytes = match line.raw_base64.take() {
        Some(exact) => BASE64_STANDARD.decode(exact).ok()?,
        None => std::mem::take(&mut line.raw).into_bytes(),
    };
    let head = line.http.take().map(Box::new);
    Some(Frame {
        time,
        head,
        http_exchange: line.exchange as u64,
        by_mcplumb: line.by_mcplumb,
        ..Frame::new(line.direction, line.kind.content_of(&bytes), bytes)
    })
}

fn not_an_export(message: Text) -> Problem {
    Problem::new(Code::NotAnExport, message).fix(text!(
        "Import a file that was exported as JSON Lines.",
        "请导入以 JSON Lines 格式导出的文件。"
    ))
}
