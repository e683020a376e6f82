//! Saved calls as a file for a server's CI. It holds a reference to a variable in place of each secret.

use std::path::Path;

use mcplumb_clients::Pair;
use mcplumb_findings::{Code, Problem, Result, ServerId, mask, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::SavedCall;
use crate::{Operation, Target, Workbench};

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
        self.secrets.remember_all().await;
        let mut references: Vec<Pair> = Vec::new();
        let mut calls = Vec::new();
        for mut call in self.stored_calls(&[]).await? {
            let variables = put_references(&mut call, &mut references);
            calls.push(FileCall { call, variables });
        }
        Ok(calls)
    }

    /// The calls with these names, or all, ready to run on this machine.
    pub async fn saved_calls_from_file(
        &self,
        text: &str,
        names: &[String],
    ) -> Result<Vec<SavedCall>> {
        let listed: Vec<FileCall> = serde_json::from_str(text).map_err(|error| {
            let message = text!(
                "The file is not a list of saved calls: {error}",
                "该文件不是已保存调用的列表：{error}"
            );
            Problem::new(Code::BadInput, message)
        })?;
        let stored = self.stored_calls(&[]).await.unwrap_or_default();
        let mut calls = Vec::new();
        for FileCall { mut call, variables } in listed {
            if !names.is_empty() && !names.contains(&call.name) {
                continue;
            }
            for variable in &variables {
                let value = self
                    .surroundings
                    .host
                    .var(variable)
                    .ok_or_else(|| unset(&call.name, variable))?;
                mask::remember(value);
                fill_in(&mut call, &format!("${{{variable}}}"), value);
            }
            let was_saved_here = stored.iter().any(|own| {
                let is_tied_alike = own.server == call.server && own.folder == call.folder;
                is_tied_alike && (place_of(own).is_some() || own.name == call.name)
            });
            if !was_saved_here && !place_of(&call).is_some_and(Path::exists) {
                self.bind_to_this_checkout(&mut call).await;
            }
            calls.push(call);
        }
        Ok(calls)
    }

    /// A file from another machine is run in a checkout of its project, so its short names mean what they mean here.
    async fn bind_to_this_checkout(&self, saved: &mut SavedCall) {
        saved.folder = Some(self.surroundings.here().to_owned());
        if let Target::Entry { id } = &saved.call.target
            && let Ok(entry) = self.files.find_entry(id).await
        {
            saved.server = Some(entry.identity());
        }
    }
}

/// The folder or file that the call is tied to.
fn place_of(saved: &SavedCall) -> Option<&Path> {
    match &saved.server {
        Some(ServerId::Entry { file, project, .. }) => {
            Some(Path::new(project.as_ref().unwrap_or(file)))
        }
        _ => saved.folder.as_deref(),
    }
}

fn unset(call: &str, variable: &str) -> Problem {
    let message = text!(
        "The call {call} reads a secret from the variable {variable}, which is not set. Nothing was run.",
        "调用 {call} 要从变量 {variable} 读取密钥，而该变量未设置。未运行任何调用。"
    );
    Problem::new(Code::UnsetVariable, message)
        .fix(text!("Set {variable} and try again.", "请设置 {variable} 后重试。"))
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

pub(super) fn holds_a_secret(saved: &SavedCall) -> bool {
    let has_masked_setting =
        matches!(&saved.call.target, Target::Direct { server } if !server.secrets().is_empty());
    has_masked_setting || !put_references(&mut saved.clone(), &mut Vec::new()).is_empty()
}

/// Replaces each secret where it stands, and nothing else. Returns the variables that the call then reads.
fn put_references(saved: &mut SavedCall, references: &mut Vec<Pair>) -> Vec<String> {
    let mut variables = Vec::new();
    let mut reference_to = |secret: Pair| {
        let variable = variable_for(&secret, references);
        if !variables.contains(&variable) {
            variables.push(variable.clone());
        }
        format!("${{{variable}}}")
    };
    if let Target::Direct { server } = &mut saved.call.target {
        for credential in server.credentials() {
            let is_unnamed =
                credential.name.is_empty() || credential.name.eq_ignore_ascii_case("authorization");
            let name =
                if is_unnamed { "MCP_TOKEN" } else { credential.name.trim_start_matches('-') };
            mask::remember(&credential.value);
            server
                .replace_credential(&credential, &reference_to(Pair::new(name, &credential.value)));
        }
    }
    // So that each is also found where it is repeated under a harmless name.
    for (text, _) in texts_of(saved) {
        for range in mask::locate(text, 0..text.len()) {
            let is_part_of_a_link = text[..range.start].ends_with('/');
            if !is_part_of_a_link {
                mask::remember(&text[range]);
            }
        }
    }
    for (text, is_json) in texts_of(saved) {
        let as_message = mask::message(text);
        for range in mask::locate(text, 0..text.len()).into_iter().rev() {
            let Some(mut secret) = Pair::secret_at(text, range.clone()) else { continue };
            // The id in an ordinary link would be a key in a server's address, but is none in a message.
            if secret.value.len() >= 16 && as_message.contains(&secret.value) {
                continue;
            }
            if is_json {
                secret.value =
                    serde_json::from_str(&format!("\"{}\"", secret.value)).unwrap_or(secret.value);
            }
            text.replace_range(range, &reference_to(secret));
        }
    }
    variables
}

fn fill_in(saved: &mut SavedCall, reference: &str, secret: &str) {
    if let Target::Direct { server } = &mut saved.call.target {
        for value in server.values_mut() {
            *value = value.replace(reference, secret);
        }
    }
    let quoted = Value::from(secret).to_string();
    for (text, is_json) in texts_of(saved) {
        *text =
            text.replace(reference, if is_json { &quoted[1..quoted.len() - 1] } else { secret });
    }
}

/// What is sent and what is expected, each with whether it is JSON.
fn texts_of(saved: &mut SavedCall) -> Vec<(&mut String, bool)> {
    let mut texts = vec![match &mut saved.call.operation {
        Operation::Tool { arguments, .. } | Operation::Prompt { arguments, .. } => {
            (arguments, true)
        }
        Operation::Raw { message } => (message, true),
        Operation::Resource { uri } => (uri, false),
    }];
    if let Some(expected) = &mut saved.expected {
        texts.push((expected, true));
    }
    texts
}
