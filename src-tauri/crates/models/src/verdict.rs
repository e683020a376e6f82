//! What the outcome of one request means. It does no I/O.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::Attempt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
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
    NotAllowed,
    Busy,
    RefusedFeature,
    NotAModel,
    StreamCut,
    CannotTell,
}

// What gateways say, in lower case and with spaces for underscores.
const OUT_OF_QUOTA: &[&str] =
    &["quota", "insufficient", "credit balance", "rate limit", "余额不足", "额度"];
const LACKS_PERMISSION: &[&str] =
    &["missing scope", "insufficient permission", "insufficient scope"];
const WRONG_REGION: &[&str] = &[
    "unsupported country",
    "region, or territory",
    "in your region",
    "location is not supported",
    "request not allowed",
];
const WRONG_NETWORK: &[&str] = &["ip not authorized", "ip allowlist"];
const WRONG_PROGRAM: &[&str] = &[
    "user-agent",
    "user agent",
    "only available for coding agents",
    "only authorized for use with",
];
const OTHER_API_ONLY: &[&str] = &["only supported in v1/", "not supported in the v1/"];
/// These come with the status of another failure.
const ABOUT_FEATURE: &[&str] = &["fewer max tokens", "support tool use", "not support tools"];
const OVERLOADED: &[&str] = &["overloaded", "负载已饱和"];
const KEY_REFUSED: &[&str] = &[
    "invalid api key",
    "incorrect api key",
    "api key not valid",
    "invalid x-api-key",
    "authentication error",
    "invalid token",
    "unauthorized",
    "无效的令牌",
];
/// These are enough only beside a 403.
const ABOUT_ACCESS: &[&str] = &["key", "token", "auth", "forbidden", "permission"];
const ABOUT_MODEL: &[&str] = &["model", "模型"];
const NOT_KNOWN: &[&str] = &[
    "not found",
    "not exist",
    "unknown",
    "invalid model",
    "not a valid",
    "unsupported model",
    "no available",
    "no access to",
    "not have access to",
    "not supported model",
    "无权使用",
    "不存在",
    "无可用",
];

/// Said of a model, but also of a parameter that a model does not take.
const NOT_SUPPORTED: &[&str] =
    &["' is not supported", "model is not supported", "model not supported"];
const ABOUT_PARAMETER: &[&str] = &["parameter", "with this model", "beta"];

/// Why a gateway turns away a key that it knows.
#[derive(Clone, Copy)]
pub enum Denial {
    Permission,
    Region,
    Program,
}

impl Attempt {
    /// A web page's words do not count.
    fn says(&self, phrases: &[&str]) -> bool {
        let words = self.body.to_lowercase().replace('_', " ");
        !words.trim_start().starts_with('<') && phrases.iter().any(|phrase| words.contains(phrase))
    }

    pub fn denial(&self) -> Option<Denial> {
        if self.says(LACKS_PERMISSION) {
            Some(Denial::Permission)
        } else if self.says(WRONG_REGION) || self.says(WRONG_NETWORK) {
            Some(Denial::Region)
        } else if self.says(WRONG_PROGRAM) {
            Some(Denial::Program)
        } else {
            None
        }
    }

    /// Whether the same request might pass with less in it.
    pub fn may_be_about_feature(&self, verdict: Verdict) -> bool {
        let is_bad_request = matches!(self.status, 400 | 422) || self.reply.error.is_some();
        match verdict {
            _ if self.says(ABOUT_FEATURE) => true,
            Verdict::CannotTell => true,
            // A complaint about something unknown may mention the model too.
            Verdict::UnknownModel | Verdict::StreamCut => is_bad_request,
            _ => false,
        }
    }

    fn blames_model(&self) -> bool {
        let is_unsupported = self.says(NOT_SUPPORTED) && !self.says(ABOUT_PARAMETER);
        self.says(&["no endpoints found for"])
            || (self.says(ABOUT_MODEL) && (self.says(NOT_KNOWN) || is_unsupported))
    }
}

pub fn judge(attempt: &Attempt) -> Verdict {
    let reply = &attempt.reply;
    if attempt.status != 200 || !reply.recognised || reply.error.is_some() {
        judge_failure(attempt)
    } else if !reply.finished {
        Verdict::StreamCut
    } else if reply.has_content() {
        Verdict::Works
    } else {
        Verdict::NotAModel
    }
}

/// Gateways disagree on statuses, and some send errors under 200, so the words count too.
fn judge_failure(attempt: &Attempt) -> Verdict {
    let status = attempt.status;
    if attempt.denial().is_some() {
        return Verdict::NotAllowed;
    }
    if status == 529 || attempt.says(OVERLOADED) {
        return Verdict::Busy;
    }
    if matches!(status, 402 | 429) || attempt.says(OUT_OF_QUOTA) {
        return Verdict::Quota;
    }
    if status == 401 || attempt.says(KEY_REFUSED) {
        return Verdict::BadKey;
    }
    if attempt.says(OTHER_API_ONLY) {
        return Verdict::ApiNotServed;
    }
    if attempt.says(ABOUT_FEATURE) {
        return Verdict::CannotTell;
    }
    if attempt.blames_model() {
        return Verdict::UnknownModel;
    }
    match status {
        403 if attempt.says(ABOUT_ACCESS) => Verdict::BadKey,
        300..400 | 404 | 405 | 501 => Verdict::WrongPath,
        502..=504 => Verdict::Busy,
        200 if attempt.reply.recognised => Verdict::StreamCut,
        200..300 => Verdict::NotAModel,
        _ => Verdict::CannotTell,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Api, Reply};

    fn attempt(status: u16, body: &str) -> Attempt {
        Attempt { status, reply: Reply::default(), first_token: None, body: body.into() }
    }

    #[test]
    fn each_refusal_gets_the_verdict_of_its_words() {
        for (status, body, verdict) in [
            (401, "You have insufficient permissions. Missing scopes: a.b", Verdict::NotAllowed),
            (403, "unsupported_country_region_territory", Verdict::NotAllowed),
            (403, r#"{"type":"forbidden","message":"Request not allowed"}"#, Verdict::NotAllowed),
            (403, "This plan is only available for Coding Agents", Verdict::NotAllowed),
            (404, "No endpoints found for vendor/small.", Verdict::UnknownModel),
            (403, "This token has no access to model small", Verdict::UnknownModel),
            (400, "model 'small' is not supported", Verdict::UnknownModel),
            (
                400,
                "Unsupported parameter: 'n' is not supported with this model",
                Verdict::CannotTell,
            ),
            (404, "This model is only supported in v1/responses", Verdict::ApiNotServed),
            (529, r#"{"type":"overloaded_error"}"#, Verdict::Busy),
            (502, "<html>Bad gateway</html>", Verdict::Busy),
            (503, "No available channel for model small", Verdict::UnknownModel),
            (429, "insufficient_quota", Verdict::Quota),
        ] {
            assert_eq!(judge(&attempt(status, body)), verdict, "{body}");
        }
    }

    /// Each has the place where it was published. A report that quotes no status or no JSON gives
    /// only the words.
    #[test]
    fn published_refusals_get_their_verdicts() {
        let openai = "developers.openai.com/docs/guides/error-codes";
        for (source, status, body, verdict) in [
            (openai, 401, "Incorrect API key provided", Verdict::BadKey),
            (openai, 401, "IP not authorized", Verdict::NotAllowed),
            (openai, 403, "Country, region, or territory not supported", Verdict::NotAllowed),
            (openai, 429, "You exceeded your current quota", Verdict::Quota),
            (
                "anthropics/claude-code#66297",
                400,
                r#"{"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low to access the Anthropic API."}}"#,
                Verdict::Quota,
            ),
            (
                "Aider-AI/aider#4851",
                402,
                r#"{"error":{"message":"Insufficient Balance","type":"unknown_error","param":null,"code":"invalid_request_error"}}"#,
                Verdict::Quota,
            ),
            (
                "anomalyco/opencode#21928",
                401,
                "You have insufficient permissions for this operation. Missing scopes: api.responses.write.",
                Verdict::NotAllowed,
            ),
            (
                "songquanpeng/one-api#2340",
                503,
                r#"{"error":{"message":"当前分组 default 下对于模型  无可用渠道","type":"one_api_error"}}"#,
                Verdict::UnknownModel,
            ),
            (
                "Kilo-Org/kilocode#9006",
                404,
                r#"{"error":{"message":"No endpoints found that support tool use."}}"#,
                Verdict::CannotTell,
            ),
        ] {
            assert_eq!(judge(&attempt(status, body)), verdict, "{source}: {body}");
        }
    }

    /// From QwenLM/qwen-code#73.
    #[test]
    fn too_few_credits_for_the_clients_limit_may_be_mended_by_a_lower_one() {
        let refusal = attempt(402, "This request requires more credits, or fewer max_tokens.");
        assert!(refusal.may_be_about_feature(judge(&refusal)));
        let empty = attempt(402, "Insufficient Balance");
        assert!(!empty.may_be_about_feature(judge(&empty)));
    }

    #[test]
    fn a_reply_that_spends_its_tokens_on_hidden_thinking_works() {
        let mut attempt = attempt(200, "");
        for event in [
            r#"{"type":"message_start"}"#,
            r#"{"type":"content_block_start","content_block":{"type":"thinking","thinking":""}}"#,
            r#"{"type":"message_stop"}"#,
        ] {
            attempt.reply.read(Api::Anthropic, event.as_bytes());
        }
        assert_eq!(judge(&attempt), Verdict::Works);
    }
}
