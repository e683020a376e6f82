use crate::dialect::Dialect;
use crate::launch::{LaunchRules, Quirk};
use crate::variables::Syntax;
use crate::{Client, Os, Source};

pub static CLIENT: Client = Client {
    id: "windsurf",
    label: "Windsurf",
    sources: |search| {
        let host = search.host;
        // Since it was renamed Devin Desktop it has a second home.
        let devin =
            if host.os == Os::Windows { host.config_dir() } else { host.home.join(".config") }
                .join("devin");
        vec![
            Source::new(
                &CLIENT,
                "user",
                host.home.join(".codeium").join("windsurf").join("mcp_config.json"),
            ),
            Source {
                optional: true,
                ..Source::new(&CLIENT, "devin", devin.join("mcp_config.json"))
            },
        ]
    },
    dialect: Dialect { url_keys: &["serverUrl", "url"], loose_env: true, ..Dialect::COMMON },
    launch: LaunchRules {
        variables: Syntax::PrefixedAndFiles,
        falls_back_to_sse: true,
        quirks: &[Quirk::ReadsLoginShell, Quirk::WaitIsUnknown],
        ..LaunchRules::COMMON
    },
    ..Client::COMMON
};
