//! What in an entry is the user's, as opposed to a client's vocabulary or our tap.

use serde_json::{Value, json};

use crate::recording::is_tap_variable;
use crate::{CLIENTS, Entry, Field};

/// The values of an entry in any client's spelling. Its keys, and the word for its `type`, are the
/// client's.
pub fn users_values(entry: &Value) -> Vec<&Value> {
    let mut values = Vec::new();
    let Some(members) = entry.as_object() else { return values };
    for (key, value) in members {
        if is_nested_entry(key, value) {
            values.extend(users_values(value));
        } else if key != "type" {
            values.push(value);
        }
    }
    values
}

fn is_nested_entry(key: &str, value: &Value) -> bool {
    if !value.is_object() {
        return false;
    }
    let alone = json!({ key: value });
    CLIENTS.iter().any(|client| (client.dialect.nesting)(&alone) == Some(key))
}

impl Entry {
    /// `value` is this entry's. What the tap runs takes the place of the tap's own command line and
    /// variables. The result is for comparing, and no client could read it.
    pub fn without_tap(&self, value: &Value) -> Value {
        let mut value = value.clone();
        if self.wrapper.is_none() || !value.is_object() {
            return value;
        }
        let dialect = &self.source.client.dialect;
        let object = dialect.transport_object_mut(&mut value);
        for key in dialect.command.names() {
            object.shift_remove(key);
        }
        if let Some(env_key) = dialect.key_name(Field::Env)
            && let Some(Value::Object(env)) = object.get_mut(env_key)
        {
            env.retain(|name, _| !is_tap_variable(name));
        }
        let server = &self.server;
        object.insert("runs".into(), json!([server.words(), server.url(), server.headers()]));
        value
    }
}
