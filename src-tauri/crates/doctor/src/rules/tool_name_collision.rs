use super::*;

pub const RULE: Rule = Rule { code: Code::ToolNameCollision, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let mut seen = std::collections::HashMap::new();
    let cleaned = |name: &str| name.replace(|letter| !is_api_character(letter), "_");
    let (first, second) =
        case.offered().find_map(|(name, _)| Some((seen.insert(cleaned(name), name)?, name)))?;
    let message = text!(
        "The tools {first} and {second} end up with the same name in some clients, which can then call only one.",
        "在某些客户端中，工具 {first} 和 {second} 最终同名，因此只有一个能被调用。"
    );
    Hit::new(
        if first == second { Weight::Error } else { Weight::Warning },
        message,
        text!(
            "Give them distinct names of letters, digits, _ and -.",
            "请用字母、数字、_ 和 - 为它们取不同的名称。"
        ),
    )
    .only()
}
