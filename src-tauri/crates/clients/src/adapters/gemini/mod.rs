mod environment;
mod extensions;
pub(super) mod family;
mod listing;
mod recording;
mod restrictions;
mod system;
#[cfg(test)]
mod tests;
pub(super) mod tools;

use std::path::PathBuf;
use std::sync::Arc;

use mcplumb_findings::text;
use serde_json::Value;

use self::family::Family;
use self::family::entry::{self, HTTP_URL, URL};
use self::family::settings::beyond_own_file;
use crate::client::{LoginKeys, ProtocolBehavior, Search, Tolerance};
use crate::dialect::{ChosenAddress, Dialect, Field, Key, Object, OffFlag, Types};
use crate::elsewhere::Elsewhere;
use crate::http_behavior::{ClientIdKey, HttpBehavior};
use crate::in_project::ProjectSwitch;
use crate::location::Location;
use crate::off_switch::OffSwitch;
use crate::recording::RecordingRules;
use crate::restriction::FolderRestrictions;
use crate::speech::{FirstRequest, Patience, Speech};
use crate::strays::MistakenFile;
use crate::{Client, Host, RemoteTransport, Server, Source, Transport};

static FAMILY: Family = Family {
    client: &CLIENT,
    dot_folder: ".gemini",
    own_folder,
    variable_prefix: "GEMINI_CLI",
    system_folder: "gemini-cli",
    mac_system_folder: "GeminiCli",
    asks_for_trust_by_default: true,
    accepts_system_file: system::is_secure,
};

/// Recorded from a session of 0.72.0. Its `mcp list` speaks otherwise, and asks for no list.
const SPEECH: Speech = Speech {
    info: r#"{"name":"gemini-cli-mcp-client","version":"0.72.0"}"#,
    capabilities: r#"{"roots":{"listChanged":true}}"#,
    sends_empty_params: true,
    first_requests: &[FirstRequest::PROMPTS, FirstRequest::TOOLS, FirstRequest::RESOURCES],
    patience: Patience::NeedsSuccess,
    ..Speech::COMMON
};

pub static CLIENT: Client = Client {
    id: "gemini",
    label: "Gemini CLI",
    reload: || {
        text!(
            "Gemini CLI loads the change when it is next started.",
            "Gemini CLI 会在下次启动时加载更改。"
        )
    },
    sources,
    known_projects,
    project_switch: ProjectSwitch::List(|_, project| FAMILY.excluded_in(project)),
    mistaken_files,
    elsewhere: Elsewhere { config_variables: &["GEMINI_CLI_HOME"], ..Elsewhere::NOWHERE },
    tolerates: Tolerance { comments: true, ..Tolerance::STRICT },
    dialect: Dialect {
        keys: &[
            Key::ENV,
            Key::CWD,
            Key::HEADERS,
            Key::milliseconds(Field::Timeout, "timeout"),
            Key::new(Field::DisabledTools, "excludeTools"),
        ],
        command: entry::COMMAND,
        types: Types {
            names: &[
                ("stdio", Transport::Stdio),
                ("http", Transport::Http),
                ("sse", Transport::Sse),
                // Not its own spellings, but they work, so an edit keeps them.
                ("streamable-http", Transport::Http),
                ("streamableHttp", Transport::Http),
            ],
            is_inferred: true,
            ..Types::COMMON
        },
        url_keys: &[URL, HTTP_URL],
        chooses_address: Some(chosen_address),
        after_write,
        own_keys: &[
            "trust",
            "description",
            "oauth",
            "authProviderType",
            "targetAudience",
            "targetServiceAccount",
        ],
        only_tools_key: Some("includeTools"),
        ..Dialect::COMMON
    },
    login: LoginKeys { keys: &["oauth"], ..LoginKeys::NONE },
    launch: environment::LAUNCH,
    recording: RecordingRules { check: recording::check, ..RecordingRules::COMMON },
    check_entry: |entry| {
        let mut faults = environment::dropped_variables(entry);
        faults.extend(extensions::second_start(entry));
        faults
    },
    starts_despite,
    http: HttpBehavior {
        client_id: Some(ClientIdKey { table: "oauth", key: "clientId" }),
        sign_in: |name| {
            text!(
                "Enter `/mcp auth {name}` in Gemini CLI.",
                "请在 Gemini CLI 中输入 `/mcp auth {name}`。"
            )
        },
        wants_exact_resource: true,
        minds_refused_stream: true,
        ..HttpBehavior::COMMON
    },
    listing: Some(listing::COMMAND),
    tools: tools::OFFER,
    protocol: ProtocolBehavior {
        speech: |_| SPEECH,
        call_seconds: Some(600),
        needs_parameter_types: true,
        ..ProtocolBehavior::COMMON
    },
    ..Client::COMMON
};

fn home(host: &Host) -> PathBuf {
    host.path_var("GEMINI_CLI_HOME").unwrap_or_else(|| host.home.clone())
}

fn own_folder(host: &Host) -> PathBuf {
    home(host).join(".gemini")
}

fn switches_file(host: &Host) -> PathBuf {
    own_folder(host).join("mcp-server-enablement.json")
}

fn sources(search: &mut Search) -> Vec<Source> {
    let settings = FAMILY.settings(search);
    let general = restrictions::in_each_folder(search, &settings);
    let extensions = extensions::all(search, &settings);

    let mut sources = Vec::from(FAMILY.sources_of(&settings));
    sources.extend(search.projects.iter().map(|project| FAMILY.project_source(project)));
    let mut of_extensions = Vec::new();
    for (index, extension) in extensions.iter().enumerate() {
        of_extensions.push(FAMILY.extension_source(extension, &extensions[..index], &general));
    }
    let completion = extensions::completion(extensions);
    for source in &mut sources {
        source.completes = Some(Arc::clone(&completion));
        let skipped = system::skip_if_insecure(source);
        let mut own = Vec::new();
        for FolderRestrictions { folder, restrictions } in &general {
            if source.project.is_none() || source.project == *folder {
                let mut restrictions = beyond_own_file(restrictions, source);
                restrictions.extend(skipped.clone());
                own.push(FolderRestrictions { folder: folder.clone(), restrictions });
            }
        }
        source.restrictions = own.into();
    }
    sources.extend(of_extensions);
    for source in &mut sources {
        source.off_switch = OffSwitch::InTable {
            table: Location::new(&switches_file(search.host), &[]),
            key_of: |name| name.trim().to_lowercase(),
            flag: OffFlag { key: "enabled", off: false },
        };
    }
    sources
}

fn known_projects(search: &mut Search) -> Vec<PathBuf> {
    let mut folders = FAMILY.trusted_folders(search);
    let registry = own_folder(search.host).join("projects.json");
    if let Value::Object(projects) = search.value(&registry, &["projects"]) {
        folders.extend(projects.keys().map(PathBuf::from));
    }
    folders
}

fn mistaken_files(search: &Search) -> Vec<MistakenFile> {
    let mut files = FAMILY.mistaken_files(search, &["gemini", ".Gemini", ".gemini-cli"]);
    // Antigravity shares the folder.
    let antigravitys = own_folder(search.host).join("config").join("mcp_config.json");
    files.retain(|file| file.path != antigravitys);
    for folder in search.top_folders() {
        files.extend(MistakenFile::at_top_of(folder, &["setting", "mcp"]));
    }
    files
}

fn chosen_address(entry: &Value) -> ChosenAddress {
    let key = entry::url_key(entry)?;
    let is_sse = key == URL && entry["type"] == "sse";
    Some((key, if is_sse { RemoteTransport::Sse } else { RemoteTransport::Http }))
}

/// `httpUrl` is Streamable HTTP whatever the type says.
fn after_write(server: &Server, entry: &mut Object) {
    if server.transport() == Transport::Sse {
        entry::move_url(entry, HTTP_URL, URL);
    }
}

/// It complains of these values and starts the server all the same, though not always as it was
/// meant.
fn starts_despite(key: &str, value: &Value) -> bool {
    let is_text = |item: &Value| item.is_string() || !entry::is_truthy(item);
    match (key, value) {
        ("args", _) | ("excludeTools", Value::String(_) | Value::Array(_)) => true,
        ("env" | "headers", Value::Array(items)) => items.iter().all(is_text),
        ("env" | "headers", Value::Object(members)) => members.values().all(is_text),
        (_, other) => key != "command" && other.is_null(),
    }
}
