//! The settings by which Qwen Code leaves a server out. Its lists add up, and take patterns.

use std::path::Path;
use std::sync::Arc;

use mcplumb_findings::{Code, Problem, text};
use serde_json::Value;

use super::FAMILY;
use crate::Entry;
use crate::adapters::gemini::family::entry::is_truthy;
use crate::adapters::gemini::family::settings::{Layer, Settings};
use crate::adapters::gemini::family::trust::{Answer, Trust};
use crate::client::{BadSetting, Search};
use crate::document::{Document, path};
use crate::names::matches_pattern;
use crate::restriction::{FolderRestrictions, ItemMatch, ListHolder, Restriction};

const LISTS: [&str; 2] = ["excluded", "allowed"];

/// First those that hold in every folder, and then those of each project.
pub fn in_each_folder(search: &mut Search, settings: &Settings) -> Vec<FolderRestrictions> {
    let trust = FAMILY.trust(search, settings);
    let mut everywhere = Vec::new();
    for layer in settings.layers(None).iter().filter(|layer| layer.parsed.is_unreadable()) {
        everywhere.push(FAMILY.stops_at(&layer.file));
    }
    if trust.is_asked_for && trust.is_unreadable {
        everywhere.push(FAMILY.stops_at(&trust.file));
    }
    let restrictions = [everywhere.clone(), of_layers(&settings.layers(None))].concat();
    let mut all = vec![FolderRestrictions { folder: None, restrictions }];
    for folder in search.projects {
        let project = FAMILY.project_layer(search, folder);
        let mut restrictions = everywhere.clone();
        restrictions.extend(of_layers(&settings.layers(project.as_ref())));
        restrictions.extend(FAMILY.lack_of_trust(&trust, folder, answer(&trust, folder)));
        all.push(FolderRestrictions { folder: Some(folder.clone()), restrictions });
    }
    all
}

/// The deepest rule decides, and of two as deep, the one that distrusts.
pub fn answer(trust: &Trust, folder: &Path) -> Answer {
    trust.answer(folder, |rule| (rule.covered.components().count(), !rule.trusts))
}

fn of_layers(layers: &[&Layer]) -> Vec<Restriction> {
    let mut restrictions = Vec::new();
    let mut allowed = Vec::new();
    for layer in layers {
        if LISTS.iter().any(|key| is_bad_list(layer.get(&["mcp", key]))) {
            restrictions.push(FAMILY.stops_at(&layer.file));
        }
        if layer.get(&["mcp", "excluded"]).is_array() {
            let list = layer.server_list("excluded");
            restrictions.push(Restriction::Denied { list, matches, afterwards: None });
        }
        if layer.get(&["mcp", "allowed"]).is_array() {
            allowed.push(layer.server_list("allowed"));
        }
    }
    // A name is added to the first, so that has to be one that is ours to change.
    allowed.sort_by_key(|list| list.holder == ListHolder::Administrator);
    restrictions
        .push(Restriction::Allowed { lists: allowed, lacking_item: Arc::new(lacking_item) });
    restrictions
}

fn matches(item: &Value, entry: &Entry) -> ItemMatch {
    match item.as_str() {
        Some(name) if name == entry.name => ItemMatch::ThisServer,
        Some(pattern) if matches_pattern(&entry.name, pattern) => ItemMatch::AmongOthers,
        _ => ItemMatch::No,
    }
}

/// An empty list admits no server.
fn lacking_item(items: &[Value], entry: &Entry) -> Option<Value> {
    let is_admitted = items.iter().any(|item| matches(item, entry) != ItemMatch::No);
    if is_admitted { None } else { Some(entry.name.as_str().into()) }
}

fn is_bad_list(list: &Value) -> bool {
    match list {
        Value::Array(items) => items.iter().any(|item| is_truthy(item) && !item.is_string()),
        other => is_truthy(other),
    }
}

pub fn bad_lists(document: &Document) -> Vec<BadSetting> {
    let mut bad = Vec::new();
    for key in LISTS {
        let path = path(["mcp", key]);
        if document.get(&path).is_some_and(|list| is_bad_list(&list)) {
            let message = text!(
                "mcp.{key} must be a list of strings. Qwen Code fails on anything else.",
                "mcp.{key} 必须是字符串数组，否则 Qwen Code 会出错。"
            );
            let fix = text!("Write it as [\"name\"].", "请写成 [\"名称\"] 的形式。");
            bad.push(BadSetting { path, problem: Problem::new(Code::ValueType, message).fix(fix) });
        }
    }
    bad
}
