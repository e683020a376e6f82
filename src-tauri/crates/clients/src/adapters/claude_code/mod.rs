mod credentials;
mod models;

use std::path::{Path, PathBuf};

use mcplumb_findings::text;
use mcplumb_models::Api;

use crate::change::Lock;
use crate::client::ProtocolBehavior;
use crate::client::{Search, Tolerance};
use crate::dialect::{Dialect, Field};
use crate::document::{Format, path};
use crate::launch::LaunchRules;
use crate::off_switch::OffSwitch;
use crate::source::{repository_root, scope_at};
use crate::variables::Syntax;
use crate::{Client, Host, Os, Source, Transport};

pub static CLIENT: Client = Client {
    id: "claude-code",
    label: "Claude Code",
    reload: || {
        text!(
            "Claude Code loads the change when it is next started.",
            "Claude Code 会在下次启动时加载更改。"
        )
    },
    sources,
    tolerates: Tolerance { bom: true, ..Tolerance::STRICT },
    dialect: Dialect {
        keys: &[(Field::Env, "env"), (Field::Headers, "headers"), (Field::Timeout, "timeout")],
        types: &[
            ("stdio", Transport::Stdio),
            ("http", Transport::Http),
            ("streamable-http", Transport::Http),
            ("ws", Transport::Http),
            ("sse", Transport::Sse),
        ],
        types_stdio: true,
        untyped_url: None,
        timeout_scale: 1000.0,
        whole_timeout: true,
        login_keys: &["headersHelper", "oauth"],
        ..Dialect::COMMON
    },
    launch: LaunchRules {
        variables: Syntax::Braced,
        variable_files,
        blanks_for_remote: credentials::is_blanked,
        ..LaunchRules::COMMON
    },
    on_bad_entry: || text!("Claude Code skips this server.", "Claude Code 会跳过此服务器。"),
    models: Some(models::SWITCH),
    protocol: ProtocolBehavior {
        discovers: true,
        needs_cmd_wrapper: true,
        apis: &[Api::Anthropic],
        tool_prefix: |server| format!("mcp__{server}__"),
        wants_2020_output_schemas: true,
        ..ProtocolBehavior::COMMON
    },
    decoys: |search| {
        let folders = [models::settings_file(search.host).with_file_name("")]
            .into_iter()
            .chain(search.projects.iter().map(|project| project.join(".claude")));
        folders
            .flat_map(|folder| {
                ["settings.json", "settings.local.json", "mcp.json", ".mcp.json"]
                    .map(|name| folder.join(name))
            })
            .collect()
    },
    ..Client::COMMON
};

/// Their `env` counts as Claude Code's own environment.
fn variable_files(host: &Host, folder: &Path) -> Vec<PathBuf> {
    let project = folder.join(".claude");
    vec![
        models::settings_file(host),
        project.join("settings.json"),
        project.join("settings.local.json"),
    ]
}

fn state_file(host: &Host) -> PathBuf {
    host.path_var("CLAUDE_CONFIG_DIR").unwrap_or_else(|| host.home.clone()).join(".claude.json")
}

fn sources(search: &mut Search) -> Vec<Source> {
    let state = state_file(search.host);
    let mut sources =
        vec![Source { lock: Lock::Directory, ..Source::new(&CLIENT, "user", state.clone()) }];
    for project in search.projects {
        sources.extend(project.ancestors().map(|folder| Source {
            optional: folder != project,
            off_switch: OffSwitch::Listed {
                file: project.join(".claude").join("settings.local.json"),
                path: path(["disabledMcpjsonServers"]),
                lock: Lock::None,
            },
            ..Source::in_project(&CLIENT, folder, folder.join(".mcp.json"))
        }));
    }

    let key_of = |project: &PathBuf| {
        let root = repository_root(project).to_string_lossy();
        if search.host.os == Os::Windows { root.replace('\\', "/") } else { root.into_owned() }
    };
    let mut folders: Vec<_> = search.projects.iter().map(key_of).collect();
    // `claude mcp add` writes to the local scope by default, so those show without adding their folder.
    if let Ok(file) = search.files.load(&state, Format::Json) {
        folders.extend(file.document.keys_having(&path(["projects"]), &path(["mcpServers"])));
    }
    sources.extend(folders.iter().map(|folder| Source {
        project: Some(folder.into()),
        table: path(["projects", folder, "mcpServers"]),
        rank: 2,
        lock: Lock::Directory,
        off_switch: OffSwitch::Listed {
            file: state.clone(),
            path: path(["projects", folder, "disabledMcpServers"]),
            lock: Lock::Directory,
        },
        ..Source::new(&CLIENT, &scope_at("local", Path::new(folder)), state.clone())
    }));
    sources
}
