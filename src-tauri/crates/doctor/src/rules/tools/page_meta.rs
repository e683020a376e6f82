//! A tool's `_meta.ui` is written so that a host ignores it, or takes it for something else.

use mcplumb_findings::{Code, Text, text};
use serde_json::Value;

use crate::case::{Case, Tool};
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::PageMeta, check };

fn check(case: &Case) -> Vec<Hit> {
    let mut hits = Vec::new();
    for Tool { name, definition } in case.offered_tools() {
        for (path, value) in members_of(definition) {
            let Some(fix) = correction(&path, value) else { continue };
            let message = text!(
                "The {path} of the tool {name} does not work as it is written.",
                "工具 {name} 的 {path} 按现在的写法不起作用。"
            );
            hits.push(Hit::new(Weight::Warning, message, fix).evidence(format!("{path}: {value}")));
        }
    }
    hits
}

/// All that may be meant for a page, each by its path.
fn members_of(tool: &Value) -> Vec<(String, &Value)> {
    let mut members = vec![("meta.ui".to_owned(), &tool["meta"]["ui"])];
    for (path, object) in [("_meta", &tool["_meta"]), ("_meta.ui", &tool["_meta"]["ui"])] {
        for (key, value) in object.as_object().into_iter().flatten() {
            members.push((format!("{path}.{key}"), value));
        }
    }
    members.retain(|(_, value)| !value.is_null());
    members
}

fn correction(path: &str, value: &Value) -> Option<Text> {
    let as_it_should_be = || {
        text!(
            r#"Write "_meta": {{"ui": {{"resourceUri": "ui://…"}}}}."#,
            r#"请写成 "_meta": {{"ui": {{"resourceUri": "ui://…"}}}}。"#
        )
    };
    match path {
        "_meta.ui.resourceUri" | "_meta.ui/resourceUri" => {
            value.as_str().is_none_or(str::is_empty).then(as_it_should_be)
        }
        "_meta.ui" if !value.is_object() => Some(as_it_should_be()),
        "meta.ui" => Some(as_it_should_be()),
        "_meta.ui.visibility" if !is_visibility(value) => Some(text!(
            "Make it a list of \"model\", \"app\" or both.",
            "请写成由 \"model\"、\"app\" 或两者组成的列表。"
        )),
        "_meta.ui.csp" | "_meta.ui.permissions" => Some(text!(
            "Move it to the _meta.ui of the page, in the server's answer to resources/read.",
            "请把它移到页面的 _meta.ui 中，即服务器对 resources/read 的应答里。"
        )),
        _ if path.to_lowercase().replace(['_', '-'], "").ends_with(".resourceuri") => {
            Some(as_it_should_be())
        }
        _ => None,
    }
}

fn is_visibility(value: &Value) -> bool {
    let is_party = |party: &Value| party == "model" || party == "app";
    value.as_array().is_some_and(|list| !list.is_empty() && list.iter().all(is_party))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;
    use serde_json::json;

    use super::*;
    use crate::scenario::Scenario;

    fn with(ui: Value) -> Scenario {
        Scenario::recorded("codex").tool(json!({ "name": "poll", "_meta": { "ui": ui } }))
    }

    #[test]
    fn a_visibility_that_is_no_list() {
        assert_snapshot!(with(json!({ "visibility": "app" })).report(RULE), @r#"
        warning page-meta
        message: The _meta.ui.visibility of the tool poll does not work as it is written.
        fix: Make it a list of "model", "app" or both.
        evidence: _meta.ui.visibility: "app"
        "#);
    }

    #[test]
    fn each_slip_is_named() {
        let slips = json!({ "resourceUri": 7, "visibility": ["App"], "csp": {} });
        assert_eq!(with(slips).report(RULE).matches("warning page-meta").count(), 3);
        for tool in [
            json!({ "_meta": { "ui": "ui://a" } }),
            json!({ "_meta": { "ui": { "resource_uri": "ui://a" } } }),
            json!({ "_meta": { "resourceUri": "ui://a" } }),
            json!({ "_meta": { "ui/resourceUri": "" } }),
            json!({ "meta": { "ui": { "resourceUri": "ui://a" } } }),
        ] {
            let report = Scenario::recorded("codex").tool(tool).report(RULE);
            assert!(report.contains(r#"fix: Write "_meta": {"ui": {"resourceUri""#), "{report}");
        }
    }

    #[test]
    fn silent_for_sound_and_absent_values() {
        with(json!({ "resourceUri": "ui://a", "visibility": ["app"], "csp": null }))
            .assert_silent(RULE);
    }
}
