//! The actions that are about several entries.

use std::path::Path;

use mcplumb_clients::{Draft, Entry};
use mcplumb_findings::{Problem, Result, Text, text};

use super::Job;
use super::planner::{self, Effects, Planner, client_labels, find_sources};
use super::sets::{Sorted, left_as_they_are, sort_out};

impl Planner {
    pub(super) async fn for_each(
        &self,
        draft: &mut Draft,
        ids: &[String],
        job: &Job,
    ) -> Result<Effects> {
        // A short address may come to mean another entry once one is gone.
        let mut entries =
            ids.iter().map(|id| draft.catalog.entry(id)).collect::<Result<Vec<_>>>()?;
        entries.sort_by_key(|entry| (entry.source.project.is_none(), entry.id()));
        entries.dedup_by_key(|entry| entry.id());
        let mut all = Effects::only(summary_of(draft, job, entries.len())?);
        for entry in &entries {
            let done = self
                .do_job(draft, entry, &entries, job)
                .await
                .map_err(|it| about(entry, entries.len(), it))?;
            let Some(done) = done else { continue };
            all.trusted_entries.extend(done.trusted_entries);
            if entries.len() == 1 {
                all.summary = done.summary;
            }
        }
        Ok(all)
    }

    /// None where there is nothing to do.
    async fn do_job(
        &self,
        draft: &mut Draft,
        entry: &Entry,
        all: &[Entry],
        job: &Job,
    ) -> Result<Option<Effects>> {
        let id = &entry.id();
        let effects = match job {
            Job::SetEnabled { enabled } => planner::set_enabled(draft, id, *enabled)?,
            Job::Record { on: true } => self.start_recording(draft, id).await?,
            Job::Record { on: false } => planner::stop_recording(draft, id)?,
            Job::Remove => planner::remove(draft, id)?,
            Job::Copy { sources } => {
                let mut lacking = Vec::new();
                for source in find_sources(draft, sources)? {
                    if draft.catalog.entry(&source.entry_id(entry.name_for_copy())).is_err() {
                        lacking.push(source.id());
                    }
                }
                if lacking.is_empty() {
                    return Ok(None);
                }
                let address = &entry.address;
                if all.iter().any(|other| other.name == entry.name && other.server != entry.server)
                {
                    draft.note(text!(
                        "Servers of that name differ. The one that is copied is {address}.",
                        "同名的服务器不一致。被复制的是 {address}。"
                    ));
                }
                self.copy(draft, id, &lacking, None).await?
            }
        };
        Ok(Some(effects))
    }

    /// The draft is seen from the project.
    pub(super) async fn set_enabled_in_project(
        &self,
        draft: &mut Draft,
        project: &Path,
        ids: &[String],
        enabled: bool,
        where_possible: bool,
    ) -> Result<Effects> {
        let mut wanted: Vec<Entry> = Vec::new();
        for id in ids {
            let entry = draft.catalog.entry_in_force(id)?;
            if wanted.iter().all(|other| other.id() != entry.id()) {
                wanted.push(entry);
            }
        }
        if where_possible {
            let to_switch = wanted.iter().filter(|entry| entry.enabled != enabled).cloned();
            let Sorted { possible, left } = sort_out(&draft.catalog, to_switch.collect());
            // Where none can be switched, the first reason is the answer.
            if !possible.is_empty() {
                wanted = possible;
                for (problem, addresses) in left {
                    draft.note_omission(left_as_they_are(&addresses, &problem));
                }
            }
        }
        let trusted_entries = self.switch_in_project(draft, project, &wanted, enabled).await?;
        let (project, count) = (project.display(), wanted.len());
        let summary = match (wanted.as_slice(), enabled) {
            ([entry], _) => {
                let (name, label) = (&entry.name, entry.source.client.label);
                if enabled {
                    text!(
                        "Switch on {name} in {label}, for {project}",
                        "为 {project} 开启 {label} 中的 {name}"
                    )
                } else {
                    text!(
                        "Switch off {name} in {label}, for {project}",
                        "为 {project} 关闭 {label} 中的 {name}"
                    )
                }
            }
            (_, true) => {
                text!(
                    "Switch on {count} servers for {project}",
                    "为 {project} 开启 {count} 个服务器"
                )
            }
            (_, false) => {
                text!(
                    "Switch off {count} servers for {project}",
                    "为 {project} 关闭 {count} 个服务器"
                )
            }
        };
        Ok(Effects { trusted_entries, ..Effects::only(summary) })
    }

    /// Returns the entries that it has made of the user's own, and that need no accepting.
    pub(super) async fn switch_in_project(
        &self,
        draft: &mut Draft,
        project: &Path,
        wanted: &[Entry],
        enabled: bool,
    ) -> Result<Vec<String>> {
        let mut trusted_entries = Vec::new();
        for entry in wanted {
            let entry = draft.catalog.entry_in_force(&entry.id())?;
            draft
                .set_enabled_in(&entry, project, enabled)
                .map_err(|it| about(&entry, wanted.len(), it))?;
            let now = draft.catalog.entry_in_force(&entry.id())?;
            if now.is_only_a_switch()
                && now.server == entry.server
                && self.acceptance.is_accepted(&entry).await?
            {
                trusted_entries.push(now.id());
            }
        }
        draft.check_switched(wanted, enabled)?;
        Ok(trusted_entries)
    }
}

/// The problem may not say which of several entries it is about.
fn about(entry: &Entry, among: usize, problem: Problem) -> Problem {
    if among == 1 {
        return problem;
    }
    let address = &entry.address;
    let start =
        text!("Nothing was changed, because of {address}.", "由于 {address}，未做任何更改。");
    Problem { message: start.followed_by(&problem.message), ..problem }
}

fn summary_of(draft: &Draft, job: &Job, count: usize) -> Result<Text> {
    Ok(match job {
        Job::SetEnabled { enabled: true } => {
            text!("Switch on {count} servers", "开启 {count} 个服务器")
        }
        Job::SetEnabled { enabled: false } => {
            text!("Switch off {count} servers", "关闭 {count} 个服务器")
        }
        Job::Record { on: true } => {
            text!("Start recording {count} servers", "开始记录 {count} 个服务器")
        }
        Job::Record { on: false } => {
            text!("Stop recording {count} servers", "停止记录 {count} 个服务器")
        }
        Job::Remove => text!("Remove {count} servers", "删除 {count} 个服务器"),
        Job::Copy { sources } => {
            let clients = client_labels(&find_sources(draft, sources)?);
            text!("Copy {count} servers to {clients}", "把 {count} 个服务器复制到 {clients}")
        }
    })
}
