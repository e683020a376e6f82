//! The doctor's rounds: has the evidence gathered, runs the rules, and offers their remedies.

mod model;
mod report;
mod server;
mod setup;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use mcplumb_clients::Catalog;
use mcplumb_doctor::{Diagnosis, Explanation, concerns_server};
use mcplumb_findings::{Code, Finding, Result};
use parking_lot::Mutex;
use serde::Deserialize;
use ts_rs::TS;

pub use model::{Checkup, Issue, ServerCheckup};

use crate::Surroundings;
use crate::client_files::ClientFiles;
use crate::investigator::{Investigator, Round, Stage};
use crate::launcher::Launcher;
use crate::models::Models;
use crate::repairs::Repairs;
use crate::seen_tools::SeenTools;
use crate::target::{ResolvedServer, Target};
use crate::time_limit::seconds;

#[derive(Clone, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct CheckupOptions {
    pub timeout_seconds: Option<f64>,
    /// Also send each client's gateway one request, which costs tokens.
    pub test_models: bool,
    /// Changes no file, and leaves changed tools to be reported again.
    pub dry_run: bool,
}

/// What one round is about.
#[derive(Default)]
struct Scope {
    /// What is wrong with files and models.
    diagnoses: Vec<Diagnosis>,
    servers: Vec<ResolvedServer>,
}

pub struct Checkups {
    surroundings: Arc<Surroundings>,
    files: Arc<ClientFiles>,
    launcher: Arc<Launcher>,
    investigator: Arc<Investigator>,
    seen_tools: Arc<SeenTools>,
    models: Arc<Models>,
    repairs: Arc<Repairs>,
    /// Each server's latest checkup, by the key of its identity, for the report.
    latest: Mutex<BTreeMap<String, ServerCheckup>>,
}

impl Checkups {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        files: &Arc<ClientFiles>,
        launcher: &Arc<Launcher>,
        investigator: &Arc<Investigator>,
        seen_tools: &Arc<SeenTools>,
        models: &Arc<Models>,
        repairs: &Arc<Repairs>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            files: files.clone(),
            launcher: launcher.clone(),
            investigator: investigator.clone(),
            seen_tools: seen_tools.clone(),
            models: models.clone(),
            repairs: repairs.clone(),
            latest: Mutex::default(),
        })
    }

    /// One server with its file, or every enabled one side by side with all files and models.
    pub async fn check(&self, target: Option<Target>, options: CheckupOptions) -> Result<Checkup> {
        let mut catalog = self.catalog_for(target.as_ref()).await;
        let checkup =
            self.run_round(&mut catalog, target.as_ref(), &options, Stage::Checking).await?;
        if !options.dry_run {
            self.note_as_reported(&checkup).await;
        }
        Ok(checkup)
    }

    /// The files and the model settings. It starts nothing, and sends nothing unless `test_models`
    /// is set.
    pub async fn check_setup(&self, test_models: bool) -> Vec<Issue> {
        let mut catalog = self.files.catalog().await;
        let diagnoses = self.diagnose_setup(&mut catalog, test_models).await;
        let round = Round { catalog: &catalog, timeout: None, stage: Stage::Checking };
        let mut issues = self.setup_issues(round, diagnoses).await;
        issues.extend(self.issues_of_disabled(&catalog));
        issues
    }

    pub async fn check_server(&self, target: Target) -> Result<ServerCheckup> {
        let mut catalog = self.catalog_for(Some(&target)).await;
        let resolved = match &target {
            Target::Entry { id } => self.launcher.resolve_entry(catalog.entry(id)?),
            Target::Direct { server } => self.launcher.resolve_typed_in(server),
        };
        let identity = resolved.identity.key();
        let general = findings_of(&self.diagnose_setup(&mut catalog, false).await);
        let round = Round { catalog: &catalog, timeout: None, stage: Stage::Checking };
        let (checkup, listed_tools) = self.examine(round, &general, resolved).await;
        self.seen_tools.note_as_reported(listed_tools.as_slice()).await;
        self.latest.lock().insert(identity, checkup.clone());
        Ok(checkup)
    }

    pub fn explain_error(&self, error: String) -> Vec<Explanation> {
        mcplumb_doctor::explain(&error)
    }

    /// In English, masked, and with the home folder as `~`.
    pub fn markdown(&self, checkup: &Checkup) -> String {
        report::markdown(checkup, &self.surroundings.host.home)
    }

    /// The files as they are now, and each server's latest checkup.
    pub async fn report(&self) -> String {
        let mut servers: Vec<ServerCheckup> = self.latest.lock().values().cloned().collect();
        servers.sort_by_key(ServerCheckup::title);
        let general = self.check_setup(false).await;
        self.markdown(&Checkup { general, servers, ..Checkup::default() })
    }

    /// The user has now been told of the tools that had changed.
    pub(crate) async fn note_as_reported(&self, checkup: &Checkup) {
        self.seen_tools.note_as_reported(&checkup.listed_tools).await;
    }

    pub(crate) async fn catalog_for(&self, target: Option<&Target>) -> Catalog {
        match target {
            Some(Target::Entry { id }) => self.files.catalog_for(id).await,
            _ => self.files.catalog().await,
        }
    }

    pub(crate) async fn run_round(
        &self,
        catalog: &mut Catalog,
        target: Option<&Target>,
        options: &CheckupOptions,
        stage: Stage,
    ) -> Result<Checkup> {
        let Scope { diagnoses, servers } = match target {
            None => {
                let test_models = options.test_models && stage != Stage::InMemory;
                self.scope_of_everything(catalog, test_models).await
            }
            Some(Target::Entry { id }) => self.scope_of_entry(catalog, id).await?,
            Some(Target::Direct { server }) => {
                Scope { servers: vec![self.launcher.resolve_typed_in(server)], ..Scope::default() }
            }
        };
        let round = Round { catalog, timeout: seconds(options.timeout_seconds), stage };
        let general = findings_of(&diagnoses);
        let mut checkup =
            Checkup { general: self.setup_issues(round, diagnoses).await, ..Checkup::default() };
        if target.is_none() {
            checkup.general.extend(self.issues_of_disabled(catalog));
        }
        let examinations = servers.into_iter().map(|server| self.examine(round, &general, server));
        for (server, listed_tools) in join_all(examinations).await {
            checkup.servers.push(server);
            checkup.listed_tools.extend(listed_tools);
        }
        Ok(checkup)
    }

    async fn scope_of_everything(&self, catalog: &mut Catalog, test_models: bool) -> Scope {
        let diagnoses = self.diagnose_setup(catalog, test_models).await;
        let mut servers = Vec::new();
        for entry in catalog.entries() {
            if entry.enabled && !entry.is_pasted_table() {
                servers.push(self.launcher.resolve_entry(entry));
            }
        }
        Scope { diagnoses, servers }
    }

    async fn scope_of_entry(&self, catalog: &mut Catalog, address: &str) -> Result<Scope> {
        let mut diagnoses = self.diagnose_setup(catalog, false).await;
        let entry = catalog.entry(address);
        let source = match (&entry, address.rsplit_once('/')) {
            (Ok(entry), _) => Some(&entry.source),
            // With a scope, the address names its file even if the server is not found there.
            (Err(_), Some((place, _))) if place.contains(':') => catalog.source(place).ok(),
            (Err(_), _) => None,
        };
        diagnoses.retain(|diagnosis| concerns_server(&diagnosis.finding, address, source));
        match entry {
            Ok(entry) => Ok(Scope { diagnoses, servers: vec![self.launcher.resolve_entry(entry)] }),
            Err(problem) if diagnoses.is_empty() || problem.code == Code::Ambiguous => Err(problem),
            // The server may be in a file that cannot be read, or that the client does not read.
            Err(_) => Ok(Scope { diagnoses, servers: Vec::new() }),
        }
    }
}

fn findings_of(diagnoses: &[Diagnosis]) -> Vec<Finding> {
    diagnoses.iter().map(|diagnosis| diagnosis.finding.clone()).collect()
}
