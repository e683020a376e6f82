use mcplumb_findings::{Finding, Layer};

use crate::{Catalog, Entry, Source, check};

impl Catalog {
    /// What each client would refuse or ignore.
    pub fn findings(&self) -> Vec<Finding> {
        self.findings_with(&self.entries())
    }

    /// The same, for a caller that has all its entries already.
    pub fn findings_with(&self, entries: &[Entry]) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        for source in self.sources.iter().filter(|source| !source.is_unlisted) {
            let mut of_file = self.file_findings(source);
            // Several scopes can share one file.
            of_file.retain(|finding| !findings.contains(finding));
            findings.extend(of_file);
        }
        for entry in entries {
            findings.extend(self.entry_findings(entry));
        }
        if let Err(problem) = self.set_aside_document() {
            let file = Some(self.set_aside_file.clone());
            findings.push(Finding { file, ..problem.error(Layer::File) });
        }
        findings
    }

    pub fn entry_findings(&self, entry: &Entry) -> Vec<Finding> {
        let mut findings = entry.findings();
        findings.extend(self.set_aside_namesake(entry));
        for finding in &mut findings {
            say_who_can_mend(&entry.source, finding);
        }
        findings.into_iter().map(|finding| self.locate(entry, finding)).collect()
    }

    /// Whether its client passes over this entry, or over a file that it depends on.
    pub fn is_refused(&self, entry: &Entry) -> bool {
        let is_extended = |source: &&Source| {
            source.client.id == entry.source.client.id
                && entry.source.extends.as_ref() == Some(&source.file)
        };
        let needed = [&entry.source].into_iter().chain(self.sources.iter().filter(is_extended));
        let mut of_files = needed.flat_map(|source| self.file_findings(source));
        entry.source.unread.is_some()
            || entry.findings().iter().any(Finding::is_error)
            || of_files.any(|finding| finding.is_error())
    }

    /// Says which entry a finding is about.
    pub fn locate(&self, entry: &Entry, finding: Finding) -> Finding {
        Finding {
            client: Some(entry.source.client.id.into()),
            server: Some(entry.name.clone()),
            file: Some(entry.source.file.clone()),
            project: entry.source.project.clone(),
            position: self
                .files
                .document(&entry.source.file)
                .and_then(|document| document.position(&entry.source.entry_path(&entry.name))),
            ..finding
        }
    }

    fn file_findings(&self, source: &Source) -> Vec<Finding> {
        let mut findings = match self.files.get(&source.file) {
            Ok(file) => check::file(source, file),
            Err(problem) => vec![problem.error(Layer::File)],
        };
        for finding in &mut findings {
            finding.client = Some(source.client.id.into());
            finding.file = Some(source.file.clone());
            say_who_can_mend(source, finding);
        }
        findings
    }
}

/// The usual fix is to edit the file, which is not the user's to do.
fn say_who_can_mend(source: &Source, finding: &mut Finding) {
    if let Some(advice) = source.owner.advice() {
        finding.problem.fix = Some(advice);
    }
}
