use crate::dialect::Dialect;
use crate::launch::{LaunchRules, Quirk};
use crate::variables::Syntax;
use crate::{Client, Source};

pub static CLIENT: Client = Client {
    id: "cursor",
    label: "Cursor",
    sources: |search| {
        let file = |folder: &std::path::Path| folder.join(".cursor").join("mcp.json");
        let projects = search
            .projects
            .iter()
            .map(|project| Source::in_project(&CLIENT, project, file(project)));
        [Source::new(&CLIENT, "user", file(&search.host.home))]
            .into_iter()
            .chain(projects)
            .collect()
    },
    dialect: Dialect { loose_env: true, ..Dialect::COMMON },
    launch: LaunchRules {
        variables: Syntax::PrefixedAndFolders,
        falls_back_to_sse: true,
        quirks: &[
            Quirk::SplitsCommand,
            Quirk::ReadsEnvFile,
            Quirk::ReadsLoginShell,
            Quirk::WaitIsUnknown,
        ],
        ..LaunchRules::COMMON
    },
    ..Client::COMMON
};
