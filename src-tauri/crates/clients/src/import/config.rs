//! JSON and TOML in any client's spelling: a whole file, a table of servers, or one entry.

use mcplumb_findings::{Code, Position, Problem, Result, text};
use serde_json::Value;

use super::{Imported, nothing_found};
use crate::adapters::other_clients;
use crate::dialect::any_client::{self, DIALECT};
use crate::dialect::{Field, Object};
use crate::document::{Document, Format};
use crate::variables::Syntax;
use crate::{RemoteTransport, Transport, Wrapper};

/// None if the text does not look like JSON or TOML.
pub fn read(block: &str, variables: Syntax) -> Option<Result<Vec<Imported>>> {
    let document = as_document(block)?;
    if let Some(error) = document.error() {
        let Position { line, column } = Position::of(document.text(), error.offset);
        let message = text!(
            "The text does not parse at line {line}, column {column}.",
            "文本第 {line} 行第 {column} 列无法解析。"
        );
        return Some(Err(Problem::new(Code::Syntax, message.followed_by(&error.reason))));
    }
    let servers = collect(None, &document.get(&[])?, variables, document.format());
    if servers.is_empty() {
        return Some(Err(nothing_found()));
    }
    Some(Ok(servers))
}

/// Goes by the first line that is not a comment.
fn as_document(block: &str) -> Option<Document> {
    let is_content =
        |line: &&str| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//");
    let first = block.lines().map(str::trim).find(is_content)?;
    if first.starts_with(['{', '/']) && !first[1..].starts_with(char::is_alphanumeric) {
        Some(Document::new(block.to_owned(), Format::Json))
    } else if first.starts_with('"') && first.contains("\":") {
        // Members that were copied without the braces around them.
        Some(Document::new(format!("{{{block}\n}}"), Format::Json))
    } else if first.starts_with('[') || first.split(' ').nth(1) == Some("=") {
        Some(Document::new(block.to_owned(), Format::Toml))
    } else {
        None
    }
}

/// Every server in a value, at any depth. `name` is the key that the value stands under.
pub fn collect(
    name: Option<&str>,
    value: &Value,
    variables: Syntax,
    format: Format,
) -> Vec<Imported> {
    let Some(members) = value.as_object() else { return Vec::new() };
    if is_entry(value) {
        return vec![read_entry(name.or(value["name"].as_str()), value, variables, format)];
    }
    // In a whole settings file, hooks and status lines have commands too.
    let has_table = members.keys().any(|key| is_table(key));
    let mut found = Vec::new();
    for (key, member) in members {
        if !has_table || is_table(key) {
            found.extend(collect(Some(key), member, variables, format));
        }
    }
    found
}

fn is_entry(value: &Value) -> bool {
    let object = DIALECT.transport_object(value);
    let command = &object[DIALECT.command.main_key()];
    command.is_string()
        || command.is_array()
        || DIALECT.url_key(value).is_some_and(|key| object[key].is_string())
}

fn is_table(key: &str) -> bool {
    crate::CLIENTS.iter().any(|client| client.table == key) || other_clients::TABLES.contains(&key)
}

fn read_entry(name: Option<&str>, written: &Value, variables: Syntax, format: Format) -> Imported {
    let entry = in_one_spelling(written);
    let mut server = DIALECT.read(&entry);
    server.timeout = timeout_in_seconds(written);
    let type_name = DIALECT.transport_object(&entry)["type"].as_str().unwrap_or_default();
    // The clients that read TOML have no legacy transport for a URL to suggest.
    if let Some(remote) = server.as_remote_mut()
        && Transport::meant_by(type_name).is_none()
        && format == Format::Json
    {
        remote.transport = RemoteTransport::suggested_by(&remote.url);
    }
    if let Some((real, wrapper)) = Wrapper::unwrap(&server) {
        server = real;
        server.disabled_tools.extend(wrapper.hidden_tools);
    }
    let mut imported = Imported {
        enabled: !any_client::is_switched_off(written),
        other_keys: DIALECT.other_keys(&entry),
        ..Imported::new(name, server, variables)
    };
    imported.take_tool_lists(&entry);
    imported
}

/// The entry under the keys that [`DIALECT`] reads, without its name and its off switch.
fn in_one_spelling(written: &Value) -> Value {
    let mut entry = written.as_object().cloned().unwrap_or_default();
    for key in any_client::keys() {
        if let Some(first_name) = DIALECT.key_name(key.field) {
            rename(&mut entry, key.name, first_name);
        }
    }
    for key in other_clients::TYPE_KEYS {
        if written[key].is_string() {
            rename(&mut entry, key, "type");
        }
    }
    if let Some([command, args @ ..]) = written["command"].as_array().map(Vec::as_slice) {
        entry.insert("command".to_owned(), command.clone());
        entry.insert("args".to_owned(), args.into());
    }
    entry.shift_remove("name");
    for flag in any_client::off_flags() {
        entry.shift_remove(flag.key);
    }
    entry.into()
}

/// Where both keys are there, `to` keeps its value.
fn rename(entry: &mut Object, from: &str, to: &str) {
    if from != to
        && let Some(value) = entry.shift_remove(from)
    {
        entry.entry(to).or_insert(value);
    }
}

/// One name stands for seconds in some clients, and for milliseconds in others.
fn timeout_in_seconds(entry: &Value) -> Option<f64> {
    let name = any_client::keys()
        .find(|key| key.field == Field::Timeout && entry.get(key.name).is_some())?
        .name;
    let number = entry[name].as_f64()?;
    // Those that count milliseconds ignore less than a second.
    if number < 1000.0 {
        return Some(number);
    }
    if let Some(dialect) = any_client::dialect_of(entry)
        && dialect.key_name(Field::Timeout) == Some(name)
    {
        return dialect.read(entry).timeout;
    }
    // So large a number is most likely in the smallest unit.
    let keys = any_client::keys().filter(|key| key.name == name);
    keys.filter_map(|key| (key.read)(&entry[name]).as_f64()).reduce(f64::min)
}
