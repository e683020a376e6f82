//! Hides keys and tokens: by the name they stand under, by their shape, and by their value where it
//! is known.

mod assignments;
mod decode;
mod extent;
mod json;
mod known;
mod lines;
mod logins;
mod names;
mod scan;
mod shapes;
mod values;

use std::ops::Range;

use known::Known;
pub use lines::LineMasker;
pub use names::is_header_name;
use names::{NameKind, Secrecy};
use scan::{Scan, Secret, TextKind};

pub const MASK: &str = "••••••";

/// How far from a part of a text the name of a secret is looked for.
const MARGIN: usize = 4096;

/// Masks the secrets in a config file, a command line, a URL or an error. JSON stays valid.
pub fn text(text: &str) -> String {
    masked(text, TextKind::Setup)
}

/// Masks what a client or a server said. Unlike [`text`], it leaves the ids in ordinary links
/// alone.
pub fn message(text: &str) -> String {
    masked(text, TextKind::Message)
}

/// Masks only the values that have been remembered, for text that is otherwise wanted exactly. JSON
/// stays valid.
pub fn known_values(text: &str) -> String {
    masked(text, TextKind::Exact)
}

/// Masks the value of a header or a variable.
pub fn value(name: &str, value: &str) -> String {
    let secrets = known::with(|known| {
        Scan::new(TextKind::Setup, Some(known)).value(name, NameKind::Setting, value)
    });
    replaced(value, &secrets)
}

/// Masks a part of `text`. All that is not a [`MASK`] is as it stands in `text`.
pub fn excerpt(text: &str, part: Range<usize>) -> String {
    let mut masked = String::new();
    let mut from = part.start;
    for secret in locate(text, part.clone()) {
        masked.push_str(&text[from..secret.start]);
        masked.push_str(MASK);
        from = secret.end;
    }
    masked + &text[from..part.end]
}

/// Where the secrets in a part of `text` are, in order. It looks around the part too, where their
/// names may stand.
pub fn locate(text: &str, part: Range<usize>) -> Vec<Range<usize>> {
    if part.is_empty() {
        return Vec::new();
    }
    let start = text.floor_char_boundary(part.start.saturating_sub(MARGIN));
    let around = &text[start..text.ceil_char_boundary(part.end + MARGIN)];
    let mut found = Vec::new();
    for secret in known::with(|known| Scan::new(TextKind::Setup, Some(known)).text(around)) {
        let in_text = secret.shifted(start).range;
        let inside = in_text.start.max(part.start)..in_text.end.min(part.end);
        if !inside.is_empty() {
            found.push(inside);
        }
    }
    found
}

/// Whether a variable, header or flag of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    matches!(names::secrecy(name), Secrecy::Possible | Secrecy::Certain)
}

/// Whether a setting holds a secret, for its name or for what it contains.
pub fn is_secret(name: &str, value: &str) -> bool {
    !secrets_in(name, value).is_empty()
}

/// The parts of a setting's value that are secret: never a placeholder, a reference to a variable
/// or `Bearer`. The answer does not depend on what has been remembered.
pub fn secrets_in<'v>(name: &str, value: &'v str) -> Vec<&'v str> {
    let secrets = Scan::new(TextKind::Setup, None).value(name, NameKind::Setting, value);
    secrets.into_iter().map(|secret| &value[secret.range]).collect()
}

/// The same for a header or a query parameter. Servers take keys under any name there, so a value
/// counts as secret unless it is plainly harmless.
pub fn secrets_in_parameter<'v>(name: &str, value: &'v str) -> Vec<&'v str> {
    let certain = secrets_in(name, value);
    let is_harmless = names::is_harmless_parameter(name)
        || values::is_ordinary(name, value)
        || values::is_quantity(value)
        || value.contains("://");
    if !certain.is_empty() || (is_harmless && !values::is_random_key(value)) {
        return certain;
    }
    values::literal_parts(value).into_iter().map(|part| &value[part]).collect()
}

/// From now on this process hides the value wherever it turns up, unless it is short or a common
/// word.
pub fn remember(secret: &str) {
    known::change(|known| {
        if !values::literal_parts(secret.trim()).is_empty() {
            known.add(secret);
        }
        // A key may be quoted without its `Bearer`, or a password without its URL.
        for part in secrets_in("", secret) {
            known.add(part);
        }
    });
}

/// Like [`remember`], for what [`secrets_in`] or [`secrets_in_parameter`] has found. A value too
/// plain to be hidden everywhere is still hidden under this name.
pub fn remember_under(name: &str, secret: &str) {
    known::change(|known| known.add_under(name, secret));
    let is_plain = match names::secrecy(name) {
        Secrecy::Certain => false,
        Secrecy::Possible => secret.len() < Known::LONG && values::is_words(secret),
        Secrecy::Unlikely | Secrecy::Harmless => values::is_words(secret),
    };
    if !is_plain {
        known::change(|known| known.add(secret));
        remember(secret);
    }
}

fn masked(text: &str, kind: TextKind) -> String {
    replaced(text, &known::with(|known| Scan::new(kind, Some(known)).text(text)))
}

fn replaced(text: &str, secrets: &[Secret]) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut from = 0;
    for secret in secrets {
        masked.push_str(&text[from..secret.range.start]);
        masked.push_str(&secret.replacement());
        from = secret.range.end;
    }
    masked + &text[from..]
}

fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a fixed pattern")
}

/// Whether a word is in a list of words with spaces between them.
fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
