//! What a client's settings say of a server's tools: which are let through, and whether their
//! definitions are sent from the start.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use mcplumb_findings::text;
use serde_json::Value;
use wildmatch::WildMatch;

use crate::client::Search;
use crate::document::Format;
use crate::location::Location;
use crate::restriction::ListHolder;
use crate::tool_offer::LeftOut;
use crate::{CLIENTS, Catalog, Entry, Owner, Source};

pub(crate) struct ToolSettingRules {
    pub read: fn(&SettingsInForce) -> ToolSettings,
    /// Its settings files for a folder, the weakest first. Without this, its files of servers.
    pub files: Option<ListFiles>,
    /// Whether this item of an entry's allow-list lets this tool through.
    pub admits: fn(item: &str, tool: &str) -> bool,
    /// Names in its rules that look like a server's tool, and are its own.
    pub own_names: &'static [&'static str],
}

type ListFiles = fn(&mut Search, Option<&Path>) -> Vec<SettingsFile>;

/// By a client's id and the folder that it is started in.
pub(crate) type SettingsFiles = HashMap<(&'static str, Option<PathBuf>), Vec<SettingsFile>>;

impl ToolSettingRules {
    pub const COMMON: Self = Self {
        read: |_| ToolSettings::default(),
        files: None,
        admits: |item, tool| item == tool,
        own_names: &[],
    };
}

#[derive(Clone, Default, PartialEq)]
pub struct ToolSettings {
    pub(crate) delivery: Delivery,
    /// The last that matches a tool decides.
    pub(crate) rules: Vec<ToolRule>,
    /// The user's own list of names to leave out, for a server whose entry may not be written.
    pub(crate) deny_list: Option<Location>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Delivery {
    #[default]
    Whole,
    /// A definition is sent only once the model has asked for it.
    OnDemand,
}

#[derive(Clone, PartialEq)]
pub(crate) struct ToolRule {
    /// Over the names that the model sees, with `*` and `?`.
    pub pattern: String,
    pub allows: bool,
    /// As it is written: an item of the list at `location`, or a key of the table there.
    pub written: String,
    pub location: Location,
    pub holder: ListHolder,
}

#[derive(Clone)]
pub(crate) struct SettingsFile {
    pub path: PathBuf,
    pub holder: ListHolder,
}

/// What an adapter may consult about one entry, when the client is started in one folder.
pub(crate) struct SettingsInForce<'a> {
    pub catalog: &'a Catalog,
    pub entry: &'a Entry,
    /// The weakest first.
    pub files: Vec<SettingsFile>,
}

impl SettingsInForce<'_> {
    pub fn value_at(&self, location: &Location) -> Option<Value> {
        self.catalog.files.value(&location.file, &location.path)
    }

    /// From the strongest file that has it. Null if none has.
    pub fn value(&self, keys: &[&str]) -> Value {
        let mut strongest_first = self.files.iter().rev();
        let found =
            strongest_first.find_map(|file| self.value_at(&Location::new(&file.path, keys)));
        found.unwrap_or_default()
    }

    /// A rule for each item of this list in every file. `pattern` says what an item covers.
    pub fn denied_in(&self, keys: &[&str], pattern: impl Fn(&str) -> String) -> Vec<ToolRule> {
        let mut rules = Vec::new();
        for SettingsFile { path, holder } in &self.files {
            let location = Location::new(path, keys);
            let Some(Value::Array(items)) = self.value_at(&location) else { continue };
            for item in items.iter().filter_map(Value::as_str) {
                rules.push(ToolRule {
                    pattern: pattern(item),
                    allows: false,
                    written: item.to_owned(),
                    location: location.clone(),
                    holder: holder.clone(),
                });
            }
        }
        rules
    }

    pub fn in_users_file(&self, keys: &[&str]) -> Option<Location> {
        let file = self.files.iter().find(|file| file.holder == ListHolder::User)?;
        Some(Location::new(&file.path, keys))
    }
}

impl Catalog {
    /// For the client when it is started in `folder`, or in no project.
    pub fn tool_settings(&self, entry: &Entry, folder: Option<&Path>) -> ToolSettings {
        let rules = &entry.source.client.tools.settings;
        let listed = |folder: Option<&Path>| {
            self.tool_settings_files.get(&(entry.source.client.id, folder.map(PathBuf::from)))
        };
        let files = match listed(folder).or_else(|| listed(None)) {
            Some(files) => files.clone(),
            None => self.files_of_servers(entry, folder),
        };
        (rules.read)(&SettingsInForce { catalog: self, entry, files })
    }

    /// The project in which clients are taken to be started, if any.
    pub fn current_folder(&self) -> Option<&Path> {
        self.current_dir.as_deref()
    }

    /// The current folder if the entry applies there, or else its own project.
    pub fn folder_for<'a>(&'a self, entry: &'a Entry) -> Option<&'a Path> {
        let here = self.current_folder();
        if entry.source.applies_in(here) { here } else { entry.source.project.as_deref() }
    }

    /// Loads them too, but only for the clients and folders that have servers.
    pub(crate) fn find_tool_settings_files(&mut self) -> SettingsFiles {
        let mut found = SettingsFiles::new();
        for client in CLIENTS {
            let Some(list_files) = client.tools.settings.files else { continue };
            let mut folders = HashSet::new();
            for source in self.sources.iter().filter(|source| source.client.id == client.id) {
                if !self.entry_names(source).is_empty() {
                    folders.extend([None, source.project.clone()]);
                    folders.extend(self.projects.iter().cloned().map(Some));
                }
            }
            for folder in folders {
                let files = list_files(&mut self.search(), folder.as_deref());
                for SettingsFile { path, .. } in &files {
                    self.files.preload(path, Format::of_file(path));
                }
                found.insert((client.id, folder), files);
            }
        }
        found
    }

    /// The client's settings files in every known folder.
    pub(crate) fn all_tool_settings_files(&mut self, entry: &Entry) -> BTreeSet<PathBuf> {
        let found = self.found_projects.iter().filter(|it| !it.hidden).map(|it| it.folder.clone());
        let mut folders: Vec<_> = found.chain(self.projects.clone()).map(Some).collect();
        folders.retain(|folder| entry.source.applies_in(folder.as_deref()));
        folders.push(None);
        let mut all = BTreeSet::new();
        for folder in folders {
            let files = match entry.source.client.tools.settings.files {
                Some(list_files) => list_files(&mut self.search(), folder.as_deref()),
                None => self.files_of_servers(entry, folder.as_deref()),
            };
            all.extend(files.into_iter().map(|file| file.path));
        }
        all
    }

    fn files_of_servers(&self, entry: &Entry, folder: Option<&Path>) -> Vec<SettingsFile> {
        let mut sources = Vec::new();
        for source in &self.sources {
            let is_read = source.unread.is_none() && !source.is_added();
            if source.client.id == entry.source.client.id && is_read && source.applies_in(folder) {
                sources.push(source);
            }
        }
        sources.sort_by_key(|source| source.rank);
        sources.dedup_by_key(|source| source.file.clone());
        let mut files = Vec::new();
        for source in sources {
            let holder = match (&source.owner, &source.project) {
                (Owner::User, None) => ListHolder::User,
                (Owner::User, Some(project)) => ListHolder::Project(project.clone()),
                (Owner::Administrator, _) => ListHolder::Administrator,
                _ => continue,
            };
            files.push(SettingsFile { path: source.file.clone(), holder });
        }
        files
    }
}

impl Source {
    /// Whether its servers are there for a client that is started in `folder`, or in no project.
    pub fn applies_in(&self, folder: Option<&Path>) -> bool {
        match (&self.project, folder) {
            (None, _) => true,
            // A client that looked upwards from the folder would have named the source itself.
            (Some(project), Some(folder)) if self.is_in_found_project => folder == project,
            (Some(project), Some(folder)) => folder.starts_with(project),
            (Some(_), None) => false,
        }
    }
}

/// A setting that keeps a tool from the model.
pub(crate) enum ToolObstacle<'a> {
    /// The entry's list of tools that are off, or the tap's.
    SwitchedOff,
    /// The entry has an allow-list under this key.
    NotListed(&'static str),
    Denied(&'a ToolRule),
}

impl Entry {
    /// Whether every setting lets this tool through.
    pub fn allows_tool(&self, tool: &str) -> bool {
        self.tool_obstacle(tool).is_none()
    }

    /// The first of them.
    pub(crate) fn tool_obstacle(&self, tool: &str) -> Option<ToolObstacle<'_>> {
        if let Some(rule) = self.denying_rule(tool) {
            return Some(ToolObstacle::Denied(rule));
        }
        if self.is_tool_switched_off(tool) {
            return Some(ToolObstacle::SwitchedOff);
        }
        self.allow_list_without(tool).map(ToolObstacle::NotListed)
    }

    /// Whether [`crate::Draft::set_tool_enabled`] has a place to switch its tools off.
    pub fn has_tool_switch(&self) -> bool {
        self.source.is_writable() || self.tool_settings.deny_list.is_some()
    }

    pub(crate) fn model_name_of(&self, tool: &str) -> String {
        (self.source.client.tools.name)(&self.name, tool).to_string()
    }

    pub(crate) fn is_tool_switched_off(&self, tool: &str) -> bool {
        self.disabled_tools().iter().any(|name| name == tool)
    }

    pub(crate) fn denying_rule(&self, tool: &str) -> Option<&ToolRule> {
        let name = self.model_name_of(tool);
        let rules = &self.tool_settings.rules;
        let deciding = rules.iter().rfind(|rule| WildMatch::new(&rule.pattern).matches(&name))?;
        if deciding.allows { None } else { Some(deciding) }
    }

    /// The key of the entry's allow-list, if it has one that does not let this tool through.
    pub(crate) fn allow_list_without(&self, tool: &str) -> Option<&'static str> {
        let client = self.source.client;
        let key = client.dialect.only_tools_key?;
        let mut items = self.value[key].as_array()?.iter().filter_map(Value::as_str);
        if items.any(|item| (client.tools.settings.admits)(item, tool)) { None } else { Some(key) }
    }
}

impl ToolObstacle<'_> {
    pub fn explain(&self, entry: &Entry, tool: &str) -> LeftOut {
        let reason = match self {
            Self::SwitchedOff => text!("It is switched off.", "它已被关闭。"),
            Self::NotListed(key) => {
                text!("It is not in the entry's {key}.", "它不在该条目的 {key} 中。")
            }
            Self::Denied(rule) => return rule.explain(entry, tool),
        };
        LeftOut { reason, can_switch_on: entry.source.is_writable() }
    }
}

impl ToolRule {
    pub fn explain(&self, entry: &Entry, tool: &str) -> LeftOut {
        let Self { written, location, .. } = self;
        let (setting, file) = (location.path.join("."), location.file.display());
        let is_only_this_tool = self.pattern == entry.model_name_of(tool);
        LeftOut {
            reason: text!(
                "The rule {written} under {setting} in {file} leaves it out.",
                "{file} 中 {setting} 下的规则 {written} 排除了它。"
            ),
            can_switch_on: is_only_this_tool && self.holder != ListHolder::Administrator,
        }
    }
}
