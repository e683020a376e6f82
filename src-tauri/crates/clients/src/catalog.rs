//! What the clients' files say at one moment.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mcplumb_findings::{Finding, Layer, Problem, Result, text};
use serde_json::Value;

use crate::client::Search;
use crate::document::Format;
use crate::file::{Encoding, Files};
use crate::location::Location;
use crate::source::scope_at;
use crate::{CLIENTS, Entry, Host, Places, Source, Wrapper, check, client};

#[derive(Clone)]
pub struct Catalog {
    pub host: Host,
    pub sources: Vec<Source>,
    pub(crate) files: Files,
    pub(crate) projects: Vec<PathBuf>,
    pub(crate) data_dir: PathBuf,
    pub(crate) set_aside_file: PathBuf,
}

impl Catalog {
    /// Reads files and nothing else. A file that cannot be read becomes a finding.
    pub fn load(host: &Host, places: &Places, data_dir: &Path) -> Self {
        let mut files = Files::default();
        let mut sources: Vec<Source> = Vec::new();
        for client in CLIENTS {
            let extra = places.files.iter().filter(|extra| extra.client == client.id);
            let extra = extra.map(|extra| Source::new(client, &scope_at("file", &extra.path), extra.path.clone()));
            let found = (client.sources)(&mut Search { host, projects: &places.projects, files: &mut files });
            for mut source in found.into_iter().chain(extra) {
                files.load(&source.file, client.format).ok();
                source.off_switch.file().map(|file| files.load(file, Format::Json).ok());
                let same_table = |known: &Source| {
                    known.client.id == client.id
                        && known.table == source.table
                        && files.target(&known.file) == files.target(&source.file)
                };
                if sources.iter().any(same_table) || (source.optional && !files.exists(&source.file)) {
                    continue;
                }
                if sources.iter().any(|known| known.id() == source.id()) {
                    source.lengthen_scope();
                }
                sources.push(source);
            }
        }
        let set_aside_file = data_dir.join("set-aside.json");
        files.load(&set_aside_file, Format::Json).ok();
        Self {
            host: host.clone(),
            sources,
            files,
            projects: places.projects.clone(),
            data_dir: data_dir.to_owned(),
            set_aside_file,
        }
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
        let mut entries: Vec<_> = self.sources.iter().flat_map(|source| self.entries_of(source)).collect();
        for index in 0..entries.len() {
            let entry = &entries[index];
            let namesakes = entries
                .iter()
                .filter(|other| other.name == entry.name && other.source.client.id == entry.source.client.id);
            let winners = namesakes.clone().filter(|other| !other.set_aside && overrides(&other.source, &entry.source));
            let overridden_by = winners.map(|other| other.source.id()).collect();
            let address =
                if namesakes.count() == 1 { format!("{}/{}", entry.source.client.id, entry.name) } else { entry.id() };
            entries[index].overridden_by = overridden_by;
            entries[index].address = address;
        }
        entries
    }

    fn entries_of(&self, source: &Source) -> Vec<Entry> {
        let names = |table: &Location| {
            let mut names =
                self.files.document(&table.file).and_then(|document| document.keys(&table.path)).unwrap_or_default();
            let mut seen = HashSet::new();
            names.retain(|name| seen.insert(name.clone()));
            names
        };
        let shelf = self.shelf(source);
        let live = names(&Location::file_of(source).at(source.table.clone()));
        let aside = names(&shelf).into_iter().filter(|name| !live.contains(name));
        let aside: Vec<_> =
            aside.map(|name| self.entry_at(source, shelf.child(&name).child("entry"), name, true)).collect();
        live.into_iter()
            .map(|name| self.entry_at(source, Location::of(source, &name), name, false))
            .chain(aside)
            .collect()
    }

    fn entry_at(&self, source: &Source, location: Location, name: String, set_aside: bool) -> Entry {
        let read = |file: &Path| self.files.document(file).and_then(|document| document.get(&location.path));
        let own = read(&location.file).unwrap_or_default();
        let value = match source.extends.as_deref().and_then(read) {
            Some(base) => merge(base, own),
            None => own,
        };
        let dialect = &source.client.dialect;
        let written = dialect.read(&value);
        let (server, wrapper) =
            Wrapper::unwrap(&written).map_or((written, None), |(real, wrapper)| (real, Some(wrapper)));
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
            let of_source =
                |finding| Finding { client: Some(source.client.id.into()), file: Some(source.file.clone()), ..finding };
            let about_file = match self.files.get(&source.file) {
                Ok(file) => check::file(source, file),
                Err(problem) => vec![problem.error(Layer::File)],
            };
            // Several scopes can share one file.
            let new: Vec<_> =
                about_file.into_iter().map(of_source).filter(|finding| !findings.contains(finding)).collect();
            findings.extend(new);
        }
        findings.extend(self.entries().iter().flat_map(|entry| self.entry_findings(entry)));
        let unreadable = self
            .files
            .get(&self.set_aside_file)
            .map(|file| file.syntax_problem(&self.set_aside_file).map(|(_, problem)| problem));
        let unreadable = unreadable.unwrap_or_else(Some);
        findings.extend(
            unreadable.map(|problem| Finding { file: Some(self.set_aside_file.clone()), ..problem.error(Layer::File) }),
        );
        findings
    }

    pub fn entry_findings(&self, entry: &Entry) -> Vec<Finding> {
        entry.findings().into_iter().map(|finding| self.locate(entry, finding)).collect()
    }

    /// Says which entry a finding is about.
    pub fn locate(&self, entry: &Entry, finding: Finding) -> Finding {
        Finding {
            client: Some(entry.source.client.id.into()),
            server: Some(entry.name.clone()),
            file: Some(entry.source.file.clone()),
            position: self
                .files
                .document(&entry.source.file)
                .and_then(|document| document.position(&entry.source.entry_path(&entry.name))),
            ..finding
        }
    }

    /// Finds `CLIENT/NAME` or `CLIENT:SCOPE/NAME`.
    pub fn entry(&self, address: &str) -> Result<Entry> {
        let (place, name) = address.split_once('/').ok_or_else(|| {
            Problem::new(
                "usage",
                text!("{address} is not of the form CLIENT/NAME.", "{address} 不符合 CLIENT/NAME 的格式。"),
            )
        })?;
        let sources = self.sources_named(place)?;
        let mut entries = self.entries();
        entries.retain(|entry| entry.name == name && entry.source.answers_to(place));
        if entries.len() > 1 {
            return Err(ambiguous(address, entries.iter().map(Entry::id)));
        }
        entries.pop().ok_or_else(|| {
            // It may well be in the file that could not be read.
            let unreadable = sources.iter().find_map(|source| match self.files.get(&source.file) {
                Ok(file) => file.syntax_problem(&source.file).map(|(_, problem)| problem),
                Err(problem) => Some(problem),
            });
            unreadable.unwrap_or_else(|| {
                Problem::new("no-such-server", text!("There is no server {address}.", "没有名为 {address} 的服务器。"))
                    .fix(text!("`mcplumb list` shows the names.", "可用 `mcplumb list` 查看名称。"))
            })
        })
    }

    /// Finds `CLIENT:SCOPE`. `CLIENT` alone is the user's own file that the client reads.
    pub fn source(&self, place: &str) -> Result<&Source> {
        let sources = self.sources_named(place)?;
        if !place.contains(':') {
            let mut own = sources.iter().filter(|source| source.project.is_none() && source.unread.is_none());
            return Ok(own.find(|source| self.exists(source)).unwrap_or(&sources[0]));
        }
        match sources.as_slice() {
            [source] => Ok(source),
            several => Err(ambiguous(place, several.iter().map(|source| source.id()))),
        }
    }

    fn sources_named(&self, place: &str) -> Result<Vec<&Source>> {
        let client = client(place.split(':').next().unwrap_or(place))?;
        let sources: Vec<_> = self.sources.iter().filter(|source| source.answers_to(place)).collect();
        if sources.is_empty() {
            let scopes: Vec<_> = self
                .sources
                .iter()
                .filter(|source| source.client.id == client.id)
                .map(|source| source.scope.as_str())
                .collect();
            return Err(Problem::new("usage", text!("There is no scope {place}.", "没有作用域 {place}。")).fix(text!(
                "{} has: {}.",
                "{} 的作用域有：{}。",
                client.label,
                scopes.join(", ")
            )));
        }
        Ok(sources)
    }
}

fn ambiguous(name: &str, longer: impl Iterator<Item = String>) -> Problem {
    let longer = longer.collect::<Vec<_>>().join(", ");
    Problem::new("ambiguous", text!("{name} is ambiguous.", "{name} 有歧义。"))
        .fix(text!("Use one of: {longer}", "请使用其中之一：{longer}"))
}

fn overrides(stronger: &Source, weaker: &Source) -> bool {
    let reaches = |project: &PathBuf| stronger.project.as_ref().is_some_and(|inner| inner.starts_with(project));
    stronger.rank > weaker.rank && stronger.unread.is_none() && weaker.project.as_ref().is_none_or(reaches)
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
