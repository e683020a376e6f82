use super::*;

pub const RULE: Rule = Rule { code: Code::RpcMisuse, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let fault = |message: &Envelope| match message.kind {
        Kind::Junk | Kind::Batch => None,
        _ if message.member("jsonrpc").map(|version| version.get()) != Some("\"2.0\"") => Some(
            text!("A message lacks \"jsonrpc\": \"2.0\".", "有消息缺少 \"jsonrpc\": \"2.0\"。"),
        ),
        _ if message.member("result").is_some() && message.member("error").is_some() => {
            Some(text!("An answer has both result and error.", "有应答同时带有 result 和 error。"))
        }
        Kind::Error
            if message.get::<i64>("code").is_none()
                || message.get::<String>("message").is_none() =>
        {
            Some(text!(
                "An error lacks its integer code or its message.",
                "有错误缺少整数 code 或 message。"
            ))
        }
        Kind::Response if message.id.is_none() => Some(text!(
            "The server answers a notification, or answers without an id.",
            "服务器应答了通知，或应答时没有带 id。"
        )),
        Kind::Response if !message.body?.get().starts_with('{') => Some(text!(
            "A result is not an object. In PHP, write an empty one as new stdClass().",
            "有 result 不是对象。在 PHP 中请用 new stdClass() 表示空对象。"
        )),
        _ => None,
    };
    let fix = || {
        text!(
            "The official SDKs drop such a message. Correct it in the server.",
            "官方 SDK 会丢弃这样的消息。请在服务器中修正。"
        )
    };
    Some(
        case.received()
            .filter_map(|(seen, message)| {
                Some(Hit::new(Weight::Error, fault(&message)?, fix()).seen(seen))
            })
            .collect(),
    )
}
