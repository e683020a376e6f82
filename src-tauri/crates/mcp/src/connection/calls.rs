//! Jobs that take several requests: pages, rounds of input, tasks and subscriptions.

use std::collections::HashSet;
use std::time::Duration;

use mcplumb_findings::{Code, Problem, text};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Connection, Failure, RpcError};
use crate::{RawObject, Wire, invalid_annotation};

const MAX_PAGES: usize = 1000;
const MAX_ROUNDS: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Tools,
    Resources,
    Templates,
    Prompts,
}

impl Listing {
    /// The capability, the method and the key of the result.
    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Tools => ("tools", "tools/list", "tools"),
            Self::Resources => ("resources", "resources/list", "resources"),
            Self::Templates => ("resources", "resources/templates/list", "resourceTemplates"),
            Self::Prompts => ("prompts", "prompts/list", "prompts"),
        }
    }
}

impl Connection {
    /// Every item of every page, each as the server wrote it. One malformed item hides no other.
    pub async fn list(&self, listing: Listing) -> Result<Vec<Box<RawValue>>, Failure> {
        let (capability, method, key) = listing.names();
        // Hand-written servers often have tools without saying so.
        if !self.offers(capability) && listing != Listing::Tools {
            return Ok(Vec::new());
        }
        let (mut items, mut cursors, mut params) =
            (Vec::new(), HashSet::new(), RawObject::default());
        loop {
            let result = match self.request(method, params).await {
                Err(Failure::Refused(error))
                    if !self.offers(capability)
                        || (listing == Listing::Templates && error.value()["code"] == -32601) =>
                {
                    return Ok(items);
                }
                other => other?,
            };
            let page = RawObject::parse(result.get()).unwrap_or_default();
            items.extend(page.get::<Vec<Box<RawValue>>>(key).ok_or_else(|| {
                Problem::new(
                    Code::ListShape,
                    text!(
                        "The answer to {method} has no list named {key}.",
                        "{method} 的应答中没有名为 {key} 的数组。"
                    ),
                )
                .evidence(&result.get()[..result.get().floor_char_boundary(500)])
            })?);
            let Some(cursor) = page.get::<String>("nextCursor").filter(|cursor| !cursor.is_empty())
            else {
                return Ok(items);
            };
            params = RawObject::default().with("cursor", &cursor);
            if !cursors.insert(cursor) || cursors.len() >= MAX_PAGES {
                let message = text!(
                    "{method} pages for ever: a cursor came twice, or there are over {MAX_PAGES} pages.",
                    "{method} 的分页没有尽头：游标重复，或超过了 {MAX_PAGES} 页。"
                );
                return Err(Problem::new(Code::EndlessPages, message)
                    .fix(text!(
                        "Leave nextCursor out of the last page.",
                        "请不要在最后一页返回 nextCursor。"
                    ))
                    .into());
            }
        }
    }

    /// Why this connection may not call a tool, if it may not.
    pub fn exclusion(&self, tool: &Value) -> Option<String> {
        invalid_annotation(&tool["inputSchema"])
            .filter(|_| self.is_modern() && self.wire() == Wire::Http)
    }

    /// Calls a tool as its definition asks: as a task where it must be one.
    pub async fn call_tool(
        &self,
        tool: &Value,
        mut params: RawObject,
    ) -> Result<Box<RawValue>, Failure> {
        if let Some(annotation) = self.exclusion(tool) {
            let message = text!(
                "Clients must leave this tool out: its header annotation is invalid.",
                "客户端必须忽略此工具：它的请求头注解无效。"
            );
            return Err(Problem::new(Code::HeaderAnnotation, message).evidence(&annotation).into());
        }
        if !self.is_modern() && tool["execution"]["taskSupport"] == "required" {
            params = params.with("task", &json!({}));
        }
        self.complete("tools/call", params).await
    }

    /// A request through to its final result, however many rounds that takes.
    pub async fn complete(
        &self,
        method: &str,
        params: RawObject,
    ) -> Result<Box<RawValue>, Failure> {
        let mut next = params.clone();
        for _ in 0..MAX_ROUNDS {
            let result = self.request(method, next).await?;
            let fields = RawObject::parse(result.get()).unwrap_or_default();
            let legacy_task =
                fields.get::<RawObject>("task").filter(|_| params.raw("task").is_some());
            match (fields.get::<String>("resultType").as_deref(), legacy_task) {
                (Some("task"), _) => return self.follow_task(fields).await,
                (_, Some(task)) => return self.follow_task(task).await,
                (Some("input_required"), _) => {
                    next = self.with_inputs(params.clone(), &fields, &mut HashSet::new()).await?
                }
                _ => return Ok(result),
            }
            next.0.extend(
                fields
                    .0
                    .get("requestState")
                    .map(|state| ("requestState".to_owned(), state.clone())),
            );
        }
        Err(Problem::new(
            Code::EndlessRounds,
            text!(
                "The server still asks for input after {MAX_ROUNDS} rounds.",
                "经过 {MAX_ROUNDS} 轮之后服务器仍在请求输入。"
            ),
        )
        .into())
    }

    async fn with_inputs(
        &self,
        params: RawObject,
        asking: &RawObject,
        answered: &mut HashSet<String>,
    ) -> Result<RawObject, Failure> {
        let mut responses = RawObject::default();
        for (key, request) in asking.get::<RawObject>("inputRequests").unwrap_or_default().0 {
            let request = RawObject::parse(request.get()).unwrap_or_default();
            let method: String = request.get("method").unwrap_or_default();
            if answered.insert(key.clone()) {
                let answer = self
                    .peer
                    .answer(method.clone(), request.get("params").unwrap_or_default())
                    .await
                    .map_err(|error| {
                        Problem::new(
                            Code::InputNotGiven,
                            text!(
                                "The server needs an answer to {method}, and none was given.",
                                "服务器需要 {method} 的应答，但没有得到。"
                            ),
                        )
                        .fix(text!(
                            "Make the call in the window's playground, and answer there.",
                            "请在窗口的调试台中调用并作答。"
                        ))
                        .evidence(error.0.get())
                    })?;
                responses.0.insert(key, answer);
            }
        }
        Ok(if responses.0.is_empty() { params } else { params.with("inputResponses", &responses) })
    }

    async fn follow_task(&self, mut task: RawObject) -> Result<Box<RawValue>, Failure> {
        let named = RawObject::default().with("taskId", &task.raw("taskId"));
        let mut cancel = CancelTask { connection: self, params: Some(named.clone()) };
        let mut answered = HashSet::new();
        let outcome = loop {
            // The legacy request for the result waits by itself.
            if !self.is_modern() {
                break self.request("tasks/result", named).await;
            }
            match (
                task.get::<String>("status").as_deref(),
                task.0.get("result"),
                task.0.get("error"),
            ) {
                (Some("completed"), Some(result), _) => break Ok(result.clone()),
                (Some("failed"), _, Some(error)) => {
                    break Err(Failure::Refused(RpcError(error.clone())));
                }
                (Some("cancelled"), ..) => {
                    break Err(Problem::new(
                        Code::Cancelled,
                        text!("The server cancelled the task.", "服务器取消了该任务。"),
                    )
                    .into());
                }
                _ => {}
            }
            let update = self.with_inputs(named.clone(), &task, &mut answered).await?;
            if update.raw("inputResponses").is_some() {
                self.request("tasks/update", update).await?;
            }
            tokio::time::sleep(Duration::from_millis(
                task.get("pollIntervalMs").unwrap_or(500).clamp(50, 10_000),
            ))
            .await;
            task = RawObject::parse(self.request("tasks/get", named.clone()).await?.get())
                .unwrap_or_default();
        };
        cancel.params = None;
        outcome
    }

    pub async fn set_log_level(&self, level: &str) -> Result<(), Failure> {
        *self.log_level.lock().expect("not poisoned") = Some(level.to_owned());
        if !self.is_modern() && self.offers("logging") {
            self.request("logging/setLevel", RawObject::default().with("level", level)).await?;
        }
        Ok(())
    }

    /// Asks to be told of list changes, and of updates to these resources in place of the `previous` ones.
    /// In the modern era that is one long request, which lasts until it is dropped.
    pub async fn subscribe(
        &self,
        resources: &[String],
        previous: &[String],
    ) -> Result<(), Failure> {
        if !self.is_modern() {
            for (method, wanted, other) in [
                ("resources/subscribe", resources, previous),
                ("resources/unsubscribe", previous, resources),
            ] {
                for uri in wanted.iter().filter(|uri| !other.contains(uri)) {
                    self.request(method, RawObject::default().with("uri", uri)).await?;
                }
            }
            return Ok(());
        }
        let changing = ["tools", "prompts", "resources"]
            .into_iter()
            .filter(|list| self.greeting.capabilities[list]["listChanged"] == true);
        let mut wanted = changing.fold(RawObject::default(), |wanted, list| {
            wanted.with(&format!("{list}ListChanged"), &true)
        });
        if !resources.is_empty() {
            wanted = wanted.with("resourceSubscriptions", resources);
        }
        if !wanted.0.is_empty() {
            self.request(
                "subscriptions/listen",
                RawObject::default().with("notifications", &wanted),
            )
            .await?;
        }
        Ok(())
    }
}

/// A task outlives its request, so giving up has to be said separately.
struct CancelTask<'c> {
    connection: &'c Connection,
    params: Option<RawObject>,
}

impl Drop for CancelTask<'_> {
    fn drop(&mut self) {
        if let Some(params) = self.params.take() {
            let (channel, params) =
                (self.connection.channel.clone(), self.connection.stamp(params));
            tokio::spawn(tokio::time::timeout(Duration::from_secs(5), async move {
                channel.request("tasks/cancel", params).await
            }));
        }
    }
}
