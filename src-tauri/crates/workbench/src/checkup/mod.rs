//! The doctor's rounds: gathers the evidence, runs the rules, and turns their repairs into changes.

mod repairs;
mod report;
mod tools;
mod trials;

use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_clients::{CLIENTS, Catalog};
use mcplumb_doctor::{Diagnosis, Trials};
use mcplumb_findings::{Finding, Layer, Result};
use mcplumb_traffic::Origin;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use repairs::Repairs;
pub use tools::ToolCost;
pub(crate) use tools::definition;

use crate::probe::{Visit, seconds};
use crate::target::Resolved;
use crate::{Target, Workbench};

/// A slow start is allowed to finish, so that it can be timed and its download is not cut off.
const OVERTIME: Duration = Duration::from_secs(20);
const CHAIN: [Layer; 8] = [
    Layer::File,
    Layer::Entry,
    Layer::Launch,
    Layer::Transport,
    Layer::Handshake,
    Layer::Tools,
    Layer::Results,
    Layer::Model,
];

#[derive(Clone, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct CheckupOptions {
    pub timeout_seconds: Option<f64>,
    /// Also send each client's gateway one request, which costs tokens.
    pub test_models: bool,
}

#[derive(Clone, Serialize, TS)]
pub struct Issue {
    pub finding: Finding,
    /// For [`crate::Action::Fix`].
    pub repair: Option<u64>,
    pub safe: bool,
    pub exchange: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    Sound,
    Warning,
    Broken,
    /// Not reached, or nothing to judge it by.
    Unknown,
}

#[derive(Clone, Serialize, TS)]
pub struct ServerCheckup {
    pub name: String,
    pub chain: Vec<(Layer, Link)>,
    pub issues: Vec<Issue>,
}

pub struct Checkup {
    /// About files and models.
    pub general: Vec<Issue>,
    pub servers: Vec<ServerCheckup>,
}

impl Checkup {
    pub fn issues(&self) -> impl Iterator<Item = &Issue> {
        self.general.iter().chain(self.servers.iter().flat_map(|server| &server.issues))
    }
}

impl Workbench {
    /// One server with its file, or every enabled one side by side with all files and models.
    pub async fn checkup(&self, target: Option<Target>, options: CheckupOptions) -> Result<Checkup> {
        let mut catalog = self.catalog().await;
        let (general, targets) = match &target {
            None => (
                self.setup_issues(&mut catalog, options.test_models).await,
                catalog
                    .entries()
                    .into_iter()
                    .filter(|entry| entry.enabled && !entry.is_pasted_table())
                    .map(|entry| self.resolve_entry(entry))
                    .collect(),
            ),
            Some(Target::Entry { id }) => {
                let client = id.split([':', '/']).next();
                let mut general = self.setup_issues(&mut catalog, false).await;
                general.retain(|issue| {
                    issue.finding.client.as_deref() == client
                        && issue.finding.layer == Layer::File
                        && issue.finding.server.as_ref().is_none_or(|name| id.ends_with(&format!("/{name}")))
                });
                // The server may be in a file that cannot be read, or that the client does not read.
                match catalog.entry(id) {
                    Err(problem) if general.is_empty() || problem.code == "ambiguous" => return Err(problem),
                    entry => (general, entry.into_iter().map(|entry| self.resolve_entry(entry)).collect()),
                }
            }
            Some(direct) => (Vec::new(), vec![self.resolve(direct).await?]),
        };
        let servers = join_all(
            targets
                .into_iter()
                .map(|resolved| self.examine(&catalog, &general, resolved, seconds(options.timeout_seconds))),
        )
        .await;
        Ok(Checkup { general, servers })
    }

    /// The files and the model settings. It starts nothing, and sends nothing unless `test_models` is set.
    pub async fn check_setup(&self, test_models: bool) -> Result<Vec<Issue>> {
        Ok(self.setup_issues(&mut self.catalog().await, test_models).await)
    }

    async fn setup_issues(&self, catalog: &mut Catalog, test_models: bool) -> Vec<Issue> {
        let strays = catalog.strays();
        let mut diagnoses = mcplumb_doctor::diagnose_files(catalog, strays);
        // An entry's own findings are reported with its server, unless that is switched off.
        let entries = catalog.entries();
        diagnoses.retain(|Diagnosis { finding, .. }| {
            finding.layer != Layer::Entry || entries.iter().any(|entry| !entry.enabled && entry.is_subject_of(finding))
        });
        diagnoses.extend(mcplumb_doctor::diagnose_models(catalog));
        for client in CLIENTS.iter().filter(|client| test_models && client.models.is_some()) {
            let failure = self.test_model(None, client.id.into()).await.ok().and_then(|report| report.problem);
            let explained = diagnoses.iter().any(|known| {
                known.finding.is_error()
                    && known.finding.layer == Layer::Model
                    && known.finding.client.as_deref() == Some(client.id)
            });
            let finding = failure
                .filter(|_| !explained)
                .map(|problem| Finding { client: Some(client.id.into()), ..problem.error(Layer::Model) });
            diagnoses.extend(finding.map(|finding| Diagnosis { finding, repair: None, exchange: None }));
        }
        diagnoses.into_iter().map(|diagnosis| self.offer(catalog, diagnosis, None)).collect()
    }

    pub async fn check_server(&self, target: Target) -> Result<ServerCheckup> {
        let mut catalog = self.catalog().await;
        let resolved = match &target {
            Target::Entry { id } => self.resolve_entry(catalog.entry(id)?),
            direct => self.resolve(direct).await?,
        };
        let general = self.setup_issues(&mut catalog, false).await;
        let checkup = self.examine(&catalog, &general, resolved, None).await;
        crate::locked(&self.repairs).latest.insert(checkup.name.clone(), checkup.clone());
        Ok(checkup)
    }

    /// `general` is what was found in files and models, which are the two ends of the server's chain.
    async fn examine(
        &self,
        catalog: &Catalog,
        general: &[Issue],
        mut resolved: Resolved,
        limit: Option<Duration>,
    ) -> ServerCheckup {
        let entry = resolved.entry.clone();
        let of_entry = entry
            .iter()
            .flat_map(|entry| catalog.entry_findings(entry))
            .map(|finding| mcplumb_doctor::with_repair(catalog, finding));
        let mut diagnoses: Vec<_> = of_entry.collect();
        let recorded = self.recorded_frames(&resolved.label(Origin::Tap)).await;
        trials::as_last_seen(&mut resolved, &recorded);

        // What an entry that the client refuses would do is beside the point.
        let is_read = entry.as_ref().is_none_or(|entry| entry.source.unread.is_none() || entry.source.shared);
        let (mut visit, mut trials) = (Visit::default(), Trials::default());
        if is_read && !diagnoses.iter().any(|diagnosis| diagnosis.finding.is_error()) {
            let limit = limit.unwrap_or(resolved.launch.startup_limit + OVERTIME);
            visit = self.visit(&resolved, Some(limit), None).await;
            visit.probed.tool_changes = self.unreported_changes(&resolved, &visit.tools).await.unwrap_or_default();
            trials = self.try_things(&resolved, &visit, limit).await;
        }
        let host = &self.surroundings.host;
        diagnoses.extend(mcplumb_doctor::diagnose(&visit.case(&resolved, host, &trials)));
        for diagnosis in mcplumb_doctor::diagnose(&mcplumb_doctor::Case::of_traffic(
            resolved.client(),
            &resolved.name,
            &visit.tools,
            &recorded,
        )) {
            if !diagnoses.iter().any(|known| known.finding.problem.code == diagnosis.finding.problem.code)
                && diagnosis.exchange.is_some()
            {
                diagnoses.push(diagnosis);
            }
        }
        for Diagnosis { finding, .. } in &mut diagnoses {
            if finding.problem.code == "not-accepted" {
                finding.severity = mcplumb_findings::Severity::Warning;
            }
            entry.iter().for_each(|entry| *finding = catalog.locate(entry, finding.clone()));
        }

        let concerns_it = |finding: &Finding| match (&entry, finding.layer) {
            (Some(entry), Layer::Model) => finding.client.as_deref() == Some(entry.source.client.id),
            (Some(entry), Layer::File) => {
                finding.file.as_ref() == Some(&entry.source.file)
                    && finding.server.as_ref().is_none_or(|name| *name == entry.name)
            }
            _ => false,
        };
        let at_the_ends = general.iter().map(|issue| issue.finding.clone()).filter(concerns_it);
        let findings: Vec<_> = at_the_ends.chain(diagnoses.iter().map(|diagnosis| diagnosis.finding.clone())).collect();
        let has_results = recorded.iter().any(|seen| mcplumb_mcp::Envelope::parse(&seen.frame.bytes).is("tools/call"));
        let reached = match (
            visit.probed.startup,
            findings
                .iter()
                .filter(|finding| finding.is_error() && finding.layer != Layer::Model)
                .map(|finding| finding.layer as usize)
                .max(),
        ) {
            (Some(_), _) if visit.works() => Layer::Results as usize + usize::from(has_results),
            (_, broken) => broken.unwrap_or(Layer::Launch as usize),
        };
        let link = |(index, layer): (usize, Layer)| {
            let worst = findings.iter().filter(|finding| finding.layer == layer).map(Finding::is_error).max();
            (
                layer,
                worst.map_or(if index < reached { Link::Sound } else { Link::Unknown }, |is_error| {
                    if is_error { Link::Broken } else { Link::Warning }
                }),
            )
        };
        ServerCheckup {
            name: entry.as_ref().map_or(resolved.name.clone(), |entry| entry.address.clone()),
            chain: CHAIN.into_iter().enumerate().map(link).collect(),
            issues: diagnoses.into_iter().map(|diagnosis| self.offer(catalog, diagnosis, entry.as_ref())).collect(),
        }
    }

    pub async fn explain_error(&self, error: String) -> Result<Vec<mcplumb_doctor::Explanation>> {
        Ok(mcplumb_doctor::explain(&error))
    }
}
