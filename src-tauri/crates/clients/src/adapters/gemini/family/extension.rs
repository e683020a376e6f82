//! Installed and linked extensions, and the folders in which each is enabled.

use std::path::{Path, PathBuf};

use mcplumb_findings::{Text, text};
use serde_json::Value;

use super::Family;
use super::settings::{Rank, beyond_own_file};
use crate::client::{Search, Tolerance};
use crate::dialect::as_texts;
use crate::document::path;
use crate::location::Location;
use crate::names::matches_pattern;
use crate::owner::Supplied;
use crate::restriction::{FolderRestrictions, Restriction};
use crate::strays::paths_in;
use crate::switch_setting::SwitchSetting;
use crate::{Host, OffSetting, Os, Owner, Pair, Source};

/// One folder among the installed ones.
pub struct Installed {
    /// Where its files are, which for a linked one is elsewhere.
    pub root: PathBuf,
    /// What the client noted when it installed it.
    pub record: Value,
}

pub struct Extension {
    pub name: String,
    /// The one that has its servers.
    pub file: PathBuf,
    pub servers: Vec<Supplied>,
    /// Why the client loads none of them.
    pub refusal: Option<OffSetting>,
    /// Where it is enabled.
    pub rules: Enablement,
}

/// Paths, with `!` before one that disables and `*` for any text. The last that matches decides.
pub struct Enablement {
    location: Location,
    rules: Vec<String>,
    /// Stands in where no folder is known.
    home: PathBuf,
}

impl Family {
    pub fn extensions_folder(&self, host: &Host) -> PathBuf {
        (self.own_folder)(host).join("extensions")
    }

    pub fn installed(&self, search: &mut Search) -> Vec<Installed> {
        // Each installation writes this file, so watching it finds a new extension.
        search.value(&self.enablement_file(search.host), &[]);
        let mut installed = Vec::new();
        for folder in paths_in(&self.extensions_folder(search.host)) {
            if !folder.is_dir() {
                continue;
            }
            let record_file = folder.join(format!(".{}-extension-install.json", self.client.id));
            let record = search.parsed(&record_file, Tolerance::STRICT).value().clone();
            let root = match record["source"].as_str() {
                Some(source) if record["type"] == "link" => source.into(),
                _ => folder,
            };
            installed.push(Installed { root, record });
        }
        installed
    }

    /// None without a manifest. `root_names` are the placeholders for the extension's folder, and
    /// `wrong_key` finds what makes the client refuse a manifest.
    pub fn extension(
        &self,
        search: &mut Search,
        root: &Path,
        root_names: &[&str],
        wrong_key: fn(&Value) -> Option<&'static str>,
    ) -> Option<Extension> {
        let file = root.join(format!("{}-extension.json", self.client.id));
        let is_unreadable = search.parsed(&file, Tolerance::STRICT).is_unreadable();
        if !search.files.exists(&file) {
            return None;
        }
        let manifest = search.value(&file, &[]);
        let refusal = match wrong_key(&manifest) {
            _ if is_unreadable => Some(OffSetting::unreadable(&file, tell_the_author())),
            Some(key) => Some(OffSetting::new(&file, key, self.wants(key))),
            None => None,
        };
        let separator = if search.host.os == Os::Windows { "\\" } else { "/" };
        let mut known = vec![Pair::new("/", separator), Pair::new("pathSeparator", separator)];
        known.extend(root_names.iter().map(|name| Pair::new(*name, root.to_string_lossy())));
        let mut servers = Vec::new();
        for (name, entry) in manifest["mcpServers"].as_object().into_iter().flatten() {
            let value = with_each_text(entry, &|text| filled_in(text, &known));
            servers.push(Supplied { name: name.clone(), value, path: path(["mcpServers", name]) });
        }
        let folder_name = root.file_name().unwrap_or_default().to_string_lossy();
        let name = manifest["name"].as_str().unwrap_or(&folder_name).to_owned();
        Some(Extension { rules: self.enablement(search, &name), name, file, servers, refusal })
    }

    pub fn enablement(&self, search: &mut Search, name: &str) -> Enablement {
        let file = self.enablement_file(search.host);
        let all = search.parsed(&file, Tolerance::STRICT);
        Enablement {
            rules: as_texts(&all.value()[name]["overrides"]),
            location: Location::new(&file, &[name, "overrides"]),
            home: search.host.home.clone(),
        }
    }

    /// `general` has the restrictions that hold for every server, and `earlier` the extensions
    /// that the client loads before this one.
    pub fn extension_source(
        &self,
        extension: &Extension,
        earlier: &[Extension],
        general: &[FolderRestrictions],
    ) -> Source {
        let owner = Owner::Extension { name: extension.name.clone() };
        let mut source = Source {
            supplied: Some(extension.servers.clone().into()),
            tolerates: Tolerance::STRICT,
            rank: Rank::Extension as usize,
            ..Source::of_plugin(self.client, owner, extension.file.clone())
        };
        let mut in_each_folder = Vec::new();
        for FolderRestrictions { folder, restrictions } in general {
            let mut all = restrictions.clone();
            all.extend(extension.refusal.clone().map(Restriction::Everything));
            all.extend(self.disablement(extension, folder.as_deref()));
            for other in earlier.iter().filter(|other| other.is_active_in(folder.as_deref())) {
                all.extend(
                    other.servers.iter().filter_map(|server| other.takes(server, extension)),
                );
            }
            let restrictions = beyond_own_file(&all, &source);
            in_each_folder.push(FolderRestrictions { folder: folder.clone(), restrictions });
        }
        source.restrictions = in_each_folder.into();
        source
    }

    fn enablement_file(&self, host: &Host) -> PathBuf {
        self.extensions_folder(host).join("extension-enablement.json")
    }

    fn wants(&self, key: &str) -> Text {
        let label = self.client.label;
        let cause = text!(
            "{label} skips an extension whose {key} is missing or not valid.",
            "如果扩展的 {key} 缺失或无效，{label} 会跳过该扩展。"
        );
        cause.followed_by(&tell_the_author())
    }

    fn disablement(&self, extension: &Extension, folder: Option<&Path>) -> Option<Restriction> {
        let Enablement { location, rules, .. } = &extension.rules;
        if extension.rules.allows(folder) {
            return None;
        }
        if rules.iter().filter(|rule| rule.starts_with('!')).count() == 1 {
            return Some(Restriction::Setting(SwitchSetting {
                location: location.clone(),
                is_off: |rules, _| rules.is_some_and(|rules| *rules != all_enabling(rules)),
                switched: |rules, _, _| rules.as_ref().map(all_enabling),
            }));
        }
        let (program, name) = (self.client.id, &extension.name);
        let how = text!(
            "Run `{program} extensions enable {name}`, with `--scope workspace` for one folder.",
            "请运行 `{program} extensions enable {name}`；只针对一个文件夹时加上 `--scope workspace`。"
        );
        Some(Restriction::Everything(OffSetting::at(location, how)))
    }
}

impl Extension {
    pub fn is_active_in(&self, folder: Option<&Path>) -> bool {
        self.refusal.is_none() && self.rules.allows(folder)
    }

    pub fn server(&self, name: &str) -> Option<&Value> {
        Some(&self.servers.iter().find(|server| server.name == name)?.value)
    }

    /// Of two extensions' servers with one name, the client takes the first.
    fn takes(&self, own: &Supplied, later: &Extension) -> Option<Restriction> {
        later.server(&own.name)?;
        let name = &self.name;
        let how = text!(
            "The extension {name} has a server of that name too, and comes first. Disable it, or \
             copy this server under another name.",
            "扩展 {name} 也有同名服务器，且排在前面。请停用它，或把此服务器复制为另一个名称。"
        );
        let setting = OffSetting::new(&self.file, &own.path.join("."), how);
        Some(Restriction::Named { name: own.name.clone(), setting })
    }
}

impl Enablement {
    fn allows(&self, folder: Option<&Path>) -> bool {
        let folder = folder.unwrap_or(&self.home).to_string_lossy().replace('\\', "/");
        let folder = format!("/{}/", folder.trim_matches('/'));
        let deciding =
            self.rules.iter().rfind(|rule| matches_pattern(&folder, rule.trim_start_matches('!')));
        deciding.is_none_or(|rule| !rule.starts_with('!'))
    }
}

/// The client's own command turns a rule round too. Qwen Code would not notice one that is gone.
fn all_enabling(rules: &Value) -> Value {
    with_each_text(rules, &|rule| rule.trim_start_matches('!').to_owned())
}

pub fn with_each_text(value: &Value, change: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(text).into(),
        Value::Array(items) => items.iter().map(|item| with_each_text(item, change)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, item)| (key.clone(), with_each_text(item, change))).collect()
        }
        other => other.clone(),
    }
}

/// The one placeholder that depends on where the client is started, and so waits for a launch.
pub fn workspace_path(folder: &Path) -> Pair {
    Pair::new("workspacePath", folder.to_string_lossy())
}

fn filled_in(text: &str, known: &[Pair]) -> String {
    let fill =
        |text: String, pair: &Pair| text.replace(&format!("${{{}}}", pair.name), &pair.value);
    known.iter().fold(text.to_owned(), fill)
}

fn tell_the_author() -> Text {
    text!("Update the extension, or tell its author.", "请更新该扩展，或告知其作者。")
}
