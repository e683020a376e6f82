//! Live connections to servers, and calls on them.

mod ask;
mod call;
mod peer;
mod saved;
mod session;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_mcp::{Browser, Connection, Identity, Listing, Options, RawObject};
use mcplumb_traffic::Origin;
use parking_lot::Mutex;
use serde::Deserialize;
use ts_rs::TS;

pub use ask::{AskRequest, Step};
pub use call::{Call, Operation, Outcome, result_as_text};
use peer::Desk;
pub use saved::{SavedCall, SavedRow, SavedRun, SavedRuns};
use session::Session;
pub use session::{Offerings, SessionView};

use crate::destination::Candidate;

use crate::frame_capture::FrameCapture;
use crate::time_limit::within;
use crate::{Target, Topic, Workbench};

/// Long enough to type a password and find a phone.
const SIGN_IN_LIMIT: Duration = Duration::from_secs(300);
const LIST_LIMIT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Playground {
    last_id: AtomicU64,
    sessions: Mutex<BTreeMap<u64, Arc<Session>>>,
    asking: Mutex<ask::Asking>,
}

#[derive(Clone, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct ConnectOptions {
    pub revision: Option<String>,
    /// Set to sign in through the browser if the server asks.
    pub sign_in: Option<Identity>,
    pub timeout_seconds: Option<f64>,
}

impl Workbench {
    /// Opens a session in which the user answers the server's questions.
    pub async fn connect(&self, target: Target, options: ConnectOptions) -> Result<u64> {
        let session = self.open_session(target, options, self.logins.browser(), true).await?;
        if let Target::Direct { server } = &session.target
            && let Err(problem) = self.typed_in.keep(server).await
        {
            tracing::warn!("a typed-in server was not kept: {problem}");
        }
        let id = self.playground.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        self.adopt_session(id, session).await;
        Ok(id)
    }

    /// Starts the server again as its entry now stands. With `options`, also as another revision or signed in.
    pub async fn restart(&self, session: u64, options: Option<ConnectOptions>) -> Result<()> {
        let old = self.session(session)?;
        old.close().await;
        let opened = self
            .open_session(
                old.target.clone(),
                options.unwrap_or_else(|| old.options.clone()),
                self.logins.browser(),
                true,
            )
            .await;
        let new = opened.inspect_err(|problem| old.desk.end(problem))?;
        *new.tools.lock() = old.tools.lock().clone();
        new.desk.state().generation = old.desk.state().generation + 1;
        self.adopt_session(session, new).await;
        Ok(())
    }

    pub async fn disconnect(&self, session: u64) -> Result<()> {
        let removed = self.playground.sessions.lock().remove(&session);
        self.events.announce(Topic::Playground);
        if let Some(session) = removed {
            session.close().await;
        }
        Ok(())
    }

    pub async fn sessions(&self) -> Result<Vec<SessionView>> {
        let view = |(id, session): (&u64, &Arc<Session>)| session.view(*id, &self.logins);
        Ok(self.playground.sessions.lock().iter().map(view).collect())
    }

    pub async fn offerings(&self, session: u64) -> Result<Offerings> {
        Ok(self.session(session)?.offerings().await)
    }

    /// The server's suggestions for an argument of a prompt or a resource template.
    pub async fn complete(
        &self,
        session: u64,
        subject: Operation,
        argument: String,
        value: String,
    ) -> Result<Vec<String>> {
        let connection = self.session(session)?.connection.clone();
        let (reference, others) = match &subject {
            Operation::Prompt { name, arguments } => (
                serde_json::json!({ "type": "ref/prompt", "name": name }),
                RawObject::parse(arguments).unwrap_or_default(),
            ),
            Operation::Resource { uri } => {
                (serde_json::json!({ "type": "ref/resource", "uri": uri }), RawObject::default())
            }
            _ => return Ok(Vec::new()),
        };
        if !connection.offers("completions") {
            return Ok(Vec::new());
        }
        let params = RawObject::default()
            .with("ref", &reference)
            .with("argument", &serde_json::json!({ "name": argument, "value": value }));
        let result = within(
            LIST_LIMIT,
            connection.request(
                "completion/complete",
                params.with("context", &RawObject::default().with("arguments", &others)),
            ),
        )
        .await?;
        Ok(RawObject::parse(result.get())
            .ok()
            .and_then(|result| result.get::<RawObject>("completion")?.get("values"))
            .unwrap_or_default())
    }

    /// Sets the resources whose updates the server should report.
    pub async fn subscribe(&self, session: u64, uris: Vec<String>) -> Result<()> {
        let session = self.session(session)?;
        let (previous, listening) =
            std::mem::replace(&mut *session.subscription.lock(), (uris.clone(), None));
        listening.inspect(tokio::task::AbortHandle::abort);
        session.desk.changed();
        let connection = session.connection.clone();
        if connection.is_modern() {
            session.subscription.lock().1 = Some(
                tokio::spawn(async move { connection.subscribe(&uris, &[]).await }).abort_handle(),
            );
            return Ok(());
        }
        Ok(within(LIST_LIMIT, connection.subscribe(&uris, &previous)).await?)
    }

    pub async fn set_log_level(&self, session: u64, level: String) -> Result<()> {
        Ok(within(LIST_LIMIT, self.session(session)?.connection.set_log_level(&level)).await?)
    }

    /// Signs in, if the server asks for it, and keeps the login.
    pub async fn sign_in(
        &self,
        target: Target,
        identity: Identity,
        browser: Browser,
    ) -> Result<bool> {
        let session = self
            .open_session(
                target,
                ConnectOptions { sign_in: Some(identity), ..ConnectOptions::default() },
                browser,
                false,
            )
            .await?;
        let listed = within(SIGN_IN_LIMIT, session.connection.list(Listing::Tools)).await;
        session.close().await;
        listed?;
        Ok(self.logins.is_signed_in(&session.resolved))
    }

    pub(crate) async fn disconnect_all(&self) {
        let sessions = std::mem::take(&mut *self.playground.sessions.lock());
        futures_util::future::join_all(sessions.values().map(|session| session.close())).await;
    }

    async fn open_session(
        &self,
        target: Target,
        options: ConnectOptions,
        browser: Browser,
        attended: bool,
    ) -> Result<Session> {
        let resolved = self.launcher.resolve(&target).await?;
        let capture = FrameCapture::new(self.log.record(resolved.label(Origin::Playground)));
        let desk = Arc::new(Desk::new(self.events.clone(), attended));
        let limit = options
            .sign_in
            .as_ref()
            .map(|_| SIGN_IN_LIMIT)
            .or(crate::time_limit::seconds(options.timeout_seconds));
        let opening = Options {
            revision: options.revision.clone(),
            listen: attended,
            peer: desk.clone(),
            ..resolved.options(desk.watching(capture.observer()), limit)
        };
        let wire_target = self
            .launcher
            .link_target(
                &resolved,
                &opening.observer,
                options
                    .sign_in
                    .clone()
                    .map(|identity| crate::login_file::SignIn { browser, identity }),
            )
            .await?;
        let connection = match Connection::open(&wire_target, opening).await {
            Ok(connection) => Arc::new(connection),
            Err(failure) => {
                return Err(self.prober.first_cause(&resolved, failure, capture.take()));
            }
        };
        // A first process may have ended while the era was being found.
        desk.state().ended = None;
        let server = match &resolved.entry {
            Some(entry) => Candidate::of_entry(entry, &self.surroundings),
            None => Candidate::of_typed_in(resolved.server.clone(), &self.surroundings),
        };
        Ok(Session {
            server,
            target,
            options,
            resolved,
            connection,
            capture,
            desk,
            tools: Mutex::default(),
            tool_changes: Mutex::default(),
            subscription: Mutex::default(),
        })
    }

    async fn adopt_session(&self, id: u64, session: Session) {
        self.playground.sessions.lock().insert(id, Arc::new(session));
        self.events.announce(Topic::Playground);
        self.subscribe(id, Vec::new()).await.ok();
    }

    fn session(&self, id: u64) -> Result<Arc<Session>> {
        self.playground.sessions.lock().get(&id).cloned().ok_or_else(|| {
            Problem::new(Code::Closed, text!("The connection was closed.", "连接已关闭。"))
        })
    }
}
