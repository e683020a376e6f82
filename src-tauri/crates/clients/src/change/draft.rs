use std::path::Path;

use mcplumb_findings::{Finding, Problem, Result, Text, text};
use serde_json::Value;

use super::values::OldValue;
use crate::document::Document;
use crate::file::Encoding;
use crate::location::Location;
use crate::own_files::{SET_ASIDE_FILE, SWITCHES_FILE, check_version};
use crate::shared_file::SharedFiles;
use crate::{Catalog, Source, TapSite};

/// Edits in memory. Its catalog always shows the files as the edits so far would leave them.
pub struct Draft {
    pub catalog: Catalog,
    tap: TapSite,
    pub(super) known_errors: Vec<Finding>,
    pub(super) touched: Vec<TouchedFile>,
    pub(super) notes: Vec<Text>,
    /// What was asked for and not done. Unlike notes, these are told also when nothing changes.
    pub(super) omissions: Vec<Text>,
    pub(super) warnings: Vec<Problem>,
    /// The sources in which an entry will start the tap.
    pub(super) tapped: Vec<Source>,
    /// The ids of the clients whose servers it edits. Others may read the same files.
    pub(super) edited_for: Vec<&'static str>,
    /// The full addresses of the entries that it has added or edited.
    pub(crate) written_entries: Vec<String>,
    /// It has written a reference to a variable in place of a secret.
    pub(crate) has_replaced_secret: bool,
    /// See [`super::Record::indivisible`].
    pub(crate) indivisible: bool,
    /// Secrets that go back into the file that they came from.
    pub(crate) restored_secrets: Vec<String>,
    pub(crate) shared_files: SharedFiles,
    /// Undo and recovery only give back what a file held.
    pub(super) is_taking_back: bool,
    /// Exact undo may bring back a fault that was there before.
    pub(super) restores_exactly: bool,
}

/// A file that the draft may have edited.
pub(super) struct TouchedFile {
    pub location: Location,
    pub original: String,
    /// None once the file has been seen not to parse.
    pub old_values: Option<Vec<OldValue>>,
    pub keys_to_blank: Vec<Vec<String>>,
    pub deleted: bool,
}

impl Draft {
    pub fn new(catalog: Catalog, tap: TapSite) -> Self {
        Self { known_errors: errors(&catalog), tap, ..Self::never_written(catalog) }
    }

    /// For finding out what the files would say after an edit.
    pub(crate) fn never_written(catalog: Catalog) -> Self {
        Self {
            catalog,
            tap: TapSite::default(),
            known_errors: Vec::new(),
            touched: Vec::new(),
            notes: Vec::new(),
            omissions: Vec::new(),
            warnings: Vec::new(),
            tapped: Vec::new(),
            edited_for: Vec::new(),
            written_entries: Vec::new(),
            has_replaced_secret: false,
            indivisible: false,
            restored_secrets: Vec::new(),
            shared_files: SharedFiles::default(),
            is_taking_back: false,
            restores_exactly: false,
        }
    }

    /// For trying an edit on the files as this draft has them.
    pub(crate) fn scratch(&self) -> Self {
        Self::never_written(self.catalog.clone()).with_tap(self.tap.clone())
    }

    pub(crate) fn with_tap(self, tap: TapSite) -> Self {
        Self { tap, ..self }
    }

    pub fn note(&mut self, note: Text) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn note_omission(&mut self, omission: Text) {
        if !self.omissions.contains(&omission) {
            self.omissions.push(omission);
        }
    }

    /// The user has to agree to it first.
    pub fn warn(&mut self, warning: Problem) {
        self.warnings.push(warning);
    }

    /// Saves a source's file as UTF-8 without a byte order mark.
    pub fn save_as_plain_utf8(&mut self, source: &Source) -> Result<()> {
        self.set_encoding(&Location::file_of(source), Some(Encoding::Utf8))
    }

    pub(crate) fn note_reload(&mut self, source: &Source) {
        self.edited_for.push(source.client.id);
        let not_always = source.unread.as_ref().or(source.on_request.as_ref());
        self.note(not_always.cloned().unwrap_or_else(source.client.reload));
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
        file.check_syntax(&location.file)?;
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

    pub(crate) fn set_or_remove(
        &mut self,
        location: &Location,
        value: Option<&Value>,
    ) -> Result<()> {
        match value {
            Some(value) => self.set(location, value),
            None => self.remove(location),
        }
    }

    /// Renames a key of `table`, so that undo knows both names.
    pub(crate) fn rename_key(&mut self, table: &Location, from: &str, to: &str) -> Result<()> {
        self.touch(&table.child(to))?;
        let old = table.child(from);
        self.touch(&old)?.rename(&old.path, to)
    }

    /// Notes the value at `location` for undo, and hands over the document to change it.
    pub(crate) fn touch(&mut self, location: &Location) -> Result<&mut Document> {
        let value = self.get(location)?;
        let touched = self.touched_file(location)?;
        // An earlier edit of this draft may have emptied the file.
        touched.deleted = false;
        // Only the first value counts, and one inside a noted table is noted with it.
        if let Some(old_values) = &mut touched.old_values
            && !old_values.iter().any(|old| location.path.starts_with(&old.path))
        {
            old_values.push(OldValue { path: location.path.clone(), value });
        }
        self.document(location)
    }

    /// For a key whose URL is in another file: it is blank on disk while that file is replaced.
    pub(crate) fn blank_while_writing(&mut self, key: &Location) -> Result<()> {
        self.touched_file(key)?.keys_to_blank.push(key.path.clone());
        Ok(())
    }

    /// Replaces a file's text, even one that does not parse.
    pub(crate) fn rewrite(&mut self, file: &Location, text: &str) -> Result<()> {
        self.shared_files.forget();
        let has_values = self.touch(&file.at(Vec::new())).is_ok();
        if !has_values {
            self.touched_file(file)?.old_values = None;
        }
        self.catalog.files.load(&file.file, file.format)?.document.replace_text(text);
        Ok(())
    }

    /// A comment counts as content.
    pub(crate) fn delete_if_empty(&mut self, file: &Location) -> Result<()> {
        let text: String = self.document(file)?.text().split_whitespace().collect();
        if !text.is_empty() && text != "{}" {
            return Ok(());
        }
        self.rewrite(file, "")?;
        self.set_encoding(file, None)
    }

    /// None deletes the file.
    pub(super) fn set_encoding(
        &mut self,
        file: &Location,
        encoding: Option<Encoding>,
    ) -> Result<()> {
        self.touched_file(file)?.deleted = encoding.is_none();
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
        let Catalog { sources, files, .. } = &self.catalog;
        sources.iter().filter(|source| files.is_same_file(&source.file, file))
    }

    /// Invariant: no edit reaches a plugin's or an administrator's file, by any path. The author
    /// of a plugin may have its file open as a project's too.
    fn check_is_users(&self, file: &Path) -> Result<()> {
        let is_projects_own =
            |source: &Source| source.is_writable() && source.shared && !source.file.is_symlink();
        if self.sources_in(file).any(is_projects_own) {
            return Ok(());
        }
        let mut others = self.sources_in(file).filter(|source| source.owner.is_someone_else());
        others.try_for_each(Source::check_writable)
    }

    /// The first time, it takes the file's text as the original.
    fn touched_file(&mut self, location: &Location) -> Result<&mut TouchedFile> {
        self.catalog.files.load(&location.file, location.format)?;
        let files = &self.catalog.files;
        let is_it =
            |touched: &TouchedFile| files.is_same_file(&touched.location.file, &location.file);
        if let Some(index) = self.touched.iter().position(is_it) {
            return Ok(&mut self.touched[index]);
        }
        self.check_is_users(&location.file)?;
        self.touched.push(TouchedFile {
            location: location.clone(),
            original: files.get(&location.file)?.document.text().to_owned(),
            old_values: Some(Vec::new()),
            keys_to_blank: Vec::new(),
            deleted: false,
        });
        Ok(self.touched.last_mut().expect("one was just added"))
    }
}

pub(super) fn errors(catalog: &Catalog) -> Vec<Finding> {
    catalog.findings().into_iter().filter(Finding::is_error).collect()
}
