//! Mending what a crash has left half written, and bringing back what a client has dropped.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use mcplumb_findings::Result;
use serde_json::Value;

use super::{Draft, FileChange, Record};
use crate::location::Location;
use crate::{Catalog, NO_KEY, Source};

/// The values that later changes have written or removed, by their file and their path there.
type LaterValues = HashMap<(PathBuf, Vec<String>), Option<Value>>;

/// An entry that a change wrote and that is no longer in its file.
struct DroppedEntry {
    location: Location,
    value: Value,
}

impl Draft {
    /// After a crash: takes back the files that were written, unless all of them were. Returns
    /// whether all were.
    pub fn settle(&mut self, record: &Record) -> Result<bool> {
        self.is_taking_back = true;
        self.restores_exactly = true;
        if self.is_fully_written(record)? {
            return Ok(true);
        }
        for file in record.files.iter().rev() {
            self.undo_exactly(file)?;
            self.restore_blanked_keys(file)?;
        }
        Ok(false)
    }

    /// Writes again the servers of [`Catalog::dropped`].
    pub fn bring_back(&mut self, record: &Record) -> Result<()> {
        for DroppedEntry { location, value } in self.catalog.dropped_entries(record) {
            let value = self.without_logins(&location, value);
            self.set(&location, &value)?;
            let source = self.sources_in(&location.file).next().cloned();
            if let Some(source) = source {
                self.note_reload(&source);
            }
        }
        Ok(())
    }

    /// A file that is neither old nor new has been edited since, and counts as written. With keys
    /// to blank it does not, since that is also how it looks half-way.
    fn is_fully_written(&mut self, record: &Record) -> Result<bool> {
        let mut all_are_written = true;
        for file in record.files.iter().filter(|file| file.before != file.after) {
            let version = &self.catalog.files.load(&file.path, file.format)?.version;
            let may_be_blanked = !file.keys_to_blank.is_empty() && *version != file.after;
            if *version == file.before || may_be_blanked {
                all_are_written = false;
            }
        }
        Ok(all_are_written)
    }

    fn restore_blanked_keys(&mut self, file: &FileChange) -> Result<()> {
        for value in file.known_values() {
            let key = file.location_of(&value.path);
            if file.keys_to_blank.contains(&value.path) && self.get(&key)? == Some(NO_KEY.into()) {
                self.blank_while_writing(&key)?;
                self.set_or_remove(&key, value.before.as_ref())?;
            }
        }
        Ok(())
    }
}

impl Catalog {
    /// The names of servers that the change wrote and that are no longer in their file.
    pub fn dropped(&self, record: &Record) -> Vec<String> {
        let entries = self.dropped_entries(record);
        entries.iter().filter_map(|entry| entry.location.path.last().cloned()).collect()
    }

    fn dropped_entries(&self, record: &Record) -> Vec<DroppedEntry> {
        let mut dropped = Vec::new();
        for source in &self.sources {
            for file in record.files.iter().filter(|file| file.path == source.file) {
                dropped.extend(self.dropped_from(source, file));
            }
        }
        dropped
    }

    /// Of a file that does not parse, nothing can be said.
    fn dropped_from(&self, source: &Source, file: &FileChange) -> Vec<DroppedEntry> {
        let Some(document) = self.files.document(&file.path) else { return Vec::new() };
        if document.error().is_some() {
            return Vec::new();
        }
        let mut dropped = Vec::new();
        for change in file.known_values() {
            let is_entry = change.path.split_last().is_some_and(|(_, table)| table == source.table);
            if is_entry
                && !document.contains(&change.path)
                && let Some(value) = &change.after
            {
                let location = file.location_of(&change.path);
                dropped.push(DroppedEntry { location, value: value.clone() });
            }
        }
        dropped
    }
}

impl Record {
    /// Without the values that later changes have written again, and with what they have changed
    /// inside the others. Adds its own to `later`.
    pub fn without(mut self, later: &mut LaterValues) -> Self {
        for file in &mut self.files {
            let Some(values) = &mut file.values else { continue };
            for mut value in std::mem::take(values) {
                if !is_written_later(&file.path, &value.path, later) {
                    if let Some(whole) = &mut value.after {
                        bring_up_to_date(whole, &file.path, &value.path, later);
                    }
                    later.insert((file.path.clone(), value.path.clone()), value.after.clone());
                    values.push(value);
                }
            }
        }
        self
    }
}

fn bring_up_to_date(whole: &mut Value, file: &Path, path: &[String], later: &LaterValues) {
    for ((later_file, later_path), value) in later {
        let Some([tables @ .., key]) = later_path.strip_prefix(path) else { continue };
        let table = tables.iter().try_fold(&mut *whole, |table, name| table.get_mut(name));
        if let Some(Value::Object(members)) = table.filter(|_| later_file == file) {
            match value {
                Some(value) => members.insert(key.clone(), value.clone()),
                None => members.shift_remove(key),
            };
        }
    }
}

/// By itself, or with a table that holds it.
fn is_written_later(file: &Path, path: &[String], later: &LaterValues) -> bool {
    let is_written = |path: &[String]| later.contains_key(&(file.to_owned(), path.to_vec()));
    is_written(path) || (1..path.len()).any(|depth| is_written(&path[..depth]))
}
