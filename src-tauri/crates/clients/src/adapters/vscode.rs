use mcplumb_findings::text;

use crate::client::Tolerance;
use crate::dialect::{Dialect, Field};
use crate::launch::{LaunchRules, Quirk};
use crate::variables::Syntax;
use crate::{Client, Source, Transport};

pub static CLIENT: Client = Client {
    id: "vscode",
    label: "VS Code",
    reload: || {
        text!(
            "VS Code notices the change; restart the server from its MCP list.",
            "VS Code 会察觉更改；请在其 MCP 列表中重启该服务器。"
        )
    },
    sources: |search| {
        let user =
            |editor: &str| search.host.config_dir().join(editor).join("User").join("mcp.json");
        let insiders =
            Source { optional: true, ..Source::new(&CLIENT, "insiders", user("Code - Insiders")) };
        let projects = search.projects.iter().map(|project| {
            Source::in_project(&CLIENT, project, project.join(".vscode").join("mcp.json"))
        });
        [Source::new(&CLIENT, "user", user("Code")), insiders].into_iter().chain(projects).collect()
    },
    table: "servers",
    tolerates: Tolerance::LENIENT,
    dialect: Dialect {
        keys: &[(Field::Env, "env"), (Field::Cwd, "cwd"), (Field::Headers, "headers")],
        types: &[
            ("stdio", Transport::Stdio),
            ("http", Transport::Http),
            ("sse", Transport::Sse),
            // Not its own spellings, but they work, so an edit keeps them.
            ("streamable-http", Transport::Http),
            ("streamableHttp", Transport::Http),
        ],
        types_stdio: true,
        loose_env: true,
        ..Dialect::COMMON
    },
    launch: LaunchRules {
        variables: Syntax::Editor,
        falls_back_to_sse: true,
        quirks: &[
            Quirk::ExpandsTilde,
            Quirk::AppendsPath,
            Quirk::ReadsEnvFile,
            Quirk::UnsetIsEmpty,
            Quirk::ReadsLoginShell,
            Quirk::ReachesSockets,
            Quirk::InfersType,
            Quirk::WaitIsUnknown,
        ],
        ..LaunchRules::COMMON
    },
    sandboxes: |entry| entry["sandboxEnabled"] == true,
    ..Client::COMMON
};
