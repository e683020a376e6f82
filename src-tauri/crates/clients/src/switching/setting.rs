use std::path::Path;

use mcplumb_models::Extra;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::change::Lock;
use crate::document::Format;
use crate::location::Location;

/// One value that a switch writes or removes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Setting {
    #[serde(flatten)]
    pub location: Location,
    /// None removes it.
    pub value: Option<Value>,
    /// It is a key whose URL is in another file.
    #[serde(rename = "armed")]
    pub is_apart_from_url: bool,
    /// No extra may fill it in, though the switch leaves it blank.
    #[serde(skip)]
    pub must_stay_blank: bool,
}

impl Setting {
    /// Null removes it.
    pub fn new(file: &Path, keys: &[&str], value: impl Into<Value>) -> Self {
        let location = Location {
            file: file.to_owned(),
            format: Format::of_file(file),
            lock: Lock::None,
            path: keys.iter().map(|key| (*key).to_owned()).collect(),
        };
        let value = match value.into() {
            Value::Null => None,
            value => Some(value),
        };
        Self { location, value, is_apart_from_url: false, must_stay_blank: false }
    }

    pub fn removed(file: &Path, keys: &[&str]) -> Self {
        Self::new(file, keys, Value::Null)
    }

    /// A number or a flag is written as one, and anything else as text.
    pub fn typed(file: &Path, parent: &[&str], extra: &Extra) -> Self {
        let value = match serde_json::from_str(&extra.value) {
            Ok(Value::Null) | Err(_) => extra.value.as_str().into(),
            Ok(value) => value,
        };
        let mut keys = parent.to_vec();
        keys.extend(extra.name.split('.'));
        Self::new(file, &keys, value)
    }

    pub(super) fn is_at(&self, other: &Self) -> bool {
        self.location.file == other.location.file && self.location.path == other.location.path
    }

    pub(super) fn is_within(&self, table: &Location) -> bool {
        self.location.file == table.file && self.location.path.starts_with(&table.path)
    }

    /// An extra may fill in what a switch blanks, but never move the URL or the key.
    pub(super) fn leaves_room_for(&self, extra: &Self) -> bool {
        if self.is_at(extra) {
            return !self.must_stay_blank && self.value.as_ref().is_none_or(|value| value == "");
        }
        !self.is_within(&extra.location) && !extra.is_within(&self.location)
    }
}
