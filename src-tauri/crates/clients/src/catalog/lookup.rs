//! Finding an entry or a source by what the user or stored data calls it.

use mcplumb_findings::{Code, Problem, Result, ServerId, Text, text};

use crate::address::{Address, client_id_in};
use crate::elsewhere::listed;
use crate::{Catalog, Entry, Source, client};

impl Catalog {
    /// Finds an entry by a short or a full address.
    pub fn entry(&self, address: &str) -> Result<Entry> {
        let Address { place, name } = Address::parse(address)?;
        let sources = self.sources_named(place)?;
        let mut entries = self.namesakes(sources[0].client.id, &name);
        entries.retain(|entry| entry.source.answers_to(place));
        let least = entries.iter().map(|entry| entry.source.distance()).min();
        entries.retain(|entry| Some(entry.source.distance()) == least);
        if entries.iter().any(|entry| !entry.is_only_a_switch()) {
            entries.retain(|entry| !entry.is_only_a_switch());
        }
        if entries.len() > 1 {
            return Err(ambiguous(address, entries.iter().map(Entry::short_id)));
        }
        if let Some(entry) = entries.pop() {
            return Ok(entry);
        }
        // It may well be in a file that could not be read.
        for source in nearest(sources) {
            self.files.get(&source.file)?.check_syntax(&source.file)?;
        }
        let message = text!("There is no server {address}.", "没有名为 {address} 的服务器。");
        let elsewhere: Vec<String> =
            self.namesakes_of_address(address).into_iter().map(|other| other.address).collect();
        let fix = if elsewhere.is_empty() {
            text!("`mcplumb list` shows the names.", "可用 `mcplumb list` 查看名称。")
        } else {
            text!("These have that name: {}", "以下服务器使用该名称：{}", listed(&elsewhere))
        };
        Err(Problem::new(Code::NoSuchServer, message).fix(fix))
    }

    /// For a job about all servers: a note for each file whose servers it cannot see.
    pub fn notes_on_unreadable_files(&self) -> Vec<Text> {
        let mut notes = Vec::new();
        for Source { file, .. } in self.listed_sources().filter(|source| source.unread.is_none()) {
            let shown = file.display();
            let note = text!(
                "{shown} cannot be read, so its servers are passed over. The doctor says why.",
                "无法读取 {shown}，因此跳过了其中的服务器。诊断会说明原因。"
            );
            if self.files.get(file).and_then(|read| read.check_syntax(file)).is_err()
                && !notes.contains(&note)
            {
                notes.push(note);
            }
        }
        notes
    }

    /// Every entry of the address's client with its name, whatever its scope.
    pub fn namesakes_of_address(&self, address: &str) -> Vec<Entry> {
        let Ok(Address { place, name }) = Address::parse(address) else { return Vec::new() };
        self.namesakes(client_id_in(place), &name)
    }

    pub fn entry_with_identity(&self, identity: &ServerId) -> Option<Entry> {
        let ServerId::Entry { client, name, .. } = identity else { return None };
        self.namesakes(client, name).into_iter().find(|entry| entry.identity() == *identity)
    }

    /// Finds `CLIENT:SCOPE`. `CLIENT` alone is the user's own file that the client reads.
    pub fn source(&self, place: &str) -> Result<&Source> {
        let mut sources = nearest(self.sources_named(place)?);
        sources.retain(|source| source.stranded_from.is_none());
        if !place.contains(':') {
            let mut own = sources.iter().filter(|source| {
                source.place().is_none() && source.unread.is_none() && source.is_writable()
            });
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
        let client = match client(client_id_in(place)) {
            Ok(client) => client,
            Err(no_such_client) => return no_such_client,
        };
        let of_client = self
            .sources
            .iter()
            .filter(|source| source.client.id == client.id && !source.is_in_found_project);
        let scopes = of_client.map(|source| source.scope.as_str()).collect::<Vec<_>>().join(", ");
        Problem::new(Code::Usage, text!("There is no scope {place}.", "没有作用域 {place}。"))
            .fix(text!("{} has: {scopes}.", "{} 的作用域有：{scopes}。", client.label))
    }
}

/// Without those of found projects, unless there are no others.
fn nearest(mut sources: Vec<&Source>) -> Vec<&Source> {
    if sources.iter().any(|source| !source.is_in_found_project) {
        sources.retain(|source| !source.is_in_found_project);
    }
    sources
}

fn ambiguous(name: &str, longer: impl Iterator<Item = String>) -> Problem {
    let longer = longer.collect::<Vec<_>>().join(", ");
    Problem::new(Code::Ambiguous, text!("{name} is ambiguous.", "{name} 有歧义。"))
        .fix(text!("Use one of: {longer}", "请使用其中之一：{longer}"))
}
