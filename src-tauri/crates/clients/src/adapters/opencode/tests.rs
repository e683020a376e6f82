use mcplumb_findings::{Code, mask};
use serde_json::{Value, json};

use crate::logs::{Event, Failure, Logs};
use crate::testing::{Home, command, refusal, with_env};
use crate::{Draft, Entry, Owner, Pair, RemoteAddress, Server};

const USER: &str = ".config/opencode/opencode.json";
const PROJECT: &str = "app/opencode.json";
const CONFIG: &str = r#"{
  "model": "some/model", // mine
  "enterprise": { "url": "https://h.test" },
  "mcp": {
    "files": {
      "type": "local",
      "command": ["npx", "-y", /* pinned */ "files@1", "C:\u005cdata"],
      "environment": { "TOKEN": "{env:FILES_TOKEN}" }
    },
    "bare": { "command": [ "bare" ], "type": "local" },
    "web": {
      "type": "remote",
      "url": "https:\/\/h.test\/mcp", // staging
      "headers": { "Authorization": "Bearer {env:WEB_TOKEN}" }
    },
    "off": { "type": "remote", "url": "{env:BASE}/mcp", "oauth": false, "enabled": false },
    "timeout": { "catalog": 9000, "execution": 9000 },
    "servers": {
      "new": { "type": "local", "command": ["new"], "disabled": true },
      "slow": { "type": "remote", "url": "http://h/a", "timeout": { "startup": 90000 } }
    },
  }
}
"#;

/// The project is a repository, so that nothing above the scratch home is read.
fn home() -> Home {
    Home::new().with("app/.git/HEAD", "")
}

fn servers(servers: Value) -> String {
    json!({ "mcp": servers }).to_string()
}

fn local(word: &str) -> Value {
    json!({ "type": "local", "command": [word] })
}

fn with_header(url: &str, authorization: &str) -> Server {
    let headers = vec![Pair::new("Authorization", authorization)];
    RemoteAddress { headers, ..RemoteAddress::new(url) }.into()
}

fn switch(home: &Home, address: &str, enabled: bool) {
    home.change(address, |draft, entry| draft.set_enabled(entry, enabled));
    assert_eq!(home.entry(address).enabled, enabled);
}

#[test]
fn both_tables_are_listed() {
    let home = home().with(USER, CONFIG);
    let entries = home.catalog().entries();
    let listed: Vec<_> = entries.iter().map(|entry| (entry.short_id(), entry.enabled)).collect();
    let expected = [
        ("opencode:user/files", true),
        ("opencode:user/bare", true),
        ("opencode:user/web", true),
        ("opencode:user/off", false),
        ("opencode:user-servers/new", false),
        ("opencode:user-servers/slow", true),
    ];
    assert_eq!(listed, expected.map(|(id, enabled)| (id.to_owned(), enabled)));
    let files = with_env(command(r"npx -y files@1 C:\data"), "TOKEN", "{env:FILES_TOKEN}");
    assert_eq!(entries[0].server, files);
    assert_eq!(home.codes(), []);
    assert!(home.catalog().strays().is_empty());
}

#[test]
fn new_servers_go_to_the_file_that_has_the_others() {
    let home = home().with(".config/opencode/opencode.jsonc", "{}").with(USER, servers(json!({})));
    assert_eq!(home.catalog().source("opencode").unwrap().file, home.path(USER));
    assert_eq!(home.catalog().source("opencode:project").unwrap().file, home.path(PROJECT));
    home.write("app/.opencode/opencode.jsonc", "{}");
    let in_dot_folder = home.path("app/.opencode/opencode.jsonc");
    assert_eq!(home.catalog().source("opencode:project").unwrap().file, in_dot_folder);
}

#[test]
fn variables_and_files_are_filled_in() {
    let words = ["x", "{env:A}/{env:UNSET}", "$A", "{file:key}", "{file:{env:DIR}/other}"];
    let mut home = home()
        .with(USER, servers(json!({ "s": { "type": "local", "command": words } })))
        .with(".config/opencode/key", " opencode-file-secret\r\n")
        .with(".config/opencode/in/other", "b");
    home.host.env.extend([("A".into(), "a".into()), ("DIR".into(), "in".into())]);
    let launch = home.entry("opencode/s").launch(&home.host, &home.host.home);
    assert_eq!(launch.server.words(), ["x", "a/", "$A", "opencode-file-secret", "b"]);
    assert_eq!(launch.unresolved, ["{env:UNSET}"]);
    assert_eq!(mask::text("opencode-file-secret"), mask::MASK);
    assert_eq!(home.codes(), []);
}

#[test]
fn a_header_that_it_cannot_send_keeps_it_from_the_server() {
    for (value, code) in [("Bearer café", None), ("Bearer 你的密钥", Some(Code::BadHeader))] {
        let home = home();
        home.add("opencode", "s", &with_header("http://h", value)).unwrap();
        let launch = home.entry("opencode/s").launch(&home.host, &home.host.home);
        assert_eq!(launch.refusal.map(|problem| problem.code), code);
    }
}

#[test]
fn a_path_in_a_variables_config_starts_at_the_project() {
    let mut home = home().with(".config/opencode/key", "user").with("app/key", "project");
    home.write("app/.opencode/opencode.json", servers(json!({ "s": local("x") })));
    let content = servers(json!({ "s": local("{file:key}") }));
    home.host.env.insert("OPENCODE_CONFIG_CONTENT".into(), content);
    let launch = home.entry("opencode:project/s").launch(&home.host, &home.host.home);
    assert_eq!(launch.server.words(), ["project"]);
}

#[test]
fn what_makes_it_refuse_a_file_is_found() {
    let with_word = |word| servers(json!({ "s": local(word) }));
    for (text, code) in [
        (with_word("{file:missing}"), Code::UnresolvedVariable),
        (with_word("{env:USERPROFILE}"), Code::UnresolvedVariable),
        ("// nothing\n".to_owned(), Code::EmptyFile),
        (json!({ "tools": ["a"] }).to_string(), Code::ValueType),
        (
            json!({ "agent": { "a": { "permission": { "b": false } } } }).to_string(),
            Code::ValueType,
        ),
        (json!({ "permissions": [] }).to_string(), Code::ValueType),
        (
            servers(json!({ "s": { "type": "local", "command": ["x"], "timeout": 0 } })),
            Code::ValueType,
        ),
        (
            servers(json!({ "s": { "type": "remote", "url": "http://h", "oauth": true } })),
            Code::ValueType,
        ),
    ] {
        let mut home =
            home().with(USER, with_word("x").replace("\"s\"", "\"mine\"")).with(PROJECT, &text);
        home.host.env.insert("USERPROFILE".into(), r"C:\Users\me".into());
        assert_eq!(home.codes(), [code], "{text}");
        assert!(home.entry("opencode/mine").enabled);
        let in_project =
            home.catalog().seen_from(&home.path("app")).entry("opencode/mine").unwrap();
        assert_eq!(in_project.off_by.unwrap().file, home.path(PROJECT), "{text}");
    }
}

#[test]
fn an_entry_in_another_clients_shape_is_mended() {
    let home = home().with(USER, servers(json!({ "s": { "command": "x", "env": { "A": "b" } } })));
    assert_eq!(home.codes(), [Code::ValueType, Code::TypeMissing, Code::IgnoredKey]);
    assert!(home.entry("opencode/s").spoils_its_file());
    home.apply(|draft| draft.respell_fully("opencode/s").map(drop)).unwrap();
    let expected = json!({ "command": ["x"], "environment": { "A": "b" }, "type": "local" });
    assert_eq!(home.entry("opencode/s").value, expected);
}

#[test]
fn arguments_beside_the_command_are_moved_into_it() {
    for (command, code) in [(json!("my x"), Code::ValueType), (json!(["my x"]), Code::IgnoredKey)] {
        let entry = json!({ "type": "local", "command": command, "args": ["a b", 1] });
        let home = home().with(USER, servers(json!({ "s": entry })));
        assert_eq!(home.codes(), [code]);
        home.apply(|draft| draft.respell_fully("opencode/s").map(drop)).unwrap();
        let expected = json!({ "type": "local", "command": ["my x", "a b", "1"] });
        assert_eq!(home.entry("opencode/s").value, expected);
    }
}

#[test]
fn an_invalid_entry_with_a_flag_or_in_the_newer_table_harms_no_other() {
    let project = json!({ "a": { "command": "x", "enabled": true }, "servers": { "b": {} } });
    let home =
        home().with(USER, servers(json!({ "b": local("x") }))).with(PROJECT, servers(project));
    for address in ["opencode:project/a", "opencode:project-servers/b"] {
        let entry = home.entry(address);
        assert!(entry.findings()[0].is_error() && !entry.spoils_its_file(), "{address}");
    }
    assert_eq!(home.entry("opencode:user/b").overridden_by, [""; 0]);
}

#[test]
fn files_are_merged_key_by_key() {
    let layer = |word: &str| {
        let environment = json!({ word: "{file:key}" });
        servers(json!({ "s": { "type": "local", "command": [word], "environment": environment } }))
    };
    let mut home = home()
        .with(USER, layer("user"))
        .with(PROJECT, layer("project"))
        .with("managed/opencode.json", layer("managed"));
    for folder in [".config/opencode", "app", "managed"] {
        home.write(&format!("{folder}/key"), &folder[..3]);
    }
    let managed = home.path("managed").to_string_lossy().replace('\\', "/");
    home.host.env.insert("OPENCODE_TEST_MANAGED_CONFIG_DIR".into(), managed);

    let launch = home.entry("opencode:project/s").launch(&home.host, &home.path("app/sub"));
    let variables = [("user", ".co"), ("project", "app"), ("managed", "man")];
    assert_eq!(launch.server.words(), ["managed"]);
    assert_eq!(launch.server.env(), variables.map(|(name, value)| Pair::new(name, value)));
    assert_eq!(launch.cwd, home.path("app/sub"));

    let managed = home.entry("opencode:managed/s");
    assert_eq!((managed.server.env().len(), managed.has_off_switch()), (2, false));
    assert_eq!(managed.overridden_by, ["opencode:project@app"]);
    assert_eq!(refusal(home.plan(|draft| draft.set_enabled(&managed, false))), Code::NotYours);
}

#[test]
fn an_entry_with_only_a_flag_switches_the_server_that_it_extends() {
    let project = servers(json!({ "s": { "enabled": false }, "nowhere": { "enabled": true } }));
    let home = home().with(USER, servers(json!({ "s": local("x") }))).with(PROJECT, project);
    assert_eq!((home.catalog().entries().len(), home.codes()), (2, Vec::new()));
    assert_eq!(home.entry("opencode:project/s").server, command("x"));
    switch(&home, "opencode:project/s", true);
    assert_eq!(home.json(PROJECT)["mcp"]["s"], json!({ "enabled": true }));

    let edited = with_env(command("x"), "A", "b");
    home.change("opencode:project/s", |draft, entry| draft.update(entry, "s", &edited));
    let whole =
        json!({ "enabled": true, "environment": { "A": "b" }, "type": "local", "command": ["x"] });
    assert_eq!(home.json(PROJECT)["mcp"]["s"], whole);
}

#[test]
fn a_flag_of_a_weaker_file_is_named_and_overruled() {
    let home = home()
        .with(USER, servers(json!({ "s": { "enabled": false } })))
        .with(PROJECT, servers(json!({ "s": local("x") })));
    assert_eq!(home.entry("opencode/s").off_by.unwrap().file, home.path(USER));
    for enabled in [true, false, true] {
        switch(&home, "opencode/s", enabled);
    }
}

#[test]
fn a_flag_of_a_stronger_file_cannot_be_overruled() {
    for enabled in [false, true] {
        let mut home = home().with(PROJECT, servers(json!({ "s": local("x") })));
        let content = servers(json!({ "s": { "enabled": enabled } }));
        home.host.env.insert("OPENCODE_CONFIG_CONTENT".into(), content);
        let entry = home.entry("opencode/s");
        assert_eq!(entry.enabled, enabled);
        assert!(home.plan(|draft| draft.set_enabled(&entry, !enabled)).is_err());
    }
}

#[test]
fn servers_in_a_variable_are_listed_and_never_written() {
    let mut home = home();
    home.host.env.insert("OPENCODE_CONFIG_CONTENT".into(), servers(json!({ "s": local("x") })));
    let entry = home.entry("opencode:variable/s");
    assert_eq!(entry.source.owner, Owner::Variable { name: "OPENCODE_CONFIG_CONTENT".into() });
    assert_eq!(refusal(home.plan(|draft| draft.remove_entry(&entry))), Code::NotYours);
}

#[test]
fn each_entry_is_switched_with_the_flag_that_counts_in_it() {
    let home = home().with(USER, CONFIG);
    for enabled in [false, true] {
        switch(&home, "opencode/files", enabled);
    }
    assert_eq!(home.read(USER), CONFIG);
    switch(&home, "opencode/new", true);
    assert_eq!(home.read(USER), CONFIG.replace("\"disabled\": true", "\"disabled\": false"));

    let with_timeout = json!({ "type": "local", "command": ["x"], "disabled": true, "timeout": 5 });
    let without = json!({ "type": "local", "command": ["x"], "disabled": true });
    home.write(USER, servers(json!({ "a": with_timeout, "b": without })));
    assert_eq!((home.entry("opencode/a").enabled, home.entry("opencode/b").enabled), (true, false));
    assert_eq!(home.codes(), [Code::IgnoredKey]);
}

#[test]
fn a_timeout_is_written_in_the_spelling_of_its_entry() {
    let home = home().with(USER, CONFIG);
    for (name, expected) in
        [("bare", json!(90000)), ("new", json!({ "catalog": 90000, "execution": 90000 }))]
    {
        let address = format!("opencode/{name}");
        home.change(&address, |draft, entry| {
            draft.update(entry, name, &Server { timeout: Some(90.0), ..entry.server.clone() })
        });
        let entry = home.entry(&address);
        assert_eq!(entry.value["timeout"], expected);
        assert_eq!(entry.launch(&home.host, &home.host.home).startup_limit.as_secs(), 90);
    }
}

#[test]
fn an_edit_changes_only_the_word_that_differs() {
    let home = home().with(USER, CONFIG);
    home.change("opencode/files", |draft, entry| {
        let mut server = entry.server.clone();
        server.as_local_mut().unwrap().args[1] = "files@2".into();
        draft.update(entry, "files", &server)
    });
    assert_eq!(home.read(USER), CONFIG.replace("files@1", "files@2"));
}

#[test]
fn an_edit_to_the_other_kind_leaves_none_of_the_old_keys() {
    let home = home().with(USER, CONFIG);
    for (name, server, expected) in [
        ("files", Server::remote("http://h"), json!({ "type": "remote", "url": "http://h" })),
        ("web", command("x"), local("x")),
    ] {
        let address = format!("opencode/{name}");
        home.change(&address, |draft, entry| draft.update(entry, name, &server));
        assert_eq!(home.entry(&address).value, expected);
    }
}

#[test]
fn recording_writes_a_local_entry_and_gives_back_the_same_bytes() {
    let home = home().with(USER, CONFIG);
    for Entry { address, server, enabled, .. } in home.catalog().entries() {
        home.change(&address, Draft::start_recording);
        let recorded = home.entry(&address);
        assert!(recorded.is_recorded(), "{address}");
        assert_eq!((recorded.server, recorded.enabled), (server, enabled));
        assert_eq!(recorded.value["type"], "local");
        assert_eq!(recorded.value["command"][0], "/opt/bin/mcplumb");
        assert_eq!(home.codes(), []);
        home.change(&address, Draft::stop_recording);
        assert_eq!(home.read(USER), CONFIG);
    }
}

#[test]
fn a_server_that_it_has_signed_in_to_is_not_recorded() {
    let logins = json!({ "web": { "tokens": { "accessToken": "fake" } } }).to_string();
    let home = home().with(USER, CONFIG).with(".local/share/opencode/mcp-auth.json", logins);
    let recording = home.plan(|draft| draft.start_recording(&home.entry("opencode/web")));
    assert_eq!(refusal(recording), Code::NotRecordable);
}

#[test]
fn a_copy_is_translated_both_ways() {
    let home = home().with(USER, CONFIG);
    let copy = |address: &str, to: &str, name: &str| {
        let source = home.catalog().source(to).unwrap().clone();
        home.change(address, |draft, entry| draft.copy(entry, &source, name).map(drop));
        home.entry(&source.entry_id(name)).value
    };
    assert_eq!(copy("opencode/files", "claude-code", "files")["env"]["TOKEN"], "${FILES_TOKEN}");
    let in_codex = json!({ "url": "https://h.test/mcp", "bearer_token_env_var": "WEB_TOKEN" });
    assert_eq!(copy("opencode/web", "codex", "web"), in_codex);

    for (from, original) in [("claude-code/files", "opencode/files"), ("codex/web", "opencode/web")]
    {
        assert_eq!(copy(from, "opencode", "back"), home.entry(original).value);
        home.change("opencode/back", Draft::remove_entry);
    }
}

#[test]
fn a_projects_file_gets_its_own_kind_of_reference_in_place_of_a_secret() {
    // Kilo Code reads that file too, and takes no references in it.
    let home = home().with(".config/kilo/kilo.json", "{}");
    home.add("opencode:project", "a", &with_env(command("x"), "API_TOKEN", "first-hunter2"))
        .unwrap();
    home.add("opencode:project", "b", &with_header("https://h.test", "Bearer other-hunter2"))
        .unwrap();
    assert_eq!(home.entry("opencode/a").server.env()[0].value, "{env:API_TOKEN}");
    assert_eq!(home.entry("opencode/b").server.headers()[0].value, "Bearer {env:B_TOKEN}");
    assert_eq!(home.codes(), []);
}

#[test]
fn a_file_that_it_never_reads_is_found() {
    let misplaced = json!({ "mcpServers": { "s": { "command": "x", "args": ["y"] } } }).to_string();
    for file in
        [".config/opencode/mcp.json", "app/.opencode/config.json", "app/.opencode.json", USER]
    {
        let home = home().with(file, &misplaced);
        let strays = home.catalog().strays();
        assert_eq!(strays.len(), 1, "{file}");
        home.apply(|draft| draft.adopt(&strays[0]).map(drop)).unwrap();
        assert_eq!((home.entry("opencode/s").server, home.codes()), (command("x y"), Vec::new()));
    }
}

#[test]
fn its_log_gives_its_projects_and_the_failures_of_the_latest_start() {
    let home =
        home().with(USER, CONFIG).with("工 作/opencode.json", servers(json!({ "s": local("x") })));
    let line = |run: &str, rest: &str| {
        format!("timestamp=2026-01-01T07:43:31.191Z level=WARN run={run} message={rest}\n")
    };
    let start = format!("\"creating instance\" directory={}", json!(home.path("工 作")));
    let log = [
        line("a", &start),
        line("a", "\"server unavailable\" key=bare type=local status=failed"),
        line("b", &start),
        line("b", "\"server unavailable\" key=web type=remote status=needs_auth"),
        line("b", "\"server unavailable\" key=s type=local status=failed"),
    ];
    home.write(".local/share/opencode/log/opencode.log", log.concat());
    assert!(home.entry("opencode:project@工 作/s").source.is_in_found_project);

    let mut logs = Logs::new(&home.host, &home.host.home, Default::default());
    let mut event_of = |address| logs.latest(&home.entry(address))?.lines.pop()?.event;
    assert_eq!(event_of("opencode/bare"), None);
    assert_eq!(event_of("opencode/web"), Some(Event::Failed(Failure::SignIn)));
    assert_eq!(event_of("opencode:project@工 作/s"), Some(Event::Failed(Failure::Other)));
}
