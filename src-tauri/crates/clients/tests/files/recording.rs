use super::*;

const GEMINI: &str = ".gemini/settings.json";

#[test]
fn recording_shows_the_real_server_and_gives_back_the_same_bytes() {
    let json = |entry: &str| format!("{{\r\n  \"mcpServers\": {{\r\n    \"s\": {entry}\r\n  }}\r\n}}");
    let toml = |entry: &str| format!("[mcp_servers.s]\n{entry}\n\n[tui]\nx = 1\n");
    for (client, file, text) in [
        ("cline", CLINE, json(r#"{"command": "\/bin\/\u4f60"}"#)),
        ("cline", CLINE, json(r#"{ "args": [ ], "command": "x" }"#)),
        (
            "cline",
            CLINE,
            json("{\r\n \"command\": \"x\", // c\r\n \"args\": [\r\n  // first\r\n  \"tap\",\r\n  \"--\"\r\n ]\r\n }"),
        ),
        ("cline", CLINE, json(r#"{"transport": {"type": "stdio", "command": "x", "args": ["x"]}, "disabled": true}"#)),
        ("cline", CLINE, json(r#"{"url": "http:\/\/h\/sse", "timeout": 6e1}"#)),
        ("cline", CLINE, json(r#"{"transport": {"type": "streamableHttp", "url": "http://h/?k=1", "headers": {}}}"#)),
        (
            "claude-code",
            CLAUDE,
            json(
                r#"{"headers": {"Authorization": "Bearer ${T}", "x-a": "b"}, "url": "${URL}", "env": {}, "type": "streamable-http"}"#,
            ),
        ),
        ("gemini", GEMINI, json(r#"{"httpUrl": "http://h/?token=1", /* c */ "trust": true}"#)),
        ("codex", CODEX, toml("command = 'C:\\x' # c")),
        ("codex", CODEX, toml("args = [\n  'a', # c\n]\ncommand = \"x\"")),
        ("codex", CODEX, toml("url = 'http://h?a=1' # c\nenabled = true")),
        (
            "codex",
            CODEX,
            toml(
                "bearer_token_env_var = 'T'\nurl = \"http://h\"\nenv_http_headers = \
                 { A = 'B' }\n[mcp_servers.s.http_headers]\n\"X-K\" = 'v' # c",
            ),
        ),
    ] {
        let home = Home::new().with(file, &text);
        let address = format!("{client}/s");
        let (real, findings) = (home.entry(&address).server, home.codes());
        home.change(&address, Draft::start_recording);
        let recorded = home.entry(&address);
        assert!(recorded.is_recorded() && home.read(file).contains("/opt/bin/mcplumb"), "{text}");
        assert_eq!((recorded.server, home.codes()), (real, findings), "{}", home.read(file));
        home.change(&address, Draft::stop_recording);
        assert_eq!(home.read(file), text);
    }
}

#[test]
fn edits_made_while_recording_are_kept() {
    let home = Home::new().with(CODEX, "[mcp_servers.s]\ncommand = 'x'\nargs = ['a']\n");
    home.change("codex/s", Draft::start_recording);
    home.change("codex/s", |draft, entry| draft.update(entry, "t", &command("x b")));
    assert_eq!(home.entry("codex/t").wrapper.unwrap().name.unwrap(), "t");
    home.write(CODEX, home.read(CODEX) + "cwd = '/w' # by hand\n");
    home.change("codex/t", Draft::stop_recording);
    assert_eq!(home.read(CODEX), "[mcp_servers.t]\ncommand = 'x'\nargs = [\"b\"]\ncwd = '/w' # by hand\n");
}

#[test]
fn an_entry_that_recording_would_break_is_refused() {
    for entry in [
        r#"{"type": "sse", "url": "http://h", "oauth": {"tokens": {}}}"#,
        r#"{"command": "npx", "args": ["-y", "mcp-remote", "http://h"]}"#,
    ] {
        let home = Home::new().with(CLINE, format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#));
        assert_eq!(refusal(home.apply(|draft| draft.start_recording(&home.entry("cline/s")))), "not-recordable");
    }
}

#[test]
fn a_shared_file_that_would_get_local_paths_is_named() {
    let home = Home::new().with("app/.mcp.json", r#"{"mcpServers": {"s": {"command": "x"}}}"#);
    let change = home.plan(|draft| draft.start_recording(&home.entry("claude-code/s"))).unwrap();
    assert_eq!(change.shared_files_with_local_paths, [home.path("app/.mcp.json")]);
}
