//! Saved calls as a file for a server's CI. It holds a reference to a variable in place of each secret.

use std::path::Path;

use mcplumb_clients::Pair;
use mcplumb_findings::{Problem, Result, ServerId, mask, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::SavedCall;
use crate::{Operation, Target, Workbench};

/// A shorter secret is replaced only where it is a whole value, since it would also be found inside other words.
const DISTINCTIVE_LENGTH: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct FileCall {
    #[serde(flatten)]
    call: SavedCall,
    /// `${NAME}` is filled in from the environment for these names, and is plain text for any other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    variables: Vec<String>,
}

impl Workbench {
    pub async fn saved_calls_for_file(&self) -> Result<Vec<FileCall>> {
        self.remember_secrets().await;
        let mut references: Vec<Pair> = Vec::new();
        let mut calls = Vec::new();
        for mut call in self.stored_calls().await? {
            let mut variables = Vec::new();
            for secret in secrets_in(&call) {
                let variable = variable_for(&secret, &mut references);
                if replace(&mut call, &secret.value, &format!("${{{variable}}}")) {
                    variables.push(variable);
                }
            }
            calls.push(FileCall { call, variables });
        }
        Ok(calls)
    }

    /// The calls with these names, or all, ready to run on this machine.
    pub async fn saved_calls_from_file(&self, text: &str, names: &[String]) -> Result<Vec<SavedCall>> {
        let listed: Vec<FileCall> = serde_json::from_str(text).map_err(|error| {
            let message =
                text!("The file is not a list of saved calls: {error}", "该文件不是已保存调用的列表：{error}");
            Problem::new("bad-input", message)
        })?;
        let stored = self.stored_calls().await.unwrap_or_default();
        let mut calls = Vec::new();
        for FileCall { mut call, variables } in listed {
            if !names.is_empty() && !names.contains(&call.name) {
                continue;
            }
            for variable in &variables {
                let value = self.surroundings.host.var(variable).ok_or_else(|| unset(&call.name, variable))?;
                mask::remember(value);
                replace(&mut call, &format!("${{{variable}}}"), value);
            }
            let was_saved_here = stored.iter().any(|own| own.server == call.server && own.folder == call.folder);
            match place_of(&call) {
                Some(place) if place.exists() || was_saved_here => {}
                _ => self.bind_to_this_checkout(&mut call).await,
            }
            calls.push(call);
        }
        Ok(calls)
    }

    /// A file from another machine is run in a checkout of its project, so its short names mean what they mean here.
    async fn bind_to_this_checkout(&self, saved: &mut SavedCall) {
        saved.folder = None;
        if let Target::Entry { id } = &saved.call.target
            && let Ok(entry) = self.find_entry(id).await
        {
            saved.server = Some(entry.identity());
        }
    }
}

/// The folder or file that the call is tied to.
fn place_of(saved: &SavedCall) -> Option<&Path> {
    match &saved.server {
        Some(ServerId::Entry { file, project, .. }) => Some(Path::new(project.as_ref().unwrap_or(file))),
        _ => saved.folder.as_deref(),
    }
}

fn unset(call: &str, variable: &str) -> Problem {
    let message = text!(
        "The call {call} reads a secret from the variable {variable}, which is not set. Nothing was run.",
        "调用 {call} 要从变量 {variable} 读取密钥，而该变量未设置。未运行任何调用。"
    );
    Problem::new("unset-variable", message).fix(text!("Set {variable} and try again.", "请设置 {variable} 后重试。"))
}

/// One variable for each different secret, named after where the secret stands.
fn variable_for(secret: &Pair, references: &mut Vec<Pair>) -> String {
    if let Some(known) = references.iter().find(|known| known.value == secret.value) {
        return known.name.clone();
    }
    let wanted = Pair::variable_name(&secret.name);
    let mut name = wanted.clone();
    for number in 2.. {
        if references.iter().all(|known| known.name != name) {
            break;
        }
        name = format!("{wanted}_{number}");
    }
    references.push(Pair::new(&name, &secret.value));
    name
}

/// Each secret with the name that it stands under: the server's first, then those in the arguments and the result.
pub(super) fn secrets_in(saved: &SavedCall) -> Vec<Pair> {
    let mut secrets = Vec::new();
    if let Target::Direct { server } = &saved.call.target {
        for value in server.credentials() {
            let holder = server.env.iter().chain(&server.headers).find(|pair| pair.value.contains(&value));
            let name = holder.map(|pair| pair.name.as_str()).filter(|name| !name.eq_ignore_ascii_case("authorization"));
            secrets.push(Pair::new(name.unwrap_or("MCP_TOKEN"), value));
        }
    }
    match &saved.call.operation {
        Operation::Tool { arguments: json, .. }
        | Operation::Prompt { arguments: json, .. }
        | Operation::Raw { message: json } => {
            find_secrets("value", &serde_json::from_str(json).unwrap_or_default(), &mut secrets)
        }
        Operation::Resource { uri } => find_secrets("uri", &uri.as_str().into(), &mut secrets),
    }
    if let Some(expected) = &saved.expected {
        find_secrets("value", &serde_json::from_str(expected).unwrap_or_default(), &mut secrets);
    }
    secrets
}

/// Whatever a masked export would hide.
fn find_secrets(name: &str, value: &Value, secrets: &mut Vec<Pair>) {
    let document = serde_json::json!({ name: value });
    let masked: Value = serde_json::from_str(&mask::message(&document.to_string())).unwrap_or_default();
    collect_differences(name, value, &masked[name], secrets);
}

fn collect_differences(name: &str, value: &Value, masked: &Value, secrets: &mut Vec<Pair>) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                collect_differences(key, member, &masked[key], secrets);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect_differences(name, item, &masked[index], secrets);
            }
        }
        Value::String(text) if value != masked => secrets.push(Pair::new(name, text)),
        _ => {}
    }
}

/// Replaces a text in the server, the arguments and the expected result. Returns whether it was anywhere.
fn replace(saved: &mut SavedCall, from: &str, to: &str) -> bool {
    let mut found = false;
    let mut in_text = |text: &mut String| {
        if text == from || (text.contains(from) && (from.len() >= DISTINCTIVE_LENGTH || from.starts_with("${"))) {
            *text = text.replace(from, to);
            found = true;
        }
    };
    if let Target::Direct { server } = &mut saved.call.target {
        for value in server.values_mut() {
            in_text(value);
        }
    }
    match &mut saved.call.operation {
        Operation::Tool { arguments: json, .. }
        | Operation::Prompt { arguments: json, .. }
        | Operation::Raw { message: json } => in_json_strings(json, &mut in_text),
        Operation::Resource { uri } => in_text(uri),
    }
    if let Some(expected) = &mut saved.expected {
        in_json_strings(expected, &mut in_text);
    }
    found
}

/// Edits each string of a JSON text. All else stays as it was typed, so that no number changes.
fn in_json_strings(json: &mut String, edit: &mut impl FnMut(&mut String)) {
    let mut edited = String::new();
    let mut rest = json.as_str();
    while let Some(quote) = rest.find('"') {
        edited.push_str(&rest[..quote]);
        rest = &rest[quote..];
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let Some(Ok(original)) = strings.next() else { break };
        let (written, after) = rest.split_at(strings.byte_offset());
        let mut text = original.clone();
        edit(&mut text);
        if text == original {
            edited.push_str(written);
        } else {
            edited.push_str(&Value::from(text).to_string());
        }
        rest = after;
    }
    *json = edited + rest;
}
