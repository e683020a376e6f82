use super::*;

pub const RULE: Rule = Rule { code: Code::LengthFraming, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let header = case
        .received()
        .find(|(seen, _)| seen.excerpt().to_lowercase().starts_with("content-length:"));
    let message = text!(
        "The server uses Content-Length headers, but MCP on stdio is one JSON message per line.",
        "服务器使用 Content-Length 头分帧，而 MCP 的 stdio 是每行一条 JSON 消息。"
    );
    let hit = Hit::new(
        Weight::Cause,
        message,
        text!(
            "Have it read and write lines, or use an official SDK's transport.",
            "请让它按行读写，或使用官方 SDK 的传输层。"
        ),
    );
    match header {
        Some((seen, _)) => hit.seen(seen).only(),
        None => hit
            .only()
            .filter(|_| case.setup.is_some_and(|setup| setup.trials.answers_length_framing)),
    }
}
