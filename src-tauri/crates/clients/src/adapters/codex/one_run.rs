//! `-c KEY=VALUE` is a layer above all of Codex's files but the managed one. Tried on 0.177.4.

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde_json::{Value, json};

use super::layers::{LayerKind, Stack};
use super::sources::PROFILE_ENDING;
use super::{CLIENT, own_variables, user_file};
use crate::catalog::merge;
use crate::client::Search;
use crate::document::{Document, Format, path};
use crate::one_run::{because_of_option, secret_in_command};
use crate::switching::proxy_by_variables;
use crate::{Detours, Entry, Host, Invocation, OneRun, RunRequest, Upstream};

const CONFIG: [&str; 2] = ["-c", "--config"];
const PROVIDERS: &str = "model_providers";
const OPENAI: &str = "openai";
const OPENAI_URL: &str = "openai_base_url";
const WITHOUT_USER_FILE: &str = "--ignore-user-config";

pub const ONE_RUN: OneRun = OneRun {
    program: "codex",
    folder_options: &["-C", "--cd"],
    environment: |search, _| environment(search.host),
    gateway,
    leaves_alone,
    more_servers: |request| given_layer(request).get(CLIENT.table).map(|_| "-c"),
    is_exception,
    invocation,
};

fn environment(host: &Host) -> Host {
    own_variables(host).map_or(host.clone(), |own| own.added_to(host))
}

/// What the user gives with `-c`. A value that is no TOML is a string.
fn given_layer(request: &RunRequest) -> Value {
    let mut layer = json!({});
    for (key, written) in request.values_of(&CONFIG).iter().filter_map(|it| it.split_once('=')) {
        let document = Document::new(format!("it = {written}"), Format::Toml);
        let mut value = match document.get(&path(["it"])) {
            Some(value) if document.error().is_none() => value,
            _ => written.trim().trim_matches(['"', '\'']).into(),
        };
        for name in key.trim().rsplit('.') {
            value = json!({ name: value });
        }
        layer = merge(layer, value);
    }
    layer
}

fn is_exception(request: &RunRequest) -> bool {
    let is_about_requests = |key: &&str| key.starts_with("model") || key.starts_with(CLIENT.table);
    request.values_of(&CONFIG).iter().any(is_about_requests)
        || request.any_of(&["-m", "--model", "-p", "--profile", WITHOUT_USER_FILE]).is_some()
}

fn profile_layer(search: &mut Search, request: &RunRequest) -> Value {
    let Some(name) = request.values_of(&["-p", "--profile"]).pop() else { return Value::Null };
    search.value(&user_file(search.host).with_file_name(format!("{name}{PROFILE_ENDING}")), &[])
}

/// Without a project's files, which have no say in the provider.
fn config(search: &mut Search, request: &RunRequest) -> Value {
    let mut layers = Vec::new();
    for layer in Stack::anywhere(search).layers {
        if layer.kind == LayerKind::Managed {
            layers.extend([profile_layer(search, request), given_layer(request)]);
        }
        layers.push(layer.value.clone());
    }
    layers.into_iter().filter(Value::is_object).fold(json!({}), merge)
}

fn provider_id(config: &Value) -> &str {
    config["model_provider"].as_str().unwrap_or(OPENAI)
}

fn gateway(search: &mut Search, request: &RunRequest) -> Result<Upstream, Text> {
    if let Some(option) = request.any_of(&["--oss", WITHOUT_USER_FILE]) {
        return Err(because_of_option(option));
    }
    if let Some(reason) = proxy_in_the_way(search.host) {
        return Err(reason);
    }
    let config = config(search, request);
    let id = provider_id(&config);
    let provider = &config[PROVIDERS][id];
    if id != OPENAI && (!provider.is_object() || provider.get("aws").is_some()) {
        return Err(text!(
            "The provider {id} has no address that can be changed.",
            "提供方 {id} 没有可以更改的地址。"
        ));
    }
    match if id == OPENAI { &config[OPENAI_URL] } else { &provider["base_url"] } {
        Value::String(base) => Ok(Upstream::at(base)),
        // Only the request shows whether it is signed in to ChatGPT or has a key.
        _ => Ok(Upstream {
            by_header: Some(("chatgpt-account-id", "https://chatgpt.com/backend-api/codex")),
            ..Upstream::at("https://api.openai.com/v1")
        }),
    }
}

/// Its `.env` beats our variables, and a proxy would read what is meant for loopback.
fn proxy_in_the_way(host: &Host) -> Option<Text> {
    let own = own_variables(host).filter(|own| own.has("NO_PROXY") || own.has("no_proxy"))?;
    let file = own.file.clone();
    proxy_by_variables(host, Some(own), "http://127.0.0.1/")?;
    let file = file.display();
    Some(text!(
        "NO_PROXY in {file} lacks 127.0.0.1, so Codex would go through its proxy.",
        "{file} 中的 NO_PROXY 不含 127.0.0.1，Codex 会经过它的代理。"
    ))
}

fn leaves_alone(search: &mut Search, request: &RunRequest, entry: &Entry) -> Option<Text> {
    let has_it = |layer: Value| !layer[CLIENT.table][&entry.name].is_null();
    if has_it(given_layer(request)) {
        return Some(because_of_option("-c"));
    }
    if has_it(profile_layer(search, request)) {
        return Some(because_of_option("--profile"));
    }
    if entry.server.is_remote()
        && let Some(reason) = proxy_in_the_way(search.host)
    {
        return Some(reason);
    }
    request.any_of(&[WITHOUT_USER_FILE]).map(because_of_option).or_else(|| secret_in_command(entry))
}

/// Whole tables are given, since a dotted key cannot hold a name with a dot.
fn invocation(search: &mut Search, request: &RunRequest, detours: &Detours) -> Result<Invocation> {
    let mut ours = json!({});
    if let Some(url) = &detours.gateway {
        match provider_id(&config(search, request)) {
            OPENAI => ours[OPENAI_URL] = url.as_str().into(),
            id => ours[PROVIDERS][id]["base_url"] = url.as_str().into(),
        }
    }
    for server in &detours.servers {
        ours[CLIENT.table][&server.entry.name] = server.changed_members();
    }
    let given = given_layer(request);
    let mut added = Vec::new();
    for (key, value) in ours.as_object().into_iter().flatten() {
        let value = toml::Value::try_from(merge(given[key].clone(), value.clone()));
        let value =
            value.map_err(|error| Problem::new(Code::BadInput, Text::same(&error.to_string())))?;
        added.extend(["-c".to_owned(), format!("{key}={value}")]);
    }
    // Beside the user's own, since a subcommand's list takes the place of the program's.
    let place = request.options(&CONFIG).pop().map_or(0, |last| last.places.end);
    let mut args = request.args.clone();
    args.splice(place..place, added);
    Ok(Invocation { args, variables: detours.variables.clone(), ..Invocation::default() })
}
