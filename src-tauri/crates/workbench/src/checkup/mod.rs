//! The doctor's rounds: gathers the evidence, runs the rules, tries their remedies, and turns those into changes.

mod environment;
mod evidence;
mod experiment;
mod fixing;

mod report;
mod servers;
mod setup;

mod trials;

use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_clients::{Catalog, Entry};
pub use mcplumb_doctor::decision::Decision;
use mcplumb_doctor::{Diagnosis, LinkState, concerns_address};
use mcplumb_findings::{Code, Finding, Layer, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use crate::repairs::Repair;
pub use crate::seen_tools::ToolCost;
pub use fixing::{FixOptions, Fixed};

use crate::time_limit::seconds;
use crate::{Target, Workbench};

#[derive(Clone, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct CheckupOptions {
    pub timeout_seconds: Option<f64>,
    /// Also send each client's gateway one request, which costs tokens.
    pub test_models: bool,
    /// Changes no file, and leaves changed tools to be reported again.
    pub dry_run: bool,
}

#[derive(Clone, Serialize, TS)]
pub struct Issue {
    pub finding: Finding,
    pub repair: Option<Repair>,
    pub exchange: Option<i64>,
}

impl Issue {
    pub fn is_mended_automatically(&self) -> bool {
        self.repair.as_ref().is_some_and(|repair| repair.decision == Decision::Automatic)
    }

    /// Quoted for a POSIX shell.
    pub fn command_to_see_fix(&self, address: Option<&str>) -> String {
        let mut words = vec!["mcplumb", "doctor"];
        words.extend(address);
        words.extend(["--fix", "--pick", self.finding.problem.code.name(), "--dry-run"]);
        shell_words::join(words)
    }
}

#[derive(Clone, Serialize, TS)]
pub struct ServerCheckup {
    pub name: String,
    /// The entry's full address. None for a server in no file.
    pub id: Option<String>,
    pub project: Option<PathBuf>,
    pub chain: Vec<(Layer, LinkState)>,
    pub issues: Vec<Issue>,
}

impl ServerCheckup {
    /// The name, with the folder for a project's server.
    pub fn title(&self) -> String {
        match &self.project {
            Some(project) => format!("{} ({})", self.name, project.display()),
            None => self.name.clone(),
        }
    }
}

#[derive(Default)]
pub struct Checkup {
    /// About files and models.
    pub general: Vec<Issue>,
    pub servers: Vec<ServerCheckup>,
    /// Noted as seen only once this checkup is the one that the user gets.
    listings: Vec<crate::seen_tools::ListedTools>,
}

impl Checkup {
    pub fn issues(&self) -> impl Iterator<Item = &Issue> {
        self.general.iter().chain(self.servers.iter().flat_map(|server| &server.issues))
    }
}

/// One look at the files, and at the servers in them.
#[derive(Clone, Copy)]
struct Round<'a> {
    catalog: &'a Catalog,
    timeout: Option<Duration>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Checking,
    Fixing,
    /// The catalog has edits that are on no disk.
    Rehearsing,
}

impl Workbench {
    /// One server with its file, or every enabled one side by side with all files and models.
    pub async fn checkup(
        &self,
        target: Option<Target>,
        options: CheckupOptions,
    ) -> Result<Checkup> {
        let mut catalog = self.catalog_of(target.as_ref()).await;
        let checkup =
            self.go_round(&mut catalog, target.as_ref(), &options, Stage::Checking).await?;
        if !options.dry_run {
            self.seen_tools.note_as_reported(&checkup.listings).await;
        }
        Ok(checkup)
    }

    /// The files and the model settings. It starts nothing, and sends nothing unless `test_models` is set.
    pub async fn check_setup(&self, test_models: bool) -> Result<Vec<Issue>> {
        let mut catalog = self.files.catalog().await;
        let diagnoses = self.diagnose_setup(&mut catalog, test_models).await;
        let round = Round { catalog: &catalog, timeout: None, stage: Stage::Checking };
        let mut issues = self.setup_issues(round, diagnoses).await;
        issues.extend(self.issues_of_disabled(&catalog));
        Ok(issues)
    }

    pub async fn check_server(&self, target: Target) -> Result<ServerCheckup> {
        let mut catalog = self.catalog_of(Some(&target)).await;
        let resolved = match &target {
            Target::Entry { id } => self.launcher.resolve_entry(catalog.entry(id)?),
            direct => self.launcher.resolve(direct).await?,
        };
        let identity = resolved.identity.key();
        let general = findings_of(&self.diagnose_setup(&mut catalog, false).await);
        let round = Round { catalog: &catalog, timeout: None, stage: Stage::Checking };
        let (checkup, listing) = self.examine(round, &general, resolved).await;
        self.seen_tools.note_as_reported(listing.as_slice()).await;
        self.latest.lock().insert(identity, checkup.clone());
        Ok(checkup)
    }

    pub async fn explain_error(&self, error: String) -> Result<Vec<mcplumb_doctor::Explanation>> {
        Ok(mcplumb_doctor::explain(&error))
    }

    async fn catalog_of(&self, target: Option<&Target>) -> Catalog {
        match target {
            Some(Target::Entry { id }) => self.files.catalog_for(id).await,
            _ => self.files.catalog().await,
        }
    }

    async fn go_round(
        &self,
        catalog: &mut Catalog,
        target: Option<&Target>,
        options: &CheckupOptions,
        stage: Stage,
    ) -> Result<Checkup> {
        let mut diagnoses = Vec::new();
        let mut servers = Vec::new();
        match target {
            None => {
                diagnoses = self
                    .diagnose_setup(catalog, options.test_models && stage != Stage::Rehearsing)
                    .await;
                let is_examined = |entry: &Entry| entry.enabled && !entry.is_pasted_table();
                servers.extend(
                    catalog
                        .entries()
                        .into_iter()
                        .filter(is_examined)
                        .map(|entry| self.launcher.resolve_entry(entry)),
                );
            }
            Some(Target::Entry { id }) => {
                diagnoses = self.diagnose_setup(catalog, false).await;
                let entry = catalog.entry(id);
                diagnoses.retain(|diagnosis| {
                    concerns_address(&diagnosis.finding, id, entry.as_ref().ok(), catalog)
                });
                match entry {
                    Ok(entry) => servers.push(self.launcher.resolve_entry(entry)),
                    Err(problem) if diagnoses.is_empty() || problem.code == Code::Ambiguous => {
                        return Err(problem);
                    }
                    // The server may be in a file that cannot be read, or that the client does not read.
                    Err(_) => {}
                }
            }
            Some(direct) => servers.push(self.launcher.resolve(direct).await?),
        }

        let round = Round { catalog, timeout: seconds(options.timeout_seconds), stage };
        let general = findings_of(&diagnoses);
        let mut checkup =
            Checkup { general: self.setup_issues(round, diagnoses).await, ..Checkup::default() };
        if target.is_none() {
            checkup.general.extend(self.issues_of_disabled(catalog));
        }
        for (server, listing) in
            join_all(servers.into_iter().map(|server| self.examine(round, &general, server))).await
        {
            checkup.servers.push(server);
            checkup.listings.extend(listing);
        }
        Ok(checkup)
    }
}

fn findings_of(diagnoses: &[Diagnosis]) -> Vec<Finding> {
    diagnoses.iter().map(|diagnosis| diagnosis.finding.clone()).collect()
}
