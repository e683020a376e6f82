//! What one traced run has shown, for its user and for the doctor.

use std::hash::{DefaultHasher, Hash, Hasher};

use mcplumb_clients::{Catalog, Client, Entry};
use mcplumb_findings::{Code, Problem, Text, text};
use mcplumb_system::shell;
use serde::{Deserialize, Serialize};

use super::recording::Outcome;
use crate::health::VerdictStore;

#[derive(Default, Serialize)]
pub struct TraceSummary {
    pub requests: usize,
    pub failed: usize,
    /// As far as the gateway counted.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Each tool once.
    pub picked: Vec<String>,
    #[serde(skip)]
    pub findings: TraceFindings,
}

#[derive(Default, Serialize, Deserialize)]
pub struct TraceFindings {
    /// For the models whose last request failed.
    failures: Vec<Problem>,
    /// Stands for the client's model settings.
    gateways: u64,
    not_offered: Vec<NotOffered>,
}

#[derive(Serialize, Deserialize)]
struct NotOffered {
    id: String,
    /// Stands for its entry.
    value: u64,
    problem: Problem,
}

impl TraceSummary {
    /// `servers` are those that the client should have started.
    pub(super) fn of(mut outcomes: Vec<Outcome>, servers: &[Entry], gateways: u64) -> Self {
        outcomes.sort_by_key(|outcome| outcome.time);
        let mut summary = Self { requests: outcomes.len(), ..Self::default() };
        let mut failures: Vec<(&str, &Problem)> = Vec::new();
        for Outcome { exchange, is_abandoned, .. } in &outcomes {
            summary.failed += usize::from(exchange.problem.is_some());
            summary.input_tokens += exchange.usage.input.unwrap_or_default();
            summary.output_tokens += exchange.usage.output.unwrap_or_default();
            for call in &exchange.picked {
                if !summary.picked.contains(&call.name) {
                    summary.picked.push(call.name.clone());
                }
            }
            // Clients try again by themselves, and what then works has done no harm.
            if !is_abandoned {
                failures.retain(|(model, _)| *model != exchange.model);
                failures.extend(exchange.problem.iter().map(|it| (exchange.model.as_str(), it)));
            }
        }
        summary.findings = TraceFindings {
            failures: failures.into_iter().map(|(model, it)| in_a_run(model, it)).collect(),
            gateways,
            not_offered: servers.iter().filter_map(|entry| not_offered(entry, &outcomes)).collect(),
        };
        summary
    }

    pub fn headline(&self) -> Text {
        let Self { requests, failed, input_tokens: input, output_tokens: output, .. } = self;
        if *requests == 0 {
            return text!("No request to a model was seen.", "没有看到发往模型的请求。");
        }
        let counts = text!(
            "Requests to the model: {requests}, of which {failed} failed. Tokens: {input} in, \
             {output} out.",
            "发往模型的请求：{requests} 个，其中 {failed} 个失败。token：输入 {input}，输出 {output}。"
        );
        counts.followed_by(&match self.picked.join(", ").as_str() {
            "" => text!("It picked no tool.", "模型没有选用任何工具。"),
            tools => text!("It picked {tools}.", "模型选用了 {tools}。"),
        })
    }
}

impl TraceFindings {
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.failures.iter().chain(self.not_offered.iter().map(|server| &server.problem))
    }

    pub(super) fn store(&self, verdicts: &VerdictStore, client: &Client) {
        verdicts.save(&key_of(client), self);
    }

    /// Those of the latest run that rest on nothing that has changed since.
    pub(crate) fn current(verdicts: &VerdictStore, catalog: &mut Catalog, client: &Client) -> Self {
        let mut found: Self = verdicts.load(&key_of(client)).unwrap_or_default();
        if !found.failures.is_empty() && found.gateways != mark_of_gateways(catalog, client) {
            found.failures.clear();
        }
        found.not_offered.retain(|server| {
            let entry = catalog.entry(&server.id);
            entry.is_ok_and(|entry| entry.enabled && mark_of(&entry.value) == server.value)
        });
        found
    }

    pub(crate) fn failure(&self) -> Option<&Problem> {
        self.failures.last()
    }

    pub(crate) fn servers_not_offered(&self) -> impl Iterator<Item = &Problem> {
        self.not_offered.iter().map(|server| &server.problem)
    }
}

fn key_of(client: &Client) -> String {
    format!("trace-{}", client.id)
}

pub(super) fn mark_of_gateways(catalog: &mut Catalog, client: &Client) -> u64 {
    let gateways = client.switch().and_then(|switch| catalog.in_use(switch)).unwrap_or_default();
    let mut parts = Vec::new();
    for gateway in &gateways {
        let extras: Vec<_> = gateway.extras.iter().map(|it| (&it.name, &it.value)).collect();
        parts.push((&gateway.endpoint, extras));
    }
    let called = catalog.as_called(client).unwrap_or_default();
    mark_of(&(parts, called.iter().map(|it| &it.endpoint.style.features).collect::<Vec<_>>()))
}

fn mark_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn in_a_run(model: &str, problem: &Problem) -> Problem {
    let when = text!(
        "In a traced run, the last request for {model} failed.",
        "在一次跟踪运行中，对 {model} 的最后一个请求失败了。"
    );
    Problem { message: when.followed_by(&problem.message), ..problem.clone() }
}

fn not_offered(entry: &Entry, outcomes: &[Outcome]) -> Option<NotOffered> {
    let of_a_tool = (entry.source.client.tools.name)(&entry.name, "");
    let start = of_a_tool.namespace.unwrap_or(of_a_tool.name);
    let exchanges = outcomes.iter().map(|outcome| &outcome.exchange);
    let mut names = exchanges.flat_map(|it| it.offered.iter().chain(&it.only_named)).peekable();
    // A run with no tools at all was meant so.
    names.peek()?;
    if names.any(|name| name.starts_with(&start)) {
        return None;
    }
    let address = &entry.address;
    let message = text!(
        "In a traced run, no request to the model named a tool of {address}.",
        "在一次跟踪运行中，发往模型的请求都没有提到 {address} 的任何工具。"
    );
    let command = format!("mcplumb doctor {}", shell::quote(address));
    let fix = text!(
        "`{command}` shows whether it starts and has tools. If it does, it may have been too slow \
         for the request, or a setting or an option hides its tools.",
        "可用 `{command}` 查看它能否启动、是否有工具。如果正常，可能是它启动太慢没赶上请求，或某项设置、选项隐藏了它的工具。"
    );
    let problem = Problem::new(Code::NotOffered, message).fix(fix);
    Some(NotOffered { id: entry.id(), value: mark_of(&entry.value), problem })
}
