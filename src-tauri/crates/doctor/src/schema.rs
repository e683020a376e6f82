//! JSON Schema checks. Nothing is fetched for a `$ref`, and patterns run in linear time.

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

const MAX_REPORTED: usize = 20;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Violation {
    /// A JSON pointer.
    pub path: String,
    pub message: String,
}

impl Violation {
    fn of(error: &jsonschema::ValidationError) -> Self {
        // Masked, so that the value, which may be long or secret, is not repeated.
        Self { path: error.instance_path().to_string(), message: error.masked().to_string() }
    }
}

/// None where the schema itself cannot be used.
pub fn violations(schema: &Value, value: &Value) -> Option<Vec<Violation>> {
    let validator = jsonschema::options()
        .with_pattern_options(jsonschema::PatternOptions::regex())
        .build(schema)
        .ok()?;
    Some(
        validator
            .iter_errors(value)
            .take(MAX_REPORTED)
            .map(|error| Violation::of(&error))
            .collect(),
    )
}

/// What is wrong with a schema as a schema.
pub fn fault(schema: &Value) -> Option<Violation> {
    if let Some(error) =
        jsonschema::meta::validate(schema).err().filter(|error| !error.instance_path().is_empty())
    {
        return Some(Violation::of(&error));
    }
    let dangles = |node: &Value| {
        node["$ref"].as_str().and_then(|target| target.strip_prefix('#')).is_some_and(|target| {
            target.starts_with('/') && !target.contains('%') && schema.pointer(target).is_none()
        })
    };
    let (path, node) = subschemas(schema).into_iter().find(|(_, node)| dangles(node))?;
    Some(Violation { path, message: format!("{} leads nowhere", node["$ref"]) })
}

/// The schema and all the schemas in it, each with its JSON pointer.
pub fn subschemas(schema: &Value) -> Vec<(String, &Value)> {
    let mut found = vec![(String::new(), schema)];
    let mut next = 0;
    while let Some((path, node)) = found.get(next).cloned() {
        next += 1;
        for key in ["properties", "$defs", "definitions"] {
            found.extend(
                node[key]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(name, child)| (format!("{path}/{key}/{name}"), child)),
            );
        }
        for key in ["anyOf", "oneOf", "allOf", "prefixItems"] {
            found.extend(
                node[key]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .enumerate()
                    .map(|(index, child)| (format!("{path}/{key}/{index}"), child)),
            );
        }
        found.extend(
            ["items", "additionalProperties"]
                .iter()
                .filter(|key| node[key].is_object())
                .map(|key| (format!("{path}/{key}"), &node[key])),
        );
    }
    found
}
