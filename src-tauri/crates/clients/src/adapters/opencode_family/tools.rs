//! The tools of both, from their requests to a Chat Completions API.

use std::path::Path;

use serde_json::Value;

use super::places::Kind;
use super::{Program, files_in_force};
use crate::client::Search;
use crate::location::Location;
use crate::restriction::ListHolder;
use crate::tool_offer::{Clash, Listing, Tool, ToolOffer, cleaned};
use crate::tool_settings::{SettingsFile, SettingsInForce, ToolRule, ToolSettings};

/// Permissions of their own, which a server's name may happen to start.
pub const OWN_NAMES: &[&str] = &["doom_loop", "external_directory", "plan_enter", "plan_exit"];

/// Each adds its own `settings`, from [`read`] and [`files`].
pub const OFFER: ToolOffer = ToolOffer {
    name: |server, tool| cleaned(&format!("{server}_{tool}")).into(),
    on_clash: Clash::KeepsLast,
    definition: |tool| {
        let mut schema = tool.schema_with_properties();
        schema["additionalProperties"] = false.into();
        tool.for_chat(tool.description(), schema)
    },
    wrapping,
    // Its model also gets the tools that are only for a server's page.
    drops: |_| None,
    ..ToolOffer::COMMON
};

pub fn files(
    search: &mut Search,
    program: &'static Program,
    folder: Option<&Path>,
) -> Vec<SettingsFile> {
    let in_force = files_in_force(search, program, folder);
    let places = program.places(search.host, folder);
    let mut files = Vec::new();
    for place in in_force.iter().filter_map(|file| places.iter().find(|it| it.file == *file)) {
        let holder = match (&place.kind, &place.project) {
            (Kind::Managed | Kind::Variable, _) => ListHolder::Administrator,
            (_, Some(project)) => ListHolder::Project(project.clone()),
            (_, None) => ListHolder::User,
        };
        files.push(SettingsFile { path: place.file.clone(), holder });
    }
    files
}

/// The rules for all agents, and then those for the one that a session starts with.
pub fn read(settings: &SettingsInForce, usual_agent: &str) -> ToolSettings {
    let mut rules = Vec::new();
    for table in ["tools", "permission"] {
        for file in &settings.files {
            merge_table(&mut rules, settings, file, &[table]);
        }
    }
    let chosen_agent = settings.value(&["default_agent"]);
    let agent = chosen_agent.as_str().unwrap_or(usual_agent);
    let mut of_agent = Vec::new();
    for file in &settings.files {
        for table in ["tools", "permission"] {
            merge_table(&mut of_agent, settings, file, &["agent", agent, table]);
        }
    }
    rules.extend(of_agent);
    ToolSettings { rules, ..ToolSettings::default() }
}

/// A key that comes again changes the earlier rule, and keeps that rule's place.
fn merge_table(
    rules: &mut Vec<ToolRule>,
    settings: &SettingsInForce,
    file: &SettingsFile,
    keys: &[&str],
) {
    let location = Location::new(&file.path, keys);
    let table = match settings.value_at(&location) {
        Some(Value::Object(table)) => table,
        Some(action @ Value::String(_)) => [("*".to_owned(), action)].into_iter().collect(),
        _ => return,
    };
    for (pattern, action) in table {
        let rule = ToolRule {
            allows: !hides(&action),
            written: pattern.clone(),
            pattern,
            location: location.clone(),
            holder: file.holder.clone(),
        };
        match rules.iter_mut().find(|earlier| earlier.pattern == rule.pattern) {
            Some(earlier) => *earlier = rule,
            None => rules.push(rule),
        }
    }
}

/// A tool is hidden only if it is denied whatever its arguments are.
fn hides(action: &Value) -> bool {
    match action.as_object().and_then(|by_argument| by_argument.iter().next_back()) {
        Some((arguments, action)) => arguments == "*" && action == "deny",
        None => *action == false || action == "deny",
    }
}

fn wrapping(Listing { entry, instructions, tools }: &Listing, _: &[&Tool]) -> String {
    let Some(instructions) = instructions else { return String::new() };
    let is_off =
        |tool: &Value| entry.tool_obstacle(tool["name"].as_str().unwrap_or_default()).is_some();
    if !tools.is_empty() && tools.iter().all(is_off) {
        return String::new();
    }
    let indented = instructions.replace('\n', "\n    ");
    format!("  <server name=\"{}\">\n    {indented}\n  </server>\n", entry.name)
}
