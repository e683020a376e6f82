//! Servers that are set up correctly, but not for the client as it is being used. That is no fault,
//! so each is a note, and only where it is likely to be why a server is missed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Finding, Layer, Problem, Text, text};
use mcplumb_system::shell;

use crate::client::Search;
use crate::file::resolve;
use crate::source::repository_root;
use crate::strays::paths_in;
use crate::{CLIENTS, Catalog, Client, Source};

const MAX_NAMES_SHOWN: usize = 5;
const MAX_NOTES_OF_A_KIND: usize = 3;

/// What an adapter says of the ways in which its client misses servers.
pub(crate) struct Elsewhere {
    /// Each moves the user's file.
    pub config_variables: &'static [&'static str],
    /// Other clients' files in a project that it reads too.
    pub also_reads: &'static [&'static str],
    /// The clients whose user's file people take for this one's.
    pub confused_with: &'static [&'static str],
    /// What only this client has. It is given the folder that the client is started in, if known.
    pub own_notes: fn(&mut Search, Option<&Path>) -> Vec<Finding>,
}

impl Elsewhere {
    pub const NOWHERE: Self = Self {
        config_variables: &[],
        also_reads: &[],
        confused_with: &[],
        own_notes: |_, _| Vec::new(),
    };
}

pub(crate) fn note(code: Code, file: &Path, message: Text, fix: Text) -> Finding {
    Finding { file: Some(file.into()), ..Problem::new(code, message).fix(fix).note(Layer::File) }
}

pub(crate) fn listed(names: &[String]) -> String {
    let shown = names[..names.len().min(MAX_NAMES_SHOWN)].join(", ");
    if names.len() > MAX_NAMES_SHOWN { format!("{shown}, …") } else { shown }
}

/// A client as it is started in the current folder.
struct Started {
    client: &'static Client,
    sources: Vec<Source>,
    names: HashSet<String>,
}

impl Catalog {
    /// Why a client may not list a server whose entry is in order.
    pub fn overlooked(&mut self) -> Vec<Finding> {
        let here = self.current_dir.clone();
        let mut all = Vec::new();
        for client in CLIENTS {
            all.push(self.started(client));
        }
        let mut findings = Vec::new();
        for started in &all {
            let client = started.client;
            let mut found = self.unparsed_mistaken_files(client);
            found.extend((client.elsewhere.own_notes)(&mut self.search(), here.as_deref()));
            found.extend(self.in_usual_config_dir(started));
            if let Some(here) = &here {
                found.extend(self.of_other_projects(started, here));
                found.extend(self.in_nearby_folders(started, here));
            }
            for finding in found {
                findings.push(Finding { client: Some(client.id.into()), ..finding });
            }
        }
        for source in all.iter().flat_map(|started| &started.sources) {
            findings.extend(self.of_another_client(source, &all));
        }
        findings.extend(self.note_of_projects_passed_over());
        findings
    }

    /// Where no client of its kind has left a trace, any may be the one.
    pub(crate) fn may_be_used(&self, client: &Client) -> bool {
        let has_file =
            self.sources.iter().any(|source| source.client.id == client.id && self.exists(source));
        let is_rival = |other: &&Client| {
            (client.launch.from_desktop || !other.launch.from_desktop) && self.is_installed(other)
        };
        has_file || self.is_installed(client) || !CLIENTS.iter().any(is_rival)
    }

    fn started(&self, client: &'static Client) -> Started {
        let here = self.current_dir.clone();
        let applies = |source: &&Source| match (&source.project, &here) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(project), Some(here)) if source.shared => here.starts_with(project),
            (Some(project), Some(here)) => project == repository_root(here),
        };
        let of_client = self.sources.iter().filter(|source| source.client.id == client.id);
        let sources: Vec<Source> = of_client.filter(applies).cloned().collect();
        let names = sources.iter().flat_map(|source| self.entry_names(source)).collect();
        Started { client, sources, names }
    }

    /// The servers in a source's file that the client does not have under their name.
    fn lacked_by(&mut self, started: &Started, file: &Path, table: &[String]) -> Vec<String> {
        self.files.preload(file, started.client.format);
        let mut names = self.files.keys(file, table);
        names.retain(|name| !started.names.contains(name));
        names
    }

    fn in_usual_config_dir(&mut self, started: &Started) -> Option<Finding> {
        let client = started.client;
        let variables = client.elsewhere.config_variables;
        let variable = variables.iter().find(|name| self.host.var(name).is_some())?;
        let mut host = self.host.clone();
        host.env.retain(|name, _| !variables.contains(&name.as_str()));
        let mut search = Search { host: &host, projects: &[], files: &mut self.files };
        let usual = (client.sources)(&mut search).into_iter().next()?;
        let names = self.lacked_by(started, &usual.file, &usual.table);
        if names.is_empty() {
            return None;
        }
        let (label, names, file) = (client.label, listed(&names), usual.file.display());
        let used = started.sources.first()?.file.display();
        let message = text!(
            "{variable} is set, so {label} reads {used}, and not {file}, which has {names}.",
            "已设置 {variable}，因此 {label} 读取的是 {used}，而不是含有 {names} 的 {file}。"
        );
        let fix = text!(
            "If you miss them, unset {variable}, or add them to {used}.",
            "如果需要它们，请取消 {variable}，或把它们添加到 {used}。"
        );
        Some(note(Code::SetUpElsewhere, &usual.file, message, fix))
    }

    /// The user's own servers for one folder, where that is easily taken for this one.
    fn of_other_projects(&mut self, started: &Started, here: &Path) -> Vec<Finding> {
        let client = started.client;
        let mut findings = Vec::new();
        for source in self.sources.clone() {
            let Some(project) = &source.project else { continue };
            if source.client.id != client.id || source.shared || !source.is_writable() {
                continue;
            }
            let (there, real_here) = (lower_case(&resolve(project)), lower_case(here));
            let is_related = real_here.starts_with(&there)
                || (there.starts_with(&real_here) && here != self.host.home)
                || there.file_name() == real_here.file_name();
            let names = self.lacked_by(started, &source.file, &source.table);
            let Some(first) = names.first() else { continue };
            if !is_related && !started.names.is_empty() {
                continue;
            }
            let (label, names) = (client.label, listed(&names));
            let (project, here) = (project.display(), here.display());
            let message = text!(
                "{label} has {names} only in the local scope of the project {project}, so it does \
                 not list them in {here}.",
                "{label} 只在项目 {project} 的本地作用域中有 {names}，因此在 {here} 中不会列出它们。"
            );
            let command = copy_command(&source.entry_id(first), client.id);
            let fix = text!(
                "Start {label} in that folder, or put them in the user scope, for every folder: \
                 {command}",
                "请在那个文件夹中启动 {label}，或把它们放入对所有文件夹生效的用户作用域：{command}"
            );
            findings.push(note(Code::SetUpElsewhere, &source.file, message, fix));
        }
        findings.truncate(MAX_NOTES_OF_A_KIND);
        findings
    }

    /// The project's file is one folder down, or further up in the repository.
    fn in_nearby_folders(&mut self, started: &Started, here: &Path) -> Vec<Finding> {
        let is_of_here =
            |source: &&Source| source.shared && source.project.as_deref() == Some(here);
        let Some(own) = started.sources.iter().find(is_of_here) else { return Vec::new() };
        let Ok(within) = own.file.strip_prefix(here) else { return Vec::new() };
        if here == self.host.home
            || !self.entry_names(own).is_empty()
            || !self.may_be_used(started.client)
        {
            return Vec::new();
        }
        let root = repository_root(here);
        let above = here.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
        let mut findings = Vec::new();
        for folder in above.map(PathBuf::from).chain(paths_in(here)) {
            let path = folder.join(within);
            let is_hidden =
                folder.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'.');
            if is_hidden || !path.is_file() {
                continue;
            }
            let names = self.lacked_by(started, &path, &own.table);
            if names.is_empty() {
                continue;
            }
            let (label, names) = (started.client.label, listed(&names));
            let (file, here, folder) = (path.display(), here.display(), folder.display());
            let message = text!(
                "Started in {here}, {label} does not read {file}, which has {names}.",
                "在 {here} 中启动时，{label} 不会读取含有 {names} 的 {file}。"
            );
            let fix = text!(
                "Open {folder} in {label}, or move the servers to {}.",
                "请在 {label} 中打开 {folder}，或把这些服务器移到 {}。",
                own.file.display()
            );
            findings.push(note(Code::SetUpElsewhere, &path, message, fix));
        }
        findings.truncate(MAX_NOTES_OF_A_KIND);
        findings
    }

    /// One note for a file that was likely meant for another client than the one that reads it.
    fn of_another_client(&self, source: &Source, all: &[Started]) -> Option<Finding> {
        if !source.is_writable() || source.is_unlisted {
            return None;
        }
        let names = self.files.keys(&source.file, &source.table);
        let first = names.first()?;
        let was_meant = |other: &&Started| {
            let Elsewhere { also_reads, confused_with, .. } = other.client.elsewhere;
            if other.client.id == source.client.id || !self.is_installed(other.client) {
                return false;
            }
            if !source.shared {
                return other.names.is_empty() && confused_with.contains(&source.client.id);
            }
            // A client that is started from the desktop has no project.
            !other.client.launch.from_desktop
                && !also_reads.iter().any(|file| source.file.ends_with(file))
                && !self.is_installed(source.client)
                && names.iter().all(|name| !other.names.contains(name))
        };
        let others: Vec<&Client> = all.iter().filter(was_meant).map(|one| one.client).collect();
        let meant = others.first()?;
        let labels = others.iter().map(|client| client.label).collect::<Vec<_>>().join(", ");
        let (owner, file, names) = (source.client.label, source.file.display(), listed(&names));
        let message = text!(
            "{labels} will not read {file}: only {owner} gets {names} from it.",
            "{labels} 不会读取 {file}：只有 {owner} 会从中得到 {names}。"
        );
        let command = copy_command(&source.entry_id(first), meant.id);
        let fix = text!(
            "If you miss one in {}, copy it: {command}",
            "如果在 {} 中需要其中某个服务器，请复制过去：{command}",
            meant.label
        );
        let finding = note(Code::SetUpElsewhere, &source.file, message, fix);
        Some(Finding { client: Some(meant.id.into()), ..finding })
    }
}

fn copy_command(address: &str, to: &str) -> String {
    format!("mcplumb copy {} --to {to}", shell::quote(address))
}

fn lower_case(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}
