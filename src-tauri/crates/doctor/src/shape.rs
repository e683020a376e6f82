//! Whether a tool's result has the shape that the protocol and the tool's own schema promise.

use serde_json::Value;

use crate::schema::{Violation, violations};

pub fn result_faults(result: &Value, tool: &Value) -> Vec<Violation> {
    let mut faults = Vec::new();
    let mut expect = |fits: bool, path: String, what: &str| {
        faults.extend((!fits).then(|| Violation { path, message: format!("must be {what}") }))
    };
    // These are steps on the way to a result.
    if result.get("task").is_some()
        || result["resultType"].as_str().is_some_and(|kind| kind != "complete")
    {
        return faults;
    }
    expect(result["content"].is_array(), "/content".into(), "a list of content blocks");
    expect(result.get("isError").is_none_or(Value::is_boolean), "/isError".into(), "true or false");
    for (index, block) in result["content"].as_array().into_iter().flatten().enumerate() {
        let strings: &[&str] = match block["type"].as_str() {
            Some("text") => &["/text"],
            Some("image" | "audio") => &["/data", "/mimeType"],
            Some("resource_link") => &["/uri", "/name"],
            Some("resource") if block["resource"].get("blob").is_some() => {
                &["/resource/uri", "/resource/blob"]
            }
            Some("resource") => &["/resource/uri", "/resource/text"],
            _ => &[],
        };
        expect(
            !strings.is_empty(),
            format!("/content/{index}/type"),
            "text, image, audio, resource or resource_link",
        );
        for field in strings {
            expect(
                block.pointer(field).is_some_and(Value::is_string),
                format!("/content/{index}{field}"),
                "a string",
            );
        }
        expect(
            !block["data"].as_str().is_some_and(|data| data.starts_with("data:")),
            format!("/content/{index}/data"),
            "bare base64, not a data: URL",
        );
    }
    if let Some(schema) =
        tool.get("outputSchema").filter(|schema| schema.is_object() && result["isError"] != true)
    {
        let structured = result.get("structuredContent");
        expect(
            structured.is_some(),
            "/structuredContent".into(),
            "present, because the tool has an output schema",
        );
        let mismatches =
            structured.and_then(|structured| violations(schema, structured)).unwrap_or_default();
        faults.extend(mismatches.into_iter().map(|mismatch| Violation {
            path: format!("/structuredContent{}", mismatch.path),
            ..mismatch
        }));
    }
    faults
}
