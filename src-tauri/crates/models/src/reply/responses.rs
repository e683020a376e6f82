use serde_json::Value;

use super::{Reply, TokenUsage, ToolCall, items, string};

impl Reply {
    pub(super) fn read_responses(&mut self, event: &Value) {
        let kind = string(&event["type"]);
        self.recognised |= kind.starts_with("response.");
        match kind {
            "response.completed" | "response.incomplete" => {
                self.finished = true;
                self.read_outcome(&event["response"]);
            }
            "response.output_text.delta" => self.text += string(&event["delta"]),
            "response.output_item.added" => self.has_begun |= event["item"]["type"] != "message",
            "response.output_item.done" => self.add_item(&event["item"]),
            _ => self.has_begun |= kind.ends_with(".delta"),
        }
    }

    pub(super) fn read_whole_responses(&mut self, response: &Value) {
        self.recognised = response["output"].is_array();
        self.read_outcome(response);
    }

    fn read_outcome(&mut self, response: &Value) {
        if self.parts.is_empty() {
            for item in items(&response["output"]) {
                self.add_item(item);
            }
        }
        let reason = response["incomplete_details"]["reason"].as_str();
        self.stop_reason = reason.or(response["status"].as_str()).map(str::to_owned);
        let usage = &response["usage"];
        self.usage = TokenUsage {
            input: usage["input_tokens"].as_u64(),
            cached: usage["input_tokens_details"]["cached_tokens"].as_u64(),
            output: usage["output_tokens"].as_u64(),
        };
    }

    fn add_item(&mut self, item: &Value) {
        let kind = string(&item["type"]);
        self.has_begun |= kind != "message";
        if kind == "message" && self.text.is_empty() {
            self.text = items(&item["content"]).iter().map(|part| string(&part["text"])).collect();
        }
        if kind.ends_with("_call") {
            // A tool of the API's own has no name but its type.
            let name = item["name"].as_str().unwrap_or(kind);
            let arguments = match (&item["arguments"], &item["input"]) {
                (Value::String(text), _) | (_, Value::String(text)) => text.clone(),
                (Value::Null, _) => String::new(),
                (other, _) => other.to_string(),
            };
            self.calls.push(ToolCall {
                id: string(&item["call_id"]).into(),
                name: match item["namespace"].as_str() {
                    Some(namespace) => format!("{namespace}.{name}"),
                    None => name.to_owned(),
                },
                arguments,
                extra_content: None,
            });
        }
        if item.is_object() {
            self.parts.push(item.clone());
        }
    }
}
