//! Behind the bridge, a URL and its headers stand in `env`, where a client may expand them by other rules.

use std::sync::LazyLock;

use mcplumb_findings::{Result, text};
use regex::Regex;

use super::recordable::not_recordable;
use crate::variables::Reference;
use crate::{Entry, Host, Os};

static DOLLAR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\\$|\$[A-Za-z_{]").expect("a fixed pattern"));
static PERCENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("%[A-Za-z0-9_]+%").expect("a fixed pattern"));

pub(super) fn check(entry: &Entry, host: &Host) -> Result<()> {
    let Some(url) = entry.server.url() else { return Ok(()) };
    check_no_credential_gets_out(entry, host)?;
    if entry.source.launch.expands_env_twice() {
        check_url_survives(entry, url, host)?;
    }
    Ok(())
}

fn check_no_credential_gets_out(entry: &Entry, host: &Host) -> Result<()> {
    let (address, label) = (&entry.address, entry.source.client.label);
    let Some(name) = entry.launch(host, &host.home).blanked.pop_first() else { return Ok(()) };
    let message = text!(
        "Recording would send {name} to {address}: {label} keeps it from remote servers, but not from the bridge.",
        "记录会把 {name} 发送给 {address}：{label} 不会把它交给远程服务器，却会交给桥接。"
    );
    Err(not_recordable(message).fix(text!(
        "Take it out of the entry. If the server is meant to have it, put it in a variable of another name.",
        "请从条目中删除它。如果确实要交给该服务器，请改用另一个名称的变量。"
    )))
}

fn check_url_survives(entry: &Entry, url: &str, host: &Host) -> Result<()> {
    let (address, label) = (&entry.address, entry.source.client.label);
    let url = expanded_once(entry, url, host);
    if DOLLAR.is_match(&url) {
        let message = text!(
            "Recording would break {address}: {label} would take a $ in its URL for a variable, and drop it.",
            "记录会导致 {address} 无法工作：{label} 会把其 URL 中的 $ 当作变量并丢弃。"
        );
        return Err(not_recordable(message).fix(text!(
            "Write a dollar sign as %24 and a variable with braces, or record with `mcplumb proxy URL`.",
            "请把美元符号写成 %24、给变量加上花括号，或改用 `mcplumb proxy URL` 记录。"
        )));
    }
    if host.os == Os::Windows && PERCENT.is_match(&url) {
        let message = text!(
            "Recording would break {address}: {label} would take the text between two % in its URL for a variable.",
            "记录会导致 {address} 无法工作：{label} 会把其 URL 中两个 % 之间的文本当作变量。"
        );
        return Err(not_recordable(message).fix(text!(
            "Record with `mcplumb proxy URL` instead.",
            "请改用 `mcplumb proxy URL` 记录。"
        )));
    }
    Ok(())
}

/// A name in braces is surely a variable, which the client may have though we do not.
fn expanded_once(entry: &Entry, url: &str, host: &Host) -> String {
    entry.variable_syntax().replace(url, |reference, written| {
        let Reference::Variable { name, default } = reference else { return None };
        match host.var(&name) {
            Some(value) => Some(value.to_owned()),
            None if written.starts_with("${") => Some(default.unwrap_or_default()),
            None => None,
        }
    })
}
