mod models;

use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, text};
use mcplumb_models::Api;

use crate::client::ProtocolBehavior;
use crate::client::{Search, Tolerance};
use crate::dialect::{Dialect, Field};
use crate::document::{Document, Format, path};
use crate::launch::{LaunchRules, is_listed, sdk_default};
use crate::source::repository_root;
use crate::{Client, Host, Os, Source, Transport};

pub static CLIENT: Client = Client {
    id: "codex",
    label: "Codex",
    reload: || {
        text!(
            "Codex loads the change with its next new thread.",
            "Codex 会在下一个新会话中加载更改。"
        )
    },
    sources,
    format: Format::Toml,
    table: "mcp_servers",
    tolerates: Tolerance::LENIENT,
    dialect: Dialect {
        keys: &[
            (Field::Env, "env"),
            (Field::PassedEnv, "env_vars"),
            (Field::Cwd, "cwd"),
            (Field::Headers, "http_headers"),
            (Field::EnvHeaders, "env_http_headers"),
            (Field::BearerEnv, "bearer_token_env_var"),
            (Field::Timeout, "tool_timeout_sec"),
            (Field::StartupTimeout, "startup_timeout_sec"),
            (Field::DisabledTools, "disabled_tools"),
        ],
        remote: &[Transport::Http],
        off_flag: Some(("enabled", false)),
        other_remote_keys: &[
            "auth",
            "bearer_token",
            "http_headers_helper",
            "http_headers_helper_env_vars",
            "oauth",
            "oauth_resource",
        ],
        login_keys: &["auth", "http_headers_helper", "http_headers_helper_env_vars", "oauth"],
        exclusive_keys: true,
        ..Dialect::COMMON
    },
    launch: LaunchRules {
        inherits,
        own_wait: |entry| Some(entry["startup_timeout_ms"].as_f64()? / 1000.0),
        ..LaunchRules::COMMON
    },
    on_bad_entry: || text!("Codex then does not start at all.", "Codex 因此完全无法启动。"),
    allows_in_name: |letter| letter.is_ascii_alphanumeric() || "_:@/.-".contains(letter),
    check_file,
    sandboxes: |entry| {
        entry["environment_id"].as_str().is_some_and(|environment| environment != "local")
    },
    models: Some(models::SWITCH),
    protocol: ProtocolBehavior {
        discovers: true,
        apis: &[Api::Responses],
        ..ProtocolBehavior::COMMON
    },
    decoys: |search| {
        ["mcp.json", "config.json"].map(|name| user_file(search.host).with_file_name(name)).into()
    },
    ..Client::COMMON
};

fn user_file(host: &Host) -> PathBuf {
    host.path_var("CODEX_HOME").unwrap_or_else(|| host.home.join(".codex")).join("config.toml")
}

fn sources(search: &mut Search) -> Vec<Source> {
    let user = user_file(search.host);
    let mut sources = vec![Source::new(&CLIENT, "user", user.clone())];
    let config = search.files.load(&user, Format::Toml).ok();
    for project in search.projects {
        let root = repository_root(project);
        let trusted = [project.as_path(), root].iter().any(|folder| {
            let level = path(["projects", &folder.to_string_lossy(), "trust_level"]);
            config.as_ref().and_then(|config| config.document.string(&level)).as_deref()
                == Some("trusted")
        });
        sources.extend(project.ancestors().take_while(|folder| folder.starts_with(root)).map(
            |folder| Source {
                optional: folder != project,
                extends: Some(user.clone()),
                unread: (!trusted).then(|| {
                    text!(
                        "Codex reads this file only after you have trusted the project in Codex.",
                        "只有在 Codex 中信任该项目后，Codex 才会读取此文件。"
                    )
                }),
                ..Source::in_project(&CLIENT, folder, folder.join(".codex").join("config.toml"))
            },
        ));
    }
    sources
}

fn inherits(os: Os, name: &str) -> bool {
    let more = if os == Os::Windows {
        "COMSPEC TMP PROGRAMDATA USERDOMAIN"
    } else {
        "LANG LC_ALL TMPDIR TZ __CF_USER_TEXT_ENCODING"
    };
    sdk_default(os, name) || is_listed(more, os, name)
}

/// Settings that stop Codex from starting.
fn check_file(config: &Document) -> Vec<(Vec<String>, Problem)> {
    let mut fatal = vec![
        (
            path(["profile"]),
            text!(
                "Move the profile to its own file, and select it with --profile.",
                "请把该配置移到单独的文件，并用 --profile 选择。"
            ),
        ),
        (
            path(["model_providers", "openai"]),
            text!(
                "Give the provider another id; openai is reserved.",
                "请为该提供方换一个 id；openai 是保留名称。"
            ),
        ),
    ];
    for provider in config.keys(&path(["model_providers"])).unwrap_or_default() {
        let wire_api = path(["model_providers", &provider, "wire_api"]);
        if config.string(&wire_api).as_deref() == Some("chat") {
            fatal.push((
                wire_api,
                text!(
                    "Remove it. Codex speaks only the Responses API.",
                    "请删除它。Codex 只支持 Responses API。"
                ),
            ));
        }
    }
    for server in config.keys(&path(["mcp_servers"])).unwrap_or_default() {
        fatal.push((
            path(["mcp_servers", &server, "bearer_token"]),
            text!(
                "Use http_headers or bearer_token_env_var.",
                "请改用 http_headers 或 bearer_token_env_var。"
            ),
        ));
    }
    let present = fatal.into_iter().filter(|(key, _)| config.contains(key)).map(|(key, fix)| {
        let name = key.join(".");
        let message = text!(
            "Codex does not start with {name} in its config.",
            "配置中含有 {name} 时 Codex 无法启动。"
        );
        (key, Problem::new(Code::FatalSetting, message).fix(fix).evidence(&name))
    });
    present.collect()
}
