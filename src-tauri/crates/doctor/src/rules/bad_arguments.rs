use super::*;

pub const RULE: Rule = Rule { code: Code::BadArguments, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let hit = |call: crate::case::Call| {
        let name = &call.tool;
        let violation = crate::violations(case.tool(name).get("inputSchema")?, &call.arguments)?
            .into_iter()
            .next()?;
        let path = &violation.path;
        let is_encoded = call
            .arguments
            .pointer(path)
            .and_then(Value::as_str)
            .and_then(|text| serde_json::from_str::<Value>(text).ok())
            .is_some_and(|inner| !inner.is_string());
        let (message, fix) = match is_encoded {
            true => (
                text!(
                    "The argument {path} of {name} arrived as JSON inside a string.",
                    "{name} 的参数 {path} 以字符串里套 JSON 的形式到达。"
                ),
                text!(
                    "Inline the schema behind its $ref, and give it an explicit type.",
                    "请把其 $ref 指向的 schema 内联，并写明 type。"
                ),
            ),
            false => (
                text!(
                    "The arguments of {name} do not fit its schema.",
                    "{name} 的参数不符合其 schema。"
                ),
                text!(
                    "Correct the call, or describe the argument better.",
                    "请修正调用，或把参数描述得更清楚。"
                ),
            ),
        };
        Some(
            Hit::new(Weight::Warning, message, fix)
                .seen(call.request)
                .evidence(format!("arguments{path}: {}", violation.message)),
        )
    };
    Some(case.calls().into_iter().filter_map(hit).collect())
}
