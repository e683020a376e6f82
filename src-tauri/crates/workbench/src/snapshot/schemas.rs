//! How a changed schema breaks those who relied on the old one.

use mcplumb_findings::{Text, text};
use serde_json::Value;

use crate::schema::{Choice, choices, takes_type, type_names, type_of};

/// Ends a schema that refers to itself.
const MAX_DEPTH: usize = 6;
const LOWER_BOUNDS: [&str; 5] =
    ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS: [&str; 5] =
    ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
/// There is no telling whether another value for one of these takes as much.
const OTHER_LIMITS: [&str; 12] = [
    "pattern",
    "format",
    "multipleOf",
    "uniqueItems",
    "not",
    "if",
    "allOf",
    "prefixItems",
    "contains",
    "dependentRequired",
    "patternProperties",
    "propertyNames",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// The new schema must take all that the old one took.
    Arguments,
    /// The old schema must take all that the new one may give.
    Result,
}

pub fn breaks(old: &Value, new: &Value, side: Side) -> Vec<Text> {
    let (giver, taker) = if side == Side::Arguments { (old, new) } else { (new, old) };
    Comparison { giver, taker, side }.between(giver, taker, &[])
}

/// Holds the two whole schemas, for their references.
struct Comparison<'s> {
    giver: &'s Value,
    taker: &'s Value,
    side: Side,
}

impl Comparison<'_> {
    fn between(&self, giver: &Value, taker: &Value, path: &[&str]) -> Vec<Text> {
        let mut found = Vec::new();
        if path.len() > MAX_DEPTH {
            return found;
        }
        let (given, taken) = (choices(giver, self.giver), choices(taker, self.taker));
        for choice in &given {
            let fitting =
                taken.iter().filter(|it| takes_type(it, type_of(choice).unwrap_or("any")));
            match fitting.map(|it| self.between_choices(choice, it, path)).min_by_key(Vec::len) {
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

    fn between_choices(&self, giver: &Choice, taker: &Choice, path: &[&str]) -> Vec<Text> {
        let mut found = Vec::new();
        for (key, limit) in taker {
            let own = giver.get(key);
            let numbers = own.and_then(Value::as_f64).zip(limit.as_f64());
            let is_kept = match key.as_str() {
                "enum" => own
                    .is_some_and(|own| items(own).all(|value| items(limit).any(|it| it == value))),
                "additionalProperties" => {
                    *limit != false || own == Some(limit) || self.side == Side::Result
                }
                key if LOWER_BOUNDS.contains(&key) => {
                    numbers.is_some_and(|(own, limit)| own >= limit)
                }
                key if UPPER_BOUNDS.contains(&key) => {
                    numbers.is_some_and(|(own, limit)| own <= limit)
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
        let (giver, taker) = (Value::from(giver.clone()), Value::from(taker.clone()));
        found.extend(self.between_members(&giver, &taker, path));
        for (key, step) in [("items", "[]"), ("additionalProperties", "*")] {
            if taker[key].is_object() && giver[key] != false {
                found.extend(self.between(&giver[key], &taker[key], &[path, &[step]].concat()));
            }
        }
        found
    }

    fn between_members(&self, giver: &Value, taker: &Value, path: &[&str]) -> Vec<Text> {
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
        let tree = with(&json!({ "$ref": "#" }));
        assert!(breaks(&tree, &tree, Side::Arguments).is_empty());
    }
}
