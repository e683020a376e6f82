//! One live connection, and what the server has listed on it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use mcplumb_clients::Client;
use mcplumb_doctor::ToolChange;
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_mcp::{Connection, Identity, Listing, Peer, RawObject, apps};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::task::AbortHandle;
use ts_rs::TS;

use super::Operation;
use super::assignments::nearest;
use super::restarting::{Lasting, LastingView};
use super::session_events::{Notice, Progress, Question, SessionEvents};
use crate::destination::Candidate;
use crate::frame_capture::FrameCapture;
use crate::seen_tools::definition;
use crate::target::{ResolvedServer, Speaking, Target};
use crate::time_limit::within;

/// For any request but a call.
const REQUEST_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct ConnectOptions {
    pub revision: Option<String>,
    /// Speak all that mcplumb can, and not as the entry's client does.
    pub full_protocol: bool,
    /// Set to sign in through the browser if the server asks.
    pub sign_in: Option<Identity>,
    pub timeout_seconds: Option<f64>,
    /// A change to this file, or to code in this folder, restarts the server.
    pub watch: Option<PathBuf>,
}

pub(crate) struct Session {
    pub server: Candidate,
    pub(super) target: Target,
    pub(super) options: ConnectOptions,
    pub resolved: ResolvedServer,
    pub(super) speaking: Speaking,
    pub connection: Arc<Connection>,
    pub(super) capture: FrameCapture,
    pub(super) events: Arc<SessionEvents>,
    /// As they were last listed.
    pub(super) tools: Mutex<Vec<Value>>,
    /// What differed when the tools were last listed anew.
    pub(super) tool_changes: Mutex<Vec<ToolChange>>,
    pub(super) subscription: Mutex<Subscription>,
    pub(super) lasting: Arc<Lasting>,
}

#[derive(Default)]
pub(super) struct Subscription {
    uris: Vec<String>,
    /// In the modern revision, the request that stays open for updates.
    listening: Option<AbortHandle>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionView {
    pub id: u64,
    pub target: Target,
    pub name: String,
    pub client: Option<&'static str>,
    /// Stands for the server's identity.
    pub key: String,
    /// What sets it apart from others of its name.
    pub place: String,
    pub revision: String,
    /// The label of the client whose way it speaks. None for the full protocol.
    pub speaks_as: Option<&'static str>,
    /// The label of its entry's client, whichever way it speaks now.
    pub can_speak_as: Option<&'static str>,
    /// The names of the capabilities that it has declared.
    pub offers: Vec<String>,
    /// What the server has asked for and that client lacks.
    pub refusals: Vec<Problem>,
    pub instructions: Option<String>,
    pub remote: bool,
    pub signed_in: bool,
    /// The sign-in page is open in the browser.
    pub is_signing_in: bool,
    /// As the user chose them.
    pub chosen_revision: Option<String>,
    pub timeout_seconds: Option<f64>,
    /// Why it is no longer connected.
    pub ended: Option<Problem>,
    /// Rises whenever its lists may have changed.
    pub generation: u64,
    pub stderr: String,
    pub notices: Vec<Notice>,
    pub questions: Vec<Question>,
    pub progress: Option<Progress>,
    pub subscriptions: Vec<String>,
    pub can_subscribe: bool,
    #[serde(flatten)]
    pub lasting: LastingView,
    pub tool_changes: Vec<ToolChange>,
}

/// Each item is JSON text, as the server wrote it.
#[derive(Default, Serialize, TS)]
pub struct Offerings {
    pub tools: Vec<String>,
    pub resources: Vec<String>,
    pub templates: Vec<String>,
    pub prompts: Vec<String>,
    /// A list that fails hides no other.
    pub problems: Vec<Problem>,
}

impl Session {
    pub fn view(&self, id: u64, signed_in: bool) -> SessionView {
        let (questions, lasting) = (self.events.open_questions(), self.lasting.view.lock().clone());
        let (state, greeting) = (self.events.state(), &self.connection.greeting);
        SessionView {
            id,
            target: self.server.target.clone(),
            name: self.resolved.name.clone(),
            client: self.resolved.client().map(|client| client.id),
            key: self.server.key.clone(),
            place: self.server.place.clone(),
            revision: greeting.revision.clone(),
            speaks_as: self.events.client.map(|client| client.label),
            can_speak_as: self.resolved.client().map(|client| client.label),
            offers: self.events.offered_capabilities(),
            refusals: state.refusals.clone(),
            instructions: greeting.instructions.clone(),
            is_signing_in: state.is_signing_in,
            chosen_revision: self.options.revision.clone(),
            timeout_seconds: self.options.timeout_seconds,
            remote: self.resolved.server.is_remote(),
            signed_in,
            ended: state.ended.clone().filter(|_| !lasting.is_restarting),
            generation: state.generation,
            stderr: self.connection.output(),
            notices: state.notices.iter().cloned().collect(),
            questions,
            progress: state.progress.clone(),
            subscriptions: self.subscriptions(),

            can_subscribe: greeting.capabilities["resources"]["subscribe"] == true,
            tool_changes: self.tool_changes.lock().clone(),
            lasting,
        }
    }

    pub fn tools(&self) -> Vec<Value> {
        self.tools.lock().clone()
    }

    pub fn subscriptions(&self) -> Vec<String> {
        self.subscription.lock().uris.clone()
    }

    pub fn has_ended(&self) -> bool {
        self.events.state().ended.is_some()
    }

    pub fn restarts(&self) -> u64 {
        self.lasting.view.lock().restarts
    }

    pub fn is_asking_the_user(&self) -> bool {
        !self.events.open_questions().is_empty()
    }

    /// The client whose way it speaks, if that declares no MCP Apps.
    pub fn client_without_pages(&self) -> Option<&'static Client> {
        let is_declared = !self.events.capabilities()["extensions"][apps::EXTENSION].is_null();
        self.events.client.filter(|_| !is_declared)
    }

    /// Closes it, and gives `why` as the reason in place of its server's exit.
    pub async fn end(&self, why: &Problem) {
        self.events.end(why);
        self.close().await;
    }

    /// For a call of a tool that the server does not list.
    pub fn unlisted_tool(&self, operation: &Operation) -> Option<Problem> {
        let (Operation::Tool { name, .. }, tools) = (operation, self.tools()) else { return None };
        let listed = tools.iter().filter_map(|tool| tool["name"].as_str());
        if tools.is_empty() || listed.clone().any(|listed| listed == name) {
            return None;
        }
        let names = nearest(name, listed).join(", ");
        let message = text!("The server lists no tool {name}.", "服务器没有列出工具 {name}。");
        let mut fix = text!("The nearest names are: {names}.", "最接近的名称有：{names}。");
        if ["sampl", "elicit", "root"].iter().any(|need| name.to_lowercase().contains(need)) {
            fix = fix.followed_by(&text!(
                "It may be offered only to a client that answers the server's questions, as the window's playground does.",
                "它可能只提供给能回答服务器提问的客户端，例如窗口中的调试台。"
            ));
        }
        Some(Problem::new(Code::NoSuchTool, message).fix(fix))
    }

    /// A faulty server may list several.
    pub fn tools_named(&self, name: &str) -> Vec<Value> {
        self.tools.lock().iter().filter(|tool| tool["name"] == name).cloned().collect()
    }

    pub async fn list_tools(&self) -> Result<Vec<String>> {
        let listed = self.list(Listing::Tools).await?;
        let tools: Vec<Value> =
            listed.iter().map(|tool| serde_json::from_str(tool).unwrap_or_default()).collect();
        let before = std::mem::replace(&mut *self.tools.lock(), tools.clone());
        // The first list is no change.
        if !before.is_empty() {
            let changes = tool_changes(&before, &tools);
            if !changes.is_empty() {
                *self.tool_changes.lock() = changes;
                self.events.changed();
            }
        }
        Ok(listed)
    }

    pub async fn list_tools_once(&self) -> Result<()> {
        let is_unlisted = self.tools.lock().is_empty();
        if is_unlisted {
            self.list_tools().await?;
        }
        Ok(())
    }

    pub async fn offerings(&self) -> Offerings {
        let (tools, resources, templates, prompts) = tokio::join!(
            self.list_tools(),
            self.list(Listing::Resources),
            self.list(Listing::Templates),
            self.list(Listing::Prompts)
        );
        let mut problems = Vec::from_iter(self.tools_overlooked());
        Offerings {
            tools: items_or_note(tools, &mut problems),
            resources: items_or_note(resources, &mut problems),
            templates: items_or_note(templates, &mut problems),
            prompts: items_or_note(prompts, &mut problems),
            problems,
        }
    }

    /// The tools are shown all the same, since their author needs to see them.
    fn tools_overlooked(&self) -> Option<Problem> {
        let (client, speech) = (self.events.client?, self.speaking.speech?);
        let has_tools = !self.tools.lock().is_empty();
        if has_tools && !speech.lists_tools_of(&self.connection.greeting.capabilities) {
            return Some(client.overlooked_tools());
        }
        None
    }

    pub async fn complete(
        &self,
        subject: &Operation,
        argument: &str,
        value: &str,
    ) -> Result<Vec<String>> {
        if !self.connection.offers("completions") {
            return Ok(Vec::new());
        }
        let (reference, other_arguments) = match subject {
            // Arguments that are still being typed may not parse.
            Operation::Prompt { name, arguments } => (
                json!({ "type": "ref/prompt", "name": name }),
                RawObject::parse(arguments).unwrap_or_default(),
            ),
            Operation::Resource { uri } => {
                (json!({ "type": "ref/resource", "uri": uri }), RawObject::default())
            }
            Operation::Tool { .. } | Operation::Raw { .. } => return Ok(Vec::new()),
        };
        let params = RawObject::default()
            .with("ref", &reference)
            .with("argument", &json!({ "name": argument, "value": value }))
            .with("context", &RawObject::default().with("arguments", &other_arguments));
        let result =
            within(REQUEST_LIMIT, self.connection.request("completion/complete", params)).await?;
        Ok(completion_values(result.get()).unwrap_or_default())
    }

    pub async fn subscribe(&self, uris: Vec<String>) -> Result<()> {
        self.stop_listening();
        let previous = std::mem::replace(&mut self.subscription.lock().uris, uris.clone());
        self.events.changed();
        if !self.connection.is_modern() {
            return Ok(within(REQUEST_LIMIT, self.connection.subscribe(&uris, &previous)).await?);
        }
        let connection = self.connection.clone();
        let listening = tokio::spawn(async move { connection.subscribe(&uris, &[]).await });
        self.subscription.lock().listening = Some(listening.abort_handle());
        Ok(())
    }

    pub async fn set_log_level(&self, level: &str) -> Result<()> {
        Ok(within(REQUEST_LIMIT, self.connection.set_log_level(level)).await?)
    }

    pub async fn close(&self) {
        self.stop_listening();
        self.connection.close().await;
    }

    async fn list(&self, listing: Listing) -> Result<Vec<String>> {
        let items = within(REQUEST_LIMIT, self.connection.list(listing)).await?;
        Ok(items.iter().map(|item| item.get().to_owned()).collect())
    }

    fn stop_listening(&self) {
        if let Some(listening) = self.subscription.lock().listening.take() {
            listening.abort();
        }
    }
}

fn items_or_note(listed: Result<Vec<String>>, problems: &mut Vec<Problem>) -> Vec<String> {
    match listed {
        Ok(items) => items,
        Err(problem) => {
            problems.push(problem);
            Vec::new()
        }
    }
}

fn completion_values(result: &str) -> Option<Vec<String>> {
    RawObject::parse(result).ok()?.get::<RawObject>("completion")?.get("values")
}

/// Those that are new or differ, and then those that are gone.
fn tool_changes(before: &[Value], now: &[Value]) -> Vec<ToolChange> {
    let gone = before.iter().filter(|old| now.iter().all(|tool| tool["name"] != old["name"]));
    let mut changes = Vec::new();
    for tool in now.iter().chain(gone) {
        let name = &tool["name"];
        let diff =
            mcplumb_clients::unified_diff(&definition_in(before, name), &definition_in(now, name));
        if !diff.is_empty() {
            changes.push(ToolChange { tool: name.as_str().unwrap_or("?").into(), diff });
        }
    }
    changes
}

/// Empty if there is no such tool.
fn definition_in(tools: &[Value], name: &Value) -> String {
    match tools.iter().find(|tool| tool["name"] == *name) {
        Some(tool) => definition(tool),
        None => String::new(),
    }
}
