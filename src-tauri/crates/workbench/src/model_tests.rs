//! The latest test of each gateway that a client uses. It counts only while the client's files
//! would send the very same request.

use std::hash::{DefaultHasher, Hash, Hasher};

use mcplumb_clients::{Catalog, Client, InUse, note_on_key};
use mcplumb_doctor::ModelEvidence;
use mcplumb_findings::{Code, Text, text};
use mcplumb_mcp::now_micros;
use mcplumb_models::{Endpoint, Report};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::health::VerdictStore;
use crate::models::switchable_clients;
use crate::trace::TraceFindings;

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct Tested {
    /// In microseconds.
    pub time: i64,
    pub report: Report,
}

pub async fn test(verdicts: &VerdictStore, client: &Client, endpoint: &Endpoint) -> Report {
    let report = as_far_as_it_applies(mcplumb_models::test(endpoint).await, client, endpoint);
    verdicts
        .save(&key_of(client, endpoint), &Tested { time: now_micros(), report: report.clone() });
    report
}

/// A setting that works is no fix for a client that cannot take it.
fn as_far_as_it_applies(mut report: Report, client: &Client, endpoint: &Endpoint) -> Report {
    let Some(problem) = &mut report.problem else { return report };
    if let Some(note) = endpoint.key.as_deref().and_then(note_on_key)
        && problem.code == Code::BadKey
    {
        problem.message = problem.message.followed_by(&note);
    }
    let can_send = |header| client.models.iter().any(|switch| switch.can_send(report.api, header));
    if report.working_header.take_if(|header| !can_send(*header)).is_some() {
        let (label, api) = (client.label, report.api.label());
        problem.fix = Some(text!(
            "{label} cannot put it there with {api}. Prefer another API in the profile, if the \
             gateway serves one.",
            "{label} 使用 {api} 时无法把密钥放在该请求头中。如果网关提供其他 API，请在配置中改用它。"
        ));
    }
    report
}

pub fn stored(verdicts: &VerdictStore, client: &Client, endpoint: &Endpoint) -> Option<Tested> {
    verdicts.load(&key_of(client, endpoint))
}

/// Of every gateway that the client uses now: a failure if there is one. None unless all of them
/// have been tested, or one has failed.
pub fn latest(verdicts: &VerdictStore, catalog: &mut Catalog, client: &Client) -> Option<Tested> {
    let (switch, in_use) = (client.models.as_ref()?, catalog.as_called(client).ok()?);
    let mut tests = Vec::new();
    for gateway in &in_use {
        match stored(verdicts, client, &gateway.endpoint) {
            Some(Tested { time, mut report }) if report.problem.is_some() => {
                report.problem =
                    report.problem.map(|problem| catalog.with_remarks(switch, problem));
                return Some(Tested { time, report: naming_part(report, gateway, &in_use) });
            }
            Some(passed) => tests.push(passed),
            None => {}
        }
    }
    if tests.len() < in_use.len() {
        return None;
    }
    tests.into_iter().min_by_key(|tested| tested.time)
}

/// Says which of a client's programs has failed, where they use different gateways.
pub fn naming_part(mut report: Report, tested: &InUse, all: &[InUse]) -> Report {
    if let Some(problem) = &mut report.problem
        && let Some(part) = &tested.part
        && all.iter().any(|other| other.endpoint != tested.endpoint)
    {
        let which = Text {
            en: format!("The settings that failed: {}.", part.en).into(),
            zh: format!("失败的设置：{}。", part.zh).into(),
        };
        problem.message = problem.message.followed_by(&which);
    }
    report
}

/// What the files say of each client's model, with the tests that still count.
pub fn evidence(verdicts: &VerdictStore, catalog: &mut Catalog) -> Vec<ModelEvidence> {
    let mut evidence = Vec::new();
    for (client, switch) in switchable_clients() {
        let misplaced = catalog.misplaced_gateways(client).into_iter().map(|found| found.problem);
        let mut doubts: Vec<_> = misplaced.chain(catalog.placeholder_key(client)).collect();
        let traced = TraceFindings::current(verdicts, catalog, client);
        doubts.extend(traced.servers_not_offered().cloned());
        let tested = latest(verdicts, catalog, client).and_then(|test| test.report.problem);
        evidence.push(ModelEvidence {
            doubts,
            client,
            unreadable: catalog.in_use(switch).err(),
            hazards: catalog.hazards(switch),
            overrides: catalog.overrides(switch),
            test_failure: tested.or(traced.failure().cloned()),
        });
    }
    evidence
}

fn key_of(client: &Client, endpoint: &Endpoint) -> String {
    let mut hasher = DefaultHasher::new();
    endpoint.hash(&mut hasher);
    format!("model-{}-{:016x}", client.id, hasher.finish())
}
