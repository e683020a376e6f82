//! Adding, changing, renaming and removing entries.

use mcplumb_findings::{Problem, Result, text};
use serde_json::{Map, Value};

use crate::document::same;
use crate::location::Location;
use crate::{Draft, Entry, Server, Source, Wrapper};

impl Draft {
    pub fn add(&mut self, source: &Source, name: &str, server: &Server) -> Result<()> {
        self.claim(source, name)?;
        let value = self.spell(source, name, server, &Value::Null)?;
        self.note_reload(source);
        self.set(&Location::of(source, name), &value)
    }

    /// Gives an entry new values and perhaps a new name. One that is being recorded stays so.
    pub fn update(&mut self, entry: &Entry, name: &str, server: &Server) -> Result<()> {
        let wrapper = entry.wrapper.clone();
        if entry.is_recorded() {
            self.stop_recording(entry)?;
        }
        let plain = self.catalog.entry(&entry.id())?;
        self.overwrite(&plain, server)?;
        if name != entry.name {
            self.rename(&plain, name)?;
        }
        let renamed = self.catalog.entry(&format!("{}/{name}", entry.source.id()))?;
        match wrapper {
            Some(wrapper) => self.wrap(&renamed, Wrapper { name: Some(name.to_owned()), ..wrapper }),
            None => Ok(()),
        }
    }

    pub fn remove_entry(&mut self, entry: &Entry) -> Result<()> {
        if entry.set_aside {
            return self.remove(&self.catalog.shelf(&entry.source).child(&entry.name));
        }
        self.note_reload(&entry.source);
        self.remove(&entry.location)?;
        // A switch left behind would turn off the next server of this name.
        if entry.enabled { Ok(()) } else { self.mark_off(&entry.source, &entry.name, false) }
    }

    /// Rewrites an entry from another client's spelling into its own client's.
    pub fn respell(&mut self, entry: &Entry) -> Result<()> {
        let Some(meant) = crate::import::config::collect(
            Some(&entry.name),
            &entry.value,
            entry.variable_syntax(),
            entry.location.format,
        )
        .pop() else {
            return Ok(());
        };
        let dialect = &entry.source.client.dialect;
        let mut value = entry.value.clone();
        let foreign = dialect.other_keys(&entry.value);
        let is_respelled = |key: &String| {
            foreign.contains(key)
                && !meant.other_keys.contains(key)
                && !["cwd", "autoApprove", "timeout"].contains(&key.as_str())
        };
        value.as_object_mut().into_iter().for_each(|entry| entry.retain(|key, _| !is_respelled(key)));
        let server = Server { timeout: entry.server.timeout, ..meant.server };
        let value = self.spell(&entry.source, &entry.name, &server, &value)?;
        self.note_reload(&entry.source);
        self.set_entry(entry, &value)?;
        self.set_enabled(&self.catalog.entry(&entry.id())?, meant.enabled && entry.enabled)
    }

    /// Switches a tool off or on with the client's own setting, or else through the tap.
    pub fn set_tool_enabled(&mut self, entry: &Entry, tool: &str, enabled: bool) -> Result<()> {
        let toggled = |tools: &[String]| {
            tools.iter().filter(|known| *known != tool).cloned().chain((!enabled).then(|| tool.to_owned())).collect()
        };
        if entry.source.client.fields().contains(&crate::Field::DisabledTools) {
            return self.update(
                entry,
                &entry.name,
                &Server { disabled_tools: toggled(&entry.server.disabled_tools), ..entry.server.clone() },
            );
        }
        let label = entry.source.client.label;
        self.note(text!(
            "{label} has no such setting, so the tap hides the tool. That lasts while the server is recorded.",
            "{label} 没有这项设置，因此由 tap 隐藏该工具。仅在记录该服务器期间有效。"
        ));
        let hidden_tools = toggled(entry.wrapper.as_ref().map_or(&[], |wrapper| &wrapper.hidden_tools));
        let wrapper = Wrapper { hidden_tools, ..self.wrapper_for(&entry.source, &entry.name) };
        self.wrap(entry, wrapper)
    }

    /// Replaces a source's whole file, unless that has changed since `fingerprint` was taken.
    pub fn replace_file(&mut self, source: &Source, text: &str, fingerprint: Option<&str>) -> Result<()> {
        if self.catalog.text(source)?.3.as_deref() != fingerprint {
            return Err(crate::change::changed_meanwhile(&source.file));
        }
        self.note_reload(source);
        self.rewrite(&Location::file_of(source), text)
    }

    fn overwrite(&mut self, entry: &Entry, server: &Server) -> Result<()> {
        let mut value = self.spell(&entry.source, &entry.name, server, &entry.value)?;
        let origin = |server: &Server| url::Url::parse(&server.url).ok().map(|url| url.origin());
        if origin(server) != origin(&entry.server) {
            for key in entry.source.client.dialect.login_keys {
                if value.as_object_mut().and_then(|value| value.shift_remove(*key)).is_some() {
                    self.note(text!(
                        "The saved login ({key}) belonged to the old address, so it was removed.",
                        "已保存的登录信息（{key}）属于旧地址，因此已被移除。"
                    ));
                }
            }
        }
        self.note_reload(&entry.source);
        self.set_entry(entry, &value)
    }

    /// Writes an entry's new value. A layer that extends another gets only what differs.
    pub(crate) fn set_entry(&mut self, entry: &Entry, value: &Value) -> Result<()> {
        let own = self.get(&entry.location)?.unwrap_or_default();
        self.set(&entry.location, &carry_over(&entry.value, value, own))
    }

    fn rename(&mut self, entry: &Entry, name: &str) -> Result<()> {
        self.claim(&entry.source, name)?;
        let shelf = self.catalog.shelf(&entry.source);
        let place = |name| if entry.set_aside { shelf.child(name) } else { Location::of(&entry.source, name) };
        self.touch(&place(name))?;
        let old = place(&entry.name);
        self.touch(&old)?.rename(&old.path, name)?;
        if !entry.enabled {
            self.mark_off(&entry.source, name, true)?;
            self.mark_off(&entry.source, &entry.name, false)?;
        }
        Ok(())
    }

    /// The server as this client writes it, through the bridge where the client lacks its transport.
    fn spell(&mut self, source: &Source, name: &str, server: &Server, existing: &Value) -> Result<Value> {
        server.check_input()?;
        let client = source.client;
        if client.speaks(server.transport) {
            return Ok(client.dialect.write(server, existing));
        }
        self.note(text!(
            "{} cannot reach this server by itself, so it starts mcplumb's bridge, which also records the traffic.",
            "{} 无法直接连接此服务器，因此会启动 mcplumb 的桥接，同时记录流量。",
            client.label
        ));
        let wrapper = self.wrapper_for(source, name);
        Ok(client.dialect.write(&wrapper.wrap(server), existing))
    }

    fn claim(&mut self, source: &Source, name: &str) -> Result<()> {
        if name.trim().is_empty() || name.trim() != name || name.contains(char::is_control) {
            let message = text!(
                "A server needs a name, without control characters or spaces at its ends.",
                "服务器需要一个名称，且不能包含控制字符或首尾空格。"
            );
            return Err(Problem::new("bad-input", message));
        }
        for location in [Location::of(source, name), self.catalog.shelf(source).child(name)] {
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
        "name-taken",
        text!("{label} already has a server named {name}.", "{label} 中已有名为 {name} 的服务器。"),
    )
    .fix(text!("Choose another name, or edit or remove the existing one.", "请换一个名称，或编辑、删除已有的服务器。"))
}

/// Applies to `target` whatever differs between `old` and `new`.
fn carry_over(old: &Value, new: &Value, target: Value) -> Value {
    let (Some(old), Some(new)) = (old.as_object(), new.as_object()) else { return new.clone() };
    let mut target = if let Value::Object(target) = target { target } else { Map::new() };
    target.retain(|key, _| new.contains_key(key));
    for (key, value) in new.iter().filter(|(key, value)| !old.get(*key).is_some_and(|old| same(old, value))) {
        let slot = target.entry(key).or_insert(Value::Null);
        *slot = carry_over(old.get(key).unwrap_or(&Value::Null), value, slot.take());
    }
    target.into()
}
