//! The settings by which Claude Code leaves a server out, as tried on 2.1.358.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_findings::text;
use serde_json::{Value, json};

use super::settings::{Project, Session, Settings, managed_folder, project_key, state_file};
use super::{CLIENT, variables};
use crate::adapters::gemini::family::extension::with_each_text;
use crate::adapters::server_policy::{lacking_item, policy_match};
use crate::change::Lock;
use crate::client::Search;
use crate::document::Format;
use crate::location::Location;
use crate::restriction::{FolderRestrictions, ItemMatch, ListHolder, Restriction, ServerList};
use crate::{Entry, Host, OffSetting};

pub const DECLINED: &str = "disabledMcpjsonServers";
pub const SWITCHED_OFF: &str = "disabledMcpServers";
const PLUGINS_ONLY: &str = "strictPluginOnlyCustomization";

/// Who has set a server up.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    User,
    Project,
    Plugin,
    /// A plugin that an administrator's settings switch on.
    ManagedPlugin,
    Administrator,
}

impl Origin {
    /// A project's settings cannot keep out what the organisation provides.
    fn is_beyond_projects(self) -> bool {
        matches!(self, Self::ManagedPlugin | Self::Administrator)
    }
}

pub fn of(search: &mut Search, session: &Session, origin: Origin) -> FolderRestrictions {
    let mut restrictions = Vec::new();
    // For the servers in that file, it is an error of their own.
    if session.is_state_broken && origin != Origin::User {
        let how = text!(
            "Claude Code does not start at all until that file is corrected.",
            "在该文件修正之前，Claude Code 完全无法启动。"
        );
        restrictions
            .push(Restriction::Everything(OffSetting::unreadable(&state_file(search.host), how)));
    }
    if origin != Origin::Administrator {
        restrictions.extend(managed_servers_only(search));
    }
    if matches!(origin, Origin::User | Origin::Project) {
        restrictions.extend(plugins_only(session));
    }
    if let Some(project) = &session.project {
        let list = state_list(search.host, project, SWITCHED_OFF);
        restrictions.push(Restriction::Denied { list, matches: is_its_name, afterwards: None });
    }
    for list in settings_lists(session, "deniedMcpServers") {
        if origin.is_beyond_projects() && matches!(list.holder, ListHolder::Project(_)) {
            continue;
        }
        restrictions.push(Restriction::Denied { list, matches: policy_match, afterwards: None });
    }
    restrictions.extend(allowed(search.host, session, origin));
    if origin == Origin::Project {
        restrictions.extend(declined(search.host, session));
    }
    FolderRestrictions { folder: session.folder().map(PathBuf::from), restrictions }
}

fn allowed(host: &Host, session: &Session, origin: Origin) -> Option<Restriction> {
    const MANAGED_ONLY: &str = "allowManagedMcpServersOnly";
    let mut lists = settings_lists(session, "allowedMcpServers");
    if session.managed(MANAGED_ONLY).is_some_and(|one| one.value[MANAGED_ONLY] == true) {
        lists.retain(|list| list.holder == ListHolder::Administrator);
    }
    let is_projects = |list: &ServerList| matches!(list.holder, ListHolder::Project(_));
    if lists.is_empty() || (origin.is_beyond_projects() && lists.iter().all(is_projects)) {
        return None;
    }
    let lacking =
        if origin == Origin::Administrator { lacking_if_variable } else { lacking_valid_item };
    let unseen = variables::unseen_by_lists(host, session);
    let lacking_item = Arc::new(move |items: &[Value], entry: &Entry| {
        let value = with_each_text(&entry.value, &|text| variables::filled_in(text, &unseen));
        let is_filled_in = value != entry.value;
        let item = lacking(items, &Entry { value, ..entry.clone() })?;
        // The item may be written into a shared file, and a variable's value must not.
        Some(if is_filled_in { json!({ "serverName": entry.name }) } else { item })
    });
    Some(Restriction::Allowed { lists, lacking_item })
}

fn declined(host: &Host, session: &Session) -> Vec<Restriction> {
    let mut lists = settings_lists(session, DECLINED);
    lists.extend(session.project.iter().map(|project| state_list(host, project, DECLINED)));
    let afterwards = Some(text!(
        "If you have not approved this server in Claude Code, it asks at its next start.",
        "如果尚未在 Claude Code 中批准此服务器，它会在下次启动时询问。"
    ));
    let denied =
        |list| Restriction::Denied { list, matches: is_alike, afterwards: afterwards.clone() };
    lists.into_iter().map(denied).collect()
}

/// While it exists, only its servers load.
pub fn exclusive_file(host: &Host) -> PathBuf {
    managed_folder(host).join("managed-mcp.json")
}

pub fn has_exclusive_file(search: &mut Search) -> bool {
    let file = search.files.load(&exclusive_file(search.host), Format::Json);
    // A folder that we may not look into says nothing about the file.
    file.is_ok_and(|file| file.version.is_some())
}

fn managed_servers_only(search: &mut Search) -> Option<Restriction> {
    if !has_exclusive_file(search) {
        return None;
    }
    let how = text!(
        "While that file exists, Claude Code loads only the servers in it. Ask your \
         administrator to add this one.",
        "只要该文件存在，Claude Code 就只加载其中的服务器。请联系管理员添加此服务器。"
    );
    Some(Restriction::Everything(OffSetting::new(&exclusive_file(search.host), CLIENT.table, how)))
}

fn plugins_only(session: &Session) -> Option<Restriction> {
    let settings = session.managed(PLUGINS_ONLY)?;
    let locked = &settings.value[PLUGINS_ONLY];
    if *locked != true && !locked.as_array()?.contains(&"mcp".into()) {
        return None;
    }
    let how = text!(
        "Your administrator allows only their own servers and those of plugins. Ask them to add \
         this one.",
        "管理员只允许其自己的服务器和插件的服务器。请联系管理员添加此服务器。"
    );
    Some(Restriction::Everything(OffSetting::new(&settings.file, PLUGINS_ONLY, how)))
}

pub fn switched_off_in(host: &Host, folder: &Path) -> Location {
    let project = Project { folder: folder.into(), key: project_key(host, folder) };
    state_list(host, &project, SWITCHED_OFF).location
}

fn state_list(host: &Host, project: &Project, key: &str) -> ServerList {
    let holder = ListHolder::Project(project.folder.clone());
    ServerList::new(&state_file(host), ["projects", &project.key, key], holder)
        .locked(Lock::Directory)
}

/// The list of that name in each settings file that has one, the user's own files first.
fn settings_lists(session: &Session, key: &str) -> Vec<ServerList> {
    let mut files: Vec<&Settings> = session.settings.iter().map(AsRef::as_ref).collect();
    files.retain(|one| one.value[key].is_array());
    files.sort_by_key(|one| {
        (one.is_managed(), one.is_projects() && one.file.ends_with("settings.json"))
    });
    files.iter().map(|one| ServerList::new(&one.file, [key], one.holder.clone())).collect()
}

fn is_its_name(item: &Value, entry: &Entry) -> ItemMatch {
    if *item == entry.name { ItemMatch::ThisServer } else { ItemMatch::No }
}

/// Names are compared as they appear in a tool's name.
pub fn in_tool_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

fn is_alike(item: &Value, entry: &Entry) -> ItemMatch {
    match item.as_str() {
        Some(name) if in_tool_name(name) == in_tool_name(&entry.name) => ItemMatch::ThisServer,
        _ => ItemMatch::No,
    }
}

/// It ignores an allowed name with other characters than these, as every plugin's server has.
fn lacking_valid_item(items: &[Value], entry: &Entry) -> Option<Value> {
    let is_valid =
        |item: &&Value| item["serverName"].as_str().is_none_or(|name| in_tool_name(name) == name);
    lacking_item(&items.iter().filter(is_valid).cloned().collect::<Vec<_>>(), entry)
}

/// An administrator's server needs no place in the list, unless a user's variable can change it.
fn lacking_if_variable(items: &[Value], entry: &Entry) -> Option<Value> {
    let mut written = CLIENT.dialect.read(&entry.value);
    if let Some(local) = written.as_local_mut() {
        local.env.clear();
    }
    let syntax = entry.variable_syntax();
    let has_variable = written.values_mut().any(|value| !syntax.variables_in(value).is_empty());
    if has_variable { lacking_valid_item(items, entry) } else { None }
}
