//! Runs the rules on one server, and grades what they find.

use mcplumb_clients::launch::Gap;
use mcplumb_findings::{Code, Finding, Layer, Problem, Severity, text};

use crate::case::Case;
use crate::diagnosis::{Diagnosis, Mend, Suspect};
use crate::rule::{Hit, Rule, Weight};
use crate::{FormField, NextStep, output, rules};

/// Runs every rule. A failed probe is reported once: by its first known cause, or else as it came.
pub fn diagnose(case: &Case) -> Vec<Diagnosis> {
    diagnose_with(&rules::all(), case)
}

/// All that might make a failing server work, the likeliest first. [`diagnose`] shows only the
/// first cause.
pub fn mends(case: &Case) -> Vec<Mend> {
    let mut mends = Vec::new();
    for (suspect, hit) in run(&rules::all(), case) {
        if let Some(remedy) = hit.remedy
            && hit.weight != Weight::Warning
        {
            mends.push(Mend { suspect, remedy });
        }
    }
    mends
}

pub(crate) fn diagnose_with(rules: &[Rule], case: &Case) -> Vec<Diagnosis> {
    let mut diagnoses: Vec<Diagnosis> = Vec::new();
    let mut explained_by = None;
    for (suspect, hit) in run(rules, case) {
        let severity = match hit.weight {
            Weight::Error => Severity::Error,
            Weight::Warning => Severity::Warning,
            Weight::Cause | Weight::OurFailure => {
                if !case.has_failed() {
                    Severity::Warning
                } else if explained_by.is_some() {
                    // A cause that comes second merely follows from the first.
                    continue;
                } else if is_ruled_out(case, &suspect) {
                    Severity::Warning
                } else {
                    explained_by = Some(hit.weight);
                    severity_of_explanation(case, hit.weight, suspect.code)
                }
            }
        };
        let is_repeat = suspect.subject.is_empty()
            && diagnoses.iter().any(|known| known.finding.problem.message == hit.message);
        if !is_repeat {
            diagnoses.push(diagnosis_of(case, suspect, hit, severity));
        }
    }
    if let Some(finding) = finding_of_failure(case, explained_by) {
        diagnoses.push(finding.into());
    }
    for Diagnosis { finding, .. } in &mut diagnoses {
        finding.client = case.client.map(|client| client.id.into());
        finding.server = Some(case.name.into());
    }
    // Errors first, and then in the order of the chain.
    diagnoses.sort_by_key(|diagnosis| (!diagnosis.finding.is_error(), diagnosis.finding.layer));
    diagnoses
}

/// Each hit with what it blames. A value that an entry has twice is blamed once.
fn run(rules: &[Rule], case: &Case) -> Vec<(Suspect, Hit)> {
    let mut hits: Vec<(Suspect, Hit)> = Vec::new();
    for rule in rules {
        for hit in (rule.check)(case) {
            let suspect =
                Suspect { code: hit.code.unwrap_or(rule.code), subject: hit.subject.clone() };
            if suspect.subject.is_empty() || !hits.iter().any(|(known, _)| *known == suspect) {
                hits.push((suspect, hit));
            }
        }
    }
    hits
}

fn is_ruled_out(case: &Case, suspect: &Suspect) -> bool {
    case.setup.is_some_and(|setup| setup.trials.rules_out(suspect))
}

/// Only a failure that the client would run into as well is an error.
fn severity_of_explanation(case: &Case, weight: Weight, cause: Code) -> Severity {
    let is_of_our_runtime = matches!(cause, Code::RuntimeVersion | Code::NativeModule)
        && case.setup.is_some_and(|setup| setup.launch.gaps.contains(&Gap::OwnRuntime));
    if weight == Weight::Cause && case.gap_behind_failure().is_none() && !is_of_our_runtime {
        Severity::Error
    } else {
        Severity::Warning
    }
}

fn diagnosis_of(case: &Case, suspect: Suspect, hit: Hit, severity: Severity) -> Diagnosis {
    let layer = suspect.code.layer().expect("a rule's code has a layer");
    let problem = Problem::new(suspect.code, hit.message).fix(hit.fix).evidence(&hit.evidence);
    let is_in_a_file = case.client.is_some() && case.setup.is_some();
    let next_step = match (hit.next_step, blamed_field(case, &suspect)) {
        (Some(step), _) => step,
        (None, Some(field)) => NextStep::Edit(field),
        (None, None) => NextStep::usual_for(suspect.code, layer),
    };
    let mend = match hit.remedy {
        Some(remedy) if is_in_a_file => Some(Mend { suspect, remedy }),
        _ => None,
    };
    let finding = Finding { severity, ..problem.error(layer) };
    Diagnosis { finding, mend, next_step, exchange: hit.exchange }
}

fn blamed_field(case: &Case, suspect: &Suspect) -> Option<FormField> {
    if suspect.subject.is_empty() {
        return None;
    }
    FormField::holding(case.setup?.server, &suspect.subject)
}

/// What is left to say about a failed probe, once the rules have spoken.
fn finding_of_failure(case: &Case, explained_by: Option<Weight>) -> Option<Finding> {
    // Unlike `Case::failure`, this includes a server that was not started.
    let failure = case.probed?.failure.as_ref()?;
    match (case.gap_behind_failure(), explained_by) {
        (_, Some(Weight::OurFailure)) => None,
        (Some(gap), _) => Some(not_as_client(case, gap, failure)),
        (None, Some(_)) => None,
        (None, None) => Some(as_it_came(case, failure)),
    }
}

fn as_it_came(case: &Case, failure: &Problem) -> Finding {
    // The client asks too, or knows what we lack, so nothing is wrong.
    if matches!(failure.code, Code::NeedsInput | Code::UnknownCommand) {
        return failure.clone().note(Layer::Launch);
    }
    let layer = if case.has_started() {
        Layer::Tools
    } else {
        // A failure of our own, such as a locked keychain, has no layer. We never connected.
        failure.code.layer().unwrap_or(Layer::Transport)
    };
    with_telling_line(case, failure).error(layer)
}

/// Where no cause is known, the server's own words are the best that we have.
fn with_telling_line(case: &Case, failure: &Problem) -> Problem {
    if case.local_setup().is_none()
        || !matches!(failure.code, Code::Exited | Code::NoAnswer | Code::RpcError)
    {
        return failure.clone();
    }
    let words = match output::telling_line(&case.output()) {
        Some(line) => text!(
            "The cause is not one that mcplumb knows. The server said: {line}",
            "mcplumb 无法确定原因。服务器的输出是：{line}"
        ),
        None => text!(
            "It printed nothing, so the cause is not known.",
            "它没有任何输出，因此原因不明。"
        ),
    };
    let fix = failure.fix.clone().unwrap_or_else(|| {
        text!(
            "Check the entry against the server's instructions, or send its author the doctor's \
             report.",
            "请对照服务器的说明检查条目，或把诊断报告发给其作者。"
        )
    });
    Problem { message: case.with_clients_wait(failure).followed_by(&words), ..failure.clone() }
        .fix(fix)
}

fn not_as_client(case: &Case, gap: &Gap, failure: &Problem) -> Finding {
    let label = case.client_label();
    let message = text!(
        "The server failed here, but it may work in {label}.",
        "服务器在这里失败了，但在 {label} 中可能正常。"
    );
    let fix = text!(
        "Try it in {label}. If it fails there too, the evidence may show why.",
        "请在 {label} 中试一试。如果那里也失败，原因可能就在上面的证据中。"
    );
    Problem::new(Code::NotAsClient, message.followed_by(&gap.explanation(label)))
        .fix(fix)
        .evidence(&format!("{failure}\n{}", failure.evidence.as_deref().unwrap_or_default()))
        .warning(Layer::Launch)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Scenario;

    /// Each finding as `severity layer code`.
    fn grades(scenario: &Scenario) -> Vec<String> {
        let mut grades = Vec::new();
        for Diagnosis { finding, .. } in scenario.with_case(diagnose) {
            let Finding { severity, layer, problem, .. } = finding;
            grades.push(format!("{severity:?} {layer:?} {}", problem.code));
        }
        grades
    }

    /// Has a literal tilde, and then a placeholder.
    fn two_causes() -> Scenario {
        Scenario::command("codex", &["node", "~/server.js", "/path/to/data"])
    }

    fn tilde() -> Suspect {
        Suspect { code: Code::LiteralTilde, subject: "~/server.js".into() }
    }

    #[test]
    fn only_the_first_cause_of_a_failure_is_reported() {
        assert_eq!(grades(&two_causes().fails(Code::Exited)), ["Error Entry literal-tilde"]);
    }

    #[test]
    fn causes_are_warnings_where_nothing_failed() {
        let warnings = ["Warning Entry literal-tilde", "Warning Entry placeholder"];
        assert_eq!(grades(&two_causes().starts().tool_named("search")), warnings);
        assert_eq!(grades(&two_causes()), warnings);
    }

    #[test]
    fn no_rule_explains_a_server_that_was_not_started() {
        assert_eq!(
            grades(&two_causes().fails(Code::NotAccepted)),
            [
                "Error Launch not-accepted",
                "Warning Entry literal-tilde",
                "Warning Entry placeholder"
            ]
        );
    }

    #[test]
    fn a_cause_that_a_trial_cleared_gives_way_to_the_next() {
        let scenario =
            two_causes().fails(Code::Exited).trials_with(|trials| trials.cleared.push(tilde()));
        assert_eq!(grades(&scenario), ["Error Entry placeholder", "Warning Entry literal-tilde"]);
    }

    #[test]
    fn a_proven_cause_rules_out_the_others() {
        let proven = Suspect { code: Code::Placeholder, subject: String::new() };
        let scenario =
            two_causes().fails(Code::Exited).trials_with(|trials| trials.proven.push(proven));
        assert_eq!(grades(&scenario), ["Error Entry placeholder", "Warning Entry literal-tilde"]);
    }

    #[test]
    fn a_failure_that_no_rule_explains_is_reported_as_it_came() {
        let plain = || Scenario::command("codex", &["node"]);
        assert_eq!(grades(&plain().fails(Code::Exited)), ["Error Launch exited"]);
        assert_eq!(grades(&plain().starts().fails(Code::Exited)), ["Error Tools exited"]);
        assert_eq!(grades(&plain().fails(Code::Keychain)), ["Error Transport keychain"]);
    }

    #[test]
    fn a_failure_that_the_client_may_not_have_is_no_error() {
        let scenario = Scenario::command("vscode", &["node", "${input:file}", "/path/to/data"]);
        assert_eq!(
            grades(&scenario.fails(Code::Exited)),
            ["Warning Entry placeholder", "Warning Launch not-as-client"]
        );
    }

    #[test]
    fn a_gap_that_cannot_have_caused_the_failure_does_not_excuse_it() {
        let scenario = Scenario::command("vscode", &["nod", "${input:file}"]);
        let scenario = scenario.fails(Code::CommandNotFound);
        assert_eq!(grades(&scenario), ["Error Launch command-not-found"]);
    }

    #[test]
    fn a_failure_of_our_own_is_one_warning() {
        let scenario = Scenario::remote("vscode", "https://example.test/mcp")
            .header("X-Team", "${input:team}")
            .fails_saying(Code::HttpUnauthorized, "resource_metadata");
        assert_eq!(grades(&scenario), ["Warning Transport needs-sign-in"]);
    }

    #[test]
    fn a_message_is_said_once_for_each_subject() {
        let unversioned = r#"{"id":1,"result":{}}"#;
        let traffic =
            Scenario::recorded("codex").server_sends(unversioned).server_sends(unversioned);
        assert_eq!(grades(&traffic), ["Error Transport rpc-misuse"]);

        let paths = Scenario::command("codex", &["node", "C:\new", "C:\temp", "C:\new"]);
        assert_eq!(grades(&paths), ["Warning Entry control-character"; 2]);
    }

    #[test]
    fn a_server_in_no_file_gets_no_remedy() {
        let has_remedy = |scenario: Scenario| scenario.with_case(diagnose)[0].mend.is_some();
        assert!(has_remedy(two_causes()));
        assert!(!has_remedy(two_causes().without_client()));
    }

    #[test]
    fn every_cause_with_a_remedy_is_worth_trying_but_no_warning_is() {
        let scenario = Scenario::command("claude-code", &["npx", "~/a", "~/b"])
            .env("API_KEY", "sk-4f9a1c77d2e84b60aa")
            .shared()
            .fails(Code::Exited);
        assert_eq!(grades(&scenario), ["Error Entry literal-tilde", "Warning Entry shared-secret"]);
        let mends = scenario.with_case(mends);
        let subjects: Vec<&str> = mends.iter().map(|mend| mend.suspect.subject.as_str()).collect();
        assert_eq!(subjects, ["~/a", "~/b"]);
    }
}
