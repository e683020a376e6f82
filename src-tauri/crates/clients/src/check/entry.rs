//! Faults of one entry.

use std::path::PathBuf;

use mcplumb_findings::{Code, Layer, Problem, text};
use serde_json::Value;

use super::{Fault, ignored_keys, values};
use crate::adapters::other_clients;
use crate::client::Loading;
use crate::dialect::any_client;
use crate::respell::Respelling;
use crate::{Client, Entry, RemoteTransport, Server, Source, Transport};

pub fn faults(entry: &Entry) -> Vec<Fault> {
    let client = entry.source.client;
    let mut faults = refusals(entry);
    let consequence = match entry.loading() {
        Some(Loading::Kept | Loading::Skipped) => Client::COMMON.on_bad_entry,
        Some(Loading::SpoilsFile) | None => client.on_bad_entry,
    };
    for fault in &mut faults {
        if fault.finding.is_error() && !entry.is_plugins() {
            let problem = &mut fault.finding.problem;
            problem.message = problem.message.followed_by(&consequence());
        }
    }
    // Most clients load an entry with a bad URL, and fail only when they connect.
    if faults.iter().all(|fault| fault.finding.problem.code != Code::BadUrl) {
        faults.extend(bad_url(entry));
    }
    faults.extend(bad_name(entry));
    // Nobody could act on a warning about another's file.
    if entry.source.is_writable() {
        faults.extend(ignored_keys::faults(&entry.source, &entry.value));
    }
    faults
}

impl Entry {
    /// What a client does about a bad entry of its own says nothing about a plugin's.
    fn is_plugins(&self) -> bool {
        self.source.owner.plugin_name().is_some()
    }

    /// Because of this entry, its client loads none of the file's servers.
    pub fn spoils_its_file(&self) -> bool {
        self.source.client.bad_entry_spoils_file
            && !self.is_plugins()
            && !self.set_aside
            && self.loading().is_none_or(|loading| loading == Loading::SpoilsFile)
            && self.source.unread.is_none()
            && self.is_refused()
    }

    pub(crate) fn is_refused(&self) -> bool {
        refusals(self).iter().any(|fault| fault.finding.is_error())
    }
}

/// Whether a value that is no [`Entry`] yet has the keys and types that the client wants.
pub fn is_well_formed(client: &'static Client, value: &Value) -> bool {
    let written = client.dialect.read(value);
    let source = Source::new(client, "", PathBuf::new());
    value.is_object()
        && written.as_local().is_none_or(|local| !local.command.trim().is_empty())
        && wrong_type(client, value, &written).is_none()
        && values::faults(&source, value).iter().all(|fault| !fault.finding.is_error())
}

/// What the client finds wrong when it loads the entry.
fn refusals(entry: &Entry) -> Vec<Fault> {
    if !entry.value.is_object() {
        let message = text!("The entry is not an object.", "该条目不是对象。");
        return vec![Fault::error(Problem::new(Code::EntryShape, message), None)];
    }
    let client = entry.source.client;
    // Behind the tap, the client sees the tap's command and not the real server.
    let written = client.dialect.read(&entry.value);
    let mut faults = values::faults(&entry.source, &entry.value);
    faults.extend(wrong_type(client, &entry.value, &written));
    if written.is_remote() && client.dialect.remote.is_empty() {
        faults.push(remote_unsupported(client));
    }
    if let Some(problem) = entry.unknown_command() {
        faults.push(Fault { finding: problem.note(Layer::Entry), respelling: None });
    } else if written.as_local().is_some_and(|local| local.command.trim().is_empty()) {
        faults.push(no_command(client, &entry.value));
    }
    faults.extend((client.check_entry)(entry));
    faults
}

pub fn bad_url(entry: &Entry) -> Option<Fault> {
    let dialect = &entry.source.client.dialect;
    if dialect.remote.is_empty() {
        return None;
    }
    let written = dialect.read(&entry.value);
    let url = written.url()?;
    // One with a variable in it cannot be judged before it is expanded.
    if entry.variable_syntax().may_expand(url) {
        return None;
    }
    if let Ok(parsed) = url::Url::parse(url)
        && (["http", "https", "ws", "wss"].contains(&parsed.scheme())
            || dialect.other_url_schemes.contains(&parsed.scheme()))
    {
        return None;
    }
    let problem =
        Problem::new(Code::BadUrl, text!("The URL is not a web address.", "URL 不是有效的网址。"))
            .fix(text!("Start it with http:// or https://.", "请以 http:// 或 https:// 开头。"))
            .evidence(url);
    Some(Fault::error(problem, None))
}

fn bad_name(entry: &Entry) -> Option<Fault> {
    let (name, label) = (&entry.name, entry.source.client.label);
    let better = entry.source.client.better_name(name, &entry.server)?;
    let message = text!(
        "{label} does not start a server named {name}: it refuses some of those characters.",
        "{label} 不会启动名为 {name} 的服务器：它不接受其中的某些字符。"
    );
    let fix = text!("Name it {better}, for example.", "例如可改名为 {better}。");
    Some(Fault::error(Problem::new(Code::BadName, message).fix(fix), None))
}

fn wrong_type(client: &Client, entry: &Value, written: &Server) -> Option<Fault> {
    let (label, types) = (client.label, &client.dialect.types);
    if types.is_inferred || types.names.is_empty() {
        return None;
    }
    let object = client.dialect.transport_object(entry);
    let problem = if let Some(name) = object.get("type") {
        if types.names.contains(&(name.as_str().unwrap_or_default(), written.transport())) {
            return None;
        }
        let message = text!(
            "{label} does not take the type {name} here.",
            "{label} 不接受此处的类型 {name}。"
        );
        Problem::new(Code::TypeSpelling, message)
    } else if (types.is_required)(entry) || (written.is_remote() && types.untyped_url.is_none()) {
        Problem::new(Code::TypeMissing, text!("The entry has no type.", "该条目缺少 type。"))
    } else {
        return None;
    };
    let spelling = types.name_of(written.transport()).unwrap_or_default();
    let fix = text!("Write \"type\": \"{spelling}\".", "请写成 \"type\": \"{spelling}\"。");
    Some(Fault::error(problem.fix(fix), Some(Respelling::Type(meant_transport(written, object)))))
}

/// By the entry's own word where it has one, or else by its address.
fn meant_transport(written: &Server, object: &Value) -> Transport {
    let Some(url) = written.url() else { return Transport::Stdio };
    let mut keys = ["type"].into_iter().chain(other_clients::TYPE_KEYS);
    match keys.find_map(|key| Transport::meant_by(object[key].as_str()?)) {
        Some(Transport::Stdio) | None => RemoteTransport::suggested_by(url).into(),
        Some(transport) => transport,
    }
}

fn remote_unsupported(client: &Client) -> Fault {
    let label = client.label;
    let message = text!(
        "{label} takes only local commands in this file.",
        "{label} 的这个文件只接受本地命令。"
    );
    let fix = text!(
        "Save the entry again here, and it runs through mcplumb's bridge.",
        "在此重新保存该条目，即可通过 mcplumb 的桥接运行。"
    );
    Fault::error(Problem::new(Code::RemoteUnsupported, message).fix(fix), Some(Respelling::Bridge))
}

fn no_command(client: &Client, entry: &Value) -> Fault {
    let message =
        text!("The entry has neither a command nor a URL.", "该条目既没有命令也没有 URL。");
    let problem = Problem::new(Code::NoCommand, message);
    let (object, own_keys) = (client.dialect.transport_object(entry), client.dialect.url_keys);
    for key in any_client::url_keys() {
        if object[key].is_string() && !own_keys.contains(key) {
            let own = own_keys[0];
            let fix = text!("Rename {key} to {own}.", "请把 {key} 改名为 {own}。");
            let respelling = Respelling::Key { from: (*key).into(), to: own.into() };
            return Fault::error(problem.fix(fix), Some(respelling));
        }
    }
    let fix = text!("Give it one, or remove it.", "请填写其一，或删除该条目。");
    Fault::error(problem.fix(fix), None)
}
