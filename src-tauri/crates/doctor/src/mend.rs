//! Repairs of damaged JSON and TOML. Each step is a small edit at the error, kept only if parsing then gets further.

use std::ops::Range;

use jsonc_parser::{Scanner, ScannerOptions};
use mcplumb_clients::document::{Document, Format, Snippet};
use mcplumb_clients::respell::Written;
use serde_json::Value;

use crate::Reading;
use crate::reading::{self, only_one_if};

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
        reading = reading.max(step);
    }
    None
}

fn error_offset(text: &str, format: Format) -> Option<usize> {
    Document::new(text.to_owned(), format).error().map(|error| error.offset)
}

fn step(text: &str, offset: usize, format: Format) -> Option<(String, Reading)> {
    for Edit { range, new, reading } in candidates(text, offset, format) {
        let edited = format!("{}{new}{}", &text[..range.start], &text[range.end..]);
        // Measured from the end, which an edit does not move. TOML's errors do not come in the order of the text.
        let gets_further = match format {
            Format::Toml => edited != text,
            Format::Json => error_offset(&edited, format)
                .is_none_or(|next| edited.len() - next < text.len() - offset),
        };
        if gets_further {
            return Some((edited, reading));
        }
    }
    if format == Format::Toml {
        return None;
    }
    match merged(text, offset) {
        Some(merged) => Some(merged),
        None => Some((closed(text)?, Reading::Guessed)),
    }
}

struct Edit {
    range: Range<usize>,
    new: String,
    reading: Reading,
}

/// The string with each backslash written twice. The two that open a network path are both meant.
fn doubled_backslashes(string: &str) -> String {
    let doubled = |text: &str| text.replace("\\\\", "\\").replace('\\', "\\\\");
    match string.strip_prefix("\"\\\\") {
        Some(rest) if !rest.starts_with('\\') => format!("\"\\\\\\\\{}", doubled(rest)),
        _ => doubled(string),
    }
}

fn candidates(text: &str, offset: usize, format: Format) -> Vec<Edit> {
    // A missing comma is reported at the end of the value before it.
    let next = text.len() - text[offset..].trim_start().len();
    let start = text[..next].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[next..].find('\n').map_or(text.len(), |newline| next + newline + 1);
    let mut edits = match format {
        Format::Toml => match long_toml_string(text, start..end) {
            Some(range) => {
                vec![Edit {
                    new: doubled_backslashes(&text[range.clone()]),
                    range,
                    reading: Reading::Guessed,
                }]
            }
            None => line_edits(text, start..end, offset, format),
        },
        Format::Json if ends_inside_a_token(&text[..start]) => Vec::new(),
        Format::Json => line_edits(text, start..end, offset, format),
    };
    if format == Format::Json {
        edits.extend(comma_edit(text, offset));
    }
    edits
}

/// A string in triple quotes that touches the line. By the line alone, its words would look like syntax.
fn long_toml_string(text: &str, line: Range<usize>) -> Option<Range<usize>> {
    use toml_parser::lexer::TokenKind::{MlBasicString, MlLiteralString};
    for token in toml_parser::Source::new(text).lex() {
        let span = token.span().start()..token.span().end();
        if span.start < line.end && line.start < span.end {
            match token.kind() {
                MlBasicString => return Some(span),
                // It has no escapes, so nothing in it can be wrong.
                MlLiteralString => return Some(span.start..span.start),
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
    let (plain, reading) = plain_punctuation(line, format);
    if plain != line {
        edits.push(Edit { range: range.clone(), new: plain, reading });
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

/// The double-quoted strings of a line. A backslash before the closing quote is taken for the end of a path.
fn strings(line: &str) -> Vec<Range<usize>> {
    let is_escaped = |index: &usize| {
        line[..*index].ends_with('\\')
            && !line[index + 1..].trim_start().starts_with([',', ']', '}'])
            && !line[index + 1..].trim().is_empty()
    };
    let quotes: Vec<_> = line
        .match_indices('"')
        .map(|(index, _)| index)
        .filter(|index| !is_escaped(index))
        .collect();
    quotes.chunks_exact(2).map(|pair| pair[0]..pair[1] + 1).collect()
}

/// Straightens what word processors, web pages and Chinese input methods put between the values.
/// Inside a string it is left alone.
fn plain_punctuation(line: &str, format: Format) -> (String, Reading) {
    let (mut plain, mut reading) = (String::new(), Reading::OnlyOne);
    let mut rest = line;
    while let Some(letter) = rest.chars().next() {
        if matches!(letter, '#' | '/') {
            break;
        }
        let after = &rest[letter.len_utf8()..];
        match letter {
            '"' | '“' | '”' | '＂' | '\'' | '‘' => {
                let Some((inside, close)) = quoted(letter, after, format) else { break };
                let (string, step) = straight_string(letter, inside, close, format);
                plain.push_str(&string);
                reading = reading.max(step);
                rest = &after[inside.len() + close.len_utf8()..];
                continue;
            }
            '\u{200B}' | '\u{FEFF}' | '\u{2060}' => {}
            '\u{A0}' | '\u{3000}' => plain.push(' '),
            '【' => plain.push('['),
            '】' => plain.push(']'),
            '！'..='～' => {
                plain.extend(char::from_u32(letter as u32 - 0xFEE0));
                // Any other could open a string or a comment, or be part of a value.
                reading = reading.max(only_one_if("，：＝［］｛｝".contains(letter)));
            }
            _ => plain.push(letter),
        }
        rest = after;
    }
    (plain + rest, reading)
}

/// What stands between `open` and its closing quote, and that quote. `rest` is the line after `open`.
fn quoted(open: char, rest: &str, format: Format) -> Option<(&str, char)> {
    let closers: &[char] = match open {
        '"' if rest.contains('"') => &['"'],
        '\'' => &['\''],
        '‘' => &['’'],
        _ => &['”', '“', '＂', '"'],
    };
    let has_escapes = format == Format::Json || !matches!(open, '\'' | '‘');
    let mut is_escaped = false;
    for (index, letter) in rest.char_indices() {
        if closers.contains(&letter) && !is_escaped {
            return Some((&rest[..index], letter));
        }
        is_escaped = has_escapes && letter == '\\' && !is_escaped;
    }
    None
}

fn straight_string(open: char, inside: &str, close: char, format: Format) -> (String, Reading) {
    let string = match (open, format) {
        ('\'' | '‘', Format::Toml) => format!("'{inside}'"),
        ('\'' | '‘', Format::Json) => {
            format!("\"{}\"", inside.replace("\\'", "'").replace("\\\"", "\"").replace('"', "\\\""))
        }
        _ => format!("\"{inside}\""),
    };
    let was_straight = string.starts_with(open) && string.ends_with(close);
    (
        string,
        if was_straight { Reading::OnlyOne } else { reading::of_requoting(open, inside, close) },
    )
}

/// A second object that was pasted below the first goes into it as it is written, unless the two disagree.
fn merged(text: &str, offset: usize) -> Option<(String, Reading)> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut first = Document::new(text[..offset].trim_end().to_owned() + line_end, Format::Json);
    let second = text[offset..].trim_start_matches(',');
    let second = Document::new(
        if second.trim_start().starts_with('"') {
            format!("{{{second}}}")
        } else {
            second.to_owned()
        },
        Format::Json,
    );
    let value = second.get(&[])?;
    if first.error().is_some() || !value.is_object() || second.json_extensions().0.is_some() {
        return None;
    }
    let pasted = Written { document: &second, path: Vec::new(), value: &value };
    let reading = merge(&mut first, &pasted)?.max(only_one_if(!pasted.repeats_a_key()));
    Some((first.text().to_owned(), reading))
}

fn merge(into: &mut Document, pasted: &Written) -> Option<Reading> {
    let path = &pasted.path;
    match (into.get(path), pasted.value) {
        (None, _) => {
            let snippet = Snippet { text: pasted.document.text_at(path)?.to_owned(), before: None };
            into.paste(path, &snippet).ok()?;
            Some(Reading::OnlyOne)
        }
        (Some(existing), value) if existing == *value => Some(Reading::OnlyOne),
        (Some(Value::Object(_)), Value::Object(_)) => {
            // Below the table of servers, the second may be meant to replace the first.
            let mut reading = only_one_if(path.len() < 2);
            for (_, member) in pasted.parts() {
                reading = reading.max(merge(into, &member)?);
            }
            Some(reading)
        }
        _ => None,
    }
}

/// A file that lacks its last brackets or its outermost ones, or has one too many.
fn closed(text: &str) -> Option<String> {
    let body = text.trim_end();
    let guesses = ["}", "}}", "}}}", "]}}}"].map(|end| format!("{body}{end}\n")).into_iter();
    let others = [
        format!("{{\n{body}\n}}\n"),
        format!("{}\n", body.strip_suffix('}').unwrap_or(body).trim_end()),
    ];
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
            (
                "{“a”： {\"b\": [\"D:\\\\new\\\\work\"， \"“你”，好\"],\n\u{3000}'c':\u{200B} 1｝}",
                true,
            ),
            (
                "```json\n{\"a\": {\"b\": [\"D:\\\\new\\\\work\" \"“你”，好\"]\n\"c\": 1}}\n```\n",
                true,
            ),
            (r#"{"a": {"b": ["D:\\new\\work",, "“你”，好"], "c": 1}}"#, true),
            ("{\"a\": {\"c\": 1}}\n{\"a\": {\"b\": [\"D:\\\\new\\\\work\", \"“你”，好\"]}}", true),
            (r#"{"a": {"b": ["D:\\new\\work", "“你”，好"], "c": 1}"#, false),
            (r#""a": {"b": ["D:\\new\\work", "“你”，好"], "c": 1}"#, false),
        ] {
            let (mended, reading) =
                syntax(damaged, Format::Json).unwrap_or_else(|| panic!("{damaged}"));
            assert_eq!(
                (Document::new(mended, Format::Json).get(&[]), reading == Reading::OnlyOne),
                (Some(meant.clone()), certain),
                "{damaged}"
            );
        }
        let (mended, _) =
            syntax("[a]\nb = [\"D:\\new\\work\"， \"“你”，好\"] # “x”\nc ＝ 1\n", Format::Toml)
                .unwrap();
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
            assert_eq!(
                (Document::new(mended, Format::Json).get(&[]), found),
                (Some(json!([meant])), reading)
            );
        }
    }

    #[test]
    fn text_with_more_than_one_reading_is_never_mended_with_certainty() {
        let json = [
            r#"["Line one\nLine two: files in C:\work"]"#,
            r#"["D:\work\u6587\u6863"]"#,
            r#"["C:\db\x.db;Password=a\\b"]"#,
            r#"["C:\work\/sub"]"#,
            r#"["it\'s"]"#,
            r#"["--name=""My App"""]"#,
            r#"['a","b']"#,
            r"['a\'b']",
            r"[“C:\new”]",
            "[“他说“，”好”]",
            "[\"one\n二，C:\\work\"]",
            r#"{"m": {"s": 1}} {"m": {"t": {"K": "s", "K": "a"}}}"#,
            r#"{"m": {"s": {"command": "a"}}} {"m": {"s": {"url": "b"}}}"#,
            "```json my key\n{}\n```\n",
        ];
        let toml = [
            r"a = [‘C:\new\table’]",
            r#"a = "one\ntwo C:\work""#,
            "a = \"\"\"\n好，C:\\work！\n\"\"\"",
        ];
        for (format, texts) in [(Format::Json, &json[..]), (Format::Toml, &toml)] {
            for damaged in texts {
                assert!(
                    !matches!(syntax(damaged, format), Some((_, Reading::OnlyOne))),
                    "{damaged}"
                );
            }
        }
    }

    #[test]
    fn even_a_guess_leaves_what_is_inside_a_string() {
        for (format, damaged, meant) in [
            (Format::Json, r#"{"a": 'x","y'}"#, r#"x","y"#),
            (Format::Json, r#"{"a": 'x\'y'}"#, "x'y"),
            (Format::Toml, r"a = ‘C:\new\table’", r"C:\new\table"),
            (Format::Toml, "a = \"\"\"\n好，C:\\work！\"\"\"", r"好，C:\work！"),
        ] {
            let (mended, _) = syntax(damaged, format).unwrap();
            assert_eq!(Document::new(mended, format).get(&[]), Some(json!({ "a": meant })));
        }
    }

    #[test]
    fn a_pasted_object_keeps_its_digits() {
        let (mended, reading) =
            syntax(r#"{"m": {"s": 1}} {"m": {"t": [1.10, 1e3]}}"#, Format::Json).unwrap();
        assert_eq!(
            (mended.trim(), reading),
            (r#"{"m": {"s": 1, "t": [1.10, 1e3]}}"#, Reading::OnlyOne)
        );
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
