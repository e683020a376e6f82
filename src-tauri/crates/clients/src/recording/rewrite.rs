//! Rewriting an entry so that it starts the tap, and back.
//!
//! Going there and back gives the same bytes. So keys are renamed where they stand, never removed
//! and added, and what cannot be told from the result goes into the tap's arguments as a hint.

use mcplumb_findings::Result;
use serde_json::Value;

use super::Wrapper;
use super::keys::{self, KeyChanges, Rename};
use crate::dialect::Field;
use crate::{Draft, Entry, Server, Transport};

impl Draft {
    /// Puts the tap before an entry's server, or replaces the tap that is there.
    pub(crate) fn wrap(&mut self, entry: &Entry, wrapper: Wrapper) -> Result<()> {
        entry.source.check_writable()?;
        let KeyChanges { renames, hints } = self.plan_key_changes(entry, &wrapper)?;
        self.note_reload(&entry.source);
        let entry = self.rename_keys(entry, renames)?;
        let is_for_cmd = self.passes_through_cmd(&entry.source);
        self.write_tap_command(&entry, Wrapper { was: hints, is_for_cmd, ..wrapper })?;
        (entry.source.client.recording.after_wrap)(self, &entry)
    }

    /// Gives back the entry as it was. One that needs the bridge is left alone.
    pub(crate) fn remove_tap(&mut self, entry: &Entry) -> Result<()> {
        let Some(wrapper) = &entry.wrapper else { return Ok(()) };
        if entry.is_bridged() {
            return Ok(());
        }
        entry.source.check_writable()?;
        (entry.source.client.recording.before_unwrap)(self, entry)?;
        let entry = self.with_current_value(entry)?;
        let entry = self.rename_keys(&entry, keys::from_tap(&entry, wrapper))?;
        // These come back last: until the server is written, the tap's own keys have their names.
        let prefixed = keys::remove_prefixes(&entry);
        self.write_real_server(&entry, wrapper, &prefixed)?;
        self.note_reload(&entry.source);
        self.rename_keys(&entry, prefixed)?;
        Ok(())
    }

    /// Invariant: the hints describe the entry as it was before its first tap, however often the
    /// tap is replaced. Nothing is edited here, so a refusal leaves the entry as it was.
    fn plan_key_changes(&mut self, entry: &Entry, wrapper: &Wrapper) -> Result<KeyChanges> {
        if let Some(old) = &entry.wrapper {
            return Ok(KeyChanges {
                renames: keys::prefix_leftovers(entry),
                hints: old.was.clone(),
            });
        }
        self.check_recordable(entry, wrapper)?;
        Ok(keys::to_tap(entry))
    }

    /// Invariant: the client sees a local entry. It has a `type` only if it had one before.
    fn write_tap_command(&mut self, entry: &Entry, wrapper: Wrapper) -> Result<()> {
        let dialect = &entry.source.client.dialect;
        let mut value = entry.value.clone();
        let is_local = |name: &Value| {
            dialect.types.names.contains(&(name.as_str().unwrap_or_default(), Transport::Stdio))
        };
        if let Some(name) = dialect.transport_object_mut(&mut value).get_mut("type")
            && !is_local(name)
        {
            *name = dialect.types.name_of(Transport::Stdio).unwrap_or("stdio").into();
        }
        self.write_keeping_spelling(entry, &wrapper.wrap(&entry.server), &value)
    }

    /// Invariant: nothing that came with the tap stays, not even an empty list.
    fn write_real_server(
        &mut self,
        entry: &Entry,
        wrapper: &Wrapper,
        prefixed: &[Rename],
    ) -> Result<()> {
        let dialect = &entry.source.client.dialect;
        let (mut server, mut value) = (entry.server.clone(), entry.value.clone());
        let object = dialect.transport_object_mut(&mut value);
        if let Some(remote) = server.as_remote_mut() {
            dialect.remove_keys_of_other_kind(&entry.server, object);
            if let Some(name) = wrapper.hint("type") {
                object.insert("type".to_owned(), name.into());
            }
            // They come back with their prefixed key, as they were written.
            let key = dialect.key_name(Field::EnvHeaders);
            if prefixed.iter().any(|rename| key == Some(&rename.to)) {
                remote.env_headers.clear();
            }
        } else if server.as_local().is_some_and(|local| local.args.is_empty()) {
            object.retain(|key, _| wrapper.hint(key) != Some(keys::ABSENT));
        }
        self.write_keeping_spelling(entry, &server, &value)
    }

    /// Invariant: an argument that was written as a number or a boolean stays one.
    fn write_keeping_spelling(
        &mut self,
        entry: &Entry,
        server: &Server,
        existing: &Value,
    ) -> Result<()> {
        let dialect = &entry.source.client.dialect;
        let mut value = dialect.write(server, existing);
        for key in dialect.command.names() {
            if let Value::Array(old) = &dialect.transport_object(existing)[key]
                && let Some(Value::Array(new)) =
                    dialect.transport_object_mut(&mut value).get_mut(key)
            {
                keep_unquoted_arguments(old, new);
            }
        }
        self.set_entry(entry, &value)
    }

    /// Returns the entry with its value as it then stands.
    fn rename_keys(&mut self, entry: &Entry, renames: Vec<Rename>) -> Result<Entry> {
        if renames.is_empty() {
            return Ok(entry.clone());
        }
        let object = entry.transport_location().path;
        for Rename { path, to } in renames {
            self.touch(&entry.location)?.rename(&[object.clone(), path].concat(), &to)?;
        }
        self.with_current_value(entry)
    }

    /// Half-way through, the value no longer reads as the server, so the rest is kept as it was.
    fn with_current_value(&self, entry: &Entry) -> Result<Entry> {
        Ok(Entry { value: self.catalog.entry(&entry.id())?.value, ..entry.clone() })
    }
}

/// The server's own arguments are the end of the list, with or without the tap.
fn keep_unquoted_arguments(old: &[Value], new: &mut [Value]) {
    for (old, new) in old.iter().rev().zip(new.iter_mut().rev()) {
        if !old.is_string() && new.as_str() == Some(&old.to_string()) {
            *new = old.clone();
        }
    }
}
