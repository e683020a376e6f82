//! Undoes backslash escapes and percent-encoding, and keeps the way back to the text as it was written.

use std::ops::Range;

pub struct Decoded {
    pub text: String,
    /// Where each escape ends, in `text` and in the source.
    ends: Vec<(usize, usize)>,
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
        if decoded.ends.is_empty() { None } else { Some(decoded) }
    }

    /// It never starts or ends inside an escape.
    pub fn source_range(&self, range: Range<usize>) -> Range<usize> {
        self.source_offset(range.start)..self.source_offset(range.end)
    }

    fn source_offset(&self, offset: usize) -> usize {
        let escapes_before = self.ends.partition_point(|(end, _)| *end <= offset);
        match self.ends[..escapes_before].last() {
            Some((end, source_end)) => source_end + (offset - end),
            None => offset,
        }
    }

    fn new(source: &str, marks: &[char]) -> Self {
        let mut decoded = Self { text: String::with_capacity(source.len()), ends: Vec::new() };
        let mut copied = 0;
        for (at, mark) in source.match_indices(marks) {
            if at < copied {
                continue;
            }
            let escape = if mark == "%" { percent_escape(&source[at..]) } else { backslash_escape(&source[at..]) };
            if let Some((letter, length)) = escape {
                decoded.text.push_str(&source[copied..at]);
                decoded.text.push(letter);
                copied = at + length;
                decoded.ends.push((decoded.text.len(), copied));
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
    let unit_at = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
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
