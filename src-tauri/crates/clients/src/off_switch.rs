//! Switching a server off with the client's own switch, or by setting its entry aside.

use std::path::{Path, PathBuf};

use mcplumb_findings::Result;
use serde_json::Value;

use crate::change::Lock;
use crate::dialect::OffFlag;
use crate::document::Format;
use crate::location::Location;
use crate::{Catalog, Draft, Entry, Source};

#[derive(Clone)]
pub enum OffSwitch {
    /// A key in the entry.
    Flag(OffFlag),
    /// A list of the names that are off.
    Listed { file: PathBuf, path: Vec<String>, lock: Lock },
    /// A file with an object for each server that is off, which holds the flag.
    Keyed { file: PathBuf, key_of: fn(name: &str) -> String, flag: OffFlag },
    /// The client has none, so the entry moves to a file of ours.
    SetAside,
}

impl OffSwitch {
    /// Where the switches are, if they are kept apart from the entries.
    pub fn location(&self) -> Option<Location> {
        match self {
            Self::Listed { file, path, lock } => Some(json_location(file, *lock, path.clone())),
            Self::Keyed { file, .. } => Some(json_location(file, Lock::None, Vec::new())),
            Self::Flag(_) | Self::SetAside => None,
        }
    }
}

fn json_location(file: &Path, lock: Lock, path: Vec<String>) -> Location {
    Location { file: file.to_owned(), format: Format::Json, lock, path }
}

impl Catalog {
    pub(crate) fn is_switched_off(&self, source: &Source, name: &str, entry: &Value) -> bool {
        match &source.off_switch {
            OffSwitch::Flag(flag) => flag.is_set_in(entry),
            OffSwitch::Listed { file, path, .. } => match self.files.value(file, path) {
                Some(Value::Array(names)) => names.contains(&name.into()),
                _ => false,
            },
            OffSwitch::Keyed { file, key_of, flag } => {
                self.files.value(file, &[key_of(name)]).is_some_and(|own| flag.is_set_in(&own))
            }
            OffSwitch::SetAside => false,
        }
    }
}

impl Draft {
    pub fn set_enabled(&mut self, entry: &Entry, enabled: bool) -> Result<()> {
        if entry.enabled == enabled {
            return Ok(());
        }
        if entry.set_aside {
            return self.put_back(entry);
        }
        match &entry.source.off_switch {
            OffSwitch::Flag(flag) => self.set_flag(entry, *flag, enabled),
            OffSwitch::SetAside => self.set_aside(entry),
            OffSwitch::Listed { .. } | OffSwitch::Keyed { .. } => {
                self.set_separate_switch(&entry.source, &entry.name, enabled)
            }
        }
    }

    fn set_flag(&mut self, entry: &Entry, flag: OffFlag, enabled: bool) -> Result<()> {
        let location = entry.location.child(flag.key);
        self.note_reload(&entry.source);
        self.touch(&entry.location)?;
        if !enabled {
            return self.set(&location, &flag.off.into());
        }
        // Back on, a flag such as `enabled` goes, unless it has to override the layer below.
        // One such as `disabled` stays, as false.
        if flag.off || entry.source.extends.is_some() {
            self.set(&location, &(!flag.off).into())
        } else {
            self.remove(&location)
        }
    }

    /// Sets a switch that is kept apart from the entry, under the entry's name.
    pub(crate) fn set_separate_switch(
        &mut self,
        source: &Source,
        name: &str,
        enabled: bool,
    ) -> Result<()> {
        self.note_reload(source);
        let Some(location) = source.off_switch.location() else { return Ok(()) };
        if let OffSwitch::Keyed { key_of, flag, .. } = &source.off_switch {
            let own = location.child(&key_of(name));
            if enabled {
                return self.remove(&own);
            }
            return self.set(&own.child(flag.key), &flag.off.into());
        }
        let mut names = match self.get(&location)? {
            Some(Value::Array(names)) => names,
            _ => Vec::new(),
        };
        names.retain(|listed| listed != name);
        if !enabled {
            names.push(name.into());
        }
        self.set(&location, &names.into())
    }

    /// Clears the switch that an entry leaves behind, which would turn off the next server of its
    /// name. Where one switch serves several scopes, it stays for a namesake.
    pub(crate) fn clear_switch_of(&mut self, entry: &Entry) -> Result<()> {
        let switch = entry.source.off_switch.location();
        let namesakes = self.catalog.namesakes(entry.source.client.id, &entry.name);
        if namesakes.iter().any(|other| other.source.off_switch.location() == switch) {
            return Ok(());
        }
        self.set_separate_switch(&entry.source, &entry.name, true)
    }
}
