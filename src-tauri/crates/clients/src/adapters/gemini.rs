use mcplumb_findings::text;

use crate::client::Tolerance;
use crate::dialect::{Dialect, Field};
use crate::launch::{LaunchRules, Quirk};
use crate::off_switch::OffSwitch;
use crate::variables::Syntax;
use crate::{Client, Source, Transport};

pub static CLIENT: Client = Client {
    id: "gemini",
    label: "Gemini CLI",
    reload: || {
        text!(
            "Gemini CLI loads the change when it is next started.",
            "Gemini CLI 会在下次启动时加载更改。"
        )
    },
    sources: |search| {
        let own = search
            .host
            .path_var("GEMINI_CLI_HOME")
            .unwrap_or_else(|| search.host.home.clone())
            .join(".gemini");
        let off_switch = OffSwitch::Keyed { file: own.join("mcp-server-enablement.json") };
        let projects = search.projects.iter().map(|project| {
            Source::in_project(&CLIENT, project, project.join(".gemini").join("settings.json"))
        });
        let sources =
            [Source::new(&CLIENT, "user", own.join("settings.json"))].into_iter().chain(projects);
        sources.map(|source| Source { off_switch: off_switch.clone(), ..source }).collect()
    },
    tolerates: Tolerance { comments: true, ..Tolerance::STRICT },
    dialect: Dialect {
        keys: &[
            (Field::Env, "env"),
            (Field::Cwd, "cwd"),
            (Field::Headers, "headers"),
            (Field::Timeout, "timeout"),
            (Field::DisabledTools, "excludeTools"),
        ],
        types: &[
            ("stdio", Transport::Stdio),
            ("http", Transport::Http),
            ("sse", Transport::Sse),
            // Not its own spellings, but they work, so an edit keeps them.
            ("streamable-http", Transport::Http),
            ("streamableHttp", Transport::Http),
        ],
        url_keys: &["url", "httpUrl"],
        timeout_scale: 1000.0,
        login_keys: &["oauth"],
        ..Dialect::COMMON
    },
    launch: LaunchRules {
        variables: Syntax::Shell,
        inherits: |_, name| !is_withheld(name),
        falls_back_to_sse: true,
        variable_files: |host, folder| {
            let folders = folder.ancestors().chain([host.home.as_path()]);
            folders
                .flat_map(|folder| [folder.join(".gemini").join(".env"), folder.join(".env")])
                .collect()
        },
        quirks: &[
            Quirk::InfersType,
            Quirk::ReadsAnyTimeout,
            Quirk::StartsDespiteOddValues,
            // It waits ten minutes, which is too long for a check.
            Quirk::WaitIsUnknown,
        ],
        ..LaunchRules::COMMON
    },
    ..Client::COMMON
};

/// Gemini CLI keeps a variable from its servers if the name holds one of these words.
fn is_withheld(name: &str) -> bool {
    let words = [
        "TOKEN",
        "SECRET",
        "PASSWORD",
        "PASSWD",
        "KEY",
        "AUTH",
        "CREDENTIAL",
        "CREDS",
        "PRIVATE",
        "CERT",
    ];
    let name = name.to_ascii_uppercase();
    words.iter().any(|word| name.contains(word))
}
