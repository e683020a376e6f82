//! The Agent Plugins in `~/.agents/plugins`, as the CLI 3.0.76 loads them. It looks for none in a
//! project. A plugin of its own kind is code, whose servers it writes into the settings file.

use std::path::PathBuf;

use mcplumb_findings::text;
use serde_json::Value;

use super::{CLIENT, data_dir};
use crate::adapters::agent_plugins::AgentPlugin;
use crate::client::Search;
use crate::dialect::as_texts;
use crate::document::path;
use crate::file::fingerprint;
use crate::location::Location;
use crate::off_switch::OffCause;
use crate::off_switch::OffSwitch;
use crate::owner::Supplied;
use crate::restriction::{FolderRestrictions, Restriction};
use crate::strays::paths_in;
use crate::switch_setting::SwitchSetting;
use crate::{Host, OffSetting, Owner, Source};

pub fn sources(search: &mut Search) -> Vec<Source> {
    let mut loaded: Vec<AgentPlugin> = Vec::new();
    let mut sources = Vec::new();
    for folder in paths_in(&search.host.home.join(".agents").join("plugins")) {
        let Some(mut plugin) = AgentPlugin::read(search, &folder) else { continue };
        if let Some(first) = loaded.iter().find(|first| first.name == plugin.name) {
            let how = text!(
                "That plugin has the same name, and comes first. Remove one of the two.",
                "那个插件与它同名，且排在前面。请删除其中一个。"
            );
            plugin.refusal = Some(OffSetting::new(&first.root.join("plugin.json"), "name", how));
        }
        sources.push(source(&plugin, search.host));
        if plugin.is_valid {
            loaded.push(plugin);
        }
    }
    sources
}

fn source(plugin: &AgentPlugin, host: &Host) -> Source {
    let file = plugin.servers_file();
    // The findings of the file say why it cannot be read.
    let refusal =
        plugin.refusal.clone().filter(|it| !(it.cause == OffCause::Unreadable && it.file == file));
    let mut restrictions = Vec::from_iter(refusal.map(Restriction::Everything));
    let mut supplied = Vec::new();
    for one in plugin.servers(&data_folder(plugin, host)) {
        let name = format!("{}.{}", plugin.name, one.name);
        restrictions.extend(plugin.skips(&one, &name));
        let value = CLIENT.dialect.write(&one.server, &Value::Null);
        supplied.push(Supplied { name, value, path: path(["mcpServers", &one.name]) });
    }
    Source {
        supplied: Some(supplied.into()),
        // Other programs keep their plugins there too.
        only_if_installed: true,
        off_switch: OffSwitch::Setting(switch(host)),
        restrictions: [FolderRestrictions { folder: None, restrictions }].into(),
        ..Source::of_plugin(&CLIENT, Owner::Plugin { name: plugin.name.clone() }, file)
    }
}

fn data_folder(plugin: &AgentPlugin, host: &Host) -> PathBuf {
    let hash = fingerprint(plugin.root.to_string_lossy().as_bytes());
    data_dir(host).join("agent-plugins").join(format!("{}-{}", plugin.name, &hash[..12]))
}

/// It has a list of the plugins that are off, and no switch for one server of a plugin.
fn switch(host: &Host) -> SwitchSetting {
    let usual = data_dir(host).join("settings").join("global-settings.json");
    let file = host.path_var("CLINE_GLOBAL_SETTINGS_PATH").unwrap_or(usual);
    SwitchSetting {
        location: Location::new(&file, &["disabledAgentPlugins"]),
        is_off: |names, source| {
            let names = names.map(as_texts).unwrap_or_default();
            names.iter().any(|name| source.owner.plugin_name() == Some(name.trim()))
        },
        switched: |names, source, on| {
            let own = source.owner.plugin_name()?;
            let mut names = names.as_ref().map(as_texts).unwrap_or_default();
            names.retain(|name| name.trim() != own);
            if !on {
                names.push(own.to_owned());
            }
            if names.is_empty() { None } else { Some(names.into()) }
        },
    }
}
