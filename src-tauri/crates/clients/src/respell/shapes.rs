//! The same value in another shape: `["A=b"]` as `{"A": "b"}`, `"60"` as `60`.

use serde_json::{Map, Value};

use super::Respelling;
use crate::Pair;

impl Respelling {
    /// For a key of `object` whose value the client refuses. None if no shape that `fits` says the same.
    pub(crate) fn of_value(key: &str, object: &Value, fits: fn(&Value) -> bool) -> Option<Self> {
        let value = &object[key];
        if key == "command" && value.is_array() {
            let mut words = words(value);
            words.extend(self::words(&object["args"]));
            let (command, args) = words.split_first()?;
            return Some(Self::Values(vec![(key.into(), command.as_str().into()), ("args".into(), args.into())]));
        }
        let shapes = [unquoted(value), quoted(value), named_values(value), Some(words(value).into())];
        let shape = shapes.into_iter().flatten().find(fits)?;
        Some(Self::Values(vec![(key.into(), shape)]))
    }
}

/// A number, a flag or a list that was put in quotes.
fn unquoted(value: &Value) -> Option<Value> {
    serde_json::from_str(value.as_str()?).ok()
}

fn quoted(value: &Value) -> Option<Value> {
    match value {
        Value::Number(_) | Value::Bool(_) => Some(text(value).into()),
        _ => None,
    }
}

fn named_values(value: &Value) -> Option<Value> {
    let mut named = Map::new();
    if let Value::Object(members) = value {
        named.extend(members.iter().map(|(name, value)| (name.clone(), text(value).into())));
        return Some(named.into());
    }
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    for item in items.iter().filter(|item| !item.is_null()) {
        let line = item.as_str()?;
        let separator = line.chars().find(|letter| ['=', ':'].contains(letter))?;
        let Pair { name, value } = Pair::parse(line, separator)?;
        if named.insert(name, value.into()).is_some() {
            return None;
        }
    }
    Some(named.into())
}

fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(words).collect(),
        Value::Object(members) => {
            members.iter().flat_map(|(name, value)| [vec![name.clone()], words(value)].concat()).collect()
        }
        scalar => vec![text(scalar)],
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(string) => string.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
