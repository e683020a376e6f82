//! MCP Apps: the extension by which a tool comes with a page.

mod blocked_load;
mod page;
mod policy;

use serde_json::{Value, json};

pub use blocked_load::BlockedLoad;
pub use page::Page;
pub use policy::Policy;

pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
const PAGE_TYPE: &str = "text/html;profile=mcp-app";

/// What a host that shows pages declares under `extensions`.
pub fn extensions() -> Value {
    json!({ EXTENSION: { "mimeTypes": [PAGE_TYPE] } })
}

pub fn page_uri(tool: &Value) -> Option<&str> {
    let meta = &tool["_meta"];
    meta["ui"]["resourceUri"]
        .as_str()
        .or(meta["ui/resourceUri"].as_str())
        .filter(|uri| !uri.is_empty())
}

pub fn is_for_model(tool: &Value) -> bool {
    is_visible_to(tool, "model")
}

pub fn is_for_page(tool: &Value) -> bool {
    is_visible_to(tool, "app")
}

fn is_visible_to(tool: &Value, party: &str) -> bool {
    match tool["_meta"]["ui"]["visibility"].as_array() {
        Some(parties) => parties.iter().any(|listed| listed == party),
        None => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_named_in_the_new_or_the_old_way() {
        let new = json!({ "_meta": { "ui": { "resourceUri": "ui://a" }, "ui/resourceUri": "x" } });
        assert_eq!(page_uri(&new), Some("ui://a"));
        assert_eq!(page_uri(&json!({ "_meta": { "ui/resourceUri": "ui://b" } })), Some("ui://b"));
        assert_eq!(page_uri(&json!({ "name": "plain" })), None);
    }

    #[test]
    fn a_tool_is_for_both_unless_it_says_otherwise() {
        let seen_by = |visibility| {
            let tool = json!({ "_meta": { "ui": { "visibility": visibility } } });
            (is_for_model(&tool), is_for_page(&tool))
        };
        assert_eq!(seen_by(Value::Null), (true, true));
        assert_eq!(seen_by(json!(["app"])), (false, true));
        assert_eq!(seen_by(json!(["model"])), (true, false));
        assert_eq!(seen_by(json!([])), (false, false));
    }
}
