//! Qwen Code's tools, from the requests of 0.24.4 to a Chat Completions API.

use mcplumb_findings::{Text, text};
use serde_json::{Map, Value, json};

use crate::adapters::gemini::tools::admits;
use crate::tool_offer::{
    Clash, Listing, Tool, ToolOffer, abridged, change_schemas, cleaned, fnv_hash, only_for_apps,
    start_of,
};
use crate::tool_settings::{Delivery, SettingsInForce, ToolSettingRules, ToolSettings};

const MAX_NAME: usize = 63;
const HASH_DIGITS: u32 = 7;
const MAX_SUMMARY: usize = 160;

pub const OFFER: ToolOffer = ToolOffer {
    name: |server, tool| fitted(&format!("mcp__{server}__{tool}")).into(),
    on_clash: Clash::KeepsLast,
    drops: |tool| only_for_apps(tool).or_else(|| within_excluded_text(tool)),
    settings: ToolSettingRules { read, admits, ..ToolSettingRules::COMMON },
    definition,
    mention,
    wrapping,
};

/// It looks for the name in `excludeTools` in the same way where that is a string.
fn within_excluded_text(tool: &Tool) -> Option<Text> {
    let excluded = tool.entry.value["excludeTools"].as_str()?;
    if !excluded.contains(tool.listed["name"].as_str()?) {
        return None;
    }
    Some(text!("Its name is part of excludeTools.", "它的名称包含在 excludeTools 中。"))
}

/// A name that has to be changed gets a hash of what it was, in base 36.
fn fitted(name: &str) -> String {
    let cleaned = cleaned(name);
    if cleaned == name && name.len() <= MAX_NAME {
        return cleaned;
    }
    let hash = fnv_hash(name);
    let digit = |place| char::from_digit(hash / 36_u32.pow(place) % 36, 36);
    let digits: String = (0..HASH_DIGITS).rev().filter_map(digit).collect();
    format!("{}_{digits}", start_of(&cleaned, MAX_NAME - digits.len() - 1))
}

fn read(settings: &SettingsInForce) -> ToolSettings {
    let rules = settings.denied_in(&["tools", "disabled"], fitted);
    // With a threshold it sends all while that fits a share of a context of unknown size.
    let is_whole = settings.value(&["tools", "toolSearch", "enabled"]) == false
        || settings.value(&["tools", "toolSearch", "threshold"]).as_f64() > Some(0.0)
        || settings.entry.value["alwaysLoadTools"] == true;
    let delivery = if is_whole { Delivery::Whole } else { Delivery::OnDemand };
    ToolSettings { delivery, rules, deny_list: settings.in_users_file(&["tools", "disabled"]) }
}

/// One that is loaded on demand comes as the result of a search.
fn definition(tool: &Tool) -> Value {
    match tool.delivery() {
        Delivery::Whole => {
            let mut schema = tool.schema();
            change_schemas(&mut schema, relax);
            tool.for_chat(tool.description(), schema)
        }
        Delivery::OnDemand => tool.for_gemini(tool.schema()),
    }
}

/// It drops what some gateways refuse, or take to mean that every parameter is required.
fn relax(schema: &mut Map<String, Value>) {
    schema.retain(|keyword, _| !["$schema", "$id", "uniqueItems"].contains(&keyword.as_str()));
    let parameters = schema.get("properties").and_then(Value::as_object).map_or(0, Map::len);
    let required = schema.get("required").and_then(Value::as_array).map_or(0, Vec::len);
    if parameters > required && schema.get("additionalProperties") == Some(&Value::Bool(false)) {
        schema.shift_remove("additionalProperties");
    }
}

fn mention(tool: &Tool) -> Option<String> {
    let first_line = tool.description().lines().next().unwrap_or_default().trim();
    Some(format!("- \"{}\": {}\n", tool.model_name, json!(abridged(first_line, MAX_SUMMARY))))
}

fn wrapping(Listing { entry, instructions, .. }: &Listing, tools: &[&Tool]) -> String {
    let mut text = String::new();
    if let Some(instructions) = instructions {
        text += &format!("### {}\n{instructions}\n", entry.name);
    }
    if tools.iter().any(|tool| tool.delivery() == Delivery::OnDemand) {
        text += &format!("#### {}\n", entry.name);
    }
    text
}
