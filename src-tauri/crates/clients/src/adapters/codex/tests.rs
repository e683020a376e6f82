//! What is asserted here was seen in 0.177.4.

use mcplumb_findings::Code;
use serde_json::json;

use crate::testing::{Home, local, refusal};
use crate::{Entry, Os};

const CONFIG: &str = ".codex/config.toml";
const SYSTEM: &str = "data/OpenAI/Codex/config.toml";
const REQUIREMENTS: &str = "data/OpenAI/Codex/requirements.toml";
const DB: &str = "[mcp_servers.db]\ncommand = \"db\"\n";
const KIT: &str = "[plugins.\"kit@shop\"]\nenabled = true\n";

/// On Windows a variable moves the administrator's folder.
fn home(config: &str) -> Home {
    let mut home = Home::on(Os::Windows).with(CONFIG, config);
    home.host.env.insert("ProgramData".into(), home.path("data").to_string_lossy().into());
    home
}

fn trusting(folder: &str, config: &str) -> Home {
    let home = home("");
    let key = json!(home.path(folder));
    home.write(CONFIG, format!("{config}[projects.{key}]\ntrust_level = \"trusted\"\n"));
    home
}

fn install(home: &Home, name: &str, version: &str) {
    let root = format!(".codex/plugins/cache/shop/{name}/{version}");
    home.write(&format!("{root}/.codex-plugin/plugin.json"), "{}");
    let db = json!({"type": "stdio", "command": name, "args": [version], "cwd": "."});
    home.write(&format!("{root}/.mcp.json"), json!({"mcpServers": {"db": db}}).to_string());
}

fn started(home: &Home) -> Vec<String> {
    let mut entries = home.catalog().seen_from(&home.path("app")).entries();
    entries.retain(|entry| entry.enabled && entry.overridden_by.is_empty());
    entries.iter().map(|entry| entry.server.words().join(" ")).collect()
}

fn switch(home: &Home, address: &str, on: bool) {
    home.change(address, |draft, entry: &Entry| draft.set_enabled(entry, on));
}

#[test]
fn a_plugins_newest_version_is_listed_and_switched_in_the_users_file() {
    let home = home(KIT);
    install(&home, "kit", "1.9.0");
    install(&home, "kit", "1.10.0");
    assert_eq!(started(&home), ["kit 1.10.0"]);
    let cwd = local(&home.entry("codex/db").server).cwd.unwrap();
    assert_eq!(home.path(".codex/plugins/cache/shop/kit/1.10.0"), std::path::Path::new(&cwd));

    switch(&home, "codex/db", false);
    assert!(started(&home).is_empty() && home.read(CONFIG).starts_with(KIT));
    switch(&home, "codex/db", true);
    assert_eq!(started(&home), ["kit 1.10.0"]);
    let removal = home.plan(|draft| draft.remove_entry(&home.entry("codex/db")));
    assert_eq!(refusal(removal), Code::NotYours);
}

#[test]
fn of_one_name_the_users_server_wins_and_then_the_first_plugin_that_is_on() {
    let both = format!("[plugins.\"zed@shop\"]\n{KIT}");
    let home = home(&both);
    install(&home, "kit", "local");
    install(&home, "zed", "local");
    assert_eq!(started(&home), ["kit local"]);
    home.write(CONFIG, both.replace("true", "false"));
    assert_eq!(started(&home), ["zed local"]);
    home.write(CONFIG, format!("{both}{DB}"));
    assert_eq!(started(&home), ["db"]);
    assert_eq!(home.entry("codex/db").source.scope, "user");
}

#[test]
fn layers_merge_from_the_system_to_the_managed_file() {
    let home = trusting("app", "[mcp_servers.db.env]\nA = \"user\"\nB = \"user\"\n");
    home.write(SYSTEM, format!("{DB}env = {{ A = \"system\" }}\n"));
    home.write("app/.codex/config.toml", "[mcp_servers.db.env]\nB = \"app\"\nC = \"app\"\n");
    home.write(".codex/managed_config.toml", "[mcp_servers.db.env]\nC = \"managed\"\n");
    assert_eq!((started(&home), home.codes()), (vec!["db".to_owned()], vec![]));
    let env = &home.entry("codex:project/db").value["env"];
    assert_eq!(*env, json!({"A": "user", "B": "app", "C": "managed"}));

    home.write(".codex/managed_config.toml", "[mcp_servers.db]\nenabled = false\n");
    assert!(!home.entry("codex:project/db").off_by.unwrap().can_switch_on);
}

#[test]
fn the_systems_server_is_switched_in_the_users_file() {
    let home = home("").with(SYSTEM, DB);
    switch(&home, "codex/db", false);
    assert!(started(&home).is_empty());
    switch(&home, "codex/db", true);
    assert_eq!((started(&home), home.read(SYSTEM)), (vec!["db".to_owned()], DB.to_owned()));
}

#[test]
fn a_profile_is_off_until_it_is_asked_for_and_keeps_its_own_switch() {
    let home = home(DB).with(".codex/work.config.toml", "[mcp_servers.db]\nargs = [\"work\"]\n");
    assert_eq!(started(&home), ["db"]);
    assert_eq!(home.entry("codex/db").source.scope, "user");
    let entry = home.entry("codex:profile@work/db");
    assert_eq!(entry.server.words(), ["db", "work"]);
    assert!(entry.off_by.unwrap().how_to_switch_on.en.contains("codex --profile work"));
    switch(&home, "codex:profile@work/db", false);
    switch(&home, "codex:profile@work/db", true);
    assert_eq!(home.entry("codex:profile@work/db").value["enabled"], true);
}

#[test]
fn requirements_admit_a_server_by_its_name_and_command() {
    let home = home(&format!("{KIT}[mcp_servers.web]\ncommand = \"web\"\nargs = [\"--port=1\"]\n"));
    install(&home, "kit", "local");
    let under = |requirements: &str| {
        home.write(REQUIREMENTS, requirements);
        started(&home)
    };
    let port = "[mcp_servers.web.identity.command]\nexecutable = \"web\"\n\
        args = [{ match = \"prefix\", value = \"--port=\" }]\n";
    assert_eq!(under(port), ["web --port=1", "kit local"]);
    assert_eq!(under("[mcp_servers.web.identity]\ncommand = \"other\"\n"), ["kit local"]);
    assert_eq!(under("[plugins.\"zed@shop\".mcp_servers]\n"), ["web --port=1"]);
    assert!(under("[mcp_servers]\n").is_empty());
}

#[test]
fn each_of_these_stops_codex() {
    for (line, code) in [
        ("required = \"yes\"", Code::ValueType),
        ("enabled_tools = \"a\"", Code::ValueType),
        ("default_tools_approval_mode = \"always\"", Code::ValueType),
        ("startup_timeout_ms = 1.5", Code::ValueType),
        ("env_vars = [{ name = \"A\", source = \"shell\" }]", Code::ValueType),
        ("[model_providers.ollama]", Code::FatalSetting),
        ("[model_providers.amazon-bedrock]\nname = \"Mine\"", Code::FatalSetting),
    ] {
        assert_eq!(home(&format!("{DB}{line}\n")).codes(), [code], "{line}");
    }
    assert_eq!(home("[model_providers.amazon-bedrock.aws]\nregion = \"eu\"\n").codes(), []);
}

#[test]
fn a_projects_invalid_entry_stops_the_users_servers_only_where_it_is_trusted() {
    let broken = "[mcp_servers.web]\ncommand = 1\n";
    let trusted = trusting("app", DB).with("app/.codex/config.toml", broken);
    let db = trusted.catalog().seen_from(&trusted.path("app")).entry("codex/db").unwrap();
    assert_eq!(db.off_by.unwrap().file, trusted.path("app/.codex/config.toml"));
    assert_eq!(started(&home(DB).with("app/.codex/config.toml", broken)), ["db"]);
}

#[test]
fn a_worktree_has_its_repositorys_trust() {
    let home = trusting("main", "").with("app/.codex/config.toml", DB);
    assert!(started(&home).is_empty());
    home.write("app/.git", format!("gitdir: {}\n", home.path("main/.git/worktrees/app").display()));
    assert_eq!(started(&home), ["db"]);
}

#[test]
fn trusted_projects_are_found() {
    let home = trusting("shop", "").with("shop/.codex/config.toml", DB);
    assert!(home.entry("codex:project@shop/db").source.is_in_found_project);
}

#[test]
fn a_header_from_a_variable_wins_and_a_missing_token_stops_the_connection() {
    let home = home(
        "[mcp_servers.web]\nurl = \"http://localhost/\"\nbearer_token_env_var = \"TOKEN\"\n\
         http_headers = { X-Team = \"written\" }\nenv_http_headers = { x-team = \"TEAM\" }\n",
    );
    let launch = || home.entry("codex/web").launch(&home.host, &home.path("app"));
    assert_eq!(launch().refusal.unwrap().code, Code::UnresolvedVariable);
    home.write(".codex/.env", "TOKEN=fake\nTEAM=${TOKEN}-team\n");
    let launch = launch();
    let values: Vec<_> = launch.server.headers().iter().map(|header| &*header.value).collect();
    assert_eq!((values, launch.refusal.is_none()), (vec!["fake-team", "Bearer fake"], true));
}

#[test]
fn an_empty_working_folder_fails_only_its_own_server() {
    let home = home(&format!("{DB}cwd = \"\"\n"));
    let launch = home.entry("codex/db").launch(&home.host, &home.path("app"));
    assert_eq!((launch.refusal.unwrap().code, home.codes()), (Code::CwdMissing, vec![]));
}
