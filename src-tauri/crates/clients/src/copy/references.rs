//! Bringing a server's references to variables into another client's syntax.
//!
//! A variable's value is never written in its place, since it may be a secret, unless it is one of
//! the user's well-known folders.

use std::path::Path;

use super::Loss;
use crate::dialect::Field;
use crate::shared_file::credentials::Slot;
use crate::variables::{Reference, Syntax};
use crate::{Entry, Host, LocalCommand, Pair, RemoteAddress, Server, ServerKind, Source};

/// Returns what the other client cannot say.
pub(super) fn translate(server: &mut Server, from: Syntax, to: &Source, host: &Host) -> Vec<Loss> {
    // Such a client names variables in keys of their own.
    let has_variable_fields = to.client.dialect.has(Field::PassedEnv);
    let mut losses = Vec::new();
    if has_variable_fields {
        references_to_fields(server, from);
    }
    if from != to.launch.variables {
        let own = own_variables(server, from);
        for (slot, value) in server.slots_mut() {
            *value = from.replace(value, |reference, written| {
                if is_read_by_server(slot, written, &own) {
                    return None;
                }
                respell(&reference, written, to, host, &mut losses)
            });
        }
    }
    if !has_variable_fields {
        if let Some(local) = server.as_local_mut() {
            local.passed_env.retain(|name| !(to.launch.inherits)(host.os, name));
        }
        if to.launch.variables != Syntax::None {
            fields_to_references(server, to.launch.variables);
        }
    }
    losses
}

/// The variables to which the entry itself gives a value.
pub(crate) fn own_variables(server: &Server, syntax: Syntax) -> Vec<String> {
    let mut names = Vec::new();
    for Pair { name, value } in server.env() {
        if !syntax.variables_in(value).contains(name) {
            names.push(name.clone());
        }
    }
    names
}

/// A program such as mcp-remote fills `${NAME}` in its arguments from its own environment.
pub(crate) fn is_read_by_server(slot: Slot, written: &str, own_variables: &[String]) -> bool {
    matches!(slot, Slot::Argument(_))
        && Syntax::Shell.sole_variable(written).is_some_and(|name| own_variables.contains(&name))
}

/// The references that would be dead text in that source, as they are written.
pub(crate) fn lost_in(server: &Server, from: Syntax, to: &Source, host: &Host) -> Vec<String> {
    let mut lost = Vec::new();
    for loss in translate(&mut server.clone(), from, to, host) {
        if let Loss::Reference { written } = loss {
            lost.push(written);
        }
    }
    lost
}

/// The entry's server with every variable written as `${NAME}`.
pub(crate) fn in_one_syntax(entry: &Entry) -> Server {
    let mut server = entry.server.clone();
    for value in server.values_mut() {
        *value =
            entry.variable_syntax().replace(value, |reference, _| Syntax::Braced.write(&reference));
    }
    fields_to_references(&mut server, Syntax::Braced);
    server
}

/// None leaves the reference as it is written.
fn respell(
    reference: &Reference,
    written: &str,
    to: &Source,
    host: &Host,
    losses: &mut Vec<Loss>,
) -> Option<String> {
    if let Some(respelled) = to.launch.variables.write(reference) {
        if let Reference::Variable { name, default: Some(_) } = reference
            && !to.launch.variables.has_defaults()
        {
            losses.push(Loss::DefaultValue { variable: name.clone() });
        }
        return Some(respelled);
    }
    if let Some(folder) = folder_meant_by(reference, to, host) {
        return Some(folder.to_string_lossy().into());
    }
    losses.push(Loss::Reference { written: written.to_owned() });
    None
}

fn folder_meant_by<'a>(reference: &Reference, to: &'a Source, host: &'a Host) -> Option<&'a Path> {
    match reference {
        Reference::Home => Some(&host.home),
        Reference::Variable { name, .. } if name == "HOME" || name == "USERPROFILE" => {
            Some(&host.home)
        }
        Reference::Variable { name, .. }
            if ["APPDATA", "LOCALAPPDATA"].contains(&name.as_str()) =>
        {
            host.var(name).map(Path::new)
        }
        Reference::Workspace => to.project.as_deref(),
        _ => None,
    }
}

/// Only a value that is nothing but a reference can move to a field.
fn references_to_fields(server: &mut Server, from: Syntax) {
    match &mut server.kind {
        ServerKind::Local(local) => move_to_passed_env(local, from),
        ServerKind::Remote(remote) => move_to_env_headers(remote, from),
    }
}

fn move_to_passed_env(local: &mut LocalCommand, from: Syntax) {
    for variable in std::mem::take(&mut local.env) {
        if from.sole_variable(&variable.value).as_ref() == Some(&variable.name) {
            local.passed_env.push(variable.name);
        } else {
            local.env.push(variable);
        }
    }
}

fn move_to_env_headers(remote: &mut RemoteAddress, from: Syntax) {
    for header in std::mem::take(&mut remote.headers) {
        if let Some(token) = header.bearer_token()
            && let Some(variable) = from.sole_variable(token)
        {
            remote.bearer_env = Some(variable);
        } else if let Some(variable) = from.sole_variable(&header.value) {
            remote.env_headers.push(Pair::new(header.name, variable));
        } else {
            remote.headers.push(header);
        }
    }
}

/// For a syntax that has variables.
fn fields_to_references(server: &mut Server, syntax: Syntax) {
    let reference = |name: &str| syntax.reference_to(name).unwrap_or_default();
    match &mut server.kind {
        ServerKind::Local(local) => {
            for name in local.passed_env.drain(..) {
                local.env.push(Pair::new(&name, reference(&name)));
            }
        }
        ServerKind::Remote(remote) => {
            for header in remote.env_headers.drain(..) {
                remote.headers.push(Pair::new(header.name, reference(&header.value)));
            }
            if let Some(name) = remote.bearer_env.take() {
                let value = format!("Bearer {}", reference(&name));
                remote.headers.push(Pair::new("Authorization", value));
            }
        }
    }
}
