//! From a server's name to a live connection.

use std::sync::Arc;
use std::time::Duration;

use mcplumb_clients::{Entry, Launch, Server, Transport};
use mcplumb_findings::{Result, ServerId};
use mcplumb_mcp::{Browser, Identity, Observer, Options, Program, Remote, Route, Silent, Wire};
use mcplumb_traffic::{Label, Origin};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Workbench;
use crate::logins::LoginFile;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Target {
    /// `CLIENT/NAME` or `CLIENT:SCOPE/NAME`.
    Entry { id: String },
    /// A server in no file.
    Direct { server: Box<Server> },
}

#[derive(Clone)]
pub(crate) struct Resolved {
    pub entry: Option<Entry>,
    pub identity: ServerId,
    pub name: String,
    /// As it is written.
    pub server: Server,
    pub launch: Launch,
    pub route: Route,
}

impl Resolved {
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

impl Workbench {
    pub(crate) async fn resolve(&self, target: &Target) -> Result<Resolved> {
        match target {
            Target::Entry { id } => Ok(self.resolve_entry(self.files.find_entry(id).await?)),
            Target::Direct { server } => {
                let launch =
                    Launch::direct(server, &self.surroundings.host, self.surroundings.here());
                server.remember_secrets();
                server.remember_secret_variables(&self.surroundings.host);
                Ok(Resolved {
                    identity: server.typed_in_identity(self.surroundings.here()),
                    entry: None,
                    name: crate::typed_in::name_of(server),
                    server: *server.clone(),
                    launch,
                    route: Route::Usual,
                })
            }
        }
    }

    pub(crate) fn resolve_entry(&self, entry: Entry) -> Resolved {
        let launch = entry.launch(&self.surroundings.host, self.surroundings.here());
        launch.server.remember_secrets();
        Resolved {
            identity: entry.identity(),
            name: entry.name.clone(),
            server: entry.server.clone(),
            entry: Some(entry),
            launch,
            route: Route::Usual,
        }
    }

    /// The only way to something that can be started, so nothing from a project's file runs unasked.
    pub(crate) async fn wire_target(
        &self,
        resolved: &Resolved,
        observer: &Observer,
        sign_in: Option<(Browser, Identity)>,
    ) -> Result<mcplumb_mcp::LinkTarget> {
        if let Some(entry) = &resolved.entry {
            self.check_accepted(entry).await?;
        }
        let Launch { server, falls_back_to_sse, .. } = &resolved.launch;
        if !server.is_remote() {
            return Ok(mcplumb_mcp::LinkTarget::Stdio(resolved.program()));
        }
        Ok(mcplumb_mcp::LinkTarget::Remote(Remote {
            url: server.url.clone(),
            headers: server
                .headers
                .iter()
                .map(|header| (header.name.clone(), header.value.clone()))
                .collect(),
            wires: wires(server.transport, *falls_back_to_sse),
            route: resolved.route.clone(),
            authorizer: Some(LoginFile::of(&self.surroundings.data_dir, &server.url).authorizer(
                &server.url,
                observer,
                sign_in,
            )),
        }))
    }
}
