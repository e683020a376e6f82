//! From a server's name to a live connection.

use std::sync::Arc;
use std::time::Duration;

use mcplumb_clients::{Entry, Launch, Server, Transport};
use mcplumb_findings::{Problem, Result, ServerId, mask, text};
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
            Target::Entry { id } => Ok(self.resolve_entry(self.find_entry(id).await?)),
            Target::Direct { server } => {
                let launch = Launch::direct(server, &self.surroundings.host, &self.here());
                server.remember_secrets();
                Ok(Resolved {
                    identity: server.typed_in_identity(&self.here()),
                    entry: None,
                    name: mcplumb_clients::suggest_name(server),
                    server: *server.clone(),
                    launch,
                    route: Route::Usual,
                })
            }
        }
    }

    pub(crate) fn resolve_entry(&self, entry: Entry) -> Resolved {
        let launch = entry.launch(&self.surroundings.host, &self.here());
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
    ) -> Result<mcplumb_mcp::Target> {
        self.check_accepted(resolved).await?;
        let Launch { server, falls_back_to_sse, .. } = &resolved.launch;
        if !server.is_remote() {
            return Ok(mcplumb_mcp::Target::Stdio(resolved.program()));
        }
        Ok(mcplumb_mcp::Target::Remote(Remote {
            url: server.url.clone(),
            headers: server.headers.iter().map(|header| (header.name.clone(), header.value.clone())).collect(),
            wires: wires(server.transport, *falls_back_to_sse),
            route: resolved.route.clone(),
            authorizer: Some(LoginFile::of(&self.surroundings.data_dir, &server.url).authorizer(
                &server.url,
                observer,
                sign_in,
            )),
        }))
    }

    async fn check_accepted(&self, resolved: &Resolved) -> Result<()> {
        let Some(entry) = resolved.entry.as_ref().filter(|entry| entry.source.shared) else { return Ok(()) };
        if self.accepted_commands().await?.contains(&entry.command_fingerprint()) {
            return Ok(());
        }
        let (address, file) = (&entry.address, entry.source.file.display());
        let message = text!(
            "{address} comes from a project's file, {file}, and was not started.",
            "{address} 来自项目文件 {file}，因此没有启动。"
        );
        let fix = text!(
            "Read its command. If you trust it, accept it in Servers or with `mcplumb accept {address}`.",
            "请先查看它的命令。如果信任，请在服务器页接受它，或运行 `mcplumb accept {address}`。"
        );
        Err(Problem::new("not-accepted", message).fix(fix).evidence(&what_runs(&entry.server)))
    }

    /// Accepts the command that the user saw. One that has changed since stays unaccepted.
    pub async fn accept(&self, fingerprint: String) -> Result<()> {
        self.execute("REPLACE INTO accepted_commands VALUES (?)", &[Some(&fingerprint)])
            .await
            .inspect(|()| self.tell_other_fronts())
    }

    /// All that decides what an entry runs or sends, with its fingerprint.
    pub async fn command_to_accept(&self, id: String) -> Result<(String, String)> {
        let entry = self.find_entry(&id).await?;
        Ok((what_runs(&entry.server), entry.command_fingerprint()))
    }

    pub(crate) async fn accepted_commands(&self) -> Result<Vec<String>> {
        if !crate::store::DATABASE.path(&self.surroundings.data_dir).exists() {
            return Ok(Vec::new());
        }
        let store = self.store().await?;
        store.checked(sqlx::query_scalar("SELECT fingerprint FROM accepted_commands").fetch_all(&store.pool).await)
    }
}

/// The command line is not masked: a mask could hide the very part that does harm.
fn what_runs(server: &Server) -> String {
    let first = if server.is_remote() { server.url.clone() } else { shell_words::join(server.words()) };
    let pairs = server.env.iter().chain(&server.headers).map(|pair| {
        format!(
            "{}={}",
            pair.name,
            if mask::is_secret_name(&pair.name) && !pair.value.contains('$') { mask::MASK } else { &pair.value }
        )
    });
    let read = server
        .passed_env
        .iter()
        .chain(&server.bearer_env)
        .chain(server.env_headers.iter().map(|header| &header.value))
        .map(|name| format!("${name}"));
    [first]
        .into_iter()
        .chain(server.cwd.iter().map(|cwd| format!("cwd={cwd}")))
        .chain(pairs)
        .chain(read)
        .collect::<Vec<_>>()
        .join("\n")
}
