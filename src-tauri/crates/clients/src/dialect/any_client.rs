//! Every client's spellings at once, for text that may have been written for any of them.
//!
//! All of it is derived from the adapters, in their order.

use std::sync::LazyLock;

use serde_json::Value;

use super::{Dialect, Field, Key, OffFlag};
use crate::CLIENTS;
use crate::adapters::other_clients;

/// Has the first client's key for each field. The others have to be renamed to it first.
pub static DIALECT: LazyLock<Dialect> = LazyLock::new(|| Dialect {
    keys: FIRST_KEYS.as_slice(),
    url_keys: URL_KEYS.as_slice(),
    nesting: |entry| dialects().find_map(|dialect| (dialect.nesting)(entry)),
    ..Dialect::COMMON
});

static FIRST_KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let mut first: Vec<Key> = Vec::new();
    for key in keys() {
        if first.iter().all(|known| known.field != key.field) {
            first.push(*key);
        }
    }
    first
});

static URL_KEYS: LazyLock<Vec<&str>> =
    LazyLock::new(|| distinct(dialects().flat_map(|dialect| dialect.url_keys).copied()));

/// Each client's keys. A name comes once for each client that has it.
pub fn keys() -> impl Iterator<Item = &'static Key> {
    dialects().flat_map(|dialect| dialect.keys).chain(other_clients::KEYS)
}

/// The field that some client has under this name.
pub fn field_named(name: &str) -> Option<Field> {
    Some(keys().find(|key| key.name == name)?.field)
}

pub fn url_keys() -> &'static [&'static str] {
    &URL_KEYS
}

/// The keys under which a client keeps its servers.
pub fn tables() -> Vec<&'static str> {
    distinct(CLIENTS.iter().map(|client| client.table))
}

pub fn off_flags() -> impl Iterator<Item = OffFlag> {
    dialects().filter_map(|dialect| dialect.off_flag)
}

/// Whether some client would take this entry for switched off.
pub fn is_switched_off(entry: &Value) -> bool {
    off_flags().any(|flag| flag.is_set_in(entry))
}

/// Whether some client lists the tools that are on under this name.
pub fn is_only_tools_key(name: &str) -> bool {
    dialects().any(|dialect| dialect.only_tools_key == Some(name))
}

/// The dialect that a pasted entry is surely written in.
pub fn dialect_of(entry: &Value) -> Option<&'static Dialect> {
    dialects().find(|dialect| (dialect.recognises)(entry))
}

fn dialects() -> impl Iterator<Item = &'static Dialect> {
    CLIENTS.iter().map(|client| &client.dialect)
}

fn distinct(names: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    distinct
}
