//! What the user is told of a response that was no reply.

use mcplumb_findings::{Code, Problem, text};

use crate::request::Attempt;
use crate::{Api, Endpoint, KeyHeader, Verdict};

/// What was seen to work in place of the endpoint's own setting.
pub enum Alternative {
    Header(KeyHeader),
    Base(String),
    Api(Api),
}

pub fn explain(
    endpoint: &Endpoint,
    attempt: &Attempt,
    verdict: Verdict,
    alternative: Option<&Alternative>,
) -> Problem {
    let problem = match alternative {
        Some(alternative) => explain_alternative(endpoint, alternative),
        None => explain_verdict(endpoint, verdict),
    };
    problem.evidence(&format!("HTTP {}\n{}", attempt.status, attempt.body))
}

fn explain_alternative(endpoint: &Endpoint, alternative: &Alternative) -> Problem {
    match alternative {
        Alternative::Header(header) => {
            let header =
                if *header == KeyHeader::Bearer { "Authorization: Bearer" } else { "x-api-key" };
            let message = text!(
                "The key is right, but the gateway wants it in {header}.",
                "密钥正确，但网关要求放在 {header} 中。"
            );
            Problem::new(Code::OtherHeader, message)
                .fix(text!("Change the profile's key header.", "请修改配置的密钥请求头。"))
        }
        Alternative::Base(base) => wrong_path(endpoint)
            .fix(text!("Use the base URL {base}, which works.", "请改用可用的 Base URL：{base}。")),
        Alternative::Api(other) => {
            let (api, other) = (endpoint.api.label(), other.label());
            let message = text!(
                "The gateway serves {other}, but not {api}, which this client speaks.",
                "网关提供 {other}，但不提供此客户端使用的 {api}。"
            );
            Problem::new(Code::ApiNotServed, message).fix(text!(
                "No setting can mend this: use another gateway or another client.",
                "任何设置都无法解决：请换一个网关或客户端。"
            ))
        }
    }
}

fn explain_verdict(endpoint: &Endpoint, verdict: Verdict) -> Problem {
    let (model, api) = (&endpoint.model, endpoint.api.label());
    match verdict {
        Verdict::BadKey => {
            Problem::new(Code::BadKey, text!("The gateway refuses the key.", "网关拒绝了该密钥。"))
                .fix(text!(
                    "Check that the key belongs to this base URL and has not expired.",
                    "请确认密钥属于此 Base URL 且未过期。"
                ))
        }
        Verdict::WrongPath => wrong_path(endpoint).fix(text!(
            "Look up the base URL in the gateway's documentation.",
            "请在网关的文档中查找 Base URL。"
        )),
        Verdict::UnknownModel => Problem::new(
            Code::UnknownModel,
            text!("The gateway does not offer the model {model}.", "网关不提供模型 {model}。"),
        )
        .fix(text!("Pick one from its list of models.", "请从它的模型列表中选择。")),
        Verdict::Quota => Problem::new(
            Code::Quota,
            text!("The account is out of quota or rate-limited.", "账户额度已用完或被限流。"),
        )
        .fix(text!("Top it up, or wait and try again.", "请充值，或稍后重试。")),
        Verdict::NotAModel => Problem::new(
            Code::NotAModel,
            text!(
                "The response is not a streamed reply in the {api} API. Clients report this as \
                 \"reading 'choices'\" and the like.",
                "响应不是 {api} 的流式回复。客户端通常会报 \"reading 'choices'\" 之类的错误。"
            ),
        )
        .fix(text!(
            "Check that the base URL is the API's and not the website's.",
            "请确认 Base URL 是 API 的地址，而不是网站的地址。"
        )),
        Verdict::StreamCut => Problem::new(
            Code::ModelStreamCut,
            text!("The reply began but was cut short.", "回复已开始，但中途被截断。"),
        )
        .fix(text!(
            "Try again; if it stays, suspect the gateway or a proxy on the way.",
            "请重试；如果依旧如此，问题可能在网关或中间的代理。"
        )),
        _ => Problem::new(
            Code::CannotTell,
            text!(
                "The request failed, and the response does not show why.",
                "请求失败，且响应没有说明原因。"
            ),
        )
        .fix(text!(
            "Read the response, or ask the gateway's operator.",
            "请查看响应内容，或咨询网关的运营方。"
        )),
    }
}

fn wrong_path(endpoint: &Endpoint) -> Problem {
    let url = endpoint.url();
    Problem::new(Code::WrongPath, text!("Nothing serves {url}.", "{url} 上没有服务。"))
}
