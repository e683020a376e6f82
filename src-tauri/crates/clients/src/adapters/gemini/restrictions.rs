//! The settings by which Gemini CLI 0.72 leaves a server out.

use std::path::Path;
use std::sync::Arc;

use mcplumb_findings::text;
use serde_json::Value;

use super::family::settings::{Layer, Settings};
use super::family::trust::{Answer, Trust};
use super::{FAMILY, switches_file, system};
use crate::client::{Search, Tolerance};
use crate::restriction::{FolderRestrictions, ItemMatch, Restriction};
use crate::{Entry, Host, OffSetting};

/// First those that hold in every folder, and then those of each project.
pub fn in_each_folder(search: &mut Search, settings: &Settings) -> Vec<FolderRestrictions> {
    let trust = trust(search, settings);
    let mut everywhere = system::blocked_servers(settings);
    everywhere.extend(unreadable_switches(search));
    if trust.is_asked_for && (trust.is_unreadable || trust.has_unknown_level) {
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

pub fn trust(search: &mut Search, settings: &Settings) -> Trust {
    let mut trust = FAMILY.trust(search, settings);
    trust.is_asked_for &= !trusts_every_folder(search.host);
    trust
}

/// The rule with the longest path decides.
pub fn answer(trust: &Trust, folder: &Path) -> Answer {
    trust.answer(folder, |rule| rule.path.as_os_str().len())
}

fn trusts_every_folder(host: &Host) -> bool {
    host.var("GEMINI_CLI_TRUST_WORKSPACE") == Some("true")
}

fn of_layers(layers: &[&Layer]) -> Vec<Restriction> {
    let has_allowed_list = admits_some(layers);
    let mut restrictions = Vec::new();
    for layer in layers {
        if layer.parsed.is_unreadable() {
            restrictions.push(FAMILY.stops_at(&layer.file));
        }
        if layer.get(&["mcp", "excluded"]).is_array() {
            let list = layer.server_list("excluded");
            restrictions.push(Restriction::Denied { list, matches: is_its_name, afterwards: None });
        }
        // A server has to be in each of these lists.
        if has_allowed_list && layer.get(&["mcp", "allowed"]).is_array() {
            let lists = vec![layer.server_list("allowed")];
            restrictions.push(Restriction::Allowed { lists, lacking_item: Arc::new(lacking_item) });
        }
    }
    restrictions
}

/// Where the allowed lists have no name in common, a session takes that for no list at all.
fn admits_some(layers: &[&Layer]) -> bool {
    let lists: Vec<&Vec<Value>> =
        layers.iter().filter_map(|layer| layer.get(&["mcp", "allowed"]).as_array()).collect();
    let Some(first) = lists.first() else { return false };
    first.iter().any(|name| lists.iter().all(|list| list.contains(name)))
}

fn is_its_name(item: &Value, entry: &Entry) -> ItemMatch {
    if *item == entry.name { ItemMatch::ThisServer } else { ItemMatch::No }
}

fn lacking_item(items: &[Value], entry: &Entry) -> Option<Value> {
    let name = Value::from(entry.name.as_str());
    if items.contains(&name) { None } else { Some(name) }
}

fn unreadable_switches(search: &mut Search) -> Option<Restriction> {
    let file = switches_file(search.host);
    if !search.parsed(&file, Tolerance::STRICT).is_unreadable() {
        return None;
    }
    let how = text!(
        "It then takes every server for switched off. Make that file plain JSON, or delete it.",
        "它因此把所有服务器都视为已关闭。请把该文件改为纯 JSON，或删除它。"
    );
    Some(Restriction::Everything(OffSetting::unreadable(&file, how)))
}
