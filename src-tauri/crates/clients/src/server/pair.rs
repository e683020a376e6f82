use std::ops::Range;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::shared_file::credentials::name_before;

/// A variable or a header.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Pair {
    pub name: String,
    pub value: String,
}

impl Pair {
    /// The name and the value of the secret at `range` of a text, unless it is too plain to be a
    /// credential.
    pub fn secret_at(text: &str, range: Range<usize>) -> Option<Self> {
        let (name, value) = (name_before(&text[..range.start]).unwrap_or("secret"), &text[range]);
        let is_plain = value.len() < 6 && !name.to_ascii_lowercase().contains("pass");
        if is_plain { None } else { Some(Self::new(name, value)) }
    }

    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }

    /// Letters, digits and underscores, as every shell takes them for a variable.
    pub fn variable_name(words: &str) -> String {
        let name =
            words.to_ascii_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            name
        } else {
            format!("MCP_{}", name.trim_start_matches('_'))
        }
    }

    /// The token, if this is the header `Authorization: Bearer TOKEN`.
    pub(crate) fn bearer_token(&self) -> Option<&str> {
        if !self.name.eq_ignore_ascii_case("authorization") {
            return None;
        }
        self.value.strip_prefix("Bearer ")
    }

    /// Reads `NAME=value` or `Name: value`.
    pub fn parse(text: &str, separator: char) -> Option<Self> {
        let (name, value) =
            text.split_once(separator).filter(|(name, _)| !name.trim().is_empty())?;
        Some(Self::new(name.trim(), if separator == ':' { value.trim() } else { value }))
    }
}
