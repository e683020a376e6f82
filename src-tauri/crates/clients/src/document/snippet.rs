//! Lifting a value out as it is written, and putting it back among the comments that it left.

use std::ops::Range;

use mcplumb_findings::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::brackets::{Node, at, indent_at, line_start};
use super::edit::not_a_table;
use super::splice::Replacement;
use super::toml::{Layout, line_end};
use super::{Document, Format, Tree, same};

/// A value in brackets, or a TOML header with its pairs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Snippet {
    pub text: String,
    /// The key that followed it. None at the end of the object.
    pub before: Option<String>,
    /// The comment on the line above it.
    pub above: Option<String>,
    /// What followed it, with the blanks in between: in JSON the comments, and in TOML one line.
    pub below: Option<String>,
}

impl Document {
    /// None for a TOML table that has a header.
    pub fn snippet(&self, path: &[String]) -> Option<Snippet> {
        let text = self.text_at(path)?.to_owned();
        if self.format == Format::Toml {
            return Some(Snippet { text, ..Snippet::default() });
        }
        let (object, rest) = self.container(path)?;
        let index = object.items.iter().rposition(|item| item.name().as_ref() == rest.first())?;
        let gap = |index| &self.text[object.gap_before(&self.text, index)];
        let filled = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        Some(Snippet {
            text,
            before: object.items.get(index + 1).and_then(|next| next.name()),
            above: gap(index).trim_end().lines().skip(1).last().and_then(|it| filled(it.trim())),
            below: filled(gap(index + 1).trim_end()),
        })
    }

    /// All that `remove` would cut.
    pub fn snippets(&self, path: &[String]) -> Vec<Snippet> {
        let (None, Ok(Tree::Toml(layout))) = (self.node(path), &self.tree) else {
            return Vec::from_iter(self.snippet(path));
        };
        let snippet = |span: Range<usize>| {
            let above = self.text[..line_start(&self.text, span.start)].lines().last();
            let rest = &self.text[span.end..];
            let blanks = rest.len() - rest.trim_start().len();
            Snippet {
                text: self.text[span.clone()].to_owned(),
                before: None,
                above: above.map(str::trim).filter(|it| it.starts_with('#')).map(str::to_owned),
                below: (blanks < rest.len()).then(|| rest[..line_end(rest, blanks)].to_owned()),
            }
        };
        layout.sections(&self.text, path).into_iter().map(snippet).collect()
    }

    /// Puts a JSON snippet under a key that is not there yet.
    pub fn paste(&mut self, path: &[String], snippet: &Snippet) -> Result<()> {
        let parent = &path[..path.len() - 1];
        if !self.contains(parent) {
            self.set(parent, &Map::new().into())?;
        }
        let (object, rest) = self.container(path).ok_or_else(|| not_a_table(parent))?;
        let next = snippet.before.as_deref().and_then(|key| object.index_of(key));
        let member = self.style.member(rest, &snippet.text);
        // What looks like the comment may be a line inside a longer one.
        let lands = |edits: &Vec<Replacement>| {
            let mut trial = self.clone();
            trial.apply(edits.clone()).is_ok() && trial.has_key(path)
        };
        match self.among_comments(object, next, snippet, &member).filter(lands) {
            Some(edits) => self.apply(edits),
            None => self.apply(object.insert(&self.text, &self.style, next, |_| member.clone())),
        }
    }

    /// Makes a key that is not there hold `value`, as it was written where that is possible.
    pub fn restore(&mut self, path: &[String], value: &Value, snippets: &[Snippet]) -> Result<()> {
        let mut restored = self.clone();
        let is_right = restored.paste_all(path, value, snippets).is_ok()
            && restored.get(path).is_some_and(|now| same(&now, value));
        if is_right {
            *self = restored;
        }
        self.set(path, value)
    }

    fn paste_all(&mut self, path: &[String], value: &Value, snippets: &[Snippet]) -> Result<()> {
        for snippet in snippets {
            let is_section = value.is_object() && snippet.text.starts_with('[');
            match self.parsed()? {
                Tree::Json(_) => self.paste(path, snippet)?,
                Tree::Toml(layout) if is_section => {
                    self.apply(vec![self.place_of_section(layout, path, snippet)])?;
                }
                Tree::Toml(_) => {
                    self.set(path, &false.into())?;
                    let span = self.node(path).ok_or_else(|| not_a_table(path))?.span.clone();
                    self.apply(vec![(span, snippet.text.clone())])?;
                }
            }
        }
        Ok(())
    }

    /// None where no comment says more than the next key does.
    fn among_comments(
        &self,
        object: &Node,
        next: Option<usize>,
        Snippet { before, above, below, .. }: &Snippet,
        member: &str,
    ) -> Option<Vec<Replacement>> {
        let text = &self.text;
        let gaps = next.map_or(0..=object.items.len(), |next| next..=next);
        let find = |comment: &str| {
            gaps.clone().rev().find_map(|index| {
                let gap = object.gap_before(text, index);
                Some((index, gap.start + text[gap].rfind(comment)?))
            })
        };
        if let Some(below) = below
            && let Some((index, start)) = find(below.trim_start())
        {
            let blanks = &below[..below.len() - below.trim_start().len()];
            // The comment is beside an item that has come back meanwhile, and that followed this one.
            if index > 0
                && blanks.contains('\n')
                && !text[line_start(text, start)..start].trim().is_empty()
            {
                return Some(
                    object.insert(text, &self.style, Some(index - 1), |_| member.to_owned()),
                );
            }
            return Some(
                object.insert_in_gap(text, index, start, member, |it| format!("{it}{blanks}")),
            );
        }
        // The comment above may have been another entry's, which is back under it by now.
        if before.is_none() || (below.is_none() && next.is_some()) {
            return None;
        }
        let (index, start) = find(above.as_ref()?)?;
        let gap = format!("{}{}", self.style.line_end, indent_at(text, start));
        Some(
            object.insert_in_gap(text, index, line_end(text, start), member, |it| {
                format!("{gap}{it}")
            }),
        )
    }

    fn place_of_section(&self, layout: &Layout, path: &[String], snippet: &Snippet) -> Replacement {
        let (text, section, newline) = (&self.text, &snippet.text, self.style.line_end);
        let only_place_of = |line: &str| {
            let starts = text.match_indices(line).map(|(start, _)| start);
            let mut starts = starts.filter(|&start| {
                text[line_start(text, start)..line_end(text, start)].trim() == line
                    && layout.is_between_sections(start)
            });
            starts.next().filter(|_| starts.next().is_none())
        };
        if let Some(start) = snippet.above.as_deref().and_then(only_place_of) {
            return (at(line_end(text, start)), format!("{newline}{section}"));
        }
        if let Some(below) = &snippet.below
            && let Some(start) = only_place_of(below.trim())
        {
            let blanks = &below[..below.len() - below.trim_start().len()];
            let from = if text[..start].trim().is_empty() { 0 } else { start };
            return (from..start, format!("{section}{blanks}"));
        }
        // A section such as `env` follows the one that it belongs to.
        let parent = if self.contains(path) { path } else { &path[..path.len() - 1] };
        layout.add_section(text, &self.style, parent, section)
    }
}
