//! One project as its clients see it, and switching a server for that project alone.

use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::Value;

use crate::address::{Address, client_id_in};
use crate::dialect::OffFlag;
use crate::location::Location;
use crate::source::repository_root;
use crate::{Catalog, Draft, Entry, Host, Source};

/// How a client switches one of the user's servers for one project.
#[derive(Clone, Copy)]
pub(crate) enum ProjectSwitch {
    None,
    /// A list of the names that are off in that folder.
    List(fn(&Host, &Path) -> Location),
    /// The same for the repository that the folder is in.
    RepositoryList(fn(&Host, &Path) -> Location),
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
            ProjectSwitch::List(_) | ProjectSwitch::RepositoryList(_) => true,
            ProjectSwitch::Layer(_) => self.source.owner.plugin_name().is_none(),
        }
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

    /// All that their clients read in every folder.
    pub fn entries_of_no_project(&self) -> Vec<Entry> {
        let mut entries = self.entries();
        entries.retain(|Entry { source, .. }| {
            source.project.is_none() && source.unread.is_none() && self.is_read_here(source)
        });
        entries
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
    pub fn check_project_switch(&self, entry: &Entry, project: &Path, enabled: bool) -> Result<()> {
        if !entry.has_project_switch() {
            return Err(no_project_switch(entry));
        }
        if enabled {
            entry.check_has_its_secrets()?;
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
    pub(crate) fn file_of_project<'s>(
        &'s self,
        entry: &'s Entry,
        project: &Path,
    ) -> Result<&'s Source> {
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
        if entry.enabled == enabled {
            return Ok(());
        }
        self.catalog.check_project_switch(entry, project, enabled)?;
        if let ProjectSwitch::RepositoryList(_) = entry.source.client.project_switch {
            self.check_reach(entry, project)?;
        }
        match entry.source.client.project_switch {
            ProjectSwitch::List(list) | ProjectSwitch::RepositoryList(list) if !enabled => {
                let list = list(&self.catalog.host, project);
                let names = self.get(&list)?.unwrap_or_default();
                self.note_reload(&entry.source);
                self.append(&list, &names, &entry.name)
            }
            ProjectSwitch::Layer(flag) => self.switch_by_layer(entry, project, flag, enabled),
            _ => self.set_enabled(entry, enabled),
        }
    }

    /// A list that is of a whole repository reaches beyond a folder inside it.
    fn check_reach(&mut self, entry: &Entry, project: &Path) -> Result<()> {
        let root = repository_root(project);
        let (label, shown) = (entry.source.client.label, root.display());
        if root == project {
            return Ok(());
        }
        let reach = text!(
            "{label} keeps this switch for the whole repository, {shown}.",
            "{label} 的这个开关对整个仓库 {shown} 有效。"
        );
        if self.catalog.host.home.starts_with(root) {
            let fix = text!(
                "Make the project a repository of its own, with git init.",
                "请用 git init 让该项目成为独立的仓库。"
            );
            return Err(Problem::new(Code::NoSwitch, reach).fix(fix));
        }
        self.note(reach);
        Ok(())
    }

    /// A server that is off in a project stays so under its new name.
    pub(crate) fn rename_in_project_lists(&mut self, entry: &Entry, name: &str) -> Result<()> {
        let (ProjectSwitch::List(list) | ProjectSwitch::RepositoryList(list)) =
            entry.source.client.project_switch
        else {
            return Ok(());
        };
        let namesakes = self.catalog.namesakes(entry.source.client.id, &entry.name);
        let found = self.catalog.found_projects.iter().filter(|project| !project.hidden);
        let mut projects = self.catalog.projects.clone();
        projects.extend(found.map(|project| project.folder.clone()));
        projects.retain(|project| {
            entry.source.applies_in(Some(project)) && !self.catalog.host.home.starts_with(project)
        });
        for project in projects {
            let list = list(&self.catalog.host, &project);
            // A file that cannot be read switches nothing off.
            let Ok(Some(Value::Array(mut names))) = self.get(&list) else { continue };
            if !names.contains(&entry.name.as_str().into()) || names.contains(&name.into()) {
                continue;
            }
            if !namesakes.iter().any(|other| other.source.applies_in(Some(&project))) {
                names.retain(|item| *item != entry.name);
            }
            names.push(name.into());
            self.set(&list, &names.into())?;
        }
        Ok(())
    }

    /// Invariant: a switch that the client would overrule is refused, and not written in vain.
    pub fn check_switched(&self, entries: &[Entry], enabled: bool) -> Result<()> {
        // Which lists count is settled as the sources are found.
        let catalog = self.catalog.clone().without_found_projects();
        for entry in entries {
            let now = catalog.in_force(entry.source.client.id, &entry.name);
            if let Some(now) = now.filter(|now| now.enabled != enabled) {
                return Err(match &now.off_by {
                    Some(setting) => setting.problem(&now),
                    None => stays_on(&now),
                });
            }
        }
        Ok(())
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
    let (name, label) = (&entry.name, entry.source.client.label);
    let message = text!(
        "{label} would not heed that switch, and would still start {name} there.",
        "{label} 不会采用该开关，仍会在那里启动 {name}。"
    );
    let fix = text!(
        "See that {label} trusts the folder, and that no stronger file switches the server on.",
        "请确认 {label} 信任该文件夹，且没有优先级更高的文件开启该服务器。"
    );
    Problem::new(Code::NoSwitch, message).fix(fix)
}

fn not_in_project(entry: &Entry) -> Problem {
    let (address, label) = (&entry.address, entry.source.client.label);
    let message = text!(
        "{label} does not read {address} in that project.",
        "{label} 在该项目中不会读取 {address}。"
    );
    Problem::new(Code::NoSuchServer, message)
}
