//! What starting a server showed, be it as it is written or as a trial has changed it.

use std::time::Duration;

use mcplumb_clients::Host;
use mcplumb_doctor::{Diagnosis, Examination, Seen, Trials};

use super::{Round, Stage};
use crate::Workbench;
use crate::probe::ProbeRun;
use crate::recorded;
use crate::target::ResolvedServer;

/// A slow start is allowed to finish, so that it can be timed and its download is not cut off.
const OVERTIME: Duration = Duration::from_secs(20);

pub struct Evidence {
    pub resolved: ResolvedServer,
    /// What its client would refuse or ignore.
    of_entry: Vec<Diagnosis>,
    pub run: ProbeRun,
    pub trials: Trials,
}

impl Evidence {
    pub fn was_started(&self) -> bool {
        self.run.probed.startup.is_some() || self.run.probed.failure.is_some()
    }

    pub fn examination<'a>(&'a self, host: &'a Host) -> Examination<'a> {
        Examination {
            case: self.run.case(&self.resolved, host, &self.trials),
            of_entry: &self.of_entry,
        }
    }
}

impl Round<'_> {
    fn limit(&self, resolved: &ResolvedServer) -> Duration {
        self.timeout.unwrap_or(resolved.launch.startup_limit + OVERTIME)
    }
}

impl Workbench {
    /// Starts the server once, unless its client would not.
    pub(super) async fn start(
        &self,
        round: Round<'_>,
        mut resolved: ResolvedServer,
        recorded: &[Seen],
    ) -> Evidence {
        recorded::launch_as_last_seen(&mut resolved, recorded);
        let mut evidence = Evidence {
            resolved,
            of_entry: Vec::new(),
            run: ProbeRun::default(),
            trials: Trials::default(),
        };
        let resolved = &evidence.resolved;
        if let Some(entry) = &resolved.entry {
            evidence.of_entry = mcplumb_doctor::diagnose_entry(round.catalog, entry);
            let is_refused = evidence.of_entry.iter().any(|diagnosis| diagnosis.finding.is_error());
            if is_refused || (entry.source.unread.is_some() && !entry.source.shared) {
                return evidence;
            }
        }
        evidence.run = self.prober.run(resolved, round.limit(resolved)).await;
        evidence.trials = self.prober.look_up_files(resolved);
        // Writing a change that needs our tap also puts the tap in its place.
        let tap = crate::installed_tap::site(&self.surroundings.data_dir).program;
        let wrapper = resolved.entry.as_ref().and_then(|entry| entry.wrapper.as_ref());
        if round.stage == Stage::Rehearsing
            && wrapper.is_some_and(|wrapper| tap.as_os_str() == &*wrapper.program)
        {
            evidence.trials.tap_is_missing = false;
        }
        evidence
    }

    /// Starts or contacts it in other ways, to tell one cause from another.
    pub(super) async fn investigate(&self, round: Round<'_>, evidence: &mut Evidence) {
        if !evidence.was_started() {
            return;
        }
        let Evidence { resolved, run, trials, .. } = evidence;
        self.try_things(resolved, run, round.limit(resolved), trials).await;
        if !run.works() {
            self.allow_for_login_shell(resolved, trials).await;
        }
    }
}
