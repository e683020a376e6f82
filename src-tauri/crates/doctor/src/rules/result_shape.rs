use super::*;

pub const RULE: Rule = Rule { code: Code::ResultShape, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let hit = |(name, seen, result): (String, &Seen, Value)| {
        let fault = crate::result_faults(&result, case.tool(&name)).into_iter().next()?;
        let message = text!(
            "The result of {name} is malformed at {}.",
            "{name} 的结果在 {} 处格式有误。",
            fault.path
        );
        let fix = text!(
            "Correct it in the server. The least is {{\"content\": [{{\"type\": \"text\", \"text\": \"…\"}}]}}.",
            "请在服务器中修正。最简形式是 {{\"content\": [{{\"type\": \"text\", \"text\": \"…\"}}]}}。"
        );
        Some(
            Hit::new(Weight::Error, message, fix)
                .seen(seen)
                .evidence(format!("{}: {}", fault.path, fault.message)),
        )
    };
    Some(case.results().into_iter().filter_map(hit).collect())
}
