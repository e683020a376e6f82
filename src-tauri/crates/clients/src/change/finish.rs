//! Turning a draft into a change: the checks, and then what to write, to show and to keep for undo.

use std::collections::HashSet;

use mcplumb_findings::{Code, Finding, Problem, Result, Text, text};

use super::draft::{Draft, TouchedFile, errors};
use super::{Change, FileChange, FileDiff, NewContent, Record, diff, values};
use crate::NO_KEY;
use crate::document::Document;
use crate::file::{File, Version};
use crate::off_switch::OffCause;
use crate::own_files::SWITCHES_FILE;
use crate::switching::applied::profiles_in;

impl Draft {
    /// Refuses a result that a client would reject, unless it did so before.
    pub fn finish(mut self) -> Result<Change> {
        self.check_no_error_is_added()?;
        self.note_entries_kept_off();
        let shared_with_tap = self.tapped.iter().filter(|source| source.shared);
        let mut change = Change {
            record: Record { files: Vec::new(), indivisible: self.indivisible },
            diffs: Vec::new(),
            notes: Vec::new(),
            omissions: self.omissions.clone(),
            warnings: [self.warnings.clone(), self.check_shared_files()?].concat(),
            clients: Vec::new(),
            uses_tap: !self.tapped.is_empty(),
            shared_files_with_local_paths: shared_with_tap
                .map(|source| source.file.clone())
                .collect(),
            contents: Vec::new(),
        };
        for touched in self.files_in_writing_order() {
            self.add_file(&mut change, touched)?;
        }
        if change.diffs.is_empty() {
            change.diffs.extend(self.diff_of_applied_profiles());
        }
        change.clients.dedup_by_key(|client| client.id);
        if !change.is_empty() {
            change.notes = self.notes;
        }
        change.notes.extend(self.omissions);
        Ok(change)
    }

    /// Invariant: no change leaves a client with more errors than it had. Exact undo is the one
    /// exception, since it only brings back what was there. So is a second reader of a shared file
    /// that merely skips the entry which was written for another.
    fn check_no_error_is_added(&mut self) -> Result<()> {
        if self.restores_exactly {
            return Ok(());
        }
        let now = errors(&self.catalog);
        for error in &now {
            if !is_added(error, &self.known_errors, &now) {
                continue;
            }
            match self.note_for_second_reader(error) {
                Some(note) => self.note(note),
                None => return Err(self.refusal_for(error)),
            }
        }
        Ok(())
    }

    /// By a list of allowed servers, for example. Some of those are judged as sources are found.
    fn note_entries_kept_off(&mut self) {
        if self.written_entries.is_empty() {
            return;
        }
        let written: HashSet<String> = self.written_entries.drain(..).collect();
        for entry in self.catalog.clone().without_found_projects().entries() {
            if let Some(off) = &entry.off_by
                && off.cause == OffCause::Setting
                && !entry.is_own_switch_off
                && written.contains(&entry.id())
            {
                self.note(off.problem(&entry).message.followed_by(&off.how_to_switch_on));
            }
        }
    }

    fn note_for_second_reader(&self, error: &Finding) -> Option<Text> {
        let entries = self.catalog.namesakes(error.client.as_ref()?, error.server.as_ref()?);
        let entry = entries.iter().find(|entry| entry.is_subject_of(error))?;
        let source = &entry.source;
        if !source.only_if_installed
            || self.edited_for.contains(&source.client.id)
            || entry.spoils_its_file()
        {
            return None;
        }
        let (label, file, name) = (source.client.label, source.file.display(), &entry.name);
        let start = text!(
            "{label} reads {file} too, and cannot use {name} as it is written.",
            "{label} 也会读取 {file}，但无法按现在的写法使用 {name}。"
        );
        Some(start.followed_by(&error.problem.message))
    }

    fn refusal_for(&self, Finding { problem: error, file, server, .. }: &Finding) -> Problem {
        let mut message = text!("Nothing was written.", "未写入任何内容。");
        if let (Some(file), Some(server)) = (file, server)
            && self.touched.iter().all(|touched| touched.location.file != *file)
        {
            let file = file.display();
            message = message.followed_by(&text!(
                "It would break {server} in {file}.",
                "这会使 {file} 中的 {server} 失效。"
            ));
        }
        // The error then names a reference that the user never typed.
        if self.has_replaced_secret && error.code == Code::UnresolvedVariable {
            message = message.followed_by(&text!(
                "A secret can go into a project's shared file only as a reference to a variable.",
                "密钥只能以变量引用的形式写入项目的共享文件。"
            ));
        }
        Problem { message: message.followed_by(&error.message), ..error.clone() }
    }

    /// Invariant: a shared file gains no secret. Returns a warning for each value that may be one,
    /// and for each other client that would stop reading it.
    fn check_shared_files(&self) -> Result<Vec<Problem>> {
        let mut warnings = Vec::new();
        if self.is_taking_back {
            return Ok(warnings);
        }
        for TouchedFile { location, original, .. } in &self.touched {
            for source in self.sources_in(&location.file).filter(|source| source.shared) {
                let restored = &self.restored_secrets;
                warnings.extend(self.catalog.check_gained_secrets(source, original, restored)?);
                warnings.extend(self.catalog.warning_of_lost_reader(source, original));
            }
        }
        Ok(warnings)
    }

    /// Invariant: a key is written only after the URL that it belongs to. Other files keep the
    /// order in which they were touched, so that a move writes its destination first.
    fn files_in_writing_order(&self) -> Vec<&TouchedFile> {
        let mut files: Vec<_> = self.touched.iter().collect();
        files.sort_by_key(|touched| !touched.keys_to_blank.is_empty());
        files
    }

    /// Invariant: the record and the contents have the same files in the same order. An
    /// indivisible change records unchanged files too, since its undo depends on their values.
    fn add_file(&self, change: &mut Change, touched: &TouchedFile) -> Result<()> {
        let path = &touched.location.file;
        let file = self.catalog.files.get(path)?;
        let bytes = new_bytes(touched, file);
        let after = bytes.as_ref().map(|bytes| Version::of(bytes, file.encoding));
        if after != file.version {
            change.diffs.extend(self.diff_of(touched, file));
            change.clients.extend(self.sources_in(path).map(|source| source.client));
        } else if !self.indivisible {
            return Ok(());
        }
        change.record.files.push(undo_record(touched, file, after));
        change.contents.push(NewContent { bytes, interim: with_keys_blanked(touched, file)? });
        Ok(())
    }

    /// For a switch to a profile whose settings the client has already.
    fn diff_of_applied_profiles(&self) -> Option<FileDiff> {
        let file = self.catalog.data_dir.join(SWITCHES_FILE);
        let touched = self.touched.iter().find(|touched| touched.location.file == file)?;
        let before = profiles_in(&Document::new(touched.original.clone(), touched.location.format));
        let after = profiles_in(self.catalog.files.document(&file)?);
        if before == after {
            None
        } else {
            Some(FileDiff { diff: diff::unified(&before, &after), file })
        }
    }

    /// None for our own note of what a switch displaced, which is no news to the user.
    fn diff_of(&self, touched: &TouchedFile, file: &File) -> Option<FileDiff> {
        let path = &touched.location.file;
        if self.indivisible && *path == self.catalog.data_dir.join(SWITCHES_FILE) {
            return None;
        }
        let diff = diff::unified(&touched.original, file.document.text());
        Some(FileDiff { file: path.clone(), diff })
    }
}

fn is_added(error: &Finding, before: &[Finding], now: &[Finding]) -> bool {
    let was_there =
        before.iter().any(|old| old.problem == error.problem && old.server == error.server);
    // Faults that a syntax error had been hiding are not new.
    let was_hidden =
        before.iter().any(|old| old.problem.code == Code::Syntax && old.file == error.file);
    // An entry that was invalid before may be renamed, or edited without being mended.
    !was_there && !was_hidden && count_like(error, now) > count_like(error, before)
}

/// How many errors have this one's code, client and file.
fn count_like(error: &Finding, errors: &[Finding]) -> usize {
    let is_like = |other: &&Finding| {
        other.problem.code == error.problem.code
            && other.client == error.client
            && other.file == error.file
    };
    errors.iter().filter(is_like).count()
}

/// None where there is to be no file. One that was only looked at is not created.
fn new_bytes(touched: &TouchedFile, file: &File) -> Option<Vec<u8>> {
    let text = file.document.text();
    if touched.deleted || (file.version.is_none() && text.is_empty()) {
        return None;
    }
    Some(file.encoding.encode(text))
}

/// Invariant: it holds only what was replaced, so History grows with edits and not with files.
fn undo_record(touched: &TouchedFile, file: &File, after: Option<Version>) -> FileChange {
    let document = &file.document;
    let values = match &touched.old_values {
        Some(old) if document.error().is_none() => Some(values::changes(old, document)),
        _ => None,
    };
    let known = values.as_deref().unwrap_or_default();
    FileChange {
        removed: values::removed(known, &touched.original, touched.location.format),
        path: touched.location.file.clone(),
        format: touched.location.format,
        lock: touched.location.lock,
        before: file.version.clone(),
        after,
        splices: document.splices().to_vec(),
        values,
        keys_to_blank: touched.keys_to_blank.clone(),
    }
}

/// Invariant: at no moment of a write does an old key stand beside a new URL. So the old file,
/// without those keys, goes to disk first. None where it has none.
fn with_keys_blanked(touched: &TouchedFile, file: &File) -> Result<Option<Vec<u8>>> {
    let Some(version) = &file.version else { return Ok(None) };
    if touched.keys_to_blank.is_empty() {
        return Ok(None);
    }
    let mut old = Document::new(touched.original.clone(), touched.location.format);
    for key in &touched.keys_to_blank {
        old.set(key, &NO_KEY.into())?;
    }
    Ok(Some(version.encoding.encode(old.text())))
}
