//! Puts together all the evidence about one server: its entry, a probe, and its client's traffic.

use mcplumb_clients::{Catalog, Entry};
use mcplumb_findings::{Code, Finding, Layer, Severity};
use mcplumb_mcp::Envelope;

use crate::chain::{self, LinkState, Progress};
use crate::{Case, Diagnosis, Mend, Seen, diagnose, mends};

pub struct Examination<'a> {
    pub case: Case<'a>,
    /// What its client would refuse or ignore.
    pub of_entry: &'a [Diagnosis],
}

pub struct Assessment {
    pub diagnoses: Vec<Diagnosis>,
    pub chain: Vec<(Layer, LinkState)>,
}

impl Examination<'_> {
    /// Its client would take the entry, and have the server's tools in time.
    pub fn works(&self) -> bool {
        let stops_it = |Diagnosis { finding, .. }: &Diagnosis| {
            finding.is_error() && matches!(finding.layer, Layer::Entry | Layer::Launch)
        };
        self.has_listed_tools() && !self.diagnoses().iter().any(stops_it)
    }

    /// All that might make it work, the likeliest first.
    pub fn mends(&self) -> Vec<Mend> {
        let of_entry = self.of_entry.iter().filter_map(|diagnosis| diagnosis.mend.clone());
        of_entry.chain(mends(&self.case)).collect()
    }

    /// `general` is what was found in files and models, which are the two ends of the chain.
    /// `recorded` is the real client's newest session with the server.
    pub fn assess(&self, catalog: &Catalog, general: &[Finding], recorded: &[Seen]) -> Assessment {
        let mut diagnoses = self.diagnoses();
        self.add_from_traffic(&mut diagnoses, recorded);
        for Diagnosis { finding, .. } in &mut diagnoses {
            // The server was not started, which is no fault of its own.
            if finding.problem.code == Code::NotAccepted {
                finding.severity = Severity::Warning;
            }
            if let Some(entry) = self.case.entry() {
                *finding = catalog.locate(entry, finding.clone());
            }
        }
        let mut findings: Vec<&Finding> =
            diagnoses.iter().map(|diagnosis| &diagnosis.finding).collect();
        if let Some(entry) = self.case.entry() {
            findings.extend(general.iter().filter(|finding| is_in_chain_of(entry, finding)));
        }
        let chain = chain::links(self.progress(recorded), &findings);
        Assessment { diagnoses, chain }
    }

    fn diagnoses(&self) -> Vec<Diagnosis> {
        let mut diagnoses = self.of_entry.to_vec();
        diagnoses.extend(diagnose(&self.case));
        diagnoses
    }

    /// What shows only in the real client's session.
    fn add_from_traffic(&self, diagnoses: &mut Vec<Diagnosis>, recorded: &[Seen]) {
        let Case { client, name, tools, .. } = self.case;
        for found in diagnose(&Case::of_traffic(client, name, tools, recorded)) {
            let code = found.finding.problem.code;
            let is_known = diagnoses.iter().any(|known| known.finding.problem.code == code);
            if found.exchange.is_some() && !is_known {
                diagnoses.push(found);
            }
        }
    }

    fn progress(&self, recorded: &[Seen]) -> Progress {
        if !self.has_listed_tools() {
            Progress::Nowhere
        } else if recorded.iter().any(|seen| Envelope::parse(&seen.frame.bytes).is("tools/call")) {
            Progress::WasCalled
        } else {
            Progress::ListedTools
        }
    }

    fn has_listed_tools(&self) -> bool {
        self.case.probed.is_some_and(|probed| probed.startup.is_some() && probed.failure.is_none())
    }
}

fn is_in_chain_of(entry: &Entry, finding: &Finding) -> bool {
    match finding.layer {
        Layer::Model => finding.client.as_deref() == Some(entry.source.client.id),
        Layer::File if finding.server.is_some() => entry.is_subject_of(finding),
        Layer::File => finding.file.as_ref() == Some(&entry.source.file),
        _ => false,
    }
}
