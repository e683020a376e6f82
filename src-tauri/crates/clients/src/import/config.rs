//! JSON and TOML in any client's spelling: a whole file, a table of servers, or one entry.

use mcplumb_findings::{Code, Position, Problem, Result, text};
use serde_json::Value;

use super::{Imported, nothing_found};
use crate::dialect::{Dialect, Field};
use crate::document::{Document, Format};
use crate::variables::Syntax;
use crate::{RemoteTransport, Transport, Wrapper};

/// Every client's keys at once. Where they differ, the text is brought to this spelling first.
const ANY_CLIENT: Dialect = Dialect {
    keys: &[
        (Field::Env, "env"),
        (Field::PassedEnv, "env_vars"),
        (Field::Cwd, "cwd"),
        (Field::Headers, "headers"),
        (Field::EnvHeaders, "env_http_headers"),
        (Field::BearerEnv, "bearer_token_env_var"),
        (Field::Timeout, "timeout"),
        (Field::StartupTimeout, "startup_timeout_sec"),
        (Field::AutoApprove, "autoApprove"),
        (Field::DisabledTools, "disabled_tools"),
    ],
    url_keys: &["url", "httpUrl", "serverUrl"],
    nested: Some("transport"),
    ..Dialect::COMMON
};
const SYNONYMS: [(&str, &str); 7] = [
    ("http_headers", "headers"),
    ("environment", "env"),
    ("tool_timeout_sec", "timeout"),
    ("alwaysAllow", "autoApprove"),
    ("excludeTools", "disabled_tools"),
    ("disabledTools", "disabled_tools"),
    ("transportType", "type"),
];

/// None if the text does not look like JSON or TOML.
pub fn read(block: &str, variables: Syntax) -> Option<Result<Vec<Imported>>> {
    let first = block
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))?;
    let (text, format) = match first {
        _ if first.starts_with(['{', '/']) && !first[1..].starts_with(char::is_alphanumeric) => {
            (block.to_owned(), Format::Json)
        }
        _ if first.starts_with('"') && first.contains("\":") => {
            (format!("{{{block}\n}}"), Format::Json)
        }
        _ if first.starts_with('[') || first.split(' ').nth(1) == Some("=") => {
            (block.to_owned(), Format::Toml)
        }
        _ => return None,
    };
    let document = Document::new(text, format);
    if let Some(error) = document.error() {
        let Position { line, column } = Position::of(document.text(), error.offset);
        let message = text!(
            "The text does not parse at line {line}, column {column}:",
            "文本第 {line} 行第 {column} 列无法解析："
        );
        return Some(Err(Problem::new(Code::Syntax, message.then(&error.reason))));
    }
    let servers = collect(None, &document.get(&[])?, variables, format);
    Some(if servers.is_empty() { Err(nothing_found()) } else { Ok(servers) })
}

pub fn collect(
    name: Option<&str>,
    value: &Value,
    variables: Syntax,
    format: Format,
) -> Vec<Imported> {
    let link = ANY_CLIENT.link(value);
    let is_entry = link["command"].is_string()
        || link["command"].is_array()
        || ANY_CLIENT.url_key(link).is_some_and(|key| link[key].is_string());
    if is_entry {
        return vec![entry(name.or(value["name"].as_str()), value, variables, format)];
    }
    // In a whole settings file, hooks and status lines have commands too.
    let is_table = |key: &str| {
        crate::CLIENTS.iter().any(|client| client.table == key)
            || ["mcp", "context_servers"].contains(&key)
    };
    let members = || value.as_object().into_iter().flatten();
    let has_table = members().any(|(key, _)| is_table(key));
    let members = members().filter(|(key, _)| !has_table || is_table(key));
    members.flat_map(|(key, value)| collect(Some(key), value, variables, format)).collect()
}

fn entry(name: Option<&str>, value: &Value, variables: Syntax, format: Format) -> Imported {
    let mut entry = value.as_object().cloned().unwrap_or_default();
    // Cline counts seconds up to an hour; the others count milliseconds and ignore less than a second.
    let in_seconds = |timeout: f64| {
        timeout < 1000.0
            || (timeout <= 3600.0
                && (value.get("autoApprove").is_some() || value.get("disabled").is_some()))
    };
    if let Some(timeout) = value["timeout"].as_f64().filter(|timeout| !in_seconds(*timeout)) {
        entry.insert("timeout".into(), (timeout / 1000.0).into());
    }
    let transport = value["transport"].is_string().then_some(("transport", "type"));
    for (from, to) in SYNONYMS.into_iter().chain(transport) {
        if let Some(value) = entry.shift_remove(from) {
            entry.entry(to).or_insert(value);
        }
    }
    if let Some([command, args @ ..]) = value["command"].as_array().map(Vec::as_slice) {
        entry.extend([("command".to_owned(), command.clone()), ("args".to_owned(), args.into())]);
    }
    let enabled = value["disabled"] != true && value["enabled"] != false;
    entry.retain(|key, _| !["disabled", "enabled", "name"].contains(&key.as_str()));

    let entry = Value::from(entry);
    let mut server = ANY_CLIENT.read(&entry);
    if let Some(remote) = server.as_remote_mut()
        && ANY_CLIENT.link(&entry)["type"].as_str().and_then(Transport::meant_by).is_none()
        && format == Format::Json
    {
        remote.transport = RemoteTransport::suggested_by(&remote.url);
    }
    if let Some((real, wrapper)) = Wrapper::unwrap(&server) {
        server = real;
        server.disabled_tools.extend(wrapper.hidden_tools);
    }
    let mut imported = Imported {
        enabled,
        other_keys: ANY_CLIENT.other_keys(&entry),
        ..Imported::new(name, server, variables)
    };
    imported.take_tool_lists(&entry);
    imported
}
