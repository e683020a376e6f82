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
    Model(Box<Reply>),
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

pub(crate) fn tool_definition(api: Api, Tool { name, description, schema }: &Tool) -> Value {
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
    let mut blocks = reply.parts.clone();
    blocks.retain(|block| block["text"] != "");
    let uses = blocks.iter_mut().filter(|block| block["type"] == "tool_use");
    for (block, call) in uses.zip(&reply.calls) {
        // A call without arguments leaves them empty, which is no JSON.
        block["input"] = match RawValue::from_string(call.arguments.clone()) {
            Ok(input) => json!(input),
            Err(_) => json!({}),
        };
    }
    json!({ "role": "assistant", "content": blocks })
}

/// Reasoning models refuse a tool's result unless their reasoning comes back with the call.
fn chat_reply(reply: &Reply) -> Value {
    let mut calls = Vec::new();
    for ToolCall { id, name, arguments, extra_content } in &reply.calls {
        let function = json!({ "name": name, "arguments": arguments });
        let mut call = json!({ "id": id, "type": "function", "function": function });
        if let Some(extra_content) = extra_content {
            call["extra_content"] = extra_content.clone();
        }
        calls.push(call);
    }
    let mut message = json!({ "role": "assistant", "content": reply.text, "tool_calls": calls });
    for (name, value) in &reply.other_members {
        message[name] = value.clone();
    }
    message
}

/// Nothing is stored on the other side, so an id alone would name an item that does not exist.
fn responses_reply(reply: &Reply) -> Vec<Value> {
    let mut items = reply.parts.clone();
    for item in items.iter_mut().filter_map(Value::as_object_mut) {
        let is_sealed = item.get("encrypted_content").is_some_and(Value::is_string);
        item.retain(|name, value| {
            !value.is_null() && name != "status" && (is_sealed || name != "id")
        });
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

#[cfg(test)]
mod tests {
    use super::*;

    fn sent_back(api: Api, events: &[Value]) -> Value {
        let mut reply = Reply::default();
        for event in events {
            reply.read(api, event.to_string().as_bytes());
        }
        messages(api, &Turn::Model(Box::new(reply))).into()
    }

    #[test]
    fn thinking_blocks_go_back_in_order_with_their_signatures() {
        let start = |block| json!({ "type": "content_block_start", "content_block": block });
        let delta = |delta| json!({ "type": "content_block_delta", "delta": delta });
        let redacted = json!({ "type": "redacted_thinking", "data": "sealed" });
        let events = [
            start(json!({ "type": "thinking", "thinking": "" })),
            delta(json!({ "thinking": "Let me " })),
            delta(json!({ "thinking": "see." })),
            delta(json!({ "signature": "sig" })),
            start(redacted.clone()),
            start(json!({ "type": "text", "text": "" })),
            start(json!({ "type": "tool_use", "id": "c", "name": "echo", "input": {} })),
            delta(json!({ "partial_json": "{\"n\":1}" })),
        ];
        let wanted = json!([
            { "type": "thinking", "thinking": "Let me see.", "signature": "sig" },
            redacted,
            { "type": "tool_use", "id": "c", "name": "echo", "input": { "n": 1 } },
        ]);
        assert_eq!(sent_back(Api::Anthropic, &events)[0]["content"], wanted);
    }

    #[test]
    fn a_chat_message_goes_back_with_each_vendors_reasoning() {
        let delta = |delta| json!({ "choices": [{ "delta": delta }] });
        let detail = |text, signature: Option<&str>| json!({ "type": "reasoning.text", "index": 0, "text": text, "signature": signature });
        let signed = json!({ "google": { "thought_signature": "sig" } });
        let call =
            |id| json!({ "index": 0, "id": id, "function": { "name": "echo", "arguments": "{}" } });
        let mut first = call("a");
        first["extra_content"] = signed.clone();
        let events = [
            delta(json!({ "reasoning_content": "Hm", "reasoning_details": [detail("Hm", None)] })),
            delta(
                json!({ "reasoning_content": ".", "reasoning_details": [detail(".", Some("s"))] }),
            ),
            delta(json!({ "tool_calls": [first] })),
            delta(json!({ "tool_calls": [call("b")] })),
        ];
        let message = &sent_back(Api::Chat, &events)[0];
        assert_eq!(message["reasoning_content"], "Hm.");
        assert_eq!(message["reasoning_details"], json!([detail("Hm.", Some("s"))]));
        assert_eq!(message["tool_calls"][0]["extra_content"], signed);
        assert_eq!(message["tool_calls"][1]["id"], "b");
    }

    #[test]
    fn reasoning_items_go_back_before_their_call() {
        let done = |item| json!({ "type": "response.output_item.done", "item": item });
        let sealed =
            json!({ "type": "reasoning", "id": "rs", "encrypted_content": "x", "summary": [] });
        let call =
            json!({ "type": "function_call", "call_id": "c", "name": "echo", "arguments": "{}" });
        let mut as_sent = call.clone();
        (as_sent["id"], as_sent["status"]) = ("fc".into(), "completed".into());
        let events = [done(sealed.clone()), done(as_sent)];
        assert_eq!(sent_back(Api::Responses, &events), json!([sealed, call]));
    }
}
