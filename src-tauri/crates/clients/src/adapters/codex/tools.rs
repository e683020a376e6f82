//! Codex's tools, from the requests of 0.177.4. Each server is a namespace of the Responses API.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use crate::Owner;
use crate::tool_offer::{
    Clash, Listing, ModelName, OwnName, Tool, ToolOffer, abridged, change_schemas, only_for_apps,
    sha1_digits, start_of,
};
use crate::tool_settings::{Delivery, SettingsInForce, ToolSettingRules, ToolSettings};

/// Of a namespace, two underscores and a name together.
const MAX_NAME: usize = 128;
const HASH_DIGITS: usize = 12;
const MAX_NAMESPACE_SUMMARY: usize = 250;

/// The models that it knows, all of which search for tools. Its default is one of them.
const KNOWN_MODELS: &[&str] = &["gpt-5.5", "gpt-5.6-", "gpt-6-", "gpt-6.", "gpt-daybreak-"];

/// It drops every other keyword of a schema.
const KEYWORDS: &[&str] = &[
    "type",
    "description",
    "enum",
    "items",
    "minItems",
    "properties",
    "required",
    "additionalProperties",
    "anyOf",
    "oneOf",
    "allOf",
    "$ref",
    "$defs",
    "definitions",
];

pub const OFFER: ToolOffer = ToolOffer {
    name: |server, tool| fitted(namespace_of(server), cleaned(tool), &tool_identity(server, tool)),
    on_clash: Clash::Renames(keep_apart),
    drops: only_for_apps,
    settings: ToolSettingRules { read, ..ToolSettingRules::COMMON },
    definition,
    mention: |_| Some(String::new()),
    wrapping,
};

fn read(settings: &SettingsInForce) -> ToolSettings {
    let is_known = match settings.value(&["model"]).as_str() {
        None => true,
        Some(model) => {
            let name = model.split_once('/').map_or(model, |(_vendor, name)| name);
            KNOWN_MODELS.iter().any(|known| name.starts_with(known))
        }
    };
    let delivery = if is_known { Delivery::OnDemand } else { Delivery::Whole };
    ToolSettings { delivery, ..ToolSettings::default() }
}

fn cleaned(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

fn namespace_of(server: &str) -> String {
    let cleaned = cleaned(server);
    if cleaned.starts_with("mcp__") { cleaned } else { format!("mcp__{cleaned}") }
}

fn server_identity(server: &str) -> String {
    format!("{server}\0{server}\0")
}

fn tool_identity(server: &str, tool: &str) -> String {
    format!("{}\0{tool}\0{tool}", server_identity(server))
}

fn suffix_for(identity: &str) -> String {
    format!("_{}", sha1_digits(identity, HASH_DIGITS))
}

fn fitted(namespace: String, name: String, identity: &str) -> ModelName {
    let room = MAX_NAME.saturating_sub(namespace.len() + 2);
    if name.len() <= room {
        return ModelName { namespace: Some(namespace), name };
    }
    let suffix = suffix_for(identity);
    let namespace = start_of(&namespace, MAX_NAME - 2 - suffix.len()).to_owned();
    let name = format!("{}{suffix}", start_of(&name, room.saturating_sub(suffix.len())));
    ModelName { namespace: Some(namespace), name }
}

/// Every party to a clash gets a hash, whether they are servers or tools of one server.
fn keep_apart(tools: &[OwnName]) -> Vec<ModelName> {
    let mut servers_by_namespace: HashMap<String, HashSet<&str>> = HashMap::new();
    let mut tools_by_name: HashMap<(&str, String), HashSet<&str>> = HashMap::new();
    for &OwnName { server, tool } in tools {
        servers_by_namespace.entry(namespace_of(server)).or_default().insert(server);
        tools_by_name.entry((server, cleaned(tool))).or_default().insert(tool);
    }
    let mut names = Vec::new();
    for &OwnName { server, tool } in tools {
        let identity = tool_identity(server, tool);
        let (mut namespace, mut name) = (namespace_of(server), cleaned(tool));
        if servers_by_namespace[&namespace].len() > 1 {
            namespace += &suffix_for(&server_identity(server));
        }
        if tools_by_name[&(server, name.clone())].len() > 1 {
            name += &suffix_for(&identity);
        }
        names.push(fitted(namespace, name, &identity));
    }
    names
}

fn definition(tool: &Tool) -> Value {
    let mut schema = tool.schema_with_properties();
    change_schemas(&mut schema, simplify);
    json!({
        "type": "function",
        "name": tool.model_name.name,
        "description": description_of(tool),
        "strict": false,
        "parameters": schema,
    })
}

fn description_of(tool: &Tool) -> String {
    let Owner::Plugin { name } = &tool.entry.source.owner else {
        return tool.description().to_owned();
    };
    let (own, note) = (tool.description().trim(), format!("This tool is part of plugin `{name}`."));
    match own.chars().last() {
        None => note,
        Some('.' | '!' | '?') => format!("{own} {note}"),
        Some(_) => format!("{own}. {note}"),
    }
}

fn simplify(schema: &mut Map<String, Value>) {
    if let Some(only) = schema.remove("const") {
        schema.insert("enum".to_owned(), json!([only]));
    }
    schema.retain(|keyword, _| KEYWORDS.contains(&keyword.as_str()));
}

fn wrapping(Listing { instructions, .. }: &Listing, tools: &[&Tool]) -> String {
    let Some(first) = tools.first() else { return String::new() };
    let name = first.model_name.namespace.as_deref().unwrap_or_default();
    match (first.delivery(), instructions.map(str::trim)) {
        (Delivery::OnDemand, None) => format!("- {name}\n"),
        (Delivery::OnDemand, Some(instructions)) => {
            let first_line = instructions.lines().next().unwrap_or_default();
            format!("- {name}: {}\n", abridged(first_line, MAX_NAMESPACE_SUMMARY))
        }
        (Delivery::Whole, instructions) => {
            let usual = format!("Tools in the {name} namespace.");
            let description = instructions.unwrap_or(&usual);
            json!({ "type": "namespace", "name": name, "description": description, "tools": [] })
                .to_string()
        }
    }
}
