use super::*;

pub const RULE: Rule = Rule { code: Code::Placeholder, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let pattern = regex::Regex::new(r"(?i)<[a-z_ -]*(your|key|token|path|user)[a-z_ -]*>|\byour[-_ ][a-z_ -]*(key|token|id|name|path|here|secret)|[/\\]path[/\\]to[/\\]|\bx{6,}\b|你的\w{1,8}|[/\\]Users[/\\]username[/\\]").ok()?;
    let mut server = case.setup?.server.clone();
    let found = server
        .values_mut()
        .find_map(|value| pattern.find(value).map(|found| found.as_str().to_owned()))?;
    let message = text!(
        "{found} looks like a placeholder that was never filled in.",
        "{found} 看起来是没有填写的占位符。"
    );
    Hit::new(
        Weight::Cause,
        message,
        text!("Put your own value in its place.", "请替换为你自己的值。"),
    )
    .evidence(&found)
    .only()
}
