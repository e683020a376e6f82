//! What OpenCode and Kilo Code, its fork, do alike. Both merge a stack of files key by key.
//!
//! Checked against runs of OpenCode 1.19.5 and Kilo Code 7.7.9.

pub mod entries;
pub mod file_check;
pub mod listing;
pub mod log;
pub mod models;
pub mod one_run;
pub mod places;
pub mod stack;
pub mod tools;

mod sources;

use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::Value;

use self::entries::Loaded;
use self::places::Place;
pub use self::sources::{files_in_force, sources};
use crate::client::{BadSetting, LoginKeys, ProtocolBehavior, Search, Tolerance};
use crate::dialect::{CommandKeys, Dialect, Expected, Key, Object, OffFlag, Types, as_texts};
use crate::document::{Document, Format, path};
use crate::file::Files;
use crate::http_behavior::{ClientIdKey, HttpBehavior};
use crate::in_project::ProjectSwitch;
use crate::launch::{LaunchRules, Quirk};
use crate::recording::not_recordable;
use crate::speech::{FirstRequest, Speech};
use crate::strays::{self, MistakenFile};
use crate::variables::Syntax;
use crate::{Client, Entry, Host, Launch, Os, Pair, Transport};

/// Where the two differ. Each list of files has the weakest first.
pub struct Program {
    /// Its id is the name of its folders and, in capitals, the start of its variables.
    pub client: &'static Client,
    pub global_files: &'static [&'static str],
    /// In a project's folder and those above it. Each group is read in all of them before the next.
    pub project_files: &'static [&'static [&'static str]],
    pub dot_folders: &'static [&'static str],
    /// In a dot-folder, and in any other folder of settings but the global one.
    pub folder_files: &'static [&'static str],
    /// The files of older releases, given the folder that it is started in. All others beat them.
    pub older_places: fn(&Host, Option<&Path>) -> Vec<Place>,
    /// The label of the client that this file is first of all for, if that is another.
    pub other_owner: fn(&Place) -> Option<&'static str>,
    /// The tables in a file, which need not exist.
    pub forms: fn(&Place, &Document) -> Vec<&'static Form>,
    /// Puts an entry from this place over what the weaker files have.
    pub merge: fn(base: Object, layer: Object, &Place) -> Object,
    pub check_file: fn(&Place, &Host, &Document) -> Vec<BadSetting>,
    /// Whether it does not start at all with an invalid file here. Otherwise it skips the file.
    pub stops_for: fn(&Place) -> bool,
}

/// One kind of table of servers.
pub struct Form {
    /// With the dialect of this table.
    pub client: &'static Client,
    pub table: &'static [&'static str],
    /// Whether a key of the table, with this value, is meant as a server.
    pub is_entry: fn(&str, &Value) -> bool,
    pub load: fn(&Value) -> Loaded,
}

pub const ENABLED: OffFlag = OffFlag { key: "enabled", off: false };
pub const DISABLED: OffFlag = OffFlag { key: "disabled", off: true };

pub const VARIABLES: Syntax = Syntax::Between { open: "{env:", open_file: "{file:", close: "}" };

/// Recorded from `run` and `mcp list`. Prompts and resources are asked for only when they are used.
pub const SPEECH: Speech = Speech {
    capabilities: r#"{"roots":{}}"#,
    first_requests: &[FirstRequest::TOOLS],
    ..Speech::COMMON
};

pub const DIALECT: Dialect = Dialect {
    keys: &[entries::ENVIRONMENT, Key::HEADERS, entries::TIMEOUT],
    command: CommandKeys {
        keys: &[("command", Expected::STRINGS)],
        read: |entry| as_texts(&entry["command"]),
        write: |local, entry| {
            entry.insert("command".to_owned(), local.words().into());
        },
    },
    types: Types {
        names: &[
            ("local", Transport::Stdio),
            ("remote", Transport::Http),
            ("remote", Transport::Sse),
        ],
        is_written_for_stdio: true,
        untyped_url: None,
        is_required: |_| true,
        ..Types::COMMON
    },
    own_keys: &["oauth"],
    off_flag: Some(ENABLED),
    keys_of_every_layer: &["type", "command", "url"],
    recognises: |entry| entry["command"].is_array() || entry["type"] == "remote",
    ..Dialect::COMMON
};

pub const LAUNCH: LaunchRules = LaunchRules {
    variables: VARIABLES,
    own_wait: |entry| (entries::TIMEOUT.read)(&entry["timeout"]).as_f64(),
    falls_back_to_sse: true,
    quirks: &[Quirk::UnsetIsEmpty, Quirk::RunsWhereStarted],
    adjust: |launch, entry, _, _| refuse_unsendable_header(launch, entry),
    ..LaunchRules::COMMON
};

pub const HTTP: HttpBehavior = HttpBehavior {
    client_id: Some(ClientIdKey { table: "oauth", key: "clientId" }),
    ..HttpBehavior::COMMON
};

pub const PROTOCOL: ProtocolBehavior =
    ProtocolBehavior { call_seconds: Some(60), ..ProtocolBehavior::COMMON };

pub const COMMON: Client = Client {
    bad_entry_spoils_file: true,
    table: "mcp",
    project_switch: ProjectSwitch::Layer(ENABLED),
    tolerates: Tolerance::LENIENT,
    login: LoginKeys {
        keys: &["oauth"],
        is_in_use: |value| value.as_object().is_some_and(|members| !members.is_empty()),
        ..LoginKeys::NONE
    },
    log: log::RULES,
    ..Client::COMMON
};

impl Program {
    fn variable_name(&self, ending: &str) -> String {
        format!("{}_{ending}", self.client.id.to_uppercase())
    }

    pub fn mistaken_files(&self, search: &Search) -> Vec<MistakenFile> {
        let (host, id) = (search.host, self.client.id);
        let mut files = MistakenFile::all_in(&config_dir(host, id));
        for folder in search.top_folders() {
            for name in self.dot_folders {
                files.extend(MistakenFile::all_in(&folder.join(name)));
            }
        }
        for project in search.projects.iter().filter(|project| **project != host.home) {
            // With that word in its name, it is no other program's.
            for file in MistakenFile::at_top_of(project, &[id]) {
                files.push(MistakenFile { place: strays::Place::OwnFolder, ..file });
            }
        }
        // Other programs keep their settings there.
        if host.os != Os::Linux {
            files.extend(MistakenFile::all_in(&host.config_dir().join(id)));
        }
        files
    }
}

/// The same on every system.
fn config_dir(host: &Host, id: &str) -> PathBuf {
    host.path_var("XDG_CONFIG_HOME").unwrap_or_else(|| host.home.join(".config")).join(id)
}

/// The same on every system.
fn data_dir(host: &Host, id: &str) -> PathBuf {
    let usual = || host.home.join(".local").join("share");
    host.path_var("XDG_DATA_HOME").unwrap_or_else(usual).join(id)
}

/// Their `fetch` takes only Latin-1. The bridge sends any text.
pub fn refuse_unsendable_header(launch: &mut Launch, entry: &Entry) {
    let is_unsendable = |header: &&Pair| header.value.chars().any(|letter| letter > '\u{ff}');
    let Some(header) = launch.server.headers().iter().find(is_unsendable) else { return };
    if entry.wrapper.is_some() {
        return;
    }
    let (label, name) = (entry.source.client.label, &header.name);
    let message = text!(
        "{label} cannot send the header {name}: its value has a character outside Latin-1, such \
         as a Chinese one.",
        "{label} 无法发送请求头 {name}：它的值含有 Latin-1 之外的字符，例如汉字。"
    );
    let fix = text!(
        "Look for a placeholder, or a stray character, in that value.",
        "请检查该值中是否留有占位文字或多余的字符。"
    );
    launch.refusal = Some(Problem::new(Code::BadHeader, message).fix(fix));
}

/// They sign in wherever a server asks for it, so the entry need not show a login.
pub fn check_has_no_login(entry: &Entry, host: &Host) -> Result<()> {
    let Client { id, label, .. } = entry.source.client;
    if !entry.server.is_remote() || entry.value["oauth"] == false {
        return Ok(());
    }
    let (file, mut files) = (data_dir(host, id).join("mcp-auth.json"), Files::default());
    files.preload(&file, Format::Json);
    let tokens = path([&entry.name, "tokens"]);
    if !files.document(&file).is_some_and(|logins| logins.contains(&tokens)) {
        return Ok(());
    }
    let address = &entry.address;
    Err(not_recordable(text!(
        "Recording would break {address}: {label} has signed in to it by itself, and would no \
         longer do so.",
        "记录会导致 {address} 无法工作：{label} 已自行登录该服务器，记录后将无法再登录。"
    )))
}
