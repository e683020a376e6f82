//! OpenCode, as 1.19.5 runs. What Kilo Code does alike is in `opencode_family`.

mod newer;
#[cfg(test)]
mod tests;

use mcplumb_findings::{Code, text};
use mcplumb_system::shell;

use super::opencode_family::entries::{self, MILLISECONDS, Shape, merge_deeply};
use super::opencode_family::places::Place;
use super::opencode_family::{self as family, Form, Program, file_check, listing};
use crate::client::{BadSetting, ProtocolBehavior};
use crate::dialect::{Dialect, Expected, Key};
use crate::document::{Document, path};
use crate::http_behavior::HttpBehavior;
use crate::launch::LaunchRules;
use crate::recording::RecordingRules;
use crate::tool_settings::ToolSettingRules;
use crate::{Client, Host, ListingCommand, Speech, ToolOffer};

const FILES: &[&str] = &["opencode.json", "opencode.jsonc"];

const LOCAL: Shape = &[
    ("command", Expected::STRINGS),
    ("cwd", Expected::STRING),
    ("environment", Expected::OBJECT_OF_STRINGS),
    ("enabled", Expected::BOOLEAN),
    ("timeout", MILLISECONDS),
];

const SPEECH: Speech =
    Speech { info: r#"{"name":"opencode","version":"1.19.5"}"#, ..family::SPEECH };

pub static CLIENT: Client = USUAL;

const DIALECT: Dialect = Dialect {
    keys: &[entries::ENVIRONMENT, Key::CWD, Key::HEADERS, newer::TIMEOUT],
    chooses_flag: Some(newer::flag_in_usual_table),
    after_write: newer::keep_disabled_in_force,
    ..family::DIALECT
};

const USUAL: Client = Client {
    id: "opencode",
    label: "OpenCode",
    reload: || {
        text!(
            "OpenCode loads the change when it is next started.",
            "OpenCode 会在下次启动时加载更改。"
        )
    },
    sources: |search| family::sources(search, &PROGRAM),
    tools: ToolOffer {
        settings: ToolSettingRules {
            read: |settings| family::tools::read(settings, "build"),
            files: Some(|search, folder| family::tools::files(search, &PROGRAM, folder)),
            own_names: family::tools::OWN_NAMES,
            ..ToolSettingRules::COMMON
        },
        ..family::tools::OFFER
    },
    models: Some(family::models::switch!(PROGRAM)),
    one_run: Some(family::one_run::one_run!("opencode", PROGRAM)),
    known_projects: |search| family::log::started_in(search.host, CLIENT.id),
    mistaken_files: |search| PROGRAM.mistaken_files(search),
    dialect: DIALECT,
    launch: LaunchRules {
        own_wait: |entry| newer::seconds_in(&entry["timeout"]),
        ..family::LAUNCH
    },
    recording: RecordingRules { check: family::check_has_no_login, ..RecordingRules::COMMON },
    on_bad_entry: || text!("OpenCode then does not start at all.", "OpenCode 因此完全无法启动。"),
    loading_of: Some(|entry| newer::load_in_usual_table(entry.own_value()).loading()),
    check_entry: newer::faults_in_usual_table,
    http: HttpBehavior {
        sign_in: |name| {
            let name = shell::quote(name);
            text!("Run `opencode mcp auth {name}`.", "请运行 `opencode mcp auth {name}`。")
        },
        ..family::HTTP
    },
    listing: Some(ListingCommand {
        program: "opencode",
        variables: &[
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            // Otherwise it runs a project's plugins, which nobody has accepted.
            ("OPENCODE_PURE", "1"),
        ],
        ..listing::COMMAND
    }),
    protocol: ProtocolBehavior { speech: |_| SPEECH, ..family::PROTOCOL },
    ..family::COMMON
};

static PROGRAM: Program = Program {
    client: &CLIENT,
    global_files: &["config.json", "opencode.json", "opencode.jsonc"],
    project_files: &[FILES],
    dot_folders: &[".opencode"],
    folder_files: FILES,
    older_places: |_, _| Vec::new(),
    other_owner: |_| None,
    forms: |_, document| {
        if newer::has_table(document) { vec![&newer::FORM, &FORM] } else { vec![&FORM] }
    },
    merge: |base, layer, _| merge_deeply(base, layer),
    check_file,
    stops_for: |_| true,
};

static FORM: Form = Form {
    client: &CLIENT,
    table: &["mcp"],
    is_entry: |key, value| !newer::is_setting(key, value),
    load: newer::load_in_usual_table,
};

fn check_file(place: &Place, host: &Host, document: &Document) -> Vec<BadSetting> {
    let mut bad = file_check::bad_settings(document);
    let references = file_check::references_in(document);
    bad.extend(references.into_iter().filter_map(|reference| reference.fault(place, host)));
    let mut holders = vec![Vec::new()];
    for table in ["agent", "agents", "mode"] {
        let names = document.keys(&path([table])).unwrap_or_default();
        holders.extend(names.iter().map(|name| path([table, name])));
    }
    for holder in holders {
        let at = [holder, path(["permissions"])].concat();
        if document.has_key(&at) {
            let message = text!(
                "OpenCode 1 does not start with permissions, which is a setting of OpenCode 2.",
                "permissions 是 OpenCode 2 的设置，OpenCode 1 遇到它会无法启动。"
            );
            let fix = text!("Write the rules under permission.", "请把规则写在 permission 下。");
            bad.push(file_check::bad(at, Code::ValueType, message, fix));
        }
    }
    bad
}
