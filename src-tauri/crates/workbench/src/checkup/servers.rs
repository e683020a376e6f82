//! One server's checkup.

use mcplumb_clients::Entry;
use mcplumb_doctor::decision::{self, Decision};
use mcplumb_doctor::{Assessment, Diagnosis};
use mcplumb_findings::Finding;

use super::experiment::Results;
use super::{Issue, Repair, Round, ServerCheckup};
use crate::Workbench;
use crate::repairs::FixTarget;
use crate::seen_tools::ListedTools;
use crate::target::ResolvedServer;

impl Workbench {
    /// `general` is what was found in files and models, which are the two ends of the server's chain.
    pub(super) async fn examine(
        &self,
        round: Round<'_>,
        general: &[Finding],
        resolved: ResolvedServer,
    ) -> (ServerCheckup, Option<ListedTools>) {
        let recorded = crate::recorded::by_client(&self.log, round.catalog, &resolved).await;
        let mut evidence = self.start(round, resolved, &recorded).await;
        self.investigate(round, &mut evidence).await;
        let entry = evidence.resolved.entry.clone();
        let mut results = Results::default();
        let mut listing = None;
        if let Some(entry) = &entry
            && evidence.was_started()
        {
            let listed = ListedTools::new(entry, &evidence.run.tools);
            evidence.run.probed.tool_changes =
                self.seen_tools.unreported_changes(&listed).await.unwrap_or_default();
            listing = Some(listed);
        }
        if let Some(entry) = &entry {
            results = self.experiment(round, entry, &evidence, &recorded).await;
            evidence.trials.proven =
                results.proof.iter().map(|mend| mend.suspect.clone()).collect();
            evidence.trials.cleared = results.cleared.clone();
        }

        let Assessment { diagnoses, chain } =
            evidence.examination(&self.surroundings.host).assess(round.catalog, general, &recorded);
        let checkup = ServerCheckup {
            name: entry
                .as_ref()
                .map_or(evidence.resolved.name.clone(), |entry| entry.address.clone()),
            id: entry.as_ref().map(Entry::id),
            project: entry.as_ref().and_then(|entry| entry.source.project.clone()),
            chain,
            issues: self.issues(entry.as_ref(), diagnoses, &results),
        };
        (checkup, listing)
    }

    fn issues(
        &self,
        entry: Option<&Entry>,
        diagnoses: Vec<Diagnosis>,
        results: &Results,
    ) -> Vec<Issue> {
        let mut together: Option<Repair> = None;
        let mut issues = Vec::new();
        for Diagnosis { finding, mend, exchange } in diagnoses {
            let mut repair = None;
            if let (Some(entry), Some(mend)) = (entry, mend) {
                let decision = decision::of_experiment(results.outcome(&mend.suspect));
                let offer = |steps| self.repairs.offer(FixTarget::entry(entry), steps, decision);
                repair = Some(match decision {
                    Decision::Automatic => {
                        together.get_or_insert_with(|| offer(results.proof.clone())).clone()
                    }
                    Decision::Offered(_) => offer(vec![mend]),
                });
            }
            issues.push(Issue { finding, repair, exchange });
        }
        issues
    }
}
