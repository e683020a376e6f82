use super::*;

pub const RULE: Rule = Rule { code: Code::ToolNameCharacters, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let (name, _) = case
        .offered()
        .find(|(name, tool)| tool["name"].is_string() && !name.chars().all(is_api_character))?;
    let clients = case.clients(|client| !client.protocol.cleans_tool_names)?;
    let message = text!(
        "The name {name} is legal in MCP, but {clients} passes it on as it is, and the model's API refuses it.",
        "名称 {name} 在 MCP 中是合法的，但 {clients} 会原样传递，而模型 API 会拒绝。"
    );
    let hit = Hit::new(
        if case.client.is_some() { Weight::Error } else { Weight::Warning },
        message,
        text!(
            "Use only letters, digits, _ and -. Until then, switch the tool off.",
            "请只使用字母、数字、_ 和 -。在此之前请关闭该工具。"
        ),
    );
    hit.evidence(name).remedy(Remedy::DisableTool(name.into())).only()
}
