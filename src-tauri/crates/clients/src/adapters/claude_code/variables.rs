//! The variables that Claude Code adds to its own environment, and to its servers'.
//!
//! `env` in the user's and an administrator's settings does both. In a project's settings it
//! reaches the servers, but 2.1.358 reads it after it has filled in their references. Only a
//! plugin's references see it, and those of a remote server that are still open when it connects.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::settings::{Session, Settings, project_key, state_file};
use super::{models, plugins};
use crate::client::Search;
use crate::dialect::as_text;
use crate::file::Files;
use crate::launch::{Gap, Launch, OwnVariables};
use crate::variables::{Reference, Syntax};
use crate::{Entry, Host, Owner, Pair};

const PROJECT_DIR: &str = "CLAUDE_PROJECT_DIR";

pub fn own_variables(host: &Host) -> OwnVariables {
    let session =
        Session::anywhere(&mut Search { host, projects: &[], files: &mut Files::default() });
    let variables = session.settings.iter().flat_map(|settings| variables_in(settings)).collect();
    OwnVariables::new(&models::settings_file(host), variables)
}

fn variables_in(settings: &Settings) -> impl Iterator<Item = Pair> {
    let env = settings.value["env"].as_object().into_iter().flatten();
    env.map(|(name, value)| Pair::new(name, as_text(value)))
}

pub fn for_references(entry: &Entry, host: &Host, folder: &Path) -> Vec<Pair> {
    let mut variables = Vec::new();
    if plugins::id_of(&entry.source).is_some() {
        variables.push(Pair::new(PROJECT_DIR, folder.to_string_lossy()));
        variables.extend(of_project(entry, host, folder).variables.into_iter().rev());
    }
    // Unlike a shell, it takes no default for a variable that is set to nothing.
    let empty = host.env.iter().filter(|(_, value)| value.is_empty());
    variables.extend(empty.map(|(name, _)| Pair::new(name, "")));
    variables
}

pub fn complete_launch(launch: &mut Launch, entry: &Entry, host: &Host, folder: &Path) {
    let ProjectVariables { mut variables, untrusted_file } = of_project(entry, host, folder);
    launch.gaps.extend(untrusted_file.map(Gap::VariableFile));
    launch.gaps.extend(plugins::unknown_options(entry, host).into_iter().map(Gap::OwnValue));
    let limit = last_value(&variables, "MCP_TIMEOUT").or(host.var("MCP_TIMEOUT"));
    if let Some(milliseconds @ 1..) = limit.and_then(|limit| limit.parse().ok()) {
        launch.startup_limit = Duration::from_millis(milliseconds);
    }
    let Some(local) = launch.server.as_local() else {
        return fill_in_open_references(launch, &variables);
    };
    variables.push(Pair::new("CLAUDECODE", "1"));
    variables.push(Pair::new(PROJECT_DIR, folder.to_string_lossy()));
    for Pair { name, value } in variables {
        if !local.env.iter().any(|own| host.is_same_variable(&own.name, &name)) {
            launch.env.insert(name, value);
        }
    }
}

fn last_value<'v>(variables: &'v [Pair], name: &str) -> Option<&'v str> {
    Some(&variables.iter().rfind(|variable| variable.name == name)?.value)
}

fn fill_in_open_references(launch: &mut Launch, variables: &[Pair]) {
    if variables.is_empty() {
        return;
    }
    for text in launch.server.values_mut() {
        *text = filled_in(text, variables);
    }
    launch.gaps.retain(|gap| !matches!(gap, Gap::VariableFile(_)));
}

pub fn filled_in(text: &str, variables: &[Pair]) -> String {
    Syntax::Braced.replace(text, |reference, _| match reference {
        Reference::Variable { name, .. } => last_value(variables, &name).map(str::to_owned),
        _ => None,
    })
}

/// These fill in a server's references, and not those in `allowedMcpServers`, which go only by the
/// environment and an administrator's settings.
pub fn unseen_by_lists(host: &Host, session: &Session) -> Vec<Pair> {
    let mut variables: Vec<Pair> = Vec::new();
    for settings in &session.settings {
        for variable in variables_in(settings) {
            variables.retain(|weaker| weaker.name != variable.name);
            if !settings.is_managed() && host.var(&variable.name) != Some(&variable.value) {
                variables.push(variable);
            }
        }
    }
    variables
}

#[derive(Default)]
struct ProjectVariables {
    /// The weakest first.
    variables: Vec<Pair>,
    /// They can change what runs, so they count only in a folder that the user has trusted.
    untrusted_file: Option<PathBuf>,
}

fn of_project(entry: &Entry, host: &Host, folder: &Path) -> ProjectVariables {
    let mut search = Search { host, projects: &[], files: &mut Files::default() };
    let session = Session::anywhere(&mut search).in_folder(&mut search, folder);
    let has_variables = |one: &Settings| one.is_projects() && variables_in(one).next().is_some();
    let Some(first) = session.settings.iter().position(|one| has_variables(one)) else {
        return ProjectVariables::default();
    };
    // A project has no say in what the organisation provides.
    let plugin_switch = plugins::id_of(&entry.source).and_then(|id| session.deciding_on_plugin(id));
    if entry.source.owner == Owner::Administrator || plugin_switch.is_some_and(Settings::is_managed)
    {
        return ProjectVariables::default();
    }
    let file = &session.settings[first].file;
    let trust = ["projects", &project_key(host, folder), "hasTrustDialogAccepted"];
    if search.value(&state_file(host), &trust) != true {
        return ProjectVariables { variables: Vec::new(), untrusted_file: Some(file.clone()) };
    }
    // An administrator's follow the project's, and beat them.
    let variables = session.settings[first..].iter().flat_map(|one| variables_in(one)).collect();
    ProjectVariables {
        variables: OwnVariables::new(file, variables).variables,
        untrusted_file: None,
    }
}
