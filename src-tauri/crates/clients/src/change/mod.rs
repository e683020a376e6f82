//! The one write path: a draft becomes a change, which is previewed, written and kept as a record
//! for undo.

mod diff;
mod draft;
mod finish;
mod lock;
mod merge;
mod recovery;
mod staged;
mod undo;
mod values;
mod write;

use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Text, mask, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use diff::unified as unified_diff;
pub use draft::Draft;
pub(crate) use lock::Lock;
pub use staged::{create_private_dir, write_private};
use values::{Removed, ValueChange};

use crate::document::{Format, Splice};
use crate::file::{Version, resolve};
use crate::import::config::collect;
use crate::location::Location;
use crate::shared_file::known_secrets::strings_in;
use crate::variables::Syntax;
use crate::{Client, Pair};

/// A checked plan. Nothing has been written yet.
pub struct Change {
    pub record: Record,
    pub diffs: Vec<FileDiff>,
    /// The omissions are among them.
    pub notes: Vec<Text>,
    /// What was asked for and not done.
    pub omissions: Vec<Text>,
    /// What the user has to agree to first.
    pub warnings: Vec<Problem>,
    /// The clients whose files it touches.
    pub clients: Vec<&'static Client>,
    /// An entry will start the tap, so the tap must be in its place.
    pub uses_tap: bool,
    /// Shared project files that will hold a path of this machine.
    pub shared_files_with_local_paths: Vec<PathBuf>,
    /// One for each file of the record.
    contents: Vec<NewContent>,
}

struct NewContent {
    /// None deletes the file.
    bytes: Option<Vec<u8>>,
    /// The old file with some keys blanked, which stands while the other files are replaced.
    interim: Option<Vec<u8>>,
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
    /// How those that it removed were written.
    #[serde(default)]
    removed: Vec<Removed>,
    /// Keys whose URL is in another file. No order of two writes keeps such a pair matched, so it
    /// takes three.
    #[serde(rename = "armed")]
    keys_to_blank: Vec<Vec<String>>,
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.diffs.is_empty()
    }
}

impl Record {
    /// For the files of a folder that has been moved since.
    pub fn follow_move(&mut self, from: &Path, to: &Path) {
        for file in &mut self.files {
            if let Ok(name) = resolve(&file.path).strip_prefix(resolve(from)) {
                file.path = resolve(&to.join(name));
            }
        }
    }

    /// Its entries may be in no file any more, so masking has no other way to know their secrets.
    pub fn remember_secrets(&self) {
        for file in &self.files {
            for change in file.known_values() {
                for value in change.before.iter().chain(&change.after) {
                    for entry in collect(None, value, Syntax::None, file.format) {
                        entry.server.remember_secrets();
                    }
                    // A gateway's key, or a single value that the file editor has changed.
                    for Pair { name, value } in
                        strings_in(change.path.last().map_or("", String::as_str), value)
                    {
                        mask::secrets_in(&name, &value).into_iter().for_each(mask::remember);
                    }
                }
            }
        }
    }
}

impl FileChange {
    fn location(&self) -> Location {
        self.location_of(&[])
    }

    fn location_of(&self, path: &[String]) -> Location {
        Location {
            file: self.path.clone(),
            format: self.format,
            lock: self.lock,
            path: path.to_vec(),
        }
    }

    fn known_values(&self) -> &[ValueChange] {
        self.values.as_deref().unwrap_or_default()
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
