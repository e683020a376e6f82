//! Carrying a server from one client's way of writing it to another's.

mod differences;
pub(crate) mod inputs;
mod loss;
mod own_keys;
pub(crate) mod paths;
pub(crate) mod references;
pub(crate) mod values;

use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use serde_json::Value;

pub use differences::Difference;
use loss::Loss;
pub(crate) use references::in_one_syntax;

use crate::adapters::other_clients;
use crate::dialect::{Field, any_client, is_empty};
use crate::launch::Quirk;
use crate::location::Location;
use crate::{Draft, Entry, Host, Imported, RemoteTransport, Server, ServerKind, Source};

impl Imported {
    /// Reads the keys that switch tools off and that no field of the server stands for.
    pub(crate) fn take_tool_lists(&mut self) {
        for (key, value) in std::mem::take(&mut self.other_keys) {
            let is_off_list = other_clients::KEYS
                .iter()
                .any(|known| known.field == Field::DisabledTools && known.name == key);
            match value.as_array() {
                Some(tools) if is_off_list => {
                    let names = tools.iter().filter_map(Value::as_str).map(str::to_owned);
                    self.server.disabled_tools.extend(names);
                }
                // Such a list leaves every tool on.
                Some(tools) if tools.contains(&"*".into()) && key == other_clients::TOOLS_KEY => {}
                Some(_) if any_client::is_only_tools_key(&key) => self.only_tools = Some(value),
                _ => {
                    self.other_keys.insert(key, value);
                }
            }
        }
    }
}

impl Entry {
    /// Its own name, without what a client puts before the name of a plugin's server.
    pub fn name_for_copy(&self) -> &str {
        match self.name.rsplit_once(':') {
            Some((_, own)) if self.source.owner.plugin_name().is_some() && !own.is_empty() => own,
            _ => &self.name,
        }
    }
}

impl Draft {
    /// Returns the full address of the copy.
    pub fn copy(&mut self, entry: &Entry, to: &Source, name: &str) -> Result<String> {
        let copied = self.on_its_way(entry, to, name)?;
        self.add_translated(&copied, to)
    }

    /// Makes `other` run what `entry` runs. Its switches, its lists of tools, its recording and the
    /// keys that only its client has stay as they are.
    pub fn overwrite_with_copy(&mut self, entry: &Entry, other: &Entry) -> Result<()> {
        let (to, name) = (&other.source, &other.name);
        let mut copied = self.on_its_way(entry, to, name)?;
        copied.server.auto_approve.clear();
        let (mut server, losses) = translate(&copied, to, &self.catalog.host);
        check_url(&server, &losses, name, to.client.label)?;
        self.add_inputs(&mut server, &copied, to)?;
        let mut wanted = other.server.with_kind(self.with_quotes_for(to, &server).kind);
        if entry.shares_field(other, Field::Timeout) {
            wanted.timeout = server.timeout;
        }
        if entry.shares_field(other, Field::StartupTimeout) {
            wanted.startup_timeout = server.startup_timeout;
        }
        if !entry.source.client.dialect.has(Field::Cwd)
            && let (Some(new), Some(old)) = (wanted.as_local_mut(), other.server.as_local())
        {
            new.cwd = old.cwd.clone();
        }
        for note in &copied.notes {
            self.note(note.clone());
        }
        for loss in &losses {
            let Some(note) = loss.note(name, to.client.label) else { continue };
            match loss {
                Loss::Reference { written } => self.spare_value(&mut wanted, other, written, note),
                _ => self.note(note),
            }
        }
        self.update(other, name, &wanted)?;
        let now = self.catalog.entry(&other.id())?;
        if let Some(note) = values::check_literals(&copied, &now, &self.catalog.host)? {
            self.note(note);
        }
        Ok(())
    }

    /// A reference that means nothing to the client must not take the place of a value that works.
    fn spare_value(&mut self, wanted: &mut Server, other: &Entry, reference: &str, loss: Text) {
        let (pairs, own) = match &mut wanted.kind {
            ServerKind::Local(local) => (&mut local.env, other.server.env()),
            ServerKind::Remote(remote) => (&mut remote.headers, other.server.headers()),
        };
        for pair in pairs.iter_mut().filter(|pair| pair.value.contains(reference)) {
            let Some(own) = own.iter().find(|own| own.name == pair.name) else { continue };
            pair.value = own.value.clone();
            let (address, name, reference) = (&other.address, &pair.name, mask::text(reference));
            self.note_omission(text!(
                "{address} keeps its own {name}, since its client does not fill in {reference}.",
                "{address} 保留自己的 {name}，因为它的客户端不会填入 {reference}。"
            ));
        }
        if wanted.values_mut().any(|value| value.contains(reference)) {
            self.warn(Problem::new(Code::BadInput, loss));
        }
    }

    /// The entry as it leaves for that source.
    fn on_its_way(&mut self, entry: &Entry, to: &Source, name: &str) -> Result<Imported> {
        let from = &entry.source;
        if let Some(problem) = entry.unknown_command() {
            return Err(problem);
        }
        if entry.server.as_local().is_some_and(|local| local.command.trim().is_empty()) {
            return Err(nothing_to_copy(&entry.address));
        }
        let (off_by_rule, notes_on_rules) = self.catalog.tools_off_by_rule(entry);
        let mut server = Server { disabled_tools: entry.disabled_tools(), ..entry.server.clone() };
        if from.is_joined_for_cmd(self.catalog.host.os)
            && let Some(local) = server.as_local_mut()
        {
            *local = local.unquoted_from_cmd();
        }
        for tool in off_by_rule {
            if !server.disabled_tools.contains(&tool) {
                server.disabled_tools.push(tool);
            }
        }
        let other_keys = entry.other_keys.iter().map(|key| (key.clone(), entry.value[key].clone()));
        let mut copied = Imported {
            enabled: !entry.is_own_switch_off,
            other_keys: other_keys.collect(),
            written_for: Some(from.client.id),
            inputs: self.catalog.inputs_of(from),
            ..Imported::new(Some(name), server, entry.variable_syntax())
        };
        copied.take_tool_lists();
        copied.notes.extend(note_on_plugin(entry, name));
        copied.notes.extend(notes_on_rules);
        // Such as a setting that an extension's client keeps encrypted.
        for input in entry.inputs.iter().filter(|input| inputs::id_in(&input.reference).is_none()) {
            let loss = Loss::Reference { written: input.reference.clone() };
            copied.notes.extend(loss.note(name, to.client.label));
        }
        if from.launch.has(Quirk::SplitsCommand) && !to.launch.has(Quirk::SplitsCommand) {
            copied.unpack_command();
        }
        if from.launch.has(Quirk::ExpandsTilde) && !to.launch.has(Quirk::ExpandsTilde) {
            copied.has_tildes = true;
        }
        if let Some(folder) = from.config_folder().filter(|own| to.config_folder() != Some(own)) {
            for value in copied.server.values_mut() {
                *value = copied.variables.with_whole_paths(value, folder);
            }
        }
        if from.stranded_from.is_none() {
            copied.leave_project(from, to);
        } else if from.shared {
            // It is on its way back into its project, which has moved.
            self.restored_secrets.extend(entry.server.secrets());
        }
        if let Some(loss) = settle_transport(&mut copied.server, entry, to, &self.catalog.host) {
            copied.notes.extend(loss.note(name, to.client.label));
        }
        copied.notes.extend(values::notes_on_own_variables(entry, to, &self.catalog.host));
        Ok(copied)
    }

    /// As it stands, with nothing asked.
    pub fn add_imported(&mut self, imported: &Imported, to: &Source) -> Result<()> {
        self.add_translated(imported, to)?;
        Ok(())
    }

    /// Returns the full address of the new entry.
    pub(crate) fn add_translated(&mut self, imported: &Imported, to: &Source) -> Result<String> {
        to.check_writable()?;
        let (mut server, mut losses) = translate(imported, to, &self.catalog.host);
        check_url(&server, &losses, &imported.name, to.client.label)?;
        let mut name = imported.name.clone();
        if let Some(better) = to.client.better_name(&name, &server) {
            losses.push(Loss::Name { better: better.clone() });
            name = better;
        }
        self.add_inputs(&mut server, imported, to)?;
        self.add(to, &name, &server)?;
        let (kept, left) = own_keys::sort(imported, to, &self.catalog.host);
        for (key, value) in kept {
            self.set(&Location::of(to, &name).child(&key), &value)?;
        }
        if !left.is_empty() {
            losses.push(Loss::Keys(left));
        }
        let losses = losses.iter().filter_map(|loss| loss.note(&imported.name, to.client.label));
        for note in imported.notes.iter().cloned().chain(losses) {
            self.note(note);
        }

        if let Some(tools) = &imported.only_tools {
            let Some(key) = to.client.dialect.only_tools_key else {
                return Err(tools_would_be_on(&imported.name, to.client.label));
            };
            self.set(&Location::of(to, &name).child(key), tools)?;
        }
        let id = to.entry_id(&name);
        if !to.client.dialect.has(Field::DisabledTools) {
            for tool in &server.disabled_tools {
                self.set_tool_enabled(&self.catalog.entry(&id)?, tool, false)?;
            }
        }
        let added = self.catalog.entry(&id)?;
        if let Some(note) = values::check_literals(imported, &added, &self.catalog.host)? {
            self.note(note);
        }
        self.set_own_switch(&added, imported.enabled)?;
        Ok(id)
    }
}

/// The server for that source, and what could not be carried over.
fn translate(imported: &Imported, to: &Source, host: &Host) -> (Server, Vec<Loss>) {
    let dialect = &to.client.dialect;
    let mut server = imported.server.clone();
    let mut losses = references::translate(&mut server, imported.variables, to, host);
    if imported.has_tildes {
        paths::spell_out_home(&mut server, to, host);
    }
    if !dialect.has(Field::Cwd) {
        paths::start_from_own_folder(&mut server);
    }

    losses.extend(lacking_fields(&server, to));
    // The bridge could read these variables only if the client passed them on.
    let is_bridged = !to.client.speaks(server.transport());
    if is_bridged
        && !dialect.has(Field::PassedEnv)
        && let Some(remote) = server.as_remote_mut()
    {
        remote.env_headers.clear();
        remote.bearer_env = None;
    }
    (server, losses)
}

fn lacking_fields(server: &Server, to: &Source) -> Vec<Loss> {
    let is_lost =
        |field: &Field| !to.client.dialect.has(*field) && !is_empty(&field.value_in(server));
    loss::LOSABLE_FIELDS.into_iter().filter(is_lost).map(Loss::Field).collect()
}

pub(crate) fn notes_on_lacking_fields(server: &Server, name: &str, to: &Source) -> Vec<Text> {
    lacking_fields(server, to).iter().filter_map(|loss| loss.note(name, to.client.label)).collect()
}

/// For an entry whose client tries both transports, on its way to one that tries one.
fn settle_transport(server: &mut Server, entry: &Entry, to: &Source, host: &Host) -> Option<Loss> {
    let remote = server.as_remote_mut()?;
    let dialect = &entry.source.client.dialect;
    // A second key for the URL names a transport.
    let has_usual_key = dialect.url_key(&entry.value) == dialect.url_keys.first().copied();
    let tries_both = entry.launch(host, &host.home).falls_back_to_sse && has_usual_key;
    // Where a client has no transport of its own, the bridge tries both.
    let both_are_tried = to.client.dialect.remote.is_empty()
        || (to.launch.falls_back_to_sse && to.client.dialect.types.names.is_empty());
    if !tries_both || both_are_tried || to.client.id == entry.source.client.id {
        return None;
    }
    if RemoteTransport::suggested_by(&remote.url) == RemoteTransport::Sse {
        remote.transport = RemoteTransport::Sse;
        return Some(Loss::TakenForSse);
    }
    let path = remote.url.split(['?', '#']).next()?.trim_end_matches('/');
    let is_surely_http = path.ends_with("/mcp") || entry.value.get("type").is_some();
    if is_surely_http || to.launch.falls_back_to_sse { None } else { Some(Loss::SseFallback) }
}

/// With a dead reference in its host, an address is none.
fn check_url(server: &Server, losses: &[Loss], name: &str, label: &str) -> Result<()> {
    let Some(url) = server.url().filter(|url| url::Url::parse(url).is_err()) else { return Ok(()) };
    for loss in losses {
        if let Loss::Reference { written } = loss
            && url.contains(written)
        {
            let written = mask::text(written);
            let message = text!(
                "The address of {name} holds {written}, which {label} does not fill in.",
                "{name} 的地址中含有 {written}，而 {label} 不会填入它。"
            );
            let fix = text!(
                "Add the server to {label} with its whole address.",
                "请用完整的地址把该服务器添加到 {label}。"
            );
            return Err(Problem::new(Code::BadUrl, message).fix(fix));
        }
    }
    Ok(())
}

fn note_on_plugin(entry: &Entry, name: &str) -> Option<Text> {
    let plugin = entry.source.owner.plugin_name()?;
    let mut folder = entry.source.file.parent()?;
    // A manifest may be in a hidden folder of its plugin's.
    if folder.file_name()?.to_string_lossy().starts_with('.') {
        folder = folder.parent()?;
    }
    let folder = folder.to_string_lossy();
    if !entry.server.clone().values_mut().any(|value| value.contains(&*folder)) {
        return None;
    }
    Some(text!(
        "{name} uses files in {folder}. They belong to this version of {plugin}, so the copy may \
         stop working when that is updated or removed.",
        "{name} 使用 {folder} 中的文件。它们属于 {plugin} 的当前版本，因此在它更新或被移除后，副本可能无法工作。"
    ))
}

fn nothing_to_copy(address: &str) -> Problem {
    let message = text!(
        "{address} has neither a command nor a URL, so there is nothing to copy.",
        "{address} 既没有命令也没有 URL，因此没有可复制的内容。"
    );
    Problem::new(Code::NoCommand, message)
}

fn tools_would_be_on(name: &str, label: &str) -> Problem {
    let message = text!(
        "{name} allows only some of its tools. {label} has no such list, so all of them would be \
         on there.",
        "{name} 只允许使用部分工具。{label} 没有这种列表，因此在那里所有工具都会被开启。"
    );
    let fix = text!(
        "Switch the other tools off one by one in place of that list, or add the server to \
         {label} anew.",
        "请改为逐个关闭其他工具来代替该列表，或在 {label} 中重新添加该服务器。"
    );
    Problem::new(Code::ToolsWouldBeOn, message).fix(fix)
}
