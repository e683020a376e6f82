//! Turning a remote entry's keys into a local one's, and back.
//!
//! Keys are renamed where they stand, so going back restores their order and the comments among them.

use serde_json::Value;

use super::Wrapper;
use super::wrapper::header_variable;
use crate::dialect::{Dialect, Field};
use crate::{Entry, Pair};

/// Marks a key that the client would refuse beside a command.
const PARKED_PREFIX: &str = "mcplumb_";

pub(super) struct Rename {
    /// From the object that holds the command or the URL.
    pub path: Vec<String>,
    pub to: String,
}

impl Rename {
    fn key(key: &str, to: &str) -> Self {
        Self { path: vec![key.to_owned()], to: to.to_owned() }
    }

    fn variable(name: &str, to: &str) -> Self {
        Self { path: vec!["env".to_owned(), name.to_owned()], to: to.to_owned() }
    }
}

/// The renames that make room for the tap, and the hints that lead back.
pub(super) fn to_tap(entry: &Entry) -> (Vec<Rename>, Vec<Pair>) {
    let dialect = &entry.source.client.dialect;
    let link = dialect.link(&entry.value);
    let mut hints = Vec::new();
    let url_key = match dialect.url_key(link) {
        Some(key) if entry.server.is_remote() => key,
        _ => {
            if link.get("args").is_none() {
                hints.push(Pair::new("args", "absent"));
            }
            return (Vec::new(), hints);
        }
    };

    let mut moved = vec![(url_key, "command")];
    if url_key != dialect.url_keys[0] {
        hints.push(Pair::new("url", url_key));
    }
    for (field, to) in [(Field::Headers, "env"), (Field::BearerEnv, "env_vars")] {
        if let Some(key) = dialect.key(field)
            && link.get(key).is_some()
        {
            moved.push((key, to));
            hints.push(Pair::new(to, key));
        }
    }
    if let Some(name) = link["type"].as_str() {
        hints.push(Pair::new("type", name));
    }

    let mut in_the_way = [dialect.transport_keys(false), dialect.transport_keys(true)].concat();
    in_the_way.retain(|key| !moved.iter().any(|(from, _)| from == key));
    let mut renames = park(link, &in_the_way);
    for (from, to) in moved {
        renames.push(Rename::key(from, to));
    }
    for header in entry.server.headers() {
        renames.push(Rename::variable(&header.name, &header_variable(&header.name)));
    }
    (renames, hints)
}

/// A remote server's key that stands beside the tap's command would be lost when the entry is written again.
pub(super) fn park_strays(entry: &Entry) -> Vec<Rename> {
    let dialect = &entry.source.client.dialect;
    if dialect.exclusive_keys {
        park(dialect.link(&entry.value), &dialect.transport_keys(true))
    } else {
        Vec::new()
    }
}

fn park(link: &Value, keys: &[&str]) -> Vec<Rename> {
    let present = keys.iter().filter(|key| link.get(**key).is_some());
    present.map(|key| Rename::key(key, &parked_name(key))).collect()
}

pub(super) fn parked_name(key: &str) -> String {
    format!("{PARKED_PREFIX}{key}")
}

/// The reverse of [`to_tap`], but for the parked keys.
pub(super) fn from_tap(entry: &Entry, wrapper: &Wrapper) -> Vec<Rename> {
    if !entry.server.is_remote() {
        return Vec::new();
    }
    let url_key = wrapper.hint("url").unwrap_or(entry.source.client.dialect.url_keys[0]);
    let mut renames = vec![Rename::key("command", url_key)];
    for header in entry.server.headers() {
        renames.push(Rename::variable(&header_variable(&header.name), &header.name));
    }
    for key in ["env", "env_vars"] {
        if let Some(original) = wrapper.hint(key) {
            renames.push(Rename::key(key, original));
        }
    }
    renames
}

pub(super) fn unpark(dialect: &Dialect, value: &Value) -> Vec<Rename> {
    let mut renames = Vec::new();
    for (key, _) in dialect.link(value).as_object().into_iter().flatten() {
        if let Some(original) = key.strip_prefix(PARKED_PREFIX) {
            renames.push(Rename::key(key, original));
        }
    }
    renames
}
