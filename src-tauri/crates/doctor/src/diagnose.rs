//! Runs the rules on one server, and grades what they find.

use mcplumb_findings::{Code, Finding, Layer, Problem, Severity, text};

use crate::{Case, Diagnosis, Hit, Mend, Rule, Suspect, Weight, rules};

/// Runs every rule. A failed probe is reported once: by its first known cause, or else as it came.
pub fn diagnose(case: &Case) -> Vec<Diagnosis> {
    let failure = case.probed.and_then(|probed| probed.failure.clone());
    let gap = case.gap_behind_failure();
    let mut explained_by = None;
    let mut found: Vec<Diagnosis> = Vec::new();
    for (rule, suspect, hit) in hits(case) {
        let severity = match hit.weight {
            Weight::Error => Severity::Error,
            Weight::Warning => Severity::Warning,
            _ if case.failure().is_none() => Severity::Warning,
            // A cause that comes second merely follows from the first.
            _ if explained_by.is_some() => continue,
            _ if case.setup.is_some_and(|setup| setup.trials.rules_out(&suspect)) => {
                Severity::Warning
            }
            weight => {
                explained_by = Some(weight);
                if weight == Weight::Cause && gap.is_none() {
                    Severity::Error
                } else {
                    Severity::Warning
                }
            }
        };
        let problem = Problem::new(rule.code, hit.message).fix(hit.fix).evidence(&hit.evidence);
        let is_repeat = |known: &Diagnosis| known.finding.problem.message == problem.message;
        if !suspect.subject.is_empty() || !found.iter().any(is_repeat) {
            let is_in_a_file = case.client.is_some() && case.setup.is_some();
            let mend =
                if is_in_a_file { hit.remedy.map(|remedy| Mend { suspect, remedy }) } else { None };
            let layer = rule.code.layer().expect("a rule's code has a layer");
            let finding = Finding { severity, ..problem.error(layer) };
            found.push(Diagnosis { finding, mend, exchange: hit.exchange });
        }
    }
    match (failure, gap, explained_by) {
        (Some(failure), Some(gap), None | Some(Weight::Cause)) => {
            found.push(not_as_client(case, gap, &failure).into())
        }
        (Some(failure), None, None) => found.push(as_it_came(case, failure).into()),
        _ => {}
    }
    for Diagnosis { finding, .. } in &mut found {
        (finding.client, finding.server) =
            (case.client.map(|client| client.id.into()), Some(case.name.into()));
    }
    found.sort_by_key(|diagnosis| (!diagnosis.finding.is_error(), diagnosis.finding.layer as u8));
    found
}

/// All that might make a failing server work, the likeliest first. [`diagnose`] shows only the first cause.
pub fn mends(case: &Case) -> Vec<Mend> {
    let mut mends = Vec::new();
    for (_, suspect, hit) in hits(case) {
        if let Some(remedy) = hit.remedy
            && hit.weight != Weight::Warning
        {
            mends.push(Mend { suspect, remedy });
        }
    }
    mends
}

fn hits(case: &Case) -> Vec<(&'static Rule, Suspect, Hit)> {
    let mut hits: Vec<(&Rule, Suspect, Hit)> = Vec::new();
    for rule in rules::RULES {
        for hit in (rule.check)(case).unwrap_or_default() {
            let suspect = Suspect { code: rule.code, subject: hit.subject.clone() };
            if suspect.subject.is_empty() || !hits.iter().any(|(_, known, _)| *known == suspect) {
                hits.push((rule, suspect, hit));
            }
        }
    }
    hits
}

fn as_it_came(case: &Case, failure: Problem) -> Finding {
    let has_started = case.probed.is_some_and(|probed| probed.startup.is_some());
    // A failure of our own, such as a locked keychain, has no layer: it kept us from connecting.
    let layer =
        if has_started { Layer::Tools } else { failure.code.layer().unwrap_or(Layer::Transport) };
    failure.error(layer)
}

fn not_as_client(case: &Case, gap: &mcplumb_clients::launch::Gap, failure: &Problem) -> Finding {
    let label = case.label();
    let message = text!(
        "The server failed here, but it may work in {label}.",
        "服务器在这里失败了，但在 {label} 中可能正常。"
    );
    let fix = text!(
        "Try it in {label}. If it fails there too, the evidence may show why.",
        "请在 {label} 中试一试。如果那里也失败，原因可能就在上面的证据中。"
    );
    Problem::new(Code::NotAsClient, message.then(&gap.explanation(label)))
        .fix(fix)
        .evidence(&format!("{failure}\n{}", failure.evidence.as_deref().unwrap_or_default()))
        .warning(Layer::Launch)
}
