//! Taking a change back.

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::Value;

use super::values::{ValueChange, equal};
use super::{Draft, FileChange, Record};
use crate::document::{Document, Splice};
use crate::location::Location;

impl Draft {
    /// Restores the exact bytes of files that are as the change left them, and only the change's
    /// own values in the others.
    pub fn undo(&mut self, record: &Record) -> Result<()> {
        self.indivisible = record.indivisible;
        self.is_taking_back = true;
        self.restores_exactly = true;
        for file in record.files.iter().rev() {
            for key in &file.keys_to_blank {
                self.blank_while_writing(&file.location_of(key))?;
            }
            if !self.undo_exactly(file)? {
                self.restores_exactly = false;
                self.undo_values(file)?;
            }
            // A model switch is not about servers, so their note does not apply.
            let source = self.sources_in(&file.path).next().cloned();
            if !record.indivisible
                && let Some(source) = source
            {
                self.note_reload(&source);
            }
        }
        Ok(())
    }

    /// False, and nothing is edited, if the file is no longer as the change left it.
    pub(super) fn undo_exactly(&mut self, file: &FileChange) -> Result<bool> {
        let current = self.catalog.files.load(&file.path, file.format)?;
        if current.version != file.after {
            return Ok(false);
        }
        let Some(text) = Splice::revert(&file.splices, current.document.text()) else {
            return Ok(false);
        };
        if let Some(values) = &file.values {
            self.touch_values(file, values)?;
            self.document(&file.location())?.replace_text(&text);
        } else {
            self.rewrite(&file.location(), &text)?;
        }
        self.set_encoding(&file.location(), file.before.as_ref().map(|version| version.encoding))?;
        Ok(true)
    }

    /// For a file that has changed since. Invariant: no later work is lost, and undo is refused
    /// where some would be.
    fn undo_values(&mut self, file: &FileChange) -> Result<()> {
        let current = self.document(&file.location())?.clone();
        let Some(values) = &file.values else { return self.undo_text_only(file, &current) };
        if self.indivisible {
            check_all_values_stand(file, values, &current)?;
        }
        self.touch_values(file, values)?;
        let by_value = self.with_values_reverted(file, values, &current)?;
        let reverted = match with_text_reverted(file, &current, &by_value) {
            Some(by_text) => by_text,
            // The change was to comments or layout alone, and their place is gone.
            None if values.is_empty() => return Err(file.conflict(&[])),
            None => by_value,
        };
        self.document(&file.location())?.replace_text(reverted.text());
        self.undo_encoding(file)
    }

    /// For a file that did not parse before the change or after it, so that no values are known.
    /// Invariant: each stretch goes back only where the text around it is unmistakable.
    fn undo_text_only(&mut self, file: &FileChange, current: &Document) -> Result<()> {
        let Some(text) = Splice::revert(&file.splices, current.text()) else {
            return Err(file.conflict(&[]));
        };
        self.restores_exactly = true;
        self.rewrite(&file.location(), &text)
    }

    /// Invariant: an undo records the same values as its change, so it can be undone in turn.
    fn touch_values(&mut self, file: &FileChange, values: &[ValueChange]) -> Result<()> {
        for value in values {
            self.touch(&file.location_of(&value.path))?;
        }
        Ok(())
    }

    /// Invariant: a value goes back only if it is still what the change made it. What was set
    /// beside it later stays, and so does a token that the client has renewed.
    fn with_values_reverted(
        &mut self,
        file: &FileChange,
        values: &[ValueChange],
        current: &Document,
    ) -> Result<Document> {
        let mut reverted = current.clone();
        for leaf in values.iter().flat_map(ValueChange::leaves) {
            let (location, now) = (file.location_of(&leaf.path), current.get(&leaf.path));
            if equal(&now, &leaf.before) || self.is_renewed_login(&location) {
                continue;
            }
            if !equal(&now, &leaf.after) || has_lost_its_entry(&leaf, values, current) {
                return Err(file.conflict(&leaf.path));
            }
            match leaf.before {
                Some(before) => {
                    if let Some(removed) = file.removed.iter().find(|it| it.path == leaf.path) {
                        reverted.restore(&leaf.path, &before, &removed.snippets)?;
                    }
                    reverted.set(&leaf.path, &self.without_logins(&location, before))?
                }
                None => reverted.remove(&leaf.path)?,
            }
        }
        Ok(reverted)
    }

    /// Invariant: the encoding goes back only if the change set it, and nothing has since.
    fn undo_encoding(&mut self, file: &FileChange) -> Result<()> {
        let (Some(before), Some(after)) = (&file.before, &file.after) else { return Ok(()) };
        if before.encoding != after.encoding
            && self.catalog.files.get(&file.path)?.encoding == after.encoding
        {
            // The old encoding may well be one that the client refuses.
            self.restores_exactly = true;
            self.set_encoding(&file.location(), Some(before.encoding))?;
        }
        Ok(())
    }

    fn is_renewed_login(&self, location: &Location) -> bool {
        let [_table, _name, within_entry @ ..] = location.path.as_slice() else { return false };
        self.sources_in(&location.file)
            .any(|source| within_entry.iter().any(|key| (source.client.login.is_renewed)(key)))
    }

    /// The client may have replaced a token since, and using an old one can end the login.
    pub(super) fn without_logins(&mut self, location: &Location, value: Value) -> Value {
        let Value::Object(members) = value else { return value };
        let mut kept = serde_json::Map::new();
        for (key, member) in members {
            let member_location = location.child(&key);
            if self.is_renewed_login(&member_location) {
                self.note(text!(
                    "An old login ({key}) was not brought back; the client will ask you to sign \
                     in.",
                    "旧的登录信息（{key}）未被恢复；客户端会要求重新登录。"
                ));
            } else {
                kept.insert(key, self.without_logins(&member_location, member));
            }
        }
        kept.into()
    }
}

/// Invariant: of values that make sense only together, all go back or none.
fn check_all_values_stand(
    file: &FileChange,
    values: &[ValueChange],
    current: &Document,
) -> Result<()> {
    for value in values {
        if !equal(&current.get(&value.path), &value.after) {
            return Err(file.conflict(&value.path));
        }
    }
    Ok(())
}

/// Setting a value whose entry is gone would leave half an entry.
fn has_lost_its_entry(leaf: &ValueChange, values: &[ValueChange], current: &Document) -> bool {
    values.iter().any(|entry| {
        let holds_leaf = entry.path.len() < leaf.path.len() && leaf.path.starts_with(&entry.path);
        holds_leaf && !current.contains(&entry.path)
    })
}

/// Going by the text also brings back comments and layout. Invariant: it is trusted only where it
/// means the same as going by the values, and has no comma at an end that a client may refuse.
fn with_text_reverted(
    file: &FileChange,
    current: &Document,
    by_value: &Document,
) -> Option<Document> {
    let by_text = Document::new(Splice::revert(&file.splices, current.text())?, file.format);
    let gains_comma =
        by_text.first_trailing_comma().is_some() && by_value.first_trailing_comma().is_none();
    if !gains_comma && equal(&by_text.get(&[]), &by_value.get(&[])) { Some(by_text) } else { None }
}

impl FileChange {
    fn conflict(&self, path: &[String]) -> Problem {
        let file = self.path.display();
        let message = if path.is_empty() {
            text!(
                "This cannot be undone: the same text in {file} was changed again afterwards, \
                 and that work would be lost.",
                "无法撤销：{file} 中的同一段文本之后又被修改过，撤销会丢失那些修改。"
            )
        } else {
            let key = path.join(".");
            text!(
                "This cannot be undone: {key} in {file} was changed again afterwards, and that \
                 work would be lost.",
                "无法撤销：{file} 中的 {key} 之后又被修改过，撤销会丢失那些修改。"
            )
        };
        Problem::new(Code::UndoConflict, message).fix(text!(
            "Undo the later change first, or edit the file.",
            "请先撤销之后的更改，或直接编辑文件。"
        ))
    }
}
