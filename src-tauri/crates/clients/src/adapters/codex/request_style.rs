//! What Codex 0.177.4 adds to a request, as seen from a gateway.

use mcplumb_models::{Api, Feature, FeatureSwitch, RequestStyle};
use serde_json::{Value, json};

use super::user_file;
use crate::client::Search;

const DEFAULT_MODEL: &str = "gpt-6.3-astra";
/// For these, its tools are an item of the input.
const WITH_TOOLS_IN_INPUT: [&str; 2] = ["gpt-5.6-", "gpt-6"];
/// For this one, servers' tools are found by a search.
const WITH_TOOL_SEARCH: &str = "gpt-5.5";

pub fn of(search: &mut Search, written_model: &str) -> RequestStyle {
    let config = search.value(&user_file(search.host), &[]);
    let model = if written_model.is_empty() { DEFAULT_MODEL } else { written_model };
    let mut features = vec![
        Feature::new("input[].role = developer", json!({ "input": [developer_message()] })),
        Feature::sealed_reasoning(),
        Feature::cache_key(),
        Feature::new("client_metadata", json!({ "client_metadata": { "session_id": "test" } })),
    ];
    if WITH_TOOLS_IN_INPUT.iter().any(|start| model.starts_with(start)) {
        features.extend(with_tools_in_input());
    } else {
        features.extend(with_list_of_tools(model, &config));
    }
    if let Some(effort) = config["model_reasoning_effort"].as_str() {
        let name = format!("reasoning.effort = {effort}, from model_reasoning_effort");
        features.push(Feature::new(&name, json!({ "reasoning": { "effort": effort } })));
    }
    if let Some(tier) = config["service_tier"].as_str() {
        let name = format!("service_tier = {tier}, from config.toml");
        features.push(Feature::new(&name, json!({ "service_tier": tier })));
    }
    RequestStyle { model: Some(model.to_owned()), ..RequestStyle::with_features(features) }
}

fn developer_message() -> Value {
    let content = [json!({ "type": "input_text", "text": "Use no tool." })];
    json!({ "type": "message", "role": "developer", "content": content })
}

fn with_tools_in_input() -> [Feature; 2] {
    let tools = [namespace("functions", &[custom_tool(), function()])];
    let members = json!({
        "input": [{ "type": "additional_tools", "role": "developer", "tools": tools }],
        "tool_choice": "auto",
        "parallel_tool_calls": false,
        "reasoning": { "effort": "low", "context": "all_turns" },
    });
    let tools = Feature {
        header: Some(("x-openai-internal-codex-responses-lite", "true")),
        ..Feature::new("input[].type = additional_tools", members)
    };
    [tools, verbosity()]
}

fn with_list_of_tools(model: &str, config: &Value) -> Vec<Feature> {
    let members =
        json!({ "tools": [function()], "tool_choice": "auto", "parallel_tool_calls": true });
    let mut features = vec![Feature::new("tools", members)];
    if model.starts_with(WITH_TOOL_SEARCH) {
        let search = json!({
            "type": "tool_search",
            "execution": "client",
            "description": "Not to be used.",
            "parameters": { "type": "object", "properties": {} },
        });
        let effort = Feature::new("reasoning", json!({ "reasoning": { "effort": "medium" } }));
        features.extend([tool_of_type(custom_tool()), tool_of_type(search), verbosity(), effort]);
    } else {
        features.push(tool_of_type(namespace("mcp__test", &[function()])));
        if config["model_reasoning_summary"] != "none" {
            let members = json!({ "reasoning": { "summary": "auto" } });
            let off = FeatureSwitch::Line(r#"model_reasoning_summary = "none""#);
            features.push(Feature::new("reasoning.summary", members).switched_off_by(off));
        }
    }
    if config["web_search"] != "disabled" {
        let search = tool_of_type(json!({ "type": "web_search", "external_web_access": false }));
        features.push(search.switched_off_by(FeatureSwitch::Line(r#"web_search = "disabled""#)));
    }
    features
}

fn tool_of_type(tool: Value) -> Feature {
    let name = format!("tools[].type = {}", tool["type"].as_str().unwrap_or_default());
    Feature::new(&name, json!({ "tools": [tool] }))
}

fn function() -> Value {
    Feature::tools(Api::Responses).members["tools"][0].take()
}

fn custom_tool() -> Value {
    json!({ "type": "custom", "name": "no_text", "description": "Not to be used." })
}

fn namespace(name: &str, tools: &[Value]) -> Value {
    json!({ "type": "namespace", "name": name, "description": "Not to be used.", "tools": tools })
}

fn verbosity() -> Feature {
    Feature::new("text.verbosity", json!({ "text": { "verbosity": "low" } }))
}
