use serde_json::{Value, json};

use super::{Reply, ToolCall, append, items, string};

impl Reply {
    pub(super) fn read_anthropic(&mut self, event: &Value) {
        match string(&event["type"]) {
            "message_start" => {
                self.recognised = true;
                self.read_end_and_usage(&event["message"], &event["message"]["usage"]);
            }
            "content_block_start" => self.start_block(&event["content_block"]),
            "content_block_delta" => self.extend_block(&event["delta"]),
            "message_delta" => self.read_end_and_usage(&event["delta"], &event["usage"]),
            "message_stop" => self.finished = true,
            _ => {}
        }
    }

    pub(super) fn read_whole_anthropic(&mut self, message: &Value) {
        self.recognised = message["content"].is_array();
        for block in items(&message["content"]) {
            self.start_block(block);
        }
        self.read_end_and_usage(message, &message["usage"]);
    }

    fn start_block(&mut self, block: &Value) {
        if !block.is_object() {
            return;
        }
        self.has_begun |= block["type"] != "text";
        self.text += string(&block["text"]);
        if block["type"] == "tool_use" {
            // In a stream the input is mostly empty here, and follows in pieces.
            let has_input = block["input"].as_object().is_some_and(|input| !input.is_empty());
            self.calls.push(ToolCall {
                id: string(&block["id"]).into(),
                name: string(&block["name"]).into(),
                arguments: if has_input { block["input"].to_string() } else { String::new() },
                extra_content: None,
            });
        }
        self.parts.push(block.clone());
    }

    fn extend_block(&mut self, delta: &Value) {
        self.text += string(&delta["text"]);
        for (kind, member) in
            [("text", "text"), ("thinking", "thinking"), ("thinking", "signature")]
        {
            let Some(piece) = delta[member].as_str() else { continue };
            self.has_begun |= kind == "thinking";
            // Some gateways leave out the event that starts a block.
            if self.parts.last().is_none_or(|block| block["type"] != kind) {
                self.parts.push(json!({ "type": kind, kind: "" }));
            }
            let last = self.parts.len() - 1;
            append(&mut self.parts[last][member], piece);
        }
        if self.parts.last().is_some_and(|block| block["type"] == "tool_use")
            && let Some(call) = self.calls.last_mut()
        {
            call.arguments += string(&delta["partial_json"]);
        }
    }

    /// Its `input_tokens` leaves out what was read from the cache or written to it.
    fn read_end_and_usage(&mut self, message: &Value, usage: &Value) {
        if let Some(reason) = message["stop_reason"].as_str() {
            self.stop_reason = Some(reason.to_owned());
        }
        let cached = usage["cache_read_input_tokens"].as_u64();
        let written = usage["cache_creation_input_tokens"].as_u64();
        let parts = [usage["input_tokens"].as_u64(), cached, written];
        let input = parts.into_iter().flatten().reduce(u64::saturating_add);
        // A later event may repeat only some of them.
        self.usage.input = self.usage.input.max(input);
        self.usage.cached = self.usage.cached.max(cached);
        self.usage.output = self.usage.output.max(usage["output_tokens"].as_u64());
    }
}
