//! Finds the secrets in a text, and in whatever is encoded inside it.

use std::ops::Range;

use super::decode::Decoded;
use super::known::Known;
use super::names::{self, NameKind, Secrecy};
use super::{MASK, assignments, json, logins, shapes, values};

/// How many encodings inside one another are undone.
const MAX_DEPTH: usize = 6;

/// What kind of text is scanned, which decides how little it takes to be a secret.
#[derive(Clone, Copy, PartialEq)]
pub enum TextKind {
    /// A server's settings, where a long id in a URL is taken for a key.
    Setup,
    Message,
    /// Text in which only known values are hidden.
    Exact,
}

pub struct Secret {
    pub range: Range<usize>,
    /// Goes on both sides of the mask. It makes a string of a JSON number.
    pub quote: String,
}

impl Secret {
    pub fn at(range: Range<usize>) -> Self {
        Self { range, quote: String::new() }
    }

    pub fn shifted(self, offset: usize) -> Self {
        Self { range: self.range.start + offset..self.range.end + offset, ..self }
    }

    pub fn replacement(&self) -> String {
        format!("{0}{MASK}{0}", self.quote)
    }
}

#[derive(Clone, Copy)]
pub struct Scan<'k> {
    kind: TextKind,
    known: Option<&'k Known>,
    depth: usize,
}

impl<'k> Scan<'k> {
    pub fn new(kind: TextKind, known: Option<&'k Known>) -> Self {
        Self { kind, known, depth: 0 }
    }

    /// The secrets in a whole text, in order and without overlap.
    pub fn text(self, text: &str) -> Vec<Secret> {
        if json::is_container(text) {
            json::secrets(self, "", text)
        } else {
            merged(self.plain(text))
        }
    }

    /// The secrets in a value that stands under a name, in order and without overlap.
    pub fn value(self, name: &str, name_kind: NameKind, value: &str) -> Vec<Secret> {
        let mut found = Vec::new();
        if let Some(inside) = self.deeper()
            && json::is_container(value)
        {
            found.extend(json::secrets(inside, name, value));
            found.extend(self.long_known_values(value));
        } else {
            found.extend(self.by_name(name, name_kind, value));
            found.extend(self.plain(value));
        }
        merged(found)
    }

    /// Whether a value could be secret just for standing under this name.
    pub fn may_name_secret(self, name: &str) -> bool {
        names::secrecy(name) != Secrecy::Harmless
            || self.known.is_some_and(|known| known.has_name(name))
    }

    pub fn by_name(self, name: &str, name_kind: NameKind, value: &str) -> Vec<Secret> {
        if self.kind == TextKind::Exact {
            return Vec::new();
        }
        let is_setting = name_kind == NameKind::Setting || self.kind == TextKind::Setup;
        let is_secret = match names::secrecy(name) {
            Secrecy::Certain => true,
            Secrecy::Possible if name_kind == NameKind::Setting => !values::is_quantity(value),
            Secrecy::Possible if is_setting => values::could_be_a_key(value),
            Secrecy::Possible => values::looks_random(value),
            Secrecy::Unlikely => is_setting && values::could_be_a_key(value),
            Secrecy::Harmless => false,
        };
        let is_known = self.known.is_some_and(|known| known.stands_under(name, value));
        if is_known || (is_secret && !values::is_ordinary(name, value)) {
            return values::literal_parts_under(name, value).into_iter().map(Secret::at).collect();
        }
        logins::password_under(name, value).into_iter().map(Secret::at).collect()
    }

    pub fn known_values(self, text: &str) -> Vec<Secret> {
        let Some(known) = self.known else { return Vec::new() };
        merged(known.find(text).into_iter().map(Secret::at).collect())
    }

    /// Those that cannot turn up by chance.
    pub fn long_known_values(self, text: &str) -> Vec<Secret> {
        let mut found = self.known_values(text);
        found.retain(|secret| secret.range.len() >= Known::LONG);
        found
    }

    /// For text that is encoded inside this one. None at the greatest depth.
    pub fn deeper(self) -> Option<Self> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        Some(Self { depth: self.depth + 1, ..self })
    }

    fn plain(self, text: &str) -> Vec<Secret> {
        if values::is_binary(text) {
            return self.long_known_values(text);
        }
        let mut found = self.known_values(text);
        if let Some(inside) = self.deeper()
            && let Some(uncoloured) = Decoded::without_colours(text)
        {
            found.extend(inside.decoded(&uncoloured));
            return found;
        }
        if self.kind != TextKind::Exact {
            found.extend(assignments::secrets(self, text));
            found.extend(shapes::secrets(text, self.kind).into_iter().map(Secret::at));
            found.extend(logins::passwords(text).into_iter().map(Secret::at));
        }
        if let Some(inside) = self.deeper()
            && let Some(decoded) = Decoded::of_any_escapes(text)
        {
            found.extend(inside.decoded(&decoded));
        }
        found
    }

    /// The places are those in the text as it was written.
    fn decoded(self, decoded: &Decoded) -> Vec<Secret> {
        self.plain(&decoded.text)
            .into_iter()
            .map(|secret| Secret::at(decoded.source_range(secret.range)))
            .collect()
    }
}

/// In order, with those that touch or overlap joined.
pub fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| secret.range.start);
    let mut merged: Vec<Secret> = Vec::new();
    for secret in found {
        match merged.last_mut() {
            Some(last) if secret.range.start <= last.range.end => {
                last.range.end = last.range.end.max(secret.range.end)
            }
            _ => merged.push(secret),
        }
    }
    merged
}
