//! The evidence about one server.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcplumb_clients::launch::Gap;
use mcplumb_clients::{Client, Entry, Host, Launch, Server};
use mcplumb_findings::{Code, Problem};
use mcplumb_mcp::{Content, Direction, Envelope, Frame, Kind};
use serde_json::Value;

use crate::Suspect;

/// Any part may be missing: recorded traffic has no set-up, and a server that was not started has no probe.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub client: Option<&'static Client>,
    pub name: &'a str,
    pub setup: Option<Setup<'a>>,
    pub probed: Option<&'a Probed>,
    pub tools: &'a [Value],
    pub frames: &'a [Seen],
}

#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub host: &'a Host,
    /// None for a server in no file.
    pub entry: Option<&'a Entry>,
    /// As it is written.
    pub server: &'a Server,
    pub launch: &'a Launch,
    pub trials: &'a Trials,
}

#[derive(Clone, Default)]
pub struct Probed {
    pub failure: Option<Problem>,
    /// None if the handshake never finished.
    pub startup: Option<Duration>,
    pub tool_changes: Vec<crate::ToolChange>,
}

/// What the workbench looked up or tried in order to tell causes apart.
#[derive(Clone, Default)]
pub struct Trials {
    pub tap_is_missing: bool,
    /// Where the login shell finds the command that the client does not.
    pub command_in_shell: Option<PathBuf>,
    /// The fewest of the login shell's harmless variables with which the server works.
    pub needed_variables: BTreeMap<String, String>,
    /// The names of the shell's other variables that the client withholds. Any may be a secret, so none was tried.
    pub withheld_variables: Vec<String>,
    /// Interpreters that the client's PATH and the shell's resolve differently, in that order.
    pub interpreters: Vec<(PathBuf, PathBuf)>,
    /// Relative paths that lead nowhere from the working folder, and where they do exist.
    pub misplaced: Vec<(String, Option<PathBuf>)>,
    pub warm_startup: Option<Duration>,
    pub answers_length_framing: bool,
    /// Why a modern server refused `initialize`.
    pub legacy_refusal: Option<Problem>,
    /// The same server, at another path or over another transport on its origin, where it answered.
    pub working_address: Option<Server>,
    /// The variable that names a proxy, and what went wrong through it.
    pub proxy_failure: Option<(String, Problem)>,
    /// With these mended, the server works.
    pub proven: Vec<Suspect>,
    /// With one of these mended, the server fails just as it did.
    pub cleared: Vec<Suspect>,
}

impl Trials {
    pub(crate) fn rules_out(&self, suspect: &Suspect) -> bool {
        if self.proven.is_empty() {
            self.cleared.contains(suspect)
        } else {
            !self.proven.contains(suspect)
        }
    }
}

#[derive(Clone)]
pub struct Seen {
    pub frame: Frame,
    /// For a frame from the log.
    pub exchange: Option<i64>,
    /// Its whole size, where only its start was read.
    pub size: usize,
}

impl Seen {
    pub(crate) fn excerpt(&self) -> String {
        String::from_utf8_lossy(&self.frame.bytes[..self.frame.bytes.len().min(400)]).into_owned()
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.size == self.frame.bytes.len()
    }
}

pub(crate) struct Call<'a> {
    pub tool: String,
    pub arguments: Value,
    pub request: &'a Seen,
    pub answer: Option<(&'a Seen, Envelope<'a>)>,
}

impl<'a> Case<'a> {
    pub fn of_traffic(
        client: Option<&'static Client>,
        name: &'a str,
        tools: &'a [Value],
        frames: &'a [Seen],
    ) -> Self {
        Self { client, name, setup: None, probed: None, tools, frames }
    }

    /// A server that was never started has not failed, so no rule may claim to be the cause.
    pub(crate) fn failure(&self) -> Option<&'a Problem> {
        self.probed?.failure.as_ref().filter(|failure| failure.code != Code::NotAccepted)
    }

    pub(crate) fn failed_with(&self, codes: &[Code]) -> Option<&'a Problem> {
        self.failure().filter(|failure| codes.contains(&failure.code))
    }

    /// A difference from the client's own launch that could have caused the failure.
    pub(crate) fn gap_behind_failure(&self) -> Option<&'a Gap> {
        let (code, launch) = (self.failure()?.code, self.setup?.launch);
        let is_filled_in = |value: &str| !value.contains("${");
        launch.gaps.iter().find(|gap| match (gap, code) {
            (Gap::Sandbox, _) => false,
            (Gap::Login, _) => {
                [Code::HttpUnauthorized, Code::HttpForbidden, Code::SignIn].contains(&code)
            }
            (Gap::OwnValue(_), Code::CommandNotFound) => {
                launch.server.as_local().is_some_and(|local| !is_filled_in(&local.command))
            }
            (Gap::OwnValue(_) | Gap::VariableFile(_), Code::Unreachable) => {
                launch.server.url().is_some_and(|url| !is_filled_in(url))
            }
            _ => true,
        })
    }

    pub(crate) fn local(&self) -> Option<Setup<'a>> {
        self.setup.filter(|setup| !setup.server.is_remote())
    }

    pub(crate) fn label(&self) -> &'static str {
        self.client.map_or("mcplumb", |client| client.label)
    }

    /// What the server sent where messages belong.
    pub(crate) fn received(&self) -> impl Iterator<Item = (&'a Seen, Envelope<'a>)> {
        let is_received = |seen: &&Seen| {
            seen.frame.direction == Direction::ToClient
                && matches!(seen.frame.content, Content::Message | Content::Stray)
        };
        self.frames
            .iter()
            .filter(is_received)
            .filter(|seen| seen.is_whole())
            .map(|seen| (seen, Envelope::parse(&seen.frame.bytes)))
    }

    /// The last line on stderr that holds one of these phrases.
    pub(crate) fn stderr_with(&self, phrases: &[&str]) -> Option<&'a Seen> {
        let holds = |seen: &&Seen| phrases.iter().any(|phrase| seen.excerpt().contains(phrase));
        self.frames.iter().filter(|seen| seen.frame.content == Content::Stderr).rfind(holds)
    }

    pub(crate) fn calls(&self) -> Vec<Call<'a>> {
        let (mut calls, mut open) = (Vec::<Call>::new(), HashMap::new());
        for seen in self.frames.iter().filter(|seen| seen.frame.content == Content::Message) {
            let message = Envelope::parse(&seen.frame.bytes);
            if seen.frame.direction == Direction::ToServer && message.is("tools/call") {
                open.insert(message.id.clone(), calls.len());
                let arguments = message.get("arguments").unwrap_or_else(|| serde_json::json!({}));
                calls.push(Call {
                    tool: message.subject().unwrap_or_default(),
                    arguments,
                    request: seen,
                    answer: None,
                });
            } else if seen.frame.direction == Direction::ToClient {
                let cut_short = calls
                    .iter()
                    .rposition(|call| !seen.is_whole() && call.request.exchange == seen.exchange);
                if let Some(index) =
                    cut_short.or_else(|| message.is_answer().then(|| open.remove(&message.id))?)
                {
                    calls[index].answer = Some((seen, message));
                }
            }
        }
        calls
    }

    /// Each answered call with its result.
    pub(crate) fn results(&self) -> Vec<(String, &'a Seen, Value)> {
        let result = |call: Call<'a>| {
            let (seen, answer) = call.answer.filter(|(_, answer)| answer.kind == Kind::Response)?;
            Some((call.tool, seen, serde_json::from_str(answer.body?.get()).ok()?))
        };
        self.calls().into_iter().filter_map(result).collect()
    }

    /// The tools that reach the model, each with its name.
    pub(crate) fn offered(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let entry = self.setup.and_then(|setup| setup.entry);
        let off: Vec<_> = entry.into_iter().flat_map(Entry::disabled_tools).collect();
        self.tools
            .iter()
            .map(|tool| (tool["name"].as_str().unwrap_or("?"), tool))
            .filter(move |(name, _)| !off.iter().any(|off| off == *name))
    }

    pub(crate) fn tool(&self, name: &str) -> &'a Value {
        self.tools.iter().find(|tool| tool["name"] == name).unwrap_or(&Value::Null)
    }

    /// The clients that a verdict is about: this one, or every one for a server in no file.
    pub(crate) fn clients(&self, fits: impl Fn(&Client) -> bool) -> Option<String> {
        let concerned = mcplumb_clients::CLIENTS
            .iter()
            .filter(|client| self.client.is_none_or(|own| own.id == client.id) && fits(client));
        Some(concerned.map(|client| client.label).collect::<Vec<_>>().join(", "))
            .filter(|labels| !labels.is_empty())
    }
}

impl Setup<'_> {
    /// The command without its folder and ending.
    pub(crate) fn program(&self) -> String {
        let Some(local) = self.server.as_local() else { return String::new() };
        let name = local.command.rsplit(['/', '\\']).next().unwrap_or_default();
        Path::new(name).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// Whether a shell reads this argument, here or on another system, with its own `~` and variables.
    pub(crate) fn is_for_a_shell(&self, value: &str) -> bool {
        let Some(local) = self.server.as_local() else { return false };
        let Some(index) = local.args.iter().position(|arg| arg == value) else {
            return false;
        };
        let opens_a_script =
            |arg: &String| ["-c", "-lc", "-ic", "-command"].contains(&arg.to_lowercase().as_str());
        ["ssh", "wsl", "kubectl"].contains(&self.program().as_str())
            || local.args[..index].iter().any(opens_a_script)
    }

    /// Each value in which a client would expand variables, as it is written.
    pub(crate) fn values(&self) -> Vec<String> {
        self.server.clone().values_mut().map(|value| value.clone()).collect()
    }

    /// The server with `new` wherever a value is `old`.
    pub(crate) fn with_value(&self, old: &str, new: &str) -> Server {
        let mut server = self.server.clone();
        for value in server.values_mut().filter(|value| *value == old) {
            *value = new.to_owned();
        }
        server
    }

    /// The server with this folder in front of the PATH that it gets.
    pub(crate) fn with_path_first(&self, folder: &Path) -> Server {
        let separator = if self.host.os == mcplumb_clients::Os::Windows { ';' } else { ':' };
        let is_path = |name: &str| self.host.is_same_variable(name, "PATH");
        let mut server = self.server.clone();
        let Some(local) = server.as_local_mut() else { return server };
        if let Some(own) = local.env.iter_mut().find(|pair| is_path(&pair.name)) {
            own.value = format!("{}{separator}{}", folder.display(), own.value);
        } else {
            let inherited =
                self.launch.env.iter().find(|(name, _)| is_path(name)).map_or("", |(_, path)| path);
            local.env.push(mcplumb_clients::Pair::new(
                "PATH",
                format!("{}{separator}{inherited}", folder.display()),
            ));
        }
        server
    }
}
