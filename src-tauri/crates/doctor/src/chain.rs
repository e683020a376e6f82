//! The links from a client's file to a model's answer, and how each of them held.

use mcplumb_findings::{Finding, Layer};
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum LinkState {
    Sound,
    Warning,
    Broken,
    /// Not reached, or nothing to judge it by.
    Unknown,
}

impl LinkState {
    pub fn mark(self) -> char {
        match self {
            Self::Sound => '✓',
            Self::Warning => '!',
            Self::Broken => '✗',
            Self::Unknown => '·',
        }
    }
}

/// How far the server was seen to work.
#[derive(Clone, Copy)]
pub(crate) enum Progress {
    Nowhere,
    ListedTools,
    /// The log also has a call by its client.
    WasCalled,
}

pub(crate) fn links(progress: Progress, findings: &[&Finding]) -> Vec<(Layer, LinkState)> {
    let first_unseen = match progress {
        Progress::WasCalled => Layer::Model,
        Progress::ListedTools => Layer::Results,
        Progress::Nowhere => last_broken(findings).unwrap_or(Layer::Launch),
    };
    let mut links = Vec::new();
    for layer in Layer::ALL {
        let here: Vec<_> = findings.iter().filter(|finding| finding.layer == layer).collect();
        let state = if here.iter().any(|finding| finding.is_error()) {
            LinkState::Broken
        } else if !here.is_empty() {
            LinkState::Warning
        } else if layer < first_unseen {
            LinkState::Sound
        } else {
            LinkState::Unknown
        };
        links.push((layer, state));
    }
    links
}

/// A broken model says nothing of how far the server got.
fn last_broken(findings: &[&Finding]) -> Option<Layer> {
    let errors = findings.iter().filter(|finding| finding.is_error());
    errors.map(|finding| finding.layer).filter(|layer| *layer != Layer::Model).max()
}

#[cfg(test)]
mod tests {
    use mcplumb_findings::{Code, Problem, Text};

    use super::*;

    fn problem() -> Problem {
        Problem::new(Code::Exited, Text::same("x"))
    }

    fn marks(progress: Progress, findings: &[&Finding]) -> String {
        links(progress, findings).iter().map(|(_, state)| state.mark()).collect()
    }

    #[test]
    fn only_what_was_reached_is_ticked() {
        assert_eq!(marks(Progress::Nowhere, &[]), "✓✓······");
        assert_eq!(marks(Progress::ListedTools, &[]), "✓✓✓✓✓✓··");
        assert_eq!(marks(Progress::WasCalled, &[]), "✓✓✓✓✓✓✓·");
    }

    #[test]
    fn a_failure_ticks_the_links_before_it_and_none_after() {
        let (warning, error) = (problem().warning(Layer::Entry), problem().error(Layer::Handshake));
        assert_eq!(marks(Progress::Nowhere, &[&warning, &error]), "✓!✓✓✗···");
    }

    #[test]
    fn a_broken_model_ticks_nothing() {
        assert_eq!(marks(Progress::Nowhere, &[&problem().error(Layer::Model)]), "✓✓·····✗");
    }
}
