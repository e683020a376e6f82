//! What a client and a gateway said to each other, from the bytes of both. It does no I/O.

use mcplumb_findings::{Problem, mask};
use mcplumb_web::EventParser;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::reply::{items, string};
use crate::request::Attempt;
use crate::verdict::judge;
use crate::{Api, Endpoint, KeyHeader, Reply, RequestStyle, TokenUsage, ToolCall, refusal};

const EVIDENCE_BYTES: usize = 2000;
/// How the clients that load definitions on demand start the name of a server's tool.
const SERVER_PREFIX: &str = "mcp__";

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelExchange {
    pub api: Api,
    pub model: String,
    /// Those whose definitions were sent.
    pub offered: Vec<String>,
    /// Tools, or whole servers, that the model has to search for before it can call them.
    pub only_named: Vec<String>,
    pub picked: Vec<ToolCall>,
    pub text: String,
    pub usage: TokenUsage,
    pub stop_reason: Option<String>,
    /// The gateway's refusal, or why the reply is none.
    pub problem: Option<Problem>,
}

pub struct SentRequest<'r> {
    pub url: &'r str,
    pub body: &'r [u8],
    pub has_credentials: bool,
}

impl Api {
    /// None for a request that asks no model, such as one for the list of models.
    pub fn of_url(url: &str) -> Option<Self> {
        let path = url.split('?').next()?;
        Self::ALL.into_iter().find(|api| path.ends_with(api.path()))
    }
}

impl Reply {
    /// `body` is a stream of events, or one JSON value.
    pub fn of_body(api: Api, body: &[u8]) -> Self {
        let mut reply = Self::default();
        if let Ok(whole) = serde_json::from_slice::<Value>(body) {
            reply.read_whole(api, &whole);
            return reply;
        }
        let mut parser = EventParser::default();
        for event in parser.push(body).into_iter().chain(parser.finish()) {
            reply.read(api, &event.data);
        }
        reply
    }

    pub fn is_whole(&self) -> bool {
        self.recognised && self.finished && self.error.is_none()
    }

    pub fn has_error(&self) -> bool {
        self.error.is_some()
    }
}

impl ModelExchange {
    /// Before any response.
    pub fn of_request(request: &SentRequest) -> Option<Self> {
        let body: Value = serde_json::from_slice(request.body).unwrap_or_default();
        let mut offered = Vec::new();
        add_tools("", &body["tools"], &mut offered);
        // The Responses API has some among the input, such as those that a search has found.
        for item in items(&body["input"]) {
            add_tools("", &item["tools"], &mut offered);
        }
        let mut only_named = Vec::new();
        add_names(&body, &mut only_named);
        only_named.retain(|name| !offered.contains(name));
        Some(Self {
            api: Api::of_url(request.url)?,
            model: string(&body["model"]).to_owned(),
            offered,
            only_named,
            picked: Vec::new(),
            text: String::new(),
            usage: TokenUsage::default(),
            stop_reason: None,
            problem: None,
        })
    }

    pub fn read_response(&mut self, request: &SentRequest, status: u16, body: &[u8]) {
        let reply = Reply::of_body(self.api, body);
        (self.picked, self.text) = (reply.calls.clone(), reply.text.clone());
        (self.usage, self.stop_reason) = (reply.usage, reply.stop_reason.clone());
        if status == 200 && reply.is_whole() {
            return;
        }
        // A reply's own words must not be taken for the gateway's.
        let words = match &reply.error {
            Some(error) => error.clone(),
            None if reply.recognised => String::new(),
            None => String::from_utf8_lossy(&body[..body.len().min(2 * EVIDENCE_BYTES)]).into(),
        };
        let mut words = mask::text(&words);
        words.truncate(words.floor_char_boundary(EVIDENCE_BYTES));
        let attempt = Attempt { status, reply, first_token: None, body: words };
        let endpoint = self.endpoint(request);
        self.problem = Some(refusal::explain_to_client(&endpoint, &attempt, judge(&attempt)));
    }

    fn endpoint(&self, request: &SentRequest) -> Endpoint {
        let url = request.url.split('?').next().unwrap_or_default();
        Endpoint {
            api: self.api,
            base: url.trim_end_matches(self.api.path()).to_owned(),
            // The key itself was never stored.
            key: if request.has_credentials { Some("unknown".into()) } else { None },
            key_header: KeyHeader::default(),
            model: self.model.clone(),
            style: RequestStyle::default(),
        }
    }
}

fn add_tools(namespace: &str, tools: &Value, names: &mut Vec<String>) {
    for tool in items(tools) {
        // One of the API's own has no name but its type.
        let places = [&tool["name"], &tool["function"]["name"], &tool["type"]];
        let name = places.into_iter().find_map(Value::as_str).unwrap_or_default();
        let name = format!("{namespace}{name}");
        if tool["type"] == "namespace" {
            add_tools(&format!("{name}."), &tool["tools"], names);
        } else if !names.contains(&name) {
            names.push(name);
        }
    }
}

/// They stand one to a line in the client's own texts.
fn add_names(value: &Value, names: &mut Vec<String>) {
    match value {
        Value::String(text) => {
            let lines = text.lines().skip(1).map(|line| line.trim_start_matches("- "));
            for line in lines.filter(|line| line.starts_with(SERVER_PREFIX)) {
                let name = line.split([' ', ':']).next().unwrap_or(line).to_owned();
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        Value::Array(inner) => inner.iter().for_each(|item| add_names(item, names)),
        Value::Object(members) => {
            let kind = string(&value["type"]);
            let is_of_a_tool = kind == "tool_result" || kind.ends_with("_output");
            if !is_of_a_tool && value["role"] != "tool" && value["role"] != "assistant" {
                members.values().for_each(|member| add_names(member, names));
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use mcplumb_findings::Code;
    use serde_json::json;

    use super::*;

    fn exchange(path: &str, body: Value, status: u16, response: &str) -> ModelExchange {
        let (url, body) = (format!("https://h.test/v1{path}"), body.to_string());
        let request = SentRequest { url: &url, body: body.as_bytes(), has_credentials: true };
        let mut exchange = ModelExchange::of_request(&request).unwrap();
        exchange.read_response(&request, status, response.as_bytes());
        exchange
    }

    #[test]
    fn tools_are_listed_in_each_form_that_clients_send() {
        let body = json!({
            "tools": [
                { "type": "function", "function": { "name": "a" } },
                { "type": "namespace", "name": "mcp__s", "tools": [{ "name": "b" }] },
                { "type": "tool_search", "description": "Sources:\n- mcp__later: Its notes\n" },
            ],
            "input": [
                { "type": "additional_tools", "tools": [{ "name": "c" }] },
                { "type": "function_call_output", "output": "found:\nmcp__no__tool" },
                { "role": "user", "content": "Deferred:\nmcp__t__x\nmcp__t__y" },
            ],
        });
        let read = exchange("/responses", body, 200, "");
        assert_eq!(read.offered, ["a", "mcp__s.b", "tool_search", "c"]);
        assert_eq!(read.only_named, ["mcp__later", "mcp__t__x", "mcp__t__y"]);
    }

    #[test]
    fn a_reply_without_a_stream_is_read_too() {
        let reply = json!({
            "type": "message",
            "content": [{ "type": "tool_use", "id": "1", "name": "t", "input": { "a": 1 } }],
            "stop_reason": "tool_use",
            "usage": { "input_tokens": 5, "cache_read_input_tokens": 10, "output_tokens": 2 },
        });
        let read = exchange("/messages?beta=true", json!({}), 200, &reply.to_string());
        assert_eq!((read.picked[0].name.as_str(), read.problem), ("t", None));
        assert_eq!(read.usage, TokenUsage { input: Some(15), cached: Some(10), output: Some(2) });
    }

    #[test]
    fn a_failure_is_judged_by_the_gateways_words_and_not_by_the_models() {
        let code = |status, response| {
            exchange("/chat/completions", json!({}), status, response).problem.unwrap().code
        };
        assert_eq!(code(401, r#"{"error":{"message":"Incorrect API key"}}"#), Code::BadKey);
        let cut = "data: {\"choices\":[{\"delta\":{\"content\":\"your quota\"}}]}\n\n";
        assert_eq!(code(200, cut), Code::ModelStreamCut);
    }
}
