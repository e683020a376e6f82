//! The server that a command is about.

use std::sync::Arc;
use std::time::Duration;

use mcplumb_clients::{Entry, Launch, Server, Transport};
use mcplumb_findings::ServerId;
use mcplumb_mcp::{Observer, Options, Program, Route, Silent, Wire};
use mcplumb_traffic::{Label, Origin};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Target {
    /// `CLIENT/NAME` or `CLIENT:SCOPE/NAME`.
    Entry { id: String },
    /// A server in no file.
    Direct { server: Box<Server> },
}

/// A target with all that starting it takes.
#[derive(Clone)]
pub(crate) struct ResolvedServer {
    pub entry: Option<Entry>,
    pub identity: ServerId,
    pub name: String,
    /// As it is written.
    pub server: Server,
    pub launch: Launch,
    pub route: Route,
}

impl ResolvedServer {
    pub fn client(&self) -> Option<&'static mcplumb_clients::Client> {
        self.entry.as_ref().map(|entry| entry.source.client)
    }

    pub fn label(&self, origin: Origin) -> Label {
        Label {
            origin,
            client: self.client().map(|client| client.id.into()),
            server: self.name.clone(),
            identity: Some(self.identity.clone()),
        }
    }

    pub fn program(&self) -> Program {
        let Launch { server, env, cwd, .. } = self.launch.clone();
        Program {
            command: server.command.into(),
            args: server.args.into_iter().map(Into::into).collect(),
            env: Some(env),
            cwd,
        }
    }

    /// What a probe asks with. A project's server must have been accepted first.
    pub fn options(&self, observer: Observer, limit: Option<Duration>) -> Options {
        Options {
            revision: None,
            startup_limit: limit.unwrap_or(self.launch.startup_limit),
            listen: false,
            peer: Arc::new(Silent),
            observer,
        }
    }
}

pub(crate) fn wires(transport: Transport, falls_back: bool) -> Vec<Wire> {
    match transport {
        Transport::Sse => vec![Wire::Sse],
        _ if falls_back => vec![Wire::Http, Wire::Sse],
        _ => vec![Wire::Http],
    }
}

/// An address on this machine says more by its port than by any word in it.
pub(crate) fn typed_in_name(server: &Server) -> String {
    let Ok(url) = url::Url::parse(&server.url) else {
        return mcplumb_clients::suggest_name(server);
    };
    match (url.host(), url.port()) {
        (Some(host), Some(port)) => format!("{host}:{port}"),
        (Some(host @ (url::Host::Ipv4(_) | url::Host::Ipv6(_))), None) => host.to_string(),
        _ => mcplumb_clients::suggest_name(server),
    }
}
