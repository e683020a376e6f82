use super::*;

pub const RULE: Rule = Rule { code: Code::ResultTooLarge, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    const LIMIT: usize = 100_000;
    let hit = |call: crate::case::Call| {
        let (seen, answer) = call.answer.filter(|(seen, _)| seen.size > LIMIT)?;
        let text_of = |blocks: Vec<Value>| {
            blocks.iter().filter_map(|block| block["text"].as_str()).map(str::len).sum()
        };
        let kilobytes = Some(answer.get("content").map_or(seen.size, text_of))
            .filter(|bytes| *bytes > LIMIT)?
            / 1000;
        let message = text!(
            "{} returned {kilobytes} kB, which is too much for a model's context.",
            "{} 返回了 {kilobytes} kB，对模型的上下文来说太多了。",
            call.tool
        );
        Some(
            Hit::new(
                Weight::Warning,
                message,
                text!(
                    "Page or filter it, or return a link to a resource.",
                    "请分页或过滤，或返回资源链接。"
                ),
            )
            .seen(seen),
        )
    };
    Some(case.calls().into_iter().filter_map(hit).collect())
}
