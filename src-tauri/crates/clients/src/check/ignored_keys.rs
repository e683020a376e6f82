//! Keys that work in another client, and that this one passes over in silence.

use mcplumb_findings::{Code, Problem, Text, text};
use serde_json::Value;

use super::Fault;
use crate::adapters::other_clients;
use crate::dialect::{Dialect, Field, any_client};
use crate::respell::Respelling;
use crate::{Client, Transport};

struct Advice {
    fix: Text,
    respelling: Option<Respelling>,
}

pub fn faults(client: &Client, entry: &Value) -> Vec<Fault> {
    let label = client.label;
    let mut faults = Vec::new();
    for key in client.dialect.other_keys(entry) {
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
    if other_clients::TYPE_KEYS.contains(&key) {
        return write_as_type(dialect, entry, key);
    }
    let field = any_client::field_named(key)?;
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
