//! One run of a client with its model's requests and its servers recorded, and no file changed.

mod credentials;
mod process;
mod recording;
mod relay;
mod same_gateway;
mod summary;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use mcplumb_clients::{
    Catalog, Client, Detours, Entry, Host, Invocation, OneRun, Pair, RunRequest, ServerDetour,
    TapSite, client_of_program,
};
use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use mcplumb_mcp::Program;
use mcplumb_mcp::relay::{Ending, Proxy};
use mcplumb_models::ClientProxy;
use mcplumb_system::shell;
use mcplumb_traffic::{Label, Origin, Recording};
use tokio::task::JoinSet;

pub(crate) use self::credentials::had_credentials;
use self::recording::Outcome;
use self::relay::Relay;
use self::same_gateway::SameGateway;
pub(crate) use self::summary::TraceFindings;
pub use self::summary::TraceSummary;
use crate::acceptance::Acceptance;
use crate::client_files::ClientFiles;
use crate::health::VerdictStore;
use crate::traffic_log::TrafficLog;
use crate::{Surroundings, blocking};

const LOOPBACK: &str = "127.0.0.1";
/// For the copy of a response that was passing when the client ended.
const LAST_COPY_LIMIT: Duration = Duration::from_secs(3);

pub struct Traces {
    surroundings: Arc<Surroundings>,
    files: Arc<ClientFiles>,
    acceptance: Arc<Acceptance>,
    log: Arc<TrafficLog>,
    verdicts: Arc<VerdictStore>,
}

/// Its relays are listening.
pub struct ReadyTrace {
    /// What will not be recorded, and why.
    pub omissions: Vec<Text>,
    client: &'static Client,
    program: PathBuf,
    invocation: Invocation,
    servers: Vec<Entry>,
    mark_of_gateways: u64,
    /// What it shows is not true of the client's files, and so not for the doctor.
    is_exception: bool,
    relays: Relays,
    outcomes: Receiver<Outcome>,
}

/// They stop when this is dropped.
#[derive(Default)]
struct Relays {
    serving: JoinSet<()>,
    recordings: Vec<Recording>,
}

/// What one trace is prepared from.
struct Run {
    client: &'static Client,
    way: &'static OneRun,
    request: RunRequest,
    catalog: Catalog,
    environment: Host,
    relays: Relays,
}

impl Traces {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        files: &Arc<ClientFiles>,
        acceptance: &Arc<Acceptance>,
        log: &Arc<TrafficLog>,
        verdicts: &Arc<VerdictStore>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            files: files.clone(),
            acceptance: acceptance.clone(),
            log: log.clone(),
            verdicts: verdicts.clone(),
        })
    }

    pub async fn prepare(&self, command: &str, args: Vec<String>) -> Result<ReadyTrace> {
        let (client, way) = client_of_program(command)?;
        let program = self.find(command)?;
        let request = way.request(args, self.surroundings.here());
        let mut catalog = self.files.catalog_in(&request.folder).await;
        let environment = catalog.environment_in_run(way, &request);
        let mut detours =
            Detours { variables: sparing_loopback(&environment), ..Detours::default() };
        let mut run = Run { client, way, request, catalog, environment, relays: Relays::default() };

        let mut omissions = Vec::new();
        let (sender, outcomes) = mpsc::channel();
        match self.relay_gateway(&mut run, sender).await {
            Ok(url) => detours.gateway = Some(url),
            Err(reason) => omissions.push(
                text!("Requests to the model are not recorded.", "发往模型的请求不会被记录。")
                    .followed_by(&reason),
            ),
        }
        let mut servers = run.catalog.running_servers(client);
        for entry in servers.iter().filter(|entry| !entry.is_logged()) {
            match self.detour_of(&mut run, entry).await {
                Ok(detour) => detours.servers.push(detour),
                Err(reason) => omissions.push(
                    text!("{} is not recorded.", "{} 不会被记录。", entry.address)
                        .followed_by(&reason),
                ),
            }
        }
        omissions.extend((way.more_servers)(&run.request).map(|option| {
            text!(
                "The servers that {option} gives are not recorded.",
                "{option} 给出的服务器不会被记录。"
            )
        }));
        let is_exception = (way.is_exception)(&run.request);
        if is_exception {
            servers.retain(|entry| detours.servers.iter().any(|it| it.entry.id() == entry.id()));
        }
        Ok(ReadyTrace {
            is_exception,
            invocation: run.catalog.invocation(way, &run.request, &detours)?,
            mark_of_gateways: summary::mark_of_gateways(&mut run.catalog, client),
            relays: run.relays,
            omissions,
            client,
            program,
            servers,
            outcomes,
        })
    }

    /// Until the client ends.
    pub async fn run(&self, mut trace: ReadyTrace) -> Result<(Ending, TraceSummary)> {
        let ending = process::run(&trace.program, trace.invocation).await?;
        trace.relays.serving.shutdown().await;
        let next = move || trace.outcomes.recv_timeout(LAST_COPY_LIMIT).ok();
        let outcomes = blocking(move || std::iter::from_fn(next).collect()).await;
        let summary = TraceSummary::of(outcomes, &trace.servers, trace.mark_of_gateways);
        if summary.requests > 0 && !trace.is_exception {
            summary.findings.store(&self.verdicts, trace.client);
        }
        Ok((ending, summary))
    }

    fn find(&self, command: &str) -> Result<PathBuf> {
        let cwd = self.surroundings.here().to_owned();
        let program = Program { command: command.into(), args: Vec::new(), env: None, cwd };
        program.resolve().ok_or_else(|| {
            let message = text!("The command {command} was not found.", "找不到命令 {command}。");
            let fix =
                text!("Install it, or give its full path.", "请安装该命令，或填写其完整路径。");
            Problem::new(Code::CommandNotFound, message).fix(fix)
        })
    }

    /// Gives the base URL for the client.
    async fn relay_gateway(
        &self,
        run: &mut Run,
        outcomes: Sender<Outcome>,
    ) -> Result<String, Text> {
        let upstream = run.catalog.upstream_in_run(run.way, &run.request)?;
        let recording = self.log.record(Label {
            origin: Origin::Trace,
            client: Some(run.client.id.into()),
            server: "model".into(),
            identity: None,
        });
        let same_gateway = SameGateway {
            files: self.files.clone(),
            way: run.way,
            request: run.request.clone(),
            at_start: upstream.clone(),
        };
        let observer = recording.observer();
        let relay =
            Relay::bind(&upstream, &run.environment, same_gateway, observer, outcomes).await;
        let relay = relay.map_err(|problem| problem.message)?;
        let url = relay.base_url();
        run.relays.serving.spawn(relay.serve());
        run.relays.recordings.push(recording);
        Ok(url)
    }

    async fn detour_of(&self, run: &mut Run, entry: &Entry) -> Result<ServerDetour, Text> {
        if let Some(reason) = run.catalog.obstacle_in_run(run.way, &run.request, entry) {
            return Err(reason);
        }
        // A server that a flag names is started without the client's own question.
        if let Err(problem) = self.acceptance.check_accepted(entry).await {
            let reason =
                text!("You have not accepted it in mcplumb.", "你尚未在 mcplumb 中接受它。");
            return Err(problem.fix.iter().fold(reason, |all, fix| all.followed_by(fix)));
        }
        if entry.server.is_remote() {
            return self.relay_server(run, entry).await;
        }
        let program = std::env::current_exe().map_err(|error| Text::same(&error.to_string()))?;
        let tap = TapSite { program, data_dir: self.surroundings.data_dir.clone() };
        run.catalog.through_tap(entry, &tap)
    }

    async fn relay_server(&self, run: &mut Run, entry: &Entry) -> Result<ServerDetour, Text> {
        let server = entry.launch(&run.catalog.host, &run.request.folder).server;
        let url = server.url().unwrap_or_default();
        if let Some(reason) = keeps_own_address(url, !server.headers().is_empty(), &run.environment)
        {
            let command = format!("mcplumb record on {}", shell::quote(&entry.address));
            let way = text!("`{command}` can record it.", "可用 `{command}` 记录它。");
            return Err(reason.followed_by(&way));
        }
        server.remember_secrets();
        let recording = self.log.record(Label {
            origin: Origin::Proxy,
            client: Some(run.client.id.into()),
            server: entry.name.clone(),
            identity: Some(entry.identity()),
        });
        let proxy = Proxy::bind(url, 0, recording.observer()).await;
        let proxy = proxy.map_err(|problem| problem.message)?;
        let detour = run.catalog.through_address(entry, proxy.url.as_str())?;
        run.relays.serving.spawn(proxy.serve());
        run.relays.recordings.push(recording);
        Ok(detour)
    }
}

/// Why a remote server might not work at another address.
fn keeps_own_address(address: &str, has_headers: bool, environment: &Host) -> Option<Text> {
    let url = mcplumb_web::parse_url(address).ok()?;
    let path = &url[..url::Position::AfterPath];
    let is_loopback = mcplumb_web::is_loopback(&url);
    if mask::text(path) != path || !url.username().is_empty() {
        Some(text!("Its address holds a secret.", "它的地址中含有密钥。"))
    } else if !is_loopback && !has_headers && url.query().is_none() {
        Some(text!(
            "The client may be signed in to it, which holds only at its own address.",
            "客户端可能已登录该服务器，而登录只对它自己的地址有效。"
        ))
    } else if !is_loopback && proxy_for(address, environment).is_some() {
        Some(text!("The client reaches it through a proxy.", "客户端通过代理连接它。"))
    } else {
        None
    }
}

fn proxy_for(url: &str, environment: &Host) -> Option<ClientProxy> {
    ClientProxy::for_url(url, |name| environment.env.get(name).cloned())
}

/// A proxy would read the key in a request for the relay. Some clients use that of either scheme.
fn sparing_loopback(environment: &Host) -> Vec<Pair> {
    let is_proxied = |scheme| proxy_for(&format!("{scheme}://{LOOPBACK}/"), environment).is_some();
    if !is_proxied("http") && !is_proxied("https") {
        return Vec::new();
    }
    let names = ["NO_PROXY", "no_proxy"];
    let mut hosts: Vec<&str> = names.iter().filter_map(|name| environment.var(name)).collect();
    hosts.dedup();
    hosts.push(LOOPBACK);
    names.map(|name| Pair::new(name, hosts.join(","))).into()
}
