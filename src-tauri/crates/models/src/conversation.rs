//! One conversation, written as each API wants it.

use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::{Api, Reply};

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
    /// Each is a call's id, its output, and whether it failed.
    Results(Vec<(String, String, bool)>),
}

impl Conversation {
    pub(crate) fn body(&self, api: Api, model: &str) -> Value {
        let messages: Vec<Value> = self.turns.iter().flat_map(|turn| messages(api, turn)).collect();
        let mut body = match api {
            Api::Anthropic => {
                json!({ "model": model, "stream": true, "max_tokens": self.max_tokens, "messages": messages })
            }
            Api::Chat => json!({ "model": model, "stream": true, "messages": messages }),
            Api::Responses => {
                json!({ "model": model, "stream": true, "store": false, "input": messages })
            }
        };
        let tools = self.tools.iter().map(|Tool { name, description, schema }| match api {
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
        });
        if !self.tools.is_empty() {
            body["tools"] = tools.collect();
        }
        body
    }
}

fn messages(api: Api, turn: &Turn) -> Vec<Value> {
    match (api, turn) {
        (Api::Responses, Turn::User(text)) => {
            vec![json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": text }] })]
        }
        (_, Turn::User(text)) => vec![json!({ "role": "user", "content": text })],
        (Api::Anthropic, Turn::Model(reply)) => {
            let text = (!reply.text.is_empty()).then(|| json!({ "type": "text", "text": reply.text }));
            let input =
                |arguments: &str| RawValue::from_string(arguments.to_owned()).map_or(json!({}), |input| json!(input));
            let calls = reply.calls.iter().map(
                |call| json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": input(&call.arguments) }),
            );
            vec![json!({ "role": "assistant", "content": text.into_iter().chain(calls).collect::<Value>() })]
        }
        (Api::Chat, Turn::Model(reply)) => {
            let calls = reply.calls.iter().map(|call| {
                json!({
                    "id": call.id,
                    "type": "function",
                    "function": { "name": call.name, "arguments": call.arguments },
                })
            });
            let mut message =
                json!({ "role": "assistant", "content": reply.text, "tool_calls": calls.collect::<Value>() });
            // Reasoning models refuse a tool result unless their reasoning comes back with the call.
            if !reply.reasoning.is_empty() {
                message["reasoning_content"] = reply.reasoning.as_str().into();
            }
            vec![message]
        }
        (Api::Responses, Turn::Model(reply)) => {
            let text = (!reply.text.is_empty()).then(|| {
                json!({
                    "type": "message",
                    "role": "assistant",
                    "content": [{ "type": "output_text", "text": reply.text }],
                })
            });
            let calls = reply.calls.iter().map(|call| {
                json!({
                    "type": "function_call",
                    "call_id": call.id,
                    "name": call.name,
                    "arguments": call.arguments,
                })
            });
            text.into_iter().chain(calls).collect()
        }
        (Api::Anthropic, Turn::Results(results)) => {
            let blocks = results.iter().map(|(id, output, failed)| {
                json!({
                    "type": "tool_result",
                    "tool_use_id": id,
                    "content": output,
                    "is_error": failed,
                })
            });
            vec![json!({ "role": "user", "content": blocks.collect::<Value>() })]
        }
        (Api::Chat, Turn::Results(results)) => results
            .iter()
            .map(|(id, output, _)| json!({ "role": "tool", "tool_call_id": id, "content": output }))
            .collect(),
        (Api::Responses, Turn::Results(results)) => results
            .iter()
            .map(|(id, output, _)| json!({ "type": "function_call_output", "call_id": id, "output": output }))
            .collect(),
    }
}
