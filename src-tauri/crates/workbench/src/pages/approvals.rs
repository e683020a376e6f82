//! What a page waits for the user to allow.

use std::collections::HashSet;

use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};

use super::messages::{PageQuestion, PageWish, Permission};

/// A page that asks for more at once is refused.
const MAX_WAITING: usize = 50;

pub struct Approvals {
    state: Mutex<State>,
    changes: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    last_id: u64,
    waiting: Vec<(PageQuestion, oneshot::Sender<bool>)>,
    always_allowed_tools: HashSet<String>,
}

/// Takes its question back when it is dropped, as it is when the page stops waiting.
struct Asking<'a>(&'a Approvals, u64);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        self.0.state.lock().waiting.retain(|(question, _)| question.id != self.1);
        self.0.changes.send_replace(());
    }
}

impl Approvals {
    pub fn new(changes: watch::Sender<()>) -> Self {
        Self { state: Mutex::default(), changes }
    }

    pub async fn is_allowed(&self, wish: PageWish) -> bool {
        let (decide, decided) = oneshot::channel();
        let _asking = {
            let mut state = self.state.lock();
            if let PageWish::Call { tool, .. } = &wish
                && state.always_allowed_tools.contains(tool)
            {
                return true;
            }
            if state.waiting.len() >= MAX_WAITING {
                return false;
            }
            state.last_id += 1;
            let id = state.last_id;
            state.waiting.push((PageQuestion { id, wish }, decide));
            Asking(self, id)
        };
        self.changes.send_replace(());
        decided.await.unwrap_or(false)
    }

    pub fn questions(&self) -> Vec<PageQuestion> {
        self.state.lock().waiting.iter().map(|(question, _)| question.clone()).collect()
    }

    /// A page that polls has asked again meanwhile, so "always" and "no" settle those too.
    pub fn decide(&self, id: u64, permission: Permission) {
        let mut state = self.state.lock();
        let Some((asked, _)) = state.waiting.iter().find(|(question, _)| question.id == id) else {
            return;
        };
        let wish = asked.wish.clone();
        if let (PageWish::Call { tool, .. }, Permission::Always) = (&wish, permission) {
            state.always_allowed_tools.insert(tool.clone());
        }
        let is_settled = |other: &PageQuestion| match (&wish, &other.wish, permission) {
            (_, _, Permission::Once) => other.id == id,
            (PageWish::Call { tool, .. }, PageWish::Call { tool: same, .. }, _) => tool == same,
            (PageWish::Link { .. }, PageWish::Link { .. }, Permission::Denied) => true,
            _ => other.id == id,
        };
        for (_, decide) in state.waiting.extract_if(.., |(question, _)| is_settled(question)) {
            if decide.send(permission != Permission::Denied).is_err() {
                tracing::debug!("a page no longer waits for the user's decision");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;
    use futures_util::{FutureExt, poll};

    use super::*;

    fn call(tool: &str) -> PageWish {
        PageWish::Call { tool: tool.into(), arguments: "{}".into(), destructive: false }
    }

    fn link() -> PageWish {
        PageWish::Link { url: "https://example.test/".into() }
    }

    /// What becomes of each wish when the first is decided. None still waits.
    async fn after_deciding(permission: Permission, wishes: [PageWish; 3]) -> Vec<Option<bool>> {
        let approvals = Approvals::new(watch::Sender::default());
        let mut asked = wishes.map(|wish| Box::pin(approvals.is_allowed(wish)));
        assert!(poll!(join_all(&mut asked)).is_pending());
        approvals.decide(1, permission);
        asked.into_iter().map(FutureExt::now_or_never).collect()
    }

    #[tokio::test]
    async fn a_decision_reaches_no_further_than_it_says() {
        let (yes, no) = (Some(true), Some(false));
        let calls = || [call("a"), call("a"), call("b")];
        assert_eq!(after_deciding(Permission::Once, calls()).await, [yes, None, None]);
        assert_eq!(after_deciding(Permission::Always, calls()).await, [yes, yes, None]);
        assert_eq!(after_deciding(Permission::Denied, calls()).await, [no, no, None]);
        let links = || [link(), link(), call("a")];
        assert_eq!(after_deciding(Permission::Always, links()).await, [yes, None, None]);
        assert_eq!(after_deciding(Permission::Denied, links()).await, [no, no, None]);
    }

    #[tokio::test]
    async fn a_question_goes_when_its_page_stops_waiting() {
        let approvals = Approvals::new(watch::Sender::default());
        let mut asked = Box::pin(approvals.is_allowed(call("a")));
        assert!(poll!(&mut asked).is_pending());
        assert_eq!(approvals.questions().len(), 1);
        drop(asked);
        approvals.decide(1, Permission::Always);
        assert_eq!(approvals.is_allowed(call("a")).now_or_never(), None);
        assert!(approvals.questions().is_empty());
    }
}
