use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Finding, Problem, Result, Text, text};
use serde_json::Value;

use super::{Change, Content, FileChange, FileDiff, Record, ValueChange, diff};
use crate::document::{Document, child, same};
use crate::file::{Encoding, Version, fingerprint};
use crate::location::Location;
use crate::own_files::{SET_ASIDE_FILE, SWITCHES_FILE, check_version};
use crate::shared_file::SharedFiles;
use crate::switching::NO_KEY;
use crate::{Catalog, Source, TapSite};

/// Edits in memory. Its catalog always shows the files as the edits so far would leave them.
pub struct Draft {
    pub catalog: Catalog,
    tap: TapSite,
    known_errors: Vec<Finding>,
    touched: Vec<Touched>,
    notes: Vec<Text>,
    /// What was asked for and not done. Unlike notes, these are told also when nothing changes.
    omissions: Vec<Text>,
    tapped: Vec<Source>,
    pub(crate) indivisible: bool,
    /// Secrets that go back into the file that they came from.
    pub(crate) restored_secrets: Vec<String>,
    pub(crate) shared_files: SharedFiles,
    /// Undo and recovery only give back what a file held.
    pub(super) is_taking_back: bool,
    /// Exact undo may bring back a fault that was there before.
    pub(super) restores_exactly: bool,
}

struct Touched {
    location: Location,
    original: String,
    /// Each edited path with its first value. None once the file has been seen not to parse.
    values: Option<Vec<(Vec<String>, Option<Value>)>>,
    armed: Vec<Vec<String>>,
    deleted: bool,
}

impl Draft {
    pub fn new(catalog: Catalog, tap: TapSite) -> Self {
        let known_errors = errors(&catalog);
        Self {
            catalog,
            tap,
            known_errors,
            touched: Vec::new(),
            notes: Vec::new(),
            omissions: Vec::new(),
            tapped: Vec::new(),
            indivisible: false,
            restored_secrets: Vec::new(),
            shared_files: SharedFiles::default(),
            is_taking_back: false,
            restores_exactly: false,
        }
    }

    pub fn note(&mut self, note: Text) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn note_omission(&mut self, omission: Text) {
        self.omissions.push(omission);
    }

    /// Saves a source's file as UTF-8 without a byte order mark.
    pub fn save_as_plain_utf8(&mut self, source: &Source) -> Result<()> {
        self.set_encoding(&Location::file_of(source), Some(Encoding::Utf8))
    }

    /// Refuses a result that a client would reject, unless it did so before.
    pub fn finish(self) -> Result<Change> {
        // An entry that was invalid before may be renamed, or edited without being mended.
        let count = |errors: &[Finding], like: &Finding| {
            errors
                .iter()
                .filter(|error| {
                    (error.problem.code, &error.client, &error.file)
                        == (like.problem.code, &like.client, &like.file)
                })
                .count()
        };
        let now = errors(&self.catalog);
        let mut added = now.iter().filter(|error| {
            !self.restores_exactly && count(&now, error) > count(&self.known_errors, error)
        });
        let is_new = |error: &&Finding| {
            !self
                .known_errors
                .iter()
                .any(|known| (&known.problem, &known.server) == (&error.problem, &error.server))
        };
        // Faults that a syntax error had been hiding are not new.
        let was_broken = |error: &Finding| {
            self.known_errors
                .iter()
                .any(|known| known.problem.code == Code::Syntax && known.file == error.file)
        };
        if let Some(error) = added.find(|error| is_new(error) && !was_broken(error)) {
            let message =
                text!("Nothing was written:", "未写入任何内容：").then(&error.problem.message);
            return Err(Problem { message, ..error.problem.clone() });
        }

        let mut change = Change {
            record: Record { files: Vec::new(), indivisible: self.indivisible },
            diffs: Vec::new(),
            notes: Vec::new(),
            warnings: self.check_shared_files()?,
            clients: Vec::new(),
            uses_tap: !self.tapped.is_empty(),
            shared_files_with_local_paths: self
                .tapped
                .iter()
                .filter(|source| source.shared)
                .map(|source| source.file.clone())
                .collect(),
            contents: Vec::new(),
        };
        let mut touched: Vec<_> = self.touched.iter().collect();
        touched.sort_by_key(|touched| !touched.armed.is_empty());
        for Touched { location, original, values, armed, deleted } in touched {
            let file = self.catalog.files.get(&location.file)?;
            let document = &file.document;
            let absent = *deleted || (file.version.is_none() && document.text().is_empty());
            let bytes = (!absent).then(|| file.encoding.encode(document.text()));
            let after = bytes
                .as_ref()
                .map(|bytes| Version { sha256: fingerprint(bytes), encoding: file.encoding });
            if after != file.version {
                // Our own note of what a switch displaced is no news to the user.
                let is_bookkeeping =
                    self.indivisible && location.file == self.catalog.data_dir.join(SWITCHES_FILE);
                change.diffs.extend((!is_bookkeeping).then(|| FileDiff {
                    file: location.file.clone(),
                    diff: diff::unified(original, document.text()),
                }));
                change.clients.extend(self.sources_in(&location.file).map(|source| source.client));
            } else if !self.indivisible {
                continue;
            }
            let values = values
                .as_ref()
                .filter(|_| document.error().is_none())
                .map(|values| value_changes(values, document));
            let (path, splices) = (location.file.clone(), document.splices().to_vec());
            change.record.files.push(FileChange {
                path,
                format: location.format,
                lock: location.lock,
                before: file.version.clone(),
                after,
                splices,
                values,
                armed: armed.clone(),
            });
            let disarmed = file.version.as_ref().filter(|_| !armed.is_empty()).map(|version| {
                let mut old = Document::new(original.clone(), location.format);
                armed
                    .iter()
                    .try_for_each(|path| old.set(path, &NO_KEY.into()))
                    .map(|()| version.encoding.encode(old.text()))
            });
            change.contents.push(Content { bytes, disarmed: disarmed.transpose()? });
        }
        change.clients.dedup_by_key(|client| client.id);
        change.notes = if change.is_empty() { Vec::new() } else { self.notes };
        change.notes.extend(self.omissions);
        Ok(change)
    }

    fn check_shared_files(&self) -> Result<Vec<Problem>> {
        let mut warnings = Vec::new();
        if self.is_taking_back {
            return Ok(warnings);
        }
        for touched in &self.touched {
            for source in self.sources_in(&touched.location.file).filter(|source| source.shared) {
                warnings.extend(self.catalog.check_gained_secrets(
                    source,
                    &touched.original,
                    &self.restored_secrets,
                )?);
            }
        }
        Ok(warnings)
    }

    pub(crate) fn note_reload(&mut self, source: &Source) {
        self.note(source.unread.clone().unwrap_or_else(source.client.reload));
    }

    pub(crate) fn use_tap(&mut self, source: &Source) -> TapSite {
        self.tapped.push(source.clone());
        self.tap.clone()
    }

    /// A file that does not parse is refused here, so no edit ever reaches one.
    pub(crate) fn document(&mut self, location: &Location) -> Result<&mut Document> {
        let is_ours = [SET_ASIDE_FILE, SWITCHES_FILE]
            .iter()
            .any(|name| location.file == self.catalog.data_dir.join(name));
        let file = self.catalog.files.load(&location.file, location.format)?;
        if let Some((_, problem)) = file.syntax_problem(&location.file) {
            return Err(problem);
        }
        if is_ours {
            check_version(&location.file, &file.document)?;
        }
        Ok(&mut file.document)
    }

    pub(crate) fn get(&mut self, location: &Location) -> Result<Option<Value>> {
        Ok(self.document(location)?.get(&location.path))
    }

    pub(crate) fn set(&mut self, location: &Location, value: &Value) -> Result<()> {
        self.touch(location)?.set(&location.path, value)
    }

    pub(crate) fn remove(&mut self, location: &Location) -> Result<()> {
        self.touch(location)?.remove(&location.path)
    }

    /// Renames a key of `table`, so that undo knows both names.
    pub(crate) fn rename_key(&mut self, table: &Location, from: &str, to: &str) -> Result<()> {
        self.touch(&table.child(to))?;
        let old = table.child(from);
        self.touch(&old)?.rename(&old.path, to)
    }

    /// Notes the value at `location` for undo, and hands over the document to change it.
    pub(crate) fn touch(&mut self, location: &Location) -> Result<&mut Document> {
        let before = self.get(location)?;
        if let Some(values) = &mut self.touched(location)?.values
            && !values.iter().any(|(path, _)| location.path.starts_with(path))
        {
            values.push((location.path.clone(), before));
        }
        self.document(location)
    }

    pub(crate) fn arm(&mut self, key: &Location) -> Result<()> {
        self.touched(key).map(|touched| touched.armed.push(key.path.clone()))
    }

    /// Replaces a file's text, even one that does not parse.
    pub(crate) fn rewrite(&mut self, file: &Location, text: &str) -> Result<()> {
        self.shared_files.forget();
        if self.touch(&file.at(Vec::new())).is_err() {
            self.touched(file)?.values = None;
        }
        self.catalog.files.load(&file.file, file.format)?.document.replace_text(text);
        Ok(())
    }

    /// None deletes the file.
    pub(super) fn set_encoding(
        &mut self,
        file: &Location,
        encoding: Option<Encoding>,
    ) -> Result<()> {
        self.touched(file)?.deleted = encoding.is_none();
        let loaded = self.catalog.files.load(&file.file, file.format)?;
        let old = std::mem::replace(&mut loaded.encoding, encoding.unwrap_or(Encoding::Utf8));
        if encoding.is_some_and(|new| new != old) {
            let path = file.file.display();
            self.note(text!(
                "The encoding of {path} changes, which a diff does not show.",
                "{path} 的编码会改变，差异中不会显示这一点。"
            ));
        }
        Ok(())
    }

    pub(super) fn sources_in(&self, file: &Path) -> impl Iterator<Item = &Source> {
        let target: PathBuf = self.catalog.files.target(file).to_owned();
        self.catalog
            .sources
            .iter()
            .filter(move |source| self.catalog.files.target(&source.file) == target)
    }

    fn touched(&mut self, location: &Location) -> Result<&mut Touched> {
        self.catalog.files.load(&location.file, location.format)?;
        let files = &self.catalog.files;
        let known = self.touched.iter().position(|touched| {
            files.target(&touched.location.file) == files.target(&location.file)
        });
        if known.is_none() {
            let original = files.get(&location.file)?.document.text().to_owned();
            self.touched.push(Touched {
                location: location.clone(),
                original,
                values: Some(Vec::new()),
                armed: Vec::new(),
                deleted: false,
            });
        }
        let index = known.unwrap_or(self.touched.len() - 1);
        Ok(&mut self.touched[index])
    }
}

fn errors(catalog: &Catalog) -> Vec<Finding> {
    catalog.findings().into_iter().filter(Finding::is_error).collect()
}

fn value_changes(
    touched: &[(Vec<String>, Option<Value>)],
    document: &Document,
) -> Vec<ValueChange> {
    let mut changes = Vec::new();
    for (path, before) in touched {
        let after = document.get(path);
        // A rewritten file is not kept whole.
        if path.is_empty() {
            collect_leaves(path, before.as_ref(), after.as_ref(), &mut changes);
        } else {
            changes.push(ValueChange { path: path.clone(), before: before.clone(), after });
        }
    }
    changes
}

impl ValueChange {
    /// The innermost values that differ.
    pub(super) fn leaves(&self) -> Vec<Self> {
        let mut leaves = Vec::new();
        collect_leaves(&self.path, self.before.as_ref(), self.after.as_ref(), &mut leaves);
        leaves
    }
}

fn collect_leaves(
    path: &[String],
    before: Option<&Value>,
    after: Option<&Value>,
    leaves: &mut Vec<ValueChange>,
) {
    match (before, after) {
        (Some(Value::Object(before)), Some(Value::Object(after))) => {
            for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
                collect_leaves(&child(path, key), before.get(key), after.get(key), leaves);
            }
        }
        (Some(before), Some(after)) if same(before, after) => {}
        (None, None) => {}
        _ => leaves.push(ValueChange {
            path: path.to_vec(),
            before: before.cloned(),
            after: after.cloned(),
        }),
    }
}

pub(super) fn equal(a: &Option<Value>, b: &Option<Value>) -> bool {
    a.as_ref().zip(b.as_ref()).map_or(a.is_none() && b.is_none(), |(a, b)| same(a, b))
}
