//! What a server offers, as a file to commit, and how that has changed.

mod schemas;

use std::collections::BTreeMap;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::schemas::{Side, breaks};
use crate::Offerings;

const VERSION: u32 = 1;

/// By name or address, so that a server's order makes no difference.
type Items = BTreeMap<String, Value>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    mcplumb_snapshot: u32,
    #[serde(default)]
    tools: Items,
    #[serde(default)]
    prompts: Items,
    #[serde(default)]
    resources: Items,
    #[serde(default)]
    resource_templates: Items,
}

pub struct SnapshotChange {
    pub is_breaking: bool,
    /// `tool`, `prompt`, `resource` or `template`.
    pub kind: &'static str,
    pub name: String,
    pub what: Text,
}

impl Snapshot {
    /// A list that failed would look as if all of it were gone, so that is an error.
    pub fn of(offerings: &Offerings) -> Result<Self> {
        if let Some(problem) = offerings.problems.first() {
            return Err(problem.clone());
        }
        Ok(Self {
            mcplumb_snapshot: VERSION,
            tools: by_key(&offerings.tools, "name"),
            prompts: by_key(&offerings.prompts, "name"),
            resources: by_key(&offerings.resources, "uri"),
            resource_templates: by_key(&offerings.templates, "uriTemplate"),
        })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let snapshot: Self = serde_json::from_str(text).map_err(|error| {
            let message = text!(
                "The file is no snapshot, and has not been changed: {error}",
                "该文件不是快照，也未被改动：{error}"
            );
            let fix = text!(
                "Mend it, or delete it and use --update.",
                "请修复它，或删除后使用 --update。"
            );
            Problem::new(Code::BadInput, message).fix(fix)
        })?;
        if snapshot.mcplumb_snapshot > VERSION {
            let message =
                text!("The snapshot is from a newer mcplumb.", "该快照来自更新版本的 mcplumb。");
            return Err(Problem::new(Code::NewerFormat, message)
                .fix(text!("Upgrade mcplumb.", "请升级 mcplumb。")));
        }
        Ok(snapshot)
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("plain data") + "\n"
    }

    /// The breaking ones come first.
    pub fn changes_to(&self, new: &Self) -> Vec<SnapshotChange> {
        let mut changes = Vec::new();
        for (kind, old, new) in [
            ("tool", &self.tools, &new.tools),
            ("prompt", &self.prompts, &new.prompts),
            ("resource", &self.resources, &new.resources),
            ("template", &self.resource_templates, &new.resource_templates),
        ] {
            let mut note = |name: &String, is_breaking, what| {
                changes.push(SnapshotChange { is_breaking, kind, name: name.clone(), what });
            };
            let mut added: Vec<_> =
                new.iter().filter(|(name, _)| !old.contains_key(*name)).collect();
            for (name, before) in old {
                if let Some(now) = new.get(name) {
                    if mcplumb_clients::document::same(before, now) {
                        continue;
                    }
                    let broken = breaks_of(kind, before, now);
                    if broken.is_empty() {
                        let places = differing_places(before, now, "").join(", ");
                        note(name, false, text!("changed at {places}", "以下位置有变化：{places}"));
                    }
                    broken.into_iter().for_each(|what| note(name, true, what));
                } else if let Some(index) = added.iter().position(|(_, now)| is_alike(before, now))
                {
                    let (other, _) = added.remove(index);
                    note(name, true, text!("renamed to {other}", "已改名为 {other}"));
                } else {
                    note(name, true, text!("removed", "已删除"));
                }
            }
            added.into_iter().for_each(|(name, _)| note(name, false, text!("added", "新增")));
        }
        changes.sort_by_key(|change| !change.is_breaking);
        changes
    }
}

fn by_key(listed: &[String], key: &str) -> Items {
    let mut items = Items::new();
    for json in listed {
        let mut item: Map<String, Value> = serde_json::from_str(json).unwrap_or_default();
        let name = item.shift_remove(key).unwrap_or_default();
        // A faulty server may list one name twice.
        let name = mcplumb_clients::free_name(name.as_str().unwrap_or("?"), '#', |it| {
            items.contains_key(it)
        });
        items.insert(name, item.into());
    }
    items
}

/// Libraries derive titles from the name, so those say nothing.
fn is_alike(old: &Value, new: &Value) -> bool {
    differing_places(old, new, "").iter().all(|place| place.ends_with("title"))
}

fn breaks_of(kind: &str, old: &Value, new: &Value) -> Vec<Text> {
    match kind {
        "tool" => {
            let mut found = breaks(&old["inputSchema"], &new["inputSchema"], Side::Arguments);
            found.extend(breaks(&old["outputSchema"], &new["outputSchema"], Side::Result));
            found
        }
        "prompt" => breaks(&schema_of_prompt(old), &schema_of_prompt(new), Side::Arguments),
        _ if old["mimeType"].is_null() || old["mimeType"] == new["mimeType"] => Vec::new(),
        _ => vec![Text::same(&format!("mimeType {} → {}", old["mimeType"], new["mimeType"]))],
    }
}

fn schema_of_prompt(prompt: &Value) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for argument in prompt["arguments"].as_array().into_iter().flatten() {
        let name = argument["name"].as_str().unwrap_or_default();
        properties.insert(name.to_owned(), json!({}));
        if argument["required"] == true {
            required.push(name);
        }
    }
    json!({ "properties": properties, "required": required })
}

fn differing_places(old: &Value, new: &Value, path: &str) -> Vec<String> {
    let (Some(before), Some(now)) = (old.as_object(), new.as_object()) else {
        let is_same = mcplumb_clients::document::same(old, new);
        return if is_same { Vec::new() } else { vec![path.to_owned()] };
    };
    let keys = before.keys().chain(now.keys().filter(|key| !before.contains_key(*key)));
    keys.flat_map(|key| differing_places(&old[key], &new[key], &format!("{path}/{key}"))).collect()
}
