use super::*;

pub const RULE: Rule = Rule { code: Code::BufferedStream, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    case.failed_with(&[Code::NoAnswer])?;
    let is_empty_stream = |seen: &&Seen| {
        seen.frame.bytes.is_empty()
            && seen.frame.head.as_ref().is_some_and(|head| {
                head.status == Some(200)
                    && head.header("content-type").is_some_and(|kind| kind.contains("event-stream"))
            })
    };
    let head = case.frames.iter().find(is_empty_stream)?.frame.head.as_ref()?;
    let message = text!(
        "The response's headers came, but no event followed. Something on the way may be holding the stream back.",
        "响应头已到达，但之后没有任何事件。途中可能有环节缓冲了事件流。"
    );
    let fix = text!(
        "Turn off buffering and compression for this path in the tunnel or proxy \
         (nginx: proxy_buffering off), and flush after each event.",
        "请在隧道或代理中为该路径关闭缓冲和压缩（nginx：proxy_buffering off），并在每个事件后刷新。"
    );
    Hit::new(Weight::Cause, message, fix)
        .evidence(
            head.headers
                .iter()
                .map(|(name, value)| format!("{name}: {value}\n"))
                .collect::<String>(),
        )
        .only()
}
