//! Adding, changing, renaming and removing entries.

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::{Map, Value};

use crate::document::{check_size, same};
use crate::location::Location;
use crate::off_switch::OffSwitch;
use crate::recording::is_tap_variable;
use crate::{Draft, Entry, LocalCommand, Server, ServerEdit, Source, TapSite, Wrapper};

impl Draft {
    pub fn add(&mut self, source: &Source, name: &str, server: &Server) -> Result<()> {
        source.check_writable()?;
        self.check_new_name(source, name)?;
        let server = self.with_quotes_for(source, server);
        let value = self.value_for(source, name, &server, &Value::Null)?;
        self.note_reload(source);
        self.written_entries.push(source.entry_id(name));
        self.set(&Location::of(source, name), &value)
    }

    /// `mcplumb mcp`, run from the copy that recorded entries start. Returns its full address.
    pub fn add_own_server(&mut self, source: &Source) -> Result<String> {
        const NAME: &str = "mcplumb";
        let TapSite { program, data_dir } = self.use_tap(source);
        let [program, data_dir] =
            [program, data_dir].map(|path| path.to_string_lossy().into_owned());
        let server = Server::stdio(&[program, "mcp".into(), "--data-dir".into(), data_dir]);
        let id = source.entry_id(NAME);
        if !self.catalog.entry(&id).is_ok_and(|there| there.server.kind == server.kind) {
            self.add(source, NAME, &server)?;
        }
        Ok(id)
    }

    pub(crate) fn with_quotes_for(&mut self, source: &Source, server: &Server) -> Server {
        let local = server.as_local().filter(|_| source.is_joined_for_cmd(self.catalog.host.os));
        let Some(quoted) = local.map(LocalCommand::quoted_for_cmd) else { return server.clone() };
        if local != Some(&quoted) {
            self.note(text!(
                "Some words have got quotes of their own, since {}'s CLI hands them to cmd as they are.",
                "部分参数已加上引号，因为 {} 命令行会把它们原样交给 cmd。",
                source.client.label
            ));
        }
        server.with_kind(quoted)
    }

    /// Gives an entry new values and perhaps a new name. One that is being recorded stays so.
    pub fn update(&mut self, entry: &Entry, name: &str, server: &Server) -> Result<()> {
        entry.source.check_writable()?;
        // A set-aside entry's secrets are in no file of the project just now, and must not be lost
        // by an edit.
        if entry.set_aside {
            self.restored_secrets.extend(entry.server.secrets());
        }
        if entry.enabled {
            self.written_entries.push(entry.source.entry_id(name));
        }
        let wrapper = entry.wrapper.clone();
        self.remove_tap(entry)?;
        let plain = self.catalog.entry(&entry.id())?;
        self.overwrite(&plain, server)?;
        if name != entry.name {
            self.rename(&plain, name)?;
        }
        let renamed = self.catalog.entry(&entry.source.entry_id(name))?;
        let Some(mut wrapper) = wrapper else { return Ok(()) };
        // Hints are left by recording, so a bridge without any came only for the transport.
        let was_only_a_bridge =
            entry.is_bridged() && wrapper.was.is_empty() && wrapper.hidden_tools.is_empty();
        if was_only_a_bridge && renamed.wrapper.is_none() {
            self.note(text!(
                "The bridge is no longer needed, so the traffic is no longer recorded.",
                "不再需要桥接，因此流量也不再被记录。"
            ));
            return Ok(());
        }
        wrapper.name = Some(name.to_owned());
        // A command that has just become a bridged address has left its variables to that bridge.
        if !entry.server.is_remote()
            && let Some(bridge) = &renamed.wrapper
        {
            wrapper.bridge_env = bridge.bridge_env.clone();
        }
        self.wrap(&renamed, wrapper)
    }

    pub fn edit(&mut self, entry: &Entry, edit: &ServerEdit) -> Result<()> {
        let server = edit.applied_to(&entry.server)?;
        self.update_typed(entry, &entry.name, &server)?;
        if server.is_remote() {
            self.edit_bridge_variables(&self.catalog.entry(&entry.id())?, edit)?;
        }
        Ok(())
    }

    /// A remote server has no variables, but the bridge that stands in for it has.
    fn edit_bridge_variables(&mut self, entry: &Entry, edit: &ServerEdit) -> Result<()> {
        check_bridge_variables(entry, edit)?;
        let Some(wrapper) = &entry.wrapper else { return Ok(()) };
        let bridge_env = edit.updated_env(&wrapper.bridge_env);
        if bridge_env == wrapper.bridge_env {
            return Ok(());
        }
        let given = Server::from(LocalCommand { env: edit.env.clone(), ..LocalCommand::default() });
        given.check_input()?;
        given.remember_secrets();
        self.wrap(entry, Wrapper { bridge_env, ..wrapper.clone() })
    }

    pub fn remove_entry(&mut self, entry: &Entry) -> Result<()> {
        entry.source.check_writable()?;
        if entry.set_aside {
            return self.remove(&self.catalog.set_aside_table(&entry.source).child(&entry.name));
        }
        self.note_reload(&entry.source);
        self.remove(&entry.location)?;
        if entry.is_own_switch_off { self.clear_switch_of(entry) } else { Ok(()) }
    }

    /// Replaces a source's whole file, unless that has changed since `fingerprint` was taken.
    pub fn replace_file(
        &mut self,
        source: &Source,
        text: &str,
        fingerprint: Option<&str>,
    ) -> Result<()> {
        source.check_writable()?;
        if self.catalog.file_text(source)?.fingerprint.as_deref() != fingerprint {
            return Err(crate::change::changed_meanwhile(&source.file));
        }
        check_size(text, source.format)?;
        self.note_reload(source);
        self.rewrite(&Location::file_of(source), text)
    }

    fn overwrite(&mut self, entry: &Entry, server: &Server) -> Result<()> {
        let mut value = self.value_for(&entry.source, &entry.name, server, &entry.value)?;
        // A local server sends its login nowhere, so that can stay.
        if server.is_remote() && origin(server) != origin(&entry.server) {
            self.remove_login(entry, &mut value);
        }
        self.note_reload(&entry.source);
        self.set_entry(entry, &value)?;
        self.check_removals_took(entry, server)
    }

    /// A layer cannot take away what the entry below it has.
    fn check_removals_took(&self, entry: &Entry, wanted: &Server) -> Result<()> {
        let names = |server: &Server| -> Vec<String> {
            server.env().iter().chain(server.headers()).map(|pair| pair.name.clone()).collect()
        };
        let Some(now) = self.catalog.entry_named(&entry.source, &entry.name) else { return Ok(()) };
        let (before, wanted) = (names(&entry.server), names(wanted));
        let is_left = |name: &String| before.contains(name) && !wanted.contains(name);
        if now.own_layer.is_none() {
            return Ok(());
        }
        let Some(name) = names(&now.server).into_iter().find(is_left) else { return Ok(()) };
        let message = text!(
            "{name} comes from an entry that this one extends, so it cannot be removed here.",
            "{name} 来自此条目所扩展的另一个条目，因此无法在此处删除。"
        );
        let fix = text!("Remove it from that entry.", "请在那个条目中删除它。");
        Err(Problem::new(Code::BadInput, message).fix(fix))
    }

    fn remove_login(&mut self, entry: &Entry, value: &mut Value) {
        let Some(members) = value.as_object_mut() else { return };
        for key in entry.source.client.login.keys {
            if members.shift_remove(*key).is_some() {
                self.note(text!(
                    "The saved login ({key}) belonged to the old address, so it was removed.",
                    "已保存的登录信息（{key}）属于旧地址，因此已被移除。"
                ));
            }
        }
    }

    /// Writes an entry's new value. A layer that extends another gets only what differs.
    pub(crate) fn set_entry(&mut self, entry: &Entry, value: &Value) -> Result<()> {
        entry.source.check_writable()?;
        let own = self.get(&entry.location)?.unwrap_or_default();
        let mut layer = carry_over(&entry.value, value, own.clone());
        if layer != own {
            for key in entry.source.client.dialect.keys_of_every_layer {
                if let Some(needed) = value.get(key) {
                    layer[key] = needed.clone();
                }
            }
        }
        self.set(&entry.location, &layer)
    }

    fn rename(&mut self, entry: &Entry, name: &str) -> Result<()> {
        self.check_new_name(&entry.source, name)?;
        let table = if entry.set_aside {
            self.catalog.set_aside_table(&entry.source)
        } else {
            Location::file_of(&entry.source).at(entry.source.table.clone())
        };
        let layers = self.catalog.switch_layers_of(entry);
        self.rename_key(&table, &entry.name, name)?;
        self.rename_switch_layers(&layers, name)?;
        self.rename_in_project_lists(entry, name)?;
        self.rename_in_tool_rules(entry, name)?;
        if entry.is_own_switch_off {
            self.set_separate_switch(&entry.source, name, false)?;
            self.clear_switch_of(entry)?;
        }
        Ok(())
    }

    /// The server as this client writes it, through the bridge where the client lacks its
    /// transport.
    pub(crate) fn value_for(
        &mut self,
        source: &Source,
        name: &str,
        server: &Server,
        existing: &Value,
    ) -> Result<Value> {
        server.check_input()?;
        server.remember_secrets();
        let before = source.client.dialect.read(existing);
        let server = &self.with_references(source, name, server, &before);
        if let Some(caveat) = source.caveat_for(server) {
            self.note(caveat);
        }
        let client = source.client;
        if client.speaks(server.transport()) {
            let written = client.dialect.write(server, existing);
            return Ok(self.suit_other_readers(source, existing, written));
        }
        self.note(text!(
            "{} cannot reach this server by itself, so it starts mcplumb's bridge, which also \
             records the traffic.",
            "{} 无法直接连接此服务器，因此会启动 mcplumb 的桥接，同时记录流量。",
            client.label
        ));
        let mut wrapper = self.wrapper_for(source, name);
        // A remote server has no variables, but those of the entry may name a proxy for the bridge.
        if Wrapper::unwrap(&client.dialect.read(existing)).is_none() {
            wrapper.bridge_env.splice(0..0, client.dialect.read_env(existing));
        }
        Ok(client.dialect.write(&wrapper.wrap(server), existing))
    }

    fn check_new_name(&mut self, source: &Source, name: &str) -> Result<()> {
        if name.trim().is_empty() || name.trim() != name || name.contains(char::is_control) {
            let message = text!(
                "A server needs a name, without control characters or spaces at its ends.",
                "服务器需要一个名称，且不能包含控制字符或首尾空格。"
            );
            return Err(Problem::new(Code::BadInput, message));
        }
        let mut locations = vec![Location::of(source, name)];
        if matches!(source.off_switch, OffSwitch::SetAside) {
            locations.push(self.catalog.set_aside_table(source).child(name));
        }
        for location in locations {
            if self.get(&location)?.is_some() {
                return Err(name_taken(source, name));
            }
        }
        Ok(())
    }
}

pub(crate) fn name_taken(source: &Source, name: &str) -> Problem {
    let label = source.client.label;
    Problem::new(
        Code::NameTaken,
        text!("{label} already has a server named {name}.", "{label} 中已有名为 {name} 的服务器。"),
    )
    .fix(text!(
        "Choose another name, or edit or remove the existing one.",
        "请换一个名称，或编辑、删除已有的服务器。"
    ))
}

fn check_bridge_variables(entry: &Entry, edit: &ServerEdit) -> Result<()> {
    let mut names = edit.env.iter().map(|variable| &variable.name).chain(&edit.unset);
    if entry.wrapper.is_some()
        && let Some(name) = names.find(|name| is_tap_variable(name))
    {
        let message = text!("{name} is the bridge's own variable.", "{name} 是桥接自己的变量。");
        let fix = text!("Change the address or the header instead.", "请改为修改地址或请求头。");
        return Err(Problem::new(Code::Usage, message).fix(fix));
    }
    if edit.env.is_empty() {
        return Ok(());
    }
    if !entry.is_bridged() {
        let message = text!("A remote server has no variables.", "远程服务器没有变量。");
        let fix = text!("Give it a header instead.", "请改为给它设置请求头。");
        return Err(Problem::new(Code::Usage, message).fix(fix));
    }
    // Nothing would keep a secret among them out of the file.
    if entry.source.shared {
        let message = text!(
            "The bridge gets no variables from a file that is shared with the project.",
            "桥接不会从项目的共享文件中获取变量。"
        );
        let fix = text!(
            "Set it in the environment that the client starts in.",
            "请在启动客户端的环境中设置它。"
        );
        return Err(Problem::new(Code::Usage, message).fix(fix));
    }
    Ok(())
}

/// None for a local server, and for a URL that does not parse.
fn origin(server: &Server) -> Option<url::Origin> {
    Some(url::Url::parse(server.url()?).ok()?.origin())
}

/// Applies to `target` whatever differs between `old` and `new`.
fn carry_over(old: &Value, new: &Value, target: Value) -> Value {
    let (Some(old), Some(new)) = (old.as_object(), new.as_object()) else { return new.clone() };
    let mut target = if let Value::Object(target) = target { target } else { Map::new() };
    target.retain(|key, _| new.contains_key(key));
    for (key, value) in new {
        if old.get(key).is_some_and(|old| same(old, value)) {
            continue;
        }
        let slot = target.entry(key).or_insert(Value::Null);
        *slot = carry_over(old.get(key).unwrap_or(&Value::Null), value, slot.take());
    }
    target.into()
}
