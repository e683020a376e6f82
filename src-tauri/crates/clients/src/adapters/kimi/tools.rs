//! Kimi Code's tools, from the requests of 2.1.0 to a Chat Completions API.

use crate::tool_offer::{ModelName, ToolOffer, cleaned, fnv_hash, start_of};

const MAX_NAME: usize = 64;

pub const OFFER: ToolOffer = ToolOffer {
    name,
    definition: |tool| tool.for_chat(tool.description(), tool.schema()),
    // Its model also gets the tools that are only for a server's page.
    drops: |_| None,
    ..ToolOffer::COMMON
};

fn name(server: &str, tool: &str) -> ModelName {
    let name = format!("mcp__{}__{}", part(server), part(tool));
    if name.len() <= MAX_NAME {
        return name.into();
    }
    // It prints the hash as a signed number, and pads that on the left of any sign.
    let hash = fnv_hash(&name).cast_signed();
    let signed = format!("{}{:x}", if hash < 0 { "-" } else { "" }, hash.unsigned_abs());
    let digits = format!("{signed:0>8}");
    format!("{}_{digits}", start_of(&name, MAX_NAME - digits.len() - 1)).into()
}

/// With no two underscores in a row.
fn part(name: &str) -> String {
    let mut letters: Vec<char> = cleaned(name).chars().collect();
    letters.dedup_by(|one, other| *one == '_' && *other == '_');
    letters.into_iter().collect()
}
