//! The modern revision repeats parts of each request in headers, so that gateways can route on them.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::Envelope;

const ANNOTATION: &str = "x-mcp-header";

/// For each tool, the header of each mirrored argument and that argument's path.
#[derive(Default)]
pub struct Mirror(HashMap<String, Vec<(String, Vec<String>)>>);

impl Mirror {
    pub fn learn(&mut self, tool_list: &Envelope) {
        for tool in tool_list.get::<Vec<Value>>("tools").unwrap_or_default() {
            self.0.extend(tool["name"].as_str().map(|name| {
                (name.to_owned(), annotations(&tool["inputSchema"]).unwrap_or_default())
            }));
        }
    }

    pub fn headers(&self, request: &Envelope, revision: &str) -> Vec<(String, String)> {
        let method = request.method.clone().unwrap_or_default();
        let names_subject = ["tools/call", "prompts/get", "resources/read"]
            .contains(&method.as_str())
            || method.starts_with("tasks/");
        let subject = request.subject().filter(|_| names_subject);
        let mut headers = vec![
            ("mcp-protocol-version".to_owned(), revision.to_owned()),
            ("mcp-method".to_owned(), encode(&method)),
        ];
        headers.extend(subject.iter().map(|subject| ("mcp-name".to_owned(), encode(subject))));
        let mirrored =
            subject.filter(|_| request.is("tools/call")).and_then(|tool| self.0.get(&tool));
        for (header, path) in mirrored.into_iter().flatten() {
            let arguments = request.get::<Value>("arguments").unwrap_or_default();
            let value = match path.iter().fold(&arguments, |value, key| &value[key]) {
                Value::Null => continue,
                Value::String(string) => encode(string),
                other => encode(&other.to_string()),
            };
            headers.push((format!("mcp-param-{header}"), value));
        }
        headers
    }
}

/// Why HTTP clients must leave out a tool with this input schema, if they must.
pub fn invalid_annotation(schema: &Value) -> Option<String> {
    annotations(schema).err()
}

fn annotations(schema: &Value) -> Result<Vec<(String, Vec<String>)>, String> {
    let mut found = Vec::new();
    collect(schema, Some(Vec::new()), &mut found).map(|()| found)
}

/// `path` is None below anything other than `properties`.
fn collect(
    schema: &Value,
    path: Option<Vec<String>>,
    found: &mut Vec<(String, Vec<String>)>,
) -> Result<(), String> {
    if let Some(annotation) = schema.get(ANNOTATION) {
        let is_token = |name: &&str| reqwest::header::HeaderName::try_from(*name).is_ok();
        let is_new = |name: &&str| !found.iter().any(|(known, _)| known.eq_ignore_ascii_case(name));
        let is_simple = ["string", "integer", "boolean"].iter().any(|kind| schema["type"] == *kind);
        let usable = annotation
            .as_str()
            .filter(is_token)
            .filter(is_new)
            .zip(path.clone().filter(|path| is_simple && !path.is_empty()));
        let (name, path) = usable.ok_or_else(|| format!("\"{ANNOTATION}\": {annotation}"))?;
        found.push((name.to_owned(), path));
    }
    for (key, value) in schema.as_object().into_iter().flatten() {
        match value {
            Value::Object(properties) if key == "properties" => {
                for (name, property) in properties {
                    collect(
                        property,
                        path.as_ref()
                            .map(|path| [path.as_slice(), std::slice::from_ref(name)].concat()),
                        found,
                    )?;
                }
            }
            _ if ["default", "examples", "const", "enum"].contains(&key.as_str()) => {}
            Value::Array(schemas) => {
                schemas.iter().try_for_each(|schema| collect(schema, None, found))?
            }
            nested => collect(nested, None, found)?,
        }
    }
    Ok(())
}

fn encode(value: &str) -> String {
    let is_plain = value.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && value.trim() == value
        && !(value.starts_with("=?base64?") && value.ends_with("?="));
    if is_plain {
        value.to_owned()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(value))
    }
}
