//! What the clients' files say at one moment.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Finding, Layer, Problem, Result, ServerId, text};
use serde_json::Value;

use crate::address::Address;
use crate::client::Search;
use crate::document::Format;
use crate::file::{Encoding, Files};
use crate::location::Location;
use crate::own_files::SET_ASIDE_FILE;
use crate::{CLIENTS, Client, Entry, ExtraFile, Host, Places, Source, Wrapper, check, client};

#[derive(Clone)]
pub struct Catalog {
    pub host: Host,
    pub sources: Vec<Source>,
    /// What is set aside from files that are not among those.
    pub stranded: Vec<Source>,
    pub(crate) clients: &'static [&'static Client],
    pub(crate) files: Files,
    pub(crate) projects: Vec<PathBuf>,
    added_files: Vec<ExtraFile>,
    pub(crate) data_dir: PathBuf,
    pub(crate) set_aside_file: PathBuf,
}

impl Catalog {
    /// Reads files and nothing else. A file that cannot be read becomes a finding.
    pub fn load(host: &Host, places: &Places, data_dir: &Path) -> Self {
        Self::discover(CLIENTS, Files::default(), host, places, data_dir)
    }

    /// Finds the sources anew, in the files as a draft has left them.
    pub fn rediscover(self) -> Self {
        let places = Places { projects: self.projects, files: self.added_files };
        Self::discover(self.clients, self.files, &self.host, &places, &self.data_dir)
    }

    pub(crate) fn discover(
        clients: &'static [&'static Client],
        mut files: Files,
        host: &Host,
        places: &Places,
        data_dir: &Path,
    ) -> Self {
        let mut sources: Vec<Source> = Vec::new();
        for client in clients {
            let extra = places.files.iter().filter(|extra| extra.client == client.id);
            let extra = extra.map(|extra| Source::added(client, &extra.path, host));
            let found = (client.sources)(&mut Search {
                host,
                projects: &places.projects,
                files: &mut files,
            });
            for source in found.into_iter().chain(extra) {
                files.load(&source.file, client.format).ok();
                if let Some(switch) = source.off_switch.location() {
                    files.preload(&switch.file, switch.format);
                }
                let same_table = |known: &Source| {
                    known.client.id == client.id
                        && known.table == source.table
                        && files.target(&known.file) == files.target(&source.file)
                };
                if sources.iter().any(same_table)
                    || (source.optional && !files.exists(&source.file))
                {
                    continue;
                }
                sources.push(source);
            }
        }
        let set_aside_file = data_dir.join(SET_ASIDE_FILE);
        files.load(&set_aside_file, Format::Json).ok();
        let mut catalog = Self {
            host: host.clone(),
            sources,
            stranded: Vec::new(),
            clients,
            files,
            projects: places.projects.clone(),
            added_files: places.files.clone(),
            data_dir: data_dir.to_owned(),
            set_aside_file,
        };
        catalog.stranded = catalog.find_stranded();
        for source in &catalog.stranded {
            catalog.files.load(&source.file, source.client.format).ok();
        }
        spell_out_shared_scopes(catalog.sources.iter_mut().chain(&mut catalog.stranded).collect());
        for source in catalog.all_sources() {
            for entry in catalog.entries_of(source) {
                entry.server.remember_secrets();
                entry.server.remember_secret_variables_in(source.launch.variables, host);
            }
        }
        catalog
    }

    pub fn all_sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().chain(&self.stranded)
    }

    /// Every path whose change would change this catalog.
    pub fn watched_paths(&self) -> HashSet<PathBuf> {
        self.files.paths().cloned().collect()
    }

    pub fn exists(&self, source: &Source) -> bool {
        self.files.exists(&source.file)
    }

    /// A file's text, its encoding, and a fingerprint to save it against.
    pub fn text(&self, source: &Source) -> Result<(&str, Format, Encoding, Option<String>)> {
        let file = self.files.get(&source.file)?;
        Ok((
            file.document.text(),
            file.document.format(),
            file.encoding,
            file.version.as_ref().map(|version| version.sha256.clone()),
        ))
    }

    pub fn entries(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> =
            self.all_sources().flat_map(|source| self.entries_of(source)).collect();
        let mut by_name: HashMap<(&str, String), Vec<usize>> = HashMap::new();
        for (index, entry) in entries.iter().enumerate() {
            by_name.entry((entry.source.client.id, entry.name.clone())).or_default().push(index);
        }
        for indices in by_name.values() {
            let mut namesakes: Vec<Entry> =
                indices.iter().map(|index| entries[*index].clone()).collect();
            relate(&mut namesakes);
            for (index, entry) in indices.iter().zip(namesakes) {
                entries[*index] = entry;
            }
        }
        entries
    }

    /// Every entry of that client with that name.
    pub fn namesakes(&self, client: &str, name: &str) -> Vec<Entry> {
        let of_client = self.all_sources().filter(|source| source.client.id == client);
        let mut namesakes: Vec<Entry> =
            of_client.filter_map(|source| self.entry_named(source, name)).collect();
        relate(&mut namesakes);
        namesakes
    }

    /// Every entry of the address's client with its name, whatever its scope.
    pub fn namesakes_of_address(&self, address: &str) -> Vec<Entry> {
        let Ok(Address { place, name }) = Address::parse(address) else { return Vec::new() };
        self.namesakes(place.split(':').next().unwrap_or(place), &name)
    }

    pub fn entry_with_identity(&self, identity: &ServerId) -> Option<Entry> {
        let ServerId::Entry { client, name, .. } = identity else { return None };
        self.namesakes(client, name).into_iter().find(|entry| entry.identity() == *identity)
    }

    pub(crate) fn entries_of(&self, source: &Source) -> Vec<Entry> {
        let mut seen = HashSet::new();
        let mut entries = Vec::new();
        for table in
            [Location::file_of(source).at(source.table.clone()), self.set_aside_table(source)]
        {
            let names =
                self.files.document(&table.file).and_then(|document| document.keys(&table.path));
            for name in names.unwrap_or_default() {
                if seen.insert(name.clone()) {
                    entries.extend(self.entry_named(source, &name));
                }
            }
        }
        entries
    }

    /// The one in the client's file, or else the one that is set aside.
    fn entry_named(&self, source: &Source, name: &str) -> Option<Entry> {
        let is_there = |at: &Location| {
            self.files.document(&at.file).is_some_and(|document| document.has_key(&at.path))
        };
        let live = Location::of(source, name);
        if source.stranded_from.is_none() && is_there(&live) {
            return Some(self.entry_at(source, live, name.to_owned(), false));
        }
        let aside = self.set_aside_table(source).child(name);
        if is_there(&aside) && self.set_aside_document().is_ok() {
            return Some(self.entry_at(source, aside.child("entry"), name.to_owned(), true));
        }
        None
    }

    fn entry_at(
        &self,
        source: &Source,
        location: Location,
        name: String,
        set_aside: bool,
    ) -> Entry {
        let read = |file: &Path| {
            self.files.document(file).and_then(|document| document.get(&location.path))
        };
        let own = read(&location.file).unwrap_or_default();
        let value = match source.extends.as_deref().and_then(read) {
            Some(base) => merge(base, own),
            None => own,
        };
        let dialect = &source.client.dialect;
        let written = dialect.read(&value);
        let (server, wrapper) = Wrapper::unwrap(&written)
            .map_or((written, None), |(real, wrapper)| (real, Some(wrapper)));
        Entry {
            enabled: !set_aside && !self.is_switched_off(source, &name, &value),
            other_keys: dialect.other_keys(&value),
            source: source.clone(),
            address: String::new(),
            overridden_by: Vec::new(),
            name,
            server,
            wrapper,
            set_aside,
            value,
            location,
        }
    }

    /// What each client would refuse or ignore.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        for source in &self.sources {
            let of_source = |finding| Finding {
                client: Some(source.client.id.into()),
                file: Some(source.file.clone()),
                ..finding
            };
            let about_file = match self.files.get(&source.file) {
                Ok(file) => check::file(source, file),
                Err(problem) => vec![problem.error(Layer::File)],
            };
            // Several scopes can share one file.
            let new: Vec<_> = about_file
                .into_iter()
                .map(of_source)
                .filter(|finding| !findings.contains(finding))
                .collect();
            findings.extend(new);
        }
        findings.extend(self.entries().iter().flat_map(|entry| self.entry_findings(entry)));
        if let Err(problem) = self.set_aside_document() {
            findings.push(Finding {
                file: Some(self.set_aside_file.clone()),
                ..problem.error(Layer::File)
            });
        }
        findings
    }

    pub fn entry_findings(&self, entry: &Entry) -> Vec<Finding> {
        entry
            .findings()
            .into_iter()
            .chain(self.waiting_namesake(entry))
            .map(|finding| self.locate(entry, finding))
            .collect()
    }

    /// Says which entry a finding is about.
    pub fn locate(&self, entry: &Entry, finding: Finding) -> Finding {
        Finding {
            client: Some(entry.source.client.id.into()),
            server: Some(entry.name.clone()),
            file: Some(entry.source.file.clone()),
            project: entry.source.project.clone(),
            position: self
                .files
                .document(&entry.source.file)
                .and_then(|document| document.position(&entry.source.entry_path(&entry.name))),
            ..finding
        }
    }

    /// Finds an entry by a short or a full address.
    pub fn entry(&self, address: &str) -> Result<Entry> {
        let Address { place, name } = Address::parse(address)?;
        let sources = self.sources_named(place)?;
        let mut entries = self.namesakes(sources[0].client.id, &name);
        entries.retain(|entry| entry.source.answers_to(place));
        if entries.len() > 1 {
            return Err(ambiguous(address, entries.iter().map(Entry::short_id)));
        }
        entries.pop().ok_or_else(|| {
            // It may well be in the file that could not be read.
            let unreadable = sources.iter().find_map(|source| match self.files.get(&source.file) {
                Ok(file) => file.syntax_problem(&source.file).map(|(_, problem)| problem),
                Err(problem) => Some(problem),
            });
            unreadable.unwrap_or_else(|| {
                Problem::new(
                    Code::NoSuchServer,
                    text!("There is no server {address}.", "没有名为 {address} 的服务器。"),
                )
                .fix(text!("`mcplumb list` shows the names.", "可用 `mcplumb list` 查看名称。"))
            })
        })
    }

    /// Finds `CLIENT:SCOPE`. `CLIENT` alone is the user's own file that the client reads.
    pub fn source(&self, place: &str) -> Result<&Source> {
        let mut sources = self.sources_named(place)?;
        sources.retain(|source| source.stranded_from.is_none());
        if !place.contains(':') {
            let mut own =
                sources.iter().filter(|source| source.place().is_none() && source.unread.is_none());
            return Ok(own.find(|source| self.exists(source)).unwrap_or(&sources[0]));
        }
        match sources.as_slice() {
            [] => Err(self.no_such_scope(place)),
            [source] => Ok(source),
            several => Err(ambiguous(place, several.iter().map(|source| source.short_id()))),
        }
    }

    fn sources_named(&self, place: &str) -> Result<Vec<&Source>> {
        let sources: Vec<_> =
            self.all_sources().filter(|source| source.answers_to(place)).collect();
        if sources.is_empty() { Err(self.no_such_scope(place)) } else { Ok(sources) }
    }

    fn no_such_scope(&self, place: &str) -> Problem {
        let client = match client(place.split(':').next().unwrap_or(place)) {
            Ok(client) => client,
            Err(no_such_client) => return no_such_client,
        };
        let of_client = self.sources.iter().filter(|source| source.client.id == client.id);
        let scopes = of_client.map(|source| source.scope.as_str()).collect::<Vec<_>>().join(", ");
        Problem::new(Code::Usage, text!("There is no scope {place}.", "没有作用域 {place}。"))
            .fix(text!("{} has: {scopes}.", "{} 的作用域有：{scopes}。", client.label))
    }
}

fn ambiguous(name: &str, longer: impl Iterator<Item = String>) -> Problem {
    let longer = longer.collect::<Vec<_>>().join(", ");
    Problem::new(Code::Ambiguous, text!("{name} is ambiguous.", "{name} 有歧义。"))
        .fix(text!("Use one of: {longer}", "请使用其中之一：{longer}"))
}

/// Two folders of one name are both shown in full, so that neither can be taken for the other.
fn spell_out_shared_scopes(sources: Vec<&mut Source>) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for source in &sources {
        *counts.entry(source.short_id()).or_default() += 1;
    }
    for source in sources {
        if counts[&source.short_id()] > 1 {
            source.scope = source.full_scope();
        }
    }
}

/// Gives each of a client's entries of one name its address, and the sources whose entry beats it.
fn relate(namesakes: &mut [Entry]) {
    for index in 0..namesakes.len() {
        let entry = &namesakes[index];
        let winners = namesakes
            .iter()
            .filter(|other| !other.set_aside && overrides(&other.source, &entry.source));
        let overridden_by = winners.map(|other| other.source.short_id()).collect();
        let address = if namesakes.len() == 1 {
            format!("{}/{}", entry.source.client.id, entry.name)
        } else {
            entry.short_id()
        };
        namesakes[index].overridden_by = overridden_by;
        namesakes[index].address = address;
    }
}

fn overrides(stronger: &Source, weaker: &Source) -> bool {
    let reaches = |project: &PathBuf| {
        stronger.project.as_ref().is_some_and(|inner| inner.starts_with(project))
    };
    stronger.rank > weaker.rank
        && stronger.unread.is_none()
        && weaker.project.as_ref().is_none_or(reaches)
}

fn merge(base: Value, layer: Value) -> Value {
    match (base, layer) {
        (Value::Object(mut base), Value::Object(layer)) => {
            for (key, value) in layer {
                let slot = base.entry(key).or_insert(Value::Null);
                *slot = merge(slot.take(), value);
            }
            base.into()
        }
        (_, layer) => layer,
    }
}
