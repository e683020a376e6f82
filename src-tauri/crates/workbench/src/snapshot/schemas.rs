//! How a changed schema breaks those who relied on the old one.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use mcplumb_findings::{Text, text};
use serde_json::Value;

use crate::schema::{Choice, choices, takes_type, type_name, type_names, type_of};

/// The keywords of a lower and of an upper bound, and the type that they are for.
const BOUNDS: [(&str, &str, &str); 4] = [
    ("minimum", "maximum", "number"),
    ("minLength", "maxLength", "string"),
    ("minItems", "maxItems", "array"),
    ("minProperties", "maxProperties", "object"),
];
/// There is no telling whether another value for one of these takes as much.
const OTHER_LIMITS: [&str; 10] = [
    "pattern",
    "format",
    "multipleOf",
    "uniqueItems",
    "not",
    "if",
    "allOf",
    "contains",
    "dependentRequired",
    "patternProperties",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// The new schema must take all that the old one took.
    Arguments,
    /// The old schema must take all that the new one may give.
    Result,
}

pub fn breaks(old: &Value, new: &Value, side: Side) -> Vec<Text> {
    if side == Side::Result && !old.is_null() && new.is_null() {
        return vec![text!("its output schema is gone", "它的输出 schema 已不存在")];
    }
    let (giver, taker) = if side == Side::Arguments { (old, new) } else { (new, old) };
    Comparison { giver, taker, side, compared: HashMap::new() }.between(giver, taker, &[])
}

/// Holds the two whole schemas, for their references.
struct Comparison<'s> {
    giver: &'s Value,
    taker: &'s Value,
    side: Side,
    /// What was found for each pair, which ends a schema that refers to itself.
    compared: HashMap<(Choice, Choice), Vec<Text>>,
}

impl Comparison<'_> {
    fn between(&mut self, giver: &Value, taker: &Value, path: &[&str]) -> Vec<Text> {
        let mut found = Vec::new();
        let (given, taken) = (choices(giver, self.giver), choices(taker, self.taker));
        for choice in &given {
            // Each value by itself, since different choices may take them.
            if let Some(values) = choice.get("enum") {
                let refused =
                    items(values).filter(|value| !taken.iter().any(|it| takes_value(it, value)));
                found.extend(
                    refused.map(|value| self.changed(path, "enum", value.to_string(), "-".into())),
                );
                continue;
            }
            let fitting =
                taken.iter().filter(|it| takes_type(it, type_of(choice).unwrap_or("any")));
            match fitting.map(|it| self.once_between(choice, it, path)).min_by_key(Vec::len) {
                Some(fewest) if fewest.len() > 1 && taken.len() < given.len() => {
                    found.push(self.changed(
                        path,
                        "anyOf",
                        given.len().to_string(),
                        taken.len().to_string(),
                    ));
                }
                Some(fewest) => found.extend(fewest),
                None => {
                    return vec![self.changed(
                        path,
                        "type",
                        type_names(&given),
                        type_names(&taken),
                    )];
                }
            }
        }
        found
    }

    fn once_between(&mut self, giver: &Choice, taker: &Choice, path: &[&str]) -> Vec<Text> {
        let pair = (giver.clone(), taker.clone());
        if let Some(found) = self.compared.get(&pair) {
            return found.clone();
        }
        self.compared.insert(pair.clone(), Vec::new());
        let mut found = Vec::new();
        for text in self.between_choices(giver, taker, path) {
            if !found.contains(&text) {
                found.push(text);
            }
        }
        // A plain value cannot lead back to itself, and is named again at its next place.
        if type_of(giver).is_none_or(|name| name == "object" || name == "array") {
            self.compared.insert(pair, found.clone());
        } else {
            self.compared.remove(&pair);
        }
        found
    }

    fn between_choices(&mut self, giver: &Choice, taker: &Choice, path: &[&str]) -> Vec<Text> {
        let mut found = Vec::new();
        for (key, limit) in taker {
            let own = giver.get(key);
            let is_kept = match key.as_str() {
                "enum" => false,
                "additionalProperties" => {
                    *limit != false || own == Some(limit) || self.side == Side::Result
                }
                key => !OTHER_LIMITS.contains(&key) || own == Some(limit),
            };
            if !is_kept {
                found.push(self.changed(
                    path,
                    key,
                    own.map_or("-".into(), Value::to_string),
                    limit.to_string(),
                ));
            }
        }
        for (lower, upper, _) in BOUNDS {
            let (given, taken) = (range(giver, lower, upper), range(taker, lower, upper));
            if given.start() < taken.start() {
                found.push(self.changed(
                    path,
                    lower,
                    bound_as_written(giver, lower),
                    bound_as_written(taker, lower),
                ));
            }
            if given.end() > taken.end() {
                found.push(self.changed(
                    path,
                    upper,
                    bound_as_written(giver, upper),
                    bound_as_written(taker, upper),
                ));
            }
        }
        let (giver, taker) = (Value::from(giver.clone()), Value::from(taker.clone()));
        found.extend(self.between_members(&giver, &taker, path));
        for (key, step) in
            [("items", "[]"), ("additionalProperties", "*"), ("propertyNames", "(key)")]
        {
            if taker[key].is_object() && giver[key] != false {
                found.extend(self.between(&giver[key], &taker[key], &[path, &[step]].concat()));
            }
        }
        for (index, item) in items(&taker["prefixItems"]).enumerate() {
            let given = giver["prefixItems"].get(index).unwrap_or(&giver["items"]);
            found.extend(self.between(given, item, &[path, &[&index.to_string()]].concat()));
        }
        found
    }

    fn between_members(&mut self, giver: &Value, taker: &Value, path: &[&str]) -> Vec<Text> {
        let mut found = Vec::new();
        let (old, new) = if self.side == Side::Arguments { (giver, taker) } else { (taker, giver) };
        let mut removed = Vec::new();
        for name in old["properties"].as_object().into_iter().flat_map(|all| all.keys()) {
            let path = [path, &[name]].concat();
            if new["properties"].get(name).is_some() {
                found.extend(self.between(
                    &giver["properties"][name],
                    &taker["properties"][name],
                    &path,
                ));
            } else {
                let path = path.join(".");
                found.push(match self.side {
                    Side::Arguments => text!("the argument {path} is gone", "参数 {path} 已不存在"),
                    Side::Result => {
                        text!("the result's {path} is gone", "结果中的 {path} 已不存在")
                    }
                });
                removed.push(name.as_str());
            }
        }
        let demanded = items(&taker["required"])
            .filter(|name| items(&giver["required"]).all(|it| it != *name));
        for name in demanded.filter_map(Value::as_str).filter(|name| !removed.contains(name)) {
            let path = [path, &[name]].concat().join(".");
            found.push(match self.side {
                Side::Arguments => {
                    text!("the argument {path} is now required", "参数 {path} 现在是必填的")
                }
                Side::Result => text!("the result may now lack {path}", "结果现在可能缺少 {path}"),
            });
        }
        found
    }

    fn changed(&self, path: &[&str], key: &str, given: String, taken: String) -> Text {
        let path = if path.is_empty() { "/".to_owned() } else { path.join(".") };
        match self.side {
            Side::Arguments => text!(
                "the argument {path} takes less: {key} {given} → {taken}",
                "参数 {path} 的范围变窄：{key} {given} → {taken}"
            ),
            Side::Result => text!(
                "the result's {path} may be something else: {key} {taken} → {given}",
                "结果中的 {path} 可能是别的内容：{key} {taken} → {given}"
            ),
        }
    }
}

fn takes_value(choice: &Choice, value: &Value) -> bool {
    if let Some(values) = choice.get("enum") {
        return items(values).any(|other| other == value);
    }
    let size = value.as_f64().or(value.as_str().map(|text| text.chars().count() as f64));
    let is_within = |(lower, upper, name): &(&str, &str, &str)| {
        let is_for_it = *name == if value.is_number() { "number" } else { type_name(value) };
        !is_for_it || size.is_none_or(|size| range(choice, lower, upper).contains(&size))
    };
    let fits_pattern = |pattern: &Value| {
        let pattern = pattern.as_str().and_then(|it| regex::Regex::new(it).ok());
        value.as_str().is_none_or(|text| pattern.is_some_and(|it| it.is_match(text)))
    };
    takes_type(choice, type_name(value))
        && BOUNDS.iter().all(is_within)
        && choice.get("pattern").is_none_or(fits_pattern)
}

/// With an exclusive bound as the nearest value that it lets in.
fn range(choice: &Choice, lower: &str, upper: &str) -> RangeInclusive<f64> {
    let number = |key: &str| choice.get(key).and_then(Value::as_f64);
    let (mut start, mut end) =
        (number(lower).unwrap_or(f64::MIN), number(upper).unwrap_or(f64::MAX));
    if lower != "minimum" {
        return start.max(0.0)..=end;
    }
    start = start.max(number("exclusiveMinimum").map_or(f64::MIN, f64::next_up));
    end = end.min(number("exclusiveMaximum").map_or(f64::MAX, f64::next_down));
    if type_of(choice) == Some("integer") { start.ceil()..=end.floor() } else { start..=end }
}

fn bound_as_written(choice: &Choice, key: &str) -> String {
    let exclusive =
        choice.get(&key.replacen('m', "exclusiveM", 1)).map(|it| format!("{it} (exclusive)"));
    exclusive.or(choice.get(key).map(Value::to_string)).unwrap_or("-".into())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with(property: &Value) -> Value {
        json!({ "type": "object", "properties": { "a": property }, "$defs": { "N": { "type": "integer" } } })
    }

    #[test]
    fn arguments_may_widen_and_results_may_narrow() {
        for (narrow, wide) in [
            (json!({ "$ref": "#/$defs/N" }), json!({ "type": "number" })),
            (
                json!({ "type": "string" }),
                json!({ "anyOf": [{ "type": "string" }, { "type": "null" }] }),
            ),
            (json!({ "type": "string" }), json!({})),
            (json!({ "const": "x" }), json!({ "type": "string", "enum": ["x", "y"] })),
            (json!({ "maximum": 1 }), json!({ "maximum": 2 })),
            (json!({ "pattern": "a" }), json!({})),
            (json!({ "exclusiveMinimum": 0 }), json!({ "minimum": 0 })),
            (json!({ "enum": ["x", "y"] }), json!({ "type": "string", "maxLength": 50 })),
            (json!({ "prefixItems": [{ "$ref": "#/$defs/N" }] }), json!({ "prefixItems": [{}] })),
            (json!({ "items": { "required": ["b"] } }), json!({ "items": {} })),
        ] {
            let (narrow, wide) = (with(&narrow), with(&wide));
            let counts = [(&narrow, &wide), (&wide, &narrow)].map(|(old, new)| {
                [Side::Arguments, Side::Result].map(|side| breaks(old, new, side).len())
            });
            assert_eq!(counts, [[0, 1], [1, 0]], "{narrow} {wide}");
        }
    }

    #[test]
    fn a_schema_that_refers_to_itself_ends() {
        let tree = |leaf: &str| {
            let any = json!({ "anyOf": (0..5).map(|n| json!({ "$ref": format!("#/$defs/{n}") })).collect::<Value>() });
            let node = |n: usize| json!({ "properties": { "kind": { "const": n }, "left": any, "right": any, "leaf": { "type": leaf } } });
            json!({ "$ref": "#/$defs/0", "$defs": (0..5).map(node).collect::<Value>() })
        };
        assert!(breaks(&tree("number"), &tree("number"), Side::Arguments).is_empty());
        assert!(!breaks(&tree("number"), &tree("integer"), Side::Arguments).is_empty());
    }
}
