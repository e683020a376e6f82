//! Carries an action out on a draft in memory, and makes a plan of that. Nothing is written here.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::join_all;
use mcplumb_clients::import::{ImportOutcome, ImportRequest};
use mcplumb_clients::{
    Catalog, Change, Draft, Entry, Server, ServerEdit, Source, project_of_address,
};
use mcplumb_findings::{Code, Problem, Result, Text, text};

use super::bridge_check::note_on_login;
use super::reload::set_reload;
use super::{Action, BridgeCheck, OwnChange, OwnThings, ToolNames};
use crate::acceptance::Acceptance;
use crate::blocking;
use crate::client_files::ClientFiles;
use crate::journal::Journal;
use crate::models::Models;
use crate::profiles::KeyedProfile;
use crate::repairs::Repairs;
use crate::setup::Incoming;
use crate::target::client_and_project;

pub struct Plan {
    /// Its diffs include that of `own`.
    pub change: Change,
    pub own: Vec<OwnChange>,
    pub summary: Text,
    pub undoes: Option<i64>,
    /// Gateways that would be lost, to be kept as profiles first.
    pub new_profiles: Vec<KeyedProfile>,
    /// The fingerprints of the commands that count as accepted once it is written.
    pub accepted_commands: Vec<String>,
    pub project_to_keep: Option<PathBuf>,
}

/// What an action does beyond its edits.
pub(super) struct Effects {
    pub summary: Text,
    pub undoes: Option<i64>,
    pub new_profiles: Vec<KeyedProfile>,
    /// The entries whose command the user has typed, or had accepted before this change.
    pub trusted_entries: Vec<String>,
    pub own: Vec<OwnChange>,
}

impl Effects {
    pub fn only(summary: Text) -> Self {
        Self {
            summary,
            undoes: None,
            new_profiles: Vec::new(),
            trusted_entries: Vec::new(),
            own: Vec::new(),
        }
    }
}

pub struct Planner {
    pub files: Arc<ClientFiles>,
    pub acceptance: Arc<Acceptance>,
    pub bridge_check: Arc<BridgeCheck>,
    pub tool_names: Arc<ToolNames>,
    pub models: Arc<Models>,
    pub repairs: Arc<Repairs>,
    pub journal: Arc<Journal>,
    pub own: Arc<OwnThings>,
}

impl Planner {
    pub async fn plan(&self, action: &Action) -> Result<Plan> {
        let mut draft = self.files.draft_of(self.catalog_for(action).await?).await;
        let switches = draft.catalog.switch_layers();
        let Effects { summary, undoes, new_profiles, trusted_entries, own } =
            self.carry_out(action, &mut draft).await?;
        draft.remove_switches_without_server(switches)?;
        let project_to_keep = self.project_to_keep(action, &mut draft).await;
        let mut accepted_commands = Vec::new();
        for id in trusted_entries {
            let entry = draft.catalog.entry(&id)?;
            if entry.needs_acceptance() {
                accepted_commands.push(entry.command_fingerprint());
            }
        }
        let mut change = blocking(move || draft.finish()).await?;
        change.diffs.extend(self.own.diff(&own));
        Ok(Plan { change, own, summary, undoes, new_profiles, accepted_commands, project_to_keep })
    }

    /// A switch can follow its server only in a folder that is looked at from everywhere.
    async fn project_to_keep(&self, action: &Action, draft: &mut Draft) -> Option<PathBuf> {
        action.project()?;
        if matches!(action, Action::SaveSet { .. }) {
            return None;
        }
        let project = draft.catalog.current_folder()?.to_owned();
        if self.files.is_always_looked_at(&project).await {
            return None;
        }
        let shown = project.display();
        draft.note(text!(
            "{shown} is added to your projects, so that its switches follow their servers.",
            "{shown} 会被加入你的项目，以便其中的开关跟随对应的服务器。"
        ));
        Some(project)
    }

    async fn catalog_for(&self, action: &Action) -> Result<Catalog> {
        if let Some(project) = action.project() {
            return self.files.catalog_of_project(project).await;
        }
        if matches!(action, Action::UseSet { .. })
            || matches!(action, Action::SaveSet { servers, .. } if servers.is_empty())
        {
            return Ok(self.files.catalog().await.seen_from_no_project());
        }
        let mut projects = projects_of(action.sources());
        projects.extend(action.entry_ids().iter().filter_map(|id| project_of_address(id)));
        projects.sort();
        projects.dedup();
        Ok(self.files.catalog_with(projects).await)
    }

    async fn carry_out(&self, action: &Action, draft: &mut Draft) -> Result<Effects> {
        match action {
            Action::Add { source, name, server } => add(draft, source, name, server),
            Action::Update { id, name, server, seen } => {
                self.update(draft, id, name, server, seen).await
            }
            Action::Edit { id, edit } => self.edit(draft, id, edit).await,
            Action::Remove { id } => remove(draft, id),
            Action::SetEnabled { id, enabled } => set_enabled(draft, id, *enabled),
            Action::SetEnabledIn { project, ids, enabled, where_possible } => {
                // The catalog has the folder in its full form.
                let project = draft.catalog.current_folder().unwrap_or(project).to_owned();
                self.set_enabled_in_project(draft, &project, ids, *enabled, *where_possible).await
            }
            Action::ForEach { ids, job } => self.for_each(draft, ids, job).await,
            Action::SaveSet { name, servers, clients, .. } => {
                self.save_set(draft, name, servers, clients).await
            }
            Action::RemoveSet { name } => self.remove_set(name).await,
            Action::UseSet { name, clients, .. } => self.use_set(draft, name, clients).await,
            Action::ReplaceSecret { id, name, value, in_shared_files } => {
                self.replace_secret(draft, id, name.as_deref(), value, *in_shared_files).await
            }
            Action::SetToolsEnabled { ids, tools, enabled } => {
                self.set_tools_enabled(draft, ids, tools, *enabled).await
            }
            Action::Copy { id, sources, name } => {
                self.copy(draft, id, sources, name.as_deref()).await
            }
            Action::ReplaceCopies { id, sources, name } => {
                self.replace_copies(draft, id, sources, name.as_deref()).await
            }
            Action::AddOwnServer { sources } => add_own_server(draft, sources),
            Action::Import(request) => import(draft, request),
            Action::ImportSetup(request) => {
                let incoming = Incoming::of(&draft.catalog, &self.own, request).await?;
                let own = incoming.add_to(draft, &self.own, request).await?;
                Ok(Effects { own, ..Effects::only(text!("Import a setup", "导入设置文件")) })
            }
            Action::SaveFile { source, opened, text, plain_utf8 } => {
                save_file(draft, source, opened, text, *plain_utf8)
            }
            Action::Record { id: Some(id), on: true } => self.start_recording(draft, id).await,
            Action::Record { id: Some(id), on: false } => stop_recording(draft, id),
            Action::Record { id: None, on: true } => Ok(self.start_recording_all(draft).await),
            Action::Record { id: None, on: false } => Ok(stop_recording_all(draft)),
            Action::SetReload { id, reload } => set_reload(draft, id, reload.clone()),
            Action::UseProfile { profile, clients } => {
                self.switch_model(draft, Some(profile), clients).await
            }
            Action::ResetModel { clients } => self.switch_model(draft, None, clients).await,
            Action::Fix { repair } => Ok(Effects::only(self.repairs.apply(draft, *repair)?)),
            Action::Undo { change } => self.undo(draft, *change).await,
            Action::BringBack { change } => self.bring_back(draft, *change).await,
        }
    }

    async fn update(
        &self,
        draft: &mut Draft,
        id: &str,
        name: &str,
        server: &Server,
        seen: &Server,
    ) -> Result<Effects> {
        let entry = draft.catalog.entry(id)?;
        let server = &if entry.server == *seen {
            server.clone()
        } else {
            merged(draft, &entry, server, seen)
        };
        let trusted_entries = self.still_trusted(&entry, name).await?;
        draft.update_typed(&entry, name, server)?;
        let (old, label) = (&entry.name, entry.source.client.label);
        let summary = if old == name {
            text!("Edit {name} in {label}", "编辑 {label} 中的 {name}")
        } else {
            text!("Rename {old} to {name} in {label}", "把 {label} 中的 {old} 改名为 {name}")
        };
        let own = self.follow_name_in_sets(draft, old, name).await?;
        Ok(Effects { trusted_entries, own, ..Effects::only(summary) })
    }

    async fn edit(&self, draft: &mut Draft, id: &str, edit: &ServerEdit) -> Result<Effects> {
        let entry = draft.catalog.entry(id)?;
        let (name, label) = (&entry.name, entry.source.client.label);
        let trusted_entries = self.still_trusted(&entry, name).await?;
        draft.edit(&entry, edit)?;
        let summary = text!("Edit {name} in {label}", "编辑 {label} 中的 {name}");
        Ok(Effects { trusted_entries, ..Effects::only(summary) })
    }

    /// An edit need not show the whole command, so it accepts nothing that was not accepted before.
    pub(super) async fn still_trusted(&self, entry: &Entry, new_name: &str) -> Result<Vec<String>> {
        if self.acceptance.is_accepted(entry).await? {
            Ok(vec![entry.source.entry_id(new_name)])
        } else {
            Ok(Vec::new())
        }
    }

    pub(super) async fn start_recording(&self, draft: &mut Draft, id: &str) -> Result<Effects> {
        let entry = draft.catalog.entry(id)?;
        self.bridge_check.gets_through(&entry).await?;
        draft.start_recording(&entry)?;
        if let Some(note) = note_on_login(&entry) {
            draft.note(note);
        }
        let (name, place) = (&entry.name, client_and_project(&entry));
        Ok(Effects::only(text!(
            "Start recording {name} in {place}",
            "开始记录 {place} 中的 {name}"
        )))
    }

    /// An entry that cannot be recorded is left as it is, with a note, and stops no other.
    async fn start_recording_all(&self, draft: &mut Draft) -> Effects {
        let (mut entries, mut not_yours) = (Vec::new(), Vec::new());
        for entry in draft.catalog.entries() {
            if !entry.enabled || entry.source.unread.is_some() || entry.source.is_in_found_project {
                continue;
            }
            if !entry.source.is_writable() {
                not_yours.push(entry.address);
            } else if entry.source.shared {
                let reason = text!(
                    "It is in a project's shared file; record it by name.",
                    "它位于项目的共享文件中；请指名记录。"
                );
                note_left_alone(draft, &entry, &reason);
            } else {
                entries.push(entry);
            }
        }
        if !not_yours.is_empty() {
            let addresses = not_yours.join(", ");
            draft.note_omission(text!(
                "These belong to a plugin or an administrator, and were left as they are: \
                 {addresses}",
                "以下服务器属于插件或管理员，因此保持不变：{addresses}"
            ));
        }
        let checks =
            join_all(entries.iter().map(|entry| self.bridge_check.gets_through(entry))).await;
        for (entry, check) in entries.iter().zip(checks) {
            if let Err(problem) = check.and_then(|()| draft.start_recording(entry)) {
                let reason = match &problem.fix {
                    Some(fix) => problem.message.followed_by(fix),
                    None => problem.message,
                };
                note_left_alone(draft, entry, &reason);
            }
        }
        Effects::only(text!("Start recording every server", "开始记录所有服务器"))
    }

    async fn switch_model(
        &self,
        draft: &mut Draft,
        profile: Option<&str>,
        clients: &[String],
    ) -> Result<Effects> {
        let switched = match profile {
            Some(name) => self.models.use_profile(draft, name, clients).await?,
            None => self.models.reset(draft, clients).await?,
        };
        Ok(Effects { new_profiles: switched.to_keep, ..Effects::only(switched.summary) })
    }

    async fn undo(&self, draft: &mut Draft, id: Option<i64>) -> Result<Effects> {
        let change = self.journal.change_to_undo(id).await?;
        change.record.remember_secrets();
        draft.undo(&change.record)?;
        let summary = text!("Undo:", "撤销：").followed_by(&change.summary);
        let own = self.own.undo(change.own).await?;
        Ok(Effects { undoes: Some(change.id), own, ..Effects::only(summary) })
    }

    async fn bring_back(&self, draft: &mut Draft, id: i64) -> Result<Effects> {
        let record = self.journal.record_in_force(id).await?;
        let names = draft.catalog.dropped(&record).join(", ");
        draft.bring_back(&record)?;
        Ok(Effects::only(text!("Bring back {names}", "恢复 {names}")))
    }
}

/// For an entry that was edited elsewhere while its form was open.
fn merged(draft: &mut Draft, entry: &Entry, typed: &Server, opened: &Server) -> Server {
    let (server, conflicts) = typed.merged_with(opened, &entry.server);
    let (address, fields) = (&entry.address, conflicts.join(", "));
    if conflicts.is_empty() {
        draft.note(text!(
            "{address} was edited elsewhere since you opened it. Those changes are kept with yours.",
            "在你打开之后，{address} 在别处被修改过。那些修改会与你的修改一并保留。"
        ));
    } else {
        let message = text!(
            "{address} was edited elsewhere since you opened it, and yours replaces that in: {fields}.",
            "在你打开之后，{address} 在别处被修改过，而你的修改会覆盖其中的：{fields}。"
        );
        let fix = text!("The diff shows what would go.", "差异中显示了会被覆盖的内容。");
        draft.warn(Problem::new(Code::StaleEdit, message).fix(fix));
    }
    server
}

fn add(draft: &mut Draft, source: &str, name: &str, server: &Server) -> Result<Effects> {
    let source = draft.catalog.source(source)?.clone();
    draft.add_typed(&source, name, server)?;
    let label = source.client.label;
    let summary = text!("Add {name} to {label}", "向 {label} 添加 {name}");
    Ok(Effects { trusted_entries: vec![source.entry_id(name)], ..Effects::only(summary) })
}

fn add_own_server(draft: &mut Draft, sources: &[String]) -> Result<Effects> {
    let sources = find_sources(draft, sources)?;
    let mut trusted_entries = Vec::new();
    for source in &sources {
        trusted_entries.push(draft.add_own_server(source)?);
    }
    let clients = client_labels(&sources);
    let summary = text!("Add mcplumb to {clients}", "向 {clients} 添加 mcplumb");
    Ok(Effects { trusted_entries, ..Effects::only(summary) })
}

pub(super) fn remove(draft: &mut Draft, id: &str) -> Result<Effects> {
    let entry = draft.catalog.entry(id)?;
    draft.remove_entry(&entry)?;
    let (name, place) = (&entry.name, client_and_project(&entry));
    Ok(Effects::only(text!("Remove {name} in {place}", "删除 {place} 中的 {name}")))
}

pub(super) fn set_enabled(draft: &mut Draft, id: &str, enabled: bool) -> Result<Effects> {
    let entry = draft.catalog.entry(id)?;
    draft.set_enabled_with_layers(&entry, enabled)?;
    let (name, place) = (&entry.name, client_and_project(&entry));
    let summary = if enabled {
        text!("Switch on {name} in {place}", "开启 {place} 中的 {name}")
    } else {
        text!("Switch off {name} in {place}", "关闭 {place} 中的 {name}")
    };
    Ok(Effects::only(summary))
}

fn import(draft: &mut Draft, request: &ImportRequest) -> Result<Effects> {
    let ImportOutcome { names, sources } = draft.import(request)?;
    let (names, clients) = (names.join(", "), client_labels(&sources));
    Ok(Effects::only(text!("Import {names} into {clients}", "把 {names} 导入 {clients}")))
}

fn save_file(
    draft: &mut Draft,
    source: &str,
    opened: &str,
    text: &str,
    plain_utf8: bool,
) -> Result<Effects> {
    let source = draft.catalog.source(source)?.clone();
    draft.save_typed_file(&source, opened, text)?;
    if plain_utf8 {
        draft.save_as_plain_utf8(&source)?;
    }
    let label = source.client.label;
    Ok(Effects::only(text!("Edit the file of {label}", "编辑 {label} 的文件")))
}

pub(super) fn stop_recording(draft: &mut Draft, id: &str) -> Result<Effects> {
    let entry = draft.catalog.entry(id)?;
    draft.stop_recording(&entry)?;
    let (name, place) = (&entry.name, client_and_project(&entry));
    Ok(Effects::only(text!("Stop recording {name} in {place}", "停止记录 {place} 中的 {name}")))
}

fn stop_recording_all(draft: &mut Draft) -> Effects {
    for entry in draft.catalog.entries() {
        if let Err(problem) = draft.stop_recording(&entry) {
            note_left_alone(draft, &entry, &problem.message);
        }
    }
    Effects::only(text!("Stop recording every server", "停止记录所有服务器"))
}

fn note_left_alone(draft: &mut Draft, entry: &Entry, reason: &Text) {
    let address = &entry.address;
    draft.note_omission(
        text!("{address} was left as it is.", "{address} 保持不变。").followed_by(reason),
    );
}

/// Those that a source names by their full path, and that may not be known yet.
pub(crate) fn projects_of(sources: &[String]) -> Vec<PathBuf> {
    sources.iter().filter_map(|source| project_of_address(&format!("{source}/"))).collect()
}

pub(super) fn find_sources(draft: &Draft, ids: &[String]) -> Result<Vec<Source>> {
    ids.iter().map(|id| draft.catalog.source(id).cloned()).collect()
}

pub(super) fn client_labels(sources: &[Source]) -> String {
    let labels: Vec<&str> = sources.iter().map(|source| source.client.label).collect();
    labels.join(", ")
}
