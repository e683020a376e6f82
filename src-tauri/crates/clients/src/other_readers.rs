//! A project's file that several clients read, each by its own rules.

use std::collections::HashMap;
use std::path::Path;

use mcplumb_findings::{Problem, Text, text};
use serde_json::Value;

use crate::dialect::{Field, is_empty};
use crate::document::Document;
use crate::elsewhere::listed;
use crate::{CLIENTS, Catalog, Client, Draft, Entry, Server, Source};

/// A server does something else in a client that passes over one of these.
const TELLING_FIELDS: [Field; 3] = [Field::Cwd, Field::BearerEnv, Field::DisabledTools];

impl Catalog {
    /// Such a file is listed under the installed clients that read it. If there is none, it is
    /// listed under the client whose file it is.
    pub(crate) fn find_other_readers(&mut self) {
        let mut by_file: HashMap<&Path, Vec<usize>> = HashMap::new();
        for (index, source) in self.sources.iter().enumerate() {
            if source.shared && !source.is_added() {
                by_file.entry(&source.file).or_default().push(index);
            }
        }
        let groups: Vec<Vec<usize>> = by_file.into_values().filter(|all| all.len() > 1).collect();
        if groups.is_empty() {
            return;
        }
        let mut installed = CLIENTS.to_vec();
        installed.retain(|client| self.is_installed(client));
        let is_installed = |source: &Source| installed.iter().any(|it| it.id == source.client.id);
        for group in groups {
            for index in &group {
                let own = &self.sources[*index];
                let mut others: Vec<&Source> = group.iter().map(|it| &self.sources[*it]).collect();
                others.retain(|other| other.client.id != own.client.id && is_installed(other));
                let is_unlisted = (!is_installed(own) && others.iter().any(|it| it.is_writable()))
                    || (self.is_idle_reader(own)
                        && others.iter().any(|it| !self.is_idle_reader(it)));
                let also_read_by = others.iter().map(|other| other.client).collect();
                let own = &mut self.sources[*index];
                (own.is_unlisted, own.also_read_by) = (is_unlisted, also_read_by);
            }
        }
    }

    /// For a client that has servers from another's file, and took that while it read `before`.
    pub(crate) fn warning_of_lost_reader(&self, source: &Source, before: &str) -> Option<Problem> {
        let (check, servers) = (source.check_file.as_ref()?, source.supplied.as_ref()?);
        if servers.is_empty() || !check(&Document::new(before.into(), source.format)).is_empty() {
            return None;
        }
        let cause = check(self.files.document(&source.file)?).into_iter().next()?.problem;
        let names: Vec<String> = servers.iter().map(|server| server.name.clone()).collect();
        let (label, file, names) = (source.client.label, source.file.display(), listed(&names));
        let loss = text!(
            "{label} reads {file} too, and would lose these servers: {names}.",
            "{label} 也会读取 {file}，并将失去以下服务器：{names}。"
        );
        Some(Problem { message: loss.followed_by(&cause.message), ..cause })
    }

    /// It would read another client's file, in a found project where it has never been started.
    fn is_idle_reader(&self, source: &Source) -> bool {
        source.only_if_installed
            && source.is_in_found_project
            && source.project.as_ref().is_some_and(|folder| !self.is_used_in(source.client, folder))
    }
}

impl Entry {
    /// Why it cannot be recorded, if another reader signs in by a key that its own client lacks.
    pub(crate) fn credential_of_other_reader(&self) -> Option<Text> {
        if !self.server.is_remote() {
            return None;
        }
        for other in &self.source.also_read_by {
            let mut keys = other.login.keys.iter().copied().chain(other.key_of(Field::BearerEnv));
            let Some(key) = keys.find(|key| self.value.get(key).is_some()) else { continue };
            let (address, label) = (&self.address, other.label);
            return Some(text!(
                "Recording would break {address} in {label}, which reads the file too and signs \
                 in by {key}.",
                "记录会导致 {address} 在 {label} 中无法工作：它也读取该文件，并通过 {key} 登录。"
            ));
        }
        None
    }
}

impl Draft {
    /// `written` is the server as the source's own client has just written it over `existing`.
    pub(crate) fn suit_other_readers(
        &mut self,
        source: &Source,
        existing: &Value,
        mut written: Value,
    ) -> Value {
        let own = &source.client.dialect;
        let server = own.read(&written);
        // Readers may differ on an entry's transport, which an edit of something else leaves so.
        let is_new_transport =
            existing.is_null() || own.read(existing).transport() != server.transport();
        for other in &source.also_read_by {
            if is_new_transport && let Some(entry) = written.as_object_mut() {
                other.dialect.write_transport_name(&server, entry);
            }
            self.note_what_is_passed_over(source, other, &server, &written);
        }
        written
    }

    fn note_what_is_passed_over(
        &mut self,
        source: &Source,
        other: &Client,
        server: &Server,
        written: &Value,
    ) {
        let (label, file) = (other.label, source.file.display());
        let as_read = other.dialect.read(written);
        for field in TELLING_FIELDS {
            if let Some(key) = source.client.key_of(field)
                && !is_empty(&field.value_in(server))
                && field.value_in(&as_read) != field.value_in(server)
            {
                self.note(text!(
                    "{label} reads {file} too, and ignores {key}.",
                    "{label} 也会读取 {file}，但会忽略 {key}。"
                ));
            }
        }
        for value in server.clone().values_mut() {
            let filled_in = other.launch.variables.variables_in(value);
            let mut variables = source.launch.variables.variables_in(value);
            variables.retain(|variable| !filled_in.contains(variable));
            for variable in variables {
                self.note(text!(
                    "{label} reads {file} too, and does not fill in {variable}. Give {label} an \
                     entry of its own for this server.",
                    "{label} 也会读取 {file}，但不会填入 {variable}。请为 {label} 单独添加该服务器的条目。"
                ));
            }
        }
    }
}
