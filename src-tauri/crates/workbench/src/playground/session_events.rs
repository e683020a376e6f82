//! What a server says and asks between answers, held for the user to see.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use mcplumb_clients::{Client, Speech};
use mcplumb_findings::{Code, Problem, text};
use mcplumb_mcp::{Content, Envelope, Note, Observer, Peer, RawObject, RpcError, apps};
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use ts_rs::TS;

use super::{Answerer, PAGE_TOKEN};
use crate::events::{Events, Topic};
use crate::target::{ResolvedServer, Speaking};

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
    /// A JSON object. An answer starts from these, so that the user sees all that is sent.
    pub defaults: String,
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
    /// By the token of a page's request.
    progress_for_pages: HashMap<String, mpsc::UnboundedSender<RawObject>>,
    /// The sign-in page is open in the browser.
    pub is_signing_in: bool,
    /// What the user has taken to answer since the last call began.
    pub users_time: Duration,
    last_question: u64,
    /// What the server has asked for and the client lacks, each once.
    pub refusals: Vec<Problem>,
    /// The same since the last call began, and questions that nobody was there to answer.
    pub unmet_in_call: Vec<Problem>,
}

pub(super) struct SessionEvents {
    state: Mutex<SessionState>,
    events: Arc<Events>,
    answerer: Answerer,
    /// The client whose way is spoken. Both are None for the full protocol.
    pub client: Option<&'static Client>,
    speech: Option<Speech>,
    /// Answers whatever the user does not.
    stand_in: Arc<dyn Peer>,
}

impl SessionEvents {
    pub fn new(
        events: Arc<Events>,
        answerer: Answerer,
        resolved: &ResolvedServer,
        speaking: &Speaking,
    ) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::default(),
            events,
            answerer,
            client: speaking.speech.and(resolved.client()),
            speech: speaking.speech,
            stand_in: speaking.peer(resolved),
        })
    }

    pub fn state(&self) -> MutexGuard<'_, SessionState> {
        self.state.lock()
    }

    pub fn changed(&self) {
        self.events.announce(Topic::Playground);
    }

    /// The first reason stays.
    pub fn end(&self, why: &Problem) {
        self.state().ended.get_or_insert_with(|| why.clone());
        self.changed();
    }

    pub fn replace_end(&self, why: &Problem) {
        self.state().ended = Some(why.clone());
        self.changed();
    }

    /// Adds news of stderr to an observer.
    pub fn watching(self: &Arc<Self>, observer: Observer) -> Observer {
        let session_events = self.clone();
        Arc::new(move |frame| {
            if let Content::Note(note @ (Note::SignInPageOpened | Note::BrowserReturned)) =
                frame.content
            {
                session_events.state().is_signing_in = note == Note::SignInPageOpened;
            }
            if matches!(frame.content, Content::Stderr | Content::Note(_)) {
                session_events.changed();
            }
            observer(frame);
        })
    }

    /// The parameters of each report of progress that has this token.
    pub fn progress_for(&self, token: &str) -> mpsc::UnboundedReceiver<RawObject> {
        let (sender, reports) = mpsc::unbounded_channel();
        let listeners = &mut self.state().progress_for_pages;
        listeners.retain(|_, listener| !listener.is_closed());
        listeners.insert(token.to_owned(), sender);
        reports
    }

    pub fn is_waiting_for_user(&self) -> bool {
        !self.open_questions().is_empty() || self.state().is_signing_in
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

    pub fn offered_capabilities(&self) -> Vec<String> {
        let capabilities = self.capabilities();
        let names = capabilities.as_object().into_iter().flat_map(|members| members.keys());
        let mut offered: Vec<String> =
            names.filter(|name| *name != "extensions").cloned().collect();
        for (name, _) in capabilities["extensions"].as_object().into_iter().flatten() {
            offered.push(if name == apps::EXTENSION { "MCP Apps" } else { name }.to_owned());
        }
        offered
    }

    fn is_for_the_user(&self, method: &str) -> bool {
        let Some(capability) = Speech::capability_for(method) else { return false };
        self.answerer == Answerer::User && self.capabilities().get(capability).is_some()
    }

    /// Keeps word of a request for which the stand-in has no real answer.
    fn note_if_unmet(&self, method: &str) {
        let (Some(client), Some(speech), Some(capability)) =
            (self.client, self.speech, Speech::capability_for(method))
        else {
            return;
        };
        let mut state = self.state();
        let problem = if !speech.offers(capability) {
            let refusal = client.lack_of(capability).evidence(method);
            add_once(&mut state.refusals, refusal.clone());
            refusal
        } else if capability == "roots" {
            return;
        } else {
            nobody_to_answer(method)
        };
        add_once(&mut state.unmet_in_call, problem);
        self.changed();
    }
}

fn add_once(problems: &mut Vec<Problem>, problem: Problem) {
    if !problems.contains(&problem) {
        problems.push(problem);
    }
}

fn nobody_to_answer(method: &str) -> Problem {
    let message = text!(
        "The server sent {method}, which was declined since nobody is here to answer it.",
        "服务器发送了 {method}，但这里无人作答，因此已被拒绝。"
    );
    let fix = text!(
        "Make the call in the window's playground, and answer there.",
        "请在窗口的调试台中调用并作答。"
    );
    Problem::new(Code::InputNotGiven, message).fix(fix)
}

impl Peer for SessionEvents {
    fn capabilities(&self) -> Value {
        if self.answerer == Answerer::User && self.speech.is_none() {
            json!({
                "elicitation": { "form": {}, "url": {} },
                "sampling": {},
                "roots": {},
                "extensions": apps::extensions(),
            })
        } else {
            self.stand_in.capabilities()
        }
    }

    fn answer(
        &self,
        method: String,
        params: RawObject,
    ) -> BoxFuture<'_, Result<Box<RawValue>, RpcError>> {
        if !self.is_for_the_user(&method) {
            self.note_if_unmet(&method);
            return self.stand_in.answer(method, params);
        }
        let (reply, replied) = oneshot::channel();
        let mut state = self.state();
        state.last_question += 1;
        let question = Question {
            id: state.last_question,
            method,
            params: params.to_line(),
            defaults: defaults_in(&params).to_line(),
        };
        state.questions.retain(|open| !open.reply.is_closed());
        state.questions.push(OpenQuestion { question, reply });
        self.changed();
        Box::pin(async move {
            let asked = Instant::now();
            let reply = replied.await;
            self.state().users_time += asked.elapsed();
            let Ok(Some(answer)) = reply else {
                return Err(RpcError::new(-1, "The user declined"));
            };
            Ok(answer)
        })
    }

    fn ignores(&self, method: &str) -> bool {
        let is_ignored = self.stand_in.ignores(method);
        if is_ignored {
            self.note_if_unmet(method);
        }
        is_ignored
    }

    fn notified(&self, notification: &Envelope) {
        let method = notification.method.clone().unwrap_or_default();
        let mut state = self.state();
        let token: String = notification.get("progressToken").unwrap_or_default();
        if method == "notifications/progress" && token.starts_with(PAGE_TOKEN) {
            let params = RawObject::parse(notification.body.map_or("", RawValue::get));
            if let (Some(listener), Ok(params)) = (state.progress_for_pages.get(&token), params)
                && listener.send(params).is_err()
            {
                tracing::debug!("progress came after a page's request had ended");
            }
        } else if method == "notifications/progress" {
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

/// Of each field of a form that has one.
fn defaults_in(asked: &RawObject) -> RawObject {
    let fields =
        asked.get::<RawObject>("requestedSchema").and_then(|it| it.get::<RawObject>("properties"));
    let default_of = |(name, field): (String, Box<RawValue>)| {
        Some((name, RawObject::parse(field.get()).ok()?.0.swap_remove("default")?))
    };
    RawObject(fields.unwrap_or_default().0.into_iter().filter_map(default_of).collect())
}
