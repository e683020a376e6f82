//! The values that an editor asks for when it starts a server, and that its file declares beside
//! the servers.

use std::collections::HashMap;

use mcplumb_findings::{Result, mask, text};
use serde_json::{Value, json};

use crate::location::Location;
use crate::variables::Syntax;
use crate::{Catalog, Draft, Imported, Server, Source, free_name};

pub(crate) const KEY: &str = "inputs";

/// `id` for `${input:id}`.
pub(crate) fn id_in(reference: &str) -> Option<&str> {
    reference.strip_prefix("${input:")?.strip_suffix('}')
}

pub(crate) fn find<'a>(inputs: &'a [Value], id: &str) -> Option<&'a Value> {
    inputs.iter().find(|input| input["id"] == id)
}

fn location_in(source: &Source) -> Option<Location> {
    if source.launch.variables != Syntax::Editor {
        return None;
    }
    let (_, above_table) = source.table.split_last()?;
    Some(Location::file_of(source).at(above_table.to_vec()).child(KEY))
}

impl Catalog {
    pub(crate) fn inputs_of(&self, source: &Source) -> Vec<Value> {
        let list = location_in(source).and_then(|at| self.files.value(&at.file, &at.path));
        if let Some(Value::Array(inputs)) = list { inputs } else { Vec::new() }
    }
}

impl Draft {
    /// Declares in that source's file each input that the server refers to.
    pub(super) fn add_inputs(
        &mut self,
        server: &mut Server,
        imported: &Imported,
        to: &Source,
    ) -> Result<()> {
        let Some(location) = location_in(to) else { return Ok(()) };
        let ids = ids_in(server);
        if ids.is_empty() {
            return Ok(());
        }
        let mut declared = self.catalog.inputs_of(to);
        let mut new_ids = HashMap::new();
        for id in ids {
            let mut input = match find(&imported.inputs, &id) {
                Some(input) => input.clone(),
                None if find(&declared, &id).is_some() => continue,
                None => json!({
                    "type": "promptString",
                    "id": id,
                    "description": id,
                    "password": mask::is_secret_name(&id),
                }),
            };
            if declared.contains(&input) {
                continue;
            }
            if to.shared && remove_secret_default(&mut input, &id) {
                let file = to.file.display();
                self.note(text!(
                    "{file} is shared with the project, so the secret default of the input {id} \
                     is left out.",
                    "{file} 是项目的共享文件，因此不会写入输入项 {id} 的默认值（它是密钥）。"
                ));
                if declared.contains(&input) {
                    continue;
                }
            }
            // The editor keeps an answer under its id, and would give this server another's.
            let is_taken = |other: &str| {
                find(&declared, other).is_some()
                    || (other != id && find(&imported.inputs, other).is_some())
            };
            let free = free_name(&id, '-', is_taken);
            if free != id {
                let (name, label) = (&imported.name, to.client.label);
                self.note(text!(
                    "{name} in {label}: another input is called {id}, so this one is {free}.",
                    "{name}（{label}）：已有另一个名为 {id} 的输入，因此这一个改名为 {free}。"
                ));
                input["id"] = free.as_str().into();
                new_ids.insert(id, free);
            }
            declared.push(input);
        }
        for value in server.values_mut() {
            *value = Syntax::Editor.replace(value, |_, written| {
                Some(format!("${{input:{}}}", new_ids.get(id_in(written)?)?))
            });
        }
        self.set(&location, &declared.into())
    }
}

/// Whether it had one.
pub(crate) fn remove_secret_default(input: &mut Value, id: &str) -> bool {
    let Some(default) = input["default"].as_str() else { return false };
    let is_secret = input["password"] == true || mask::is_secret(id, default);
    !default.is_empty()
        && is_secret
        && input.as_object_mut().is_some_and(|members| members.shift_remove("default").is_some())
}

pub(crate) fn ids_in(server: &mut Server) -> Vec<String> {
    let mut ids: Vec<String> = Vec::new();
    for value in server.values_mut() {
        Syntax::Editor.replace(value, |_, written| {
            let id = id_in(written)?;
            if ids.iter().all(|known| known != id) {
                ids.push(id.to_owned());
            }
            None
        });
    }
    ids
}
