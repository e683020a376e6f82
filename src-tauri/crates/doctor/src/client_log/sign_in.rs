//! A sign-in that was begun, and that the provider or the server then refused.

use mcplumb_clients::logs::{LogLevel, LogLine};
use mcplumb_findings::{Code, Text, text};

use super::{Course, LogCase, Trouble};
use crate::Bridge;

/// The step that failed is often logged well before the line that gives up.
pub fn trouble(case: LogCase, course: &Course) -> Option<Trouble> {
    let signs_in = case.entry.server.is_remote() || Bridge::launched_by(case.launch).is_some();
    if !signs_in || (course.has_connected && course.failure.is_none()) {
        return None;
    }
    let lines = &case.attempt.lines;
    for index in (case.since_last_answer()..lines.len()).filter(|it| complains(&lines[*it])) {
        let Some((meaning, fix)) = refused_sign_in(&lines[index].text) else { continue };
        // For a bridge we may know where its stale sign-in is stored.
        let of_bridge =
            case.cause_in(&lines[index].text).filter(|_| !case.entry.server.is_remote());
        let fix = of_bridge.map_or(fix, |cause| cause.fix);
        let (client, words) = (case.client(), case.quote(index));
        let what_happened = text!(
            "{client}'s log says that the sign-in failed: “{words}”.",
            "{client} 的日志显示登录失败：“{words}”。"
        );
        return Some(Trouble::new(Code::SignIn, index, meaning, fix).after(&what_happened));
    }
    None
}

fn complains(line: &LogLine) -> bool {
    let text = line.text.to_lowercase();
    line.level == LogLevel::Error
        || ["error", "failed", "mismatch"].iter().any(|word| text.contains(word))
}

/// What an error of OAuth means, and its fix.
fn refused_sign_in(words: &str) -> Option<(Text, Text)> {
    let words = words.to_lowercase();
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let is_refused = has(&["invalid", "mismatch", "not match", "not registered", "not allowed"]);
    if has(&["redirect_uri", "redirect uri", "redirect url"]) && is_refused {
        return Some((
            text!(
                "The provider does not allow the client's redirect URI, the address to which the \
                 browser returns.",
                "提供方不允许该客户端的重定向 URI，即浏览器返回的地址。"
            ),
            text!(
                "Have that exact address allowed in the OAuth app, and fix the client's callback \
                 port if it changes. If it worked before, clear the client's stored sign-in.",
                "请在 OAuth 应用中原样允许该地址；如果客户端的回调端口会变，请把它固定。\
                 如果以前可用，请清除客户端保存的登录信息。"
            ),
        ));
    }
    if has(&["invalid_scope", "invalid scope", "invalidscopeerror"]) {
        return Some((
            text!(
                "The provider refuses a scope that the client asks for. Clients ask for those \
                 that the server's metadata lists.",
                "提供方拒绝了客户端请求的某个 scope。客户端请求的是服务器元数据中列出的那些。"
            ),
            text!(
                "Name the scopes in the entry if the client lets you, or have the server list \
                 only those that it grants.",
                "如果客户端支持，请在条目中指定 scope；或让服务器只列出它会授予的 scope。"
            ),
        ));
    }
    if has(&["invalid_target", "aadsts9010010", "aadsts901002"]) {
        return Some((
            text!(
                "The provider refuses the resource parameter, in which clients name the server's \
                 URL.",
                "提供方拒绝了 resource 参数，客户端用它来指明服务器的 URL。"
            ),
            text!(
                "Register the server's exact URL as the API's identifier with the provider.",
                "请在提供方处把服务器的确切 URL 登记为该 API 的标识符。"
            ),
        ));
    }
    if has(&["registration", "register"])
        && has(&["http 403", "403 forbidden", "invalid_client_metadata"])
    {
        return Some((
            text!(
                "The provider refused to register this client. Some admit only clients on an \
                 allow list.",
                "提供方拒绝注册此客户端。有些提供方只接纳名单中的客户端。"
            ),
            text!(
                "Use a client that it has approved, an OAuth client id of your own, or a token in \
                 a header.",
                "请使用经它批准的客户端、你自己的 OAuth 客户端 id，或在请求头中使用令牌。"
            ),
        ));
    }
    if has(&[
        "invalid_client",
        "invalidclienterror",
        "unauthorized_client",
        "client_secret is missing",
    ]) {
        return Some((
            text!(
                "The provider does not accept the client: it has forgotten a stored registration, \
                 or wants a client secret, or wants that sent in another way.",
                "提供方不接受该客户端：它已不记得保存的注册信息，或者要求客户端密钥，\
                 或要求以另一种方式发送密钥。"
            ),
            text!(
                "Clear the client's stored sign-in, and sign in again. With an OAuth app of your \
                 own, check its id, its secret and its token_endpoint_auth_method.",
                "请清除客户端保存的登录信息并重新登录。如果使用自己的 OAuth 应用，请核对其 id、\
                 密钥和 token_endpoint_auth_method。"
            ),
        ));
    }
    if has(&["invalid_grant", "invalidgranterror", "invalid refresh token"]) {
        return Some((
            text!(
                "The refresh token or the code has expired or has been used already, as when two \
                 copies of the client share one sign-in.",
                "刷新令牌或授权码已过期或已被使用，例如客户端的两个副本共用一次登录时。"
            ),
            text!(
                "Close the other copies, clear the stored sign-in, and sign in again.",
                "请关闭其他副本，清除保存的登录信息，然后重新登录。"
            ),
        ));
    }
    if has(&["issuer mismatch", "issuermismatcherror", "missing required issuer"]) {
        return Some((
            text!(
                "The provider's answer does not name the issuer that its metadata names, so the \
                 client discards it. Signing in again will not help.",
                "提供方的应答中没有给出其元数据所声明的 issuer，因此客户端将其丢弃。重新登录也无济于事。"
            ),
            text!(
                "Have the server's metadata name the provider that really signs users in, and that \
                 provider send the same issuer as iss. Until then, use a token in a header.",
                "请让服务器的元数据指明实际负责登录的提供方，并让该提供方在 iss 中发送同一个 issuer。\
                 在此之前，请在请求头中使用令牌。"
            ),
        ));
    }
    if has(&["401 after successful auth", "invalid audience", "audience mismatch"]) {
        return Some((
            text!(
                "The sign-in worked, and the server refuses its token, most likely for its \
                 audience or its issuer.",
                "登录成功了，但服务器拒绝了所得的令牌，多半是因为其 audience 或 issuer。"
            ),
            text!(
                "Have the provider issue tokens for the server's URL, and any proxy pass the \
                 Authorization header on.",
                "请让提供方为服务器的 URL 签发令牌，并让代理转发 Authorization 请求头。"
            ),
        ));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_issuer_is_not_mended_by_signing_in_again() {
        for words in [
            "Issuer mismatch in authorization response (RFC 9207): expected \"https://a.test\"",
            "Authorization server response missing required issuer: expected https://a.test",
        ] {
            let (meaning, fix) = refused_sign_in(words).unwrap();
            assert!(meaning.en.contains("Signing in again will not help"), "{}", meaning.en);
            assert!(fix.en.contains("same issuer"), "{}", fix.en);
        }
    }
}
