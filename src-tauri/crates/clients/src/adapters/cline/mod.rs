mod entry;
mod listing;
mod log;
mod models;
mod plugins;
mod speech;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};

use mcplumb_findings::{Result, text};
use mcplumb_models::Api;
use serde_json::Value;

use crate::change::Lock;
use crate::client::{LoginKeys, ProtocolBehavior, Search};
use crate::dialect::{Dialect, Field, Key, OffFlag, Types};
use crate::elsewhere::Elsewhere;
use crate::http_behavior::{ClientIdKey, HttpBehavior};
use crate::launch::{LaunchRules, Quirk, is_script_for_cmd, sdk_default};
use crate::parsed::folder_in_record;
use crate::recording::{RecordingRules, not_recordable};
use crate::strays::{MistakenFile, paths_in};
use crate::variables::Syntax;
use crate::{Client, Entry, Host, Source, Transport};

const FILE_NAME: &str = "cline_mcp_settings.json";
/// So many of the latest sessions are looked at for their folders.
const MAX_SESSIONS: usize = 100;
const EXTENSION: LaunchRules = LaunchRules {
    variables: Syntax::Prefixed,
    inherits: sdk_default,
    startup_seconds: 60,
    own_wait,
    quirks: &[Quirk::ReadsLoginShell, Quirk::TimeoutCoversStartup],
    adjust: entry::adjust_for_extension,
    ..LaunchRules::COMMON
};

pub static CLIENT: Client = Client {
    id: "cline",
    label: "Cline",
    reload: || {
        text!(
            "Cline's extension reloads by itself; its CLI does on the next run.",
            "Cline 扩展会自动重新加载；其命令行在下次运行时加载。"
        )
    },
    bad_entry_spoils_file: true,
    sources,
    known_projects,
    log: log::RULES,
    dialect: Dialect {
        keys: &[
            Key::ENV,
            Key::CWD,
            Key::HEADERS,
            Key::new(Field::Timeout, "timeout"),
            entry::AUTO_APPROVE,
        ],
        types: Types {
            names: &[
                ("stdio", Transport::Stdio),
                ("streamableHttp", Transport::Http),
                ("sse", Transport::Sse),
            ],
            untyped_url: Some(Transport::Sse),
            is_required: |entry| nesting(entry).is_some(),
            ..Types::COMMON
        },
        off_flag: Some(OffFlag { key: "disabled", off: true }),
        other_remote_keys: &[entry::OLD_TYPE],
        chooses_address: Some(entry::chosen_address),
        nesting,
        recognises,
        ..Dialect::COMMON
    },
    login: LoginKeys { keys: &["oauth"], is_in_use: holds_login, is_renewed: |key| key == "oauth" },
    launch: LaunchRules {
        startup_seconds: 10,
        own_wait,
        quirks: &[Quirk::ReadsAnyTimeout, Quirk::TimeoutCoversStartup, Quirk::JoinsForCmd],
        adjust: entry::adjust_for_command_line,
        ..LaunchRules::COMMON
    },
    on_bad_entry: || {
        text!(
            "Cline then loads none of the file's servers.",
            "Cline 因此不会加载该文件中的任何服务器。"
        )
    },
    check_entry: entry::faults,
    recording: RecordingRules { check: check_command_is_run, ..RecordingRules::COMMON },
    models: Some(models::SWITCH),
    listing: Some(listing::COMMAND),
    tools: tools::OFFER,
    protocol: ProtocolBehavior {
        tolerates_junk: false,
        speech: speech::of_command_line,
        call_seconds: Some(60),
        apis: &[Api::Chat, Api::Anthropic],
        ..ProtocolBehavior::COMMON
    },
    mistaken_files,
    elsewhere: Elsewhere {
        config_variables: &["CLINE_MCP_SETTINGS_PATH", "CLINE_DATA_DIR", "CLINE_DIR"],
        confused_with: &["vscode"],
        ..Elsewhere::NOWHERE
    },
    http: HttpBehavior {
        client_id: Some(ClientIdKey { table: "oauthClient", key: "clientId" }),
        minds_refused_stream: true,
        ..HttpBehavior::COMMON
    },
    ..Client::COMMON
};

/// An entry may have its command or URL as an object under `transport`.
fn nesting(entry: &Value) -> Option<&'static str> {
    if entry["transport"].is_object() { Some("transport") } else { None }
}

/// It has keys of its own, and its timeout counts seconds, up to an hour.
fn recognises(entry: &Value) -> bool {
    let has_own_key = entry.get("autoApprove").is_some() || entry.get("disabled").is_some();
    has_own_key && entry["timeout"].as_f64().is_none_or(|seconds| seconds <= 3600.0)
}

/// A note of the last failure is no login.
fn holds_login(oauth: &Value) -> bool {
    match oauth {
        Value::Object(members) => members.keys().any(|key| !key.starts_with("last")),
        _ => true,
    }
}

/// The timeout for a call is the one for start-up too.
fn own_wait(entry: &Value) -> Option<f64> {
    entry["timeout"].as_f64().map(|seconds| seconds.clamp(1.0, 3600.0))
}

fn data_dir(host: &Host) -> PathBuf {
    host.path_var("CLINE_DATA_DIR").unwrap_or_else(|| {
        host.path_var("CLINE_DIR").unwrap_or_else(|| host.home.join(".cline")).join("data")
    })
}

/// The newer extension copies each editor's file into the CLI's once, and records that here.
fn is_migrated(search: &mut Search) -> bool {
    let state = data_dir(search.host).join("globalState.json");
    !search.value(&state, &["__vscodeLegacyMcpSettingsMigration"]).is_null()
}

fn mistaken_files(search: &Search) -> Vec<MistakenFile> {
    let data = data_dir(search.host);
    let mut files = MistakenFile::all_in(&data.join("settings"));
    files.extend(MistakenFile::all_in(&data));
    for (_, editor) in editor_folders(search.host) {
        files.extend(MistakenFile::all_in(&extension_folder(&editor)));
    }
    for folder in search.top_folders() {
        files.extend(MistakenFile::all_in(&folder.join(".cline")));
        files.extend(MistakenFile::all_in(&folder.join(".cline").join("settings")));
        files.extend(MistakenFile::at_top_of(folder, &["cline"]));
        files.extend(MistakenFile::at_top_of(&folder.join(".vscode"), &["cline"]));
    }
    files
}

fn extension_folder(editor: &Path) -> PathBuf {
    editor.join("User").join("globalStorage").join("saoudrizwan.claude-dev").join("settings")
}

fn sources(search: &mut Search) -> Vec<Source> {
    let host = search.host;
    let data = data_dir(host);
    let migrated = is_migrated(search);
    let file = host
        .path_var("CLINE_MCP_SETTINGS_PATH")
        .unwrap_or_else(|| data.join("settings").join(FILE_NAME));
    let shared = Source { lock: Lock::OwnedDirectory, ..Source::new(&CLIENT, "user", file) };
    let mut sources = vec![if migrated { read_by_both(shared, &data) } else { shared }];

    for (scope, editor) in editor_folders(host) {
        let file = extension_folder(&editor).join(FILE_NAME);
        let mut source =
            read_by_extension(Source { optional: true, ..Source::new(&CLIENT, scope, file) });
        if migrated {
            source.unread = Some(text!(
                "Cline has moved these servers to its shared file and no longer reads this one.",
                "Cline 已把这些服务器迁移到共享文件，不再读取此文件。"
            ));
        }
        sources.push(source);
    }
    // An entry in the settings beats a plugin's server of its name.
    for source in &mut sources {
        source.rank = 1;
    }
    sources.extend(plugins::sources(search));
    sources
}

/// The file goes by the extension's rules. Only the CLI writes a log, which shows that it is used.
fn read_by_both(shared: Source, data: &Path) -> Source {
    let mut source = read_by_extension(shared);
    if data.join("logs").join("cline.log").exists() {
        source.variables_caveat = Some(text!(
            "Cline's extension fills in ${{env:…}}, but its CLI reads the same file and hands the \
             server those very characters.",
            "Cline 扩展会展开 ${{env:…}}，但其命令行读取同一个文件，并把这些字符原样交给服务器。"
        ));
    }
    source
}

/// Cline has no file in a project, but other clients may have one there.
fn known_projects(search: &mut Search) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    // A session's name starts with its time.
    for session in paths_in(&data_dir(search.host).join("sessions")).iter().rev().take(MAX_SESSIONS)
    {
        let name = session.file_name().unwrap_or_default().to_string_lossy();
        folders.extend(folder_in_record(&session.join(format!("{name}.json")), "workspace_root"));
    }
    folders.sort();
    folders.dedup();
    folders
}

fn read_by_extension(source: Source) -> Source {
    Source { launch: EXTENSION, speech: speech::of_extension, ..source }
}

/// Each editor's scope, with the folder that holds its data.
fn editor_folders(host: &Host) -> Vec<(&'static str, PathBuf)> {
    let local = [
        ("code", "Code"),
        ("code-insiders", "Code - Insiders"),
        ("vscodium", "VSCodium"),
        ("cursor", "Cursor"),
        ("windsurf", "Windsurf"),
    ];
    let remote = [
        ("vscode-server", ".vscode-server"),
        ("vscode-server-insiders", ".vscode-server-insiders"),
        ("cursor-server", ".cursor-server"),
    ];
    let local = local.map(|(scope, name)| (scope, host.config_dir().join(name)));
    let remote = remote.map(|(scope, name)| (scope, host.home.join(name).join("data")));
    local
        .into_iter()
        .chain(remote)
        .chain([("code-server", host.home.join(".local").join("share").join("code-server"))])
        .collect()
}

/// Cline connects by itself where an entry would start `mcp-remote`, and on Windows gives cmd the
/// whole line.
fn check_command_is_run(entry: &Entry, host: &Host) -> Result<()> {
    let (address, label) = (&entry.address, CLIENT.label);
    if entry.source.may_be_joined_for_cmd(host.os) && is_script_for_cmd(&entry.server.words()) {
        return Err(not_recordable(text!(
            "Recording would break {address}: it is several commands for cmd. Put them in a batch \
             file, and make that the command.",
            "记录会导致 {address} 无法工作：它是交给 cmd 的多条命令。请把它们写入批处理文件，并把该文件设为命令。"
        )));
    }
    if entry.server.as_local().and_then(entry::mcp_remote_url).is_none() {
        return Ok(());
    }
    Err(not_recordable(text!(
        "Recording would break {address}: {label} replaces this command with its own connection. \
         Give the entry the URL itself first.",
        "记录会导致 {address} 无法工作：{label} 会用自己的连接替换此命令。请先把条目改为直接使用 URL。"
    )))
}
