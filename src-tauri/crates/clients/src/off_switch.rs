//! Switching a server off with the client's own switch, or by setting its entry aside.

use std::path::{Path, PathBuf};

use mcplumb_findings::Result;
use serde_json::Value;

use crate::change::Lock;
use crate::document::{Format, path};
use crate::location::Location;
use crate::{Catalog, Draft, Entry, Source};

#[derive(Clone, PartialEq)]
pub enum OffSwitch {
    /// A key in the entry, and its value that means off.
    Flag { key: &'static str, off: bool },
    /// A list of names.
    Listed { file: PathBuf, path: Vec<String>, lock: Lock },
    /// A file of `{"name": {"enabled": false}}`, with names in lower case.
    Keyed { file: PathBuf },
    /// The client has none, so the entry moves to a file of ours.
    SetAside,
}

impl OffSwitch {
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Listed { file, .. } | Self::Keyed { file } => Some(file),
            Self::Flag { .. } | Self::SetAside => None,
        }
    }
}

impl Catalog {
    pub(crate) fn is_switched_off(&self, source: &Source, name: &str, entry: &Value) -> bool {
        let read = |file: &Path, path: &[String]| {
            self.files.document(file).and_then(|document| document.get(path)).unwrap_or_default()
        };
        match &source.off_switch {
            OffSwitch::Flag { key, off } => entry[key] == *off,
            OffSwitch::Listed { file, path, .. } => {
                read(file, path).as_array().is_some_and(|names| names.contains(&name.into()))
            }
            OffSwitch::Keyed { file } => {
                read(file, &path([&name.to_lowercase(), "enabled"])) == false
            }
            OffSwitch::SetAside => false,
        }
    }
}

impl Draft {
    pub fn set_enabled(&mut self, entry: &Entry, enabled: bool) -> Result<()> {
        match &entry.source.off_switch {
            _ if entry.enabled == enabled => Ok(()),
            _ if entry.set_aside => self.put_back(entry),
            OffSwitch::Flag { key, off } => {
                let location = entry.location.child(key);
                // Back on, the flag goes, unless it has to outvote the layer below.
                let needed = !enabled || entry.source.extends.is_some() || *off;
                self.note_reload(&entry.source);
                self.touch(&entry.location)?;
                if needed {
                    self.set(&location, &(enabled != *off).into())
                } else {
                    self.remove(&location)
                }
            }
            OffSwitch::SetAside => self.set_aside(entry),
            _ => self.mark_off(&entry.source, &entry.name, !enabled),
        }
    }

    /// Sets a switch that is kept apart from the entry, under the entry's name.
    pub(crate) fn mark_off(&mut self, source: &Source, name: &str, off: bool) -> Result<()> {
        self.note_reload(source);
        let at = |file: &PathBuf, lock, path| Location {
            file: file.clone(),
            format: Format::Json,
            lock,
            path,
        };
        match &source.off_switch {
            OffSwitch::Listed { file, path, lock } => {
                let location = at(file, *lock, path.clone());
                let mut names = self
                    .get(&location)?
                    .and_then(|list| list.as_array().cloned())
                    .unwrap_or_default();
                names.retain(|listed| listed != name);
                names.extend(off.then(|| name.into()));
                self.set(&location, &names.into())
            }
            OffSwitch::Keyed { file } => {
                let location = at(file, Lock::None, path([&name.to_lowercase()]));
                if off {
                    self.set(&location.child("enabled"), &false.into())
                } else {
                    self.remove(&location)
                }
            }
            OffSwitch::Flag { .. } | OffSwitch::SetAside => Ok(()),
        }
    }

    /// Clears the switch that an entry leaves behind, which would turn off the next server of its name.
    /// Where one switch serves several scopes, it stays for a namesake.
    pub(crate) fn clear_switch_of(&mut self, entry: &Entry) -> Result<()> {
        let namesakes = self.catalog.namesakes(entry.source.client.id, &entry.name);
        if namesakes.iter().any(|other| other.source.off_switch == entry.source.off_switch) {
            return Ok(());
        }
        self.mark_off(&entry.source, &entry.name, false)
    }
}
