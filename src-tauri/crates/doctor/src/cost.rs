//! What a tool takes of a model's context, and whether it has changed.

use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

const MAX_TOKENIZED_BYTES: usize = 64 * 1024;

/// An estimate: each vendor has its own tokenizer and wraps the definition in its own way. This is
/// `o200k_base`.
pub fn tokens(tool: &Value) -> usize {
    let definition = json!({
        "name": tool["name"],
        "description": tool["description"],
        "input_schema": tool["inputSchema"],
    });
    let text = definition.to_string();
    // The tokenizer is slow on one endless word, so a giant is scaled from its start.
    let start = &text[..text.floor_char_boundary(MAX_TOKENIZED_BYTES)];
    let tokens_in_start = tiktoken_rs::o200k_base_singleton().encode_ordinary(start).len();
    tokens_in_start * text.len() / start.len()
}

/// A tool whose description or schema differs from when it was last seen.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "ToolChange")]
pub struct ToolChange {
    pub tool: String,
    pub diff: String,
}
