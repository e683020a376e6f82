mod models;

use std::path::PathBuf;

use mcplumb_findings::text;
use mcplumb_models::Api;

use crate::change::Lock;
use crate::client::ProtocolBehavior;
use crate::client::Search;
use crate::dialect::{Dialect, Field};
use crate::launch::{LaunchRules, Quirk, sdk_default};
use crate::variables::Syntax;
use crate::{Client, Host, Server, Source, Transport};

const FILE_NAME: &str = "cline_mcp_settings.json";
const EXTENSION: LaunchRules = LaunchRules {
    variables: Syntax::Prefixed,
    inherits: sdk_default,
    startup_seconds: 60,
    own_wait,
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
    sources,
    dialect: Dialect {
        keys: &[
            (Field::Env, "env"),
            (Field::Cwd, "cwd"),
            (Field::Headers, "headers"),
            (Field::Timeout, "timeout"),
            (Field::AutoApprove, "autoApprove"),
        ],
        types: &[
            ("stdio", Transport::Stdio),
            ("streamableHttp", Transport::Http),
            ("sse", Transport::Sse),
        ],
        untyped_url: Some(Transport::Sse),
        parses_urls: true,
        off_flag: Some(("disabled", true)),
        nested: Some("transport"),
        other_remote_keys: &["transportType"],
        login_keys: &["oauth"],
        token_keys: &["oauth"],
        ..Dialect::COMMON
    },
    launch: LaunchRules {
        startup_seconds: 10,
        own_wait,
        quirks: &[Quirk::ReadsAnyTimeout],
        ..LaunchRules::COMMON
    },
    on_bad_entry: || {
        text!(
            "Cline then loads none of the file's servers.",
            "Cline 因此不会加载该文件中的任何服务器。"
        )
    },
    takes_over: is_mcp_remote,
    models: Some(models::SWITCH),
    protocol: ProtocolBehavior {
        tolerates_junk: false,
        answers_over_stdio: false,
        apis: &[Api::Chat, Api::Anthropic],
        ..ProtocolBehavior::COMMON
    },
    decoys: |search| {
        [&search.host.home]
            .into_iter()
            .chain(search.projects)
            .map(|folder| folder.join(".cline").join("mcp.json"))
            .collect()
    },
    ..Client::COMMON
};

/// The timeout for a call is the one for start-up too.
fn own_wait(entry: &serde_json::Value) -> Option<f64> {
    entry["timeout"].as_f64().filter(|seconds| *seconds >= 1.0)
}

fn data_dir(host: &Host) -> PathBuf {
    host.path_var("CLINE_DATA_DIR").unwrap_or_else(|| {
        host.path_var("CLINE_DIR").unwrap_or_else(|| host.home.join(".cline")).join("data")
    })
}

/// The newer extension copies each editor's file into the CLI's once, and records that here.
fn is_migrated(search: &mut Search) -> bool {
    !search
        .value(
            &data_dir(search.host).join("globalState.json"),
            &["__vscodeLegacyMcpSettingsMigration"],
        )
        .is_null()
}

fn sources(search: &mut Search) -> Vec<Source> {
    let host = search.host;
    let data = data_dir(host);
    let migrated = is_migrated(search);
    let file = host
        .path_var("CLINE_MCP_SETTINGS_PATH")
        .unwrap_or_else(|| data.join("settings").join(FILE_NAME));
    let launch = if migrated { EXTENSION } else { CLIENT.launch };
    let shared =
        Source { lock: Lock::OwnedDirectory, launch, ..Source::new(&CLIENT, "user", file) };

    let editors = editor_folders(host).into_iter().map(|(scope, folder)| Source {
        optional: true,
        launch: EXTENSION,
        unread: migrated.then(|| {
            text!(
                "Cline has moved these servers to its shared file and no longer reads this one.",
                "Cline 已把这些服务器迁移到共享文件，不再读取此文件。"
            )
        }),
        ..Source::new(
            &CLIENT,
            scope,
            ["User", "globalStorage", "saoudrizwan.claude-dev", "settings", FILE_NAME]
                .iter()
                .fold(folder, |path, part| path.join(part)),
        )
    });
    [shared].into_iter().chain(editors).collect()
}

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

fn is_mcp_remote(server: &Server) -> bool {
    let Some(server) = server.as_local() else { return false };
    let args: Vec<_> = server.args.iter().filter(|arg| *arg != "-y").collect();
    server.command == "npx"
        && server.env.is_empty()
        && matches!(args.as_slice(), [package, _] if *package == "mcp-remote")
}
