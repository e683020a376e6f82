use super::*;

pub const RULE: Rule = Rule { code: Code::HeaderAnnotation, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let hit = |(name, tool): (&str, &Value)| {
        let annotation = mcplumb_mcp::invalid_annotation(&tool["inputSchema"])?;
        let message = text!(
            "Modern HTTP clients leave out the tool {name}: its header annotation is invalid.",
            "新版 HTTP 客户端会忽略工具 {name}：它的请求头注解无效。"
        );
        Some(
            Hit::new(
                Weight::Warning,
                message,
                text!(
                    "Use a unique header name, on a string, integer or boolean property.",
                    "请使用唯一的请求头名称，并只用于字符串、整数或布尔属性。"
                ),
            )
            .evidence(annotation),
        )
    };
    Some(case.offered().filter_map(hit).collect())
}
