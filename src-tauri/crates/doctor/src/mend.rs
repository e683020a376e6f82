//! Repairs of damaged JSON and TOML. Each step is a small edit at the error, kept only if parsing then gets further.

use std::ops::Range;

use mcplumb_clients::document::{Document, Format, child};
use serde_json::Value;

use crate::Reading;

const MAX_STEPS: usize = 300;
/// Each step parses the whole text.
const MAX_WORK_BYTES: usize = 256 << 20;

/// A text that parses, and whether a guess went into it.
pub fn syntax(text: &str, format: Format) -> Option<(String, Reading)> {
    let (mut text, mut reading) = (text.to_owned(), Reading::OnlyOne);
    for _ in 0..MAX_STEPS.min(MAX_WORK_BYTES / (8 * text.len() + 1)) {
        let Some(offset) = error_offset(&text, format) else { return Some((text, reading)) };
        let (next, step) = step(&text, text.floor_char_boundary(offset), format)?;
        text = next;
        if step == Reading::Guessed {
            reading = step;
        }
    }
    None
}

fn error_offset(text: &str, format: Format) -> Option<usize> {
    Document::new(text.to_owned(), format).error().map(|error| error.offset)
}

fn step(text: &str, offset: usize, format: Format) -> Option<(String, Reading)> {
    for (range, new) in candidates(text, offset, format) {
        let edited = format!("{}{new}{}", &text[..range.start], &text[range.end..]);
        // Measured from the end, which an edit does not move. TOML's errors do not come in the order of the text.
        let gets_further = match format {
            Format::Toml => edited != text,
            Format::Json => error_offset(&edited, format).is_none_or(|next| edited.len() - next < text.len() - offset),
        };
        if gets_further {
            return Some((edited, reading_of(&text[range], &new)));
        }
    }
    if format == Format::Toml {
        return None;
    }
    match merged(text, offset) {
        Some(merged) => Some((merged, Reading::OnlyOne)),
        None => Some((closed(text)?, Reading::Guessed)),
    }
}

/// In a Windows path no backslash is an escape. Anywhere else, `\n` or `\\` beside a `\d` may well be one.
fn reading_of(old: &str, new: &str) -> Reading {
    let backslashes = |text: &str| text.matches('\\').count();
    let has_escapes =
        ["\\\\", "\\\"", "\\/", "\\b", "\\f", "\\n", "\\r", "\\t", "\\u"].iter().any(|escape| old.contains(escape));
    let has_drive = old
        .as_bytes()
        .windows(4)
        .any(|bytes| !bytes[0].is_ascii_alphanumeric() && bytes[1].is_ascii_alphabetic() && &bytes[2..] == b":\\");
    if backslashes(old) != backslashes(new) && has_escapes && !has_drive { Reading::Guessed } else { Reading::OnlyOne }
}

/// The string with each backslash written twice. The two that open a network path are both meant.
fn doubled_backslashes(string: &str) -> String {
    let doubled = |text: &str| text.replace("\\\\", "\\").replace('\\', "\\\\");
    match string.strip_prefix("\"\\\\") {
        Some(rest) if !rest.starts_with('\\') => format!("\"\\\\\\\\{}", doubled(rest)),
        _ => doubled(string),
    }
}

fn candidates(text: &str, offset: usize, format: Format) -> Vec<(Range<usize>, String)> {
    // A missing comma is reported at the end of the value before it.
    let next = text.len() - text[offset..].trim_start().len();
    let start = text[..next].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[next..].find('\n').map_or(text.len(), |newline| next + newline + 1);
    let mut edits = Vec::new();
    if text[start..end].trim().starts_with("```") {
        edits.push((start..end, String::new()));
    }
    let plain = plain_punctuation(&text[start..end], format);
    edits.extend((plain != text[start..end]).then_some((start..end, plain)));
    // In `"D:\new\work"` the `\n` is as wrong as the `\w`, so the whole string is mended.
    let string = strings(&text[start..end])
        .into_iter()
        .map(|span| start + span.start..start + span.end)
        .find(|span| span.contains(&offset));
    edits.extend(
        string
            .filter(|span| text[span.clone()].contains('\\'))
            .map(|span| (span.clone(), doubled_backslashes(&text[span]))),
    );
    if format == Format::Json {
        let rest = text[offset..].trim_start();
        if text[offset..].starts_with(',') {
            edits.push((offset..offset + 1, String::new()));
        } else if rest.starts_with(['"', '{', '['])
            && Document::new(text[..offset].to_owned(), format).error().is_some()
        {
            let after_value = text[..offset].trim_end().len();
            edits.push((after_value..after_value, ",".into()));
        }
    }
    edits
}

/// The double-quoted strings of a line. A backslash before the closing quote is taken for the end of a path.
fn strings(line: &str) -> Vec<Range<usize>> {
    let is_escaped = |index: &usize| {
        line[..*index].ends_with('\\')
            && !line[index + 1..].trim_start().starts_with([',', ']', '}'])
            && !line[index + 1..].trim().is_empty()
    };
    let quotes: Vec<_> = line.match_indices('"').map(|(index, _)| index).filter(|index| !is_escaped(index)).collect();
    quotes.chunks_exact(2).map(|pair| pair[0]..pair[1] + 1).collect()
}

/// Straightens what word processors, web pages and Chinese input methods put between the values.
/// Inside a string it is left alone.
fn plain_punctuation(line: &str, format: Format) -> String {
    let mut plain = String::new();
    let mut closers: Option<&[char]> = None;
    let mut escaped = false;
    for (index, letter) in line.char_indices() {
        match (closers, letter) {
            (Some(ends), _) if ends.contains(&letter) && !escaped => {
                plain.push(if ends == ['\''] && format == Format::Toml { '\'' } else { '"' });
                closers = None;
            }
            (Some(_), _) => plain.push(letter),
            (None, '#' | '/') => return plain + &line[index..],
            (None, '"' | '“' | '”' | '＂' | '\'' | '‘') => {
                closers = Some(match letter {
                    '"' if line[index + 1..].contains('"') => &['"'],
                    '\'' => &['\''],
                    '‘' => &['’'],
                    _ => &['”', '“', '＂', '"'],
                });
                plain.push(if letter == '\'' && format == Format::Toml { '\'' } else { '"' });
            }
            (None, '\u{200B}' | '\u{FEFF}' | '\u{2060}') => {}
            (None, '\u{A0}' | '\u{3000}') => plain.push(' '),
            (None, '！'..='～') => plain.extend(char::from_u32(letter as u32 - 0xFEE0)),
            (None, '【' | '】') => plain.push(if letter == '【' { '[' } else { ']' }),
            (None, _) => plain.push(letter),
        }
        escaped = letter == '\\' && !escaped;
    }
    plain
}

/// A second object that was pasted below the first goes into it, unless the two disagree.
fn merged(text: &str, offset: usize) -> Option<String> {
    fn merge(into: &mut Document, path: &[String], value: &Value) -> Option<()> {
        match (into.get(path), value) {
            (None, _) => into.set(path, value).ok(),
            (Some(Value::Object(_)), Value::Object(members)) => {
                members.iter().try_for_each(|(key, value)| merge(into, &child(path, key), value))
            }
            (Some(existing), _) => (existing == *value).then_some(()),
        }
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut first = Document::new(text[..offset].trim_end().to_owned() + line_end, Format::Json);
    let second = text[offset..].trim_start_matches(',');
    let second = Document::new(
        if second.trim_start().starts_with('"') { format!("{{{second}}}") } else { second.to_owned() },
        Format::Json,
    );
    first.get(&[]).filter(|_| second.json_extensions().0.is_none())?;
    merge(&mut first, &[], &second.get(&[]).filter(Value::is_object)?).map(|()| first.text().to_owned())
}

/// A file that lacks its last brackets or its outermost ones, or has one too many.
fn closed(text: &str) -> Option<String> {
    let body = text.trim_end();
    let guesses = ["}", "}}", "}}}", "]}}}"].map(|end| format!("{body}{end}\n")).into_iter();
    let others = [format!("{{\n{body}\n}}\n"), format!("{}\n", body.strip_suffix('}').unwrap_or(body).trim_end())];
    guesses.chain(others).find(|guess| Document::new(guess.clone(), Format::Json).error().is_none())
}

/// The text without the comments, or without the trailing commas, that a strict reader refuses.
pub fn strict(text: &str, comments: bool) -> String {
    let mut text = text.to_owned();
    for _ in 0..MAX_WORK_BYTES / (text.len() + 1) {
        let (comment, comma) = Document::new(text.clone(), Format::Json).json_extensions();
        let Some(start) = (if comments { comment } else { comma }) else { break };
        let rest = &text[start..];
        let length = match &rest[..rest.floor_char_boundary(2)] {
            "/*" => rest.find("*/").map_or(rest.len(), |end| end + 2),
            "//" => rest.find(['\r', '\n']).unwrap_or(rest.len()),
            _ => 1,
        };
        let from = if comments { text[..start].trim_end_matches([' ', '\t']).len() } else { start };
        text.replace_range(from..start + length, "");
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn damage_from_editors_shells_and_web_pages_is_mended_to_what_was_meant() {
        let meant = json!({ "a": { "b": ["D:\\new\\work", "“你”，好"], "c": 1 } });
        for (damaged, certain) in [
            (r#"{"a": {"b": ["D:\new\work", "“你”，好"], "c": 1}}"#, true),
            ("{“a”： {\"b\": [\"D:\\\\new\\\\work\"， \"“你”，好\"],\n\u{3000}'c':\u{200B} 1｝}", true),
            ("```json\n{\"a\": {\"b\": [\"D:\\\\new\\\\work\" \"“你”，好\"]\n\"c\": 1}}\n```\n", true),
            (r#"{"a": {"b": ["D:\\new\\work",, "“你”，好"], "c": 1}}"#, true),
            ("{\"a\": {\"c\": 1}}\n{\"a\": {\"b\": [\"D:\\\\new\\\\work\", \"“你”，好\"]}}", true),
            (r#"{"a": {"b": ["D:\\new\\work", "“你”，好"], "c": 1}"#, false),
            (r#""a": {"b": ["D:\\new\\work", "“你”，好"], "c": 1}"#, false),
        ] {
            let (mended, reading) = syntax(damaged, Format::Json).unwrap_or_else(|| panic!("{damaged}"));
            assert_eq!(
                (Document::new(mended, Format::Json).get(&[]), reading == Reading::OnlyOne),
                (Some(meant.clone()), certain),
                "{damaged}"
            );
        }
        let (mended, _) = syntax("[a]\nb = [\"D:\\new\\work\"， \"“你”，好\"] # “x”\nc ＝ 1\n", Format::Toml).unwrap();
        assert!(mended.contains("# “x”"));
        assert_eq!(Document::new(mended, Format::Toml).get(&[]), Some(meant));
    }

    #[test]
    fn backslashes_outside_a_drive_path_are_a_guess_if_some_could_be_escapes() {
        for (damaged, meant, reading) in [
            (r#"["\d+"]"#, r"\d+", Reading::OnlyOne),
            (r#"["\d+\n"]"#, r"\d+\n", Reading::Guessed),
            (r#"["\\host\share"]"#, r"\\host\share", Reading::Guessed),
        ] {
            let (mended, found) = syntax(damaged, Format::Json).unwrap();
            assert_eq!((Document::new(mended, Format::Json).get(&[]), found), (Some(json!([meant])), reading));
        }
    }

    #[test]
    fn what_cannot_be_told_is_left_alone() {
        for damaged in [r#"{"a": 1} {"a": 2}"#, r#"{"a": }"#, "not json at all"] {
            assert_eq!(syntax(damaged, Format::Json), None, "{damaged}");
        }
    }

    #[test]
    fn comments_and_trailing_commas_go_separately() {
        let text = "{\"a\": [\"//,]\",], /* b */\n\"c\": 1, // d\n}";
        assert_eq!(strict(text, false), "{\"a\": [\"//,]\"], /* b */\n\"c\": 1 // d\n}");
        assert_eq!(strict(text, true), "{\"a\": [\"//,]\",],\n\"c\": 1,\n}");
    }
}
