//! Whether all that the user wrote is still there after a fix. It may stand under another key or
//! in another shape.

use std::collections::{HashMap, HashSet};

use mcplumb_clients::{Entry, Server, Stray, users_values};
use serde_json::{Value, json};

use crate::decision::Changed;
use crate::diagnosis::Remedy;
use crate::reading::is_bare_fence;

/// For a text that need not parse, and with its comments. Each word must be there as often as
/// before.
pub fn text_survives(old: &str, new: &str) -> bool {
    let mut kept: HashMap<&str, usize> = HashMap::new();
    for word in words(new) {
        *kept.entry(word).or_default() += 1;
    }
    for word in words_to_keep(old) {
        match kept.get_mut(word) {
            Some(count) if *count > 0 => *count -= 1,
            _ => return false,
        }
    }
    // A comment need not have a word in it.
    new.matches('/').count() >= old.matches('/').count()
}

/// All words but Markdown's fences and repeated keys. Two objects that become one share their keys.
fn words_to_keep(text: &str) -> Vec<&str> {
    const END_OF_KEY: &str = "\":";
    let mut to_keep = Vec::new();
    let mut keys = HashSet::new();
    for line in text.lines().filter(|line| !is_bare_fence(line)) {
        for stretch in line.split_inclusive(END_OF_KEY) {
            let mut words: Vec<&str> = words(stretch).collect();
            if stretch.ends_with(END_OF_KEY)
                && let Some(key) = words.pop()
                && keys.insert(key)
            {
                words.push(key);
            }
            to_keep.extend(words);
        }
    }
    to_keep
}

/// Only the very values that a remedy names as wrong may go.
pub fn entry_survives(old: &Entry, exact_value: &Value, remedy: &Remedy, new: &Changed) -> bool {
    let lost = without(entry_pieces(old, exact_value), &entry_pieces(new.entry, &new.exact_value));
    let replaced = match remedy {
        Remedy::Server(server) | Remedy::Guess(server) => {
            without(server_pieces(&old.server), &server_pieces(server))
        }
        _ => Vec::new(),
    };
    without(lost, &replaced).is_empty()
}

pub fn stray_survives(stray: &Stray, exact_value: &Value) -> bool {
    !stray.repeats_a_key
        && without(value_pieces(&stray.exact_value), &value_pieces(exact_value)).is_empty()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn entry_pieces(entry: &Entry, exact_value: &Value) -> Vec<String> {
    value_pieces(&entry.without_tap(exact_value))
}

fn server_pieces(server: &Server) -> Vec<String> {
    value_pieces(&json!(server))
}

fn value_pieces(entry: &Value) -> Vec<String> {
    let mut pieces = Vec::new();
    for value in users_values(entry) {
        add_value(value, &mut pieces);
    }
    pieces
}

fn add_value(value: &Value, pieces: &mut Vec<String>) {
    match value {
        Value::Null => {}
        Value::Array(items) => {
            for item in items {
                add_value(item, pieces);
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                add_text(name, pieces);
                add_value(member, pieces);
            }
        }
        Value::String(string) => add_text(string, pieces),
        Value::Bool(_) | Value::Number(_) => add_text(&value.to_string(), pieces),
    }
}

/// Cuts it at the marks that a change of shape adds or takes away. `2.0` is `2`.
fn add_text(text: &str, pieces: &mut Vec<String>) {
    let is_mark = |letter: char| letter.is_whitespace() || "=:,\"'[]{}".contains(letter);
    for piece in text.split(is_mark).filter(|piece| !piece.is_empty()) {
        pieces.push(piece.strip_suffix(".0").unwrap_or(piece).to_owned());
    }
}

/// Each of `taken` cancels one of `pieces`.
fn without(mut pieces: Vec<String>, taken: &[String]) -> Vec<String> {
    for piece in taken {
        if let Some(index) = pieces.iter().position(|known| known == piece) {
            pieces.swap_remove(index);
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_survives_a_new_shape_but_not_being_dropped() {
        let lost = |old, new| without(value_pieces(&old), &value_pieces(&new));
        assert!(
            lost(
                json!({ "env": ["A=b c"], "timeout": "6" }),
                json!({ "env": { "A": "b c" }, "timeout": 6.0 })
            )
            .is_empty()
        );
        assert_eq!(lost(json!({ "env": ["A=b"] }), json!({ "env": { "A": "" } })), ["b"]);
        assert_eq!(lost(json!({ "args": ["x", "x"] }), json!({ "args": ["x"] })), ["x"]);
    }

    #[test]
    fn a_text_must_keep_its_words_and_its_comments() {
        assert!(text_survives("```json\n{“a”: 1,}\n```", "{\"a\": 1}"));
        assert!(!text_survives("{\"a\": 1} {\"b\": 2, \"b\": 3}", "{\"a\": 1, \"b\": 3}"));
        assert!(!text_survives("{\"a\": 1} // a", "{\"a\": 1}"));
        assert!(!text_survives(r#"{"s": 1} {"K": "s", "K": "a"}"#, r#"{"s": 1, "K": "a"}"#));
        assert!(!text_survives("```json my key\n{}\n```", "{}"));
        assert!(text_survives(r#"{"a": {"b": 1}} {"a": {"c": 2}}"#, r#"{"a": {"b": 1, "c": 2}}"#));
    }
}
