use serde_json::Value;

use super::{Reply, TokenUsage, ToolCall, append, items, string};

/// Vendors differ on its name.
const REASONING: [&str; 2] = ["reasoning_content", "reasoning"];
const DETAILS: &str = "reasoning_details";
/// The members of a detail that come in pieces.
const DETAIL_TEXTS: [&str; 2] = ["text", "summary"];

impl Reply {
    /// `message` is the event's delta, or the whole message.
    pub(super) fn read_chat(&mut self, event: &Value, message: &Value) {
        self.recognised |= message.is_object();
        if let Some(reason) = event["choices"][0]["finish_reason"].as_str() {
            self.finished = true;
            self.stop_reason = Some(reason.to_owned());
        }
        if let usage @ Value::Object(_) = &event["usage"] {
            self.usage = TokenUsage {
                input: usage["prompt_tokens"].as_u64(),
                cached: usage["prompt_tokens_details"]["cached_tokens"].as_u64(),
                output: usage["completion_tokens"].as_u64(),
            };
        }
        self.text += string(&message["content"]);
        for name in REASONING {
            let Some(piece) = message[name].as_str() else { continue };
            self.has_begun |= !piece.is_empty();
            append(self.other_members.entry(name).or_insert(Value::Null), piece);
        }
        for detail in items(&message[DETAILS]) {
            self.add_detail(detail);
        }
        if message["extra_content"].is_object() {
            self.other_members.insert("extra_content".into(), message["extra_content"].clone());
        }
        for part in items(&message["tool_calls"]) {
            self.extend_call(part);
        }
    }

    fn add_detail(&mut self, detail: &Value) {
        let Some(members) = detail.as_object() else { return };
        self.has_begun = true;
        let all = self.other_members.entry(DETAILS).or_insert(Value::Array(Vec::new()));
        let Value::Array(details) = all else { return };
        let is_continued = |last: &&mut Value| {
            last["type"] == detail["type"]
                && last["index"] == detail["index"]
                && detail.get("data").is_none()
        };
        let Some(last) = details.last_mut().filter(is_continued) else {
            return details.push(detail.clone());
        };
        for (name, value) in members {
            if DETAIL_TEXTS.contains(&name.as_str()) {
                append(&mut last[name], string(value));
            } else if !value.is_null() && *value != "" {
                last[name] = value.clone();
            }
        }
    }

    fn extend_call(&mut self, part: &Value) {
        let id = string(&part["id"]);
        let last = self.calls.len().saturating_sub(1);
        let index = part["index"].as_u64().map_or(last, |index| index as usize);
        // Gemini gives every call the same index, or none.
        let is_known = self.calls.get(index).is_some_and(|call| id.is_empty() || call.id == id);
        if !is_known {
            self.calls.push(ToolCall { id: id.into(), ..ToolCall::default() });
        }
        let index = if is_known { index } else { self.calls.len() - 1 };
        let call = &mut self.calls[index];
        call.name += string(&part["function"]["name"]);
        call.arguments += string(&part["function"]["arguments"]);
        if part["extra_content"].is_object() {
            call.extra_content = Some(part["extra_content"].clone());
        }
    }
}
