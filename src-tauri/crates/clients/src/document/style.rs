//! Writes new values the way the rest of the file is written.

use std::collections::HashMap;

use serde_json::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use super::Format;

const LONGEST_INLINE_ARRAY: usize = 90;

#[derive(Clone)]
pub struct Style {
    format: Format,
    pub line_end: &'static str,
    /// One level of indentation.
    pub indent: String,
    /// After a comma or a colon: empty in a minified file.
    pub space: &'static str,
    single_line: bool,
    /// How strings that are being moved were written.
    pub spellings: HashMap<String, String>,
}

impl Style {
    pub fn of(text: &str, format: Format) -> Self {
        let head = text[..text.floor_char_boundary(64 * 1024)].trim_end();
        let single_line = head.contains("\":") && !head.contains('\n');
        let mut key_lines = head.lines().filter(|line| line.trim_start().starts_with('"'));
        let indented = key_lines.find(|line| line.starts_with([' ', '\t']));
        let indent =
            indented.map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
        let is_minified = single_line && format == Format::Json && !head.contains("\": ");
        let crlf = text.find('\n').is_some_and(|newline| text[..newline].ends_with('\r'));
        Self {
            format,
            line_end: if crlf { "\r\n" } else { "\n" },
            indent: indent.unwrap_or("  ").to_owned(),
            space: if is_minified { "" } else { " " },
            single_line: single_line || format == Format::Toml,
            spellings: HashMap::new(),
        }
    }

    /// The indent to spread a value over several lines from, where this file does that.
    pub fn block<'i>(&self, indent: &'i str) -> Option<&'i str> {
        if self.single_line { None } else { Some(indent) }
    }

    pub fn keys(&self, keys: &[String]) -> String {
        keys.iter().map(|key| self.key_like(key, "")).collect::<Vec<_>>().join(".")
    }

    /// A key, quoted as `model` is where TOML leaves the choice.
    pub fn key_like(&self, name: &str, model: &str) -> String {
        let bare = name.to_toml_key();
        match (self.format, model.chars().next()) {
            (Format::Json, _) => Value::from(name).to_string(),
            (Format::Toml, Some(quote @ ('"' | '\''))) if bare == name => {
                format!("{quote}{name}{quote}")
            }
            (Format::Toml, _) => bare,
        }
    }

    pub fn member(&self, keys: &[String], value: &str) -> String {
        match self.format {
            Format::Json => format!("{}:{}{value}", self.keys(keys), self.space),
            Format::Toml => format!("{} = {value}", self.keys(keys)),
        }
    }

    /// With an indent, a JSON object or a long array takes several lines.
    pub fn value(&self, value: &Value, indent: Option<&str>) -> String {
        let indent = if self.format == Format::Json { indent } else { None };
        let deeper = indent.map(|indent| format!("{indent}{}", self.indent));
        match value {
            Value::String(string) => self.string(string),
            Value::Array(items) => {
                let items: Vec<_> =
                    items.iter().map(|item| self.value(item, deeper.as_deref())).collect();
                let line = self.list(&items, None);
                let fits = line.len() <= LONGEST_INLINE_ARRAY && !line.contains('\n');
                format!("[{}]", if fits { line } else { self.list(&items, indent) })
            }
            Value::Object(members) if !members.is_empty() => {
                let member = |(key, value)| {
                    self.member(std::slice::from_ref(key), &self.value(value, deeper.as_deref()))
                };
                let padding = if indent.is_some() { "" } else { self.space };
                format!(
                    "{{{padding}{}{padding}}}",
                    self.list(&members.iter().map(member).collect::<Vec<_>>(), indent)
                )
            }
            other => other.to_string(),
        }
    }

    fn list(&self, items: &[String], indent: Option<&str>) -> String {
        let Some(indent) = indent else { return items.join(&format!(",{}", self.space)) };
        let new_line = format!("{}{indent}{}", self.line_end, self.indent);
        format!("{new_line}{}{}{indent}", items.join(&format!(",{new_line}")), self.line_end)
    }

    fn string(&self, string: &str) -> String {
        match (self.spellings.get(string), self.format) {
            (Some(spelling), _) => spelling.clone(),
            (None, Format::Json) => Value::from(string).to_string(),
            (None, Format::Toml) => {
                // A Windows path reads best, and survives hand edits best, as a literal string.
                let builder = TomlStringBuilder::new(string);
                builder
                    .as_basic_pretty()
                    .or(builder.as_literal())
                    .unwrap_or(builder.as_basic())
                    .to_toml_value()
            }
        }
    }
}
