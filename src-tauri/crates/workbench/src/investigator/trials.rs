//! Trials that tell one cause from another. They start only the user's own server.

use std::time::Duration;

use mcplumb_doctor::Trials;
use mcplumb_findings::Code;
use mcplumb_mcp::{MODERN, NEWEST_LEGACY, Program};
use mcplumb_traffic::Origin;

use super::Investigator;
use crate::probe::ProbeRun;
use crate::target::ResolvedServer;

/// For a trial that is likely to get no answer.
const QUICK: Duration = Duration::from_secs(5);

impl Investigator {
    pub(super) async fn run_trials(
        &self,
        resolved: &ResolvedServer,
        run: &ProbeRun,
        limit: Duration,
        trials: &mut Trials,
    ) {
        let is_remote = resolved.server.is_remote();
        match &run.probed.failure {
            Some(failure) if failure.code.waits_for_user() => return,
            Some(_) if is_remote => {}
            Some(failure) => {
                self.follow_leads(resolved, run, limit, trials).await;
                self.try_failing_command(resolved, failure.code, limit, trials).await;
            }
            None => self.try_working_server(resolved, run, limit, trials).await,
        }
        trials.remote = self.try_remote(resolved, run, QUICK.min(limit)).await;
    }

    /// It worked for us, but its client may be less patient, or speak only an older revision.
    async fn try_working_server(
        &self,
        resolved: &ResolvedServer,
        run: &ProbeRun,
        limit: Duration,
        trials: &mut Trials,
    ) {
        if run.probed.startup > Some(resolved.launch.startup_limit) {
            trials.warm_startup = self.prober.run(resolved, limit).await.probed.startup;
        }
        let is_modern = run.greeting.as_ref().is_some_and(|greeting| greeting.revision == MODERN);
        if is_modern && resolved.client().is_none() {
            let revision = Some(NEWEST_LEGACY.to_owned());
            let legacy = self.prober.run_as_revision(resolved, Some(limit), revision).await;
            trials.legacy_refusal = legacy.probed.failure;
        }
        self.try_pages(resolved, run, limit, trials).await;
    }

    async fn try_failing_command(
        &self,
        resolved: &ResolvedServer,
        failure: Code,
        limit: Duration,
        trials: &mut Trials,
    ) {
        match failure {
            Code::CommandNotFound => {
                let env = Some(self.login_shell.variables().await.clone());
                trials.command_in_shell = Program { env, ..resolved.program() }.resolve();
            }
            Code::NoAnswer => {
                let limit = QUICK.min(limit);
                trials.answers_length_framing = self.answers_length_framing(resolved, limit).await;
                if !trials.answers_length_framing {
                    self.compare_with_shell(resolved, limit, trials).await;
                }
            }
            _ => self.compare_with_shell(resolved, limit, trials).await,
        }
    }

    async fn answers_length_framing(&self, resolved: &ResolvedServer, limit: Duration) -> bool {
        let recording = self.log.record(resolved.label(Origin::Probe));
        mcplumb_mcp::answers_length_framing(&resolved.program(), &recording.observer(), limit).await
    }
}
