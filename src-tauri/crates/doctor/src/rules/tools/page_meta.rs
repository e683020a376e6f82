//! A tool's `_meta.ui` is written so that a host ignores it, or takes it for something else.

use mcplumb_findings::{Code, Text, text};
use serde_json::Value;

use crate::case::{Case, Tool};
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::PageMeta, check };

fn check(case: &Case) -> Vec<Hit> {
    let mut hits = Vec::new();
    for Tool { name, definition } in case.offered_tools() {
        for (key, value) in definition["_meta"]["ui"].as_object().into_iter().flatten() {
            let Some(fix) = correction(key, value) else { continue };
            let message = text!(
                "The _meta.ui.{key} of the tool {name} does not work as it is written.",
                "工具 {name} 的 _meta.ui.{key} 按现在的写法不起作用。"
            );
            hits.push(
                Hit::new(Weight::Warning, message, fix).evidence(format!("{key:?}: {value}")),
            );
        }
    }
    hits
}

fn correction(key: &str, value: &Value) -> Option<Text> {
    let is_party = |party: &Value| party == "model" || party == "app";
    match key {
        _ if value.is_null() => None,
        "resourceUri" if value.as_str().is_none_or(str::is_empty) => {
            Some(text!("Give the page's ui:// address.", "请写上页面的 ui:// 地址。"))
        }
        "visibility" if !value.as_array().is_some_and(|list| list.iter().all(is_party)) => {
            Some(text!(
                "Make it a list of \"model\", \"app\" or both.",
                "请写成由 \"model\"、\"app\" 或两者组成的列表。"
            ))
        }
        "csp" | "permissions" => Some(text!(
            "Move it to the _meta.ui of the page, in the server's answer to resources/read.",
            "请把它移到页面的 _meta.ui 中，即服务器对 resources/read 的应答里。"
        )),
        _ => None,
    }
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
        evidence: "visibility": "app"
        "#);
    }

    #[test]
    fn each_slip_is_named() {
        let slips = json!({ "resourceUri": 7, "visibility": ["App"], "csp": {} });
        assert_eq!(with(slips).report(RULE).matches("warning page-meta").count(), 3);
    }

    #[test]
    fn silent_for_sound_and_absent_values() {
        with(json!({ "resourceUri": "ui://a", "visibility": ["app"], "csp": null }))
            .assert_silent(RULE);
    }
}
