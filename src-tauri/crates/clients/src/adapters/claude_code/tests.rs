//! What is asserted here was seen in 2.1.358.

use std::path::Path;
use std::time::Duration;

use mcplumb_findings::Code;
use serde_json::{Value, json};

use crate::launch::{Gap, Launch};
use crate::testing::{Home, refusal};
use crate::{Catalog, Entry, Os};

const SETTINGS: &str = ".claude/settings.json";
const ROOT: &str = ".claude/plugins/cache/shop/kit/1.0.0";
const DB: &str = "claude-code/plugin:kit:db";

fn put(home: &Home, file: &str, value: Value) {
    home.write(file, value.to_string());
}

fn install(home: &Home, mut record: Value) {
    record["installPath"] = json!(home.path(ROOT));
    put(home, ".claude/plugins/installed_plugins.json", json!({"plugins": {"kit@shop": [record]}}));
}

/// With a plugin that is installed and on for the user, and has this server.
fn with_plugin(os: Os, db: Value) -> Home {
    let mut home = Home::on(os);
    home.host.env.insert("ProgramFiles".into(), home.path("programs").to_string_lossy().into());
    let known = json!({"shop": {"installLocation": home.path("shop")}});
    put(&home, ".claude/plugins/known_marketplaces.json", known);
    put(&home, "shop/.claude-plugin/marketplace.json", json!({"plugins": [{"name": "kit"}]}));
    install(&home, json!({"scope": "user"}));
    put(&home, &format!("{ROOT}/.mcp.json"), json!({"db": db}));
    put(&home, SETTINGS, json!({"enabledPlugins": {"kit@shop": true}}));
    home
}

fn plain() -> Home {
    with_plugin(Os::Windows, json!({"command": "db"}))
}

fn manifest(home: &Home, value: Value) {
    put(home, &format!("{ROOT}/.claude-plugin/plugin.json"), value);
}

fn in_app(home: &Home) -> Catalog {
    home.catalog().seen_from(&home.path("app"))
}

fn launch(home: &Home, address: &str) -> Launch {
    home.entry(address).launch(&home.host, &home.path("app"))
}

fn off_by(entry: Entry) -> String {
    entry.off_by.and_then(|off| off.setting).expect("a setting that keeps it off")
}

#[test]
fn a_plugins_placeholders_are_filled_in_and_its_file_is_not_written() {
    let args = [
        "${CLAUDE_PLUGIN_ROOT}",
        "${CLAUDE_PROJECT_DIR}",
        "${user_config.size}",
        "${user_config.key}",
    ];
    let home = with_plugin(Os::Linux, json!({"command": "db", "args": args}));
    let options = json!({"size": {"default": 10}, "key": {"sensitive": true}});
    manifest(&home, json!({"name": "kit", "userConfig": options}));
    let secrets = json!({"pluginSecrets": {"kit@shop": {"key": "fake-kit-4711-abcd"}}});
    put(&home, ".claude/.credentials.json", secrets);

    let launch = launch(&home, DB);
    let words = launch.server.words();
    assert_eq!([Path::new(&words[1]), Path::new(&words[2])], [home.path(ROOT), home.path("app")]);
    assert_eq!(words[3..], ["10", "fake-kit-4711-abcd"]);
    let data = Path::new(&launch.env["CLAUDE_PLUGIN_DATA"]);
    assert_eq!(data, home.path(".claude/plugins/data/kit-shop"));
    assert!(!mcplumb_findings::mask::text(&words.join(" ")).contains("4711"));
    assert_eq!(refusal(home.plan(|draft| draft.remove_entry(&home.entry(DB)))), Code::NotYours);
}

#[test]
fn a_required_option_keeps_its_server_off_unless_it_may_be_in_the_keychain() {
    let with_key = |os| {
        let home = with_plugin(os, json!({"command": "db", "args": ["${user_config.key}"]}));
        let key = json!({"sensitive": true, "required": true});
        manifest(&home, json!({"name": "kit", "userConfig": {"key": key}}));
        home
    };
    assert_eq!(off_by(with_key(Os::Windows).entry(DB)), "pluginConfigs");
    let mac = with_key(Os::Mac);
    assert!(mac.entry(DB).enabled);
    assert_eq!(launch(&mac, DB).gaps, [Gap::OwnValue("${user_config.key}".into())]);
}

#[test]
fn a_manifest_adds_servers_and_one_invalid_server_there_costs_the_plugin() {
    let home = plain();
    put(&home, &format!("{ROOT}/more.json"), json!({"mcpServers": {"web": {"command": "web"}}}));
    manifest(
        &home,
        json!({"name": "kit", "mcpServers": ["./more.json", {"db": {"command": "new"}}]}),
    );
    let mut started = home.catalog().entries();
    started.retain(|entry| entry.enabled && entry.overridden_by.is_empty());
    let commands: Vec<_> = started.iter().map(|entry| entry.server.words().concat()).collect();
    assert_eq!(commands, ["web", "new"]);

    manifest(&home, json!({"name": "kit", "mcpServers": {"other": {"command": 5}}}));
    assert_eq!(off_by(home.entry(DB)), "mcpServers");
}

#[test]
fn a_plugin_is_switched_in_the_file_that_decides() {
    let home = plain();
    home.change(DB, |draft, entry| draft.set_enabled(entry, false));
    assert_eq!(home.json(SETTINGS)["enabledPlugins"]["kit@shop"], false);

    let local = "app/.claude/settings.local.json";
    put(&home, local, json!({"enabledPlugins": {"kit@shop": true}}));
    let entry = in_app(&home).entry(DB).unwrap();
    assert!(entry.enabled && !home.entry(DB).enabled);
    let site = crate::TapSite { program: "mcplumb".into(), data_dir: "data".into() };
    let mut draft = crate::Draft::new(in_app(&home), site);
    draft.set_enabled(&entry, false).unwrap();
    draft.finish().unwrap().write().unwrap();
    assert_eq!(home.json(local)["enabledPlugins"]["kit@shop"], false);

    home.change(DB, |draft, entry| draft.set_enabled(entry, true));
    assert!(home.entry(DB).enabled);
}

#[test]
fn a_plugin_of_another_project_is_listed_there_and_missed_here() {
    let home = plain();
    install(&home, json!({"scope": "project", "projectPath": home.path("other")}));
    assert_eq!(home.entry(DB).source.project, Some(home.path("other")));
    let notes = in_app(&home).overlooked();
    assert!(notes.iter().any(|note| note.problem.message.en.contains("installed only for")));
}

#[test]
fn a_plugin_in_a_projects_skills_needs_accepting() {
    let home = Home::new();
    let manifest = json!({"name": "kit", "mcpServers": {"db": {"command": "db"}}});
    put(&home, "app/.claude/skills/any/.claude-plugin/plugin.json", manifest);
    assert!(home.entry(DB).enabled && home.entry(DB).needs_acceptance());
}

#[test]
fn a_plugins_server_is_off_while_the_user_starts_the_same_command() {
    let home = plain();
    put(&home, ".claude.json", json!({"mcpServers": {"mine": {"command": "db"}}}));
    assert_eq!(off_by(home.entry(DB)), "mine");
    let denied = [json!({"serverName": "mine"})];
    put(&home, SETTINGS, json!({"enabledPlugins": {"kit@shop": true}, "deniedMcpServers": denied}));
    assert!(home.entry(DB).enabled);
}

#[test]
fn an_administrators_servers_replace_all_others_and_need_no_allowing() {
    let home = plain();
    put(&home, SETTINGS, json!({"enabledPlugins": {"kit@shop": true}, "allowedMcpServers": []}));
    let servers = json!({"fixed": {"command": "a"}, "varying": {"command": "${HOME}/b"}});
    put(&home, "programs/ClaudeCode/managed-mcp.json", json!({"mcpServers": servers}));
    assert!(home.entry("claude-code/fixed").enabled);
    assert_eq!(off_by(home.entry("claude-code/varying")), "allowedMcpServers");
    assert_eq!(off_by(home.entry(DB)), "mcpServers");
}

#[test]
fn a_settings_file_with_one_wrong_type_has_no_say() {
    let home = Home::new().with(".claude.json", r#"{"mcpServers": {"s": {"command": "s"}}}"#);
    put(&home, SETTINGS, json!({"model": 5, "deniedMcpServers": [{"serverName": "s"}]}));
    assert!(home.entry("claude-code/s").enabled);
    let notes = home.catalog().overlooked();
    assert!(notes.iter().any(|note| note.problem.message.en.contains("deniedMcpServers")));
}

#[test]
fn an_invalid_entry_gives_way_to_a_weaker_one() {
    let home = Home::new().with(".claude.json", r#"{"mcpServers": {"s": {"command": "s"}}}"#);
    put(&home, "app/.mcp.json", json!({"mcpServers": {"s": {"command": "t"}}}));
    assert_eq!(home.entry("claude-code:user/s").overridden_by, ["claude-code:project@app"]);
    put(&home, "app/.mcp.json", json!({"mcpServers": {"s": {"command": "t", "alwaysLoad": 1}}}));
    assert!(home.entry("claude-code:user/s").overridden_by.is_empty());
}

#[test]
fn servers_get_the_settings_variables_and_a_projects_once_it_is_trusted() {
    let home = Home::new();
    put(&home, SETTINGS, json!({"env": {"A": "user", "EMPTY": "", "MCP_TIMEOUT": 90000}}));
    put(&home, "app/.claude/settings.json", json!({"env": {"A": "project"}}));
    let started = |is_trusted| {
        let server = json!({"command": "s", "args": ["${A}", "${EMPTY:-default}"]});
        let key = super::settings::project_key(&home.host, &home.path("app"));
        let projects = json!({key: {"hasTrustDialogAccepted": is_trusted}});
        put(&home, ".claude.json", json!({"mcpServers": {"s": server}, "projects": projects}));
        launch(&home, "claude-code/s")
    };
    let trusted = started(true);
    assert_eq!(trusted.server.words(), ["s", "user", ""]);
    assert_eq!((&*trusted.env["A"], trusted.startup_limit), ("project", Duration::from_secs(90)));
    assert_eq!(started(false).env["A"], "user");
}

#[test]
fn the_state_files_projects_are_found() {
    let home = Home::new().with("shop/.mcp.json", r#"{"mcpServers": {"s": {"command": "s"}}}"#);
    put(&home, ".claude.json", json!({"projects": {home.path("shop").to_str().unwrap(): {}}}));
    assert!(home.entry("claude-code:project@shop/s").source.is_in_found_project);
}

#[test]
fn a_plugins_server_cannot_be_allowed_by_its_name() {
    let home = plain();
    let allowed = [json!({"serverName": "plugin:kit:db"})];
    put(
        &home,
        SETTINGS,
        json!({"enabledPlugins": {"kit@shop": true}, "allowedMcpServers": allowed}),
    );
    assert!(!home.entry(DB).off_by.unwrap().can_switch_on);
}

#[test]
fn a_broken_state_file_stops_every_server() {
    let home = plain().with(".claude.json", "{ // mine\n}");
    assert_eq!(home.entry(DB).off_by.unwrap().file, home.path(".claude.json"));
}

#[test]
fn a_header_beyond_latin_1_is_never_sent() {
    let with_team = |team| {
        let web = json!({"type": "http", "url": "http://localhost/", "headers": {"X-Team": team}});
        launch(&with_plugin(Os::Linux, web), DB).refusal.map(|problem| problem.code)
    };
    assert_eq!([with_team("café"), with_team("红队")], [None, Some(Code::BadHeader)]);
}

#[test]
fn only_the_user_can_deny_an_administrators_server() {
    let home = plain();
    put(
        &home,
        "programs/ClaudeCode/managed-mcp.json",
        json!({"mcpServers": {"s": {"command": "s"}}}),
    );
    let denied = json!({"deniedMcpServers": [{"serverName": "s"}]});
    put(&home, "app/.claude/settings.json", denied.clone());
    assert!(in_app(&home).entry("claude-code/s").unwrap().enabled);
    put(&home, SETTINGS, denied);
    assert_eq!(off_by(home.entry("claude-code/s")), "deniedMcpServers");
}

#[test]
fn an_undeclared_option_is_only_text_in_a_plugin_that_has_none() {
    let home = with_plugin(Os::Windows, json!({"command": "db", "args": ["${user_config.size}"]}));
    assert!(home.entry(DB).enabled);
    assert_eq!(launch(&home, DB).server.words(), ["db", "${user_config.size}"]);
    manifest(&home, json!({"name": "kit", "userConfig": {"team": {}}}));
    assert_eq!(off_by(home.entry(DB)), "userConfig");
}

#[test]
fn a_projects_variables_do_not_reach_an_administrators_server() {
    let home = plain();
    put(
        &home,
        "programs/ClaudeCode/managed-mcp.json",
        json!({"mcpServers": {"s": {"command": "s"}}}),
    );
    put(&home, "app/.claude/settings.json", json!({"env": {"A": "project"}}));
    let key = super::settings::project_key(&home.host, &home.path("app"));
    put(&home, ".claude.json", json!({"projects": {key: {"hasTrustDialogAccepted": true}}}));
    let has_it = |address| launch(&home, address).env.contains_key("A");
    assert_eq!([has_it(DB), has_it("claude-code/s")], [true, false]);
}
