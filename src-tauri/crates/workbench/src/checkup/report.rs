//! A checkup as Markdown, for a bug report.

use std::path::Path;

use mcplumb_findings::mask;

use super::{Checkup, Issue, ServerCheckup};

pub fn markdown(checkup: &Checkup, home: &Path) -> String {
    let mut report =
        format!("# mcplumb {} on {}\n", env!("CARGO_PKG_VERSION"), std::env::consts::OS);
    report.extend(checkup.general.iter().map(issue));
    for server in &checkup.servers {
        report += &heading(server);
        report.extend(server.issues.iter().map(issue));
    }
    mask::text(&report).replace(&*home.to_string_lossy(), "~")
}

fn heading(server: &ServerCheckup) -> String {
    let mut links = Vec::new();
    for (layer, state) in &server.chain {
        links.push(format!("{} {}", layer.name().en, state.mark()));
    }
    format!("\n## {}\n\n{}\n", inert(&server.title()), links.join(" → "))
}

fn issue(Issue { finding, .. }: &Issue) -> String {
    let problem = &finding.problem;
    let mut text =
        format!("\n**{:?} `{}`** {}", finding.severity, problem.code, inert(&problem.message.en));
    if let Some(fix) = &problem.fix {
        text += &format!(" {}", inert(&fix.en));
    }
    text += "\n";
    if let Some(evidence) = &problem.evidence {
        // Indented, so nothing in it can end the block.
        for line in evidence.split(['\r', '\n']) {
            text += &format!("\n    {line}");
        }
    }
    text + "\n"
}

fn inert(text: &str) -> String {
    text.replace(['\r', '\n'], " ").replace('<', "&lt;").replace('[', "\\[")
}
