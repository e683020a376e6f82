//! Changing a document's values, each by the smallest splice that does it.

use std::collections::HashMap;
use std::ops::Range;

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::{Map, Value};

use super::reparse::{self, EditedRange};
use super::splice::{self, Replacement, Splice};
use super::{Document, Tree, brackets, child, json, parse, same};

impl Document {
    /// Makes `path` hold `value`, changing only the parts that differ.
    pub fn set(&mut self, path: &[String], value: &Value) -> Result<()> {
        // Each step looks through the document, so in a large one the steps run on this value
        // alone.
        let Some((span, path_within)) = self.fragment_for(path, value) else {
            return self.set_here(path, value);
        };
        let indent = brackets::indent_at(&self.text, span.start);
        let text = format!("{indent}{}", &self.text[span.clone()]);
        let base = span.start - indent.len();
        let mut fragment = Self { style: self.style.clone(), ..Self::new(text, self.format) };
        fragment.set_here(path_within, value)?;
        let moved =
            |splice: Splice| (base + splice.at..base + splice.at + splice.old.len(), splice.new);
        self.apply(fragment.splices.into_iter().map(moved).collect())
    }

    /// A stretch of the text that parses by itself and holds the value, with the value's path in
    /// it.
    fn fragment_for<'p>(
        &self,
        path: &'p [String],
        value: &Value,
    ) -> Option<(Range<usize>, &'p [String])> {
        match self.tree.as_ref().ok()? {
            Tree::Json(_) if !path.is_empty() => Some((self.node(path)?.span.clone(), &[])),
            Tree::Toml(layout) if value.is_object() => {
                Some((layout.span_of_table(path, &self.text)?, path))
            }
            _ => None,
        }
    }

    fn set_here(&mut self, path: &[String], value: &Value) -> Result<()> {
        let mut spellings = HashMap::new();
        self.collect_spellings(path, &mut spellings);
        self.style.spellings = spellings;
        self.reconcile(path, value)
    }

    pub fn remove(&mut self, path: &[String]) -> Result<()> {
        // A repeated JSON key and a TOML table both stand in several places.
        loop {
            let cuts = match (self.container(path), self.parsed()?) {
                (Some((container, rest)), _) => container.remove(&self.text, rest),
                (None, Tree::Toml(layout)) => layout.remove(&self.text, path),
                (None, Tree::Json(_)) => Vec::new(),
            };
            if cuts.is_empty() {
                return Ok(());
            }
            let is_item = self.container(path).is_some_and(|(container, _)| container.is_array());
            self.apply(cuts)?;
            if is_item {
                return Ok(());
            }
        }
    }

    pub fn rename(&mut self, path: &[String], name: &str) -> Result<()> {
        let spans = match (self.container(path), self.parsed()?) {
            (Some((container, rest)), _) => container.key_spans(rest),
            (None, Tree::Toml(layout)) => layout.key_spans(path),
            (None, Tree::Json(_)) => Vec::new(),
        };
        let renamed = |span: Range<usize>| {
            let key = self.style.key_like(name, &self.text[span.clone()]);
            (span, key)
        };
        self.apply(spans.into_iter().rev().map(renamed).collect())
    }

    /// Takes a whole new text, which need not parse, and records only where it differs.
    pub fn replace_text(&mut self, text: &str) {
        self.splice(splice::between(&self.text, text));
    }

    fn reconcile(&mut self, path: &[String], new: &Value) -> Result<()> {
        self.parsed()?;
        let Some(old) = self.get(path) else { return self.insert(path, new) };
        if same(&old, new) {
            return Ok(());
        }
        if let (Value::Object(old), Value::Object(new)) = (&old, new) {
            return self.reconcile_members(path, old, new);
        }
        let Some(span) = self.node(path).map(|node| node.span.clone()) else {
            // A TOML table with a header stands in no one place that could be replaced.
            self.remove(path)?;
            return self.insert(path, new);
        };
        if let (Value::Array(old), Value::Array(new)) = (&old, new) {
            return self.reconcile_items(path, old, new);
        }
        let indent = self.style.block(brackets::indent_at(&self.text, span.start));
        self.apply(vec![(span, self.style.value(new, indent))])
    }

    fn reconcile_members(
        &mut self,
        path: &[String],
        old: &Map<String, Value>,
        new: &Map<String, Value>,
    ) -> Result<()> {
        // Additions come first, while there are neighbours to take the layout from.
        for (key, value) in new {
            self.reconcile(&child(path, key), value)?;
        }
        for key in old.keys().filter(|key| !new.contains_key(*key)) {
            self.remove(&child(path, key))?;
        }
        // A TOML table that was only implied goes with its last key.
        if !self.contains(path) {
            self.insert(path, &new.clone().into())?;
        }
        Ok(())
    }

    /// Items that are the same at the start or at the end are left alone.
    fn reconcile_items(&mut self, path: &[String], old: &[Value], new: &[Value]) -> Result<()> {
        let tail =
            old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| same(old, new)).count();
        let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
        let head = old.iter().zip(new).take_while(|(old, new)| same(old, new)).count();
        for (index, value) in new.iter().enumerate().skip(head) {
            let item = child(path, &index.to_string());
            if index < old.len() {
                self.reconcile(&item, value)?
            } else {
                self.insert(&item, value)?
            }
        }
        let first_surplus = child(path, &new.len().to_string());
        for _ in new.len()..old.len() {
            self.remove(&first_surplus)?;
        }
        Ok(())
    }

    fn insert(&mut self, path: &[String], value: &Value) -> Result<()> {
        let Some((name, parent)) = path.split_last() else { return Err(not_a_table(path)) };
        let wrapped = || Value::Object(Map::from_iter([(name.clone(), value.clone())]));
        if !self.contains(parent) {
            return self.insert(parent, &wrapped());
        }
        let edits = match (self.container(path), self.parsed()?) {
            (Some((array, _)), _) if array.is_array() => {
                let index = name.parse().map_err(|_| not_a_table(parent))?;
                array.insert(&self.text, &self.style, Some(index), |indent| {
                    self.style.value(value, indent)
                })
            }
            _ if self.keys(parent).is_none() => return Err(not_a_table(parent)),
            (Some((object, rest)), _) => object.insert(&self.text, &self.style, None, |indent| {
                self.style.member(rest, &self.style.value(value, indent))
            }),
            (None, Tree::Toml(layout)) => {
                vec![layout.insert(&self.text, &self.style, path, value)]
            }
            (None, Tree::Json(_)) => vec![json::first_value(&self.text, &self.style, &wrapped())],
        };
        self.apply(edits)
    }

    pub(super) fn apply(&mut self, edits: Vec<Replacement>) -> Result<()> {
        self.splice(edits);
        self.parsed()?;
        Ok(())
    }

    /// Each edit's offsets refer to the text as the edits before it left it.
    fn splice(&mut self, edits: Vec<Replacement>) {
        if edits.is_empty() {
            return;
        }
        let old_length = self.text.len();
        let (mut untouched_start, mut untouched_end) = (old_length, old_length);
        for (range, new) in edits {
            untouched_start = untouched_start.min(range.start);
            untouched_end = untouched_end.min(self.text.len() - range.end);
            self.splices.push(Splice::apply(&mut self.text, range, new));
        }
        let edited = EditedRange {
            range: untouched_start..old_length - untouched_end,
            growth: self.text.len() as isize - old_length as isize,
        };
        let is_up_to_date = match &mut self.tree {
            Ok(Tree::Json(Some(root))) => reparse::json_value(root, 0, &self.text, &edited),
            Ok(Tree::Toml(layout)) => layout.reparse(&self.text, &edited),
            Ok(Tree::Json(None)) | Err(_) => false,
        };
        if !is_up_to_date {
            self.tree = parse(&self.text, self.format);
        }
    }

    /// Notes how each string under `path` is written, so one that moves keeps its quotes and
    /// escapes.
    fn collect_spellings(&self, path: &[String], spellings: &mut HashMap<String, String>) {
        let children = match self.get(path) {
            Some(Value::String(string)) => {
                if let Some(spelling) = self.text_at(path) {
                    spellings.insert(string, spelling.to_owned());
                }
                return;
            }
            Some(Value::Array(items)) => (0..items.len()).map(|index| index.to_string()).collect(),
            Some(Value::Object(members)) => members.keys().cloned().collect(),
            _ => Vec::new(),
        };
        // In reverse, so that the first spelling of a repeated string wins.
        for key in children.iter().rev() {
            self.collect_spellings(&child(path, key), spellings);
        }
    }
}

pub(super) fn not_a_table(path: &[String]) -> Problem {
    let message = if path.is_empty() {
        text!("(top level) is not an object of named values.", "顶层不是由键和值组成的对象。")
    } else {
        let path = path.join(".");
        text!("{path} is not an object of named values.", "{path} 不是由键和值组成的对象。")
    };
    Problem::new(Code::NotATable, message)
        .fix(text!("Correct it in the file editor.", "请在文件编辑器中修正。"))
}
