//! The user's servers as a setup file has them.

use mcplumb_findings::{Text, text};
use serde_json::Value;

use super::{SetupServer, StandIns, from_home};
use crate::copy::inputs;
use crate::rotation::with_each_setting;
use crate::{Catalog, Entry, Owner, Server};

impl Catalog {
    /// Those of the user's own files, outside projects, and notes on what is left out. Copies that
    /// are written alike become one.
    pub fn servers_for_setup(&self, stand_ins: &mut StandIns) -> (Vec<SetupServer>, Vec<Text>) {
        let mut entries = self.entries_of_no_project();
        entries.retain(|entry| entry.source.owner == Owner::User);
        entries.sort_by(|one, other| one.name.cmp(&other.name));
        let (mut servers, mut notes) =
            (Vec::<SetupServer>::new(), self.notes_on_unreadable_files());
        for entry in &entries {
            let (client, address) = (entry.source.client.id.to_owned(), &entry.address);
            if !self.can_leave(entry) {
                notes.push(text!(
                    "{address} is left out, since it has no command that would run elsewhere.",
                    "{address} 未被导出，因为它没有能在别处运行的命令。"
                ));
                continue;
            }
            let server = self.portable(entry, stand_ins);
            let is_alike = |other: &SetupServer| {
                server == SetupServer { clients: Vec::new(), off_in: Vec::new(), ..other.clone() }
            };
            let alike = servers.iter().position(|it| it.name == entry.name && is_alike(it));
            let has_it = |it: &SetupServer| it.name == entry.name && it.clients.contains(&client);
            if let Some(first) = servers.iter().position(has_it) {
                notes.extend((alike != Some(first)).then(|| {
                    text!(
                        "{address} is left out, since its client has another server of that name.",
                        "{address} 未被导出，因为它的客户端另有一个同名服务器。"
                    )
                }));
                continue;
            }
            let index = alike.unwrap_or(servers.len());
            if alike.is_none() {
                servers.push(server);
            }
            if entry.is_own_switch_off {
                servers[index].off_in.push(client.clone());
            }
            servers[index].clients.push(client);
        }
        notes.extend(self.note_on_projects());
        (servers, notes)
    }

    /// Our own server for agents runs from this machine's data folder.
    fn can_leave(&self, entry: &Entry) -> bool {
        let Some(local) = entry.server.as_local() else { return true };
        entry.unknown_command().is_none()
            && !local.command.trim().is_empty()
            && !std::path::Path::new(&local.command).starts_with(&self.data_dir)
    }

    fn portable(&self, entry: &Entry, stand_ins: &mut StandIns) -> SetupServer {
        let name = &entry.name;
        let mut server = Server { disabled_tools: entry.disabled_tools(), ..entry.server.clone() };
        for tool in self.tools_off_by_rule(entry).0 {
            if !server.disabled_tools.contains(&tool) {
                server.disabled_tools.push(tool);
            }
        }
        if let Some(local) = server.as_local_mut() {
            if entry.source.is_joined_for_cmd(self.host.os) {
                *local = local.unquoted_from_cmd();
            }
            local.cwd = local.cwd.as_ref().map(|folder| from_home(folder, &self.host));
        }
        let mut declared = Vec::new();
        for id in inputs::ids_in(&mut server) {
            if let Some(mut input) = inputs::find(&self.inputs_of(&entry.source), &id).cloned() {
                inputs::remove_secret_default(&mut input, &id);
                declared.push(input);
            }
        }
        let server = server.with_each_spot(|spot| stand_ins.portable(spot, name));
        let mut portable_value = |key: &str, value: &Value| {
            with_each_setting(key, value, &mut |spot| stand_ins.portable(spot, name))
        };
        let mut portable = SetupServer::of(name, server);
        portable.inputs = declared.iter().map(|input| portable_value("", input)).collect();
        for key in entry.keys_without_login() {
            portable.other_keys.insert(key.clone(), portable_value(key, &entry.value[key]));
        }
        portable
    }

    fn note_on_projects(&self) -> Option<Text> {
        let is_private = |entry: &&Entry| {
            entry.source.project.is_some() && !entry.source.shared && entry.source.is_writable()
        };
        let count = self.entries().iter().filter(is_private).count();
        (count > 0).then(|| {
            text!(
                "Your own servers for single projects are left out: {count}.",
                "只用于单个项目的 {count} 个服务器未被导出。"
            )
        })
    }
}
