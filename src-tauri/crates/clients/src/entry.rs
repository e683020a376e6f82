use mcplumb_findings::{Code, Finding, Problem, ServerId, Severity, text};
use serde_json::{Value, json};

use crate::client::Loading;
use crate::dialect::any_client;
use crate::file::fingerprint;
use crate::launch::{ForeignEnvFile, ForeignFile};
use crate::location::Location;
use crate::shared_file::known_secrets::strings_in;
use crate::{
    Input, OffSetting, Owner, RemoteTransport, Server, ServerKind, Source, ToolSettings, Wrapper,
    check,
};

/// A server as one source has it.
#[derive(Clone)]
pub struct Entry {
    pub source: Source,
    pub name: String,
    /// `CLIENT/NAME`, or `CLIENT:SCOPE/NAME` where that is ambiguous.
    pub address: String,
    /// The real server, also when the entry runs it through the tap.
    pub server: Server,
    pub wrapper: Option<Wrapper>,
    /// For an entry of no project, this and `off_by` go by the catalog's current folder.
    pub enabled: bool,
    /// There is one exactly if it is not enabled.
    pub off_by: Option<OffSetting>,
    /// For an entry that is enabled: the known folders in which its client does not start it.
    pub off_in_projects: Vec<OffSetting>,
    /// Other settings may keep it off although this is not.
    pub(crate) is_own_switch_off: bool,
    pub set_aside: bool,
    /// The sources whose entry of this name the client prefers.
    pub overridden_by: Vec<String>,
    /// For an entry of no project, these go by the catalog's current folder.
    pub tool_settings: ToolSettings,
    /// Keys that are kept but not edited.
    pub other_keys: Vec<String>,
    /// As the client sees it: merged with the layer that it extends.
    pub value: Value,
    /// What it takes from the user before it can start.
    pub inputs: Vec<Input>,
    /// What its own file has, where that is not `value`.
    pub(crate) own_layer: Option<Value>,
    pub foreign_env_file: Option<ForeignEnvFile>,
    pub foreign_files: Vec<ForeignFile>,
    pub(crate) location: Location,
}

impl Entry {
    pub fn identity(&self) -> ServerId {
        self.source.identity_of(&self.name)
    }

    /// The full address, which means this entry in any folder and whatever other entries come and
    /// go.
    pub fn id(&self) -> String {
        self.source.entry_id(&self.name)
    }

    /// `CLIENT:SCOPE/NAME`, as short as it can be among the sources that are known.
    pub fn short_id(&self) -> String {
        if self.source.scope == self.source.full_scope() {
            self.id()
        } else {
            format!("{}/{}", self.source.short_id(), self.name)
        }
    }

    /// It starts only once the user has seen its command.
    pub fn needs_acceptance(&self) -> bool {
        self.source.may_be_foreign() || self.is_sandboxed()
    }

    /// Why it cannot be started, copied or recorded, if only its client knows its command.
    pub fn unknown_command(&self) -> Option<Problem> {
        if !(self.source.client.leaves_command_to_extension)(&self.value) {
            return None;
        }
        let (name, label) = (&self.name, self.source.client.label);
        let message = text!(
            "An extension of {label} works out the command of {name}, so mcplumb cannot start it.",
            "{name} 的命令由 {label} 的扩展生成，因此 mcplumb 无法启动它。"
        );
        let fix = text!(
            "{label} shows whether it runs. To try, copy or record it, add the server with the \
             command in its own documentation.",
            "可在 {label} 中查看它是否在运行。如需试用、复制或记录，请按该服务器文档中的命令另行添加。"
        );
        Some(Problem::new(Code::UnknownCommand, message).fix(fix))
    }

    /// Its client would confine it, which we cannot.
    pub fn is_sandboxed(&self) -> bool {
        (self.source.client.sandboxes)(&self.value)
    }

    /// It has a key that switches a server off in some client, though perhaps not in its own.
    pub fn has_any_off_flag(&self) -> bool {
        any_client::is_switched_off(&self.value)
    }

    /// As its own file has it.
    pub(crate) fn own_value(&self) -> &Value {
        self.own_layer.as_ref().unwrap_or(&self.value)
    }

    /// Whether it has this text only from an entry that it extends.
    pub fn inherits(&self, text: &str) -> bool {
        let Some(own) = &self.own_layer else { return false };
        strings_in("", own).iter().all(|pair| !pair.value.contains(text))
    }

    /// None for a client that treats every invalid entry alike.
    pub(crate) fn loading(&self) -> Option<Loading> {
        Some(self.source.client.loading_of?(self))
    }

    /// Where the object is that holds its command or its URL.
    pub(crate) fn transport_location(&self) -> Location {
        match (self.source.client.dialect.nesting)(&self.value) {
            Some(key) => self.location.child(key),
            None => self.location.clone(),
        }
    }

    /// A whole snippet that was pasted one level too deep. Its servers are strays.
    pub fn is_pasted_table(&self) -> bool {
        self.name == self.source.client.table && self.server == Server::default()
    }

    /// What its client would refuse or ignore.
    pub fn findings(&self) -> Vec<Finding> {
        if self.set_aside {
            return Vec::new();
        }
        let findings = check::faults(self).into_iter().map(|fault| Finding {
            client: Some(self.source.client.id.into()),
            server: Some(self.name.clone()),
            project: self.source.project.clone(),
            ..fault.finding
        });
        let mut findings: Vec<Finding> = findings.collect();
        if self.is_unused_by_second_reader() {
            for finding in findings.iter_mut().filter(|finding| finding.is_error()) {
                finding.severity = Severity::Warning;
            }
        }
        findings
    }

    /// It was written for another client, and this one does not even start it. What this one would
    /// make of it must then neither fail a script nor stop a change.
    fn is_unused_by_second_reader(&self) -> bool {
        let is_second_reader =
            self.source.only_if_installed || matches!(self.source.owner, Owner::Client { .. });
        is_second_reader && self.off_by.as_ref().is_some_and(|off| !off.can_switch_on)
    }

    pub fn is_subject_of(&self, finding: &Finding) -> bool {
        finding.server.as_ref() == Some(&self.name)
            && finding.file.as_ref() == Some(&self.source.file)
            && finding.project == self.source.project
    }

    /// By the client's own setting or by the tap.
    pub fn disabled_tools(&self) -> Vec<String> {
        let mut tools = self.server.disabled_tools.clone();
        if let Some(wrapper) = &self.wrapper {
            tools.extend_from_slice(&wrapper.hidden_tools);
        }
        tools
    }

    /// Equal for copies that would do the same, however their clients spell them.
    pub fn in_comparable_form(&self) -> Server {
        let mut server = crate::copy::in_one_syntax(self);
        match &mut server.kind {
            ServerKind::Local(local) => {
                local.env.sort();
                local.cwd = None;
            }
            ServerKind::Remote(remote) => {
                remote.headers.sort();
                // Some clients find the transport by themselves and have no word for it.
                remote.transport = RemoteTransport::Http;
            }
        }
        Server { kind: server.kind, ..Server::default() }
    }

    /// Changes with anything that decides what runs, or where secrets go.
    pub fn command_fingerprint(&self) -> String {
        let server = Server { kind: self.server.kind.clone(), ..Server::default() };
        let mut parts =
            vec![json!(self.source.file.to_string_lossy()), json!(self.name), json!(server)];
        if let Some(ForeignEnvFile { file, .. }) = &self.foreign_env_file {
            parts.push(json!([file.path.to_string_lossy(), file.variables]));
        }
        parts.extend(self.foreign_files.iter().map(|file| json!(file.text)));
        fingerprint(Value::Array(parts).to_string())
    }
}
