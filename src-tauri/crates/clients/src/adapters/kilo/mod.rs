//! Kilo Code, as its command line 7.7.9 runs. Its editor extension starts the same program. What
//! OpenCode does alike is in `opencode_family`.

mod older;
mod project;
#[cfg(test)]
mod tests;

use std::path::Path;

use mcplumb_findings::{Result, text};
use mcplumb_system::shell;
use serde_json::Value;

use super::opencode_family::entries::{self, Loaded, MILLISECONDS, OAUTH, Shape, merge_deeply};
use super::opencode_family::places::{Kind, Place};
use super::opencode_family::{self as family, Form, Program, file_check, listing};
use crate::client::{BadSetting, ProtocolBehavior};
use crate::dialect::{Dialect, Expected, Key, Object};
use crate::document::Document;
use crate::elsewhere::Elsewhere;
use crate::http_behavior::HttpBehavior;
use crate::launch::{LaunchRules, is_listed};
use crate::recording::{RecordingRules, not_recordable};
use crate::tool_settings::ToolSettingRules;
use crate::{
    Client, Entry, Host, Launch, ListingCommand, LocalCommand, RemoteTransport, Speech, ToolOffer,
};

const OPENCODE_FILES: &[&str] = &["opencode.json", "opencode.jsonc"];

/// It takes them out of a server's environment.
const OWN_VARIABLES: &str = "KILO_CONFIG KILO_CONFIG_CONTENT KILO_CONFIG_DIR KILO_SERVER_PASSWORD \
    KILO_SERVER_USERNAME KILO_BROWSER_BROKER_URL KILO_BROWSER_BROKER_TOKEN";

/// Its schema has `cwd` too, but that is dropped while the file is read.
const LOCAL: Shape = &[
    ("command", Expected::STRINGS),
    ("environment", Expected::OBJECT_OF_STRINGS),
    ("env", Expected::OBJECT_OF_STRINGS),
    ("enabled", Expected::BOOLEAN),
    ("timeout", MILLISECONDS),
];

const SPEECH: Speech = Speech { info: r#"{"name":"kilo","version":"7.7.9"}"#, ..family::SPEECH };

pub static CLIENT: Client = USUAL;

const USUAL: Client = Client {
    id: "kilo",
    label: "Kilo Code",
    reload: || {
        text!(
            "Kilo Code loads the change when it is next started.",
            "Kilo Code 会在下次启动时加载更改。"
        )
    },
    sources: |search| family::sources(search, &PROGRAM),
    tools: ToolOffer {
        settings: ToolSettingRules {
            read: |settings| family::tools::read(settings, "code"),
            files: Some(|search, folder| family::tools::files(search, &PROGRAM, folder)),
            own_names: family::tools::OWN_NAMES,
            ..ToolSettingRules::COMMON
        },
        ..family::tools::OFFER
    },
    models: Some(family::models::switch!(PROGRAM)),
    one_run: Some(family::one_run::one_run!("kilo", PROGRAM)),
    known_projects: |search| family::log::started_in(search.host, CLIENT.id),
    mistaken_files: |search| PROGRAM.mistaken_files(search),
    elsewhere: Elsewhere {
        also_reads: OPENCODE_FILES,
        confused_with: &["opencode"],
        ..Elsewhere::NOWHERE
    },
    dialect: Dialect {
        keys: &[Key { alias: Some("env"), ..entries::ENVIRONMENT }, Key::HEADERS, entries::TIMEOUT],
        ..family::DIALECT
    },
    launch: LaunchRules {
        inherits: |os, name| !is_listed(OWN_VARIABLES, os, name),
        adjust,
        ..family::LAUNCH
    },
    recording: RecordingRules { check: check_recordable, ..RecordingRules::COMMON },
    on_bad_entry: || {
        text!("Kilo Code then skips the whole file.", "Kilo Code 因此会跳过整个文件。")
    },
    loading_of: Some(|entry| load(entry.own_value()).loading()),
    check_entry: |entry| load(entry.own_value()).faults(entry, &[("oauth", OAUTH)]),
    http: HttpBehavior {
        sign_in: |name| {
            let name = shell::quote(name);
            text!("Run `kilo mcp auth {name}`.", "请运行 `kilo mcp auth {name}`。")
        },
        ..family::HTTP
    },
    listing: Some(ListingCommand {
        program: "kilo",
        variables: &[
            ("KILO_DISABLE_AUTOUPDATE", "1"),
            ("KILO_DISABLE_MODELS_FETCH", "1"),
            ("KILO_NO_DAEMON", "1"),
            // Otherwise it runs a project's plugins, which nobody has accepted.
            ("KILO_PURE", "1"),
        ],
        lists: |source, folder| {
            if source.client.table == older::FORM.client.table {
                return source.project.as_deref() == Some(folder);
            }
            listing::lists(source, folder)
        },
        ..listing::COMMAND
    }),
    protocol: ProtocolBehavior { speech: |_| SPEECH, ..family::PROTOCOL },
    ..family::COMMON
};

static PROGRAM: Program = Program {
    client: &CLIENT,
    global_files: &["config.json", "kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc"],
    project_files: &[&["kilo.json", "kilo.jsonc"], OPENCODE_FILES],
    dot_folders: &[".kilocode", ".kilo"],
    folder_files: &["kilo.jsonc", "kilo.json", "opencode.jsonc", "opencode.json"],
    older_places: older::places,
    other_owner,
    forms: |place, _| match place.kind {
        Kind::Older => vec![&older::FORM],
        _ if stops_for(place) => vec![&VITAL_FORM],
        _ if place.project_root.is_none() => vec![&FORM],
        _ if other_owner(place).is_some() => vec![&project::OPENCODES_FORM],
        _ => vec![&project::FORM],
    },
    merge,
    check_file,
    stops_for,
};

static FORM: Form = Form { client: &CLIENT, table: &["mcp"], is_entry: |_, _| true, load };

static VITAL_FORM: Form =
    Form { client: &IN_VITAL_FILE, table: &["mcp"], is_entry: |_, _| true, load };

static IN_VITAL_FILE: Client = Client {
    on_bad_entry: || text!("Kilo Code then does not start at all.", "Kilo Code 因此完全无法启动。"),
    ..USUAL
};

fn stops_for(place: &Place) -> bool {
    [Kind::Global, Kind::Managed].contains(&place.kind)
}

fn other_owner(place: &Place) -> Option<&'static str> {
    let is_opencodes = place.kind == Kind::Project && OPENCODE_FILES.contains(&place.name());
    is_opencodes.then_some(super::opencode::CLIENT.label)
}

fn load(entry: &Value) -> Loaded {
    let mut loaded = entries::load(entry, LOCAL);
    if let Loaded::Server(server) = &mut loaded
        && let Some(env) = server.shift_remove("env")
    {
        server.entry("environment").or_insert(env);
    }
    loaded
}

fn merge(base: Object, layer: Object, place: &Place) -> Object {
    match place.kind {
        Kind::Older => layer,
        _ if place.project_root.is_some() => project::merge(base, layer),
        _ => merge_deeply(base, layer),
    }
}

fn check_file(place: &Place, host: &Host, document: &Document) -> Vec<BadSetting> {
    if place.kind == Kind::Older {
        return Vec::new();
    }
    let mut bad = file_check::bad_settings(document);
    for reference in file_check::references_in(document) {
        bad.extend(match &place.project_root {
            Some(root) => project::fault_of(reference, root, place, host, document),
            None => reference.fault(place, host),
        });
    }
    bad
}

fn adjust(launch: &mut Launch, entry: &Entry, _: &Host, _: &Path) {
    family::refuse_unsendable_header(launch, entry);
    older::drop_variables_that_are_no_text(launch, entry);
    // Whatever an older file calls the transport, it tries both in turn.
    if let Some(remote) = launch.server.as_remote_mut() {
        remote.transport = RemoteTransport::Http;
        launch.falls_back_to_sse = true;
    }
    if entry.wrapper.is_none()
        && let Some(local) = launch.server.as_local_mut()
        && let Some(index) = place_for_rm(local)
    {
        local.args.insert(index, "--rm".to_owned());
    }
}

/// It adds `--rm` to `docker run`.
fn place_for_rm(local: &LocalCommand) -> Option<usize> {
    let is_container = ["docker", "podman"].contains(&local.command.as_str());
    if !is_container || local.args.iter().any(|word| word == "--rm") {
        return None;
    }
    Some(local.args.iter().position(|word| word == "run")? + 1)
}

fn check_recordable(entry: &Entry, host: &Host) -> Result<()> {
    if entry.server.as_local().and_then(place_for_rm).is_none() {
        return family::check_has_no_login(entry, host);
    }
    let address = &entry.address;
    let message = text!(
        "Recording {address} would leave a container behind at each start: Kilo Code adds --rm to \
         its command, and the tap would not.",
        "记录 {address} 会在每次启动后留下一个容器：Kilo Code 会给它的命令加上 --rm，而 tap 不会。"
    );
    Err(not_recordable(message).fix(text!("Add --rm after run.", "请在 run 之后加上 --rm。")))
}
