//! The expected values are what Qwen Code 0.24 did in tests/differential.

use std::time::Duration;

use mcplumb_findings::Code;
use serde_json::{Value, json};

use crate::file::fingerprint;
use crate::launch::{Gap, Launch};
use crate::testing::{Home, command, refusal};
use crate::{Entry, Pair, RemoteAddress, RemoteTransport, Transport};

const SETTINGS: &str = ".qwen/settings.json";
const PROJECT: &str = "app/.qwen/settings.json";

fn servers(entry: Value) -> String {
    json!({ "mcpServers": { "s": entry } }).to_string()
}

fn with_server(entry: Value) -> Home {
    let mut home = Home::new().with(SETTINGS, servers(entry));
    let system = home.path("system/settings.json").to_string_lossy().into();
    home.host.env.insert("QWEN_CODE_SYSTEM_SETTINGS_PATH".into(), system);
    home
}

fn launch(home: &Home) -> Launch {
    home.entry("qwen/s").launch(&home.host, &home.path("app"))
}

fn in_app(home: &Home, address: &str) -> Entry {
    home.catalog().seen_from(&home.path("app")).entry(address).unwrap()
}

fn approve(home: &Home, sorted_entry: &str) {
    let decision = json!({ "hash": fingerprint(sorted_entry), "status": "approved" });
    let all = json!({ home.path("app").to_string_lossy(): { "s": decision } });
    home.write(".qwen/mcpApprovals.json", all.to_string());
}

#[test]
fn the_key_of_the_url_is_the_transport() {
    let home = Home::new();
    for (transport, key) in [(RemoteTransport::Http, "httpUrl"), (RemoteTransport::Sse, "url")] {
        let server = RemoteAddress { transport, ..RemoteAddress::new("http://a/") }.into();
        home.add("qwen", key, &server).unwrap();
        assert_eq!(home.json(SETTINGS)["mcpServers"][key], json!({ key: "http://a/" }));
        assert_eq!(home.entry(&format!("qwen/{key}")).server, server);
    }
    let http = home.entry("qwen/httpUrl").server;
    home.change("qwen/url", |draft, entry| draft.update(entry, "url", &http));
    assert_eq!(home.json(SETTINGS)["mcpServers"]["url"], json!({ "httpUrl": "http://a/" }));
}

#[test]
fn a_type_is_ignored_with_a_warning() {
    let home = with_server(json!({ "type": "http", "url": "http://a/" }));
    assert_eq!(home.entry("qwen/s").server.transport(), Transport::Sse);
    assert_eq!(home.codes(), [Code::TypeSpelling]);
}

#[test]
fn recording_goes_there_and_back() {
    for entry in [
        json!({ "httpUrl": "http://a/", "headers": { "X-Team": "$TEAM" } }),
        json!({ "url": "http://a/" }),
        json!({ "type": "http", "url": "http://a/" }),
    ] {
        let home = with_server(entry);
        let (before, server) = (home.read(SETTINGS), home.entry("qwen/s").server);
        home.change("qwen/s", |draft, entry| draft.start_recording(entry));
        assert_eq!(home.entry("qwen/s").server, server);
        home.change("qwen/s", |draft, entry| draft.stop_recording(entry));
        assert_eq!(home.read(SETTINGS), before);
    }
}

#[test]
fn its_lists_add_up_and_take_patterns() {
    let home = with_server(json!({ "command": "x" }));
    for (system, project, is_on) in [
        (json!({ "allowed": ["other"] }), json!({ "allowed": ["?"] }), true),
        (json!({}), json!({ "allowed": [] }), false),
        (json!({ "excluded": ["s*"] }), json!({}), false),
    ] {
        home.write("system/settings.json", json!({ "mcp": system }).to_string());
        home.write(PROJECT, json!({ "mcp": project }).to_string());
        assert_eq!(in_app(&home, "qwen/s").enabled, is_on, "{system} {project}");
    }
}

#[test]
fn off_is_the_excluded_list() {
    let home = with_server(json!({ "command": "x" }));
    home.change("qwen/s", |draft, entry| draft.set_enabled(entry, false));
    assert_eq!(home.json(SETTINGS)["mcp"], json!({ "excluded": ["s"] }));
    home.change("qwen/s", |draft, entry| draft.set_enabled(entry, true));
    assert!(home.entry("qwen/s").enabled);
}

#[test]
fn the_systems_entry_beats_the_projects() {
    let home = with_server(json!({ "command": "x" }))
        .with(PROJECT, servers(json!({ "command": "y" })))
        .with("system/settings.json", servers(json!({ "command": "z" })));
    assert_eq!(home.entry("qwen:project/s").overridden_by, ["qwen:system"]);
}

#[test]
fn a_projects_server_is_on_only_as_it_was_approved() {
    let mut home = Home::new()
        .with(PROJECT, servers(json!({ "command": "x", "args": ["$A"], "description": "d" })));
    home.host.env.insert("A".into(), "1".into());
    assert!(!home.entry("qwen/s").enabled);
    approve(&home, r#"{"args":["1"],"command":"x"}"#);
    assert!(home.entry("qwen/s").enabled);
    home.host.env.insert("A".into(), "2".into());
    assert!(!home.entry("qwen/s").enabled);
}

#[test]
fn reads_claude_codes_file_once_it_is_installed_and_leaves_it_to_that_client() {
    let home =
        Home::new().with("app/.mcp.json", servers(json!({ "type": "http", "url": "http://a/" })));
    assert!(home.catalog().entry("qwen/s").is_err());
    approve(&home, r#"{"httpUrl":"http://a/"}"#);
    let entry = home.entry("qwen/s");
    assert!(entry.enabled && entry.needs_acceptance());
    assert_eq!(entry.server.transport(), Transport::Http);
    assert_eq!(
        refusal(home.plan(|draft| draft.update(&entry, "s", &command("y")))),
        Code::NotYours
    );
    home.change("claude-code/s", |draft, entry| draft.update(entry, "s", &command("y")));
}

#[test]
fn expands_without_defaults_from_its_own_files_but_not_an_untrusted_projects() {
    let entry = json!({ "command": "x", "args": ["$A", "${B}", "${C:-c}", "$D"] });
    let settings = json!({ "mcpServers": { "s": entry }, "env": { "A": "weak", "B": "b" } });
    let home = with_server(Value::Null)
        .with(SETTINGS, settings.to_string())
        .with(".qwen/.env", "A=a\n")
        .with("app/.env", "D=d\n");
    let launch = launch(&home);
    assert_eq!(launch.server.words(), ["x", "a", "b", "${C:-c}", "$D"]);
    assert_eq!(launch.gaps, [Gap::VariableFile(home.path("app/.env"))]);
}

#[test]
fn waits_for_the_shorter_of_its_two_limits() {
    for (entry, milliseconds) in [
        (json!({ "command": "x" }), 30_000),
        (json!({ "httpUrl": "http://a/", "timeout": 600_000 }), 5000),
        (json!({ "command": "x", "discoveryTimeoutMs": 90_000 }), 60_000),
        (json!({ "command": "x", "timeout": 60 }), 60),
    ] {
        assert_eq!(launch(&with_server(entry)).startup_limit, Duration::from_millis(milliseconds));
    }
}

#[test]
fn names_itself_after_the_entry() {
    let entry = with_server(json!({ "command": "x" })).entry("qwen/s");
    assert_eq!(entry.speech().info_for("s")["name"], "qwen-cli-mcp-client-s");
}

#[test]
fn an_extensions_server_has_a_switch_among_the_preferences() {
    let manifest =
        json!({ "name": "kit", "mcpServers": { "s": { "command": "${extensionPath}" } } });
    let home = Home::new().with(".qwen/extensions/kit/qwen-extension.json", manifest.to_string());
    assert!(home.entry("qwen/s").server.words()[0].ends_with("kit"));
    home.change("qwen/s", |draft, entry| draft.set_enabled(entry, false));
    let preferences = home.json(".qwen/extensions/extension-preferences.json");
    assert_eq!(preferences, json!({ "disabledMcpServers": { "kit": ["s"] } }));
    assert!(!home.entry("qwen/s").enabled);
}

#[test]
fn an_agent_plugin_loses_its_sse_servers_and_its_authorization() {
    let schema = |name| format!("https://agent-plugins.org/schemas/1.0.0/{name}.schema.json");
    let headers = json!({ "Authorization": "Bearer fake", "X-Team": "a" });
    let entries = json!({
        "new": { "type": "streamable-http", "url": "https://a/", "headers": headers },
        "old": { "type": "sse", "url": "https://a/" },
    });
    let manifest = json!({ "$schema": schema("plugin"), "name": "kit" });
    let servers = json!({ "$schema": schema("mcp"), "mcpServers": entries });
    let home = Home::new()
        .with(".qwen/extensions/kit/plugin.json", manifest.to_string())
        .with(".qwen/extensions/kit/mcp.json", servers.to_string());
    assert_eq!(home.entry("qwen/new").server.headers(), [Pair::new("X-Team", "a")]);
    assert!(home.entry("qwen/new").enabled && !home.entry("qwen/old").enabled);
}

#[test]
fn finds_a_project_by_the_start_of_a_chat() {
    let home = Home::new().with("shop/.qwen/settings.json", servers(json!({ "command": "x" })));
    let first = json!({ "cwd": home.path("shop"), "message": "long ".repeat(10_000) });
    home.write(".qwen/projects/-shop/chats/1.jsonl", first.to_string());
    assert!(home.entry("qwen:project@shop/s").source.is_in_found_project);
}
