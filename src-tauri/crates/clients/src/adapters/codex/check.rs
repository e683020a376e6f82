//! What stops Codex from starting.

use mcplumb_findings::{Code, Problem, Text, text};

use super::CLIENT;
use crate::Entry;
use crate::check::Fault;
use crate::client::BadSetting;
use crate::document::{Document, path};
use crate::respell::Respelling;

/// A key of the other transport makes the entry invalid.
pub fn mixed_transports(entry: &Entry) -> Vec<Fault> {
    let written = CLIENT.dialect.read(&entry.value);
    let mut faults = Vec::new();
    for key in CLIENT.dialect.keys_of_other_kind(&written) {
        if entry.value.get(key).is_none() {
            continue;
        }
        let message = text!("{key} belongs to the other transport.", "{key} 属于另一种传输方式。");
        let fix = text!(
            "Remove {key}, or rename it to unused_{key}.",
            "请删除 {key}，或把它改名为 unused_{key}。"
        );
        let respelling = Respelling::Key { from: key.into(), to: format!("unused_{key}") };
        let problem = Problem::new(Code::MixedTransports, message).fix(fix);
        faults.push(Fault::error(problem, Some(respelling)));
    }
    faults
}

pub fn fatal_settings(config: &Document) -> Vec<BadSetting> {
    let mut found = Vec::new();
    let profile = path(["profile"]);
    if config.contains(&profile) {
        let fix = text!(
            "Move the profile to its own file, and select it with --profile.",
            "请把该配置移到单独的文件，并用 --profile 选择。"
        );
        found.push(fatal(profile, fix));
    }
    let reserved_provider = path(["model_providers", "openai"]);
    if config.contains(&reserved_provider) {
        let fix = text!(
            "Give the provider another id; openai is reserved.",
            "请为该提供方换一个 id；openai 是保留名称。"
        );
        found.push(fatal(reserved_provider, fix));
    }
    for provider in config.keys(&path(["model_providers"])).unwrap_or_default() {
        let wire_api = path(["model_providers", &provider, "wire_api"]);
        if config.string(&wire_api).as_deref() == Some("chat") {
            let fix = text!(
                "Remove it. Codex speaks only the Responses API.",
                "请删除它。Codex 只支持 Responses API。"
            );
            found.push(fatal(wire_api, fix));
        }
    }
    for server in config.keys(&path([CLIENT.table])).unwrap_or_default() {
        let token = path([CLIENT.table, &server, "bearer_token"]);
        if config.contains(&token) {
            let fix = text!(
                "Use http_headers or bearer_token_env_var.",
                "请改用 http_headers 或 bearer_token_env_var。"
            );
            found.push(fatal(token, fix));
        }
    }
    found
}

fn fatal(path: Vec<String>, fix: Text) -> BadSetting {
    let name = path.join(".");
    let message = text!(
        "Codex does not start with {name} in its config.",
        "配置中含有 {name} 时 Codex 无法启动。"
    );
    BadSetting { path, problem: Problem::new(Code::FatalSetting, message).fix(fix).evidence(&name) }
}
