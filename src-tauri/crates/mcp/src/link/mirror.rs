//! The modern revision repeats parts of each request in headers, so that gateways can route on
//! them.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::Envelope;

const ANNOTATION: &str = "x-mcp-header";

/// Keywords of a schema under which stands data, and no schema.
const DATA_KEYWORDS: [&str; 4] = ["default", "examples", "const", "enum"];

/// The arguments that each tool wants repeated, by the tool's name.
#[derive(Default)]
pub struct MirroredHeaders(HashMap<String, Vec<MirroredArgument>>);

struct MirroredArgument {
    header: String,
    /// The keys that lead to it.
    path: Vec<String>,
}

impl MirroredHeaders {
    pub fn learn(&mut self, tool_list: &Envelope) {
        for tool in tool_list.get::<Vec<Value>>("tools").unwrap_or_default() {
            if let Some(name) = tool["name"].as_str() {
                // An invalid annotation is reported by `invalid_annotation`, and mirrors nothing.
                let arguments = mirrored_arguments(&tool["inputSchema"]).unwrap_or_default();
                self.0.insert(name.to_owned(), arguments);
            }
        }
    }

    pub fn headers(&self, request: &Envelope, revision: &str) -> Vec<(String, String)> {
        let method = request.method.as_deref().unwrap_or_default();
        let mut headers = vec![
            ("mcp-protocol-version".to_owned(), revision.to_owned()),
            ("mcp-method".to_owned(), encode(method)),
        ];
        let names_subject = matches!(method, "tools/call" | "prompts/get" | "resources/read")
            || method.starts_with("tasks/");
        if names_subject && let Some(subject) = request.subject() {
            headers.push(("mcp-name".to_owned(), encode(&subject)));
            if method == "tools/call" {
                headers.extend(self.argument_headers(&subject, request));
            }
        }
        headers
    }

    fn argument_headers(&self, tool: &str, call: &Envelope) -> Vec<(String, String)> {
        let mirrored = match self.0.get(tool) {
            Some(mirrored) if !mirrored.is_empty() => mirrored,
            _ => return Vec::new(),
        };
        let arguments = call.get::<Value>("arguments").unwrap_or_default();
        let mut headers = Vec::new();
        for MirroredArgument { header, path } in mirrored {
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
    mirrored_arguments(schema).err()
}

/// The error is the first annotation that is invalid.
fn mirrored_arguments(schema: &Value) -> Result<Vec<MirroredArgument>, String> {
    let mut found = Vec::new();
    collect(schema, Some(&[]), &mut found)?;
    Ok(found)
}

/// `path` is None below anything other than `properties`.
fn collect(
    schema: &Value,
    path: Option<&[String]>,
    found: &mut Vec<MirroredArgument>,
) -> Result<(), String> {
    let Some(keywords) = schema.as_object() else { return Ok(()) };
    if let Some(annotation) = keywords.get(ANNOTATION) {
        match valid_argument(annotation, schema, path, found) {
            Some(argument) => found.push(argument),
            None => return Err(format!("\"{ANNOTATION}\": {annotation}")),
        }
    }
    for (keyword, value) in keywords {
        if DATA_KEYWORDS.contains(&keyword.as_str()) {
            continue;
        }
        match value {
            Value::Object(properties) if keyword == "properties" => {
                for (name, property) in properties {
                    let path = path.map(|path| [path, std::slice::from_ref(name)].concat());
                    collect(property, path.as_deref(), found)?;
                }
            }
            Value::Array(schemas) => {
                for schema in schemas {
                    collect(schema, None, found)?;
                }
            }
            nested => collect(nested, None, found)?,
        }
    }
    Ok(())
}

/// An annotation must give a property of a simple type a header's name that no other has.
fn valid_argument(
    annotation: &Value,
    schema: &Value,
    path: Option<&[String]>,
    earlier: &[MirroredArgument],
) -> Option<MirroredArgument> {
    let (header, path) = (annotation.as_str()?, path?);
    let is_header_name = reqwest::header::HeaderName::try_from(header).is_ok();
    let is_taken = earlier.iter().any(|argument| argument.header.eq_ignore_ascii_case(header));
    let is_simple = matches!(schema["type"].as_str(), Some("string" | "integer" | "boolean"));
    if !is_header_name || is_taken || !is_simple || path.is_empty() {
        return None;
    }
    Some(MirroredArgument { header: header.to_owned(), path: path.to_vec() })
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
