//! Straightens what word processors, web pages and Chinese input methods put between the values.

use mcplumb_clients::document::Format;
use mcplumb_clients::respell::Reading;

use super::Repaired;
use crate::reading;

/// From a full-width form to its ASCII character.
const FULL_WIDTH_OFFSET: u32 = 0xFEE0;
/// Any other full-width form could open a string or a comment, or be part of a value.
const FULL_WIDTH_SYNTAX: &str = "，：＝［］｛｝";

/// A string in any kind of quotes.
struct Quoted<'a> {
    open: char,
    inside: &'a str,
    close: char,
}

/// What is inside a string or a comment is left alone.
pub fn straightened(line: &str, format: Format) -> Repaired {
    let mut plain = String::new();
    let mut reading = Reading::OnlyOne;
    let mut rest = line;
    while let Some(letter) = rest.chars().next() {
        let mut after = &rest[letter.len_utf8()..];
        match letter {
            '#' | '/' => break,
            '"' | '“' | '”' | '＂' | '\'' | '‘' => {
                let Some(string) = quoted(letter, after, format) else { break };
                let straight = with_straight_quotes(&string, format);
                plain.push_str(&straight.text);
                reading = reading.max(straight.reading);
                after = &after[string.inside.len() + string.close.len_utf8()..];
            }
            // These have no width.
            '\u{200B}' | '\u{FEFF}' | '\u{2060}' => {}
            '\u{A0}' | '\u{3000}' => plain.push(' '),
            '【' => plain.push('['),
            '】' => plain.push(']'),
            '！'..='～' => {
                plain.push(char::from((letter as u32 - FULL_WIDTH_OFFSET) as u8));
                if !FULL_WIDTH_SYNTAX.contains(letter) {
                    reading = Reading::Guessed;
                }
            }
            _ => plain.push(letter),
        }
        rest = after;
    }
    Repaired { text: plain + rest, reading }
}

/// `rest` is the line after `open`. None if the string does not end on it.
fn quoted(open: char, rest: &str, format: Format) -> Option<Quoted<'_>> {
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
            return Some(Quoted { open, inside: &rest[..index], close: letter });
        }
        is_escaped = has_escapes && letter == '\\' && !is_escaped;
    }
    None
}

fn with_straight_quotes(string: &Quoted, format: Format) -> Repaired {
    let Quoted { open, inside, close } = *string;
    let text = match (open, format) {
        ('\'' | '‘', Format::Toml) => format!("'{inside}'"),
        ('\'' | '‘', Format::Json) => {
            let unescaped = inside.replace("\\'", "'").replace("\\\"", "\"");
            format!("\"{}\"", unescaped.replace('"', "\\\""))
        }
        _ => format!("\"{inside}\""),
    };
    let was_straight = text.starts_with(open) && text.ends_with(close);
    let reading =
        if was_straight { Reading::OnlyOne } else { reading::of_requoting(open, inside, close) };
    Repaired { text, reading }
}
