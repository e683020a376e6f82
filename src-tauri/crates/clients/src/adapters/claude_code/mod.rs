mod check;
mod credentials;
mod listing;
mod log;
pub(super) mod models;
mod notes;
mod one_run;
mod plugins;
mod restrictions;
mod settings;
mod sources;
#[cfg(test)]
mod tests;
mod tools;
mod variables;

use mcplumb_findings::text;
use mcplumb_models::Api;

use crate::client::{LoginKeys, ProtocolBehavior, Search, Tolerance};
use crate::dialect::{Dialect, Expected, Field, Key, Types, number};
use crate::elsewhere::Elsewhere;
use crate::http_behavior::{ClientIdKey, HttpBehavior};
use crate::in_project::ProjectSwitch;
use crate::launch::{LaunchRules, Quirk};
use crate::speech::{FirstRequest, Patience, Speech};
use crate::strays::{MistakenFile, Place};
use crate::variables::Syntax;
use crate::{Client, Transport};

/// It has to be a whole number of milliseconds above zero.
const TIMEOUT: Key = Key {
    expected: Expected {
        fits: |value| value.as_f64().is_some_and(|number| number >= 1.0 && number.fract() == 0.0),
        message: |key| {
            text!("{key} must be a whole number above zero.", "{key} 必须是大于零的整数。")
        },
    },
    write: |new, _| new.as_f64().map(|seconds| number((seconds * 1000.0).round().max(1.0))).into(),
    ..Key::milliseconds(Field::Timeout, "timeout")
};

/// Recorded from 2.1.358.
const SPEECH: Speech = Speech {
    info: r#"{"name":"claude-code","title":"Claude Code","version":"2.1.358",
        "description":"Anthropic's agentic coding tool",
        "websiteUrl":"https://claude.com/claude-code"}"#,
    capabilities: r#"{"roots":{"listChanged":true},"elicitation":{"form":{},"url":{}}}"#,
    discovers: true,
    discovery_id: Some("server-discover-probe-1"),
    first_requests: &[FirstRequest::TOOLS, FirstRequest::PROMPTS, FirstRequest::RESOURCES],
    patience: Patience::NeedsAnswer,
    ..Speech::COMMON
};

pub static CLIENT: Client = Client {
    id: "claude-code",
    label: "Claude Code",
    reload: || {
        text!(
            "Claude Code loads the change when it is next started.",
            "Claude Code 会在下次启动时加载更改。"
        )
    },
    sources: sources::all,
    known_projects: sources::known_projects,
    project_switch: ProjectSwitch::RepositoryList(restrictions::switched_off_in),
    log: log::RULES,
    tolerates: Tolerance { bom: true, ..Tolerance::STRICT },
    dialect: Dialect {
        keys: &[Key::ENV, Key::HEADERS, TIMEOUT],
        types: Types {
            names: &[
                ("stdio", Transport::Stdio),
                ("http", Transport::Http),
                ("streamable-http", Transport::Http),
                ("ws", Transport::Http),
                ("sse", Transport::Sse),
            ],
            is_written_for_stdio: true,
            untyped_url: None,
            ..Types::COMMON
        },
        after_write: check::name_web_socket,
        checks_unused_keys: false,
        own_keys: &["alwaysLoad", "headersHelper", "oauth"],
        ..Dialect::COMMON
    },
    login: LoginKeys { keys: &["headersHelper", "oauth"], ..LoginKeys::NONE },
    launch: LaunchRules {
        variables: Syntax::Braced,
        variable_files: settings::project_files,
        own_variables: |host, _| Some(variables::own_variables(host)),
        entry_variables: variables::for_references,
        adjust: |launch, entry, host, folder| {
            variables::complete_launch(launch, entry, host, folder);
            launch.refusal = check::unsendable_header(&launch.server, entry);
        },
        quirks: &[Quirk::RunsWhereStarted],
        blanks_for_remote: credentials::is_blanked,
        ..LaunchRules::COMMON
    },
    on_bad_entry: || text!("Claude Code skips this server.", "Claude Code 会跳过此服务器。"),
    check_entry: check::faults,
    tools: tools::OFFER,
    models: Some(models::SWITCH),
    listing: Some(listing::COMMAND),
    one_run: Some(one_run::ONE_RUN),
    protocol: ProtocolBehavior {
        speech: |_| SPEECH,
        apis: &[Api::Anthropic],
        wants_2020_output_schemas: true,
        flattens_root_unions: true,
        ..ProtocolBehavior::COMMON
    },
    mistaken_files,
    elsewhere: Elsewhere {
        config_variables: &["CLAUDE_CONFIG_DIR"],
        confused_with: &["claude-desktop"],
        own_notes: notes::in_folder,
        ..Elsewhere::NOWHERE
    },
    http: HttpBehavior {
        client_id: Some(ClientIdKey { table: "oauth", key: "clientId" }),
        sign_in: |name| {
            text!(
                "Enter /mcp in Claude Code, choose {name} and authenticate.",
                "请在 Claude Code 中输入 /mcp，选择 {name} 并登录。"
            )
        },
        follows_foreign_redirects: true,
        ..HttpBehavior::COMMON
    },
    ..Client::COMMON
};

fn mistaken_files(search: &Search) -> Vec<MistakenFile> {
    let mut folders = vec![settings::user_folder(search.host)];
    folders.extend(search.projects.iter().map(|project| project.join(".claude")));
    let mut files = Vec::new();
    for folder in folders {
        for mut file in MistakenFile::all_in(&folder) {
            if settings::FILE_NAMES.contains(&file.name()) {
                file.place = Place::Opened;
            } else if file.name() == ".claude.json" {
                // It is read where CLAUDE_CONFIG_DIR names this folder.
                file.place = Place::Loose;
            }
            // Older releases kept their state under this name, and it is still read.
            if file.name() != ".config.json" {
                files.push(file);
            }
        }
    }
    for folder in search.top_folders() {
        files.extend(MistakenFile::at_top_of(folder, &["mcp", "claude"]));
    }
    for name in ["claude", "claude-code"] {
        files.extend(MistakenFile::loose_in(&search.host.home.join(".config").join(name)));
    }
    files.extend(MistakenFile::loose_in(&search.host.home.join(".claude-code")));
    files
}
