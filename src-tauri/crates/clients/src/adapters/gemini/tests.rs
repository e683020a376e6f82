//! The expected values are what Gemini CLI 0.72 did in tests/differential.

use std::time::Duration;

use mcplumb_findings::Code;
use serde_json::{Value, json};

use crate::launch::{Gap, Launch};
use crate::testing::{Home, command, refusal};
use crate::{Entry, Owner, RemoteAddress, RemoteTransport, Transport};

const SETTINGS: &str = ".gemini/settings.json";
const MANIFEST: &str = ".gemini/extensions/kit/gemini-extension.json";
const ENABLEMENT: &str = ".gemini/extensions/extension-enablement.json";

fn with_server(entry: Value) -> Home {
    let mut home = Home::new().with(SETTINGS, json!({ "mcpServers": { "s": entry } }).to_string());
    let system = home.path("system/settings.json").to_string_lossy().into();
    home.host.env.insert("GEMINI_CLI_SYSTEM_SETTINGS_PATH".into(), system);
    home
}

fn with_extension(entry: Value) -> Home {
    let settings = json!([{ "envVar": "REGION" }, { "envVar": "KIT_KEY", "sensitive": true }]);
    let manifest = json!({ "name": "kit", "version": "1", "settings": settings, "mcpServers": { "e": entry } });
    with_server(json!({ "command": "x" })).with(MANIFEST, manifest.to_string())
}

fn trust(home: &Home) {
    let rules = json!({ home.path("app").to_string_lossy(): "TRUST_FOLDER" });
    home.write(".gemini/trustedFolders.json", rules.to_string());
}

fn set(home: &mut Home, variables: &[(&str, &str)]) {
    home.host.env.extend(variables.iter().map(|(name, value)| ((*name).into(), (*value).into())));
}

fn launch(home: &Home, address: &str) -> Launch {
    home.entry(address).launch(&home.host, &home.path("app"))
}

fn in_app(home: &Home, address: &str) -> Entry {
    home.catalog().seen_from(&home.path("app")).entry(address).unwrap()
}

fn shown(home: &Home, file: &str) -> String {
    home.path(file).to_string_lossy().into()
}

#[test]
fn http_url_beats_url_and_both_beat_a_command() {
    let both = json!({ "command": "x", "url": "http://a/", "httpUrl": "http://b/", "type": "sse" });
    let server = with_server(both).entry("gemini/s").server;
    assert_eq!((server.url(), server.transport()), (Some("http://b/"), Transport::Http));

    let home = with_server(json!({ "httpUrl": "http://a/" }));
    let sse = RemoteAddress { transport: RemoteTransport::Sse, ..RemoteAddress::new("http://a/") };
    home.change("gemini/s", |draft, entry| draft.update(entry, "s", &sse.into()));
    assert_eq!(
        home.json(SETTINGS)["mcpServers"]["s"],
        json!({ "url": "http://a/", "type": "sse" })
    );
}

#[test]
fn only_a_url_without_a_type_falls_back_to_sse() {
    for (entry, falls_back) in [
        (json!({ "url": "http://a/" }), true),
        (json!({ "url": "http://a/", "type": "http" }), false),
        (json!({ "httpUrl": "http://a/" }), false),
    ] {
        assert_eq!(launch(&with_server(entry), "gemini/s").falls_back_to_sse, falls_back);
    }
}

#[test]
fn withholds_by_name_and_by_value_unless_the_entry_asks() {
    let mut home = with_server(json!({ "command": "x", "env": { "ASKED": "$DATABASE_URL" } }));
    let login = "https://me:fake@example.test";
    set(&mut home, &[("DATABASE_URL", "db"), ("MY_TOKEN", "t"), ("MIRROR", login), ("PLAIN", "p")]);
    let mut env = launch(&home, "gemini/s").env;
    env.remove("GEMINI_CLI_SYSTEM_SETTINGS_PATH");
    assert_eq!(json!(env), json!({ "ASKED": "db", "GEMINI_CLI": "1", "PLAIN": "p" }));
}

#[test]
fn a_second_pass_empties_what_is_left_in_env_but_not_in_arguments() {
    let env = json!({ "A": "pre-${UNSET}", "B": "$PRICED", "C": "\\$5", "PYTHONPATH": "lib" });
    let mut home =
        with_server(json!({ "command": "x", "args": ["${UNSET}", "$PRICED"], "env": env }));
    set(&mut home, &[("PRICED", "a$b")]);
    let launch = launch(&home, "gemini/s");
    assert_eq!(launch.server.words(), ["x", "${UNSET}", "a$b"]);
    assert_eq!(["A", "B", "C"].map(|name| launch.env[name].as_str()), ["pre-", "a", "$5"]);
    assert!(!launch.env.contains_key("PYTHONPATH"));
    assert_eq!(home.codes(), [Code::IgnoredKey]);
}

#[test]
fn loads_the_nearest_dotenv_and_a_projects_only_once_it_is_trusted() {
    let home = with_server(json!({ "command": "x", "args": ["$WHERE"] }))
        .with(".gemini/.env", "WHERE=own\nONLY_OWN=1\n");
    assert_eq!(launch(&home, "gemini/s").server.words(), ["x", "own"]);

    home.write("app/.env", "WHERE=app\n");
    let unasked = launch(&home, "gemini/s");
    assert_eq!(unasked.server.words(), ["x", "$WHERE"]);
    assert_eq!(unasked.gaps, [Gap::VariableFile(home.path("app/.env"))]);

    trust(&home);
    let trusted = launch(&home, "gemini/s");
    assert_eq!(trusted.server.words(), ["x", "app"]);
    assert!(trusted.gaps.is_empty() && !trusted.env.contains_key("ONLY_OWN"));
}

#[test]
fn a_short_timeout_is_the_wait_at_start() {
    for timeout in [json!(60), json!("60")] {
        let home = with_server(json!({ "command": "x", "timeout": timeout }));
        assert_eq!(launch(&home, "gemini/s").startup_limit, Duration::from_millis(60));
    }
}

#[test]
fn an_extensions_server_gets_its_folders_and_settings() {
    let args = ["${extensionPath}${/}main.js", "${workspacePath}", "${REGION}", "${KIT_KEY}"];
    let home = with_extension(json!({ "command": "node", "args": args }))
        .with(".gemini/extensions/kit/.env", "REGION=eu\nUNDECLARED=1\n");
    assert_eq!(home.entry("gemini/e").source.owner, Owner::Extension { name: "kit".into() });
    let launch = launch(&home, "gemini/e");
    let script =
        format!("{}/main.js", home.path(".gemini").join("extensions").join("kit").display());
    assert_eq!(launch.server.words()[1..4], [script, shown(&home, "app"), "eu".into()]);
    assert!(launch.env["REGION"] == "eu" && !launch.env.contains_key("UNDECLARED"));
    assert!(launch.unresolved.is_empty());
    assert_eq!(launch.gaps, [Gap::OwnValue("${KIT_KEY}".into())]);
}

#[test]
fn a_linked_extension_is_read_where_it_is() {
    let manifest =
        json!({ "name": "dev", "version": "1", "mcpServers": { "d": { "command": "x" } } });
    let home = Home::new().with("code/gemini-extension.json", manifest.to_string());
    let link = json!({ "type": "link", "source": shown(&home, "code") });
    home.write(".gemini/extensions/dev/.gemini-extension-install.json", link.to_string());
    assert_eq!(home.entry("gemini/d").source.file, home.path("code/gemini-extension.json"));
}

#[test]
fn an_extension_is_switched_in_the_users_files_and_never_written() {
    let home = with_extension(json!({ "command": "x" }));
    let manifest = home.read(MANIFEST);
    let entry = home.entry("gemini/e");
    assert_eq!(
        refusal(home.plan(|draft| draft.update(&entry, "e", &command("y")))),
        Code::NotYours
    );

    home.change("gemini/e", |draft, entry| draft.set_enabled(entry, false));
    assert_eq!(
        home.json(".gemini/mcp-server-enablement.json"),
        json!({ "e": { "enabled": false } })
    );
    home.write(ENABLEMENT, r#"{"kit": {"overrides": ["!/*"]}}"#);
    home.change("gemini/e", |draft, entry| draft.set_enabled(entry, true));
    assert_eq!(home.json(ENABLEMENT), json!({ "kit": { "overrides": ["/*"] } }));
    assert!(home.entry("gemini/e").enabled);
    assert_eq!(home.read(MANIFEST), manifest);
}

#[test]
fn an_extension_may_be_disabled_in_one_folder() {
    let home = with_extension(json!({ "command": "x" }));
    trust(&home);
    home.write(ENABLEMENT, r#"{"kit": {"overrides": ["!*/app/*"]}}"#);
    assert!(home.entry("gemini/e").enabled && !in_app(&home, "gemini/e").enabled);
}

#[test]
fn an_extension_without_a_version_is_off_and_says_why() {
    let home =
        Home::new().with(MANIFEST, r#"{"name": "kit", "mcpServers": {"e": {"command": "x"}}}"#);
    assert_eq!(home.entry("gemini/e").off_by.unwrap().setting.unwrap(), "version");
}

#[test]
fn the_users_entry_adds_to_an_extensions() {
    let home =
        with_extension(json!({ "command": "x", "env": { "A": "1" }, "excludeTools": ["a"] }));
    let own = json!({ "env": { "B": "2" }, "excludeTools": ["b"] });
    home.write(SETTINGS, json!({ "mcpServers": { "e": own } }).to_string());
    let merged =
        json!({ "command": "x", "env": { "A": "1", "B": "2" }, "excludeTools": ["a", "b"] });
    assert_eq!(home.entry("gemini:user/e").value, merged);
    assert_eq!(home.entry("gemini:extension/e").overridden_by, ["gemini:user"]);
    assert_eq!(home.codes(), []);

    home.write(SETTINGS, r#"{"mcpServers": {"e": {"command": "y"}}}"#);
    assert_eq!(home.codes(), [Code::Shadowed]);
    assert!(launch(&home, "gemini:user/e").gaps.contains(&Gap::SecondStart));
}

#[test]
fn an_extensions_url_would_bypass_the_tap() {
    let home = with_extension(json!({ "httpUrl": "http://a/" }))
        .with(SETTINGS, r#"{"mcpServers": {"e": {"httpUrl": "http://a/"}}}"#);
    let entry = home.entry("gemini:user/e");
    assert_eq!(refusal(home.plan(|draft| draft.start_recording(&entry))), Code::NotRecordable);
}

#[cfg(unix)]
#[test]
fn a_system_file_that_others_may_write_is_skipped() {
    use std::os::unix::fs::PermissionsExt;
    let system = json!({ "mcpServers": { "t": { "command": "x" } }, "mcp": { "excluded": ["s"] } });
    let home =
        with_server(json!({ "command": "x" })).with("system/settings.json", system.to_string());
    std::fs::set_permissions(home.path("system"), PermissionsExt::from_mode(0o777)).unwrap();
    assert!(home.entry("gemini/s").enabled && !home.entry("gemini/t").enabled);
}

#[test]
fn a_file_that_it_cannot_read_stops_the_servers_of_other_files() {
    for file in ["app/.gemini/settings.json", ".gemini/mcp-server-enablement.json"] {
        let home = with_server(json!({ "command": "x" })).with(file, "{\"a\": {},}");
        trust(&home);
        assert_eq!(in_app(&home, "gemini/s").off_by.unwrap().file, home.path(file));
    }
}

#[test]
fn allowed_lists_with_nothing_in_common_count_for_none() {
    let user = json!({ "mcpServers": { "s": { "command": "x" } }, "mcp": { "allowed": ["a"] } });
    let home = with_server(Value::Null).with(SETTINGS, user.to_string());
    trust(&home);
    assert!(!in_app(&home, "gemini/s").enabled);
    home.write("app/.gemini/settings.json", r#"{"mcp": {"allowed": ["b"]}}"#);
    assert!(in_app(&home, "gemini/s").enabled);
}

#[test]
fn finds_the_projects_that_it_remembers() {
    let home = Home::new()
        .with("shop/.gemini/settings.json", r#"{"mcpServers": {"p": {"command": "x"}}}"#);
    let registry = json!({ "projects": { shown(&home, "shop"): "shop" } });
    home.write(".gemini/projects.json", registry.to_string());
    assert!(home.entry("gemini:project@shop/p").source.is_in_found_project);
}

#[test]
fn arguments_in_one_string_are_dropped_with_a_warning() {
    let home = with_server(json!({ "command": "x", "args": "a b", "env": { "A": "1" } }));
    let launch = launch(&home, "gemini/s");
    assert!(launch.server.words() == ["x"] && !launch.env.contains_key("A"));
    assert_eq!(home.codes(), [Code::ValueType]);
}
