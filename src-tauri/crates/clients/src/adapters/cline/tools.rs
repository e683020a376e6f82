//! Cline's tools, from the requests of its CLI 3.0.76 to a Chat Completions API.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::data_dir;
use crate::restriction::ListHolder;
use crate::tool_offer::{ModelName, Tool, ToolOffer, sha1_digits, start_of};
use crate::tool_settings::{SettingsFile, ToolSettingRules, ToolSettings};

const DISABLED: &[&str] = &["disabledTools"];
const MAX_NAME: usize = 64;
const HASH_DIGITS: usize = 8;

pub const OFFER: ToolOffer = ToolOffer {
    name,
    settings: ToolSettingRules {
        read: |settings| ToolSettings {
            rules: settings.denied_in(DISABLED, str::to_owned),
            deny_list: settings.in_users_file(DISABLED),
            ..ToolSettings::default()
        },
        files: Some(|search, _| {
            let path = data_dir(search.host).join("settings").join("global-settings.json");
            vec![SettingsFile { path, holder: ListHolder::User }]
        }),
        ..ToolSettingRules::COMMON
    },
    definition,
    ..ToolOffer::COMMON
};

/// A name that has to be changed gets a hash of what it was.
fn name(server: &str, tool: &str) -> ModelName {
    static REFUSED: LazyLock<Regex> = LazyLock::new(|| Regex::new("[^a-zA-Z0-9_-]+").unwrap());
    let joined = format!("{server}__{tool}");
    let cleaned = REFUSED.replace_all(&joined, "_");
    if cleaned == joined && joined.len() <= MAX_NAME {
        return joined.into();
    }
    let start = start_of(&cleaned, MAX_NAME - HASH_DIGITS - 1);
    format!("{start}_{}", sha1_digits(&joined, HASH_DIGITS)).into()
}

fn definition(tool: &Tool) -> Value {
    let mut schema = tool.schema();
    if let Some(members) = schema.as_object_mut() {
        members.shift_remove("$schema");
    }
    match tool.description().trim() {
        "" => {
            let (name, server) = (tool.name(), tool.server());
            tool.for_chat(&format!("Execute MCP tool \"{name}\" from server \"{server}\"."), schema)
        }
        description => tool.for_chat(description, schema),
    }
}
