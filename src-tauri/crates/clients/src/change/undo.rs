//! Taking a change back, and bringing back what a client has dropped.

use std::collections::HashSet;
use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::Value;

use super::draft::equal;
use super::{Draft, FileChange, Record, ValueChange};
use crate::Catalog;
use crate::document::{Document, Splice};
use crate::import::config::collect;
use crate::location::Location;
use crate::variables::Syntax;

impl FileChange {
    fn location(&self) -> Location {
        Location { file: self.path.clone(), format: self.format, lock: self.lock, path: Vec::new() }
    }

    fn conflict(&self, path: &[String]) -> Problem {
        let file = self.path.display();
        let what = if path.is_empty() { "the same text".to_owned() } else { path.join(".") };
        let message = text!(
            "This cannot be undone: {what} in {file} was changed again afterwards, and that work would be lost.",
            "无法撤销：{file} 中的 {what} 之后又被修改过，撤销会丢失那些修改。"
        );
        Problem::new(Code::UndoConflict, message).fix(text!(
            "Undo the later change first, or edit the file.",
            "请先撤销之后的更改，或直接编辑文件。"
        ))
    }
}

impl Draft {
    /// Restores the exact bytes of files that are as the change left them, and only the change's own values in the others.
    pub fn undo(&mut self, record: &Record) -> Result<()> {
        self.indivisible = record.indivisible;
        self.is_taking_back = true;
        self.restores_exactly = true;
        for file in record.files.iter().rev() {
            file.armed.iter().try_for_each(|key| self.arm(&file.location().at(key.clone())))?;
            if !self.undo_exactly(file)? {
                self.restores_exactly = false;
                self.undo_values(file, record.indivisible)?;
            }
            let sources: Vec<_> = self.sources_in(&file.path).cloned().collect();
            sources
                .iter()
                .filter(|_| !record.indivisible)
                .take(1)
                .for_each(|source| self.note_reload(source));
        }
        Ok(())
    }

    /// After a crash: takes back the files that were written, unless all of them were. Returns whether all were.
    pub fn settle(&mut self, record: &Record) -> Result<bool> {
        self.is_taking_back = true;
        let mut pending = false;
        for file in record.files.iter().filter(|file| file.before != file.after) {
            let current = self.catalog.files.load(&file.path, file.format)?;
            pending |= current.version == file.before
                || (!file.armed.is_empty() && current.version != file.after);
        }
        self.restores_exactly = true;
        for file in record.files.iter().rev().filter(|_| pending) {
            self.undo_exactly(file)?;
            for value in
                file.values.iter().flatten().filter(|value| file.armed.contains(&value.path))
            {
                let key = file.location().at(value.path.clone());
                if self.get(&key)?.is_some_and(|key| key == crate::NO_KEY) {
                    self.arm(&key)?;
                    if let Some(before) = &value.before {
                        self.set(&key, before)?
                    } else {
                        self.remove(&key)?
                    }
                }
            }
        }
        Ok(!pending)
    }

    /// Writes again the servers of [`Catalog::dropped`].
    pub fn bring_back(&mut self, record: &Record) -> Result<()> {
        for (location, value) in self.catalog.dropped_values(record) {
            let value = self.without_logins(&location, value);
            self.set(&location, &value)?;
        }
        Ok(())
    }

    fn undo_exactly(&mut self, file: &FileChange) -> Result<bool> {
        let current = self.catalog.files.load(&file.path, file.format)?;
        let Some(text) = Splice::revert(&file.splices, current.document.text())
            .filter(|_| current.version == file.after)
        else {
            return Ok(false);
        };
        for value in file.values.iter().flatten() {
            self.touch(&file.location().at(value.path.clone()))?;
        }
        if file.values.is_some() {
            self.document(&file.location())?.replace_text(&text);
        } else {
            self.rewrite(&file.location(), &text)?;
        }
        self.set_encoding(&file.location(), file.before.as_ref().map(|version| version.encoding))?;
        Ok(true)
    }

    fn undo_values(&mut self, file: &FileChange, indivisible: bool) -> Result<()> {
        let location = file.location();
        let current = self.document(&location)?.clone();
        let by_text = Splice::revert(&file.splices, current.text());
        let Some(values) = &file.values else {
            self.restores_exactly = true;
            return self.rewrite(&location, &by_text.ok_or_else(|| file.conflict(&[]))?);
        };

        let mut by_value = current.clone();
        for value in values {
            if indivisible && !equal(&current.get(&value.path), &value.after) {
                return Err(file.conflict(&value.path));
            }
            self.touch(&location.at(value.path.clone()))?;
        }
        for leaf in values.iter().flat_map(ValueChange::leaves) {
            let now = current.get(&leaf.path);
            if equal(&now, &leaf.before) || self.is_login(&location.at(leaf.path.clone())) {
                continue;
            }
            // Setting a value whose entry is gone would leave half an entry.
            let orphaned = values.iter().any(|value| {
                value.path.len() < leaf.path.len()
                    && leaf.path.starts_with(&value.path)
                    && !current.contains(&value.path)
            });
            if orphaned || !equal(&now, &leaf.after) {
                return Err(file.conflict(&leaf.path));
            }
            match leaf.before {
                Some(before) => by_value.set(
                    &leaf.path,
                    &self.without_logins(&location.at(leaf.path.clone()), before),
                )?,
                None => by_value.remove(&leaf.path)?,
            }
        }
        // Going by the text also brings back comments and layout. It is trusted only where it means the same.
        let by_text = by_text
            .map(|text| Document::new(text, file.format))
            .filter(|document| equal(&document.get(&[]), &by_value.get(&[])));
        if by_text.is_none() && values.is_empty() {
            return Err(file.conflict(&[]));
        }
        self.document(&location)?.replace_text(by_text.as_ref().unwrap_or(&by_value).text());
        if let Some((before, after)) = file
            .before
            .as_ref()
            .zip(file.after.as_ref())
            .filter(|(before, after)| before.encoding != after.encoding)
            && self.catalog.files.get(&file.path)?.encoding == after.encoding
        {
            self.restores_exactly = true;
            self.set_encoding(&location, Some(before.encoding))?;
        }
        Ok(())
    }

    fn is_login(&self, location: &Location) -> bool {
        let Some([_table, name, within_entry @ ..]) = location.path.get(..) else { return false };
        self.sources_in(&location.file).any(|source| {
            within_entry.iter().any(|key| key != name && (source.client.login.is_renewed)(key))
        })
    }

    /// The client may have replaced a token since, and using an old one can end the login.
    fn without_logins(&mut self, location: &Location, value: Value) -> Value {
        let Value::Object(members) = value else { return value };
        let mut kept = serde_json::Map::new();
        for (key, member) in members {
            let member_location = location.child(&key);
            if self.is_login(&member_location) {
                self.note(text!(
                    "An old login ({key}) was not brought back; the client will ask you to sign in.",
                    "旧的登录信息（{key}）未被恢复；客户端会要求重新登录。"
                ));
            } else {
                kept.insert(key, self.without_logins(&member_location, member));
            }
        }
        kept.into()
    }
}

impl Catalog {
    /// The names of servers that the change wrote and that are no longer in their file.
    pub fn dropped(&self, record: &Record) -> Vec<String> {
        self.dropped_values(record)
            .into_iter()
            .filter_map(|(location, _)| location.path.last().cloned())
            .collect()
    }

    fn dropped_values(&self, record: &Record) -> Vec<(Location, Value)> {
        let mut dropped = Vec::new();
        for (source, file) in self.sources.iter().flat_map(|source| {
            record
                .files
                .iter()
                .filter(|file| file.path == source.file)
                .map(move |file| (source, file))
        }) {
            let Some(document) =
                self.files.document(&file.path).filter(|document| document.error().is_none())
            else {
                continue;
            };
            let entries = file.values.iter().flatten().filter(|value| {
                value.path.split_last().is_some_and(|(_, table)| table == source.table)
            });
            let gone = entries.filter(|value| !document.contains(&value.path));
            dropped.extend(gone.filter_map(|value| {
                Some((file.location().at(value.path.clone()), value.after.clone()?))
            }));
        }
        dropped
    }
}

impl Record {
    /// Its entries may be in no file any more, so masking has no other way to know their secrets.
    pub fn remember_secrets(&self) {
        for file in &self.files {
            for change in file.values.iter().flatten() {
                for value in change.before.iter().chain(&change.after) {
                    for entry in collect(None, value, Syntax::None, file.format) {
                        entry.server.remember_secrets();
                    }
                }
            }
        }
    }

    /// Forgets the values that later changes have spoken for, and speaks for its own.
    pub fn without(mut self, later: &mut HashSet<(PathBuf, Vec<String>)>) -> Self {
        for FileChange { path, values, .. } in &mut self.files {
            let is_spoken_for = |later: &HashSet<_>, keys: &[String]| {
                (1..keys.len()).any(|depth| later.contains(&(path.clone(), keys[..depth].to_vec())))
            };
            values.iter_mut().for_each(|values| {
                values.retain(|value| {
                    !is_spoken_for(later, &value.path)
                        && later.insert((path.clone(), value.path.clone()))
                })
            });
        }
        self
    }
}
