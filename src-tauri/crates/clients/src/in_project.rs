//! One project as its clients see it, and switching a server for that project alone.

use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, text};

use crate::address::{Address, client_id_in};
use crate::dialect::{OffFlag, is_empty};
use crate::location::Location;
use crate::{Catalog, Draft, Entry, Host, Source};

/// How a client switches one of the user's servers for one project.
#[derive(Clone, Copy)]
pub(crate) enum ProjectSwitch {
    None,
    /// A list of the names that are off in that folder.
    List(fn(&Host, &Path) -> Location),
    /// The project's file extends the entry with nothing but this flag.
    Layer(OffFlag),
}

impl Entry {
    /// Whether it can be switched in one project, and stay as it is in the others.
    fn has_project_switch(&self) -> bool {
        if self.source.project.is_some() && self.has_off_switch() {
            return true;
        }
        match self.source.client.project_switch {
            ProjectSwitch::None => false,
            ProjectSwitch::List(_) => true,
            ProjectSwitch::Layer(_) => self.source.owner.plugin_name().is_none(),
        }
    }

    /// It stands in a project's file only to switch a server of another file.
    pub fn is_only_a_switch(&self) -> bool {
        let ProjectSwitch::Layer(flag) = self.source.client.project_switch else { return false };
        let keys = self.own_value().as_object();
        self.source.project.is_some()
            && keys.is_some_and(|keys| keys.len() == 1 && keys.contains_key(flag.key))
    }
}

impl Catalog {
    /// The entry of this client and name that counts in the current folder, whatever scope the
    /// address names.
    pub fn entry_in_force(&self, address: &str) -> Result<Entry> {
        let Address { place, name } = Address::parse(address)?;
        match self.in_force(client_id_in(place), &name) {
            Some(entry) => Ok(entry),
            None => Err(not_in_project(&self.entry(address)?)),
        }
    }

    /// One for each client and name: what a client that is started in the current folder goes by.
    pub fn entries_in_force(&self) -> Vec<Entry> {
        let mut names: Vec<(&str, String)> = Vec::new();
        for source in self.listed_sources().filter(|source| self.is_read_here(source)) {
            for name in self.entry_names(source) {
                let pair = (source.client.id, name);
                if !names.contains(&pair) {
                    names.push(pair);
                }
            }
        }
        names.iter().filter_map(|(client, name)| self.in_force(client, name)).collect()
    }

    fn in_force(&self, client: &str, name: &str) -> Option<Entry> {
        let mut here = self.namesakes(client, name);
        here.retain(|entry| self.is_read_here(&entry.source));
        let sources: Vec<String> = here.iter().map(|entry| entry.source.short_id()).collect();
        here.retain(|entry| entry.overridden_by.iter().all(|winner| !sources.contains(winner)));
        // What is left beside one that is on has given way to it.
        let entry = here.into_iter().min_by_key(|it| (!it.enabled, it.source.unread.is_some()))?;
        Some(Entry { overridden_by: Vec::new(), off_in_projects: Vec::new(), ..entry })
    }

    fn is_read_here(&self, source: &Source) -> bool {
        source.applies_in(self.current_dir.as_deref())
            && source.stranded_from.is_none()
            && source.on_request.is_none()
            && !source.is_added()
    }

    /// Why an entry that is in force cannot be switched for this project alone. The catalog is seen
    /// from there.
    fn check_project_switch(&self, entry: &Entry, project: &Path, enabled: bool) -> Result<()> {
        if entry.enabled == enabled {
            return Ok(());
        }
        if !entry.has_project_switch() {
            return Err(no_project_switch(entry));
        }
        if enabled && let Some(setting) = self.lasting_obstacle(entry) {
            return Err(setting.problem(entry));
        }
        match entry.source.client.project_switch {
            ProjectSwitch::Layer(_) => self.file_of_project(entry, project).map(drop),
            _ if enabled && self.is_off_beyond_project(entry) => Err(off_everywhere(entry)),
            _ => Ok(()),
        }
    }

    fn is_off_beyond_project(&self, entry: &Entry) -> bool {
        (entry.is_own_switch_off && entry.source.project.is_none())
            || self.obstacles(entry).iter().any(|obstacle| obstacle.setting.project.is_none())
    }

    /// Where the entry's switch for that project goes.
    fn file_of_project<'s>(&'s self, entry: &'s Entry, project: &Path) -> Result<&'s Source> {
        let is_its = |source: &&Source| {
            source.client.id == entry.source.client.id
                && source.project.as_deref() == Some(project)
                && source.is_writable()
        };
        let source = [&entry.source].into_iter().chain(&self.sources).find(is_its);
        let source = source.ok_or_else(|| no_project_switch(entry))?;
        match &source.unread {
            Some(why) => {
                let label = source.client.label;
                let message = text!(
                    "{label} would not read a switch in this project's file.",
                    "{label} 不会读取该项目文件中的开关。"
                );
                Err(Problem::new(Code::NoSwitch, message).fix(why.clone()))
            }
            None => Ok(source),
        }
    }
}

impl Draft {
    /// For an entry that is in force, in a catalog that is seen from that project.
    pub fn set_enabled_in(&mut self, entry: &Entry, project: &Path, enabled: bool) -> Result<()> {
        self.catalog.check_project_switch(entry, project, enabled)?;
        if entry.enabled == enabled {
            return Ok(());
        }
        match entry.source.client.project_switch {
            ProjectSwitch::List(list) if !enabled => {
                let list = list(&self.catalog.host, project);
                let names = self.get(&list)?.unwrap_or_default();
                self.note_reload(&entry.source);
                self.append(&list, &names, &entry.name)
            }
            ProjectSwitch::Layer(flag) => self.switch_by_layer(entry, project, flag, enabled),
            ProjectSwitch::List(_) | ProjectSwitch::None => self.set_enabled(entry, enabled),
        }
    }

    fn switch_by_layer(
        &mut self,
        entry: &Entry,
        project: &Path,
        flag: OffFlag,
        enabled: bool,
    ) -> Result<()> {
        let source = self.catalog.file_of_project(entry, project)?.clone();
        let is_in_that_file = source.id() == entry.source.id();
        if is_in_that_file && !entry.is_only_a_switch() {
            return self.set_enabled(entry, enabled);
        }
        self.note_reload(&source);
        if is_in_that_file {
            self.remove_switch_layer(entry)?;
            self.find_layers_anew();
            let below = self.catalog.in_force(source.client.id, &entry.name);
            if below.is_some_and(|below| below.is_own_switch_off != enabled) {
                return Ok(());
            }
        }
        let file = source.file.display();
        self.note(text!(
            "The switch is in {file}, and extends a server of yours. Do not commit it: for someone \
             without that server, the entry is incomplete.",
            "开关写在 {file} 中，扩展的是你自己的服务器。请不要提交它：对没有该服务器的人来说，这个条目是不完整的。"
        ));
        let location = Location::of(&source, &entry.name).child(flag.key);
        self.set(&location, &(if enabled { !flag.off } else { flag.off }).into())?;
        self.find_layers_anew();
        Ok(())
    }

    /// Which entries extend which is settled as the sources are found.
    fn find_layers_anew(&mut self) {
        self.catalog = self.catalog.clone().rediscover();
    }

    fn remove_switch_layer(&mut self, layer: &Entry) -> Result<()> {
        self.remove(&layer.location)?;
        let file = Location::file_of(&layer.source);
        let table = file.at(layer.source.table.clone());
        if self.get(&table)?.is_some_and(|servers| is_empty(&servers)) {
            self.remove(&table)?;
        }
        self.delete_if_empty(&file)
    }

    /// The projects' switches for a server go with it, or take its new name. Codex would not start
    /// in a project that has one left behind.
    pub(crate) fn move_switch_layers(&mut self, entry: &Entry, name: Option<&str>) -> Result<()> {
        let layers = self.catalog.switch_layers_of(entry);
        for layer in &layers {
            match name {
                Some(name) => {
                    let table = Location::file_of(&layer.source).at(layer.source.table.clone());
                    if self.get(&table.child(name))?.is_none() {
                        self.rename_key(&table, &layer.name, name)?;
                    }
                }
                None => self.remove_switch_layer(layer)?,
            }
        }
        if !layers.is_empty() {
            self.find_layers_anew();
        }
        Ok(())
    }

    /// Invariant: a switch that the client would overrule is refused, and not written in vain.
    pub fn check_switched(&self, entries: &[(Entry, bool)]) -> Result<()> {
        // Which lists count is settled as the sources are found.
        let catalog = self.catalog.clone().without_found_projects();
        for (entry, enabled) in entries {
            let now = catalog.in_force(entry.source.client.id, &entry.name);
            if let Some(now) = now.filter(|now| now.enabled != *enabled) {
                return Err(match &now.off_by {
                    Some(setting) => setting.problem(&now),
                    None => stays_on(&now),
                });
            }
        }
        Ok(())
    }
}

impl Catalog {
    fn switch_layers_of(&self, entry: &Entry) -> Vec<Entry> {
        if entry.source.project.is_some() {
            return Vec::new();
        }
        let mut layers = self.namesakes(entry.source.client.id, &entry.name);
        layers.retain(|other| other.is_only_a_switch() && other.source.is_writable());
        layers
    }
}

/// It leaves the server's name out, so that it can stand for several.
fn no_project_switch(entry: &Entry) -> Problem {
    let label = entry.source.client.label;
    let message = match entry.source.client.project_switch {
        ProjectSwitch::None => text!(
            "{label} has no setting that switches one of your servers for one project.",
            "{label} 没有只针对某个项目开关你的服务器的设置。"
        ),
        _ => text!(
            "{label} cannot switch such a server for this project alone.",
            "{label} 无法只针对该项目开关这类服务器。"
        ),
    };
    let fix = text!(
        "Switch it off everywhere, and copy it to the projects that need it.",
        "请在所有位置关闭它，再把它复制到需要它的项目中。"
    );
    Problem::new(Code::NoSwitch, message).fix(fix)
}

fn off_everywhere(entry: &Entry) -> Problem {
    let label = entry.source.client.label;
    let message = text!(
        "{label} cannot switch on in one project what is off in all of them.",
        "对于在所有项目中都已关闭的服务器，{label} 无法只在某个项目中开启。"
    );
    let fix = text!(
        "Switch it on everywhere, and then off in the projects that do not need it.",
        "请先在所有位置开启它，再在不需要它的项目中关闭。"
    );
    Problem::new(Code::NoSwitch, message).fix(fix)
}

fn stays_on(entry: &Entry) -> Problem {
    let (name, label, file) = (&entry.name, entry.source.client.label, entry.source.file.display());
    let message = text!(
        "{label} would still start {name} there, because of {file}.",
        "由于 {file}，{label} 仍会在那里启动 {name}。"
    );
    Problem::new(Code::NoSwitch, message)
}

fn not_in_project(entry: &Entry) -> Problem {
    let (address, label) = (&entry.address, entry.source.client.label);
    let message = text!(
        "{label} does not read {address} in that project.",
        "{label} 在该项目中不会读取 {address}。"
    );
    Problem::new(Code::NoSuchServer, message)
}
