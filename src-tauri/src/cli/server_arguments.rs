//! A server that is spelled out on the command line, in place of `CLIENT/NAME`.

use clap::Args;
use mcplumb_clients::{LocalCommand, Pair, RemoteAddress, RemoteTransport, Server, ServerEdit};
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_workbench::Target;

use crate::values::{assignment, header, transport};

#[derive(Args)]
pub struct ServerArguments {
    /// A remote server's address
    ///
    /// 远程服务器的地址
    #[arg(long, conflicts_with_all = ["command", "env"])]
    url: Option<String>,
    #[arg(long, value_name = "K: V", value_parser = header, conflicts_with = "command")]
    header: Vec<Pair>,
    /// http or sse. By default, sse for a URL that ends in /sse
    ///
    /// http 或 sse；URL 以 /sse 结尾时默认为 sse
    #[arg(long, value_parser = transport, conflicts_with = "command")]
    transport: Option<RemoteTransport>,
    #[arg(long, value_name = "K=V", value_parser = assignment)]
    env: Vec<Pair>,
    /// A local server's command and its arguments
    ///
    /// 本地服务器的命令及其参数
    #[arg(last = true)]
    command: Vec<String>,
}

impl ServerArguments {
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

    pub fn edit(self, unset: Vec<String>, timeout: Option<f64>) -> ServerEdit {
        let Self { url, header, transport, env, command } = self;
        ServerEdit { command, env, url, transport, headers: header, unset, timeout }
    }

    /// This, or else the entry that is named.
    pub fn or_entry(self, address: Option<String>) -> Result<Option<Target>> {
        match (self.server(), address) {
            (Some(_), Some(_)) => Err(no_target()),
            (Some(server), None) => Ok(Some(Target::Direct { server: Box::new(server) })),
            (None, address) => Ok(address.map(|id| Target::Entry { id })),
        }
    }

    pub fn target(self, address: Option<String>) -> Result<Target> {
        self.or_entry(address)?.ok_or_else(no_target)
    }

    /// For `[TARGET] SUBJECT REST…`, where a spelled-out server takes the place of the first word.
    pub fn with_subject(self, words: Vec<String>) -> Result<(Target, String, Vec<String>)> {
        let mut words = words.into_iter();
        let is_spelled_out = self.url.is_some() || !self.command.is_empty();
        let address = if is_spelled_out { None } else { words.next() };
        let subject = words.next().ok_or_else(no_target)?;
        Ok((self.target(address)?, subject, words.collect()))
    }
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
