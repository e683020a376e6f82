//! Starts a server, lists its tools and stops it. No tool is called.

use std::sync::Arc;
use std::time::{Duration, Instant};

use mcplumb_doctor::{Case, Probed, Seen, Setup, Trials};
use mcplumb_findings::{Finding, Problem, Result, mask, text};
use mcplumb_mcp::{Connection, Greeting, Listing, Observer, Wire};
use mcplumb_traffic::{Origin, Recording};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::target::ResolvedServer;
use crate::{Target, Workbench, blocking};

const MAX_KEPT_BYTES: usize = 32 << 20;
const MAX_KEPT_FRAMES: usize = 5000;

#[derive(Clone, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct ProbeOptions {
    /// In place of the client's own limit.
    pub timeout_seconds: Option<f64>,
    pub revision: Option<String>,
    pub count_tokens: bool,
}

#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProbeReport {
    pub client: Option<&'static str>,
    pub name: String,
    pub ok: bool,
    pub protocol: Option<String>,
    pub transport: Option<Wire>,
    /// The server's own name and version.
    pub identity: Option<String>,
    pub startup_ms: Option<u64>,
    pub tools: Vec<ToolSummary>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Serialize, TS)]
pub struct ToolSummary {
    pub name: String,
    pub description: String,
    /// An estimate.
    pub tokens: Option<usize>,
}

/// Records a connection, and keeps its frames for the rules.
pub(crate) struct Witness {
    pub recording: Recording,
    frames: Arc<Mutex<(usize, Vec<Seen>)>>,
}

impl Witness {
    pub fn new(recording: Recording) -> Self {
        Self { recording, frames: Arc::default() }
    }

    pub fn observer(&self) -> Observer {
        let (record, frames) = (self.recording.observer(), self.frames.clone());
        Arc::new(move |frame| {
            let (bytes, kept) = &mut *frames.lock();
            if *bytes + frame.bytes.len() < MAX_KEPT_BYTES && kept.len() < MAX_KEPT_FRAMES {
                *bytes += frame.bytes.len();
                kept.push(Seen { frame: frame.clone(), exchange: None, size: frame.bytes.len() });
            }
            record(frame);
        })
    }

    /// The frames since the last time.
    pub fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut *self.frames.lock()).1
    }
}

#[derive(Default)]
pub(crate) struct Visit {
    pub probed: Probed,
    pub greeting: Option<(Greeting, Wire)>,
    pub tools: Vec<Value>,
    pub frames: Vec<Seen>,
}

impl Visit {
    pub fn works(&self) -> bool {
        self.probed.failure.is_none()
    }

    pub fn case<'a>(
        &'a self,
        resolved: &'a ResolvedServer,
        host: &'a mcplumb_clients::Host,
        trials: &'a Trials,
    ) -> Case<'a> {
        let setup = Setup {
            host,
            entry: resolved.entry.as_ref(),
            server: &resolved.server,
            launch: &resolved.launch,
            trials,
        };
        let probed = Some(&self.probed)
            .filter(|probed| probed.failure.is_some() || probed.startup.is_some());
        Case {
            client: resolved.client(),
            name: &resolved.name,
            setup: Some(setup),
            probed,
            tools: &self.tools,
            frames: &self.frames,
        }
    }
}

impl Workbench {
    /// A failure of the server is in the report. Only a target that cannot be found is an error.
    pub async fn probe(&self, target: Target, options: ProbeOptions) -> Result<ProbeReport> {
        let resolved = self.launcher.resolve(&target).await?;
        let visit = self.visit(&resolved, seconds(options.timeout_seconds), options.revision).await;
        self.remember_tools(&resolved, &visit.tools).await.ok();
        let trials = self.look_around(&resolved);
        let diagnoses =
            mcplumb_doctor::diagnose(&visit.case(&resolved, &self.surroundings.host, &trials));
        let of_entry =
            resolved.entry.as_ref().map(mcplumb_clients::Entry::findings).unwrap_or_default();
        let (greeting, transport) = visit.greeting.clone().unzip();
        let info = greeting.as_ref().map(|greeting| &greeting.info);
        let (ok, startup) = (visit.works(), visit.probed.startup);
        let summary = move |tool: &Value| ToolSummary {
            name: mask::known_values(tool["name"].as_str().unwrap_or("?")),
            description: mask::known_values(tool["description"].as_str().unwrap_or_default()),
            tokens: options.count_tokens.then(|| mcplumb_doctor::tokens(tool)),
        };
        Ok(ProbeReport {
            client: resolved.client().map(|client| client.id),
            name: resolved.name,
            ok,
            identity: info.and_then(|info| {
                let (name, version) =
                    (info["name"].as_str()?, info["version"].as_str().unwrap_or_default());
                Some(mask::known_values(&format!("{name} {version}")))
            }),
            protocol: greeting.map(|greeting| greeting.revision),
            transport,
            startup_ms: startup.map(|startup| startup.as_millis() as u64),
            tools: blocking(move || visit.tools.iter().map(summary).collect()).await,
            findings: of_entry
                .into_iter()
                .chain(diagnoses.into_iter().map(|diagnosis| diagnosis.finding))
                .collect(),
        })
    }

    pub(crate) async fn visit(
        &self,
        resolved: &ResolvedServer,
        limit: Option<Duration>,
        revision: Option<String>,
    ) -> Visit {
        let _turn = self.starts.acquire().await;
        let witness = Witness::new(self.log.record(resolved.label(Origin::Probe)));
        let options =
            mcplumb_mcp::Options { revision, ..resolved.options(witness.observer(), limit) };
        let limit = options.startup_limit;
        let mut visit = Visit::default();
        let talk = async {
            let target = self.launcher.link_target(resolved, &options.observer, None).await?;
            let started = Instant::now();
            let connection = Connection::open(&target, options).await?;
            visit.probed.startup = Some(started.elapsed());
            visit.greeting = Some((connection.greeting.clone(), connection.wire()));
            let listed = within(limit, connection.list(Listing::Tools)).await;
            connection.close().await;
            Ok(listed?
                .iter()
                .map(|tool| serde_json::from_str(tool.get()).unwrap_or_default())
                .collect())
        };
        match talk.await {
            Ok(tools) => visit.tools = tools,
            Err(problem) => visit.probed.failure = Some(problem),
        }
        Visit { frames: witness.take(), ..visit }
    }
}

pub(crate) fn seconds(seconds: Option<f64>) -> Option<Duration> {
    // A day is as good as for ever, and cannot overflow a clock.
    Duration::try_from_secs_f64(seconds?.min(86_400.0)).ok()
}

pub(crate) async fn within<T>(
    limit: Duration,
    request: impl Future<Output = std::result::Result<T, mcplumb_mcp::Failure>>,
) -> std::result::Result<T, mcplumb_mcp::Failure> {
    tokio::time::timeout(limit, request).await.unwrap_or_else(|_| Err(no_answer(limit).into()))
}

pub(crate) fn no_answer(limit: Duration) -> Problem {
    mcplumb_mcp::no_answer(limit).fix(text!(
        "Look at its stderr in Traffic, or allow more time.",
        "请在流量页查看它的 stderr，或放宽时间限制。"
    ))
}
