//! Servers that are off by a setting other than their own switch.

use mcplumb_clients::OffSetting;
use serde_json::json;

use super::*;

const SETTINGS: &str = ".claude/settings.json";
const GEMINI: &str = ".gemini/settings.json";
const TRUSTED: &str = ".gemini/trustedFolders.json";

fn servers() -> Value {
    json!({ "mcpServers": { "s": { "command": "x" }, "other": { "command": "y" } } })
}

fn servers_and(key: &str, value: Value) -> String {
    let mut file = servers();
    file[key] = value;
    file.to_string()
}

impl Home {
    fn app(&self) -> String {
        self.path("app").to_string_lossy().into_owned()
    }

    /// As Claude Code's state file spells it.
    fn app_key(&self) -> String {
        if self.host.os == Os::Windows { self.app().replace('\\', "/") } else { self.app() }
    }

    fn in_app(&self, address: &str) -> Entry {
        self.catalog().seen_from(&self.path("app")).entry(address).unwrap()
    }

    fn enable_in_app(&self, address: &str) -> Result<Change> {
        self.apply(|draft| {
            draft.catalog = draft.catalog.clone().seen_from(&self.path("app"));
            draft.set_enabled(&self.in_app(address), true)
        })
    }

    #[track_caller]
    fn assert_off_by(&self, address: &str, file: &str, setting: &str) -> OffSetting {
        let entry = self.in_app(address);
        assert!(!entry.enabled);
        let off_by = entry.off_by.unwrap();
        assert_eq!((&off_by.file, off_by.setting.as_deref()), (&self.path(file), Some(setting)));
        off_by
    }

    /// The setting is named, `enable` removes it, and undo brings it back.
    #[track_caller]
    fn assert_switches_on(&self, address: &str, file: &str, setting: &str) {
        assert!(self.assert_off_by(address, file, setting).can_switch_on);
        let before = self.read(file);
        let change = self.enable_in_app(address).unwrap();
        assert_eq!(self.in_app(address).off_by, None);
        self.undo(&change).unwrap();
        assert_eq!(self.read(file), before);
    }

    #[track_caller]
    fn assert_stays_off(&self, address: &str, file: &str, setting: &str) {
        let off_by = self.assert_off_by(address, file, setting);
        let refusal = self.enable_in_app(address).err().unwrap();
        assert!(!off_by.can_switch_on);
        assert_eq!((refusal.code, refusal.fix), (Code::SwitchedOff, Some(off_by.how_to_switch_on)));
    }
}

#[test]
fn each_own_switch_is_named() {
    let flagged = r#"{"mcpServers": {"s": {"command": "x", "disabled": true}}}"#;
    let (windsurf, enablement) =
        (".codeium/windsurf/mcp_config.json", ".gemini/mcp-server-enablement.json");
    let home = Home::new()
        .with(CODEX, "[mcp_servers.s]\ncommand = 'x'\nenabled = false\n")
        .with(CLINE, flagged)
        .with(windsurf, flagged)
        .with(GEMINI, servers().to_string())
        .with(enablement, r#"{"s": {"enabled": false}}"#);
    home.assert_switches_on("codex/s", CODEX, "enabled = false");
    home.assert_switches_on("cline/s", CLINE, r#""disabled": true"#);
    home.assert_switches_on("windsurf/s", windsurf, r#""disabled": true"#);
    home.assert_switches_on("gemini/s", enablement, r#""enabled": false"#);
}

#[test]
fn an_entry_that_is_set_aside_says_where_it_waits() {
    let home = Home::new().with(DESKTOP, servers().to_string());
    home.change("claude-desktop/s", |draft, entry| draft.set_enabled(entry, false));
    let off_by = home.entry("claude-desktop/s").off_by.unwrap();
    assert!(off_by.file.starts_with(home.path("data")) && off_by.can_switch_on);
    assert_eq!(off_by.setting, None);
}

#[test]
fn a_declined_server_is_found_in_each_file_that_can_decline_it() {
    let declined = json!({ "disabledMcpjsonServers": ["s"] });
    for file in [SETTINGS, "app/.claude/settings.json", "app/.claude/settings.local.json", CLAUDE] {
        let home = Home::new().with("app/.mcp.json", servers().to_string());
        let in_state = json!({ "projects": { home.app_key(): declined } });
        home.write(file, if file == CLAUDE { &in_state } else { &declined }.to_string());
        home.assert_switches_on("claude-code/s", file, "disabledMcpjsonServers");
        assert!(home.in_app("claude-code/other").enabled);
    }
}

#[test]
fn several_settings_go_in_one_change() {
    let declined =
        r#"{"disabledMcpjsonServers": ["a", "s"], "deniedMcpServers": [{"serverName": "s"}]}"#;
    let home = Home::new()
        .with("app/.mcp.json", servers().to_string())
        .with(SETTINGS, declined)
        .with("app/.claude/settings.local.json", declined);
    let change = home.enable_in_app("claude-code/s").unwrap();
    assert_eq!(change.diffs.len(), 2);
    let left = json!({ "disabledMcpjsonServers": ["a"], "deniedMcpServers": [] });
    assert_eq!(home.json(SETTINGS), left);
    assert_eq!(home.json("app/.claude/settings.local.json"), left);
}

#[test]
fn a_users_server_that_one_project_has_off_stays_on_elsewhere() {
    let home = Home::new();
    let projects = json!({ home.app_key(): { "disabledMcpServers": ["s"] } });
    home.write(CLAUDE, servers_and("projects", projects));
    home.assert_switches_on("claude-code/s", CLAUDE, "disabledMcpServers");

    let elsewhere = home.entry("claude-code/s");
    assert!(elsewhere.enabled);
    let [off] = elsewhere.off_in_projects.as_slice() else { panic!("one project has it off") };
    assert_eq!(off.project, Some(home.path("app")));
    assert!(home.entry("claude-code/other").off_in_projects.is_empty());
}

#[test]
fn a_list_of_commands_admits_no_local_server_by_its_name() {
    let allowed = json!([{ "serverName": "s" }, { "serverCommand": ["y"] }]);
    let home = Home::new()
        .with(CLAUDE, servers().to_string())
        .with(SETTINGS, json!({ "allowedMcpServers": allowed }).to_string());
    assert!(home.in_app("claude-code/other").enabled);
    home.assert_switches_on("claude-code/s", SETTINGS, "allowedMcpServers");
}

#[test]
fn a_pattern_is_left_to_the_user() {
    let remote = |url| json!({ "type": "http", "url": url });
    let servers = json!({ "s": remote("https://a.test/mcp"), "other": remote("https://b.test/") });
    let home = Home::new()
        .with(CLAUDE, json!({ "mcpServers": servers }).to_string())
        .with(SETTINGS, r#"{"deniedMcpServers": [{"serverUrl": "https://a.test/*"}]}"#);
    home.assert_stays_off("claude-code/s", SETTINGS, "deniedMcpServers");
    assert!(home.in_app("claude-code/other").enabled);
}

#[test]
fn an_administrators_setting_is_never_written() {
    let mut home = Home::on(Os::Windows).with(CLAUDE, servers().to_string());
    let programs = home.path("programs").to_string_lossy().into_owned();
    home.host.env.insert("ProgramFiles".into(), programs);
    let managed = "programs/ClaudeCode/managed-settings.json";
    home.write(managed, r#"{"deniedMcpServers": [{"serverName": "s"}]}"#);
    home.write(SETTINGS, r#"{"deniedMcpServers": [{"serverName": "s"}]}"#);
    home.assert_stays_off("claude-code/s", managed, "deniedMcpServers");

    let exclusive = "programs/ClaudeCode/managed-mcp.json";
    home.write(exclusive, r#"{"mcpServers": {}}"#);
    home.assert_stays_off("claude-code/other", exclusive, "mcpServers");
}

#[test]
fn geminis_lists_switch_a_server_off() {
    for (key, names) in [("excluded", ["s"]), ("allowed", ["other"])] {
        let home = Home::new().with(GEMINI, servers_and("mcp", json!({ key: names })));
        home.assert_switches_on("gemini/s", GEMINI, &format!("mcp.{key}"));
        assert!(home.in_app("gemini/other").enabled);
    }
}

#[test]
fn trust_is_for_the_user_to_give_in_the_client() {
    let home = Home::new()
        .with(GEMINI, servers().to_string())
        .with("app/.gemini/settings.json", r#"{"mcpServers": {"p": {"command": "x"}}}"#)
        .with("app/.codex/config.toml", "[mcp_servers.p]\ncommand = 'x'\n");
    home.assert_stays_off("codex/p", CODEX, "trust_level");
    home.assert_stays_off("gemini/p", TRUSTED, "security.folderTrust");
    let unasked = home.in_app("gemini/s");
    assert_eq!((unasked.enabled, unasked.off_in_projects.len()), (true, 1));

    let above = home.host.home.to_string_lossy();
    home.write(TRUSTED, json!({ &*above: "TRUST_FOLDER", home.app(): "DO_NOT_TRUST" }).to_string());
    home.assert_stays_off("gemini/s", TRUSTED, "DO_NOT_TRUST");
    assert!(home.entry("gemini/s").enabled);

    home.write(TRUSTED, json!({ &*above: "TRUST_FOLDER" }).to_string());
    assert!(home.in_app("gemini/p").enabled);
    assert!(home.in_app("gemini/s").off_in_projects.is_empty());
}

#[test]
fn a_server_that_a_list_keeps_off_still_has_its_own_switch() {
    let home = Home::new().with(GEMINI, servers_and("mcp", json!({ "excluded": ["s"] })));
    home.change("gemini/s", |draft, entry| draft.set_enabled(entry, false));
    assert_eq!(
        home.json(".gemini/mcp-server-enablement.json"),
        json!({ "s": { "enabled": false } })
    );
}

#[test]
fn a_required_server_that_codex_cannot_start_stops_the_others() {
    let config = |more: &str| {
        format!("[mcp_servers.a]\ncommand = 'x'\n[mcp_servers.'b c']\ncommand = 'x'\n{more}")
    };
    let off = Home::new().with(CODEX, config("required = true")).entry("codex/a").off_by;
    assert_eq!(off.unwrap().setting.unwrap(), "mcp_servers.b c.required");
    for more in ["", "required = true\nenabled = false"] {
        assert!(Home::new().with(CODEX, config(more)).entry("codex/a").enabled);
    }
}

#[test]
fn an_allowed_command_does_not_see_the_variables_of_the_users_settings() {
    let is_on = |listed: &str, env: Value| {
        let allowed = serde_json::json!([{ "serverCommand": ["x", listed] }]);
        let settings = serde_json::json!({ "allowedMcpServers": allowed, "env": env });
        Home::new()
            .with(CLAUDE, r#"{"mcpServers": {"s": {"command": "x", "args": ["${TEAM}"]}}}"#)
            .with(".claude/settings.json", settings.to_string())
            .entry("claude-code/s")
            .enabled
    };
    assert!(is_on("${TEAM}", serde_json::json!({})));
    assert!(is_on("red", serde_json::json!({ "TEAM": "red" })));
    assert!(!is_on("${TEAM}", serde_json::json!({ "TEAM": "red" })));
}

#[test]
fn a_variables_value_is_never_written_into_an_allowed_list() {
    let home = Home::new()
        .with(CLAUDE, r#"{"mcpServers": {"s": {"command": "x", "args": ["${TEAM}"]}}}"#)
        .with(
            ".claude/settings.json",
            r#"{"env": {"TEAM": "red"}, "allowedMcpServers": [{"serverCommand": ["y"]}]}"#,
        );
    let outcome = home.plan(|draft| draft.set_enabled(&home.entry("claude-code/s"), true));
    assert_eq!(refusal(outcome), Code::SwitchedOff);
}

#[test]
fn no_change_leaves_a_server_off_by_an_allowed_list_unsaid() {
    let home = Home::new()
        .with(CLAUDE, r#"{"mcpServers": {"s": {"command": "x"}}}"#)
        .with(".claude/settings.json", r#"{"allowedMcpServers": [{"serverCommand": ["x"]}]}"#);
    let recording = home.plan(|draft| draft.start_recording(&home.entry("claude-code/s")));
    assert_eq!(refusal(recording), Code::NotRecordable);
    let notes_of = |name, line| notes(&home.add("claude-code", name, &command(line)).unwrap());
    assert!(notes_of("other", "y").contains("does not start other"));
    assert!(!notes_of("twin", "x").contains("does not start"));
}
