//! A server in no client's spelling.

mod edit;
mod fields;
mod merge;
mod pair;
mod transport;

use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, ServerId, mask, text};
use mcplumb_system::shell;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

pub use edit::ServerEdit;
use fields::ServerFields;
pub use pair::Pair;
pub use transport::{RemoteTransport, Transport};

/// Variables stay in the syntax of the client that it was read from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(from = "ServerFields", into = "ServerFields")]
#[ts(as = "ServerFields")]
pub struct Server {
    pub kind: ServerKind,
    /// Seconds for a tool call.
    pub timeout: Option<f64>,
    /// Seconds for start-up.
    pub startup_timeout: Option<f64>,
    pub auto_approve: Vec<String>,
    pub disabled_tools: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ServerKind {
    Local(LocalCommand),
    Remote(RemoteAddress),
}

/// A program that the client starts, and talks to over stdio.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LocalCommand {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<Pair>,
    /// Variables handed on from the client's own environment.
    pub passed_env: Vec<String>,
    pub cwd: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RemoteAddress {
    pub transport: RemoteTransport,
    pub url: String,
    pub headers: Vec<Pair>,
    /// Headers whose value is read from the named variable.
    pub env_headers: Vec<Pair>,
    /// The variable that holds a bearer token.
    pub bearer_env: Option<String>,
}

impl Server {
    /// The program is the first word.
    pub fn stdio(words: &[String]) -> Self {
        LocalCommand::from_words(words).into()
    }

    /// With the transport that the URL suggests.
    pub fn remote(url: &str) -> Self {
        RemoteAddress::new(url).into()
    }

    /// Another command or address, with this server's timeouts and tool lists.
    pub fn with_kind(&self, kind: impl Into<ServerKind>) -> Self {
        Self { kind: kind.into(), ..self.clone() }
    }

    pub fn as_local(&self) -> Option<&LocalCommand> {
        match &self.kind {
            ServerKind::Local(local) => Some(local),
            ServerKind::Remote(_) => None,
        }
    }

    pub fn as_local_mut(&mut self) -> Option<&mut LocalCommand> {
        match &mut self.kind {
            ServerKind::Local(local) => Some(local),
            ServerKind::Remote(_) => None,
        }
    }

    pub fn as_remote(&self) -> Option<&RemoteAddress> {
        match &self.kind {
            ServerKind::Local(_) => None,
            ServerKind::Remote(remote) => Some(remote),
        }
    }

    pub fn as_remote_mut(&mut self) -> Option<&mut RemoteAddress> {
        match &mut self.kind {
            ServerKind::Local(_) => None,
            ServerKind::Remote(remote) => Some(remote),
        }
    }

    pub fn is_remote(&self) -> bool {
        self.as_remote().is_some()
    }

    pub fn transport(&self) -> Transport {
        match &self.kind {
            ServerKind::Local(_) => Transport::Stdio,
            ServerKind::Remote(remote) => remote.transport.into(),
        }
    }

    pub fn url(&self) -> Option<&str> {
        Some(&self.as_remote()?.url)
    }

    /// The command and its arguments. A remote server has none.
    pub fn words(&self) -> Vec<String> {
        self.as_local().map_or(Vec::new(), LocalCommand::words)
    }

    /// A remote server has none.
    pub fn env(&self) -> &[Pair] {
        self.as_local().map_or(&[], |local| &local.env)
    }

    /// A local server has none.
    pub fn headers(&self) -> &[Pair] {
        self.as_remote().map_or(&[], |remote| &remote.headers)
    }

    /// The variables that it names in fields of their own, and not by a reference inside a value.
    pub fn named_variables(&self) -> Vec<String> {
        match &self.kind {
            ServerKind::Local(local) => local.passed_env.clone(),
            ServerKind::Remote(remote) => {
                let of_headers = remote.env_headers.iter().map(|header| &header.value);
                remote.bearer_env.iter().chain(of_headers).cloned().collect()
            }
        }
    }

    /// The URL or the command line, with secrets masked.
    pub fn summary(&self) -> String {
        match &self.kind {
            ServerKind::Local(local) => mask::text(&shell::join(local.words())),
            ServerKind::Remote(remote) => mask::text(&remote.url),
        }
    }

    /// For a server in no file. `folder` is where a local one starts, unless it names its own.
    pub fn typed_in_identity(&self, folder: &Path) -> ServerId {
        let what_counts = match &self.kind {
            ServerKind::Local(LocalCommand { command, args, env, cwd, .. }) => {
                let folder: PathBuf =
                    folder.join(cwd.as_deref().unwrap_or_default()).components().collect();
                json!([command, args, env, folder.to_string_lossy()])
            }
            ServerKind::Remote(remote) => json!([self.transport(), remote.url, remote.headers]),
        };
        ServerId::TypedIn {
            fingerprint: crate::fingerprint(what_counts.to_string())[..16].to_owned(),
        }
    }

    /// Every value in which a client would expand variables.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let mut values = Vec::new();
        match &mut self.kind {
            ServerKind::Local(local) => {
                values.push(&mut local.command);
                values.extend(&mut local.args);
                values.extend(&mut local.cwd);
                values.extend(local.env.iter_mut().map(|variable| &mut variable.value));
            }
            ServerKind::Remote(remote) => {
                values.push(&mut remote.url);
                values.extend(remote.headers.iter_mut().map(|header| &mut header.value));
            }
        }
        values.into_iter()
    }

    /// Refuses what no file could hold as it was typed.
    pub(crate) fn check_input(&self) -> Result<()> {
        match &self.kind {
            ServerKind::Local(local) => check_names(&local.env)?,
            ServerKind::Remote(remote) => {
                check_names(&remote.headers)?;
                check_names(&remote.env_headers)?;
                for header in &remote.headers {
                    check_header(header)?;
                }
            }
        }
        check_timeout(self.timeout)?;
        check_timeout(self.startup_timeout)
    }
}

impl LocalCommand {
    /// The program is the first word.
    pub fn from_words(words: &[String]) -> Self {
        Self::default().with_words(words)
    }

    /// Another command line, with these variables and this folder.
    pub fn with_words(&self, words: &[String]) -> Self {
        let command = words.first().cloned().unwrap_or_default();
        Self { command, args: words.iter().skip(1).cloned().collect(), ..self.clone() }
    }

    /// The command and its arguments.
    pub fn words(&self) -> Vec<String> {
        let mut words = vec![self.command.clone()];
        words.extend_from_slice(&self.args);
        words
    }
}

impl RemoteAddress {
    /// With the transport that the URL suggests.
    pub fn new(url: &str) -> Self {
        Self {
            transport: RemoteTransport::suggested_by(url),
            url: url.to_owned(),
            ..Self::default()
        }
    }
}

/// An entry that says nothing reads as a local server without a command.
impl Default for ServerKind {
    fn default() -> Self {
        Self::Local(LocalCommand::default())
    }
}

impl From<LocalCommand> for ServerKind {
    fn from(local: LocalCommand) -> Self {
        Self::Local(local)
    }
}

impl From<RemoteAddress> for ServerKind {
    fn from(remote: RemoteAddress) -> Self {
        Self::Remote(remote)
    }
}

impl From<LocalCommand> for Server {
    fn from(local: LocalCommand) -> Self {
        Self { kind: local.into(), ..Self::default() }
    }
}

impl From<RemoteAddress> for Server {
    fn from(remote: RemoteAddress) -> Self {
        Self { kind: remote.into(), ..Self::default() }
    }
}

fn check_names(pairs: &[Pair]) -> Result<()> {
    for (index, Pair { name, .. }) in pairs.iter().enumerate() {
        if name.trim().is_empty() {
            let message =
                text!("A variable or header has no name.", "有一个变量或请求头没有名称。");
            return Err(Problem::new(Code::BadInput, message));
        }
        if pairs[..index].iter().any(|earlier| earlier.name == *name) {
            let message = text!("{name} is given twice.", "{name} 重复出现。");
            return Err(Problem::new(Code::BadInput, message));
        }
    }
    Ok(())
}

fn check_header(Pair { name, value }: &Pair) -> Result<()> {
    let has_bad_name = name.contains(|letter: char| !letter.is_ascii_graphic() || letter == ':');
    if has_bad_name || value.contains(['\r', '\n']) {
        let message =
            text!("{name} is not a valid HTTP header.", "{name} 不是有效的 HTTP 请求头。");
        return Err(Problem::new(Code::BadInput, message));
    }
    Ok(())
}

fn check_timeout(seconds: Option<f64>) -> Result<()> {
    if seconds.is_some_and(|seconds| !(0.0..1e9).contains(&seconds)) {
        let message =
            text!("A timeout must be a positive number of seconds.", "超时必须是正的秒数。");
        return Err(Problem::new(Code::BadInput, message));
    }
    Ok(())
}
