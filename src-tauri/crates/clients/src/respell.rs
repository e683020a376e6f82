//! Entries that are written in another client's way.

use mcplumb_findings::Result;

use crate::{Draft, Entry, Server};

impl Draft {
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
}
