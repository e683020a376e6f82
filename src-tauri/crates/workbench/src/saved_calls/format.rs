//! How a file of saved calls is written: each server once, and JSON as JSON.

use std::path::PathBuf;

use indexmap::IndexMap;
use mcplumb_clients::{
    LocalCommand, Pair, RemoteAddress, RemoteTransport, Server, Transport, free_name,
};
use mcplumb_findings::{Code, Problem, Result, ServerId, Text, text};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::SavedCall;
use crate::playground::{Call, Operation};
use crate::target::{Target, typed_in_name};

const VERSION: u32 = 3;

/// A call as a file has it, in any version.
#[derive(Deserialize)]
pub struct FileCall {
    #[serde(flatten)]
    pub call: SavedCall,
    /// `${NAME}` is filled in from the environment for these names, and is plain text for any
    /// other.
    #[serde(default)]
    pub variables: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct File {
    #[serde(default)]
    mcplumb_calls: u32,
    #[serde(default)]
    servers: IndexMap<String, WrittenServer>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    variables: Vec<String>,
    calls: Vec<WrittenCall>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    mcplumb_calls: u32,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
struct WrittenServer {
    #[serde(skip_serializing_if = "Option::is_none")]
    entry: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<String>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    env: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transport: Option<Transport>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    headers: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved_for: Option<ServerId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved_in: Option<PathBuf>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenCall {
    name: Option<String>,
    /// Left out where the file has only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    server: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expect: Option<Box<RawValue>>,
}

pub fn write(calls: Vec<SavedCall>, variables: Vec<String>) -> String {
    let mut file =
        File { mcplumb_calls: VERSION, servers: IndexMap::new(), variables, calls: Vec::new() };
    for saved in calls {
        let server = WrittenServer::of(&saved);
        let known = file.servers.iter().find(|(_, known)| **known == server);
        let name = match (known, &saved.call.target) {
            (Some((name, _)), _) => name.clone(),
            (None, target) => {
                let wanted = match target {
                    Target::Entry { id } => id.rsplit('/').next().unwrap_or(id).to_owned(),
                    Target::Direct { server } => typed_in_name(server),
                };
                free_name(&wanted, '-', |name| file.servers.contains_key(name))
            }
        };
        file.servers.insert(name.clone(), server);
        file.calls.push(WrittenCall { server: Some(name), ..WrittenCall::of(saved) });
    }
    if file.servers.len() == 1 {
        file.calls.iter_mut().for_each(|call| call.server = None);
    }
    serde_json::to_string_pretty(&file).expect("plain data")
}

/// With `instead`, the file need not name a server.
pub fn read(text: &str, instead: Option<&Target>) -> Result<Vec<FileCall>> {
    // Versions 1 and 2 are a list.
    if text.trim_start().starts_with('[') {
        return serde_json::from_str(text).map_err(|error| unreadable(text, &error));
    }
    if let Ok(Version { mcplumb_calls: version }) = serde_json::from_str(text)
        && version > VERSION
    {
        let message = text!(
            "The file is of version {version}, from a newer mcplumb.",
            "该文件的版本为 {version}，来自更新版本的 mcplumb。"
        );
        return Err(Problem::new(Code::NewerFormat, message)
            .fix(text!("Upgrade mcplumb.", "请升级 mcplumb。")));
    }
    let file: File = serde_json::from_str(text).map_err(|error| unreadable(text, &error))?;
    if file.calls.is_empty() {
        return Err(Problem::new(
            Code::NoSuchCall,
            text!("The file has no calls.", "该文件中没有调用。"),
        ));
    }
    let mut calls = Vec::new();
    for (index, written) in file.calls.iter().enumerate() {
        let subject = [&written.name, &written.tool, &written.prompt, &written.resource];
        let name = subject.into_iter().find_map(Clone::clone).unwrap_or((index + 1).to_string());
        let refused = |why: Text| Problem::new(Code::BadInput, cannot_be_run(&name, &why));
        let server = match &written.server {
            Some(name) => file.servers.get(name),
            None => file.servers.values().next().filter(|_| file.servers.len() == 1),
        };
        let target = instead.cloned().or(server.and_then(WrittenServer::target)).ok_or_else(|| {
            refused(text!(
                "It names none of `servers` that has an entry, a command or a url. Add one, or give the server on the command line.",
                "它没有指向 `servers` 中带有 entry、command 或 url 的服务器。请添加一个，或在命令行中给出服务器。"
            ))
        })?;
        let operation = written.operation().ok_or_else(|| {
            refused(text!(
                "It needs exactly one of tool, prompt, resource and message.",
                "它需要 tool、prompt、resource、message 中的恰好一个。"
            ))
        })?;
        let call = SavedCall {
            name,
            call: Call { target, operation },
            expected: written.expect.as_deref().map(as_text),
            server: server.and_then(|it| it.saved_for.clone()),
            folder: server.and_then(|it| it.saved_in.clone()),
        };
        calls.push(FileCall { call, variables: file.variables.clone() });
    }
    Ok(calls)
}

fn unreadable(text: &str, error: &serde_json::Error) -> Problem {
    let message =
        text!("The file does not hold saved calls: {error}", "该文件不是已保存的调用：{error}");
    let problem = Problem::new(Code::BadInput, message);
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    if error.is_syntax() && line.as_bytes().get(error.column().saturating_sub(1)) == Some(&b'/') {
        return problem.fix(text!(
            "It is plain JSON, which has no comments. Say it in the call's name.",
            "它是纯 JSON，不能有注释。请把说明写在调用的名称里。"
        ));
    }
    problem
}

impl WrittenServer {
    fn of(saved: &SavedCall) -> Self {
        let mut written = Self {
            saved_for: saved.server.clone(),
            saved_in: saved.folder.clone(),
            ..Self::default()
        };
        let by_name =
            |pairs: &[Pair]| pairs.iter().map(|it| (it.name.clone(), it.value.clone())).collect();
        match &saved.call.target {
            Target::Entry { id } => written.entry = Some(id.clone()),
            Target::Direct { server } => {
                if let Some(local) = server.as_local() {
                    written.command = Some(local.command.clone());
                    (written.args, written.cwd) = (local.args.clone(), local.cwd.clone());
                }
                written.url = server.url().map(str::to_owned);
                written.transport = server.is_remote().then(|| server.transport());
                (written.env, written.headers) = (by_name(server.env()), by_name(server.headers()));
                written.timeout = server.timeout;
            }
        }
        written
    }

    fn target(&self) -> Option<Target> {
        let pairs = |all: &IndexMap<String, String>| {
            all.iter().map(|(name, value)| Pair::new(name, value)).collect()
        };
        let server: Server = match (self.entry.clone(), self.command.clone(), self.url.clone()) {
            (Some(id), None, None) => return Some(Target::Entry { id }),
            (None, Some(command), None) => {
                let (args, env, cwd) = (self.args.clone(), pairs(&self.env), self.cwd.clone());
                LocalCommand { command, args, env, cwd, ..LocalCommand::default() }.into()
            }
            (None, None, Some(url)) => {
                let transport = self
                    .transport
                    .and_then(Transport::as_remote)
                    .unwrap_or(RemoteTransport::suggested_by(&url));
                RemoteAddress {
                    transport,
                    url,
                    headers: pairs(&self.headers),
                    ..RemoteAddress::default()
                }
                .into()
            }
            _ => return None,
        };
        Some(Target::Direct { server: Box::new(Server { timeout: self.timeout, ..server }) })
    }
}

impl WrittenCall {
    fn of(saved: SavedCall) -> Self {
        let expect = saved.expected.as_deref().map(as_json);
        let written = Self { name: Some(saved.name), expect, ..Self::default() };
        match saved.call.operation {
            Operation::Tool { name, arguments } => {
                Self { tool: Some(name), arguments: Some(as_json(&arguments)), ..written }
            }
            Operation::Prompt { name, arguments } => {
                Self { prompt: Some(name), arguments: Some(as_json(&arguments)), ..written }
            }
            Operation::Resource { uri } => Self { resource: Some(uri), ..written },
            Operation::Raw { message } => Self { message: Some(as_json(&message)), ..written },
        }
    }

    fn operation(&self) -> Option<Operation> {
        let arguments = self.arguments.as_deref().map_or("{}".to_owned(), as_text);
        match (self.tool.clone(), self.prompt.clone(), self.resource.clone(), &self.message) {
            (Some(name), None, None, None) => Some(Operation::Tool { name, arguments }),
            (None, Some(name), None, None) => Some(Operation::Prompt { name, arguments }),
            (None, None, Some(uri), None) => Some(Operation::Resource { uri }),
            (None, None, None, Some(message)) => Some(Operation::Raw { message: as_text(message) }),
            _ => None,
        }
    }
}

/// What is no object, as where a variable stands for a number, is kept in a string.
fn as_json(text: &str) -> Box<RawValue> {
    // In valid JSON a line break can only be white space. This is the depth of a call's members.
    let indented = text.trim().replace('\n', "\n      ");
    let object = RawValue::from_string(indented).ok().filter(|it| it.get().starts_with('{'));
    object.unwrap_or_else(|| to_raw_value(text).expect("plain data"))
}

fn as_text(json: &RawValue) -> String {
    serde_json::from_str(json.get()).unwrap_or_else(|_| json.get().to_owned())
}

pub(super) fn cannot_be_run(name: &str, why: &Text) -> Text {
    text!(
        "The call {name} cannot be run, so none was.",
        "调用 {name} 无法运行，因此未运行任何调用。"
    )
    .followed_by(why)
}
