//! One page's window: what it shows, and what the user has allowed in it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use mcplumb_findings::Result;
use mcplumb_mcp::Frame;
use mcplumb_mcp::apps::BlockedLoad;
use mcplumb_traffic::{Label, Origin, Recording};
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::approvals::Approvals;
use super::messages::{NetworkAccess, PageStatus, ShowingView};
use super::showing::{Reading, Showing};
use super::sites::{Site, Sites};
use super::{Desktop, PageCall, PageWindow, Pages};
use crate::logins::Logins;
use crate::playground::{Playground, Session};
use crate::preferences::Preferences;
use crate::traffic_log::TrafficLog;

/// For a page that does not answer `ui/resource-teardown`, or hangs.
const TEARDOWN_LIMIT: Duration = Duration::from_millis(1500);
const PING_LIMIT: Duration = Duration::from_secs(5);

pub struct Viewer {
    pub window: PageWindow,
    pub host_site: Site,
    pub page_site: Site,
    pub approvals: Approvals,
    pub close_asked: Notify,
    /// Each host that is connected holds a receiver.
    pub changes: watch::Sender<()>,
    pub pings: watch::Sender<()>,
    pub alive: Notify,
    pub desktop: Arc<dyn Desktop>,
    pub logins: Arc<Logins>,
    pub preferences: Arc<Preferences>,
    playground: Arc<Playground>,
    log: Arc<TrafficLog>,
    label: Label,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    showing: Option<Showing>,
    /// By showing. The one before is still heard while it is torn down.
    recordings: BTreeMap<u64, Recording>,
    /// The user's answer, which holds for as long as the page declares the same addresses.
    network_decision: Option<(Vec<String>, NetworkAccess)>,
    /// How many are under way.
    readings: usize,
    is_closing: bool,
}

/// Marks what is showing as old, until it is dropped.
pub struct ReadingMark<'v>(&'v Viewer);

impl Drop for ReadingMark<'_> {
    fn drop(&mut self) {
        self.0.state.lock().readings -= 1;
        self.0.changed();
    }
}

impl Viewer {
    pub fn new(
        pages: &Pages,
        session: u64,
        connected: &Session,
        sites: &Sites,
        desktop: &Arc<dyn Desktop>,
    ) -> Self {
        let changes = watch::Sender::default();
        let window = PageWindow {
            label: format!("page-{}", uuid::Uuid::new_v4().simple()),
            session,
            title: format!("{} – mcplumb", connected.server.name),
            url: sites.host.url("page.html"),
        };
        Self {
            window,
            host_site: sites.host.clone(),
            page_site: sites.page.clone(),
            approvals: Approvals::new(changes.clone()),
            close_asked: Notify::new(),
            changes,
            pings: watch::Sender::default(),
            alive: Notify::new(),
            desktop: desktop.clone(),
            logins: pages.logins.clone(),
            preferences: pages.preferences.clone(),
            playground: pages.playground.clone(),
            log: pages.log.clone(),
            label: connected.resolved.label(Origin::Page),
            state: Mutex::default(),
        }
    }

    /// As it is now, since a restart replaces it.
    pub fn session(&self) -> Result<Arc<Session>> {
        self.playground.session(self.window.session)
    }

    pub fn changed(&self) {
        self.changes.send_replace(());
    }

    pub fn mark_as_reading(&self) -> ReadingMark<'_> {
        self.state.lock().readings += 1;
        self.changed();
        ReadingMark(self)
    }

    pub fn show(&self, reading: Reading) {
        self.replace_showing(&mut self.state.lock(), reading);
    }

    /// Reads the page anew. Its tool is not called again.
    pub async fn reload(&self) {
        let Some((id, old)) = self.with_showing(|it| (it.id, it.reading.clone())) else { return };
        let _mark = self.mark_as_reading();
        let reading = match self.playground.session_on_current_code(self.window.session).await {
            Ok(session) => Reading::of(&session, old.call).await,
            Err(problem) => Reading { page: Err(problem), ..old },
        };
        let mut state = self.state.lock();
        if state.showing.as_ref().is_some_and(|showing| showing.id == id) {
            self.replace_showing(&mut state, reading);
        }
    }

    /// A decision that comes late is not taken for a page that the user has not seen.
    pub fn set_network(&self, id: u64, network: NetworkAccess) {
        let mut state = self.state.lock();
        let Some(showing) = state.showing.as_ref().filter(|showing| showing.id == id) else {
            return;
        };
        let reading = showing.reading.clone();
        state.network_decision = Some((reading.addresses(), network));
        self.replace_showing(&mut state, reading);
    }

    /// A page in an endless loop stops its host too.
    pub async fn is_responsive(&self) -> bool {
        let answered = self.alive.notified();
        self.pings.send_replace(());
        tokio::time::timeout(PING_LIMIT, answered).await.is_ok()
    }

    pub fn with_showing<T>(&self, read: impl FnOnce(&mut Showing) -> T) -> Option<T> {
        self.state.lock().showing.as_mut().map(read)
    }

    /// The showing with its call, unless the host has that one already.
    pub fn showing_after(&self, known: u64) -> Option<(ShowingView, Arc<PageCall>)> {
        let state = self.state.lock();
        let showing = state.showing.as_ref().filter(|showing| showing.id > known)?;
        let Reading { call, uri, page, client_without_pages, .. } = &showing.reading;
        let view = ShowingView {
            id: showing.id,
            server: self.label.server.clone(),
            uri: uri.clone(),
            tool: call.tool.clone(),
            arguments: call.arguments.clone(),
            url: showing.loadable().map(|_| self.page_site.url(&format!("{}/", showing.id))),
            problem: page.clone().err(),
            addresses: showing.reading.addresses(),
            network: showing.network,
            permissions: page.as_ref().map(|page| page.permissions.clone()).unwrap_or_default(),
            client_without_pages: *client_without_pages,
        };
        Some((view, call.clone()))
    }

    pub fn status(&self) -> PageStatus {
        let mut status = PageStatus { questions: self.approvals.questions(), ..Default::default() };
        if let Ok(session) = self.session() {
            status.is_server_asking = session.is_asking_the_user();
            status.has_server_ended = session.has_ended();
            let restarts = self.with_showing(|showing| showing.reading.restarts);
            status.has_server_restarted = restarts < Some(session.restarts());
        }
        let state = self.state.lock();
        status.is_reading = state.readings > 0;
        if let Some(showing) = &state.showing {
            status.findings = showing.findings.clone();
            status.script_errors = showing.script_errors.clone();
            status.kept_offline = showing.only_kept_offline();
        }
        status
    }

    pub fn record(&self, showing: u64, frame: Frame) {
        if let Some(recording) = self.state.lock().recordings.get(&showing) {
            recording.observer()(frame);
        }
    }

    /// Ends its connection in the log, and those of any before it.
    pub fn end_recording(&self, showing: u64) {
        self.state.lock().recordings.retain(|id, _| *id > showing);
    }

    /// `load_of` is given the page's address.
    pub fn note_blocked(&self, id: u64, load_of: impl FnOnce(&str) -> Option<BlockedLoad>) {
        self.note(id, |showing| Some(showing.add_blocked(&load_of(&showing.reading.uri)?)));
    }

    pub fn note_kept_offline(&self, id: u64, load: &BlockedLoad) {
        self.note(id, |showing| Some(showing.add_kept_offline(load)));
    }

    pub fn note_script_error(&self, id: u64, error: &str) {
        let error = error.replace(&self.page_site.token, "");
        self.note(id, |showing| Some(showing.add_script_error(&error)));
    }

    pub fn is_closing(&self) -> bool {
        self.state.lock().is_closing
    }

    pub async fn tear_down(&self) {
        self.state.lock().is_closing = true;
        self.changed();
        if tokio::time::timeout(TEARDOWN_LIMIT, self.changes.closed()).await.is_err() {
            tracing::debug!("a page is closed before its host has hung up");
        }
        self.state.lock().recordings.clear();
    }

    fn note(&self, id: u64, add: impl FnOnce(&mut Showing) -> Option<Frame>) {
        let note = self.state.lock().showing.as_mut().filter(|it| it.id == id).and_then(add);
        if let Some(note) = note {
            self.record(id, note);
            self.changed();
        }
    }

    fn replace_showing(&self, state: &mut State, reading: Reading) {
        let id = state.showing.as_ref().map_or(1, |showing| showing.id + 1);
        let addresses = reading.addresses();
        let network = match &state.network_decision {
            _ if addresses.is_empty() => NetworkAccess::Allowed,
            Some((decided_for, decision)) if *decided_for == addresses => *decision,
            _ => NetworkAccess::Undecided,
        };
        let showing = Showing::new(id, reading, network);
        if let Some(page) = showing.loadable() {
            let recording = self.log.record(self.label.clone());
            recording.observer()(page.note());
            state.recordings.insert(id, recording);
        }
        state.showing = Some(showing);
        self.changed();
    }
}
