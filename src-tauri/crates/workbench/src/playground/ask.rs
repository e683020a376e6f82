//! A model in the loop: it picks tools, the user approves each call, and every step is shown.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_models::{Api, Conversation, Tool, ToolCall, Turn};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use ts_rs::TS;

use super::{Operation, Session, result_as_text};
use crate::{Topic, Workbench};

const MAX_ROUNDS: usize = 10;
const MAX_RESULT_BYTES: usize = 100_000;

#[derive(Deserialize, TS)]
pub struct AskRequest {
    pub profile: String,
    pub api: Api,
    pub sessions: Vec<u64>,
    pub prompt: String,
}

#[derive(Clone, Serialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Step {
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
pub(super) struct Asking {
    steps: Vec<Step>,
    /// The call that waits, and where its decision goes.
    approval: Option<(u64, oneshot::Sender<bool>)>,
}

struct Offered {
    session: Arc<Session>,
    tool: String,
}

impl Workbench {
    pub async fn ask_model(&self, request: AskRequest) -> Result<()> {
        let crate::profiles::KeyedProfile { profile, key } =
            self.profiles.with_key(&request.profile).await?;
        let endpoint = profile.endpoint(request.api, key);
        *self.playground.asking.lock() = Asking::default();
        self.events.announce(Topic::Playground);
        let mut conversation = Conversation {
            turns: vec![Turn::User(request.prompt)],
            max_tokens: 4096,
            tools: Vec::new(),
        };
        let mut offered = Vec::new();
        for id in request.sessions {
            let session = self.session(id)?;
            session.list_tools().await?;
            for tool in session.tools.lock().iter() {
                let own_name = tool["name"].as_str().unwrap_or_default();
                let name = api_name(own_name, &conversation.tools);
                conversation.tools.push(Tool {
                    name,
                    description: tool["description"].as_str().unwrap_or_default().into(),
                    schema: tool["inputSchema"].clone(),
                });
                offered.push(Offered { session: session.clone(), tool: own_name.into() });
            }
        }
        for _ in 0..MAX_ROUNDS {
            let reply = endpoint.ask(&conversation).await?;
            if !reply.text.is_empty() {
                self.add_step(Step::Text { text: reply.text.clone() });
            }
            if reply.calls.is_empty() {
                return Ok(());
            }
            let mut results = Vec::new();
            for call in &reply.calls {
                let (output, failed) = self
                    .run_for_model(
                        call,
                        conversation
                            .tools
                            .iter()
                            .position(|tool| tool.name == call.name)
                            .map(|index| &offered[index]),
                    )
                    .await;
                let output = output[..output.floor_char_boundary(MAX_RESULT_BYTES)].to_owned();
                self.add_step(Step::Result { output: output.clone(), failed });
                results.push((call.id.clone(), output, failed));
            }
            conversation.turns.extend([Turn::Model(reply), Turn::Results(results)]);
        }
        Err(Problem::new(
            Code::EndlessRounds,
            text!(
                "The model was still calling tools after {MAX_ROUNDS} rounds, and was stopped.",
                "经过 {MAX_ROUNDS} 轮之后模型仍在调用工具，已被停止。"
            ),
        ))
    }

    pub async fn ask_steps(&self) -> Result<Vec<Step>> {
        Ok(self.playground.asking.lock().steps.clone())
    }

    /// Decides that call, if it is the one that waits. A decision that comes twice or late decides nothing else.
    pub async fn approve(&self, call: u64, approved: bool) -> Result<()> {
        let asking = &mut *self.playground.asking.lock();
        let Some((_, approval)) = asking.approval.take_if(|(waiting, _)| *waiting == call) else {
            return Ok(());
        };
        if let Some(Step::Call { approved: decision, .. }) = asking.steps.last_mut() {
            *decision = Some(approved);
        }
        approval.send(approved).ok();
        self.events.announce(Topic::Playground);
        Ok(())
    }

    /// What the model is told, and whether that is a failure.
    async fn run_for_model(&self, call: &ToolCall, offered: Option<&Offered>) -> (String, bool) {
        let Some(Offered { session, tool }) = offered else {
            return (format!("There is no tool named {}.", call.name), true);
        };
        let (approval, decided) = oneshot::channel();
        let id = self.playground.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        self.playground.asking.lock().approval = Some((id, approval));
        self.add_step(Step::Call {
            id,
            place: session.server.place.clone(),
            server: session.resolved.name.clone(),
            tool: tool.clone(),
            arguments: call.arguments.clone(),
            approved: None,
        });
        if decided.await != Ok(true) {
            return ("The user did not allow this call.".into(), true);
        }
        match session
            .run(&Operation::Tool { name: tool.clone(), arguments: call.arguments.clone() }, None)
            .await
        {
            Ok(outcome) => (
                outcome
                    .error
                    .or(outcome.result.map(|result| result_as_text(&result)))
                    .unwrap_or_default(),
                outcome.failed,
            ),
            Err(problem) => (problem.to_string(), true),
        }
    }

    fn add_step(&self, step: Step) {
        self.playground.asking.lock().steps.push(step);
        self.events.announce(Topic::Playground);
    }
}

/// A name that the APIs take, and that no earlier tool has.
fn api_name(name: &str, taken: &[Tool]) -> String {
    let clean: String = name
        .chars()
        .map(|letter| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' })
        .take(60)
        .collect();
    let numbered = (2..).map(|number| format!("{clean}_{number}"));
    [clean.clone()]
        .into_iter()
        .chain(numbered)
        .find(|name| taken.iter().all(|tool| tool.name != *name))
        .unwrap_or_default()
}
