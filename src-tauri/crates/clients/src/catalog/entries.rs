//! Reading the sources' entries, and how those of one name stand to each other.

use std::collections::{HashMap, HashSet};

use mcplumb_findings::ServerId;
use serde_json::Value;

use crate::client::Loading;
use crate::location::Location;
use crate::{Catalog, Entry, Source, Wrapper, check};

impl Catalog {
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> =
            self.listed_sources().flat_map(|source| self.entries_of(source)).collect();
        let mut by_name: HashMap<(&str, String), Vec<usize>> = HashMap::new();
        for (index, entry) in entries.iter().enumerate() {
            by_name.entry((entry.source.client.id, entry.name.clone())).or_default().push(index);
        }
        for indices in by_name.values() {
            let namesakes = indices.iter().map(|index| entries[*index].clone()).collect();
            for (index, entry) in indices.iter().zip(self.related(namesakes)) {
                entries[*index] = entry;
            }
        }
        entries
    }

    /// Every entry of that client with that name.
    pub fn namesakes(&self, client: &str, name: &str) -> Vec<Entry> {
        let of_client = self.all_sources().filter(|source| source.client.id == client);
        self.related(of_client.filter_map(|source| self.entry_named(source, name)).collect())
    }

    /// Gives each of a client's entries of one name its address, its state, and the sources whose
    /// entry beats it.
    fn related(&self, namesakes: Vec<Entry>) -> Vec<Entry> {
        let distances: Vec<_> = namesakes.iter().map(|entry| entry.source.distance()).collect();
        let mut related = Vec::new();
        for entry in namesakes {
            let as_near = distances.iter().filter(|other| **other <= entry.source.distance());
            let address = if as_near.count() == 1 && !entry.source.is_in_found_project {
                format!("{}/{}", entry.source.client.id, entry.name)
            } else {
                entry.short_id()
            };
            let tool_settings = self.tool_settings(&entry, self.folder_for(&entry));
            related.push(self.with_state(Entry { address, tool_settings, ..entry }));
        }
        for index in 0..related.len() {
            let winners = related.iter().filter(|other| {
                overrides(&other.source, &related[index].source)
                    && !gives_way(other)
                    && (!other.source.gives_way_unless_loaded || self.is_loaded(other))
            });
            related[index].overridden_by = winners.map(|other| other.source.short_id()).collect();
        }
        related
    }

    /// Whether the client has the entry at all, be it on or off.
    fn is_loaded(&self, entry: &Entry) -> bool {
        let source = &entry.source;
        let is_file_taken = self
            .files
            .get(&source.file)
            .is_ok_and(|file| !check::file(source, file).iter().any(|finding| finding.is_error()));
        is_file_taken && !entry.is_refused() && !self.is_whole_source_off(entry)
    }

    /// Whether the client would start this entry, if no other had its name.
    pub(crate) fn would_start(&self, identity: &ServerId) -> bool {
        let ServerId::Entry { name, .. } = identity else { return false };
        let mut own = self.sources.iter().filter(|source| source.identity_of(name) == *identity);
        let Some(entry) = own.find_map(|source| self.entry_named(source, name)) else {
            return false;
        };
        self.is_loaded(&entry) && !entry.is_own_switch_off && self.obstacles(&entry).is_empty()
    }

    /// They have no address yet, which depends on their namesakes, and only their own switch
    /// has been looked at.
    pub(crate) fn entries_of(&self, source: &Source) -> Vec<Entry> {
        self.entry_names(source).iter().filter_map(|name| self.entry_named(source, name)).collect()
    }

    /// Those in the client's file and then those that are set aside, each once.
    pub(crate) fn entry_names(&self, source: &Source) -> Vec<String> {
        if let Some(supplied) = &source.supplied {
            return supplied.iter().map(|entry| entry.name.clone()).collect();
        }
        let set_aside = self.set_aside_table(source);
        let mut names = self.files.keys(&source.file, &source.table);
        names.extend(self.files.keys(&set_aside.file, &set_aside.path));
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()) && !self.is_other_setting(source, name));
        names
    }

    /// It stands among the servers, and is none.
    fn is_other_setting(&self, source: &Source, key: &str) -> bool {
        let Some(is_entry) = &source.is_entry else { return false };
        let value = self.files.value(&source.file, &source.entry_path(key));
        value.is_some_and(|value| !is_entry(key, &value))
    }

    /// The one in the client's file, or else the one that is set aside.
    pub(crate) fn entry_named(&self, source: &Source, name: &str) -> Option<Entry> {
        let is_there = |at: &Location| {
            self.files.document(&at.file).is_some_and(|document| document.has_key(&at.path))
        };
        let live = Location::of(source, name);
        if source.supplied.is_some() {
            let value = source.supplied_entry(name)?.value.clone();
            return Some(self.entry_with(source, live, name, value));
        }
        if self.is_other_setting(source, name) {
            return None;
        }
        if source.stranded_from.is_none() && is_there(&live) {
            return Some(self.entry_at(source, live, name));
        }
        let aside = self.set_aside_table(source).child(name);
        if is_there(&aside) && self.set_aside_document().is_ok() {
            let entry = self.entry_at(source, aside.child("entry"), name);
            return Some(Entry {
                set_aside: true,
                enabled: false,
                is_own_switch_off: true,
                ..entry
            });
        }
        None
    }

    fn entry_at(&self, source: &Source, location: Location, name: &str) -> Entry {
        let own = self.files.value(&location.file, &location.path).unwrap_or_default();
        let mut value = own.clone();
        if !source.layers.is_empty() {
            let layers = source.layers.iter();
            value = layers
                .filter_map(|file| self.files.value(file, &location.path))
                .fold(Value::Null, merge);
        } else if let Some(base_file) = &source.extends
            && let Some(base) = self.files.value(base_file, &location.path)
        {
            value = merge(base, value);
        }
        if let Some(complete) = &source.completes {
            let folder = source.project.as_deref().or(self.current_dir.as_deref());
            value = complete(name, value, folder);
        }
        let own_layer = if own == value { None } else { Some(own) };
        Entry { own_layer, ..self.entry_with(source, location, name, value) }
    }

    fn entry_with(&self, source: &Source, location: Location, name: &str, value: Value) -> Entry {
        let dialect = &source.client.dialect;
        let written = dialect.read(&value);
        let (server, wrapper) = match Wrapper::unwrap(&written) {
            Some((real, wrapper)) => (real, Some(wrapper)),
            None => (written, None),
        };
        let is_own_switch_off = self.is_switched_off(source, name, &value);
        Entry {
            enabled: !is_own_switch_off,
            off_by: None,
            off_in_projects: Vec::new(),
            is_own_switch_off,
            other_keys: dialect.other_keys(&value),
            inputs: (source.launch.inputs)(&self.files, source, &value),
            foreign_env_file: self.foreign_env_file(source, &value, &server),
            foreign_files: self.foreign_files(source, &server),
            source: source.clone(),
            address: String::new(),
            overridden_by: Vec::new(),
            tool_settings: Default::default(),
            name: name.to_owned(),
            server,
            wrapper,
            set_aside: false,
            value,
            own_layer: None,
            location,
        }
    }
}

/// The client goes on to a weaker entry of its name.
fn gives_way(entry: &Entry) -> bool {
    let setting = entry.off_by.as_ref().and_then(|off| off.setting.as_deref());
    entry.set_aside
        || entry.loading() == Some(Loading::Skipped)
        || (setting.is_some() && setting == entry.source.declined_by)
}

/// A project's entry gives way to none of another project, unless that is inside it.
fn overrides(stronger: &Source, weaker: &Source) -> bool {
    let is_in_reach = match (&stronger.project, &weaker.project) {
        (Some(inner), Some(outer)) => {
            inner.starts_with(outer) || (stronger.covers_subfolders && outer.starts_with(inner))
        }
        // Each of fifty projects may have one of this name, and none is where the user is.
        (Some(_), None) => !stronger.is_in_found_project,
        // A file that the user has added is in no contest with the client's own.
        (None, _) => !weaker.is_added(),
    };
    stronger.rank > weaker.rank && stronger.unread.is_none() && is_in_reach
}

/// The layer's values over the base's, key by key.
pub(crate) fn merge(base: Value, layer: Value) -> Value {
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
