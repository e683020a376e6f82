//! Joining what the user has typed with what was written to the file meanwhile.

use std::collections::VecDeque;

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::{Map, Value};

use super::Draft;
use super::values::{ValueChange, equal};
use crate::Source;
use crate::document::{Document, Format, differences};

impl Draft {
    /// `opened` is the text that the user began with. Where both changed the same thing, the user's
    /// stands, with a warning.
    pub fn save_typed_file(&mut self, source: &Source, opened: &str, typed: &str) -> Result<()> {
        let file = self.catalog.file_text(source)?;
        let (now, fingerprint) = (file.text.to_owned(), file.fingerprint);
        if now == opened {
            return self.replace_file(source, typed, fingerprint.as_deref());
        }
        let shown = source.file.display();
        let mut merged = by_values(opened, typed, &now, source.format)?;
        // Lines keep more comments, but two that add one key at different places would double it.
        let value_of = |text: &str| Document::new(text.to_owned(), source.format).get(&[]);
        if let Some(text) = by_lines(opened, typed, &now, source.format)
            && merged.has_no_clash
            && equal(&value_of(&text), &value_of(&merged.text))
        {
            merged = Merged { text, has_no_clash: true, has_all_comments: true };
        }
        if merged.has_no_clash && merged.has_all_comments {
            self.note(text!(
                "{shown} was changed elsewhere since you opened it. Those changes are kept with yours.",
                "在你打开之后，{shown} 在别处被修改过。那些修改会与你的修改一并保留。"
            ));
        } else {
            let message = text!(
                "{shown} was changed elsewhere since you opened it, and your text replaces some of that.",
                "在你打开之后，{shown} 在别处被修改过，而你的文本会覆盖其中一部分。"
            );
            let fix = text!("The diff shows what would go.", "差异中显示了会被覆盖的内容。");
            self.warn(Problem::new(Code::StaleEdit, message).fix(fix));
        }
        self.replace_file(source, &merged.text, fingerprint.as_deref())
    }
}

struct Merged {
    text: String,
    /// No value of the other's is lost.
    has_no_clash: bool,
    has_all_comments: bool,
}

/// None where the two touch, or the result does not parse.
fn by_lines(opened: &str, typed: &str, now: &str, format: Format) -> Option<String> {
    let mut edits = Vec::new();
    for side in [typed, now] {
        edits.extend(differences(opened, side).into_iter().map(|(from, to)| (from, &side[to])));
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    edits.dedup();
    if edits.windows(2).any(|two| two[0].0.end > two[1].0.start || two[0].0.start == two[1].0.start)
    {
        return None;
    }
    let mut text = opened.to_owned();
    for (range, new) in edits.into_iter().rev() {
        text.replace_range(range, new);
    }
    Document::new(text.clone(), format).error().is_none().then_some(text)
}

/// The user's text, with the values that the other has changed.
fn by_values(opened: &str, typed: &str, now: &str, format: Format) -> Result<Merged> {
    let [opened, mut typed, now] = [opened, typed, now].map(|it| Document::new(it.into(), format));
    if [&opened, &typed, &now].iter().any(|document| document.error().is_some()) {
        return Ok(Merged {
            text: typed.text().to_owned(),
            has_no_clash: false,
            has_all_comments: false,
        });
    }
    let theirs = ValueChange { path: Vec::new(), before: opened.get(&[]), after: now.get(&[]) };
    let mut has_no_clash = true;
    let mut waiting = VecDeque::from(theirs.leaves());
    while let Some(ValueChange { path, before, after }) = waiting.pop_front() {
        let own = typed.get(&path);
        let is_object = |value: &Option<Value>| value.as_ref().is_some_and(Value::is_object);
        if before.is_none() && is_object(&own) && is_object(&after) {
            // Both have added it.
            waiting.extend(ValueChange { path, before: Some(Map::new().into()), after }.leaves());
        } else if !equal(&own, &before)
            || typed.keys(&path[..path.len().saturating_sub(1)]).is_none()
        {
            has_no_clash &= equal(&own, &after);
        } else if let Some(value) = &after {
            let snippets = if own.is_none() { now.snippets(&path) } else { Vec::new() };
            typed.restore(&path, value, &snippets)?;
        } else {
            typed.remove(&path)?;
        }
    }
    // No value stands for a comment.
    let has_comment =
        |line: &&str| line.contains('#') || line.contains("// ") || line.contains("/*");
    let is_lost = |line: &str| !opened.text().contains(line) && !typed.text().contains(line);
    let has_all_comments = !now.text().lines().map(str::trim).filter(has_comment).any(is_lost);
    Ok(Merged { text: typed.text().to_owned(), has_no_clash, has_all_comments })
}
