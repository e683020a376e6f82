//! One tiny request, and what its outcome means.

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use ts_rs::TS;

use crate::request::Attempt;
use crate::{Api, Conversation, Endpoint, KeyHeader, Reply, Turn};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Works,
    Unreachable,
    Tls,
    BadKey,
    OtherHeader,
    WrongPath,
    UnknownModel,
    ApiNotServed,
    Quota,
    NotAModel,
    StreamCut,
    CannotTell,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub verdict: Verdict,
    pub api: Api,
    pub url: String,
    pub first_token_ms: Option<u64>,
    /// None when it works.
    pub problem: Option<Problem>,
    /// The setting for this API that was seen to work instead.
    pub working_base: Option<String>,
    pub working_header: Option<KeyHeader>,
}

/// Further requests are sent only after a refusal, only to the same origin, and only until one is understood.
pub async fn test(endpoint: &Endpoint) -> Report {
    let mut report = Report {
        verdict: Verdict::Works,
        api: endpoint.api,
        url: endpoint.url(),
        first_token_ms: None,
        problem: None,
        working_base: None,
        working_header: None,
    };
    let attempt = match endpoint.attempt(&greeting()).await {
        Ok(attempt) => attempt,
        Err(problem) => {
            let verdict = [(Code::Tls, Verdict::Tls), (Code::Unreachable, Verdict::Unreachable)]
                .iter()
                .find(|(code, _)| *code == problem.code)
                .map(|(_, verdict)| *verdict);
            return Report {
                verdict: verdict.unwrap_or(Verdict::CannotTell),
                problem: Some(problem),
                ..report
            };
        }
    };
    report.verdict = judge(&attempt);
    let mut served_instead = None;
    match report.verdict {
        Verdict::Works => {
            return Report {
                first_token_ms: attempt.first_token.map(|time| time.as_millis() as u64),
                ..report
            };
        }
        Verdict::BadKey if endpoint.key.is_some() && endpoint.key_header != KeyHeader::Both => {
            let key_header = if endpoint.key_header == KeyHeader::Bearer {
                KeyHeader::XApiKey
            } else {
                KeyHeader::Bearer
            };
            if is_understood(&Endpoint { key_header, ..endpoint.clone() }, false).await {
                (report.verdict, report.working_header) = (Verdict::OtherHeader, Some(key_header));
            }
        }
        Verdict::WrongPath | Verdict::NotAModel if !attempt.body.starts_with("data:") => {
            for other in alternatives(endpoint) {
                if is_understood(
                    &other,
                    report.verdict == Verdict::WrongPath && other.base == endpoint.base,
                )
                .await
                {
                    if other.api == endpoint.api {
                        (report.verdict, report.working_base) =
                            (Verdict::WrongPath, Some(other.base));
                    } else {
                        (report.verdict, served_instead) = (Verdict::ApiNotServed, Some(other.api));
                    }
                    break;
                }
            }
        }
        _ => {}
    }
    Report { problem: Some(explain(&report, endpoint, &attempt, served_instead)), ..report }
}

impl Endpoint {
    /// The model's next turn, or the verdict on why there is none.
    pub async fn ask(&self, conversation: &Conversation) -> Result<Reply> {
        let attempt = self.attempt(conversation).await?;
        let report = Report {
            verdict: judge(&attempt),
            api: self.api,
            url: self.url(),
            first_token_ms: None,
            problem: None,
            working_base: None,
            working_header: None,
        };
        if report.verdict == Verdict::Works {
            Ok(attempt.reply)
        } else {
            Err(explain(&report, self, &attempt, None))
        }
    }
}

fn greeting() -> Conversation {
    Conversation {
        turns: vec![Turn::User("Reply with the word OK.".into())],
        max_tokens: 16,
        tools: Vec::new(),
    }
}

/// Whether the request got past path and key. With `or_refuses_key`, past the path is enough.
async fn is_understood(endpoint: &Endpoint, or_refuses_key: bool) -> bool {
    let verdict = endpoint.attempt(&greeting()).await.map(|attempt| judge(&attempt));
    matches!(verdict, Ok(Verdict::Works | Verdict::UnknownModel))
        || (or_refuses_key && verdict == Ok(Verdict::BadKey))
}

/// This API at the paths where gateways tend to put it, then the other APIs here.
fn alternatives(endpoint: &Endpoint) -> Vec<Endpoint> {
    let origin = endpoint.base.split('/').take(3).collect::<Vec<_>>().join("/");
    let root = endpoint.base_without_version();
    let own_name = if endpoint.api == Api::Anthropic { "anthropic" } else { "openai" };
    let mut bases = vec![format!("{root}/v1"), root.to_owned()];
    bases.extend(
        ["v1", "api/v1", &format!("{own_name}/v1"), &format!("api/{own_name}/v1")]
            .map(|path| format!("{origin}/{path}")),
    );
    bases.push(format!("{root}/{own_name}/v1"));
    let mut seen = vec![endpoint.base.clone()];
    // Clients of the Anthropic API always add /v1, so no other path can help them.
    bases.retain(|base| {
        (endpoint.api != Api::Anthropic || base.ends_with("/v1")) && !seen.contains(base) && {
            seen.push(base.clone());
            true
        }
    });
    let other_apis =
        [Api::Chat, Api::Anthropic, Api::Responses].into_iter().filter(|api| *api != endpoint.api);
    let other_apis =
        other_apis.map(|api| Endpoint { api, key_header: KeyHeader::Both, ..endpoint.clone() });
    bases.into_iter().map(|base| Endpoint { base, ..endpoint.clone() }).chain(other_apis).collect()
}

fn judge(Attempt { status, reply, body, .. }: &Attempt) -> Verdict {
    if *status == 200 && reply.recognised && reply.error.is_none() {
        return match (reply.finished, reply.has_content()) {
            (false, _) => Verdict::StreamCut,
            (true, true) => Verdict::Works,
            (true, false) => Verdict::NotAModel,
        };
    }
    // Gateways disagree on statuses, and some send errors under 200, so the words count too. A web page's words do not.
    let is_page = body.trim_start().starts_with('<');
    let words = if is_page { String::new() } else { body.to_lowercase().replace('_', " ") };
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let names_model = says(&["model", "模型"])
        && says(&[
            "not found",
            "not exist",
            "unknown",
            "invalid model",
            "not a valid",
            "unsupported model",
            "no available",
            "不存在",
            "无可用",
        ]);
    match status {
        402 | 429 => Verdict::Quota,
        _ if says(&[
            "quota",
            "insufficient",
            "credit balance",
            "rate limit",
            "余额不足",
            "额度",
        ]) =>
        {
            Verdict::Quota
        }
        401 => Verdict::BadKey,
        _ if says(&[
            "invalid api key",
            "incorrect api key",
            "api key not valid",
            "invalid x-api-key",
            "authentication error",
            "invalid token",
            "unauthorized",
            "无效的令牌",
        ]) =>
        {
            Verdict::BadKey
        }
        _ if names_model => Verdict::UnknownModel,
        403 if !is_page && says(&["key", "token", "auth", "forbidden", "permission"]) => {
            Verdict::BadKey
        }
        300..=399 | 404 | 405 | 501 => Verdict::WrongPath,
        200 if reply.recognised => Verdict::StreamCut,
        200..300 => Verdict::NotAModel,
        _ => Verdict::CannotTell,
    }
}

fn explain(
    report: &Report,
    endpoint: &Endpoint,
    attempt: &Attempt,
    served_instead: Option<Api>,
) -> Problem {
    let (url, model, api) = (&report.url, &endpoint.model, endpoint.api.label());
    let (code, message, fix): (_, Text, Text) = match (report.verdict, &report.working_base) {
        (Verdict::BadKey, _) => (
            Code::BadKey,
            text!("The gateway refuses the key.", "网关拒绝了该密钥。"),
            text!(
                "Check that the key belongs to this base URL and has not expired.",
                "请确认密钥属于此 Base URL 且未过期。"
            ),
        ),
        (Verdict::OtherHeader, _) => {
            let header = if report.working_header == Some(KeyHeader::Bearer) {
                "Authorization: Bearer"
            } else {
                "x-api-key"
            };
            (
                Code::OtherHeader,
                text!(
                    "The key is right, but the gateway wants it in {header}.",
                    "密钥正确，但网关要求放在 {header} 中。"
                ),
                text!("Change the profile's key header.", "请修改配置的密钥请求头。"),
            )
        }
        (Verdict::WrongPath, Some(base)) => (
            Code::WrongPath,
            text!("Nothing serves {url}.", "{url} 上没有服务。"),
            text!("Use the base URL {base}, which works.", "请改用可用的 Base URL：{base}。"),
        ),
        (Verdict::WrongPath, None) => (
            Code::WrongPath,
            text!("Nothing serves {url}.", "{url} 上没有服务。"),
            text!(
                "Look up the base URL in the gateway's documentation.",
                "请在网关的文档中查找 Base URL。"
            ),
        ),
        (Verdict::UnknownModel, _) => (
            Code::UnknownModel,
            text!("The gateway does not offer the model {model}.", "网关不提供模型 {model}。"),
            text!("Pick one from its list of models.", "请从它的模型列表中选择。"),
        ),
        (Verdict::ApiNotServed, _) => {
            let other = served_instead.map(Api::label).unwrap_or_default();
            (
                Code::ApiNotServed,
                text!(
                    "The gateway serves {other}, but not {api}, which this client speaks.",
                    "网关提供 {other}，但不提供此客户端使用的 {api}。"
                ),
                text!(
                    "No setting can mend this: use another gateway or another client.",
                    "任何设置都无法解决：请换一个网关或客户端。"
                ),
            )
        }
        (Verdict::Quota, _) => (
            Code::Quota,
            text!("The account is out of quota or rate-limited.", "账户额度已用完或被限流。"),
            text!("Top it up, or wait and try again.", "请充值，或稍后重试。"),
        ),
        (Verdict::NotAModel, _) => (
            Code::NotAModel,
            text!(
                "The response is not a streamed reply in the {api} API. Clients \
                 report this as \"reading 'choices'\" and the like.",
                "响应不是 {api} 的流式回复。客户端通常会报 \"reading 'choices'\" 之类的错误。"
            ),
            text!(
                "Check that the base URL is the API's and not the website's.",
                "请确认 Base URL 是 API 的地址，而不是网站的地址。"
            ),
        ),
        (Verdict::StreamCut, _) => (
            Code::ModelStreamCut,
            text!("The reply began but was cut short.", "回复已开始，但中途被截断。"),
            text!(
                "Try again; if it stays, suspect the gateway or a proxy on the way.",
                "请重试；如果依旧如此，问题可能在网关或中间的代理。"
            ),
        ),
        _ => (
            Code::CannotTell,
            text!(
                "The request failed, and the response does not show why.",
                "请求失败，且响应没有说明原因。"
            ),
            text!(
                "Read the response, or ask the gateway's operator.",
                "请查看响应内容，或咨询网关的运营方。"
            ),
        ),
    };
    Problem::new(code, message)
        .fix(fix)
        .evidence(&format!("HTTP {}\n{}", attempt.status, attempt.body))
}
