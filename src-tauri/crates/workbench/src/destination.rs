//! Which server a call from the past would go to now. Where that is not certain, the user is asked.

use std::path::Path;

use mcplumb_clients::{Entry, Server};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use ts_rs::TS;

use crate::Surroundings;
use crate::target::{Target, own_folder, typed_in_name};

#[derive(Clone, Serialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Destination {
    Certain { server: Candidate },
    Unclear { reason: Text, candidates: Vec<Candidate> },
}

/// A server, described so that it cannot be taken for another.
#[derive(Clone, Serialize, TS)]
pub struct Candidate {
    pub target: Target,
    /// Stands for its identity.
    pub key: String,
    pub name: String,
    /// Its client and folder or, for one that was typed in, its masked command or address.
    pub place: String,
}

impl Destination {
    pub(crate) fn among(reason: Text, entries: &[Entry], surroundings: &Surroundings) -> Self {
        let candidates =
            entries.iter().map(|entry| Candidate::of_entry(entry, surroundings)).collect();
        Self::Unclear { reason, candidates }
    }

    /// For a front that cannot ask.
    pub(crate) fn certain(self) -> Result<Target> {
        let (reason, candidates) = match self {
            Self::Certain { server } => return Ok(server.target),
            Self::Unclear { reason, candidates } => (reason, candidates),
        };
        let mut addresses = Vec::new();
        for candidate in candidates {
            match candidate.target {
                Target::Entry { id } => addresses.push(id),
                Target::Direct { .. } => addresses.push(candidate.place),
            }
        }
        let fix = text!(
            "Choose the server in the playground. For a saved call, `saved run NAME --target \
             CLIENT/NAME` names it.",
            "请在调试台中选择服务器。对于已存调用，可用 `saved run NAME --target CLIENT/NAME` 指定。"
        );
        Err(Problem::new(Code::Ambiguous, reason).fix(fix).evidence(&addresses.join("\n")))
    }
}

impl Candidate {
    pub(crate) fn of_entry(entry: &Entry, surroundings: &Surroundings) -> Self {
        let (source, label) = (&entry.source, entry.source.client.label);
        let place = match (source.place(), source.kind()) {
            (Some(path), kind) => format!("{label} · {kind} · {}", surroundings.short_path(path)),
            (None, "user") => label.to_owned(),
            (None, kind) => format!("{label} · {kind}"),
        };
        Self {
            target: Target::Entry { id: entry.id() },
            key: entry.identity().key(),
            name: entry.name.clone(),
            place,
        }
    }

    pub(crate) fn of_typed_in(server: Server, surroundings: &Surroundings) -> Self {
        let key = server.typed_in_identity(surroundings.here()).key();
        let mut place = server.summary();
        if let Some(folder) = own_folder(&server) {
            place = format!("{place} · {}", surroundings.short_path(Path::new(folder)));
        }
        // Two that differ only in a secret would otherwise look the same.
        if !server.env().is_empty() || !server.headers().is_empty() {
            place = format!("{place} · #{}", &key[..4]);
        }
        let name = typed_in_name(&server);
        Self { target: Target::Direct { server: Box::new(server) }, key, name, place }
    }
}
