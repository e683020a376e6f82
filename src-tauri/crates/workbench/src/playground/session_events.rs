//! What a server says and asks between answers, held for the user to see.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use mcplumb_findings::Problem;
use mcplumb_mcp::{Content, Envelope, Observer, Peer, RawObject, RpcError, Silent};
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use ts_rs::TS;

use crate::events::{Events, Topic};

const KEPT_NOTICES: usize = 200;
const NOTICE_BYTES: usize = 2000;
const QUESTIONS: [&str; 3] = ["elicitation/create", "sampling/createMessage", "roots/list"];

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

struct OpenQuestion {
    question: Question,
    /// None declines. It closes when the server stops waiting.
    reply: oneshot::Sender<Option<Box<RawValue>>>,
}

#[derive(Default)]
pub(super) struct SessionState {
    pub ended: Option<Problem>,
    pub generation: u64,
    pub notices: VecDeque<Notice>,
    questions: Vec<OpenQuestion>,
    pub progress: Option<Progress>,
    last_question: u64,
}

pub(super) struct SessionEvents {
    state: Mutex<SessionState>,
    events: Arc<Events>,
    /// Whether anybody is there to answer.
    attended: bool,
}

impl SessionEvents {
    pub fn new(events: Arc<Events>, attended: bool) -> Self {
        Self { state: Mutex::default(), events, attended }
    }

    pub fn state(&self) -> MutexGuard<'_, SessionState> {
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
        let session_events = self.clone();
        Arc::new(move |frame| {
            if frame.content == Content::Stderr {
                session_events.changed();
            }
            observer(frame);
        })
    }

    pub fn is_waiting_for_user(&self) -> bool {
        !self.open_questions().is_empty()
    }

    pub fn open_questions(&self) -> Vec<Question> {
        let state = self.state();
        let waiting = state.questions.iter().filter(|open| !open.reply.is_closed());
        waiting.map(|open| open.question.clone()).collect()
    }

    /// Without a result, the question is declined.
    pub fn reply(&self, question: u64, result: Option<Box<RawValue>>) {
        let asked =
            self.state().questions.extract_if(.., |open| open.question.id == question).next();
        if let Some(open) = asked
            && open.reply.send(result).is_err()
        {
            tracing::debug!("the server no longer waits for an answer to its question");
        }
        self.changed();
    }
}

impl Peer for SessionEvents {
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
    ) -> BoxFuture<'_, Result<Box<RawValue>, RpcError>> {
        if !self.attended || !QUESTIONS.contains(&method.as_str()) {
            return Silent.answer(method, params);
        }
        let (reply, replied) = oneshot::channel();
        let mut state = self.state();
        state.last_question += 1;
        let question = Question { id: state.last_question, method, params: params.to_line() };
        state.questions.retain(|open| !open.reply.is_closed());
        state.questions.push(OpenQuestion { question, reply });
        self.changed();
        Box::pin(async move {
            let Ok(Some(answer)) = replied.await else {
                return Err(RpcError::new(-1, "The user declined"));
            };
            Ok(with_defaults(&answer, &params).unwrap_or(answer))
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
            if method.ends_with("/list_changed") {
                state.generation += 1;
            }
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

/// An accepted form gets the default of each field that the user left alone. None for any other
/// answer.
fn with_defaults(answer: &RawValue, asked: &RawObject) -> Option<Box<RawValue>> {
    let answer = RawObject::parse(answer.get()).ok()?;
    if answer.get::<String>("action")? != "accept" {
        return None;
    }
    let mut content: RawObject = answer.get("content").unwrap_or_default();
    let fields: RawObject = asked.get::<RawObject>("requestedSchema")?.get("properties")?;
    for (name, field) in fields.0 {
        if let Some(default) = RawObject::parse(field.get()).ok()?.0.swap_remove("default") {
            content.0.entry(name).or_insert(default);
        }
    }
    serde_json::value::to_raw_value(&answer.with("content", &content)).ok()
}
