//! What a rule is, and what it reports.

use mcplumb_clients::Server;
use mcplumb_findings::{Code, Text};

use crate::{Case, Remedy, Seen};

pub(crate) struct Rule {
    pub code: Code,

    pub check: fn(&Case) -> Option<Vec<Hit>>,
}

/// What a rule found.
pub(crate) struct Hit {
    pub message: Text,
    pub fix: Text,
    pub weight: Weight,
    pub evidence: String,
    pub subject: String,
    pub remedy: Option<Remedy>,
    pub exchange: Option<i64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Weight {
    Warning,
    Error,
    /// Why the probe failed. Where it did not fail, this is only a warning.
    Cause,
    /// Why the probe failed, where the client may well succeed.
    OurFailure,
}

impl Hit {
    pub fn new(weight: Weight, message: Text, fix: Text) -> Self {
        Self {
            message,
            fix,
            weight,
            evidence: String::new(),
            subject: String::new(),
            remedy: None,
            exchange: None,
        }
    }

    pub fn evidence(self, evidence: impl AsRef<str>) -> Self {
        let evidence = evidence.as_ref();
        Self { evidence: evidence[..evidence.floor_char_boundary(8192)].to_owned(), ..self }
    }

    /// For a rule that can blame several values of one entry.
    pub fn subject(self, value: &str) -> Self {
        Self { subject: value.to_owned(), ..self }
    }

    pub fn seen(self, seen: &Seen) -> Self {
        Self { exchange: seen.exchange, ..self.evidence(seen.excerpt()) }
    }

    pub fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub fn server(self, server: Server) -> Self {
        self.remedy(Remedy::Server(Box::new(server)))
    }

    pub fn only(self) -> Option<Vec<Self>> {
        Some(vec![self])
    }
}
