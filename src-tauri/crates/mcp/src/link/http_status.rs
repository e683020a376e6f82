//! What the status of a response means, where it is not the one that was asked for.

use mcplumb_findings::{Code, Problem, mask, text};
use reqwest::StatusCode;
use url::Url;

/// `location` is where a redirect leads.
pub fn explain(status: StatusCode, location: Option<Url>) -> Problem {
    let see_body = text!("The response usually says why.", "响应内容通常会说明原因。");
    let check_path = text!(
        "Check the path (often /mcp or /sse) and the transport.",
        "请检查路径（通常是 /mcp 或 /sse）和传输方式。"
    );
    match status.as_u16() {
        200..300 => Problem::new(
            Code::NotMcp,
            text!(
                "HTTP {status}: the response is not an MCP answer.",
                "HTTP {status}：响应不是 MCP 应答。"
            ),
        )
        .fix(check_path),
        300..400 => {
            let to = location.map(|url| mask::text(url.as_str())).unwrap_or_default();
            Problem::new(
                Code::HttpRedirect,
                text!(
                    "HTTP {status}: the server redirects to {to}.",
                    "HTTP {status}：服务器重定向到 {to}。"
                ),
            )
            .fix(text!(
                "Use that address directly, if you trust it.",
                "如果信任该地址，请直接使用它。"
            ))
        }
        400 => Problem::new(
            Code::HttpBadRequest,
            text!(
                "HTTP {status}: the server rejects the request.",
                "HTTP {status}：服务器拒绝了该请求。"
            ),
        )
        .fix(see_body),
        401 => Problem::new(
            Code::HttpUnauthorized,
            text!(
                "HTTP {status}: the server wants credentials, or refuses these.",
                "HTTP {status}：服务器需要凭据，或拒绝了当前凭据。"
            ),
        )
        .fix(text!(
            "Sign in, or check the token in the headers.",
            "请登录，或检查请求头中的令牌。"
        )),
        403 => Problem::new(
            Code::HttpForbidden,
            text!(
                "HTTP {status}: these credentials may not do this.",
                "HTTP {status}：当前凭据无权执行此操作。"
            ),
        )
        .fix(text!(
            "Check the token's scopes, and the hosts that the server allows.",
            "请检查令牌的权限范围以及服务器允许的主机。"
        )),
        404 => Problem::new(
            Code::HttpNotFound,
            text!(
                "HTTP {status}: nothing is served at this path.",
                "HTTP {status}：该路径下没有服务。"
            ),
        )
        .fix(check_path),
        405 => Problem::new(
            Code::HttpMethod,
            text!(
                "HTTP {status}: this address does not take this transport's requests.",
                "HTTP {status}：该地址不接受此传输方式的请求。"
            ),
        )
        .fix(check_path),
        406 => Problem::new(
            Code::HttpNotAcceptable,
            text!(
                "HTTP {status}: the server refuses the Accept header.",
                "HTTP {status}：服务器拒绝了 Accept 请求头。"
            ),
        )
        .fix(text!(
            "It must reach the server with both application/json and text/event-stream.",
            "它到达服务器时必须同时包含 application/json 和 text/event-stream。"
        )),
        502..=504 => Problem::new(
            Code::HttpGateway,
            text!(
                "HTTP {status}: a proxy or gateway could not reach the server.",
                "HTTP {status}：代理或网关无法连接到服务器。"
            ),
        )
        .fix(text!(
            "Check that the server behind it runs, and your proxy settings.",
            "请确认其后的服务器在运行，并检查代理设置。"
        )),
        _ => Problem::new(
            Code::HttpStatus,
            text!("HTTP {status}: the request failed.", "HTTP {status}：请求失败。"),
        )
        .fix(see_body),
    }
}
