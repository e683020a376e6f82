//! A tool's page is missing, has the wrong type, or declares what cannot be applied.

use mcplumb_findings::Code;

use crate::case::Case;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::PageMissing, check };

/// A warning, since the tool itself still works.
fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.setup else { return Vec::new() };
    let mut hits = Vec::new();
    for problem in &setup.trials.page_problems {
        let Some(fix) = problem.fix.clone() else { continue };
        let hit = Hit::new(Weight::Warning, problem.message.clone(), fix).evidence_of(problem);
        hits.push(Hit { code: Some(problem.code), ..hit });
    }
    hits
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;
    use mcplumb_findings::Text;

    use super::*;
    use crate::scenario::{Scenario, failure};

    #[test]
    fn a_page_of_the_wrong_type() {
        let problem = failure(Code::PageType, "text/html").fix(Text::same("Mend it."));
        let scenario = Scenario::command("codex", &["node"]).starts();
        scenario.assert_silent(RULE);
        let scenario = scenario.trials_with(|trials| trials.page_problems.push(problem));
        assert_snapshot!(scenario.report(RULE), @r"
        warning page-type
        message: It failed.
        fix: Mend it.
        evidence: text/html
        ");
    }
}
