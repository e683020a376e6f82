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
    pub(crate) fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }

    fn of(error: &jsonschema::ValidationError) -> Self {
        // Masked, so that the value, which may be long or secret, is not repeated.
        Self::new(error.instance_path().to_string(), error.masked().to_string())
    }
}

/// A schema within another.
pub struct Subschema<'a> {
    /// A JSON pointer.
    pub path: String,
    pub schema: &'a Value,
}

/// None where the schema itself cannot be used.
pub fn violations(schema: &Value, value: &Value) -> Option<Vec<Violation>> {
    let options = jsonschema::options().with_pattern_options(jsonschema::PatternOptions::regex());
    let Ok(validator) = options.build(schema) else { return None };
    let errors = validator.iter_errors(value).take(MAX_REPORTED);
    Some(errors.map(|error| Violation::of(&error)).collect())
}

/// For what a user has typed, where a format such as `email` is worth a warning.
pub fn violations_with_formats(schema: &Value, value: &Value) -> Option<Vec<Violation>> {
    let options = jsonschema::options().with_pattern_options(jsonschema::PatternOptions::regex());
    let Ok(validator) = options.should_validate_formats(true).build(schema) else { return None };
    let errors = validator.iter_errors(value).take(MAX_REPORTED);
    Some(errors.map(|error| Violation::of(innermost(&error))).collect())
}

/// Of an optional member, what is wrong inside it says more than that no choice fits.
fn innermost<'e, 'v>(
    error: &'e jsonschema::ValidationError<'v>,
) -> &'e jsonschema::ValidationError<'v> {
    let jsonschema::error::ValidationErrorKind::AnyOf { context } = error.kind() else {
        return error;
    };
    let inside = context.iter().flatten().find(|it| it.instance_path() != error.instance_path());
    inside.map_or(error, innermost)
}

/// What is wrong with a schema as a schema.
pub fn fault(root: &Value) -> Option<Violation> {
    if let Err(error) = jsonschema::meta::validate(root)
        && !error.instance_path().is_empty()
    {
        return Some(Violation::of(&error));
    }
    for Subschema { path, schema } in subschemas(root) {
        let reference = &schema["$ref"];
        if reference.as_str().is_some_and(|reference| leads_nowhere(reference, root)) {
            return Some(Violation::new(path, format!("{reference} leads nowhere")));
        }
    }
    None
}

/// Only a plain pointer into the schema itself can be judged.
fn leads_nowhere(reference: &str, root: &Value) -> bool {
    let Some(pointer) = reference.strip_prefix('#') else { return false };
    pointer.starts_with('/') && !pointer.contains('%') && root.pointer(pointer).is_none()
}

/// The schema and all the schemas in it, the outermost first.
pub fn subschemas(root: &Value) -> Vec<Subschema<'_>> {
    let mut found = vec![Subschema { path: String::new(), schema: root }];
    let mut next = 0;
    while next < found.len() {
        let children = children(&found[next]);
        found.extend(children);
        next += 1;
    }
    found
}

fn children<'a>(parent: &Subschema<'a>) -> Vec<Subschema<'a>> {
    let path = &parent.path;
    let mut children = Vec::new();
    for key in ["properties", "$defs", "definitions"] {
        let Some(members) = parent.schema[key].as_object() else { continue };
        for (name, schema) in members {
            children.push(Subschema { path: format!("{path}/{key}/{name}"), schema });
        }
    }
    for key in ["anyOf", "oneOf", "allOf", "prefixItems"] {
        let Some(items) = parent.schema[key].as_array() else { continue };
        for (index, schema) in items.iter().enumerate() {
            children.push(Subschema { path: format!("{path}/{key}/{index}"), schema });
        }
    }
    for key in ["items", "additionalProperties"] {
        let schema = &parent.schema[key];
        if schema.is_object() {
            children.push(Subschema { path: format!("{path}/{key}"), schema });
        }
    }
    children
}
