//! The files that a program has read for one folder, and what it makes of them together.
//!
//! Of the entries with one name, that of the innermost folder stands for the server, and shows what
//! all the files make of it. An entry that is not a project's never shows what a project's file
//! adds, since nobody would be asked to accept that.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::entries::Loaded;
use super::places::{Kind, Place};
use super::{Form, Program, VARIABLES};
use crate::client::Search;
use crate::dialect::Object;
use crate::document::Format;
use crate::source::FileCheck;
use crate::{Host, Source, check};

/// A file that exists.
pub struct ConfigFile {
    pub place: Place,
    /// The weakest first.
    pub tables: Vec<Table>,
    pub is_invalid: bool,
    pub has_servers: bool,
}

pub struct Table {
    pub form: &'static Form,
    /// What its entries add to weaker ones, by name.
    layers: HashMap<String, Object>,
}

/// The tables around one of a stack, as far as they count for its entries.
pub struct Neighbours {
    program: &'static Program,
    own: Place,
    form: &'static Form,
    start: Option<PathBuf>,
    weaker: Vec<(Arc<ConfigFile>, usize)>,
    stronger: Vec<(Arc<ConfigFile>, usize)>,
}

impl ConfigFile {
    /// The values that only look like references, since a file of older releases has none.
    pub fn literal_texts(&self) -> Vec<String> {
        let mut texts = Vec::new();
        for table in self.tables.iter().filter(|_| self.place.kind == Kind::Older) {
            for layer in table.layers.values() {
                for_each_text(&mut layer.clone().into(), &mut |text| texts.push(text.clone()));
            }
        }
        texts.retain(|text| VARIABLES.may_expand(text));
        texts
    }
}

impl Program {
    /// None if there is no such file.
    pub(super) fn read(&self, search: &mut Search, place: &Place) -> Option<ConfigFile> {
        if place.kind == Kind::Variable {
            let text = search.host.var(&self.variable_name("CONFIG_CONTENT"))?;
            search.files.hold(&place.file, text, Format::Json);
        }
        search.files.preload(&place.file, Format::Json);
        let mut read = ConfigFile {
            place: place.clone(),
            tables: Vec::new(),
            is_invalid: false,
            has_servers: false,
        };
        // The program may well read what we cannot, such as GBK, so nothing is held against it.
        let Ok(file) = search.files.get(&place.file) else { return Some(read) };
        if file.version.is_none() && file.document.text().is_empty() {
            return None;
        }
        let mut taken = HashSet::new();
        // Of two tables in one file, only the stronger one's entry counts at all.
        for form in (self.forms)(place, &file.document).into_iter().rev() {
            let source = self.plain_source(search.host, place, form);
            read.is_invalid |= check::file(&source, file).iter().any(|found| found.is_error());
            let servers = file.document.get(&source.table).unwrap_or_default();
            read.has_servers |= servers.is_object();
            let mut layers = HashMap::new();
            for (name, value) in servers.as_object().into_iter().flatten() {
                if (form.is_entry)(name, value) && taken.insert(name.clone()) {
                    let loaded = (form.load)(value);
                    read.is_invalid |= matches!(loaded, Loaded::Invalid);
                    layers.extend(loaded.layer().map(|layer| (name.clone(), layer)));
                }
            }
            read.tables.insert(0, Table { form, layers });
        }
        Some(read)
    }

    /// Without a scope, and as if there were no other file.
    pub(super) fn plain_source(&self, host: &Host, place: &Place, form: &'static Form) -> Source {
        let (check_file, own, host) = (self.check_file, place.clone(), host.clone());
        let check: Arc<FileCheck> = Arc::new(move |document| check_file(&own, &host, document));
        Source {
            project: place.project.clone(),
            shared: place.project.is_some(),
            table: form.table.iter().map(|key| (*key).to_owned()).collect(),
            check_file: Some(check),
            ..Source::new(form.client, "", place.file.clone())
        }
    }
}

impl Neighbours {
    /// `used` has the valid files of the stack and the one at `own`, the weakest first.
    pub fn new(
        program: &'static Program,
        used: &[Arc<ConfigFile>],
        own: &Place,
        form: &'static Form,
        start: Option<&Path>,
    ) -> Self {
        let (mut weaker, mut stronger) = (Vec::new(), Vec::new());
        let mut is_past_own = false;
        for file in used {
            let folder = file.place.project.as_deref();
            for (index, table) in file.tables.iter().enumerate() {
                if file.place == *own && table.form.table == form.table {
                    is_past_own = true;
                } else if !is_within(own.project.as_deref(), folder) {
                    continue;
                } else if !is_past_own {
                    weaker.push((file.clone(), index));
                } else if folder != own.project.as_deref() {
                    stronger.push((file.clone(), index));
                }
            }
        }
        Self { program, own: own.clone(), form, start: start.map(PathBuf::from), weaker, stronger }
    }

    /// An entry that holds only `enabled`, for a server that no file has, stands for nothing.
    pub fn is_entry(&self, name: &str, own: &Value) -> bool {
        let is_bare_switch =
            own["enabled"].is_boolean() && own.as_object().is_some_and(|keys| keys.len() == 1);
        (self.form.is_entry)(name, own) && (!is_bare_switch || self.makes_server_of(name, own))
    }

    pub fn makes_server_of(&self, name: &str, own: &Value) -> bool {
        self.merged(name, own).is_some()
    }

    /// The entry in its own spelling, with what the other files make of it.
    pub fn complete(&self, name: &str, own: Value) -> Value {
        let Some((alone, merged)) = self.merged(name, &own) else { return own };
        let (usual, dialect) = (&self.program.client.dialect, &self.form.client.dialect);
        let mut shown = own;
        if alone["type"] != merged["type"]
            && let Some(members) = shown.as_object_mut()
        {
            members.retain(|key, _| key == "enabled" || key == "disabled");
            members.insert("type".to_owned(), Value::Null);
        }
        let server = usual.read(&merged);
        if alone["type"] != merged["type"] || usual.read(&alone) != server {
            let mut written = dialect.write(&server, &shown);
            written["type"] = dialect.types.name_of(server.transport()).into();
            shown = written;
        }
        if server.is_remote() && merged.get("oauth").is_some_and(|oauth| *oauth != alone["oauth"]) {
            shown["oauth"] = merged["oauth"].clone();
        }
        let is_off = merged["enabled"] == false;
        if let Some(flag) = dialect.flag_in(&shown)
            && flag.is_set_in(&shown) != is_off
        {
            shown[flag.key] = (flag.off == is_off).into();
        }
        shown
    }

    /// The servers that a stronger file switches off, each with that file.
    pub fn switched_off_above(&self) -> Vec<(&str, &Path)> {
        let mut last_words = HashMap::new();
        for (file, index) in &self.stronger {
            for (name, layer) in &file.tables[*index].layers {
                if let Some(enabled) = layer.get("enabled") {
                    last_words.insert(name.as_str(), (enabled, file.place.file.as_path()));
                }
            }
        }
        let off = last_words.into_iter().filter(|(_, (enabled, _))| **enabled == false);
        off.map(|(name, (_, file))| (name, file)).collect()
    }

    /// Whether another file has an entry of one of these names.
    pub fn have_any_of(&self, names: &[String]) -> bool {
        let mut tables = self.weaker.iter().chain(&self.stronger);
        tables
            .any(|(file, index)| names.iter().any(|it| file.tables[*index].layers.contains_key(it)))
    }

    /// Where the paths in that place's references start, unless the entry's own start there too.
    fn other_folder_of<'p>(&'p self, place: &'p Place) -> Option<&'p Path> {
        match place.kind {
            Kind::Older => None,
            Kind::Variable => self.start.as_deref(),
            _ => place.file.parent().filter(|folder| Some(*folder) != self.own.file.parent()),
        }
    }

    /// What the entry gives by itself, and with the others. None if that is no server.
    fn merged(&self, name: &str, own: &Value) -> Option<(Value, Value)> {
        let alone = (self.form.load)(own).layer()?;
        let of_neighbour = |(file, index): &(Arc<ConfigFile>, usize)| {
            let mut layer = Value::from(file.tables[*index].layers.get(name)?.clone());
            if let Some(folder) = self.other_folder_of(&file.place) {
                for_each_text(&mut layer, &mut |text| {
                    *text = VARIABLES.with_whole_paths(text, folder)
                });
            }
            Some((layer.as_object()?.clone(), file.place.clone()))
        };
        let mut layers: Vec<_> = self.weaker.iter().filter_map(of_neighbour).collect();
        layers.push((alone.clone(), self.own.clone()));
        layers.extend(self.stronger.iter().filter_map(of_neighbour));
        let mut merged = Object::new();
        for (layer, place) in layers {
            merged = (self.program.merge)(merged, layer, &place);
        }
        if merged.contains_key("type") { Some((alone.into(), merged.into())) } else { None }
    }
}

/// Whether a start in `inner` also reads the files of `outer`. None stands for no folder.
fn is_within(inner: Option<&Path>, outer: Option<&Path>) -> bool {
    outer.is_none_or(|outer| inner.is_some_and(|inner| inner.starts_with(outer)))
}

fn for_each_text(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_text(item, visit)),
        Value::Object(members) => members.values_mut().for_each(|it| for_each_text(it, visit)),
        _ => {}
    }
}
