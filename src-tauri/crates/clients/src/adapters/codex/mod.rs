mod check;
mod commented_headers;
mod env_vars;
mod foreign;
mod gateway;
mod headers;
mod layers;
mod listing;
mod log;
mod models;
mod one_run;
mod plugin_files;
mod plugins;
mod request_style;
mod requirements;
mod sources;
#[cfg(test)]
mod tests;
mod tools;

use std::path::PathBuf;

use mcplumb_findings::text;
use mcplumb_models::Api;

use crate::adapters::agent_plugins;
use crate::client::{LoginKeys, ProtocolBehavior, Search, Tolerance};
use crate::dialect::{Dialect, Field, Key, OffFlag};
use crate::document::Format;
use crate::elsewhere::Elsewhere;
use crate::http_behavior::{ClientIdKey, HttpBehavior};
use crate::in_project::ProjectSwitch;
use crate::launch::{LaunchRules, OwnVariables, Quirk, is_listed};
use crate::recording::RecordingRules;
use crate::speech::{GreetingCheck, Speech};
use crate::strays::MistakenFile;
use crate::variables::{Reference, Syntax};
use crate::{Client, Host, Os, Transport};

const ENV_HEADERS: Key = Key::new(Field::EnvHeaders, "env_http_headers");
const OFF_FLAG: OffFlag = OffFlag { key: "enabled", off: false };

pub static CLIENT: Client = Client {
    id: "codex",
    label: "Codex",
    reload: || {
        text!(
            "Codex loads the change with its next new thread.",
            "Codex 会在下一个新会话中加载更改。"
        )
    },
    bad_entry_spoils_file: true,
    sources: sources::all,
    known_projects: sources::known_projects,
    project_switch: ProjectSwitch::Layer(OFF_FLAG),
    log: log::RULES,
    format: Format::Toml,
    table: "mcp_servers",
    tolerates: Tolerance::LENIENT,
    dialect: Dialect {
        keys: &[
            Key::ENV,
            env_vars::KEY,
            Key::CWD,
            Key::new(Field::Headers, "http_headers"),
            ENV_HEADERS,
            Key::new(Field::BearerEnv, "bearer_token_env_var"),
            Key::new(Field::Timeout, "tool_timeout_sec"),
            Key::new(Field::StartupTimeout, "startup_timeout_sec"),
            Key::new(Field::DisabledTools, "disabled_tools"),
        ],
        remote: &[Transport::Http],
        off_flag: Some(OFF_FLAG),
        only_tools_key: Some("enabled_tools"),
        other_remote_keys: &[
            "auth",
            "bearer_token",
            "http_headers_helper",
            "http_headers_helper_env_vars",
            "oauth",
            "oauth_resource",
        ],
        own_keys: &[
            "auth",
            "default_tools_approval_mode",
            "environment_id",
            "http_headers_helper",
            "http_headers_helper_env_vars",
            "oauth",
            "oauth_resource",
            "omit_tools_from",
            "required",
            "scopes",
            "startup_readiness",
            "startup_timeout_ms",
            "supports_parallel_tool_calls",
            "tool_input_schema_max_bytes",
            "tools",
        ],
        // A key of the other transport makes the entry invalid, so every edit takes it away.
        after_write: |server, entry| CLIENT.dialect.remove_keys_of_other_kind(server, entry),
        ..Dialect::COMMON
    },
    login: LoginKeys {
        keys: &["auth", "http_headers_helper", "http_headers_helper_env_vars", "oauth"],
        ..LoginKeys::NONE
    },
    recording: RecordingRules {
        after_wrap: commented_headers::comment_out,
        before_unwrap: commented_headers::uncomment,
        check: requirements::check_tap_is_allowed,
    },
    launch: LaunchRules {
        inherits,
        own_variables: |host, _| own_variables(host),
        own_wait: |entry| Some(entry["startup_timeout_ms"].as_f64()? / 1000.0),
        quirks: &[Quirk::RunsWhereStarted, Quirk::StartsOnlyPrograms],
        adjust: |launch, entry, host, _| {
            launch.refusal = check::empty_folder(&entry.value);
            headers::complete(launch, entry, host);
            agent_plugins::note_missing_data_folder(launch);
        },
        ..LaunchRules::COMMON
    },
    on_bad_entry: || text!("Codex then does not start at all.", "Codex 因此完全无法启动。"),
    allows_in_name: |letter| letter.is_ascii_alphanumeric() || "_:@/.-".contains(letter),
    check_entry: |entry| check::faults(&entry.value),
    check_file: check::fatal_settings,
    sandboxes: |entry| {
        entry["environment_id"].as_str().is_some_and(|environment| environment != "local")
    },
    tools: tools::OFFER,
    models: Some(models::SWITCH),
    listing: Some(listing::COMMAND),
    one_run: Some(one_run::ONE_RUN),
    protocol: ProtocolBehavior { speech, apis: &[Api::Responses], ..ProtocolBehavior::COMMON },
    mistaken_files,
    elsewhere: Elsewhere {
        config_variables: &["CODEX_HOME"],
        own_notes: |search, _| Vec::from_iter(gateway::ignored_variable(search)),
        ..Elsewhere::NOWHERE
    },
    http: HttpBehavior {
        client_id: Some(ClientIdKey { table: "oauth", key: "client_id" }),
        sign_in: |name| text!("Run `codex mcp login {name}`.", "请运行 `codex mcp login {name}`。"),
        checks_issuer: true,
        reads_notification_responses: true,
        certificate_variable: "CODEX_CA_CERTIFICATE",
        ..HttpBehavior::COMMON
    },
    ..Client::COMMON
};

/// Recorded from 0.177.4.
fn speech(transport: Transport) -> Speech {
    let remote = Speech {
        info: r#"{"name":"codex-mcp-client","title":"Codex","version":"0.177.4"}"#,
        capabilities: r#"{"elicitation":{"form":{},"url":{}}}"#,
        revision: "2025-06-18",
        takes_any_revision: true,
        greeting_check: GreetingCheck::Types,
        sends_empty_params: true,
        has_empty_roots: true,
        // It does for a server that gives it a session, which a probe cannot know in advance.
        opens_stream: false,
        ..Speech::COMMON
    };
    if transport != Transport::Stdio {
        return remote;
    }
    Speech {
        capabilities: r#"{"experimental":{"codex/auth-change":{}},
            "extensions":{"codex/connection-lease":{}},"elicitation":{"form":{},"url":{}}}"#,
        discovers: true,
        ..remote
    }
}

fn user_file(host: &Host) -> PathBuf {
    host.path_var("CODEX_HOME").unwrap_or_else(|| host.home.join(".codex")).join("config.toml")
}

fn own_variables(host: &Host) -> Option<OwnVariables> {
    let mut own = OwnVariables::read(&user_file(host).with_file_name(".env"))?;
    // It lets no file set its own switches.
    own.variables.retain(|pair| !pair.name.starts_with("CODEX_"));
    let mut known = host.env.clone();
    for pair in &mut own.variables {
        pair.value = Syntax::Braced.replace(&pair.value, |reference, _| match reference {
            Reference::Variable { name, .. } => Some(known.get(&name).cloned().unwrap_or_default()),
            _ => None,
        });
        known.entry(pair.name.clone()).or_insert_with(|| pair.value.clone());
    }
    // What a `$` without braces means depends on quotes, which are gone by now.
    own.variables.retain(|pair| !pair.value.contains('$'));
    Some(OwnVariables::new(&own.file, own.variables))
}

fn mistaken_files(search: &Search) -> Vec<MistakenFile> {
    let mut files = MistakenFile::all_in(&user_file(search.host).with_file_name(""));
    for project in search.projects.iter().filter(|project| **project != search.host.home) {
        files.extend(MistakenFile::all_in(&project.join(".codex")));
    }
    // `--profile` reads these.
    files.retain(|file| !file.name().ends_with(sources::PROFILE_ENDING));
    for folder in search.top_folders() {
        files.extend(MistakenFile::at_top_of(folder, &["toml"]));
        files.extend(MistakenFile::loose_in(&folder.join("codex")));
    }
    files.extend(MistakenFile::loose_in(&search.host.home.join(".config").join("codex")));
    files
}

/// What 0.177.4 was seen to hand on. The list for Windows is `WINDOWS_CORE_ENV_VARS` in its source.
fn inherits(os: Os, name: &str) -> bool {
    const CERTIFICATES: &str = "BUNDLE_SSL_CA_CERT CARGO_HTTP_CAINFO CURL_CA_BUNDLE GIT_SSL_CAINFO \
        NODE_EXTRA_CA_CERTS npm_config_cafile PIP_CERT REQUESTS_CA_BUNDLE SSL_CERT_FILE";
    let names = match os {
        Os::Windows => {
            "APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT POWERSHELL PROGRAMDATA \
             PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PWSH SHELL SYSTEMDRIVE SYSTEMROOT TEMP \
             TMP TMPDIR USERDOMAIN USERNAME USERPROFILE WINDIR"
        }
        Os::Linux | Os::Mac => {
            "HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR TZ USER __CF_USER_TEXT_ENCODING"
        }
    };
    is_listed(names, os, name) || is_listed(CERTIFICATES, os, name)
}
