//! The top of the command line, and the arguments that several commands share.

use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand};
use mcplumb_clients::{
    Encoding, LocalCommand, MAX_FILE_BYTES, Pair, RemoteAddress, RemoteTransport, Server, Transport,
};
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_workbench::Target;

/// Find, edit, probe and record the MCP servers of your AI clients. Without a command, opens the window.
#[derive(Parser)]
#[command(name = "mcplumb", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Keep mcplumb's own data in this folder
    #[arg(long, global = true, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Listing(crate::listing::Command),
    #[command(flatten)]
    Change(crate::changes::Command),
    /// Start a server and list its tools. Without a target, every enabled server, side by side
    Probe(crate::probe::Probe),
    #[command(flatten)]
    Check(crate::checks::Command),
    #[command(flatten)]
    Call(crate::calls::Command),
    #[command(flatten)]
    Log(crate::log::Command),
    /// Run a server, or bridge to a remote one, and record all that passes
    Tap(crate::tap::Tap),
    /// Keep gateways as profiles, and switch clients between them
    #[command(subcommand)]
    Profile(crate::profiles::Command),
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

/// A server that is spelled out on the command line.
#[derive(Args)]
pub struct Spelled {
    /// A remote server's address
    #[arg(long, conflicts_with_all = ["command", "env"])]
    url: Option<String>,
    #[arg(long, value_name = "K: V", value_parser = header, conflicts_with = "command")]
    header: Vec<Pair>,
    /// http or sse. By default, sse for a URL that ends in /sse
    #[arg(long, value_parser = transport, conflicts_with = "command")]
    transport: Option<RemoteTransport>,
    #[arg(long, value_name = "K=V", value_parser = assignment)]
    env: Vec<Pair>,
    /// A local server's command and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

impl Spelled {
    pub fn server(self) -> Option<Server> {
        if let Some(url) = self.url {
            let transport = self.transport.unwrap_or(RemoteTransport::suggested_by(&url));
            let headers = self.header;
            return Some(
                RemoteAddress { transport, url, headers, ..RemoteAddress::default() }.into(),
            );
        }
        if self.command.is_empty() {
            return None;
        }
        Some(LocalCommand { env: self.env, ..LocalCommand::from_words(&self.command) }.into())
    }

    /// `old` with what is given here, and without the variables and headers named in `unset`.
    pub fn over(self, old: Server, unset: &[String]) -> Server {
        let is_remote = self.url.is_some() || self.transport.is_some() || old.is_remote();
        if is_remote && self.command.is_empty() {
            let mut remote = match (old.as_remote(), &self.url) {
                (Some(remote), _) => remote.clone(),
                (None, Some(url)) => RemoteAddress::new(url),
                (None, None) => RemoteAddress::default(),
            };
            remote.url = self.url.unwrap_or(remote.url);
            remote.transport = self.transport.unwrap_or(remote.transport);
            remote.headers = updated(&remote.headers, &self.header, unset);
            return old.with_kind(remote);
        }
        let mut local = old.as_local().cloned().unwrap_or_default();
        if !self.command.is_empty() {
            local = local.with_words(&self.command);
        }
        local.env = updated(&local.env, &self.env, unset);
        old.with_kind(local)
    }

    /// This, or else the entry that is named.
    pub fn or_entry(self, address: Option<String>) -> Result<Option<Target>> {
        match (self.server(), address) {
            (Some(_), Some(_)) => Err(no_target()),
            (Some(server), None) => Ok(Some(Target::Direct { server: Box::new(server) })),
            (None, address) => Ok(address.map(|id| Target::Entry { id })),
        }
    }

    /// For `[TARGET] SUBJECT`, where a spelled-out server takes the place of the first word.
    pub fn with_subject(self, mut words: Vec<String>) -> Result<(Target, String)> {
        let subject = words.pop().ok_or_else(no_target)?;
        Ok((self.or_entry(words.pop())?.ok_or_else(no_target)?, subject))
    }
}

fn updated(old: &[Pair], new: &[Pair], unset: &[String]) -> Vec<Pair> {
    let mut pairs = old.to_vec();
    pairs.retain(|pair| !unset.contains(&pair.name) && new.iter().all(|new| new.name != pair.name));
    pairs.extend_from_slice(new);
    pairs
}

pub fn no_target() -> Problem {
    Problem::new(
        Code::Usage,
        text!(
            "Name one server: CLIENT/NAME, --url URL, or -- COMMAND.",
            "请指定一个服务器：CLIENT/NAME、--url URL 或 -- COMMAND。"
        ),
    )
}

/// The text of a file, or of standard input.
pub async fn read_text(file: Option<&Path>) -> Result<String> {
    use tokio::io::{AsyncRead, AsyncReadExt};
    let file = file.filter(|file| *file != Path::new("-"));
    let failed = |error| Problem::io(file.unwrap_or("stdin".as_ref()), &error);
    let source: Box<dyn AsyncRead + Unpin> = if let Some(file) = file {
        Box::new(tokio::fs::File::open(file).await.map_err(failed)?)
    } else {
        Box::new(tokio::io::stdin())
    };
    let mut bytes = Vec::new();
    if source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).await.map_err(failed)? as u64
        > MAX_FILE_BYTES
    {
        return Err(Problem::new(
            Code::TooLarge,
            text!(
                "The input is larger than the limit of {} MiB.",
                "输入超过了 {} MiB 的上限。",
                MAX_FILE_BYTES >> 20
            ),
        ));
    }
    Ok(Encoding::decode(&bytes)?.1)
}

pub fn assignment(text: &str) -> std::result::Result<Pair, &'static str> {
    Pair::parse(text, '=').ok_or("expected NAME=VALUE")
}

pub fn header(text: &str) -> std::result::Result<Pair, &'static str> {
    Pair::parse(text, ':').ok_or("expected 'Name: value'")
}

pub fn transport(text: &str) -> std::result::Result<RemoteTransport, &'static str> {
    Transport::meant_by(text).and_then(Transport::as_remote).ok_or("expected http or sse")
}

pub fn seconds(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds: &f64| *seconds > 0.0)
        .ok_or("expected a positive number of seconds")
}

pub fn revision() -> clap::builder::PossibleValuesParser {
    mcplumb_mcp::REVISIONS.into()
}
