use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, text};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Pair;
use crate::catalog::merge;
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
    #[serde(skip)]
    pub room: RoomForExtras,
}

/// What a profile's extra may do to a setting of the switch's own. None may move the URL or the key.
#[derive(Clone, Copy, Default)]
pub(crate) enum RoomForExtras {
    None,
    #[default]
    WhileBlank,
    Replace,
    /// It is a table, or a list of one table. Extras may change it, except at these JSON pointers.
    Inside(&'static [&'static str]),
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
        Self { location, value, is_apart_from_url: false, room: RoomForExtras::default() }
    }

    pub fn removed(file: &Path, keys: &[&str]) -> Self {
        Self::new(file, keys, Value::Null)
    }

    /// JSON is written as what it is, and anything else as text. Dots in the name lead into tables.
    pub fn typed(file: &Path, parent: &[&str], extra: &Pair) -> Self {
        let value = match serde_json::from_str(&extra.value) {
            Ok(Value::Null) | Err(_) => extra.value.as_str().into(),
            Ok(value) => value,
        };
        let mut keys = parent.to_vec();
        keys.extend(extra.name.split('.'));
        Self::new(file, &keys, value)
    }

    pub fn with_room(self, room: RoomForExtras) -> Self {
        Self { room, ..self }
    }

    pub(super) fn is_at(&self, other: &Self) -> bool {
        self.location.file == other.location.file && self.location.path == other.location.path
    }

    pub(super) fn is_within(&self, table: &Location) -> bool {
        self.location.file == table.file && self.location.path.starts_with(&table.path)
    }

    /// None if that would change what is the switch's own.
    fn taking_in(&self, extra: &Self) -> Option<Option<Value>> {
        let is_blank = self.value.as_ref().is_none_or(|value| value == "");
        match self.room {
            RoomForExtras::WhileBlank if is_blank && self.is_at(extra) => Some(extra.value.clone()),
            RoomForExtras::Replace if self.is_at(extra) => Some(extra.value.clone()),
            RoomForExtras::Inside(guarded) if extra.is_within(&self.location) => {
                let mut added = extra.value.clone()?;
                for key in extra.location.path[self.location.path.len()..].iter().rev() {
                    added = json!({ key: added });
                }
                let mut whole = self.value.clone()?;
                let table = if whole.is_array() { whole.get_mut(0)? } else { &mut whole };
                let merged = merge(table.clone(), added);
                if guarded.iter().any(|place| merged.pointer(place) != table.pointer(place)) {
                    return None;
                }
                *table = merged;
                Some(Some(whole))
            }
            _ => None,
        }
    }
}

/// `name` is the extra's.
pub(super) fn add_extra(settings: &mut Vec<Setting>, extra: Setting, name: &str) -> Result<()> {
    let meets =
        |own: &&mut Setting| own.is_within(&extra.location) || extra.is_within(&own.location);
    let Some(own) = settings.iter_mut().find(meets) else {
        settings.push(extra);
        return Ok(());
    };
    let Some(value) = own.taking_in(&extra) else {
        let message = text!(
            "The extra setting {name} is part of the switch itself.",
            "附加设置 {name} 属于切换本身，不能另行设置。"
        );
        return Err(Problem::new(Code::BadInput, message));
    };
    own.value = value;
    Ok(())
}

/// The extra that [`Setting::typed`] writes as this value.
pub(crate) fn extra_for(name: &str, value: &Value) -> Pair {
    match value.as_str() {
        Some(text) if serde_json::from_str::<Value>(text).is_err() => Pair::new(name, text),
        _ => Pair::new(name, value.to_string()),
    }
}

/// One for each member of a table that is not `taken`, named after `prefix`.
pub(crate) fn extras_for(prefix: &str, table: &Value, taken: &[&str]) -> Vec<Pair> {
    let mut extras = Vec::new();
    for (key, value) in table.as_object().into_iter().flatten() {
        if !taken.contains(&key.as_str()) && !value.is_null() && *value != json!({}) {
            extras.push(extra_for(&format!("{prefix}.{key}"), value));
        }
    }
    extras
}
