//! TOML as a list of statements with their places. A table can be spread over many of them.

use std::iter::Peekable;
use std::ops::Range;

use serde_json::{Map, Value};
use toml_parser::Source;
use toml_parser::parser::{Event, EventKind};

use super::SyntaxError;
use super::brackets::{
    Item, Node, NodeKind, WrittenKey, at, indent_at, line_start, previous_line_end,
};
use super::reparse::{EditedRange, shift, shift_keys};
use super::splice::Replacement;
use super::style::Style;

/// New tables down to `[mcp_servers.name]` get a header; deeper ones are written inline.
const HEADER_DEPTH: usize = 2;

#[derive(Clone, PartialEq)]
pub struct Layout {
    pub value: Value,
    statements: Vec<Statement>,
}

/// A `[header]`, or a `key = value` pair.
#[derive(Clone, PartialEq)]
struct Statement {
    path: Vec<String>,
    /// The end of `path` that is written here.
    keys: Vec<WrittenKey>,
    span: Range<usize>,
    /// None for a header.
    value: Option<Node>,
}

impl Statement {
    /// How much of the path comes from the header above.
    fn inherited(&self) -> usize {
        self.path.len() - self.keys.len()
    }

    fn shift(&mut self, by: isize) {
        shift(&mut self.span, by);
        shift_keys(&mut self.keys, by);
        if let Some(value) = &mut self.value {
            value.shift(by);
        }
    }
}

impl Layout {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            SyntaxError::in_parsers_words(
                error.span().map_or(0, |span| span.start),
                error.message(),
            )
        })?;
        let source = Source::new(text);
        let mut events = Vec::new();
        toml_parser::parser::parse_document(&source.lex().into_vec(), &mut events, &mut ());
        events.retain(|event| {
            use EventKind::*;
            !matches!(event.kind(), Whitespace | Comment | Newline | KeySep | ValueSep)
        });
        let statements = Reader { source, events: events.into_iter().peekable() }.statements();
        Ok(Self { value: to_json(table.into()), statements })
    }

    /// The statements of a table such as `[mcp_servers.name]`, if it has a header and they all
    /// stand together.
    fn block_of(&self, table: &[String]) -> Option<Range<usize>> {
        let mut under = self.under(table);
        let (start, header) = under.next()?;
        let mut end = start + 1;
        for (index, _) in under {
            if index != end {
                return None;
            }
            end += 1;
        }
        let is_plain_table =
            table.len() == HEADER_DEPTH && self.value[&table[0]][&table[1]].is_object();
        if is_plain_table && header.value.is_none() && header.path == table {
            Some(start..end)
        } else {
            None
        }
    }

    /// Where those statements are in a text of this length, up to the next one.
    fn span_of(&self, block: &Range<usize>, length: usize) -> Range<usize> {
        self.statements[block.start].span.start
            ..self.statements.get(block.end).map_or(length, |next| next.span.start)
    }

    /// The stretch of text that holds all of such a table and nothing else.
    pub fn span_of_table(&self, table: &[String], text: &str) -> Option<Range<usize>> {
        Some(self.span_of(&self.block_of(table)?, text.len()))
    }

    /// Brings the layout up to date with `text`. False, and nothing is touched, if the change is
    /// not within one table.
    pub fn reparse(&mut self, text: &str, edited: &EditedRange) -> bool {
        let earlier =
            self.statements.partition_point(|statement| statement.span.start < edited.range.start);
        let Some(table) =
            self.statements[..earlier].last().and_then(|last| last.path.get(..HEADER_DEPTH))
        else {
            return false;
        };
        let table = table.to_vec();
        let Some(block) = self.block_of(&table) else { return false };
        let old = self.span_of(&block, text.len().strict_sub_signed(edited.growth));
        if edited.range.end > old.end {
            return false;
        }
        let new = &text[old.start..edited.moved(old.end)];
        let ends_its_line =
            block.end == self.statements.len() || new.trim_end_matches([' ', '\t']).ends_with('\n');
        let Ok(mut fresh) = Self::parse(new) else { return false };
        if !ends_its_line || fresh.block_of(&table) != Some(0..fresh.statements.len()) {
            return false;
        }
        for statement in &mut fresh.statements {
            statement.shift(old.start as isize);
        }
        for statement in &mut self.statements[block.end..] {
            statement.shift(edited.growth);
        }
        self.statements.splice(block, fresh.statements);
        self.value[&table[0]][&table[1]] = fresh.value[&table[0]][&table[1]].take();
        true
    }

    pub fn offset(&self, path: &[String]) -> Option<usize> {
        self.under(path).next().map(|(_, statement)| statement.span.start)
    }

    /// The pair whose value holds `path`, and the path from there.
    pub fn inline_value<'p>(&self, path: &'p [String]) -> Option<(&Node, &'p [String])> {
        self.statements
            .iter()
            .find_map(|pair| Some((pair.value.as_ref()?, path.strip_prefix(pair.path.as_slice())?)))
    }

    pub fn key_spans(&self, path: &[String]) -> Vec<Range<usize>> {
        let span = |statement: &Statement| {
            Some(statement.keys[(path.len() - 1).checked_sub(statement.inherited())?].span.clone())
        };
        self.under(path).filter_map(|(_, statement)| span(statement)).collect()
    }

    /// Removes the first pair or section under `path`. Comments above it and below it stay.
    pub fn remove(&self, text: &str, path: &[String]) -> Vec<Replacement> {
        let Some((index, first)) = self.under(path).next() else { return Vec::new() };
        let is_header = first.value.is_none();
        let last = if is_header { self.section_end(index) } else { first };
        let end = line_end(text, last.span.end);
        let comment = text[last.span.end..end].trim_start();
        if !is_header && !comment.is_empty() {
            return vec![(first.span.start..end - comment.len(), String::new())];
        }
        let cut = if line_start(text, first.span.start) == 0 {
            0..text[end..].find('\n').map_or(end, |newline| end + newline + 1)
        } else {
            let above = previous_line_end(text, first.span.start);
            let set_apart = is_header && text[..above].ends_with('\n');
            (if set_apart { previous_line_end(text, above) } else { above })..end
        };
        vec![(cut, String::new())]
    }

    /// Each header under `path` with its pairs, as `remove` cuts it.
    pub fn sections(&self, text: &str, path: &[String]) -> Vec<Range<usize>> {
        let headers = self.under(path).filter(|(_, statement)| statement.value.is_none());
        let span = |(index, header): (usize, &Statement)| {
            header.span.start..line_end(text, self.section_end(index).span.end)
        };
        headers.map(span).collect()
    }

    /// A header there would take no pair away from the one before.
    pub fn is_between_sections(&self, offset: usize) -> bool {
        let next = self.statements.iter().find(|statement| statement.span.end > offset);
        next.is_none_or(|next| next.value.is_none() && next.span.start >= offset)
    }

    /// Adds a key to a table that exists and is not inline.
    pub fn insert(&self, text: &str, style: &Style, path: &[String], value: &Value) -> Replacement {
        let parent = &path[..path.len() - 1];
        if let Value::Object(table) = value
            && path.len() <= HEADER_DEPTH
        {
            return self.add_section(text, style, parent, &section(style, path, table));
        }
        let pair = |inherited: usize| style.member(&path[inherited..], &style.value(value, None));
        let neighbour = self.under(parent).map(|(_, statement)| statement).rfind(|statement| {
            match statement.value {
                Some(_) => statement.inherited() <= parent.len(),
                None => statement.path == parent,
            }
        });
        match neighbour {
            Some(neighbour) => {
                let inherited =
                    if neighbour.value.is_some() { neighbour.inherited() } else { parent.len() };
                let indent = indent_at(text, neighbour.span.start);
                (
                    at(line_end(text, neighbour.span.end)),
                    format!("{}{indent}{}", style.line_end, pair(inherited)),
                )
            }
            None if parent.is_empty() && starts_with_heading(text) => {
                (at(comments_end(text, 0)), format!("{}{}", style.line_end, pair(0)))
            }
            None if parent.is_empty() => (at(0), format!("{}{}", pair(0), style.line_end)),
            None => {
                let section =
                    format!("[{}]{}{}", style.keys(parent), style.line_end, pair(parent.len()));
                self.add_section(text, style, parent, &section)
            }
        }
    }

    pub fn add_section(
        &self,
        text: &str,
        style: &Style,
        parent: &[String],
        section: &str,
    ) -> Replacement {
        let end = match self.under(parent).next_back() {
            Some((index, _)) if !parent.is_empty() => {
                comments_end(text, self.section_end(index).span.end)
            }
            _ if text.trim().is_empty() => return (at(0), format!("{section}{}", style.line_end)),
            _ => line_end(text, text.trim_end().len()),
        };
        (at(end), format!("{0}{0}{section}", style.line_end))
    }

    fn under(&self, path: &[String]) -> impl DoubleEndedIterator<Item = (usize, &Statement)> {
        self.statements
            .iter()
            .enumerate()
            .filter(move |(_, statement)| statement.path.starts_with(path))
    }

    /// The last statement before the next header.
    fn section_end(&self, index: usize) -> &Statement {
        let pairs =
            self.statements[index + 1..].iter().take_while(|statement| statement.value.is_some());
        pairs.last().unwrap_or(&self.statements[index])
    }
}

fn section(style: &Style, path: &[String], table: &Map<String, Value>) -> String {
    let mut pairs = String::new();
    let mut sections = Vec::new();
    for (key, value) in table {
        if let Value::Object(inner) = value
            && path.len() < HEADER_DEPTH
        {
            sections.push(section(style, &super::child(path, key), inner));
        } else {
            pairs.push_str(style.line_end);
            pairs.push_str(&style.member(std::slice::from_ref(key), &style.value(value, None)));
        }
    }
    if !pairs.is_empty() || sections.is_empty() {
        sections.insert(0, format!("[{}]{pairs}", style.keys(path)));
    }
    sections.join(&style.line_end.repeat(2))
}

/// A schema directive or several lines of comments at the top belong to the file, and stay first.
fn starts_with_heading(text: &str) -> bool {
    text.starts_with("#:") || (text.starts_with('#') && comments_end(text, 0) > line_end(text, 0))
}

pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\r', '\n']).map_or(text.len(), |index| offset + index)
}

/// The end of the line at `offset` and of the comments right below it, unless those introduce what
/// follows.
fn comments_end(text: &str, offset: usize) -> usize {
    let mut end = line_end(text, offset);
    while let Some(next) = text[end..].find('\n').map(|newline| end + newline + 1) {
        match text[next..line_end(text, next)].trim_start().chars().next() {
            Some('#') => end = line_end(text, next),
            Some(_) => return line_end(text, offset),
            None => break,
        }
    }
    end
}

fn to_json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(string) => string.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
        toml::Value::Table(table) => {
            table.into_iter().map(|(key, value)| (key, to_json(value))).collect()
        }
    }
}

/// Reads the events of a text that is known to parse.
struct Reader<'t> {
    source: Source<'t>,
    events: Peekable<std::vec::IntoIter<Event>>,
}

impl Reader<'_> {
    fn statements(mut self) -> Vec<Statement> {
        let names =
            |keys: &[WrittenKey]| keys.iter().map(|key| key.name.clone()).collect::<Vec<_>>();
        let mut statements = Vec::new();
        let mut header = Vec::new();
        while let Some(start) = self.events.peek().map(|event| event.span().start()) {
            if self.events.next_if(|event| event.kind() != EventKind::SimpleKey).is_some() {
                let (keys, end) = self.keys();
                header = names(&keys);
                statements.push(Statement {
                    path: header.clone(),
                    keys,
                    span: start..end,
                    value: None,
                });
            } else {
                let Item { keys, value } = self.item();
                let path = [header.clone(), names(&keys)].concat();
                statements.push(Statement {
                    path,
                    keys,
                    span: start..value.span.end,
                    value: Some(value),
                });
            }
        }
        statements
    }

    /// A dotted key, and the end of the `=` or `]` after it.
    fn keys(&mut self) -> (Vec<WrittenKey>, usize) {
        let mut keys = Vec::new();
        while let Some(event) = self.events.next_if(|event| event.kind() == EventKind::SimpleKey) {
            let mut name = String::new();
            self.source.get(event).expect("an event of this text").decode_key(&mut name, &mut ());
            keys.push(WrittenKey { name, span: event.span().start()..event.span().end() });
        }
        let end = if keys.is_empty() { 0 } else { self.next().span().end() };
        (keys, end)
    }

    fn item(&mut self) -> Item {
        let (keys, _) = self.keys();
        let first = self.next();
        let (kind, close) = match first.kind() {
            EventKind::ArrayOpen => (NodeKind::Array, Some(EventKind::ArrayClose)),
            EventKind::InlineTableOpen => (NodeKind::Object, Some(EventKind::InlineTableClose)),
            _ => (NodeKind::Scalar, None),
        };
        let mut items = Vec::new();
        while close.is_some() && self.events.peek().map(Event::kind) != close {
            items.push(self.item());
        }
        let last = if close.is_some() { self.next() } else { first };
        Item { keys, value: Node { span: first.span().start()..last.span().end(), kind, items } }
    }

    fn next(&mut self) -> Event {
        self.events.next().expect("a complete statement")
    }
}
