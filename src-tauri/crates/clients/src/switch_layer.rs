//! An entry in a project's file that holds nothing but the switch for a server of another file.
//!
//! Invariant: none is left without its server, since Codex would not start in that project.

use std::path::Path;

use mcplumb_findings::{Result, text};

use crate::dialect::OffFlag;
use crate::in_project::ProjectSwitch;
use crate::location::Location;
use crate::{Catalog, Draft, Entry};

impl Entry {
    pub fn is_only_a_switch(&self) -> bool {
        let ProjectSwitch::Layer(flag) = self.source.client.project_switch else { return false };
        let keys = self.own_value().as_object();
        self.source.project.is_some()
            && keys.is_some_and(|keys| keys.len() == 1 && keys.contains_key(flag.key))
    }
}

impl Catalog {
    /// None for an entry that is more than a switch.
    pub fn server_switched_by(&self, layer: &Entry) -> Option<Entry> {
        if !layer.is_only_a_switch() {
            return None;
        }
        self.entries_below(layer).into_iter().rfind(|below| !below.is_only_a_switch())
    }

    /// Its namesakes that count in its project too, the weakest first.
    fn entries_below(&self, layer: &Entry) -> Vec<Entry> {
        let project = layer.source.project.as_deref();
        let mut below = self.namesakes(layer.source.client.id, &layer.name);
        below.retain(|other| {
            other.source.project.as_deref() != project
                && other.source.applies_in(project)
                && other.source.on_request.is_none()
                && !other.source.is_added()
        });
        below.sort_by_key(|other| (other.source.project.clone(), other.source.rank));
        below
    }

    /// All that switch a server, in the projects that are looked at, each with that server.
    pub fn switch_layers(&self) -> Vec<(Entry, Entry)> {
        let mut layers = Vec::new();
        for source in &self.sources {
            let has_layers = matches!(source.client.project_switch, ProjectSwitch::Layer(_));
            if has_layers && source.project.is_some() && source.is_writable() {
                let names = self.entry_names(source);
                layers.extend(names.iter().filter_map(|name| self.entry_named(source, name)));
            }
        }
        let with_server = |layer: Entry| {
            let server = self.server_switched_by(&layer)?;
            Some((layer, server))
        };
        layers.into_iter().filter_map(with_server).collect()
    }

    pub(crate) fn switch_layers_of(&self, entry: &Entry) -> Vec<Entry> {
        let mut layers = self.namesakes(entry.source.client.id, &entry.name);
        layers.retain(|layer| {
            layer.source.is_writable()
                && self.server_switched_by(layer).is_some_and(|server| server.id() == entry.id())
        });
        layers
    }
}

impl Draft {
    pub(crate) fn switch_by_layer(
        &mut self,
        entry: &Entry,
        project: &Path,
        flag: OffFlag,
        enabled: bool,
    ) -> Result<()> {
        let source = self.catalog.file_of_project(entry, project)?.clone();
        let is_in_that_file = source.id() == entry.source.id();
        if is_in_that_file && !entry.is_only_a_switch() {
            return self.set_enabled(entry, enabled);
        }
        self.note_reload(&source);
        let below = self.catalog.entries_below(entry).pop();
        if is_in_that_file && below.is_some_and(|below| below.is_own_switch_off != enabled) {
            return self.remove_switch_layers(std::slice::from_ref(entry));
        }
        let file = source.file.display();
        self.note(text!(
            "The switch is in {file}, and extends a server of yours. Do not commit it: for someone \
             without that server, the entry is incomplete.",
            "开关写在 {file} 中，扩展的是你自己的服务器。请不要提交它：对没有该服务器的人来说，这个条目是不完整的。"
        ));
        let location = Location::of(&source, &entry.name).child(flag.key);
        self.set(&location, &(if enabled { !flag.off } else { flag.off }).into())?;
        self.find_layers_anew();
        Ok(())
    }

    /// As `set_enabled`, with a regard for such entries.
    pub fn set_enabled_with_layers(&mut self, entry: &Entry, enabled: bool) -> Result<()> {
        let ProjectSwitch::Layer(flag) = entry.source.client.project_switch else {
            return self.set_enabled(entry, enabled);
        };
        if let Some(project) = &entry.source.project
            && entry.source.unread.is_none()
            && entry.is_own_switch_off == enabled
            && self.catalog.server_switched_by(entry).is_some()
        {
            return self.switch_by_layer(entry, project, flag, enabled);
        }
        self.set_enabled(entry, enabled)?;
        let mut contrary = self.catalog.switch_layers_of(entry);
        contrary.retain(|layer| layer.is_own_switch_off == enabled);
        for layer in contrary {
            let Some(project) = &layer.source.project else { continue };
            if enabled && self.catalog.current_folder() == Some(project) {
                self.note_reload(&layer.source);
                self.remove_switch_layers(std::slice::from_ref(&layer))?;
            } else {
                let (name, project) = (&entry.name, project.display());
                self.note_omission(text!(
                    "{name} stays as it is in {project}, which has a switch of its own for it.",
                    "{name} 在 {project} 中保持不变，因为该项目有自己的开关。"
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn rename_switch_layers(&mut self, layers: &[Entry], name: &str) -> Result<()> {
        for layer in layers {
            let table = Location::file_of(&layer.source).at(layer.source.table.clone());
            if self.get(&table.child(name))?.is_none() {
                self.rename_key(&table, &layer.name, name)?;
            }
        }
        if !layers.is_empty() {
            self.find_layers_anew();
        }
        Ok(())
    }

    /// `before` is what [`Catalog::switch_layers`] gave before this draft was edited.
    pub fn remove_switches_without_server(&mut self, before: Vec<(Entry, Entry)>) -> Result<()> {
        let files = &self.catalog.files;
        let mut orphans = Vec::new();
        for (layer, server) in before {
            let own = files.value(&layer.location.file, &layer.location.path);
            // While a file does not parse, its servers only seem to be gone.
            let file = &server.source.file;
            let is_readable = files.get(file).is_ok_and(|read| read.check_syntax(file).is_ok());
            if own.as_ref() == Some(layer.own_value())
                && is_readable
                && self.catalog.server_switched_by(&layer).is_none()
            {
                orphans.push(layer);
            }
        }
        self.remove_switch_layers(&orphans)
    }

    fn remove_switch_layers(&mut self, layers: &[Entry]) -> Result<()> {
        for layer in layers {
            self.remove(&layer.location)?;
            let file = Location::file_of(&layer.source);
            // By its text, since a comment is content too.
            let text: String = self.document(&file)?.text().split_whitespace().collect();
            if text == format!("{{\"{}\":{{}}}}", layer.source.client.table) {
                self.remove(&file.at(layer.source.table.clone()))?;
            }
            self.delete_if_empty(&file)?;
        }
        if !layers.is_empty() {
            self.find_layers_anew();
        }
        Ok(())
    }

    /// Which entries extend which is settled as the sources are found.
    fn find_layers_anew(&mut self) {
        self.catalog = self.catalog.clone().rediscover();
    }
}
