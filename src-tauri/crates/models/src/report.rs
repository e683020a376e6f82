//! Tests an endpoint with one tiny request, and after a refusal looks for a setting that works.

use mcplumb_findings::{Code, Problem, Result};
use serde::Serialize;
use ts_rs::TS;

use crate::refusal::{self, Alternative};
use crate::request::Attempt;
use crate::verdict::judge;
use crate::{Api, Conversation, Endpoint, Feature, KeyHeader, Reply, RequestStyle, Turn, Verdict};

#[derive(Clone, Debug, Serialize, serde::Deserialize, TS)]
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

impl Report {
    pub(crate) fn new(endpoint: &Endpoint, verdict: Verdict) -> Self {
        Self {
            verdict,
            api: endpoint.api,
            url: endpoint.url(),
            first_token_ms: None,
            problem: None,
            working_base: None,
            working_header: None,
        }
    }
}

/// Further requests are sent only after a refusal, only to the same origin, and only until one is
/// understood.
pub async fn test(endpoint: &Endpoint) -> Report {
    let report = test_requests(endpoint).await;
    match endpoint.proxy_problem(report.problem.is_some()).await {
        Some(problem) => {
            Report { problem: Some(problem), ..Report::new(endpoint, Verdict::Unreachable) }
        }
        None => report,
    }
}

async fn test_requests(endpoint: &Endpoint) -> Report {
    let attempt = match endpoint.attempt(&greeting()).await {
        Ok(attempt) => attempt,
        Err(problem) => {
            let verdict = match problem.code {
                Code::Tls => Verdict::Tls,
                Code::Unreachable => Verdict::Unreachable,
                _ => Verdict::CannotTell,
            };
            return Report { problem: Some(problem), ..Report::new(endpoint, verdict) };
        }
    };
    let mut report = Report::new(endpoint, judge(&attempt));
    if report.verdict == Verdict::Works {
        report.first_token_ms = attempt.first_token.map(|time| time.as_millis() as u64);
        return report;
    }
    let alternative = find_alternative(endpoint, &attempt, report.verdict).await;
    report.problem =
        Some(refusal::explain(endpoint, &attempt, report.verdict, alternative.as_ref()));
    match alternative {
        Some(Alternative::Header(header)) => {
            report.verdict = Verdict::OtherHeader;
            report.working_header = Some(header);
        }
        Some(Alternative::Base(base)) => {
            report.verdict = Verdict::WrongPath;
            report.working_base = Some(base);
        }
        Some(Alternative::Api(_)) => report.verdict = Verdict::ApiNotServed,
        Some(Alternative::Without(_)) => report.verdict = Verdict::RefusedFeature,
        None => {}
    }
    report
}

impl Endpoint {
    /// The model's next turn, or the verdict on why there is none.
    pub async fn ask(&self, conversation: &Conversation) -> Result<Reply> {
        let mut attempt = self.with_sealed_reasoning().attempt(conversation).await?;
        // Not every gateway knows that option.
        if self.api == Api::Responses && judge(&attempt) == Verdict::CannotTell {
            attempt = self.attempt(conversation).await?;
        }
        match judge(&attempt) {
            Verdict::Works => Ok(attempt.reply),
            verdict => Err(refusal::explain(self, &attempt, verdict, None)),
        }
    }

    /// The Responses API gives reasoning in a form that can be sent back only on request.
    fn with_sealed_reasoning(&self) -> Self {
        let mut endpoint = self.clone();
        if self.api == Api::Responses {
            endpoint.style.features.push(Feature::sealed_reasoning());
        }
        endpoint
    }
}

fn greeting() -> Conversation {
    Conversation {
        turns: vec![Turn::User("Reply with the word OK.".into())],
        max_tokens: 16,
        tools: Vec::new(),
    }
}

async fn find_alternative(
    endpoint: &Endpoint,
    attempt: &Attempt,
    verdict: Verdict,
) -> Option<Alternative> {
    // A stream of events shows that the path leads to some API already.
    let is_stream = attempt.body.starts_with("data:");
    if attempt.may_be_about_feature(verdict) {
        return try_fewer_features(endpoint).await;
    }
    match verdict {
        Verdict::BadKey if endpoint.key.is_some() => try_other_header(endpoint).await,
        Verdict::WrongPath | Verdict::NotAModel if !is_stream => {
            match try_other_bases(endpoint).await {
                Some(base) => Some(base),
                None => try_other_apis(endpoint, verdict).await,
            }
        }
        _ => None,
    }
}

/// Takes all away, and then puts each back that the gateway bears.
async fn try_fewer_features(endpoint: &Endpoint) -> Option<Alternative> {
    let mut left_out = endpoint.style.features.clone();
    if left_out.is_empty() || !works_without(endpoint, &left_out).await {
        return None;
    }
    // A failure that has passed by itself would make any feature look guilty.
    if verdict_of(endpoint).await == Verdict::Works {
        return None;
    }
    for feature in &endpoint.style.features {
        let mut others = left_out.clone();
        others.retain(|other| other != feature);
        if !others.is_empty() && works_without(endpoint, &others).await {
            left_out = others;
        }
    }
    Some(Alternative::Without(left_out))
}

async fn works_without(endpoint: &Endpoint, features: &[Feature]) -> bool {
    let plainer = Endpoint { style: endpoint.style.without(features), ..endpoint.clone() };
    verdict_of(&plainer).await == Verdict::Works
}

async fn try_other_header(endpoint: &Endpoint) -> Option<Alternative> {
    let key_header = match endpoint.key_header {
        KeyHeader::Bearer => KeyHeader::XApiKey,
        KeyHeader::XApiKey => KeyHeader::Bearer,
        KeyHeader::Both => return None,
    };
    let verdict = verdict_of(&Endpoint { key_header, ..endpoint.clone() }).await;
    if is_understood(verdict) { Some(Alternative::Header(key_header)) } else { None }
}

async fn try_other_bases(endpoint: &Endpoint) -> Option<Alternative> {
    for base in other_bases(endpoint) {
        let other = Endpoint { base, ..endpoint.clone() };
        if is_understood(verdict_of(&other).await) {
            return Some(Alternative::Base(other.base));
        }
    }
    None
}

async fn try_other_apis(endpoint: &Endpoint, own_verdict: Verdict) -> Option<Alternative> {
    for api in [Api::Chat, Api::Anthropic, Api::Responses] {
        if api == endpoint.api {
            continue;
        }
        let style = RequestStyle { features: Vec::new(), ..endpoint.style.clone() };
        let other = Endpoint { api, key_header: KeyHeader::Both, style, ..endpoint.clone() };
        let verdict = verdict_of(&other).await;
        // Where our own path does not exist, even a refusal of the key shows that this one does.
        let path_exists = own_verdict == Verdict::WrongPath && verdict == Verdict::BadKey;
        if is_understood(verdict) || path_exists {
            return Some(Alternative::Api(api));
        }
    }
    None
}

async fn verdict_of(alternative: &Endpoint) -> Verdict {
    match alternative.attempt(&greeting()).await {
        Ok(attempt) => judge(&attempt),
        Err(problem) => {
            tracing::debug!(code = %problem.code, "an alternative setting got no response");
            Verdict::CannotTell
        }
    }
}

/// Whether the request got past path and key.
fn is_understood(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Works | Verdict::UnknownModel)
}

/// The paths where gateways tend to put this API.
fn other_bases(endpoint: &Endpoint) -> Vec<String> {
    let origin = endpoint.base.split('/').take(3).collect::<Vec<_>>().join("/");
    let root = endpoint.base_without_version();
    let vendor = if endpoint.api == Api::Anthropic { "anthropic" } else { "openai" };
    let mut bases = Vec::new();
    for base in [
        format!("{root}/v1"),
        root.to_owned(),
        format!("{origin}/v1"),
        format!("{origin}/api/v1"),
        format!("{origin}/{vendor}/v1"),
        format!("{origin}/api/{vendor}/v1"),
        format!("{root}/{vendor}/v1"),
    ] {
        // Clients of the Anthropic API always add /v1, so no other path can help them.
        let is_usable = endpoint.api != Api::Anthropic || base.ends_with("/v1");
        if is_usable && base != endpoint.base && !bases.contains(&base) {
            bases.push(base);
        }
    }
    bases
}
