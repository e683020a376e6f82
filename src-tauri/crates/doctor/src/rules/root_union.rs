use super::*;

pub const RULE: Rule = Rule { code: Code::RootUnion, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let clients = case.clients(|client| client.protocol.apis.contains(&Api::Anthropic))?;
    let hit = |(name, tool): (&str, &Value)| {
        let keyword = ["anyOf", "oneOf", "allOf"]
            .into_iter()
            .find(|keyword| tool["inputSchema"].get(keyword).is_some())?;
        let message = text!(
            "The tool {name} has {keyword} at the root of its schema, which Anthropic's API refuses. \
             Unless {clients} rewrites the schema, every prompt then fails with a 400.",
            "工具 {name} 的 schema 根部有 {keyword}，Anthropic API 会拒绝。除非 {clients} 改写该 schema，否则每次提问都会返回 400。"
        );
        let fix = text!(
            "Move the union into a property. Until then, switch the tool off.",
            "请把联合类型移到某个属性中。在此之前请关闭该工具。"
        );
        Some(
            Hit::new(Weight::Warning, message, fix)
                .evidence(format!("inputSchema/{keyword}"))
                .remedy(Remedy::DisableTool(name.into())),
        )
    };
    Some(case.offered().filter_map(hit).collect())
}
