//! What is wrong with whole files, strays, switched-off entries and model settings.

use futures_util::future::join_all;
use mcplumb_clients::{CLIENTS, Catalog};
use mcplumb_doctor::decision::{self, Decision, Reason};
use mcplumb_doctor::{Diagnosis, Remedy};
use mcplumb_findings::{Finding, Layer};

use super::repairs::Subject;
use super::{Issue, Round};
use crate::Workbench;

impl Workbench {
    pub(super) async fn diagnose_setup(
        &self,
        catalog: &mut Catalog,
        test_models: bool,
    ) -> Vec<Diagnosis> {
        let strays = catalog.strays();
        let mut diagnoses = mcplumb_doctor::diagnose_files(catalog, strays);
        diagnoses.extend(mcplumb_doctor::diagnose_models(catalog));
        if !test_models {
            return diagnoses;
        }
        for client in CLIENTS.iter().filter(|client| client.models.is_some()) {
            let Ok(report) = self.models.test(None, client.id.into()).await else { continue };
            let is_explained = diagnoses.iter().any(|Diagnosis { finding, .. }| {
                finding.is_error()
                    && finding.layer == Layer::Model
                    && finding.client.as_deref() == Some(client.id)
            });
            if let Some(problem) = report.problem
                && !is_explained
            {
                diagnoses.push(
                    Finding { client: Some(client.id.into()), ..problem.error(Layer::Model) }
                        .into(),
                );
            }
        }
        diagnoses
    }

    pub(super) async fn setup_issues(
        &self,
        round: Round<'_>,
        diagnoses: Vec<Diagnosis>,
    ) -> Vec<Issue> {
        join_all(diagnoses.into_iter().map(|diagnosis| self.setup_issue(round, diagnosis))).await
    }

    async fn setup_issue(
        &self,
        round: Round<'_>,
        Diagnosis { finding, mend, exchange }: Diagnosis,
    ) -> Issue {
        let mut issue = Issue { finding, repair: None, exchange };
        let Some(mend) = mend else { return issue };
        match &mend.remedy {
            Remedy::Adopt(stray) => {
                let (decision, steps) = self.experiment_on_stray(round, stray).await;
                issue.repair = Some(self.offer(Subject::Stray(stray.clone()), steps, decision));
            }
            Remedy::Rewrite { source, .. } | Remedy::PlainUtf8 { source } => {
                if let Ok(source) = round.catalog.source(source)
                    && let Ok((text, ..)) = round.catalog.text(source)
                {
                    let decision = decision::of_syntax(source, text, &mend.remedy);
                    issue.repair =
                        Some(self.offer(Subject::file(source, text), vec![mend], decision));
                }
            }
            _ => {}
        }
        issue
    }

    /// An enabled entry's findings are reported with its server.
    pub(super) fn issues_of_disabled(&self, catalog: &Catalog) -> Vec<Issue> {
        let mut issues = Vec::new();
        for entry in catalog.entries().into_iter().filter(|entry| !entry.enabled) {
            for Diagnosis { finding, mend, exchange } in
                mcplumb_doctor::diagnose_entry(catalog, &entry)
            {
                let decision = Decision::Offered(Reason::NotInUse);
                let repair =
                    mend.map(|mend| self.offer(Subject::entry(&entry), vec![mend], decision));
                issues.push(Issue { finding, repair, exchange });
            }
        }
        issues
    }
}
