//! What a tool takes of a model's context, and whether it has changed.

use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

/// An estimate: each vendor has its own tokenizer and wraps the definition in its own way. This is `o200k_base`.
pub fn tokens(tool: &Value) -> usize {
    const LONGEST: usize = 64 * 1024;
    let definition =
        json!({ "name": tool["name"], "description": tool["description"], "input_schema": tool["inputSchema"] })
            .to_string();
    // The tokenizer is slow on one endless word, so a giant is scaled from its start.
    let start = &definition[..definition.floor_char_boundary(LONGEST)];
    tiktoken_rs::o200k_base_singleton().encode_ordinary(start).len() * definition.len()
        / start.len()
}

/// A tool whose description or schema differs from when it was last seen.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "ToolChange")]
pub struct ToolChange {
    pub tool: String,
    pub diff: String,
}
