//! Which server a call from the past would go to now. Where that is not certain, the user is asked.

use std::path::Path;

use mcplumb_clients::{Entry, Server};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use ts_rs::TS;

use crate::{Target, Workbench};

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
            "Choose the server in the playground. For a saved call, `saved run NAME --target CLIENT/NAME` names it.",
            "请在调试台中选择服务器。对于已存调用，可用 `saved run NAME --target CLIENT/NAME` 指定。"
        );
        Err(Problem::new(Code::Ambiguous, reason).fix(fix).evidence(&addresses.join("\n")))
    }
}

impl Workbench {
    pub(crate) fn entry_candidate(&self, entry: &Entry) -> Candidate {
        let source = &entry.source;
        let place = match (source.place(), source.kind()) {
            (Some(path), kind) => {
                format!("{} · {kind} · {}", source.client.label, self.surroundings.short_path(path))
            }
            (None, "user") => source.client.label.to_owned(),
            (None, kind) => format!("{} · {kind}", source.client.label),
        };
        Candidate {
            target: Target::Entry { id: entry.id() },
            key: entry.identity().key(),
            name: entry.name.clone(),
            place,
        }
    }

    pub(crate) fn typed_in_candidate(&self, server: Server) -> Candidate {
        let key = server.typed_in_identity(self.surroundings.here()).key();
        let mut place = server.summary();
        if let Some(folder) = &server.cwd {
            place = format!("{place} · {}", self.surroundings.short_path(Path::new(folder)));
        }
        // Two that differ only in a secret would otherwise look the same.
        if !server.env.is_empty() || !server.headers.is_empty() {
            place = format!("{place} · #{}", &key[..4]);
        }
        Candidate {
            name: crate::typed_in::name_of(&server),
            target: Target::Direct { server: Box::new(server) },
            key,
            place,
        }
    }

    pub(crate) fn ask_among(&self, reason: Text, entries: &[Entry]) -> Destination {
        Destination::Unclear {
            reason,
            candidates: entries.iter().map(|entry| self.entry_candidate(entry)).collect(),
        }
    }
}
