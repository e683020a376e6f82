//! JSON that is not one whole object: two that were pasted together, or one without its brackets.

use mcplumb_clients::document::{Document, Format, Snippet};
use mcplumb_clients::respell::{Reading, Written};
use serde_json::Value;

use super::{Repaired, error_offset};
use crate::reading::only_one_if;

/// A second object that was pasted below the first goes into it as it is written, unless the two
/// disagree. The second begins at `offset`.
pub fn merged(text: &str, offset: usize) -> Option<Repaired> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut first = Document::new(text[..offset].trim_end().to_owned() + line_end, Format::Json);
    let second = pasted_object(&text[offset..]);
    let value = second.get(&[])?;
    if first.error().is_some() || !value.is_object() || second.first_json_comment().is_some() {
        return None;
    }
    let pasted = Written { document: &second, path: Vec::new(), value: &value };
    let mut reading = merge(&mut first, &pasted)?;
    if pasted.repeats_a_key() {
        reading = Reading::Guessed;
    }
    Some(Repaired { text: first.text().to_owned(), reading })
}

/// It may have come after a comma, or without its braces.
fn pasted_object(text: &str) -> Document {
    let text = text.trim_start_matches(',');
    if text.trim_start().starts_with('"') {
        Document::new(format!("{{{text}}}"), Format::Json)
    } else {
        Document::new(text.to_owned(), Format::Json)
    }
}

/// None if the two cannot become one.
fn merge(into: &mut Document, pasted: &Written) -> Option<Reading> {
    let path = &pasted.path;
    match (into.get(path), pasted.value) {
        (None, _) => {
            let snippet =
                Snippet { text: pasted.document.text_at(path)?.to_owned(), ..Snippet::default() };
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
pub fn closed(text: &str) -> Option<Repaired> {
    let body = text.trim_end();
    let mut guesses = Vec::new();
    for missing in ["}", "}}", "}}}", "]}}}"] {
        guesses.push(format!("{body}{missing}\n"));
    }
    guesses.push(format!("{{\n{body}\n}}\n"));
    guesses.push(format!("{}\n", body.strip_suffix('}').unwrap_or(body).trim_end()));
    let text = guesses.into_iter().find(|guess| error_offset(guess, Format::Json).is_none())?;
    Some(Repaired { text, reading: Reading::Guessed })
}
