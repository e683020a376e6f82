//! Jobs that take several requests: pages, rounds of input and subscriptions.

use std::collections::HashSet;

use mcplumb_findings::{Code, Problem, text};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Connection, Failure, RpcError};
use crate::message::{HEADER_MISMATCH, METHOD_NOT_FOUND};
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
    fn capability(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Resources | Self::Templates => "resources",
            Self::Prompts => "prompts",
        }
    }

    fn method(self) -> &'static str {
        match self {
            Self::Tools => "tools/list",
            Self::Resources => "resources/list",
            Self::Templates => "resources/templates/list",
            Self::Prompts => "prompts/list",
        }
    }

    /// The member of the result that holds the items.
    fn key(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Resources => "resources",
            Self::Templates => "resourceTemplates",
            Self::Prompts => "prompts",
        }
    }
}

impl Connection {
    /// Every item of every page, each as the server wrote it. One malformed item hides no other.
    pub async fn list(&self, listing: Listing) -> Result<Vec<Box<RawValue>>, Failure> {
        // Hand-written servers often have tools without saying so.
        if !self.offers(listing.capability()) && listing != Listing::Tools {
            return Ok(Vec::new());
        }
        let mut items = Vec::new();
        let mut cursors = HashSet::new();
        let mut params = RawObject::default();
        loop {
            let result = match self.request(listing.method(), params).await {
                Ok(result) => result,
                Err(Failure::Refused(error)) if self.may_refuse(listing, &error) => {
                    return Ok(items);
                }
                Err(failure) => return Err(failure),
            };
            let page = RawObject::members_of(&result);
            let Some(page_items) = page.get::<Vec<Box<RawValue>>>(listing.key()) else {
                return Err(no_list(listing, result.get()).into());
            };
            items.extend(page_items);
            let cursor: String = page.get("nextCursor").unwrap_or_default();
            if cursor.is_empty() {
                return Ok(items);
            }
            params = RawObject::default().with("cursor", &cursor);
            let is_new_cursor = cursors.insert(cursor);
            if !is_new_cursor || cursors.len() >= MAX_PAGES {
                return Err(endless_pages(listing).into());
            }
        }
    }

    /// Whether a refusal only says that the server has no such list, and never claimed to.
    fn may_refuse(&self, listing: Listing, error: &RpcError) -> bool {
        !self.offers(listing.capability())
            || (listing == Listing::Templates && error.value()["code"] == METHOD_NOT_FOUND)
    }

    /// Why this connection may not call a tool, if it may not.
    pub fn exclusion(&self, tool: &Value) -> Option<String> {
        let mirrors_arguments = self.is_modern() && self.wire() == Wire::Http;
        if mirrors_arguments { invalid_annotation(&tool["inputSchema"]) } else { None }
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
        match self.complete("tools/call", params.clone()).await {
            // It was refused unread. The tool's definition, which names the headers, may have changed.
            Err(Failure::Refused(error))
                if self.is_modern()
                    && self.wire() == Wire::Http
                    && error.value()["code"] == HEADER_MISMATCH =>
            {
                self.list(Listing::Tools).await?;
                self.complete("tools/call", params).await
            }
            outcome => outcome,
        }
    }

    /// A request through to its final result, however many rounds that takes.
    pub async fn complete(
        &self,
        method: &str,
        params: RawObject,
    ) -> Result<Box<RawValue>, Failure> {
        let asks_for_legacy_task = params.raw("task").is_some();
        let mut next = params.clone();
        for _ in 0..MAX_ROUNDS {
            let result = self.request(method, next).await?;
            let fields = RawObject::members_of(&result);
            let result_type: String = fields.get("resultType").unwrap_or_default();
            if result_type == "task" {
                return self.follow_task(fields).await;
            }
            if asks_for_legacy_task && let Some(task) = fields.get("task") {
                return self.follow_task(task).await;
            }
            if result_type != "input_required" {
                return Ok(result);
            }
            next = self.with_inputs(params.clone(), &fields, &mut HashSet::new()).await?;
            if let Some(state) = fields.raw("requestState") {
                next = next.with("requestState", state);
            }
        }
        let message = text!(
            "The server still asks for input after {MAX_ROUNDS} rounds.",
            "经过 {MAX_ROUNDS} 轮之后服务器仍在请求输入。"
        );
        Err(Problem::new(Code::EndlessRounds, message).into())
    }

    /// Adds the peer's answers to what a result or a task asks. A task asks again at each poll, so
    /// the keys in `answered` are passed over.
    pub(super) async fn with_inputs(
        &self,
        params: RawObject,
        asking: &RawObject,
        answered: &mut HashSet<String>,
    ) -> Result<RawObject, Failure> {
        let mut responses = RawObject::default();
        for (key, request) in asking.get::<RawObject>("inputRequests").unwrap_or_default().0 {
            if answered.insert(key.clone()) {
                responses.0.insert(key, self.ask_peer(&RawObject::members_of(&request)).await?);
            }
        }
        Ok(if responses.0.is_empty() { params } else { params.with("inputResponses", &responses) })
    }

    async fn ask_peer(&self, request: &RawObject) -> Result<Box<RawValue>, Problem> {
        let method: String = request.get("method").unwrap_or_default();
        let params = request.get("params").unwrap_or_default();
        let answer = self.peer.answer(method.clone(), params).await;
        answer.map_err(|error| input_not_given(&method, &error))
    }

    pub async fn set_log_level(&self, level: &str) -> Result<(), Failure> {
        *self.log_level.lock() = Some(level.to_owned());
        if !self.is_modern() && self.offers("logging") {
            self.request("logging/setLevel", RawObject::default().with("level", level)).await?;
        }
        Ok(())
    }

    /// Asks to be told of list changes, and of updates to these resources in place of the
    /// `previous` ones. In the modern era that is one long request, which lasts until it is
    /// dropped.
    pub async fn subscribe(
        &self,
        resources: &[String],
        previous: &[String],
    ) -> Result<(), Failure> {
        if self.is_modern() {
            return self.listen(resources).await;
        }
        for uri in resources.iter().filter(|uri| !previous.contains(uri)) {
            self.request("resources/subscribe", RawObject::default().with("uri", uri)).await?;
        }
        for uri in previous.iter().filter(|uri| !resources.contains(uri)) {
            self.request("resources/unsubscribe", RawObject::default().with("uri", uri)).await?;
        }
        Ok(())
    }

    async fn listen(&self, resources: &[String]) -> Result<(), Failure> {
        let mut wanted = RawObject::default();
        for list in ["tools", "prompts", "resources"] {
            if self.greeting.capabilities[list]["listChanged"] == true {
                wanted = wanted.with(&format!("{list}ListChanged"), &true);
            }
        }
        if !resources.is_empty() {
            wanted = wanted.with("resourceSubscriptions", resources);
        }
        if !wanted.0.is_empty() {
            let params = RawObject::default().with("notifications", &wanted);
            self.request("subscriptions/listen", params).await?;
        }
        Ok(())
    }
}

fn no_list(listing: Listing, result: &str) -> Problem {
    let (method, key) = (listing.method(), listing.key());
    let message = text!(
        "The answer to {method} has no list named {key}.",
        "{method} 的应答中没有名为 {key} 的数组。"
    );
    Problem::new(Code::ListShape, message).evidence(&result[..result.floor_char_boundary(500)])
}

fn endless_pages(listing: Listing) -> Problem {
    let method = listing.method();
    let message = text!(
        "{method} pages for ever: a cursor came twice, or there are over {MAX_PAGES} pages.",
        "{method} 的分页没有尽头：游标重复，或超过了 {MAX_PAGES} 页。"
    );
    let fix = text!("Leave nextCursor out of the last page.", "请不要在最后一页返回 nextCursor。");
    Problem::new(Code::EndlessPages, message).fix(fix)
}

fn input_not_given(method: &str, error: &RpcError) -> Problem {
    let message = text!(
        "The server needs an answer to {method}, and none was given.",
        "服务器需要 {method} 的应答，但没有得到。"
    );
    let fix = text!(
        "Make the call in the window's playground, and answer there.",
        "请在窗口的调试台中调用并作答。"
    );
    Problem::new(Code::InputNotGiven, message).fix(fix).evidence(error.0.get())
}
