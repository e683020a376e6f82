use super::*;

const ONE: &str = r#"{"mcpServers": {"one": {"command": "x"}}}"#;
const ONE_AS_A_LIST: &str = r#"{"mcp": {"one": {"type": "local", "command": ["x"]}}}"#;

#[test]
fn each_platform_has_its_own_paths() {
    for (os, settings) in [
        (Os::Linux, ".config"),
        (Os::Mac, "Library/Application Support"),
        (Os::Windows, "AppData/Roaming"),
    ] {
        let zed = match os {
            Os::Windows => "AppData/Roaming/Zed/settings.json",
            Os::Linux | Os::Mac => ".config/zed/settings.json",
        };
        let home = Home::on(os)
            .with(&format!("{settings}/Claude/claude_desktop_config.json"), ONE)
            .with(
                &format!(
                    "{settings}/Cursor/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"
                ),
                ONE,
            )
            .with(&format!("{settings}/Code/User/mcp.json"), ONE.replace("mcpServers", "servers"))
            .with(CODEX, "[mcp_servers.one]\ncommand = 'x'")
            .with(CLAUDE, ONE)
            .with(".cursor/mcp.json", ONE)
            .with(".codeium/windsurf/mcp_config.json", ONE)
            .with(".config/opencode/opencode.json", ONE_AS_A_LIST)
            .with(".config/kilo/kilo.jsonc", ONE_AS_A_LIST)
            .with(".gemini/settings.json", ONE)
            .with(".qwen/settings.json", ONE)
            .with(".copilot/mcp-config.json", ONE)
            .with(".kimi-code/mcp.json", ONE)
            .with(zed, ONE.replace("mcpServers", "context_servers"))
            .with(".kiro/settings/mcp.json", ONE)
            .with(".gemini/config/mcp_config.json", ONE);
        let found: Vec<_> =
            home.catalog().entries().iter().map(|entry| entry.source.client.id).collect();
        assert_eq!(
            found,
            mcplumb_clients::CLIENTS.iter().map(|client| client.id).collect::<Vec<_>>(),
            "{os:?}"
        );
        assert_eq!(home.catalog().source("cline").unwrap().scope, "cursor");
    }
}

#[test]
fn variables_move_the_files() {
    let mut home = Home::new()
        .with("c/config.toml", "[mcp_servers.one]\ncommand = 'x'")
        .with("d/.claude.json", ONE)
        .with("e/data/settings/cline_mcp_settings.json", ONE);
    for (name, folder) in [("CODEX_HOME", "c"), ("CLAUDE_CONFIG_DIR", "d"), ("CLINE_DIR", "e")] {
        home.host.env.insert(name.into(), home.path(folder).to_string_lossy().into());
    }
    assert_eq!(home.catalog().entries().len(), 3);
}

#[test]
fn the_store_build_of_claude_desktop_reads_its_private_copy() {
    let store = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json";
    let home = Home::on(Os::Windows)
        .with(store, "{}")
        .with("AppData/Roaming/Claude/claude_desktop_config.json", ONE);
    assert_eq!(home.catalog().source("claude-desktop").unwrap().file, home.path(store));
    assert!(home.entry("claude-desktop/one").source.unread.is_some());
}

#[test]
fn a_migrated_cline_file_is_marked_as_no_longer_read() {
    let home = Home::new()
        .with(".config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json", ONE)
        .with(CLINE, ONE);
    assert!(home.entry("cline:code/one").source.unread.is_none());
    home.write(".cline/data/globalState.json", r#"{"__vscodeLegacyMcpSettingsMigration": {}}"#);
    assert!(home.entry("cline:code/one").source.unread.is_some());
    let fix = home.catalog().entry("cline/one").err().unwrap().fix.unwrap();
    assert!(fix.en.ends_with("cline:user/one, cline:code/one"));
}

#[test]
fn claude_codes_scopes_say_which_entry_wins() {
    let home = Home::new().with("app/.mcp.json", ONE);
    let one = serde_json::json!({ "one": { "command": "x" } });
    home.write(
        CLAUDE,
        serde_json::json!({
            "mcpServers": one,
            "projects": { home.path("app").to_str().unwrap(): { "mcpServers": one } },
        })
        .to_string(),
    );
    assert_eq!(
        home.entry("claude-code:user/one").overridden_by,
        ["claude-code:project@app", "claude-code:local@app"]
    );
    assert_eq!(home.entry("claude-code:project/one").overridden_by, ["claude-code:local@app"]);
    assert!(home.entry("claude-code:local/one").overridden_by.is_empty());
}

#[test]
fn files_as_people_save_them_give_the_clean_result_and_a_finding() {
    let clean =
        "{\n  \"mcpServers\": {\n    \"问候\": { \"command\": \"D:\\\\工具\\\\py.exe\" }\n  }\n}\n";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{clean}").encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()
    };
    for (bytes, codes) in [
        (clean.into(), &[][..]),
        (clean.replace('\n', "\r\n").into(), &[]),
        (format!("\u{FEFF}{clean}").into(), &[Code::Bom]),
        (utf16(u16::to_le_bytes), &[Code::Utf16]),
        (utf16(u16::to_be_bytes), &[Code::Utf16]),
        (format!("// 说明\n{clean}").into(), &[Code::Comment]),
        (clean.replace("\" }", "\", }").into(), &[Code::TrailingComma]),
    ] {
        let home = Home::new().with(DESKTOP, &bytes);
        assert_eq!(local(&home.entry("claude-desktop/问候").server).command, "D:\\工具\\py.exe");
        assert_eq!(home.codes(), codes);
        home.add("claude-desktop", "new", &command("x")).unwrap();
        home.change("claude-desktop/new", Draft::remove_entry);
        assert_eq!(std::fs::read(home.path(DESKTOP)).unwrap(), bytes);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_never_written() {
    let broken = "{\n  \"mcpServers\": {\n    \"a\": {\"command\": \"x\"}\n    \"b\": {}\n  }\n}";
    for (bytes, code) in [
        (broken.as_bytes(), Code::Syntax),
        (b"{\"mcpServers\": {\"\xc4\xe3\": {}}}", Code::NotUnicode),
        (b"{\"mcpServers\": []}", Code::NotATable),
    ] {
        let home = Home::new().with(CLINE, bytes).with(CLAUDE, ONE);
        assert_eq!((home.codes(), home.catalog().entries().len()), (vec![code], 1));
        assert_eq!(refusal(home.add("cline", "new", &command("x"))), code);
        assert_eq!(std::fs::read(home.path(CLINE)).unwrap(), bytes);
    }
    let position = Home::new().with(CLINE, broken).catalog().findings()[0].position.unwrap();
    assert_eq!((position.line, position.column), (3, 26));
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let home = Home::new().with(CLAUDE, "");
    std::fs::File::options()
        .write(true)
        .open(home.path(CLAUDE))
        .unwrap()
        .set_len(mcplumb_clients::MAX_FILE_BYTES + 1)
        .unwrap();
    assert_eq!(refusal(home.add("claude-code", "new", &command("x"))), Code::TooLarge);
}

#[test]
fn one_bad_entry_hides_no_other() {
    let home = Home::new().with(
        CLINE,
        r#"{"mcpServers": {"a": 5, "b": {"type": "http", "url": "http://h"}, "c": {"command": "x", "env": {"PORT": 1}}, "d": {}, "ok": {"command": "x"}}}"#,
    );
    assert_eq!(home.catalog().entries().len(), 5);
    assert_eq!(
        home.codes(),
        [Code::EntryShape, Code::TypeSpelling, Code::ValueType, Code::NoCommand]
    );
}

#[test]
fn servers_start_as_their_client_would_start_them() {
    let mut home = Home::new()
        .with(
            CODEX,
            "[mcp_servers.s]\ncommand = 'x'\nargs = ['${A}']\nenv_vars = ['A']\ncwd = 'sub'",
        )
        .with(
            CLAUDE,
            r#"{"mcpServers": {"s": {"command": "x", "args": ["${A}", "${B:-b}", "${C}", "$A"]}}}"#,
        )
        .with(DESKTOP, r#"{"mcpServers": {"s": {"command": "x", "cwd": "/tmp"}}}"#);
    home.host.env.extend(
        [("A", "a"), ("PATH", "/bin"), ("Z", "z")].map(|(name, value)| (name.into(), value.into())),
    );
    let launch = |address| home.entry(address).launch(&home.host, "/here".as_ref());
    let (codex, claude, desktop) =
        (launch("codex/s"), launch("claude-code/s"), launch("claude-desktop/s"));
    assert_eq!(
        (local(&codex.server).args[0].as_str(), codex.cwd.as_path()),
        ("${A}", "/here/sub".as_ref())
    );
    assert_eq!(codex.env.keys().collect::<Vec<_>>(), ["A", "PATH"]);
    assert_eq!(local(&claude.server).args, ["a", "b", "${C}", "$A"]);
    let names: Vec<_> = claude.env.keys().collect();
    assert_eq!(names, ["A", "CLAUDECODE", "CLAUDE_PROJECT_DIR", "PATH", "Z"]);
    assert_eq!(claude.unresolved, ["${C}"]);
    assert_eq!((desktop.env.len(), desktop.cwd.to_str()), (1, Some("/")));
}

#[test]
fn a_running_claude_desktop_is_told_apart_from_claude_code() {
    let is_the_app =
        mcplumb_clients::client("claude-desktop").unwrap().overwrites_while_running.unwrap();
    for (os, app, other) in [
        (Os::Mac, "/Applications/Claude.app/Contents/MacOS/Claude", "/opt/homebrew/bin/claude"),
        (
            Os::Windows,
            r"C:\Program Files\WindowsApps\Claude_1\app\Claude.exe",
            r"C:\Users\me\.local\bin\claude.exe",
        ),
        (Os::Linux, "/usr/lib/claude-desktop/electron", "/usr/bin/claude"),
    ] {
        assert_eq!([app, other].map(|program| is_the_app(os, program.as_ref())), [true, false]);
    }
}

#[test]
fn only_another_clients_key_for_a_url_is_to_be_renamed() {
    let entry = r#"{"mcpServers": {"s": {"command": "", "serverUrl": "http://h"}}}"#;
    let home = Home::new()
        .with(".cursor/mcp.json", entry)
        .with(".codeium/windsurf/mcp_config.json", entry);
    let fix = |address| home.entry(address).findings().remove(0).problem.fix.unwrap().en;
    assert_eq!(&*fix("cursor/s"), "Rename serverUrl to url.");
    assert_eq!(&*fix("windsurf/s"), "Give it one, or remove it.");
}
