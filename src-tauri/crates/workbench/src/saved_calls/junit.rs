//! A run of saved calls as the XML that CI systems show.

use mcplumb_findings::Code;

use super::SavedRun;

/// A mismatch is a `failure`, and a call that got no answer an `error`.
pub fn junit_report(runs: &[SavedRun]) -> String {
    let (mut cases, mut failures, mut errors) = (String::new(), 0, 0);
    for SavedRun { name, server, failure, duration_ms } in runs {
        let (name, class) = (escaped(name), escaped(server.as_deref().unwrap_or("mcplumb")));
        let time = seconds(*duration_ms);
        cases += &format!("    <testcase name=\"{name}\" classname=\"{class}\" time=\"{time}\"");
        let Some(problem) = failure else {
            cases += "/>\n";
            continue;
        };
        let tag = if problem.code == Code::UnexpectedResult {
            failures += 1;
            "failure"
        } else {
            errors += 1;
            "error"
        };
        let details = [problem.evidence.as_deref(), problem.fix.as_ref().map(|fix| &*fix.en)];
        let details = escaped(&Vec::from_iter(details.into_iter().flatten()).join("\n"));
        let (code, message) = (problem.code, escaped(&problem.message.en));
        cases += &format!(
            ">\n      <{tag} type=\"{code}\" message=\"{message}\">{details}</{tag}>\n    </testcase>\n"
        );
    }
    let (tests, time) = (runs.len(), seconds(runs.iter().map(|run| run.duration_ms).sum()));
    let counts =
        format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{time}\"");
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  \
         <testsuite name=\"saved calls\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn seconds(milliseconds: u64) -> String {
    format!("{:.3}", milliseconds as f64 / 1000.0)
}

/// XML has no way to write most control characters, such as those of a coloured traceback.
fn escaped(text: &str) -> String {
    let is_unwritable = |letter: char| {
        (letter < ' ' && !matches!(letter, '\n' | '\t'))
            || matches!(letter, '\u{FFFE}' | '\u{FFFF}')
    };
    quick_xml::escape::escape(text.replace(is_unwritable, "\u{FFFD}")).into_owned()
}
