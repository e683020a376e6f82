//! Servers in a file, or under a key, that their client never reads.

use std::path::{Path, PathBuf};

use mcplumb_findings::{Position, Result};
use serde_json::Value;

use crate::adapters::other_clients;
use crate::change::Lock;
use crate::client::Search;
use crate::dialect::{Field, any_client, is_empty};
use crate::document::{Document, Format, child, path};
use crate::import::config::collect;
use crate::location::Location;
use crate::respell::{Reading, Written};
use crate::variables::Syntax;
use crate::{Catalog, Client, Draft, Entry, Imported, Source};

#[derive(Clone)]
pub struct Stray {
    pub file: PathBuf,
    pub position: Option<Position>,
    /// The keys that lead to it.
    pub keys: Vec<String>,
    pub server: Imported,
    value: Value,
    /// See [`Written::with_exact_numbers`].
    pub exact_value: Value,
    /// A move keeps only the last of the two.
    pub repeats_a_key: bool,
    /// Where the client would read it.
    pub home: Source,
    /// There is a server of that name there already.
    pub is_duplicate: bool,
    /// It is in a project's file, which other people may have written.
    pub shared: bool,
    /// Its client does not open the file by itself. A command line may name it, or another program
    /// use it.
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

    /// Its value, with the digits of each number that reaches the server as text.
    fn value_to_move(&self) -> Value {
        let mut value = self.value.clone();
        let Some(members) = self.exact_value.as_object() else { return value };
        for (key, exact) in members {
            let is_text = any_client::DIALECT.command.names().any(|name| name == key)
                || matches!(any_client::field_named(key), Some(Field::Env | Field::Headers));
            if is_text {
                value[key] = exact.clone();
            }
        }
        value
    }
}

/// A file to look through, and what holds for every stray in it.
struct SearchedFile<'s> {
    location: Location,
    home: &'s Source,
    shared: bool,
    is_separate: bool,
}

impl Catalog {
    pub fn strays(&mut self) -> Vec<Stray> {
        let mut strays = Vec::new();
        for client in self.clients {
            let Ok(own) = self.source(client.id).cloned() else { continue };
            let mut sources = self.sources.clone();
            // A table deeper in a file belongs to a file that is searched already.
            sources.retain(|source| source.client.id == client.id && source.table.len() == 1);
            for source in &sources {
                strays.extend(self.strays_beside(source, &own));
            }
            for stray in self.strays_in_mistaken_files(&own, &sources) {
                if strays.iter().all(|known| known.location != stray.location) {
                    strays.push(stray);
                }
            }
        }
        strays.retain(|stray| !self.is_read_by_any_client(stray));
        strays
    }

    /// Those in a source's own file. `own` is the user's source of that client.
    fn strays_beside(&mut self, source: &Source, own: &Source) -> Vec<Stray> {
        let is_replaced_by_own = source.unread.is_some() && source.project.is_none();
        let home = if is_replaced_by_own { own } else { source };
        let mut strays = self.strays_in(&SearchedFile {
            location: Location::file_of(source),
            home,
            shared: source.may_be_foreign(),
            is_separate: !self.has_servers_read_from(source.client, &source.file),
        });
        if home.id() == source.id() {
            strays.retain(|stray| stray.table() != source.table);
        }
        strays
    }

    fn strays_in_mistaken_files(&mut self, own: &Source, sources: &[Source]) -> Vec<Stray> {
        let client = own.client;
        let of_user = (client.mistaken_files)(&Search { projects: &[], ..self.search() });
        let mut strays = Vec::new();
        for mistaken in (client.mistaken_files)(&self.search()) {
            let file = mistaken.path;
            let shared = of_user.iter().all(|users| users.path != file);
            let of_its_project = sources.iter().find(|source| {
                shared && source.project.as_ref().is_some_and(|project| file.starts_with(project))
            });
            let is_separate = !mistaken.is_opened && !self.has_servers_read_from(client, &file);
            let format = Format::of_file(&file);
            strays.extend(self.strays_in(&SearchedFile {
                location: Location { file, format, lock: Lock::None, path: Vec::new() },
                home: of_its_project.unwrap_or(own),
                shared,
                is_separate,
            }));
        }
        strays
    }

    fn strays_in(&mut self, file: &SearchedFile) -> Vec<Stray> {
        let (location, home) = (&file.location, file.home);
        let taken = self.files.keys(&home.file, &home.table);
        self.files.preload(&location.file, location.format);
        let Some(document) = self.files.document(&location.file) else { return Vec::new() };
        let found = entry_paths(document, home.client);
        found.into_iter().filter_map(|keys| stray_at(file, document, keys, &taken)).collect()
    }

    fn has_servers_read_from(&self, client: &Client, file: &Path) -> bool {
        self.sources.iter().any(|source| {
            source.client.id == client.id && source.file == file && source.unread.is_none()
        })
    }

    /// One file can serve two clients through a link.
    fn is_read_by_any_client(&self, stray: &Stray) -> bool {
        self.sources.iter().any(|source| {
            self.files.is_same_file(&source.file, &stray.file)
                && source.unread.is_none()
                && stray.table() == source.table
        })
    }
}

/// The paths of all that looks like an entry, wherever a client or a tutorial would put one.
fn entry_paths(document: &Document, client: &Client) -> Vec<Vec<String>> {
    let mut tables: Vec<Vec<String>> =
        any_client::tables().iter().map(|name| path([name])).collect();
    for keys in other_clients::MISTAKEN_TABLES {
        tables.push(keys.iter().map(|key| (*key).to_owned()).collect());
    }
    // A whole snippet that was pasted one level too deep.
    tables.push(path([client.table, client.table]));

    let entry_keys = [&[any_client::DIALECT.command.main_key()], any_client::url_keys()].concat();
    let mut paths = Vec::new();
    for table in tables {
        for name in document.keys_with_any(&table, &entry_keys) {
            paths.push(child(&table, &name));
        }
    }
    // At the top of a settings file, a status line has a command too.
    for name in document.keys_with_any(&[], &["args", "url"]) {
        paths.push(vec![name]);
    }
    paths
}

/// `taken` has the names of the servers where the stray belongs.
fn stray_at(
    file: &SearchedFile,
    document: &Document,
    keys: Vec<String>,
    taken: &[String],
) -> Option<Stray> {
    let value = document.get(&keys)?;
    let (name, variables) = (keys.last()?, Syntax::guess(&value.to_string()));
    let server = collect(Some(name), &value, variables, file.location.format).pop()?;
    let written = Written { document, path: keys.clone(), value: &value };
    Some(Stray {
        exact_value: written.with_exact_numbers(),
        repeats_a_key: written.repeats_a_key(),
        file: file.location.file.clone(),
        position: document.position(&keys),
        location: file.location.at(keys.clone()),
        is_duplicate: taken.contains(&server.name),
        home: file.home.clone(),
        shared: file.shared,
        is_in_separate_file: file.is_separate,
        keys,
        server,
        value,
    })
}

impl Draft {
    /// Moves a stray, with every key and comment, to where its client reads it.
    /// Returns it as it then stands, and whether its new spelling is a guess.
    pub fn adopt(&mut self, stray: &Stray) -> Result<(Entry, Reading)> {
        let (home, name) = (&stray.home, stray.name_at_home());
        if self.catalog.entry(&home.entry_id(&name)).is_ok() {
            return Err(crate::edit::name_taken(home, &name));
        }
        if self.get(&stray.location)?.as_ref() != Some(&stray.value) {
            return Err(crate::change::changed_meanwhile(&stray.file));
        }
        let comments = self.catalog.comments_in(&[&stray.file, &home.file]);
        self.note_reload(home);
        self.set(&Location::of(home, &name), &stray.value_to_move())?;
        self.remove(&stray.location)?;
        let table = stray.location.at(stray.table().to_vec());
        if !table.path.is_empty() && self.get(&table)?.is_some_and(|table| is_empty(&table)) {
            self.remove(&table)?;
        }

        let (entry, reading) = self.respell_fully(&home.entry_id(&name))?;
        self.restore_comments(&entry, &comments)?;
        Ok((entry, reading))
    }
}
