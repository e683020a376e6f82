//! Starting a session's server again: on request, or when its code has changed.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use mcplumb_findings::{Code, Finding, Layer, Problem, Result, text};
use mcplumb_mcp::Watched;
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use super::{Answerer, ConnectOptions, Playground};
use crate::blocking;
use crate::events::{Events, Topic};

const LOOK_EVERY: Duration = Duration::from_millis(500);

/// What a session keeps from one process of its server to the next.
#[derive(Default)]
pub(super) struct Lasting {
    pub view: Mutex<LastingView>,
    /// As it was when the process started. A restart holds the lock.
    pub code: tokio::sync::Mutex<Watched>,
    /// Gives up the restart that is under way.
    pub interruption: tokio::sync::Notify,
}

#[derive(Clone, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LastingView {
    pub log_level: Option<String>,
    /// Where its code is. Empty if that is not known.
    pub code: Vec<PathBuf>,
    /// A change to the code restarts it.
    pub is_watching: bool,
    /// A file that has changed since the process started.
    pub stale: Option<PathBuf>,
    /// A call waits for the new process.
    pub is_restarting: bool,
    pub restarts: u64,
}

/// Holds until it is dropped, as it also is when the user cancels.
struct Restarting<'p>(&'p Lasting, &'p Events);

impl Drop for Restarting<'_> {
    fn drop(&mut self) {
        self.0.view.lock().is_restarting = false;
        self.1.announce(Topic::Playground);
    }
}

impl Lasting {
    pub async fn new(code: Vec<PathBuf>, is_watching: bool) -> Arc<Self> {
        let view = LastingView { code: code.clone(), is_watching, ..LastingView::default() };
        let code = blocking(|| Watched::new(code)).await;
        Arc::new(Self { view: view.into(), code: code.into(), ..Self::default() })
    }

    fn is_watching(&self) -> bool {
        self.view.lock().is_watching
    }

    pub fn finding(&self) -> Option<Finding> {
        let file = self.view.lock().stale.clone()?;
        let file = file.display();
        let message = text!(
            "This ran the old code: {file} has changed since the server started.",
            "运行的是旧代码：{file} 在服务器启动后已被修改。"
        );
        let fix = text!("Restart it, or switch on Watch.", "请重启它，或开启监视。");
        Some(Problem::new(Code::StaleCode, message).fix(fix).warning(Layer::Results))
    }
}

impl Playground {
    /// Starts the server again as its entry now stands. With `options`, also as another revision or
    /// signed in.
    pub async fn restart(&self, session: u64, options: Option<ConnectOptions>) -> Result<()> {
        let lasting = self.session(session)?.lasting.clone();
        lasting.interruption.notify_waiters();
        let mut code = lasting.code.lock().await;
        code.take_change().await;
        self.start_newest(session, &mut code, options).await
    }

    pub async fn set_watching(&self, session: u64, on: bool) -> Result<()> {
        self.session(session)?.lasting.view.lock().is_watching = on;
        self.events.announce(Topic::Playground);
        Ok(())
    }

    /// Until the session is disconnected.
    pub(super) async fn follow_code(playground: Weak<Self>, session: u64) {
        while let Some(playground) = playground.upgrade()
            && let Ok(lasting) = playground.session(session).map(|it| it.lasting.clone())
        {
            if let Err(problem) = playground.look_at_code(session).await {
                tracing::debug!(code = %problem.code, "a server's new code does not start");
            }
            drop(playground);
            let pause = lasting.code.lock().await.pause();
            tokio::time::sleep(pause.max(LOOK_EVERY)).await;
        }
    }

    /// Also waits for a restart that is under way.
    pub(super) async fn look_at_code(&self, session: u64) -> Result<()> {
        let lasting = self.session(session)?.lasting.clone();
        let mut code = lasting.code.lock().await;
        if lasting.is_watching() {
            lasting.view.lock().stale = None;
            let has_changed = code.take_change().await.is_some();
            return if has_changed {
                self.start_newest(session, &mut code, None).await
            } else {
                Ok(())
            };
        }
        let stale = code.changed_file().await;
        if std::mem::replace(&mut lasting.view.lock().stale, stale.clone()) != stale {
            self.events.announce(Topic::Playground);
        }
        Ok(())
    }

    /// Code that hangs at its start holds up neither the next save nor the user.
    async fn start_newest(
        &self,
        id: u64,
        code: &mut Watched,
        options: Option<ConnectOptions>,
    ) -> Result<()> {
        let lasting = self.session(id)?.lasting.clone();
        loop {
            let next_save = async {
                while !lasting.is_watching() || code.take_change().await.is_none() {
                    tokio::time::sleep(code.pause().max(LOOK_EVERY)).await;
                }
            };
            tokio::select! {
                outcome = self.start_again(id, options.clone()) => return outcome,
                () = lasting.interruption.notified() => return Ok(()),
                () = next_save => {}
            }
        }
    }

    async fn start_again(&self, id: u64, options: Option<ConnectOptions>) -> Result<()> {
        let old = self.session(id)?;
        old.lasting.view.lock().stale = None;
        old.lasting.view.lock().is_restarting = true;
        old.lasting.view.lock().restarts += 1;
        let _restarting = Restarting(&old.lasting, &self.events);
        old.end(&restarted()).await;
        let options = options.unwrap_or_else(|| old.options.clone());
        let opened = self.open(old.target.clone(), options, self.logins.browser(), Answerer::User);
        let mut new = opened.await.inspect_err(|problem| old.events.replace_end(problem))?;
        new.lasting = old.lasting.clone();
        // So that the next list is compared with the old server's.
        *new.tools.lock() = old.tools();
        new.events.state().generation = old.events.state().generation + 1;
        let new = Arc::new(new);
        let is_wanted = self.sessions.lock().get_mut(&id).map(|kept| *kept = new.clone()).is_some();
        // The user may have disconnected meanwhile.
        if !is_wanted {
            new.close().await;
            return Ok(());
        }
        self.begin(&new, old.subscriptions()).await;
        Ok(())
    }
}

fn restarted() -> Problem {
    let message = text!("The server was stopped for a restart.", "服务器因重启而被停止。");
    let fix = text!(
        "A call that was running may or may not have taken effect, and was not sent again.",
        "正在进行的调用可能已生效，也可能没有；它未被重新发送。"
    );
    Problem::new(Code::Closed, message).fix(fix)
}
