use super::*;

pub const RULE: Rule = Rule { code: Code::StdoutJunk, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let is_junk = |(seen, message): &(&Seen, Envelope)| {
        (message.kind == Kind::Junk || seen.frame.content == Content::Stray)
            && !seen.frame.bytes.trim_ascii().is_empty()
    };
    let (seen, message) = case
        .received()
        .find(is_junk)
        .filter(|(seen, _)| !seen.excerpt().to_lowercase().starts_with("content-length:"))?;
    let label = case.label();
    let (weight, message, fix) = if seen.frame.bytes.trim_ascii() == b"{" {
        (
            Weight::Cause,
            text!(
                "The server spreads its JSON over several lines.",
                "服务器把 JSON 分成了多行输出。"
            ),
            text!(
                "Write each message on one line, without indentation.",
                "请把每条消息写在一行内，不要缩进。"
            ),
        )
    } else if message.kind != Kind::Junk {
        (
            Weight::Cause,
            text!(
                "A message was never ended, so no client reads it.",
                "有一条消息没有结束符，因此客户端读不到它。"
            ),
            text!(
                "End a stdio message with a line feed and an event with an empty line, then flush.",
                "stdio 消息请以换行结束，事件请以空行结束，然后刷新缓冲。"
            ),
        )
    } else if seen.frame.bytes.starts_with(b"\xEF\xBB\xBF") {
        (
            Weight::Cause,
            text!(
                "The server's output starts with a byte order mark.",
                "服务器的输出以 BOM 开头。"
            ),
            text!("Write UTF-8 without one.", "请输出不带 BOM 的 UTF-8。"),
        )
    } else if Envelope::buried_answer(&seen.frame.bytes).is_some() {
        // A probe that ran into this has said so already.
        case.failure().is_none().then_some(())?;
        (
            Weight::Error,
            text!(
                "Other output shares a line with an answer, so the client never saw the answer.",
                "其他输出与应答挤在同一行，客户端因此没有收到应答。"
            ),
            text!("Print logs to stderr.", "请把日志输出到 stderr。"),
        )
    } else if case.client.is_some_and(|client| !client.protocol.tolerates_junk) {
        (
            Weight::Error,
            text!(
                "The server prints something that is not a message, and {label} fails on that.",
                "服务器输出了不是消息的内容，{label} 会因此出错。"
            ),
            text!("Print logs and banners to stderr.", "请把日志和欢迎信息输出到 stderr。"),
        )
    } else {
        (
            Weight::Warning,
            text!(
                "The server prints something that is not a message. Some clients stop a server for that.",
                "服务器输出了不是消息的内容。有些客户端会因此终止服务器。"
            ),
            text!("Print logs and banners to stderr.", "请把日志和欢迎信息输出到 stderr。"),
        )
    };
    Hit::new(weight, message, fix).seen(seen).only()
}
