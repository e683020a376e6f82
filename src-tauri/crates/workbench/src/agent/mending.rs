//! The doctor's findings for an agent, and the fixes that it may apply.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, Text};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

use super::answer::{PAGE_BYTES, of_finding, of_problem, page, shortened};
use crate::changes::warnings::refusal;
use crate::{Action, Checkup, CheckupOptions, Issue, Target, Workbench};

/// Clients give up on a call after a minute.
const PATIENCE: Duration = Duration::from_secs(40);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Examining {
    server: Option<String>,
    cursor: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fixing {
    fix: u64,
}

#[derive(Default)]
pub struct Mending {
    checks: Mutex<Checks>,
    fixes: parking_lot::Mutex<HashMap<u64, Fix>>,
}

#[derive(Default)]
struct Checks {
    /// By the address that was asked about. One stays until its answer has been given.
    running: HashMap<Option<String>, JoinHandle<Result<Checkup>>>,
    /// Of the latest, for its further pages.
    findings: Vec<Value>,
}

#[derive(Clone)]
struct Fix {
    /// Why only the user may apply it.
    refusal: Option<Problem>,
    preview: Option<i64>,
}

impl Mending {
    pub async fn doctor(&self, workbench: &Arc<Workbench>, asked: Examining) -> Result<Value> {
        let mut checks = self.checks.lock().await;
        if asked.cursor.is_some_and(|cursor| cursor > 0) {
            return Ok(page("findings", &checks.findings, asked.cursor));
        }
        let server = asked.server.filter(|address| !address.is_empty());
        let running = checks.running.entry(server.clone()).or_insert_with(|| {
            let (checkups, target) =
                (workbench.checkups.clone(), server.clone().map(|id| Target::Entry { id }));
            tokio::spawn(async move { checkups.check(target, CheckupOptions::default()).await })
        });
        let Ok(ended) = tokio::time::timeout(PATIENCE, running).await else {
            return Ok(
                json!({ "running": "Servers are still being checked. Make the same call again." }),
            );
        };
        checks.running.remove(&server);
        let checkup =
            ended.map_err(|error| Problem::new(Code::Io, Text::same(&error.to_string())))??;
        checks.findings = self.findings_of(&checkup);
        let mut statuses: BTreeMap<String, usize> = BTreeMap::new();
        for health in &checkup.servers {
            *statuses
                .entry(json!(health.status).as_str().unwrap_or_default().into())
                .or_default() += 1;
        }
        let mut answer = page("findings", &checks.findings, None);
        answer["servers_by_status"] = json!(statuses);
        Ok(answer)
    }

    /// The errors first.
    fn findings_of(&self, checkup: &Checkup) -> Vec<Value> {
        let mut issues: Vec<_> = checkup.general.iter().map(|issue| (issue, None)).collect();
        for server in &checkup.servers {
            issues.extend(server.issues.iter().map(|issue| (issue, server.id.as_deref())));
        }
        issues.sort_by_key(|(issue, _)| !issue.finding.is_error());
        issues.into_iter().map(|(issue, address)| self.finding_with_fix(issue, address)).collect()
    }

    fn finding_with_fix(&self, issue: &Issue, address: Option<&str>) -> Value {
        let mut value = of_finding(&issue.finding);
        value["address"] = json!(address);
        value["exchange"] = json!(issue.exchange);
        if let Some(repair) = &issue.repair {
            let refusal = repair.why_offered.clone().map(|why| {
                let command = issue.command_to_see_fix(address);
                let fix = format!("Only the user can apply it, who can see it with: {command}");
                Problem::new(Code::NoSuchFix, why).fix(Text::same(&fix))
            });
            value["fix_id"] = repair.id.into();
            value["can_apply"] = refusal.is_none().into();
            self.fixes.lock().insert(repair.id, Fix { refusal, preview: None });
        }
        value
    }

    pub async fn preview(
        &self,
        workbench: &Workbench,
        Fixing { fix: id }: Fixing,
    ) -> Result<Value> {
        let mut fix = self.fix(id)?;
        let preview = workbench.changes.preview(Action::Fix { repair: id }).await?;
        let report = preview.report;
        let warning = report.warnings.first().map(|warning| {
            refusal(
                warning,
                Text::same("Tell the user, who can go ahead with `mcplumb doctor --fix --force`."),
            )
        });
        let refusal = fix.refusal.clone().or(warning);
        fix.preview = refusal.is_none().then_some(preview.id);
        self.fixes.lock().insert(id, fix);
        let room = PAGE_BYTES / report.diffs.len().max(1);
        let diffs = report.diffs.iter().map(
            |it| json!({ "file": it.file.to_string_lossy(), "diff": shortened(&it.diff, room) }),
        );
        Ok(json!({
            "summary": report.summary.en,
            "diffs": diffs.collect::<Value>(),
            "notes": report.notes.iter().map(|note| &note.en).collect::<Vec<_>>(),
            "can_apply": refusal.is_none(),
            "why_not": refusal.as_ref().map(of_problem),
        }))
    }

    pub async fn apply(&self, workbench: &Workbench, Fixing { fix: id }: Fixing) -> Result<Value> {
        let Fix { refusal, preview } = self.fix(id)?;
        let Some(preview) = preview else {
            let unseen = Text::same("Call preview_fix first, and see that it says can_apply.");
            return Err(refusal.unwrap_or(Problem::new(Code::Usage, unseen)));
        };
        self.fixes.lock().insert(id, Fix { refusal, preview: None });
        let change = workbench.changes.apply(preview).await?;
        Ok(json!({
            "applied": change.is_some(),
            "undo": change.map(|number| format!("mcplumb undo {number}")),
            "next": "Call doctor again, since mending one fault may uncover another.",
        }))
    }

    /// Ends the checks, and with them the servers that they have started.
    pub async fn stop(&self) {
        for (_, check) in self.checks.lock().await.running.drain() {
            check.abort();
            if check.await.is_err() {
                tracing::debug!("a check was cut off");
            }
        }
    }

    fn fix(&self, id: u64) -> Result<Fix> {
        self.fixes.lock().get(&id).cloned().ok_or_else(|| {
            Problem::new(
                Code::NoSuchFix,
                Text::same("The doctor has offered no such fix. Call doctor."),
            )
        })
    }
}
