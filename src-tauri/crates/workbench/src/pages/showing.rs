//! One loading of a page, and what goes wrong in it.

use std::sync::Arc;

use mcplumb_doctor::{Case, Seen};
use mcplumb_findings::{Finding, Layer, Result};
use mcplumb_mcp::apps::{BlockedLoad, Page, Policy};
use mcplumb_mcp::{Direction, Frame, Note};

use super::PageCall;
use super::messages::NetworkAccess;

/// Of each kind of trouble. The log has the rest.
const MAX_LISTED: usize = 20;
const ERROR_BYTES: usize = 2000;

pub struct Showing {
    pub id: u64,
    pub call: Arc<PageCall>,
    pub page: Result<Arc<Page>>,
    pub network: NetworkAccess,
    pub findings: Vec<Finding>,
    pub script_errors: Vec<String>,
    pub kept_offline: Vec<String>,
}

impl Showing {
    pub fn new(
        id: u64,
        call: Arc<PageCall>,
        page: Result<Arc<Page>>,
        network: NetworkAccess,
    ) -> Self {
        let problem = page.as_ref().ok().and_then(|page| page.policy_problem());
        let findings = Vec::from_iter(problem.map(|problem| problem.warning(Layer::Tools)));
        let (script_errors, kept_offline) = (Vec::new(), Vec::new());
        Self { id, call, page, network, findings, script_errors, kept_offline }
    }

    pub fn addresses(&self) -> Vec<String> {
        self.page.as_ref().map(|page| page.policy.addresses()).unwrap_or_default()
    }

    /// With the policy that it gets. None until it may be loaded.
    pub fn loadable(&self) -> Option<(&Arc<Page>, Policy)> {
        let page = self.page.as_ref().ok()?;
        match self.network {
            NetworkAccess::Undecided => None,
            NetworkAccess::Allowed => Some((page, page.policy.clone())),
            NetworkAccess::Off => Some((page, page.policy.without_network())),
        }
    }

    /// Returns the note for the log.
    pub fn add_blocked(&mut self, load: &BlockedLoad) -> Frame {
        // The page's own policy may well allow it.
        if self.network == NetworkAccess::Off && load.is_of_network() {
            add_once(&mut self.kept_offline, load.address.clone());
            return Note::KeptOffline.frame(Direction::ToClient, &load.address);
        }
        let note = load.note();
        let seen = [Seen { size: note.bytes.len(), frame: note.clone(), exchange: None }];
        for diagnosis in mcplumb_doctor::diagnose(&Case::of_traffic(None, "", &[], &seen)) {
            let finding = diagnosis.finding;
            let is_new =
                self.findings.iter().all(|known| known.problem.message != finding.problem.message);
            if is_new {
                add_once(&mut self.findings, finding);
            }
        }
        note
    }

    /// Returns the note for the log.
    pub fn add_script_error(&mut self, error: &str) -> Frame {
        let error = &error[..error.floor_char_boundary(ERROR_BYTES)];
        add_once(&mut self.script_errors, error.to_owned());
        Note::PageError.frame(Direction::ToClient, error)
    }
}

fn add_once<T: PartialEq>(listed: &mut Vec<T>, item: T) {
    if listed.len() < MAX_LISTED && !listed.contains(&item) {
        listed.push(item);
    }
}
