//! Copilot CLI's tools, from the requests of 1.0.102 to a Chat Completions API of the user's own.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::tool_offer::{
    Clash, ModelName, OwnName, ToolOffer, change_schemas, is_api_character, start_of,
};
use crate::tool_settings::ToolSettingRules;

const MAX_NAME: usize = 64;

/// It moves these out of a schema, and into its description.
const LIMITS: &[&str] = &[
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "multipleOf",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minItems",
    "maxItems",
    "uniqueItems",
];

pub const OFFER: ToolOffer = ToolOffer {
    name: |server, tool| start_of(&whole_name(server, tool), MAX_NAME).to_owned().into(),
    on_clash: Clash::Renames(number_shortened_names),
    settings: ToolSettingRules {
        admits: |item, tool| item == "*" || item == tool,
        ..ToolSettingRules::COMMON
    },
    definition: |tool| {
        let mut schema = tool.schema_with_properties();
        change_schemas(&mut schema, describe_limits);
        tool.for_chat(tool.description(), schema)
    },
    // Its model also gets the tools that are only for a server's page.
    drops: |_| None,
    ..ToolOffer::COMMON
};

fn whole_name(server: &str, tool: &str) -> String {
    let name = format!("{}-{}", in_ascii(server), in_ascii(tool));
    name.replace(|letter| !is_api_character(letter), "-")
}

/// As a host's name would be written.
fn in_ascii(name: &str) -> String {
    let label = |label: &str| match idna::punycode::encode_str(label) {
        Some(encoded) if !label.is_ascii() => format!("xn--{encoded}"),
        _ => label.to_owned(),
    };
    name.split('.').map(label).collect::<Vec<_>>().join(".")
}

fn number_shortened_names(tools: &[OwnName]) -> Vec<ModelName> {
    let mut taken = HashSet::new();
    let mut names = Vec::new();
    for &OwnName { server, tool } in tools {
        let whole = whole_name(server, tool);
        let mut name = start_of(&whole, MAX_NAME).to_owned();
        let mut number = 1;
        while !taken.insert(name.clone()) && whole.len() > MAX_NAME {
            number += 1;
            let suffix = number.to_string();
            name = format!("{}{suffix}", start_of(&whole, MAX_NAME - suffix.len()));
        }
        names.push(name.into());
    }
    names
}

fn describe_limits(schema: &mut Map<String, Value>) {
    let mut limits = Vec::new();
    for keyword in LIMITS {
        limits.extend(schema.shift_remove(*keyword).map(|value| format!("{keyword}: {value}")));
    }
    if limits.is_empty() {
        return;
    }
    let mut description = format!("{{{}}}", limits.join(", "));
    if let Some(Value::String(own)) = schema.get("description") {
        description = format!("{own}\n\n{description}");
    }
    schema.insert("description".to_owned(), description.into());
}
