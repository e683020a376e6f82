//! The small edits that might end a syntax error, the likeliest first.

use std::ops::Range;

use jsonc_parser::{Scanner, ScannerOptions};
use mcplumb_clients::document::Format;
use mcplumb_clients::respell::Reading;
use toml_parser::lexer::TokenKind;

use super::{error_offset, punctuation};
use crate::reading::{self, only_one_if};

pub struct Edit {
    range: Range<usize>,
    new: String,
    pub reading: Reading,
}

impl Edit {
    pub fn applied_to(&self, text: &str) -> String {
        format!("{}{}{}", &text[..self.range.start], self.new, &text[self.range.end..])
    }
}

/// `offset` is where the text stops parsing.
pub fn candidates(text: &str, offset: usize, format: Format) -> Vec<Edit> {
    let line = line_of_error(text, offset);
    match format {
        Format::Toml => {
            let Some(range) = long_toml_string(text, &line) else {
                return line_edits(text, line, offset, format);
            };
            let new = doubled_backslashes(&text[range.clone()]);
            vec![Edit { range, new, reading: Reading::Guessed }]
        }
        Format::Json => {
            let mut edits = Vec::new();
            if !ends_inside_a_token(&text[..line.start]) {
                edits = line_edits(text, line, offset, format);
            }
            if let Some(edit) = comma_edit(text, offset) {
                edits.push(edit);
            }
            edits
        }
    }
}

/// With its line feed.
fn line_of_error(text: &str, offset: usize) -> Range<usize> {
    // A missing comma is reported at the end of the value before it.
    let next = text.len() - text[offset..].trim_start().len();
    let start = text[..next].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[next..].find('\n').map_or(text.len(), |newline| next + newline + 1);
    start..end
}

/// A string in triple quotes that touches the line. By the line alone, its words would look like
/// syntax.
fn long_toml_string(text: &str, line: &Range<usize>) -> Option<Range<usize>> {
    for token in toml_parser::Source::new(text).lex() {
        let span = token.span().start()..token.span().end();
        if span.start < line.end && line.start < span.end {
            match token.kind() {
                TokenKind::MlBasicString => return Some(span),
                // It has no escapes, so nothing in it can be wrong.
                TokenKind::MlLiteralString => return Some(span.start..span.start),
                _ => {}
            }
        }
    }
    None
}

/// For JSON that is sound as far as it goes: whether it stops within a string or a comment.
fn ends_inside_a_token(text: &str) -> bool {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    loop {
        match scanner.scan() {
            Ok(Some(_)) => {}
            Ok(None) => return false,
            Err(_) => return true,
        }
    }
}

fn line_edits(text: &str, range: Range<usize>, offset: usize, format: Format) -> Vec<Edit> {
    let line = &text[range.clone()];
    let mut edits = Vec::new();
    if line.trim().starts_with("```") {
        let reading = only_one_if(reading::is_bare_fence(line));
        edits.push(Edit { range: range.clone(), new: String::new(), reading });
    }
    let plain = punctuation::straightened(line, format);
    if plain.text != line {
        edits.push(Edit { range: range.clone(), new: plain.text, reading: plain.reading });
    }
    // In `"D:\new\work"` the `\n` is as wrong as the `\w`, so the whole string is mended.
    for span in strings(line) {
        let range = range.start + span.start..range.start + span.end;
        let string = &line[span];
        if range.contains(&offset) && string.contains('\\') {
            edits.push(Edit {
                range,
                new: doubled_backslashes(string),
                reading: reading::of_backslashes(string),
            });
        }
    }
    edits
}

/// Drops a doubled comma, or adds a missing one.
fn comma_edit(text: &str, offset: usize) -> Option<Edit> {
    let (before, rest) = text.split_at(offset);
    if rest.starts_with(',') {
        return Some(Edit {
            range: offset..offset + 1,
            new: String::new(),
            reading: Reading::OnlyOne,
        });
    }
    if !rest.trim_start().starts_with(['"', '{', '['])
        || error_offset(before, Format::Json).is_none()
    {
        return None;
    }
    let end = before.trim_end().len();
    // What touches a closing quote, as in `"a=""b"""`, may be meant as part of that string.
    let is_apart =
        text[..end].ends_with(['}', ']']) || text[end..].starts_with(char::is_whitespace);
    Some(Edit { range: end..end, new: ",".into(), reading: only_one_if(is_apart) })
}

/// The double-quoted strings of a line.
fn strings(line: &str) -> Vec<Range<usize>> {
    let mut strings = Vec::new();
    let mut opened_at = None;
    for (index, _) in line.match_indices('"') {
        if is_escaped_quote(line, index) {
            continue;
        }
        match opened_at.take() {
            Some(start) => strings.push(start..index + 1),
            None => opened_at = Some(index),
        }
    }
    strings
}

/// A backslash before a closing quote is taken for the end of a path.
fn is_escaped_quote(line: &str, index: usize) -> bool {
    let after = line[index + 1..].trim();
    let ends_a_value = after.is_empty() || after.starts_with([',', ']', '}']);
    line[..index].ends_with('\\') && !ends_a_value
}

/// The string with each backslash written twice. The two that open a network path are both meant.
fn doubled_backslashes(string: &str) -> String {
    let doubled = |text: &str| text.replace("\\\\", "\\").replace('\\', "\\\\");
    match string.strip_prefix("\"\\\\") {
        Some(rest) if !rest.starts_with('\\') => format!("\"\\\\\\\\{}", doubled(rest)),
        _ => doubled(string),
    }
}
