//! How the window calls the workbench: by a command's name, with JSON text both ways.

mod commands;
mod dispatch;
mod typescript;

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::{AbortHandle, Aborted, abortable};
use mcplumb_findings::{Code, Problem, Result, text};
use parking_lot::Mutex;

use crate::Workbench;
use crate::events::Topic;
use crate::pages::{FromHost, MAX_PAGE_MESSAGE, ToHost};
use crate::playground::PAGE_TOKEN;
use crate::traffic::PAGE_ROWS;

/// Runs commands so that any of them can be cancelled.
pub struct Jobs {
    workbench: Arc<Workbench>,
    running: Mutex<HashMap<u64, AbortHandle>>,
}

impl Jobs {
    pub fn new(workbench: &Arc<Workbench>) -> Self {
        Self { workbench: workbench.clone(), running: Mutex::default() }
    }

    /// The caller picks the job's number.
    pub async fn run(&self, job: u64, name: &str, input: &str) -> Result<String> {
        let (command, handle) = abortable(commands::run(&self.workbench, name, input));
        self.running.lock().insert(job, handle);
        let outcome = command.await;
        self.running.lock().remove(&job);
        match outcome {
            Ok(Ok(output)) => Ok(output),
            Ok(Err(problem)) => {
                tracing::warn!("{name}: {}: {problem}", problem.code);
                Err(problem)
            }
            Err(Aborted) => Err(Problem::new(Code::Cancelled, text!("Cancelled.", "已取消。"))),
        }
    }

    pub fn cancel(&self, job: u64) {
        if let Some(handle) = self.running.lock().get(&job) {
            handle.abort();
        }
    }
}

/// The contents of `ui/src/api/bindings.ts`.
pub fn typescript() -> String {
    let mut bindings = typescript::Bindings::new();
    commands::describe(&mut bindings);
    bindings.type_of::<Topic>();
    bindings.type_of::<ToHost>();
    bindings.type_of::<FromHost>();
    bindings.add_constant("MAX_PAGE_MESSAGE", MAX_PAGE_MESSAGE.into());
    bindings.add_constant("PAGE_TOKEN", PAGE_TOKEN.into());
    bindings.add_constant("VERSION", env!("CARGO_PKG_VERSION").into());
    bindings.add_constant("PAGE_ROWS", PAGE_ROWS.into());
    bindings.add_constant("REVISIONS", mcplumb_mcp::REVISIONS.into());
    bindings.add_constant("MODERN_REVISION", mcplumb_mcp::MODERN.into());
    bindings.source()
}
