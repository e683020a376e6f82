use super::*;

pub const RULE: Rule = Rule { code: Code::OpenaiSchema, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let clients = case.clients(|client| client.protocol.apis.contains(&Api::Chat))?;
    let hit = |(name, tool): (&str, &Value)| {
        let lacking = |(path, node): (String, &Value)| match node["type"].as_str()? {
            "array" if node.get("items").is_none() => Some((path, "items")),
            "object" if path.is_empty() && node.get("properties").is_none() => {
                Some((path, "properties"))
            }
            _ => None,
        };
        let (path, keyword) =
            crate::schema::subschemas(&tool["inputSchema"]).into_iter().find_map(lacking)?;
        let message = text!(
            "inputSchema{path} of the tool {name} has no {keyword}. That is \
             legal, but OpenAI-style models in {clients} refuse it.",
            "工具 {name} 的 inputSchema{path} 没有 {keyword}。这是合法的，但 {clients} 中 OpenAI 风格的模型会拒绝。"
        );
        Some(
            Hit::new(
                Weight::Warning,
                message,
                text!("Add \"{keyword}\": {{}}.", "请加上 \"{keyword}\": {{}}。"),
            )
            .evidence(format!("inputSchema{path}")),
        )
    };
    Some(case.offered().filter_map(hit).collect())
}
