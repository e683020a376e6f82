//! Running an entry through `mcplumb tap`, and back. All that is needed to go back is in the entry.

mod for_cmd;
mod keys;
mod network;
mod recordable;
mod reload;
mod rewrite;
mod wrapper;

use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, Result, text};

pub use for_cmd::unescaped_tap_arguments;
pub(crate) use keys::prefixed_name;
pub(crate) use recordable::{allowed_only_as_it_is, not_recordable};
pub use reload::Reload;
pub use wrapper::Wrapper;
pub(crate) use wrapper::{Purpose, is_tap_variable};

use crate::launch::Quirk;
use crate::{Draft, Entry, Host, Os, Source};

/// What an adapter adds to recording.
pub(crate) struct RecordingRules {
    /// Refuses an entry that the tap would break in this client.
    pub check: fn(&Entry, &Host) -> Result<()>,
    /// Edits an entry whose tap has just been written.
    pub after_wrap: fn(&mut Draft, &Entry) -> Result<()>,
    /// Takes that edit back, before the tap is removed.
    pub before_unwrap: fn(&mut Draft, &Entry) -> Result<()>,
}

impl RecordingRules {
    pub const COMMON: Self =
        Self { check: |_, _| Ok(()), after_wrap: |_, _| Ok(()), before_unwrap: |_, _| Ok(()) };
}

/// The program that clients start, and the data folder that it cannot work out from their reduced
/// environment.
#[derive(Clone, Debug, Default)]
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
            "{address} is not recorded, but still starts through mcplumb, which keeps these \
             tools off: {tools}. Switch them on before you uninstall.",
            "{address} 不再被记录，但仍通过 mcplumb 启动，以保持这些工具关闭：{tools}。卸载前请先开启它们。"
        ));
        // The file holds such a path already, so a shared one needs no new confirmation.
        let site = self.use_tap(&Source { shared: false, ..entry.source.clone() });
        let program = site.program.to_string_lossy().into();
        let purpose = Purpose::HidingToolsUnlogged;
        self.wrap(entry, Wrapper { program, purpose, reload: None, ..wrapper.clone() })
    }

    pub(crate) fn wrapper_for(&mut self, source: &Source, name: &str) -> Wrapper {
        let TapSite { program, data_dir } = self.use_tap(source);
        let program = program.to_string_lossy().into_owned();
        let would_be_split = source.launch.has(Quirk::SplitsCommand) && program.contains(' ');
        // To `env`, a word with an equals sign is a variable.
        let env_can_start_it = self.catalog.host.os != Os::Windows && !program.contains('=');
        Wrapper {
            is_behind_env: would_be_split && env_can_start_it,
            is_for_cmd: self.passes_through_cmd(source),
            program,
            client: Some(source.client.id.into()),
            name: Some(name.into()),
            file: Some(source.file.to_string_lossy().into()),
            project: source.project.as_ref().map(|project| project.to_string_lossy().into()),
            data_dir: Some(data_dir.to_string_lossy().into()),
            bridge_env: network::forwarded_variables(source, &self.catalog.host),
            ..Wrapper::default()
        }
    }

    /// Any of a client's files may come to be read by its program that uses cmd.
    fn passes_through_cmd(&self, source: &Source) -> bool {
        source.client.launch.has(Quirk::JoinsForCmd) && self.catalog.host.os == Os::Windows
    }

    /// A wrapper of this installation, with the choices that the entry's present one holds.
    pub(crate) fn renewed_wrapper(&mut self, entry: &Entry) -> Wrapper {
        let mut wrapper = self.wrapper_for(&entry.source, &entry.name);
        if let Some(old) = &entry.wrapper {
            wrapper.hidden_tools = old.hidden_tools.clone();
            wrapper.purpose = old.purpose;
            wrapper.reload = old.reload.clone();
            wrapper
                .bridge_env
                .retain(|new| !old.bridge_env.iter().any(|kept| kept.name == new.name));
            wrapper.bridge_env.splice(0..0, old.bridge_env.iter().cloned());
        }
        wrapper
    }
}
