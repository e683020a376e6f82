//! Refusing an entry that the tap would break.

use std::collections::HashSet;
use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde_json::Value;

use super::wrapper::header_variable;
use super::{Wrapper, moved_values};
use crate::launch::Quirk;
use crate::{Draft, Entry};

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
                "Recording would break {address}: it extends an entry of the user's file. Record that one.",
                "记录会导致 {address} 无法工作：它扩展了用户文件中的条目。请记录那个条目。"
            )));
        }
        if let Some(obstacle) = obstacle(entry) {
            return Err(not_recordable(obstacle));
        }
        moved_values::check(entry, &self.catalog.host)?;
        let wrapped = entry.source.client.dialect.write(&wrapper.wrap(&entry.server), &entry.value);
        match client_refusal(entry, wrapped) {
            Some(problem) => Err(problem),
            None => Ok(()),
        }
    }
}

/// What the client would say to this value in the entry's place. One that is set aside will be back there some day.
fn client_refusal(entry: &Entry, value: Value) -> Option<Problem> {
    let in_place = Entry { value, set_aside: false, ..entry.clone() };
    let error = in_place.findings().into_iter().find(|finding| finding.is_error())?;
    Some(error.problem)
}

fn obstacle(entry: &Entry) -> Option<Text> {
    let (address, label) = (&entry.address, entry.source.client.label);
    if let Some(key) = login_key(entry) {
        return Some(text!(
            "Recording would break {address}: {label} signs in to it by itself ({key}), and would no longer do so.",
            "记录会导致 {address} 无法工作：{label} 会自行登录该服务器（{key}），记录后将无法再登录。"
        ));
    }
    if let Some(url) = entry.server.url()
        && !["http", "$"].iter().any(|start| url.to_lowercase().starts_with(start))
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
            "Recording would break {address}: two of its headers differ only in case or punctuation.",
            "记录会导致 {address} 无法工作：有两个请求头仅大小写或标点不同。"
        ));
    }
    if entry.source.launch.has(Quirk::SplitsCommand)
        && let Some(local) = entry.server.as_local()
        && local.command.contains(' ')
        && !Path::new(&local.command).exists()
    {
        return Some(text!(
            "Recording would break {address}: {label} splits its command into words, and the tap would not. \
             Give the program as the command and the rest as arguments first.",
            "记录会导致 {address} 无法工作：{label} 会把命令拆成多个词，而 tap 不会。请先把程序填为命令，其余填为参数。"
        ));
    }
    if entry.is_sandboxed() {
        return Some(text!(
            "Recording would break {address}: {label} runs it in a sandbox, from which the tap could not reach its log.",
            "记录会导致 {address} 无法工作：{label} 会在沙箱中运行它，tap 在其中无法写入日志。"
        ));
    }
    if (entry.source.client.takes_over)(&entry.server) {
        return Some(text!(
            "Recording would break {address}: {label} replaces this command with its own connection. \
             Give the entry the URL itself first.",
            "记录会导致 {address} 无法工作：{label} 会用自己的连接替换此命令。请先把条目改为直接使用 URL。"
        ));
    }
    None
}

fn login_key(entry: &Entry) -> Option<&'static str> {
    if !entry.server.is_remote() {
        return None;
    }
    let holds_login = |key: &&str| match entry.value.get(*key) {
        None => false,
        // A note of the last failure is no login.
        Some(Value::Object(login)) => login.keys().any(|key| !key.starts_with("last")),
        Some(_) => true,
    };
    entry.source.client.dialect.login_keys.iter().copied().find(holds_login)
}

pub(super) fn not_recordable(message: Text) -> Problem {
    Problem::new(Code::NotRecordable, message)
}
