//! Keys that work in another client or are misspelt, and that this one passes over in silence.

use mcplumb_findings::{Code, Problem, Text, text};
use serde_json::Value;

use super::Fault;
use crate::adapters::other_clients;
use crate::dialect::{Dialect, Field, any_client, is_empty};
use crate::respell::Respelling;
use crate::spelling::{is_near, is_parked};
use crate::{Source, Transport};

struct Advice {
    fix: Text,
    respelling: Option<Respelling>,
}

pub fn faults(source: &Source, entry: &Value) -> Vec<Fault> {
    let (client, label) = (source.client, source.client.label);
    let mut faults = Vec::new();
    for key in client.dialect.other_keys(entry) {
        // It is there for another client that reads the file.
        if source.also_read_by.iter().any(|other| !other.dialect.other_keys(entry).contains(&key)) {
            continue;
        }
        let Some(Advice { fix, respelling }) = advice(&client.dialect, entry, &key) else {
            continue;
        };
        let message = text!("{label} ignores the key {key}.", "{label} 会忽略 {key} 这个键。");
        let problem = Problem::new(Code::IgnoredKey, message).fix(fix).evidence(&key);
        faults.push(Fault::warning(problem, respelling));
    }
    faults
}

/// None where nothing of weight is lost with the key.
fn advice(dialect: &Dialect, entry: &Value, key: &str) -> Option<Advice> {
    if any_client::off_flags().any(|flag| flag.key == key && flag.is_set_in(entry)) {
        return Some(Advice {
            fix: text!("Switch the server off here instead.", "请改为在此处关闭该服务器。"),
            respelling: Some(Respelling::SwitchOff { key: key.into() }),
        });
    }
    if key == "args" && entry["command"].is_array() && !is_empty(&entry[key]) {
        let fix =
            text!("Move its words to the end of command.", "请把其中的参数移到 command 的末尾。");
        let respelling = Respelling::of_value("command", entry, Value::is_array);
        return Some(Advice { fix, respelling });
    }
    if dialect.own_keys.contains(&key) {
        return None;
    }
    if other_clients::TYPE_KEYS.contains(&key) {
        return write_as_type(dialect, entry, key);
    }
    let Some(field) = any_client::field_named(key) else { return slip(dialect, entry, key) };
    let is_remote = dialect.read(entry).is_remote();
    let is_missed = match field {
        Field::Cwd | Field::DisabledTools => true,
        Field::Env => !is_remote,
        Field::Headers => is_remote,
        _ => false,
    };
    match dialect.key_name(field) {
        Some(own) if is_missed => Some(rename(entry, key, own)),
        None if field == Field::Cwd => {
            let fix = text!(
                "Use absolute paths in the command and its arguments.",
                "请在命令和参数中使用绝对路径。"
            );
            Some(Advice { fix, respelling: None })
        }
        _ => None,
    }
}

/// For a key that no client has.
fn slip(dialect: &Dialect, entry: &Value, key: &str) -> Option<Advice> {
    if is_parked(key) {
        return None;
    }
    let named = other_clients::MISTAKEN_KEYS.iter().find(|(mistaken, _)| *mistaken == key);
    let word = named.map_or(key, |(_, meant)| meant);
    // A near miss of a timeout may be another unit.
    let fields = [Field::Env, Field::Headers, Field::Cwd].map(|field| dialect.key_name(field));
    let mut own_keys: Vec<&str> = dialect.command.names().collect();
    own_keys.extend(dialect.url_keys);
    own_keys.extend(fields.into_iter().flatten());
    if let Some(own) = own_keys.into_iter().find(|own| is_near(word, own)) {
        let has_command = entry.get(dialect.command.main_key()).is_some();
        let is_address = dialect.url_keys.contains(&own);
        // Beside a command or a URL, another address is only a remark.
        let is_remark = is_address && (has_command || dialect.url_key(entry).is_some());
        return if is_remark { None } else { Some(rename(entry, key, own)) };
    }
    let is_variable = key.contains('_') && !key.contains(char::is_lowercase);
    if !is_variable || !entry[key].is_string() || dialect.read(entry).is_remote() {
        return None;
    }
    let env = dialect.key_name(Field::Env)?;
    let fix = text!(
        "If it is a variable for the server, move it into {env}.",
        "如果它是给服务器的环境变量，请把它移到 {env} 中。"
    );
    Some(Advice { fix, respelling: None })
}

fn write_as_type(dialect: &Dialect, entry: &Value, key: &str) -> Option<Advice> {
    let meant = Transport::meant_by(entry[key].as_str()?)?;
    if meant == dialect.read(entry).transport() {
        return None;
    }
    let spelling = dialect.types.name_of(meant)?;
    Some(Advice {
        fix: text!("Write \"type\": \"{spelling}\".", "请写成 \"type\": \"{spelling}\"。"),
        respelling: Some(Respelling::Type(meant)),
    })
}

fn rename(entry: &Value, key: &str, own: &str) -> Advice {
    if entry.get(own).is_some() {
        let fix = text!("Move its values to {own}.", "请把其中的值移到 {own}。");
        return Advice { fix, respelling: None };
    }
    Advice {
        fix: text!("Rename it to {own}.", "请改名为 {own}。"),
        respelling: Some(Respelling::Key { from: key.into(), to: own.into() }),
    }
}
