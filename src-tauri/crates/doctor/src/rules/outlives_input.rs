use super::*;

pub const RULE: Rule = Rule { code: Code::OutlivesInput, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    case.failure().is_none().then_some(())?;
    let note = case
        .frames
        .iter()
        .find(|seen| seen.frame.bytes == mcplumb_mcp::OUTLIVED_INPUT.as_bytes())?;
    let message = text!(
        "The server keeps running after its input closes, so copies of it can pile up.",
        "输入关闭后服务器仍在运行，因此它的进程可能越积越多。"
    );
    Hit::new(
        Weight::Warning,
        message,
        text!(
            "Have it exit at the end of stdin. Recording it also stops it when its client goes.",
            "请让它在 stdin 结束时退出。开启记录也会在客户端退出时结束它。"
        ),
    )
    .seen(note)
    .only()
}
