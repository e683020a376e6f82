//! Rules that name the layer, the cause and the fix. Evidence comes in, diagnoses go out, and nothing here does I/O.

mod case;
mod cost;
mod files;
mod manual;
mod mend;
mod pasted;
mod relayed;
mod rules;
mod schema;
mod shape;

use mcplumb_clients::{Server, Stray};
use mcplumb_findings::{Finding, Layer, Problem, Severity, Text};

pub use case::{Case, Probed, Seen, Setup, Trials};
pub use cost::{Change as ToolChange, tokens};
pub use files::{diagnose_files, diagnose_models, with_repair};
pub use manual::manual;
pub use pasted::{Explanation, explain};
pub use schema::{Violation, violations};
pub use shape::result_faults;

/// A finding, with what would mend it.
#[derive(Clone)]
pub struct Diagnosis {
    pub finding: Finding,
    pub repair: Option<Repair>,
    /// The recorded exchange that shows it.
    pub exchange: Option<i64>,
}

/// A fix as data. The workbench turns it into a change.
#[derive(Clone)]
pub struct Repair {
    pub remedy: Remedy,
    /// It loses nothing and leaves no choice to make, so `--fix` applies it.
    pub safe: bool,
}

#[derive(Clone)]
pub enum Remedy {
    Server(Box<Server>),
    Rename(String),
    Respell,
    DisableTool(String),
    RecordAgain,
    /// For the source with this id.
    Rewrite {
        source: String,
        text: String,
    },
    PlainUtf8 {
        source: String,
    },
    Adopt(Box<Stray>),
}

struct Rule {
    code: &'static str,
    layer: Layer,
    /// Its entry in the manual.
    about: &'static str,
    check: fn(&Case) -> Option<Vec<Hit>>,
}

/// What a rule found.
struct Hit {
    message: Text,
    fix: Text,
    weight: Weight,
    evidence: String,
    repair: Option<Repair>,
    exchange: Option<i64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Weight {
    Warning,
    Error,
    /// Why the probe failed. Where it did not fail, this is only a warning.
    Cause,
}

impl Hit {
    fn new(weight: Weight, message: Text, fix: Text) -> Self {
        Self { message, fix, weight, evidence: String::new(), repair: None, exchange: None }
    }

    fn evidence(self, evidence: impl AsRef<str>) -> Self {
        let evidence = evidence.as_ref();
        Self { evidence: evidence[..evidence.floor_char_boundary(8192)].to_owned(), ..self }
    }

    fn seen(self, seen: &Seen) -> Self {
        Self { exchange: seen.exchange, ..self.evidence(seen.excerpt()) }
    }

    fn repair(self, remedy: Remedy, safe: bool) -> Self {
        Self { repair: Some(Repair { remedy, safe }), ..self }
    }

    fn server(self, server: Server, safe: bool) -> Self {
        self.repair(Remedy::Server(Box::new(server)), safe)
    }

    fn only(self) -> Option<Vec<Self>> {
        Some(vec![self])
    }
}

/// Runs every rule. A failed probe is reported once: by its first known cause, or else as it came.
pub fn diagnose(case: &Case) -> Vec<Diagnosis> {
    let mut unexplained = case.probed.and_then(|probed| probed.failure.clone());
    let mut found: Vec<Diagnosis> = Vec::new();
    for (rule, hit) in
        rules::RULES.iter().flat_map(|rule| (rule.check)(case).into_iter().flatten().map(move |hit| (rule, hit)))
    {
        let is_error = hit.weight == Weight::Error
            || (hit.weight == Weight::Cause && case.failure().is_some() && unexplained.take().is_some());
        let problem = Problem::new(rule.code, hit.message).fix(hit.fix).evidence(&hit.evidence);
        // With a failure, a cause that comes second merely follows from the first.
        let follows = hit.weight == Weight::Cause && !is_error && case.failure().is_some();
        if !follows && !found.iter().any(|known| known.finding.problem.message == problem.message) {
            let finding = Finding {
                severity: if is_error { Severity::Error } else { Severity::Warning },
                ..problem.error(rule.layer)
            };
            let exchange = hit.exchange;
            found.push(Diagnosis {
                finding,
                repair: hit.repair.filter(|_| case.client.is_some() && case.setup.is_some()),
                exchange,
            });
        }
    }
    found.extend(unexplained.map(|problem| {
        let layer = if case.probed.is_some_and(|probed| probed.startup.is_some()) {
            Layer::Tools
        } else {
            relayed::layer(problem.code)
        };
        Diagnosis { finding: problem.error(layer), repair: None, exchange: None }
    }));
    for Diagnosis { finding, .. } in &mut found {
        (finding.client, finding.server) = (case.client.map(|client| client.id.into()), Some(case.name.into()));
    }
    found.sort_by_key(|diagnosis| (!diagnosis.finding.is_error(), diagnosis.finding.layer as u8));
    found
}
