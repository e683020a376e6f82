//! Refusing an entry that the tap would break.

use std::collections::HashSet;
use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde_json::Value;

use super::Wrapper;
use super::wrapper::header_variable;
use crate::{Draft, Entry, Host};

impl Draft {
    /// Comes before any edit, so a refusal leaves the draft as it was.
    pub(super) fn check_recordable(&mut self, entry: &Entry, wrapper: &Wrapper) -> Result<()> {
        if let Some(problem) = client_refusal(entry, entry.value.clone()) {
            return Err(problem);
        }
        let extends_another = self.get(&entry.location)?.as_ref() != Some(&entry.value);
        if extends_another {
            let address = &entry.address;
            return Err(not_recordable(text!(
                "Recording would break {address}: it extends an entry in another file. Record \
                 that one, or write this one out in full.",
                "记录会导致 {address} 无法工作：它扩展了另一个文件中的条目。请记录那个条目，或把此条目写完整。"
            )));
        }
        if let Some(obstacle) = obstacle(entry) {
            return Err(not_recordable(obstacle));
        }
        if entry.server.is_remote() {
            check_no_credential_gets_out(entry, &self.catalog.host)?;
        }
        (entry.source.client.recording.check)(entry, &self.catalog.host)?;
        let wrapped = entry.source.client.dialect.write(&wrapper.wrap(&entry.server), &entry.value);
        let behind_tap = Entry { value: wrapped.clone(), ..entry.clone() };
        if self.catalog.obstacles(entry).is_empty()
            && let Some(obstacle) = self.catalog.obstacles(&behind_tap).first()
        {
            return Err(allowed_only_as_it_is(entry, &obstacle.setting.file));
        }
        match client_refusal(entry, wrapped) {
            Some(problem) => Err(problem),
            None => Ok(()),
        }
    }
}

/// What the client would say to this value in the entry's place. One that is set aside will be back
/// there some day.
fn client_refusal(entry: &Entry, value: Value) -> Option<Problem> {
    let in_place = Entry { value, set_aside: false, ..entry.clone() };
    let error = in_place.findings().into_iter().find(|finding| finding.is_error())?;
    Some(error.problem)
}

fn obstacle(entry: &Entry) -> Option<Text> {
    let (address, label) = (&entry.address, entry.source.client.label);
    if let Some(obstacle) = entry.credential_of_other_reader() {
        return Some(obstacle);
    }
    if let Some(key) = login_key(entry) {
        return Some(text!(
            "Recording would break {address}: {label} signs in to it by itself ({key}), and \
             would no longer do so.",
            "记录会导致 {address} 无法工作：{label} 会自行登录该服务器（{key}），记录后将无法再登录。"
        ));
    }
    if let Some(url) = entry.server.url()
        && !url.to_lowercase().starts_with("http")
        && !url.starts_with(entry.variable_syntax().opening())
    {
        return Some(text!(
            "Recording would break {address}: the bridge speaks only to http and https addresses.",
            "记录会导致 {address} 无法工作：桥接只支持 http 和 https 地址。"
        ));
    }
    let variables: HashSet<_> =
        entry.server.headers().iter().map(|header| header_variable(&header.name)).collect();
    if variables.len() < entry.server.headers().len() {
        return Some(text!(
            "Recording would break {address}: two of its headers differ only in case or \
             punctuation.",
            "记录会导致 {address} 无法工作：有两个请求头仅大小写或标点不同。"
        ));
    }
    if entry.is_sandboxed() {
        return Some(text!(
            "Recording would break {address}: {label} runs it in a sandbox, from which the tap \
             could not reach its log.",
            "记录会导致 {address} 无法工作：{label} 会在沙箱中运行它，tap 在其中无法写入日志。"
        ));
    }
    None
}

fn login_key(entry: &Entry) -> Option<&'static str> {
    if !entry.server.is_remote() {
        return None;
    }
    let login = &entry.source.client.login;
    login.keys.iter().copied().find(|key| entry.value.get(key).is_some_and(login.is_in_use))
}

/// Behind the bridge, a URL and its headers stand in `env`, where a client blanks nothing.
fn check_no_credential_gets_out(entry: &Entry, host: &Host) -> Result<()> {
    let (address, label) = (&entry.address, entry.source.client.label);
    let Some(name) = entry.launch(host, &host.home).blanked.pop_first() else { return Ok(()) };
    let message = text!(
        "Recording would send {name} to {address}: {label} keeps it from remote servers, but not \
         from the bridge.",
        "记录会把 {name} 发送给 {address}：{label} 不会把它交给远程服务器，却会交给桥接。"
    );
    Err(not_recordable(message).fix(text!(
        "Take it out of the entry. If the server is meant to have it, put it in a variable of \
         another name.",
        "请从条目中删除它。如果确实要交给该服务器，请改用另一个名称的变量。"
    )))
}

/// `file` has a list that admits the server by its command or its URL.
pub(crate) fn allowed_only_as_it_is(entry: &Entry, file: &Path) -> Problem {
    let (address, label, file) = (&entry.address, entry.source.client.label, file.display());
    not_recordable(text!(
        "Recording would switch {address} off: {file} lets {label} start it only with the command \
         or the URL that it has now.",
        "记录会导致 {address} 被关闭：{file} 只允许 {label} 以它当前的命令或 URL 启动它。"
    ))
}

pub(crate) fn not_recordable(message: Text) -> Problem {
    Problem::new(Code::NotRecordable, message)
}
