//! Running an entry through `mcplumb tap`, and back. All that is needed to go back is in the entry.

mod commented;
mod keys;
mod moved_values;
mod network;
mod recordable;
mod wrapper;

use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::{Map, Value};

use crate::dialect::Field;
use crate::document::child;
use crate::{Draft, Entry, Server, Source};
use keys::Rename;
pub(crate) use wrapper::Purpose;
pub use wrapper::Wrapper;

/// The program that clients start, and the data folder that it cannot work out from their reduced environment.
#[derive(Clone, Debug)]
pub struct TapSite {
    pub program: PathBuf,
    pub data_dir: PathBuf,
}

impl Entry {
    /// Runs through the tap because its client cannot reach the server by itself.
    pub fn is_bridged(&self) -> bool {
        self.wrapper.is_some() && !self.source.client.speaks(self.server.transport())
    }

    /// Its traffic goes to the log.
    pub fn is_logged(&self) -> bool {
        self.wrapper.as_ref().is_some_and(|wrapper| wrapper.purpose != Purpose::HidingToolsUnlogged)
    }

    /// Is logged by choice, and not because the client needs the bridge.
    pub fn is_recorded(&self) -> bool {
        self.is_logged() && !self.is_bridged()
    }
}

impl Draft {
    pub fn start_recording(&mut self, entry: &Entry) -> Result<()> {
        let wrapper = Wrapper { purpose: Purpose::Recording, ..self.renewed_wrapper(entry) };
        self.wrap(entry, wrapper)
    }

    /// Points an entry's tap at this installation, and changes nothing that it does.
    pub fn renew_tap(&mut self, entry: &Entry) -> Result<()> {
        let wrapper = self.renewed_wrapper(entry);
        self.wrap(entry, wrapper)
    }

    /// The tap stays, without its log, where it keeps tools switched off.
    pub fn stop_recording(&mut self, entry: &Entry) -> Result<()> {
        let Some(wrapper) = &entry.wrapper else { return Ok(()) };
        let (address, label) = (&entry.address, entry.source.client.label);
        if entry.is_bridged() {
            let message = text!(
                "{label} reaches this server only through the bridge.",
                "{label} 只能通过桥接连接此服务器。"
            );
            return Err(Problem::new(Code::NeedsBridge, message)
                .fix(text!("Switch the server off, or remove it.", "请关闭或删除该服务器。")));
        }
        if wrapper.hidden_tools.is_empty() {
            return self.remove_tap(entry);
        }
        let tools = wrapper.hidden_tools.join(", ");
        self.note_omission(text!(
            "{address} is not recorded, but still starts through mcplumb, which keeps these tools off: {tools}. \
             Switch them on before you uninstall.",
            "{address} 不再被记录，但仍通过 mcplumb 启动，以保持这些工具关闭：{tools}。卸载前请先开启它们。"
        ));
        // The file holds such a path already, so a shared one needs no new confirmation.
        let site = self.use_tap(&Source { shared: false, ..entry.source.clone() });
        let program = site.program.to_string_lossy().into();
        self.wrap(
            entry,
            Wrapper { program, purpose: Purpose::HidingToolsUnlogged, ..wrapper.clone() },
        )
    }

    /// Gives back the entry as it was. One that needs the bridge is left alone.
    pub(crate) fn remove_tap(&mut self, entry: &Entry) -> Result<()> {
        let Some(wrapper) = &entry.wrapper else { return Ok(()) };
        if entry.is_bridged() {
            return Ok(());
        }
        let dialect = &entry.source.client.dialect;
        let entry = self.uncomment_parked_headers(entry)?;
        let entry = self.rename_keys(&entry, keys::from_tap(&entry, wrapper))?;
        let unparked = keys::unpark(dialect, &entry.value);

        let mut value = entry.value.clone();
        let link = link_mut(&entry, &mut value);
        if entry.server.is_remote() {
            let local_keys = dialect.transport_keys(false);
            link.retain(|key, _| !local_keys.contains(&key.as_str()));
            if let Some(name) = wrapper.hint("type") {
                link.insert("type".to_owned(), name.into());
            }
        } else if wrapper.hint("args").is_some() && entry.server.words().len() == 1 {
            link.shift_remove("args");
        }
        let mut server = entry.server.clone();
        // They come back with their parked key, as they were written.
        if unparked.iter().any(|rename| dialect.key(Field::EnvHeaders) == Some(&rename.to))
            && let Some(remote) = server.as_remote_mut()
        {
            remote.env_headers.clear();
        }
        self.write_keeping_spelling(&entry, &server, &value)?;
        self.note_reload(&entry.source);
        self.rename_keys(&entry, unparked)?;
        Ok(())
    }

    pub(crate) fn wrapper_for(&mut self, source: &Source, name: &str) -> Wrapper {
        let TapSite { program, data_dir } = self.use_tap(source);
        Wrapper {
            program: program.to_string_lossy().into(),
            client: Some(source.client.id.into()),
            name: Some(name.into()),
            file: Some(source.file.to_string_lossy().into()),
            project: source.project.as_ref().map(|project| project.to_string_lossy().into()),
            data_dir: Some(data_dir.to_string_lossy().into()),
            bridge_env: network::forwarded_variables(source, &self.catalog.host),
            ..Wrapper::default()
        }
    }

    /// A wrapper of this installation, with the choices that the entry's present one holds.
    pub(crate) fn renewed_wrapper(&mut self, entry: &Entry) -> Wrapper {
        let mut wrapper = self.wrapper_for(&entry.source, &entry.name);
        if let Some(old) = &entry.wrapper {
            wrapper.hidden_tools = old.hidden_tools.clone();
            wrapper.purpose = old.purpose;
            wrapper
                .bridge_env
                .retain(|new| !old.bridge_env.iter().any(|kept| kept.name == new.name));
            wrapper.bridge_env.splice(0..0, old.bridge_env.iter().cloned());
        }
        wrapper
    }

    pub(crate) fn wrap(&mut self, entry: &Entry, wrapper: Wrapper) -> Result<()> {
        let (renames, was) = match &entry.wrapper {
            Some(old) => (keys::park_strays(entry), old.was.clone()),
            None => {
                self.check_recordable(entry, &wrapper)?;
                keys::to_tap(entry)
            }
        };
        self.note_reload(&entry.source);
        let entry = self.rename_keys(entry, renames)?;
        let mut value = entry.value.clone();
        if let Some(name) = link_mut(&entry, &mut value).get_mut("type") {
            *name = "stdio".into();
        }
        let wrapped = Wrapper { was, ..wrapper }.wrap(&entry.server);
        self.write_keeping_spelling(&entry, &wrapped, &value)?;
        self.comment_out_parked_headers(&entry)
    }

    /// The server's own arguments are the end of the list, with or without the tap. A number or a boolean stays one.
    fn write_keeping_spelling(
        &mut self,
        entry: &Entry,
        server: &Server,
        existing: &Value,
    ) -> Result<()> {
        let dialect = &entry.source.client.dialect;
        let mut value = dialect.write(server, existing);
        if let Some(old_args) = dialect.link(existing)["args"].as_array()
            && let Some(Value::Array(new_args)) = link_mut(entry, &mut value).get_mut("args")
        {
            for (old, new) in old_args.iter().rev().zip(new_args.iter_mut().rev()) {
                if !old.is_string() && new.as_str() == Some(&old.to_string()) {
                    *new = old.clone();
                }
            }
        }
        self.set_entry(entry, &value)
    }

    /// Returns the entry with its value as it then stands.
    fn rename_keys(&mut self, entry: &Entry, renames: Vec<Rename>) -> Result<Entry> {
        if renames.is_empty() {
            return Ok(entry.clone());
        }
        let link = match entry.source.client.dialect.nesting(&entry.value) {
            Some(key) => child(&entry.location.path, key),
            None => entry.location.path.clone(),
        };
        for Rename { path, to } in renames {
            self.touch(&entry.location)?.rename(&[link.clone(), path].concat(), &to)?;
        }
        Ok(Entry { value: self.catalog.entry(&entry.id())?.value, ..entry.clone() })
    }
}

fn link_mut<'v>(entry: &Entry, value: &'v mut Value) -> &'v mut Map<String, Value> {
    let link = match entry.source.client.dialect.nesting(value) {
        Some(key) => &mut value[key],
        None => value,
    };
    link.as_object_mut().expect("an entry with a command or a URL is an object")
}
