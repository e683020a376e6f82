//! Where Codex has servers.

use std::path::{Path, PathBuf};

use mcplumb_findings::text;
use mcplumb_system::shell;

use super::layers::{self, Layer, LayerKind, Stack};
use super::requirements::Requirements;
use super::{CLIENT, OFF_FLAG, plugins, user_file};
use crate::client::Search;
use crate::document::{Format, path};
use crate::location::Location;
use crate::off_switch::OffCause;
use crate::off_switch::OffSwitch;
use crate::restriction::{FolderRestrictions, Restriction};
use crate::source::repository_root;
use crate::strays::paths_in;
use crate::{OffSetting, Source};

pub const PROFILE_ENDING: &str = ".config.toml";
/// Plugins rank below this. Each entry holds all layers' keys, so the ranks above only say which
/// one stands for the server.
pub const SYSTEM_RANK: usize = 10_000;
const USER_RANK: usize = SYSTEM_RANK + 1;
const MANAGED_RANK: usize = SYSTEM_RANK + 2;

pub fn all(search: &mut Search) -> Vec<Source> {
    let anywhere = Stack::anywhere(search);
    let mut stacks = Vec::new();
    for folder in search.projects {
        stacks.push(anywhere.in_folder(search, folder));
    }
    stacks.insert(0, anywhere);
    let requirements = Requirements::read(search);

    let mut sources = Vec::new();
    for layer in &stacks[0].layers {
        if layer.kind == LayerKind::User {
            sources.insert(0, of_user(layer, &stacks[0]));
        } else if layer.at(&[CLIENT.table]).is_some() || layer.is_fatal {
            sources.push(of_administrator(search, layer, &stacks[0]));
        }
    }
    for source in &mut sources {
        let in_stack = |stack| restrictions(source, stack, &requirements);
        source.restrictions = stacks.iter().map(in_stack).collect();
    }
    for stack in &stacks {
        sources.extend(of_project(search, stack, &requirements));
    }
    sources.extend(profiles(search, &stacks[0], &requirements));
    sources.extend(plugins::sources(search, &stacks, &requirements));
    sources
}

pub fn known_projects(search: &mut Search) -> Vec<PathBuf> {
    let file = user_file(search.host);
    search.files.preload(&file, Format::Toml);
    let keys = search.files.keys(&file, &path(["projects"]));
    keys.iter().map(|key| layers::plain_path(key).into()).collect()
}

fn of_user(layer: &Layer, stack: &Stack) -> Source {
    Source {
        rank: USER_RANK,
        layers: stack.files(),
        ..Source::new(&CLIENT, "user", layer.file.clone())
    }
}

fn of_administrator(search: &Search, layer: &Layer, stack: &Stack) -> Source {
    let source = |scope, rank| Source {
        rank,
        layers: stack.files(),
        ..Source::of_administrator(&CLIENT, scope, layer.file.clone())
    };
    if layer.kind == LayerKind::Managed {
        return source("managed", MANAGED_RANK);
    }
    // These are only defaults, which the user's file can change.
    let table = Location::new(&user_file(search.host), &[CLIENT.table]);
    Source {
        label: Some(text!("system", "系统")),
        off_switch: OffSwitch::InTable { table, key_of: str::to_owned, flag: OFF_FLAG },
        ..source("system", SYSTEM_RANK)
    }
}

fn of_project(search: &Search, stack: &Stack, requirements: &Requirements) -> Vec<Source> {
    let Some(project) = &stack.folder else { return Vec::new() };
    let user = user_file(search.host);
    let mut sources = Vec::new();
    for folder in layers::layer_folders(project) {
        let mut source = Source {
            optional: folder != project,
            rank: MANAGED_RANK + folder.components().count(),
            extends: Some(user.clone()),
            ..Source::in_project(&CLIENT, folder, layers::project_file(folder))
        };
        // The layers of the folders inside have entries of their own.
        let mut layers = stack.layers.clone();
        layers.retain(
            |layer| !matches!(&layer.kind, LayerKind::Project(own) if !folder.starts_with(own)),
        );
        let up_to_here = Stack { folder: Some(folder.into()), layers };
        if stack.layers.iter().any(|layer| layer.file == source.file) {
            source.layers = up_to_here.files();
            source.restrictions = [restrictions(&source, stack, requirements)].into();
        } else {
            source.layers = [up_to_here.files(), vec![source.file.clone()]].concat();
            source.unread = Some(text!(
                "Codex reads this file only after you have trusted the project in Codex.",
                "只有在 Codex 中信任该项目后，Codex 才会读取此文件。"
            ));
            source.restrictions = [lack_of_trust(&user, repository_root(project))].into();
        }
        sources.push(source);
    }
    sources
}

fn lack_of_trust(user_file: &Path, project: &Path) -> FolderRestrictions {
    let shown = project.display();
    let how = text!(
        "Codex reads a project's servers only once you have trusted the project. Start it in \
         {shown}, and trust the folder when it asks.",
        "只有在信任项目后，Codex 才会读取其中的服务器。请在 {shown} 中启动它，并在它询问时信任该文件夹。"
    );
    let folder = Some(project.to_owned());
    let setting = OffSetting {
        project: folder.clone(),
        cause: OffCause::NoTrust,
        ..OffSetting::new(user_file, "trust_level", how)
    };
    FolderRestrictions { folder, restrictions: vec![Restriction::Everything(setting)] }
}

/// `codex --profile NAME` lays `NAME.config.toml` over the user's file.
fn profiles(search: &mut Search, anywhere: &Stack, requirements: &Requirements) -> Vec<Source> {
    let user = user_file(search.host);
    let mut sources = Vec::new();
    for file in paths_in(&user.with_file_name("")) {
        let file_name = file.file_name().unwrap_or_default().to_string_lossy();
        let Some(name) = file_name.strip_suffix(PROFILE_ENDING) else { continue };
        let layer = Layer::read(search, LayerKind::User, file.clone());
        // Most profiles only choose a model.
        if layer.at(&[CLIENT.table]).is_none() {
            continue;
        }
        let mut stack = Stack { folder: None, layers: anywhere.layers.clone() };
        stack.layers.insert(stack.layers.len() - 1, layer);
        let command = format!("codex --profile {}", shell::quote(name));
        let mut source = Source {
            label: Some(text!("profile {name}", "配置 {name}")),
            rank: USER_RANK,
            extends: Some(user.clone()),
            layers: stack.files(),
            on_request: Some(text!(
                "Codex loads this profile only when it is started with `{command}`.",
                "只有用 `{command}` 启动时，Codex 才会加载此配置。"
            )),
            ..Source::new(&CLIENT, &format!("profile@{name}"), file.clone())
        };
        source.restrictions = [restrictions(&source, &stack, requirements)].into();
        sources.push(source);
    }
    sources
}

fn restrictions(source: &Source, stack: &Stack, requirements: &Requirements) -> FolderRestrictions {
    let mut restrictions = Vec::from_iter(does_not_start(source, stack, requirements));
    for (name, entry) in stack.merged(&[CLIENT.table]).as_object().into_iter().flatten() {
        let refusal = requirements.refusal(name, entry);
        if let Some(setting) = refusal.or_else(|| others_flag(source, stack, name)) {
            restrictions.push(Restriction::Named { name: name.clone(), setting });
        }
    }
    FolderRestrictions { folder: stack.folder.clone(), restrictions }
}

/// A flag that has the server off, and that this source's own switch cannot override.
fn others_flag(source: &Source, stack: &Stack, name: &str) -> Option<OffSetting> {
    let keys = [CLIENT.table, name, OFF_FLAG.key];
    let layer = stack.deciding(&keys).filter(|_| stack.merged(&keys) == OFF_FLAG.off)?;
    let is_in_reach = match &source.off_switch {
        OffSwitch::Flag(_) => layer.kind != LayerKind::Managed,
        other => other.location().is_some_and(|switch| switch.file == layer.file),
    };
    if is_in_reach { None } else { Some(switched_off_in(layer, &keys.join("."))) }
}

/// For a switch that is not the entry's own.
pub fn switched_off_in(layer: &Layer, setting: &str) -> OffSetting {
    let how = match layer.kind {
        LayerKind::Managed => text!(
            "That file is an administrator's. Ask them to switch it on.",
            "该文件由管理员管理。请联系管理员将其开启。"
        ),
        LayerKind::System => text!(
            "Set {setting} to true in your own config.toml, which beats that file.",
            "请在你自己的 config.toml 中把 {setting} 设为 true，它优先于该文件。"
        ),
        LayerKind::User | LayerKind::Project(_) => {
            text!("Set it to true there.", "请在那里把它设为 true。")
        }
    };
    OffSetting::new(&layer.file, setting, how)
}

/// A fault in any layer stops Codex. One in the source's own files is an error of that source.
pub fn does_not_start(
    source: &Source,
    stack: &Stack,
    requirements: &Requirements,
) -> Option<Restriction> {
    let Some(file) = requirements.fatal_file().or_else(|| stack.fatal_file()) else {
        return required_server_with_bad_name(stack, requirements);
    };
    if source.depends_on(file) {
        return None;
    }
    let how = text!(
        "Codex does not start at all until that file is corrected. `mcplumb doctor` or `codex mcp \
         list` says what is wrong with it.",
        "在该文件修正之前，Codex 完全无法启动。`mcplumb doctor` 或 `codex mcp list` 会指出其中的问题。"
    );
    Some(Restriction::Everything(OffSetting::unreadable(file, how)))
}

/// Codex begins no session while a required server fails, which this one always does.
fn required_server_with_bad_name(
    stack: &Stack,
    requirements: &Requirements,
) -> Option<Restriction> {
    let servers = stack.merged(&[CLIENT.table]);
    let (name, _) = servers.as_object()?.iter().find(|(name, entry)| {
        entry["required"] == true
            && !OFF_FLAG.is_set_in(entry)
            && !name.chars().all(CLIENT.allows_in_name)
            && requirements.refusal(name, entry).is_none()
    })?;
    let keys = [CLIENT.table, name, "required"];
    let how = text!(
        "Codex begins no session while a required server fails, and it refuses the name {name}. \
         Rename that server.",
        "只要有必需的服务器启动失败，Codex 就不会开始会话，而它不接受名称 {name}。请给该服务器改名。"
    );
    let setting = OffSetting::new(&stack.deciding(&keys)?.file, &keys.join("."), how);
    Some(Restriction::Everything(OffSetting { cause: OffCause::NoSession, ..setting }))
}
