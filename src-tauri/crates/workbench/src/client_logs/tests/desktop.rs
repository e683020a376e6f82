use mcplumb_clients::Os;
use serde_json::json;

use super::{HOUR, Home};

const CONFIG: &str = ".config/Claude/claude_desktop_config.json";
const LOG: &str = ".config/Claude/logs/mcp-server-s.log";
const ENTRY: &str = "claude-desktop/s";

/// `@` stands for a line's time and name.
const START: &str = r#"@ [info] Initializing server... { metadata: undefined }
@ [info] Using MCP server command: /opt/bin/demo-runner with args and path: {
  metadata: {
    args: [ '-y', 'demo', [length]: 2 ],
    paths: [
      '/opt/bin',
      "/home/o'neil/bin",
      [length]: 2
    ]
  }
} %o
@ [info] Server started and connected successfully { metadata: undefined }
@ [info] Message from client: {"method":"initialize","jsonrpc":"2.0","id":0} { metadata: undefined }
"#;
const ANSWER: &str = r#"@ [info] Message from server: {"jsonrpc":"2.0","id":0,"result":{}}
"#;
const DEATH: &str = "@ [info] Server transport closed { metadata: undefined }
@ [info] Client transport closed { metadata: undefined }
@ [info] Server transport closed unexpectedly, this is likely due to the process exiting early.
@ [error] Server disconnected. { metadata: { context: 'connection', stack: undefined } }
";
const QUIT: &str = "@ [info] Client transport closed { metadata: undefined }\n";

fn log(home: &Home, seconds_ago: u64, parts: &[&str]) -> String {
    parts.concat().replace("@ ", &format!("{:.3} [s] ", home.ago(seconds_ago)))
}

/// No machine has this command. One that was installed after the attempt would change the verdict.
fn entry() -> serde_json::Value {
    json!({"command": "demo-runner", "args": ["-y", "demo"]})
}

/// The entry is two hours old, and the log one.
fn with_log(parts: &[&str]) -> Home {
    let home = Home::on(Os::Linux);
    home.write_servers(CONFIG, json!({"s": entry()}), 2 * HOUR);
    home.write(LOG, log(&home, HOUR, parts), HOUR);
    home
}

fn failed_call(id: u32, words: &str) -> String {
    let call = json!({"method": "tools/call", "params": {"name": "find"}, "id": id});
    let answer = json!({"id": id, "result": {"isError": true, "content": [{"text": words}]}});
    format!("@ [info] Message from client: {call}\n@ [info] Message from server: {answer}\n")
}

#[test]
fn each_course_of_a_start_gets_its_verdict() {
    let cancel = "@ [info] Message from client: method=\"notifications/cancelled\" params\n";
    let junk = "@ [error] Unexpected token 'S', \"Starting\" is not valid JSON {\n  stack: ''\n}\n";
    let refusal = "@ [info] Message from server: id=0 error(code=-32602)\n";
    let (once, twice) = (failed_call(1, "nothing there"), failed_call(2, "nothing there"));
    for (parts, wanted) in [
        (&[START][..], "does not say"),
        (&[START, "Error: optional thing is off\n", ANSWER], "connected"),
        (&[START, "@ [info] Message from server: id=0 result\n"], "connected"),
        (&[START, ANSWER, QUIT, DEATH], "connected"),
        (&[START, DEATH, START, ANSWER], "connected"),
        (&[START, ANSWER, START, "boom\n", DEATH], "failed failed-in-client"),
        (&[START, "Error: listen EADDRINUSE :::3000\n", DEATH], "failed port-in-use"),
        (&[START, ANSWER, "boom\n", DEATH], "failed failed-in-client"),
        (&[START, cancel, QUIT, DEATH], "failed slow-start"),
        (&[START, junk, cancel, QUIT, DEATH], "failed stdout-junk"),
        (&[START, junk, ANSWER], "connected stdout-junk?"),
        (&[START, refusal], "failed failed-in-client"),
        (&[START, "@ [error] spawn demo-runner ENOENT\n", DEATH], "failed command-not-found"),
        (&[START, "@ [error] spawn /opt/bin/demo-runner EACCES\n", DEATH], "failed not-executable"),
        (&[START, ANSWER, &once], "connected"),
        (&[START, ANSWER, &once, &twice], "connected tool-always-fails?"),
    ] {
        assert_eq!(with_log(parts).verdict(ENTRY), wanted, "{}", parts[1..].concat());
    }
}

#[test]
fn the_finding_quotes_the_servers_telling_line() {
    let home = with_log(&[START, "TypeError: x is 坏的\n    at main (a.js:1)\nNode.js v20", DEATH]);
    assert!(home.message(ENTRY).ends_with("The server had written “TypeError: x is 坏的”."));
}

#[test]
fn the_log_is_found_on_every_system_whatever_its_line_ends_and_bytes() {
    let store = "AppData/Local/Packages/Claude_abc/LocalCache";
    let (in_store, store_logs) =
        (format!("{store}/Roaming/Claude"), format!("{store}/Local/Claude/logs"));
    for (os, config, logs) in [
        (Os::Mac, "Library/Application Support/Claude", "Library/Logs/Claude"),
        (Os::Windows, "AppData/Roaming/Claude", "AppData/Roaming/Claude/logs"),
        (Os::Windows, "AppData/Roaming/Claude", "AppData/Local/Claude/Logs"),
        (Os::Windows, &in_store, &store_logs),
    ] {
        let home = Home::on(os);
        let config = format!("{config}/claude_desktop_config.json");
        home.write_servers(&config, json!({"s": entry()}), 2 * HOUR);
        let text = |part| log(&home, HOUR, &[part]).replace('\n', "\r\n").into_bytes();
        let bytes = [text(START), b"bad \xff byte\r\n".to_vec(), text(DEATH)].concat();
        home.write(&format!("{logs}/mcp-server-s.log"), bytes, HOUR);
        assert!(home.message(ENTRY).ends_with("“bad \u{fffd} byte”."), "{logs}");
    }
}

#[test]
fn an_attempt_may_begin_in_the_rotated_file() {
    let home = with_log(&[DEATH]);
    home.write(&LOG.replace("-s.", "-s1."), log(&home, HOUR, &[START, "boom\n"]), HOUR);
    assert!(home.message(ENTRY).ends_with("“boom”."));
}

#[test]
fn the_shared_log_gives_each_server_only_its_own_lines() {
    let home = Home::on(Os::Linux);
    home.write_servers(CONFIG, json!({"a/b": entry(), "a": entry(), "b": entry()}), 2 * HOUR);
    let time = format!("{:.3}", home.ago(HOUR));
    let text = format!(
        "{time} [error] [a/b] spawn demo-runner ENOENT\n{time} [info] [a] Message from server: id=0 result\n"
    );
    home.write(".config/Claude/logs/mcp.log", text, HOUR);
    let verdicts = ["a/b", "a", "b"].map(|name| home.verdict(&format!("claude-desktop/{name}")));
    assert_eq!(verdicts, ["failed command-not-found", "connected", "no log"]);
}

#[test]
fn no_secret_of_the_log_is_shown() {
    let stderr = "using swordfish-77\nAuthorization: Bearer abcdefgh12345678\n\
        -----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7\n\
        -----END PRIVATE KEY-----\nError: bad key swordfish-77\n";
    let home = with_log(&[START, stderr, DEATH]);
    let mut entry = entry();
    entry["env"] = json!({"API_KEY": "swordfish-77"});
    home.write_servers(CONFIG, json!({"s": entry}), 2 * HOUR);
    let review = home.review(ENTRY).unwrap();
    let shown = json!([review.excerpt, review.diagnoses[0].finding]).to_string();
    assert!(shown.contains("Error: bad key"));
    for secret in ["swordfish", "abcdefgh", "MIIEvQ"] {
        assert!(!shown.contains(secret), "{shown}");
    }
}

#[test]
fn an_edit_outdates_the_log_of_that_entry_alone() {
    let home = with_log(&[START, "boom\n", DEATH]);
    assert_eq!(home.verdict(ENTRY), "failed failed-in-client");
    home.write_servers(CONFIG, json!({"s": entry(), "other": entry()}), 20);
    assert_eq!(home.verdict(ENTRY), "failed failed-in-client");

    let mut edited = entry();
    edited["env"] = json!({"MODE": "a"});
    home.write_servers(CONFIG, json!({"s": edited}), 10);
    assert_eq!(home.verdict(ENTRY), "no log");
    home.write(LOG, log(&home, 5, &[START, "boom\n", DEATH]), 5);
    assert_eq!(home.verdict(ENTRY), "failed failed-in-client");
}

#[test]
fn at_first_sight_of_a_newer_file_the_command_line_decides() {
    let other = json!({"command": "demo-runner", "args": ["-y", "other"]});
    for (entry, seconds_ago, wanted) in [
        (entry(), HOUR - 2, "failed failed-in-client"),
        (entry(), 10, "failed failed-in-client?"),
        (other.clone(), 10, "no log"),
        // Until it is restarted, it starts what it read before.
        (other, 2 * HOUR, "no log"),
    ] {
        let home = with_log(&[START, "boom\n", DEATH]);
        home.write_servers(CONFIG, json!({"s": entry}), seconds_ago);
        assert_eq!(home.verdict(ENTRY), wanted, "{entry} {seconds_ago}");
    }
}

#[test]
fn a_log_from_months_ago_is_left_out_and_nothing_is_stored_without_a_log() {
    let home = Home::on(Os::Linux);
    home.write_servers(CONFIG, json!({"s": entry()}), 3000 * HOUR);
    assert_eq!(home.verdict(ENTRY), "no log");
    home.write(LOG, log(&home, 2000 * HOUR, &[START, DEATH]), 2000 * HOUR);
    assert_eq!(home.verdict(ENTRY), "no log");
    assert!(!home.surroundings.data_dir.exists());
}

#[test]
fn on_windows_the_path_is_that_of_any_servers_last_start() {
    let home = Home::on(Os::Windows);
    let config = "AppData/Roaming/Claude/claude_desktop_config.json";
    home.write_servers(config, json!({"new": entry()}), 0);
    let host = &home.surroundings.host;
    let path = || home.catalog().entry("claude-desktop/new").unwrap().own_path(host, &host.home);
    assert!(path().is_none());
    let text = log(&home, HOUR, &[START]).replace("'/opt/bin'", r"'C:\\Program Files\\nodejs'");
    home.write("AppData/Roaming/Claude/logs/mcp-server-s.log", text, HOUR);
    assert_eq!(path().unwrap().path, r"C:\Program Files\nodejs;/home/o'neil/bin");
}

#[cfg(unix)]
#[test]
fn a_folder_joins_the_logged_path_only_if_it_is_newer_by_the_logs_own_clock() {
    let home = with_log(&[START]);
    home.write_servers(CONFIG, json!({"s": entry()}), 0);
    let host = &home.surroundings.host;
    let text = std::fs::read_to_string(host.home.join(LOG)).unwrap();
    let logged: jiff::Timestamp = text.split(' ').next().unwrap().parse().unwrap();
    let folder = host.home.join(".local/bin");
    std::fs::create_dir_all(&folder).unwrap();
    for (micros_later, is_on_path) in [(0, false), (900, false), (1000, true)] {
        let micros = logged.as_microsecond() as u64 + micros_later;
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_micros(micros);
        std::fs::File::open(&folder).unwrap().set_modified(time).unwrap();
        let own = home.catalog().entry(ENTRY).unwrap().own_path(host, &host.home).unwrap();
        assert_eq!(own.path.contains(".local/bin"), is_on_path, "{micros_later}");
    }
}

#[test]
fn a_server_that_is_lost_long_after_its_start_gets_only_a_warning() {
    let home = with_log(&[]);
    let started = log(&home, HOUR, &[START, ANSWER, "listen EADDRINUSE :::3000\n"]);
    home.write(LOG, started + &log(&home, 10, &[DEATH]), 10);
    assert_eq!(home.verdict(ENTRY), "failed port-in-use?");
}
