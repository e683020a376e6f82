//! The settings in a variable beat all files but an administrator's.

use mcplumb_findings::{Text, text};
use serde_json::{Value, json};

use super::places::Kind;
use super::{Program, VARIABLES, config_dir};
use crate::catalog::merge;
use crate::client::Search;
use crate::document::{Document, Format};
use crate::launch::text_of_reference;
use crate::one_run::secret_in_command;
use crate::{Detours, Entry, Invocation, Owner, Pair, RunRequest, Upstream};

const CONTENT: &str = "CONFIG_CONTENT";

/// For one of the two, whose [`Program`] is given.
macro_rules! one_run {
    ($name:literal, $program:expr) => {{
        use $crate::adapters::opencode_family::one_run as family;
        $crate::OneRun {
            program: $name,
            folder_options: &["--dir"],
            environment: |search, _| search.host.clone(),
            gateway: |search, request| family::gateway(search, &$program, request),
            leaves_alone: |_, _, entry| family::leaves_alone(entry),
            more_servers: |_| None,
            is_exception: |request| request.any_of(&["-m", "--model", "--agent"]).is_some(),
            invocation: |search, request, detours| {
                Ok(family::invocation(search, &$program, request, detours))
            },
        }
    }};
}
pub(crate) use one_run;

fn given_content(search: &Search, program: &Program) -> Value {
    let text = search.host.var(&program.variable_name(CONTENT)).unwrap_or("{}");
    Document::new(text.to_owned(), Format::Json).get(&[]).unwrap_or(json!({}))
}

fn settings(search: &mut Search, program: &Program, request: &RunRequest) -> Value {
    let mut layers = Vec::new();
    for place in program.places(search.host, Some(&request.folder)) {
        match place.kind {
            Kind::Older => {}
            Kind::Variable => layers.push(given_content(search, program)),
            _ => layers.push(search.value(&place.file, &[])),
        }
    }
    layers.into_iter().filter(Value::is_object).fold(json!({}), merge)
}

fn provider_id<'s>(settings: &'s Value, request: &'s RunRequest) -> Option<&'s str> {
    let model = request.values_of(&["-m", "--model"]).pop().or(settings["model"].as_str())?;
    Some(model.split_once('/')?.0)
}

pub fn gateway(
    search: &mut Search,
    program: &Program,
    request: &RunRequest,
) -> Result<Upstream, Text> {
    let settings = settings(search, program, request);
    let Some(id) = provider_id(&settings, request) else {
        return Err(text!(
            "No model is chosen in its settings or with --model.",
            "它的设置和 --model 都没有选定模型。"
        ));
    };
    let folder = config_dir(search.host, program.client.id);
    let written = settings["provider"][id]["options"]["baseURL"].as_str();
    match written.and_then(|url| text_of_reference(url, VARIABLES, &folder, search.host)) {
        Some(base) => Ok(Upstream::at(&base)),
        None => Err(text!(
            "The provider {id} has no baseURL in its settings.",
            "设置中提供方 {id} 没有 baseURL。"
        )),
    }
}

pub fn leaves_alone(entry: &Entry) -> Option<Text> {
    let is_usual = entry.source.owner == Owner::User && entry.location.path[0] == "mcp";
    // A relative path would be read from another folder.
    if !is_usual || entry.value["command"].to_string().contains("{file:") {
        return Some(text!(
            "Its entry cannot be given in a variable.",
            "它的条目无法通过变量给出。"
        ));
    }
    secret_in_command(entry)
}

pub fn invocation(
    search: &mut Search,
    program: &Program,
    request: &RunRequest,
    detours: &Detours,
) -> Invocation {
    let settings = settings(search, program, request);
    let mut content = given_content(search, program);
    if let (Some(url), Some(id)) = (&detours.gateway, provider_id(&settings, request)) {
        content = merge(content, json!({ "provider": { id: { "options": { "baseURL": url } } } }));
    }
    for server in &detours.servers {
        let mut value = server.changed_members();
        // Each layer has to be valid by itself.
        value["type"] = server.entry.value["type"].clone();
        for key in server.entry.location.path.iter().rev() {
            value = json!({ key: value });
        }
        content = merge(content, value);
    }
    let mut variables = detours.variables.clone();
    variables.push(Pair::new(program.variable_name(CONTENT), content.to_string()));
    Invocation { args: request.args.clone(), variables, ..Invocation::default() }
}
