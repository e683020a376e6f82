//! What an agent is told of the tools. It is in each request to the model, so it is short.

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value, json};

pub const LIST_SERVERS: &str = "list_servers";
pub const DOCTOR: &str = "doctor";
pub const PREVIEW_FIX: &str = "preview_fix";
pub const APPLY_FIX: &str = "apply_fix";
pub const SEARCH_TRAFFIC: &str = "search_traffic";
pub const READ_EXCHANGE: &str = "read_exchange";

pub fn all() -> Vec<Tool> {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let number = |description: &str| json!({ "type": "integer", "description": description });
    let cursor = number("The last answer's next_cursor");
    let fix = json!({ "fix": number("A finding's fix_id, from doctor") });
    let reads = ToolAnnotations::new().read_only(true).open_world(false);
    vec![
        tool(
            LIST_SERVERS,
            "List the MCP servers of every AI client, with their last known health. Starts nothing.",
            json!({ "filter": text("Words in a server's address, status or command"), "cursor": cursor }),
            &[],
        )
        .annotate(reads.clone()),
        tool(
            DOCTOR,
            "Start the servers as their clients would, and name each failure's cause and fix. \
             Calls none of their tools, and changes no config.",
            json!({ "server": text("An address such as codex/github. Default: all"), "cursor": cursor }),
            &[],
        )
        .annotate(ToolAnnotations::new().read_only(true)),
        tool(PREVIEW_FIX, "Show the diff of one of the doctor's fixes. Writes nothing.", fix.clone(), &["fix"])
            .annotate(reads.clone()),
        tool(APPLY_FIX, "Write a fix exactly as preview_fix showed it. The user can undo it.", fix, &["fix"])
            .annotate(ToolAnnotations::new().read_only(false).destructive(false).open_world(false)),
        tool(
            SEARCH_TRAFFIC,
            "Find recorded exchanges between clients and servers, newest first.",
            json!({
                "text": text("Words that the messages must all hold"),
                "server": text("A name, or an address such as codex/github"),
                "tool": text("A tool's name"),
                "failed": { "type": "boolean", "description": "Only errors" },
                "cursor": cursor,
            }),
            &[],
        )
        .annotate(reads.clone()),
        tool(
            READ_EXCHANGE,
            "Read the messages of one exchange.",
            json!({ "id": number("From search_traffic, or a finding's exchange"), "cursor": cursor }),
            &["id"],
        )
        .annotate(reads),
    ]
}

fn tool(
    name: &'static str,
    description: &'static str,
    properties: Value,
    required: &[&str],
) -> Tool {
    let mut schema = Map::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties);
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    Tool::new(name, description, schema)
}
