//! JSON and TOML text that is edited by splicing, so bytes outside an edit cannot change.

mod brackets;
mod json;
mod limits;
mod reparse;
mod splice;
mod style;
mod toml;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use mcplumb_findings::{Code, Position, Problem, Result, Text, text};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use brackets::Node;
pub use limits::check_size;
use reparse::Changed;
use splice::Replacement;
pub use splice::{Splice, differences};
use style::Style;

/// Objects and arrays may nest this deep.
pub const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Json,
    Toml,
}

impl Format {
    /// By the file's ending.
    pub fn of_file(file: &Path) -> Self {
        let is_toml = file.extension().is_some_and(|ending| ending == "toml");
        if is_toml { Self::Toml } else { Self::Json }
    }
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub reason: Text,
}

impl SyntaxError {
    fn too_deep(offset: usize) -> Self {
        Self {
            offset,
            reason: text!(
                "nested deeper than the limit of {MAX_DEPTH} levels",
                "嵌套超过 {MAX_DEPTH} 层的上限"
            ),
        }
    }
}

/// A member of a JSON object, lifted out with what it takes to put it back as it was.
pub struct Snippet {
    pub text: String,
    /// The key that followed it. None at the end of the object.
    pub before: Option<String>,
}

#[derive(Clone, PartialEq)]
enum Syntax {
    /// None for a text with no value in it.
    Json(Option<Node>),
    Toml(toml::Layout),
}

/// A text that may or may not parse. Paths name object keys, and array items by their number.
#[derive(Clone)]
pub struct Document {
    text: String,
    format: Format,
    syntax: std::result::Result<Syntax, SyntaxError>,
    style: Style,
    splices: Vec<Splice>,
}

impl Document {
    pub fn new(text: String, format: Format) -> Self {
        let syntax = parse(&text, format);
        Self { style: Style::of(&text, format), text, format, syntax, splices: Vec::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn error(&self) -> Option<&SyntaxError> {
        self.syntax.as_ref().err()
    }

    /// Every edit so far, oldest first.
    pub fn splices(&self) -> &[Splice] {
        &self.splices
    }

    /// Offsets of the first comment and the first trailing comma, which strict JSON readers refuse.
    pub fn json_extensions(&self) -> (Option<usize>, Option<usize>) {
        match &self.syntax {
            Ok(Syntax::Json(Some(root))) => root.first_comment_and_trailing_comma(&self.text),
            _ => (None, None),
        }
    }

    pub fn first_json_comment(&self) -> Option<usize> {
        self.json_extensions().0
    }

    pub fn first_trailing_comma(&self) -> Option<usize> {
        self.json_extensions().1
    }

    pub fn get(&self, path: &[String]) -> Option<Value> {
        match self.syntax.as_ref().ok()? {
            Syntax::Json(None) => path.is_empty().then(|| Map::new().into()),
            Syntax::Json(Some(_)) => json::value(self.text_at(path)?),
            Syntax::Toml(layout) => value_at(&layout.value, path).cloned(),
        }
    }

    pub fn string(&self, path: &[String]) -> Option<String> {
        self.get(path)?.as_str().map(str::to_owned)
    }

    /// The keys of an object in file order, repeats included. None where there is no object.
    pub fn keys(&self, path: &[String]) -> Option<Vec<String>> {
        match self.syntax.as_ref().ok()? {
            Syntax::Json(Some(root)) => root.find(path)?.keys(),
            _ => Some(self.get(path)?.as_object()?.keys().cloned().collect()),
        }
    }

    /// The keys of a JSON object whose value has a filled object under `inner`.
    pub fn keys_having(&self, path: &[String], inner: &[String]) -> Vec<String> {
        let members = self.node(path).into_iter().flat_map(|object| &object.items);
        let having = members
            .filter(|member| member.value.find(inner).is_some_and(|found| !found.items.is_empty()));
        having.filter_map(|member| Some(member.keys.first()?.name.clone())).collect()
    }

    /// The keys of an object whose value has any of the `inner` keys, found in one pass over it.
    pub fn keys_with_any(&self, path: &[String], inner: &[&str]) -> Vec<String> {
        let mut keys = Vec::new();
        if let Ok(Syntax::Toml(layout)) = &self.syntax {
            for (key, value) in
                value_at(&layout.value, path).and_then(Value::as_object).into_iter().flatten()
            {
                if inner.iter().any(|name| value.get(name).is_some()) {
                    keys.push(key.clone());
                }
            }
            return keys;
        }
        for member in self.node(path).into_iter().flat_map(|object| &object.items) {
            if inner.iter().any(|name| member.value.index_of(name).is_some()) {
                keys.extend(member.keys.first().map(|key| key.name.clone()));
            }
        }
        keys
    }

    pub fn contains(&self, path: &[String]) -> bool {
        match &self.syntax {
            Ok(Syntax::Toml(layout)) => value_at(&layout.value, path).is_some(),
            _ => self.node(path).is_some() || self.get(path).is_some(),
        }
    }

    /// Like `contains`, but an array's item does not count.
    pub fn has_key(&self, path: &[String]) -> bool {
        let Some((key, parent)) = path.split_last() else { return false };
        match &self.syntax {
            Ok(Syntax::Json(_)) => {
                self.node(parent).is_some_and(|object| object.index_of(key).is_some())
            }
            Ok(Syntax::Toml(layout)) => {
                value_at(&layout.value, parent).is_some_and(|table| table.get(key).is_some())
            }
            Err(_) => false,
        }
    }

    pub fn position(&self, path: &[String]) -> Option<Position> {
        let offset = match (self.node(path), self.syntax.as_ref().ok()?) {
            (Some(node), _) => node.span.start,
            (None, Syntax::Toml(layout)) => layout.offset(path)?,
            (None, Syntax::Json(_)) => return None,
        };
        Some(Position::of(&self.text, offset))
    }

    /// Makes `path` hold `value`, changing only the parts that differ.
    pub fn set(&mut self, path: &[String], value: &Value) -> Result<()> {
        // Each step looks through the document, so in a large one the steps run on this value alone.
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

    /// A stretch of the text that parses by itself and holds the value, with the value's path in it.
    fn fragment_for<'p>(
        &self,
        path: &'p [String],
        value: &Value,
    ) -> Option<(Range<usize>, &'p [String])> {
        match self.syntax.as_ref().ok()? {
            Syntax::Json(_) if !path.is_empty() => Some((self.node(path)?.span.clone(), &[])),
            Syntax::Toml(layout) if value.is_object() => {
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
                (None, Syntax::Toml(layout)) => layout.remove(&self.text, path),
                (None, Syntax::Json(_)) => Vec::new(),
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
            (None, Syntax::Toml(layout)) => layout.key_spans(path),
            (None, Syntax::Json(_)) => Vec::new(),
        };
        let renamed = |span: Range<usize>| {
            let key = self.style.key_like(name, &self.text[span.clone()]);
            (span, key)
        };
        self.apply(spans.into_iter().rev().map(renamed).collect())
    }

    pub fn snippet(&self, path: &[String]) -> Option<Snippet> {
        let (name, parent) = path.split_last()?;
        let keys = self.keys(parent)?;
        let before = keys.get(keys.iter().rposition(|key| key == name)? + 1).cloned();
        Some(Snippet { text: self.text_at(path)?.to_owned(), before })
    }

    /// Puts a snippet under a key that is not there yet.
    pub fn paste(&mut self, path: &[String], snippet: &Snippet) -> Result<()> {
        let parent = &path[..path.len() - 1];
        if !self.contains(parent) {
            self.set(parent, &Map::new().into())?;
        }
        let (container, rest) = self.container(path).ok_or_else(|| not_a_table(parent))?;
        let index = snippet.before.as_deref().and_then(|key| container.index_of(key));
        let member = self.style.member(rest, &snippet.text);
        self.apply(container.insert(&self.text, &self.style, index, |_| member.clone()))
    }

    /// Takes a whole new text, which need not parse, and records only where it differs.
    pub fn replace_text(&mut self, text: &str) {
        self.splice(splice::between(&self.text, text));
    }

    fn reconcile(&mut self, path: &[String], new: &Value) -> Result<()> {
        self.parsed()?;
        let Some(old) = self.get(path) else { return self.insert(path, new) };
        match (&old, new) {
            _ if same(&old, new) => Ok(()),
            (Value::Object(old), Value::Object(members)) => {
                // Additions come first, while there are neighbours to take the layout from.
                for (key, value) in members {
                    self.reconcile(&child(path, key), value)?;
                }
                for key in old.keys().filter(|key| !members.contains_key(*key)) {
                    self.remove(&child(path, key))?;
                }
                // A TOML table that was only implied goes with its last key.
                if self.contains(path) { Ok(()) } else { self.insert(path, new) }
            }
            (Value::Array(old), Value::Array(new)) if self.node(path).is_some() => {
                self.reconcile_items(path, old, new)
            }
            _ => match self.node(path) {
                Some(node) => {
                    let indent = brackets::indent_at(&self.text, node.span.start);
                    self.apply(vec![(
                        node.span.clone(),
                        self.style.value(new, self.style.block(indent)),
                    )])
                }
                None => self.remove(path).and_then(|()| self.insert(path, new)),
            },
        }
    }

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
        (new.len()..old.len()).try_for_each(|_| self.remove(&child(path, &new.len().to_string())))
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
            (None, Syntax::Toml(layout)) => {
                vec![layout.insert(&self.text, &self.style, path, value)]
            }
            (None, Syntax::Json(_)) => vec![json::first_value(&self.text, &self.style, &wrapped())],
        };
        self.apply(edits)
    }

    fn apply(&mut self, edits: Vec<Replacement>) -> Result<()> {
        self.splice(edits);
        self.parsed().map(|_| ())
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
        let changed = Changed {
            range: untouched_start..old_length - untouched_end,
            growth: self.text.len() as isize - old_length as isize,
        };
        let is_up_to_date = match &mut self.syntax {
            Ok(Syntax::Json(Some(root))) => reparse::json_value(root, 0, &self.text, &changed),
            Ok(Syntax::Toml(layout)) => layout.reparse(&self.text, &changed),
            Ok(Syntax::Json(None)) | Err(_) => false,
        };
        if !is_up_to_date {
            self.syntax = parse(&self.text, self.format);
        }
    }

    /// Whether parsing the whole text afresh finds every key and value where this document has it.
    pub fn agrees_with_a_fresh_parse(&self) -> bool {
        self.syntax.as_ref().ok() == parse(&self.text, self.format).as_ref().ok()
    }

    fn parsed(&self) -> Result<&Syntax> {
        self.syntax.as_ref().map_err(|error| Problem::new(Code::Syntax, error.reason.clone()))
    }

    /// The bracketed value that `path` is in, and the path from there.
    fn outermost<'p>(&self, path: &'p [String]) -> Option<(&Node, &'p [String])> {
        match self.syntax.as_ref().ok()? {
            Syntax::Json(root) => Some((root.as_ref()?, path)),
            Syntax::Toml(layout) => layout.inline_value(path),
        }
    }

    fn node(&self, path: &[String]) -> Option<&Node> {
        self.outermost(path).and_then(|(node, rest)| node.find(rest))
    }

    fn container<'p>(&self, path: &'p [String]) -> Option<(&Node, &'p [String])> {
        self.outermost(path).and_then(|(node, rest)| node.container_of(rest))
    }

    /// A value as it is written. None for a TOML table that has a header.
    pub fn text_at(&self, path: &[String]) -> Option<&str> {
        self.node(path).map(|node| &self.text[node.span.clone()])
    }

    /// Notes how each string under `path` is written, so one that moves keeps its quotes and escapes.
    fn collect_spellings(&self, path: &[String], spellings: &mut HashMap<String, String>) {
        let children = match self.get(path) {
            Some(Value::String(string)) => {
                return spellings
                    .extend(self.text_at(path).map(|spelling| (string, spelling.to_owned())));
            }
            Some(Value::Array(items)) => (0..items.len()).map(|index| index.to_string()).collect(),
            Some(Value::Object(members)) => members.keys().cloned().collect(),
            _ => Vec::new(),
        };
        // In reverse, so that the first spelling of a repeated string wins.
        children.iter().rev().for_each(|key| self.collect_spellings(&child(path, key), spellings));
    }
}

fn parse(text: &str, format: Format) -> std::result::Result<Syntax, SyntaxError> {
    match format {
        Format::Json => json::parse(text).map(Syntax::Json),
        Format::Toml => toml::Layout::parse(text).map(Syntax::Toml),
    }
}

fn not_a_table(path: &[String]) -> Problem {
    let path = if path.is_empty() { "(top level)".to_owned() } else { path.join(".") };
    Problem::new(
        Code::NotATable,
        text!("{path} is not an object of named values.", "{path} 不是由键和值组成的对象。"),
    )
    .fix(text!("Correct it in the file editor.", "请在文件编辑器中修正。"))
}

pub fn path<const N: usize>(keys: [&str; N]) -> Vec<String> {
    keys.map(str::to_owned).into()
}

pub fn child(path: &[String], key: &str) -> Vec<String> {
    path.iter().cloned().chain([key.to_owned()]).collect()
}

fn value_at<'v>(value: &'v Value, path: &[String]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, key| match value {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => value.get(key),
    })
}

/// Equal in meaning: `60` and `60.0` are the same number, and key order does not count.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}
