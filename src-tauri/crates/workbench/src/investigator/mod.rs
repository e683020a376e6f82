//! Gathers the doctor's evidence about one server, by starting it as it is written and in other
//! ways.

mod candidates;
mod environment;
mod experiment;
pub mod installation;
mod near_paths;
mod pages;
mod registry;
mod remote;
mod runtimes;
mod trials;

use std::sync::Arc;
use std::time::Duration;

use mcplumb_clients::{Catalog, Entry, Host};
use mcplumb_doctor::{Diagnosis, Examination, Seen, Trials};

pub use environment::possible_secrets;
pub use experiment::ExperimentResults;

use crate::launcher::Launcher;
use crate::login_shell::LoginShell;
use crate::probe::{ProbeRun, Prober};
use crate::target::{ResolvedServer, Speaking};
use crate::traffic_log::{JUDGED_BYTES, TrafficLog, as_evidence};
use crate::{Surroundings, installed_tap, recorded};

/// A slow start is allowed to finish, so that it can be timed and its download is not cut off.
const OVERTIME: Duration = Duration::from_secs(20);

/// One look at the files, and at the servers in them.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub catalog: &'a Catalog,
    pub timeout: Option<Duration>,
    pub stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Checking,
    Fixing,
    /// The catalog has edits that are on no disk.
    InMemory,
}

impl Round<'_> {
    fn limit(&self, resolved: &ResolvedServer) -> Duration {
        self.timeout.unwrap_or(resolved.launch.startup_limit + OVERTIME)
    }
}

pub struct Evidence {
    pub resolved: ResolvedServer,
    /// What its client would refuse or ignore.
    of_entry: Vec<Diagnosis>,
    pub run: ProbeRun,
    pub trials: Trials,
}

impl Evidence {
    pub fn examination<'a>(&'a self, host: &'a Host) -> Examination<'a> {
        let case = self.run.case(&self.resolved, host, &self.trials);
        Examination { case, of_entry: &self.of_entry }
    }
}

pub struct Investigator {
    surroundings: Arc<Surroundings>,
    pub launcher: Arc<Launcher>,
    prober: Arc<Prober>,
    log: Arc<TrafficLog>,
    login_shell: Arc<LoginShell>,
}

impl Investigator {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        launcher: &Arc<Launcher>,
        prober: &Arc<Prober>,
        log: &Arc<TrafficLog>,
        login_shell: &Arc<LoginShell>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            launcher: launcher.clone(),
            prober: prober.clone(),
            log: log.clone(),
            login_shell: login_shell.clone(),
        })
    }

    /// The frames of the real client's newest session.
    pub async fn recorded(&self, catalog: &Catalog, resolved: &ResolvedServer) -> Vec<Seen> {
        recorded::by_client(&self.log, catalog, resolved).await
    }

    /// The names of the login shell's variables that the server does not get.
    pub async fn withheld_variables(&self, resolved: &ResolvedServer) -> Vec<String> {
        let names = self.login_shell.variables().await.keys();
        names.filter(|name| !resolved.launch.env.contains_key(*name)).cloned().collect()
    }

    /// An exchange that has left the log has no frames.
    pub async fn recorded_exchange(&self, exchange: i64) -> Vec<Seen> {
        match self.log.exchange_with_frames(exchange, JUDGED_BYTES).await {
            Ok((_, frames)) => frames.iter().map(as_evidence).collect(),
            Err(problem) => {
                tracing::debug!("exchange {exchange} is left out: {problem}");
                Vec::new()
            }
        }
    }

    /// Starts the server once, unless its client would not.
    pub async fn start(&self, round: Round<'_>, mut resolved: ResolvedServer) -> Evidence {
        Box::pin(self.launcher.prepare(&mut resolved)).await;
        let mut of_entry = Vec::new();
        if let Some(entry) = &resolved.entry {
            of_entry = mcplumb_doctor::diagnose_entry(round.catalog, entry);
            let is_refused = of_entry.iter().any(|diagnosis| diagnosis.finding.is_error());
            let is_never_read = entry.source.unread.is_some() && !entry.source.shared;
            if is_refused || is_never_read {
                let (run, trials) = (ProbeRun::default(), Trials::default());
                return Evidence { resolved, of_entry, run, trials };
            }
        }
        let limit = round.limit(&resolved);
        let run = match round.stage {
            Stage::InMemory => self.prober.run(&resolved, limit).await,
            _ => {
                self.prober
                    .run_for_verdict(&resolved, Some(limit), &Speaking::as_client(&resolved))
                    .await
            }
        };
        let mut trials = self.prober.look_up_files(&resolved);
        // Writing a change that needs our tap also puts the tap in its place.
        if round.stage == Stage::InMemory
            && let Some(entry) = &resolved.entry
            && self.uses_our_tap(entry)
        {
            trials.tap_is_missing = false;
        }
        Evidence { resolved, of_entry, run, trials }
    }

    /// Starts or contacts it in other ways, to tell one cause from another.
    pub async fn investigate(&self, round: Round<'_>, evidence: &mut Evidence) {
        let Evidence { resolved, run, trials, .. } = evidence;
        if !run.was_started() {
            return;
        }
        let other_speech =
            self.prober.other_speech_that_works(resolved, run, round.limit(resolved));
        trials.works_with = Box::pin(other_speech).await;
        Box::pin(self.run_trials(resolved, run, round.limit(resolved), trials)).await;
        if !run.works() {
            self.allow_for_login_shell(resolved, trials).await;
        }
    }

    fn uses_our_tap(&self, entry: &Entry) -> bool {
        let tap = installed_tap::site(&self.surroundings.data_dir).program;
        entry.wrapper.as_ref().is_some_and(|wrapper| wrapper.starts(&tap))
    }
}
