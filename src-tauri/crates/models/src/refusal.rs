//! What the user is told of a response that was no reply.

use mcplumb_findings::{Code, Problem, Text, text};
use serde_json::Value;

use crate::request::Attempt;
use crate::verdict::Denial;
use crate::{Api, Endpoint, Feature, FeatureSwitch, KeyHeader, Verdict, clean_key};

/// What was seen to work in place of the endpoint's own setting.
pub enum Alternative {
    Header(KeyHeader),
    Base(String),
    Api(Api),
    Without(Vec<Feature>),
}

pub fn explain(
    endpoint: &Endpoint,
    attempt: &Attempt,
    verdict: Verdict,
    alternative: Option<&Alternative>,
) -> Problem {
    let mut problem = match (alternative, attempt.denial()) {
        (Some(alternative), _) => explain_alternative(endpoint, alternative),
        (None, Some(denial)) => explain_denial(denial),
        (None, None) => explain_verdict(endpoint, verdict),
    };
    let is_vague = matches!(verdict, Verdict::CannotTell | Verdict::Busy | Verdict::Quota);
    if let Some(words) = own_words(&attempt.body)
        && is_vague
        && alternative.is_none()
    {
        if verdict == Verdict::CannotTell {
            problem.message = text!("The gateway refuses the request.", "网关拒绝了该请求。");
        }
        let quote = text!("It said “{words}”.", "它的说法是“{words}”。");
        problem.message = problem.message.followed_by(&quote);
    }
    problem.evidence(&format!("HTTP {}\n{}", attempt.status, attempt.body))
}

/// For a request that the client itself sent.
pub fn explain_to_client(endpoint: &Endpoint, attempt: &Attempt, verdict: Verdict) -> Problem {
    let mut problem = explain(endpoint, attempt, verdict, None);
    if matches!(attempt.denial(), Some(Denial::Program)) {
        problem.message = text!(
            "The gateway admits only certain programs, and this client is none of them.",
            "网关只接受特定的程序，而此客户端不在其中。"
        );
        problem.fix = Some(text!("Use it with a client that it names.", "请改用它指定的客户端。"));
    } else if attempt.may_be_about_feature(verdict) && verdict != Verdict::StreamCut {
        problem.fix = Some(text!(
            "Test the gateway as this client, in Models or with `mcplumb profile test`: that finds \
             the part of a request that it refuses.",
            "请在模型页或用 `mcplumb profile test` 以该客户端的方式测试网关，测试会找出它拒绝的那部分请求。"
        ));
    }
    problem
}

/// The sentence in a JSON error.
fn own_words(body: &str) -> Option<String> {
    const MAX_CHARACTERS: usize = 300;
    let body: Value = serde_json::from_str(body).ok()?;
    let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
    let line = places.into_iter().find_map(Value::as_str)?.lines().next()?;
    Some(line.chars().filter(|letter| !letter.is_control()).take(MAX_CHARACTERS).collect())
}

/// What can be seen to be wrong with the key that was refused.
fn explain_key(key: Option<&str>) -> Option<Problem> {
    let Some(key) = key else {
        let message = text!(
            "The gateway wants a key, and none was sent.",
            "网关需要密钥，但请求中没有密钥。"
        );
        let fix = text!("Give the gateway's key in the settings.", "请在设置中填写网关的密钥。");
        return Some(Problem::new(Code::BadKey, message).fix(fix));
    };
    let fault = match clean_key(key, &mut Vec::new()) {
        _ if key.starts_with('$') => text!(
            "The key is the name of a variable, which is not filled in there.",
            "密钥处填的是变量名，而该处不会展开变量。"
        ),
        Ok(cleaned) if cleaned.as_deref() == Some(key) => return None,
        Ok(_) => text!(
            "The key has quotes, a space or a prefix such as Bearer around it.",
            "密钥前后带有引号、空格或 Bearer 之类的前缀。"
        ),
        Err(problem) => problem.message,
    };
    let message = text!("The gateway refuses the key.", "网关拒绝了该密钥。").followed_by(&fault);
    let fix = text!("Write the key itself, and nothing else.", "请只填写密钥本身。");
    Some(Problem::new(Code::BadKey, message).fix(fix))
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
        Alternative::Without(features) => refused_features(features),
    }
}

fn refused_features(features: &[Feature]) -> Problem {
    let names: Vec<&str> = features.iter().map(|feature| feature.name.as_str()).collect();
    let names = names.join(", ");
    let mut message = text!(
        "The gateway does not support all that this client sends. The request works without: \
         {names}.",
        "网关不支持此客户端发送的部分内容。去掉以下内容后请求成功：{names}。"
    );
    if features.iter().all(|feature| feature.is_dropped_by_client) {
        message = message.followed_by(&text!(
            "A recent release of the client may try again without that by itself.",
            "较新版本的客户端可能会自行去掉这些内容后重试。"
        ));
    }
    Problem::new(Code::RefusedFeature, message).fix(way_to_leave_out(features))
}

fn way_to_leave_out(features: &[Feature]) -> Text {
    let switches: Option<Vec<_>> = features.iter().map(|feature| feature.off.as_ref()).collect();
    let sentences = switches.into_iter().flatten().map(way_to_switch_off);
    if let Some(all) = sentences.reduce(|first, next| first.followed_by(&next)) {
        return all;
    }
    if features.iter().any(|feature| feature.off.is_none() && !feature.betas.is_empty()) {
        return text!(
            "Have the gateway ignore the anthropic-beta header, which the client always sends.",
            "请让网关忽略 anthropic-beta 请求头，客户端总会发送它。"
        );
    }
    text!(
        "Update the gateway, have it drop or translate that, or use another gateway or model: no \
         setting of the client's is known to leave all of it out.",
        "请升级网关、让它丢弃或转换这些内容，或换一个网关或模型：目前不知道客户端有哪项设置能把它们全部去掉。"
    )
}

fn way_to_switch_off(switch: &FeatureSwitch) -> Text {
    match switch {
        FeatureSwitch::Variable(setting) => text!(
            "Set {setting} among the client's variables, or as an extra setting of the profile.",
            "请在客户端的环境变量中设置 {setting}，或把它加为配置的附加设置。"
        ),
        FeatureSwitch::Line(line) => text!(
            "Put {line} at the top of the client's config file.",
            "请在客户端配置文件的开头写入 {line}。"
        ),
        FeatureSwitch::InFile { setting, file } => {
            text!(
                "Put {setting} into the client's {file}.",
                "请在客户端的 {file} 中写入 {setting}。"
            )
        }
        FeatureSwitch::Extra(setting) => text!(
            "Give the profile the extra setting {setting}, and apply it.",
            "请为配置添加附加设置 {setting}，然后应用该配置。"
        ),
    }
}

fn explain_denial(denial: Denial) -> Problem {
    let (message, fix) = match denial {
        Denial::Permission => (
            text!("The key lacks a permission that this API needs.", "密钥缺少此 API 所需的权限。"),
            text!(
                "Give the key the scope that the response names, or make a new one with it.",
                "请为密钥添加响应中提到的权限，或新建一个带有该权限的密钥。"
            ),
        ),
        Denial::Region => (
            text!(
                "The provider refuses requests from this region or network.",
                "提供方拒绝来自此地区或网络的请求。"
            ),
            text!(
                "Another key will not help. Use a provider that serves your region.",
                "更换密钥无济于事。请改用在你所在地区提供服务的提供方。"
            ),
        ),
        Denial::Program => (
            text!(
                "The gateway admits only certain programs, and this test goes under mcplumb's own \
                 name.",
                "网关只允许特定的程序访问，而此测试使用的是 mcplumb 自己的名义。"
            ),
            text!(
                "Try it in the client itself, where it may work.",
                "请直接在客户端中试一试，那里可能正常。"
            ),
        ),
    };
    Problem::new(Code::NotAllowed, message).fix(fix)
}

fn explain_verdict(endpoint: &Endpoint, verdict: Verdict) -> Problem {
    // A key may be among the user's own headers.
    if verdict == Verdict::BadKey
        && (endpoint.key.is_some() || endpoint.style.headers.is_empty())
        && let Some(problem) = explain_key(endpoint.key.as_deref())
    {
        return problem;
    }
    let (model, api) = (endpoint.sent_model(), endpoint.api.label());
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
        Verdict::ApiNotServed => Problem::new(
            Code::ApiNotServed,
            text!(
                "The gateway does not serve the model {model} in {api}, which this client speaks.",
                "网关不通过此客户端使用的 {api} 提供模型 {model}。"
            ),
        )
        .fix(text!("Use another model, or another client.", "请换一个模型或客户端。")),
        Verdict::Busy => Problem::new(
            Code::GatewayBusy,
            text!(
                "The gateway, or the provider behind it, is overloaded or down.",
                "网关或其后的提供方过载或不可用。"
            ),
        )
        .fix(text!(
            "Try again later, or look at its status page.",
            "请稍后重试，或查看它的状态页。"
        )),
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
            text!(
                "The reply began, but its stream ended without the API's closing event.",
                "回复已开始，但它的流没有以该 API 的结束事件收尾。"
            ),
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
