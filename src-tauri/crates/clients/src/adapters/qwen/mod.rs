//! Qwen Code, as 0.24.4 runs. It writes no log of its servers unless it is asked to debug.

mod approvals;
mod environment;
mod extensions;
mod listing;
mod models;
mod restrictions;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, text};
use serde_json::Value;

use super::gemini::family::Family;
use super::gemini::family::entry::{self, HTTP_URL, URL};
use super::gemini::family::settings::{Rank, beyond_own_file};
use crate::change::Lock;
use crate::check::Fault;
use crate::client::{LoginKeys, ProtocolBehavior, Search, Tolerance};
use crate::dialect::{ChosenAddress, Dialect, Field, Key, Object, Types};
use crate::document::path;
use crate::elsewhere::Elsewhere;
use crate::http_behavior::{ClientIdKey, HttpBehavior};
use crate::in_project::ProjectSwitch;
use crate::off_switch::OffSwitch;
use crate::owner::Supplied;
use crate::parsed::folder_in_record;
use crate::respell::Respelling;
use crate::restriction::FolderRestrictions;
use crate::source::scope_at;
use crate::speech::{FirstRequest, Speech};
use crate::strays::paths_in;
use crate::{Client, Entry, Host, Owner, RemoteTransport, Server, Source, Transport};

const CLAUDE_FILE: &str = ".mcp.json";

static FAMILY: Family = Family {
    client: &CLIENT,
    dot_folder: ".qwen",
    own_folder,
    variable_prefix: "QWEN_CODE",
    system_folder: "qwen-code",
    mac_system_folder: "QwenCode",
    asks_for_trust_by_default: false,
    accepts_system_file: |_| true,
};

/// Recorded from a session. Its `mcp list` speaks otherwise, and asks for no list.
const SPEECH: Speech = Speech {
    info: r#"{"name":"qwen-cli-mcp-client-{server}","version":"0.0.1"}"#,
    capabilities: r#"{
        "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}},
        "roots": {}
    }"#,
    sends_empty_params: true,
    first_requests: &[
        FirstRequest::PROMPTS.always(),
        FirstRequest::RESOURCES.always(),
        FirstRequest::TOOLS.always(),
    ],
    ..Speech::COMMON
};

pub static CLIENT: Client = Client {
    id: "qwen",
    label: "Qwen Code",
    models: Some(models::SWITCH),
    reload: || {
        text!(
            "Qwen Code has the change by its next start. It asks you to approve a project's server \
             that is new or changed.",
            "Qwen Code 最迟在下次启动时加载更改。对于新增或有改动的项目服务器，它会请你批准。"
        )
    },
    sources,
    known_projects,
    project_switch: ProjectSwitch::List(|_, project| FAMILY.excluded_in(project)),
    mistaken_files: |search| FAMILY.mistaken_files(search, &["qwen", ".Qwen", ".qwen-code"]),
    elsewhere: Elsewhere {
        config_variables: &["QWEN_HOME"],
        also_reads: &[CLAUDE_FILE],
        confused_with: &["gemini"],
        ..Elsewhere::NOWHERE
    },
    tolerates: Tolerance { trailing_commas: false, ..Tolerance::LENIENT },
    dialect: Dialect {
        keys: &[
            Key::ENV,
            Key::CWD,
            Key::HEADERS,
            Key::milliseconds(Field::Timeout, "timeout"),
            Key::milliseconds(Field::StartupTimeout, "discoveryTimeoutMs"),
            Key::new(Field::DisabledTools, "excludeTools"),
        ],
        command: entry::COMMAND,
        // It takes no notice of a type: the key of the URL says it all.
        types: Types { is_inferred: true, ..Types::COMMON },
        url_keys: &[HTTP_URL, URL],
        chooses_address: Some(chosen_address),
        after_write,
        own_keys: &[
            "trust",
            "description",
            "oauth",
            "authProviderType",
            "targetAudience",
            "targetServiceAccount",
            "versionNegotiation",
        ],
        only_tools_key: Some("includeTools"),
        ..Dialect::COMMON
    },
    login: LoginKeys { keys: &["oauth", "authProviderType"], ..LoginKeys::NONE },
    launch: environment::LAUNCH,
    starts_despite,
    check_entry: |entry| Vec::from_iter(ignored_type(entry)),
    check_file: restrictions::bad_lists,
    http: HttpBehavior {
        client_id: Some(ClientIdKey { table: "oauth", key: "clientId" }),
        sign_in: |name| {
            text!(
                "Enter `/mcp` in Qwen Code, choose {name}, and authenticate.",
                "请在 Qwen Code 中输入 `/mcp`，选择 {name} 并登录。"
            )
        },
        ..HttpBehavior::COMMON
    },
    listing: Some(listing::COMMAND),
    tools: tools::OFFER,
    protocol: ProtocolBehavior {
        speech: |_| SPEECH,
        call_seconds: Some(600),
        ..ProtocolBehavior::COMMON
    },
    ..Client::COMMON
};

fn own_folder(host: &Host) -> PathBuf {
    match host.path_var("QWEN_HOME") {
        Some(moved) => moved.strip_prefix("~").map_or(moved.clone(), |rest| host.home.join(rest)),
        None => host.home.join(".qwen"),
    }
}

fn sources(search: &mut Search) -> Vec<Source> {
    let settings = FAMILY.settings(search);
    let general = restrictions::in_each_folder(search, &settings);
    let mut sources = Vec::from(FAMILY.sources_of(&settings));
    for project in search.projects {
        sources.push(FAMILY.project_source(project));
        sources.push(claude_source(search, project));
    }
    for source in &mut sources {
        // Its own switch writes to the file that has the server, if that is a settings file.
        let file = if source.is_writable() { &source.file } else { &settings.user.file };
        let (file, path) = (file.clone(), path(["mcp", "excluded"]));
        source.off_switch = OffSwitch::Listed { file, path, lock: Lock::None };
        // It goes on without a project's file that it cannot read, so that overrides nothing.
        if source.shared && search.parsed(&source.file, source.tolerates).is_unreadable() {
            source.rank = 0;
        }
        let unapproved = approvals::unapproved(search, source);
        let mut own = Vec::new();
        for FolderRestrictions { folder, restrictions } in &general {
            if source.project.is_none() || source.project == *folder {
                let restrictions = [beyond_own_file(restrictions, source), unapproved.clone()];
                own.push(FolderRestrictions {
                    folder: folder.clone(),
                    restrictions: restrictions.concat(),
                });
            }
        }
        source.restrictions = own.into();
    }
    sources.extend(extensions::sources(search, &general));
    sources
}

/// It takes Claude Code's file of a project too, and fills in no variable there.
fn claude_source(search: &mut Search, project: &Path) -> Source {
    let file = project.join(CLAUDE_FILE);
    let mut supplied = Vec::new();
    for (name, entry) in search.value(&file, &["mcpServers"]).as_object().into_iter().flatten() {
        let (value, path) = (in_own_dialect(entry), path(["mcpServers", name]));
        supplied.push(Supplied { name: name.clone(), value, path });
    }
    Source {
        scope: scope_at("shared", project),
        label: Some(text!("Claude Code's .mcp.json", "Claude Code 的 .mcp.json")),
        owner: Owner::Client { label: "Claude Code" },
        supplied: Some(supplied.into()),
        optional: true,
        only_if_installed: true,
        rank: Rank::OtherClients as usize,
        tolerates: Tolerance { comments: true, ..Tolerance::STRICT },
        launch: environment::LITERAL,
        ..Source::in_project(&CLIENT, project, file)
    }
}

fn in_own_dialect(claudes: &Value) -> Value {
    let Some(mut entry) = claudes.as_object().cloned() else { return claudes.clone() };
    let has_other = ["command", HTTP_URL].iter().any(|key| entry::is_truthy(&claudes[key]));
    if entry.shift_remove("type").is_some_and(|name| name == "http") && !has_other {
        entry::move_url(&mut entry, URL, HTTP_URL);
    }
    entry.into()
}

fn known_projects(search: &mut Search) -> Vec<PathBuf> {
    let mut folders = FAMILY.trusted_folders(search);
    folders.extend(approvals::projects(search));
    // The names of these folders are mangled paths, but each chat starts with the real one.
    for project in paths_in(&own_folder(search.host).join("projects")) {
        let chats = paths_in(&project.join("chats"));
        folders.extend(chats.iter().take(3).find_map(|chat| folder_in_record(chat, "cwd")));
    }
    folders
}

fn chosen_address(entry: &Value) -> ChosenAddress {
    let key = entry::url_key(entry)?;
    Some((key, if key == URL { RemoteTransport::Sse } else { RemoteTransport::Http }))
}

fn after_write(server: &Server, entry: &mut Object) {
    match server.transport() {
        Transport::Sse => entry::move_url(entry, HTTP_URL, URL),
        Transport::Http if !entry.contains_key(HTTP_URL) => entry::move_url(entry, URL, HTTP_URL),
        Transport::Http | Transport::Stdio => {}
    }
}

/// It checks none of these, and Node makes text of most.
fn starts_despite(key: &str, value: &Value) -> bool {
    match (key, value) {
        ("args" | "env" | "discoveryTimeoutMs", _) => true,
        ("headers", Value::Object(_) | Value::Array(_)) => true,
        ("excludeTools", Value::String(_) | Value::Array(_)) => true,
        (_, other) => key != "command" && other.is_null(),
    }
}

/// The usual spelling of other clients, and of Gemini CLI.
fn ignored_type(entry: &Entry) -> Option<Fault> {
    let meant = Transport::meant_by(entry.value["type"].as_str()?)?;
    if meant != Transport::Http || entry::url_key(&entry.value) != Some(URL) {
        return None;
    }
    let message = text!(
        "Qwen Code ignores the type, and speaks only legacy SSE to a url.",
        "Qwen Code 会忽略 type，对 url 只使用旧版 SSE。"
    );
    let fix = text!("Rename url to httpUrl.", "请把 url 改名为 httpUrl。");
    let respelling = Respelling::Key { from: URL.into(), to: HTTP_URL.into() };
    Some(Fault::warning(Problem::new(Code::TypeSpelling, message).fix(fix), Some(respelling)))
}
