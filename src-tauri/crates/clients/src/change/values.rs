//! A change as the values that it replaced, which undo goes by once the text has moved on.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::document::{Document, Format, Snippet, child, same};

/// What stood at a path before a draft first edited it. None where nothing did.
pub(super) struct OldValue {
    pub path: Vec<String>,
    pub value: Option<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ValueChange {
    pub path: Vec<String>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Removed {
    pub path: Vec<String>,
    pub snippets: Vec<Snippet>,
}

pub(super) fn removed(changes: &[ValueChange], original: &str, format: Format) -> Vec<Removed> {
    let mut gone: Vec<_> = changes.iter().flat_map(ValueChange::leaves).collect();
    gone.retain(|leaf| leaf.after.is_none());
    if gone.is_empty() {
        return Vec::new();
    }
    let original = Document::new(original.to_owned(), format);
    let as_written =
        |ValueChange { path, .. }| Removed { snippets: original.snippets(&path), path };
    gone.into_iter().map(as_written).collect()
}

/// Keeps a stored `null` apart from an absent value.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

pub(super) fn changes(old_values: &[OldValue], document: &Document) -> Vec<ValueChange> {
    let mut changes = Vec::new();
    for OldValue { path, value: before } in old_values {
        let after = document.get(path);
        // A rewritten file is not kept whole.
        if path.is_empty() {
            collect_leaves(path, before.as_ref(), after.as_ref(), &mut changes);
        } else {
            changes.push(ValueChange { path: path.clone(), before: before.clone(), after });
        }
    }
    changes
}

impl ValueChange {
    /// The innermost values that differ.
    pub fn leaves(&self) -> Vec<Self> {
        let mut leaves = Vec::new();
        collect_leaves(&self.path, self.before.as_ref(), self.after.as_ref(), &mut leaves);
        leaves
    }
}

fn collect_leaves(
    path: &[String],
    before: Option<&Value>,
    after: Option<&Value>,
    leaves: &mut Vec<ValueChange>,
) {
    match (before, after) {
        (Some(Value::Object(before)), Some(Value::Object(after))) => {
            for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
                collect_leaves(&child(path, key), before.get(key), after.get(key), leaves);
            }
        }
        (Some(before), Some(after)) if same(before, after) => {}
        (None, None) => {}
        _ => leaves.push(ValueChange {
            path: path.to_vec(),
            before: before.cloned(),
            after: after.cloned(),
        }),
    }
}

/// Both are absent, or both mean the same.
pub(super) fn equal(one: &Option<Value>, other: &Option<Value>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => same(one, other),
        (None, None) => true,
        _ => false,
    }
}
