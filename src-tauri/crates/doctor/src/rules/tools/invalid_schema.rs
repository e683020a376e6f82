//! A tool's definition is invalid, and some clients then show none of the server's tools.

use mcplumb_findings::{Code, Text, text};
use serde_json::{Value, json};

use crate::case::{Case, Tool};
use crate::rule::{Hit, Rule, Weight};
use crate::schema::{self, Violation};

pub const RULE: Rule = Rule { code: Code::InvalidSchema, check };

/// What is wrong under one key of a tool's definition.
struct Fault {
    key: &'static str,
    violation: Violation,
}

fn check(case: &Case) -> Vec<Hit> {
    let mut hits = Vec::new();
    for Tool { name, definition } in case.offered_tools() {
        let Some(Fault { key, violation }) = first_fault(definition) else {
            hits.extend(boolean_parameter(name, definition));
            continue;
        };
        let path = &violation.path;
        let message = text!(
            "{key}{path} of the tool {name} is invalid. Some clients then drop all of this \
             server's tools.",
            "工具 {name} 的 {key}{path} 无效。有些客户端会因此丢弃该服务器的全部工具。"
        );
        let hit = Hit::new(Weight::Error, message, fix(&definition[key], path));
        hits.push(hit.evidence(format!("{key}{path}: {}", violation.message)));
    }
    hits
}

/// JSON Schema allows it, but the protocol's own schema wants an object for each parameter.
fn boolean_parameter(name: &str, definition: &Value) -> Option<Hit> {
    let parameters = definition["inputSchema"]["properties"].as_object()?;
    let (parameter, schema) = parameters.iter().find(|(_, schema)| schema.is_boolean())?;
    let message = text!(
        "The parameter {parameter} of the tool {name} has the bare schema {schema}. Some clients \
         then drop all of this server's tools.",
        "工具 {name} 的参数 {parameter} 的 schema 只是 {schema}。有些客户端会因此丢弃该服务器的全部工具。"
    );
    let fix = text!(
        "Update the server, or write an object such as {{}} there.",
        "请更新服务器，或在该处写一个对象，例如 {{}}。"
    );
    Some(Hit::new(Weight::Warning, message, fix))
}

fn first_fault(definition: &Value) -> Option<Fault> {
    if !definition["name"].is_string() {
        return Some(Fault { key: "name", violation: Violation::new("", "must be a string") });
    }
    for key in ["inputSchema", "outputSchema"] {
        if definition[key].is_object()
            && let Some(violation) = schema::fault(&definition[key])
        {
            return Some(Fault { key, violation });
        }
    }
    if definition["inputSchema"]["type"] != "object" {
        let violation = Violation::new("/type", "must be \"object\"");
        return Some(Fault { key: "inputSchema", violation });
    }
    None
}

fn fix(faulty: &Value, path: &str) -> Text {
    let empty_list = json!([]);
    if *faulty == empty_list || faulty.pointer(path) == Some(&empty_list) {
        text!(
            "PHP writes an empty array as []. Use new stdClass() or (object) [].",
            "PHP 会把空数组写成 []。请改用 new stdClass() 或 (object) []。"
        )
    } else if path == "/type" && faulty.get("type").is_none() {
        text!(
            "Have the server add \"type\": \"object\", which is missing there.",
            "请让服务器在该处补上缺少的 \"type\": \"object\"。"
        )
    } else {
        text!("Correct it in the server.", "请在服务器中修正。")
    }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    #[test]
    fn a_parameter_whose_schema_is_true_is_a_warning() {
        let schema = json!({ "type": "object", "properties": { "value": true } });
        let report = Scenario::recorded("codex").tool_taking(schema).report(RULE);
        assert!(report.starts_with("warning invalid-schema\nmessage: The parameter value"));
    }

    #[test]
    fn phps_empty_array() {
        let scenario =
            Scenario::recorded("codex").tool_taking(json!({ "type": "object", "properties": [] }));
        assert_snapshot!(scenario.report(RULE), @r#"
        error invalid-schema
        message: inputSchema/properties of the tool search is invalid. Some clients then drop all
          of this server's tools.
        fix: PHP writes an empty array as []. Use new stdClass() or (object) [].
        evidence: inputSchema/properties: value is not of type "object"
        "#);
    }

    #[test]
    fn a_missing_name_a_missing_type_and_a_dangling_reference() {
        let scenario = Scenario::recorded("codex")
            .tool(json!({ "inputSchema": { "type": "object" } }))
            .tool(json!({ "name": "untyped", "inputSchema": {} }))
            .tool_taking(
                json!({ "type": "object", "properties": { "a": { "$ref": "#/$defs/A" } } }),
            );
        assert_snapshot!(scenario.report(RULE), @r##"
        error invalid-schema
        message: name of the tool ? is invalid. Some clients then drop all of this server's tools.
        fix: Correct it in the server.
        evidence: name: must be a string

        error invalid-schema
        message: inputSchema/type of the tool untyped is invalid. Some clients then drop all of
          this server's tools.
        fix: Have the server add "type": "object", which is missing there.
        evidence: inputSchema/type: must be "object"

        error invalid-schema
        message: inputSchema/properties/a of the tool search is invalid. Some clients then drop
          all of this server's tools.
        fix: Correct it in the server.
        evidence: inputSchema/properties/a: "#/$defs/A" leads nowhere
        "##);
    }

    #[test]
    fn silent_for_a_bare_object_and_for_a_tool_that_is_switched_off() {
        Scenario::recorded("codex").tool_taking(json!({ "type": "object" })).assert_silent(RULE);
        Scenario::command("codex", &["server"])
            .tool_taking(json!([]))
            .server_with(|server| server.disabled_tools.push("search".into()))
            .assert_silent(RULE);
    }
}
