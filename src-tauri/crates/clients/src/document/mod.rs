//! JSON and TOML text that is edited by splicing, so bytes outside an edit cannot change.

mod brackets;
mod edit;
mod extensions;
mod json;
mod limits;
mod reparse;
pub(crate) mod slips;
mod snippet;
mod splice;
mod style;
mod toml;

use std::path::Path;

use mcplumb_findings::{Code, Position, Problem, Result, Text, text};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use brackets::{Item, Node};
pub use limits::check_size;
pub use snippet::Snippet;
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
    fn in_parsers_words(offset: usize, words: &str) -> Self {
        Self { offset, reason: text!("The parser says: {words}", "解析器报告：{words}") }
    }

    fn too_deep(offset: usize) -> Self {
        Self {
            offset,
            reason: text!(
                "It is nested deeper than the limit of {MAX_DEPTH} levels.",
                "嵌套超过 {MAX_DEPTH} 层的上限。"
            ),
        }
    }
}

/// Where each key and value stands in the text.
#[derive(Clone, PartialEq)]
enum Tree {
    /// None for a text with no value in it.
    Json(Option<Node>),
    Toml(toml::Layout),
}

/// A text that may or may not parse. Paths name object keys, and array items by their number.
#[derive(Clone)]
pub struct Document {
    text: String,
    format: Format,
    tree: std::result::Result<Tree, SyntaxError>,
    style: Style,
    splices: Vec<Splice>,
}

impl Document {
    pub fn new(text: String, format: Format) -> Self {
        let tree = parse(&text, format);
        Self { style: Style::of(&text, format), text, format, tree, splices: Vec::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn error(&self) -> Option<&SyntaxError> {
        self.tree.as_ref().err()
    }

    /// Every edit so far, oldest first.
    pub fn splices(&self) -> &[Splice] {
        &self.splices
    }

    pub fn get(&self, path: &[String]) -> Option<Value> {
        match self.tree.as_ref().ok()? {
            Tree::Json(None) if path.is_empty() => Some(Map::new().into()),
            Tree::Json(None) => None,
            Tree::Json(Some(_)) => json::value(self.text_at(path)?),
            Tree::Toml(layout) => value_at(&layout.value, path).cloned(),
        }
    }

    pub fn string(&self, path: &[String]) -> Option<String> {
        self.get(path)?.as_str().map(str::to_owned)
    }

    /// The keys of an object in file order, repeats included. None where there is no object.
    pub fn keys(&self, path: &[String]) -> Option<Vec<String>> {
        match self.tree.as_ref().ok()? {
            Tree::Json(Some(root)) => root.find(path)?.keys(),
            _ => Some(self.get(path)?.as_object()?.keys().cloned().collect()),
        }
    }

    /// The keys of a JSON object whose value has a filled object under `inner`.
    pub fn keys_having(&self, path: &[String], inner: &[String]) -> Vec<String> {
        let is_filled =
            |member: &&Item| member.value.find(inner).is_some_and(|found| !found.items.is_empty());
        self.items_at(path).iter().filter(is_filled).filter_map(Item::name).collect()
    }

    /// The keys of an object whose value has any of the `inner` keys, found in one pass over it.
    pub fn keys_with_any(&self, path: &[String], inner: &[&str]) -> Vec<String> {
        if let Ok(Tree::Toml(layout)) = &self.tree {
            let Some(Value::Object(table)) = value_at(&layout.value, path) else {
                return Vec::new();
            };
            let has_any = |value: &Value| inner.iter().any(|name| value.get(name).is_some());
            return table.keys().filter(|key| has_any(&table[*key])).cloned().collect();
        }
        let has_any =
            |member: &&Item| inner.iter().any(|name| member.value.index_of(name).is_some());
        self.items_at(path).iter().filter(has_any).filter_map(Item::name).collect()
    }

    pub fn contains(&self, path: &[String]) -> bool {
        match &self.tree {
            Ok(Tree::Toml(layout)) => value_at(&layout.value, path).is_some(),
            _ => self.node(path).is_some() || self.get(path).is_some(),
        }
    }

    /// Like `contains`, but an array's item does not count.
    pub fn has_key(&self, path: &[String]) -> bool {
        let Some((key, parent)) = path.split_last() else { return false };
        match &self.tree {
            Ok(Tree::Json(_)) => {
                self.node(parent).is_some_and(|object| object.index_of(key).is_some())
            }
            Ok(Tree::Toml(layout)) => {
                value_at(&layout.value, parent).is_some_and(|table| table.get(key).is_some())
            }
            Err(_) => false,
        }
    }

    pub fn position(&self, path: &[String]) -> Option<Position> {
        let offset = match (self.node(path), self.tree.as_ref().ok()?) {
            (Some(node), _) => node.span.start,
            (None, Tree::Toml(layout)) => layout.offset(path)?,
            (None, Tree::Json(_)) => return None,
        };
        Some(Position::of(&self.text, offset))
    }

    /// Whether parsing the whole text afresh finds every key and value where this document has it.
    pub fn agrees_with_a_fresh_parse(&self) -> bool {
        self.tree.as_ref().ok() == parse(&self.text, self.format).as_ref().ok()
    }

    fn parsed(&self) -> Result<&Tree> {
        self.tree.as_ref().map_err(|error| Problem::new(Code::Syntax, error.reason.clone()))
    }

    /// The bracketed value that `path` is in, and the path from there.
    fn outermost<'p>(&self, path: &'p [String]) -> Option<(&Node, &'p [String])> {
        match self.tree.as_ref().ok()? {
            Tree::Json(root) => Some((root.as_ref()?, path)),
            Tree::Toml(layout) => layout.inline_value(path),
        }
    }

    fn node(&self, path: &[String]) -> Option<&Node> {
        self.outermost(path).and_then(|(node, rest)| node.find(rest))
    }

    fn items_at(&self, path: &[String]) -> &[Item] {
        self.node(path).map_or(&[], |node| &node.items)
    }

    fn container<'p>(&self, path: &'p [String]) -> Option<(&Node, &'p [String])> {
        self.outermost(path).and_then(|(node, rest)| node.container_of(rest))
    }

    /// A value as it is written. None for a TOML table that has a header.
    pub fn text_at(&self, path: &[String]) -> Option<&str> {
        self.node(path).map(|node| &self.text[node.span.clone()])
    }
}

fn parse(text: &str, format: Format) -> std::result::Result<Tree, SyntaxError> {
    match format {
        Format::Json => json::parse(text).map(Tree::Json),
        Format::Toml => toml::Layout::parse(text).map(Tree::Toml),
    }
}

pub fn path<const N: usize>(keys: [&str; N]) -> Vec<String> {
    keys.map(str::to_owned).into()
}

pub fn child(path: &[String], key: &str) -> Vec<String> {
    path.iter().cloned().chain([key.to_owned()]).collect()
}

fn value_at<'v>(value: &'v Value, path: &[String]) -> Option<&'v Value> {
    let mut found = value;
    for key in path {
        found = match found {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?)?,
            _ => found.get(key)?,
        };
    }
    Some(found)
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
