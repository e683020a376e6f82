//! The one write path: a draft becomes a change, which is previewed, written and kept as a record for undo.

mod diff;
mod draft;
mod lock;
mod undo;
mod write;

use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Text, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

pub use diff::unified as unified_diff;
pub use draft::Draft;
pub(crate) use lock::Lock;
pub use write::{create_private_dir, write_private};

use crate::Client;
use crate::document::{Format, Splice};
use crate::file::Version;

/// A checked plan. Nothing has been written yet.
pub struct Change {
    pub record: Record,
    pub diffs: Vec<FileDiff>,
    pub notes: Vec<Text>,
    /// What the user has to agree to first.
    pub warnings: Vec<Problem>,
    /// The clients whose files it touches.
    pub clients: Vec<&'static Client>,
    /// An entry will start the tap, so the tap must be in its place.
    pub uses_tap: bool,
    /// Shared project files that will hold a path of this machine.
    pub shared_files_with_local_paths: Vec<PathBuf>,
    /// One for each file of the record.
    contents: Vec<Content>,
}

struct Content {
    /// None deletes the file.
    bytes: Option<Vec<u8>>,
    /// The old file with its armed keys blanked, which stands while the other files are replaced.
    disarmed: Option<Vec<u8>>,
}

/// A unified diff with secrets masked.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct FileDiff {
    pub file: PathBuf,
    pub diff: String,
}

/// All that undo needs. It holds what was replaced, secrets included, and never a whole file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// In the order in which they are written.
    pub files: Vec<FileChange>,
    /// The values make sense only together, as a URL and its key do: undo takes back all or none.
    pub indivisible: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileChange {
    pub path: PathBuf,
    format: Format,
    lock: Lock,
    /// None where there is no file.
    before: Option<Version>,
    after: Option<Version>,
    splices: Vec<Splice>,
    /// None if the file did not parse before or after.
    values: Option<Vec<ValueChange>>,
    /// Keys whose URL is in another file. No order of two writes keeps such a pair matched, so it takes three.
    armed: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct ValueChange {
    path: Vec<String>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    before: Option<Value>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    after: Option<Value>,
}

/// Keeps a stored `null` apart from an absent value.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.diffs.is_empty()
    }
}

pub(crate) fn changed_meanwhile(file: &Path) -> Problem {
    let file = file.display();
    Problem::new(
        Code::ChangedMeanwhile,
        text!(
            "{file} has changed since it was read, so nothing was written.",
            "{file} 在读取之后已被修改，因此没有写入任何内容。"
        ),
    )
    .fix(text!("Try again on the file as it is now.", "请基于文件的最新内容重试。"))
}
