use super::*;

pub const RULE: Rule = Rule { code: Code::NeedsSignIn, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let failure = case.failed_with(&[Code::HttpUnauthorized]).filter(|failure| {
        failure.evidence.as_ref().is_some_and(|evidence| evidence.contains("resource_metadata"))
    })?;
    case.setup?
        .launch
        .server
        .headers()
        .iter()
        .all(|header| !header.name.eq_ignore_ascii_case("authorization"))
        .then_some(())?;
    let message = text!(
        "The server wants you to sign in. Whether the client is signed in cannot be told from here.",
        "服务器要求登录。从这里无法判断客户端是否已登录。"
    );
    Hit::new(
        Weight::OurFailure,
        message,
        text!(
            "Sign in from the playground, or with `mcplumb login`, to check further.",
            "请在调试台中登录，或运行 `mcplumb login`，以便继续检查。"
        ),
    )
    .evidence(failure.evidence.as_ref()?)
    .only()
}
