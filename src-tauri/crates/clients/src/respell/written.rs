//! What a file says and a parsed value does not: `3.10` is not `3.1`, and a key may stand twice.

use serde_json::Value;

use crate::document::{Document, child};
use crate::{Catalog, Entry};

/// A value in a document.
#[derive(Clone)]
pub struct Written<'a> {
    pub document: &'a Document,
    pub path: Vec<String>,
    pub value: &'a Value,
}

impl<'a> Written<'a> {
    /// Null where there is no such key.
    pub fn member(&self, key: &str) -> Self {
        Self { document: self.document, path: child(&self.path, key), value: &self.value[key] }
    }

    /// An object's members, or an array's items under their numbers.
    pub fn parts(&self) -> Vec<(String, Self)> {
        let part = |key: String, value| {
            let path = child(&self.path, &key);
            (key, Self { document: self.document, path, value })
        };
        match self.value {
            Value::Object(members) => {
                members.iter().map(|(key, value)| part(key.clone(), value)).collect()
            }
            Value::Array(items) => {
                items.iter().enumerate().map(|(at, value)| part(at.to_string(), value)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// What the value says when it is put in quotes.
    pub fn text(&self) -> String {
        match self.value {
            Value::String(string) => string.clone(),
            Value::Null => String::new(),
            _ => self.json(),
        }
    }

    fn json(&self) -> String {
        let mut parts = Vec::new();
        for (key, part) in self.parts() {
            let name = if self.value.is_object() {
                format!("{}:", Value::from(key))
            } else {
                String::new()
            };
            parts.push(name + &part.json());
        }
        match (self.value, self.document.text_at(&self.path)) {
            (Value::Number(_), Some(digits)) => digits.to_owned(),
            (Value::Array(_), _) => format!("[{}]", parts.join(",")),
            (Value::Object(_), _) => format!("{{{}}}", parts.join(",")),
            (other, _) => other.to_string(),
        }
    }

    /// The value, with each number in quotes that would otherwise be written back with other
    /// digits.
    pub fn with_exact_numbers(&self) -> Value {
        let parts = self.parts().into_iter().map(|(key, part)| (key, part.with_exact_numbers()));
        match self.value {
            Value::Object(_) => Value::Object(parts.collect()),
            Value::Array(_) => parts.map(|(_, item)| item).collect(),
            Value::Number(number) if number.to_string() != self.text() => self.text().into(),
            other => other.clone(),
        }
    }

    pub fn repeats_a_key(&self) -> bool {
        if let Value::Object(members) = self.value
            && self.document.keys(&self.path).is_some_and(|keys| keys.len() > members.len())
        {
            return true;
        }
        self.parts().iter().any(|(_, part)| part.repeats_a_key())
    }
}

impl Catalog {
    /// See [`Written::with_exact_numbers`].
    pub fn exact_value(&self, entry: &Entry) -> Value {
        match self.files.document(&entry.location.file) {
            Some(document) => {
                Written { document, path: entry.location.path.clone(), value: &entry.value }
                    .with_exact_numbers()
            }
            None => entry.value.clone(),
        }
    }
}
