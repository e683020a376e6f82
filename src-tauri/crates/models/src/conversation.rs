//! One conversation, written as each API wants it.

use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::{Api, Reply, ToolCall};

#[derive(Clone, Default)]
pub struct Conversation {
    pub tools: Vec<Tool>,
    pub turns: Vec<Turn>,
    /// Sent only to the API that requires it: the others disagree on its name.
    pub max_tokens: u32,
}

#[derive(Clone)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Clone)]
pub enum Turn {
    User(String),
    Model(Reply),
    ToolResults(Vec<ToolResult>),
}

#[derive(Clone)]
pub struct ToolResult {
    pub call_id: String,
    pub output: String,
    pub is_error: bool,
}

impl Conversation {
    pub(crate) fn body(&self, api: Api, model: &str) -> Value {
        let messages: Vec<Value> = self.turns.iter().flat_map(|turn| messages(api, turn)).collect();
        let mut body = match api {
            Api::Anthropic => json!({
                "model": model,
                "stream": true,
                "max_tokens": self.max_tokens,
                "messages": messages,
            }),
            Api::Chat => json!({ "model": model, "stream": true, "messages": messages }),
            Api::Responses => {
                json!({ "model": model, "stream": true, "store": false, "input": messages })
            }
        };
        if !self.tools.is_empty() {
            body["tools"] = self.tools.iter().map(|tool| tool_definition(api, tool)).collect();
        }
        body
    }
}

fn tool_definition(api: Api, Tool { name, description, schema }: &Tool) -> Value {
    match api {
        Api::Anthropic => {
            json!({ "name": name, "description": description, "input_schema": schema })
        }
        Api::Chat => json!({
            "type": "function",
            "function": { "name": name, "description": description, "parameters": schema },
        }),
        Api::Responses => json!({
            "type": "function",
            "name": name,
            "description": description,
            "parameters": schema,
            "strict": false,
        }),
    }
}

fn messages(api: Api, turn: &Turn) -> Vec<Value> {
    match turn {
        Turn::User(text) => vec![user_message(api, text)],
        Turn::Model(reply) => match api {
            Api::Anthropic => vec![anthropic_reply(reply)],
            Api::Chat => vec![chat_reply(reply)],
            Api::Responses => responses_reply(reply),
        },
        Turn::ToolResults(results) => result_messages(api, results),
    }
}

fn user_message(api: Api, text: &str) -> Value {
    match api {
        Api::Anthropic | Api::Chat => json!({ "role": "user", "content": text }),
        Api::Responses => json!({
            "type": "message",
            "role": "user",
            "content": [{ "type": "input_text", "text": text }],
        }),
    }
}

fn anthropic_reply(reply: &Reply) -> Value {
    let mut blocks = Vec::new();
    if !reply.text.is_empty() {
        blocks.push(json!({ "type": "text", "text": reply.text }));
    }
    for ToolCall { id, name, arguments } in &reply.calls {
        // A call without arguments leaves them empty, which is no JSON.
        let input = match RawValue::from_string(arguments.clone()) {
            Ok(input) => json!(input),
            Err(_) => json!({}),
        };
        blocks.push(json!({ "type": "tool_use", "id": id, "name": name, "input": input }));
    }
    json!({ "role": "assistant", "content": blocks })
}

fn chat_reply(reply: &Reply) -> Value {
    let mut calls = Vec::new();
    for ToolCall { id, name, arguments } in &reply.calls {
        let function = json!({ "name": name, "arguments": arguments });
        calls.push(json!({ "id": id, "type": "function", "function": function }));
    }
    let mut message = json!({ "role": "assistant", "content": reply.text, "tool_calls": calls });
    // Reasoning models refuse a tool result unless their reasoning comes back with the call.
    if !reply.reasoning.is_empty() {
        message["reasoning_content"] = reply.reasoning.as_str().into();
    }
    message
}

fn responses_reply(reply: &Reply) -> Vec<Value> {
    let mut items = Vec::new();
    if !reply.text.is_empty() {
        items.push(json!({
            "type": "message",
            "role": "assistant",
            "content": [{ "type": "output_text", "text": reply.text }],
        }));
    }
    for ToolCall { id, name, arguments } in &reply.calls {
        items.push(json!({
            "type": "function_call",
            "call_id": id,
            "name": name,
            "arguments": arguments,
        }));
    }
    items
}

fn result_messages(api: Api, results: &[ToolResult]) -> Vec<Value> {
    let items: Vec<_> = results.iter().map(|result| result_item(api, result)).collect();
    match api {
        Api::Anthropic => vec![json!({ "role": "user", "content": items })],
        Api::Chat | Api::Responses => items,
    }
}

fn result_item(api: Api, ToolResult { call_id, output, is_error }: &ToolResult) -> Value {
    match api {
        Api::Anthropic => json!({
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": output,
            "is_error": is_error,
        }),
        Api::Chat => json!({ "role": "tool", "tool_call_id": call_id, "content": output }),
        Api::Responses => {
            json!({ "type": "function_call_output", "call_id": call_id, "output": output })
        }
    }
}
