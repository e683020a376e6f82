//! A checkup as Markdown, for a bug report.

use mcplumb_findings::{Result, mask};

use super::{Checkup, Issue, ServerCheckup};
use crate::Workbench;

impl Workbench {
    /// In English, masked, and with the home folder as `~`.
    pub fn markdown(&self, checkup: &Checkup) -> String {
        let mut report =
            format!("# mcplumb {} on {}\n", env!("CARGO_PKG_VERSION"), std::env::consts::OS);
        report.extend(checkup.general.iter().map(issue));
        for server in &checkup.servers {
            let links = server
                .chain
                .iter()
                .map(|(layer, link)| format!("{} {}", layer.name().en, link.mark()));
            report += &format!(
                "\n## {}\n\n{}\n",
                inert(&server.title()),
                links.collect::<Vec<_>>().join(" → ")
            );
            report.extend(server.issues.iter().map(issue));
        }
        mask::text(&report).replace(&*self.surroundings.host.home.to_string_lossy(), "~")
    }

    /// The files as they are now, and each server's latest checkup.
    pub async fn doctor_report(&self) -> Result<String> {
        let mut servers: Vec<ServerCheckup> = self.latest.lock().values().cloned().collect();
        servers.sort_by_key(ServerCheckup::title);
        Ok(self.markdown(&Checkup {
            general: self.check_setup(false).await?,
            servers,
            ..Checkup::default()
        }))
    }
}

fn issue(Issue { finding, .. }: &Issue) -> String {
    let problem = &finding.problem;
    let fix = problem.fix.as_ref().map(|fix| format!(" {}", inert(&fix.en))).unwrap_or_default();
    // Indented, so nothing in it can end the block.
    let evidence: String = problem
        .evidence
        .iter()
        .flat_map(|evidence| evidence.split(['\r', '\n']))
        .map(|line| format!("\n    {line}"))
        .collect();
    format!(
        "\n**{:?} `{}`** {}{fix}\n{evidence}\n",
        finding.severity,
        problem.code,
        inert(&problem.message.en)
    )
}

fn inert(text: &str) -> String {
    text.replace(['\r', '\n'], " ").replace('<', "&lt;").replace('[', "\\[")
}
