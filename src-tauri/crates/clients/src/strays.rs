//! Servers in a file, or under a key, that their client never reads.

use std::path::PathBuf;

use mcplumb_findings::{Position, Result};

use crate::change::Lock;
use crate::client::Search;
use crate::document::{child, path};
use crate::import::config::collect;
use crate::location::Location;
use crate::respell::{Reading, Written};
use crate::switching::format_of;
use crate::variables::Syntax;
use crate::{CLIENTS, Catalog, Draft, Entry, Imported, Source};

const TABLE_NAMES: [&str; 8] = [
    "mcpServers",
    "servers",
    "mcp_servers",
    "mcpservers",
    "MCPServers",
    "mcpServer",
    "mcp-servers",
    "mcp",
];
/// The client reads these files for other things than servers, so they are no other program's.
const SETTINGS_FILES: [&str; 2] = ["settings.json", "settings.local.json"];
/// A number under these keys reaches the server as text.
const TEXT_KEYS: [&str; 6] = ["command", "args", "env", "environment", "headers", "http_headers"];

#[derive(Clone)]
pub struct Stray {
    pub file: PathBuf,
    pub position: Option<Position>,
    /// The keys that lead to it.
    pub keys: Vec<String>,
    pub server: Imported,
    value: serde_json::Value,
    /// See [`Written::with_exact_numbers`].
    pub exact_value: serde_json::Value,
    /// A move keeps only the last of the two.
    pub repeats_a_key: bool,
    /// Where the client would read it.
    pub home: Source,
    /// There is a server of that name there already.
    pub is_duplicate: bool,
    /// It is in a project's file, which other people may have written.
    pub shared: bool,
    /// Its client does not open the file by itself. A command line may name it, or another program use it.
    pub is_in_separate_file: bool,
    location: Location,
}

impl Stray {
    /// Its own name, unless its client refuses that.
    pub fn name_at_home(&self) -> String {
        let Imported { name, server, .. } = &self.server;
        self.home.client.better_name(name, server).unwrap_or(name.clone())
    }

    fn table(&self) -> &[String] {
        &self.keys[..self.keys.len() - 1]
    }
}

impl Catalog {
    pub fn strays(&mut self) -> Vec<Stray> {
        let mut strays = Vec::new();
        for client in CLIENTS {
            let Ok(own) = self.source(client.id).cloned() else { continue };
            let read: Vec<_> = self
                .sources
                .iter()
                .filter(|source| source.client.id == client.id && source.table.len() == 1)
                .cloned()
                .collect();
            for source in &read {
                let (file, home) = (
                    Location::file_of(source),
                    if source.unread.is_some() && source.project.is_none() { &own } else { source },
                );
                let is_read = |table: &[String]| table == source.table && home.id() == source.id();
                strays.extend(
                    self.strays_in(&file, home, source.may_be_foreign())
                        .into_iter()
                        .filter(|stray| !is_read(stray.table())),
                );
            }
            let users_own = (client.decoys)(&Search { projects: &[], ..self.search() });
            for file in (client.decoys)(&self.search()) {
                let shared = !users_own.contains(&file);
                let project = read.iter().find(|source| {
                    source
                        .project
                        .as_ref()
                        .is_some_and(|project| shared && file.starts_with(project))
                });
                let location =
                    Location { format: format_of(&file), file, lock: Lock::None, path: Vec::new() };
                let found = self.strays_in(&location, project.unwrap_or(&own), shared);
                let is_new = |stray: &Stray| {
                    !strays.iter().any(|known: &Stray| known.location == stray.location)
                };
                let found: Vec<_> = found.into_iter().filter(is_new).collect();
                strays.extend(found);
            }
        }
        // One file can serve two clients through a link.
        let is_read_by_another = |stray: &Stray| {
            let reads = |source: &Source| {
                self.files.target(&source.file) == self.files.target(&stray.file)
                    && source.unread.is_none()
            };
            self.sources.iter().any(|source| reads(source) && stray.table() == source.table)
        };
        strays.retain(|stray| !is_read_by_another(stray));
        strays
    }

    fn strays_in(&mut self, file: &Location, home: &Source, shared: bool) -> Vec<Stray> {
        let taken = self
            .files
            .document(&home.file)
            .and_then(|document| document.keys(&home.table))
            .unwrap_or_default();
        let is_read = |source: &Source| {
            source.client.id == home.client.id
                && source.file == file.file
                && source.unread.is_none()
        };
        let is_in_separate_file = !self.sources.iter().any(is_read)
            && !SETTINGS_FILES.iter().any(|name| file.file.ends_with(name));
        let Ok(document) = self.files.load(&file.file, file.format).map(|loaded| &loaded.document)
        else {
            return Vec::new();
        };
        let nested = [path(["mcp", "servers"]), path([home.client.table, home.client.table])];
        let tables =
            TABLE_NAMES.map(|name| path([name])).into_iter().chain(nested).chain([Vec::new()]);
        let entries = tables.flat_map(|table| {
            // At the top of a settings file, a status line has a command too.
            let marks: &[&str] = if table.is_empty() {
                &["args", "url"]
            } else {
                &["command", "url", "serverUrl", "httpUrl"]
            };
            document.keys_with_any(&table, marks).into_iter().map(move |name| child(&table, &name))
        });
        let stray = |keys: Vec<String>| {
            let value = document.get(&keys)?;
            let server = collect(
                keys.last().map(String::as_str),
                &value,
                Syntax::guess(&value.to_string()),
                file.format,
            )
            .pop()?;
            let is_duplicate = taken.contains(&server.name);
            let written = Written { document, path: keys.clone(), value: &value };
            Some(Stray {
                exact_value: written.with_exact_numbers(),
                repeats_a_key: written.repeats_a_key(),
                file: file.file.clone(),
                position: document.position(&keys),
                location: file.at(keys.clone()),
                keys,
                server,
                value,
                home: home.clone(),
                is_duplicate,
                shared,
                is_in_separate_file,
            })
        };
        entries.filter_map(stray).collect()
    }
}

impl Draft {
    /// Moves a stray, with every key and comment, to where its client reads it.
    /// Returns it as it then stands, and whether its new spelling is a guess.
    pub fn adopt(&mut self, stray: &Stray) -> Result<(Entry, Reading)> {
        let (home, name) = (&stray.home, stray.name_at_home());
        let destination = Location::of(home, &name);
        if self.catalog.entry(&home.entry_id(&name)).is_ok() {
            return Err(crate::edit::name_taken(home, &name));
        }
        if self.get(&stray.location)?.as_ref() != Some(&stray.value) {
            return Err(crate::change::changed_meanwhile(&stray.file));
        }
        let comments = self.catalog.comments_in(&[&stray.file, &home.file]);
        self.note_reload(home);
        let mut value = stray.value.clone();
        for key in TEXT_KEYS {
            if let Some(exact) = stray.exact_value.get(key) {
                value[key] = exact.clone();
            }
        }
        self.set(&destination, &value)?;
        self.remove(&stray.location)?;
        let table = stray.location.at(stray.table().to_vec());
        if !table.path.is_empty()
            && self.get(&table)?.is_some_and(|table| crate::dialect::is_empty(&table))
        {
            self.remove(&table)?;
        }

        let (entry, reading) = self.respell_fully(&home.entry_id(&name))?;
        self.restore_comments(&entry, &comments)?;
        Ok((entry, reading))
    }
}
