//! Switching a server off with the client's own switch, or by setting its entry aside.

use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_system::shell;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::change::Lock;
use crate::dialect::OffFlag;
use crate::document::Format;
use crate::location::Location;
use crate::restriction::take_out_of_list;
use crate::switch_setting::SwitchSetting;
use crate::{Catalog, Draft, Entry, Source};

/// What keeps a server from starting.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OffSetting {
    pub file: PathBuf,
    /// As the file spells it. None for an entry that mcplumb has set aside in that file.
    pub setting: Option<String>,
    /// The folder that it holds for. None where it holds wherever the server would start.
    pub project: Option<PathBuf>,
    pub how_to_switch_on: Text,
    /// False where mcplumb may not, as for an administrator's setting or a matter of trust.
    pub can_switch_on: bool,
    pub cause: OffCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum OffCause {
    /// The file has the setting.
    Setting,
    /// The file, if there is one, does not say that the project is trusted.
    NoTrust,
    /// The file, if there is one, does not say that the server is approved as it is now.
    NoApproval,
    /// The client cannot read the file, and does nothing without it.
    Unreadable,
    /// The client has the server on, but another one's setting keeps it from beginning a session.
    NoSession,
    /// The client reads the file only when it is told to.
    OnRequest,
}

impl OffSetting {
    /// One that mcplumb does not change.
    pub(crate) fn new(file: &Path, setting: &str, how_to_switch_on: Text) -> Self {
        let (file, setting) = (file.to_owned(), Some(setting.to_owned()));
        Self {
            file,
            setting,
            project: None,
            how_to_switch_on,
            can_switch_on: false,
            cause: OffCause::Setting,
        }
    }

    pub(crate) fn unreadable(file: &Path, how_to_switch_on: Text) -> Self {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        Self { cause: OffCause::Unreadable, ..Self::new(file, &name, how_to_switch_on) }
    }

    /// A list, named without the project's path that may lead to it.
    pub(crate) fn at(list: &Location, how_to_switch_on: Text) -> Self {
        let keys = list.path.rsplit(|key| key.contains(['/', '\\'])).next().unwrap_or_default();
        Self::new(&list.file, &keys.join("."), how_to_switch_on)
    }

    /// Names the setting, with the way to switch the server on as its fix.
    pub fn problem(&self, entry: &Entry) -> Problem {
        let (name, label, file) = (&entry.name, entry.source.client.label, self.file.display());
        let message = match (&self.setting, self.project.as_deref().map(Path::display)) {
            (None, _) => text!(
                "{name} is off: mcplumb has moved it from {label}'s file to {file}.",
                "{name} 已关闭：mcplumb 已把它从 {label} 的文件移到 {file}。"
            ),
            _ if self.cause == OffCause::OnRequest => text!(
                "{label} does not start {name} by itself, because it does not always read {file}.",
                "{label} 并不总是读取 {file}，因此不会自行启动 {name}。"
            ),
            _ if self.cause == OffCause::NoApproval => text!(
                "{label} does not start {name}, because it has not been approved there as it is \
                 now.",
                "{name} 的当前内容尚未在 {label} 中获得批准，因此不会启动。"
            ),
            _ if self.cause == OffCause::Unreadable => text!(
                "{label} does not start {name}, because it cannot read {file}.",
                "{label} 无法读取 {file}，因此不会启动 {name}。"
            ),
            (Some(setting), None) => text!(
                "{label} does not start {name}, because of {setting} in {file}.",
                "由于 {file} 中的 {setting}，{label} 不会启动 {name}。"
            ),
            (Some(_), Some(project)) if self.cause == OffCause::NoTrust => text!(
                "{label} does not start {name} in {project}, because that project has not been \
                 trusted in {file}.",
                "{file} 中没有信任项目 {project}，因此 {label} 不会在那里启动 {name}。"
            ),
            (Some(setting), Some(project)) => text!(
                "In {project}, {label} does not start {name}, because of {setting} in {file}.",
                "由于 {file} 中的 {setting}，{label} 不会在 {project} 中启动 {name}。"
            ),
        };
        Problem::new(Code::SwitchedOff, message).fix(self.how_to_switch_on.clone())
    }
}

#[derive(Clone)]
pub(crate) enum OffSwitch {
    /// A key in the entry.
    Flag(OffFlag),
    /// A list of the names that are off.
    Listed { file: PathBuf, path: Vec<String>, lock: Lock },
    /// A table with an object for each server, which holds the flag and may hold more.
    InTable { table: Location, key_of: fn(name: &str) -> String, flag: OffFlag },
    /// One for all of the source's servers.
    Setting(SwitchSetting),
    /// One for all of the source's servers, whose file depends on the folder. It is that folder's
    /// `Restriction::Setting`.
    AmongRestrictions,
    /// The client has none, so the entry moves to a file of ours.
    SetAside,
    /// The client has none, and the entry is not ours to move.
    None,
}

impl OffSwitch {
    /// Where the switches are, if they are kept apart from the entries.
    pub fn location(&self) -> Option<Location> {
        match self {
            Self::Listed { file, path, lock } => Some(json_location(file, *lock, path.clone())),
            Self::InTable { table, .. } => Some(table.clone()),
            Self::Setting(switch) => Some(switch.location.clone()),
            Self::Flag(_) | Self::AmongRestrictions | Self::SetAside | Self::None => None,
        }
    }
}

impl OffFlag {
    pub(crate) fn as_written(self, format: Format) -> String {
        match format {
            Format::Json => format!("\"{}\": {}", self.key, self.off),
            Format::Toml => format!("{} = {}", self.key, self.off),
        }
    }
}

fn json_location(file: &Path, lock: Lock, path: Vec<String>) -> Location {
    Location { file: file.to_owned(), format: Format::Json, lock, path }
}

impl Catalog {
    /// Works out whether an entry is on. The advice names the entry, so it needs its address.
    pub(crate) fn with_state(&self, mut entry: Entry) -> Entry {
        let mut settings = Vec::from_iter(self.own_off_setting(&entry));
        settings.extend(self.obstacles(&entry).into_iter().map(|obstacle| obstacle.setting));
        if let Some(how) = &entry.source.on_request {
            let setting = OffSetting::new(&entry.source.file, &entry.source.scope, how.clone());
            settings.push(OffSetting { cause: OffCause::OnRequest, ..setting });
        }
        // What mcplumb cannot change comes first, since changing the rest would not help.
        entry.off_by = settings.into_iter().min_by_key(|setting| setting.can_switch_on);
        entry.enabled = entry.off_by.is_none();
        if entry.enabled {
            entry.off_in_projects = self.off_in_projects(&entry);
        }
        entry
    }

    fn own_off_setting(&self, entry: &Entry) -> Option<OffSetting> {
        if !entry.is_own_switch_off {
            return None;
        }
        let how = switch_it_on(entry);
        let source = &entry.source;
        let setting = match &source.off_switch {
            OffSwitch::Flag(flag) if !entry.set_aside => {
                let flag = source.flag_in(&entry.value, *flag);
                let file = self.file_with_flag(entry, flag);
                OffSetting::new(file, &flag.as_written(source.format), how)
            }
            OffSwitch::InTable { table, flag, .. } if !entry.set_aside => {
                OffSetting::new(&table.file, &flag.as_written(table.format), how)
            }
            OffSwitch::Setting(switch) if !entry.set_aside => switch.off_setting(entry),
            OffSwitch::Listed { .. } if !entry.set_aside => {
                OffSetting::at(&source.off_switch.location()?, take_out_of_list(entry))
            }
            _ => OffSetting { setting: None, ..OffSetting::new(&self.set_aside_file, "", how) },
        };
        match (&source.stranded_from, &source.unread) {
            (Some(_), Some(gone)) => Some(OffSetting { how_to_switch_on: gone.clone(), ..setting }),
            _ if !entry.has_off_switch() => {
                Some(OffSetting { how_to_switch_on: source.owner.advice()?, ..setting })
            }
            _ => Some(OffSetting { can_switch_on: true, ..setting }),
        }
    }

    /// The entry's own file, or that of an entry which it extends.
    fn file_with_flag<'a>(&'a self, entry: &'a Entry, flag: OffFlag) -> &'a Path {
        let own = &entry.source;
        if flag.is_set_in(entry.own_value()) {
            return &own.file;
        }
        let has_it = |source: &&Source| {
            source.client.id == own.client.id
                && source.project.as_ref().is_none_or(|outer| {
                    own.project.as_ref().is_some_and(|project| project.starts_with(outer))
                })
                && self
                    .files
                    .value(&source.file, &source.entry_path(&entry.name))
                    .is_some_and(|value| self.is_switched_off(source, &entry.name, &value))
        };
        let strongest = self.sources.iter().filter(has_it).max_by_key(|source| source.rank);
        &strongest.unwrap_or(own).file
    }

    pub(crate) fn is_switched_off(&self, source: &Source, name: &str, entry: &Value) -> bool {
        match &source.off_switch {
            OffSwitch::Flag(flag) => source.flag_in(entry, *flag).is_set_in(entry),
            OffSwitch::Listed { file, path, .. } => match self.files.value(file, path) {
                Some(Value::Array(names)) => names.contains(&name.into()),
                _ => false,
            },
            OffSwitch::InTable { table, key_of, flag } => {
                let own = table.child(&key_of(name));
                self.files.value(&own.file, &own.path).is_some_and(|own| flag.is_set_in(&own))
            }
            OffSwitch::Setting(switch) => switch.is_off_in(self, source),
            OffSwitch::AmongRestrictions | OffSwitch::SetAside | OffSwitch::None => false,
        }
    }
}

impl Source {
    fn flag_in(&self, entry: &Value, usual: OffFlag) -> OffFlag {
        self.client.dialect.chooses_flag.map_or(usual, |choose| choose(entry))
    }
}

impl Entry {
    pub fn has_off_switch(&self) -> bool {
        match self.source.off_switch {
            OffSwitch::None => false,
            OffSwitch::Flag(_) => self.source.is_writable(),
            _ => true,
        }
    }
}

pub(crate) fn switch_it_on(entry: &Entry) -> Text {
    let id = shell::quote(&entry.address);
    text!(
        "Switch it on in Servers, or run `mcplumb enable {id}`.",
        "请在服务器页开启它，或运行 `mcplumb enable {id}`。"
    )
}

fn overruled(entry: &Entry) -> Problem {
    let (label, name) = (entry.source.client.label, &entry.name);
    let message = text!(
        "This entry's switch has no effect: {label} goes by another entry named {name}.",
        "该条目的开关不起作用：{label} 以另一个名为 {name} 的条目为准。"
    );
    let fix = text!("Change the switch in that one.", "请在那个条目中更改开关。");
    Problem::new(Code::NoSwitch, message).fix(fix)
}

fn no_switch(entry: &Entry) -> Problem {
    let (label, name) = (entry.source.client.label, &entry.name);
    let message = text!(
        "{label} has no switch for {name} that mcplumb can change.",
        "{label} 没有可供 mcplumb 更改的 {name} 开关。"
    );
    let fix = match entry.source.owner.plugin_name() {
        Some(plugin) => text!(
            "Switch {plugin} off in {label}, or uninstall it.",
            "请在 {label} 中关闭或卸载 {plugin}。"
        ),
        None => text!("Ask the administrator to remove it.", "请联系管理员将其移除。"),
    };
    Problem::new(Code::NoSwitch, message).fix(fix)
}

impl Draft {
    /// Off uses the entry's own switch. On also changes every other setting that keeps it off.
    pub fn set_enabled(&mut self, entry: &Entry, enabled: bool) -> Result<()> {
        if !enabled {
            return self.set_own_switch(entry, false);
        }
        entry.check_has_its_secrets()?;
        // Whatever else keeps it off, switching it off can be taken back.
        if entry.is_own_switch_off
            && entry.has_off_switch()
            && let Some(setting) = self.catalog.lasting_obstacle(entry)
        {
            self.set_own_switch(entry, true)?;
            let still_off = text!("It is still off.", "它仍处于关闭状态。");
            let cause = setting.problem(entry).message;
            self.note(still_off.followed_by(&cause).followed_by(&setting.how_to_switch_on));
            return Ok(());
        }
        self.lift_restrictions(entry)?;
        self.set_own_switch(entry, true)
    }

    pub(crate) fn set_own_switch(&mut self, entry: &Entry, enabled: bool) -> Result<()> {
        if entry.is_own_switch_off != enabled {
            return Ok(());
        }
        if entry.set_aside {
            return self.put_back(entry);
        }
        match &entry.source.off_switch {
            OffSwitch::Flag(flag) => self.set_flag(entry, *flag, enabled),
            OffSwitch::SetAside => self.set_aside(entry),
            OffSwitch::None => Err(no_switch(entry)),
            OffSwitch::AmongRestrictions => match self.catalog.deciding_switch(entry) {
                Some(switch) => self.set_switch(switch, &entry.source, enabled),
                None => Err(no_switch(entry)),
            },
            OffSwitch::Setting(switch) => self.set_switch(switch, &entry.source, enabled),
            OffSwitch::Listed { .. } | OffSwitch::InTable { .. } => {
                self.note_namesakes_on_switch(entry);
                self.set_separate_switch(&entry.source, &entry.name, enabled)
            }
        }
    }

    fn note_namesakes_on_switch(&mut self, entry: &Entry) {
        let switch = entry.source.off_switch.location();
        let mut others = self.catalog.namesakes(entry.source.client.id, &entry.name);
        others.retain(|it| it.id() != entry.id() && it.source.off_switch.location() == switch);
        if others.is_empty() {
            return;
        }
        let addresses: Vec<String> = others.into_iter().map(|other| other.address).collect();
        let (label, addresses) = (entry.source.client.label, crate::elsewhere::listed(&addresses));
        self.note(text!(
            "{label}'s switch goes by the name alone, so it also holds for {addresses}.",
            "{label} 的开关只认名称，因此它同样作用于 {addresses}。"
        ));
    }

    fn set_flag(&mut self, entry: &Entry, usual: OffFlag, enabled: bool) -> Result<()> {
        let source = &entry.source;
        source.check_writable()?;
        let flag = source.flag_in(&entry.value, usual);
        let location = entry.location.child(flag.key);
        self.note_reload(source);
        self.touch(&entry.location)?;
        let has_worked = |draft: &Self| {
            let now = draft.catalog.entry_named(source, &entry.name);
            now.is_some_and(|now| now.is_own_switch_off != enabled)
        };
        // Back on, a flag such as `enabled` goes, unless it has to override another layer or flag.
        // One such as `disabled` stays, as false.
        let is_layered = source.extends.is_some() || entry.own_layer.is_some();
        if enabled && !flag.off && flag == usual && !is_layered {
            self.remove(&location)?;
            if has_worked(self) {
                return Ok(());
            }
        }
        self.set(&location, &(if enabled { !flag.off } else { flag.off }).into())?;
        if has_worked(self) { Ok(()) } else { Err(overruled(entry)) }
    }

    /// Sets a switch that is kept apart from the entry, under the entry's name.
    pub(crate) fn set_separate_switch(
        &mut self,
        source: &Source,
        name: &str,
        enabled: bool,
    ) -> Result<()> {
        self.note_reload(source);
        let Some(location) = source.off_switch.location() else { return Ok(()) };
        if let OffSwitch::Setting(_) = &source.off_switch {
            return Ok(());
        }
        if let OffSwitch::InTable { key_of, flag, .. } = &source.off_switch {
            let own = location.child(&key_of(name));
            if !enabled {
                return self.set(&own.child(flag.key), &flag.off.into());
            }
            let holds_more =
                self.document(&own)?.keys(&own.path).is_some_and(|keys| keys != [flag.key]);
            return self.remove(&if holds_more { own.child(flag.key) } else { own });
        }
        let mut names = match self.get(&location)? {
            Some(Value::Array(names)) => names,
            _ => Vec::new(),
        };
        names.retain(|listed| listed != name);
        if !enabled {
            names.push(name.into());
        }
        self.set(&location, &names.into())
    }

    /// Clears the switch that an entry leaves behind, which would turn off the next server of its
    /// name. Where one switch serves several scopes, it stays for a namesake.
    pub(crate) fn clear_switch_of(&mut self, entry: &Entry) -> Result<()> {
        let switch = entry.source.off_switch.location();
        let namesakes = self.catalog.namesakes(entry.source.client.id, &entry.name);
        if namesakes.iter().any(|other| other.source.off_switch.location() == switch) {
            return Ok(());
        }
        self.set_separate_switch(&entry.source, &entry.name, true)
    }
}
