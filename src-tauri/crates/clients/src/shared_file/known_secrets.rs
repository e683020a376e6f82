use serde_json::Value;

use super::credentials::{Credential, is_distinctive};
use crate::Pair;
use crate::document::Document;
use crate::import::config::collect;
use crate::variables::Syntax;

/// The secrets that a file has already, so that writing them again gives nothing away.
pub(super) struct KnownSecrets {
    secrets: Vec<String>,
    /// What a file that does not parse holds can only be seen in its text.
    unparsed_text: Option<String>,
}

impl KnownSecrets {
    pub fn in_document(document: &Document) -> Self {
        let Some(value) = document.get(&[]) else {
            return Self { secrets: Vec::new(), unparsed_text: Some(document.text().to_owned()) };
        };
        let mut secrets = Vec::new();
        for entry in collect(None, &value, Syntax::None, document.format()) {
            secrets.extend(entry.server.secrets());
        }
        for pair in strings_in("", &value) {
            if Credential::is_certain_under(&pair.name, &pair.value) {
                secrets.push(pair.value);
            }
        }
        Self { secrets, unparsed_text: None }
    }

    /// `restored` are secrets that go back into the file, and so count as its own.
    pub fn contains(&self, secret: &str, restored: &[String]) -> bool {
        if self.unparsed_text.as_ref().is_some_and(|text| text.contains(secret)) {
            return true;
        }
        let may_be_a_part = is_distinctive(secret);
        let mut known = self.secrets.iter().chain(restored);
        known.any(|known| known == secret || (may_be_a_part && known.contains(secret)))
    }
}

/// Each string with the key that it stands under.
pub(crate) fn strings_in(name: &str, value: &Value) -> Vec<Pair> {
    match value {
        Value::String(text) => vec![Pair::new(name, text)],
        Value::Array(items) => items.iter().flat_map(|item| strings_in(name, item)).collect(),
        Value::Object(members) => {
            members.iter().flat_map(|(key, member)| strings_in(key, member)).collect()
        }
        _ => Vec::new(),
    }
}
