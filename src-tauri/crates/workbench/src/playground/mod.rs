//! Live connections to servers, and calls on them.

mod assignments;
mod call;
mod code;
mod for_page;
mod once;
mod operation;
mod restarting;
mod session;
mod session_events;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_doctor::Violation;
use mcplumb_findings::{Code, Layer, Problem, Result, text};
use mcplumb_mcp::{Browser, Envelope, Identity, Listing, Watched};
use mcplumb_traffic::{Filter, Origin};
use parking_lot::Mutex;
use serde_json::value::RawValue;

pub(crate) use for_page::PAGE_TOKEN;
pub use once::CalledOnce;
pub(crate) use operation::parse_arguments;
pub use operation::{Call, CallOutcome, Operation, result_as_text};
use restarting::Lasting;
pub(crate) use session::Session;
pub use session::{ConnectOptions, Offerings, SessionView};
use session_events::SessionEvents;

use crate::destination::Candidate;
use crate::events::{Events, Topic};
use crate::frame_capture::FrameCapture;
use crate::launcher::Launcher;
use crate::login_file::SignIn;
use crate::logins::{Logins, or_entrys_own};
use crate::probe::Prober;
use crate::target::{Speaking, Target};
use crate::time_limit::{seconds, within};
use crate::traffic_log::TrafficLog;
use crate::typed_in::TypedInServers;
use crate::{Surroundings, blocking};

/// Long enough to type a password and find a phone.
const SIGN_IN_LIMIT: Duration = Duration::from_secs(300);
/// How long a call's answer waits for its frames to be in the log.
const FLUSH_LIMIT: Duration = Duration::from_millis(300);
/// A larger result is left to Traffic, which pages through it.
const MAX_SHOWN_BYTES: usize = 16 << 20;

/// Who deals with what a server asks.
#[derive(Clone, Copy, PartialEq)]
enum Answerer {
    User,
    Nobody,
}

pub struct Playground {
    surroundings: Arc<Surroundings>,
    launcher: Arc<Launcher>,
    logins: Arc<Logins>,
    prober: Arc<Prober>,
    log: Arc<TrafficLog>,
    typed_in: Arc<TypedInServers>,
    events: Arc<Events>,
    last_id: AtomicU64,
    sessions: Mutex<BTreeMap<u64, Arc<Session>>>,
}

impl Playground {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        launcher: &Arc<Launcher>,
        logins: &Arc<Logins>,
        prober: &Arc<Prober>,
        log: &Arc<TrafficLog>,
        typed_in: &Arc<TypedInServers>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            launcher: launcher.clone(),
            logins: logins.clone(),
            prober: prober.clone(),
            log: log.clone(),
            typed_in: typed_in.clone(),
            events: events.clone(),
            last_id: AtomicU64::new(0),
            sessions: Mutex::default(),
        })
    }

    /// Opens a session in which the user answers the server's questions.
    pub async fn connect(self: &Arc<Self>, target: Target, options: ConnectOptions) -> Result<u64> {
        let lasting = self.lasting_for(&target, &options).await?;
        let mut session = self.open(target, options, self.logins.browser(), Answerer::User).await?;
        session.lasting = lasting;
        if let Target::Direct { server } = &session.target
            && let Err(problem) = self.typed_in.keep(server).await
        {
            tracing::warn!("a typed-in server was not kept: {problem}");
        }
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let session = Arc::new(session);
        self.sessions.lock().insert(id, session.clone());
        tokio::spawn(Self::follow_code(Arc::downgrade(self), id));
        self.begin(&session, Vec::new()).await;
        Ok(id)
    }

    /// Before the server starts, so that a save during its start counts.
    async fn lasting_for(&self, target: &Target, options: &ConnectOptions) -> Result<Arc<Lasting>> {
        let (server, home) =
            (self.launcher.resolve(target).await?, self.surroundings.host.home.clone());
        let host = &self.surroundings.host;
        let chosen = options.watch.as_ref().map(|path| host.typed_path(path, &server.launch.cwd));
        let is_watched_in_client =
            server.entry.as_ref().and_then(|it| it.reload()).is_some_and(|it| !it.watch.is_empty());
        let is_watching = chosen.is_some() || is_watched_in_client;
        let paths = blocking(move || match chosen {
            Some(path) => Watched::check(&path).map(|()| vec![path]),
            None => Ok(code::paths_of(&server, &home)),
        });
        Ok(Lasting::new(paths.await?, is_watching).await)
    }

    pub async fn disconnect(&self, session: u64) {
        let removed = self.sessions.lock().remove(&session);
        self.events.announce(Topic::Playground);
        if let Some(session) = removed {
            session.lasting.interruption.notify_waiters();
            session.close().await;
        }
    }

    pub fn sessions(&self) -> Vec<SessionView> {
        let mut views = Vec::new();
        for (id, session) in self.sessions.lock().iter() {
            views.push(session.view(*id, self.logins.is_signed_in(&session.resolved)));
        }
        views
    }

    pub async fn offerings(&self, session: u64) -> Result<Offerings> {
        Ok(self.session(session)?.offerings().await)
    }

    pub(crate) async fn call(
        &self,
        session: &Session,
        operation: Operation,
    ) -> Result<CallOutcome> {
        let stale = session.lasting.finding();
        let restarts = session.restarts();
        let mut outcome = session.run(&operation).await?;
        outcome.findings.splice(..0, stale);
        outcome.restarts = restarts;
        if outcome.result.as_ref().is_some_and(|result| result.len() > MAX_SHOWN_BYTES) {
            outcome.result = None;
            let message =
                text!("The result is too large to show here.", "结果太大，无法在此显示。");
            let fix = text!("Traffic has all of it.", "流量页中有它的全部内容。");
            let problem = Problem::new(Code::ResultTooLarge, message).fix(fix);
            outcome.findings.insert(0, problem.warning(Layer::Results));
        }
        match self.latest_call_in_log(session, &operation).await {
            Ok(exchange) => outcome.exchange = exchange,
            Err(problem) => tracing::debug!("a call is not linked to its frames: {problem}"),
        }
        Ok(outcome)
    }

    /// The server's suggestions for an argument of a prompt or a resource template.
    pub async fn complete(
        &self,
        session: u64,
        subject: Operation,
        argument: String,
        value: String,
    ) -> Result<Vec<String>> {
        self.session(session)?.complete(&subject, &argument, &value).await
    }

    /// Sets the resources whose updates the server should report.
    pub async fn subscribe(&self, session: u64, uris: Vec<String>) -> Result<()> {
        self.session(session)?.subscribe(uris).await
    }

    pub async fn set_log_level(&self, session: u64, level: String) -> Result<()> {
        let session = self.session(session)?;
        session.set_log_level(&level).await?;
        session.lasting.view.lock().log_level = Some(level);
        self.events.announce(Topic::Playground);
        Ok(())
    }

    /// Answers a server's question with a result as JSON text, or declines it.
    pub fn answer(&self, session: u64, question: u64, result: Option<String>) -> Result<()> {
        let result = result.map(RawValue::from_string).transpose().map_err(|error| {
            let message = text!("The answer is not JSON: {error}", "应答不是 JSON：{error}");
            Problem::new(Code::BadInput, message)
        })?;
        self.session(session)?.events.reply(question, result);
        Ok(())
    }

    /// How a value falls short of a schema. Both are JSON text; what does not parse is not judged.
    pub async fn validate(&self, schema: String, value: String) -> Vec<Violation> {
        blocking(move || {
            let (Ok(schema), Ok(value)) =
                (serde_json::from_str(&schema), serde_json::from_str(&value))
            else {
                return Vec::new();
            };
            mcplumb_doctor::violations_with_formats(&schema, &value).unwrap_or_default()
        })
        .await
    }

    /// Signs in, if the server asks for it. Returns whether there is a login now.
    pub async fn sign_in(
        &self,
        target: Target,
        identity: Identity,
        browser: Browser,
    ) -> Result<bool> {
        // The login is mcplumb's own, so nothing that a client would refuse stands in its way.
        let options = ConnectOptions {
            sign_in: Some(identity),
            full_protocol: true,
            ..ConnectOptions::default()
        };
        let session = self.open(target, options, browser, Answerer::Nobody).await?;
        // Some servers ask only once they are put to use.
        let listed = within(SIGN_IN_LIMIT, session.connection.list(Listing::Tools)).await;
        session.close().await;
        listed?;
        Ok(self.logins.is_signed_in(&session.resolved))
    }

    pub(crate) fn session(&self, id: u64) -> Result<Arc<Session>> {
        self.sessions.lock().get(&id).cloned().ok_or_else(|| {
            Problem::new(Code::Closed, text!("The connection was closed.", "连接已关闭。"))
        })
    }

    /// Restarts it first, if it is watched and its code has changed.
    pub(crate) async fn session_on_current_code(&self, id: u64) -> Result<Arc<Session>> {
        self.look_at_code(id).await?;
        self.session(id)
    }

    /// The window does not list it, and the caller closes it.
    pub(crate) async fn open_unattended(
        &self,
        target: Target,
        options: ConnectOptions,
    ) -> Result<Session> {
        self.open(target, options, self.logins.browser(), Answerer::Nobody).await
    }

    pub(crate) async fn disconnect_all(&self) {
        let sessions = std::mem::take(&mut *self.sessions.lock());
        join_all(sessions.values().map(|session| session.close())).await;
    }

    async fn open(
        &self,
        target: Target,
        options: ConnectOptions,
        browser: Browser,
        answerer: Answerer,
    ) -> Result<Session> {
        let resolved = self.launcher.resolve(&target).await?;
        let capture = FrameCapture::new(self.log.record(resolved.label(Origin::Playground)));
        let is_attended = answerer == Answerer::User;
        let speaking = Speaking::chosen(&resolved, options.full_protocol, options.revision.clone());
        let events = SessionEvents::new(self.events.clone(), answerer, &resolved, &speaking);
        let sign_in = options
            .sign_in
            .clone()
            .map(|identity| SignIn { browser, identity: or_entrys_own(identity, &resolved) });
        let limit =
            if sign_in.is_some() { Some(SIGN_IN_LIMIT) } else { seconds(options.timeout_seconds) };
        let mut opening = speaking.options(&resolved, events.watching(capture.observer()), limit);
        opening.listen |= is_attended;
        opening.peer = events.clone();
        let link = self.launcher.link_target(&resolved, &opening.observer, sign_in).await?;
        let connection = match speaking.open(&link, opening).await {
            Ok(connection) => Arc::new(connection),
            Err(failure) => {
                return Err(self.prober.first_cause(&resolved, failure, capture.take()));
            }
        };
        // A first process may have ended while the era was being found.
        events.state().ended = None;
        // What an older server logs about `server/discover` is the cause of nothing.
        if connection.has_negotiated() {
            capture.forget_complaint();
        }
        let server = match &resolved.entry {
            Some(entry) => Candidate::of_entry(entry, &self.surroundings),
            None => Candidate::of_typed_in(resolved.server.clone(), &self.surroundings),
        };
        Ok(Session {
            server,
            target,
            options,
            resolved,
            speaking,
            connection,
            capture,
            events,
            tools: Mutex::default(),
            tool_changes: Mutex::default(),
            subscription: Mutex::default(),
            lasting: Arc::default(),
        })
    }

    /// For a session that has just been listed.
    async fn begin(&self, session: &Session, subscriptions: Vec<String>) {
        self.events.announce(Topic::Playground);
        let level = session.lasting.view.lock().log_level.clone();
        if let Some(level) = level
            && let Err(problem) = session.set_log_level(&level).await
        {
            tracing::debug!("the new process did not take the log level: {problem}");
            session.lasting.view.lock().log_level = None;
        }
        // Even with no resource named, this is how a modern server tells of changed lists.
        if let Err(problem) = session.subscribe(subscriptions).await {
            tracing::debug!("the server will not report changes: {problem}");
        }
    }

    async fn latest_call_in_log(
        &self,
        session: &Session,
        operation: &Operation,
    ) -> Result<Option<i64>> {
        self.log.flush(FLUSH_LIMIT).await;
        let Some(connection) = session.capture.recording.id() else { return Ok(None) };
        let method = match operation {
            Operation::Tool { .. } => Some("tools/call".to_owned()),
            Operation::Resource { .. } => Some("resources/read".to_owned()),
            Operation::Prompt { .. } => Some("prompts/get".to_owned()),
            Operation::Raw { message } => Envelope::parse(message.as_bytes()).method,
        };
        let which = match method {
            Some(method) => format!("method:\"{}\"", method.replace('"', "*")),
            None => "-status:ok,stderr,event".to_owned(),
        };
        let filter = Filter::parse(&format!("connection:{connection} {which} -{PAGE_TOKEN}"))?;
        let latest = self.log.reader().await?.exchanges(&filter, None, 20).await?;
        Ok(latest.iter().find(|exchange| !exchange.from_server).map(|exchange| exchange.id))
    }
}
