use super::*;
use mcplumb_mcp::Direction;

pub const RULE: Rule = Rule { code: Code::SessionExpired, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let had_session = |refusal: &Seen| {
        let is_request = |seen: &&Seen| {
            seen.frame.direction == Direction::ToServer
                && (seen.exchange, seen.frame.http_exchange)
                    == (refusal.exchange, refusal.frame.http_exchange)
        };
        case.frames
            .iter()
            .filter(is_request)
            .filter_map(|seen| seen.frame.head.as_ref())
            .any(|head| head.method == "POST" && head.header("mcp-session-id").is_some())
    };
    let refusal = case.frames.iter().find(|seen| {
        seen.frame.head.as_ref().is_some_and(|head| head.status == Some(404)) && had_session(seen)
    })?;
    let message = text!(
        "The server no longer knew the session, after a restart or behind a load balancer.",
        "服务器已不认识该会话，可能是重启过，或位于负载均衡之后。"
    );
    Hit::new(
        Weight::Warning,
        message,
        text!(
            "Reconnect the client, or make the server stateless. mcplumb's bridge starts a new session by itself.",
            "请让客户端重新连接，或把服务器改为无状态。mcplumb 的桥接会自动建立新会话。"
        ),
    )
    .seen(refusal)
    .only()
}
