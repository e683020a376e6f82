//! In which fields two copies of a server differ.

use mcplumb_findings::{Text, mask, text};
use mcplumb_system::shell;
use serde::Serialize;
use ts_rs::TS;

use crate::{Entry, Field, Owner, Pair, RemoteTransport, Server};

#[derive(Clone, PartialEq, Serialize, TS)]
pub struct Difference {
    /// Such as `args` or `env.TOKEN`.
    pub field: String,
    pub label: Text,
    /// Masked. None where that copy does not have the field.
    pub here: Option<String>,
    pub there: Option<String>,
}

struct FieldValue {
    field: String,
    label: Text,
    value: String,
    masked: String,
}

impl Entry {
    /// Those of its name in the same project, or outside any, that differ from it.
    pub fn differing_copies(&self, all: &[Self]) -> Vec<(Self, Vec<Difference>)> {
        let is_copy = |other: &&Entry| {
            self.has_name_of_copy(other)
                && other.source.project == self.source.project
                && !other.is_only_a_switch()
                && !matches!(other.source.owner, Owner::Client { .. })
        };
        let mut copies = Vec::new();
        for other in all.iter().filter(is_copy) {
            let differences = self.differences_from(other);
            if !differences.is_empty() && !self.is_only_a_switch() {
                copies.push((other.clone(), differences));
            }
        }
        copies
    }

    /// A copy has another name in a client that refuses the first.
    pub fn has_name_of_copy(&self, other: &Self) -> bool {
        let is_renamed = |first: &Self, copy: &Self| {
            copy.source.client.better_name(&first.name, &copy.server).as_ref() == Some(&copy.name)
        };
        other.name == self.name || is_renamed(self, other) || is_renamed(other, self)
    }

    /// However their clients spell them. A setting that only one client has does not count.
    fn differences_from(&self, other: &Self) -> Vec<Difference> {
        let (here, there) = (self.fields_beside(other), other.fields_beside(self));
        let mut differences: Vec<Difference> = Vec::new();
        for FieldValue { field, label, .. } in here.iter().chain(&there) {
            let [here, there] =
                [&here, &there].map(|all| all.iter().find(|it| is_same_field(&it.field, field)));
            let is_known = differences.iter().any(|known| is_same_field(&known.field, field));
            if is_known || here.map(|it| &it.value) == there.map(|it| &it.value) {
                continue;
            }
            let [mut here, mut there] = [here, there].map(|it| Some(it?.masked.clone()));
            // As in a diff, a number tells one secret from another.
            if here == there {
                (here, there) = (here.map(|it| it + " (1)"), there.map(|it| it + " (2)"));
            }
            differences.push(Difference {
                field: field.clone(),
                label: label.clone(),
                here,
                there,
            });
        }
        differences
    }

    pub(super) fn shares_field(&self, other: &Self, field: Field) -> bool {
        self.source.client.dialect.has(field) && other.source.client.dialect.has(field)
    }

    fn fields_beside(&self, other: &Self) -> Vec<FieldValue> {
        let server = self.in_comparable_form();
        let mut fields = what_runs(&server);
        // Without a type, a client may find the transport by itself.
        if let Some(remote) = self.server.as_remote()
            && [self, other]
                .iter()
                .all(|it| it.server.url().is_some() && it.value.get("type").is_some())
        {
            let name = if remote.transport == RemoteTransport::Sse { "sse" } else { "http" };
            fields.push(FieldValue::new("transport", text!("Transport", "传输方式"), name.into()));
        }
        let mut add = |field: Field, name: &str, label: Text, value: Option<String>| {
            if let Some(value) = value.filter(|_| self.shares_field(other, field)) {
                fields.push(FieldValue::new(name, label, value));
            }
        };
        let folder = super::in_one_syntax(self).as_local().and_then(|local| local.cwd.clone());
        add(Field::Cwd, "cwd", text!("Working folder", "工作目录"), folder);
        let seconds = |timeout: Option<f64>| timeout.map(|seconds| format!("{seconds} s"));
        add(Field::Timeout, "timeout", text!("Timeout", "超时"), seconds(self.server.timeout));
        let label = text!("Start-up timeout", "启动超时");
        add(Field::StartupTimeout, "startup_timeout", label, seconds(self.server.startup_timeout));
        fields
    }
}

/// Case means nothing in the name of a header.
fn is_same_field(one: &str, other: &str) -> bool {
    one == other || (one.starts_with("headers.") && one.eq_ignore_ascii_case(other))
}

fn what_runs(server: &Server) -> Vec<FieldValue> {
    let mut fields = Vec::new();
    if let Some(local) = server.as_local() {
        fields.push(FieldValue::new("command", text!("Command", "命令"), local.command.clone()));
        if !local.args.is_empty() {
            fields.push(FieldValue::new(
                "args",
                text!("Arguments", "参数"),
                shell::join(&local.args),
            ));
        }
    }
    fields.extend(server.url().map(|url| FieldValue::new("url", Text::same("URL"), url.into())));
    for pair @ Pair { name, .. } in server.env() {
        fields.push(FieldValue::of_pair("env", text!("Variable {name}", "变量 {name}"), pair));
    }
    for pair @ Pair { name, .. } in server.headers() {
        fields.push(FieldValue::of_pair("headers", text!("Header {name}", "请求头 {name}"), pair));
    }
    fields
}

impl FieldValue {
    fn new(field: &str, label: Text, value: String) -> Self {
        Self { field: field.to_owned(), label, masked: mask::text(&value), value }
    }

    fn of_pair(table: &str, label: Text, Pair { name, value }: &Pair) -> Self {
        let masked = mask::value(name, value);
        Self { field: format!("{table}.{name}"), label, value: value.clone(), masked }
    }
}
