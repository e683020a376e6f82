//! From a target to what would be started or contacted, as its client would do it.

use std::sync::Arc;

use mcplumb_clients::{Entry, Launch, Server};
use mcplumb_findings::Result;
use mcplumb_mcp::{LinkTarget, Observer, Remote, Route};

use crate::Surroundings;
use crate::acceptance::Acceptance;
use crate::client_files::ClientFiles;
use crate::login_file::{LoginFile, SignIn};
use crate::target::{ResolvedServer, Target, typed_in_name, wires};

pub struct Launcher {
    surroundings: Arc<Surroundings>,
    files: Arc<ClientFiles>,
    acceptance: Arc<Acceptance>,
}

impl Launcher {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        files: &Arc<ClientFiles>,
        acceptance: &Arc<Acceptance>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            files: files.clone(),
            acceptance: acceptance.clone(),
        })
    }

    pub async fn resolve(&self, target: &Target) -> Result<ResolvedServer> {
        match target {
            Target::Entry { id } => Ok(self.resolve_entry(self.files.find_entry(id).await?)),
            Target::Direct { server } => {
                // It may repeat an entry's secret, which the mask learns from reading the files.
                self.files.catalog().await;
                Ok(self.resolve_typed_in(server))
            }
        }
    }

    pub fn resolve_entry(&self, entry: Entry) -> ResolvedServer {
        let launch = entry.launch(&self.surroundings.host, self.surroundings.here());
        launch.server.remember_secrets();
        ResolvedServer {
            identity: entry.identity(),
            name: entry.name.clone(),
            server: entry.server.clone(),
            entry: Some(entry),
            launch,
            route: Route::Usual,
        }
    }

    pub fn resolve_typed_in(&self, server: &Server) -> ResolvedServer {
        let (host, here) = (&self.surroundings.host, self.surroundings.here());
        server.remember_secrets();
        server.remember_secret_variables(host);
        ResolvedServer {
            identity: server.typed_in_identity(here),
            name: typed_in_name(server),
            server: server.clone(),
            entry: None,
            launch: Launch::direct(server, host, here),
            route: Route::Usual,
        }
    }

    /// The only way to something that can be started, so nothing from a project's file runs
    /// unasked.
    pub async fn link_target(
        &self,
        resolved: &ResolvedServer,
        observer: &Observer,
        sign_in: Option<SignIn>,
    ) -> Result<LinkTarget> {
        if let Some(entry) = &resolved.entry {
            self.acceptance.check_accepted(entry).await?;
        }
        let Some(server) = resolved.launch.server.as_remote() else {
            return Ok(LinkTarget::Stdio(resolved.program()));
        };
        let headers = server.headers.iter().map(|pair| (pair.name.clone(), pair.value.clone()));
        let login = LoginFile::of(&self.surroundings.data_dir, &server.url);
        Ok(LinkTarget::Remote(Remote {
            url: server.url.clone(),
            headers: headers.collect(),
            wires: wires(server.transport, resolved.launch.falls_back_to_sse),
            route: resolved.route.clone(),
            authorizer: Some(login.authorizer(&server.url, observer, sign_in)),
        }))
    }
}
