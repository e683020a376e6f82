//! Putting a setup file's servers into this machine's clients. No entry that is there is replaced.

use std::path::Path;

use mcplumb_findings::{Problem, Result, Text, text};
use mcplumb_system::shell;
use serde_json::Value;

use super::{Answers, SetupServer, filled_in, stand_ins_in, with_home};
use crate::copy::paths::{is_container, runs_elsewhere};
use crate::launch::is_script_for_cmd;
use crate::names::{base_name, is_launcher};
use crate::rotation::spelling::check_stays_whole;
use crate::rotation::with_each_setting;
use crate::{Catalog, Draft, Entry, Host, Imported, LocalCommand, Os, Server, Source, client};

/// One server for one client.
pub struct Arrival {
    /// For this system, but without its secrets.
    imported: Imported,
    pub to: Source,
    /// An earlier import has left it off, for lack of a secret.
    waiting: Option<Box<Entry>>,
}

#[derive(Default)]
pub struct Arrivals {
    pub arrivals: Vec<Arrival>,
    /// What cannot be added, and why.
    pub omissions: Vec<Text>,
    /// What is there already, and differs.
    pub kept: Vec<Text>,
}

impl Catalog {
    /// Without sources, each server goes to the clients that the file names for it.
    pub fn arrivals(&self, servers: &[SetupServer], sources: &[Source]) -> Arrivals {
        let mut found = Arrivals::default();
        for server in servers {
            if server.url.is_none() && server.command.trim().is_empty() {
                let name = &server.name;
                found.omissions.push(text!(
                    "{name} has neither a command nor a URL.",
                    "{name} 既没有命令也没有 URL。"
                ));
                continue;
            }
            let mut targets = sources.to_vec();
            for id in server.clients.iter().filter(|_| sources.is_empty()) {
                match self.source(id) {
                    Ok(source) if !id.contains(':') => targets.push(source.clone()),
                    _ => found.omissions.push(unknown_client(&server.name, id)),
                }
            }
            if targets.is_empty() && server.clients.is_empty() {
                found.omissions.push(unknown_client(&server.name, "-"));
            }
            for to in targets {
                // Of several copies, the one that was this client's own counts, or else the first.
                let mut copies = servers.iter().filter(|other| other.name == server.name);
                let own = copies.clone().find(|it| it.clients.iter().any(|id| id == to.client.id));
                if own.or(copies.next()).is_some_and(|chosen| std::ptr::eq(chosen, server)) {
                    self.add_arrival(&mut found, server, to);
                }
            }
        }
        found
    }

    fn add_arrival(&self, found: &mut Arrivals, server: &SetupServer, to: Source) {
        let mut imported = for_this_system(server, &to, &self.host);
        let name = to.client.better_name(&imported.name, &imported.server);
        let there = self.entry(&to.entry_id(name.as_deref().unwrap_or(&imported.name)));
        let Ok(entry) = there else {
            return found.arrivals.push(Arrival { imported, to, waiting: None });
        };
        if !is_same_but_for_secrets(&imported.server, &entry.server) {
            let address = &entry.address;
            found.kept.push(text!(
                "{address} is there already with other settings, and keeps them.",
                "{address} 已存在且设置不同，这些设置保持不变。"
            ));
        }
        if entry.check_has_its_secrets().is_err() {
            let keys = entry.other_keys.iter().map(|key| (key.clone(), entry.value[key].clone()));
            (imported.server, imported.other_keys) = (entry.server.clone(), keys.collect());
            found.arrivals.push(Arrival { imported, to, waiting: Some(entry.into()) });
        }
    }
}

fn is_same_but_for_secrets(wanted: &Server, own: &Server) -> bool {
    let [wanted, own] = [wanted, own].map(|server| {
        let mut pairs = [server.env(), server.headers()].concat();
        pairs.sort();
        let pairs = pairs.into_iter().flat_map(|pair| [pair.name, pair.value]);
        server
            .words()
            .into_iter()
            .chain(server.url().map(String::from))
            .chain(pairs)
            .collect::<Vec<_>>()
    });
    let fits =
        |(wanted, own): (&String, &String)| wanted == own || !stand_ins_in(wanted).is_empty();
    wanted.len() == own.len() && wanted.iter().zip(&own).all(fits)
}

impl Arrival {
    pub fn name(&self) -> &str {
        &self.imported.name
    }

    /// All that decides what runs, a line for each part. Nothing is masked, so nothing can hide.
    pub fn what_runs(&self) -> String {
        let Imported { server, other_keys, inputs, .. } = &self.imported;
        if self.waiting.is_some() {
            return server.summary();
        }
        let mut lines =
            vec![server.url().map_or_else(|| shell::join(server.words()), String::from)];
        lines.extend(
            server.as_local().and_then(|local| Some(format!("cwd={}", local.cwd.as_ref()?))),
        );
        lines.extend(
            server
                .env()
                .iter()
                .chain(server.headers())
                .map(|it| format!("{}={}", it.name, it.value)),
        );
        lines.extend(server.named_variables().iter().map(|name| format!("${name}")));
        if !server.auto_approve.is_empty() {
            lines.push(format!("autoApprove: {}", server.auto_approve.join(", ")));
        }
        lines.extend(other_keys.iter().map(|(key, value)| format!("{key}: {value}")));
        lines.extend(inputs.iter().map(|input| format!("input: {input}")));
        lines.join("\n")
    }

    /// The ids of its secrets.
    pub fn secrets(&self) -> Vec<String> {
        let mut ids = Vec::new();
        with_each_text(&self.imported, |text| {
            ids.extend(stand_ins_in(text));
            text.to_owned()
        });
        ids.sort();
        ids.dedup();
        ids
    }
}

impl Draft {
    /// One that lacks a value is written switched off. One that its client would refuse is left out,
    /// and stops no other.
    pub fn take_arrival(&mut self, arrival: &Arrival, answers: &Answers) -> Result<()> {
        let mut imported = with_each_text(&arrival.imported, |text| filled_in(text, answers));
        let (to, name, label) = (&arrival.to, arrival.name(), arrival.to.client.label);
        let (given, missing): (Vec<_>, Vec<_>) =
            arrival.secrets().into_iter().partition(|id| answers.contains_key(id));
        let given: Vec<&String> = given.iter().map(|id| &answers[id]).collect();
        if !missing.is_empty() {
            imported.enabled = false;
            let ids = missing.join(", ");
            self.note_omission(text!(
                "{name} stays off, since it still needs: {ids}. Import the file again to \
                 fill that in.",
                "{name} 保持关闭，因为它还缺少：{ids}。再次导入该文件即可补填。"
            ));
        }
        let trial = |imported: &Imported| self.scratch().write_arrival(arrival, imported, &given);
        let mut is_whole = missing.is_empty();
        if let Err(problem) = trial(&imported) {
            is_whole = false;
            imported.enabled = false;
            if trial(&imported).is_err() {
                let start = text!("{name} was not added to {label}.", "{name} 未添加到 {label}。");
                self.note_omission(with_reason(start, &problem));
                return Ok(());
            }
            let start = text!("{name} is off in {label}.", "{name} 在 {label} 中处于关闭状态。");
            self.note_omission(with_reason(start, &problem));
        }
        self.write_arrival(arrival, &imported, &given)?;
        let written = self.catalog.entry(&to.entry_id(name));
        let unset =
            written.map(|it| it.launch(&self.catalog.host, &self.catalog.host.home).unresolved);
        let unset = unset.unwrap_or_default().join(", ");
        if is_whole && !unset.is_empty() {
            self.note(text!(
                "{name} in {label} reads what is not set here: {unset}.",
                "{label} 中的 {name} 会读取此处未设置的：{unset}。"
            ));
        }
        Ok(())
    }

    fn write_arrival(
        &mut self,
        arrival: &Arrival,
        imported: &Imported,
        secrets: &[&String],
    ) -> Result<()> {
        let id = match &arrival.waiting {
            None => self.add_translated(imported, &arrival.to)?,
            Some(waiting) => {
                let entry = self.catalog.entry(&waiting.id())?;
                self.update(&entry, &entry.name, &imported.server)?;
                for (key, value) in &imported.other_keys {
                    self.set(&entry.location.child(key), value)?;
                }
                if imported.enabled {
                    self.set_own_switch(&self.catalog.entry(&entry.id())?, true)?;
                }
                entry.id()
            }
        };
        let entry = self.catalog.entry(&id)?;
        for secret in secrets {
            check_stays_whole(secret, &entry, &self.catalog.host)?;
        }
        match entry.findings().into_iter().find(|finding| finding.is_error()) {
            Some(error) => Err(error.problem),
            None => Ok(()),
        }
    }
}

fn for_this_system(server: &SetupServer, to: &Source, host: &Host) -> Imported {
    let is_its_own = server.clients.iter().any(|id| id == to.client.id);
    let first = server.clients.first().and_then(|id| client(id).ok());
    let written_for = if is_its_own { to.client } else { first.unwrap_or(to.client) };
    let is_off = if is_its_own {
        server.off_in.iter().any(|id| id == to.client.id)
    } else {
        !server.off_in.is_empty() && server.off_in.len() == server.clients.len()
    };
    let mut imported = Imported {
        enabled: !is_off,
        other_keys: server.other_keys.clone(),
        written_for: Some(written_for.id),
        inputs: server.inputs.clone(),
        ..Imported::new(Some(&server.name), server.server(), written_for.launch.variables)
    };
    imported.take_tool_lists();
    let mut imported = with_each_text(&imported, |text| with_home(text, host));
    if let Some(local) = imported.server.as_local_mut() {
        if host.os != Os::Windows {
            *local = without_windows_ways(local);
        }
        imported.notes.extend(find_program(local, &server.name));
        imported.notes.extend(note_on_paths(local, &server.name));
    }
    imported
}

/// `cmd /c`, and a launcher's ending.
fn without_windows_ways(local: &LocalCommand) -> LocalCommand {
    let mut words = local.words();
    let switch = words.iter().position(|word| word.eq_ignore_ascii_case("/c"));
    if base_name(&local.command).eq_ignore_ascii_case("cmd")
        && let Some(switch) = switch.filter(|switch| switch + 1 < words.len())
        && !is_script_for_cmd(&words)
    {
        words.drain(..=switch);
        words = local.with_words(&words).unquoted_from_cmd().words();
    }
    if let Some((program, ending)) = words[0].clone().rsplit_once('.')
        && ["cmd", "exe"].contains(&ending.to_lowercase().as_str())
        && is_launcher(program)
        && base_name(program) != "cmd"
    {
        words[0] = program.to_owned();
    }
    local.with_words(&words)
}

/// Where the other machine had its `npx` says nothing of this one. An environment's Python does.
fn find_program(local: &mut LocalCommand, name: &str) -> Option<Text> {
    let (path, program) = (local.command.clone(), base_name(&local.command).to_owned());
    let is_of_environment = program.starts_with("python") && path.contains("env");
    if !is_missing_path(&path) || !is_launcher(&path) || is_of_environment {
        return None;
    }
    local.command = program.clone();
    Some(text!(
        "{name}: there is no {path} here, so {program} is looked for on the PATH.",
        "{name}：本机没有 {path}，因此改为在 PATH 中查找 {program}。"
    ))
}

fn note_on_paths(local: &LocalCommand, name: &str) -> Option<Text> {
    let mut paths = vec![&local.command];
    paths.extend(&local.cwd);
    if !runs_elsewhere(local) && !is_container(&local.command) {
        paths.extend(local.args.iter().filter(|word| word.len() > 2));
        // A list of paths is one only on the system that it was written for.
        let is_own_list = |value: &str| cfg!(unix) && value.starts_with('/') && value.contains(':');
        paths.extend(local.env.iter().map(|it| &it.value).filter(|value| !is_own_list(value)));
    }
    let missing: Vec<&str> =
        paths.into_iter().map(String::as_str).filter(|it| is_missing_path(it)).collect();
    let paths = Some(missing.join(", ")).filter(|all| !all.is_empty())?;
    Some(text!(
        "{name} names what is not on this machine: {paths}",
        "{name} 用到的以下路径在本机不存在：{paths}"
    ))
}

fn is_missing_path(word: &str) -> bool {
    let is_absolute = word.starts_with('/') || matches!(word.get(1..3), Some(":\\" | ":/"));
    is_absolute && !Path::new(word).exists()
}

fn with_each_text(imported: &Imported, mut new_text: impl FnMut(&str) -> String) -> Imported {
    let mut changed = imported.clone();
    for value in changed.server.values_mut() {
        *value = new_text(value);
    }
    for value in changed.other_keys.values_mut().chain(&mut changed.inputs) {
        let old: Value = value.take();
        *value = with_each_setting("", &old, &mut |spot| new_text(&spot.text));
    }
    changed
}

fn with_reason(start: Text, problem: &Problem) -> Text {
    problem.fix.iter().fold(start.followed_by(&problem.message), |all, fix| all.followed_by(fix))
}

fn unknown_client(name: &str, id: &str) -> Text {
    text!(
        "{name} is for a client that mcplumb does not know ({id}). Choose a client for it.",
        "{name} 是为 mcplumb 不认识的客户端（{id}）准备的。请为它选择客户端。"
    )
}
