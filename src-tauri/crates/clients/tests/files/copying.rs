use serde_json::json;

use super::*;

fn copy(home: &Home, from: &str, to: &str) -> Change {
    let source = home.catalog().source(to).unwrap().clone();
    home.change(from, |draft, entry| draft.copy(entry, &source, &entry.name).map(drop))
}

#[test]
fn spelling_units_and_variables_are_translated() {
    let entry = json!({
        "type": "http",
        "url": "https://h/mcp",
        "timeout": 90_000,
        "headers": { "Authorization": "Bearer ${TOKEN}", "X-Team": "${TEAM}", "X-Plain": "p" },
    });
    let home = Home::new().with(CLAUDE, json!({ "mcpServers": { "s": entry } }).to_string());
    copy(&home, "claude-code/s", "codex");
    assert_eq!(
        home.read(CODEX),
        "[mcp_servers.s]\nurl = \"https://h/mcp\"\nhttp_headers = \
         { X-Plain = \"p\" }\nenv_http_headers = \
         { X-Team = \"TEAM\" }\nbearer_token_env_var = \
         \"TOKEN\"\ntool_timeout_sec = 90\n"
    );
    assert!(notes(&copy(&home, "codex/s", "vscode")).contains("no setting for the timeout"));
    assert_eq!(
        home.json(".config/Code/User/mcp.json")["servers"]["s"]["headers"]["Authorization"],
        "Bearer ${env:TOKEN}"
    );
    copy(&home, "codex/s", "gemini");
    assert_eq!(home.json(".gemini/settings.json")["mcpServers"]["s"], entry);

    assert!(
        notes(&copy(&home, "claude-code/s", "cline")).contains("${TOKEN} is not expanded there")
    );
    let cline = &home.json(CLINE)["mcpServers"]["s"];
    assert_eq!((&cline["type"], &cline["timeout"]), (&json!("streamableHttp"), &json!(90)));
}

#[test]
fn what_cannot_be_carried_over_is_named() {
    let home = Home::new().with(CLINE, r#"{"mcpServers": {"s": {"command": "x", "cwd": "/w", "autoApprove": ["t"], "metadata": {}, "disabled": true}}}"#);
    let notes = notes(&copy(&home, "cline/s", "claude-code"));
    assert!(
        ["working folder", "auto-approved", "metadata"].iter().all(|loss| notes.contains(loss)),
        "{notes}"
    );
    assert!(!home.entry("claude-code/s").enabled);
}

#[test]
fn claude_desktop_gets_a_remote_server_through_the_bridge_with_no_secret_in_its_arguments() {
    let home = Home::new().with(CLINE, r#"{"mcpServers": {"s": {"type": "streamableHttp", "url": "https://h/mcp?key=hunter2", "headers": {"X-Key": "hunter3"}}}}"#);
    assert!(copy(&home, "cline/s", "claude-desktop").uses_tap);
    let written = &home.json(DESKTOP)["mcpServers"]["s"];
    assert!(written.get("url").is_none() && !written["args"].to_string().contains("hunter"));
    assert_eq!(home.entry("claude-desktop/s").server, home.entry("cline/s").server);
}

#[test]
fn a_file_that_a_value_comes_from_is_still_found() {
    let entry = json!({ "type": "local", "command": ["x", "{file:./word.txt}"] });
    let home = Home::new()
        .with("app/.git/HEAD", "")
        .with("app/word.txt", "one")
        .with("app/opencode.json", json!({ "mcp": { "s": entry } }).to_string());
    for (to, address) in [("opencode:user", "opencode:user/s"), ("windsurf", "windsurf/s")] {
        copy(&home, "opencode:project/s", to);
        let launch = home.entry(address).launch(&home.host, &home.host.home);
        assert_eq!(local(&launch.server).args, ["one"], "{to}");
    }
}

#[test]
fn a_dollar_in_a_password_arrives_or_the_copy_is_refused() {
    let with_value = |value: &str| {
        let servers = json!({ "mcpServers": { "s": { "command": "x", "env": { "V": value } } } });
        let mut home = Home::new().with(DESKTOP, servers.to_string());
        home.host.env.insert("SET".into(), "other".into());
        home
    };
    let plan = |home: &Home, to: &str| {
        let source = home.catalog().source(to).unwrap().clone();
        home.plan(|draft| draft.copy(&home.entry("claude-desktop/s"), &source, "s").map(drop))
    };
    assert_eq!(refusal(plan(&with_value("pa$SET-x"), "copilot")), Code::UnresolvedVariable);
    for value in ["pa$word", "Xy7!$ecret"] {
        assert_eq!(refusal(plan(&with_value(value), "gemini")), Code::UnresolvedVariable);
    }
    for value in ["pa$word", "Bearer ${SET}"] {
        assert!(notes(&plan(&with_value(value), "copilot").unwrap()).contains("as a variable"));
    }
    assert!(!notes(&plan(&with_value("pa$SET-x"), "claude-code").unwrap()).contains("variable"));
}

#[test]
fn a_variable_that_only_the_first_client_has_is_named() {
    let server = json!({ "command": "x", "args": ["${TEAM}", "${OTHER}"] });
    let home = Home::new()
        .with(CLAUDE, json!({ "mcpServers": { "s": server } }).to_string())
        .with(".claude/settings.json", r#"{"env": {"TEAM": "red"}}"#);
    let notes = notes(&copy(&home, "claude-code/s", "cursor"));
    assert!(notes.contains("Set TEAM where Cursor is started"), "{notes}");
    assert!(!notes.contains("OTHER"), "{notes}");
}

#[test]
fn a_web_socket_keeps_its_type_in_claude_code() {
    let server = json!({ "type": "ws", "url": "ws://h/x" });
    let home = Home::new().with(CLAUDE, json!({ "mcpServers": { "s": server } }).to_string());
    copy(&home, "claude-code/s", "claude-code:project");
    assert_eq!(home.json("app/.mcp.json")["mcpServers"]["s"], server);
}
