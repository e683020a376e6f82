//! GitHub Copilot CLI. All that is said of it was seen by running 1.0.102 on Linux.

mod entry;
mod launch;
mod listing;
mod log;
mod plugins;
mod settings;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_findings::{Code, Problem, text};

use self::settings::Settings;
use crate::client::{BadSetting, LoginKeys, ProtocolBehavior, Search, Tolerance};
use crate::document::Document;
use crate::elsewhere::Elsewhere;
use crate::http_behavior::HttpBehavior;
use crate::in_project::ProjectSwitch;
use crate::recording::RecordingRules;
use crate::restriction::{FolderRestrictions, Restriction};
use crate::source::{repository_root, scope_at};
use crate::speech::{GreetingCheck, Speech};
use crate::strays::{MistakenFile, Place};
use crate::{Client, Host, OffSetting, Source};

const SPEECH: Speech = Speech {
    info: r#"{"name":"copilot-cli","version":"1.0.102"}"#,
    capabilities: r#"{"sampling":{},"elicitation":{"form":{},"url":{}}}"#,
    discovers: true,
    takes_any_revision: true,
    greeting_check: GreetingCheck::Types,
    // Its own hold a progress token.
    sends_empty_params: true,
    opens_stream: false,
    has_empty_roots: true,
    ..Speech::COMMON
};

pub static CLIENT: Client = Client {
    id: "copilot",
    label: "Copilot CLI",
    reload: || {
        text!(
            "Copilot CLI loads the change before its next turn.",
            "Copilot CLI 会在下一轮对话前加载更改。"
        )
    },
    sources,
    known_projects: |search| Settings::read(search).trusted_folders,
    project_switch: ProjectSwitch::RepositoryList(|_, project| settings::switched_off_in(project)),
    mistaken_files,
    elsewhere: Elsewhere {
        config_variables: &["COPILOT_HOME"],
        confused_with: &["vscode"],
        ..Elsewhere::NOWHERE
    },
    tolerates: Tolerance::LENIENT,
    dialect: entry::DIALECT,
    allows_in_name: entry::allows_in_name,
    check_entry: entry::faults,
    on_bad_entry: || text!("Copilot CLI skips this server.", "Copilot CLI 会跳过此服务器。"),
    login: LoginKeys {
        keys: &["oauthClientId", "oauth", "auth", "oidc"],
        is_in_use: |value| *value != false,
        ..LoginKeys::NONE
    },
    launch: launch::RULES,
    recording: RecordingRules { check: launch::check_headers_survive, ..RecordingRules::COMMON },
    listing: Some(listing::COMMAND),
    log: log::RULES,
    tools: tools::OFFER,
    http: HttpBehavior {
        sign_in: |name| {
            text!(
                "Enter `/mcp auth {name}` in Copilot CLI.",
                "请在 Copilot CLI 中输入 `/mcp auth {name}`。"
            )
        },
        ..HttpBehavior::COMMON
    },
    protocol: ProtocolBehavior { speech: |_| SPEECH, ..ProtocolBehavior::COMMON },
    ..Client::COMMON
};

fn own_folder(host: &Host) -> PathBuf {
    host.path_var("COPILOT_HOME").unwrap_or_else(|| host.home.join(".copilot"))
}

/// Of entries with one name, a plugin's beats a project's, which beats the user's.
fn sources(search: &mut Search) -> Vec<Source> {
    let settings = Settings::read(search);
    let mut sources = vec![user_source(search, &settings)];
    for project in search.projects {
        let root = repository_root(project);
        for folder in project.ancestors().take_while(|folder| folder.starts_with(root)) {
            sources.extend(project_sources(search, &settings, project, folder));
        }
    }
    sources.extend(plugins::sources(search, &settings));
    for source in &mut sources {
        source.gives_way_unless_loaded = true;
        // It ignores a list with anything but names in it, which leaves the entry's own flag.
        if let Some(switch) = settings.off_switch() {
            source.off_switch = switch;
        }
    }
    sources
}

fn user_source(search: &mut Search, settings: &Settings) -> Source {
    let file = own_folder(search.host).join("mcp-config.json");
    let mut source = Source::new(&CLIENT, "user", file);
    source.restrictions = settings.in_each_folder(search, |_, _| Vec::new());
    if has_file(search, &source.file) {
        source.check_file = Some(Arc::new(lack_of_table));
    }
    source
}

/// Of a folder's two files it reads only the first that exists. `folder` is `project` or above it.
fn project_sources(
    search: &mut Search,
    settings: &Settings,
    project: &Path,
    folder: &Path,
) -> Vec<Source> {
    let (shared_file, own_file) =
        (folder.join(".mcp.json"), folder.join(".github").join("mcp.json"));
    let has_shared_file = has_file(search, &shared_file);
    let has_own_file = has_file(search, &own_file);
    let is_shared = has_shared_file || !has_own_file;
    let file = if is_shared { &shared_file } else { &own_file };

    let mut restrictions = settings.in_folder(search, Some(project));
    restrictions.restrictions.splice(..0, settings.lack_of_trust(search.host, project, folder));
    let mut read = Source {
        optional: folder != project,
        only_if_installed: is_shared,
        tolerates: Tolerance::STRICT,
        rank: folder.components().count(),
        declined_by: Some(settings::TRUSTED),
        restrictions: [restrictions].into(),
        ..Source::in_project(&CLIENT, folder, file.clone())
    };
    if entry::is_bare_table(&search.value(file, &[])) {
        read.table = Vec::new();
    }
    if !(has_shared_file && has_own_file) {
        return vec![read];
    }
    vec![read, passed_over(folder, own_file, &shared_file)]
}

fn passed_over(folder: &Path, file: PathBuf, shared_file: &Path) -> Source {
    let why = text!(
        "Copilot CLI does not read .github/mcp.json while the folder has a .mcp.json. Move the \
         servers there.",
        "只要该文件夹中有 .mcp.json，Copilot CLI 就不会读取 .github/mcp.json。请把服务器移到前者中。"
    );
    let setting = OffSetting::new(shared_file, CLIENT.table, why.clone());
    let restrictions = vec![Restriction::Everything(setting)];
    Source {
        scope: scope_at("project-github", folder),
        label: Some(text!("in .github", ".github 中")),
        unread: Some(why),
        tolerates: Tolerance::STRICT,
        restrictions: [FolderRestrictions { folder: Some(folder.into()), restrictions }].into(),
        ..Source::in_project(&CLIENT, folder, file)
    }
}

/// The file is watched from then on.
fn has_file(search: &mut Search, file: &Path) -> bool {
    search.files.preload(file, CLIENT.format);
    search.files.exists(file)
}

fn lack_of_table(document: &Document) -> Vec<BadSetting> {
    let table = CLIENT.table;
    if document.contains(&[table.to_owned()]) {
        return Vec::new();
    }
    let message = text!(
        "Copilot CLI refuses this file, because it has no {table}.",
        "该文件没有 {table}，因此 Copilot CLI 会拒绝它。"
    );
    let fix = text!(
        "Put the servers under {table}, or write {{\"{table}\": {{}}}}.",
        "请把服务器放到 {table} 下，或写入 {{\"{table}\": {{}}}}。"
    );
    vec![BadSetting { path: Vec::new(), problem: Problem::new(Code::NotATable, message).fix(fix) }]
}

fn mistaken_files(search: &Search) -> Vec<MistakenFile> {
    let mut files = MistakenFile::all_in(&own_folder(search.host));
    for file in &mut files {
        if ["settings.json", "config.json"].contains(&file.name()) {
            file.place = Place::Opened;
        }
    }
    // Early releases followed XDG_CONFIG_HOME.
    for name in [".copilot", "copilot"] {
        files.extend(MistakenFile::loose_in(&search.host.home.join(".config").join(name)));
    }
    for project in search.projects.iter().filter(|project| **project != search.host.home) {
        files.extend(MistakenFile::loose_in(&project.join(".copilot")));
        files.extend(MistakenFile::loose_in(&project.join(".github").join("copilot")));
    }
    files
}
