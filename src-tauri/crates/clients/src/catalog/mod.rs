//! What the clients' files say at one moment.
//!
//! Loading reads the disk. Listing entries and findings afterwards does not.

mod entries;
mod findings;
mod found_projects;
mod installed;
mod lookup;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use mcplumb_findings::Result;

pub(crate) use self::entries::merge;
pub use self::found_projects::FoundProject;
use crate::client::Search;
use crate::document::{Document, Format};
use crate::file::{Encoding, Files, Version};
use crate::own_files::SET_ASIDE_FILE;
use crate::tool_settings::SettingsFiles;
use crate::{CLIENTS, Change, Client, ExtraFile, Host, Places, Source};

#[derive(Clone)]
pub struct Catalog {
    pub host: Host,
    pub sources: Vec<Source>,
    /// What is set aside from files that are not among those.
    pub stranded: Vec<Source>,
    pub(crate) files: Files,
    pub(crate) tool_settings_files: SettingsFiles,
    /// Those that the clients remember, whether or not they are among `projects` too.
    pub found_projects: Vec<FoundProject>,
    /// Those that the user has named, or is in.
    pub(crate) projects: Vec<PathBuf>,
    hidden_projects: Vec<PathBuf>,
    finds_projects: bool,
    /// Hidden for one job only, though they have servers.
    passed_over: Vec<PathBuf>,
    /// The project in which clients are taken to be started, if any.
    pub(crate) current_dir: Option<PathBuf>,
    added_files: Vec<ExtraFile>,
    pub(crate) data_dir: PathBuf,
    pub(crate) set_aside_file: PathBuf,
}

/// A source's whole file.
pub struct FileText<'a> {
    /// Empty where there is no file.
    pub text: &'a str,
    pub format: Format,
    pub encoding: Encoding,
    /// What to save it against. None where there is no file.
    pub fingerprint: Option<String>,
}

impl Catalog {
    /// Reads files and nothing else. A file that cannot be read becomes a finding.
    pub fn load(host: &Host, places: &Places, data_dir: &Path) -> Self {
        Self::empty(host, places, data_dir).rediscover()
    }

    /// For a job about one server, which fifty other projects would only slow down.
    pub fn load_in_sight(host: &Host, places: &Places, data_dir: &Path) -> Self {
        Self::empty(host, places, data_dir).without_found_projects()
    }

    pub(crate) fn without_found_projects(self) -> Self {
        Self { finds_projects: false, ..self }.rediscover()
    }

    fn empty(host: &Host, places: &Places, data_dir: &Path) -> Self {
        Self {
            host: host.clone(),
            sources: Vec::new(),
            stranded: Vec::new(),
            files: Files::default(),
            tool_settings_files: SettingsFiles::new(),
            found_projects: Vec::new(),
            projects: places.projects.clone(),
            hidden_projects: places.hidden.clone(),
            finds_projects: true,
            passed_over: Vec::new(),
            current_dir: None,
            added_files: places.files.clone(),
            data_dir: data_dir.to_owned(),
            set_aside_file: data_dir.join(SET_ASIDE_FILE),
        }
    }

    /// Finds the sources anew, in the files as a draft has left them. No file is read twice.
    pub fn rediscover(mut self) -> Self {
        self.sources.clear();
        self.found_projects = if self.finds_projects { self.find_projects() } else { Vec::new() };
        for client in CLIENTS {
            for source in self.possible_sources(client) {
                self.add_source(source);
            }
        }
        self.find_other_readers();
        self.files.preload(&self.set_aside_file, Format::Json);
        self.stranded = self.find_stranded();
        for source in &self.stranded {
            preload(&mut self.files, source);
        }
        self.tool_settings_files = self.find_tool_settings_files();
        self.spell_out_ambiguous_scopes();
        self.remember_secrets();
        self
    }

    /// With the files of one more project.
    pub fn with_project(mut self, project: &Path) -> Self {
        self.projects.push(project.to_owned());
        self.rediscover()
    }

    /// The user's own servers are then on or off as they are in this folder, which has to be one
    /// of its projects.
    pub fn seen_from(self, folder: &Path) -> Self {
        Self { current_dir: Some(folder.to_owned()), ..self }
    }

    /// Whichever folder we are in, no project's setting counts for the user's own servers.
    pub fn seen_from_no_project(self) -> Self {
        Self { current_dir: None, ..self }
    }

    /// For the catalog of the draft that made `change`: what would be loaded once that is written.
    pub fn as_if_written(mut self, change: &Change) -> Result<Self> {
        for written in &change.record.files {
            let format = self.files.get(&written.path)?.document.format();
            let file = self.files.load(&written.path, format)?;
            let text = file.document.text().to_owned();
            file.version = Some(Version::of(&file.encoding.encode(&text), file.encoding));
            // A document keeps the layout that it found when it was made.
            file.document = Document::new(text, format);
        }
        Ok(self.rediscover())
    }

    pub fn all_sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().chain(&self.stranded)
    }

    pub fn listed_sources(&self) -> impl Iterator<Item = &Source> {
        self.all_sources().filter(|source| !source.is_unlisted)
    }

    /// Every path whose change would change this catalog.
    pub fn watched_paths(&self) -> HashSet<PathBuf> {
        self.files.paths().cloned().collect()
    }

    pub fn exists(&self, source: &Source) -> bool {
        self.files.exists(&source.file)
    }

    pub fn file_text(&self, source: &Source) -> Result<FileText<'_>> {
        let file = self.files.get(&source.file)?;
        Ok(FileText {
            text: file.document.text(),
            format: file.document.format(),
            encoding: file.encoding,
            fingerprint: file.version.as_ref().map(|version| version.sha256.clone()),
        })
    }

    pub(crate) fn search(&mut self) -> Search<'_> {
        Search { host: &self.host, projects: &self.projects, files: &mut self.files }
    }

    /// Those that its adapter names, and the files that the user has added for it.
    fn possible_sources(&mut self, client: &'static Client) -> Vec<Source> {
        let mut sources = (client.sources)(&mut self.search());
        if self.has_left_traces(client, &sources) {
            sources = self.with_found_projects(client, sources);
        } else {
            sources.retain(|source| !source.only_if_installed);
        }
        for added in self.added_files.iter().filter(|added| added.client == client.id) {
            sources.push(Source::added(client, &added.path, &self.host));
        }
        sources
    }

    /// The files of a source that is left out are loaded all the same, so that they are watched.
    fn add_source(&mut self, source: Source) {
        preload(&mut self.files, &source);
        let is_known = self.sources.iter().any(|known| {
            known.client.id == source.client.id
                && known.table == source.table
                && self.files.is_same_file(&known.file, &source.file)
        });
        if !is_known && (!source.optional || self.exists(&source)) {
            self.sources.push(source);
        }
    }

    /// Two folders of one name are both shown in full, so that neither can be taken for the other.
    /// One that was merely found does not cost another its short name.
    fn spell_out_ambiguous_scopes(&mut self) {
        let mut all: HashMap<String, usize> = HashMap::new();
        let mut in_sight: HashMap<String, usize> = HashMap::new();
        for source in self.all_sources() {
            *all.entry(source.short_id()).or_default() += 1;
            if !source.is_in_found_project {
                *in_sight.entry(source.short_id()).or_default() += 1;
            }
        }
        for source in self.sources.iter_mut().chain(&mut self.stranded) {
            let counts = if source.is_in_found_project { &all } else { &in_sight };
            if counts[&source.short_id()] > 1 {
                source.scope = source.full_scope();
            }
        }
    }

    fn remember_secrets(&self) {
        for source in self.all_sources() {
            for entry in self.entries_of(source) {
                entry.server.remember_secrets();
                entry.server.remember_secret_variables_in(source.launch.variables, &self.host);
            }
        }
    }
}

/// A source's own file, and every file that says whether its servers are on.
fn preload(files: &mut Files, source: &Source) {
    files.preload(&source.file, source.format);
    if let Some(switch) = source.off_switch.location() {
        files.preload(&switch.file, switch.format);
    }
    for setting in source.restricting_files() {
        files.preload(&setting.file, setting.format);
    }
}
