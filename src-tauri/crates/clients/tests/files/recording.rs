use mcplumb_clients::Field;
use serde_json::json;

use super::*;

const GEMINI: &str = ".gemini/settings.json";

fn behind_a_proxy() -> Home {
    let mut home = Home::new();
    home.host.env.insert("https_proxy".into(), "http://me:hunter2@proxy.test".into());
    home.host.env.insert("NODE_EXTRA_CA_CERTS".into(), "/ca.pem".into());
    home
}

fn switch_tool(home: &Home, address: &str, tool: &str, enabled: bool) -> Change {
    home.change(address, |draft, entry| draft.set_tool_enabled(entry, tool, enabled))
}

fn one_server(entry: Value) -> String {
    json!({ "mcpServers": { "s": entry } }).to_string()
}

#[test]
fn recording_shows_the_real_server_and_gives_back_the_same_bytes() {
    let json =
        |entry: &str| format!("{{\r\n  \"mcpServers\": {{\r\n    \"s\": {entry}\r\n  }}\r\n}}");
    let toml = |entry: &str| format!("[mcp_servers.s]\n{entry}\n\n[tui]\nx = 1\n");
    for (client, file, text) in [
        ("cline", CLINE, json(r#"{"command": "\/bin\/\u4f60"}"#)),
        ("cline", CLINE, json(r#"{ "args": [ ], "command": "x" }"#)),
        (
            "cline",
            CLINE,
            json(
                "{\r\n \"command\": \"x\", // c\r\n \"args\": [\r\n  // first\r\n  \"tap\",\r\n  \"--\"\r\n ]\r\n }",
            ),
        ),
        (
            "cline",
            CLINE,
            json(
                r#"{"transport": {"type": "stdio", "command": "x", "args": ["x"]}, "disabled": true}"#,
            ),
        ),
        ("cline", CLINE, json(r#"{"url": "http:\/\/h\/sse", "timeout": 6e1}"#)),
        (
            "cline",
            CLINE,
            json(
                r#"{"transport": {"type": "streamableHttp", "url": "http://h/?k=1", "headers": {}}}"#,
            ),
        ),
        (
            "claude-code",
            CLAUDE,
            json(
                r#"{"headers": {"Authorization": "Bearer ${T}", "x-a": "b"}, "url": "${URL}", "env": {}, "type": "streamable-http"}"#,
            ),
        ),
        ("gemini", GEMINI, json(r#"{"httpUrl": "http://h/?token=1", /* c */ "trust": true}"#)),
        (
            "gemini",
            GEMINI,
            json(
                r#"{"command": "x", "args": ["--port", 5, "5", 3.10, 1e3, 12345678901234567890123]}"#,
            ),
        ),
        (
            "codex",
            CODEX,
            toml("url = 'http://h'\nenv_http_headers.A = 'B' # c\nenv_http_headers.C = 'D'"),
        ),
        (
            "codex",
            CODEX,
            toml("url = 'http://h'\n\n[mcp_servers.s.env_http_headers]\n# c\n\nA = 'B'"),
        ),
        (
            "codex",
            CODEX,
            "[mcp_servers]\ns = { url = 'http://h', env_http_headers = { A = 'B' } }".to_owned(),
        ),
        ("codex", CODEX, toml("command = 'C:\\x' # c")),
        ("codex", CODEX, toml("args = [\n  'a', # c\n]\ncommand = \"x\"")),
        ("codex", CODEX, toml("url = 'http://h?a=1' # c\nenabled = true")),
        ("codex", CODEX, toml("url = 'http://h'\noauth_resource = 'r'\n[mcp_servers.s.oauth] # c")),
        (
            "codex",
            CODEX,
            toml("url = 'http://h'\n\n[mcp_servers.s.tools.a]\napproval_mode = 'approve'"),
        ),
        (
            "codex",
            CODEX,
            toml(
                "bearer_token_env_var = 'T'\nurl = \"http://h\"\nenv_http_headers = \
                 { A = 'B' }\n[mcp_servers.s.http_headers]\n\"X-K\" = 'v' # c",
            ),
        ),
    ] {
        let home = behind_a_proxy().with(file, &text);
        let address = format!("{client}/s");
        let (real, findings) = (home.entry(&address).server, home.codes());
        home.change(&address, Draft::start_recording);
        let recorded = home.entry(&address);
        assert!(recorded.is_recorded() && home.read(file).contains("/opt/bin/mcplumb"), "{text}");
        assert_eq!((recorded.server, home.codes()), (real, findings), "{}", home.read(file));
        home.change(&address, Draft::stop_recording);
        assert_eq!(home.read(file), text);

        if !recorded.source.client.fields().contains(&Field::DisabledTools) {
            switch_tool(&home, &address, "a", false);
            home.change(&address, Draft::stop_recording);
            switch_tool(&home, &address, "a", true);
            assert_eq!(home.read(file), text);
        }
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
    assert_eq!(
        home.read(CODEX),
        "[mcp_servers.t]\ncommand = 'x'\nargs = [\"b\"]\ncwd = '/w' # by hand\n"
    );
}

#[test]
fn an_entry_that_recording_would_break_is_refused() {
    for entry in [
        r#"{"type": "sse", "url": "http://h", "oauth": {"tokens": {}}}"#,
        r#"{"command": "npx", "args": ["-y", "mcp-remote", "http://h"]}"#,
    ] {
        let home = Home::new().with(CLINE, format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#));
        assert_eq!(
            refusal(home.apply(|draft| draft.start_recording(&home.entry("cline/s")))),
            Code::NotRecordable
        );
    }
}

#[test]
fn a_shared_file_that_would_get_local_paths_is_named() {
    let home = Home::new().with("app/.mcp.json", r#"{"mcpServers": {"s": {"command": "x"}}}"#);
    let change = home.plan(|draft| draft.start_recording(&home.entry("claude-code/s"))).unwrap();
    assert_eq!(change.shared_files_with_local_paths, [home.path("app/.mcp.json")]);
}

#[test]
fn a_login_of_codex_is_refused() {
    for login in [
        "auth = 'chatgpt'",
        "[mcp_servers.s.oauth]\nclient_id = 'abc'",
        "http_headers_helper = '/h'",
    ] {
        let home = Home::new().with(CODEX, format!("[mcp_servers.s]\nurl = 'http://h'\n{login}\n"));
        assert_eq!(
            refusal(home.apply(|draft| draft.start_recording(&home.entry("codex/s")))),
            Code::NotRecordable
        );
    }
}

#[test]
fn an_invalid_entry_is_refused_also_while_it_is_set_aside() {
    for (entry, code) in [(json!("x"), Code::EntryShape), (json!({}), Code::NoCommand)] {
        let home = Home::new().with(DESKTOP, one_server(entry));
        home.change("claude-desktop/s", |draft, entry| draft.set_enabled(entry, false));
        let entry = home.entry("claude-desktop/s");
        assert_eq!(refusal(home.apply(|draft| draft.start_recording(&entry))), code);
        assert_eq!(refusal(home.apply(|draft| draft.set_tool_enabled(&entry, "a", false))), code);
    }
}

#[test]
fn no_part_of_a_url_is_among_the_arguments() {
    for url in ["https://h.test/fc-hunter2/v2/mcp", "https://hunter2.h.test/mcp"] {
        let home = Home::new().with(CLAUDE, one_server(json!({ "type": "http", "url": url })));
        home.change("claude-code/s", Draft::start_recording);
        let written = &home.json(CLAUDE)["mcpServers"]["s"];
        assert!(!written["args"].to_string().contains("hunter2"));
        assert_eq!(written["env"], json!({ "MCPLUMB_URL": url }));
    }
}

#[test]
fn an_entry_with_its_url_among_the_arguments_goes_back_also_after_recording_again() {
    let original =
        "[mcp_servers.s]\nurl = \"http://h/mcp\"\n\n[mcp_servers.s.oauth]\nclient_id = 'abc'\n";
    let recorded = original.replace(
        "url = \"http://h/mcp\"",
        "command = \"/old/mcplumb\"\nargs = [\"tap\", \"--transport\", \"http\", \"--url\", \
         \"http://h/mcp\"]",
    );
    for records_again in [false, true] {
        let home = Home::new().with(CODEX, &recorded);
        assert_eq!(home.codes(), [Code::MixedTransports]);
        if records_again {
            home.change("codex/s", Draft::start_recording);
            assert!(home.codes().is_empty());
        }
        home.change("codex/s", Draft::stop_recording);
        assert_eq!(home.read(CODEX), original);
    }
}

#[test]
fn the_bridge_gets_the_proxy_and_certificates_that_its_client_withholds() {
    let home = behind_a_proxy()
        .with(".cline/data/globalState.json", r#"{"__vscodeLegacyMcpSettingsMigration": 1}"#);
    for client in ["codex", "cline", "claude-desktop", "claude-code"] {
        home.add(client, "s", &Server::remote("https://h.test")).unwrap();
        home.change(&format!("{client}/s"), Draft::start_recording);
    }
    let env = |file| home.json(file)["mcpServers"]["s"]["env"].clone();
    assert!(
        home.read(CODEX).contains(r#""https_proxy""#)
            && home.read(CODEX).contains(r#""SSL_CERT_FILE""#)
    );
    assert_eq!(
        env(CLINE),
        json!({
            "MCPLUMB_URL": "https://h.test",
            "MCPLUMB_CLIENT_HTTPS_PROXY": "${env:https_proxy}",
            "MCPLUMB_CLIENT_NODE_EXTRA_CA_CERTS": "${env:NODE_EXTRA_CA_CERTS}",
        })
    );
    assert_eq!(
        env(DESKTOP),
        json!({ "MCPLUMB_URL": "https://h.test", "MCPLUMB_CLIENT_NODE_EXTRA_CA_CERTS": "/ca.pem" })
    );
    assert_eq!(env(CLAUDE), json!({ "MCPLUMB_URL": "https://h.test" }));
}

#[test]
fn a_variable_that_was_given_to_the_bridge_by_hand_outlives_an_edit() {
    let home = Home::new();
    home.add("claude-desktop", "s", &Server::remote("https://h.test")).unwrap();
    let mut config = home.json(DESKTOP);
    config["mcpServers"]["s"]["env"]["HTTPS_PROXY"] = "http://proxy.test".into();
    home.write(DESKTOP, config.to_string());
    home.change("claude-desktop/s", |draft, entry| {
        draft.update(entry, "s", &Server::remote("https://other.test"))
    });
    switch_tool(&home, "claude-desktop/s", "a", false);
    assert_eq!(home.json(DESKTOP)["mcpServers"]["s"]["env"]["HTTPS_PROXY"], "http://proxy.test");
}

#[test]
fn the_variables_of_a_command_go_to_the_bridge_that_takes_its_place() {
    let env = json!({ "HTTPS_PROXY": "http://proxy.test" });
    let home = Home::new().with(DESKTOP, one_server(json!({ "command": "x", "env": env })));
    home.change("claude-desktop/s", |draft, entry| {
        draft.update(entry, "s", &Server::remote("https://h.test"))
    });
    assert_eq!(
        home.json(DESKTOP)["mcpServers"]["s"]["env"],
        json!({ "HTTPS_PROXY": "http://proxy.test", "MCPLUMB_URL": "https://h.test" })
    );
}

#[test]
fn a_tool_stays_off_when_recording_stops_and_the_tap_goes_with_the_last_one() {
    let original = one_server(
        json!({ "type": "streamable-http", "url": "http://h", "headers": { "A": "b" } }),
    );
    let home = Home::new().with(CLAUDE, &original);
    let state =
        |address| (home.entry(address).is_logged(), home.entry(address).disabled_tools().join(" "));
    assert!(switch_tool(&home, "claude-code/s", "a", true).is_empty());

    home.change("claude-code/s", Draft::start_recording);
    switch_tool(&home, "claude-code/s", "a", false);
    assert!(
        notes(&home.change("claude-code/s", Draft::stop_recording))
            .contains("keeps these tools off: a.")
    );
    switch_tool(&home, "claude-code/s", "b", false);
    home.change("claude-code/s", Draft::renew_tap);
    home.change("claude-code/s", |draft, entry| draft.update(entry, "t", &entry.server));
    assert_eq!(state("claude-code/t"), (false, "a b".into()));
    home.change("claude-code/t", |draft, entry| draft.update(entry, "s", &entry.server));

    assert!(!notes(&switch_tool(&home, "claude-code/s", "a", true)).contains("tap"));
    assert!(notes(&switch_tool(&home, "claude-code/s", "b", true)).contains("without the tap"));
    assert_eq!(home.read(CLAUDE), original);
}

#[test]
fn switching_the_last_tool_on_ends_only_a_recording_that_came_with_it() {
    for was_recorded in [false, true] {
        let home = Home::new().with(CLINE, one_server(json!({ "command": "x" })));
        if was_recorded {
            home.change("cline/s", Draft::start_recording);
        }
        let before = home.read(CLINE);
        switch_tool(&home, "cline/s", "a", false);
        assert!(home.entry("cline/s").is_recorded());
        switch_tool(&home, "cline/s", "a", true);
        assert_eq!(home.read(CLINE), before);
    }
}

#[test]
fn a_credential_that_claude_code_blanks_is_blank_in_our_launch_and_is_not_recorded() {
    let mut home = Home::new();
    for name in ["NPM_TOKEN", "anthropic_api_key", "MY_NPM_TOKEN"] {
        home.host.env.insert(name.into(), "hunter2".into());
    }
    let launched =
        |home: &Home| home.entry("claude-code/s").launch(&home.host, &home.host.home).server;
    for (url, header) in
        [("http://h/${NPM_TOKEN}", "k"), ("http://h/", "k${anthropic_api_key}${VAULT_TOKEN:-d}")]
    {
        home.write(
            CLAUDE,
            one_server(json!({ "type": "http", "url": url, "headers": { "A": header } })),
        );
        let server = launched(&home);
        assert_eq!((server.url().unwrap(), server.headers()[0].value.as_str()), ("http://h/", "k"));
        let entry = home.entry("claude-code/s");
        assert_eq!(refusal(home.apply(|draft| draft.start_recording(&entry))), Code::NotRecordable);
        assert_eq!(
            refusal(home.apply(|draft| draft.set_tool_enabled(&entry, "a", false))),
            Code::NotRecordable
        );
    }

    home.write(CLAUDE, one_server(json!({ "command": "x", "env": { "A": "${NPM_TOKEN}" } })));
    home.change("claude-code/s", Draft::start_recording);
    assert_eq!(launched(&home).env()[0].value, "hunter2");

    home.write(CLAUDE, one_server(json!({ "type": "http", "url": "http://h/${MY_NPM_TOKEN}" })));
    home.change("claude-code/s", Draft::start_recording);
    assert_eq!(launched(&home).url(), Some("http://h/hunter2"));
    let (entry, leaking) = (home.entry("claude-code/s"), Server::remote("http://h/${NPM_TOKEN}"));
    assert_eq!(
        refusal(home.apply(|draft| draft.update(&entry, "s", &leaking))),
        Code::NotRecordable
    );
}

#[test]
fn a_url_that_gemini_would_change_in_env_is_refused() {
    for (os, query, is_recordable) in [
        (Os::Linux, "$filter=open", false),
        (Os::Linux, "key=pa$word9", false),
        (Os::Linux, "key=${ODD}", false),
        (Os::Linux, "%24filter=$PLAIN&key=${ELSEWHERE}&price=$5&q=%E4%B8%AD", true),
        (Os::Windows, "q=%E4%B8%AD", false),
        (Os::Windows, "q=a%20b", true),
    ] {
        let mut home = Home::on(os)
            .with(GEMINI, one_server(json!({ "httpUrl": format!("http://h/?{query}") })));
        home.host.env.extend([("ODD".into(), "pa$word".into()), ("PLAIN".into(), "open".into())]);
        let outcome = home.plan(|draft| draft.start_recording(&home.entry("gemini/s")));
        let code = outcome.err().map(|problem| problem.code);
        assert_eq!(code, if is_recordable { None } else { Some(Code::NotRecordable) }, "{query}");
    }
}

#[test]
fn codex_sees_no_key_of_ours_and_header_variables_come_back_however_they_were_parked() {
    let table = |name| {
        format!("[mcp_servers.{name}]\nurl = 'http://h'\nenv_http_headers = {{ A = 'B' }} # c\n")
    };
    let original = table("r") + &table("s");
    let home = Home::new().with(CODEX, &original);
    let record =
        || ["codex/r", "codex/s"].map(|address| home.change(address, Draft::start_recording));
    let stop = || ["codex/s", "codex/r"].map(|address| home.change(address, Draft::stop_recording));
    record();
    assert!(home.entry("codex/s").value.get("mcplumb_env_http_headers").is_none());
    let recorded = home.read(CODEX);

    // Earlier versions left the parked table as a key.
    for text in [recorded.clone(), recorded.replace("#mcplumb: ", "")] {
        for records_again in [false, true] {
            home.write(CODEX, &text);
            if records_again {
                record();
                assert_eq!(home.read(CODEX), recorded);
            }
            stop();
            assert_eq!(home.read(CODEX), original);
        }
    }

    let without_comments: String =
        recorded.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
    home.write(CODEX, without_comments);
    stop();
    assert_eq!(
        home.entry("codex/s").value,
        json!({ "url": "http://h", "env_http_headers": { "A": "B" } })
    );
}
