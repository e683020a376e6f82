use mcplumb_clients::{CLIENTS, RemoteAddress};
use serde_json::json;

use super::*;

#[test]
fn every_client_reads_back_what_was_written_and_switches_it_off_and_on() {
    let local = with_env(command("npx -y C:\\x"), "A", "中文 \"b\"");
    let remote = |url| {
        Server::from(RemoteAddress {
            headers: vec![Pair::new("X-Key", "k")],
            ..RemoteAddress::new(url)
        })
    };
    for client in CLIENTS {
        let home = Home::new();
        for (name, server) in [
            ("local", local.clone()),
            ("http", remote("http://h/mcp")),
            ("sse", remote("http://h/sse")),
        ] {
            home.add(client.id, name, &server).unwrap();
            let address = format!("{}/{name}", client.id);
            let mut read = home.entry(&address).server;
            // Some clients find the transport by themselves and have no word for it.
            if let (Some(read), Some(written)) = (read.as_remote_mut(), server.as_remote()) {
                read.transport = written.transport;
            }
            assert_eq!(read, server, "{address}");
            for enabled in [false, true] {
                home.change(&address, |draft, entry| draft.set_enabled(entry, enabled));
                assert_eq!(home.entry(&address).enabled, enabled, "{address}");
            }
        }
        assert_eq!(home.codes(), [], "{}", client.id);
    }
}

#[test]
fn an_edit_keeps_the_shape_and_the_keys_that_it_does_not_know() {
    let nested = json!({
        "transport": { "type": "stdio", "command": "old", "args": [] },
        "metadata": { "a": 1 },
        "disabled": false,
    });
    let home = Home::new().with(CLINE, json!({ "mcpServers": { "s": nested } }).to_string());
    home.change("cline/s", |draft, entry| {
        draft.update(entry, "t", &Server { timeout: Some(90.0), ..Server::remote("http://h/mcp") })
    });
    let expected = json!({
        "transport": { "type": "streamableHttp", "url": "http://h/mcp" },
        "metadata": { "a": 1 },
        "disabled": false,
        "timeout": 90,
    });
    assert_eq!(home.json(CLINE), json!({ "mcpServers": { "t": expected } }));
}

#[test]
fn a_login_does_not_follow_an_entry_to_another_origin() {
    let home = Home::new().with(
        CLINE,
        r#"{"mcpServers": {"s": {"type": "sse", "url": "http://a/sse", "oauth": {"tokens": {}}}}}"#,
    );
    home.change("cline/s", |draft, entry| {
        draft.update(entry, "s", &Server::remote("http://a/other/sse"))
    });
    assert!(home.read(CLINE).contains("oauth"));
    home.change("cline/s", |draft, entry| {
        draft.update(entry, "s", &Server::remote("http://b/sse"))
    });
    assert!(!home.read(CLINE).contains("oauth"));
}

#[test]
fn an_entry_that_was_set_aside_returns_to_its_place_as_it_was() {
    let original = "{\n  \"mcpServers\": {\n    // first\n    \"a\": \
        {  \"command\": \"x\", /* why */ \"n\": 1.0 },\n    \"b\": \
        {\"command\": \"y\"}\n  }\n}\n";
    let home = Home::new().with(DESKTOP, original);
    home.change("claude-desktop/a", |draft, entry| draft.set_enabled(entry, false));
    assert!(!home.read(DESKTOP).contains("\"a\""));
    assert_eq!(refusal(home.add("claude-desktop", "a", &command("z"))), Code::NameTaken);
    home.change("claude-desktop/a", |draft, entry| draft.set_enabled(entry, true));
    assert_eq!(home.read(DESKTOP), original);
}

#[test]
fn a_switch_that_is_kept_elsewhere_follows_a_rename_and_goes_with_a_removal() {
    let home = Home::new();
    home.add("claude-code:project", "a", &command("x")).unwrap();
    home.change("claude-code/a", |draft, entry| draft.set_enabled(entry, false));
    home.change("claude-code/a", |draft, entry| draft.update(entry, "b", &entry.server));
    assert_eq!(
        home.json("app/.claude/settings.local.json"),
        json!({ "disabledMcpjsonServers": ["b"] })
    );
    home.change("claude-code/b", Draft::remove_entry);
    assert_eq!(
        home.json("app/.claude/settings.local.json"),
        json!({ "disabledMcpjsonServers": [] })
    );
}

#[test]
fn a_codex_project_layer_is_merged_for_reading_and_stays_a_fragment() {
    let project = "app/.codex/config.toml";
    let home = Home::new()
        .with(CODEX, "[mcp_servers.s]\ncommand = 'x'\n")
        .with(project, "[mcp_servers.s]\nenv = { A = 'a' }\n");
    home.change("codex:project/s", |draft, entry| {
        draft.update(
            entry,
            "s",
            &LocalCommand { args: vec!["y".into()], ..local(&entry.server) }.into(),
        )
    });
    assert_eq!(home.read(project), "[mcp_servers.s]\nenv = { A = 'a' }\nargs = [\"y\"]\n");
    assert_eq!(
        refusal(home.apply(|draft| draft.remove_entry(&home.entry("codex:user/s")))),
        Code::NoCommand
    );
}

#[test]
fn what_a_client_would_reject_is_never_written() {
    let home = Home::new();
    assert_eq!(refusal(home.add("codex", "s", &Server::default())), Code::NoCommand);
    assert_eq!(refusal(home.add("cline", "s", &Server::remote("localhost:1/mcp"))), Code::BadUrl);
    assert_eq!(refusal(home.add("cline", "s\n", &command("x"))), Code::BadInput);
    let source = home.catalog().source("cline").unwrap().clone();
    assert_eq!(
        refusal(home.apply(|draft| draft.replace_file(&source, "{} // no", None))),
        Code::Comment
    );
    assert_eq!(refusal(home.apply(|draft| draft.replace_file(&source, "{", None))), Code::Syntax);
    assert!(!home.path(CLINE).exists() && !home.path(CODEX).exists());
}

#[test]
fn a_file_that_changed_after_the_preview_is_left_alone() {
    let home = Home::new().with(CLAUDE, "{}");
    let source = home.catalog().source("claude-code").unwrap().clone();
    let change = home.plan(|draft| draft.add(&source, "s", &command("x"))).unwrap();
    home.write(CLAUDE, "{ }");
    assert_eq!(change.write().unwrap_err().code, Code::ChangedMeanwhile);
    assert_eq!(home.read(CLAUDE), "{ }");
    assert_eq!(home.path("").read_dir().unwrap().count(), 1, "no lock or temporary file is left");
}

#[cfg(unix)]
#[test]
fn links_and_modes_survive_and_a_read_only_file_stops_the_whole_change() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new().with("dotfiles/claude.json", "{}");
    let mode = |file| std::fs::metadata(home.path(file)).unwrap().permissions().mode() & 0o777;
    let set_mode = |mode| {
        std::fs::set_permissions(home.path(CLAUDE), PermissionsExt::from_mode(mode)).unwrap()
    };
    std::os::unix::fs::symlink("dotfiles/claude.json", home.path(CLAUDE)).unwrap();
    set_mode(0o640);
    home.add("claude-code", "s", &command("x")).unwrap();
    assert!(home.path(CLAUDE).is_symlink() && home.read("dotfiles/claude.json").contains("\"s\""));
    assert_eq!(mode(CLAUDE), 0o640);

    set_mode(0o440);
    assert_eq!(
        refusal(home.apply(|draft| draft.set_enabled(&home.entry("claude-code/s"), false))),
        Code::ReadOnly
    );
    assert!(!home.path("data/set-aside.json").exists());
    home.add("codex", "s", &command("x")).unwrap();
    assert_eq!(mode(CODEX), 0o600);
}

#[test]
fn a_write_waits_for_the_clients_own_lock() {
    for (client, file) in [("claude-code", CLAUDE), ("cline", CLINE)] {
        let home = Home::new().with(file, "{}").with(&format!("{file}.lock/owner.theirs"), "");
        std::thread::scope(|scope| {
            let adding = scope.spawn(|| home.add(client, "s", &command("x")).is_ok());
            std::thread::sleep(std::time::Duration::from_millis(200));
            assert_eq!(home.read(file), "{}");
            std::fs::rename(home.path(&format!("{file}.lock")), home.path("released")).unwrap();
            assert!(adding.join().unwrap());
        });
    }
}

#[test]
fn a_diff_shows_no_secret_and_a_record_does_not_grow_with_the_file() {
    let filler: Value =
        (0..20_000).map(|index| (format!("/p/{index}"), json!({ "n": index }))).collect();
    let content = json!({ "projects": filler, "mcpServers": { "a": { "command": "x", "env": { "TOKEN": "hunter2" } } } });
    for text in [content.to_string(), format!("{content:#}")] {
        let home = Home::new().with(CLAUDE, text);
        let change = home.add("claude-code", "b", &command("y --password hunter3")).unwrap();
        let diff = &change.diffs[0].diff;
        assert!(
            diff.contains("--password") && !diff.contains("hunter") && diff.len() < 1500,
            "{diff}"
        );
        assert!(serde_json::to_string(&change.record).unwrap().len() < 1500);
    }
}

#[test]
fn a_name_that_codex_refuses_is_refused_when_typed_and_replaced_when_copied() {
    let home = Home::new();
    assert_eq!(refusal(home.add("codex", "my files", &command("x"))), Code::BadName);
    let codex = home.catalog().source("codex").unwrap().clone();
    for (name, usable) in [("my files (2)", "my-files-2"), ("问候", "greeter")] {
        home.add("cline", name, &command("greeter")).unwrap();
        let change = home.change(&format!("cline/{name}"), |draft, entry| {
            draft.copy(entry, &codex, name).map(drop)
        });
        assert!(notes(&change).contains(&format!("it is {usable} there")));
        assert_eq!(local(&home.entry(&format!("codex/{usable}")).server).command, "greeter");
    }
}

#[test]
fn values_are_written_in_the_forms_that_the_client_takes() {
    let passed = "env_vars = ['A', { name = 'B', source = 'local' }]\n";
    let home = Home::new().with(CODEX, format!("[mcp_servers.s]\ncommand = 'x'\n{passed}"));
    assert_eq!(local(&home.entry("codex/s").server).passed_env, ["A", "B"]);
    home.change("codex/s", |draft, entry| {
        draft.update(
            entry,
            "s",
            &LocalCommand { command: "y".into(), ..local(&entry.server) }.into(),
        )
    });
    assert!(home.read(CODEX).ends_with(passed) && home.codes().is_empty());

    home.add("claude-code", "s", &Server { timeout: Some(1.0004), ..Server::remote("${URL}") })
        .unwrap();
    assert_eq!(home.json(CLAUDE)["mcpServers"]["s"]["timeout"], 1000);
    assert_eq!(refusal(home.add("cline", "s", &Server::remote("${URL}"))), Code::BadUrl);
}

#[test]
fn a_problem_with_a_whole_file_is_told_without_english_words_in_chinese() {
    let home = Home::new().with(CLINE, "[]");
    let found = home.catalog().findings().remove(0).problem;
    assert_eq!(&*found.message.zh, "文件必须是对象，每个服务器占一个键。");
    let refused = home.add("cline", "s", &command("x")).err().unwrap();
    assert_eq!(&*refused.message.zh, "顶层不是由键和值组成的对象。");

    home.write(CLINE, "{");
    let catalog = home.catalog();
    let source = catalog.source("cline").unwrap();
    let fingerprint = catalog.file_text(source).unwrap().fingerprint;
    let mended = home.apply(|draft| draft.replace_file(source, "{}", fingerprint.as_deref()));
    home.write(CLINE, "{ }");
    let conflict = home.undo(&mended.unwrap()).err().unwrap();
    assert!(conflict.message.zh.contains("中的同一段文本之后"), "{}", conflict.message.zh);
}
