//! The doctor's rounds: has the evidence gathered, runs the rules, and offers their remedies.

mod model;
mod report;
mod server;
mod setup;

use std::sync::Arc;

use futures_util::future::join_all;
use mcplumb_clients::{Catalog, Entry};
use mcplumb_doctor::decision::{Decision, Reason};
use mcplumb_doctor::{Diagnosis, concerns_server};
use mcplumb_findings::{Code, Result};
use serde::Deserialize;
use ts_rs::TS;

pub use model::Checkup;

use server::Examined;

use crate::Surroundings;
use crate::client_files::ClientFiles;
use crate::health::{Health, Healths, Issue};
use crate::investigator::{Investigator, Round, Stage};
use crate::models::Models;
use crate::repairs::{FixTarget, Repairs};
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
    investigator: Arc<Investigator>,
    seen_tools: Arc<SeenTools>,
    models: Arc<Models>,
    repairs: Arc<Repairs>,
    health: Arc<Healths>,
}

impl Checkups {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        files: &Arc<ClientFiles>,
        investigator: &Arc<Investigator>,
        seen_tools: &Arc<SeenTools>,
        models: &Arc<Models>,
        repairs: &Arc<Repairs>,
        health: &Arc<Healths>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            files: files.clone(),
            investigator: investigator.clone(),
            seen_tools: seen_tools.clone(),
            models: models.clone(),
            repairs: repairs.clone(),
            health: health.clone(),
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

    pub async fn check_server(&self, target: Target) -> Result<Health> {
        let mut catalog = match &target {
            Target::Entry { id } => Box::pin(self.files.catalog_around(id)).await,
            Target::Direct { .. } => self.catalog_for(None).await,
        };
        let resolved = match &target {
            Target::Entry { id } => self.investigator.launcher.resolve_entry(catalog.entry(id)?),
            Target::Direct { server } => self.investigator.launcher.resolve_typed_in(server),
        };
        let round = Round { catalog: &catalog, timeout: None, stage: Stage::Checking };
        let examined = Box::pin(self.examine(round, resolved)).await;
        self.seen_tools.note_as_reported(examined.listed_tools.as_slice()).await;
        let (started, check) = (examined.resolved.clone(), examined.check.clone());
        let health = Box::pin(self.health_of(&mut catalog, vec![examined])).await.swap_remove(0);
        // Only now, so that a front that hears of it finds the fixes too.
        self.health.keep(&started, &check);
        Ok(health)
    }

    /// The user has now been told of the tools that had changed.
    pub(crate) async fn note_as_reported(&self, checkup: &Checkup) {
        self.seen_tools.note_as_reported(&checkup.listed_tools).await;
    }

    pub(crate) async fn catalog_for(&self, target: Option<&Target>) -> Catalog {
        match target {
            Some(Target::Entry { id }) => self.files.catalog_for(id).await,
            _ => self.files.catalog_to_check().await,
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
            Some(Target::Direct { server }) => Scope {
                servers: vec![self.investigator.launcher.resolve_typed_in(server)],
                ..Scope::default()
            },
        };
        let round = Round { catalog, timeout: seconds(options.timeout_seconds), stage };
        let mut checkup =
            Checkup { general: self.setup_issues(round, diagnoses).await, ..Checkup::default() };
        if target.is_none() {
            checkup.general.extend(self.issues_of_disabled(catalog));
        }
        let mut examined =
            join_all(servers.into_iter().map(|server| self.examine(round, server))).await;
        for Examined { resolved, check, listed_tools } in &mut examined {
            // A limit that the user has set says nothing of what the client would see.
            let was_cut_short = round.timeout.is_some() && check.failure == Some(Code::NoAnswer);
            if stage != Stage::InMemory && !options.dry_run && !was_cut_short {
                self.health.keep(resolved, check);
            }
            checkup.listed_tools.extend(listed_tools.take());
        }
        checkup.servers = self.health_of(catalog, examined).await;
        Ok(checkup)
    }

    async fn health_of(&self, catalog: &mut Catalog, examined: Vec<Examined>) -> Vec<Health> {
        let offer = |entry: &Entry, diagnosis: &Diagnosis| {
            let (target, steps) = (FixTarget::entry(entry), vec![diagnosis.mend.clone()?]);
            Some(self.repairs.offer(target, steps, Decision::Offered(Reason::NotTried)))
        };
        let subjects = examined.into_iter().map(Examined::into_subject).collect();
        self.health.of_checked(catalog, subjects, &offer).await
    }

    async fn scope_of_everything(&self, catalog: &mut Catalog, test_models: bool) -> Scope {
        let diagnoses = self.diagnose_setup(catalog, test_models).await;
        let mut servers = Vec::new();
        for entry in catalog.entries() {
            if entry.enabled && !entry.is_pasted_table() {
                servers.push(self.investigator.launcher.resolve_entry(entry));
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
            Ok(entry) => Ok(Scope {
                diagnoses,
                servers: vec![self.investigator.launcher.resolve_entry(entry)],
            }),
            Err(problem) if diagnoses.is_empty() || problem.code == Code::Ambiguous => Err(problem),
            // The server may be in a file that cannot be read, or that the client does not read.
            Err(_) => Ok(Scope { diagnoses, servers: Vec::new() }),
        }
    }
}

#[cfg(test)]
mod tests {
    use mcplumb_clients::{Host, Os};

    use super::*;
    use crate::Workbench;

    /// The window's workers have 2 MiB of stack, and a debug build copies a future at each level.
    #[tokio::test]
    async fn the_futures_of_a_check_are_small() {
        let home = tempfile::tempdir().unwrap();
        let (env, data_dir) = (Default::default(), home.path().join("data"));
        let host = Host { os: Os::Linux, home: home.path().into(), env, desktop_path: None };
        let workbench = Workbench::new(Surroundings { host, data_dir, current_dir: None });
        let (checkups, catalog) = (&workbench.checkups, workbench.checkups.catalog_for(None).await);
        let round = Round { catalog: &catalog, timeout: None, stage: Stage::Checking };
        let server = checkups.investigator.launcher.resolve_typed_in(&Default::default());
        let sizes = [
            size_of_val(&checkups.check_server(Target::Entry { id: String::new() })),
            size_of_val(&checkups.examine(round, server)),
        ];
        assert!(sizes.iter().all(|size| *size < 32 << 10), "{sizes:?}");
    }
}
