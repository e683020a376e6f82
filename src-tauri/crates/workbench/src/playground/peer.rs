//! What a server says and asks between answers, held for the user to see.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_mcp::{Content, Envelope, Observer, Peer, RawObject, RpcError, Silent};
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use ts_rs::TS;

use crate::events::Events;
use crate::{Topic, Workbench};

const KEPT_NOTICES: usize = 200;
const NOTICE_BYTES: usize = 2000;

#[derive(Clone, Serialize, TS)]
pub struct Notice {
    pub time: i64,
    pub method: String,
    pub params: String,
}

/// An elicitation, a sampling request or a request for roots.
#[derive(Clone, Serialize, TS)]
pub struct Question {
    pub id: u64,
    pub method: String,
    pub params: String,
}

#[derive(Clone, Serialize, TS)]
pub struct Progress {
    pub done: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}

#[derive(Default)]
pub(super) struct State {
    pub ended: Option<Problem>,
    pub generation: u64,
    pub notices: VecDeque<Notice>,
    pub questions: Vec<(Question, oneshot::Sender<Option<Box<RawValue>>>)>,
    pub progress: Option<Progress>,
    last_question: u64,
}

pub(super) struct Desk {
    state: Mutex<State>,
    events: Arc<Events>,
    /// Whether anybody is there to answer.
    attended: bool,
}

impl Desk {
    pub fn new(events: Arc<Events>, attended: bool) -> Self {
        Self { state: Mutex::default(), events, attended }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn changed(&self) {
        self.events.announce(Topic::Playground);
    }

    pub fn end(&self, why: &Problem) {
        self.state().ended = Some(why.clone());
        self.changed();
    }

    /// Adds news of stderr to an observer.
    pub fn watching(self: &Arc<Self>, observer: Observer) -> Observer {
        let desk = self.clone();
        Arc::new(move |frame| {
            if frame.content == Content::Stderr {
                desk.changed();
            }
            observer(frame);
        })
    }

    pub fn is_waiting_for_user(&self) -> bool {
        self.state().questions.iter().any(|(_, reply)| !reply.is_closed())
    }
}

impl Peer for Desk {
    fn capabilities(&self) -> Value {
        if self.attended {
            json!({ "elicitation": { "form": {}, "url": {} }, "sampling": {}, "roots": {} })
        } else {
            Silent.capabilities()
        }
    }

    fn answer(
        &self,
        method: String,
        params: RawObject,
    ) -> BoxFuture<'_, std::result::Result<Box<RawValue>, RpcError>> {
        if !self.attended
            || !["elicitation/create", "sampling/createMessage", "roots/list"]
                .contains(&method.as_str())
        {
            return Silent.answer(method, params);
        }
        let (reply, replied) = oneshot::channel();
        let mut state = self.state();
        state.last_question += 1;
        let question = Question { id: state.last_question, method, params: params.to_line() };
        state.questions.retain(|(_, reply)| !reply.is_closed());
        state.questions.push((question, reply));
        self.changed();
        Box::pin(async move {
            let answer = replied
                .await
                .ok()
                .flatten()
                .ok_or_else(|| RpcError::new(-1, "The user declined"))?;
            Ok(with_defaults(answer, &params))
        })
    }

    fn notified(&self, notification: &Envelope) {
        let method = notification.method.clone().unwrap_or_default();
        let mut state = self.state();
        if method == "notifications/progress" {
            state.progress = Some(Progress {
                done: notification.get("progress").unwrap_or(0.0),
                total: notification.get("total"),
                message: notification.get("message"),
            });
        } else {
            state.generation += u64::from(method.ends_with("/list_changed"));
            let params = notification.body.map_or("", RawValue::get);
            state.notices.push_front(Notice {
                time: mcplumb_mcp::now_micros(),
                method,
                params: params[..params.floor_char_boundary(NOTICE_BYTES)].to_owned(),
            });
            state.notices.truncate(KEPT_NOTICES);
        }
        self.changed();
    }

    fn closed(&self, why: &Problem) {
        self.end(why);
    }
}

/// An accepted form gets the default of each field that the user left alone.
fn with_defaults(answer: Box<RawValue>, asked: &RawObject) -> Box<RawValue> {
    let filled = || {
        let accepted = RawObject::parse(answer.get())
            .ok()
            .filter(|answer| answer.get::<String>("action").as_deref() == Some("accept"))?;
        let mut content: RawObject = accepted.get("content").unwrap_or_default();
        for (name, field) in
            asked.get::<RawObject>("requestedSchema")?.get::<RawObject>("properties")?.0
        {
            if let Some(default) = RawObject::parse(field.get()).ok()?.0.swap_remove("default") {
                content.0.entry(name).or_insert(default);
            }
        }
        serde_json::value::to_raw_value(&accepted.with("content", &content)).ok()
    };
    filled().unwrap_or(answer)
}

impl Workbench {
    /// Answers a server's question with a result as JSON text, or declines it.
    pub async fn answer(&self, session: u64, question: u64, result: Option<String>) -> Result<()> {
        let result = result.map(RawValue::from_string).transpose().map_err(|error| {
            Problem::new(
                Code::BadInput,
                text!("The answer is not JSON: {error}", "应答不是 JSON：{error}"),
            )
        })?;
        let desk = self.session(session)?.desk.clone();
        let asked = desk.state().questions.extract_if(.., |(asked, _)| asked.id == question).next();
        asked.map(|(_, reply)| reply.send(result));
        desk.changed();
        Ok(())
    }
}
