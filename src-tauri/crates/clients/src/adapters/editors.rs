//! What VS Code and the editors that were forked from it have in common.

use serde_json::Value;

use crate::dialect::{Expected, Key, as_text};

/// Its values may be numbers or null.
pub const ENV: Key = Key { expected: Expected::OBJECT, write: keep_unchanged_values, ..Key::ENV };
pub const HEADERS: Key = Key { write: keep_unchanged_values, ..Key::HEADERS };
pub const ENV_FILE_KEY: &str = "envFile";

/// A number or a null is read as text, and must not be written back as text.
fn keep_unchanged_values(mut new: Value, old: &Value) -> Value {
    if let Some(members) = new.as_object_mut() {
        for (name, value) in members {
            if let Some(written) = old.get(name)
                && *value == as_text(written)
            {
                *value = written.clone();
            }
        }
    }
    new
}
