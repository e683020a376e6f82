//! What is wrong with a client's model settings.

use mcplumb_clients::Client;
use mcplumb_findings::{Code, Finding, Layer, Problem, Text, text};

use crate::Diagnosis;

/// What was read of one client's model settings, and what a test of them showed.
pub struct ModelEvidence {
    pub client: &'static Client,
    pub unreadable: Option<Problem>,
    /// Settings made by hand that cannot work, or that leak.
    pub hazards: Vec<Problem>,
    /// Settings that do nothing, or that will probably be refused.
    pub doubts: Vec<Problem>,
    pub overrides: Vec<Text>,
    /// None if no request was sent, or if it worked.
    pub test_failure: Option<Problem>,
}

/// `of_files` is reported already, and is not repeated.
pub fn diagnose_models(evidence: Vec<ModelEvidence>, of_files: &[Finding]) -> Vec<Diagnosis> {
    let mut of_settings = Vec::new();
    let mut of_tests = Vec::new();
    for ModelEvidence { client, unreadable, hazards, doubts, overrides, test_failure } in evidence {
        let about_client =
            |finding| Diagnosis::from(Finding { client: Some(client.id.into()), ..finding });
        let mut errors = hazards;
        if let Some(problem) = unreadable
            && !of_files.iter().any(|finding| finding.problem == problem)
        {
            errors.push(problem);
        }
        // An error in the settings explains a failed test.
        if let Some(problem) = test_failure
            && errors.is_empty()
        {
            of_tests.push(about_client(problem.error(Layer::Model)));
        }
        for problem in errors {
            of_settings.push(about_client(problem.error(Layer::Model)));
        }
        for problem in doubts {
            of_settings.push(about_client(problem.warning(Layer::Model)));
        }
        for message in overrides {
            let fix = text!("Remove it there, unless it is meant.", "如非有意，请在那里将其删除。");
            let problem = Problem::new(Code::ModelOverride, message).fix(fix);
            of_settings.push(about_client(problem.warning(Layer::Model)));
        }
    }
    of_settings.extend(of_tests);
    of_settings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(code: Code) -> Problem {
        Problem::new(code, Text::same("x"))
    }

    fn failed_test() -> ModelEvidence {
        ModelEvidence {
            client: mcplumb_clients::CLIENTS[0],
            unreadable: None,
            hazards: Vec::new(),
            doubts: Vec::new(),
            overrides: Vec::new(),
            test_failure: Some(problem(Code::BadKey)),
        }
    }

    fn codes(evidence: ModelEvidence, of_files: &[Finding]) -> Vec<Code> {
        let diagnoses = diagnose_models(vec![evidence], of_files);
        diagnoses.iter().map(|diagnosis| diagnosis.finding.problem.code).collect()
    }

    #[test]
    fn a_failed_test_is_reported_unless_an_error_in_the_settings_explains_it() {
        let overridden = ModelEvidence { overrides: vec![Text::same("x")], ..failed_test() };
        assert_eq!(codes(overridden, &[]), [Code::ModelOverride, Code::BadKey]);
        let doubled = ModelEvidence { hazards: vec![problem(Code::DoubledV1)], ..failed_test() };
        assert_eq!(codes(doubled, &[]), [Code::DoubledV1]);
    }

    #[test]
    fn a_broken_file_is_reported_once() {
        let unreadable = || ModelEvidence {
            unreadable: Some(problem(Code::Syntax)),
            test_failure: None,
            ..failed_test()
        };
        assert_eq!(codes(unreadable(), &[]), [Code::Syntax]);
        assert_eq!(codes(unreadable(), &[problem(Code::Syntax).error(Layer::File)]), []);
    }
}
