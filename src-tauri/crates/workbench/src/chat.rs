//! A model in the loop: it picks tools, the user approves each call, and every step is shown.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use mcplumb_clients::free_name;
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_models::{Api, Conversation, Reply, Tool, ToolCall, ToolResult, Turn};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use ts_rs::TS;

use crate::events::{Events, Topic};
use crate::playground::{Operation, Playground, Session, result_as_text};
use crate::profiles::{KeyedProfile, Profiles};

const MAX_ROUNDS: usize = 10;
const MAX_RESULT_BYTES: usize = 100_000;
/// Leaves room for a number within the APIs' 64.
const MAX_NAME_LETTERS: usize = 60;

#[derive(Deserialize, TS)]
pub struct AskRequest {
    pub profile: String,
    pub api: Api,
    pub sessions: Vec<u64>,
    pub prompt: String,
}

#[derive(Clone, Serialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum ChatStep {
    Text {
        text: String,
    },
    /// `approved` is None while it waits for the user.
    Call {
        /// What an approval has to name.
        id: u64,
        server: String,
        place: String,
        tool: String,
        arguments: String,
        approved: Option<bool>,
    },
    Result {
        output: String,
        failed: bool,
    },
}

#[derive(Default)]
struct Transcript {
    steps: Vec<ChatStep>,
    waiting: Option<WaitingCall>,
}

struct WaitingCall {
    id: u64,
    decision: oneshot::Sender<bool>,
}

struct OfferedTool {
    /// As the model knows it.
    tool: Tool,
    own_name: String,
    session: Arc<Session>,
}

/// What the model is told of a call.
struct ToolReply {
    output: String,
    failed: bool,
}

impl ToolReply {
    fn failure(output: String) -> Self {
        Self { output, failed: true }
    }
}

pub struct ModelChat {
    playground: Arc<Playground>,
    profiles: Arc<Profiles>,
    events: Arc<Events>,
    last_call: AtomicU64,
    transcript: Mutex<Transcript>,
}

impl ModelChat {
    pub(crate) fn new(
        playground: &Arc<Playground>,
        profiles: &Arc<Profiles>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self {
            playground: playground.clone(),
            profiles: profiles.clone(),
            events: events.clone(),
            last_call: AtomicU64::new(0),
            transcript: Mutex::default(),
        })
    }

    pub async fn ask(&self, request: AskRequest) -> Result<()> {
        let KeyedProfile { profile, key } = self.profiles.with_key(&request.profile).await?;
        let endpoint = profile.endpoint(request.api, key);
        if endpoint.model.is_empty() {
            let name = &profile.name;
            let message = text!("The profile {name} names no model.", "配置 {name} 没有指定模型。");
            let fix = text!("Give it one in Models.", "请在模型页为它指定模型。");
            return Err(Problem::new(Code::BadInput, message).fix(fix));
        }
        *self.transcript.lock() = Transcript::default();
        self.events.announce(Topic::Playground);
        let offered = self.offered_tools(&request.sessions).await?;
        let mut conversation = Conversation {
            turns: vec![Turn::User(request.prompt)],
            max_tokens: 4096,
            tools: offered.iter().map(|offer| offer.tool.clone()).collect(),
        };
        for _ in 0..MAX_ROUNDS {
            let reply = endpoint.ask(&conversation).await?;
            if !reply.text.is_empty() {
                self.add_step(ChatStep::Text { text: reply.text.clone() });
            }
            if reply.calls.is_empty() && reply.text.is_empty() {
                return Err(no_answer(&reply));
            }
            if reply.calls.is_empty() {
                return Ok(());
            }
            let mut results = Vec::new();
            for call in &reply.calls {
                let ToolReply { mut output, failed } = self.run_call(call, &offered).await;
                output.truncate(output.floor_char_boundary(MAX_RESULT_BYTES));
                self.add_step(ChatStep::Result { output: output.clone(), failed });
                results.push(ToolResult { call_id: call.id.clone(), output, is_error: failed });
            }
            conversation.turns.extend([Turn::Model(Box::new(reply)), Turn::ToolResults(results)]);
        }
        let message = text!(
            "The model was still calling tools after {MAX_ROUNDS} rounds, and was stopped.",
            "经过 {MAX_ROUNDS} 轮之后模型仍在调用工具，已被停止。"
        );
        Err(Problem::new(Code::EndlessRounds, message))
    }

    pub fn steps(&self) -> Vec<ChatStep> {
        self.transcript.lock().steps.clone()
    }

    /// Decides that call, if it is the one that waits. A decision that comes twice or late decides
    /// nothing else.
    pub fn approve(&self, call: u64, approved: bool) {
        let mut transcript = self.transcript.lock();
        let Some(waiting) = transcript.waiting.take_if(|waiting| waiting.id == call) else {
            return;
        };
        if let Some(ChatStep::Call { approved: shown, .. }) = transcript.steps.last_mut() {
            *shown = Some(approved);
        }
        if waiting.decision.send(approved).is_err() {
            tracing::debug!("the conversation was cancelled before its call was decided");
        }
        self.events.announce(Topic::Playground);
    }

    async fn offered_tools(&self, sessions: &[u64]) -> Result<Vec<OfferedTool>> {
        let mut offered = Vec::new();
        for id in sessions {
            let session = self.playground.session(*id)?;
            session.list_tools().await.map_err(|mut problem| {
                let name = &session.server.name;
                let which =
                    text!("The tools of {name} cannot be offered.", "无法提供 {name} 的工具。");
                problem.message = which.followed_by(&problem.message);
                problem
            })?;
            for listed in session.tools().into_iter().filter(mcplumb_mcp::apps::is_for_model) {
                let own_name = listed["name"].as_str().unwrap_or_default().to_owned();
                let tool = Tool {
                    name: api_name(&own_name, &offered),
                    description: listed["description"].as_str().unwrap_or_default().into(),
                    schema: listed["inputSchema"].clone(),
                };
                offered.push(OfferedTool { tool, own_name, session: session.clone() });
            }
        }
        Ok(offered)
    }

    async fn run_call(&self, call: &ToolCall, offered: &[OfferedTool]) -> ToolReply {
        let Some(offer) = offered.iter().find(|offer| offer.tool.name == call.name) else {
            return ToolReply::failure(format!("There is no tool named {}.", call.name));
        };
        if !self.user_approves(offer, &call.arguments).await {
            return ToolReply::failure("The user did not allow this call.".into());
        }
        let operation =
            Operation::Tool { name: offer.own_name.clone(), arguments: call.arguments.clone() };
        let outcome = match offer.session.run(&operation).await {
            Ok(outcome) => outcome,
            Err(problem) => return ToolReply::failure(problem.to_string()),
        };
        let output = match (outcome.error, outcome.result) {
            (Some(error), _) => error,
            (None, Some(result)) => result_as_text(&result),
            (None, None) => String::new(),
        };
        ToolReply { output, failed: outcome.failed }
    }

    async fn user_approves(&self, offer: &OfferedTool, arguments: &str) -> bool {
        let (decision, decided) = oneshot::channel();
        let id = self.last_call.fetch_add(1, Ordering::Relaxed) + 1;
        self.transcript.lock().waiting = Some(WaitingCall { id, decision });
        self.add_step(ChatStep::Call {
            id,
            place: offer.session.server.place.clone(),
            server: offer.session.server.name.clone(),
            tool: offer.own_name.clone(),
            arguments: arguments.to_owned(),
            approved: None,
        });
        decided.await == Ok(true)
    }

    fn add_step(&self, step: ChatStep) {
        self.transcript.lock().steps.push(step);
        self.events.announce(Topic::Playground);
    }
}

fn no_answer(reply: &Reply) -> Problem {
    let message = text!(
        "The model ended its turn with neither an answer nor a call. It may have spent its tokens \
         on thinking.",
        "模型结束了本轮，但既没有回答也没有调用工具。它可能把 token 都用在了思考上。"
    );
    let fix = text!("Ask again, or ask for less.", "请再问一次，或缩小问题的范围。");
    let reason = reply.stop_reason.as_deref().unwrap_or_default();
    Problem::new(Code::ModelStreamCut, message).fix(fix).evidence(reason)
}

/// A name that the APIs take, and that no earlier tool has.
fn api_name(name: &str, taken: &[OfferedTool]) -> String {
    let mut clean = String::new();
    for letter in name.chars().take(MAX_NAME_LETTERS) {
        clean.push(if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' });
    }
    free_name(&clean, '_', |name| taken.iter().any(|offer| offer.tool.name == name))
}
