//! The four settings files: the system's defaults, the user's, the project's and the system's.

use std::path::{Path, PathBuf};

use mcplumb_findings::text;
use serde_json::Value;

use super::Family;
use crate::client::Search;
use crate::location::Location;
use crate::off_switch::OffCause;
use crate::parsed::Parsed;
use crate::restriction::{ListHolder, Restriction, ServerList};
use crate::{Host, OffSetting, Os, Source};

/// Of entries with one name, the one of the later kind wins.
#[derive(Clone, Copy)]
pub enum Rank {
    Extension,
    SystemDefaults,
    User,
    OtherClients,
    Project,
    System,
}

pub struct Layer {
    pub file: PathBuf,
    pub holder: ListHolder,
    pub parsed: Parsed,
}

/// Those that hold in every folder.
pub struct Settings {
    pub defaults: Layer,
    pub user: Layer,
    pub system: Layer,
}

impl Family {
    pub fn settings(&self, search: &mut Search) -> Settings {
        let system = self.system_file(search.host);
        let defaults = self.moved_file(search.host, "SYSTEM_DEFAULTS_PATH");
        let defaults = defaults.unwrap_or(system.with_file_name("system-defaults.json"));
        let user = (self.own_folder)(search.host).join("settings.json");
        Settings {
            defaults: self.layer(search, defaults, ListHolder::Administrator),
            user: self.layer(search, user, ListHolder::User),
            system: self.layer(search, system, ListHolder::Administrator),
        }
    }

    /// None in the home folder, whose file is the user's.
    pub fn project_layer(&self, search: &mut Search, project: &Path) -> Option<Layer> {
        if project == search.host.home {
            return None;
        }
        Some(self.layer(search, self.project_file(project), ListHolder::Project(project.into())))
    }

    pub fn project_file(&self, project: &Path) -> PathBuf {
        project.join(self.dot_folder).join("settings.json")
    }

    /// The list of the servers that are off in that project.
    pub fn excluded_in(&self, project: &Path) -> Location {
        Location::new(&self.project_file(project), &["mcp", "excluded"])
    }

    /// The user's first, which is where a new server goes.
    pub fn sources_of(&self, settings: &Settings) -> [Source; 3] {
        let user = Source::new(self.client, "user", settings.user.file.clone());
        let of_system = |scope, layer: &Layer, rank: Rank, label| Source {
            rank: rank as usize,
            label: Some(label),
            ..Source::of_administrator(self.client, scope, layer.file.clone())
        };
        let (system, defaults) =
            (text!("system settings", "系统设置"), text!("system defaults", "系统默认设置"));
        [
            Source { rank: Rank::User as usize, ..user },
            of_system("system", &settings.system, Rank::System, system),
            of_system("defaults", &settings.defaults, Rank::SystemDefaults, defaults),
        ]
    }

    pub fn project_source(&self, project: &Path) -> Source {
        let source = Source::in_project(self.client, project, self.project_file(project));
        Source { rank: Rank::Project as usize, ..source }
    }

    /// The client does not start at all.
    pub fn stops_at(&self, file: &Path) -> Restriction {
        let label = self.client.label;
        let how = text!(
            "{label} does not start until that file is mended.",
            "在该文件被修正之前，{label} 无法启动。"
        );
        Restriction::Everything(OffSetting::unreadable(file, how))
    }

    pub(super) fn moved_file(&self, host: &Host, variable_ending: &str) -> Option<PathBuf> {
        host.path_var(&format!("{}_{variable_ending}", self.variable_prefix))
    }

    fn system_file(&self, host: &Host) -> PathBuf {
        let usual = match host.os {
            Os::Linux => format!("/etc/{}/settings.json", self.system_folder),
            Os::Mac => {
                format!("/Library/Application Support/{}/settings.json", self.mac_system_folder)
            }
            Os::Windows => format!(r"C:\ProgramData\{}\settings.json", self.system_folder),
        };
        self.moved_file(host, "SYSTEM_SETTINGS_PATH").unwrap_or(usual.into())
    }

    fn layer(&self, search: &mut Search, file: PathBuf, holder: ListHolder) -> Layer {
        let is_skipped = holder == ListHolder::Administrator && !(self.accepts_system_file)(&file);
        let parsed =
            if is_skipped { Parsed::Missing } else { search.parsed(&file, self.client.tolerates) };
        Layer { file, holder, parsed }
    }
}

impl Settings {
    /// The weakest first.
    pub fn layers<'l>(&'l self, project: Option<&'l Layer>) -> Vec<&'l Layer> {
        [&self.defaults, &self.user].into_iter().chain(project).chain([&self.system]).collect()
    }
}

impl Layer {
    /// Null where the setting is missing.
    pub fn get(&self, keys: &[&str]) -> &Value {
        keys.iter().fold(self.parsed.value(), |value, key| &value[key])
    }

    pub fn server_list(&self, key: &str) -> ServerList {
        ServerList::new(&self.file, ["mcp", key], self.holder.clone())
    }
}

/// The value in the strongest layer that has the setting, or null.
pub fn strongest<'l>(layers: &[&'l Layer], keys: &[&str]) -> &'l Value {
    let mut values = layers.iter().rev().map(|layer| layer.get(keys));
    values.find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

/// The restrictions but for one about the source's own file, whose findings say more.
pub fn beyond_own_file(restrictions: &[Restriction], source: &Source) -> Vec<Restriction> {
    let is_own = |restriction: &&Restriction| {
        matches!(restriction, Restriction::Everything(setting)
            if setting.cause == OffCause::Unreadable && setting.file == source.file)
    };
    restrictions.iter().filter(|restriction| !is_own(restriction)).cloned().collect()
}
