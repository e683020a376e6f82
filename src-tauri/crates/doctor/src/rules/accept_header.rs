use super::*;
use mcplumb_clients::Pair;

pub const RULE: Rule = Rule {
    code: "accept-header",
    layer: Layer::Transport,
    about: "The entry's own `Accept` header lacks one of the two types that MCP needs.",
    check,
};

fn check(case: &Case) -> Option<Vec<Hit>> {
    let mut server = case.setup?.server.clone();
    let is_narrow = |header: &mut Pair| {
        header.name.eq_ignore_ascii_case("accept")
            && !(header.value.contains("application/json") && header.value.contains("text/event-stream"))
    };
    let header = server.headers.extract_if(.., is_narrow).next()?;
    let message = text!(
        "The entry replaces the Accept header with one that strict servers refuse.",
        "条目把 Accept 请求头改成了严格的服务器会拒绝的值。"
    );
    Hit::new(
        Weight::Cause,
        message,
        text!("Remove it; the client sends the right one.", "请删除它；客户端会发送正确的值。"),
    )
    .evidence(format!("Accept: {}", header.value))
    .server(server, true)
    .only()
}
