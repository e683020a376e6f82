//! Our requests that wait for their answers.

use std::collections::HashMap;

use mcplumb_findings::Problem;
use parking_lot::Mutex;
use serde_json::value::RawValue;
use tokio::sync::oneshot;

use super::Failure;

pub type Answer = Result<Box<RawValue>, Failure>;

#[derive(Default)]
pub struct PendingRequests(Mutex<Pending>);

#[derive(Default)]
struct Pending {
    by_id: HashMap<String, oneshot::Sender<Answer>>,
    /// Why no request will be answered any more.
    closed: Option<Problem>,
}

impl PendingRequests {
    pub fn add(&self, id: String) -> Result<oneshot::Receiver<Answer>, Problem> {
        let mut pending = self.0.lock();
        if let Some(problem) = &pending.closed {
            return Err(problem.clone());
        }
        let (sender, answer) = oneshot::channel();
        pending.by_id.insert(id, sender);
        Ok(answer)
    }

    /// Says whether it was still waiting.
    pub fn remove(&self, id: &str) -> bool {
        self.0.lock().by_id.remove(id).is_some()
    }

    /// Says whether anyone was waiting for it.
    pub fn answer(&self, id: &str, answer: Answer) -> bool {
        let Some(sender) = self.0.lock().by_id.remove(id) else { return false };
        sender.send(answer).is_ok()
    }

    /// None unless exactly one waits.
    pub fn only_id(&self) -> Option<String> {
        let by_id = &self.0.lock().by_id;
        if by_id.len() == 1 { by_id.keys().next().cloned() } else { None }
    }

    pub fn is_closed(&self) -> bool {
        self.0.lock().closed.is_some()
    }

    /// Fails every request, those still to come too.
    pub fn close(&self, problem: &Problem) {
        let mut pending = self.0.lock();
        pending.closed = Some(problem.clone());
        for (_, sender) in pending.by_id.drain() {
            if sender.send(Err(problem.clone().into())).is_err() {
                tracing::debug!("a request was given up as its connection closed");
            }
        }
    }
}
