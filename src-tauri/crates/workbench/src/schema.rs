//! Reading a JSON Schema as the plain choices that it offers.

use serde_json::{Map, Value};

/// Ends a schema that refers to itself.
const MAX_DEPTH: usize = 8;

/// One kind of value that a schema takes. Its `type`, if it has one, is a single name.
pub type Choice = Map<String, Value>;

/// With references followed, and unions and lists of types taken apart.
pub fn choices(schema: &Value, root: &Value) -> Vec<Choice> {
    choices_at(schema, root, 0)
}

fn choices_at(schema: &Value, root: &Value, depth: usize) -> Vec<Choice> {
    if *schema == false {
        return Vec::new();
    }
    let mut own = schema.as_object().cloned().unwrap_or_default();
    let mut parts = Vec::new();
    let pointer = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
    if let Some(target) = pointer.and_then(|pointer| root.pointer(pointer)) {
        own.remove("$ref");
        parts.push(target.clone());
    } else if let Some([only]) = schema["allOf"].as_array().map(Vec::as_slice) {
        own.remove("allOf");
        parts.push(only.clone());
    } else if let Some(Value::Array(union)) = own.remove("anyOf").or_else(|| own.remove("oneOf")) {
        parts = union;
    } else if let Some(names) = schema["type"].as_array() {
        own.remove("type");
        parts.extend(names.iter().map(|name| serde_json::json!({ "type": name })));
    }
    if let Some(only) = own.remove("const") {
        own.insert("enum".into(), vec![only].into());
    }
    if parts.is_empty() || depth > MAX_DEPTH {
        return vec![own];
    }
    let mut all: Vec<Choice> =
        parts.iter().flat_map(|part| choices_at(part, root, depth + 1)).collect();
    for choice in &mut all {
        for (key, value) in &own {
            choice.entry(key).or_insert(value.clone());
        }
    }
    all
}

/// None for a choice that takes any.
pub fn type_of(choice: &Choice) -> Option<&str> {
    match choice.get("type") {
        Some(name) => name.as_str(),
        None => choice.get("enum")?.get(0).map(type_name),
    }
}

pub fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.as_f64().is_some_and(|it| it.fract() == 0.0) => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

pub fn takes_type(choice: &Choice, name: &str) -> bool {
    type_of(choice).is_none_or(|own| own == name || (own, name) == ("number", "integer"))
}

/// As in `string | null`.
pub fn type_names(choices: &[Choice]) -> String {
    let mut names: Vec<_> = choices.iter().map(|choice| type_of(choice).unwrap_or("any")).collect();
    names.dedup();
    names.join(" | ")
}
