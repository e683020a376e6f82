//! Settings that keep a server from starting though its own switch is on: lists of servers that
//! are denied or allowed, and folders that are not trusted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_findings::{Result, ServerId, Text, mask, text};
use mcplumb_system::shell;
use serde_json::Value;

use crate::change::Lock;
use crate::dialect::OffFlag;
use crate::document::{Format, path};
use crate::location::Location;
use crate::off_switch::switch_it_on;
use crate::switch_setting::SwitchSetting;
use crate::{Catalog, Draft, Entry, OffSetting, Source};

/// All that holds for a source's servers when the client is started in one folder.
pub(crate) struct FolderRestrictions {
    /// None stands for every folder that has no restrictions of its own.
    pub folder: Option<PathBuf>,
    pub restrictions: Vec<Restriction>,
}

#[derive(Clone)]
pub(crate) enum Restriction {
    /// Off if an item of the list matches it.
    Denied {
        list: ServerList,
        matches: fn(item: &Value, &Entry) -> ItemMatch,
        /// What is still to be done in the client once the server is out of the list.
        afterwards: Option<Text>,
    },
    /// Off unless the items of these lists, taken together, admit it. Without a list all are on.
    Allowed { lists: Vec<ServerList>, lacking_item: Arc<LackingItem> },
    /// Off while its entry has this flag, unless the list has its name.
    Flagged { flag: OffFlag, unless_in: ServerList },
    /// Every server is off while this switch is, whatever their own switches say.
    Setting(SwitchSetting),
    /// The server of this name is off, and it is not for mcplumb to change that.
    Named { name: String, setting: OffSetting },
    /// The server of this name is off while the client starts that one, which is the same server.
    Twin { name: String, twin: ServerId, setting: OffSetting },
    /// Every server is off, and it is not for mcplumb to change that.
    Everything(OffSetting),
    /// The client asks the user, and starts no server until it has a yes.
    Unanswered(OffSetting),
}

/// Gets the lists' items. Gives the item that would admit the server, or None if it is admitted.
pub(crate) type LackingItem = dyn Fn(&[Value], &Entry) -> Option<Value> + Send + Sync;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ItemMatch {
    No,
    ThisServer,
    /// It is a pattern, so taking it out may switch other servers on.
    AmongOthers,
}

/// A list in a JSON file. Neither need exist.
#[derive(Clone)]
pub(crate) struct ServerList {
    pub location: Location,
    pub holder: ListHolder,
}

#[derive(Clone, PartialEq)]
pub(crate) enum ListHolder {
    User,
    Project(PathBuf),
    Administrator,
}

/// A restriction that is in force for one server.
pub(crate) struct Obstacle {
    pub setting: OffSetting,
    /// None where mcplumb may not remove it.
    removal: Option<Removal>,
}

enum Removal {
    /// A list as it has to be for the server to be on.
    List {
        list: Location,
        items: Vec<Value>,
        afterwards: Option<Text>,
    },
    Switch(SwitchSetting),
}

impl ServerList {
    pub fn new<const N: usize>(file: &Path, keys: [&str; N], holder: ListHolder) -> Self {
        let (format, lock) = (Format::Json, Lock::None);
        Self { location: Location { file: file.into(), format, lock, path: path(keys) }, holder }
    }

    pub fn locked(mut self, lock: Lock) -> Self {
        self.location.lock = lock;
        self
    }

    fn setting(&self, how_to_switch_on: Text) -> OffSetting {
        let project = match &self.holder {
            ListHolder::Project(project) => Some(project.clone()),
            ListHolder::User | ListHolder::Administrator => None,
        };
        OffSetting { project, ..OffSetting::at(&self.location, how_to_switch_on) }
    }

    /// `by_hand` says how the user would make the same change.
    fn obstacle(&self, by_hand: Text, items: Vec<Value>, afterwards: Option<Text>) -> Obstacle {
        if self.holder == ListHolder::Administrator {
            let how = text!(
                "That file is an administrator's. Ask them to allow this server.",
                "该文件由管理员管理。请联系管理员允许此服务器。"
            );
            return Obstacle { setting: self.setting(how), removal: None };
        }
        Obstacle {
            setting: OffSetting { can_switch_on: true, ..self.setting(by_hand) },
            removal: Some(Removal::List { list: self.location.clone(), items, afterwards }),
        }
    }
}

impl Restriction {
    fn locations(&self) -> Vec<&Location> {
        match self {
            Self::Denied { list, .. } | Self::Flagged { unless_in: list, .. } => {
                vec![&list.location]
            }
            Self::Allowed { lists, .. } => lists.iter().map(|list| &list.location).collect(),
            Self::Setting(switch) => vec![&switch.location],
            Self::Named { .. } | Self::Twin { .. } | Self::Everything(_) | Self::Unanswered(_) => {
                Vec::new()
            }
        }
    }
}

impl Source {
    /// The files that have to be loaded for its restrictions to be judged.
    pub(crate) fn restricting_files(&self) -> impl Iterator<Item = &Location> {
        let restrictions = self.restrictions.iter().flat_map(|of_folder| &of_folder.restrictions);
        restrictions.flat_map(Restriction::locations)
    }
}

impl Catalog {
    /// Those of the entry's project or, for one of no project, of the current folder.
    fn restrictions_of<'e>(&self, entry: &'e Entry) -> &'e [Restriction] {
        let all = &entry.source.restrictions;
        let of_folder = match (&entry.source.project, &self.current_dir) {
            (Some(_), _) => all.first(),
            (None, here) => all
                .iter()
                .find(|of_folder| of_folder.folder == *here)
                .or_else(|| all.iter().find(|of_folder| of_folder.folder.is_none())),
        };
        of_folder.map_or(&[], |of_folder| &of_folder.restrictions)
    }

    pub(crate) fn is_whole_source_off(&self, entry: &Entry) -> bool {
        self.restrictions_of(entry).iter().any(|restriction| match restriction {
            Restriction::Setting(switch) => switch.is_off_in(self, &entry.source),
            other => matches!(other, Restriction::Everything(_)),
        })
    }

    /// The switch for the entry's whole source that decides here.
    pub(crate) fn deciding_switch<'e>(&self, entry: &'e Entry) -> Option<&'e SwitchSetting> {
        self.restrictions_of(entry).iter().find_map(|restriction| match restriction {
            Restriction::Setting(switch) => Some(switch),
            _ => None,
        })
    }

    /// What keeps an entry off in its project or, for one of no project, in the current folder.
    pub(crate) fn obstacles(&self, entry: &Entry) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        for restriction in self.restrictions_of(entry) {
            // One open question in one folder does not make the user's own servers off.
            if matches!(restriction, Restriction::Unanswered(_)) && entry.source.project.is_none() {
                continue;
            }
            obstacles.extend(self.obstacle(restriction, entry));
        }
        obstacles
    }

    /// The first of them that is not ours to remove.
    pub(crate) fn lasting_obstacle(&self, entry: &Entry) -> Option<OffSetting> {
        let mut obstacles = self.obstacles(entry).into_iter();
        Some(obstacles.find(|obstacle| obstacle.removal.is_none())?.setting)
    }

    /// For an entry that is on: the first obstacle in each known folder that has one.
    pub(crate) fn off_in_projects(&self, entry: &Entry) -> Vec<OffSetting> {
        let mut settings = Vec::new();
        for FolderRestrictions { folder, restrictions } in entry.source.restrictions.iter() {
            if !folder.as_ref().is_some_and(|folder| self.is_used_in(entry.source.client, folder)) {
                continue;
            }
            let Some(obstacle) = restrictions.iter().find_map(|one| self.obstacle(one, entry))
            else {
                continue;
            };
            let setting =
                OffSetting { project: folder.clone(), can_switch_on: false, ..obstacle.setting };
            if !settings.contains(&setting) {
                settings.push(setting);
            }
        }
        settings
    }

    fn obstacle(&self, restriction: &Restriction, entry: &Entry) -> Option<Obstacle> {
        match restriction {
            Restriction::Denied { list, matches, afterwards } => {
                let mut items = self.items_of(list)?;
                let found: Vec<ItemMatch> = items.iter().map(|item| matches(item, entry)).collect();
                if found.iter().all(|found| *found == ItemMatch::No) {
                    return None;
                }
                if found.contains(&ItemMatch::AmongOthers)
                    && list.holder != ListHolder::Administrator
                {
                    let how = text!(
                        "A pattern in that list matches it, and may match other servers too. \
                         Narrow the pattern, or take it out.",
                        "该列表中有一个模式匹配到它，也可能匹配其他服务器。请收窄或删除该模式。"
                    );
                    return Some(Obstacle { setting: list.setting(how), removal: None });
                }
                items.retain(|item| matches(item, entry) == ItemMatch::No);
                Some(list.obstacle(take_out_of_list(entry), items, afterwards.clone()))
            }
            Restriction::Allowed { lists, lacking_item } => {
                let filled: Vec<(&ServerList, Vec<Value>)> =
                    lists.iter().filter_map(|list| Some((list, self.items_of(list)?))).collect();
                let (list, own_items) = filled.first()?;
                let all: Vec<Value> = filled.iter().flat_map(|(_, items)| items.clone()).collect();
                let item = lacking_item(&all, entry)?;
                let with_item = [all, vec![item.clone()]].concat();
                if lacking_item(&with_item, entry).is_some()
                    && list.holder != ListHolder::Administrator
                {
                    let how = text!(
                        "Only the servers in that list start, and it cannot hold this one's name. \
                         List it by its command or URL, and the others of its kind too.",
                        "只有该列表中的服务器才会启动，而列表无法容纳这个名称。请按命令或 URL 列出它，\
                         同类的其他服务器也要如此。"
                    );
                    return Some(Obstacle { setting: list.setting(how), removal: None });
                }
                let written = item.to_string();
                let holds_secret = mask::text(&written) != written;
                if holds_secret && list.holder != ListHolder::Administrator {
                    let how = text!(
                        "Only the servers in that list start. Add this one yourself, since what \
                         would name it there holds a secret.",
                        "只有该列表中的服务器才会启动。用来标识它的内容含有密钥，因此请自行添加。"
                    );
                    return Some(Obstacle { setting: list.setting(how), removal: None });
                }
                let items = [own_items.clone(), vec![item]].concat();
                let id = shell::quote(&entry.address);
                let by_hand = text!(
                    "Only the servers in that list start. Add this one to it, or run `mcplumb \
                     enable {id}`.",
                    "只有该列表中的服务器才会启动。请把它加入列表，或运行 `mcplumb enable {id}`。"
                );
                Some(list.obstacle(by_hand, items, None))
            }
            Restriction::Flagged { flag, unless_in } => {
                let mut items = self.items_of(unless_in).unwrap_or_default();
                let name = Value::from(entry.name.as_str());
                if !flag.is_set_in(&entry.value) || items.contains(&name) {
                    return None;
                }
                items.push(name);
                let how = switch_it_on(entry);
                let mut obstacle = unless_in.obstacle(how, items, None);
                obstacle.setting.file = entry.source.file.clone();
                obstacle.setting.setting = Some(flag.as_written(entry.source.format));
                Some(obstacle)
            }
            Restriction::Setting(switch) => {
                if !switch.is_off_in(self, &entry.source) {
                    return None;
                }
                let removal = Some(Removal::Switch(switch.clone()));
                Some(Obstacle { setting: switch.off_setting(entry), removal })
            }
            Restriction::Named { name, .. } if *name != entry.name => None,
            Restriction::Twin { name, twin, .. }
                if *name != entry.name || !self.would_start(twin) =>
            {
                None
            }
            Restriction::Named { setting, .. }
            | Restriction::Twin { setting, .. }
            | Restriction::Everything(setting)
            | Restriction::Unanswered(setting) => {
                Some(Obstacle { setting: setting.clone(), removal: None })
            }
        }
    }

    fn items_of(&self, list: &ServerList) -> Option<Vec<Value>> {
        match self.files.value(&list.location.file, &list.location.path)? {
            Value::Array(items) => Some(items),
            _ => None,
        }
    }
}

pub(crate) fn take_out_of_list(entry: &Entry) -> Text {
    let id = shell::quote(&entry.address);
    text!(
        "Take it out of that list, or run `mcplumb enable {id}`.",
        "请把它从该列表中删除，或运行 `mcplumb enable {id}`。"
    )
}

impl Draft {
    /// Removes every obstacle, or refuses with the first that is not ours to remove.
    pub(crate) fn lift_restrictions(&mut self, entry: &Entry) -> Result<()> {
        for Obstacle { setting, removal } in self.catalog.obstacles(entry) {
            match removal {
                None => return Err(setting.problem(entry)),
                Some(Removal::Switch(switch)) => self.set_switch(&switch, &entry.source, true)?,
                Some(Removal::List { list, items, afterwards }) => {
                    self.set(&list, &items.into())?;
                    self.note_reload(&entry.source);
                    if let Some(note) = afterwards {
                        self.note(note);
                    }
                }
            }
        }
        Ok(())
    }
}
