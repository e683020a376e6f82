//! Switching a server off with the client's own switch, or by setting its entry aside.

use std::path::{Path, PathBuf};

use mcplumb_findings::{Problem, Result, text};
use serde_json::{Value, json};

use crate::change::Lock;
use crate::document::{Format, Snippet, child, path};
use crate::location::Location;
use crate::{Catalog, Draft, Entry, Source};

const SET_ASIDE_FORMAT: u32 = 1;

#[derive(Clone)]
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
            OffSwitch::Keyed { file } => read(file, &path([&name.to_lowercase(), "enabled"])) == false,
            OffSwitch::SetAside => false,
        }
    }

    /// Where a source's entries wait while they are off: each is `{"before": NEXT_KEY, "entry": ENTRY}`.
    pub(crate) fn shelf(&self, source: &Source) -> Location {
        let path = [&path(["files", &source.file.to_string_lossy()])[..], &source.table].concat();
        Location { file: self.set_aside_file.clone(), format: Format::Json, lock: Lock::None, path }
    }
}

impl Draft {
    pub fn set_enabled(&mut self, entry: &Entry, enabled: bool) -> Result<()> {
        match &entry.source.off_switch {
            _ if entry.enabled == enabled => Ok(()),
            OffSwitch::Flag { key, off } => {
                let location = entry.location.child(key);
                // Back on, the flag goes, unless it has to outvote the layer below.
                let needed = !enabled || entry.source.extends.is_some() || *off;
                self.note_reload(&entry.source);
                self.touch(&entry.location)?;
                if needed { self.set(&location, &(enabled != *off).into()) } else { self.remove(&location) }
            }
            OffSwitch::SetAside if enabled => self.put_back(entry),
            OffSwitch::SetAside => self.set_aside(entry),
            _ => self.mark_off(&entry.source, &entry.name, !enabled),
        }
    }

    /// Sets a switch that is kept apart from the entry, under the entry's name.
    pub(crate) fn mark_off(&mut self, source: &Source, name: &str, off: bool) -> Result<()> {
        self.note_reload(source);
        let at = |file: &PathBuf, lock, path| Location { file: file.clone(), format: Format::Json, lock, path };
        match &source.off_switch {
            OffSwitch::Listed { file, path, lock } => {
                let location = at(file, *lock, path.clone());
                let mut names = self.get(&location)?.and_then(|list| list.as_array().cloned()).unwrap_or_default();
                names.retain(|listed| listed != name);
                names.extend(off.then(|| name.into()));
                self.set(&location, &names.into())
            }
            OffSwitch::Keyed { file } => {
                let location = at(file, Lock::None, path([&name.to_lowercase()]));
                if off { self.set(&location.child("enabled"), &false.into()) } else { self.remove(&location) }
            }
            OffSwitch::Flag { .. } | OffSwitch::SetAside => Ok(()),
        }
    }

    /// Both moves write the destination first, so a crash between the two files loses nothing.
    fn set_aside(&mut self, entry: &Entry) -> Result<()> {
        let shelf = self.catalog.shelf(&entry.source);
        let slot = shelf.child(&entry.name);
        let Some(snippet) = self.document(&entry.location)?.snippet(&entry.location.path) else { return Ok(()) };
        if self.get(&slot)?.is_some() {
            let name = &entry.name;
            let message = text!(
                "An earlier server named {name} is already waiting, switched off.",
                "已有一个名为 {name} 的旧服务器处于关闭暂存状态。"
            );
            return Err(Problem::new("name-taken", message)
                .fix(text!("Rename this one, and both will show.", "请先给这个服务器改名，两者就都会显示。")));
        }
        let shelved = self.touch(&slot)?;
        if shelved.text().is_empty() {
            shelved.set(&path(["version"]), &SET_ASIDE_FORMAT.into())?;
        }
        shelved.set(&slot.path, &json!({ "before": snippet.before }))?;
        shelved.paste(&child(&slot.path, "entry"), &Snippet { before: None, ..snippet })?;
        self.remove(&entry.location)?;
        let label = entry.source.client.label;
        self.note(text!(
            "{label} has no off switch here, so the entry waits in mcplumb's data folder until it is switched on.",
            "{label} 在此处没有开关，因此该条目会暂存在 mcplumb 的数据文件夹中，直到重新开启。"
        ));
        self.note_reload(&entry.source);
        Ok(())
    }

    fn put_back(&mut self, entry: &Entry) -> Result<()> {
        let slot = self.catalog.shelf(&entry.source).child(&entry.name);
        let home = Location::of(&entry.source, &entry.name);
        if self.get(&home)?.is_some() {
            return Err(crate::edit::name_taken(&entry.source, &entry.name));
        }
        let shelved = self.document(&slot)?;
        let before = shelved.string(&child(&slot.path, "before"));
        let Some(snippet) = shelved.snippet(&entry.location.path) else { return Ok(()) };
        self.touch(&home)?.paste(&home.path, &Snippet { before, ..snippet })?;
        self.note_reload(&entry.source);
        self.remove(&slot)
    }
}
