use mcplumb_findings::Code;
use serde_json::{Value, json};

use crate::logs::{Event, Failure, Logs};
use crate::testing::{Home, command, notes, refusal};
use crate::{Entry, Server};

const USER: &str = ".copilot/mcp-config.json";
const SETTINGS: &str = ".copilot/settings.json";
const SHARED: &str = "app/.mcp.json";

fn file(servers: Value) -> String {
    json!({ "mcpServers": servers }).to_string()
}

fn one(name: &str) -> String {
    file(json!({ name: { "command": "run" } }))
}

/// With the project trusted, and these plugins of the marketplace `m` installed.
fn home_with(plugins: &[&str]) -> Home {
    let home = Home::new();
    let record = |name: &&str| json!({ "name": name, "marketplace": "m", "enabled": true });
    let records: Vec<Value> = plugins.iter().map(record).collect();
    let state = json!({ "trustedFolders": [home.path("app")], "installedPlugins": records });
    home.with(".copilot/config.json", format!("// Managed automatically.\n{state}"))
}

fn addresses(home: &Home) -> Vec<String> {
    home.catalog().entries().into_iter().map(|entry| entry.address).collect()
}

fn setting_of(entry: &Entry) -> Option<&str> {
    entry.off_by.as_ref()?.setting.as_deref()
}

#[test]
fn a_shared_file_is_listed_under_the_clients_that_are_installed() {
    let untyped = file(json!({ "db": { "url": "http://h/mcp" } }));
    assert_eq!(addresses(&Home::new().with(SHARED, &untyped)), ["claude-code/db"]);

    let home = home_with(&[]).with(SHARED, &untyped);
    assert_eq!(addresses(&home), ["copilot/db"]);
    assert_eq!(home.codes(), []);
    home.change("claude-code/db", |draft, entry| draft.update(entry, "db", &command("run")));
    assert_eq!(home.entry("copilot/db").server, command("run"));

    home.write(".claude.json", "{}");
    assert_eq!(addresses(&home), ["claude-code/db", "copilot/db"]);
}

#[test]
fn what_is_written_to_a_shared_file_suits_claude_code() {
    let home = home_with(&[]).with(".claude.json", "{}").with(SHARED, one("db"));
    home.change("copilot/db", |draft, entry| {
        draft.update(entry, "db", &Server::remote("http://h/mcp"))
    });
    assert_eq!(home.json(SHARED)["mcpServers"]["db"]["type"], "http");
    let change = home.add("copilot:project", "notes", &command("run $FOLDER")).unwrap();
    assert!(notes(&change).contains("does not fill in FOLDER"));
    assert_eq!(home.codes(), []);
    let change = home.add("claude-code:project", "/db", &command("run")).unwrap();
    assert!(notes(&change).contains("cannot use /db"));
}

#[test]
fn a_folder_has_only_one_file_that_is_read() {
    let home = home_with(&[]).with("app/.github/mcp.json", r#"{"a": {"command": "run"}}"#);
    home.add("copilot:project", "b", &command("run")).unwrap();
    assert_eq!(addresses(&home), ["copilot/a", "copilot/b"]);
    assert!(home.entry("copilot/a").source.unread.is_none());

    home.write("app/.github/mcp.json", one("a"));
    home.write(SHARED, one("c"));
    assert_eq!(home.entry("copilot/a").off_by.unwrap().file, home.path(SHARED));
}

#[test]
fn a_stronger_entry_wins_only_if_it_is_loaded() {
    let home = home_with(&["kit"]).with(USER, one("db")).with(SHARED, one("db"));
    let winners = || home.entry("copilot:user/db").overridden_by;
    assert_eq!(winners(), ["copilot:project@app"]);
    for unloaded in [format!("// Ours\n{}", one("db")), file(json!({ "db": { "command": 1 } }))] {
        home.write(SHARED, unloaded);
        assert_eq!(winners(), [""; 0]);
    }

    home.write(SHARED, one("db"));
    home.write(".copilot/installed-plugins/m/kit/.mcp.json", one("db"));
    assert_eq!(home.entry("copilot:project/db").overridden_by, ["copilot:plugin@kit"]);

    home.write(".copilot/config.json", "{}");
    assert_eq!(setting_of(&home.entry("copilot:project/db")), Some("trustedFolders"));
    assert_eq!(winners(), [""; 0]);
}

#[test]
fn off_is_a_list_in_the_settings_and_on_overrides_the_flag() {
    let servers = file(json!({ "db": { "command": "run", "disabled": true } }));
    let home = home_with(&[]).with(USER, &servers);
    assert_eq!(setting_of(&home.entry("copilot/db")), Some("\"disabled\": true"));
    home.change("copilot/db", |draft, entry| draft.set_enabled(entry, true));
    assert!(home.entry("copilot/db").enabled);
    home.change("copilot/db", |draft, entry| draft.set_enabled(entry, false));
    assert!(!home.entry("copilot/db").enabled);
    let expected = json!({ "enabledMcpServers": ["db"], "disabledMcpServers": ["db"] });
    assert_eq!((home.json(SETTINGS), home.read(USER)), (expected, servers));
}

#[test]
fn a_plugins_server_runs_in_its_folder_and_follows_its_switch() {
    let root = ".copilot/installed-plugins/m/kit";
    let servers = json!({ "db": { "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/db.js"] } });
    let manifest = json!({ "name": "kit", "mcpServers": servers }).to_string();
    let home = home_with(&["kit"]).with(&format!("{root}/.claude-plugin/plugin.json"), manifest);
    let entry = home.entry("copilot/db");
    let launch = entry.launch(&home.host, &home.path("app"));
    assert!(entry.enabled);
    assert_eq!(launch.cwd, home.path(root));
    assert_eq!(launch.server.words()[1], format!("{}/db.js", launch.env["PLUGIN_ROOT"]));

    home.write(SETTINGS, r#"{"enabledPlugins": {"other@m": true}}"#);
    assert_eq!(setting_of(&home.entry("copilot/db")), Some("enabledPlugins.kit@m"));
    home.change("copilot/db", |draft, entry| draft.set_enabled(entry, true));
    assert_eq!(home.json(SETTINGS)["enabledPlugins"]["kit@m"], true);
}

#[test]
fn a_plugin_of_no_marketplace_goes_by_its_record() {
    for enabled in [true, false] {
        let home = Home::new().with("kit/.mcp.json", one("db"));
        let record = json!({ "name": "kit", "cache_path": home.path("kit"), "enabled": enabled });
        home.write(".copilot/config.json", json!({ "installedPlugins": [record] }).to_string());
        home.write(SETTINGS, r#"{"enabledPlugins": {}}"#);
        assert_eq!(home.entry("copilot/db").enabled, enabled);
    }
}

#[test]
fn a_repositorys_list_counts_only_as_strict_json() {
    for (start, is_on) in [("", false), ("// Ours\n", true), ("\u{feff}", true)] {
        let list = format!(r#"{start}{{"disabledMcpServers": ["db"]}}"#);
        let home =
            home_with(&[]).with(SHARED, one("db")).with("app/.github/copilot/settings.json", list);
        assert_eq!(home.entry("copilot/db").enabled, is_on, "{start}");
    }
}

#[test]
fn variables_are_filled_in_as_it_does() {
    let env = json!({ "NAMED": "V", "KEPT": "${GITHUB_TOKEN}", "V": "own", "W": "$V" });
    let entry = json!({ "command": "run", "args": ["$V", "${NO:-d}${EMPTY:-e}"], "env": env, "cwd": "~/x" });
    let mut home = home_with(&[]).with(USER, file(json!({ "db": entry })));
    home.host.env.extend([("GITHUB_TOKEN".into(), "fake".into()), ("V".into(), "ours".into())]);
    home.host.env.insert("EMPTY".into(), String::new());
    let launch = home.entry("copilot/db").launch(&home.host, &home.path("app"));
    assert_eq!(launch.server.words(), ["run", "own", "d"]);
    let values = ["NAMED", "KEPT", "W", "GITHUB_TOKEN"].map(|name| launch.env.get(name).cloned());
    let expected = [Some("ours"), Some("${GITHUB_TOKEN}"), Some("ours"), None];
    assert_eq!(values, expected.map(|value| value.map(String::from)));
    assert_eq!(launch.cwd, home.path("x"));
    assert_eq!(home.codes(), [Code::UnresolvedVariable]);
}

#[test]
fn only_what_it_refuses_is_an_error() {
    for (content, codes) in [
        (format!("\u{feff}// Mine\n{}", one("db")), vec![]),
        (file(json!({ "db": { "type": "local", "command": "run", "headers": 1 } })), vec![]),
        ("{}".into(), vec![Code::NotATable]),
        (file(json!({ "db": { "command": "run", "timeout": 0 } })), vec![Code::ValueType]),
        (file(json!({ "db": { "command": "run", "tools": "*" } })), vec![Code::ValueType]),
        (file(json!({ "db": { "url": "${BASE}/mcp" } })), vec![Code::BadUrl]),
    ] {
        assert_eq!(home_with(&[]).with(USER, &content).codes(), codes, "{content}");
    }
}

#[test]
fn a_header_that_would_be_taken_for_a_variable_is_not_recorded() {
    let entry = json!({ "url": "http://h/mcp", "headers": { "X-Stage": "CI" } });
    let mut home = home_with(&[]).with(USER, file(json!({ "db": entry })));
    let record = |home: &Home| home.plan(|draft| draft.start_recording(&home.entry("copilot/db")));
    assert!(record(&home).is_ok());
    home.host.env.insert("CI".into(), "true".into());
    assert_eq!(refusal(record(&home)), Code::NotRecordable);
}

#[test]
fn only_the_latest_sessions_failure_counts() {
    let start = "2027-01-01T07:00:00.000Z [INFO] Workspace initialized: s1 (checkpoints: 0)\n";
    let failure = r#"2027-01-01T07:00:01.000Z [WARNING] [rust:x] MCP server connection failed "#;
    let record = json!({ "server_name": "db", "raw_error": "exited", "stderr_detail": "boom" });
    let home = home_with(&[])
        .with(USER, one("db"))
        .with(".copilot/logs/process-100-1.log", format!("{start}{failure}{record}\n"))
        .with(".copilot/logs/process-101-1.log", "2027-01-01T07:00:02.000Z [INFO] Plugins\n");
    let about = format!("id: s1\ncwd: {}\n", home.path("app").display());
    home.write(".copilot/session-state/s1/workspace.yaml", about);
    let latest = || {
        Logs::new(&home.host, &home.host.home, Default::default()).latest(&home.entry("copilot/db"))
    };
    let lines = latest().unwrap().lines;
    assert_eq!(lines[0].text, "boom");
    assert_eq!(lines[1].event, Some(Event::Failed(Failure::Other)));
    home.write(".copilot/logs/process-102-1.log", start);
    assert!(latest().is_none());
}
