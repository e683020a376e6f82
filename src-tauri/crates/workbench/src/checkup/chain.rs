//! The links from a client's file to a model's answer, and how each of them held.

use mcplumb_clients::Entry;
use mcplumb_doctor::{Diagnosis, Seen};
use mcplumb_findings::{Finding, Layer};
use serde::Serialize;
use ts_rs::TS;

use super::evidence::Evidence;

const CHAIN: [Layer; 8] = [
    Layer::File,
    Layer::Entry,
    Layer::Launch,
    Layer::Transport,
    Layer::Handshake,
    Layer::Tools,
    Layer::Results,
    Layer::Model,
];

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    Sound,
    Warning,
    Broken,
    /// Not reached, or nothing to judge it by.
    Unknown,
}

impl Link {
    pub fn mark(self) -> char {
        match self {
            Self::Sound => '✓',
            Self::Warning => '!',
            Self::Broken => '✗',
            Self::Unknown => '·',
        }
    }
}

pub fn links(
    evidence: &Evidence,
    general: &[Finding],
    own: &[Diagnosis],
    recorded: &[Seen],
) -> Vec<(Layer, Link)> {
    let mut findings: Vec<&Finding> = own.iter().map(|diagnosis| &diagnosis.finding).collect();
    if let Some(entry) = &evidence.resolved.entry {
        findings.extend(general.iter().filter(|finding| is_at_an_end(entry, finding)));
    }
    let reached = if evidence.visit.probed.startup.is_some() && evidence.visit.works() {
        let has_results = recorded
            .iter()
            .any(|seen| mcplumb_mcp::Envelope::parse(&seen.frame.bytes).is("tools/call"));
        if has_results { Layer::Model as usize } else { Layer::Results as usize }
    } else {
        let broken =
            findings.iter().filter(|finding| finding.is_error() && finding.layer != Layer::Model);
        broken.map(|finding| finding.layer as usize).max().unwrap_or(Layer::Launch as usize)
    };
    let link = |layer: Layer| {
        let is_broken = findings
            .iter()
            .filter(|finding| finding.layer == layer)
            .map(|finding| finding.is_error())
            .max();
        match is_broken {
            Some(true) => Link::Broken,
            Some(false) => Link::Warning,
            None if (layer as usize) < reached => Link::Sound,
            None => Link::Unknown,
        }
    };
    CHAIN.into_iter().map(|layer| (layer, link(layer))).collect()
}

fn is_at_an_end(entry: &Entry, finding: &Finding) -> bool {
    match finding.layer {
        Layer::Model => finding.client.as_deref() == Some(entry.source.client.id),
        Layer::File if finding.server.is_some() => entry.is_subject_of(finding),
        Layer::File => finding.file.as_ref() == Some(&entry.source.file),
        _ => false,
    }
}
