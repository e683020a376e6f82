//! Saving a set of servers, and switching clients to one.

use mcplumb_clients::{Catalog, Draft, Entry};
use mcplumb_findings::{Code, Problem, Result, Text, text};

use super::OwnChange;
use super::planner::{Effects, Planner};
use crate::sets::{check_set_name, is_in_set};

impl Planner {
    pub(super) async fn save_set(
        &self,
        draft: &mut Draft,
        name: &str,
        wanted: &[String],
        clients: &[String],
    ) -> Result<Effects> {
        check_set_name(name)?;
        let mut servers = Vec::new();
        let all = draft.catalog.entries();
        for address in wanted {
            servers.push(name_meant_by(&draft.catalog, &all, address)?);
        }
        if wanted.is_empty() {
            let entries = of_clients(own_servers(&draft.catalog), clients)?;
            servers.extend(entries.into_iter().filter(|entry| entry.enabled).map(|it| it.name));
        }
        if servers.is_empty() {
            let message = text!(
                "No server is on there, so the set would be empty.",
                "那里没有已开启的服务器，因此该组合会是空的。"
            );
            let fix = text!("Name the servers that it should have.", "请指定它应包含的服务器。");
            return Err(Problem::new(Code::BadInput, message).fix(fix));
        }
        servers.sort();
        servers.dedup();
        let before = self.own.store.sets().await?.remove(name);
        let mut effects = Effects::only(text!("Save the set {name}", "保存组合 {name}"));
        if before.as_ref() != Some(&servers) {
            effects.own.push(OwnChange::Set { name: name.into(), before, after: Some(servers) });
        }
        Ok(effects)
    }

    /// The draft has the new name already. The old one stays while another copy has it.
    pub(super) async fn follow_name_in_sets(
        &self,
        draft: &Draft,
        old: &str,
        new: &str,
    ) -> Result<Vec<OwnChange>> {
        let mut changes = Vec::new();
        if old == new {
            return Ok(changes);
        }
        for (name, before) in self.own.store.sets().await? {
            if !before.iter().any(|server| server == old) {
                continue;
            }
            let is_in_use = draft.catalog.entries().iter().any(|entry| entry.name == old);
            let mut after = before.clone();
            after.retain(|server| server != new && (is_in_use || server != old));
            after.push(new.to_owned());
            after.sort();
            if after != before {
                changes.push(OwnChange::Set { name, before: Some(before), after: Some(after) });
            }
        }
        Ok(changes)
    }

    pub(super) async fn remove_set(&self, name: &str) -> Result<Effects> {
        let before = Some(self.servers_of_set(name).await?);
        let own = vec![OwnChange::Set { name: name.into(), before, after: None }];
        Ok(Effects { own, ..Effects::only(text!("Remove the set {name}", "删除组合 {name}")) })
    }

    /// For a project, the draft is seen from there. What cannot be switched is named, and stops
    /// nothing else.
    pub(super) async fn use_set(
        &self,
        draft: &mut Draft,
        name: &str,
        clients: &[String],
    ) -> Result<Effects> {
        let set = self.servers_of_set(name).await?;
        let project = draft.catalog.current_folder().map(ToOwned::to_owned);
        let all = match &project {
            Some(_) => draft.catalog.entries_in_force(),
            None => draft.catalog.entries_of_no_project(),
        };
        let mut entries = of_clients(all, clients)?;
        let labels = note_lacking(draft, &set, &entries, clients)?.join(", ");
        entries.retain(|entry| entry.enabled != is_in_set(&set, entry));
        let Sorted { possible, left } = sort_out(&draft.catalog, entries);
        if possible.is_empty()
            && project.is_some()
            && let ([_], [(problem, _)]) = (clients, left.as_slice())
        {
            return Err(problem.clone());
        }
        for (problem, addresses) in left {
            draft.note_omission(left_as_they_are(&addresses, &problem));
        }

        let Some(project) = project else {
            for entry in possible {
                let now = draft.catalog.entry(&entry.id())?;
                draft.set_enabled_with_layers(&now, !entry.enabled)?;
            }
            let summary = text!("Use the set {name} in {labels}", "在 {labels} 中使用组合 {name}");
            return Ok(Effects::only(summary));
        };
        let (on, off): (Vec<_>, Vec<_>) = possible.into_iter().partition(|entry| entry.enabled);
        let mut trusted_entries = self.switch_in_project(draft, &project, &on, false).await?;
        trusted_entries.extend(self.switch_in_project(draft, &project, &off, true).await?);
        let project = project.display();
        let summary = text!("Use the set {name} for {project}", "为 {project} 使用组合 {name}");
        Ok(Effects { trusted_entries, ..Effects::only(summary) })
    }

    async fn servers_of_set(&self, name: &str) -> Result<Vec<String>> {
        self.own.store.sets().await?.remove(name).ok_or_else(|| {
            let message = text!("There is no set named {name}.", "没有名为 {name} 的组合。");
            let fix =
                text!("`mcplumb set list` shows the names.", "可用 `mcplumb set list` 查看名称。");
            Problem::new(Code::NoSuchSet, message).fix(fix)
        })
    }
}

pub(super) struct Sorted {
    pub possible: Vec<Entry>,
    /// Each reason with the addresses that it holds for.
    pub left: Vec<(Problem, Vec<String>)>,
}

/// For entries that are to be switched the other way.
pub(super) fn sort_out(catalog: &Catalog, entries: Vec<Entry>) -> Sorted {
    let mut sorted = Sorted { possible: Vec::new(), left: Vec::new() };
    for entry in entries {
        let checked = match catalog.current_folder() {
            Some(project) => catalog.check_project_switch(&entry, project, !entry.enabled),
            None => check_own_switch(&entry),
        };
        let Err(problem) = checked else {
            sorted.possible.push(entry);
            continue;
        };
        match sorted.left.iter_mut().find(|(known, _)| *known == problem) {
            Some((_, addresses)) => addresses.push(entry.address),
            None => sorted.left.push((problem, vec![entry.address])),
        }
    }
    sorted
}

/// A plugin's switch may take its skills and hooks along.
fn check_own_switch(entry: &Entry) -> Result<()> {
    if !entry.source.is_writable() {
        let message = text!(
            "A set does not switch what a plugin, an administrator or another client provides.",
            "组合不会开关由插件、管理员或其他客户端提供的服务器。"
        );
        return Err(Problem::new(Code::NoSwitch, message));
    }
    match &entry.off_by {
        Some(setting) if !setting.can_switch_on => Err(setting.problem(entry)),
        Some(_) => entry.check_has_its_secrets(),
        None => Ok(()),
    }
}

pub(super) fn left_as_they_are(addresses: &[String], problem: &Problem) -> Text {
    let addresses = addresses.join(", ");
    let note = text!("Not switched: {addresses}.", "未切换：{addresses}。");
    let note = note.followed_by(&problem.message);
    problem.fix.iter().fold(note, |note, fix| note.followed_by(fix))
}

/// A set holds no entries, so it cannot add one. Returns the labels of the clients.
fn note_lacking(
    draft: &mut Draft,
    set: &[String],
    entries: &[Entry],
    named: &[String],
) -> Result<Vec<&'static str>> {
    let mut clients = Vec::new();
    for id in named {
        clients.push(mcplumb_clients::client(id)?);
    }
    if named.is_empty() {
        clients.extend(entries.iter().map(|entry| entry.source.client));
        clients.sort_by_key(|client| client.label);
        clients.dedup_by_key(|client| client.id);
    }
    for client in &clients {
        let has = |name: &String| {
            let mut own = entries.iter().filter(|entry| entry.source.client.id == client.id);
            own.any(|entry| is_in_set(std::slice::from_ref(name), entry))
        };
        let lacking: Vec<_> = set.iter().filter(|name| !has(name)).cloned().collect();
        if !lacking.is_empty() {
            let (label, names) = (client.label, lacking.join(", "));
            draft.note_omission(text!(
                "{label} lacks these servers of the set: {names}. Copy them there if you want them.",
                "{label} 中没有该组合的这些服务器：{names}。如有需要，请复制过去。"
            ));
        }
    }
    Ok(clients.iter().map(|client| client.label).collect())
}

/// Without clients, all.
fn of_clients(mut entries: Vec<Entry>, clients: &[String]) -> Result<Vec<Entry>> {
    let mut ids = Vec::new();
    for client in clients {
        ids.push(mcplumb_clients::client(client)?.id);
    }
    entries.retain(|entry| ids.is_empty() || ids.contains(&entry.source.client.id));
    Ok(entries)
}

fn name_meant_by(catalog: &Catalog, all: &[Entry], typed: &str) -> Result<String> {
    if all.iter().any(|entry| entry.name == typed) {
        return Ok(typed.to_owned());
    }
    if !typed.contains('/') {
        let message = text!("There is no server {typed}.", "没有名为 {typed} 的服务器。");
        let fix = text!("`mcplumb list` shows the names.", "可用 `mcplumb list` 查看名称。");
        return Err(Problem::new(Code::NoSuchServer, message).fix(fix));
    }
    Ok(catalog.entry(typed)?.name)
}

/// In the catalog's current folder, if it has one.
fn own_servers(catalog: &Catalog) -> Vec<Entry> {
    let mut entries = catalog.entries_in_force();
    entries.retain(|entry| entry.source.is_writable() || catalog.current_folder().is_some());
    entries
}
