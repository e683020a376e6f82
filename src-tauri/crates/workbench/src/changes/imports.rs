//! What comes before an import or a form is written: reading the text, and trying its servers.

use std::sync::Arc;

use mcplumb_clients::import::{ImportReading, ImportRequest, ToTry};
use mcplumb_clients::{Entry, Server};
use mcplumb_findings::{Code, Finding, Problem, Result, text};
use serde::Serialize;
use ts_rs::TS;

use super::planner::projects_of;
use crate::acceptance::Acceptance;
use crate::client_files::ClientFiles;
use crate::launcher::Launcher;
use crate::probe::{Prober, ToolSummary};
use crate::target::{ResolvedServer, Speaking};
use crate::{Surroundings, blocking};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ImportTrial {
    pub ok: bool,
    pub protocol: Option<String>,
    pub startup_ms: Option<u64>,
    pub tools: Vec<ToolSummary>,
    pub findings: Vec<Finding>,
}

pub struct Imports {
    surroundings: Arc<Surroundings>,
    files: Arc<ClientFiles>,
    acceptance: Arc<Acceptance>,
    launcher: Arc<Launcher>,
    prober: Arc<Prober>,
}

impl Imports {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        files: &Arc<ClientFiles>,
        acceptance: &Arc<Acceptance>,
        launcher: &Arc<Launcher>,
        prober: &Arc<Prober>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            files: files.clone(),
            acceptance: acceptance.clone(),
            launcher: launcher.clone(),
            prober: prober.clone(),
        })
    }

    /// Starts nothing.
    pub async fn read(&self, request: ImportRequest) -> Result<ImportReading> {
        let catalog = self.files.catalog_with(projects_of(&request.sources)).await;
        blocking(move || catalog.read_import(&request)).await
    }

    /// Starts one of the servers as the client of the first source would, and lists its tools. The
    /// front has shown its command.
    pub async fn try_out(&self, request: ImportRequest, server: String) -> Result<ImportTrial> {
        let catalog = self.files.catalog_with(projects_of(&request.sources)).await;
        let draft = self.files.draft_of(catalog).await;
        let resolved = match blocking(move || draft.into_trial(&request, &server)).await? {
            ToTry::Entry(entry) => self.resolve(*entry).await?,
            ToTry::Server(server) => self.launcher.resolve_typed_in(&server),
        };
        Ok(self.run_unwritten(resolved).await)
    }

    /// The same for a form, which shows the server of `edited` or a new one for that source.
    pub async fn try_form(
        &self,
        source: String,
        edited: Option<String>,
        server: Server,
    ) -> Result<ImportTrial> {
        let catalog = self.files.catalog_with(projects_of(std::slice::from_ref(&source))).await;
        let (source, edited) =
            (catalog.source(&source)?.clone(), edited.and_then(|id| catalog.entry(&id).ok()));
        // A form does not show all that decides what runs.
        if let Some(entry) = &edited
            && !self.acceptance.is_accepted(entry).await?
        {
            let message = text!(
                "{} has not been accepted, so it was not started.",
                "{} 尚未被接受，因此没有启动。",
                entry.address
            );
            return Err(Problem::new(Code::NotAccepted, message));
        }
        let draft = self.files.draft_of(catalog).await;
        let entry =
            blocking(move || draft.into_typed_entry(&source, edited.as_ref(), &server)).await?;
        Ok(self.run_unwritten(self.resolve(entry).await?).await)
    }

    async fn run_unwritten(&self, resolved: ResolvedServer) -> ImportTrial {
        // It is in no file yet: nobody else can have changed it, and its traffic is no entry's.
        let identity = resolved.server.typed_in_identity(&resolved.launch.cwd);
        let unwritten = ResolvedServer { entry: None, identity, ..resolved.clone() };
        let speaking = Speaking::as_client(&resolved);
        let run = self.prober.run_speaking(&unwritten, None, &speaking).await;

        let mut trials = self.prober.look_up_files(&resolved);
        // The tap is installed when the entry is written.
        trials.tap_is_missing = false;
        let case = run.case(&resolved, &self.surroundings.host, &trials);
        let diagnoses = mcplumb_doctor::diagnose(&case);
        ImportTrial {
            ok: run.works(),
            protocol: run.greeting.as_ref().map(|greeting| greeting.revision.clone()),
            startup_ms: run.probed.startup.map(|startup| startup.as_millis() as u64),
            tools: run.tool_summaries(),
            findings: diagnoses.into_iter().map(|diagnosis| diagnosis.finding).collect(),
        }
    }

    async fn resolve(&self, entry: Entry) -> Result<ResolvedServer> {
        if entry.is_sandboxed() {
            let (name, label) = (&entry.name, entry.source.client.label);
            let message = text!(
                "{label} runs {name} in a sandbox. mcplumb cannot, so it was not started.",
                "{label} 会在沙箱中运行 {name}。mcplumb 做不到这一点，因此没有启动它。"
            );
            return Err(Problem::new(Code::NotAccepted, message));
        }
        let mut resolved = self.launcher.resolve_entry(entry);
        self.launcher.prepare(&mut resolved).await;
        Ok(resolved)
    }
}
