//! Gemini CLI's tools, from the requests of 0.72.0.

use serde_json::{Value, json};

use crate::tool_offer::{
    Clash, Listing, ModelName, Tool, ToolOffer, is_api_character, with_underscores,
};
use crate::tool_settings::{SettingsInForce, ToolSettingRules, ToolSettings};

const MAX_NAME: usize = 63;
/// Of a name that is too long, this many characters stay at each end.
const KEPT: usize = 30;

pub const OFFER: ToolOffer = ToolOffer {
    name,
    on_clash: Clash::KeepsLast,
    settings: ToolSettingRules { read, admits, ..ToolSettingRules::COMMON },
    definition,
    wrapping,
    // Its model also gets the tools that are only for a server's page.
    drops: |_| None,
    ..ToolOffer::COMMON
};

/// An item of `includeTools` may have arguments after the name.
pub fn admits(item: &str, tool: &str) -> bool {
    item.strip_prefix(tool).is_some_and(|rest| rest.is_empty() || rest.starts_with('('))
}

fn name(server: &str, tool: &str) -> ModelName {
    let joined = format!("{server}_{tool}");
    let prefixed = format!("mcp_{}", joined.strip_prefix("mcp_").unwrap_or(&joined));
    let name =
        with_underscores(&prefixed, |letter| is_api_character(letter) || ".:".contains(letter));
    if name.len() <= MAX_NAME {
        return name.into();
    }
    format!("{}...{}", &name[..KEPT], &name[name.len() - KEPT..]).into()
}

/// `tools.exclude` takes a tool's name with or without its prefix.
fn read(settings: &SettingsInForce) -> ToolSettings {
    let rules = settings.denied_in(&["tools", "exclude"], |item| {
        if item.starts_with("mcp_") { item.to_owned() } else { settings.entry.model_name_of(item) }
    });
    ToolSettings { rules, ..ToolSettings::default() }
}

/// It gives every tool one more parameter.
fn definition(tool: &Tool) -> Value {
    let mut schema = tool.schema_with_properties();
    schema["properties"]["wait_for_previous"] = json!({
        "type": "boolean",
        "description": "Set to true to wait for all previously requested tools in this turn to \
            complete before starting. Set to false (or omit) to run in parallel. Use true when \
            this tool depends on the output of previous tools.",
    });
    tool.for_gemini(schema)
}

fn wrapping(Listing { entry, instructions, .. }: &Listing, _: &[&Tool]) -> String {
    let Some(instructions) = instructions else { return String::new() };
    format!(
        "The following are instructions provided by the tool server '{}':\n---[start of server \
         instructions]---\n{instructions}\n---[end of server instructions]---\n",
        entry.name
    )
}
