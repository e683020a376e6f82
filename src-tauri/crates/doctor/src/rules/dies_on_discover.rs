use super::*;

pub const RULE: Rule = Rule { code: Code::DiesOnDiscover, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let starts = case
        .frames
        .iter()
        .filter(|seen| seen.frame.content == Content::Start && seen.exchange.is_none())
        .count();
    let newer = case
        .clients(|client| client.protocol.discovers)
        .filter(|_| starts > 1 && case.probed.is_some_and(|probed| probed.startup.is_some()))?;
    let message = text!(
        "The server does not survive server/discover, so {newer} has to start it twice.",
        "服务器无法处理 server/discover，因此 {newer} 需要启动它两次。"
    );
    Hit::new(
        Weight::Warning,
        message,
        text!(
            "Have it answer an unknown method with -32601. For Python, use mcp 1.9.4 or later.",
            "请让它对未知方法返回 -32601。Python 请使用 mcp 1.9.4 或更高版本。"
        ),
    )
    .only()
}
