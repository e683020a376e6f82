//! A project's server starts only once the user has approved it, as it is now, in Qwen Code.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use mcplumb_findings::text;
use mcplumb_system::shell;
use serde_json::Value;

use super::{environment, own_folder};
use crate::adapters::gemini::family::extension::with_each_text;
use crate::client::{Search, Tolerance};
use crate::file::fingerprint;
use crate::off_switch::OffCause;
use crate::restriction::Restriction;
use crate::variables::Reference;
use crate::{Host, OffSetting, Os, Source};

fn file(host: &Host) -> PathBuf {
    let moved = host.path_var("QWEN_CODE_MCP_APPROVALS_PATH");
    moved.unwrap_or(own_folder(host).join("mcpApprovals.json"))
}

pub fn projects(search: &mut Search) -> Vec<PathBuf> {
    let Value::Object(projects) = search.value(&file(search.host), &[]) else { return Vec::new() };
    projects.keys().map(PathBuf::from).collect()
}

pub fn unapproved(search: &mut Search, source: &Source) -> Vec<Restriction> {
    let Some(project) = &source.project else { return Vec::new() };
    let entries: Vec<(String, Value)> = match &source.supplied {
        Some(supplied) => supplied.iter().map(|it| (it.name.clone(), it.value.clone())).collect(),
        None => match search.value(&source.file, &["mcpServers"]) {
            Value::Object(entries) => entries.into_iter().collect(),
            _ => Vec::new(),
        },
    };
    if entries.is_empty() {
        return Vec::new();
    }
    let file = file(search.host);
    let all = search.parsed(&file, Tolerance { comments: true, ..Tolerance::STRICT });
    let decisions = &all.value()[key_of(project, search.host.os)];
    let host = environment::host_in(search, project);

    let mut restrictions = Vec::new();
    for (name, entry) in entries {
        let decision = &decisions[&name];
        if decision["status"] == "approved" && may_be_of(&decision["hash"], &entry, source, &host) {
            continue;
        }
        let (quoted, folder) = (shell::quote(&name), project.display());
        let how = text!(
            "Qwen Code starts a project's server only once you have approved it as it is now. \
             Approve it when Qwen Code asks, or run `qwen mcp approve {quoted}` in {folder}.",
            "只有在你批准了项目服务器的当前内容之后，Qwen Code 才会启动它。\
             请在它询问时批准，或在 {folder} 中运行 `qwen mcp approve {quoted}`。"
        );
        let (setting, cause) = match decision["status"].as_str() {
            Some("rejected") => ("\"status\": \"rejected\"", OffCause::Setting),
            Some(_) => ("hash", OffCause::NoApproval),
            None => ("status", OffCause::NoApproval),
        };
        let project = Some(project.clone());
        let setting = OffSetting { project, cause, ..OffSetting::new(&file, setting, how) };
        restrictions.push(Restriction::Named { name, setting });
    }
    restrictions
}

fn key_of(project: &Path, os: Os) -> String {
    let path = project.to_string_lossy();
    if os == Os::Windows { path.to_lowercase() } else { path.into() }
}

/// The hash covers the values of the entry's variables. Where we lack one, the client may have it.
fn may_be_of(hash: &Value, entry: &Value, source: &Source, host: &Host) -> bool {
    let lacks_a_value = Cell::new(false);
    let mut loaded = with_each_text(entry, &|text| {
        source.launch.variables.replace(text, |reference, _| {
            let Reference::Variable { name, .. } = reference else { return None };
            let value = host.env.get(&name).cloned();
            lacks_a_value.set(lacks_a_value.get() || value.is_none());
            value
        })
    });
    if let Some(members) = loaded.as_object_mut() {
        members.retain(|key, _| !["scope", "extensionName", "description"].contains(&key.as_str()));
    }
    loaded.sort_all_objects();
    *hash == fingerprint(loaded.to_string()) || lacks_a_value.get()
}
