//! `--settings` beats all settings but an administrator's, and `--mcp-config` all other servers of
//! a name. Both were tried on 2.1.358.

use mcplumb_findings::{Problem, Result, Text, text};
use serde_json::{Map, Value, json};

use super::models::{BASE_URL, OTHER_PROVIDERS};
use super::settings::{Session, Settings, project_key, state_file};
use crate::catalog::merge;
use crate::client::Search;
use crate::dialect::as_text;
use crate::document::{Document, Format};
use crate::file::{Encoding, read_bytes};
use crate::one_run::because_of_option;
use crate::{Detours, Entry, Host, Invocation, OneRun, RunRequest, Upstream};

const SETTINGS: &str = "--settings";
/// With these, it loads other servers than its files have.
const OTHER_SERVERS: [&str; 4] =
    ["--strict-mcp-config", "--setting-sources", "--bare", "--safe-mode"];
const OTHER_REQUESTS: [&str; 7] = [
    "--model",
    "--effort",
    "--agent",
    SETTINGS,
    "--tools",
    "--disallowedTools",
    "--disallowed-tools",
];
/// With these, it reaches its gateway in a way that a relay cannot.
const OWN_CONNECTIONS: [&str; 2] = ["CLAUDE_CODE_CLIENT_CERT", "ANTHROPIC_UNIX_SOCKET"];

pub const ONE_RUN: OneRun = OneRun {
    program: "claude",
    folder_options: &[],
    environment,
    gateway,
    leaves_alone,
    more_servers: |request| request.any_of(&["--mcp-config"]),
    is_exception: |request| {
        request.any_of(&[&OTHER_SERVERS[..], &OTHER_REQUESTS].concat()).is_some()
    },
    invocation,
};

fn session(search: &mut Search, request: &RunRequest) -> Session {
    Session::anywhere(search).in_folder(search, &request.folder)
}

/// What the user gives with `--settings`, as JSON or as a file.
fn given_settings(request: &RunRequest) -> Result<Value> {
    let Some(given) = request.values_of(&[SETTINGS]).pop() else { return Ok(json!({})) };
    let file = request.folder.join(given);
    let mut text = given.to_owned();
    if !given.trim_start().starts_with('{') {
        let missing = || Problem::io(&file, &std::io::ErrorKind::NotFound.into());
        (_, text) = Encoding::decode(&read_bytes(&file)?.ok_or_else(missing)?)?;
    }
    let document = Document::new(text, Format::Json);
    match document.get(&[]) {
        Some(settings @ Value::Object(_)) if document.error().is_none() => Ok(settings),
        _ => Err(Problem::new(
            mcplumb_findings::Code::BadInput,
            text!("What {SETTINGS} gives is no JSON object.", "{SETTINGS} 给出的不是 JSON 对象。"),
        )),
    }
}

fn environment(search: &mut Search, request: &RunRequest) -> Host {
    let session = session(search, request);
    let given = given_settings(request).unwrap_or_default();
    let (managed, others): (Vec<_>, Vec<_>) =
        session.settings.iter().partition(|one| one.is_managed());
    let mut layers: Vec<&Value> = others.iter().map(|one| &one.value).collect();
    layers.push(&given);
    layers.extend(managed.iter().map(|one| &one.value));
    let mut host = search.host.clone();
    for (name, value) in layers.iter().filter_map(|layer| layer["env"].as_object()).flatten() {
        host.env.insert(name.clone(), as_text(value));
    }
    host
}

fn gateway(search: &mut Search, request: &RunRequest) -> Result<Upstream, Text> {
    if let Some(option) = request.any_of(&["--setting-sources"]) {
        return Err(because_of_option(option));
    }
    let host = environment(search, request);
    let is_on = |name: &&&str| host.var(name).is_some_and(|it| !["0", "false"].contains(&it));
    if let Some(name) = OTHER_PROVIDERS.iter().chain(&OWN_CONNECTIONS).find(is_on) {
        return Err(text!("{name} is set.", "已设置 {name}。"));
    }
    let trust = ["projects", &project_key(search.host, &request.folder), "hasTrustDialogAccepted"];
    let is_trusted = search.value(&state_file(search.host), &trust) == true;
    for settings in session(search, request).settings {
        if let Some(reason) = beyond_reach(&settings, is_trusted) {
            return Err(reason);
        }
    }
    Ok(Upstream::at(host.var(BASE_URL).unwrap_or("https://api.anthropic.com")))
}

fn beyond_reach(settings: &Settings, is_trusted: bool) -> Option<Text> {
    let names = settings.value["env"].as_object()?.keys();
    let name = names.into_iter().find(|name| *name == BASE_URL || is_about_proxy(name))?;
    let file = settings.file.display();
    if settings.is_managed() {
        Some(text!(
            "Your administrator sets {name} in {file}.",
            "管理员在 {file} 中设置了 {name}。"
        ))
    } else if settings.is_projects() && !is_trusted {
        // The user has not yet agreed to send their key there.
        Some(text!(
            "{file} sets {name}, and you have not trusted that folder in Claude Code yet.",
            "{file} 设置了 {name}，而你尚未在 Claude Code 中信任该文件夹。"
        ))
    } else {
        None
    }
}

fn is_about_proxy(variable: &str) -> bool {
    variable.to_uppercase().ends_with("_PROXY")
}

fn leaves_alone(_: &mut Search, request: &RunRequest, _: &Entry) -> Option<Text> {
    request.any_of(&OTHER_SERVERS).map(because_of_option)
}

fn invocation(_: &mut Search, request: &RunRequest, detours: &Detours) -> Result<Invocation> {
    let mut env = Map::new();
    env.extend(detours.gateway.iter().map(|url| (BASE_URL.to_owned(), url.as_str().into())));
    env.extend(detours.variables.iter().map(|it| (it.name.clone(), it.value.as_str().into())));
    let settings = merge(given_settings(request)?, json!({ "env": env }));
    let mut invocation = Invocation {
        files: vec![(SETTINGS, settings.to_string())],
        args: request.args.clone(),
        variables: detours.variables.clone(),
    };
    // It takes only the last of them.
    for given in request.options(&[SETTINGS]).into_iter().rev() {
        invocation.args.drain(given.places);
    }
    if !detours.servers.is_empty() {
        let servers = detours.servers.iter().map(|it| (it.entry.name.clone(), it.value.clone()));
        let config = json!({ "mcpServers": Value::Object(servers.collect()) });
        invocation.files.push(("--mcp-config", config.to_string()));
    }
    Ok(invocation)
}
