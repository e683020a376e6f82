use mcplumb_clients::Os;
use serde_json::json;

use super::{HOUR, Home};

const VSCODE_WINDOW: &str = ".config/Code/logs/20260101T000000/window1";
const CURSOR_SESSION: &str = ".config/Cursor/logs/20260101T000000";

/// Each line that begins with a level gets a local time.
fn log(home: &Home, seconds_ago: u64, lines: &str) -> String {
    let time = home.ago(seconds_ago).to_zoned_datetime(jiff::tz::TimeZone::system());
    let time = time.strftime("%Y-%m-%d %H:%M:%S%.3f").to_string();
    let stamp = |line: &str| {
        if line.starts_with('[') { format!("{time} {line}\r\n") } else { format!("{line}\r\n") }
    };
    lines.lines().map(stamp).collect()
}

#[test]
fn vscodes_lines_get_their_verdicts() {
    let (local, remote) = (json!({"command": "uv"}), json!({"url": "http://127.0.0.1:1/mcp"}));
    let keyed = json!({"url": "http://127.0.0.1:1/mcp", "headers": {"Authorization": "Bearer x"}});
    let error = "[info] Connection state: Error";
    let up = "[info] Discovered 2 tools";
    for (entry, lines, wanted) in [
        (&local, format!("[warning] [server stderr] error: harmless\n{up}"), "connected"),
        (&local, format!("{up}\n[info] Stopping server s\n{error} Process exited"), "connected"),
        (&local, format!("{error} spawn uv ENOENT\n[info] Starting server s\n{up}"), "connected"),
        (&local, format!("{error} spawn uv ENOENT"), "failed command-not-found"),
        (&local, "[info] 连接状态: 错误 spawn uv ENOENT".into(), "failed command-not-found"),
        (
            &local,
            format!("[warning] [server stderr] listen EADDRINUSE :::80\n{error} Process exited"),
            "failed port-in-use",
        ),
        (
            &local,
            format!("{up}\n[warning] 2 tools have invalid JSON schemas and will be omitted"),
            "connected invalid-schema",
        ),
        (&remote, format!("{error} 404 status sending message to x: no"), "failed wrong-address"),
        (&remote, format!("{error} 401 status sending message to x"), "failed needs-sign-in"),
        (&keyed, format!("{error} 401 status sending message to x"), "failed credentials-refused"),
        (&remote, format!("{error} Error sending: TypeError: fetch failed"), "failed unreachable"),
        (&remote, format!("{up}\n{error} TypeError: terminated"), "failed"),
    ] {
        let home = Home::on(Os::Linux);
        home.write_servers(".config/Code/User/mcp.json", json!({"a/s": entry}), 2 * HOUR);
        let name = "mcpServer.mcp.config.usrlocal.as.log";
        let text = log(&home, HOUR, &format!("[info] Starting server a/s\n{lines}"));
        home.write(&format!("{VSCODE_WINDOW}/{name}"), text, HOUR);
        // A later window has not started it.
        home.write(&format!(".config/Code/logs/20260102T000000/window1/{name}"), "", 0);
        assert_eq!(home.verdict("vscode/a/s"), wanted, "{lines}");
    }
}

#[test]
fn a_workspaces_log_belongs_to_the_folder_that_its_window_had_open() {
    let mut home = Home::on(Os::Linux);
    for file in ["one/.vscode/mcp.json", "two/.vscode/mcp.json", ".config/Code/User/mcp.json"] {
        home.write_servers(file, json!({"s": {"command": "uv"}}), 2 * HOUR);
    }
    home.places.projects = vec![home.path("one"), home.path("two")];
    let folder = url::Url::from_file_path(home.path("two")).unwrap().to_string();
    let state = ".config/Code/User/workspaceStorage/9d54/workspace.json";
    home.write(state, json!({"folder": folder}).to_string(), HOUR);
    let host = log(&home, HOUR, "[info] Skipping acquiring lock for /x/workspaceStorage/9d54.");
    home.write(&format!("{VSCODE_WINDOW}/exthost/exthost.log"), host, HOUR);
    let lines = "[info] Starting server s\n[info] Connection state: Error spawn uv ENOENT";
    let file = format!("{VSCODE_WINDOW}/mcpServer.mcp.config.ws0.s.log");
    home.write(&file, log(&home, HOUR, lines), HOUR);
    let verdicts =
        ["project@one", "project@two", "user"].map(|at| home.verdict(&format!("vscode:{at}/s")));
    assert_eq!(verdicts, ["no log", "failed command-not-found", "no log"]);
}

#[test]
fn cursors_lines_get_their_verdicts() {
    let old = "window1/exthost/anysphere.cursor-mcp/MCP user-s.log";
    let start = "[info] Starting new stdio process with command: demo-runner -y demo";
    let up = "[info] Successfully connected to stdio server";
    let closed = "[info] Client closed for command\n[error] No server info found";
    for (file, lines, wanted) in [
        (old, format!("{start}\n[error] Server running on stdio\n undefined\n{up}"), "connected"),
        (old, format!("{start}\n{closed}\n{up}"), "connected"),
        (old, format!("{start}\n{up}\n[info] Handling DeleteClient action\n{closed}"), "connected"),
        (old, format!("{start}\n[error] listen EADDRINUSE :::80\n{closed}"), "failed port-in-use"),
        (
            old,
            format!("{start}\n[error] Client error for command spawn demo-runner ENOENT\n{closed}"),
            "failed command-not-found",
        ),
        (old, format!("{start}-old\n{closed}"), "no log"),
        (
            "mcp-server-user-s.log",
            "[info] [V2] Handling CreateClient action\n[warning] Connection failed: closed".into(),
            "failed failed-in-client",
        ),
    ] {
        let home = Home::on(Os::Linux);
        let entry = json!({"command": "demo-runner", "args": ["-y", "demo"]});
        home.write_servers(".cursor/mcp.json", json!({"s": entry}), 2 * HOUR);
        home.write(&format!("{CURSOR_SESSION}/{file}"), log(&home, HOUR, &lines), HOUR);
        assert_eq!(home.verdict("cursor/s"), wanted, "{lines}");
    }
}

#[test]
fn a_failure_is_only_a_warning_once_the_servers_script_has_changed() {
    let home = Home::on(Os::Linux);
    let entry = json!({"command": "no-such-node", "args": [home.path("s.js")]});
    home.write_servers(".config/Code/User/mcp.json", json!({"s": entry}), 2 * HOUR);
    let lines = "[info] Starting server s\n[info] Connection state: Error Process exited";
    let file = format!("{VSCODE_WINDOW}/mcpServer.mcp.config.usrlocal.s.log");
    home.write(&file, log(&home, HOUR, lines), HOUR);
    for (seconds_ago, wanted) in
        [(2 * HOUR, "failed failed-in-client"), (10, "failed failed-in-client?")]
    {
        home.write("s.js", "", seconds_ago);
        assert_eq!(home.verdict("vscode/s"), wanted);
    }
}

#[test]
fn a_remote_servers_lines_name_the_stream_the_sign_in_or_the_call() {
    let up = "[info] Handling CreateClient action\n[info] Successfully connected to sse server";
    let idle = "[error] Client error for command SSE error: terminated: Body Timeout Error";
    let failed = |words: &str| format!("[error] Error calling tool 'get': {words}");
    let lost = failed("Error POSTing to endpoint (HTTP 404): Session not found");
    let refused = "[info] Handling CreateClient action\n[error] Error in MCP: invalid_scope";
    for (lines, wanted) in [
        (format!("{up}\n{idle}"), "connected"),
        (format!("{up}\n{idle}\n{}", failed("Not connected")), "connected stream-cut?"),
        (format!("{up}\n{lost}"), "connected session-expired?"),
        (format!("{up}\n{}", failed("Missing X server")), "connected tool-always-fails?"),
        (refused.to_owned(), "failed sign-in"),
    ] {
        let home = Home::on(Os::Linux);
        home.write_servers(".cursor/mcp.json", json!({"s": {"url": "https://a.test"}}), 2 * HOUR);
        let file = format!("{CURSOR_SESSION}/mcp-server-user-s.log");
        home.write(&file, log(&home, HOUR, &lines), HOUR);
        assert_eq!(home.verdict("cursor/s"), wanted, "{lines}");
    }
}
