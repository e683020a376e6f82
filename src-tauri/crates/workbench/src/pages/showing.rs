//! One loading of a page, and what goes wrong in it.

use std::sync::Arc;

use mcplumb_doctor::{Case, Seen};
use mcplumb_findings::{Code, Finding, Layer, Problem, Result, text};
use mcplumb_mcp::apps::{self, BlockedLoad, Page};
use mcplumb_mcp::{Direction, Frame, Note};

use super::PageCall;
use super::messages::NetworkAccess;
use crate::playground::Session;

/// Of each kind of trouble. The log has the rest.
const MAX_LISTED: usize = 20;
const ERROR_BYTES: usize = 2000;

/// A page as its server has just given it, and the call that it is shown with.
#[derive(Clone)]
pub struct Reading {
    pub call: Arc<PageCall>,
    pub uri: String,
    pub page: Result<Arc<Page>>,
    /// Of the session, by then.
    pub restarts: u64,
    pub client_without_pages: Option<&'static str>,
}

impl Reading {
    /// A restart may have given the tool another page.
    pub async fn of(session: &Session, call: Arc<PageCall>) -> Self {
        let tools = session.tools_named(&call.name);
        let uri = tools.iter().find_map(apps::page_uri);
        let page = match uri {
            Some(uri) => Page::read(&session.connection, uri, &call.name).await.map(Arc::new),
            None => Err(no_longer_has_page(&call.name)),
        };
        Self {
            page,
            uri: uri.unwrap_or(&call.uri).to_owned(),
            call,
            restarts: session.restarts(),
            client_without_pages: session.client_without_pages().map(|client| client.label),
        }
    }

    pub fn addresses(&self) -> Vec<String> {
        self.page.as_ref().map(|page| page.policy.addresses()).unwrap_or_default()
    }
}

pub struct Showing {
    pub id: u64,
    pub reading: Reading,
    pub network: NetworkAccess,
    pub findings: Vec<Finding>,
    pub script_errors: Vec<String>,
    /// Addresses. One that the page's own policy blocks is in both while it is offline.
    blocked: Vec<String>,
    kept_offline: Vec<String>,
}

impl Showing {
    pub fn new(id: u64, reading: Reading, network: NetworkAccess) -> Self {
        let problem = reading.page.as_ref().ok().and_then(|page| page.policy_problem());
        let findings = Vec::from_iter(problem.map(|problem| problem.warning(Layer::Tools)));
        Self {
            id,
            reading,
            network,
            findings,
            script_errors: Vec::new(),
            blocked: Vec::new(),
            kept_offline: Vec::new(),
        }
    }

    pub fn only_kept_offline(&self) -> Vec<String> {
        self.kept_offline
            .iter()
            .filter(|address| !self.blocked.contains(address))
            .cloned()
            .collect()
    }

    /// None until it may be loaded.
    pub fn loadable(&self) -> Option<&Arc<Page>> {
        self.reading.page.as_ref().ok().filter(|_| self.network != NetworkAccess::Undecided)
    }

    /// Returns the note for the log.
    pub fn add_blocked(&mut self, load: &BlockedLoad) -> Frame {
        add_once(&mut self.blocked, load.address.clone());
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
    pub fn add_kept_offline(&mut self, load: &BlockedLoad) -> Frame {
        add_once(&mut self.kept_offline, load.address.clone());
        Note::KeptOffline.frame(Direction::ToClient, &load.address)
    }

    /// Returns the note for the log.
    pub fn add_script_error(&mut self, error: &str) -> Frame {
        let error = &error[..error.floor_char_boundary(ERROR_BYTES)];
        add_once(&mut self.script_errors, error.to_owned());
        Note::PageError.frame(Direction::ToClient, error)
    }
}

fn no_longer_has_page(tool: &str) -> Problem {
    let message = text!(
        "The server no longer lists {tool} with a page.",
        "服务器不再把 {tool} 列为带页面的工具。"
    );
    Problem::new(Code::PageMissing, message)
}

fn add_once<T: PartialEq>(listed: &mut Vec<T>, item: T) {
    if listed.len() < MAX_LISTED && !listed.contains(&item) {
        listed.push(item);
    }
}
