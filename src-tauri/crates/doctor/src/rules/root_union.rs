use super::*;

pub const RULE: Rule = Rule {
    code: "root-union",
    layer: Layer::Tools,
    about: "An input schema has `anyOf`, `oneOf` or `allOf` at its root, which Anthropic's API refuses.",
    check,
};

fn check(case: &Case) -> Option<Vec<Hit>> {
    let clients = case.clients(|client| client.habits.apis.contains(&Api::Anthropic))?;
    let hit = |(name, tool): (&str, &Value)| {
        let keyword =
            ["anyOf", "oneOf", "allOf"].into_iter().find(|keyword| tool["inputSchema"].get(keyword).is_some())?;
        let message = text!(
            "The tool {name} has {keyword} at the root of its schema. With \
             Anthropic's API, every prompt in {clients} then fails with a 400.",
            "工具 {name} 的 schema 根部有 {keyword}。使用 Anthropic API 时，{clients} 的每次提问都会因此返回 400。"
        );
        let fix = text!(
            "Move the union into a property. Until then, switch the tool off.",
            "请把联合类型移到某个属性中。在此之前请关闭该工具。"
        );
        Some(
            Hit::new(certain_if_only(case, Api::Anthropic), message, fix)
                .evidence(format!("inputSchema/{keyword}"))
                .repair(Remedy::DisableTool(name.into()), false),
        )
    };
    Some(case.offered().filter_map(hit).collect())
}
