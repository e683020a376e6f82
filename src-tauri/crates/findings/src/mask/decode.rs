//! Undoes backslash escapes, percent-encoding and colours, and keeps the way back to the text as it
//! was written.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::pattern;

/// What sets a terminal's colour or moves its cursor.
static TERMINAL_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\x1b(?:\[[0-9;:?]*[A-Za-z]|\(B)"));

pub struct Decoded {
    pub text: String,
    replacements: Vec<DecodedEscape>,
}

/// What an escape became.
struct DecodedEscape {
    /// In the decoded text. It is empty for a colour.
    range: Range<usize>,
    source_end: usize,
}

/// A character, and how many bytes it was written with.
type Escape = (char, usize);

impl Decoded {
    /// `source` is what stands between the quotes of a JSON string.
    pub fn of_json_string(source: &str) -> Self {
        Self::new(source, &['\\'])
    }

    /// None if nothing in the text is escaped.
    pub fn of_any_escapes(source: &str) -> Option<Self> {
        if !source.contains('\\') && !source.contains('%') {
            return None;
        }
        let decoded = Self::new(source, &['\\', '%']);
        if decoded.replacements.is_empty() { None } else { Some(decoded) }
    }

    /// None if the text has no colours.
    pub fn without_colours(source: &str) -> Option<Self> {
        let mut decoded = Self { text: String::new(), replacements: Vec::new() };
        let mut copied = 0;
        for code in TERMINAL_CODE.find_iter(source) {
            decoded.text.push_str(&source[copied..code.start()]);
            copied = code.end();
            let at = decoded.text.len();
            decoded.replacements.push(DecodedEscape { range: at..at, source_end: copied });
        }
        if copied == 0 {
            return None;
        }
        decoded.text.push_str(&source[copied..]);
        Some(decoded)
    }

    /// It never starts or ends inside an escape, and leaves out the colours at its ends.
    pub fn source_range(&self, range: Range<usize>) -> Range<usize> {
        let before_start =
            self.replacements.partition_point(|replacement| replacement.range.end <= range.start);
        let before_end =
            self.replacements.partition_point(|replacement| replacement.range.start < range.end);
        let start = self.source_offset(range.start, before_start);
        start..self.source_offset(range.end, before_end).max(start)
    }

    fn source_offset(&self, offset: usize, replacements_before: usize) -> usize {
        match self.replacements[..replacements_before].last() {
            Some(last) => last.source_end + (offset - last.range.end),
            None => offset,
        }
    }

    fn new(source: &str, marks: &[char]) -> Self {
        let mut decoded =
            Self { text: String::with_capacity(source.len()), replacements: Vec::new() };
        let mut copied = 0;
        for (at, mark) in source.match_indices(marks) {
            if at < copied {
                continue;
            }
            let escape = if mark == "%" {
                percent_escape(&source[at..])
            } else {
                backslash_escape(&source[at..])
            };
            if let Some((letter, length)) = escape {
                decoded.text.push_str(&source[copied..at]);
                let start = decoded.text.len();
                decoded.text.push(letter);
                copied = at + length;
                decoded
                    .replacements
                    .push(DecodedEscape { range: start..decoded.text.len(), source_end: copied });
            }
        }
        decoded.text.push_str(&source[copied..]);
        decoded
    }
}

fn backslash_escape(text: &str) -> Option<Escape> {
    let letter = match text.as_bytes().get(1)? {
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'u' => return unicode_escape(text),
        plain @ (b'"' | b'\'' | b'\\' | b'/') => char::from(*plain),
        _ => return None,
    };
    Some((letter, 2))
}

fn unicode_escape(text: &str) -> Option<Escape> {
    let unit_at =
        |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let units = [unit_at(0)?, unit_at(6).unwrap_or(0)];
    match char::decode_utf16(units).next()? {
        Ok(letter) => Some((letter, 6 * letter.len_utf16())),
        Err(_) => Some((char::REPLACEMENT_CHARACTER, 6)),
    }
}

fn percent_escape(text: &str) -> Option<Escape> {
    let mut bytes = Vec::new();
    for at in [0, 3, 6, 9] {
        bytes.push(u8::from_str_radix(text.get(at..at + 3)?.strip_prefix('%')?, 16).ok()?);
        if let Ok(letter) = str::from_utf8(&bytes) {
            return Some((letter.chars().next()?, at + 3));
        }
    }
    None
}
