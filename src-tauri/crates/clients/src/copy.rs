//! Carrying a server from one client's way of writing it to another's.

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde_json::Value;

use crate::dialect::{Dialect, Field, is_empty};
use crate::location::Location;
use crate::variables::{Reference, Syntax};
use crate::{
    Draft, Entry, Host, Imported, LocalCommand, Pair, RemoteAddress, Server, ServerKind, Source,
};

/// A client's key for the tools that are off, with its key for the only ones that are on.
const TOOL_LISTS: [(&str, &str); 2] =
    [("disabled_tools", "enabled_tools"), ("excludeTools", "includeTools")];

impl Imported {
    /// Reads the keys that switch tools off and that no field of the server stands for.
    pub(crate) fn take_tool_lists(&mut self, entry: &Value) {
        for key in std::mem::take(&mut self.other_keys) {
            match entry[&key].as_array() {
                Some(tools) if key == "disabledTools" => {
                    self.server
                        .disabled_tools
                        .extend(tools.iter().filter_map(Value::as_str).map(str::to_owned));
                }
                Some(tools) if TOOL_LISTS.iter().any(|(_, only)| *only == key) => {
                    self.only_tools = Some(tools.clone().into());
                }
                _ => self.other_keys.push(key),
            }
        }
    }
}

impl Draft {
    /// Returns the full address of the copy.
    pub fn copy(&mut self, entry: &Entry, to: &Source, name: &str) -> Result<String> {
        let mut copied = Imported {
            name: name.to_owned(),
            server: Server { disabled_tools: entry.disabled_tools(), ..entry.server.clone() },
            enabled: entry.enabled,
            only_tools: None,
            variables: entry.variable_syntax(),
            other_keys: entry.other_keys.clone(),
        };
        // It is on its way back into its project, which has moved.
        if entry.source.stranded_from.is_some() && entry.source.shared {
            self.restored_secrets.extend(entry.server.secrets());
        }
        copied.take_tool_lists(&entry.value);
        self.add_translated(&copied, to)
    }

    pub fn add_imported(&mut self, imported: &Imported, to: &Source) -> Result<()> {
        self.add_translated(imported, to).map(drop)
    }

    fn add_translated(&mut self, imported: &Imported, to: &Source) -> Result<String> {
        let (server, mut losses) = translate(imported, to, &self.catalog.host);
        let better = to.client.better_name(&imported.name, &server);
        losses.extend(better.iter().map(|name| {
            text!(
                "it refuses that name, so it is {name} there.",
                "它不接受该名称，因此在那里改名为 {name}。"
            )
        }));
        let name = better.as_ref().unwrap_or(&imported.name);
        self.add(to, name, &server)?;
        let heading = text!("{} in {}:", "{}（{}）：", imported.name, to.client.label);
        losses.iter().for_each(|loss| self.note(heading.then(loss)));
        if let Some(tools) = &imported.only_tools {
            self.set(&Location::of(to, name).child(only_tools_key(imported, to)?), tools)?;
        }
        let id = to.entry_id(name);
        if to.client.dialect.key(Field::DisabledTools).is_none() {
            for tool in &server.disabled_tools {
                self.set_tool_enabled(&self.catalog.entry(&id)?, tool, false)?;
            }
        }
        self.set_enabled(&self.catalog.entry(&id)?, imported.enabled)?;
        Ok(id)
    }
}

fn only_tools_key(imported: &Imported, to: &Source) -> Result<&'static str> {
    let off_key = to.client.dialect.key(Field::DisabledTools);
    if let Some((_, key)) = TOOL_LISTS.iter().find(|(off, _)| Some(*off) == off_key) {
        return Ok(key);
    }
    let (name, label) = (&imported.name, to.client.label);
    let message = text!(
        "{name} allows only some of its tools. {label} has no such list, so all of them would be on there.",
        "{name} 只允许使用部分工具。{label} 没有这种列表，因此在那里所有工具都会被开启。"
    );
    let fix = text!(
        "Switch the other tools off one by one in place of that list, or add the server to {label} anew.",
        "请改为逐个关闭其他工具来代替该列表，或在 {label} 中重新添加该服务器。"
    );
    Err(Problem::new(Code::ToolsWouldBeOn, message).fix(fix))
}

/// The server for that source, and what could not be carried over.
fn translate(imported: &Imported, to: &Source, host: &Host) -> (Server, Vec<Text>) {
    let (from, dialect) = (imported.variables, &to.client.dialect);
    let mut server = imported.server.clone();
    let mut losses = Vec::new();
    if dialect.key(Field::PassedEnv).is_some() {
        references_to_fields(&mut server, from);
    }
    for value in server.values_mut().filter(|_| from != to.launch.variables) {
        *value = from.replace(value, |reference, written| {
            respell(&reference, written, to, host, &mut losses)
        });
    }
    if dialect.key(Field::PassedEnv).is_none() {
        fields_to_references(&mut server, to, host);
    }

    let bridged = !to.client.speaks(server.transport());
    let optional = [
        (Field::PassedEnv, text!("the passed-on variables", "透传的变量")),
        (Field::Cwd, text!("the working folder", "工作目录")),
        (Field::EnvHeaders, text!("the headers read from variables", "取自变量的请求头")),
        (Field::BearerEnv, text!("the token read from a variable", "取自变量的令牌")),
        (Field::Timeout, text!("the timeout", "超时")),
        (Field::StartupTimeout, text!("the start-up timeout", "启动超时")),
        (Field::AutoApprove, text!("the auto-approved tools", "自动批准的工具")),
    ];
    for (field, name) in optional {
        if dialect.key(field).is_none() && !is_empty(&Dialect::COMMON.value(&server, field)) {
            losses.push(text!("it has no setting for", "没有对应的设置，未能带上：").then(&name));
        }
    }
    if bridged
        && dialect.key(Field::PassedEnv).is_none()
        && let Some(remote) = server.as_remote_mut()
    {
        remote.env_headers.clear();
        remote.bearer_env = None;
    }
    if !imported.other_keys.is_empty() {
        losses.push(text!(
            "these keys were not carried over: {}",
            "以下键未能带上：{}",
            imported.other_keys.join(", ")
        ));
    }
    (server, losses)
}

/// A variable's value is never written in its place: it may be a secret.
fn respell(
    reference: &Reference,
    written: &str,
    to: &Source,
    host: &Host,
    losses: &mut Vec<Text>,
) -> Option<String> {
    let respelled = to.launch.variables.write(reference);
    match (reference, respelled) {
        (Reference::Variable { name, default: Some(_) }, Some(respelled))
            if !respelled.contains(":-") =>
        {
            losses
                .push(text!("the default value of {name} was dropped.", "{name} 的默认值已丢弃。"));
            Some(respelled)
        }
        (_, Some(respelled)) => Some(respelled),
        (Reference::Home, None) => Some(host.home.to_string_lossy().into()),
        (Reference::Variable { name, .. }, None) if name == "HOME" || name == "USERPROFILE" => {
            Some(host.home.to_string_lossy().into())
        }
        (Reference::Workspace, None) if to.project.is_some() => {
            to.project.as_ref().map(|folder| folder.to_string_lossy().into())
        }
        (_, None) => {
            let written = mcplumb_findings::mask::text(written);
            losses.push(text!(
                "{written} is not expanded there; put the value in its place.",
                "{written} 在那里不会被展开；请改为填入实际的值。"
            ));
            None
        }
    }
}

/// For a client that names variables in keys of their own.
fn references_to_fields(server: &mut Server, from: Syntax) {
    match &mut server.kind {
        ServerKind::Local(local) => pass_variables_by_name(local, from),
        ServerKind::Remote(remote) => read_headers_by_name(remote, from),
    }
}

fn pass_variables_by_name(server: &mut LocalCommand, from: Syntax) {
    let passed = server
        .env
        .extract_if(.., |pair| from.sole_variable(&pair.value).as_ref() == Some(&pair.name));
    server.passed_env.extend(passed.map(|pair| pair.name));
}

fn read_headers_by_name(server: &mut RemoteAddress, from: Syntax) {
    server.headers.retain(|header| {
        let token = header
            .value
            .strip_prefix("Bearer ")
            .filter(|_| header.name.eq_ignore_ascii_case("authorization"));
        match (token, from.sole_variable(token.unwrap_or(&header.value))) {
            (Some(_), Some(variable)) => server.bearer_env = Some(variable),
            (None, Some(variable)) => server.env_headers.push(Pair::new(&header.name, variable)),
            (_, None) => return true,
        }
        false
    });
}

fn fields_to_references(server: &mut Server, to: &Source, host: &Host) {
    if let Some(local) = server.as_local_mut() {
        local.passed_env.retain(|name| !(to.launch.inherits)(host.os, name));
    }
    if to.launch.variables != Syntax::None {
        spell_out_fields(server, to.launch.variables);
    }
}

fn spell_out_fields(server: &mut Server, syntax: Syntax) {
    let reference = |name: &str| {
        syntax.write(&Reference::Variable { name: name.into(), default: None }).unwrap_or_default()
    };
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

/// The entry's server with every variable written as `${NAME}`.
pub(crate) fn in_one_syntax(entry: &Entry) -> Server {
    let mut server = entry.server.clone();
    for value in server.values_mut() {
        *value =
            entry.variable_syntax().replace(value, |reference, _| Syntax::Braced.write(&reference));
    }
    spell_out_fields(&mut server, Syntax::Braced);
    server
}
