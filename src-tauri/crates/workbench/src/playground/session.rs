//! One live connection, and what the server has listed on it.

use std::sync::Arc;

use mcplumb_doctor::ToolChange;
use mcplumb_findings::{Problem, Result};
use mcplumb_mcp::{Connection, Listing};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::peer::{Desk, Notice, Progress, Question};
use super::{ConnectOptions, LIST_LIMIT};
use crate::Target;
use crate::destination::Candidate;
use crate::frame_capture::FrameCapture;
use crate::logins::Logins;
use crate::target::ResolvedServer;
use crate::time_limit::within;

pub(super) struct Session {
    pub server: Candidate,
    pub target: Target,
    pub options: ConnectOptions,
    pub resolved: ResolvedServer,
    pub connection: Arc<Connection>,
    pub capture: FrameCapture,
    pub desk: Arc<Desk>,
    pub tools: Mutex<Vec<Value>>,
    /// What differed when the tools were last listed anew.
    pub tool_changes: Mutex<Vec<ToolChange>>,
    pub subscription: Mutex<(Vec<String>, Option<tokio::task::AbortHandle>)>,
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
    pub instructions: Option<String>,
    pub remote: bool,
    pub signed_in: bool,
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
    pub fn view(&self, id: u64, logins: &Logins) -> SessionView {
        let (state, greeting) = (self.desk.state(), &self.connection.greeting);
        SessionView {
            id,
            target: self.server.target.clone(),
            name: self.resolved.name.clone(),
            client: self.resolved.client().map(|client| client.id),
            key: self.server.key.clone(),
            place: self.server.place.clone(),
            revision: greeting.revision.clone(),
            instructions: greeting.instructions.clone(),
            remote: self.resolved.server.is_remote(),
            signed_in: logins.is_signed_in(&self.resolved),
            ended: state.ended.clone(),
            generation: state.generation,
            stderr: self.connection.output(),
            notices: state.notices.iter().cloned().collect(),
            questions: state
                .questions
                .iter()
                .filter(|(_, reply)| !reply.is_closed())
                .map(|(question, _)| question.clone())
                .collect(),
            progress: state.progress.clone(),
            subscriptions: self.subscription.lock().0.clone(),
            can_subscribe: greeting.capabilities["resources"]["subscribe"] == true,
            tool_changes: self.tool_changes.lock().clone(),
        }
    }

    pub async fn list_tools(&self) -> Result<Vec<String>> {
        let listed = within(LIST_LIMIT, self.connection.list(Listing::Tools)).await?;
        let tools: Vec<Value> = listed
            .iter()
            .map(|tool| serde_json::from_str(tool.get()).unwrap_or_default())
            .collect();
        let before = std::mem::replace(&mut *self.tools.lock(), tools.clone());
        let definition = |tools: &[Value], name: &Value| {
            tools
                .iter()
                .find(|tool| tool["name"] == *name)
                .map(crate::seen_tools::definition)
                .unwrap_or_default()
        };
        let names = tools
            .iter()
            .chain(before.iter().filter(|old| definition(&tools, &old["name"]).is_empty()))
            .map(|tool| &tool["name"]);
        let change = |name: &Value| ToolChange {
            tool: name.as_str().unwrap_or("?").into(),
            diff: mcplumb_clients::unified_diff(
                &definition(&before, name),
                &definition(&tools, name),
            ),
        };
        let changes: Vec<_> = names
            .filter(|_| !before.is_empty())
            .map(change)
            .filter(|change| !change.diff.is_empty())
            .collect();
        if !changes.is_empty() {
            *self.tool_changes.lock() = changes;
            self.desk.changed();
        }
        Ok(listed.iter().map(|tool| tool.get().to_owned()).collect())
    }

    pub async fn offerings(&self) -> Offerings {
        let list = async |listing| {
            Ok(within(LIST_LIMIT, self.connection.list(listing))
                .await?
                .iter()
                .map(|item| item.get().to_owned())
                .collect())
        };
        let (tools, resources, templates, prompts) = tokio::join!(
            self.list_tools(),
            list(Listing::Resources),
            list(Listing::Templates),
            list(Listing::Prompts)
        );
        let mut problems = Vec::new();
        let mut kept = |listed: Result<Vec<String>>| {
            listed.map_err(|problem| problems.push(problem)).unwrap_or_default()
        };
        let offerings = Offerings {
            tools: kept(tools),
            resources: kept(resources),
            templates: kept(templates),
            prompts: kept(prompts),
            problems: Vec::new(),
        };
        Offerings { problems, ..offerings }
    }

    pub async fn close(&self) {
        self.subscription.lock().1.take().inspect(tokio::task::AbortHandle::abort);
        self.connection.close().await;
    }
}
