//! Tools' pages (MCP Apps). Each session may have a window for its page. That window has no
//! capabilities: it is served from loopback, and can do only what `requests.rs` allows.
//!
//! The *host* is our own UI in that window. The *page* is the server's, in a frame within it.

mod approvals;
mod messages;
mod requests;
mod showing;
mod sites;
mod socket;
mod viewer;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use mcplumb_findings::{Code, Layer, Problem, Result, text};
use mcplumb_mcp::apps;
use parking_lot::Mutex;
use tokio::sync::broadcast::Receiver;
use tokio::sync::watch;

use messages::CallEnding;
pub use messages::{FromHost, MAX_PAGE_MESSAGE, ToHost};
use showing::Reading;
use sites::Sites;
use viewer::Viewer;

use crate::events::{Events, Topic};
use crate::logins::Logins;
use crate::playground::{CallOutcome, Operation, Playground, Session, parse_arguments};
use crate::preferences::Preferences;
use crate::traffic_log::TrafficLog;

/// How long a result waits to say whether its page could be shown.
const PAGE_WAIT: Duration = Duration::from_secs(3);

/// What the program with the windows does for pages.
pub trait Desktop: Send + Sync {
    /// A file of the built UI.
    fn asset(&self, path: &str) -> Option<Asset>;
    /// Opens it, or brings it to the front.
    fn show(&self, window: &PageWindow) -> std::io::Result<()>;
    fn close(&self, window: &PageWindow);
}

pub struct Asset {
    pub bytes: Vec<u8>,
    pub media_type: String,
}

pub struct PageWindow {
    /// No other window has the same.
    pub label: String,
    pub session: u64,
    pub title: String,
    pub url: String,
}

/// A call of a tool that has a page.
struct PageCall {
    name: String,
    uri: String,
    /// The tool's definition and the arguments, as JSON.
    tool: String,
    arguments: String,
    /// None while it runs.
    ending: watch::Sender<Option<CallEnding>>,
}

/// Tells the page of a call that is dropped before its end.
struct Running<'c>(&'c PageCall);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if self.0.ending.borrow().is_none() {
            let reason = "The user cancelled the call.".to_owned();
            self.0.ending.send_replace(Some(CallEnding::Cancelled { reason }));
        }
    }
}

pub struct Pages {
    playground: Arc<Playground>,
    logins: Arc<Logins>,
    preferences: Arc<Preferences>,
    log: Arc<TrafficLog>,
    events: Arc<Events>,
    desktop: OnceLock<Arc<dyn Desktop>>,
    /// By session, as are the viewers.
    last_calls: Mutex<HashMap<u64, Arc<PageCall>>>,
    viewers: tokio::sync::Mutex<HashMap<u64, Arc<Viewer>>>,
}

impl Pages {
    pub(crate) fn new(
        playground: &Arc<Playground>,
        logins: &Arc<Logins>,
        preferences: &Arc<Preferences>,
        log: &Arc<TrafficLog>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self {
            playground: playground.clone(),
            logins: logins.clone(),
            preferences: preferences.clone(),
            log: log.clone(),
            events: events.clone(),
            desktop: OnceLock::new(),
            last_calls: Mutex::default(),
            viewers: tokio::sync::Mutex::default(),
        })
    }

    /// Until then, no page is shown.
    pub fn show_on(&self, desktop: Arc<dyn Desktop>) {
        self.desktop.get_or_init(|| desktop);
    }

    /// Makes a call in the playground. If it is of a tool with a page, that is shown meanwhile.
    pub async fn call(self: &Arc<Self>, session: u64, operation: Operation) -> Result<CallOutcome> {
        let connected = self.playground.session_on_current_code(session).await?;
        let Some(call) = PageCall::of(&connected, &operation).map(Arc::new) else {
            return self.playground.call(&connected, operation).await;
        };
        self.last_calls.lock().retain(|session, _| self.playground.session(*session).is_ok());
        self.last_calls.lock().insert(session, call.clone());
        let pages = self.clone();
        let shown = tokio::spawn(async move { pages.show(session).await });
        let running = Running(&call);
        let outcome = self.playground.call(&connected, operation).await;
        call.ending.send_replace(Some(CallEnding::of(&outcome)));
        drop(running);

        let mut outcome = outcome?;
        match tokio::time::timeout(PAGE_WAIT, shown).await {
            Ok(Ok(Err(problem))) => outcome.findings.push(problem.warning(Layer::Tools)),
            _ => outcome.page = Some(call.uri.clone()),
        }
        Ok(outcome)
    }

    /// Reads the page of the session's last such call anew, and shows it with that call.
    pub async fn show(self: &Arc<Self>, session: u64) -> Result<()> {
        let last_call = || self.last_calls.lock().get(&session).cloned();
        let (Some(call), Some(desktop)) = (last_call(), self.desktop.get()) else {
            let message = text!("There is no page to show.", "没有可显示的页面。");
            return Err(Problem::new(Code::BadInput, message));
        };
        let connected = self.playground.session_on_current_code(session).await?;
        let open = self.viewers.lock().await.get(&session).cloned();
        let _mark = open.as_deref().map(Viewer::mark_as_reading);
        let asked = Instant::now();
        let reading = Reading::of(&connected, call.clone()).await;
        let problem = reading.page.clone().err();

        let mut viewers = self.viewers.lock().await;
        if !last_call().is_some_and(|last| Arc::ptr_eq(&last, &call)) {
            return Ok(());
        }
        if let Some(open) = viewers.get(&session)
            && !open.is_responsive().await
        {
            open.close_asked.notify_one();
            viewers.remove(&session);
        }
        let viewer = match (viewers.get(&session), &problem) {
            (Some(open), _) => open.clone(),
            // A later failure has missed the call's result, and so needs the window to be seen.
            (None, Some(problem)) if asked.elapsed() < PAGE_WAIT => return Err(problem.clone()),
            (None, _) => self.start_viewer(session, &connected, desktop).await?,
        };
        viewers.insert(session, viewer.clone());
        viewer.show(reading);
        if let Err(error) = desktop.show(&viewer.window) {
            viewer.close_asked.notify_one();
            return Err(not_opened(&error));
        }
        problem.map_or(Ok(()), Err)
    }

    /// The page is told first, and gets a moment to save its work.
    pub async fn close(&self, session: u64) {
        if let Some(viewer) = self.viewers.lock().await.get(&session) {
            viewer.close_asked.notify_one();
        }
    }

    async fn start_viewer(
        self: &Arc<Self>,
        session: u64,
        connected: &Session,
        desktop: &Arc<dyn Desktop>,
    ) -> Result<Arc<Viewer>> {
        let sites = Sites::listen().await.map_err(|error| not_opened(&error))?;
        let viewer = Arc::new(Viewer::new(self, session, connected, &sites, desktop));
        let (pages, shown, topics) = (self.clone(), viewer.clone(), self.events.subscribe());
        tokio::spawn(async move {
            tokio::select! {
                () = sites.serve(&shown) => {}
                () = pages.close_in_the_end(&shown, topics) => {}
            }
            shown.desktop.close(&shown.window);
        });
        Ok(viewer)
    }

    /// When the user closes its window, or disconnects its session.
    async fn close_in_the_end(&self, viewer: &Viewer, mut topics: Receiver<Topic>) {
        let session = viewer.window.session;
        while self.playground.session(session).is_ok() {
            tokio::select! {
                () = viewer.close_asked.notified() => break,
                _ = topics.recv() => viewer.changed(),
            }
        }
        // It may have been replaced.
        self.viewers.lock().await.retain(|_, open| open.window.label != viewer.window.label);
        viewer.tear_down().await;
    }
}

impl PageCall {
    fn of(session: &Session, operation: &Operation) -> Option<Self> {
        let Operation::Tool { name, arguments } = operation else { return None };
        let tool = session.tools_named(name).into_iter().next()?;
        Some(Self {
            name: name.clone(),
            uri: apps::page_uri(&tool)?.to_owned(),
            tool: tool.to_string(),
            arguments: parse_arguments(arguments).ok()?.get().to_owned(),
            ending: watch::Sender::default(),
        })
    }
}

fn not_opened(error: &std::io::Error) -> Problem {
    let message = text!("The page's window cannot be opened: {error}", "无法打开页面窗口：{error}");
    Problem::new(Code::Io, message)
}
