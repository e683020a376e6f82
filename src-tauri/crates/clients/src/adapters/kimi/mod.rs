//! Kimi Code. What is said of it is from running 2.1.0 on Linux, and from that release's code.

mod entry;
mod log;
mod models;
mod plugins;
mod sources;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};
use std::time::Duration;

use mcplumb_findings::{Code, Problem, text};
use serde_json::Value;

use crate::client::{LoginKeys, ProtocolBehavior, Search};
use crate::elsewhere::Elsewhere;
use crate::file::Files;
use crate::http_behavior::HttpBehavior;
use crate::launch::{Launch, LaunchRules};
use crate::speech::Speech;
use crate::strays::{MistakenFile, Place};
use crate::{Client, Entry, Host};

const FOLDER: &str = ".kimi-code";

const SPEECH: Speech =
    Speech { info: r#"{"name":"kimi-code","version":"0.0.0"}"#, ..Speech::COMMON };

pub static CLIENT: Client = Client {
    id: "kimi",
    label: "Kimi Code",
    models: Some(models::SWITCH),
    reload: || {
        text!(
            "Kimi Code loads the change in its next session at the latest.",
            "Kimi Code 最迟会在下一个会话中加载更改。"
        )
    },
    sources: sources::all,
    known_projects: |search| workspaces(search).into_iter().map(|(folder, _)| folder).collect(),
    mistaken_files,
    elsewhere: Elsewhere { config_variables: &["KIMI_CODE_HOME"], ..Elsewhere::NOWHERE },
    dialect: entry::DIALECT,
    check_entry: entry::faults,
    bad_entry_spoils_file: true,
    on_bad_entry: || {
        text!(
            "Kimi Code then starts no server at all, from any file.",
            "Kimi Code 将因此不启动任何文件中的任何服务器。"
        )
    },
    login: LoginKeys { keys: &["auth"], ..LoginKeys::NONE },
    launch: LaunchRules { adjust, ..LaunchRules::COMMON },
    log: log::RULES,
    tools: tools::OFFER,
    http: HttpBehavior {
        sign_in: |name| {
            text!(
                "Enter `/mcp-config login {name}` in Kimi Code.",
                "请在 Kimi Code 中输入 `/mcp-config login {name}`。"
            )
        },
        ..HttpBehavior::COMMON
    },
    protocol: ProtocolBehavior { speech: |_| SPEECH, ..ProtocolBehavior::COMMON },
    ..Client::COMMON
};

fn own_folder(host: &Host) -> PathBuf {
    host.path_var("KIMI_CODE_HOME").unwrap_or_else(|| host.home.join(FOLDER))
}

/// Each folder that it has been started in, with the last time in ISO 8601.
fn workspaces(search: &mut Search) -> Vec<(PathBuf, String)> {
    let all = search.value(&own_folder(search.host).join("workspaces.json"), &["workspaces"]);
    let read =
        |one: &Value| Some((one["root"].as_str()?.into(), one["last_opened_at"].as_str()?.into()));
    all.as_object().into_iter().flat_map(|by_id| by_id.values()).filter_map(read).collect()
}

fn adjust(launch: &mut Launch, entry: &Entry, host: &Host, _: &Path) {
    if entry.server.startup_timeout.is_none()
        && let Some(milliseconds) = usual_wait(host)
    {
        launch.startup_limit = Duration::from_millis(milliseconds);
    }
    if let Some(variable) = entry.server.as_remote().and_then(|remote| remote.bearer_env.as_ref()) {
        send_token(launch, variable, host);
    }
}

fn send_token(launch: &mut Launch, variable: &str, host: &Host) {
    if host.var(variable).is_none() {
        let message = text!(
            "{variable} is not set, or is empty, so Kimi Code does not contact this server.",
            "{variable} 未设置或为空，因此 Kimi Code 不会连接此服务器。"
        );
        let fix =
            text!("Set it where Kimi Code is started.", "请在启动 Kimi Code 的环境中设置它。");
        launch.refusal = Some(Problem::new(Code::UnresolvedVariable, message).fix(fix));
    } else if let Some(remote) = launch.server.as_remote_mut()
        && let Some(token) = remote.headers.pop()
    {
        // It comes last, and replaces a header of its name.
        remote.headers.retain(|header| !header.name.eq_ignore_ascii_case(&token.name));
        remote.headers.push(token);
    }
}

/// In milliseconds, where the user has set one for all servers.
fn usual_wait(host: &Host) -> Option<u64> {
    let of_variable = host.var("KIMI_MCP_STARTUP_TIMEOUT_MS").and_then(|text| text.parse().ok());
    let mut search = Search { host, projects: &[], files: &mut Files::default() };
    let of_file =
        search.value(&own_folder(host).join("config.toml"), &["mcp", "startup_timeout_ms"]);
    [of_variable, of_file.as_u64()].into_iter().flatten().find(|milliseconds| *milliseconds > 0)
}

fn mistaken_files(search: &Search) -> Vec<MistakenFile> {
    let mut files = MistakenFile::all_in(&own_folder(search.host));
    for file in files.iter_mut().filter(|file| file.name() == "config.toml") {
        file.place = Place::Opened;
    }
    for project in search.projects.iter().filter(|project| **project != search.host.home) {
        files.extend(MistakenFile::all_in(&project.join(FOLDER)));
    }
    // That is the folder of kimi-cli, which came before it.
    for folder in search.top_folders() {
        files.extend(MistakenFile::loose_in(&folder.join(".kimi")));
    }
    files
}
